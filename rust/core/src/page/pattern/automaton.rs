//! A regular expression as a deterministic automaton that is fed one class at a time.
//!
//! Over all of Unicode, each `\w` would take hundreds of states. So the characters beyond ASCII are
//! grouped by the parts of the expression that match them, and one stands in for each group.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error as StdError;

use regex_automata::dfa::{Automaton as _, StartKind, dense};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look};

use crate::{Error, Result};

pub use regex_automata::util::primitives::StateID as State;

/// In bytes, of the automaton and of the work to build it.
const MAX_SIZE: usize = 4 << 20;

pub struct Automaton {
    dfa: dense::DFA<Vec<u32>>,
    stand_ins: StandIns,
    pub start: State,
}

impl Automaton {
    pub fn new(expression: &str) -> Result<Self> {
        Self::build(expression).map_err(|error| {
            let causes = std::iter::successors(Some(&*error), |&cause| cause.source());
            let cause = causes.last().map(ToString::to_string).unwrap_or_default();
            let cause = cause.rsplit("error: ").next().unwrap_or(&cause);
            Error::Invalid(if cause.contains("limit") {
                "is too large to search; use smaller counts, or fewer alternatives".into()
            } else {
                format!("is not a regular expression: {cause}")
            })
        })
    }

    fn build(expression: &str) -> std::result::Result<Self, Box<dyn StdError>> {
        let tree = regex_syntax::parse(expression)?;
        let stand_ins = StandIns::of(&tree);
        let nfa = thompson::Compiler::new()
            .configure(thompson::Config::new().nfa_size_limit(Some(MAX_SIZE)))
            .build_from_hir(&narrowed(tree, &stand_ins.alphabet()))?;
        let settings = dense::Config::new()
            .start_kind(StartKind::Anchored)
            .match_kind(MatchKind::All)
            .dfa_size_limit(Some(MAX_SIZE))
            .determinize_size_limit(Some(MAX_SIZE));
        let dfa = dense::Builder::new().configure(settings).build_from_nfa(&nfa)?;
        let start = dfa.start_state(&start::Config::new().anchored(Anchored::Yes))?;
        Ok(Self { dfa, stand_ins, start })
    }

    /// None if no match goes on with this text.
    pub fn after(&self, mut state: State, text: &str) -> Option<State> {
        for character in text.chars() {
            for byte in self.stand_ins.get(character).encode_utf8(&mut [0; 4]).bytes() {
                state = self.dfa.next_state(state, byte);
            }
        }
        // The automaton reports a match one byte late, so a state can be alive only to say so.
        let goes_on =
            || (0..=255).any(|byte| !self.dfa.is_dead_state(self.dfa.next_state(state, byte)));
        (!self.dfa.is_dead_state(state) && (self.is_complete(state) || goes_on())).then_some(state)
    }

    pub fn is_complete(&self, state: State) -> bool {
        self.dfa.is_match_state(self.dfa.next_eoi_state(state))
    }
}

/// From the first character of each run beyond ASCII to the one that stands in for that run.
struct StandIns(BTreeMap<char, char>);

impl StandIns {
    fn of(tree: &Hir) -> Self {
        let mut sets = Vec::new();
        collect_sets(tree, &mut sets);
        let edges: BTreeSet<char> = sets
            .iter()
            .flat_map(ClassUnicode::iter)
            .flat_map(|range| [Some(range.start()), (range.end()..=char::MAX).nth(1)])
            .flatten()
            .filter(|edge| !edge.is_ascii())
            .chain(['\u{80}'])
            .collect();
        let mut groups: BTreeMap<Vec<bool>, char> = BTreeMap::new();
        let runs = edges.into_iter().map(|first| {
            let membership = sets.iter().map(|set| contains(set, first)).collect();
            (first, *groups.entry(membership).or_insert(first))
        });
        Self(runs.collect())
    }

    fn get(&self, character: char) -> char {
        self.0.range(..=character).next_back().map_or(character, |(_, &stand_in)| stand_in)
    }

    /// Every character that `get` can give.
    fn alphabet(&self) -> ClassUnicode {
        let stand_ins = self.0.values().map(|&one| ClassUnicodeRange::new(one, one));
        ClassUnicode::new(stand_ins.chain([ClassUnicodeRange::new('\0', '\x7f')]))
    }
}

fn contains(set: &ClassUnicode, character: char) -> bool {
    let index = set.ranges().partition_point(|range| range.end() < character);
    set.ranges().get(index).is_some_and(|range| range.start() <= character)
}

/// Adds each distinct set of characters that the expression tests for.
fn collect_sets(tree: &Hir, sets: &mut Vec<ClassUnicode>) {
    let own = match tree.kind() {
        HirKind::Class(Class::Unicode(set)) => vec![set.clone()],
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0)
            .chars()
            .map(|one| ClassUnicode::new([ClassUnicodeRange::new(one, one)]))
            .collect(),
        _ => Vec::new(),
    };
    for set in own {
        if !set.is_ascii() && !sets.contains(&set) {
            sets.push(set);
        }
    }
    for part in tree.kind().subs() {
        collect_sets(part, sets);
    }
}

/// The same expression over a smaller alphabet, without its captures.
fn narrowed(tree: Hir, alphabet: &ClassUnicode) -> Hir {
    let each = |parts: Vec<Hir>| parts.into_iter().map(|part| narrowed(part, alphabet)).collect();
    match tree.into_kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Class(Class::Unicode(mut set)) => {
            set.intersect(alphabet);
            Hir::class(Class::Unicode(set))
        }
        HirKind::Class(bytes) => Hir::class(bytes),
        // A DFA knows only the boundaries of ASCII words. The ends of a match count as well.
        HirKind::Look(Look::WordUnicode) => {
            Hir::alternation([Look::WordAscii, Look::Start, Look::End].map(Hir::look).into())
        }
        HirKind::Look(Look::WordUnicodeNegate) => Hir::look(Look::WordAsciiNegate),
        HirKind::Look(Look::WordStartUnicode) => Hir::look(Look::WordStartAscii),
        HirKind::Look(Look::WordEndUnicode) => Hir::look(Look::WordEndAscii),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Repetition(mut repetition) => {
            *repetition.sub = narrowed(*repetition.sub, alphabet);
            Hir::repetition(repetition)
        }
        HirKind::Capture(capture) => narrowed(*capture.sub, alphabet),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
    }
}
