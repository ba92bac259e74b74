//! The likeliest way to read a row of characters as matches of a regular expression.
//!
//! It is a Viterbi search over the states of the expression's automaton. Each character lies
//! outside every match, or is read as one of its classes within one, or is dropped from one.

mod automaton;

use std::collections::BTreeMap;

use crate::Result;
use crate::error::require;
pub use automaton::{Automaton, State};

/// The paths that are kept after each character.
const BEAM: usize = 64;

/// The following multiply the probability of a reading. Leaving a character out must cost
/// something, or the shortest match would always win.
const OUTSIDE: f32 = 0.1;
/// It costs less for a sign or a mark, which often stands beside a number.
const MARK_OUTSIDE: f32 = 0.5;
/// A match that begins or ends within a word.
const TOUCHING: f32 = 0.3;
/// One that touches a mark. Its square is above `OUTSIDE`, so that the digit of (5) is matched.
const BESIDE_MARK: f32 = 0.4;
/// A match that a single letter parts from a digit, or that begins with a false sign.
const INTERRUPTED: f32 = 1e-3;
/// A space within a match that has no place for one.
const CLOSED_SPACE: f32 = 0.3;
/// The same where the match could end, if it `ends_early`. To leave out four characters costs less.
const CLOSED_END: f32 = 1e-5;
/// A mark that the pattern needs and the recogniser did not see.
const UNSEEN_MARK: f32 = 1e-3;
const MARKS: &str = ".,:-/";
/// A class that is less likely than this is not tried.
const MIN_PROBABILITY: f32 = 1e-6;
/// How much a likelier class that does not fit counts against the one that does.
const MISFIT: f32 = 0.05;

pub struct Pattern(Automaton);

/// A row of characters.
pub struct Row<'a> {
    pub classes: &'a [&'a str],
    /// For each character, the probability of every class.
    pub probabilities: &'a [f32],
    pub after_space: &'a [bool],
    /// The row is one value, as in a form's boxes, so its spaces mean nothing.
    pub is_one_value: bool,
    /// A match that is complete at a space ends there, so the year of 3/11/26 14:35 is not 2614.
    pub ends_early: bool,
}

/// One character of a match.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matched {
    /// Its place in the row; for a mark that was not seen, that of the next character.
    pub place: usize,
    pub class: usize,
    pub confidence: f32,
    pub is_seen: bool,
    pub after_space: bool,
    pub starts_match: bool,
}

/// `state` is None outside a match. `last` is an index into the trail.
#[derive(Clone, Copy)]
struct Path {
    state: Option<State>,
    score: f32,
    last: Option<usize>,
    /// What dropped characters and closed spaces take off the next character's confidence.
    doubt: f32,
    /// The match has no character yet.
    is_fresh: bool,
}

struct Search<'a> {
    pattern: &'a Automaton,
    row: &'a Row<'a>,
    trail: Vec<(Matched, Option<usize>)>,
}

impl Pattern {
    pub fn new(expression: &str) -> Result<Self> {
        Automaton::new(expression).map(Self)
    }

    pub fn automaton(&self) -> &Automaton {
        &self.0
    }

    pub fn fits(&self, text: &str) -> bool {
        self.0.after(self.0.start, text).is_some_and(|state| self.0.is_complete(state))
    }

    /// The characters of every match in the row.
    pub fn search(&self, row: &Row) -> Result<Vec<Matched>> {
        require!(
            row.probabilities.len() == row.classes.len() * row.after_space.len(),
            "each character needs its probabilities"
        );
        let mut search = Search { pattern: &self.0, row, trail: Vec::new() };
        let mut beam =
            vec![Path { state: None, score: 0.0, last: None, doubt: 1.0, is_fresh: false }];
        for place in 0..row.after_space.len() {
            beam = search.step(&beam, place);
        }
        let is_done = |path: &&Path| path.state.is_none_or(|state| self.0.is_complete(state));
        let best = beam.iter().filter(is_done).max_by(|a, b| a.score.total_cmp(&b.score));
        let steps =
            std::iter::successors(best.and_then(|path| path.last), |&index| search.trail[index].1);
        let mut matched: Vec<Matched> = steps.map(|index| search.trail[index].0).collect();
        if let Some((last, best)) = matched.first_mut().zip(best) {
            last.confidence *= best.doubt;
        }
        matched.reverse();
        Ok(matched)
    }
}

/// A raised or lowered digit, or a fraction such as ½. It belongs to a number, but is no digit of it.
pub(super) fn is_small_numeral(character: char) -> bool {
    matches!(character, '²' | '³' | '¹' | '¼'..='¾' | '⁰' | '⁴'..='⁹' | '₀'..='₉' | '⅐'..='⅞')
}

fn is_digit(character: char) -> bool {
    character.is_numeric() && !is_small_numeral(character)
}

impl Search<'_> {
    fn probabilities(&self, place: usize) -> &[f32] {
        &self.row.probabilities[place * self.row.classes.len()..][..self.row.classes.len()]
    }

    /// The probability that nothing is written at a place.
    fn absence(&self, place: usize) -> f32 {
        (1.0 - self.probabilities(place).iter().sum::<f32>()).max(MIN_PROBABILITY)
    }

    /// The first character of the likeliest class at a place.
    fn likeliest(&self, place: usize) -> char {
        let probabilities = self.probabilities(place);
        let best =
            (0..probabilities.len()).max_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b]));
        best.and_then(|class| self.row.classes[class].chars().next()).unwrap_or(' ')
    }

    /// The factor for a match to begin or end just before a place. It never cuts a number in two.
    fn edge(&self, place: usize) -> f32 {
        let is_joined = |place: usize| {
            self.row.after_space.get(place).is_some_and(|&space| !space || self.row.is_one_value)
        };
        if place == 0 || !is_joined(place) {
            return 1.0;
        }
        let (before, after) = (self.likeliest(place - 1), self.likeliest(place));
        let is_between_digits = |place: usize| {
            place > 0
                && is_joined(place)
                && is_joined(place + 1)
                && [place - 1, place + 1].iter().all(|&n| is_digit(self.likeliest(n)))
        };
        let inner =
            [(place - 1, before), (place, after)].into_iter().find(|&(n, _)| is_between_digits(n));
        match inner {
            _ if is_digit(before) && is_digit(after) => 0.0,
            _ if before.is_alphabetic()
                && after.is_alphabetic()
                && !self.row.after_space[place] =>
            {
                0.0
            }
            Some((_, '.' | ',')) => 0.0,
            Some((_, letter)) if letter.is_alphabetic() => INTERRUPTED,
            _ if before.is_alphanumeric() && after.is_alphanumeric() => TOUCHING,
            _ => BESIDE_MARK,
        }
    }

    /// The factor for a match to begin here. A dash that touches a word or a number is a hyphen, not
    /// a sign; and the point in No.5, or at the end of a row of dots, is no decimal point.
    fn false_sign(&self, place: usize) -> f32 {
        if place == 0 || self.row.after_space[place] {
            return 1.0;
        }
        match (self.likeliest(place - 1), self.likeliest(place)) {
            (before, '+' | '-' | '.') if before.is_alphanumeric() => INTERRUPTED,
            ('.', '.') => INTERRUPTED,
            _ => 1.0,
        }
    }

    fn step(&mut self, beam: &[Path], place: usize) -> Vec<Path> {
        let (pattern, edge) = (self.pattern, self.edge(place).ln());
        let likeliest = self.probabilities(place).iter().copied().fold(MIN_PROBABILITY, f32::max);
        let absent = self.absence(place);
        let mut next = Vec::new();
        for &path in beam {
            if path.state.is_none_or(|state| pattern.is_complete(state)) {
                let leaving = path.score + path.state.map_or(0.0, |_| edge);
                let cost =
                    if self.likeliest(place).is_alphanumeric() { OUTSIDE } else { MARK_OUTSIDE };
                let outside = (cost * likeliest.max(absent)).ln();
                next.push(Path { state: None, score: leaving + outside, ..path });
                if path.state.is_none() || self.row.after_space[place] {
                    let fresh = Path {
                        state: Some(pattern.start),
                        score: path.score + edge + self.false_sign(place).ln(),
                        doubt: 1.0,
                        is_fresh: true,
                        ..path
                    };
                    self.read_or_drop(fresh, place, &mut next);
                }
            }
            let Some(state) = path.state else { continue };
            if let Some(spaced) = pattern.after(state, " ") {
                let cost = if self.row.after_space[place] { 0.0 } else { CLOSED_SPACE.ln() };
                self.read(
                    Path { state: Some(spaced), score: path.score + cost, ..path },
                    place,
                    true,
                    &mut next,
                );
            }
            let closing = if self.row.after_space[place] && !self.row.is_one_value {
                CLOSED_SPACE
            } else {
                1.0
            };
            let could_end = closing < 1.0 && self.row.ends_early && pattern.is_complete(state);
            let closed = Path {
                score: path.score + if could_end { CLOSED_END } else { closing }.ln(),
                doubt: path.doubt * closing.sqrt(),
                ..path
            };
            self.read_or_drop(closed, place, &mut next);
            self.read_after_unseen_mark(closed, place, &mut next);
        }
        let mut best: BTreeMap<Option<State>, Path> = BTreeMap::new();
        for path in next.into_iter().filter(|path| path.score.is_finite()) {
            let known = best.entry(path.state).or_insert(path);
            *known = if path.score > known.score { path } else { *known };
        }
        let mut beam: Vec<Path> = best.into_values().collect();
        beam[1..].sort_by(|a, b| b.score.total_cmp(&a.score));
        beam.truncate(BEAM);
        beam
    }

    /// A character may not be there at all. To drop it is as doubtful as it is likely to fit.
    fn read_or_drop(&mut self, path: Path, place: usize, next: &mut Vec<Path>) {
        let (total, absent) = (self.read(path, place, false, next), self.absence(place));
        let score = path.score + (absent * OUTSIDE.sqrt()).ln();
        next.push(Path { score, doubt: path.doubt * (absent / total).min(1.0), ..path });
    }

    /// Continues a match with each class that fits, and gives the weight of all that could be there.
    fn read(&mut self, path: Path, place: usize, after_space: bool, next: &mut Vec<Path>) -> f32 {
        let Some(state) = path.state.filter(|_| path.score.is_finite()) else { return 1.0 };
        let candidates =
            self.probabilities(place).iter().enumerate().filter(|&(class, &probability)| {
                probability > MIN_PROBABILITY && !self.row.classes[class].trim().is_empty()
            });
        let fitting: Vec<_> = candidates
            .filter_map(|(class, &probability)| {
                Some((class, probability, self.pattern.after(state, self.row.classes[class])?))
            })
            .collect();
        let (fit, seen): (f32, f32) =
            (fitting.iter().map(|one| one.1).sum(), self.probabilities(place).iter().sum());
        // An O among digits is a misread 0, but a ² may well be meant: it counts in full.
        let meant: f32 = std::iter::zip(self.row.classes, self.probabilities(place))
            .filter(|&(class, _)| {
                class.starts_with(is_small_numeral) && self.pattern.after(state, class).is_none()
            })
            .map(|(_, probability)| probability)
            .sum();
        let total = fit + meant + MISFIT * (seen - fit - meant).max(0.0) + self.absence(place);
        for (class, probability, state) in fitting {
            let confidence = (path.doubt * probability / total).min(1.0);
            self.trail.push((
                Matched {
                    place,
                    class,
                    confidence,
                    is_seen: true,
                    after_space,
                    starts_match: path.is_fresh,
                },
                path.last,
            ));
            next.push(Path {
                state: Some(state),
                score: path.score + probability.ln(),
                last: Some(self.trail.len() - 1),
                doubt: 1.0,
                is_fresh: false,
            });
        }
        total
    }

    fn read_after_unseen_mark(&mut self, path: Path, place: usize, next: &mut Vec<Path>) {
        let is_mark = |class: &usize| {
            self.row.classes[*class].len() == 1 && MARKS.contains(self.row.classes[*class])
        };
        for class in (0..self.row.classes.len()).filter(is_mark).collect::<Vec<_>>() {
            let Some(state) =
                path.state.and_then(|state| self.pattern.after(state, self.row.classes[class]))
            else {
                continue;
            };
            let mark = Matched {
                place,
                class,
                confidence: UNSEEN_MARK,
                is_seen: false,
                after_space: false,
                starts_match: path.is_fresh,
            };
            self.trail.push((mark, path.last));
            let marked = Path {
                state: Some(state),
                score: path.score + UNSEEN_MARK.ln(),
                last: Some(self.trail.len() - 1),
                is_fresh: false,
                ..path
            };
            self.read(marked, place, false, next);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each character is sure, but for an O, which may be a 0; a ?, which is a 6 or nothing;
    /// and a ~, which is a dash but a little like a 7.
    fn found(expression: &str, text: &str) -> (String, f32) {
        let classes: Vec<&str> = "0123456789Og.-x".split_inclusive(|_| true).collect();
        let probability = |written: char, class: &str| match (written, class) {
            ('O', "O") => 0.6,
            ('O', "0") | ('?', "6") => 0.4,
            ('~', "-") => 0.9,
            ('~', "7") => 0.1,
            _ => f32::from(class.starts_with(written)),
        };
        let written = || text.char_indices().filter(|&(_, one)| one != ' ');
        let probabilities: Vec<f32> = written()
            .flat_map(|(_, one)| classes.iter().map(move |class| probability(one, class)))
            .collect();
        let after_space: Vec<bool> = written().map(|(n, _)| text[..n].ends_with(' ')).collect();
        let row = Row {
            classes: &classes,
            probabilities: &probabilities,
            after_space: &after_space,
            is_one_value: false,
            ends_early: false,
        };
        let matched = Pattern::new(expression).unwrap().search(&row).unwrap();
        let spelt = matched.iter().map(|one| {
            format!("{}{}", if one.starts_match { "|" } else { "" }, classes[one.class])
        });
        (spelt.collect(), matched.iter().map(|one| one.confidence).fold(1.0, f32::min))
    }

    #[test]
    fn a_look_alike_is_mended_and_the_text_around_is_left_out() {
        let (text, confidence) = found(r"\d+", "x 1O5g 77");
        assert_eq!(text, "|105|77");
        assert!(confidence > 0.9);
    }

    #[test]
    fn a_number_is_never_cut_to_fit() {
        for (expression, text) in [(r"\d{4}", "123456"), (r"\d\d", "12.5"), (r"\d+", "xg")] {
            assert_eq!(found(expression, text).0, "");
        }
    }

    #[test]
    fn a_faint_shape_at_either_end_is_dropped_if_the_rest_fits() {
        for text in ["?22.3", "22.3?"] {
            assert_eq!(found(r"\d\d\.\d", text).0, "|22.3");
        }
    }

    #[test]
    fn a_shape_that_would_fit_is_never_dropped_surely() {
        assert!(found(r"\d+", "1?2").1 < 0.7);
    }

    #[test]
    fn a_closing_dash_is_not_bent_into_a_digit() {
        assert_eq!(found(r"\d+", "900~").0, "|900");
    }

    #[test]
    fn what_was_not_seen_is_doubtful() {
        for (expression, text, expected) in
            [(r"\d{4}\.\d", "12345", "|1234.5"), (r"\d{4}", "12 34", "|1234")]
        {
            let (text, confidence) = found(expression, text);
            assert_eq!(text, expected);
            assert!(confidence < 0.6);
        }
    }

    #[test]
    fn bad_and_huge_patterns_are_refused() {
        assert!(Pattern::new("(").is_err_and(|error| error.to_string().contains("unclosed")));
        assert!(
            Pattern::new("[01]*1[01]{30}")
                .is_err_and(|error| error.to_string().contains("too large"))
        );
    }
}
