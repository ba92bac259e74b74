//! The damped normal equations of one hidden layer, many outputs and fewer samples than inputs.
//!
//! As in `system`, the output weights are eliminated first. But what is left for each output is
//! kept as a matrix Q over pairs of samples, which is far smaller than its part of J'J.
//!
//! ```text
//! X, Z: what the two layers read   D: an output's squared sensitivities   W: the output weights
//! C = Z'DZ + damping               Q = D - DZ C^-1 Z'D       U(i) = diag(slopes of unit i) X
//! block (i, j) of the Schur complement = U(i)' (sum over outputs of W(i) W(j) Q) U(j) + damping
//! ```

use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::Equations;
use super::basis::Basis;
use super::factors::Factors;
use super::layout::Layout;
use crate::Result;
use crate::linalg::{
    cholesky, column_panels, columns, columns_mut, multiply, small_cholesky, solve_cholesky,
    solve_lower,
};
use crate::train::dense::DenseObjective;

/// Beyond this the matrices need a check of the machine's memory, which `system` makes.
const MAX_UNKNOWNS: usize = 2000;
/// Small products run at about half the speed of large ones.
const MIN_SAVING: usize = 2;

pub struct Shallow<'a> {
    objective: DenseObjective<'a, f64>,
    layout: Layout,
    basis: Basis,
    factors: Factors<'a>,
    /// W, with a row for each output.
    links: Mat<f64>,
    /// Every U, side by side.
    sloped: Mat<f64>,
    /// The factor of each C, side by side.
    outputs: Mat<f64>,
    /// Every Q, one after another.
    remainders: Vec<f64>,
    /// The factor of the Schur complement, with the weights of each unit together.
    hidden: Mat<f64>,
}

impl<'a> Shallow<'a> {
    /// None if the network has another shape, or if `system` is about as quick.
    pub fn new(objective: &DenseObjective<'a, f64>) -> Option<Self> {
        let (topology, samples) = (objective.topology, objective.count);
        let [first, last] = topology.layers() else { return None };
        let (layout, unknowns) = (Layout::new(topology, samples), first.units * samples);
        let is_quicker = MIN_SAVING * (last.units + 2 * samples) < last.units * last.columns;
        let fits = unknowns.max(last.weights.len()) <= MAX_UNKNOWNS;
        (layout.separate_outputs && samples < first.columns && is_quicker && fits).then(|| Self {
            objective: objective.twin(),
            basis: Basis::new(objective.samples.inputs, samples, first.units),
            factors: Factors::new(topology, &layout),
            links: Mat::new(),
            sloped: Mat::new(),
            outputs: Mat::zeros(last.columns, last.weights.len()),
            remainders: vec![0.0; samples * samples * last.units],
            hidden: Mat::zeros(unknowns, unknowns),
            layout,
        })
    }

    /// Z, and a column of D for each output.
    fn output_factors<'f>(factors: &'f Factors) -> (MatRef<'f, f64>, MatRef<'f, f64>) {
        (factors.inputs[1].as_ref(), factors.unit_products[2].as_ref())
    }

    fn eliminate_outputs(&mut self, damping: f64) -> bool {
        let (read, squares) = Self::output_factors(&self.factors);
        let (samples, width) = read.shape();
        let remainders = self.remainders.par_chunks_mut(samples * samples);
        let factors = column_panels(self.outputs.as_mut(), width).into_par_iter();
        factors.zip(remainders).enumerate().all(|(output, ((_, mut own), remainder))| {
            let squares = squares.col(output);
            let mut weighed = read.transpose() * squares.as_diagonal();
            multiply(own.rb_mut(), Accum::Replace, weighed.as_ref(), read);
            (0..width).for_each(|i| own[(i, i)] += damping);
            let definite = small_cholesky(own.rb_mut());
            solve_lower(own.rb(), weighed.as_mut());
            let (mut remainder, negated) = (columns_mut(remainder, samples), -weighed.transpose());
            multiply(remainder.rb_mut(), Accum::Replace, negated.as_ref(), weighed.as_ref());
            (0..samples).for_each(|i| remainder[(i, i)] += squares[i]);
            definite
        })
    }

    fn write_hidden(&mut self, damping: f64) {
        let Self { links, sloped, remainders, hidden, .. } = self;
        let (samples, (outputs, units)) = (sloped.nrows(), links.shape());
        let of_unit = |unit: usize| sloped.subcols(unit * samples, samples);
        let write_column = |sums: &mut Vec<f64>, (first, mut panel): (usize, MatMut<f64>)| {
            let (j, later) = (first / samples, units - first / samples);
            let products = links.col(j).as_diagonal() * links.subcols(j, later);
            sums.resize(samples * samples * later, 0.0);
            let (into, from) = (columns_mut(sums, later), columns(remainders, outputs));
            multiply(into, Accum::Replace, from, products.as_ref());
            let halves = of_unit(j).transpose() * columns(sums, samples * later);
            for i in j..units {
                let half = halves.subcols((i - j) * samples, samples);
                let block = panel.rb_mut().subrows_mut(i * samples, samples);
                multiply(block.transpose_mut(), Accum::Replace, half, of_unit(i));
            }
        };
        column_panels(hidden.as_mut(), samples)
            .into_par_iter()
            .for_each_init(Vec::new, write_column);
        (0..hidden.nrows()).for_each(|i| hidden[(i, i)] += damping);
    }

    fn solve(&self, mut right: Vec<f64>) -> Vec<f64> {
        let (read, squares) = Self::output_factors(&self.factors);
        let ((samples, width), units) = (read.shape(), self.links.ncols());
        let of_unit = |unit: usize| self.sloped.subcols(unit * samples, samples);
        let weighed =
            |by: Mat<f64>| Mat::from_fn(samples, by.ncols(), |s, o| squares[(s, o)] * by[(s, o)]);
        let solve_outputs = |mut values: Mat<f64>| {
            for (output, own) in values.col_iter_mut().enumerate() {
                solve_cholesky(self.outputs.subcols(output * width, width), own.as_mat_mut());
            }
            values
        };
        // The weight vector has the unit running fastest; these have a column for each unit.
        let (first, last) = right.split_at_mut(units * samples);
        let mut hidden: Vec<f64> =
            (0..first.len()).map(|n| first[n % samples * units + n / samples]).collect();
        let outputs = columns(last, width).transpose().to_owned();

        let pulls = weighed(read * solve_outputs(outputs.clone())) * &self.links;
        for (unit, mut own) in columns_mut(&mut hidden, units).col_iter_mut().enumerate() {
            own -= of_unit(unit).transpose() * pulls.col(unit);
        }
        solve_cholesky(self.hidden.as_ref(), columns_mut(&mut hidden, 1));
        let (hidden, mut moves) = (columns(&hidden, units), Mat::zeros(samples, units));
        for unit in 0..units {
            moves.col_mut(unit).copy_from(of_unit(unit) * hidden.col(unit));
        }
        let outputs =
            solve_outputs(outputs - read.transpose() * weighed(moves * self.links.transpose()));

        columns_mut(first, samples).copy_from(hidden.transpose());
        columns_mut(last, width).copy_from(outputs.transpose());
        right
    }
}

impl Equations for Shallow<'_> {
    fn linearise(&mut self, weights: &[f64]) -> Result<()> {
        let Self { objective, layout, basis, factors, .. } = self;
        let (topology, samples) = (objective.topology, objective.count);
        let coordinates = Some(basis.coordinates.as_ref());
        factors.compute(layout, objective.loss, weights, objective.samples.inputs, coordinates);
        self.links = topology.link(topology.output_layer(), 1, weights).to_owned();
        let (first, read) = (&topology.layers()[0], &factors.inputs[1]);
        let outputs = read.get(.., read.ncols() - first.units..);
        self.sloped = Mat::from_fn(samples, first.units * samples, |s, column| {
            first.transfer.slope(outputs[(s, column / samples)])
                * factors.inputs[0][(s, column % samples)]
        });
        Ok(())
    }

    fn step(
        &mut self,
        downhill: &[f64],
        weights: &[f64],
        decay: f64,
        mu: f64,
    ) -> Result<Option<Vec<f64>>> {
        if !self.eliminate_outputs(decay + mu) {
            return Ok(None);
        }
        self.write_hidden(decay + mu);
        let is_definite = cholesky(self.hidden.as_mut(), self.objective.cancel)?;
        Ok(is_definite
            .then(|| self.basis.step(downhill, weights, decay, mu, |right| self.solve(right))))
    }
}
