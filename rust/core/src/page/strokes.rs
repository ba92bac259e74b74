//! Which pixels of a page are thin strokes of ink, and which of those are rules.

use crate::image::{Bounds, Histogram, Plane, Reach, dilate, erode};
use crate::simd::vectorised;

pub const PAPER: u8 = 0;
pub const INK: u8 = 1;
pub const RULE: u8 = 2;

/// Ink that runs horizontally or vertically for more pixels than this is a rule.
pub const MAX_STROKE_LENGTH: usize = 48;
/// Openings work on blocks of this many pixels a side, which saves most of their cost.
const BLOCK: usize = 4;
/// A stroke is narrower than a square of this reach, in blocks: 12 pixels.
const STROKE_REACH: usize = 1;
/// Half the length of the shortest rule, in blocks.
const RULE_REACH: usize = MAX_STROKE_LENGTH / BLOCK / 2;
/// A rule is followed this many blocks further, since the end of a sloping one is a short step.
const RULE_OVERRUN: usize = 2;
/// Grey levels by which ink differs from its ground, however clean the paper is.
const MIN_CONTRAST: u8 = 28;
/// Grey levels that are ink even beside a far darker stroke, so that sharp print stays whole.
const HAIRLINE_CONTRAST: u8 = 96;
/// Ink exceeds this multiple of the median top-hat, which is some four deviations of the grain.
const GRAIN_FACTOR: u8 = 3;
/// The side of a tile, in pixels. Its planes stay in the cache, and it has its own grain.
const TILE: usize = 640;
/// The pixels around a tile that are needed to tell a rule at its edge.
const MARGIN: usize = BLOCK * (2 * RULE_REACH + RULE_OVERRUN);

/// [`PAPER`], [`INK`] or [`RULE`] for each pixel. Ink is darker than its ground, unless `light`.
pub fn strokes(grey: &Plane<u8>, light: bool) -> Plane<u8> {
    let mut all = Plane::new(grey.width, grey.height);
    for top in (0..grey.height).step_by(TILE) {
        for left in (0..grey.width).step_by(TILE) {
            let (right, bottom) = (grey.width.min(left + TILE), grey.height.min(top + TILE));
            let seen = widened(Bounds { left, top, right, bottom }, MARGIN, grey);
            let Some(tile) = tile_strokes(grey.crop(seen), light) else { continue };
            for y in top..bottom {
                let kept = &tile.row(y - seen.top)[left - seen.left..right - seen.left];
                all.row_mut(y)[left..right].copy_from_slice(kept);
            }
        }
    }
    all
}

/// A box with a margin, as far as that lies within the image.
pub fn widened(bounds: Bounds, margin: usize, image: &Plane<u8>) -> Bounds {
    Bounds {
        left: bounds.left.saturating_sub(margin),
        top: bounds.top.saturating_sub(margin),
        right: image.width.min(bounds.right + margin),
        bottom: image.height.min(bounds.bottom + margin),
    }
}

/// None for bare paper, which is most of a sparse page.
fn tile_strokes(grey: Plane<u8>, light: bool) -> Option<Plane<u8>> {
    if brightest(&grey) - darkest(&grey) <= MIN_CONTRAST {
        return None;
    }
    let bright = if light { grey } else { grey.map(|level| !level) };
    // One block more is taken for ground, so that the edge of a dark area leaves no stroke.
    let ground = by_blocks::<BLOCK, BLOCK>(&bright, |blocks| {
        dilate(&erode(blocks, STROKE_REACH), STROKE_REACH + 1)
    });
    let top_hat = bright.zip(&ground, u8::saturating_sub);
    let sample: Vec<u8> = top_hat.pixels.iter().step_by(61).copied().collect();
    let grain = Histogram::of(&sample).quantile(0.5, 0..=255);
    let floor = MIN_CONTRAST.max(grain.saturating_mul(GRAIN_FACTOR));
    if brightest(&top_hat) <= floor {
        return None;
    }
    // A stroke ends at half its peak, so that blur does not fill its loops.
    let is_ink = move |own: u8, peak: u8| own > floor.max(HAIRLINE_CONTRAST.min(peak / 2));
    let ink = top_hat.zip(&dilate(&top_hat, 1), move |own, peak| u8::from(is_ink(own, peak)));
    // Thickened first, so that a rule may slope by a few degrees.
    let horizontal = by_blocks::<BLOCK, 1>(&dilate(&ink, Reach(0, 1)), |blocks| {
        dilate(&erode(blocks, Reach(RULE_REACH, 0)), Reach(RULE_REACH + RULE_OVERRUN, 0))
    });
    let vertical = by_blocks::<1, BLOCK>(&dilate(&ink, Reach(1, 0)), |blocks| {
        dilate(&erode(blocks, Reach(0, RULE_REACH)), Reach(0, RULE_REACH + RULE_OVERRUN))
    });
    let ruled = horizontal.zip(&vertical, |a, b| a | b);
    Some(ink.zip(&ruled, |ink, ruled| if ink & ruled == 0 { ink } else { RULE }))
}

/// Filters the minima of blocks of `W` by `H` pixels, and gives each pixel the result of its block.
fn by_blocks<const W: usize, const H: usize>(
    image: &Plane<u8>,
    filter: impl Fn(&Plane<u8>) -> Plane<u8>,
) -> Plane<u8> {
    let mut blocks = Plane::new(image.width.div_ceil(W), image.height.div_ceil(H));
    let mut line = vec![0; blocks.width * W];
    vectorised! {
        for (minima, band) in blocks.rows_mut().zip(image.pixels.chunks(H * image.width)) {
            line.fill(u8::MAX);
            for row in band.chunks_exact(image.width) {
                line.iter_mut().zip(row).for_each(|(least, &level)| *least = level.min(*least));
            }
            for (least, block) in minima.iter_mut().zip(line.as_chunks::<W>().0) {
                *least = block.iter().copied().fold(u8::MAX, u8::min);
            }
        }
    }
    let mut pixels = Vec::with_capacity(image.pixels.len() + H * image.width);
    for levels in filter(&blocks).rows() {
        let spread = line.as_chunks_mut::<W>().0.iter_mut().zip(levels);
        spread.for_each(|(block, &level)| *block = [level; W]);
        (0..H).for_each(|_| pixels.extend_from_slice(&line[..image.width]));
    }
    pixels.truncate(image.pixels.len());
    Plane { pixels, ..*image }
}

fn brightest(image: &Plane<u8>) -> u8 {
    image.pixels.iter().copied().fold(u8::MIN, u8::max)
}

fn darkest(image: &Plane<u8>) -> u8 {
    image.pixels.iter().copied().fold(u8::MAX, u8::min)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn each_pixel_gets_the_minimum_of_its_block() {
        let mut random = Random::new(0, 0);
        for (width, height) in [(1, 1), (8, 6), (23, 17)] {
            let image = Plane::from_fn(width, height, |_, _| random.below(256) as u8);
            let slow = Plane::from_fn(width, height, |x, y| {
                let (left, top) = (x / 4 * 4, y / 3 * 3);
                let (right, bottom) = (width.min(left + 4), height.min(top + 3));
                darkest(&image.crop(Bounds { left, top, right, bottom }))
            });
            assert_eq!(by_blocks::<4, 3>(&image, Plane::clone), slow);
        }
    }

    #[test]
    fn tiles_leave_no_seam_and_rules_are_told_from_strokes() {
        let expected = Plane::from_fn(900, 800, |x, y| match (x, y) {
            (_, 100..102) | (641..643, 200..) => RULE,
            (_, 620..660) if x % 23 < 2 && x.abs_diff(642) > 5 => INK,
            _ => PAPER,
        });
        let grey = expected.map(|kind| if kind == PAPER { 220 } else { 40 });
        assert!(strokes(&grey, false) == expected);
        assert!(tile_strokes(grey.clone(), false).unwrap() == expected);
        assert!(strokes(&grey.map(|level| !level), true) == expected);
    }
}
