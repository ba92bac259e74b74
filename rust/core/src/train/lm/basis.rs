use faer::{Mat, MatRef};

use crate::linalg::moved;

/// Coordinates for the first layer when there are fewer samples than inputs.
///
/// The data can only move a unit's weights within the span of the samples, so the system needs
/// one unknown a sample, not one an input.
pub struct Basis {
    /// Orthonormal columns that span the inputs, each with the bias's 1 in front.
    axes: Mat<f64>,
    /// The samples along those axes, one to a column.
    pub coordinates: Mat<f64>,
    units: usize,
}

impl Basis {
    pub fn new(inputs: &[f64], samples: usize, units: usize) -> Self {
        let width = inputs.len() / samples;
        let with_ones = Mat::from_fn(width + 1, samples, |row, sample| match row {
            0 => 1.0,
            _ => inputs[sample * width + row - 1],
        });
        let qr = with_ones.qr();
        Self { axes: qr.compute_thin_Q(), coordinates: qr.thin_R().to_owned(), units }
    }

    /// The step of [`super::Equations::step`], given what solves the equations in this basis.
    pub fn step(
        &self,
        downhill: &[f64],
        weights: &[f64],
        decay: f64,
        mu: f64,
        solve: impl FnOnce(Vec<f64>) -> Vec<f64>,
    ) -> Vec<f64> {
        let within = self.expand(&solve(self.reduce(&moved(downhill, -decay, weights))));
        moved(&within, -decay / (decay + mu), &self.remainder(weights))
    }

    /// A vector of all weights, with the first layer's part in this basis.
    fn reduce(&self, full: &[f64]) -> Vec<f64> {
        self.transform(full, self.axes.as_ref())
    }

    fn expand(&self, reduced: &[f64]) -> Vec<f64> {
        self.transform(reduced, self.axes.transpose())
    }

    /// The part of the weights that no sample sees.
    fn remainder(&self, weights: &[f64]) -> Vec<f64> {
        moved(weights, -1.0, &self.expand(&self.reduce(weights)))
    }

    fn transform(&self, vector: &[f64], by: MatRef<f64>) -> Vec<f64> {
        let (first, rest) = vector.split_at(self.units * by.nrows());
        let turned = MatRef::from_column_major_slice(first, self.units, by.nrows()) * by;
        turned.col_iter().flat_map(|column| column.iter()).chain(rest).copied().collect()
    }
}
