//! `traingdx` and `traingda`: gradient descent whose rate grows while the error falls.

use serde::Deserialize;

use super::{DenseObjective, Epoch, Point, Solver};
use crate::Result;
use crate::linalg::{moved, scaled};

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Parameters {
    lr: f64,
    lr_inc: f64,
    lr_dec: f64,
    max_perf_inc: f64,
    /// The momentum; `traingda` has none.
    #[serde(default)]
    mc: f64,
}

pub struct Adaptive<'a> {
    objective: DenseObjective<'a, f64>,
    here: Point,
    velocity: Vec<f64>,
    set: Parameters,
}

impl<'a> Adaptive<'a> {
    pub fn new(
        mut objective: DenseObjective<'a, f64>,
        weights: Vec<f64>,
        set: Parameters,
    ) -> Result<Self> {
        let here = objective.at(weights)?;
        Ok(Self { velocity: scaled(-set.lr, &here.gradient), objective, here, set })
    }
}

impl Solver for Adaptive<'_> {
    fn step(&mut self, _: usize) -> Result<()> {
        let Parameters { lr, lr_inc, lr_dec, max_perf_inc, mc } = self.set;
        // MATLAB's manual has `lr * mc` here, but its runs follow `lr * (1 - mc)`.
        for (velocity, slope) in self.velocity.iter_mut().zip(&self.here.gradient) {
            *velocity = mc * *velocity - (1.0 - mc) * lr * slope;
        }
        let trial = self.objective.at(moved(&self.here.weights, 1.0, &self.velocity))?;
        if trial.value / self.here.value <= max_perf_inc {
            if trial.value < self.here.value {
                self.set.lr *= lr_inc;
            }
            self.here = trial;
        } else {
            self.set.lr *= lr_dec;
            self.velocity = scaled(-self.set.lr, &self.here.gradient);
        }
        Ok(())
    }

    fn weights(&self) -> &[f64] {
        &self.here.weights
    }

    fn status(&self) -> Epoch {
        Epoch { lr: Some(self.set.lr), ..self.here.status() }
    }

    fn value(&self) -> Option<f64> {
        Some(self.here.value)
    }
}
