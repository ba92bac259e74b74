use serde::Deserialize;

use crate::error::require;
use crate::net::dense::{Topology, Transfer};
use crate::simd::vectorised;
use crate::{Real, Result};

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Performance {
    Mse,
    Sse,
    /// The summed absolute error.
    Sae,
    /// Over the classes of a softmax layer, or of each logsig output against its complement.
    CrossEntropy,
}

/// How outputs are judged. Training minimises `performance + decay * |w|^2`.
#[derive(Clone, Debug, Deserialize)]
pub struct Loss {
    pub performance: Performance,
    pub decay: f64,
    /// MATLAB's r: the performance is `(1 - r) * errors + r * mean(w^2)`.
    pub regularization: f64,
    /// For each output, what turns its error into the target's own units.
    pub error_scale: Vec<f64>,
    /// The targets that a mean runs over. Constant ones count, though no output stands for them.
    pub target_count: usize,
}

impl Loss {
    pub(super) fn check(&self, topology: &Topology) -> Result<()> {
        require!((0.0..1.0).contains(&self.regularization), "regularization must be below 1");
        require!(self.error_scale.len() == topology.outputs(), "each output needs an error scale");
        require!(
            self.performance != Performance::CrossEntropy
                || matches!(topology.output_layer().transfer, Transfer::Softmax | Transfer::Logsig),
            "crossentropy needs a softmax or logsig output layer"
        );
        Ok(())
    }

    /// What the sum of the errors is divided by.
    pub(super) fn divisor(&self, samples: usize) -> f64 {
        let count = match self.performance {
            Performance::Sse | Performance::Sae => 1,
            Performance::Mse | Performance::CrossEntropy => samples * self.target_count,
        };
        count as f64 / (1.0 - self.regularization)
    }

    /// The factor of the squared weights in what is minimised.
    pub(super) fn penalty(&self, weights: usize) -> f64 {
        self.decay + self.regularization / weights as f64
    }

    /// The sum of a block's errors. `deltas` receives its derivatives by the net inputs.
    pub(super) fn sum<T: Real>(
        &self,
        transfer: Transfer,
        outputs: &[T],
        targets: &[T],
        deltas: &mut [T],
    ) -> f64 {
        let total = match self.performance {
            Performance::CrossEntropy => return self.entropy(transfer, outputs, targets, deltas),
            Performance::Sae => self.distance(outputs, targets, deltas, |e| (e.abs(), e.signum())),
            _ => self.distance(outputs, targets, deltas, |e| (e * e, e + e)),
        };
        transfer.pull_back(deltas, outputs, self.error_scale.len());
        total
    }

    /// `measure` gives the cost of one error and its derivative.
    fn distance<T: Real>(
        &self,
        outputs: &[T],
        targets: &[T],
        derivatives: &mut [T],
        measure: impl Fn(T) -> (T, T),
    ) -> f64 {
        let width = self.error_scale.len();
        // A total for each output keeps the additions independent of one another.
        let mut totals = vec![0.0; width];
        let samples = outputs.chunks_exact(width).zip(targets.chunks_exact(width));
        vectorised! {
            for ((outputs, targets), derivatives) in samples.zip(derivatives.chunks_exact_mut(width)) {
                for k in 0..width {
                    let scale = T::of(self.error_scale[k]);
                    let (cost, slope) = measure(scale * (outputs[k] - targets[k]));
                    totals[k] += cost.wide();
                    derivatives[k] = scale * slope;
                }
            }
        }
        totals.iter().sum()
    }

    fn entropy<T: Real>(
        &self,
        transfer: Transfer,
        outputs: &[T],
        targets: &[T],
        deltas: &mut [T],
    ) -> f64 {
        let (width, one) = (self.error_scale.len(), T::of(1.0));
        let surprise = |t: T, y: T| -(t * y.max(T::min_positive_value()).ln()).wide();
        let samples = outputs.chunks_exact(width).zip(targets.chunks_exact(width));
        let mut total = 0.0;
        for ((outputs, targets), deltas) in samples.zip(deltas.chunks_exact_mut(width)) {
            let exclusive = transfer == Transfer::Softmax;
            let mass = if exclusive { targets.iter().copied().sum() } else { one };
            for ((&y, &t), delta) in outputs.iter().zip(targets).zip(deltas) {
                total += surprise(t, y) + if exclusive { 0.0 } else { surprise(one - t, one - y) };
                *delta = mass * y - t;
            }
        }
        total
    }
}
