//! Training. The driver owns the epochs; a solver supplies one step.

mod conv;
mod ctc;
mod dense;
mod driver;
mod lm;
mod loss;
mod map_loss;
mod objective;
mod record;
mod ridge;
mod solvers;

pub use conv::{Target, train_conv};
pub use ctc::{BLANK, BOX_SIDES, Transcript};
pub use dense::Samples;
pub use driver::{Stopping, train};
pub use loss::{Loss, Performance};
pub use map_loss::{ChannelLoss, MapTarget};
pub use record::{Epoch, Record, Stop};
pub use ridge::ridge;
pub use solvers::{AdamWParameters, Method, Moments};

use crate::Cancel;
use crate::net::dense::Topology;

/// What is to be minimised, and the means at hand.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub topology: &'a Topology,
    pub loss: &'a Loss,
    pub training: TrainingSet<'a>,
    pub validation: Option<Samples<'a, f64>>,
    /// Asked for the bytes still free before a large allocation.
    pub free_memory: fn() -> u64,
    pub cancel: &'a Cancel,
}

/// The training samples, in the precision that the solver works in.
#[derive(Clone, Copy)]
pub enum TrainingSet<'a> {
    Double(Samples<'a, f64>),
    Single(Samples<'a, f32>),
}
