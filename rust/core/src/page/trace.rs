//! Follows the bands of one map from left to right.

use super::maps::{BAND, CELL, LIGHT, Maps, OFFSET, height, sigmoid};

/// A probability of 20%. The recogniser has the last word on a weak band.
const BAND_LOGIT: f32 = -1.4;
/// Cells whose middles lie closer than this many heights speak of the same line.
const SAME_LINE: f32 = 0.35;

/// What one column of cells says of one line, in pixels of the page.
#[derive(Clone, Copy, Debug)]
pub struct Station {
    pub x: f32,
    pub y: f32,
    pub height: f32,
    /// The logit of light ink.
    pub light: f32,
    /// The largest logit of the band.
    pub strength: f32,
    /// Half the width of the column.
    pub reach: f32,
}

impl Station {
    pub fn weight(&self) -> f32 {
        sigmoid(self.strength).powi(2) * self.reach
    }
}

/// Each band's stations, one for each column.
pub fn trace(maps: &Maps) -> Vec<Vec<Station>> {
    let mut traces: Vec<Vec<Station>> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for column in 0..maps.width {
        let mut continued = Vec::new();
        for station in stations(maps, column) {
            let away =
                |&trace: &usize| (traces[trace][traces[trace].len() - 1].y - station.y).abs();
            let nearest =
                (0..open.len()).min_by(|&a, &b| away(&open[a]).total_cmp(&away(&open[b])));
            let trace = match nearest.filter(|&n| away(&open[n]) < SAME_LINE * station.height) {
                Some(nearest) => open.swap_remove(nearest),
                None => {
                    traces.push(Vec::new());
                    traces.len() - 1
                }
            };
            traces[trace].push(station);
            continued.push(trace);
        }
        open = continued;
    }
    traces
}

fn stations(maps: &Maps, column: usize) -> Vec<Station> {
    let middle = |corner: usize, cell: usize| (corner + CELL * cell + CELL / 2) as f32 * maps.scale;
    let cells = maps.column(column).enumerate();
    let votes: Vec<Station> = cells
        .filter(|(_, cell)| cell[BAND] > BAND_LOGIT && cell.iter().all(|value| value.is_finite()))
        .map(|(row, cell)| Station {
            x: middle(maps.corner.0, column),
            y: middle(maps.corner.1, row)
                + cell[OFFSET].clamp(-1.0, 1.0) * height(cell) * maps.scale,
            height: height(cell) * maps.scale,
            light: cell[LIGHT],
            strength: cell[BAND],
            reach: CELL as f32 / 2.0 * maps.scale,
        })
        .collect();
    let pooled = |votes: &[Station]| Station {
        y: mean(votes, |vote| vote.y),
        height: mean(votes, |vote| vote.height),
        light: mean(votes, |vote| vote.light),
        strength: votes.iter().map(|vote| vote.strength).fold(f32::MIN, f32::max),
        ..votes[0]
    };
    votes.chunk_by(|a, b| (a.y - b.y).abs() < SAME_LINE * a.height).map(pooled).collect()
}

/// Weighted by how sure each station is.
pub fn mean(stations: &[Station], value: impl Fn(&Station) -> f32) -> f32 {
    let total = |term: &dyn Fn(&Station) -> f32| {
        stations.iter().map(|one| f64::from(one.weight() * term(one))).sum::<f64>()
    };
    (total(&value) / total(&|_| 1.0)) as f32
}
