//! The numbers that describe a character to a classifier.

mod direction;
mod structural;
mod wavelet;

use std::cell::LazyCell;

use rayon::prelude::*;
use serde::Deserialize;

pub use structural::{crossing_lines, skeleton};

use crate::error::require;
use crate::image::{
    Glyph, Plane, Polarity, SIDE, Slant, Smoothing, Threshold, View, check_strength, find_ink,
    normalise, resize,
};
use crate::random::Random;
use crate::{Cancel, Result};

const MAX_GRID_SIDE: usize = 256;
/// Smaller characters all count as this size: a dot is a dot, however large its paper.
const MIN_SIZE: f32 = 0.15;
/// Lets one number be heard among hundreds.
const SIZE_GAIN: f32 = 4.0;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Feature {
    Direction,
    Pixels,
    Structural,
    Wavelet,
    Size,
    /// The normalised ink itself, from which a network takes the learned features.
    Picture,
}

/// How an image becomes features.
#[derive(Clone, Debug, Deserialize)]
pub struct Preparation {
    features: Vec<Feature>,
    /// The width and height of `pixels`.
    grid: (usize, usize),
    smooth: Option<Smoothing>,
    threshold: Option<Threshold>,
    polarity: Option<Polarity>,
}

/// How many rows to make of each image: first as it is, then distorted.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Copies {
    clean: usize,
    distorted: usize,
    strength: f64,
    seed: u64,
}

impl Copies {
    pub const ONE: Self = Self { clean: 1, distorted: 0, strength: 0.0, seed: 0 };
}

impl Preparation {
    pub fn width(&self) -> usize {
        let width = |feature: &Feature| match feature {
            Feature::Direction => direction::COUNT,
            Feature::Pixels => self.grid.0 * self.grid.1,
            Feature::Structural => structural::COUNT,
            Feature::Wavelet => wavelet::COUNT,
            Feature::Size => 1,
            Feature::Picture => SIDE * SIDE,
        };
        self.features.iter().map(width).sum()
    }

    /// The rows of each image together, and whether each image was blank.
    pub fn extract(
        &self,
        images: &[View],
        copies: Copies,
        cancel: &Cancel,
    ) -> Result<(Vec<f32>, Vec<bool>)> {
        self.check()?;
        check_strength(copies.strength)?;
        let (width, each) = (self.width(), copies.clean.saturating_add(copies.distorted));
        let total = width.saturating_mul(each).saturating_mul(images.len());
        require!(
            each > 0 && Vec::<f32>::new().try_reserve_exact(total).is_ok(),
            "{each} copies of {} images do not fit in memory",
            images.len()
        );
        let mut rows = vec![0.0; total];
        let describe = |(index, (rows, view)): (usize, (&mut [f32], &View))| {
            let glyph = Glyph::new(&self.ink(&view.to_plane()));
            let (clean, distorted) = rows.split_at_mut(copies.clean * width);
            clean.chunks_mut(width).for_each(|row| self.measure(&glyph, row));
            let mut random = Random::new(copies.seed, index as u64);
            for row in distorted.chunks_mut(width) {
                cancel.check()?;
                self.measure(&glyph.distorted(copies.strength, &mut random), row);
            }
            cancel.check().map(|()| glyph.size == 0.0)
        };
        let blank = rows
            .par_chunks_mut(each.saturating_mul(width))
            .zip(images)
            .enumerate()
            .map(describe)
            .collect::<Result<_>>()?;
        Ok((rows, blank))
    }

    fn check(&self) -> Result<()> {
        let sides = 1..=MAX_GRID_SIDE;
        require!(!self.features.is_empty(), "name at least one feature");
        require!(
            sides.contains(&self.grid.0) && sides.contains(&self.grid.1),
            "the sides of the grid must lie between 1 and {MAX_GRID_SIDE}"
        );
        self.threshold.map_or(Ok(()), Threshold::check)
    }

    fn ink(&self, grey: &Plane<u8>) -> Plane<u8> {
        let mut ink = find_ink(grey, self.polarity);
        if let Some(smoothing) = self.smooth {
            ink = smoothing.apply(&ink);
        }
        // Thresholds expect dark strokes on white paper.
        match self.threshold.filter(|_| ink.ink_bounds().is_some()) {
            Some(threshold) => {
                threshold.apply(&ink.map(|level| !level)).map(|paper| 255 * (1 - paper))
            }
            None => ink,
        }
    }

    fn measure(&self, glyph: &Glyph, mut row: &mut [f32]) {
        let normalised = LazyCell::new(|| normalise(&glyph.ink, Slant::Removed));
        let mut write = |values: &[f32]| {
            row.split_off_mut(..values.len())
                .expect("the row is as wide as its features")
                .copy_from_slice(values);
        };
        for feature in &self.features {
            match feature {
                Feature::Direction => write(&direction::measure(&normalised)),
                Feature::Pixels => {
                    write(&resize(&glyph.trimmed(), self.grid.0, self.grid.1).pixels)
                }
                Feature::Structural => write(&structural::measure(&skeleton(glyph))),
                Feature::Picture => write(&normalise(&glyph.ink, Slant::Kept).pixels),
                Feature::Wavelet => write(&wavelet::low_band(&normalised).pixels),
                Feature::Size => write(&[SIZE_GAIN * glyph.size.clamp(MIN_SIZE, 1.0).ln()]),
            }
        }
    }
}
