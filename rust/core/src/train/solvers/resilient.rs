//! `trainrp`: resilient back-propagation (Riedmiller and Braun, 1993), without backtracking.

use serde::Deserialize;

use super::{DenseObjective, Epoch, Point, Solver};
use crate::Result;

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Parameters {
    delta0: f64,
    delt_inc: f64,
    delt_dec: f64,
    deltamax: f64,
}

pub struct Resilient<'a> {
    objective: DenseObjective<'a, f64>,
    here: Point,
    /// How far each weight moves, whatever the size of its slope.
    strides: Vec<f64>,
    last_gradient: Vec<f64>,
    set: Parameters,
}

impl<'a> Resilient<'a> {
    pub fn new(
        mut objective: DenseObjective<'a, f64>,
        weights: Vec<f64>,
        set: Parameters,
    ) -> Result<Self> {
        let strides = vec![set.delta0; weights.len()];
        let here = objective.at(weights)?;
        Ok(Self { last_gradient: here.gradient.clone(), objective, here, strides, set })
    }
}

impl Solver for Resilient<'_> {
    fn step(&mut self, _: usize) -> Result<()> {
        let mut weights = self.here.weights.clone();
        for (index, &slope) in self.here.gradient.iter().enumerate() {
            let growth = match slope * self.last_gradient[index] {
                agreement if agreement > 0.0 => self.set.delt_inc,
                agreement if agreement < 0.0 => self.set.delt_dec,
                _ => 1.0,
            };
            self.strides[index] = (self.strides[index] * growth).min(self.set.deltamax);
            if slope != 0.0 {
                weights[index] -= self.strides[index].copysign(slope);
            }
        }
        self.last_gradient =
            std::mem::replace(&mut self.here, self.objective.at(weights)?).gradient;
        Ok(())
    }

    fn status(&self) -> Epoch {
        self.here.status()
    }

    fn weights(&self) -> &[f64] {
        &self.here.weights
    }

    fn value(&self) -> Option<f64> {
        Some(self.here.value)
    }
}
