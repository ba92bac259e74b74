//! The ink that belongs to a box which the recogniser has estimated, and the ink beside it.

use super::Pyramid;
use crate::image::{Bounds, Component, Histogram, Plane, Run, components, dilate, erode};

/// Ink is looked at where the text is at least this high, in pixels, if the page has as many.
const WORKING_HEIGHT: f32 = 32.0;
/// How far an estimate may be off, in heights of the text.
const MARGIN: f32 = 0.2;
/// Half of the widest stroke, in heights of the text.
const WIDEST_STROKE: f32 = 0.4;

pub struct Ink {
    /// Left, top, right and bottom on the page.
    pub sides: [f32; 4],
    /// Bright on black, cropped to `sides`.
    pub pixels: Plane<u8>,
}

/// A patch that lies mostly in the box is taken whole, and one that only strays into it is left. One
/// that runs on to other characters or rules is cut at the box. None if the box holds no ink.
pub fn ink_in(pyramid: &Pyramid, sides: [f32; 4], height: f32, light: bool) -> Option<Ink> {
    let (grey, scale) = pyramid.level_for(height, WORKING_HEIGHT);
    let widened = |by: f32| window_in(grey, sides.map(|side| side * scale), by);
    let (window, inner) = (widened(MARGIN * height * scale + 1.0)?, widened(0.5)?);
    let ink = against_paper(grey.crop(window).map(|level| if light { level } else { !level }))?;
    let columns = inner.left - window.left..inner.right - window.left;
    let rows = inner.top - window.top..inner.bottom - window.top;
    let clipped = |run: &Run| {
        let (left, right) =
            (run.columns().start.max(columns.start), run.columns().end.min(columns.end));
        (rows.contains(&(run.y as usize)) && left < right)
            .then(|| Run::new(run.y as usize, left..right))
    };
    let own_part = |patch: Component| {
        let inside = Component::from_runs(patch.runs.iter().filter_map(clipped).collect())?;
        let Bounds { left, top, right, bottom } = patch.bounds;
        let runs_on = (left == 0 && window.left > 0)
            || (top == 0 && window.top > 0)
            || (right == window.width() && window.right < grey.width)
            || (bottom == window.height() && window.bottom < grey.height);
        let share = inside.area() as f32 / patch.area() as f32;
        (share > 0.4).then_some(if runs_on { inside } else { patch })
    };
    let parts: Vec<Component> = components(&ink).into_iter().filter_map(own_part).collect();
    let bounds = parts.iter().map(|part| part.bounds).reduce(Bounds::union)?;
    let mut pixels = Plane::new(bounds.width(), bounds.height());
    parts.iter().for_each(|part| part.copy(&ink, &mut pixels, bounds, (0, 0)));
    let (x, y) = (window.left, window.top);
    let sides = [x + bounds.left, y + bounds.top, x + bounds.right, y + bounds.bottom];
    Some(Ink { sides: sides.map(|side| side as f32 / scale), pixels })
}

/// The sides of each separate patch of ink in a part of the page, however the light varies over it.
pub fn patches_in(pyramid: &Pyramid, sides: [f32; 4], height: f32, light: bool) -> Vec<[f32; 4]> {
    let (grey, scale) = pyramid.level_for(height, WORKING_HEIGHT);
    let Some(window) = window_in(grey, sides.map(|side| side * scale), 0.0) else { return vec![] };
    let bright = grey.crop(window).map(|level| if light { level } else { !level });
    let reach = (WIDEST_STROKE * height * scale).clamp(1.0, WORKING_HEIGHT) as usize;
    let strokes = bright.zip(&dilate(&erode(&bright, reach), reach), u8::saturating_sub);
    let floor = Histogram::of(&strokes.pixels).otsu();
    let on_page = |patch: &Component| {
        let (Bounds { left, top, right, bottom }, x, y) = (patch.bounds, window.left, window.top);
        [x + left, y + top, x + right, y + bottom].map(|side| side as f32 / scale)
    };
    components(&strokes.map(|level| u8::from(level > floor))).iter().map(on_page).collect()
}

/// A box, widened and cut to the image. None if nothing of it is left.
fn window_in(grey: &Plane<u8>, sides: [f32; 4], by: f32) -> Option<Bounds> {
    let [left, top] = [0, 1].map(|n| (sides[n] - by).round() as usize);
    let [right, bottom] = [2, 3].map(|n| (sides[n] + by).round() as usize);
    let (right, bottom) = (right.min(grey.width), bottom.min(grey.height));
    (left < right && top < bottom).then_some(Bounds { left, top, right, bottom })
}

/// From 0 for paper to 255 for the strongest ink. The faintest third counts as paper.
fn against_paper(bright: Plane<u8>) -> Option<Plane<u8>> {
    let histogram = Histogram::of(&bright.pixels);
    let (paper, peak) = (histogram.quantile(0.5, 0..=histogram.otsu()), *histogram.span().end());
    let (floor, gain) = (paper + (peak - paper) / 3, 255.0 / f32::from(peak - paper));
    let strength =
        move |level: u8| if level > floor { (f32::from(level - paper) * gain) as u8 } else { 0 };
    (peak > paper).then(|| bright.map(strength))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_fits_its_own_ink_and_not_a_neighbour_or_a_rule() {
        let page = Plane::from_fn(120, 80, |x, y| {
            let is_own = (40..55).contains(&x) && ((20..24).contains(&y) || (30..50).contains(&y));
            let is_other =
                ((57..75).contains(&x) && (20..50).contains(&y)) || (53..56).contains(&y);
            if is_own || is_other { 60 } else { 220 }
        });
        let pyramid = Pyramid::new(page);
        let ink = ink_in(&pyramid, [42.0, 18.0, 58.0, 48.0], 30.0, false).unwrap();
        assert_eq!(ink.sides, [40.0, 20.0, 55.0, 50.0]);
        assert!(ink_in(&pyramid, [5.0, 5.0, 20.0, 30.0], 30.0, false).is_none());
        assert!(ink_in(&pyramid, [-50.0, 500.0, f32::NAN, 0.0], 30.0, false).is_none());
    }

    #[test]
    fn patches_are_found_in_light_and_in_shade() {
        let page = Plane::from_fn(200, 60, |x, y| {
            let is_ink = (20..40).contains(&y) && (x % 100).abs_diff(50) < 3;
            (if x < 100 { 240 } else { 130 }) - 100 * u8::from(is_ink)
        });
        let found = patches_in(&Pyramid::new(page), [-9.0, 0.0, 300.0, 60.0], 20.0, false);
        assert_eq!(found, [[48.0, 20.0, 53.0, 40.0], [148.0, 20.0, 153.0, 40.0]]);
    }
}
