//! Which pixels of a page are thin strokes of ink, and which of those are rules.

use crate::image::{Bounds, Histogram, Plane, Reach, dilate, erode};

pub const PAPER: u8 = 0;
pub const INK: u8 = 1;
pub const RULE: u8 = 2;

/// Ink that runs level or plumb for more pixels than this is a rule.
pub const MAX_STROKE_LENGTH: usize = 48;
/// Half the width of the widest stroke, in pixels.
const STROKE_REACH: usize = 6;
/// Grey levels by which ink differs from its ground, however clean the paper is.
const MIN_CONTRAST: u8 = 28;
/// Ink exceeds this multiple of the median top-hat, which is some four deviations of the grain.
const GRAIN_FACTOR: u8 = 3;
/// The side of a tile, in pixels. Its planes stay in the cache, and it has its own grain.
const TILE: usize = 640;
/// The pixels around a tile that are needed to tell a rule at its edge.
const MARGIN: usize = MAX_STROKE_LENGTH + RULE_OVERRUN;
/// A rule is followed this many pixels further, since the end of a sloping one is a short step.
const RULE_OVERRUN: usize = 7;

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
    let top_hat =
        bright.zip(&dilate(&erode(&bright, STROKE_REACH), STROKE_REACH), u8::saturating_sub);
    let sample: Vec<u8> = top_hat.pixels.iter().step_by(61).copied().collect();
    let grain = Histogram::of(&sample).quantile(0.5, 0..=255);
    let floor = MIN_CONTRAST.max(grain.saturating_mul(GRAIN_FACTOR));
    if brightest(&top_hat) <= floor {
        return None;
    }
    // A stroke ends at half its peak, so that blur does not fill its loops.
    let is_ink = move |own: u8, peak: u8| own > floor.max(peak / 2);
    let ink = top_hat.zip(&dilate(&top_hat, 1), move |own, peak| u8::from(is_ink(own, peak)));
    // Thickened first, so that a rule may slope by a few degrees.
    let (half, further) = (MAX_STROKE_LENGTH / 2, MAX_STROKE_LENGTH / 2 + RULE_OVERRUN);
    let rules = |across: Reach, along: fn(usize) -> Reach| {
        let cores = erode(&dilate(&ink, across), along(half));
        if brightest(&cores) == 0 { cores } else { dilate(&cores, along(further)) }
    };
    let horizontal = rules(Reach(0, 1), |reach| Reach(reach, 0));
    let vertical = rules(Reach(1, 0), |reach| Reach(0, reach));
    let ruled = horizontal.zip(&vertical, |a, b| a | b);
    Some(ink.zip(&ruled, |ink, ruled| if ink & ruled == 0 { ink } else { RULE }))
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
