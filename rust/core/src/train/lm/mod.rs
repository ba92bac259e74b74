//! The parts of a Levenberg-Marquardt step, which never forms the Jacobian J.
//!
//! A weight's column of J is a unit's sensitivity times one input of its layer. So every entry of
//! J'J is a sum over samples of (a product of two sensitivities) times (a product of two inputs):
//!
//! - `factors` computes both kinds of product for a block of samples;
//! - `curvature` multiplies them into J'J, without the entries that symmetry repeats;
//! - `system` damps J'J and solves it, eliminating the output weights first;
//! - `basis` shrinks the first layer when there are fewer samples than inputs;
//! - `shallow` does all this more quickly for one hidden layer, many outputs and few samples;
//! - `damping` looks for the mu at which the step helps.

mod basis;
mod curvature;
mod damping;
mod entries;
mod factors;
mod layout;
mod shallow;
mod system;

pub use damping::Damping;
pub use system::System;

use super::Performance;
use super::dense::DenseObjective;
use crate::Result;
use crate::error::require;

/// The normal equations at some weights.
pub trait Equations: Send {
    /// Moves to these weights. Every later step reuses what it computes.
    fn linearise(&mut self, weights: &[f64]) -> Result<()>;

    /// Solves `(J'J + (decay + mu) I) step = downhill - decay * weights`, where `downhill` is J'e.
    /// A matrix that is singular to working precision gives no step.
    fn step(
        &mut self,
        downhill: &[f64],
        weights: &[f64],
        decay: f64,
        mu: f64,
    ) -> Result<Option<Vec<f64>>>;
}

/// In the form that is quickest for this network and so many samples.
pub fn equations<'a>(
    objective: &DenseObjective<'a, f64>,
    free_memory: fn() -> u64,
) -> Result<Box<dyn Equations + 'a>> {
    require!(
        objective.loss.performance != Performance::Sae,
        "Levenberg-Marquardt needs a smooth error: mse, sse or crossentropy"
    );
    Ok(match shallow::Shallow::new(objective) {
        Some(shallow) => Box::new(shallow),
        None => Box::new(System::new(objective, free_memory)?),
    })
}
