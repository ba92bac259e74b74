//! The damped normal equations, solved through the Schur complement of the output weights.
//!
//! ```text
//! J'J + damping = | A  B'|   A: hidden weights      C = Lc Lc'      F = B' Lc'^-1
//!                 | B  C |   C: a block an output   A - F F' = La La'
//! ```

use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::Equations;
use super::basis::Basis;
use super::curvature::Curvature;
use super::entries::Entries;
use super::layout::{Layout, Slab};
use crate::linalg::{
    cholesky, column_panels, inverse_squares, moved, small_cholesky, solve_cholesky, solve_lower,
    solve_lower_transposed, subtract_gram,
};
use crate::train::dense::DenseObjective;
use crate::{Error, Result};

/// A system smaller than this is not worth asking the machine about.
const ALWAYS_FITS: u64 = 64 << 20;

pub struct System<'a> {
    objective: DenseObjective<'a, f64>,
    layout: Layout,
    basis: Option<Basis>,
    curvature: Curvature<'a>,
    /// La.
    hidden: Mat<f64>,
    /// The blocks of Lc, side by side.
    outputs: Mat<f64>,
    /// F, with the columns of each output together.
    coupling: Mat<f64>,
}

impl<'a> System<'a> {
    pub fn new(objective: &DenseObjective<'a, f64>, free_memory: fn() -> u64) -> Result<Self> {
        let (topology, samples) = (objective.topology, objective.count);
        let first = &topology.layers()[0];
        let layout = Layout::new(topology, first.columns.min(samples));
        let (coupled, eliminated) = (layout.coupled_unknowns(), layout.eliminated());

        let numbers = Curvature::size(&layout, samples)
            + coupled as f64 * (coupled + eliminated.unknowns()) as f64
            + eliminated.columns as f64 * eliminated.unknowns() as f64;
        let needed = (numbers * size_of::<f64>() as f64) as u64;
        if needed > ALWAYS_FITS {
            let free = free_memory();
            if needed > free {
                return Err(Error::TooLarge { weights: topology.weight_count(), needed, free });
            }
        }
        Ok(Self {
            basis: (samples < first.columns)
                .then(|| Basis::new(objective.samples.inputs, samples, first.units)),
            curvature: Curvature::new(objective, &layout),
            hidden: Mat::zeros(coupled, coupled),
            outputs: Mat::zeros(eliminated.columns, eliminated.unknowns()),
            coupling: Mat::zeros(coupled, eliminated.unknowns()),
            objective: objective.twin(),
            layout,
        })
    }

    /// The trace of `(J'J + damping I)^-1`: the sum of the squares in the inverse of its factor.
    pub fn inverse_trace(&mut self, damping: f64) -> Result<Option<f64>> {
        if !self.factor(damping)? {
            return Ok(None);
        }
        let Self { hidden, outputs, coupling, objective, layout, .. } = self;
        let mut trace = inverse_squares(hidden.as_ref(), objective.cancel)?;
        for (first, mut own) in column_panels(coupling.as_mut(), outputs.nrows()) {
            let lower = outputs.subcols(first, outputs.nrows());
            solve_lower_transposed(lower, own.rb_mut().transpose_mut());
            solve_lower(hidden.as_ref(), own.rb_mut());
            trace += own.squared_norm_l2() + inverse_squares(lower, objective.cancel)?;
        }
        let unseen = objective.topology.weight_count() - layout.eliminated().end();
        Ok(Some(trace + unseen as f64 / damping))
    }

    fn factor(&mut self, damping: f64) -> Result<bool> {
        let Self { layout, curvature, hidden, outputs, coupling, objective, .. } = self;
        let entries = Entries { layout, sums: &curvature.sums };
        let width = outputs.nrows();
        let all_definite = (column_panels(outputs.as_mut(), width).into_par_iter())
            .zip(column_panels(coupling.as_mut(), width))
            .enumerate()
            .all(|(output, ((_, mut own), (_, mut coupling)))| {
                entries.write_output(output, own.rb_mut(), damping);
                entries.write_coupling(output, coupling.rb_mut());
                let definite = small_cholesky(own.rb_mut());
                solve_lower(own.rb(), coupling.transpose_mut());
                definite
            });
        if !all_definite {
            return Ok(false);
        }
        entries.write_hidden(hidden.as_mut(), damping);
        subtract_gram(hidden.as_mut(), coupling.as_ref(), objective.cancel)?;
        cholesky(hidden.as_mut(), objective.cancel)
    }

    fn solve(&self, mut right: Vec<f64>) -> Vec<f64> {
        let Slab { units, columns, start } = self.layout.eliminated();
        let (hidden, by_input) = right.split_at_mut(start);
        let mut hidden = MatMut::from_column_major_slice_mut(hidden, start, 1);
        // The weight vector has the output running fastest; the factors have it slowest.
        let mut outputs =
            Mat::from_fn(units * columns, 1, |i, _| by_input[i % columns * units + i / columns]);

        self.for_each_output(outputs.as_mut(), solve_lower);
        hidden -= &self.coupling * &outputs;
        solve_cholesky(self.hidden.as_ref(), hidden.rb_mut());
        outputs -= self.coupling.transpose() * hidden.rb();
        self.for_each_output(outputs.as_mut(), solve_lower_transposed);

        for (i, value) in by_input.iter_mut().enumerate() {
            *value = outputs[(i % units * columns + i / units, 0)];
        }
        right
    }

    /// Applies each block of Lc to its own rows.
    fn for_each_output(&self, mut rows: MatMut<f64>, solve: fn(MatRef<f64>, MatMut<f64>)) {
        let width = self.outputs.nrows();
        for start in (0..self.outputs.ncols()).step_by(width) {
            solve(self.outputs.subcols(start, width), rows.rb_mut().subrows_mut(start, width));
        }
    }
}

impl Equations for System<'_> {
    fn linearise(&mut self, weights: &[f64]) -> Result<()> {
        let first_inputs = self.basis.as_ref().map(|basis| basis.coordinates.as_ref());
        self.curvature.accumulate(&self.objective, &self.layout, weights, first_inputs)
    }

    fn step(
        &mut self,
        downhill: &[f64],
        weights: &[f64],
        decay: f64,
        mu: f64,
    ) -> Result<Option<Vec<f64>>> {
        Ok(self.factor(decay + mu)?.then(|| match &self.basis {
            None => self.solve(moved(downhill, -decay, weights)),
            Some(basis) => basis.step(downhill, weights, decay, mu, |right| self.solve(right)),
        }))
    }
}
