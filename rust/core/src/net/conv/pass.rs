use std::ops::Range;

use faer::Accum;

use super::patches::Patches;
use super::{Architecture, Image, Size};
use crate::Real;
use crate::linalg::{add, columns, columns_mut, multiply, sum_columns};
use crate::net::dense::Transfer;
use crate::simd::vectorised;

/// Values of the patch matrix that are worked on at once; they stay in the second-level cache.
const BLOCK_VALUES: usize = 96 << 10;

/// The buffers for taking a batch of images forward and its errors back.
pub struct Pass<'a, T> {
    architecture: &'a Architecture,
    /// For each signal, the size of each image.
    sizes: Vec<Vec<Size>>,
    signals: Vec<Vec<T>>,
    /// The derivatives of the loss by each signal.
    deltas: Vec<Vec<T>>,
    matrix: Vec<T>,
    by_place: Vec<T>,
}

impl<'a, T: Real> Pass<'a, T> {
    pub fn new(architecture: &'a Architecture) -> Self {
        let count = architecture.layers().len() + 1;
        Self {
            architecture,
            sizes: vec![Vec::new(); count],
            signals: vec![Vec::new(); count],
            deltas: vec![Vec::new(); count],
            matrix: Vec::new(),
            by_place: Vec::new(),
        }
    }

    pub fn forward(&mut self, weights: &[T], images: &[Image<T>]) {
        self.sizes[0] = images.iter().map(|image| image.size).collect();
        self.signals[0].clear();
        images.iter().for_each(|image| self.signals[0].extend_from_slice(image.pixels));
        for (index, layer) in self.architecture.layers().iter().enumerate() {
            self.sizes[index + 1] = self.sizes[index].iter().map(|&s| layer.output(s)).collect();
            let patches = self.patches(index);
            let (units, fan_in) = (layer.units(), self.architecture.fan_in(index));
            let (biases, kernel) = self.architecture.split(index, weights);
            let (earlier, later) = self.signals.split_at_mut(index + 1);
            let output = &mut later[0];
            output.clear();
            output.reserve(patches.count * units);
            for block in blocks(patches.count, fan_in) {
                let matrix = first(&mut self.matrix, block.len() * fan_in);
                patches.gather(block.clone(), &earlier[index], matrix);
                block.clone().for_each(|_| output.extend_from_slice(biases));
                let net = columns_mut(&mut output[block.start * units..], block.len());
                multiply(net, Accum::Add, columns(kernel, fan_in), columns(matrix, block.len()));
            }
            if layer.upscale > 1 {
                self.by_place.clone_from(output);
                patches.each_upscaled(|from, to| output[to].copy_from_slice(&self.by_place[from]));
            }
            if let Some(skip) = layer.skip {
                vectorised! { add(output, &earlier[skip]) }
            }
            if layer.relu {
                Transfer::Poslin.apply(output, layer.channels);
            }
        }
    }

    /// The size and the values of each image's output, from the last forward pass.
    pub fn outputs(&self) -> impl Iterator<Item = (Size, &[T])> {
        let last = self.signals.len() - 1;
        let mut rest = &self.signals[last][..];
        self.sizes[last].iter().map(move |&size| {
            let own;
            (own, rest) = rest.split_at(size.area() * self.architecture.outputs());
            (size, own)
        })
    }

    /// Takes back the derivatives by the outputs, and stores the gradient.
    pub fn backward(&mut self, weights: &[T], output_deltas: &[T], gradient: &mut [T]) {
        for (delta, signal) in self.deltas.iter_mut().zip(&self.signals) {
            delta.clear();
            delta.resize(signal.len(), T::default());
        }
        self.deltas[self.signals.len() - 1].copy_from_slice(output_deltas);
        for (index, layer) in self.architecture.layers().iter().enumerate().rev() {
            let patches = self.patches(index);
            let (units, fan_in) = (layer.units(), self.architecture.fan_in(index));
            let (earlier, later) = self.deltas.split_at_mut(index + 1);
            let delta = &mut later[0];
            if layer.relu {
                Transfer::Poslin.pull_back(delta, &self.signals[index + 1], layer.channels);
            }
            if let Some(skip) = layer.skip {
                vectorised! { add(&mut earlier[skip], delta) }
            }
            if layer.upscale > 1 {
                self.by_place.clone_from(delta);
                patches.each_upscaled(|to, from| delta[to].copy_from_slice(&self.by_place[from]));
            }
            let (bias_slopes, kernel_slopes) = self.architecture.split_mut(index, gradient);
            sum_columns(bias_slopes, delta, Accum::Replace);
            let kernel = columns(self.architecture.split(index, weights).1, fan_in);
            for block in blocks(patches.count, fan_in) {
                let (count, matrix) = (block.len(), first(&mut self.matrix, block.len() * fan_in));
                let own = columns(&delta[block.start * units..block.end * units], count);
                let mode = if block.start == 0 { Accum::Replace } else { Accum::Add };
                patches.gather(block.clone(), &self.signals[index], matrix);
                let read = columns(matrix, count).transpose();
                multiply(columns_mut(kernel_slopes, fan_in), mode, own, read);
                if index > 0 {
                    multiply(columns_mut(matrix, count), Accum::Replace, kernel.transpose(), own);
                    patches.scatter(block, matrix, &mut earlier[index]);
                }
            }
        }
    }

    fn patches(&self, layer: usize) -> Patches<'a> {
        let network = self.architecture;
        Patches::new(&network.layers()[layer], network.channels(layer), &self.sizes[layer])
    }
}

/// Runs of places of about equal length, each of which fits [`BLOCK_VALUES`].
fn blocks(places: usize, fan_in: usize) -> impl Iterator<Item = Range<usize>> {
    let count = (places * fan_in).div_ceil(BLOCK_VALUES).min(places);
    (0..count).map(move |n| n * places / count..(n + 1) * places / count)
}

fn first<T: Real>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    buffer.resize(buffer.len().max(length), T::default());
    &mut buffer[..length]
}
