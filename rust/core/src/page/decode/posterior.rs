//! How likely each class is to be all that a stretch of columns spells.

use crate::train::BLANK;

/// For each class, the probability of the paths that spell it alone.
///
/// The stretch may begin with the end of the character before and close with the start of the one
/// after, whose classes `neighbours` gives. A space counts as a blank.
pub fn single_labels(
    probabilities: &[f32],
    classes: usize,
    neighbours: [Option<usize>; 2],
    space: Option<usize>,
) -> Vec<f32> {
    // The paths are: before*, blank*, class+, blank*, after*.
    let (mut in_before, mut blank_before) = (1.0, 0.0);
    let [mut in_class, mut blank_after, mut in_after] = [(); 3].map(|()| vec![0.0; classes]);
    for (column, probabilities) in probabilities.chunks(classes).enumerate() {
        let blank = probabilities[BLANK] + space.map_or(0.0, |space| probabilities[space]);
        let [before, after] = neighbours.map(|side| side.map_or(0.0, |class| probabilities[class]));
        for class in (1..classes).filter(|&class| Some(class) != space) {
            // Without a blank between, a repeated class would be one character.
            let may_follow = column == 0 || Some(class) != neighbours[0];
            let direct = if Some(class) == neighbours[1] { 0.0 } else { in_class[class] };
            in_after[class] = (in_after[class] + blank_after[class] + direct) * after;
            blank_after[class] = (blank_after[class] + in_class[class]) * blank;
            in_class[class] =
                (in_class[class] + blank_before + if may_follow { in_before } else { 0.0 })
                    * probabilities[class];
        }
        (blank_before, in_before) = ((blank_before + in_before) * blank, in_before * before);
    }
    (0..classes)
        .map(|class| (in_class[class] + blank_after[class] + in_after[class]).min(1.0))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn it_matches_the_sum_over_all_paths() {
        let mut random = Random::new(4, 0);
        let probabilities: Vec<f32> = (0..16).map(|_| random.unit() as f32 / 4.0).collect();
        let mut expected = [0.0; 4];
        for path in 0..4usize.pow(4) {
            let mut classes: Vec<usize> = (0..4).map(|n| path / 4usize.pow(n) % 4).collect();
            let probability: f32 =
                classes.iter().enumerate().map(|(n, class)| probabilities[4 * n + class]).product();
            classes.dedup();
            let rest = classes.strip_prefix(&[1]).unwrap_or(&classes);
            let rest = rest.strip_suffix(&[2]).unwrap_or(rest);
            if let [class] = rest.iter().filter(|&&class| class != BLANK).collect::<Vec<_>>()[..] {
                expected[*class] += probability;
            }
        }
        let found = single_labels(&probabilities, 4, [Some(1), Some(2)], None);
        assert!((found[3] / expected[3] - 1.0).abs() < 1e-5);
    }
}
