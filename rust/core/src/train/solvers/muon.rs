//! Muon (Jordan and others, 2024): a matrix of weights steps along its orthogonalised momentum.
//!
//! A few directions dominate the gradient of a kernel. Giving all directions the same length
//! lets the rare ones learn too, so that a network needs fewer samples than with Adam.

use std::ops::Range;

use faer::{Accum, Mat, MatMut, Scale};

use crate::linalg::{columns_mut, multiply};

/// How much of the mean gradient survives one step.
const MEMORY: f32 = 0.95;
/// The coefficients of the odd polynomial that takes each singular value towards 1.
const POLYNOMIAL: [f32; 3] = [3.4445, -4.775, 2.0315];
/// After so many, singular values from a five-hundredth of the norm upwards lie near 1.
const ITERATIONS: usize = 5;
/// The usual root mean square of Adam's step, so that one rate suits both (Liu and others, 2025).
const STEP_SIZE: f32 = 0.2;

/// Where a matrix lies among the weights. It is stored column by column.
pub struct Matrix {
    pub weights: Range<usize>,
    pub columns: usize,
}

/// The part of `values` that belongs to each of the matrices, which are in order.
pub fn parts<'a>(mut values: &'a mut [f32], matrices: &[Matrix]) -> Vec<&'a mut [f32]> {
    let mut passed = 0;
    let part = |Matrix { weights, .. }: &Matrix| {
        let (head, rest) = std::mem::take(&mut values).split_at_mut(weights.end - passed);
        let own = &mut head[weights.start - passed..];
        (values, passed) = (rest, weights.end);
        own
    };
    matrices.iter().map(part).collect()
}

/// Updates the running `mean`, and replaces `gradient` by the step to take at a rate of 1.
pub fn step(gradient: &mut [f32], mean: &mut [f32], columns: usize) {
    for (slope, mean) in gradient.iter_mut().zip(mean) {
        *mean = MEMORY * *mean + (1.0 - MEMORY) * *slope;
        // Nesterov's look ahead.
        *slope = MEMORY * *mean + (1.0 - MEMORY) * *slope;
    }
    let matrix = columns_mut(gradient, columns);
    let mut wide = if matrix.nrows() > columns { matrix.transpose_mut() } else { matrix };
    orthogonalise(wide.as_mut());
    wide *= Scale(STEP_SIZE * (wide.ncols() as f32).sqrt());
}

/// Newton and Schulz's iteration. It keeps the singular vectors of a matrix that is not tall.
fn orthogonalise(mut matrix: MatMut<f32>) {
    let [linear, cubic, quintic] = POLYNOMIAL;
    let mut current = &matrix * Scale((matrix.norm_l2() + 1e-12).recip());
    let mut next = current.clone();
    let mut gram = Mat::zeros(matrix.nrows(), matrix.nrows());
    let mut square = gram.clone();
    for _ in 0..ITERATIONS {
        multiply(gram.as_mut(), Accum::Replace, current.as_ref(), current.transpose());
        multiply(square.as_mut(), Accum::Replace, gram.as_ref(), gram.as_ref());
        let mut factor = Scale(cubic) * &gram + Scale(quintic) * &square;
        factor.diagonal_mut().column_vector_mut().iter_mut().for_each(|one| *one += linear);
        multiply(next.as_mut(), Accum::Replace, factor.as_ref(), current.as_ref());
        std::mem::swap(&mut current, &mut next);
    }
    matrix.copy_from(current);
}
