use charrec_core::features::{self, Copies, Preparation};
use charrec_core::image::{self, Operation, Plane, Polarity, View};
use numpy::{
    Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyReadonlyArray3,
    PyUntypedArrayMethods,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::convert::{Plain, raise, values};
use crate::pool;

#[derive(FromPyObject)]
pub enum Images<'py> {
    Stack(PyReadonlyArray3<'py, u8>),
    List(Vec<PyReadonlyArray2<'py, u8>>),
}

impl Images<'_> {
    fn views(&self) -> PyResult<Vec<View<'_>>> {
        match self {
            Self::Stack(stack) => {
                let (pixels, shape) = (values(stack)?, stack.shape());
                let area = shape[1] * shape[2];
                let view =
                    |n: usize| View::new(&pixels[n * area..][..area], shape[2]).map_err(raise);
                (0..shape[0]).map(view).collect()
            }
            Self::List(list) => list
                .iter()
                .map(|one| View::new(values(one)?, one.shape()[1]).map_err(raise))
                .collect(),
        }
    }
}

pub fn to_array<T: Element>(py: Python<'_>, plane: Plane<T>) -> PyResult<Bound<'_, PyArray2<T>>> {
    plane.pixels.into_pyarray(py).reshape([plane.height, plane.width])
}

/// A stack for a stack, unless the operation crops; else a list.
#[pyfunction]
pub fn transform(py: Python, images: Images, operation: Plain<Operation>) -> PyResult<Py<PyAny>> {
    if let (Images::Stack(stack), Operation::Thin { method }) = (&images, operation.0) {
        let (pixels, shape) = (values(stack)?, stack.shape());
        let skeletons =
            pool::run(py, |cancel| method.apply_to_stack(pixels, shape[2], shape[1], cancel))?;
        return skeletons.into_pyarray(py).reshape(shape)?.into_py_any(py);
    }
    let views = images.views()?;
    let planes = pool::run(py, |cancel| operation.0.apply_to_all(&views, cancel))?;
    match (&images, planes.first()) {
        (Images::Stack(_), Some(first)) if !matches!(operation.0, Operation::Crop) => {
            let pixels = planes.iter().map(|plane| &plane.pixels[..]).collect::<Vec<_>>().concat();
            pixels
                .into_pyarray(py)
                .reshape([planes.len(), first.height, first.width])?
                .into_py_any(py)
        }
        _ => planes
            .into_iter()
            .map(|plane| to_array(py, plane))
            .collect::<PyResult<Vec<_>>>()?
            .into_py_any(py),
    }
}

/// How many of the images have dark strokes.
#[pyfunction]
pub fn count_dark(py: Python, images: Images) -> PyResult<usize> {
    let views = images.views()?;
    let is_dark = |view: &&View| image::polarity(&view.to_plane()) == Polarity::Dark;
    pool::run(py, |_| Ok(views.par_iter().filter(is_dark).count()))
}

type Described<'py> = (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray1<bool>>);

/// The features, and whether each image is blank.
#[pyfunction]
pub fn extract<'py>(
    py: Python<'py>,
    images: Images,
    preparation: Plain<Preparation>,
    copies: Plain<Copies>,
) -> PyResult<Described<'py>> {
    let views = images.views()?;
    let (rows, blank) = pool::run(py, |cancel| preparation.0.extract(&views, copies.0, cancel))?;
    let shape = [rows.len() / preparation.0.width(), preparation.0.width()];
    Ok((rows.into_pyarray(py).reshape(shape)?, blank.into_pyarray(py)))
}

#[pyfunction]
pub fn crossing_lines() -> Vec<Vec<(usize, usize)>> {
    features::crossing_lines()
}
