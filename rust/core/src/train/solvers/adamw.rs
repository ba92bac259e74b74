//! `adamw`: mini-batch Adam with decoupled weight decay (Loshchilov and Hutter, 2019), in f32.

use std::ops::Range;

use rayon::prelude::*;
use serde::Deserialize;

use super::muon::{self, Matrix};
use super::{Epoch, Solver};
use crate::Result;
use crate::error::require;
use crate::random::Random;
use crate::simd::vectorised;
use crate::train::objective::{Objective, STRIPE};

/// How much of the mean gradient, and of its mean square, survives one step.
const MEMORY: (f32, f32) = (0.9, 0.99);
/// The share of the run in which the rate rises to its peak.
const WARM_UP: f64 = 0.15;
/// The steps in which a falling rate first rises, while the running means settle.
const SETTLING_STEPS: f64 = 200.0;
/// Keeps the running means of a dead unit out of the slow subnormal numbers.
const TINY: f32 = 1e-18;

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Parameters {
    /// The peak of the rate.
    lr: f64,
    /// If given, the rate falls in a straight line to this, so that runs can follow one another.
    lr_final: Option<f64>,
    weight_decay: f64,
    batch_size: usize,
    seed: u64,
    /// Whether the hidden kernels of a convolutional network learn by Muon.
    #[serde(default)]
    pub(crate) muon: bool,
}

/// What Adam has gathered so far. A run that is given it goes on as if it had never stopped.
#[derive(Clone, Debug, Default)]
pub struct Moments {
    /// The running mean of each weight's derivative, and of its square. Empty before the first step.
    pub mean: Vec<f32>,
    pub mean_square: Vec<f32>,
    pub steps: usize,
}

pub struct AdamW<O> {
    objective: O,
    weights: Vec<f32>,
    wide_weights: Vec<f64>,
    gradient: Vec<f32>,
    moments: Moments,
    /// In the order of the weights. These learn by Muon, and all other weights by Adam.
    matrices: Vec<Matrix>,
    /// Of this run alone.
    steps: usize,
    total_steps: usize,
    /// The mean over the batches of the last epoch.
    performance: f64,
    set: Parameters,
}

impl<O: Objective> AdamW<O> {
    pub fn new(
        mut objective: O,
        wide_weights: Vec<f64>,
        set: Parameters,
        epochs: usize,
        mut moments: Moments,
    ) -> Result<Self> {
        require!(set.batch_size > 0, "batch_size must be at least 1");
        let weights: Vec<f32> = wide_weights.iter().map(|&weight| weight as f32).collect();
        let mut gradient = vec![0.0; weights.len()];
        if moments.steps == 0 {
            (moments.mean, moments.mean_square) = (gradient.clone(), gradient.clone());
        }
        require!(
            moments.mean.len() == weights.len() && moments.mean_square.len() == weights.len(),
            "the optimiser's state is that of another network"
        );
        // One batch stands for epoch 0: a pass over everything would cost a third of an epoch.
        let order = Random::new(set.seed, 0).order(objective.count());
        let first = &order[..set.batch_size.min(order.len())];
        let performance = objective.batch_slope(&weights, first, &mut gradient)?;
        let total_steps = objective.count().div_ceil(set.batch_size).saturating_mul(epochs.max(1));
        Ok(Self {
            objective,
            weights,
            wide_weights,
            gradient,
            moments,
            matrices: Vec::new(),
            steps: 0,
            total_steps,
            performance,
            set,
        })
    }

    pub fn with_muon(self, matrices: Vec<Matrix>) -> Self {
        Self { matrices, ..self }
    }

    pub fn into_moments(self) -> Moments {
        self.moments
    }

    /// Without a final rate, one cycle: a straight rise, then half a cosine down to nothing.
    fn rate(&self) -> f64 {
        let progress = (self.steps as f64 + 0.5) / self.total_steps as f64;
        if let Some(last) = self.set.lr_final {
            let settled = (self.moments.steps + 1) as f64 / SETTLING_STEPS;
            return (self.set.lr + (last - self.set.lr) * progress) * settled.min(1.0);
        }
        let fall = ((progress - WARM_UP) / (1.0 - WARM_UP)).clamp(0.0, 1.0);
        self.set.lr * (progress / WARM_UP).min(0.5 + 0.5 * (std::f64::consts::PI * fall).cos())
    }

    fn update(&mut self) {
        let rate = self.rate() as f32;
        self.steps += 1;
        self.moments.steps += 1;
        let mut start = 0;
        for index in 0..self.matrices.len() {
            let Range { start: end, end: next } = self.matrices[index].weights;
            self.update_by_adam(start..end, rate);
            start = next;
        }
        self.update_by_adam(start..self.weights.len(), rate);
        self.update_by_muon(rate);
    }

    fn update_by_adam(&mut self, range: Range<usize>, rate: f32) {
        let Moments { mean, mean_square, steps } = &mut self.moments;
        let unbiased = |memory: f32| (1.0 - memory.powf(*steps as f32)).recip();
        let (stride, spread) = (rate * unbiased(MEMORY.0), unbiased(MEMORY.1));
        let kept = 1.0 - rate * self.set.weight_decay as f32;
        let pull = 2.0 * self.objective.decay() as f32;
        let [weights, gradient, means, squares] =
            [&mut self.weights, &mut self.gradient, mean, mean_square]
                .map(|values| values[range.clone()].par_chunks_mut(STRIPE));
        (weights, gradient, means, squares).into_par_iter().for_each(|stripe| {
            let (weights, gradient, means, squares) = stripe;
            let moments = means.iter_mut().zip(squares);
            vectorised! {
                for ((weight, slope), (mean, square)) in weights.iter_mut().zip(gradient).zip(moments) {
                    let slope = *slope + pull * *weight + TINY;
                    *mean = MEMORY.0 * *mean + (1.0 - MEMORY.0) * slope;
                    *square = MEMORY.1 * *square + (1.0 - MEMORY.1) * slope * slope + TINY * TINY;
                    *weight = kept * *weight - stride * *mean / ((spread * *square).sqrt() + 1e-9);
                }
            }
        });
    }

    fn update_by_muon(&mut self, rate: f32) {
        let kept = 1.0 - rate * self.set.weight_decay as f32;
        let [weights, gradient, means] =
            [&mut self.weights, &mut self.gradient, &mut self.moments.mean]
                .map(|values| muon::parts(values, &self.matrices));
        let parts = (&self.matrices, weights, gradient, means).into_par_iter().with_max_len(1);
        parts.for_each(|(matrix, weights, gradient, means)| {
            muon::step(gradient, means, matrix.columns);
            weights
                .iter_mut()
                .zip(gradient)
                .for_each(|(one, step)| *one = kept * *one - rate * *step);
        });
    }
}

impl<O: Objective> Solver for AdamW<O> {
    fn step(&mut self, epoch: usize) -> Result<()> {
        let count = self.objective.count();
        let mut total = 0.0;
        for batch in
            Random::new(self.set.seed, epoch as u64).order(count).chunks(self.set.batch_size)
        {
            let performance =
                self.objective.batch_slope(&self.weights, batch, &mut self.gradient)?;
            total += performance * self.objective.divisor(batch.len());
            self.update();
        }
        self.performance = total / self.objective.divisor(count);
        self.wide_weights = self.weights.iter().map(|&weight| weight.into()).collect();
        Ok(())
    }

    fn status(&self) -> Epoch {
        Epoch { performance: self.performance, lr: Some(self.rate()), ..Epoch::default() }
    }

    fn weights(&self) -> &[f64] {
        &self.wide_weights
    }

    fn value(&self) -> Option<f64> {
        None
    }
}
