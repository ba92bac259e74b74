//! From the bands of all levels to lines: pieces of one line are joined, and given a smooth course.

use serde::Serialize;

use super::trace::{Station, mean, trace};
use super::{Line, Maps, Point};

/// The following are in heights of the text. Pieces this near are read as one, for the context.
const MAX_GAP: f32 = 2.2;
/// How far the middles of two pieces of one line may differ.
const MAX_STEP: f32 = 0.4;
/// A line reaches this far past its band, for a mark that the detector passed over.
const OVERHANG: f32 = 0.8;
/// The distance between the points of a course, and the reach of the fit that places each.
const BEND: f32 = 4.0;
/// The heights of two pieces of one line may differ by this factor.
const MAX_HEIGHT_RATIO: f32 = 1.45;
/// A piece whose best logit is below this is dropped.
const MIN_STRENGTH: f32 = -0.6;

#[derive(Clone, Debug, Serialize)]
pub struct Found {
    #[serde(flatten)]
    pub line: Line,
    /// The detector's logit that this is text.
    pub strength: f32,
}

struct Piece {
    /// From left to right.
    stations: Vec<Station>,
    height: f32,
    light: bool,
}

pub fn find_lines(regions: &[Maps]) -> Vec<Found> {
    let is_strong =
        |stations: &Vec<Station>| stations.iter().any(|one| one.strength > MIN_STRENGTH);
    let pieces = regions.iter().flat_map(trace).filter(is_strong).map(Piece::new).collect();
    joined(pieces).iter().map(Piece::to_line).collect()
}

/// Sweeps from left to right. Each piece continues the line that it fits best, or starts one.
fn joined(mut pieces: Vec<Piece>) -> Vec<Piece> {
    pieces.sort_by(|a, b| a.left().total_cmp(&b.left()));
    let (mut open, mut closed): (Vec<Piece>, Vec<Piece>) = (Vec::new(), Vec::new());
    for piece in pieces {
        closed.extend(
            open.extract_if(.., |line| piece.left() - line.right() > MAX_GAP * line.height),
        );
        let steps =
            open.iter().enumerate().filter_map(|(n, line)| Some((n, line.step_to(&piece)?)));
        match steps.min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((best, _)) => open[best].absorb(piece),
            None => open.push(piece),
        }
    }
    closed.append(&mut open);
    closed
}

impl Piece {
    fn new(stations: Vec<Station>) -> Self {
        let (height, light) = (mean(&stations, |one| one.height), mean(&stations, |one| one.light));
        Self { stations, height, light: light > 0.0 }
    }

    fn absorb(&mut self, other: Self) {
        self.stations.extend(other.stations);
        self.stations.sort_by(|a, b| a.x.total_cmp(&b.x));
        *self = Self::new(std::mem::take(&mut self.stations));
    }

    fn left(&self) -> f32 {
        self.stations[0].x - self.stations[0].reach
    }

    fn right(&self) -> f32 {
        let last = &self.stations[self.stations.len() - 1];
        last.x + last.reach
    }

    /// How far a later piece lies off this one's course, in heights; None if it is another line.
    fn step_to(&self, next: &Self) -> Option<f32> {
        let (low, high) = (self.height.min(next.height), self.height.max(next.height));
        let between = (next.left() + self.right().min(next.right())) / 2.0;
        let may_meet = self.light == next.light
            && high < MAX_HEIGHT_RATIO * low
            && (self.around(between, 0.0)[0].y - next.stations[0].y).abs() < 3.0 * high;
        let step = may_meet.then(|| (self.level_at(between) - next.level_at(between)).abs() / high);
        step.filter(|&step| step < MAX_STEP)
    }

    /// The stations within `reach` of the one that is nearest to x.
    fn around(&self, x: f32, reach: f32) -> &[Station] {
        let all = &self.stations;
        let nearest = all[all.partition_point(|one| one.x < x).min(all.len() - 1)].x;
        &all[all.partition_point(|one| one.x < nearest - reach)
            ..all.partition_point(|one| one.x <= nearest + reach)]
    }

    /// The middle of the line at x, by a straight fit to the stations near it.
    fn level_at(&self, x: f32) -> f32 {
        let near = self.around(x, BEND * self.height);
        let (x0, y0) = (mean(near, |one| one.x), mean(near, |one| one.y));
        // One character tells little of the slope, so the fit is drawn towards the level.
        let spread = mean(near, |one| (one.x - x0).powi(2)) + (0.2 * self.height).powi(2);
        y0 + (x - x0) * (mean(near, |one| (one.x - x0) * (one.y - y0)) / spread).clamp(-1.0, 1.0)
    }

    fn to_line(&self) -> Found {
        let (left, right) =
            (self.left() - OVERHANG * self.height, self.right() + OVERHANG * self.height);
        let stretches = ((right - left) / (BEND * self.height)).floor().max(1.0);
        let point = |n: usize| -> Point {
            let x = left + (right - left) * n as f32 / stretches;
            [x, self.level_at(x)]
        };
        let centre = (0..=stretches as usize).map(point).collect();
        let line = Line { centre, height: self.height, light: self.light, stretch: 1.0 };
        Found { line, strength: mean(&self.stations, |one| one.strength) }
    }
}

#[cfg(test)]
mod tests {
    use super::super::maps::tests::NOTHING;
    use super::super::maps::{BAND, CELL, CHANNELS, Cell, HEIGHT, OFFSET, USUAL_HEIGHT};
    use super::*;

    const WIDTH: usize = 100;

    /// A perfect detector's maps of lines from (x, y) to x, with a slope and a height.
    fn cells(lines: &[[f32; 5]]) -> Vec<Cell> {
        let mut cells = vec![NOTHING; WIDTH * 60];
        for (n, cell) in cells.iter_mut().enumerate() {
            let [x, y] = [n % WIDTH, n / WIDTH].map(|cell| (CELL * cell + CELL / 2) as f32);
            for &[left, top, right, slope, height] in lines {
                let offset = (top + slope * (x - left) - y) / height;
                if (left..right).contains(&x) && offset.abs() < 0.3 {
                    (cell[BAND], cell[OFFSET], cell[HEIGHT]) =
                        (4.0, offset, (height / USUAL_HEIGHT).log2());
                }
            }
        }
        cells
    }

    fn maps(cells: &[Cell], level: i32) -> Maps<'_> {
        Maps::new(cells.as_flattened(), [60, WIDTH, CHANNELS], (0, 0), level).unwrap()
    }

    #[test]
    fn close_sloping_lines_stay_apart() {
        let cells = cells(&[[20.0, 20.0, 380.0, 0.36, 9.0], [20.0, 32.0, 380.0, 0.36, 9.0]]);
        let found = find_lines(&[maps(&cells, 0)]);
        assert_eq!(found.len(), 2);
        for (Found { line, .. }, top) in found.iter().zip([20.0, 32.0]) {
            assert!((line.height - 9.0).abs() < 0.01);
            assert!(line.centre.iter().all(|[x, y]| (top + 0.36 * (x - 20.0) - y).abs() < 0.5));
        }
    }

    #[test]
    fn a_line_is_joined_across_levels_and_narrow_gaps_only() {
        let fine = cells(&[
            [40.0, 80.0, 160.0, 0.0, 20.0],
            [190.0, 80.0, 240.0, 0.0, 20.0],
            [320.0, 80.0, 380.0, 0.0, 20.0],
        ]);
        let coarse = cells(&[[8.0, 40.0, 60.0, 0.0, 10.0]]);
        let found = find_lines(&[maps(&fine, 0), maps(&coarse, 1)]);
        let ends = |one: &Found| {
            [one.line.centre[0], one.line.centre[one.line.centre.len() - 1]].map(|p| p[0].round())
        };
        assert_eq!(found.iter().map(ends).collect::<Vec<_>>(), [[0.0, 256.0], [304.0, 396.0]]);
    }
}
