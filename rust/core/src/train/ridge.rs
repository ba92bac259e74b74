//! Ridge regression from a network's outputs to classes: an output layer in one step.

use faer::Mat;
use rayon::prelude::*;

use crate::error::require;
use crate::linalg::{PANEL, add, cholesky, columns, columns_mut, solve_cholesky, subtract_gram};
use crate::net::dense::{Topology, predict};
use crate::{Cancel, Result};

/// Samples whose outputs are held at once.
const DEPTH: usize = 1024;

/// For each class, the weights on the network's outputs that come nearest to giving 1 for its own
/// samples and 0 for the others, at a cost of `penalty` times their squares.
pub fn ridge(
    topology: &Topology,
    weights: &[f32],
    (inputs, classes): (&[f32], &[u32]),
    penalty: f64,
    cancel: &Cancel,
) -> Result<Vec<f64>> {
    require!(topology.count_samples(inputs)? == classes.len(), "each sample needs a class");
    let units = topology.outputs();
    let count = classes.iter().max().map_or(0, |&last| last as usize + 1);
    let (mut negated, mut sums) = (Mat::zeros(units, units), vec![0.0; units * count]);
    for (inputs, classes) in inputs.chunks(DEPTH * topology.inputs()).zip(classes.chunks(DEPTH)) {
        let outputs = predict(topology, weights, inputs, cancel)?;
        let outputs: Vec<f64> = outputs.into_iter().map(f64::from).collect();
        subtract_gram(negated.as_mut(), columns(&outputs, classes.len()), cancel)?;
        for (outputs, &class) in outputs.chunks(units).zip(classes) {
            add(&mut sums[class as usize * units..][..units], outputs);
        }
    }
    let mut gram = -negated;
    (0..units).for_each(|i| gram[(i, i)] += penalty);
    require!(cholesky(gram.as_mut(), cancel)?, "the penalty is too small for these samples");
    sums.par_chunks_mut(units * PANEL).try_for_each(|some| {
        let count = some.len() / units;
        cancel.check().map(|()| solve_cholesky(gram.as_ref(), columns_mut(some, count)))
    })?;
    Ok(sums)
}
