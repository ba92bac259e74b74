//! Images of one height, side by side, so that a layer treats many short strips as one long one.

use std::ops::Range;

use crate::net::conv::{Image, Maps, Size};
use crate::simd::vectorised;

/// A signal of a group of images: by row, then image, then column, then channel.
#[derive(Default)]
pub struct Canvas {
    pub height: usize,
    pub widths: Vec<usize>,
    pub channels: usize,
    /// May be longer than the signal, since it is used again without being cleared.
    buffer: Vec<f32>,
}

impl Canvas {
    /// Gives the values for the caller to overwrite.
    pub fn reshape(&mut self, height: usize, widths: Vec<usize>, channels: usize) -> &mut [f32] {
        (self.height, self.widths, self.channels) = (height, widths, channels);
        let length = height * self.row_length();
        at_least(&mut self.buffer, length)
    }

    pub fn join(&mut self, images: &[Image<f32>]) {
        let height = images[0].size.0;
        let mut rest = self.reshape(height, images.iter().map(|image| image.size.1).collect(), 1);
        for y in 0..height {
            for &Image { size: Size(_, width), pixels } in images {
                let own;
                (own, rest) = rest.split_at_mut(width);
                own.copy_from_slice(&pixels[y * width..][..width]);
            }
        }
    }

    pub fn split(&self) -> Vec<Maps<f32>> {
        let maps = |(span, &width): (Range<usize>, _)| Maps {
            size: Size(self.height, width),
            values: self.rows().map(|row| &row[span.clone()]).collect::<Vec<_>>().concat(),
        };
        self.spans().zip(&self.widths).map(maps).collect()
    }

    pub fn values(&self) -> &[f32] {
        &self.buffer[..self.height * self.row_length()]
    }

    pub fn row_length(&self) -> usize {
        self.widths.iter().sum::<usize>() * self.channels
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.values().chunks_exact(self.row_length())
    }

    /// Where each image lies in a row.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.widths.iter().scan(0, |end, width| {
            let start = *end;
            *end += width * self.channels;
            Some(start..*end)
        })
    }

    /// Each image's largest value, if none is negative.
    pub fn peaks(&self) -> Vec<f32> {
        let mut peaks = vec![0; self.widths.len()];
        vectorised! {
            for row in self.rows() {
                for (peak, span) in peaks.iter_mut().zip(self.spans()) {
                    // Such floats are in the order of their bits, whose maximum is vectorised.
                    for value in &row[span] {
                        *peak = value.to_bits().max(*peak);
                    }
                }
            }
        }
        peaks.into_iter().map(f32::from_bits).collect()
    }
}

/// The first `length` values of a buffer, which is replaced if it is too short.
pub fn at_least<T: Copy + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        *buffer = vec![T::default(); length];
    }
    &mut buffer[..length]
}
