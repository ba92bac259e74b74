use faer::{Accum, MatRef};

use super::Topology;
use crate::Real;
use crate::linalg::{columns, columns_mut, multiply, sum_columns};

/// The buffers for taking a block of samples forward and its errors back.
pub struct Pass<'a, T> {
    topology: &'a Topology,
    outputs: Vec<Vec<T>>,
    /// The derivatives of the loss by each layer's net inputs.
    deltas: Vec<Vec<T>>,
}

impl<'a, T: Real> Pass<'a, T> {
    pub fn new(topology: &'a Topology) -> Self {
        let empty = vec![Vec::new(); topology.layers().len()];
        Self { topology, outputs: empty.clone(), deltas: empty }
    }

    /// Runs every layer and returns the outputs of the last.
    pub fn forward(&mut self, weights: &[T], inputs: &[T]) -> &[T] {
        let topology = self.topology;
        let samples = inputs.len() / topology.inputs();
        for (index, layer) in topology.layers().iter().enumerate() {
            let (earlier, rest) = self.outputs.split_at_mut(index);
            let net = &mut rest[0];
            net.clear();
            (0..samples).for_each(|_| net.extend_from_slice(&weights[layer.biases()]));
            for source in layer.sources.clone() {
                let link = topology.link(layer, source, weights);
                let read = columns(signal(inputs, earlier, source), samples);
                multiply(columns_mut(net, samples), Accum::Add, link, read);
            }
            layer.transfer.apply(net, layer.units);
        }
        &self.outputs[self.outputs.len() - 1]
    }

    /// A signal of the last forward pass, with a column for each sample.
    pub fn signal<'s>(&'s self, inputs: &'s [T], index: usize) -> MatRef<'s, T> {
        columns(signal(inputs, &self.outputs, index), inputs.len() / self.topology.inputs())
    }

    /// The network's outputs, and room for their deltas, to be filled before [`Self::backward`].
    pub fn outputs_and_deltas(&mut self) -> (&[T], &mut [T]) {
        let last = self.outputs.len() - 1;
        self.deltas[last].resize(self.outputs[last].len(), T::default());
        (&self.outputs[last], &mut self.deltas[last])
    }

    /// Propagates the output deltas back, and stores or adds this block's gradient.
    pub fn backward(&mut self, weights: &[T], inputs: &[T], gradient: &mut [T], mode: Accum) {
        let topology = self.topology;
        let samples = inputs.len() / topology.inputs();
        for (index, layer) in topology.layers().iter().enumerate().rev() {
            let (through, later) = self.deltas.split_at_mut(index + 1);
            let delta = &mut through[index];
            if !later.is_empty() {
                delta.resize(layer.units * samples, T::default());
                let mut mode = Accum::Replace;
                for (reader_index, reader) in topology.readers(index + 1) {
                    let link = topology.link(reader, index + 1, weights).transpose();
                    let theirs = columns(&later[reader_index - index - 1], samples);
                    multiply(columns_mut(delta, samples), mode, link, theirs);
                    mode = Accum::Add;
                }
                layer.transfer.pull_back(delta, &self.outputs[index], layer.units);
            }
            sum_columns(&mut gradient[layer.biases()], delta, mode);
            for source in layer.sources.clone() {
                let read = columns(signal(inputs, &self.outputs, source), samples).transpose();
                let slopes = topology.link_mut(layer, source, gradient);
                multiply(slopes, mode, columns(delta, samples), read);
            }
        }
    }
}

fn signal<'s, T>(inputs: &'s [T], outputs: &'s [Vec<T>], index: usize) -> &'s [T] {
    if index == 0 { inputs } else { &outputs[index - 1] }
}
