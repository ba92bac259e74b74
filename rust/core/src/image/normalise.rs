//! Moment normalisation with slant removal (after Liu, Nakashima, Sako and Fujisawa, 2004).

use std::f32::consts::FRAC_PI_2;

use super::Plane;
use crate::simd::vectorised;

/// The side of a normalised image.
pub const SIDE: usize = 32;
/// A character is taken to be this many standard deviations wide and high.
const EXTENT: f32 = 4.2;
/// Beyond this a stroke is not slanted but lying down, like a dash.
const MAX_SLANT: f32 = 1.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slant {
    Removed,
    Kept,
}

/// The ink centred and of a standard size. A narrow shape is widened, but stays narrower.
pub fn normalise(ink: &Plane<f32>, slant: Slant) -> Plane<f32> {
    let ink = ink.padded(1);
    let Some(Moments { x, y, xx, xy, yy }) = Moments::of(&ink) else {
        return Plane::new(SIDE, SIDE);
    };
    let is_flat = yy < 0.08 * xx;
    let slant =
        if is_flat || slant == Slant::Kept { 0.0 } else { (xy / yy).clamp(-MAX_SLANT, MAX_SLANT) };
    let width = EXTENT * (xx - 2.0 * slant * xy + slant * slant * yy).max(PIXEL_VARIANCE).sqrt();
    let height = EXTENT * yy.sqrt();
    let step = |own: f32, other: f32| {
        own / (SIDE as f32 * (FRAC_PI_2 * (own / other).min(1.0)).sin().sqrt())
    };
    let (across, down, middle) =
        (step(width, height), step(height, width), (SIDE - 1) as f32 / 2.0);

    // Rows stay level, so each is a blend of two source rows, then read at even steps.
    let mut normalised = Plane::new(SIDE, SIDE);
    let mut blend = vec![0.0; ink.width + 1];
    let last = (ink.width - 1) as f32;
    vectorised! {
        for (index, row) in normalised.rows_mut().enumerate() {
            let drop = (index as f32 - middle) * down;
            if !(y + drop > 0.0 && y + drop < (ink.height - 1) as f32) {
                continue;
            }
            let (above, share) = ((y + drop) as usize, (y + drop).fract());
            for ((value, a), b) in blend.iter_mut().zip(ink.row(above)).zip(ink.row(above + 1)) {
                *value = a + share * (b - a);
            }
            let start = x + slant * drop - middle * across;
            let (mut lefts, mut shares) = ([0; SIDE], [0.0; SIDE]);
            for n in 0..SIDE {
                let place = (start + n as f32 * across).clamp(0.0, last);
                // Adding 2^23 to a whole number leaves it in the low bits: a cast that vectorises.
                lefts[n] = (place.floor() + 8_388_608.0).to_bits() & 0xffff;
                shares[n] = place - place.floor();
            }
            for ((value, share), &left) in row.iter_mut().zip(&shares).zip(&lefts) {
                let pair = &blend[left as usize..][..2];
                *value = pair[0] + share * (pair[1] - pair[0]);
            }
        }
    }
    normalised
}

/// The spread of one pixel about its own centre.
const PIXEL_VARIANCE: f32 = 1.0 / 12.0;

/// The centroid, and the second moments about it.
struct Moments {
    x: f32,
    y: f32,
    xx: f32,
    xy: f32,
    yy: f32,
}

impl Moments {
    fn of(ink: &Plane<f32>) -> Option<Self> {
        let mut columns = [(); 3].map(|()| vec![0.0; ink.width]);
        vectorised! {
            for (y, row) in ink.rows().enumerate() {
                for (sums, power) in columns.iter_mut().zip([1.0, y as f32, (y * y) as f32]) {
                    sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += power * value);
                }
            }
        }
        let total = |y_power: usize, x_power: i32| -> f32 {
            columns[y_power].iter().zip(0..).map(|(sum, x)| sum * (x as f32).powi(x_power)).sum()
        };
        let mass = Some(total(0, 0)).filter(|&mass| mass > 0.0)?;
        let (x, y) = (total(0, 1) / mass, total(1, 0) / mass);
        let xx = (total(0, 2) / mass - x * x).max(0.0) + PIXEL_VARIANCE;
        let yy = (total(2, 0) / mass - y * y).max(0.0) + PIXEL_VARIANCE;
        Some(Self { x, y, xx, xy: total(1, 1) / mass - x * y, yy })
    }
}
