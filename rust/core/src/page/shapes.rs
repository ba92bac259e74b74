//! What a patch of ink may be, by its shape alone.

use super::strokes::{PAPER, RULE};
use crate::image::{Bounds, Component, Plane};

/// The strokes of writing are at most this wide, in heights. A round speck has 0.39.
const MAX_THICKNESS: f32 = 0.27;
/// A mark that fills this share of the rectangle with its moments is a blot.
const SOLID: f32 = 0.88;
/// A bar that is at most this wide, in heights, may be a 1 or an I.
const MAX_BAR_WIDTH: f32 = 0.45;
/// A bar that is lower than this, in pixels, cannot be told from a speck.
const MIN_BAR_HEIGHT: usize = 9;
/// A hollow mark with four corners that is at least this wide, in heights, is a box and no 0.
const MIN_FRAME_WIDTH: f32 = 0.8;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Strokes,
    /// Strokes that meet a rule.
    OnRule,
    /// One upright stroke.
    Bar,
    /// A bar that meets a rule, or is too short or stout for a character.
    Tick,
    /// A tick box, or the box of one character.
    Frame,
    /// Too thick or too solid for a character.
    Blot,
}

/// None for a crossing of rules. The patch must not touch the edge of the image.
pub fn shape(patch: &Component, kinds: &Plane<u8>) -> Option<Shape> {
    let (width, height) = (patch.bounds.width() as f32, patch.bounds.height() as f32);
    let outline: Vec<_> = pixels(patch)
        .flat_map(|(x, y)| [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)])
        .filter(|&at| matches!(kinds[at], PAPER | RULE))
        .collect();
    let contact = outline
        .iter()
        .filter(|&&at| kinds[at] == RULE)
        .map(|&(left, top)| Bounds { left, top, right: left + 1, bottom: top + 1 })
        .reduce(Bounds::union);
    let thickness = 2.0 * patch.area() as f32 / outline.len() as f32;
    let is_thick = thickness > MAX_THICKNESS * height;
    if width <= MAX_BAR_WIDTH * height && is_one_stroke(patch) {
        let is_tick = is_thick || contact.is_some() || patch.bounds.height() < MIN_BAR_HEIGHT;
        return Some(if is_tick { Shape::Tick } else { Shape::Bar });
    }
    if is_thick || solidity(patch) > SOLID {
        return Some(Shape::Blot);
    }
    if is_frame(patch) {
        return Some(Shape::Frame);
    }
    match contact {
        None => Some(Shape::Strokes),
        // A character stands on one rule; what is left of a crossing meets several.
        Some(contact) => (contact.width().min(contact.height()) <= 2).then_some(Shape::OnRule),
    }
}

/// Whether it has one run in each row, and none is more than a pixel wider than most.
fn is_one_stroke(patch: &Component) -> bool {
    let mut widths: Vec<usize> = patch.runs.iter().map(|run| run.columns().len()).collect();
    widths.sort_unstable();
    widths.len() == patch.bounds.height()
        && widths[widths.len() - 1] <= widths[widths.len() / 2] + 1
}

fn pixels(patch: &Component) -> impl Iterator<Item = (usize, usize)> {
    patch.runs.iter().flat_map(|run| run.columns().map(|x| (x, run.y as usize)))
}

/// The area over that of the rectangle with the same second moments: about 1 if it is convex.
fn solidity(patch: &Component) -> f32 {
    let area = patch.area() as f32;
    let mean = |term: &dyn Fn(f32, f32) -> f32| {
        let (left, top) = (patch.bounds.left, patch.bounds.top);
        pixels(patch).map(|(x, y)| term((x - left) as f32, (y - top) as f32)).sum::<f32>() / area
    };
    let (x0, y0) = (mean(&|x, _| x), mean(&|_, y| y));
    // A pixel is a square, with a variance of its own.
    let across = mean(&|x, _| (x - x0).powi(2)) + 1.0 / 12.0;
    let down = mean(&|_, y| (y - y0).powi(2)) + 1.0 / 12.0;
    let covariance = mean(&|x, y| (x - x0) * (y - y0));
    area / (12.0 * (across * down - covariance.powi(2)).sqrt())
}

/// Whether, of 7 by 7 parts of its box, the corners and the sides have ink and the middle has none.
fn is_frame(patch: &Component) -> bool {
    let (bounds, mut inked) = (patch.bounds, [[false; 7]; 7]);
    let part = |at: usize, side: usize| 7 * (2 * at + 1) / (2 * side);
    for (x, y) in pixels(patch) {
        inked[part(y - bounds.top, bounds.height())][part(x - bounds.left, bounds.width())] = true;
    }
    bounds.width() as f32 >= MIN_FRAME_WIDTH * bounds.height() as f32
        && [0, 3, 6].iter().all(|&n| inked[0][n] && inked[6][n] && inked[n][0] && inked[n][6])
        && !inked[2..5].iter().any(|row| row[2..5].contains(&true))
}
