//! `genetic`: a real-coded genetic algorithm over all weights. An epoch is a generation.

use rayon::prelude::*;
use serde::Deserialize;

use super::{DenseObjective, Epoch, Solver};
use crate::Result;
use crate::error::require;
use crate::linalg::dot;
use crate::random::Random;

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Parameters {
    population: usize,
    /// The chance that a child has two parents.
    crossover: f64,
    /// The chance that a weight mutates.
    mutation: f64,
    /// The standard deviation of a mutation.
    spread: f64,
    seed: u64,
}

struct Member {
    weights: Vec<f64>,
    value: f64,
}

pub struct Genetic<'a> {
    objective: DenseObjective<'a, f64>,
    /// The best comes first.
    members: Vec<Member>,
    set: Parameters,
}

impl<'a> Genetic<'a> {
    /// The first generation is the given weights and scattered copies of them.
    pub fn new(
        mut objective: DenseObjective<'a, f64>,
        weights: Vec<f64>,
        set: Parameters,
        free_memory: fn() -> u64,
    ) -> Result<Self> {
        require!(set.population >= 2, "population must be at least 2");
        let needed = 2.0 * set.population as f64 * size_of_val(&weights[..]) as f64;
        require!(
            needed < free_memory() as f64,
            "this population needs {:.1} GB, more than is free",
            needed / 1e9
        );
        let founder = Member { value: objective.value(&weights)?, weights };
        let mut solver = Self { objective, members: vec![founder], set };
        solver.breed(0, 1.0)?;
        Ok(solver)
    }

    /// Replaces all but the best. Each child has a random stream of its own.
    fn breed(&mut self, generation: usize, mutation: f64) -> Result<()> {
        let Self { objective, members, set } = &*self;
        // Measured from the best, or errors that differ by a hundredth would be all but equal.
        let (best, middling) = (members[0].value, members[members.len() / 2].value);
        let fitness = members
            .iter()
            .map(|member| (member.value - best + 0.1 * (middling - best) + 1e-12).recip());
        let wheel: Vec<f64> = fitness
            .scan(0.0, |sum, fitness| {
                *sum += fitness;
                Some(*sum)
            })
            .collect();
        let spin = |random: &mut Random| {
            let mark = random.unit() * wheel[wheel.len() - 1];
            &members[wheel.partition_point(|&edge| edge < mark).min(wheel.len() - 1)].weights
        };
        let children = (1..set.population).into_par_iter().map_init(
            || objective.twin(),
            |objective, index| {
                let random =
                    &mut Random::new(set.seed, (generation * set.population + index) as u64);
                let mut weights = spin(random).clone();
                if random.unit() < set.crossover {
                    let (mate, share) = (spin(random), random.unit());
                    weights
                        .iter_mut()
                        .zip(mate)
                        .for_each(|(own, other)| *own += share * (other - *own));
                }
                for weight in &mut weights {
                    if random.unit() < mutation {
                        *weight += set.spread * random.normal();
                    }
                }
                Ok(Member { value: objective.value(&weights)?, weights })
            },
        );
        let children: Vec<Member> = children.collect::<Result<_>>()?;
        self.members.splice(1.., children);
        self.members.sort_by(|a, b| a.value.abs().total_cmp(&b.value.abs()));
        Ok(())
    }
}

impl Solver for Genetic<'_> {
    fn step(&mut self, epoch: usize) -> Result<()> {
        self.breed(epoch + 1, self.set.mutation)
    }

    fn status(&self) -> Epoch {
        let Member { weights, value } = &self.members[0];
        let performance = value - self.objective.loss.decay * dot(weights, weights);
        Epoch { performance, ..Epoch::default() }
    }

    fn weights(&self) -> &[f64] {
        &self.members[0].weights
    }

    fn value(&self) -> Option<f64> {
        Some(self.members[0].value)
    }
}
