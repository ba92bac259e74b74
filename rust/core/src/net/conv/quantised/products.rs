//! The inner loops: the sums of one panel of units at a few places.

#[cfg(target_arch = "aarch64")]
use pulp::aarch64::Neon;
#[cfg(target_arch = "x86_64")]
use pulp::x86::{V3, V4};
use pulp::{Arch, cast};

use super::packing::{BytePanel, MIDDLE, PANEL, QUAD, RUN, Run, STEPS};

/// The places whose sums are made together. They take 12 of AVX2's 16 registers.
pub const TILE: usize = 6;

/// A number for each unit of a panel, at each place of a tile.
pub type Sums<T> = [[T; PANEL]; TILE];
/// What a run reads at each place of a tile.
type Inputs<'a> = [&'a [[u8; QUAD]; STEPS]; TILE];

/// Where a tile reads in a padded canvas.
#[derive(Clone, Copy)]
pub struct Reads<'a, T> {
    pub canvas: &'a [T],
    /// The first value that each place reads.
    pub origins: &'a [usize; TILE],
    /// From there to each input (for floats) or run (for bytes), in rising order.
    pub offsets: &'a [usize],
}

impl<'a, T> Reads<'a, T> {
    /// All of one length, so that one check of bounds serves all the places.
    #[inline(always)]
    fn windows(self, width: usize) -> [&'a [T]; TILE] {
        let length = self.offsets[self.offsets.len() - 1] + width;
        let mut windows = [self.canvas; TILE];
        for (window, &origin) in windows.iter_mut().zip(self.origins) {
            *window = &self.canvas[origin..][..length];
        }
        windows
    }
}

#[inline(always)]
pub fn float_sums(panel: &[[f32; PANEL]], reads: Reads<f32>) -> Sums<f32> {
    let (windows, mut sums) = (reads.windows(1), [[0.0; PANEL]; TILE]);
    for (weights, &offset) in panel.iter().zip(reads.offsets) {
        for place in 0..TILE {
            let input = windows[place][offset];
            for unit in 0..PANEL {
                sums[place][unit] = weights[unit].mul_add(input, sums[place][unit]);
            }
        }
    }
    sums
}

pub fn byte_sums(arch: Arch, panel: &BytePanel, reads: Reads<u8>, sums: &mut Sums<i32>) {
    match arch {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(simd) => simd.vectorize(
            #[inline(always)]
            || add_runs(simd, panel, reads, sums),
        ),
        #[cfg(target_arch = "x86_64")]
        Arch::V3(simd) => simd.vectorize(
            #[inline(always)]
            || add_runs(simd, panel, reads, sums),
        ),
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(simd) => add_runs(simd, panel, reads, sums),
        _ => add_runs(Plain, panel, reads, sums),
    }
}

#[inline(always)]
fn add_runs(simd: impl Instructions, panel: &BytePanel, reads: Reads<u8>, sums: &mut Sums<i32>) {
    let windows = reads.windows(RUN);
    *sums = [panel.starts; TILE];
    for (run, &offset) in panel.runs.iter().zip(reads.offsets) {
        let mut inputs = [&[[0; QUAD]; STEPS]; TILE];
        for place in 0..TILE {
            inputs[place] = pulp::bytemuck::from_bytes(&windows[place][offset..][..RUN]);
        }
        simd.add_run(run, inputs, sums);
    }
}

trait Instructions: Copy {
    /// Adds each weight times its multiplier, times its input less [`MIDDLE`].
    fn add_run(self, run: &Run, inputs: Inputs, sums: &mut Sums<i32>);
}

#[derive(Clone, Copy)]
struct Plain;

impl Instructions for Plain {
    #[inline(always)]
    fn add_run(self, run: &Run, inputs: Inputs, sums: &mut Sums<i32>) {
        for (quads, sums) in inputs.into_iter().zip(sums) {
            let mut narrow = [[0; QUAD]; PANEL];
            for (quad, step) in quads.iter().zip(&run.steps) {
                let centred = [quad.map(|input| i16::from(input) - i16::from(MIDDLE)); PANEL];
                let terms = centred.as_flattened().iter().zip(step.as_flattened());
                for (sum, (input, &weight)) in narrow.as_flattened_mut().iter_mut().zip(terms) {
                    *sum += input * i16::from(weight);
                }
            }
            for ((sum, [a, b, c, d]), [even, odd]) in
                sums.iter_mut().zip(narrow).zip(run.multipliers)
            {
                *sum += i32::from(a + b) * i32::from(even) + i32::from(c + d) * i32::from(odd);
            }
        }
    }
}

/// AVX2 and AVX-512 differ only in how many registers a panel takes.
#[cfg(target_arch = "x86_64")]
macro_rules! x86_instructions {
    ($simd:ty, $registers:literal, $splat:ident, $pairs:ident, $add:ident, $widen:ident, $add_wide:ident) => {
        impl Instructions for $simd {
            #[inline(always)]
            fn add_run(self, run: &Run, inputs: Inputs, sums: &mut Sums<i32>) {
                let mut narrow: [[_; $registers]; TILE] = [cast(run.starts); TILE];
                for (index, &step) in run.steps.iter().enumerate() {
                    let weights: [_; $registers] = cast(step);
                    for (narrow, quads) in narrow.iter_mut().zip(inputs) {
                        let quad = cast(self.$splat(cast(quads[index])));
                        for (sum, weights) in narrow.iter_mut().zip(weights) {
                            *sum = self.$add(*sum, self.$pairs(quad, weights));
                        }
                    }
                }
                let multipliers: [_; $registers] = cast(run.multipliers);
                for (narrow, sums) in narrow.into_iter().zip(sums) {
                    let mut wide: [_; $registers] = cast(*sums);
                    for ((wide, narrow), multipliers) in
                        wide.iter_mut().zip(narrow).zip(multipliers)
                    {
                        *wide = self.$add_wide(*wide, self.$widen(narrow, multipliers));
                    }
                    *sums = cast(wide);
                }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
x86_instructions!(
    V3,
    2,
    splat_i32x8,
    multiply_saturating_add_adjacent_i8x32,
    wrapping_add_i16x16,
    multiply_wrapping_add_adjacent_i16x16,
    wrapping_add_i32x8
);
#[cfg(target_arch = "x86_64")]
x86_instructions!(
    V4,
    1,
    splat_i32x16,
    multiply_saturating_add_adjacent_i8x64,
    wrapping_add_i16x32,
    multiply_wrapping_add_adjacent_i16x32,
    wrapping_add_i32x16
);

/// NEON multiplies signed bytes singly, so the halves of each pair are added last.
#[cfg(target_arch = "aarch64")]
impl Instructions for Neon {
    #[inline(always)]
    fn add_run(self, run: &Run, inputs: Inputs, sums: &mut Sums<i32>) {
        let neon = self.neon;
        for (quads, sums) in inputs.into_iter().zip(sums) {
            let mut narrow = [[neon.vdupq_n_s16(0); 2]; PANEL / 4];
            for (&quad, &step) in quads.iter().zip(&run.steps) {
                let centred = cast(
                    neon.veorq_u8(cast(neon.vdupq_n_u32(cast(quad))), neon.vdupq_n_u8(MIDDLE)),
                );
                for ([low, high], weights) in narrow.iter_mut().zip(cast::<_, [_; PANEL / 4]>(step))
                {
                    *low =
                        neon.vmlal_s8(*low, neon.vget_low_s8(weights), neon.vget_low_s8(centred));
                    *high = neon.vmlal_high_s8(*high, weights, centred);
                }
            }
            let multipliers: [_; PANEL / 4] = cast(run.multipliers);
            for (([low, high], by), sums) in
                narrow.into_iter().zip(multipliers).zip(sums.as_chunks_mut::<4>().0)
            {
                let narrow = neon.vpaddq_s16(low, high);
                let low = neon.vmull_s16(neon.vget_low_s16(narrow), neon.vget_low_s16(by));
                let wide = neon.vpaddq_s32(low, neon.vmull_high_s16(narrow, by));
                *sums = cast(neon.vaddq_s32(cast(*sums), wide));
            }
        }
    }
}
