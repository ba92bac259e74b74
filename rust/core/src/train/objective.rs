//! What a mini-batch solver needs to know of the thing that it minimises.

use rayon::prelude::*;

use crate::simd::vectorised;
use crate::{Real, Result};

/// Weights in one task.
pub const STRIPE: usize = 1 << 14;

/// A loss over numbered samples, as a function of a flat vector of weights.
pub trait Objective {
    /// The number of samples.
    fn count(&self) -> usize;

    /// The performance on some of the samples. `gradient` receives its derivatives.
    fn batch_slope(
        &mut self,
        weights: &[f32],
        batch: &[usize],
        gradient: &mut [f32],
    ) -> Result<f64>;

    /// What the summed loss of so many samples is divided by to give the performance.
    fn divisor(&self, samples: usize) -> f64 {
        samples as f64
    }

    /// The factor of the squared weights, which a solver adds to the performance.
    fn decay(&self) -> f64 {
        0.0
    }
}

/// `gradient = scale * (the sum of the parts)`, added in the same order on any number of threads.
pub fn sum_gradients<T: Real>(parts: &[&[T]], scale: T, gradient: &mut [T]) {
    gradient.par_chunks_mut(STRIPE).enumerate().for_each(|(index, stripe)| {
        stripe.fill(T::default());
        for part in parts.iter().map(|part| &part[index * STRIPE..]) {
            vectorised! { stripe.iter_mut().zip(part).for_each(|(sum, &g)| *sum += scale * g) }
        }
    });
}
