//! `trainscg`: scaled conjugate gradient (Møller, 1993), with MATLAB's restarts.

use serde::Deserialize;

use super::{DenseObjective, Epoch, Point, Solver};
use crate::Result;
use crate::linalg::{dot, moved, scaled};

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Parameters {
    /// The length of the probe that measures the curvature.
    sigma: f64,
    /// The damping.
    lambda_: f64,
}

pub struct Conjugate<'a> {
    objective: DenseObjective<'a, f64>,
    here: Point,
    direction: Vec<f64>,
    sigma: f64,
    lambda: f64,
    /// After a rejected step: the curvature along the direction, and the damping already in it.
    rejected: Option<(f64, f64)>,
}

impl<'a> Conjugate<'a> {
    pub fn new(
        mut objective: DenseObjective<'a, f64>,
        weights: Vec<f64>,
        set: Parameters,
    ) -> Result<Self> {
        let here = objective.at(weights)?;
        let direction = scaled(-1.0, &here.gradient);
        Ok(Self {
            objective,
            here,
            direction,
            sigma: set.sigma,
            lambda: set.lambda_,
            rejected: None,
        })
    }

    /// The damped curvature along the direction, made positive by more damping if need be.
    fn curvature(&mut self) -> Result<f64> {
        let length_squared = dot(&self.direction, &self.direction);
        let (measured, damped_by) = match self.rejected.take() {
            Some(earlier) => earlier,
            None => {
                let reach = self.sigma / length_squared.sqrt();
                let probe = self.objective.at(moved(&self.here.weights, reach, &self.direction))?;
                let change = moved(&probe.gradient, -1.0, &self.here.gradient);
                (dot(&self.direction, &change) / reach, 0.0)
            }
        };
        let curvature = measured + (self.lambda - damped_by) * length_squared;
        if curvature > 0.0 {
            return Ok(curvature);
        }
        let positive = self.lambda * length_squared - curvature;
        self.lambda = 2.0 * (self.lambda - curvature / length_squared);
        Ok(positive)
    }
}

impl Solver for Conjugate<'_> {
    fn step(&mut self, epoch: usize) -> Result<()> {
        let curvature = self.curvature()?;
        let descent = -dot(&self.direction, &self.here.gradient);
        let trial =
            self.objective.at(moved(&self.here.weights, descent / curvature, &self.direction))?;
        // The fall in the error, as a share of what the quadratic model promised.
        let gain = 2.0 * curvature * (self.here.value - trial.value) / (descent * descent);
        if gain >= 0.0 {
            let restart = epoch.is_multiple_of(trial.weights.len());
            let turn =
                dot(&trial.gradient, &trial.gradient) - dot(&trial.gradient, &self.here.gradient);
            let kept = if restart { 0.0 } else { turn / descent };
            self.direction = moved(&scaled(-1.0, &trial.gradient), kept, &self.direction);
            self.here = trial;
        } else {
            self.rejected = Some((curvature, self.lambda));
        }
        if gain >= 0.75 {
            self.lambda /= 4.0;
        } else if gain < 0.25 {
            self.lambda += curvature * (1.0 - gain) / dot(&self.direction, &self.direction);
        }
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
