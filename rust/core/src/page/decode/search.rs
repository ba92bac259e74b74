//! The CTC prefix beam search (Hannun and others, 2014), under a prior.

use std::ops::Range;

use super::prior::{Prior, State};
use crate::train::BLANK;

/// The texts that are followed at once.
const BEAM: usize = 16;
/// A text that is this much less likely than the best is not followed.
const CUT_OFF: f32 = 1e-4;
/// One character seldom raises the weight of a text by more than this factor.
const USUAL_GAIN: f32 = 2.0;
/// A column is taken to hold ink if its characters have this probability in all.
const INKED: f32 = 0.2;

/// One class of a text, with the column in which it was likeliest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Label {
    pub class: usize,
    pub column: usize,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub labels: Vec<Label>,
    /// Under the prior, among all texts, those that fell out of the beam included.
    pub probability: f32,
    /// Whether it fits the prior's pattern.
    pub fits: bool,
}

pub struct Search<'a> {
    pub prior: Prior<'a>,
    /// The class of the space, if there is one.
    pub space: Option<usize>,
    /// For each column, whether it lies in a number or a code. It may be empty.
    pub in_code: &'a [bool],
    /// Only the likeliest text is wanted, so the beam need not keep variants of earlier words.
    pub best_only: bool,
}

/// A text, as its last label and the text before that. Node 0 is the empty text.
///
/// Longer texts lead back through it, so it never changes: a new peak makes a new node.
#[derive(Clone, Copy)]
struct Node {
    /// The same for all the nodes of one text.
    text: usize,
    before: usize,
    label: Label,
    /// The probability of the label's class in its column.
    peak: f32,
    state: State,
}

#[derive(Clone, Copy)]
struct Hypothesis {
    node: usize,
    /// The weight of the paths that spell it and end in a blank.
    p_blank: f32,
    /// The weight of those that end in its last class.
    p_nonblank: f32,
}

impl Hypothesis {
    fn total(&self) -> f32 {
        self.p_blank + self.p_nonblank
    }
}

impl Search<'_> {
    /// `columns` holds the probability of each class at each column. The likeliest text is first.
    pub fn run(&self, columns: &[f32]) -> Vec<Candidate> {
        let root = Label { class: BLANK, column: 0 };
        let mut nodes =
            vec![Node { text: 0, before: 0, label: root, peak: 0.0, state: self.prior.start() }];
        let mut beam = vec![Hypothesis { node: 0, p_blank: 1.0, p_nonblank: 0.0 }];
        let (inked, mut kept) = (self.inked(columns), 1.0);
        for (column, probabilities) in columns.chunks(self.prior.classes.len()).enumerate() {
            beam = self.step(&beam, &mut nodes, column, probabilities, inked.contains(&column));
            kept *= self.prune(&mut beam, &nodes);
        }
        let weight = |one: &Hypothesis| one.total() * self.prior.end(nodes[one.node].state);
        let total = beam.iter().map(weight).sum::<f32>().max(f32::MIN_POSITIVE);
        let candidate = |one: &Hypothesis| Candidate {
            labels: self.labels(&nodes, one.node),
            probability: kept * weight(one) / total,
            fits: self.prior.fits(nodes[one.node].state),
        };
        let mut candidates: Vec<Candidate> = beam.iter().map(candidate).collect();
        candidates.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        candidates
    }

    /// From the first column with ink to the last. A space before or after those parts nothing.
    fn inked(&self, columns: &[f32]) -> Range<usize> {
        let has_ink = |own: &[f32]| 1.0 - own[BLANK] - self.space_in(own) > INKED;
        let columns = || columns.chunks(self.prior.classes.len());
        columns().position(has_ink).unwrap_or(0)..columns().rposition(has_ink).unwrap_or(0)
    }

    fn space_in(&self, probabilities: &[f32]) -> f32 {
        self.space.map_or(0.0, |space| probabilities[space])
    }

    /// The beam after one more column: first its own texts, and then the longer ones.
    fn step(
        &self,
        beam: &[Hypothesis],
        nodes: &mut Vec<Node>,
        column: usize,
        probabilities: &[f32],
        may_part: bool,
    ) -> Vec<Hypothesis> {
        let p_space = self.space_in(probabilities);
        // With what weight a space counts as a blank here; None if it counts as a space.
        let silent_space = |node: &Node| {
            let follows_ink = node.text != 0 && Some(node.label.class) != self.space;
            if may_part && follows_ink { self.prior.closed_space(node.state) } else { Some(1.0) }
        };
        let mut next = beam.to_vec();
        for one in &mut next {
            let node = nodes[one.node];
            let is_space = Some(node.label.class) == self.space;
            let repeat = if is_space { 0.0 } else { probabilities[node.label.class] };
            let p_blank = probabilities[BLANK] + p_space * silent_space(&node).unwrap_or(0.0);
            (one.p_blank, one.p_nonblank) = (one.total() * p_blank, one.p_nonblank * repeat);
            if one.p_nonblank > one.p_blank && repeat > node.peak {
                nodes.push(Node { label: Label { column, ..node.label }, peak: repeat, ..node });
                one.node = nodes.len() - 1;
            }
        }
        let in_code = self.in_code.get(column).is_some_and(|&is_code| is_code);
        let weighed = || probabilities.iter().zip(self.prior.weights).map(|(p, weight)| p * weight);
        let likeliest = weighed().fold(0.0, f32::max);
        // An extension that is too weak to enter a full beam is skipped.
        let to_enter = beam.get(BEAM - 1).map_or(0.0, |last| last.total() / USUAL_GAIN);
        let least = likeliest * CUT_OFF.max(to_enter);
        for (class, likelihood) in weighed().enumerate().skip(1).filter(|&(_, own)| own > least) {
            for one in beam {
                let before = nodes[one.node];
                let paths = if before.label.class == class { one.p_blank } else { one.total() };
                let is_silent = Some(class) == self.space && silent_space(&before).is_some();
                if paths * likelihood <= least || is_silent {
                    continue;
                }
                let (state, factor) = self.prior.extend(before.state, class, in_code);
                let (new, peak) = (nodes.len(), probabilities[class]);
                let label = Label { class, column };
                let node = Node { text: new, before: one.node, label, peak, state };
                let p_nonblank = paths * peak * factor;
                let is_same = |other: &&mut Hypothesis| {
                    let other = nodes[other.node];
                    (nodes[other.before].text, other.label.class) == (before.text, class)
                };
                if let Some(known) = next[..beam.len()].iter_mut().find(is_same) {
                    if p_nonblank > known.total() {
                        nodes.push(Node { text: nodes[known.node].text, ..node });
                        known.node = new;
                    }
                    known.p_nonblank += p_nonblank;
                } else {
                    nodes.push(node);
                    next.push(Hypothesis { node: new, p_blank: 0.0, p_nonblank });
                }
            }
        }
        next
    }

    /// Keeps the best few, scaled so that the first has a weight of 1. Returns their share of all.
    fn prune(&self, beam: &mut Vec<Hypothesis>, nodes: &[Node]) -> f32 {
        beam.sort_by(|a, b| b.total().total_cmp(&a.total()));
        let best = beam[0].total().max(f32::MIN_POSITIVE);
        for one in beam.iter_mut() {
            (one.p_blank, one.p_nonblank) = (one.p_blank / best, one.p_nonblank / best);
        }
        let sum = |beam: &[Hypothesis]| beam.iter().map(Hypothesis::total).sum::<f32>();
        let all = sum(beam).max(f32::MIN_POSITIVE);
        beam.truncate(beam.partition_point(|one| one.total() > CUT_OFF).max(1));
        if self.best_only && self.prior.pattern.is_none() {
            // The prior forgets all before a space, so of the texts that end in one only the best
            // can win.
            let mut spaces = 0;
            beam.retain(|one| {
                let is_space = Some(nodes[one.node].label.class) == self.space;
                spaces += usize::from(is_space);
                !is_space || spaces == 1
            });
        }
        beam.truncate(BEAM);
        sum(beam) / all
    }

    fn labels(&self, nodes: &[Node], last: usize) -> Vec<Label> {
        let indices = std::iter::successors(Some(last), |&index| Some(nodes[index].before));
        let backwards = indices.take_while(|&index| index != 0).map(|index| nodes[index].label);
        let mut labels: Vec<Label> =
            backwards.skip_while(|label| Some(label.class) == self.space).collect();
        labels.reverse();
        labels
    }
}
