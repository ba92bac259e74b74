//! What is expected of a text before its ink is seen: an alphabet, a language and a pattern.

use super::language::{Language, Word};
use crate::page::pattern::{Automaton, State as PatternState, is_small_numeral};

/// A pattern that a value should fit.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    pub automaton: &'a Automaton,
    /// The weight of a text that does not fit.
    pub misfit: f32,
    /// The weight of leaving out a space for which the pattern has no place.
    pub closed_space: f32,
}

/// Gives each text a weight, one class at a time.
#[derive(Clone, Copy)]
pub struct Prior<'a> {
    /// The text of each class.
    pub classes: &'a [String],
    /// The alphabet: a factor for each time that a class occurs.
    pub weights: &'a [f32],
    pub language: Option<Language<'a>>,
    pub pattern: Option<Expected<'a>>,
}

/// All that the prior remembers of a text.
#[derive(Clone, Copy)]
pub struct State {
    word: Word,
    /// None if there is no pattern, or the text cannot fit it any more.
    pattern: Option<PatternState>,
}

impl Prior<'_> {
    pub fn start(&self) -> State {
        State { word: Word::EMPTY, pattern: self.pattern.map(|one| one.automaton.start) }
    }

    /// The state after one more class, and the factor by which that changes the text's weight.
    /// A class that is `in_code` ends the language's say in its word.
    pub fn extend(&self, state: State, class: usize, in_code: bool) -> (State, f32) {
        let (text, mut next, mut factor) = (&self.classes[class], state, self.weights[class]);
        if let Some(language) = self.language {
            for character in text.chars() {
                let counted = if in_code && character.is_alphabetic() { '0' } else { character };
                let (word, own) = language.extend(next.word, counted);
                (next.word, factor) = (word, factor * own);
            }
        }
        if let Some((expected, before)) = self.pattern.zip(state.pattern) {
            next.pattern = expected.automaton.after(before, text);
            // An O among digits is a misread 0, but a ² or an illegible shape may well be meant.
            let is_meant = text.starts_with(|one| is_small_numeral(one) || one == '\u{fffd}');
            if next.pattern.is_none() && !is_meant {
                factor *= expected.misfit;
            }
        }
        (next, factor)
    }

    /// If a space would break the pattern here, the weight of leaving it out.
    pub fn closed_space(&self, state: State) -> Option<f32> {
        let (expected, before) = self.pattern.zip(state.pattern)?;
        expected.automaton.after(before, " ").is_none().then_some(expected.closed_space)
    }

    /// The factor by which its end changes a text's weight.
    pub fn end(&self, state: State) -> f32 {
        let is_cut_short = state.pattern.is_some() && !self.fits(state);
        let misfit = self.pattern.filter(|_| is_cut_short).map_or(1.0, |one| one.misfit);
        misfit * self.language.map_or(1.0, |language| language.end(state.word))
    }

    pub fn fits(&self, state: State) -> bool {
        self.pattern.is_none_or(|one| state.pattern.is_some_and(|at| one.automaton.is_complete(at)))
    }

    /// The weight of a whole text.
    pub fn weight(&self, classes: impl Iterator<Item = usize>) -> f32 {
        let (state, weight) = classes.fold((self.start(), 1.0), |(state, weight), class| {
            let (next, factor) = self.extend(state, class, false);
            (next, weight * factor)
        });
        weight * self.end(state)
    }
}
