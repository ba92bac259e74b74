//! Inference in 8 bits.
//!
//! Weights are rounded once, with a scale for each unit. A layer's input is rounded when it is
//! read, with a scale for each image that takes its largest value to 255, so nothing is calibrated
//! and nothing is clipped. Sums of integers are exact, and floats are always added in one order:
//! an image's outputs are the same on any processor, on any number of threads and in any batch.

mod canvas;
mod layer;
mod packing;
mod products;
#[cfg(test)]
mod tests;

use std::mem::take;
use std::sync::Mutex;

use rayon::prelude::*;

use super::{Architecture, Image, Maps, groups};
use crate::{Cancel, Result};
use canvas::Canvas;
use layer::{Layer, Padded};

pub struct QuantisedNetwork {
    architecture: Architecture,
    layers: Vec<Layer>,
    /// Kept between calls: fresh memory would add a fifth to the time of a large image.
    /// Nothing waits for the lock, since a forked process may inherit it held.
    idle: Mutex<Vec<Buffers>>,
}

/// Memory that one group of images leaves to the next.
#[derive(Default)]
struct Buffers {
    padded: Padded,
    spare: Vec<Canvas>,
}

impl QuantisedNetwork {
    pub fn new(architecture: Architecture, weights: &[f32]) -> Result<Self> {
        architecture.check::<f32>(weights.len(), &[])?;
        let indices = (0..architecture.layers().len()).into_par_iter();
        let layers = indices.map(|index| Layer::new(&architecture, index, weights)).collect();
        Ok(Self { architecture, layers, idle: Mutex::default() })
    }

    pub fn architecture(&self) -> &Architecture {
        &self.architecture
    }

    pub fn predict(&self, images: &[Image<f32>], cancel: &Cancel) -> Result<Vec<Maps<f32>>> {
        self.architecture.check(self.architecture.weight_count(), images)?;
        let groups = images.chunk_by(|a, b| a.size.0 == b.size.0).flat_map(groups);
        let mut outputs: Vec<_> = groups.map(|group| (group, Vec::new())).collect();
        // A bridge gives a thread one group at a time, even while it waits for help with a layer.
        outputs.iter_mut().par_bridge().try_for_each(|(group, maps)| {
            cancel.check()?;
            let idle = self.idle.try_lock().ok().and_then(|mut idle| idle.pop());
            let mut buffers = idle.unwrap_or_default();
            *maps = self.forward(group, &mut buffers);
            if let Ok(mut idle) = self.idle.try_lock() {
                idle.push(buffers);
            }
            Result::Ok(())
        })?;
        Ok(outputs.into_iter().flat_map(|(_, maps)| maps).collect())
    }

    /// Takes images of one height through the layers.
    fn forward(&self, images: &[Image<f32>], buffers: &mut Buffers) -> Vec<Maps<f32>> {
        let Buffers { padded, spare } = buffers;
        let shapes = self.architecture.layers();
        let is_added = |signal| shapes.iter().any(|shape| shape.skip == Some(signal));
        let mut signal = spare.pop().unwrap_or_default();
        signal.join(images);
        let mut kept = Vec::new();
        for (index, layer) in self.layers.iter().enumerate() {
            layer.read(&signal, padded);
            kept.push(Canvas::default());
            if is_added(index) {
                kept[index] = take(&mut signal);
                signal = spare.pop().unwrap_or_default();
            }
            layer.apply(padded, shapes[index].skip.map(|skip| &kept[skip]), &mut signal);
        }
        let outputs = signal.split();
        // The next group takes them in the same order, so each has the size that it will need.
        spare.push(signal);
        let added = kept.into_iter().enumerate().filter(|&(signal, _)| is_added(signal));
        spare.extend(added.map(|(_, canvas)| canvas).rev());
        outputs
    }
}
