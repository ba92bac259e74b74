use serde::Serialize;

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stop {
    Goal,
    Epochs,
    Time,
    Gradient,
    Mu,
    Validation,
}

/// How things stood after some number of steps.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Epoch {
    pub epoch: usize,
    /// The error on the training samples, without the weight decay.
    pub performance: f64,
    /// The length of the gradient, for solvers that have one.
    pub gradient: Option<f64>,
    pub mu: Option<f64>,
    pub lr: Option<f64>,
    pub validation: Option<f64>,
    /// The performance plus the weight decay, for solvers that lower just that.
    pub objective: Option<f64>,
    /// How many weights the data determines, by the estimate of `trainbr`.
    pub effective_weights: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Record {
    /// From epoch 0, the initial weights.
    pub epochs: Vec<Epoch>,
    pub stop: Stop,
    pub best_epoch: usize,
    /// The weights of the best epoch.
    pub weights: Vec<f64>,
}
