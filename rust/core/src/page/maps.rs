//! What the detector says of each cell of a level, and where that sends it next.

use std::ops::Range;

use crate::Result;
use crate::error::require;
use crate::image::{Bounds, Plane, Reach, components, dilate};

/// The side of a cell, in pixels of its level.
pub const CELL: usize = 4;
/// In pixels of the level. The detector answers for capitals from about 8 to 25.
pub const USUAL_HEIGHT: f32 = 14.0;

/// The logit of lying on the middle band of a line.
pub const BAND: usize = 0;
/// How far the line's middle lies below the cell's, in heights.
pub const OFFSET: usize = 1;
/// The height of the capitals over [`USUAL_HEIGHT`], as a power of 2.
pub const HEIGHT: usize = 2;
/// The logit of ink that is lighter than its ground.
pub const LIGHT: usize = 3;
/// The logit of text that is too small for this level.
pub const FINER: usize = 4;
/// Four logits: of text that 0, 1, 2 or 3 quarter turns anticlockwise would set upright.
pub const TURNS: usize = 5;
/// The channels that are read here. A detector may have more after them.
pub const CHANNELS: usize = 9;

/// A probability of 8%. Looking in vain costs only time.
const FINER_LOGIT: f32 = -2.5;
/// A line this sure needs no finer look if its height, in pixels, lies where two levels meet.
const EXPLAINED: (f32, Range<f32>) = (2.5, 9.5..13.0);
/// The cells around small text that the next level needs as context.
const CONTEXT: Reach = Reach(6, 3);

pub type Cell = [f32; CHANNELS];

/// The detector's outputs for one region of one level.
#[derive(Clone, Copy)]
pub struct Maps<'a> {
    values: &'a [f32],
    channels: usize,
    pub width: usize,
    pub height: usize,
    /// The region's corner, in pixels of its level.
    pub corner: (usize, usize),
    /// Pixels of the page to one of the level.
    pub scale: f32,
}

impl<'a> Maps<'a> {
    pub fn new(
        values: &'a [f32],
        [height, width, channels]: [usize; 3],
        corner: (usize, usize),
        level: i32,
    ) -> Result<Self> {
        require!(
            !values.is_empty() && values.len() == height * width * channels && channels >= CHANNELS,
            "the detector's maps need at least {CHANNELS} channels"
        );
        Ok(Self { values, channels, width, height, corner, scale: 2f32.powi(level) })
    }

    /// Row after row.
    fn cells(&self) -> impl Iterator<Item = &'a Cell> {
        self.values.chunks_exact(self.channels).filter_map(<[f32]>::first_chunk)
    }

    /// From top to bottom.
    pub fn column(&self, x: usize) -> impl Iterator<Item = &'a Cell> {
        let rows = self.values[x * self.channels..].chunks(self.width * self.channels);
        rows.filter_map(<[f32]>::first_chunk)
    }

    /// The parts of the next finer level that may hold text, in its pixels.
    pub fn finer_parts(&self) -> Vec<Bounds> {
        let mask = |holds: fn(&Cell) -> bool| Plane {
            width: self.width,
            height: self.height,
            pixels: self.cells().map(|cell| u8::from(holds(cell))).collect(),
        };
        let explained =
            mask(|cell| cell[BAND] > EXPLAINED.0 && EXPLAINED.1.contains(&height(cell)));
        let unless_near = |cells: Plane<u8>, others: &Plane<u8>| {
            cells.zip(&dilate(others, Reach(3, 2)), |cell, other| cell & !other)
        };
        let small = unless_near(mask(|cell| cell[FINER] > FINER_LOGIT), &explained);
        // Thin strokes fade as a page shrinks, and leave only a hint of a line.
        let hints = mask(|cell| cell[BAND] > FINER_LOGIT && height(cell) < EXPLAINED.1.end);
        let faint = unless_near(hints, &mask(|cell| cell[BAND] > 1.0));
        let wanted = small.zip(&faint, |small, faint| small | faint);
        let x = |cell: usize| 2 * (self.corner.0 + CELL * cell);
        let y = |cell: usize| 2 * (self.corner.1 + CELL * cell);
        let parts = components(&dilate(&wanted, CONTEXT)).into_iter().map(|part| part.bounds);
        parts
            .map(|b| Bounds {
                left: x(b.left),
                top: y(b.top),
                right: x(b.right),
                bottom: y(b.bottom),
            })
            .collect()
    }

    /// For each number of quarter turns, the cells that vote for it.
    pub fn turn_votes(&self) -> [f32; 4] {
        let vote = |logit: f32| if logit > -2.0 { sigmoid(logit) } else { 0.0 };
        std::array::from_fn(|turn| self.cells().map(|cell| vote(cell[TURNS + turn])).sum())
    }
}

/// In pixels of the level, and within what the detector was taught, whatever its weights are.
pub fn height(cell: &Cell) -> f32 {
    USUAL_HEIGHT * cell[HEIGHT].clamp(-1.5, 1.5).exp2()
}

pub fn sigmoid(logit: f32) -> f32 {
    (1.0 + (-logit).exp()).recip()
}

/// Joins boxes that overlap into the box around both, unless that is the larger area.
pub fn merge_overlapping(mut boxes: Vec<Bounds>) -> Vec<Bounds> {
    let area = |bounds: Bounds| bounds.width() * bounds.height();
    let mut merged: Vec<Bounds> = Vec::new();
    while let Some(one) = boxes.pop() {
        match merged.iter().position(|&other| area(one.union(other)) <= area(one) + area(other)) {
            Some(index) => boxes.push(one.union(merged.swap_remove(index))),
            None => merged.push(one),
        }
    }
    merged
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub const NOTHING: Cell = [-9.0, 0.0, 0.0, -9.0, -9.0, -9.0, -9.0, -9.0, -9.0];

    #[test]
    fn small_text_sends_the_finder_on_unless_a_sure_line_explains_it() {
        let mut cells = vec![NOTHING; 40 * 20];
        cells[5 * 40 + 10][FINER] = 3.0;
        cells[15 * 40 + 30][FINER] = 3.0;
        (cells[16 * 40 + 30][BAND], cells[16 * 40 + 30][HEIGHT]) = (3.0, -0.3);
        let maps = Maps::new(cells.as_flattened(), [20, 40, CHANNELS], (100, 0), 2).unwrap();
        assert_eq!(maps.finer_parts(), [Bounds { left: 232, top: 16, right: 336, bottom: 72 }]);
    }

    #[test]
    fn further_channels_are_ignored_and_too_few_refused() {
        let values: Vec<f32> = (0..66u8).map(f32::from).collect();
        let maps = Maps::new(&values, [2, 3, 11], (0, 0), 0).unwrap();
        assert_eq!(maps.column(2).map(|cell| cell[FINER]).collect::<Vec<_>>(), [26.0, 59.0]);
        assert_eq!(maps.cells().count(), 6);
        assert!(Maps::new(&values, [1, 11, 6], (0, 0), 0).is_err());
    }

    #[test]
    fn boxes_merge_only_when_that_saves_work() {
        let square = |at, side| Bounds { left: at, top: at, right: at + side, bottom: at + side };
        assert_eq!(merge_overlapping(vec![square(0, 10), square(1, 10)]), [square(0, 11)]);
        assert_eq!(merge_overlapping(vec![square(0, 10), square(9, 10)]).len(), 2);
    }
}
