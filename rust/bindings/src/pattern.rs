use charrec_core::page::{self, Row};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::convert::{raise, values};

/// A character's place, class and confidence; and whether it was seen, follows a space, and starts
/// a match.
type Matched = (usize, usize, f32, bool, bool, bool);

#[pyclass(frozen, module = "charrec._core")]
pub struct Pattern(pub page::Pattern);

#[pymethods]
impl Pattern {
    #[new]
    fn new(expression: &str) -> PyResult<Self> {
        page::Pattern::new(expression).map(Self).map_err(raise)
    }

    fn fits(&self, text: &str) -> bool {
        self.0.fits(text)
    }

    fn search(
        &self,
        py: Python,
        classes: Vec<String>,
        probabilities: PyReadonlyArray2<f32>,
        after_space: PyReadonlyArray1<bool>,
        is_one_value: bool,
        ends_early: bool,
    ) -> PyResult<Vec<Matched>> {
        let classes: Vec<&str> = classes.iter().map(String::as_str).collect();
        let row = Row {
            classes: &classes,
            probabilities: values(&probabilities)?,
            after_space: values(&after_space)?,
            is_one_value,
            ends_early,
        };
        let matched = py.detach(|| self.0.search(&row)).map_err(raise)?;
        Ok(matched
            .iter()
            .map(|one| {
                (
                    one.place,
                    one.class,
                    one.confidence,
                    one.is_seen,
                    one.after_space,
                    one.starts_match,
                )
            })
            .collect())
    }
}
