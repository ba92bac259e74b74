//! The likeliest text of a strip: a CTC prefix beam search (Hannun and others, 2014) under a prior.

use super::Lexicon;
use super::posterior::single_labels;
use crate::Result;
use crate::error::require;
use crate::train::{BLANK, BOX_SIDES};

const BEAM: usize = 12;
/// A class, or a text, that is this much less likely than the best is not followed.
const CUT_OFF: f32 = 1e-4;
/// A shorter run of letters is as often a code or a unit as a word.
const MIN_WORD: usize = 3;
/// No word of a lexicon is longer.
const MAX_WORD: usize = 24;

pub struct Decoder<'a> {
    /// The character of each class. The blank's is not read.
    pub characters: &'a [char],
    /// Multiplies the probability of a text for each time that a class occurs in it.
    pub priors: &'a [f32],
    /// The first that holds a word gives its bonus.
    pub lexicons: &'a [Lexicon<'a>],
    /// Divides the logits, so that probabilities are calibrated.
    pub temperature: f32,
}

pub struct Token {
    pub class: usize,
    /// Left, top, right and bottom, in columns from the middle of the strip's left end.
    pub sides: [f32; BOX_SIDES],
    pub after_space: bool,
    /// For each class, the chance that it, and nothing else, is written here.
    pub posterior: Vec<f32>,
}

/// A text, as its last class and the text before that. Node 0 is the empty text.
///
/// Longer texts lead back through it, so it never changes: a new peak makes a new node.
#[derive(Clone, Copy)]
struct Node {
    /// The same for all the nodes of one text.
    text: usize,
    class: usize,
    before: usize,
    /// Where the class was likeliest, and how likely.
    peak: (usize, f32),
}

#[derive(Clone, Copy)]
struct Hypothesis {
    node: usize,
    /// The probability of the paths that spell it and end in a blank; and of those that do not.
    paused: f32,
    running: f32,
}

impl Hypothesis {
    fn total(&self) -> f32 {
        self.paused + self.running
    }
}

impl Decoder<'_> {
    /// `outputs` holds, for each column, a logit for each class and then the sides of a box.
    pub fn decode(&self, outputs: &[f32]) -> Result<Vec<Token>> {
        let (classes, channels) = (self.characters.len(), self.characters.len() + BOX_SIDES);
        require!(
            classes > 1 && self.priors.len() == classes && outputs.len().is_multiple_of(channels),
            "each column needs a score for each class, and a box"
        );
        require!(
            outputs.iter().all(|value| value.is_finite()),
            "the model's scores are not finite"
        );
        let mut probabilities = vec![0.0; outputs.len() / channels * classes];
        for (column, outputs) in probabilities.chunks_mut(classes).zip(outputs.chunks(channels)) {
            column
                .iter_mut()
                .zip(outputs)
                .for_each(|(value, logit)| *value = logit / self.temperature);
        }
        crate::net::dense::Transfer::Softmax.apply(&mut probabilities, classes);
        let text = self.search(&probabilities);
        let is_space = |n: usize| self.characters[text[n].class] == ' ';
        let inked: Vec<usize> = (0..text.len()).filter(|&n| !is_space(n)).collect();
        let spelling: Vec<usize> = text.iter().map(|node| node.class).collect();
        let token = |(order, &n): (usize, &usize)| {
            let neighbour =
                |order: usize| inked.get(order).map(|&n| (text[n].class, text[n].peak.0));
            let (before, after) = (neighbour(order.wrapping_sub(1)), neighbour(order + 1));
            let column = text[n].peak.0;
            let start = before.map_or(0, |(_, other)| (other + column) / 2 + 1).min(column);
            let end = after
                .map_or(outputs.len() / channels, |(_, other)| (column + other) / 2 + 1)
                .max(column + 1);
            let sides = [before, after].map(|side| side.map(|(class, _)| class));
            let space = self.characters.iter().position(|&one| one == ' ');
            let singles = single_labels(
                &probabilities[start * classes..end * classes],
                classes,
                sides,
                space,
            );
            let (middle, sides) = (column as f32 + 0.5, &outputs[column * channels + classes..]);
            Token {
                class: text[n].class,
                sides: [sides[0] + middle, sides[1], sides[2] + middle, sides[3]],
                after_space: order > 0 && is_space(n - 1),
                posterior: self.under_prior(singles, &spelling, n),
            }
        };
        Ok(inked.iter().enumerate().map(token).collect())
    }

    fn search(&self, probabilities: &[f32]) -> Vec<Node> {
        let mut nodes = vec![Node { text: 0, class: BLANK, before: 0, peak: (0, 0.0) }];
        let mut beam = vec![Hypothesis { node: 0, paused: 1.0, running: 0.0 }];
        for (column, chances) in probabilities.chunks(self.characters.len()).enumerate() {
            let best =
                chances.iter().zip(self.priors).map(|(p, prior)| p * prior).fold(0.0, f32::max);
            let likely = (1..chances.len())
                .filter(|&class| chances[class] * self.priors[class] > CUT_OFF * best);
            let mut next = beam.clone();
            for one in &mut next {
                let node = nodes[one.node];
                (one.paused, one.running) =
                    (one.total() * chances[BLANK], one.running * chances[node.class]);
                if one.running > one.paused && chances[node.class] > node.peak.1 {
                    nodes.push(Node { peak: (column, chances[node.class]), ..node });
                    one.node = nodes.len() - 1;
                }
            }
            for class in likely {
                for one in &beam {
                    let paths =
                        if nodes[one.node].class == class { one.paused } else { one.total() };
                    let ends_word = !self.characters[class].is_ascii_alphanumeric();
                    let bonus = if ends_word { self.bonus_of(&nodes, one.node) } else { 1.0 };
                    let running = paths * chances[class] * self.priors[class] * bonus;
                    let is_same = |other: &&mut Hypothesis| {
                        let Node { before, class: last, .. } = nodes[other.node];
                        (nodes[before].text, last) == (nodes[one.node].text, class)
                    };
                    let (new, peak) = (nodes.len(), (column, chances[class]));
                    let node = Node { text: new, class, before: one.node, peak };
                    if let Some(known) = next[..beam.len()].iter_mut().find(is_same) {
                        if running > known.total() {
                            nodes.push(Node { text: nodes[known.node].text, ..node });
                            known.node = new;
                        }
                        known.running += running;
                    } else {
                        nodes.push(node);
                        next.push(Hypothesis { node: new, paused: 0.0, running });
                    }
                }
            }
            beam = self.pruned(next, &nodes);
        }
        let score = |one: &Hypothesis| one.total() * self.bonus_of(&nodes, one.node);
        let best =
            beam.iter().max_by(|a, b| score(a).total_cmp(&score(b))).map_or(0, |one| one.node);
        let mut text: Vec<Node> = backwards(&nodes, best).collect();
        text.reverse();
        text
    }

    /// The best few, scaled so that the first has probability 1.
    fn pruned(&self, mut beam: Vec<Hypothesis>, nodes: &[Node]) -> Vec<Hypothesis> {
        beam.sort_by(|a, b| b.total().total_cmp(&a.total()));
        let best = beam[0].total().max(f32::MIN_POSITIVE);
        // The prior forgets all before a space, so of the texts that end in one only the best can win.
        let is_space = |one: &Hypothesis| self.characters[nodes[one.node].class] == ' ';
        let first_space = beam.iter().position(is_space);
        let is_kept = |&(rank, ref one): &(usize, Hypothesis)| {
            rank == 0
                || (one.total() > CUT_OFF * best && (!is_space(one) || Some(rank) == first_space))
        };
        let scaled = |(_, one): (usize, Hypothesis)| Hypothesis {
            paused: one.paused / best,
            running: one.running / best,
            ..one
        };
        beam.into_iter().enumerate().filter(is_kept).take(BEAM).map(scaled).collect()
    }

    /// For the word that ends a text.
    fn bonus_of(&self, nodes: &[Node], last: usize) -> f32 {
        let mut word = self.word_part(backwards(nodes, last).map(|node| node.class));
        word.reverse();
        self.bonus(word)
    }

    /// The letters and digits up to the first of anything else.
    fn word_part(&self, classes: impl Iterator<Item = usize>) -> Vec<u8> {
        let characters = classes.map(|class| self.characters[class]).take(MAX_WORD + 1);
        characters.take_while(char::is_ascii_alphanumeric).map(|one| one as u8).collect()
    }

    /// A word counts in small letters, with a first capital, or in capitals.
    fn bonus(&self, mut word: Vec<u8>) -> f32 {
        let is_word = word.len() >= MIN_WORD
            && (word[1..].iter().all(u8::is_ascii_lowercase)
                || word.iter().all(u8::is_ascii_uppercase));
        word.make_ascii_lowercase();
        let known = self.lexicons.iter().find(|lexicon| is_word && lexicon.contains(&word));
        known.map_or(1.0, |lexicon| lexicon.bonus.exp())
    }

    /// Weighs each class that could stand at `place` by the prior of the text that it would make.
    fn under_prior(&self, mut chances: Vec<f32>, text: &[usize], place: usize) -> Vec<f32> {
        let mut head = self.word_part(text[..place].iter().rev().copied());
        head.reverse();
        let tail = self.word_part(text[place + 1..].iter().copied());
        let parted = self.bonus(head.clone()) * self.bonus(tail.clone());
        let bonus = |class: usize| match self.characters[class] {
            one if one.is_ascii_alphanumeric() => {
                self.bonus([&head[..], &[one as u8], &tail].concat())
            }
            _ => parted,
        };
        // Nothing at all, or two characters.
        let otherwise =
            (1.0 - chances.iter().sum::<f32>()).max(0.0) * self.priors[text[place]].max(0.3);
        for (class, chance) in chances.iter_mut().enumerate().skip(1) {
            *chance *=
                self.priors[class] * if *chance > 0.1 * CUT_OFF { bonus(class) } else { 1.0 };
        }
        let total = (chances.iter().sum::<f32>() + otherwise).max(f32::MIN_POSITIVE);
        chances.iter().map(|chance| chance / total).collect()
    }
}

fn backwards(nodes: &[Node], last: usize) -> impl Iterator<Item = Node> {
    let indices = std::iter::successors(Some(last), |&index| Some(nodes[index].before));
    indices.take_while(|&index| index != 0).map(|index| nodes[index])
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::random::Random;

    fn decoded(
        characters: &str,
        priors: &[f32],
        lexicons: &[Lexicon],
        columns: &[Vec<f32>],
    ) -> (String, Vec<f32>) {
        let characters: Vec<char> = characters.chars().collect();
        let outputs: Vec<f32> = columns
            .iter()
            .flat_map(|column| column.iter().map(|p| p.max(1e-9).ln()).chain([0.0; BOX_SIDES]))
            .collect();
        let tokens = Decoder { characters: &characters, priors, lexicons, temperature: 1.0 }
            .decode(&outputs)
            .unwrap();
        tokens.iter().map(|token| (characters[token.class], token.posterior[token.class])).unzip()
    }

    #[test]
    fn the_search_finds_the_text_whose_paths_are_likeliest_in_all() {
        let (mut random, priors) = (Random::new(5, 0), [1.0, 1.0, 0.4]);
        for _ in 0..200 {
            let mut column = || (0..3).map(|_| (2.0 * random.normal()).exp() as f32).collect();
            let columns: Vec<Vec<f32>> = (0..5).map(|_| column()).collect();
            let mut totals: HashMap<String, f32> = HashMap::new();
            for path in 0..3usize.pow(5) {
                let mut classes: Vec<usize> = (0..5).map(|n| path / 3usize.pow(n) % 3).collect();
                let chance: f32 = classes.iter().zip(&columns).map(|(&c, p)| p[c]).product();
                classes.dedup();
                let prior: f32 = classes.iter().map(|&class| priors[class]).product();
                let text = classes.iter().map(|&class| ["", "1", "2"][class]).collect();
                *totals.entry(text).or_default() += chance * prior;
            }
            let found = totals[&decoded("_12", &priors, &[], &columns).0];
            assert!(totals.values().all(|&other| other <= 1.001 * found));
        }
    }

    #[test]
    fn a_lexicon_settles_a_close_call_but_not_a_clear_one() {
        let lexicons = [Lexicon { words: b"cat\n", bonus: 3f32.ln() }];
        let read = |a: f32| {
            let columns =
                [vec![0., 1., 0., 0., 0.], vec![0., 0., a, 1. - a, 0.], vec![0., 0., 0., 0., 1.]];
            decoded("_caot", &[1.0; 5], &lexicons, &columns)
        };
        let (text, confidence) = read(0.4);
        assert_eq!(text, "cat");
        assert!((confidence[1] - 1.2 / 1.8).abs() < 1e-4);
        assert_eq!(read(0.1).0, "cot");
    }
}
