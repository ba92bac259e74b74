//! Between Python's values and the core's.

use charrec_core::Error;
use numpy::ndarray::Dimension;
use numpy::{Element, PyReadonlyArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

pyo3::import_exception!(charrec.errors, CharrecError);
pyo3::import_exception!(charrec.errors, LimitError);
pyo3::import_exception!(charrec.errors, TrainingError);

pub fn raise(error: Error) -> PyErr {
    match error {
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        Error::TooLarge { .. } => LimitError::new_err(error.to_string()),
        Error::Diverged(_) => TrainingError::new_err(error.to_string()),
        Error::Invalid(message) => CharrecError::new_err(message),
    }
}

/// An argument that arrives as plain dicts, lists and strings.
pub struct Plain<T>(pub T);

impl<T: DeserializeOwned> FromPyObject<'_, '_> for Plain<T> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let parsed = pythonize::depythonize(&value);
        parsed.map(Self).map_err(|error| CharrecError::new_err(error.to_string()))
    }
}

/// The values of an array, row after row. `as_slice` alone would also take Fortran order.
pub fn values<'a, T: Element, D: Dimension>(array: &'a PyReadonlyArray<T, D>) -> PyResult<&'a [T]> {
    let slice = array.as_slice().ok().filter(|_| array.is_c_contiguous());
    slice.ok_or_else(|| CharrecError::new_err("the core needs aligned arrays in C order"))
}
