//! Which entries of J'J are distinct, and where each is kept.

use std::ops::Range;

use crate::net::dense::{Topology, Transfer};

/// A set of index pairs `(i, j)`, numbered with `j` running fastest.
#[derive(Clone, Copy, Debug)]
pub enum Pairs {
    All(usize, usize),
    /// `(i, j)` and `(j, i)` are one pair.
    Unordered(usize),
    /// Only `(i, i)`.
    Equal(usize),
}

impl Pairs {
    pub fn count(self) -> usize {
        match self {
            Self::All(first, second) => first * second,
            Self::Unordered(size) => size * (size + 1) / 2,
            Self::Equal(size) => size,
        }
    }

    #[inline(always)]
    pub fn index(self, i: usize, j: usize) -> usize {
        match self {
            Self::All(_, second) => i * second + j,
            Self::Unordered(_) => i.max(j) * (i.max(j) + 1) / 2 + i.min(j),
            Self::Equal(_) => i,
        }
    }

    pub fn partners(self, i: usize) -> Range<usize> {
        match self {
            Self::All(_, second) => 0..second,
            Self::Unordered(_) => 0..i + 1,
            Self::Equal(_) => i..i + 1,
        }
    }

    /// The pairs from number `start` on; the caller takes as many as it needs.
    pub fn from(self, start: usize) -> impl Iterator<Item = (usize, usize)> {
        let first = match self {
            Self::All(_, second) => start / second,
            Self::Unordered(_) => ((8 * start + 1).isqrt() - 1) / 2,
            Self::Equal(_) => start,
        };
        let passed = start - self.index(first, self.partners(first).start);
        (first..).flat_map(move |i| self.partners(i).map(move |j| (i, j))).skip(passed)
    }
}

/// The part of J'J between the weights of one layer and those of an earlier one, or its own.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub later: usize,
    pub earlier: usize,
    pub units: Pairs,
    pub inputs: Pairs,
}

/// A layer's weight matrix as the linear system sees it.
#[derive(Clone, Copy, Debug)]
pub struct Slab {
    pub units: usize,
    pub columns: usize,
    /// The index of its first unknown.
    pub start: usize,
}

pub struct Layout {
    pub slabs: Vec<Slab>,
    pub blocks: Vec<Block>,
    /// Each output depends on its own unit alone, so their weights are coupled only through the
    /// hidden ones.
    pub separate_outputs: bool,
}

impl Layout {
    /// `first_columns` stands in for the columns of the first layer.
    pub fn new(topology: &Topology, first_columns: usize) -> Self {
        let mut slabs: Vec<Slab> = Vec::new();
        for layer in topology.layers() {
            let columns = if slabs.is_empty() { first_columns } else { layer.columns };
            let start = slabs.last().map_or(0, Slab::end);
            slabs.push(Slab { units: layer.units, columns, start });
        }
        let separate_outputs = topology.output_layer().transfer != Transfer::Softmax;
        let block = |later: usize, earlier: usize| {
            let (a, b) = (slabs[later], slabs[earlier]);
            let (units, inputs) = if later != earlier {
                (Pairs::All(a.units, b.units), Pairs::All(a.columns, b.columns))
            } else if separate_outputs && later == slabs.len() - 1 {
                (Pairs::Equal(a.units), Pairs::Unordered(a.columns))
            } else {
                (Pairs::Unordered(a.units), Pairs::Unordered(a.columns))
            };
            Block { later, earlier, units, inputs }
        };
        let blocks =
            (0..slabs.len()).flat_map(|later| (0..=later).map(move |earlier| (later, earlier)));
        let blocks = blocks.map(|(later, earlier)| block(later, earlier)).collect();
        Self { slabs, blocks, separate_outputs }
    }

    pub fn block_index(&self, later: usize, earlier: usize) -> usize {
        Pairs::Unordered(self.slabs.len()).index(later, earlier)
    }

    /// The layers whose weights are solved for together.
    pub fn coupled(&self) -> &[Slab] {
        &self.slabs[..self.slabs.len() - usize::from(self.separate_outputs)]
    }

    pub fn coupled_unknowns(&self) -> usize {
        self.coupled().last().map_or(0, Slab::end)
    }

    /// The output layer if its weights are eliminated first; else a slab without units.
    pub fn eliminated(&self) -> Slab {
        let last = self.slabs[self.slabs.len() - 1];
        if self.separate_outputs { last } else { Slab { units: 0, start: last.end(), ..last } }
    }
}

impl Slab {
    pub fn unknowns(&self) -> usize {
        self.units * self.columns
    }

    pub fn end(&self) -> usize {
        self.start + self.unknowns()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_come_in_the_order_of_their_indices_from_any_start() {
        for pairs in [Pairs::All(3, 5), Pairs::Unordered(6), Pairs::Equal(4)] {
            for start in 0..pairs.count() {
                let indices = pairs.from(start).map(|(i, j)| pairs.index(i, j));
                assert!(indices.take(pairs.count() - start).eq(start..pairs.count()));
            }
        }
    }
}
