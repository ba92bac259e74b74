//! `trainbr`: Levenberg-Marquardt that sets its own weight decay (MacKay, 1992).
//!
//! It lowers `beta * squared errors + alpha * squared weights`, and after each step estimates both
//! factors anew from the number of weights that the data determines.

use super::{DenseObjective, Epoch, Point, Solver};
use crate::Result;
use crate::error::require;
use crate::linalg::{dot, moved, scaled};
use crate::train::Performance;
use crate::train::lm::{Damping, Equations, System};

pub struct Bayesian<'a> {
    objective: DenseObjective<'a, f64>,
    here: Point,
    damping: Damping,
    system: System<'a>,
    alpha: f64,
    beta: f64,
    /// The number of weights that the data determines.
    effective_weights: f64,
}

impl<'a> Bayesian<'a> {
    pub fn new(
        mut objective: DenseObjective<'a, f64>,
        weights: Vec<f64>,
        damping: Damping,
        free_memory: fn() -> u64,
    ) -> Result<Self> {
        let loss = objective.loss;
        require!(
            matches!(loss.performance, Performance::Mse | Performance::Sse)
                && loss.penalty(1) == 0.0,
            "trainbr needs mse or sse, and no decay or regularization: it finds the decay itself"
        );
        let mut system = System::new(&objective, free_memory)?;
        system.linearise(&weights)?;
        let (count, here) = (weights.len(), objective.at(weights)?);
        // With more weights than errors, beta has no estimate at first, and this one stands.
        let beta = ((objective.count * loss.target_count) as f64).recip();
        let mut solver =
            Self { objective, here, damping, system, alpha: 1.0, beta, effective_weights: 0.0 };
        solver.balance(count as f64);
        Ok(solver)
    }

    /// An estimate that is not a positive number leaves the factor as it was.
    fn balance(&mut self, determined: f64) {
        self.effective_weights = determined;
        let Self { objective, here, .. } = self;
        let errors = (objective.count * objective.loss.target_count) as f64;
        let squared_errors = here.performance * objective.loss.divisor(objective.count);
        let alpha = determined / (2.0 * dot(&here.weights, &here.weights));
        let beta = (errors - determined) / (2.0 * squared_errors);
        for (factor, estimate) in [(&mut self.alpha, alpha), (&mut self.beta, beta)] {
            if estimate > 0.0 && estimate.is_finite() {
                *factor = estimate;
            }
        }
    }
}

impl Solver for Bayesian<'_> {
    fn step(&mut self, _: usize) -> Result<()> {
        let Self { objective, here, damping, system, alpha, beta, .. } = self;
        let (divisor, decay) = (objective.loss.divisor(objective.count), *alpha / *beta);
        let cost = |at: &Point| at.performance * divisor + decay * dot(&at.weights, &at.weights);
        let downhill = scaled(-0.5 * divisor, &here.gradient);
        let better = damping.search(|mu| {
            let step = system.step(&downhill, &here.weights, decay, mu / *beta)?;
            let Some(step) = step else { return Ok(None) };
            let trial = objective.at(moved(&here.weights, 1.0, &step))?;
            Ok((cost(&trial) < cost(here)).then_some(trial))
        })?;
        let Some(point) = better else { return Ok(()) };
        *here = point;
        system.linearise(&here.weights)?;
        if let Some(trace) = system.inverse_trace(decay)? {
            self.balance(self.here.weights.len() as f64 - decay * trace);
        }
        Ok(())
    }

    fn status(&self) -> Epoch {
        let effective_weights = Some(self.effective_weights);
        Epoch {
            mu: Some(self.damping.mu),
            objective: None,
            effective_weights,
            ..self.here.status()
        }
    }

    fn weights(&self) -> &[f64] {
        &self.here.weights
    }

    /// The objective changes with every step, so MATLAB ranks the epochs by their error.
    fn value(&self) -> Option<f64> {
        Some(self.here.performance)
    }

    fn is_stuck(&self) -> bool {
        self.damping.is_exhausted()
    }
}
