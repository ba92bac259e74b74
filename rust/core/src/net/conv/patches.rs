//! Between a batch of images and the matrix that has a column for what each place reads.

use std::ops::Range;

use super::{Convolution, Size};
use crate::Real;
use crate::linalg::add;
use crate::simd::vectorised;

/// A stretch of a column of the matrix, and where it lies in the batch. Padding lies nowhere.
struct Stretch {
    in_matrix: usize,
    in_batch: Option<usize>,
    length: usize,
}

/// The places of one layer in one batch, numbered image by image and row by row.
pub struct Patches<'a> {
    layer: &'a Convolution,
    channels: usize,
    /// Each image's size, first place and first value.
    images: Vec<(Size, usize, usize)>,
    pub count: usize,
}

impl<'a> Patches<'a> {
    pub fn new(layer: &'a Convolution, channels: usize, sizes: &[Size]) -> Self {
        let (mut images, mut count, mut values) = (Vec::new(), 0, 0);
        for &size in sizes {
            images.push((size, count, values));
            count += layer.places(size).area();
            values += size.area() * channels;
        }
        Self { layer, channels, images, count }
    }

    pub fn gather<T: Real>(&self, places: Range<usize>, batch: &[T], matrix: &mut [T]) {
        vectorised! {
            self.each_stretch(places, #[inline(always)] |Stretch { in_matrix, in_batch, length }| {
                let column = &mut matrix[in_matrix..][..length];
                match in_batch {
                    Some(start) => column.copy_from_slice(&batch[start..][..length]),
                    None => column.fill(T::default()),
                }
            })
        }
    }

    /// The transpose of [`Self::gather`]: adds each value to the pixel that it would come from.
    pub fn scatter<T: Real>(&self, places: Range<usize>, matrix: &[T], batch: &mut [T]) {
        vectorised! {
            self.each_stretch(places, #[inline(always)] |Stretch { in_matrix, in_batch, length }| {
                if let Some(start) = in_batch {
                    add(&mut batch[start..][..length], &matrix[in_matrix..][..length]);
                }
            })
        }
    }

    /// For an upscaling layer: the matching stretches of its values by place and by output pixel.
    pub fn each_upscaled(&self, mut visit: impl FnMut(Range<usize>, Range<usize>)) {
        let (side, length) = (self.layer.upscale, self.layer.upscale * self.layer.channels);
        let mut by_pixel = 0;
        for &(size, first, _) in &self.images {
            let Size(rows, columns) = self.layer.places(size);
            for y in 0..rows * side {
                for x in 0..columns {
                    let by_place = ((first + y / side * columns + x) * side + y % side) * length;
                    visit(by_place..by_place + length, by_pixel..by_pixel + length);
                    by_pixel += length;
                }
            }
        }
    }

    #[inline(always)]
    fn each_stretch(&self, places: Range<usize>, mut visit: impl FnMut(Stretch)) {
        let Convolution { kernel, stride, dilation, .. } = *self.layer;
        let span = (kernel.1 - 1) * dilation + 1;
        let padding = self.layer.padding().0;
        let (mut place, mut in_matrix) = (places.start, 0);
        while place < places.end {
            let image = self.images.partition_point(|&(_, first, _)| first <= place) - 1;
            let (size, first, origin) = self.images[image];
            let columns = size.1 / stride.1;
            let (y, start) = ((place - first) / columns, (place - first) % columns);
            let end = columns.min(start + places.end - place);
            for x in start..end {
                // Coordinates in the padding wrap round, and so fail the same test as those beyond.
                let left = (x * stride.1).wrapping_sub(padding.1);
                let is_whole = dilation == 1 && left < size.1 && left + span <= size.1;
                let (stretches, pixels) = if is_whole { (1, span) } else { (kernel.1, 1) };
                for row in (0..kernel.0).map(|k| (y * stride.0 + k).wrapping_sub(padding.0)) {
                    for column in (0..stretches).map(|k| left.wrapping_add(k * dilation)) {
                        let in_batch = (row < size.0 && column < size.1)
                            .then(|| origin + (row * size.1 + column) * self.channels);
                        visit(Stretch { in_matrix, in_batch, length: pixels * self.channels });
                        in_matrix += pixels * self.channels;
                    }
                }
            }
            place += end - start;
        }
    }
}
