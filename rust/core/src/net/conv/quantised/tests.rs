use std::array::from_fn;

use pulp::Arch;

use super::packing::{BytePanel, PANEL, QUAD, RUN};
use super::products::{Reads, TILE, byte_sums};
use crate::random::Random;

const RUNS: usize = 3;
const INPUTS: usize = RUNS * RUN;

/// The plain loops, the best instructions of this processor, and AVX2 if that is not the best.
fn instruction_sets() -> Vec<Arch> {
    let sets = [
        Some(Arch::Scalar),
        Some(Arch::new()),
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V3::try_new().map(Arch::V3),
    ];
    sets.into_iter().flatten().collect()
}

/// The first units meet each limit from each side; the others are as training leaves them.
fn weights(random: &mut Random) -> [[f32; PANEL]; INPUTS] {
    from_fn(|input| {
        from_fn(|unit| match unit {
            0 => 0.0,
            1 => 1.0,
            2 => -1.0,
            3 if input == 5 => 1.0,
            4 if input < 2 => 1.0,
            5 if input < 2 => -1.0,
            3..=5 => 0.0,
            _ => random.normal() as f32,
        })
    })
}

fn packed(weights: &[[f32; PANEL]]) -> BytePanel {
    BytePanel::new(weights, &from_fn::<_, RUNS, _>(|run| run * RUN..(run + 1) * RUN))
}

fn multiplier(panel: &BytePanel, input: usize, unit: usize) -> i32 {
    panel.runs[input / RUN].multipliers[unit][input % QUAD / 2].into()
}

fn rounded(panel: &BytePanel, input: usize, unit: usize) -> i32 {
    let byte = panel.runs[input / RUN].steps[input % RUN / QUAD][unit][input % QUAD];
    i32::from(byte) * multiplier(panel, input, unit)
}

#[test]
fn each_weight_is_rounded_to_its_nearest_step() {
    let weights = weights(&mut Random::new(0, 0));
    let panel = packed(&weights);
    for (input, weights) in weights.iter().enumerate() {
        for (unit, (weight, scale)) in weights.iter().zip(panel.scales).enumerate() {
            let step = scale * multiplier(&panel, input, unit) as f32;
            assert!((weight - scale * rounded(&panel, input, unit) as f32).abs() <= 0.5001 * step);
        }
    }
}

#[test]
fn every_instruction_set_gives_exact_sums_for_the_worst_inputs() {
    let mut random = Random::new(1, 0);
    for worst in (0..PANEL).cycle().take(10 * PANEL) {
        let panel = packed(&weights(&mut random));
        let inputs: [[u8; INPUTS]; TILE] = from_fn(|place| {
            from_fn(|input| match (place, rounded(&panel, input, worst) > 0) {
                (0, _) | (2, true) | (3, false) => u8::MAX,
                (1..=3, _) => 0,
                _ => (128.0 + 64.0 * random.normal()) as u8,
            })
        });
        let expected = inputs.map(|inputs| {
            from_fn(|unit| {
                let product = |n| rounded(&panel, n, unit) * i32::from(inputs[n]);
                (0..INPUTS).map(product).sum::<i32>()
            })
        });
        let reads = Reads {
            canvas: inputs.as_flattened(),
            origins: &from_fn(|place| place * INPUTS),
            offsets: &from_fn::<_, RUNS, _>(|run| run * RUN),
        };
        for arch in instruction_sets() {
            let mut sums = [[0; PANEL]; TILE];
            byte_sums(arch, &panel, reads, &mut sums);
            assert_eq!(sums, expected, "{arch:?}");
        }
    }
}
