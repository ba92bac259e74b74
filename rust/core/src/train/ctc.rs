//! Connectionist temporal classification (Graves and others, 2006), with a box for each label.
//!
//! A network gives, at each column, a logit for each class and then the sides of a box. A column
//! that stands for a label also pays for the error of its box. So one likelihood teaches both what
//! the characters are and where they lie, and keeps each label's columns on its own ink.

use super::Target;
use crate::error::require;
use crate::net::conv::Size;
use crate::{Real, Result};

/// The class of a column that stands for no label.
pub const BLANK: usize = 0;
/// Left, top, right and bottom, in columns. Left and right count from the middle of the column.
pub const BOX_SIDES: usize = 4;
/// The loss of a side that is one column off, in nats, beyond [`HUBER_WIDTH`].
const BOX_COST: f64 = 0.25;
/// In columns. A smaller error costs by its square.
const HUBER_WIDTH: f64 = 0.5;

/// The text of a line.
pub struct Transcript<'a> {
    pub labels: &'a [u32],
    /// For each label, in columns from the line's left end. NaN where it is not known.
    pub boxes: &'a [[f32; BOX_SIDES]],
}

impl Transcript<'_> {
    /// Each known side's index, and how far the column's output is from it.
    fn box_errors(
        &self,
        label: usize,
        column: usize,
        sides: &[f32],
    ) -> impl Iterator<Item = (usize, f64)> {
        let middle = column as f32 + 0.5;
        let (truth, origin) = (self.boxes[label], [middle, 0.0, middle, 0.0]);
        let errors = (0..BOX_SIDES).map(move |n| (n, f64::from(sides[n] + origin[n] - truth[n])));
        errors.filter(|(_, error)| !error.is_nan())
    }

    /// States are the labels with a blank before, between and after them.
    fn class(&self, state: usize) -> usize {
        if state.is_multiple_of(2) { BLANK } else { self.labels[state / 2] as usize }
    }

    /// For each column and state, the log-probability of the paths up to it, itself included.
    /// Going `backwards`, of the paths from it on.
    fn sweep(&self, emissions: &[f64], backwards: bool) -> Vec<f64> {
        let states = 2 * self.labels.len() + 1;
        let place = |n: usize| if backwards { emissions.len() - 1 - n } else { n };
        let class = |state: usize| self.class(if backwards { states - 1 - state } else { state });
        let mut sums = vec![f64::NEG_INFINITY; emissions.len()];
        for n in 0..emissions.len() {
            let state = n % states;
            let before = if n < states {
                if state < 2 { 0.0 } else { f64::NEG_INFINITY }
            } else {
                let may_skip = state >= 2 && class(state) != class(state - 2);
                let reach = if may_skip { 2 } else { state.min(1) };
                log_sum((0..=reach).map(|back| sums[place(n - states - back)]))
            };
            sums[place(n)] = before + emissions[place(n)];
        }
        sums
    }
}

impl Target for Transcript<'_> {
    fn check(&self, Size(rows, columns): Size, channels: usize) -> Result<()> {
        let classes = BLANK + 1..channels.saturating_sub(BOX_SIDES);
        require!(rows == 1 && !classes.is_empty(), "a line needs one row of classes and boxes");
        require!(self.boxes.len() == self.labels.len(), "each label needs a box");
        require!(
            self.labels.iter().all(|&label| classes.contains(&(label as usize))),
            "a label is not one of the classes"
        );
        let repeats = self.labels.windows(2).filter(|pair| pair[0] == pair[1]).count();
        require!(self.labels.len() + repeats <= columns, "a text is too long for its image");
        Ok(())
    }

    fn loss(&self, outputs: &[f32], channels: usize, deltas: &mut [f32]) -> f64 {
        let (classes, states) = (channels - BOX_SIDES, 2 * self.labels.len() + 1);
        let mut emissions = Vec::with_capacity(outputs.len() / channels * states);
        for (column, (outputs, deltas)) in
            outputs.chunks(channels).zip(deltas.chunks_mut(channels)).enumerate()
        {
            let (logits, sides) = outputs.split_at(classes);
            let log_total = softmax(logits, &mut deltas[..classes]);
            emissions.extend((0..states).map(|state| {
                let errors = (state % 2 == 1).then(|| self.box_errors(state / 2, column, sides));
                let cost: f64 = errors.into_iter().flatten().map(|(_, error)| huber(error)).sum();
                f64::from(logits[self.class(state)] - log_total) - BOX_COST * cost
            }));
        }
        let (ahead, behind) = (self.sweep(&emissions, false), self.sweep(&emissions, true));
        let likelihood = log_sum(behind[..states.min(2)].iter().copied());
        for (n, emission) in emissions.iter().enumerate() {
            let (column, state) = (n / states, n % states);
            let log_share = ahead[n] + behind[n] - emission - likelihood;
            if log_share < -20.0 {
                continue;
            }
            let (share, deltas) = (log_share.exp(), &mut deltas[column * channels..]);
            deltas[self.class(state)] -= share as f32;
            if state % 2 == 1 {
                let sides = &outputs[column * channels + classes..];
                for (side, error) in self.box_errors(state / 2, column, sides) {
                    let slope = (error / HUBER_WIDTH).clamp(-1.0, 1.0);
                    deltas[classes + side] += (share * BOX_COST * slope) as f32;
                }
            }
        }
        -likelihood
    }
}

fn huber(error: f64) -> f64 {
    let near = error.abs().min(HUBER_WIDTH);
    near * near / (2.0 * HUBER_WIDTH) + error.abs() - near
}

/// Stores the probabilities, and returns the log of what they were divided by.
fn softmax(logits: &[f32], probabilities: &mut [f32]) -> f32 {
    let largest = logits.iter().copied().fold(f32::MIN, f32::max);
    crate::simd::vectorised! {
        probabilities.iter_mut().zip(logits).for_each(|(p, logit)| *p = (logit - largest).fast_exp());
    }
    let total: f32 = probabilities.iter().sum();
    probabilities.iter_mut().for_each(|p| *p /= total);
    largest + total.ln()
}

/// `ln(e^a + e^b + ...)`. Terms too small to show in an f32 are left out, which is most of them.
fn log_sum(logs: impl Iterator<Item = f64>) -> f64 {
    logs.fold(f64::NEG_INFINITY, |sum, log| {
        let gap = -(sum - log).abs();
        sum.max(log) + if gap > -20.0 { gap.exp().ln_1p() } else { 0.0 }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    const CLASSES: usize = 3;
    const CHANNELS: usize = CLASSES + BOX_SIDES;
    const COLUMNS: usize = 6;

    /// The definition: the sum over every sequence of classes that collapses to the labels.
    fn plain(text: &Transcript, outputs: &[f64]) -> f64 {
        let path_probability = |path: usize| {
            let (mut spelt, mut last, mut probability) = (Vec::new(), BLANK, 1.0);
            for (column, outputs) in outputs.chunks(CHANNELS).enumerate() {
                let class = path / CLASSES.pow(column as u32) % CLASSES;
                let total: f64 = outputs[..CLASSES].iter().map(|logit| logit.exp()).sum();
                probability *= outputs[class].exp() / total;
                if class != BLANK && class != last {
                    spelt.push(class as u32);
                }
                last = class;
                let truth = (class != BLANK).then(|| text.boxes.get(spelt.len() - 1)).flatten();
                for (side, &truth) in truth.into_iter().flatten().enumerate() {
                    let origin = if side % 2 == 0 { column as f64 + 0.5 } else { 0.0 };
                    let error = outputs[CLASSES + side] + origin - f64::from(truth);
                    probability *=
                        if truth.is_nan() { 1.0 } else { (-BOX_COST * huber(error)).exp() };
                }
            }
            if spelt == text.labels { probability } else { 0.0 }
        };
        -(0..CLASSES.pow(COLUMNS as u32)).map(path_probability).sum::<f64>().ln()
    }

    #[test]
    fn loss_and_gradient_match_the_sum_over_all_paths() {
        let mut random = Random::new(3, 0);
        let boxes = [[0.2, -1.0, 2.0, 1.0], [f32::NAN; 4], [3.5, -2.0, 5.5, 0.3]];
        for labels in [&[][..], &[2], &[1, 1], &[1, 2, 1], &[2, 2, 2]] {
            let text = Transcript { labels, boxes: &boxes[..labels.len()] };
            let outputs: Vec<f32> =
                (0..COLUMNS * CHANNELS).map(|_| random.normal() as f32).collect();
            let wide: Vec<f64> = outputs.iter().map(|&output| output.into()).collect();
            let mut deltas = vec![0.0; outputs.len()];
            let loss = text.loss(&outputs, CHANNELS, &mut deltas);
            assert!((loss - plain(&text, &wide)).abs() < 1e-5, "{labels:?}");
            for (n, &delta) in deltas.iter().enumerate() {
                let at = |step: f64| {
                    let mut moved = wide.clone();
                    moved[n] += step;
                    plain(&text, &moved)
                };
                let measured = (at(1e-6) - at(-1e-6)) / 2e-6;
                assert!((measured - f64::from(delta)).abs() < 1e-5, "{labels:?}, output {n}");
            }
        }
    }

    #[test]
    fn a_repeated_label_needs_a_column_between() {
        let text = Transcript { labels: &[1, 1], boxes: &[[f32::NAN; 4]; 2] };
        assert!(text.check(Size(1, 2), CHANNELS).is_err());
        assert!(text.check(Size(1, 3), CHANNELS).is_ok());
    }
}
