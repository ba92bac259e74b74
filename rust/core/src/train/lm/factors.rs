//! The two factors of J'J for one block of samples.
//!
//! The matrices here have a row for each sample, so that every loop runs down a long column.

use std::ops::Range;

use faer::{Accum, Mat, MatRef};

use super::layout::Layout;
use crate::linalg::multiply;
use crate::net::dense::{Pass, Topology, Transfer};
use crate::simd::vectorised;
use crate::train::{Loss, Performance};

pub struct Factors<'a> {
    topology: &'a Topology,
    pass: Pass<'a, f64>,
    /// What each layer reads, with a column of ones for the biases.
    pub inputs: Vec<Mat<f64>>,
    /// For each block of J'J and each pair of its units: the product of their sensitivities,
    /// summed over the outputs.
    pub unit_products: Vec<Mat<f64>>,
}

impl<'a> Factors<'a> {
    pub fn new(topology: &'a Topology, layout: &Layout) -> Self {
        let unit_products = vec![Mat::new(); layout.blocks.len()];
        Self { topology, pass: Pass::new(topology), inputs: Vec::new(), unit_products }
    }

    /// `first_inputs`, a column a sample, replaces what the first layer reads.
    pub fn compute(
        &mut self,
        layout: &Layout,
        loss: &Loss,
        weights: &[f64],
        inputs: &[f64],
        first_inputs: Option<MatRef<f64>>,
    ) {
        let topology = self.topology;
        self.pass.forward(weights, inputs);
        let signals: Vec<Mat<f64>> = (0..=topology.layers().len())
            .map(|signal| self.pass.signal(inputs, signal).transpose().to_owned())
            .collect();
        self.inputs = topology
            .layers()
            .iter()
            .map(|layer| with_ones(&signals[layer.sources.clone()]))
            .collect();
        if let Some(coordinates) = first_inputs {
            self.inputs[0] = coordinates.transpose().to_owned();
        }

        let samples = signals[0].nrows();
        for (products, block) in self.unit_products.iter_mut().zip(&layout.blocks) {
            products.resize_with(samples, block.units.count(), |_, _| 0.0);
            products.fill(0.0);
        }
        let mut sensitivities = Sensitivities::new(topology, &signals[1..]);
        for output in 0..topology.outputs() {
            sensitivities.of_output(output, loss, weights);
            for (products, block) in self.unit_products.iter_mut().zip(&layout.blocks) {
                let (later, earlier) =
                    (&sensitivities.layers[block.later], &sensitivities.layers[block.earlier]);
                vectorised! {
                    for i in sensitivities.moving[block.later].clone() {
                        for j in block.units.partners(i) {
                            let sums = products.col_as_slice_mut(block.units.index(i, j));
                            let pairs = later.col_as_slice(i).iter().zip(earlier.col_as_slice(j));
                            sums.iter_mut().zip(pairs).for_each(|(sum, (a, b))| *sum += a * b);
                        }
                    }
                }
            }
        }
    }
}

/// The derivatives of one output's error by the net input of every unit.
struct Sensitivities<'a> {
    topology: &'a Topology,
    outputs: &'a [Mat<f64>],
    layers: Vec<Mat<f64>>,
    /// The units of each layer whose columns are current; the others are zero for this output.
    moving: Vec<Range<usize>>,
}

impl<'a> Sensitivities<'a> {
    fn new(topology: &'a Topology, outputs: &'a [Mat<f64>]) -> Self {
        let moving = outputs.iter().map(|layer| 0..layer.ncols()).collect();
        Self { topology, outputs, layers: outputs.to_vec(), moving }
    }

    fn of_output(&mut self, output: usize, loss: &Loss, weights: &[f64]) {
        self.seed(output, loss);
        let topology = self.topology;
        for (index, layer) in topology.layers().iter().enumerate().rev().skip(1) {
            let (through, later) = self.layers.split_at_mut(index + 1);
            let own = &mut through[index];
            let mut mode = Accum::Replace;
            for (reader_index, reader) in topology.readers(index + 1) {
                let moving = self.moving[reader_index].clone();
                let link = topology.link(reader, index + 1, weights).get(moving.clone(), ..);
                multiply(own.as_mut(), mode, later[reader_index - index - 1].get(.., moving), link);
                mode = Accum::Add;
            }
            for unit in 0..layer.units {
                let outputs = self.outputs[index].col_as_slice(unit);
                layer.transfer.pull_back(own.col_as_slice_mut(unit), outputs, 1);
            }
        }
    }

    /// Starts at the output layer. Under cross-entropy this is the square root of half the
    /// loss's curvature by the net inputs, which makes the step a Gauss-Newton step for it too.
    fn seed(&mut self, output: usize, loss: &Loss) {
        let last = self.layers.len() - 1;
        let (outputs, seeds) = (&self.outputs[last], &mut self.layers[last]);
        let transfer = self.topology.output_layer().transfer;
        let weigh = |slope: f64| match loss.performance {
            Performance::CrossEntropy => (slope / 2.0).sqrt(),
            _ => slope * loss.error_scale[output],
        };
        let own = outputs.col_as_slice(output);
        if transfer == Transfer::Softmax {
            for unit in 0..outputs.ncols() {
                let is_own = f64::from(unit == output);
                let pairs = own.iter().zip(outputs.col_as_slice(unit));
                for (seed, (&own, other)) in seeds.col_as_slice_mut(unit).iter_mut().zip(pairs) {
                    *seed = weigh(own) * (is_own - other);
                }
            }
        } else {
            self.moving[last] = output..output + 1;
            for (seed, &own) in seeds.col_as_slice_mut(output).iter_mut().zip(own) {
                *seed = weigh(transfer.slope(own));
            }
        }
    }
}

fn with_ones(signals: &[Mat<f64>]) -> Mat<f64> {
    let width: usize = signals.iter().map(Mat::ncols).sum();
    let mut joined = Mat::ones(signals[0].nrows(), 1 + width);
    let mut column = 1;
    for signal in signals {
        joined.as_mut().subcols_mut(column, signal.ncols()).copy_from(signal);
        column += signal.ncols();
    }
    joined
}
