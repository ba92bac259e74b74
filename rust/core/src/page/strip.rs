//! A line of text, straightened and scaled to the height that the recogniser reads.

use serde::{Deserialize, Serialize};

use super::Pyramid;
use crate::Result;
use crate::error::require;
use crate::image::Plane;

pub const STRIP_ROWS: usize = 32;
/// The height of capitals and digits in a strip, in pixels.
pub const STRIP_TEXT_HEIGHT: f32 = 18.0;
/// A strip's width is a multiple of this, which is the recogniser's stride.
pub const COLUMN_WIDTH: usize = 4;
const MAX_WIDTH: f32 = 1e6;
/// The rows above the text, and those below it.
const MARGIN: usize = (STRIP_ROWS - STRIP_TEXT_HEIGHT as usize) / 2 - 2;
/// Contrast is measured over this many pixels on each side.
const REACH: usize = 32;
/// The share of the whole strip in the local variance. It keeps the grain of a gap small.
const OVERALL_SHARE: f32 = 0.15;
/// Grey levels added to the deviation.
const DEVIATION_FLOOR: f32 = 1.0;

pub type Point = [f32; 2];

/// Where a line lies, in pixels of the page. A pixel's corner has whole coordinates.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Line {
    /// Points from left to right, half way up the capitals.
    pub centre: Vec<Point>,
    /// Of capitals and digits.
    pub height: f32,
    /// Whether the ink is lighter than its ground.
    pub light: bool,
    /// The strip is made this many times as wide as its height calls for.
    pub stretch: f32,
}

impl Line {
    fn length(&self) -> f32 {
        self.centre.windows(2).map(|ends| distance(ends[0], ends[1])).sum()
    }

    /// Pixels of the page in one of the strip, along the line and across it.
    fn steps(&self) -> (f32, f32) {
        let across = self.height / STRIP_TEXT_HEIGHT;
        (across / self.stretch, across)
    }

    pub fn check(&self) -> Result<()> {
        let is_sound = self.centre.len() > 1 && self.height > 0.0 && self.height.is_finite();
        let width = self.length() / self.steps().0;
        require!(
            is_sound && width > 0.0 && width < MAX_WIDTH,
            "a line needs a length and a height"
        );
        Ok(())
    }

    /// The upright boxes on the page around boxes of the strip, which are in columns from the middle
    /// of its left end. Each reaches the middles of the sloping box's sides, as round ink would.
    pub fn boxes_on_page(&self, boxes: impl Iterator<Item = [f32; 4]>) -> Vec<[f32; 4]> {
        let course = Course::new(self);
        let on_page = |sides: [f32; 4]| {
            let [left, top, right, bottom] = sides.map(|side| side * COLUMN_WIDTH as f32);
            let (at, down) = course.at((left + right) / 2.0);
            let (drop, tall) = ((top + bottom) / 2.0, (bottom - top).abs() / 2.0);
            let wide = (right - left).abs() / 2.0 / self.stretch;
            let (x, y) = (at[0] + drop * down[0], at[1] + drop * down[1]);
            let reach =
                [(wide * down[1]).hypot(tall * down[0]), (wide * down[0]).hypot(tall * down[1])];
            [x - reach[0], y - reach[1], x + reach[0], y + reach[1]]
        };
        boxes.map(on_page).collect()
    }

    /// Dark ink on light paper, with a local mean of 0 and deviation of about 1, and 0 off the page.
    pub fn cut(&self, pyramid: &Pyramid) -> Plane<f32> {
        let mut strip = self.straightened(pyramid);
        standardise(&mut strip, if self.light { -1.0 } else { 1.0 });
        strip
    }

    /// Grey levels, and NaN off the page.
    fn straightened(&self, pyramid: &Pyramid) -> Plane<f32> {
        let (along, across) = self.steps();
        // Bilinear sampling skips no ink until its step is well over a pixel.
        let (grey, scale) = pyramid.level_for(across, 0.75);
        let width = ((self.length() / along).ceil() as usize).next_multiple_of(COLUMN_WIDTH);
        let course = Course::new(self);
        let columns: Vec<_> = (0..width).map(|x| course.at(x as f32 + 0.5)).collect();
        Plane::from_fn(width, STRIP_ROWS, |x, y| {
            let ((at, down), drop) = (columns[x], y as f32 + 0.5 - STRIP_ROWS as f32 / 2.0);
            sample(grey, scale * (at[0] + drop * down[0]), scale * (at[1] + drop * down[1]))
        })
    }
}

/// A line's points, with the strip's x at each.
struct Course<'a> {
    line: &'a Line,
    marks: Vec<f32>,
}

impl<'a> Course<'a> {
    fn new(line: &'a Line) -> Self {
        let mut marks = vec![0.0];
        for ends in line.centre.windows(2) {
            marks.push(marks[marks.len() - 1] + distance(ends[0], ends[1]) / line.steps().0);
        }
        Self { line, marks }
    }

    /// The point of the page at a strip's x, and the step on the page to the strip's next row.
    fn at(&self, x: f32) -> (Point, Point) {
        let next = self.marks.partition_point(|&mark| mark <= x).clamp(1, self.marks.len() - 1);
        let (from, to) = (self.line.centre[next - 1], self.line.centre[next]);
        let length = distance(from, to).max(f32::MIN_POSITIVE);
        let (right, down) = ((to[0] - from[0]) / length, (to[1] - from[1]) / length);
        let (along, across) = self.line.steps();
        let gone = (x - self.marks[next - 1]) * along;
        ([from[0] + gone * right, from[1] + gone * down], [-down * across, right * across])
    }
}

fn distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// Bilinear, and NaN off the page.
#[inline(always)]
fn sample(grey: &Plane<u8>, x: f32, y: f32) -> f32 {
    if !(x >= 0.0 && y >= 0.0 && x <= grey.width as f32 && y <= grey.height as f32) {
        return f32::NAN;
    }
    let (x, y) = ((x - 0.5).max(0.0), (y - 0.5).max(0.0));
    let (left, top) = (x as usize, y as usize);
    let (right, bottom) = ((left + 1).min(grey.width - 1), (top + 1).min(grey.height - 1));
    let blend = |a: f32, b: f32, share: f32| a + share * (b - a);
    let row = |y| blend(grey[(left, y)].into(), grey[(right, y)].into(), x - left as f32);
    blend(row(top), row(bottom), y - top as f32)
}

/// By the statistics of the rows that the text fills, since the others may lie beyond its ground.
fn standardise(strip: &mut Plane<f32>, sign: f32) {
    // Running totals of the count, the sum and the sum of squares.
    let mut totals = vec![[0.0f64; 3]];
    for x in 0..strip.width {
        let known =
            (MARGIN..STRIP_ROWS - MARGIN).map(|y| f64::from(strip[(x, y)])).filter(|v| !v.is_nan());
        totals.push(
            known.fold(totals[x], |[n, sum, squares], v| [n + 1.0, sum + v, squares + v * v]),
        );
    }
    let local = |x: usize| {
        let (from, to) = (totals[x.saturating_sub(REACH)], totals[strip.width.min(x + REACH + 1)]);
        let count = (to[0] - from[0]).max(1.0);
        let mean = (to[1] - from[1]) / count;
        (mean as f32, ((to[2] - from[2]) / count - mean * mean).max(0.0) as f32)
    };
    let mut columns: Vec<_> = (0..strip.width).map(local).collect();
    let overall = columns.iter().map(|(_, variance)| variance).sum::<f32>() / strip.width as f32;
    for (_, spread) in &mut columns {
        let variance = *spread + OVERALL_SHARE * (overall - *spread);
        *spread = sign / (variance.sqrt() + DEVIATION_FLOOR);
    }
    for row in strip.rows_mut() {
        for (value, (mean, gain)) in row.iter_mut().zip(&columns) {
            *value = if value.is_nan() { 0.0 } else { ((*value - mean) * gain).clamp(-6.0, 6.0) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bent(light: bool) -> Line {
        let centre = vec![[20.0, 60.0], [140.0, 90.0], [260.0, 100.0]];
        Line { centre, height: 40.0, light, stretch: 1.2 }
    }

    #[test]
    fn ink_is_darkest_where_the_strip_maps_to_it() {
        for (light, spot) in [(false, [30.5, 10.5]), (true, [100.5, 22.5])] {
            let (line, [x, y]) = (bent(light), [spot[0] / 4.0, (spot[1] - 16.0) / 4.0]);
            let [x, y, ..] = line.boxes_on_page([[x, y, x, y]].into_iter())[0];
            let at = [x, y];
            let page = Plane::from_fn(300, 160, |x, y| {
                let away = distance([x as f32 + 0.5, y as f32 + 0.5], at);
                let ink = (200.0 * (-away * away / 200.0).exp()) as u8;
                if light { ink } else { 255 - ink }
            });
            let strip = line.cut(&Pyramid::new(page));
            let darkest = (0..strip.pixels.len())
                .min_by(|&a, &b| strip.pixels[a].total_cmp(&strip.pixels[b]))
                .unwrap();
            assert_eq!([darkest % strip.width, darkest / strip.width], spot.map(|v| v as usize));
        }
    }

    #[test]
    fn a_line_off_the_page_is_blank() {
        let strip = bent(false).cut(&Pyramid::new(Plane::from_fn(5, 5, |x, _| 40 * x as u8)));
        assert!(strip.width.is_multiple_of(COLUMN_WIDTH));
        assert!(strip.pixels.iter().all(|&value| value == 0.0));
    }
}
