use std::ops::Range;

use faer::{MatMut, MatRef};

use super::Transfer;
use crate::Result;
use crate::error::require;

/// The shape of a network, and where each weight lies in the flat vector.
///
/// A *signal* is the input (signal 0) or a layer's output (signal `l + 1` for layer `l`).
/// The order of the weights is that of MATLAB's `getwb`: each layer is one column-major matrix
/// with a row for each unit, the biases in column 0, and then a column for each value it reads.
#[derive(Clone, Debug)]
pub struct Topology {
    widths: Vec<usize>,
    layers: Vec<Layer>,
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub units: usize,
    pub transfer: Transfer,
    /// The signals that it reads.
    pub sources: Range<usize>,
    /// The columns of its matrix, biases included.
    pub columns: usize,
    /// Its part of the weight vector.
    pub weights: Range<usize>,
}

impl Topology {
    /// `widths` starts with the number of inputs. In a cascade every layer reads all earlier signals.
    pub fn new(widths: &[usize], transfers: &[Transfer], cascade: bool) -> Result<Self> {
        require!(!transfers.is_empty(), "a network needs at least one layer");
        require!(widths.len() == transfers.len() + 1, "each layer needs one transfer function");
        require!(
            widths.iter().all(|width| (1..1 << 24).contains(width)),
            "a layer's size must lie between 1 and 16,777,215"
        );
        require!(
            !transfers[..transfers.len() - 1].contains(&Transfer::Softmax),
            "only the output layer can be softmax"
        );
        let mut end = 0;
        let layers = transfers.iter().enumerate().map(|(index, &transfer)| {
            let sources = if cascade { 0 } else { index }..index + 1;
            let columns = 1 + widths[sources.clone()].iter().sum::<usize>();
            let (units, start) = (widths[index + 1], end);
            end += units * columns;
            Layer { units, transfer, sources, columns, weights: start..end }
        });
        Ok(Self { widths: widths.to_vec(), layers: layers.collect() })
    }

    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    pub fn output_layer(&self) -> &Layer {
        &self.layers[self.layers.len() - 1]
    }

    pub fn width(&self, signal: usize) -> usize {
        self.widths[signal]
    }

    pub fn inputs(&self) -> usize {
        self.widths[0]
    }

    pub fn outputs(&self) -> usize {
        self.output_layer().units
    }

    pub fn weight_count(&self) -> usize {
        self.output_layer().weights.end
    }

    /// The layers that read a signal, with their indices.
    pub fn readers(&self, signal: usize) -> impl Iterator<Item = (usize, &Layer)> {
        self.layers.iter().enumerate().filter(move |(_, layer)| layer.sources.contains(&signal))
    }

    /// The weights from one signal into a layer.
    pub fn link<'w, T>(&self, layer: &Layer, signal: usize, weights: &'w [T]) -> MatRef<'w, T> {
        let span = self.link_span(layer, signal);
        MatRef::from_column_major_slice(&weights[span], layer.units, self.widths[signal])
    }

    pub fn link_mut<'w, T>(
        &self,
        layer: &Layer,
        signal: usize,
        weights: &'w mut [T],
    ) -> MatMut<'w, T> {
        let span = self.link_span(layer, signal);
        MatMut::from_column_major_slice_mut(&mut weights[span], layer.units, self.widths[signal])
    }

    fn link_span(&self, layer: &Layer, signal: usize) -> Range<usize> {
        let column = 1 + self.widths[layer.sources.start..signal].iter().sum::<usize>();
        let start = layer.weights.start + column * layer.units;
        start..start + self.widths[signal] * layer.units
    }

    pub(crate) fn check_weights<T>(&self, weights: &[T]) -> Result<()> {
        let (expected, found) = (self.weight_count(), weights.len());
        require!(found == expected, "the network has {expected} weights, not {found}");
        Ok(())
    }

    pub(crate) fn count_samples<T>(&self, inputs: &[T]) -> Result<usize> {
        let width = self.inputs();
        require!(inputs.len().is_multiple_of(width), "each sample needs {width} inputs");
        Ok(inputs.len() / width)
    }
}

impl Layer {
    pub fn biases(&self) -> Range<usize> {
        self.weights.start..self.weights.start + self.units
    }
}
