//! Convolutional networks on grey images of any size.
//!
//! A batch is the pixels of its images, one image after another, with the channels of a pixel side
//! by side. A convolution is then one product with a matrix that has a column for each pixel.

mod architecture;
mod pass;
mod patches;
mod quantised;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

pub use architecture::{Architecture, Convolution, Size};
pub(crate) use pass::Pass;
pub use quantised::QuantisedNetwork;

use crate::{Cancel, Real, Result};

/// Small images go through the network together, until they have this many pixels.
const GROUP_PIXELS: usize = 1 << 15;

/// A network's input: one channel, row after row.
#[derive(Clone, Copy)]
pub struct Image<'a, T> {
    pub size: Size,
    pub pixels: &'a [T],
}

/// A network's output for one image.
#[derive(Clone, Debug)]
pub struct Maps<T> {
    pub size: Size,
    pub values: Vec<T>,
}

pub fn predict<T: Real>(
    architecture: &Architecture,
    weights: &[T],
    images: &[Image<T>],
    cancel: &Cancel,
) -> Result<Vec<Maps<T>>> {
    architecture.check(weights.len(), images)?;
    let outputs = groups(images).collect::<Vec<_>>().into_par_iter().map_init(
        || Pass::new(architecture),
        |pass, group| {
            cancel.check()?;
            pass.forward(weights, group);
            Ok(pass
                .outputs()
                .map(|(size, values)| Maps { size, values: values.to_vec() })
                .collect())
        },
    );
    Ok(outputs.collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten().collect())
}

/// The images that go through the network together.
fn groups<'a, T>(images: &'a [Image<'a, T>]) -> impl Iterator<Item = &'a [Image<'a, T>]> {
    let mut gathered = 0;
    images.split_inclusive(move |image| {
        gathered = if gathered >= GROUP_PIXELS { 0 } else { gathered } + image.pixels.len();
        gathered >= GROUP_PIXELS
    })
}
