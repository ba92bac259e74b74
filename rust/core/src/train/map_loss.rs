//! A loss with a target for each pixel and channel of the output.

use serde::Deserialize;

use super::Target;
use crate::Result;
use crate::error::require;
use crate::net::conv::Size;

/// How one channel is judged, with the weight of its loss.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "kind", content = "weight", rename_all = "lowercase")]
pub enum ChannelLoss {
    /// The output is a logit, and the target a probability.
    Logistic(f32),
    /// The log of the hyperbolic cosine of five times the error, over five: square, then straight.
    Distance(f32),
}

pub struct MapTarget<'a> {
    /// Laid out as the outputs are. NaN where any output will do.
    pub values: &'a [f32],
    pub channels: &'a [ChannelLoss],
}

impl Target for MapTarget<'_> {
    fn check(&self, size: Size, channels: usize) -> Result<()> {
        require!(
            self.channels.len() == channels && self.values.len() == size.area() * channels,
            "each output needs a target, and each channel a loss"
        );
        Ok(())
    }

    fn loss(&self, outputs: &[f32], _: usize, deltas: &mut [f32]) -> f64 {
        let pairs = outputs.iter().zip(self.values).zip(self.channels.iter().cycle());
        let mut total = 0.0;
        for (((&output, &target), kind), delta) in pairs.zip(deltas) {
            if target.is_nan() {
                continue;
            }
            let (weight, (loss, slope)) = match *kind {
                ChannelLoss::Logistic(weight) => (weight, logistic(output, target)),
                ChannelLoss::Distance(weight) => {
                    let (loss, slope) = logistic(10.0 * (output - target), 0.5);
                    (weight, ((loss - std::f32::consts::LN_2) / 5.0, 2.0 * slope))
                }
            };
            total += f64::from(weight * loss);
            *delta = weight * slope;
        }
        total
    }
}

/// The cross-entropy of a logit, and its derivative.
fn logistic(logit: f32, target: f32) -> (f32, f32) {
    let small = (-logit.abs()).max(-30.0).exp();
    let probability = if logit > 0.0 { 1.0 } else { small } / (1.0 + small);
    (logit.max(0.0) - logit * target + (1.0 + small).ln(), probability - target)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn losses_and_slopes_match_their_formulas() {
        let channels = [ChannelLoss::Logistic(2.0), ChannelLoss::Distance(3.0)];
        let target = MapTarget { values: &[0.25, 1.0, f32::NAN, f32::NAN], channels: &channels };
        let mut deltas = [0.0; 4];
        let loss = target.loss(&[-0.7, 1.1, 5.0, 5.0], 2, &mut deltas);
        let p = 1.0 / (1.0 + 0.7f64.exp());
        let expected = -2.0 * (0.25 * p.ln() + 0.75 * (1.0 - p).ln()) + 0.6 * 0.5f64.cosh().ln();
        assert!((loss - expected).abs() < 1e-5);
        let slopes = [2.0 * (p - 0.25), 3.0 * 0.5f64.tanh(), 0.0, 0.0];
        assert!(deltas.iter().zip(slopes).all(|(&a, b)| (f64::from(a) - b).abs() < 1e-5));
    }
}
