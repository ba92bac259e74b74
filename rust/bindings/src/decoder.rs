use charrec_core::page::{Decoder, Lexicon, Line, Token};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray3};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rayon::prelude::*;

use crate::convert::{Plain, raise, values};
use crate::pool;

/// For each line's characters: the chance of every class, the box, and whether a space comes before.
#[pyfunction]
pub fn decode<'py>(
    py: Python<'py>,
    outputs: Vec<PyReadonlyArray3<f32>>,
    lines: Plain<Vec<Line>>,
    characters: &str,
    priors: PyReadonlyArray1<f32>,
    lexicons: Vec<(Bound<'py, pyo3::types::PyBytes>, f32)>,
    temperature: f32,
) -> PyResult<Vec<Bound<'py, PyTuple>>> {
    lines.0.iter().try_for_each(Line::check).map_err(raise)?;
    let characters: Vec<char> = characters.chars().collect();
    let lexicons: Vec<_> = lexicons
        .iter()
        .map(|(words, bonus)| Lexicon { words: words.as_bytes(), bonus: *bonus })
        .collect();
    let decoder = Decoder {
        characters: &characters,
        priors: values(&priors)?,
        lexicons: &lexicons,
        temperature,
    };
    let outputs = outputs.iter().map(values).collect::<PyResult<Vec<_>>>()?;
    let texts: Vec<Vec<Token>> = pool::run(py, |cancel| {
        outputs
            .par_iter()
            .map(|outputs| cancel.check().and_then(|()| decoder.decode(outputs)))
            .collect()
    })?;
    let arrays = |(tokens, line): (&Vec<Token>, &Line)| {
        let boxes = line.boxes_on_page(tokens.iter().map(|token| token.sides));
        let posteriors = tokens.iter().flat_map(|token| token.posterior.iter().copied());
        (
            PyArray1::from_iter(py, posteriors).reshape([tokens.len(), characters.len()])?,
            PyArray1::from_slice(py, boxes.as_flattened()).reshape([tokens.len(), 4])?,
            PyArray1::from_iter(py, tokens.iter().map(|token| token.after_space)),
        )
            .into_pyobject(py)
    };
    texts.iter().zip(&lines.0).map(arrays).collect()
}
