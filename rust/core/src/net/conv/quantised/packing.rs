//! Rounds a layer's weights, and lays them out in the order in which they are multiplied.
//!
//! AVX2 multiplies bytes in pairs, and gives 16 bits for each pair. Widening every result to 32
//! bits would cost as much as the multiplication, so a [`Run`] first adds its results in two 16-bit
//! sums for each unit: one of the even pairs, one of the odd. The weights of each sum are rounded
//! as finely as they can be if no input is to overflow it, which leaves them about 7 bits. Widening
//! is itself a multiplication, so it brings the sums to their unit's one scale at no cost.

use std::array::from_fn;
use std::ops::Range;

use crate::simd::vectorised;

/// The units whose sums are made together: 16 sums of 32 bits fill an AVX-512 register.
pub const PANEL: usize = 16;
/// The inputs that one 32-bit lane multiplies at once, as two pairs.
pub const QUAD: usize = 4;
/// The quads of a run. More would be a little faster, and make the weights coarser.
pub const STEPS: usize = 8;
/// The inputs of a run.
pub const RUN: usize = STEPS * QUAD;
/// Taken off each input, so that a sum has as much room below 0 as above.
pub const MIDDLE: u8 = 128;

/// Bounds the magnitudes of a pair of weights: 255 * 128 fits 16 bits, and rounding may add 1.
const PAIR_LIMIT: f32 = 127.0;
/// Bounds the magnitudes of the weights in a 16-bit sum: 128 * 255 fits, and rounding may add 1 to
/// each pair.
const SUM_LIMIT: f32 = (255 - STEPS) as f32;
/// Bounds the runs times their largest multiplier: a run gives under 2^17, and a sum has 31 bits.
pub const MAX_RUNS: usize = 1 << 14;

/// The weights of a panel of units for [`RUN`] inputs that lie side by side.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Run {
    /// What each 16-bit sum starts from: its weights times `-MIDDLE`.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    pub starts: [[i16; 2]; PANEL],
    pub steps: [[[i8; QUAD]; PANEL]; STEPS],
    /// What each 16-bit sum is multiplied by when it is widened.
    pub multipliers: [[i16; 2]; PANEL],
}

pub struct BytePanel {
    pub runs: Vec<Run>,
    /// Each unit's weights times [`MIDDLE`], which gives back what the runs take off.
    pub starts: [i32; PANEL],
    /// What a weight of 1 stands for in each unit.
    pub scales: [f32; PANEL],
}

/// For each input, the weights of the panel that begins at unit `first`. Missing units have zeros.
pub fn float_panel(kernel: &[f32], units: usize, first: usize) -> Vec<[f32; PANEL]> {
    let padded = |rest: &[f32]| match rest.first_chunk() {
        Some(&whole) => whole,
        None => from_fn(|unit| rest.get(unit).copied().unwrap_or(0.0)),
    };
    kernel.chunks_exact(units).map(|weights| padded(&weights[first..])).collect()
}

impl BytePanel {
    /// `runs` has the inputs of each run. A short one is filled with weights of 0.
    pub fn new(weights: &[[f32; PANEL]], runs: &[Range<usize>]) -> Self {
        let largest_multiplier = (MAX_RUNS / runs.len()) as f32;
        let mut panel =
            Self { runs: Vec::with_capacity(runs.len()), starts: [0; PANEL], scales: [0.0; PANEL] };
        vectorised! {
            let mut finest = Vec::with_capacity(runs.len());
            for inputs in runs {
                let [even, odd] = finest_scales(&weights[inputs.clone()]);
                for unit in 0..PANEL {
                    panel.scales[unit] = panel.scales[unit].max(even[unit].max(odd[unit]) / largest_multiplier);
                }
                finest.push([even, odd]);
            }
            for (inputs, mut multipliers) in runs.iter().zip(finest) {
                for multipliers in &mut multipliers {
                    for (multiplier, scale) in multipliers.iter_mut().zip(panel.scales) {
                        *multiplier = (*multiplier * reciprocal(scale)).ceil().clamp(1.0, largest_multiplier);
                    }
                }
                panel.push(&weights[inputs.clone()], &multipliers);
            }
        }
        panel
    }

    #[inline(always)]
    fn push(&mut self, weights: &[[f32; PANEL]], multipliers: &[[f32; PANEL]; 2]) {
        let mut factors = *multipliers;
        for factors in &mut factors {
            for (factor, scale) in factors.iter_mut().zip(self.scales) {
                *factor = reciprocal(*factor * scale);
            }
        }
        let (mut steps, mut totals) = ([[0_u32; PANEL]; STEPS], [[0; PANEL]; 2]);
        for (input, weights) in weights.iter().enumerate() {
            let (step, byte) = (input / QUAD, input % QUAD);
            for unit in 0..PANEL {
                let weight = nearest_byte(weights[unit] * factors[byte / 2][unit]);
                steps[step][unit] |= u32::from(weight) << (8 * byte);
                totals[byte / 2][unit] += i32::from(weight.cast_signed()) * i32::from(MIDDLE);
            }
        }
        let run = Run {
            starts: from_fn(|unit| from_fn(|sum| -totals[sum][unit] as i16)),
            steps: pulp::cast(steps.map(|step| step.map(u32::to_le))),
            multipliers: from_fn(|unit| from_fn(|sum| multipliers[sum][unit] as i16)),
        };
        for (unit, [even, odd]) in run.multipliers.into_iter().enumerate() {
            self.starts[unit] +=
                totals[0][unit] * i32::from(even) + totals[1][unit] * i32::from(odd);
        }
        self.runs.push(run);
    }
}

/// For each 16-bit sum of a run, the least scale at which its weights keep to both limits.
#[inline(always)]
fn finest_scales(weights: &[[f32; PANEL]]) -> [[f32; PANEL]; 2] {
    let (mut scales, mut sums) = ([[0.0_f32; PANEL]; 2], [[0.0; PANEL]; 2]);
    for (index, pair) in weights.chunks(2).enumerate() {
        let (first, second) = (pair[0], pair.get(1).unwrap_or(&[0.0; PANEL]));
        let (scales, sums) = (&mut scales[index % 2], &mut sums[index % 2]);
        for unit in 0..PANEL {
            let magnitude = first[unit].abs() + second[unit].abs();
            sums[unit] += magnitude;
            let least = (magnitude * PAIR_LIMIT.recip()).max(sums[unit] * SUM_LIMIT.recip());
            scales[unit] = scales[unit].max(least);
        }
    }
    scales
}

/// Finite even for a scale of 0, which a silent unit or a blank image has.
#[inline(always)]
pub fn reciprocal(scale: f32) -> f32 {
    scale.max(f32::MIN_POSITIVE).recip()
}

/// The low byte of the nearest integer. Unlike `as`, which saturates, this is vectorised.
#[inline(always)]
pub fn nearest_byte(value: f32) -> u8 {
    /// Floats near this one are 1 apart, so the last bits of a sum with it are an integer's.
    const SHIFT: f32 = (3 << 22) as f32;
    (value + SHIFT).to_bits() as u8
}
