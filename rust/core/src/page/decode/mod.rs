//! From the probabilities of a strip's columns to whole texts, each with its probability.
//!
//! One search serves lines, words, cells and fields. Its prior holds whatever is expected there: an
//! alphabet, a language, a pattern, or several of them.

mod language;
mod posterior;
mod prior;
mod search;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use language::{Influence, Language, Ngrams};
pub use prior::{Expected, Prior};
pub use search::{Candidate, Label};

use crate::Result;
use crate::error::require;
use crate::train::BLANK;
use posterior::single_labels;
use search::Search;

/// The language is not asked about a text whose rivals are less likely than this in all.
const NEGLIGIBLE: f32 = 1e-3;
/// Nor is it asked about a rival of one character that is less likely than this.
const LEAST_RIVAL: f32 = 0.01;
/// The language judges a character by no more than this many on each side.
const WORD_REACH: usize = 12;
/// The least weight that an alphabet gives to there being no character in a place, or two.
const LEAST_WEIGHT: f32 = 0.3;

/// One character of a text that was chosen.
pub struct Token {
    pub label: Label,
    /// The columns that belong to it. Those of a text's tokens follow one another without a gap.
    pub columns: Range<usize>,
    pub after_space: bool,
    /// That there is a space between it and the character before.
    pub space_probability: f32,
    /// For each class, the probability that it, and nothing else, is written here.
    pub posterior: Vec<f32>,
}

pub struct Decoder<'a> {
    prior: Prior<'a>,
    space: Option<usize>,
}

impl<'a> Decoder<'a> {
    pub fn new(prior: Prior<'a>) -> Result<Self> {
        let classes = prior.classes;
        require!(
            classes.len() > 1 && prior.weights.len() == classes.len(),
            "a class needs a weight"
        );
        Ok(Self { prior, space: classes.iter().position(|class| class == " ") })
    }

    /// The likeliest texts of some columns, the best first.
    pub fn candidates(&self, columns: &[f32]) -> Result<Vec<Candidate>> {
        Ok(self.search(columns, false)?.0)
    }

    /// The characters of the likeliest text: one that fits the pattern, if any does.
    pub fn decode(&self, columns: &[f32]) -> Result<Vec<Token>> {
        let (candidates, in_code) = self.search(columns, true)?;
        let best = candidates.iter().find(|one| one.fits).unwrap_or(&candidates[0]);
        Ok(self.tokens(columns, &best.labels, &in_code))
    }

    pub fn text(&self, labels: &[Label]) -> String {
        labels.iter().map(|label| self.prior.classes[label.class].as_str()).collect()
    }

    /// With, for each column, whether it lies in a number or a code.
    ///
    /// Those are found without the language, which then has no say in them.
    fn search(&self, columns: &[f32], best_only: bool) -> Result<(Vec<Candidate>, Vec<bool>)> {
        let classes = self.prior.classes.len();
        require!(columns.len().is_multiple_of(classes), "each column needs all the classes");
        require!(columns.iter().all(|p| p.is_finite()), "the model's scores are not finite");
        let plain = Prior { language: None, ..self.prior };
        let search = Search { prior: plain, space: self.space, in_code: &[], best_only };
        let candidates = search.run(columns);
        let in_code = self.code_columns(&candidates[0].labels, columns.len() / classes);
        let is_certain = candidates[0].probability > 1.0 - NEGLIGIBLE;
        if self.prior.language.is_none() || is_certain || !in_code.contains(&false) {
            return Ok((candidates, in_code));
        }
        Ok((Search { prior: self.prior, in_code: &in_code, ..search }.run(columns), in_code))
    }

    /// A word is a code if it has two digits, or one digit and at most one small letter.
    fn code_columns(&self, labels: &[Label], count: usize) -> Vec<bool> {
        let mut in_code = Vec::with_capacity(count);
        for word in labels.split_inclusive(|label| Some(label.class) == self.space) {
            let text = self.text(word);
            let digits = text.chars().filter(|one| one.is_numeric()).count();
            let small = text.chars().filter(|one| one.is_lowercase()).count();
            in_code
                .resize(word[word.len() - 1].column + 1, digits > 1 || (digits == 1 && small < 2));
        }
        in_code.resize(count, in_code.last().is_some_and(|&is_code| is_code));
        in_code
    }

    fn tokens(&self, columns: &[f32], labels: &[Label], in_code: &[bool]) -> Vec<Token> {
        let classes = self.prior.classes.len();
        let at = |column: usize, class: usize| columns[column * classes + class];
        let space_at = |column: usize| self.space.map_or(0.0, |space| at(column, space));
        let inked: Vec<usize> =
            (0..labels.len()).filter(|&n| Some(labels[n].class) != self.space).collect();
        let mut tokens: Vec<Token> = Vec::with_capacity(inked.len());
        for (order, &n) in inked.iter().enumerate() {
            let neighbour = |order: usize| inked.get(order).map(|&other| labels[other]);
            let (before, label, after) =
                (neighbour(order.wrapping_sub(1)), labels[n], neighbour(order + 1));
            // It ends where the columns before the next character are emptiest.
            let end = after.map_or(in_code.len(), |after| {
                let emptiness = |column: usize| at(column, BLANK) + 2.0 * space_at(column);
                (label.column + 1..after.column)
                    .max_by(|&a, &b| emptiness(a).total_cmp(&emptiness(b)))
                    .unwrap_or(after.column)
            });
            let own = tokens.last().map_or(0, |last| last.columns.end)..end;
            let singles = single_labels(
                &columns[own.start * classes..own.end * classes],
                classes,
                [before, after].map(|side| side.map(|label| label.class)),
                self.space,
            );
            let gap = before.map_or(0..0, |before| before.column..label.column);
            tokens.push(Token {
                label,
                columns: own,
                after_space: n > 0 && Some(labels[n - 1].class) == self.space,
                space_probability: 1.0 - gap.map(|column| 1.0 - space_at(column)).product::<f32>(),
                posterior: self.under_prior(singles, labels, n, in_code[label.column]),
            });
        }
        tokens
    }

    /// Weighs each class that could stand at `place` by the prior of the word that it would make.
    fn under_prior(
        &self,
        mut singles: Vec<f32>,
        labels: &[Label],
        place: usize,
        in_code: bool,
    ) -> Vec<f32> {
        let chosen = labels[place].class;
        // What is left of 1 is the probability of no character here, or of two.
        let otherwise = (1.0 - singles.iter().sum::<f32>()).max(0.0);
        let has_rival = (0..singles.len()).any(|n| n != chosen && singles[n] > LEAST_RIVAL);
        if self.prior.language.is_some() && has_rival && !in_code {
            let in_word = |label: &&Label| Some(label.class) != self.space;
            let before = labels[..place].iter().rev().take(WORD_REACH).take_while(in_word).count();
            let after = labels[place..].iter().take(WORD_REACH).take_while(in_word).count();
            let near = place - before..place + after;
            let spelling = Prior { pattern: None, ..self.prior };
            let weight = |class: usize| {
                let text = near.clone().map(|n| if n == place { class } else { labels[n].class });
                spelling.weight(text) / spelling.weights[class]
            };
            let own = weight(chosen).max(f32::MIN_POSITIVE);
            for (class, single) in singles.iter_mut().enumerate() {
                if *single > LEAST_RIVAL && class != chosen {
                    *single *= weight(class) / own;
                }
            }
        }
        singles.iter_mut().zip(self.prior.weights).for_each(|(single, weight)| *single *= weight);
        let total =
            singles.iter().sum::<f32>() + otherwise * self.prior.weights[chosen].max(LEAST_WEIGHT);
        singles.iter().map(|single| single / total.max(f32::MIN_POSITIVE)).collect()
    }
}
