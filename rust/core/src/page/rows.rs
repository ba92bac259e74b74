//! Reading order: lines that continue one another form a row, and rows go down the page.

use serde::Deserialize;

use super::Point;

/// The steepest slope of a page that is tried, and the number of steps up to it.
const MAX_SLOPE: f32 = 0.5;
const SLOPE_STEPS: i32 = 50;
/// The points that choose the slope; more would not change it.
const MAX_POINTS: usize = 400;
/// A line continues a row if it is within this many heights of where the row was heading.
const MAX_STEP: f32 = 0.65;

/// A line's first and last character, at the middle of the capitals.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Span {
    pub left: Point,
    pub right: Point,
    pub height: f32,
}

/// The indices of each row's lines, from left to right.
pub fn rows(spans: &[Span]) -> Vec<Vec<usize>> {
    let slope = page_slope(spans);
    let level = |[x, y]: Point| y - slope * x;
    let mut order: Vec<usize> = (0..spans.len()).collect();
    order.sort_by(|&a, &b| spans[a].left[0].total_cmp(&spans[b].left[0]));
    let mut rows: Vec<Vec<usize>> = Vec::new();
    for index in order {
        let next = spans[index];
        let step = |row: &Vec<usize>| {
            let last = spans[row[row.len() - 1]];
            let step = (level(last.right) - level(next.left)).abs() / last.height.max(next.height);
            (step < MAX_STEP && next.left[0] > last.right[0]).then_some(step)
        };
        let steps = rows.iter().enumerate().filter_map(|(n, row)| Some((n, step(row)?)));
        match steps.min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((best, _)) => rows[best].push(index),
            None => rows.push(vec![index]),
        }
    }
    let mean_level = |row: &Vec<usize>| {
        row.iter().map(|&n| level(spans[n].left) + level(spans[n].right)).sum::<f32>()
            / row.len() as f32
    };
    rows.sort_by(|a, b| mean_level(a).total_cmp(&mean_level(b)));
    rows
}

/// The slope along which the most ends of lines are level with one another.
fn page_slope(spans: &[Span]) -> f32 {
    let mut spans = spans.to_vec();
    spans.sort_by(|a, b| a.left[1].total_cmp(&b.left[1]));
    spans.truncate(MAX_POINTS / 2);
    let mut votes = [0.0; 2 * SLOPE_STEPS as usize + 1];
    let slope = |step: usize| (step as i32 - SLOPE_STEPS) as f32 * MAX_SLOPE / SLOPE_STEPS as f32;
    for (n, a) in spans.iter().enumerate() {
        for (m, b) in spans.iter().enumerate() {
            let (run, rise) = (b.right[0] - a.left[0], b.right[1] - a.left[1]);
            if run < a.height || rise.abs() > MAX_SLOPE * run + a.height {
                continue;
            }
            // A line's own two ends certainly belong together; others only may.
            let weight = if n == m { run / a.height } else { 1.0 };
            for (step, total) in votes.iter_mut().enumerate() {
                *total +=
                    weight * (1.0 - (rise - slope(step) * run).abs() / (0.5 * a.height)).max(0.0);
            }
        }
    }
    // A steep slope must win clearly: the diagonals of a grid line up too, and so do any two lines.
    let support = |step: usize| (votes[step] + 2.0) * (1.0 - 1.2 * slope(step).abs());
    slope((0..votes.len()).max_by(|&a, &b| support(a).total_cmp(&support(b))).unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sloping_grid_of_lone_characters_is_read_by_rows() {
        for slope in [0.0, 0.12, -0.3] {
            let span = |n: usize| {
                let (x, y) = (60.0 * (n / 4) as f32, 50.0 * (n % 4) as f32);
                let at = [x - slope * y, y + slope * x];
                Span { left: at, right: at, height: 20.0 }
            };
            let spans: Vec<Span> = (0..20).map(span).collect();
            let expected: Vec<Vec<usize>> =
                (0..4).map(|row| (row..20).step_by(4).collect()).collect();
            assert_eq!(rows(&spans), expected, "slope {slope}");
        }
    }
}
