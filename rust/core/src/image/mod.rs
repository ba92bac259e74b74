//! Operations on the image of one character.
//!
//! A *grey* image is as it came. An *ink* image has strokes from 1 to 255 on a ground of 0.

mod components;
mod distort;
mod glyph;
mod ink;
mod lighting;
mod morphology;
mod normalise;
mod plane;
mod scale;
mod smooth;
mod thin;
mod threshold;

use rayon::prelude::*;
use serde::Deserialize;

pub use components::{Component, Run, components};
pub use distort::{check_strength, distort};
pub use glyph::Glyph;
pub use ink::{Polarity, find_ink, polarity};
pub use morphology::{Reach, dilate, erode};
pub use normalise::{SIDE, Slant, normalise};
pub use plane::{Bounds, Plane, View};
pub use scale::{halve, interpolate, resize};
pub use smooth::Smoothing;
pub use thin::Thinning;
pub use threshold::{Histogram, Threshold};

use crate::error::require;
use crate::random::Random;
use crate::{Cancel, Result};

/// The longest side of an image that an operation is asked to make.
const MAX_SIDE: usize = 4096;

/// What can be done to each image of a batch. Masks come out as 0 and 1.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub enum Operation {
    Smooth { method: Smoothing },
    Threshold { method: Threshold },
    Ink { polarity: Option<Polarity> },
    Crop,
    Scale { width: usize, height: usize },
    Normalise,
    Thin { method: Thinning },
    Skeleton,
    Distort { strength: f64, seed: u64 },
}

impl Operation {
    pub fn apply_to_all(self, images: &[View], cancel: &Cancel) -> Result<Vec<Plane<u8>>> {
        match self {
            Self::Scale { width, height } => {
                let sides = 1..=MAX_SIDE;
                require!(
                    sides.contains(&width) && sides.contains(&height),
                    "width and height must lie between 1 and {MAX_SIDE}"
                );
            }
            Self::Threshold { method } => method.check()?,
            Self::Distort { strength, .. } => check_strength(strength)?,
            _ => {}
        }
        let apply = |(index, view): (usize, &View)| {
            cancel.check().map(|()| self.apply(&view.to_plane(), index))
        };
        images.par_iter().enumerate().map(apply).collect()
    }

    fn apply(self, image: &Plane<u8>, index: usize) -> Plane<u8> {
        match self {
            Self::Smooth { method } => method.apply(image),
            Self::Threshold { method } => method.apply(image),
            Self::Ink { polarity } => find_ink(image, polarity),
            Self::Crop => image.crop(image.ink_bounds().unwrap_or(image.bounds())),
            Self::Scale { width, height } => resize(&image.to_unit(), width, height).to_bytes(),
            Self::Normalise => normalise(&Glyph::new(image).ink, Slant::Removed).to_bytes(),
            Self::Thin { method } => method.apply(image),
            Self::Skeleton => crate::features::skeleton(&Glyph::new(image)),
            Self::Distort { strength, seed } => {
                distort(&image.to_unit(), 0, strength, &mut Random::new(seed, index as u64))
                    .to_bytes()
            }
        }
    }
}
