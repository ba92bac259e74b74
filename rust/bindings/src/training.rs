//! What every kind of training shares: progress on the way, and the record at the end.

use std::sync::mpsc;

use charrec_core::Cancel;
use charrec_core::train::{Epoch, Record};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::pythonize;

use crate::pool;

pub fn run_training<'py>(
    py: Python<'py>,
    progress: Option<Py<PyAny>>,
    train: impl FnOnce(&Cancel, &dyn Fn(&Epoch)) -> charrec_core::Result<Record> + Send,
) -> PyResult<Bound<'py, PyDict>> {
    let (sender, epochs) = mpsc::channel();
    let record = pool::run_watched(
        py,
        |cancel| train(cancel, &|&now| _ = sender.send(now)),
        move |py| match (epochs.try_iter().last(), &progress) {
            (Some(now), Some(progress)) => progress.call1(py, (pythonize(py, &now)?,)).map(drop),
            _ => Ok(()),
        },
    )?;

    let series = |read: fn(&Epoch) -> Option<f64>| {
        record.epochs.iter().filter_map(read).collect::<Vec<_>>().into_pyarray(py)
    };
    let result = PyDict::new(py);
    result.set_item("performance", series(|epoch| Some(epoch.performance)))?;
    result.set_item("gradient", series(|epoch| epoch.gradient))?;
    result.set_item("mu", series(|epoch| epoch.mu))?;
    result.set_item("lr", series(|epoch| epoch.lr))?;
    result.set_item("validation", series(|epoch| epoch.validation))?;
    result.set_item("effective_weights", series(|epoch| epoch.effective_weights))?;
    result.set_item("objective", series(|epoch| epoch.objective))?;
    result.set_item("stop", pythonize(py, &record.stop)?)?;
    result.set_item("best_epoch", record.best_epoch)?;
    result.set_item("weights", record.weights.into_pyarray(py))?;
    Ok(result)
}
