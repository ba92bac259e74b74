//! A page at every half size, so that one network of a fixed reach can see text of any height.

use crate::image::{Bounds, Plane, halve, interpolate};
use crate::simd::vectorised;
use crate::{Error, Result};

/// A tile's sides are multiples of this, which is the detector's largest stride.
const TILE_MULTIPLE: usize = 16;
/// The last level is the first whose shorter side is under twice this, in pixels.
const MIN_SIDE: usize = 8;
/// Local statistics are gathered in square blocks of this side, and pooled over 5 by 5 of them.
const BLOCK: usize = 8;
const BLOCK_REACH: usize = 2;
/// Grey levels added to the local deviation, so that the grain of blank paper stays small.
const DEVIATION_FLOOR: f32 = 2.0;

/// Level `n` is the page at `2^-n` of its size.
pub struct Pyramid {
    levels: Vec<Plane<u8>>,
}

impl Pyramid {
    pub fn new(page: Plane<u8>) -> Self {
        let next = |level: &Plane<u8>| {
            (level.width.min(level.height) >= 2 * MIN_SIDE).then(|| halve(level))
        };
        Self { levels: std::iter::successors(Some(page), next).collect() }
    }

    pub fn levels(&self) -> &[Plane<u8>] {
        &self.levels
    }

    /// The finest level in which a length on the page is under twice `pixels`, and its scale.
    pub fn level_for(&self, length: f32, pixels: f32) -> (&Plane<u8>, f32) {
        let level = ((length / pixels).log2().max(0.0) as usize).min(self.levels.len() - 1);
        (&self.levels[level], 0.5f32.powi(level as i32))
    }

    /// A part of a level, as the detector sees it. Level -1 is the page at twice its size.
    pub fn tile(&self, level: isize, part: Bounds) -> Result<Plane<f32>> {
        let shift = usize::from(level == -1);
        let [left, top] = [part.left, part.top].map(|side| side >> shift);
        let [right, bottom] = [part.right, part.bottom].map(|side| (side + shift) >> shift);
        let source = self.levels.get((level + shift as isize) as usize);
        let is_inside = |grey: &&Plane<u8>| {
            left < right && right <= grey.width && top < bottom && bottom <= grey.height
        };
        let source = source
            .filter(is_inside)
            .ok_or_else(|| Error::Invalid("a tile must lie within a level".into()))?;
        let grey = source.crop(Bounds { left, top, right, bottom });
        let grey =
            if level < 0 { interpolate(&grey, 2 * grey.width, 2 * grey.height) } else { grey };
        Ok(local_contrast(&grey, TILE_MULTIPLE))
    }
}

/// Each pixel less the mean around it, over the deviation around it. Zeros pad the right and the
/// bottom to a multiple.
fn local_contrast(grey: &Plane<u8>, multiple: usize) -> Plane<f32> {
    let (means, gains) = block_statistics(grey);
    let (means, gains) = (widen(&means, grey.width), widen(&gains, grey.width));
    let [width, height] = [grey.width, grey.height].map(|side| side.next_multiple_of(multiple));
    let mut contrast = Plane::new(width, height);
    vectorised! {
        for (y, (row, levels)) in contrast.rows_mut().zip(grey.rows()).enumerate() {
            let (above, below, share) = between_blocks(y, means.height);
            let means = means.row(above).iter().zip(means.row(below));
            let gains = gains.row(above).iter().zip(gains.row(below));
            let blend = |(a, b): (&f32, &f32)| a + share * (b - a);
            for ((value, &level), (mean, gain)) in row.iter_mut().zip(levels).zip(means.zip(gains)) {
                *value = (f32::from(level) - blend(mean)) * blend(gain);
            }
        }
    }
    contrast
}

/// For each block, the mean around it and the reciprocal of the deviation.
fn block_statistics(grey: &Plane<u8>) -> (Plane<f32>, Plane<f32>) {
    let (width, height) = (grey.width.div_ceil(BLOCK), grey.height.div_ceil(BLOCK));
    // The count, the sum and the sum of squares.
    let mut moments = Plane::<[u32; 3]>::new(width, height);
    vectorised! {
        for (y, row) in grey.rows().enumerate() {
            for (sums, levels) in moments.row_mut(y / BLOCK).iter_mut().zip(row.chunks(BLOCK)) {
                for level in levels.iter().map(|&level| u32::from(level)) {
                    *sums = [sums[0] + 1, sums[1] + level, sums[2] + level * level];
                }
            }
        }
    }
    let pool_rows = |plane: &Plane<[u32; 3]>| {
        Plane::from_fn(plane.height, plane.width, |y, x| {
            let near =
                &plane.row(y)[x.saturating_sub(BLOCK_REACH)..plane.width.min(x + BLOCK_REACH + 1)];
            near.iter().fold([0; 3], |sum, one| std::array::from_fn(|n| sum[n] + one[n]))
        })
    };
    let pooled = pool_rows(&pool_rows(&moments)).map(|sums| sums.map(f64::from));
    let gain = |[count, sum, squares]: [f64; 3]| {
        let variance = (squares - sum * sum / count).max(0.0) / count;
        (variance.sqrt() as f32 + DEVIATION_FLOOR).recip()
    };
    (pooled.map(|[count, sum, _]| (sum / count) as f32), pooled.map(gain))
}

fn widen(blocks: &Plane<f32>, width: usize) -> Plane<f32> {
    let taps: Vec<_> = (0..width).map(|x| between_blocks(x, blocks.width)).collect();
    Plane::from_fn(width, blocks.height, |x, y| {
        let (left, right, share) = taps[x];
        blocks[(left, y)] + share * (blocks[(right, y)] - blocks[(left, y)])
    })
}

/// The blocks whose middles lie on either side of a pixel, and the second one's share.
#[inline(always)]
fn between_blocks(pixel: usize, blocks: usize) -> (usize, usize, f32) {
    let place = ((pixel as f32 + 0.5) / BLOCK as f32 - 0.5).max(0.0);
    let first = (place as usize).min(blocks - 1);
    (first, (first + 1).min(blocks - 1), place.fract())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn contrast_matches_a_window_around_each_block() {
        let mut random = Random::new(0, 0);
        let grey = Plane::from_fn(61, 45, |x, _| (random.below(100) + 2 * x) as u8);
        let (means, gains) = block_statistics(&grey);
        for (x, y) in [(0, 0), (3, 2), (7, 5)] {
            let side =
                |block: usize, end: usize| block.saturating_sub(2) * 8..end.min(block * 8 + 24);
            let window: Vec<f32> =
                side(y, 45).flat_map(|y| &grey.row(y)[side(x, 61)]).map(|&v| v.into()).collect();
            let mean = window.iter().sum::<f32>() / window.len() as f32;
            let variance =
                window.iter().map(|v| (v - mean).powi(2)).sum::<f32>() / window.len() as f32;
            assert!((means[(x, y)] - mean).abs() < 1e-3);
            assert!((gains[(x, y)] * (variance.sqrt() + DEVIATION_FLOOR) - 1.0).abs() < 1e-4);
        }
    }

    #[test]
    fn blank_paper_has_no_contrast_and_is_padded() {
        let contrast = local_contrast(&Plane::from_fn(20, 3, |_, _| 200), 16);
        assert_eq!(contrast, Plane::new(32, 16));
    }
}
