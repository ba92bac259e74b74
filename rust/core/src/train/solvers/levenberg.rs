//! `trainlm`: Levenberg-Marquardt.

use super::{DenseObjective, Epoch, Point, Solver};
use crate::Result;
use crate::linalg::{moved, scaled};
use crate::train::lm::{Damping, Equations, equations};

pub struct Levenberg<'a> {
    objective: DenseObjective<'a, f64>,
    here: Point,
    damping: Damping,
    system: Box<dyn Equations + 'a>,
}

impl<'a> Levenberg<'a> {
    pub fn new(
        mut objective: DenseObjective<'a, f64>,
        weights: Vec<f64>,
        damping: Damping,
        free_memory: fn() -> u64,
    ) -> Result<Self> {
        let system = equations(&objective, free_memory)?;
        Ok(Self { here: objective.at(weights)?, objective, damping, system })
    }
}

impl Solver for Levenberg<'_> {
    fn step(&mut self, _: usize) -> Result<()> {
        let Self { objective, here, damping, system } = self;
        let decay = objective.loss.penalty(here.weights.len());
        // The system is in plain sums of squares; a mean divides its curvature but not mu.
        let divisor = objective.loss.divisor(objective.count);
        let downhill = scaled(-0.5 * divisor, &moved(&here.gradient, -2.0 * decay, &here.weights));

        system.linearise(&here.weights)?;
        let better = damping.search(|mu| {
            let step = system.step(&downhill, &here.weights, decay * divisor, mu * divisor)?;
            let Some(step) = step else { return Ok(None) };
            let trial = objective.at(moved(&here.weights, 1.0, &step))?;
            Ok((trial.value < here.value).then_some(trial))
        })?;
        if let Some(point) = better {
            *here = point;
        }
        Ok(())
    }

    fn weights(&self) -> &[f64] {
        &self.here.weights
    }

    fn status(&self) -> Epoch {
        Epoch { mu: Some(self.damping.mu), ..self.here.status() }
    }

    fn value(&self) -> Option<f64> {
        Some(self.here.value)
    }

    fn is_stuck(&self) -> bool {
        self.damping.is_exhausted()
    }
}
