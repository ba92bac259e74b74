//! The epoch loop: stop rules, validation, progress and cancellation, for every solver.

use std::time::Instant;

use serde::Deserialize;

use super::dense::DenseObjective;
use super::solvers::Solver;
use super::{Epoch, Method, Problem, Record, Stop, TrainingSet};
use crate::error::require;
use crate::net::dense;
use crate::{Cancel, Error, Result};

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Stopping {
    pub epochs: usize,
    pub goal: f64,
    /// In seconds.
    pub time: f64,
    pub min_grad: f64,
    /// Epochs in a row with a validation error above the best. 0 turns validation stops off.
    pub max_fail: usize,
    /// The goal is also met once every sample's largest output is that of its largest target.
    pub until_right: bool,
}

/// Trains a dense network from `weights`, telling `observe` of each epoch.
pub fn train(
    problem: &Problem,
    weights: Vec<f64>,
    method: &Method,
    stopping: &Stopping,
    observe: impl FnMut(&Epoch),
) -> Result<Record> {
    problem.topology.check_weights(&weights)?;
    problem.loss.check(problem.topology)?;
    let mut validation =
        problem.validation.map(|set| DenseObjective::new(problem, set)).transpose()?;
    let mut solver = method.start(problem, weights, stopping.epochs)?;
    let validate =
        |weights: &[f64]| validation.as_mut().map(|v| v.performance(weights)).transpose();
    let is_right = |weights: &[f64]| all_right(problem, weights);
    drive(&mut *solver, stopping, problem.cancel, validate, is_right, observe)
}

/// Steps until a stop rule is met. `validate` and `is_right` judge a set of weights.
pub(super) fn drive(
    solver: &mut dyn Solver,
    stopping: &Stopping,
    cancel: &Cancel,
    mut validate: impl FnMut(&[f64]) -> Result<Option<f64>>,
    is_right: impl Fn(&[f64]) -> Result<bool>,
    mut observe: impl FnMut(&Epoch),
) -> Result<Record> {
    let started = Instant::now();
    let mut best = Best::new();
    let mut epochs = Vec::new();
    loop {
        cancel.check()?;
        let now = Epoch {
            epoch: epochs.len(),
            validation: validate(solver.weights())?,
            ..solver.status()
        };
        if !now.performance.is_finite() {
            return Err(Error::Diverged(now.epoch));
        }
        observe(&now);
        epochs.push(now);
        let validated = now.validation.filter(|_| stopping.max_fail > 0);
        best.consider(now.epoch, validated.or(solver.value()), solver.weights());

        let all_right = stopping.until_right && is_right(solver.weights())?;
        let rules = [
            (Stop::Goal, now.performance <= stopping.goal || all_right),
            (Stop::Epochs, now.epoch >= stopping.epochs),
            (Stop::Time, started.elapsed().as_secs_f64() > stopping.time),
            (Stop::Gradient, now.gradient.is_some_and(|length| length <= stopping.min_grad)),
            (Stop::Mu, solver.is_stuck()),
            (Stop::Validation, validated.is_some() && best.failures >= stopping.max_fail),
        ];
        if let Some((stop, _)) = rules.into_iter().find(|&(_, met)| met) {
            if stop == Stop::Goal && validated.is_none() {
                best.consider(now.epoch, None, solver.weights());
            }
            return Ok(Record { epochs, stop, best_epoch: best.epoch, weights: best.weights });
        }
        solver.step(now.epoch)?;
    }
}

/// The weights to return: those with the lowest score so far.
struct Best {
    epoch: usize,
    score: f64,
    weights: Vec<f64>,
    failures: usize,
}

impl Best {
    fn new() -> Self {
        Self { epoch: 0, score: f64::INFINITY, weights: Vec::new(), failures: 0 }
    }

    /// Weights without a score always take the lead. A tie is neither a lead nor a failure.
    fn consider(&mut self, epoch: usize, score: Option<f64>, weights: &[f64]) {
        if epoch == 0 || score.is_none_or(|score| score < self.score) {
            (self.epoch, self.score, self.failures) = (epoch, score.unwrap_or(f64::INFINITY), 0);
            weights.clone_into(&mut self.weights);
        } else if score != Some(self.score) {
            self.failures += 1;
        }
    }
}

fn all_right(problem: &Problem, weights: &[f64]) -> Result<bool> {
    let TrainingSet::Double(samples) = problem.training else {
        return Err(Error::Invalid("until_right needs a double-precision solver".into()));
    };
    let width = problem.topology.outputs();
    require!(width > 1, "until_right needs an output for each class");
    let outputs = dense::predict(problem.topology, weights, samples.inputs, problem.cancel)?;
    let winner = |row: &[f64]| (0..width).rev().max_by(|&a, &b| row[a].total_cmp(&row[b]));
    Ok(outputs.chunks(width).map(winner).eq(samples.targets.chunks(width).map(winner)))
}
