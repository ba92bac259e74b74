use serde::Deserialize;

use crate::Real;
use crate::simd::vectorised;

/// What a layer does to its net inputs, under MATLAB's names.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Transfer {
    Tansig,
    Logsig,
    Purelin,
    #[serde(alias = "relu")]
    Poslin,
    Softmax,
    Hardlim,
    Hardlims,
}

impl Transfer {
    /// Turns net inputs into outputs, for a batch of samples of `units` values each.
    pub fn apply<T: Real>(self, values: &mut [T], units: usize) {
        let [zero, one, two] = [0.0, 1.0, 2.0].map(T::of);
        vectorised! {
            match self {
                Self::Tansig => map(values, #[inline(always)] |x| two / (one + (-two * x).fast_exp()) - one),
                Self::Logsig => map(values, #[inline(always)] |x| one / (one + (-x).fast_exp())),
                Self::Purelin => {}
                Self::Poslin => map(values, |x| if x < zero { zero } else { x }),
                Self::Softmax => softmax(values, units),
                Self::Hardlim => map(values, |x| if x < zero { zero } else { one }),
                Self::Hardlims => map(values, |x| if x < zero { -one } else { one }),
            }
        }
    }

    /// Turns derivatives by a layer's outputs into derivatives by its net inputs.
    pub fn pull_back<T: Real>(self, derivatives: &mut [T], outputs: &[T], units: usize) {
        vectorised! {
            if self == Self::Softmax {
                for (by, outputs) in derivatives.chunks_mut(units).zip(outputs.chunks(units)) {
                    let mean: T = by.iter().zip(outputs).map(|(&d, &y)| d * y).sum();
                    by.iter_mut().zip(outputs).for_each(|(d, &y)| *d = y * (*d - mean));
                }
            } else if self == Self::Poslin {
                // On its own, this loop vectorises.
                derivatives.iter_mut().zip(outputs).for_each(|(d, &y)| *d *= Self::Poslin.slope(y));
            } else {
                derivatives.iter_mut().zip(outputs).for_each(|(d, &y)| *d *= self.slope(y));
            }
        }
    }

    /// The derivative of a unit's output by its own net input, given that output.
    #[inline(always)]
    pub fn slope<T: Real>(self, output: T) -> T {
        let (zero, one) = (T::of(0.0), T::of(1.0));
        match self {
            Self::Tansig => one - output * output,
            Self::Logsig | Self::Softmax => output * (one - output),
            Self::Purelin => one,
            Self::Poslin if output > zero => one,
            Self::Poslin | Self::Hardlim | Self::Hardlims => zero,
        }
    }
}

#[inline(always)]
fn map<T: Real>(values: &mut [T], function: impl Fn(T) -> T) {
    for value in values {
        *value = function(*value);
    }
}

/// In three sweeps, so that the exponentials run over one long vector.
#[inline(always)]
fn softmax<T: Real>(values: &mut [T], units: usize) {
    for sample in values.chunks_mut(units) {
        let largest = sample.iter().fold(sample[0], |most, &x| if x > most { x } else { most });
        map(sample, |x| x - largest);
    }
    map(values, T::fast_exp);
    for sample in values.chunks_mut(units) {
        let total: T = sample.iter().copied().sum();
        map(sample, |x| x / total);
    }
}
