use charrec_core::Real;
use charrec_core::net::dense::{self, Topology, Transfer};
use charrec_core::train::{
    self as training, Loss, Method, Problem, Samples, Stopping, TrainingSet,
};
use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Deserialize;

use crate::convert::{Plain, raise, values};
use crate::pool;
use crate::training::run_training;

#[derive(Deserialize)]
pub struct Shape {
    sizes: Vec<usize>,
    transfers: Vec<Transfer>,
    cascade: bool,
}

impl Shape {
    fn topology(&self) -> PyResult<Topology> {
        Topology::new(&self.sizes, &self.transfers, self.cascade).map_err(raise)
    }
}

#[derive(Deserialize)]
pub struct Plan {
    loss: Loss,
    method: Method,
    stopping: Stopping,
}

#[derive(FromPyObject)]
pub enum Rows<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

type Pair<'py, T> = (PyReadonlyArray2<'py, T>, PyReadonlyArray2<'py, T>);

#[derive(FromPyObject)]
pub enum Pairs<'py> {
    Double(Pair<'py, f64>),
    Single(Pair<'py, f32>),
}

fn samples<'a, T: Element>((inputs, targets): &'a Pair<T>) -> PyResult<Samples<'a, T>> {
    Ok(Samples { inputs: values(inputs)?, targets: values(targets)? })
}

/// The outputs, flat, in the precision of the inputs.
#[pyfunction]
pub fn predict<'py>(
    py: Python<'py>,
    shape: Plain<Shape>,
    weights: PyReadonlyArray1<f64>,
    inputs: Rows,
) -> PyResult<Bound<'py, PyAny>> {
    fn outputs<'py, T: Real + Element>(
        py: Python<'py>,
        topology: &Topology,
        weights: &[f64],
        inputs: &[T],
    ) -> PyResult<Bound<'py, PyAny>> {
        let weights: Vec<T> = weights.iter().copied().map(T::of).collect();
        let outputs = pool::run(py, |cancel| dense::predict(topology, &weights, inputs, cancel))?;
        Ok(outputs.into_pyarray(py).into_any())
    }
    let (topology, weights) = (shape.0.topology()?, values(&weights)?);
    match &inputs {
        Rows::Double(inputs) => outputs(py, &topology, weights, values(inputs)?),
        Rows::Single(inputs) => outputs(py, &topology, weights, values(inputs)?),
    }
}

#[pyfunction]
pub fn train<'py>(
    py: Python<'py>,
    shape: Plain<Shape>,
    weights: PyReadonlyArray1<f64>,
    data: Pairs,
    validation: Option<Pair<f64>>,
    plan: Plain<Plan>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyDict>> {
    let (topology, weights) = (&shape.0.topology()?, values(&weights)?.to_vec());
    let Plan { loss, method, stopping } = &plan.0;
    let training = match &data {
        Pairs::Double(pair) => TrainingSet::Double(samples(pair)?),
        Pairs::Single(pair) => TrainingSet::Single(samples(pair)?),
    };
    let validation = validation.as_ref().map(samples).transpose()?;
    run_training(py, progress, |cancel, observe| {
        let free_memory = pool::free_memory;
        let problem = Problem { topology, loss, training, validation, free_memory, cancel };
        training::train(&problem, weights, method, stopping, observe)
    })
}

/// The weights of one class after another.
#[pyfunction]
pub fn ridge<'py>(
    py: Python<'py>,
    shape: Plain<Shape>,
    weights: PyReadonlyArray1<f32>,
    inputs: PyReadonlyArray2<f32>,
    classes: PyReadonlyArray1<u32>,
    penalty: f64,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (topology, weights) = (shape.0.topology()?, values(&weights)?);
    let samples = (values(&inputs)?, values(&classes)?);
    let solved =
        pool::run(py, |cancel| training::ridge(&topology, weights, samples, penalty, cancel));
    Ok(solved?.into_pyarray(py))
}
