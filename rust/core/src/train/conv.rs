//! Training a convolutional network, under any loss that judges one image's outputs.

use std::sync::Mutex;

use rayon::prelude::*;

use super::driver::drive;
use super::objective::{Objective, sum_gradients};
use super::solvers::{AdamW, Matrix};
use super::{AdamWParameters, Epoch, Moments, Record, Stopping};
use crate::error::require;
use crate::net::conv::{Architecture, Image, Pass, Size};
use crate::{Cancel, Result};

const MAX_SHARDS: usize = 16;
/// With fewer pixels, a shard's products are too narrow to run at full speed.
const MIN_SHARD_PIXELS: usize = 40_000;

/// What a network should give for one image.
pub trait Target: Sync {
    /// Refuses outputs of a shape that cannot be judged.
    fn check(&self, size: Size, channels: usize) -> Result<()>;

    /// The loss. `deltas` starts at zero, and receives its derivatives by the outputs.
    fn loss(&self, outputs: &[f32], channels: usize, deltas: &mut [f32]) -> f64;
}

/// Trains from `weights` with AdamW, which goes on from `moments` and leaves its own there.
///
/// The performance is the mean loss of an image.
pub fn train_conv<T: Target>(
    architecture: &Architecture,
    weights: &[f32],
    samples: (&[Image<f32>], &[T]),
    (parameters, stopping): (AdamWParameters, &Stopping),
    moments: &mut Moments,
    cancel: &Cancel,
    observe: impl FnMut(&Epoch),
) -> Result<Record> {
    let objective = ConvObjective::new(architecture, weights.len(), samples, cancel)?;
    let weights = weights.iter().copied().map(f64::from).collect();
    let mut solver = AdamW::new(objective, weights, parameters, stopping.epochs, moments.clone())?;
    if parameters.muon {
        let matrix = |layer| Matrix {
            weights: architecture.kernel_range(layer),
            columns: architecture.fan_in(layer),
        };
        solver = solver.with_muon(architecture.hidden_layers().map(matrix).collect());
    }
    let mut record = drive(&mut solver, stopping, cancel, |_| Ok(None), |_| Ok(false), observe)?;
    architecture.centre(&mut record.weights);
    *moments = solver.into_moments();
    Ok(record)
}

/// The loss of the network whose kernels are the centred ones of the solver's weights.
struct ConvObjective<'a, T> {
    architecture: &'a Architecture,
    images: &'a [Image<'a, f32>],
    targets: &'a [T],
    cancel: &'a Cancel,
    centred: Vec<f32>,
    shards: Vec<Shard>,
    /// Those not in use. There are only as many as threads, so they stay in the cache.
    passes: Mutex<Vec<Pass<'a, f32>>>,
}

/// One task's share of a batch.
struct Shard {
    samples: Vec<usize>,
    deltas: Vec<f32>,
    gradient: Vec<f32>,
}

impl<'a, T: Target> ConvObjective<'a, T> {
    fn new(
        architecture: &'a Architecture,
        weights: usize,
        (images, targets): (&'a [Image<f32>], &'a [T]),
        cancel: &'a Cancel,
    ) -> Result<Self> {
        architecture.check(weights, images)?;
        require!(!images.is_empty(), "there are no samples");
        require!(images.len() == targets.len(), "each image needs a target");
        for (image, target) in images.iter().zip(targets) {
            target.check(architecture.output_size(image.size), architecture.outputs())?;
        }
        let (centred, shards, passes) = Default::default();
        Ok(Self { architecture, images, targets, cancel, centred, shards, passes })
    }

    /// Gives each image, largest first, to the shard with the fewest pixels. Returns their number.
    fn deal(&mut self, batch: &[usize]) -> usize {
        let area = |&sample: &usize| self.images[sample].size.area();
        let affordable = (batch.iter().map(area).sum::<usize>() / MIN_SHARD_PIXELS).max(2);
        let count = 1 << affordable.min(MAX_SHARDS).min(batch.len()).ilog2();
        self.shards.resize_with(count.max(self.shards.len()), || Shard {
            samples: Vec::new(),
            deltas: Vec::new(),
            gradient: vec![0.0; self.architecture.weight_count()],
        });
        self.shards.iter_mut().for_each(|shard| shard.samples.clear());
        let (mut sorted, mut loads) = (batch.to_vec(), vec![0; count]);
        sorted.sort_by_key(area);
        for sample in sorted.into_iter().rev() {
            let lightest = (0..count).min_by_key(|&shard| loads[shard]).unwrap_or(0);
            loads[lightest] += area(&sample);
            self.shards[lightest].samples.push(sample);
        }
        count
    }
}

impl<T: Target> Objective for ConvObjective<'_, T> {
    fn count(&self) -> usize {
        self.images.len()
    }

    fn batch_slope(
        &mut self,
        weights: &[f32],
        batch: &[usize],
        gradient: &mut [f32],
    ) -> Result<f64> {
        self.cancel.check()?;
        let count = self.deal(batch);
        weights.clone_into(&mut self.centred);
        self.architecture.centre(&mut self.centred);
        let shard_loss = |shard: &mut Shard| {
            let images: Vec<_> = shard.samples.iter().map(|&sample| self.images[sample]).collect();
            let idle = || self.passes.lock().expect("no task panics while it holds them");
            let mut pass = idle().pop().unwrap_or_else(|| Pass::new(self.architecture));
            pass.forward(&self.centred, &images);
            shard.deltas.clear();
            let mut loss = 0.0;
            for ((_, outputs), &sample) in pass.outputs().zip(&shard.samples) {
                let start = shard.deltas.len();
                shard.deltas.resize(start + outputs.len(), 0.0);
                let deltas = &mut shard.deltas[start..];
                loss += self.targets[sample].loss(outputs, self.architecture.outputs(), deltas);
            }
            pass.backward(&self.centred, &shard.deltas, &mut shard.gradient);
            idle().push(pass);
            loss
        };
        let losses: Vec<f64> = self.shards[..count].par_iter_mut().map(shard_loss).collect();
        let parts: Vec<_> = self.shards[..count].iter().map(|shard| &shard.gradient[..]).collect();
        sum_gradients(&parts, (batch.len() as f32).recip(), gradient);
        // Centring is a projection, so it is its own transpose.
        self.architecture.centre(gradient);
        Ok(losses.iter().sum::<f64>() / batch.len() as f64)
    }
}
