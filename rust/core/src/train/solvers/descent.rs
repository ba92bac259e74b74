//! `traingd` and `traingdm`: gradient descent, plain or with momentum.

use serde::Deserialize;

use super::{DenseObjective, Epoch, Point, Solver};
use crate::Result;
use crate::linalg::{moved, scaled};

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Parameters {
    lr: f64,
    /// The rate moves linearly to this by the last step.
    lr_final: Option<f64>,
    /// The momentum; `traingd` has none.
    #[serde(default)]
    mc: f64,
}

impl Parameters {
    pub fn rate(&self, epoch: usize, epochs: usize) -> f64 {
        let progress = (epoch as f64 / (epochs.max(2) - 1) as f64).min(1.0);
        self.lr + progress * (self.lr_final.unwrap_or(self.lr) - self.lr)
    }

    pub fn accelerate(&self, velocity: &mut [f64], rate: f64, gradient: &[f64]) {
        for (velocity, slope) in velocity.iter_mut().zip(gradient) {
            *velocity = self.mc * *velocity - (1.0 - self.mc) * rate * slope;
        }
    }
}

pub struct Descent<'a> {
    objective: DenseObjective<'a, f64>,
    here: Point,
    velocity: Vec<f64>,
    rate: f64,
    set: Parameters,
    epochs: usize,
}

impl<'a> Descent<'a> {
    pub fn new(
        mut objective: DenseObjective<'a, f64>,
        weights: Vec<f64>,
        set: Parameters,
        epochs: usize,
    ) -> Result<Self> {
        let here = objective.at(weights)?;
        let velocity = scaled(-set.lr, &here.gradient);
        Ok(Self { objective, here, velocity, rate: set.lr, set, epochs })
    }
}

impl Solver for Descent<'_> {
    fn step(&mut self, epoch: usize) -> Result<()> {
        self.set.accelerate(&mut self.velocity, self.rate, &self.here.gradient);
        self.here = self.objective.at(moved(&self.here.weights, 1.0, &self.velocity))?;
        self.rate = self.set.rate(epoch + 1, self.epochs);
        Ok(())
    }

    fn status(&self) -> Epoch {
        Epoch { lr: Some(self.rate), ..self.here.status() }
    }

    fn weights(&self) -> &[f64] {
        &self.here.weights
    }

    fn value(&self) -> Option<f64> {
        Some(self.here.value)
    }
}
