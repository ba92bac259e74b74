//! Fully connected networks: their shape, and the forward and backward pass.
//!
//! A batch is a slice with one sample after another: a C-ordered array with samples in rows, and
//! equally a column-major matrix with samples in columns, which is how the products see it.

mod pass;
mod topology;
mod transfer;

use rayon::prelude::*;

pub(crate) use pass::Pass;
pub use topology::{Layer, Topology};
pub use transfer::Transfer;

use crate::{Cancel, Real, Result};

/// Samples that go through the network together; their activations stay in cache.
pub(crate) const BLOCK: usize = 256;

/// The network's outputs for a batch of inputs.
pub fn predict<T: Real>(
    topology: &Topology,
    weights: &[T],
    inputs: &[T],
    cancel: &Cancel,
) -> Result<Vec<T>> {
    topology.check_weights(weights)?;
    let mut outputs = vec![T::default(); topology.count_samples(inputs)? * topology.outputs()];
    outputs
        .par_chunks_mut(BLOCK * topology.outputs())
        .zip(inputs.par_chunks(BLOCK * topology.inputs()))
        .try_for_each_init(
            || Pass::new(topology),
            |pass, (outputs, inputs)| {
                cancel.check().map(|()| outputs.copy_from_slice(pass.forward(weights, inputs)))
            },
        )?;
    Ok(outputs)
}
