//! Dense linear algebra: faer's single-threaded kernels, run on panels of a fixed width.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::simd::vectorised;
use crate::{Cancel, Real, Result};

/// Columns in one task: a multiple of every kernel's tile, and enough to pay for packing.
pub const PANEL: usize = 96;

/// `into = left * right`, or `into += left * right`.
pub fn multiply<T: Real>(into: MatMut<T>, accumulate: Accum, left: MatRef<T>, right: MatRef<T>) {
    matmul(into, accumulate, left, right, T::of(1.0), Par::Seq);
}

/// A slice as a matrix of `count` columns, one after another.
pub fn columns<T>(values: &[T], count: usize) -> MatRef<'_, T> {
    MatRef::from_column_major_slice(values, values.len() / count, count)
}

pub fn columns_mut<T>(values: &mut [T], count: usize) -> MatMut<'_, T> {
    let height = values.len() / count;
    MatMut::from_column_major_slice_mut(values, height, count)
}

/// Stores or adds the sum of columns that are as long as `sums`.
pub fn sum_columns<T: Real>(sums: &mut [T], values: &[T], mode: Accum) {
    if mode == Accum::Replace {
        sums.fill(T::default());
    }
    vectorised! { values.chunks_exact(sums.len()).for_each(|column| add(sums, column)) }
}

#[inline(always)]
pub fn add<T: Real>(sums: &mut [T], values: &[T]) {
    sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += value);
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    faer::ColRef::from_slice(left).transpose() * faer::ColRef::from_slice(right)
}

pub fn norm(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

/// `origin + scale * direction`.
pub fn moved(origin: &[f64], scale: f64, direction: &[f64]) -> Vec<f64> {
    origin.iter().zip(direction).map(|(from, by)| from + scale * by).collect()
}

pub fn scaled(scale: f64, vector: &[f64]) -> Vec<f64> {
    vector.iter().map(|value| scale * value).collect()
}

/// Splits a matrix into runs of `width` columns, each with the index of its first.
pub fn column_panels(mut matrix: MatMut<f64>, width: usize) -> Vec<(usize, MatMut<f64>)> {
    let mut panels = Vec::new();
    while matrix.ncols() > 0 {
        let taken = width.min(matrix.ncols());
        let (panel, rest) = matrix.split_at_col_mut(taken);
        panels.push((panels.len() * width, panel));
        matrix = rest;
    }
    panels
}

/// `symmetric -= factor * factor'`, in the lower triangle only.
pub fn subtract_gram(symmetric: MatMut<f64>, factor: MatRef<f64>, cancel: &Cancel) -> Result<()> {
    use BlockStructure::{Rectangular, TriangularLower};
    // The bridge hands panels out in order, longest first, which keeps the threads level.
    column_panels(symmetric, PANEL).into_iter().par_bridge().try_for_each(|(first, panel)| {
        cancel.check()?;
        let (width, height) = (panel.ncols(), panel.nrows() - first);
        let (square, below) = panel.subrows_mut(first, height).split_at_row_mut(width);
        let (own, later) = factor.subrows(first, height).split_at_row(width);
        let across = own.transpose();
        #[rustfmt::skip]
        triangular::matmul(
            square, TriangularLower, Accum::Add,
            own, Rectangular, across, Rectangular, -1.0, Par::Seq,
        );
        matmul(below, Accum::Add, later, across, -1.0, Par::Seq);
        Ok(())
    })
}

/// Replaces the lower triangle with its Cholesky factor. False if it is not positive definite.
pub fn cholesky(mut matrix: MatMut<f64>, cancel: &Cancel) -> Result<bool> {
    while matrix.nrows() > 0 {
        let width = PANEL.min(matrix.nrows());
        let (mut corner, _, mut below, rest) = matrix.split_at_mut(width, width);
        if !small_cholesky(corner.rb_mut()) {
            return Ok(false);
        }
        column_panels(below.rb_mut().transpose_mut(), PANEL)
            .into_par_iter()
            .for_each(|(_, rows)| solve_lower(corner.rb(), rows));
        matrix = rest;
        subtract_gram(matrix.rb_mut(), below.rb(), cancel)?;
    }
    Ok(true)
}

pub fn small_cholesky(matrix: MatMut<f64>) -> bool {
    let needs = cholesky_in_place_scratch::<f64>(matrix.nrows(), Par::Seq, Default::default());
    let mut scratch = MemBuffer::new(needs);
    let stack = MemStack::new(&mut scratch);
    cholesky_in_place(matrix, Default::default(), Par::Seq, stack, Default::default()).is_ok()
}

/// `right = lower^-1 * right`.
pub fn solve_lower(lower: MatRef<f64>, right: MatMut<f64>) {
    faer::linalg::triangular_solve::solve_lower_triangular_in_place(lower, right, Par::Seq);
}

/// `right = lower'^-1 * right`.
pub fn solve_lower_transposed(lower: MatRef<f64>, right: MatMut<f64>) {
    let upper = lower.transpose();
    faer::linalg::triangular_solve::solve_upper_triangular_in_place(upper, right, Par::Seq);
}

/// `right = (lower * lower')^-1 * right`.
pub fn solve_cholesky(lower: MatRef<f64>, mut right: MatMut<f64>) {
    solve_lower(lower, right.rb_mut());
    solve_lower_transposed(lower, right);
}

/// The sum of the squared entries of `lower^-1`.
pub fn inverse_squares(lower: MatRef<f64>, cancel: &Cancel) -> Result<f64> {
    let panel_sum = |first: usize| {
        cancel.check()?;
        let height = lower.nrows() - first;
        let mut columns = faer::Mat::identity(height, PANEL.min(height));
        solve_lower(lower.get(first.., first..), columns.as_mut());
        Ok(columns.squared_norm_l2())
    };
    let sums = (0..lower.nrows()).into_par_iter().step_by(PANEL).map(panel_sum);
    Ok(sums.collect::<Result<Vec<f64>>>()?.iter().sum())
}

#[cfg(test)]
mod tests {
    use faer::Mat;

    use super::*;
    use crate::random::Random;

    #[test]
    fn cholesky_factors_multiply_back_at_sizes_around_the_panel_width() {
        let mut random = Random::new(0, 0);
        for size in [1, 7, PANEL - 1, PANEL, PANEL + 1, 2 * PANEL + 13] {
            let tall = Mat::from_fn(size + 5, size, |_, _| random.unit() - 0.5);
            let matrix = tall.transpose() * &tall;
            let mut factored = matrix.clone();
            assert!(cholesky(factored.as_mut(), &Cancel::default()).unwrap());
            let lower = Mat::from_fn(size, size, |i, j| if i < j { 0.0 } else { factored[(i, j)] });
            assert!((&lower * lower.transpose() - &matrix).norm_max() < 1e-12, "size {size}");
        }
    }

    #[test]
    fn cholesky_reports_a_singular_matrix() {
        let mut ones = Mat::full(3, 3, 1.0);
        assert!(!cholesky(ones.as_mut(), &Cancel::default()).unwrap());
    }
}
