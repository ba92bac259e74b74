//! The solvers, one to a file.

mod adamw;
mod adaptive;
mod bayesian;
mod conjugate;
mod descent;
mod genetic;
mod incremental;
mod levenberg;
mod muon;
mod resilient;

use serde::Deserialize;

pub(super) use self::adamw::AdamW;
pub use self::adamw::{Moments, Parameters as AdamWParameters};
use self::adaptive::Adaptive;
use self::bayesian::Bayesian;
use self::conjugate::Conjugate;
use self::descent::Descent;
use self::genetic::Genetic;
use self::incremental::Incremental;
use self::levenberg::Levenberg;
pub(super) use self::muon::Matrix;
use self::resilient::Resilient;
use super::dense::{DenseObjective, Point};
use super::lm::Damping;
use super::{Epoch, Problem, TrainingSet};
use crate::error::require;
use crate::linalg::norm;
use crate::net::dense::{Topology, Transfer};
use crate::{Error, Result};

/// One way of taking a step. The driver does the rest.
pub trait Solver {
    /// Moves from `epoch` to the next.
    fn step(&mut self, epoch: usize) -> Result<()>;

    fn weights(&self) -> &[f64];

    fn status(&self) -> Epoch;

    /// What ranks this epoch against others, lowest first. Without it, the latest is the best.
    fn value(&self) -> Option<f64>;

    /// True when no damping gives a step that helps.
    fn is_stuck(&self) -> bool {
        false
    }
}

/// A solver's name and its own parameters.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "solver", rename_all = "lowercase")]
pub enum Method {
    #[serde(alias = "traingd")]
    Traingdm(descent::Parameters),
    #[serde(alias = "traingda")]
    Traingdx(adaptive::Parameters),
    Trainrp(resilient::Parameters),
    Trainscg(conjugate::Parameters),
    Trainlm(Damping),
    Trainbr(Damping),
    Sgd(incremental::Parameters),
    Adamw(adamw::Parameters),
    Genetic(genetic::Parameters),
}

impl Method {
    pub(super) fn start<'a>(
        &self,
        problem: &Problem<'a>,
        weights: Vec<f64>,
        epochs: usize,
    ) -> Result<Box<dyn Solver + 'a>> {
        if !matches!(self, Self::Genetic(_)) {
            require_slopes(problem.topology)?;
        }
        let double = || match problem.training {
            TrainingSet::Double(samples) => DenseObjective::new(problem, samples),
            TrainingSet::Single(_) => Err(Error::Invalid("this solver takes float64".into())),
        };
        let single = || match problem.training {
            TrainingSet::Single(samples) => DenseObjective::new(problem, samples),
            TrainingSet::Double(_) => Err(Error::Invalid("this solver takes float32".into())),
        };
        let memory = problem.free_memory;
        Ok(match *self {
            Self::Traingdm(set) => Box::new(Descent::new(double()?, weights, set, epochs)?),
            Self::Traingdx(set) => Box::new(Adaptive::new(double()?, weights, set)?),
            Self::Trainrp(set) => Box::new(Resilient::new(double()?, weights, set)?),
            Self::Trainscg(set) => Box::new(Conjugate::new(double()?, weights, set)?),
            Self::Trainlm(set) => Box::new(Levenberg::new(double()?, weights, set, memory)?),
            Self::Trainbr(set) => Box::new(Bayesian::new(double()?, weights, set, memory)?),
            Self::Sgd(set) => Box::new(Incremental::new(double()?, weights, set, epochs)?),
            Self::Adamw(set) => {
                Box::new(AdamW::new(single()?, weights, set, epochs, Moments::default())?)
            }
            Self::Genetic(set) => Box::new(Genetic::new(double()?, weights, set, memory)?),
        })
    }
}

fn require_slopes(topology: &Topology) -> Result<()> {
    for (index, layer) in topology.layers().iter().enumerate() {
        require!(
            !matches!(layer.transfer, Transfer::Hardlim | Transfer::Hardlims),
            "layer {index} is {}, a step with no slope, so no gradient passes through it; \
             use logsig or tansig there, or the solver genetic",
            format!("{:?}", layer.transfer).to_lowercase()
        );
    }
    Ok(())
}

impl Point {
    fn status(&self) -> Epoch {
        let gradient = Some(norm(&self.gradient));
        Epoch {
            performance: self.performance,
            objective: Some(self.value),
            gradient,
            ..Epoch::default()
        }
    }
}
