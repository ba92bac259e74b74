//! A character n-gram model of words, which makes likely spellings a little likelier.

use serde::Deserialize;

/// The longest n-gram: a letter and the five symbols before it.
const ORDER: usize = 6;
/// Stands before the first letter of a word and after its last.
const BOUNDARY: char = ' ';
/// A cost is stored in one byte, in steps of this many nats.
const STEP: f32 = 1.0 / 16.0;
/// In nats: the cost of a letter that the model has never seen.
const UNSEEN_COST: f32 = 12.0;
/// In nats: the cost of a change of case that a word does not usually have, as in "heLlo".
const CASE_COST: f32 = 5.0;
/// A lone letter is as often a unit or a label as a word, so it gets no bonus.
const MIN_LETTERS: u8 = 2;

/// A back-off model (Katz, 1987) as one sorted array.
///
/// An entry is 48 bits of the hash of an n-gram, a byte for the cost of its last symbol after the
/// others, and a byte for the cost of backing off from it as a context.
pub struct Ngrams(Vec<u64>);

/// How much say the model has. A word's weight is `(1 + e^ratio)^power`, where `ratio` is
/// `letter_cost` for each symbol, less the model's cost of the word.
///
/// The weight is never below 1, so a text that is no word is not pushed towards being one.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Influence {
    pub power: f32,
    /// In nats: what a letter costs under the recogniser's own sense of spelling.
    pub letter_cost: f32,
}

#[derive(Clone, Copy)]
pub struct Language<'a> {
    pub ngrams: &'a Ngrams,
    pub influence: Influence,
}

/// The word at the end of a text, as far as it has been read.
#[derive(Clone, Copy)]
pub struct Word {
    /// Its last symbols in small letters, the latest first.
    context: [char; ORDER - 1],
    letters: u8,
    ends_in_capital: bool,
    /// Minus infinity once it is known to be no word.
    ratio: f32,
}

impl Ngrams {
    /// From each n-gram's symbols, its cost and its back-off cost, in nats.
    pub fn pack<'a>(ngrams: impl Iterator<Item = (&'a str, f32, f32)>) -> Vec<u64> {
        let byte = |cost: f32| u64::from((cost / STEP).round() as u8);
        let entry = |(text, cost, backoff): (&str, f32, f32)| {
            key(text.chars().rev()) << 16 | byte(cost) << 8 | byte(backoff)
        };
        let mut entries: Vec<u64> = ngrams.map(entry).collect();
        entries.sort_unstable();
        entries
    }

    /// From what `pack` gave.
    pub fn new(entries: Vec<u64>) -> Self {
        Self(entries)
    }

    /// The cost and the back-off cost of an n-gram, which is given backwards.
    fn find(&self, symbols: impl Iterator<Item = char>) -> Option<(f32, f32)> {
        let key = key(symbols);
        let index = self.0.binary_search_by_key(&key, |entry| entry >> 16).ok()?;
        let [backoff, cost, ..] = self.0[index].to_le_bytes();
        Some((STEP * f32::from(cost), STEP * f32::from(backoff)))
    }

    /// Minus the log-probability of a symbol after a context, which is given backwards.
    fn cost(&self, symbol: char, context: &[char]) -> f32 {
        let mut backoffs = 0.0;
        for length in (0..=context.len()).rev() {
            let before = context[..length].iter().copied();
            if let Some((cost, _)) = self.find([symbol].into_iter().chain(before.clone())) {
                return backoffs + cost;
            }
            backoffs += self.find(before).map_or(0.0, |(_, backoff)| backoff);
        }
        backoffs + UNSEEN_COST
    }
}

/// A multiplicative hash, of which the best 48 bits are kept.
fn key(symbols: impl Iterator<Item = char>) -> u64 {
    let mix = |hash: u64, symbol: char| {
        (hash.rotate_left(29) ^ u64::from(symbol)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    };
    symbols.fold(1, mix) >> 16
}

impl Word {
    pub const EMPTY: Self =
        Self { context: [BOUNDARY; ORDER - 1], letters: 0, ends_in_capital: false, ratio: 0.0 };
    /// A number or a code.
    pub const NONE: Self = Self { ratio: f32::NEG_INFINITY, ..Self::EMPTY };

    fn context(&self) -> &[char] {
        &self.context[..(usize::from(self.letters) + 1).min(ORDER - 1)]
    }
}

impl Language<'_> {
    /// The word after one more character, and the factor by which that changes the text's weight.
    pub fn extend(&self, word: Word, character: char) -> (Word, f32) {
        if !character.is_alphanumeric() {
            return (Word::EMPTY, self.end(word));
        }
        if !character.is_alphabetic() || !word.ratio.is_finite() {
            return (Word::NONE, self.weight(word).recip());
        }
        let (small, is_capital) =
            (character.to_lowercase().next().unwrap_or(character), character.is_uppercase());
        let is_odd_case = match word.letters {
            0 => false,
            1 => is_capital && !word.ends_in_capital,
            _ => is_capital != word.ends_in_capital,
        };
        let mut next = Word {
            letters: word.letters.saturating_add(1),
            ends_in_capital: is_capital,
            ratio: self.ratio_after(word, small) - if is_odd_case { CASE_COST } else { 0.0 },
            ..word
        };
        next.context.rotate_right(1);
        next.context[0] = small;
        (next, self.weight(next) / self.weight(word))
    }

    /// The factor by which the end of a word changes the text's weight.
    pub fn end(&self, word: Word) -> f32 {
        if word.letters < MIN_LETTERS {
            return self.weight(word).recip();
        }
        self.weight(Word { ratio: self.ratio_after(word, BOUNDARY), ..word }) / self.weight(word)
    }

    fn ratio_after(&self, word: Word, symbol: char) -> f32 {
        word.ratio + self.influence.letter_cost - self.ngrams.cost(symbol, word.context())
    }

    fn weight(&self, word: Word) -> f32 {
        if word.letters == 0 {
            return 1.0;
        }
        // The bound keeps a run of letters of any length within the range of an f32.
        let ratio = word.ratio.min(40.0);
        (1.0 + ratio.exp()).powf(self.influence.power)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_ngram_backs_off_to_a_shorter_one() {
        let listed = [("a", 2.0, 0.5), ("b", 3.0, 0.25), ("ab", 1.0, 0.75), ("aba", 0.125, 0.0)];
        let ngrams = Ngrams::new(Ngrams::pack(listed.into_iter()));
        assert_eq!(ngrams.cost('a', &['b', 'a']), 0.125);
        assert_eq!(ngrams.cost('b', &['a', 'b']), 1.0);
        assert_eq!(ngrams.cost('b', &['b', 'a']), 0.75 + 0.25 + 3.0);
        assert_eq!(ngrams.cost('z', &['a']), 0.5 + UNSEEN_COST);
    }
}
