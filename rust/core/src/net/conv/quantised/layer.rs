//! One layer: pads and rounds its input, multiplies it where it lies, and finishes the sums.

use std::ops::Range;

use pulp::Arch;
use rayon::prelude::*;

use super::canvas::{Canvas, at_least};
use super::packing::{BytePanel, MAX_RUNS, PANEL, RUN, float_panel, nearest_byte, reciprocal};
use super::products::{Reads, TILE, byte_sums, float_sums};
use crate::net::conv::{Architecture, Convolution, Size};
use crate::simd::vectorised;

/// The places that a thread takes at once. Their inputs and sums stay in the cache while each panel
/// of weights passes over them.
const BLOCK: usize = 8 * TILE;

enum Kernel {
    /// For an input that can be negative, such as the image. Also for the last layer: rounding its
    /// weights would change a recogniser's probabilities five times as much as all the others.
    Floats(Vec<Vec<[f32; PANEL]>>),
    Bytes(Vec<BytePanel>),
}

pub struct Layer {
    shape: Convolution,
    kernel: Kernel,
    /// For each input or run, the kernel's row, and the values between it and the kernel's left.
    taps: Vec<(usize, usize)>,
    /// What a weight of 1 stands for in each unit.
    scales: Vec<f32>,
    biases: Vec<f32>,
}

/// A layer's input, with zeros round each image.
#[derive(Default)]
pub struct Padded {
    floats: Vec<f32>,
    bytes: Vec<u8>,
    row_length: usize,
    /// Each image's size.
    sizes: Vec<Size>,
    /// For each place in a row, the first value that it reads, and what an input of 1 stands for.
    places: Vec<(usize, f32)>,
}

impl Layer {
    pub fn new(architecture: &Architecture, index: usize, weights: &[f32]) -> Self {
        let (shape, channels) = (architecture.layers()[index], architecture.channels(index));
        let ((biases, weights), units) = (architecture.split(index, weights), shape.units());
        let panels = (0..units).step_by(PANEL).map(|first| float_panel(weights, units, first));
        let (fan_in, runs) = (architecture.fan_in(index), runs(&shape, channels));
        let tap = |input: usize| {
            let (pixel, channel) = (input / channels, input % channels);
            (pixel / shape.kernel.1, pixel % shape.kernel.1 * shape.dilation * channels + channel)
        };
        let follows_relu = index > 0 && architecture.layers()[index - 1].relu;
        let is_last = index + 1 == architecture.layers().len();
        let (taps, scales, kernel) = if follows_relu && !is_last && runs.len() <= MAX_RUNS {
            let panels: Vec<_> = panels.map(|panel| BytePanel::new(&panel, &runs)).collect();
            let scales = panels.iter().flat_map(|panel| panel.scales).collect();
            (runs.iter().map(|run| tap(run.start)).collect(), scales, Kernel::Bytes(panels))
        } else {
            ((0..fan_in).map(tap).collect(), vec![1.0; units], Kernel::Floats(panels.collect()))
        };
        Self { shape, kernel, taps, scales, biases: biases.to_vec() }
    }

    pub fn read(&self, input: &Canvas, padded: &mut Padded) {
        let (Size(above, left), Size(below, right)) = self.shape.padding();
        let scales = match self.kernel {
            Kernel::Floats(_) => vec![1.0; input.widths.len()],
            Kernel::Bytes(_) => {
                input.peaks().iter().map(|peak| peak / f32::from(u8::MAX)).collect()
            }
        };
        let (mut targets, mut start) = (Vec::new(), 0);
        padded.places.clear();
        for ((span, &width), scale) in input.spans().zip(&input.widths).zip(scales) {
            let columns = (0..width).step_by(self.shape.stride.1);
            padded.places.extend(columns.map(|column| (start + column * input.channels, scale)));
            targets.push((span, start + left * input.channels, reciprocal(scale)));
            start += (left + width + right) * input.channels;
        }
        padded.row_length = start;
        padded.sizes = input.widths.iter().map(|&width| Size(input.height, width)).collect();
        let layout = Layout { above, below, row_length: start, targets };
        match self.kernel {
            Kernel::Floats(_) => layout.fill(input, &mut padded.floats, |value| value),
            Kernel::Bytes(_) => layout.fill(input, &mut padded.bytes, nearest_byte),
        }
    }

    pub fn apply(&self, input: &Padded, skip: Option<&Canvas>, output: &mut Canvas) {
        let Convolution { channels, upscale, .. } = self.shape;
        let widths = input.sizes.iter().map(|&size| self.shape.output(size).1).collect();
        let output = output.reshape(self.shape.output(input.sizes[0]).0, widths, channels);
        let offsets: Vec<_> =
            self.taps.iter().map(|(row, rest)| row * input.row_length + rest).collect();
        // An upscaling layer's outputs lie together only for a whole row of places.
        let (block, units) =
            (if upscale > 1 { input.places.len() } else { BLOCK }, self.shape.units());
        output.par_chunks_mut(block * units).enumerate().for_each_init(
            Block::default,
            |work, (index, output)| {
                let first = index * block;
                work.locate(input, self.shape.stride.0, first..first + output.len() / units);
                self.multiply(input, &offsets, work);
                let skip = skip.map(|skip| &skip.values()[first * units..][..output.len()]);
                self.finish(work, skip, output);
            },
        );
    }

    fn multiply(&self, input: &Padded, offsets: &[usize], block: &mut Block) {
        let (tiles, panels) = (block.origins.as_chunks().0, self.shape.units().div_ceil(PANEL));
        let sums = at_least(&mut block.sums, block.origins.len() * panels);
        let arch = Arch::new();
        vectorised! {
            let mut integers = [[0; PANEL]; TILE];
            for panel in 0..panels {
                for (origins, sums) in tiles.iter().zip(sums.chunks_exact_mut(TILE * panels)) {
                    match &self.kernel {
                        Kernel::Floats(kernel) => {
                            let reads = Reads { canvas: &input.floats, origins, offsets };
                            let floats = float_sums(&kernel[panel], reads);
                            for place in 0..TILE {
                                sums[place * panels + panel] = floats[place];
                            }
                        }
                        Kernel::Bytes(kernel) => {
                            let reads = Reads { canvas: &input.bytes, origins, offsets };
                            byte_sums(arch, &kernel[panel], reads, &mut integers);
                            for place in 0..TILE {
                                sums[place * panels + panel] = integers[place].map(|sum| sum as f32);
                            }
                        }
                    }
                }
            }
        }
    }

    /// Scales the sums, adds the biases and the skipped signal, and applies the ReLU.
    fn finish(&self, block: &Block, skip: Option<&[f32]>, output: &mut [f32]) {
        let Convolution { channels, upscale, relu, .. } = self.shape;
        // What one place gives to one row of the output.
        let length = upscale * channels;
        let floor = if relu { 0.0 } else { f32::NEG_INFINITY };
        let panels = self.shape.units().div_ceil(PANEL);
        vectorised! {
            for (row, output) in output.chunks_exact_mut(block.scales.len() * length).enumerate() {
                let (scales, biases) = (&self.scales[row * length..], &self.biases[row * length..]);
                let places = block.sums.chunks_exact(panels).zip(&block.scales);
                for (place, (output, (sums, &input_scale))) in output.chunks_exact_mut(length).zip(places).enumerate() {
                    let terms = sums.as_flattened()[row * length..].iter().zip(scales).zip(biases);
                    let nets = terms.map(|((sum, scale), bias)| sum * (scale * input_scale) + bias);
                    match skip {
                        Some(skip) => {
                            let skip = &skip[(row * block.scales.len() + place) * length..];
                            store(output, nets.zip(skip).map(|(net, skip)| net + skip), floor);
                        }
                        None => store(output, nets, floor),
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn store(output: &mut [f32], values: impl Iterator<Item = f32>, floor: f32) {
    for (output, value) in output.iter_mut().zip(values) {
        *output = if value > floor { value } else { floor };
    }
}

/// The places that a thread is working on.
#[derive(Default)]
struct Block {
    /// The first value that each reads, with more to fill the last tile.
    origins: Vec<usize>,
    /// What an input of 1 stands for at each.
    scales: Vec<f32>,
    /// By place, then panel.
    sums: Vec<[f32; PANEL]>,
}

impl Block {
    fn locate(&mut self, input: &Padded, stride: usize, places: Range<usize>) {
        self.origins.clear();
        self.scales.clear();
        let (mut row, mut column) =
            (places.start / input.places.len(), places.start % input.places.len());
        for _ in places {
            let (origin, scale) = input.places[column];
            self.origins.push(row * stride * input.row_length + origin);
            self.scales.push(scale);
            column += 1;
            if column == input.places.len() {
                (row, column) = (row + 1, 0);
            }
        }
        self.origins.resize(self.origins.len().next_multiple_of(TILE), 0);
    }
}

/// Where a canvas goes in its padded copy.
struct Layout {
    above: usize,
    below: usize,
    row_length: usize,
    /// For each image: its span of a row, where that begins when padded, and its factor.
    targets: Vec<(Range<usize>, usize, f32)>,
}

impl Layout {
    fn fill<T: Copy + Default + Send>(
        &self,
        input: &Canvas,
        buffer: &mut Vec<T>,
        convert: impl Fn(f32) -> T + Sync,
    ) {
        /// Fewer values are not worth handing to another thread.
        const SHARE: usize = 1 << 16;
        // A short run reads on past its inputs, with weights of 0.
        let length = (self.above + input.height + self.below) * self.row_length + RUN;
        let (above, rest) = at_least(buffer, length).split_at_mut(self.above * self.row_length);
        let (rows, below) = rest.split_at_mut(input.height * self.row_length);
        above.fill(T::default());
        below.fill(T::default());
        let rows =
            rows.par_chunks_mut(self.row_length).zip(input.values().par_chunks(input.row_length()));
        rows.with_min_len(SHARE.div_ceil(self.row_length)).for_each(|(padded, row)| {
            padded.fill(T::default());
            vectorised! {
                for &(ref span, start, factor) in &self.targets {
                    for (target, value) in padded[start..].iter_mut().zip(&row[span.clone()]) {
                        *target = convert(value * factor);
                    }
                }
            }
        });
    }
}

/// Cuts a place's inputs into runs, each of which lies together in the canvas.
fn runs(shape: &Convolution, channels: usize) -> Vec<Range<usize>> {
    let together = if shape.dilation == 1 { shape.kernel.1 * channels } else { channels };
    let stretches = (0..shape.kernel.area() * channels).step_by(together);
    let cut = |start: usize| {
        let end = start + together;
        (start..end).step_by(RUN).map(move |first| first..end.min(first + RUN))
    };
    stretches.flat_map(cut).collect()
}
