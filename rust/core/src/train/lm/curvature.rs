//! J'J, accumulated over blocks of samples.

use faer::prelude::ReborrowMut;
use faer::{Accum, Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::factors::Factors;
use super::layout::{Block, Layout};
use crate::Result;
use crate::linalg::{column_panels, multiply};
use crate::simd::vectorised;
use crate::train::dense::DenseObjective;

/// Samples in one block: the depth of each product.
const DEPTH: usize = 256;
/// Blocks held at once. Memory does not grow with the samples beyond these.
const BLOCKS_AT_ONCE: usize = 4;
/// Pairs of inputs in one task.
const TILE: usize = 96;

pub struct Curvature<'a> {
    /// For each block of the layout: a row for each pair of units, a column for each pair of inputs.
    pub sums: Vec<Mat<f64>>,
    factors: Vec<Factors<'a>>,
}

impl<'a> Curvature<'a> {
    pub fn new(objective: &DenseObjective<'a, f64>, layout: &Layout) -> Self {
        let zeros = |block: &Block| Mat::zeros(block.units.count(), block.inputs.count());
        let held = objective.count.div_ceil(DEPTH).min(BLOCKS_AT_ONCE);
        Self {
            sums: layout.blocks.iter().map(zeros).collect(),
            factors: (0..held).map(|_| Factors::new(objective.topology, layout)).collect(),
        }
    }

    /// How many numbers it holds, as a float because a refusal must not overflow.
    pub fn size(layout: &Layout, samples: usize) -> f64 {
        let held = samples.min(DEPTH * BLOCKS_AT_ONCE) as f64;
        let size =
            |block: &Block| block.units.count() as f64 * (block.inputs.count() as f64 + held);
        layout.blocks.iter().map(size).sum()
    }

    pub fn accumulate(
        &mut self,
        objective: &DenseObjective<f64>,
        layout: &Layout,
        weights: &[f64],
        first_inputs: Option<MatRef<f64>>,
    ) -> Result<()> {
        let (count, width) = (objective.count, objective.topology.inputs());
        let rounds = count.div_ceil(DEPTH * self.factors.len());
        let block_count = rounds * self.factors.len();
        for round in 0..rounds {
            let first_block = round * self.factors.len();
            self.factors.par_iter_mut().enumerate().for_each(|(index, factors)| {
                let [start, end] =
                    [0, 1].map(|edge| (first_block + index + edge) * count / block_count);
                let inputs = &objective.samples.inputs[start * width..end * width];
                let first_inputs = first_inputs.map(|all| all.get(.., start..end));
                factors.compute(layout, objective.loss, weights, inputs, first_inputs);
            });

            let mut tiles = Vec::new();
            for (index, sums) in self.sums.iter_mut().enumerate() {
                tiles.extend(
                    column_panels(sums.as_mut(), TILE).into_iter().map(|tile| (index, tile)),
                );
            }
            tiles.sort_by_key(|(_, (_, sums))| std::cmp::Reverse(sums.nrows() * sums.ncols()));
            tiles.into_iter().par_bridge().try_for_each_init(
                Vec::new,
                |scratch, (index, (first, mut sums))| {
                    let mut mode = if round == 0 { Accum::Replace } else { Accum::Add };
                    for factors in &self.factors {
                        add_tile(sums.rb_mut(), mode, factors, layout, index, first, scratch);
                        mode = Accum::Add;
                    }
                    objective.cancel.check()
                },
            )?;
        }
        Ok(())
    }
}

/// Adds one block of samples to the columns of a block's sums that start at input pair `first`.
fn add_tile(
    sums: MatMut<f64>,
    mode: Accum,
    factors: &Factors,
    layout: &Layout,
    index: usize,
    first: usize,
    input_products: &mut Vec<f64>,
) {
    let block = layout.blocks[index];
    let (later, earlier) = (&factors.inputs[block.later], &factors.inputs[block.earlier]);
    let (samples, pairs) = (later.nrows(), sums.ncols());
    input_products.resize(samples * pairs, 0.0);
    vectorised! {
        for (products, (a, b)) in input_products.chunks_exact_mut(samples).zip(block.inputs.from(first)) {
            let values = later.col_as_slice(a).iter().zip(earlier.col_as_slice(b));
            products.iter_mut().zip(values).for_each(|(product, (x, y))| *product = x * y);
        }
    }
    let input_products = MatRef::from_column_major_slice(input_products, samples, pairs);
    multiply(sums, mode, factors.unit_products[index].transpose(), input_products);
}
