//! Stray ink: what has the size of text, lies on a plain ground, and is in no answer.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::Serialize;

use super::Pyramid;
use super::shapes::{Shape, shape};
use super::strokes::{INK, MAX_STROKE_LENGTH, PAPER, strokes, widened};
use crate::image::{Bounds, Component, Histogram, Plane, components, dilate};

/// Ink within the box of an answer.
const EXPLAINED: u8 = 3;
/// Ink that is in no answer and has not the size or the shape of a character.
const CLUTTER: u8 = 4;
/// A mark with more than this share of its ink in answers is explained.
const EXPLAINED_SHARE: f32 = 0.35;
/// The lowest mark on the page, in pixels: a small letter of the smallest legible text.
const MIN_HEIGHT: usize = 6;
/// Every second level is searched, since one covers heights that differ by a factor of four.
const LEVEL_STEP: usize = 2;
/// The lowest mark on a coarser level, in its pixels. A finer level has the lower ones.
const MIN_COARSE_HEIGHT: usize = MAX_STROKE_LENGTH >> LEVEL_STEP;
/// The ground of a mark reaches this far around it, in heights of the mark.
const GROUND_REACH: f32 = 1.0;
/// The share of the ground, at each end of its grey levels, that is left out of its spread.
const GROUND_OUTLIERS: f32 = 0.02;
/// Grey levels between a mark and its ground. Fibres, creases and stains have fewer.
const MIN_CONTRAST: f32 = 60.0;
/// The contrast of a mark over the spread of its ground: below this it is part of a picture.
const MIN_CLARITY: f32 = 3.5;
/// The same for light ink. Highlights in photos are common, and light text has a cleaner ground.
const MIN_LIGHT_CLARITY: f32 = 8.0;
/// The largest share of a mark's surroundings that may be clutter. One steep rule takes less.
const MAX_CLUTTER: f32 = 0.08;
/// The widest mark, in heights: a word whose letters touch.
const MAX_WIDTH: usize = 8;
/// A page with so many specks is dirty, or a picture.
const MANY_SPECKS: usize = 8;
/// A higher blot, in pixels, is no speck.
const MAX_SPECK_HEIGHT: usize = 16;
/// A mark up to this many times as high as those specks may be one more.
const SPECK_VARIATION: f32 = 1.5;
/// So many bars in a column are a dashed rule; it takes two more for each character among them.
const MIN_DASHES: usize = 3;
/// How far those are looked for above and below a bar, in its heights.
const DASH_REACH: usize = 6;
/// The slope of a dashed rule against the vertical, about 3 degrees.
const MAX_DASH_SLOPE: f32 = 0.05;
/// Marks that are nearer than this, in heights, form a word.
const MAX_GAP: f32 = 1.0;

/// A character or a few words, in pixels of the page.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Stray {
    /// Left, top, right and bottom.
    pub sides: [f32; 4],
    /// Of its tallest mark.
    pub height: f32,
    /// Whether the ink is lighter than its ground.
    pub light: bool,
}

/// One patch of ink, in pixels of its level.
#[derive(Clone, Copy)]
struct Mark {
    bounds: Bounds,
    shape: Shape,
}

/// `answers` are the boxes of the characters that have been read.
pub fn find_strays(pyramid: &Pyramid, answers: &[[f32; 4]]) -> Vec<Stray> {
    let levels = (0..pyramid.levels().len()).step_by(LEVEL_STEP);
    let searches: Vec<_> = levels.flat_map(|level| [(level, false), (level, true)]).collect();
    let search = |&(level, light): &(usize, bool)| -> Vec<Stray> {
        let (grey, scale) = (&pyramid.levels()[level], (1 << level) as f32);
        let mut kinds = strokes(grey, light);
        answers.iter().for_each(|sides| explain(&mut kinds, sides.map(|side| side / scale)));
        let marks = writing(&marks(grey, kinds, light, level));
        words(marks).iter().map(|word| Stray::new(word, scale, light)).collect()
    };
    searches.par_iter().with_max_len(1).flat_map_iter(search).collect()
}

impl Stray {
    fn new(word: &[Mark], scale: f32, light: bool) -> Self {
        let whole = word.iter().map(|mark| mark.bounds).fold(word[0].bounds, Bounds::union);
        let height = word.iter().map(|mark| mark.bounds.height()).fold(0, usize::max);
        Self {
            sides: [whole.left, whole.top, whole.right, whole.bottom].map(|at| at as f32 * scale),
            height: height as f32 * scale,
            light,
        }
    }
}

fn explain(kinds: &mut Plane<u8>, [left, top, right, bottom]: [f32; 4]) {
    let right = kinds.width.min(right.ceil() as usize);
    for y in top as usize..kinds.height.min(bottom.ceil() as usize) {
        for kind in &mut kinds.row_mut(y)[right.min(left as usize)..right] {
            *kind = if *kind == INK { EXPLAINED } else { *kind };
        }
    }
}

fn marks(grey: &Plane<u8>, mut kinds: Plane<u8>, light: bool, level: usize) -> Vec<Mark> {
    let min_height = if level == 0 { MIN_HEIGHT } else { MIN_COARSE_HEIGHT };
    let (mut shaped, mut blots) = (Vec::new(), Vec::new());
    for patch in components(&kinds.map(|kind| u8::from(kind == INK || kind == EXPLAINED))) {
        let explained = patch.levels(&kinds).filter(|&kind| kind == EXPLAINED).count();
        if explained as f32 > EXPLAINED_SHARE * patch.area() as f32 {
            continue;
        }
        let bounds = patch.bounds;
        let is_cut = bounds.left == 0
            || bounds.top == 0
            || bounds.right == grey.width
            || bounds.bottom == grey.height;
        let fits = (min_height..=MAX_STROKE_LENGTH).contains(&bounds.height())
            && bounds.width() <= MAX_WIDTH * bounds.height();
        match if fits && !is_cut { shape(&patch, &kinds) } else { None } {
            Some(Shape::Blot) => {
                patch.fill(&mut kinds, CLUTTER);
                blots.push(patch);
            }
            // Thin rules break up as a page shrinks, and leave such pieces.
            Some(Shape::OnRule) if level > 0 => patch.fill(&mut kinds, CLUTTER),
            Some(shape) => shaped.push((patch, Mark { bounds, shape })),
            None => patch.fill(&mut kinds, CLUTTER),
        }
    }
    let is_clear = |patch: &Component| stands_out(patch, grey, &kinds, light);
    shaped.retain(|(patch, mark)| mark.shape == Shape::Tick || is_clear(patch));
    let mut marks: Vec<Mark> = shaped.into_iter().map(|(_, mark)| mark).collect();
    // Dark specks pass only for bars, but highlights come in any shape.
    let may_be_speck = |mark: &Mark| light || mark.shape == Shape::Bar;
    if level == 0 && marks.iter().any(may_be_speck) {
        let limit = SPECK_VARIATION * speck_height(blots, is_clear) as f32;
        for mark in &mut marks {
            if may_be_speck(mark) && mark.bounds.height() as f32 <= limit {
                mark.shape = Shape::Tick;
            }
        }
    }
    marks
}

/// The height that many clear specks reach, or 0 on a clean page.
fn speck_height(mut blots: Vec<Component>, is_clear: impl Fn(&Component) -> bool) -> usize {
    blots.retain(|blot| blot.bounds.height() <= MAX_SPECK_HEIGHT);
    blots.sort_by_key(|blot| Reverse(blot.bounds.height()));
    blots.into_iter().filter(is_clear).nth(MANY_SPECKS - 1).map_or(0, |blot| blot.bounds.height())
}

/// Whether a patch differs clearly from plain paper around it. The details of a photo do not, nor
/// do the gaps between strokes of the other polarity.
fn stands_out(patch: &Component, grey: &Plane<u8>, kinds: &Plane<u8>, light: bool) -> bool {
    let reach = (GROUND_REACH * patch.bounds.height() as f32) as usize;
    let window = widened(patch.bounds, reach, grey);
    let kinds = kinds.crop(window);
    let clutter = kinds.pixels.iter().filter(|&&kind| kind == CLUTTER).count();
    if clutter as f32 > MAX_CLUTTER * kinds.pixels.len() as f32 {
        return false;
    }
    let (levels, near_ink) = (grey.crop(window), dilate(&kinds, 1));
    let paper = levels.pixels.iter().zip(&near_ink.pixels).filter(|(_, kind)| **kind == PAPER);
    let paper: Vec<u8> = paper.map(|(level, _)| *level).collect();
    if 3 * paper.len() < levels.pixels.len() {
        return false;
    }
    let paper = Histogram::of(&paper);
    let [low, median, high] = [GROUND_OUTLIERS, 0.5, 1.0 - GROUND_OUTLIERS]
        .map(|share| f32::from(paper.quantile(share, 0..=255)));
    let beyond = |level: f32| if light { level - median } else { median - level };
    let contrast = patch.levels(grey).map(f32::from).map(beyond).fold(0.0, f32::max);
    let clarity = if light { MIN_LIGHT_CLARITY } else { MIN_CLARITY };
    contrast > MIN_CONTRAST.max(clarity * (high - low))
}

/// Leaves out frames, and the ticks and dashes of rules. Marks come in the order of their tops.
fn writing(marks: &[Mark]) -> Vec<Mark> {
    let is_dash = |bounds: Bounds| {
        let reach = DASH_REACH * bounds.height();
        let first = marks.partition_point(|other| other.bounds.top + reach < bounds.top);
        let end = marks.partition_point(|other| other.bounds.top <= bounds.top + reach);
        let column = marks[first..end].iter().filter(|other| {
            let (across, down) = bounds.gaps(other.bounds);
            across <= MAX_DASH_SLOPE * down.max(0.0)
        });
        let count =
            |kinds: &[Shape]| column.clone().filter(|one| kinds.contains(&one.shape)).count();
        count(&[Shape::Bar, Shape::Tick]) >= MIN_DASHES + 2 * count(&[Shape::Strokes])
    };
    let is_writing = |mark: &Mark| match mark.shape {
        Shape::Strokes => true,
        Shape::Bar | Shape::OnRule => !is_dash(mark.bounds),
        Shape::Tick | Shape::Frame | Shape::Blot => false,
    };
    marks.iter().copied().filter(is_writing).collect()
}

/// Sweeps from left to right. Each mark continues a word that it is level with, or starts one.
fn words(mut marks: Vec<Mark>) -> Vec<Vec<Mark>> {
    marks.sort_by_key(|mark| mark.bounds.left);
    let (mut open, mut closed): (Vec<Vec<Mark>>, Vec<Vec<Mark>>) = (Vec::new(), Vec::new());
    let last = |word: &[Mark]| word[word.len() - 1].bounds;
    for mark in marks {
        closed.extend(open.extract_if(.., |word| {
            mark.bounds.left as f32 - last(word).right as f32 > MAX_GAP * last(word).height() as f32
        }));
        let is_level = |word: &&mut Vec<Mark>| {
            let shared_rows = -last(word).gaps(mark.bounds).1;
            2.0 * shared_rows >= last(word).height().max(mark.bounds.height()) as f32
        };
        match open.iter_mut().find(is_level) {
            Some(word) => word.push(mark),
            None => open.push(vec![mark]),
        }
    }
    closed.append(&mut open);
    closed
}

#[cfg(test)]
mod tests {
    use super::*;

    type Sides = [usize; 4];

    /// The strays among black rectangles on white, which must equal those of the negative.
    fn strays(rectangles: &[Sides], answers: &[[f32; 4]]) -> Vec<Sides> {
        let page = Plane::from_fn(400, 400, |x, y| {
            let holds = |&[a, b, c, d]: &Sides| (a..c).contains(&x) && (b..d).contains(&y);
            if rectangles.iter().any(holds) { 20 } else { 240 }
        });
        let found = |page: Plane<u8>, light: bool| -> Vec<Sides> {
            let strays = find_strays(&Pyramid::new(page), answers);
            assert!(strays.iter().all(|stray| stray.light == light));
            strays.iter().map(|stray| stray.sides.map(|side| side as usize)).collect()
        };
        let light = found(page.map(|level| !level), true);
        assert_eq!(found(page, false), light);
        light
    }

    fn letter_t(x: usize, y: usize) -> [Sides; 2] {
        [[x, y, x + 12, y + 2], [x + 5, y, x + 7, y + 16]]
    }

    #[test]
    fn near_marks_form_a_word_unless_an_answer_has_them() {
        let ink = [letter_t(50, 50), letter_t(65, 50), letter_t(200, 50)].concat();
        assert_eq!(strays(&ink, &[]), [[50, 50, 77, 66], [200, 50, 212, 66]]);
        assert_eq!(strays(&ink, &[[-5.0, 48.0, 80.0, 900.0]]), [[200, 50, 212, 66]]);
    }

    #[test]
    fn a_character_on_a_rule_is_a_stray_and_a_tick_is_not() {
        let ink = [letter_t(50, 50), [[10, 66, 390, 68], [200, 50, 202, 66]]].concat();
        assert_eq!(strays(&ink, &[]), [[50, 50, 62, 65]]);
    }

    #[test]
    fn a_lone_bar_is_a_stray_and_dashes_specks_and_frames_are_not() {
        let mut ink: Vec<Sides> = (1..12).map(|n| [300, 30 * n, 302, 30 * n + 14]).collect();
        ink.extend([[100, 100, 102, 114], [50, 200, 57, 207]]);
        ink.extend([[100, 300, 120, 302], [100, 318, 120, 320]]);
        ink.extend([[100, 300, 102, 320], [118, 300, 120, 320]]);
        assert_eq!(strays(&ink, &[]), [[100, 100, 102, 114]]);
    }
}
