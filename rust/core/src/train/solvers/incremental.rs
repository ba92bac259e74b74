//! `sgd`: gradient descent with momentum, one sample at a time in random order.

use serde::Deserialize;

use super::{DenseObjective, Epoch, Point, Solver, descent};
use crate::Result;
use crate::random::Random;

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Parameters {
    #[serde(flatten)]
    descent: descent::Parameters,
    seed: u64,
}

pub struct Incremental<'a> {
    objective: DenseObjective<'a, f64>,
    here: Point,
    velocity: Vec<f64>,
    rate: f64,
    set: Parameters,
    epochs: usize,
}

impl<'a> Incremental<'a> {
    pub fn new(
        mut objective: DenseObjective<'a, f64>,
        weights: Vec<f64>,
        set: Parameters,
        epochs: usize,
    ) -> Result<Self> {
        let (velocity, rate) = (vec![0.0; weights.len()], set.descent.rate(0, epochs));
        Ok(Self { here: objective.at(weights)?, objective, velocity, rate, set, epochs })
    }
}

impl Solver for Incremental<'_> {
    fn step(&mut self, epoch: usize) -> Result<()> {
        let Self { objective, here, velocity, set, .. } = self;
        // Each sample carries its share of the decay: all of it under a mean, 1/N under a sum.
        let loss = objective.loss;
        let decay = loss.penalty(here.weights.len()) / objective.count as f64
            * loss.divisor(objective.count)
            / loss.divisor(1);
        for row in Random::new(set.seed, epoch as u64).order(objective.count) {
            objective.slope(&here.weights, Some(&[row]), &mut here.gradient)?;
            here.gradient.iter_mut().zip(&here.weights).for_each(|(g, w)| *g += 2.0 * decay * w);
            set.descent.accelerate(velocity, self.rate, &here.gradient);
            here.weights.iter_mut().zip(&*velocity).for_each(|(weight, change)| *weight += change);
        }
        *here = objective.at(std::mem::take(&mut here.weights))?;
        self.rate = set.descent.rate(epoch + 1, self.epochs);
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
