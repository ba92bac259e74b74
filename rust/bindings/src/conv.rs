use charrec_core::net::conv::{self, Architecture, Convolution, Image, Maps, Size};
use charrec_core::train::{
    AdamWParameters, ChannelLoss, MapTarget, Moments, Stopping, Target, Transcript, train_conv,
};
use numpy::{
    IntoPyArray, PyArray1, PyArray3, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyReadonlyArray3, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Deserialize;

use crate::convert::{Plain, raise, values};
use crate::pool;
use crate::training::run_training;

type Layers = Plain<Vec<Convolution>>;

#[derive(Deserialize)]
pub struct Plan {
    method: AdamWParameters,
    stopping: Stopping,
}

#[derive(FromPyObject)]
pub enum Targets<'py> {
    Maps(Vec<PyReadonlyArray3<'py, f32>>, Plain<Vec<ChannelLoss>>),
    Transcripts(Vec<(PyReadonlyArray1<'py, u32>, PyReadonlyArray2<'py, f32>)>),
}

fn views<'a>(images: &'a [PyReadonlyArray2<f32>]) -> PyResult<Vec<Image<'a, f32>>> {
    let view = |one: &'a PyReadonlyArray2<f32>| {
        Ok(Image { size: Size(one.shape()[0], one.shape()[1]), pixels: values(one)? })
    };
    images.iter().map(view).collect()
}

fn arrays(
    py: Python<'_>,
    outputs: Vec<Maps<f32>>,
    channels: usize,
) -> PyResult<Vec<Bound<'_, PyArray3<f32>>>> {
    let array = |Maps { size, values }| values.into_pyarray(py).reshape([size.0, size.1, channels]);
    outputs.into_iter().map(array).collect()
}

#[pyfunction]
pub fn conv_weight_count(layers: Layers) -> PyResult<usize> {
    Ok(Architecture::new(layers.0).map_err(raise)?.weight_count())
}

#[pyfunction]
pub fn conv_initial(
    py: Python<'_>,
    layers: Layers,
    seed: u64,
) -> PyResult<Bound<'_, PyArray1<f32>>> {
    Ok(Architecture::new(layers.0).map_err(raise)?.initial_weights(seed).into_pyarray(py))
}

/// For each image, its outputs by row, column and channel.
#[pyfunction]
pub fn conv_predict<'py>(
    py: Python<'py>,
    layers: Layers,
    weights: PyReadonlyArray1<f32>,
    images: Vec<PyReadonlyArray2<f32>>,
) -> PyResult<Vec<Bound<'py, PyArray3<f32>>>> {
    let architecture = Architecture::new(layers.0).map_err(raise)?;
    let (weights, images) = (values(&weights)?, views(&images)?);
    let outputs = pool::run(py, |cancel| conv::predict(&architecture, weights, &images, cancel))?;
    arrays(py, outputs, architecture.outputs())
}

/// A network whose weights are rounded and packed for inference in 8 bits.
#[pyclass(frozen, module = "charrec._core")]
pub struct QuantisedNetwork(conv::QuantisedNetwork);

#[pymethods]
impl QuantisedNetwork {
    #[new]
    fn new(py: Python, layers: Layers, weights: PyReadonlyArray1<f32>) -> PyResult<Self> {
        let architecture = Architecture::new(layers.0).map_err(raise)?;
        let weights = values(&weights)?;
        pool::run(py, |_| conv::QuantisedNetwork::new(architecture, weights)).map(Self)
    }

    /// For each image, its outputs by row, column and channel.
    fn __call__<'py>(
        &self,
        py: Python<'py>,
        images: Vec<PyReadonlyArray2<f32>>,
    ) -> PyResult<Vec<Bound<'py, PyArray3<f32>>>> {
        let images = views(&images)?;
        let outputs = pool::run(py, |cancel| self.0.predict(&images, cancel))?;
        arrays(py, outputs, self.0.architecture().outputs())
    }
}

/// `moments` are Adam's two running means and its count of steps. The result has the new ones.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "one of them is PyO3's token")]
pub fn conv_train<'py>(
    py: Python<'py>,
    layers: Layers,
    weights: PyReadonlyArray1<f32>,
    images: Vec<PyReadonlyArray2<f32>>,
    targets: Targets,
    plan: Plain<Plan>,
    moments: (PyReadonlyArray1<f32>, PyReadonlyArray1<f32>, usize),
    progress: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyDict>> {
    fn fit<'py>(
        py: Python<'py>,
        (architecture, weights): (&Architecture, &[f32]),
        samples: (&[Image<f32>], &[impl Target]),
        (Plan { method, stopping }, mut moments): (Plan, Moments),
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let result = run_training(py, progress, |cancel, observe| {
            let plan = (method, &stopping);
            train_conv(architecture, weights, samples, plan, &mut moments, cancel, observe)
        })?;
        let Moments { mean, mean_square, steps } = moments;
        result.set_item("moments", (mean.into_pyarray(py), mean_square.into_pyarray(py), steps))?;
        Ok(result)
    }
    let network = (&Architecture::new(layers.0).map_err(raise)?, values(&weights)?);
    let images = views(&images)?;
    let (mean, mean_square) = (values(&moments.0)?.to_vec(), values(&moments.1)?.to_vec());
    let plan = (plan.0, Moments { mean, mean_square, steps: moments.2 });
    match &targets {
        Targets::Maps(maps, Plain(channels)) => {
            let maps = maps.iter().map(|map| Ok(MapTarget { values: values(map)?, channels }));
            fit(py, network, (&images, &maps.collect::<PyResult<Vec<_>>>()?), plan, progress)
        }
        Targets::Transcripts(texts) => {
            let texts = texts.iter().map(|(labels, boxes)| {
                Ok(Transcript { labels: values(labels)?, boxes: values(boxes)?.as_chunks().0 })
            });
            fit(py, network, (&images, &texts.collect::<PyResult<Vec<_>>>()?), plan, progress)
        }
    }
}
