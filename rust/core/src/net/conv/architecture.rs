use std::ops::Range;

use serde::Deserialize;

use super::Image;
use crate::error::require;
use crate::linalg::sum_columns;
use crate::random::Random;
use crate::simd::vectorised;
use crate::{Real, Result};

const MAX_CHANNELS: usize = 1 << 14;
/// Of a kernel's side, a stride, a dilation and an enlargement.
const MAX_EXTENT: usize = 64;

/// Rows and columns.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
pub struct Size(pub usize, pub usize);

impl Size {
    pub fn area(self) -> usize {
        self.0 * self.1
    }
}

/// One layer. Its input is padded with zeros, so that only its stride makes the output smaller.
///
/// A *signal* is the image (signal 0) or a layer's output (signal `l + 1` for layer `l`).
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Convolution {
    pub channels: usize,
    pub kernel: Size,
    pub stride: Size,
    /// The step between the kernel's columns.
    pub dilation: usize,
    /// Each place gives a square of this side in the output (a sub-pixel convolution).
    pub upscale: usize,
    /// An earlier signal that is added before the ReLU.
    pub skip: Option<usize>,
    pub relu: bool,
}

impl Convolution {
    /// The places at which the kernel is applied.
    pub fn places(&self, input: Size) -> Size {
        Size(input.0 / self.stride.0, input.1 / self.stride.1)
    }

    pub fn output(&self, input: Size) -> Size {
        let Size(rows, columns) = self.places(input);
        Size(rows * self.upscale, columns * self.upscale)
    }

    /// The zeros that the kernel reads above and to the left of its input, then below and to the right.
    pub fn padding(&self) -> (Size, Size) {
        let rows = self.kernel.0.saturating_sub(self.stride.0);
        let columns = ((self.kernel.1 - 1) * self.dilation + 1).saturating_sub(self.stride.1);
        (Size(rows / 2, columns / 2), Size(rows.div_ceil(2), columns.div_ceil(2)))
    }

    /// The values that one place gives.
    pub fn units(&self) -> usize {
        self.channels * self.upscale * self.upscale
    }
}

/// A chain of layers, and where each one's weights lie in the flat vector.
///
/// As in a dense network, a layer is a column-major matrix with a row for each unit and the biases
/// in column 0. The other columns go by the kernel's row, then its column, then the input's channel.
#[derive(Clone, Debug)]
pub struct Architecture {
    layers: Vec<Convolution>,
    spans: Vec<Range<usize>>,
}

impl Architecture {
    pub fn new(layers: Vec<Convolution>) -> Result<Self> {
        require!(!layers.is_empty(), "a network needs at least one layer");
        let mut network = Self { layers, spans: Vec::new() };
        for (index, layer) in network.layers.iter().enumerate() {
            let Convolution { channels, kernel, stride, dilation, upscale, skip, .. } = *layer;
            let extents = [kernel.0, kernel.1, stride.0, stride.1, dilation, upscale];
            require!(
                (1..=MAX_CHANNELS).contains(&channels)
                    && extents.iter().all(|extent| (1..=MAX_EXTENT).contains(extent)),
                "layer {index} has a size that is 0 or too large"
            );
            require!(
                skip.is_none_or(|skip| skip <= index && network.channels(skip) == channels),
                "layer {index} can add only an earlier signal with as many channels"
            );
            let start = network.spans.last().map_or(0, |span| span.end);
            network.spans.push(start..start + layer.units() * (1 + network.fan_in(index)));
        }
        Ok(network)
    }

    pub fn layers(&self) -> &[Convolution] {
        &self.layers
    }

    pub fn channels(&self, signal: usize) -> usize {
        signal.checked_sub(1).map_or(1, |layer| self.layers[layer].channels)
    }

    pub fn outputs(&self) -> usize {
        self.channels(self.layers.len())
    }

    pub fn output_size(&self, image: Size) -> Size {
        self.layers.iter().fold(image, |size, layer| layer.output(size))
    }

    /// The values that one place of a layer reads.
    pub fn fan_in(&self, layer: usize) -> usize {
        self.layers[layer].kernel.area() * self.channels(layer)
    }

    pub fn weight_count(&self) -> usize {
        self.spans[self.spans.len() - 1].end
    }

    /// A layer's biases and its kernel.
    pub fn split<'w, T>(&self, layer: usize, weights: &'w [T]) -> (&'w [T], &'w [T]) {
        weights[self.spans[layer].clone()].split_at(self.layers[layer].units())
    }

    pub fn split_mut<'w, T>(
        &self,
        layer: usize,
        weights: &'w mut [T],
    ) -> (&'w mut [T], &'w mut [T]) {
        weights[self.spans[layer].clone()].split_at_mut(self.layers[layer].units())
    }

    /// He's normal weights. A layer that adds to a signal, and the last, start small, so that the
    /// signals keep their size through any depth.
    pub fn initial_weights(&self, seed: u64) -> Vec<f32> {
        let (mut weights, mut random) = (vec![0.0; self.weight_count()], Random::new(seed, 0));
        for (index, layer) in self.layers.iter().enumerate() {
            let gain = if layer.skip.is_some() || !layer.relu { 0.3 } else { 1.0 };
            let deviation = gain * (2.0 / self.fan_in(index) as f64).sqrt();
            self.split_mut(index, &mut weights)
                .1
                .fill_with(|| (deviation * random.normal()) as f32);
        }
        weights
    }

    /// Those that read other units and are read by others.
    pub fn hidden_layers(&self) -> Range<usize> {
        1..self.layers.len() - 1
    }

    /// Where a layer's kernel lies among the weights.
    pub fn kernel_range(&self, layer: usize) -> Range<usize> {
        self.spans[layer].start + self.layers[layer].units()..self.spans[layer].end
    }

    /// Takes its mean off the kernel of each hidden unit that reads other units.
    ///
    /// ReLU outputs are all positive, so otherwise every step would shift a unit's mean far more
    /// than it changes its pattern. This does the main work of batch normalisation, with no state.
    pub fn centre<T: Real>(&self, weights: &mut [T]) {
        for index in self.hidden_layers() {
            let kernel = self.split_mut(index, weights).1;
            let mut sums = vec![T::default(); self.layers[index].units()];
            sum_columns(&mut sums, kernel, faer::Accum::Replace);
            let share = T::of((self.fan_in(index) as f64).recip());
            vectorised! {
                for column in kernel.chunks_exact_mut(sums.len()) {
                    column.iter_mut().zip(&sums).for_each(|(weight, &sum)| *weight -= share * sum);
                }
            }
        }
    }

    pub(crate) fn check<T>(&self, weights: usize, images: &[Image<T>]) -> Result<()> {
        let expected = self.weight_count();
        require!(weights == expected, "the network has {expected} weights, not {weights}");
        for &Image { size, pixels } in images {
            require!(size.area() > 0 && pixels.len() == size.area(), "an image needs its pixels");
            let mut sizes = vec![size];
            for (index, layer) in self.layers.iter().enumerate() {
                let (input, output) = (sizes[index], layer.output(sizes[index]));
                require!(
                    input.0.is_multiple_of(layer.stride.0)
                        && input.1.is_multiple_of(layer.stride.1)
                        && layer.skip.is_none_or(|skip| sizes[skip] == output),
                    "an image of {} by {} does not fit layer {index}",
                    size.1,
                    size.0
                );
                sizes.push(output);
            }
        }
        Ok(())
    }
}
