//! A dense network's loss and its gradient over many samples.

use std::ops::Range;

use faer::Accum;
use rayon::prelude::*;

use super::objective::{Objective, sum_gradients};
use super::{Loss, Problem};
use crate::error::require;
use crate::linalg::dot;
use crate::net::dense::{BLOCK, Pass, Topology};
use crate::{Cancel, Real, Result};

const MAX_SHARDS: usize = 16;
/// Below these sizes, a shard costs more to hand to a thread and add up than to compute.
const MIN_SHARD_SAMPLES: usize = 128;
const MIN_SHARD_PRODUCTS: usize = 1 << 18;

#[derive(Clone, Copy)]
pub struct Samples<'a, T> {
    pub inputs: &'a [T],
    pub targets: &'a [T],
}

/// Weights, with the objective there.
#[derive(Clone)]
pub struct Point {
    pub weights: Vec<f64>,
    pub performance: f64,
    /// The performance plus the weight decay: what a solver lowers.
    pub value: f64,
    /// Of the value.
    pub gradient: Vec<f64>,
}

pub struct DenseObjective<'a, T> {
    pub topology: &'a Topology,
    pub loss: &'a Loss,
    pub samples: Samples<'a, T>,
    pub count: usize,
    pub cancel: &'a Cancel,
    shards: Vec<Shard<'a, T>>,
}

/// One task's share of the samples.
struct Shard<'a, T> {
    pass: Pass<'a, T>,
    picked_inputs: Vec<T>,
    picked_targets: Vec<T>,
    error_sum: f64,
    gradient_sum: Vec<T>,
}

impl<'a, T: Real> DenseObjective<'a, T> {
    pub fn new(problem: &Problem<'a>, samples: Samples<'a, T>) -> Result<Self> {
        let Problem { topology, loss, cancel, .. } = *problem;
        let count = topology.count_samples(samples.inputs)?;
        require!(count > 0, "there are no samples");
        require!(samples.targets.len() == count * topology.outputs(), "each sample needs targets");
        Ok(Self { topology, loss, samples, count, cancel, shards: Vec::new() })
    }

    /// The same objective with buffers of its own.
    pub fn twin(&self) -> Self {
        Self { shards: Vec::new(), ..*self }
    }

    pub fn performance(&mut self, weights: &[T]) -> Result<f64> {
        self.run(weights, None, false)?;
        Ok(self.shard_performance(weights, self.count))
    }

    /// The performance on the picked samples, or on all, and the gradient of its errors alone.
    pub fn slope(
        &mut self,
        weights: &[T],
        picked: Option<&[usize]>,
        gradient: &mut [T],
    ) -> Result<f64> {
        self.run(weights, picked, true)?;
        let count = picked.map_or(self.count, <[_]>::len);
        let scale = T::of(self.loss.divisor(count).recip());
        let parts: Vec<_> = self.shards.iter().map(|shard| &shard.gradient_sum[..]).collect();
        sum_gradients(&parts, scale, gradient);
        Ok(self.shard_performance(weights, count))
    }

    fn shard_performance(&self, weights: &[T], count: usize) -> f64 {
        let errors =
            self.shards.iter().map(|shard| shard.error_sum).sum::<f64>() / self.loss.divisor(count);
        if self.loss.regularization == 0.0 {
            return errors;
        }
        let squares: f64 = weights.iter().map(|weight| weight.wide().powi(2)).sum();
        errors + self.loss.regularization * squares / weights.len() as f64
    }

    fn run(&mut self, weights: &[T], picked: Option<&[usize]>, with_gradient: bool) -> Result<()> {
        let Self { topology, loss, samples, cancel, .. } = *self;
        let count = picked.map_or(self.count, <[_]>::len);
        let affordable =
            (count / MIN_SHARD_SAMPLES).min(count * weights.len() / MIN_SHARD_PRODUCTS);
        let shard_count = 1 << affordable.clamp(1, MAX_SHARDS).ilog2();
        self.shards.resize_with(shard_count, || Shard::new(topology));
        self.shards.par_iter_mut().enumerate().try_for_each(|(index, shard)| {
            let share = index * count / shard_count..(index + 1) * count / shard_count;
            shard.error_sum = 0.0;
            for start in share.clone().step_by(BLOCK) {
                cancel.check()?;
                let block = start..share.end.min(start + BLOCK);
                let read = |all, width, copy| rows(all, width, block.clone(), picked, copy);
                let inputs = read(samples.inputs, topology.inputs(), &mut shard.picked_inputs);
                let targets = read(samples.targets, topology.outputs(), &mut shard.picked_targets);
                shard.pass.forward(weights, inputs);
                let (outputs, deltas) = shard.pass.outputs_and_deltas();
                let transfer = topology.output_layer().transfer;
                shard.error_sum += loss.sum(transfer, outputs, targets, deltas);
                if with_gradient {
                    let mode = if start == share.start { Accum::Replace } else { Accum::Add };
                    shard.gradient_sum.resize(weights.len(), T::default());
                    shard.pass.backward(weights, inputs, &mut shard.gradient_sum, mode);
                }
            }
            Ok(())
        })
    }
}

impl DenseObjective<'_, f64> {
    /// The performance plus the weight decay.
    pub fn value(&mut self, weights: &[f64]) -> Result<f64> {
        Ok(self.performance(weights)? + self.loss.decay * dot(weights, weights))
    }

    pub fn at(&mut self, weights: Vec<f64>) -> Result<Point> {
        let (decay, penalty) = (self.loss.decay, self.loss.penalty(weights.len()));
        let mut gradient = vec![0.0; weights.len()];
        let performance = self.slope(&weights, None, &mut gradient)?;
        gradient.iter_mut().zip(&weights).for_each(|(g, w)| *g += 2.0 * penalty * w);
        let value = performance + decay * dot(&weights, &weights);
        Ok(Point { weights, performance, value, gradient })
    }
}

impl Objective for DenseObjective<'_, f32> {
    fn count(&self) -> usize {
        self.count
    }

    fn batch_slope(
        &mut self,
        weights: &[f32],
        batch: &[usize],
        gradient: &mut [f32],
    ) -> Result<f64> {
        self.slope(weights, Some(batch), gradient)
    }

    fn divisor(&self, samples: usize) -> f64 {
        self.loss.divisor(samples)
    }

    fn decay(&self) -> f64 {
        self.loss.penalty(self.topology.weight_count())
    }
}

impl<'a, T: Real> Shard<'a, T> {
    fn new(topology: &'a Topology) -> Self {
        Self {
            pass: Pass::new(topology),
            picked_inputs: Vec::new(),
            picked_targets: Vec::new(),
            error_sum: 0.0,
            gradient_sum: Vec::new(),
        }
    }
}

/// A block of rows: in place, or copied together when they are picked.
fn rows<'r, T: Copy>(
    all: &'r [T],
    width: usize,
    block: Range<usize>,
    picked: Option<&[usize]>,
    copy: &'r mut Vec<T>,
) -> &'r [T] {
    let Some(picked) = picked else {
        return &all[block.start * width..block.end * width];
    };
    copy.clear();
    picked[block].iter().for_each(|row| copy.extend_from_slice(&all[row * width..][..width]));
    copy
}
