use charrec_core::net::dense::Transfer;
use charrec_core::page::Line;
use charrec_core::page::decode::{self, Expected, Influence, Language, Prior, Token};
use charrec_core::train::BOX_SIDES;
use numpy::{
    IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rayon::prelude::*;

use crate::convert::{Plain, raise, values};
use crate::pattern::Pattern;
use crate::pool;

/// A pattern, the weight of a text that does not fit it, and that of closing a space.
type Expectation = Option<(Py<Pattern>, f32, f32)>;

#[pyclass(frozen, module = "charrec._core")]
pub struct Ngrams(decode::Ngrams);

#[pymethods]
impl Ngrams {
    #[new]
    fn new(entries: PyReadonlyArray1<u64>) -> PyResult<Self> {
        Ok(Self(decode::Ngrams::new(values(&entries)?.to_vec())))
    }

    /// From each n-gram's symbols, its cost and its back-off cost, in nats.
    #[staticmethod]
    fn pack(py: Python<'_>, ngrams: Vec<(String, f32, f32)>) -> Bound<'_, PyArray1<u64>> {
        let ngrams = ngrams.iter().map(|(text, cost, backoff)| (text.as_str(), *cost, *backoff));
        decode::Ngrams::pack(ngrams).into_pyarray(py)
    }
}

#[pyclass(frozen, module = "charrec._core")]
pub struct Decoder {
    classes: Vec<String>,
    weights: Vec<f32>,
    language: Option<(Py<Ngrams>, Influence)>,
}

/// The probabilities of a line's columns, its characters, and their boxes on the page.
type Decoded = (Vec<f32>, Vec<Token>, Vec<[f32; 4]>);

#[pymethods]
impl Decoder {
    #[new]
    fn new(
        classes: Vec<String>,
        weights: Vec<f32>,
        language: Option<(Py<Ngrams>, Plain<Influence>)>,
    ) -> Self {
        Self { classes, weights, language: language.map(|(ngrams, own)| (ngrams, own.0)) }
    }

    /// `outputs` hold, for each column of a line, a logit for each class and the sides of a box.
    ///
    /// Each line gives the probabilities of its columns and then, for each character, its class,
    /// the probability of every class, its box, its columns, whether a space comes before it, and
    /// how likely that is.
    fn decode<'py>(
        &self,
        py: Python<'py>,
        outputs: Vec<PyReadonlyArray2<f32>>,
        lines: Plain<Vec<Line>>,
        expected: Expectation,
    ) -> PyResult<Vec<Bound<'py, PyTuple>>> {
        lines.0.iter().try_for_each(Line::check).map_err(raise)?;
        let (decoder, classes) = (self.under(&expected)?, self.classes.len());
        if outputs.iter().any(|one| one.shape()[1] != classes + BOX_SIDES) {
            return Err(PyValueError::new_err(
                "each column needs a score for each class, and a box",
            ));
        }
        let outputs = outputs.iter().map(values).collect::<PyResult<Vec<_>>>()?;
        let decode = |(outputs, line): (&&[f32], &Line)| {
            let by_column = outputs.chunks(classes + BOX_SIDES);
            let mut columns: Vec<f32> =
                by_column.flat_map(|own| &own[..classes]).copied().collect();
            Transfer::Softmax.apply(&mut columns, classes);
            let tokens = decoder.decode(&columns)?;
            let boxes = line.boxes_on_page(tokens.iter().map(|token| {
                let column = token.label.column;
                let sides = &outputs[column * (classes + BOX_SIDES) + classes..];
                let middle = column as f32 + 0.5;
                [sides[0] + middle, sides[1], sides[2] + middle, sides[3]]
            }));
            Ok((columns, tokens, boxes))
        };
        let decoded: Vec<Decoded> = pool::run(py, |cancel| {
            let pairs = outputs.par_iter().zip(&lines.0);
            pairs.map(|pair| cancel.check().and_then(|()| decode(pair))).collect()
        })?;
        let arrays = |(columns, tokens, boxes): Decoded| {
            let (count, length) = (tokens.len(), columns.len() / classes);
            let posteriors = tokens.iter().flat_map(|one| one.posterior.iter().copied());
            let spans = tokens.iter().flat_map(|one| [one.columns.start, one.columns.end]);
            (
                columns.into_pyarray(py).reshape([length, classes])?,
                PyArray1::from_iter(py, tokens.iter().map(|one| one.label.class as isize)),
                PyArray1::from_iter(py, posteriors).reshape([count, classes])?,
                PyArray1::from_slice(py, boxes.as_flattened()).reshape([count, 4])?,
                PyArray1::from_iter(py, spans.map(|side| side as isize)).reshape([count, 2])?,
                PyArray1::from_iter(py, tokens.iter().map(|one| one.after_space)),
                PyArray1::from_iter(py, tokens.iter().map(|one| one.space_probability)),
            )
                .into_pyobject(py)
        };
        decoded.into_iter().map(arrays).collect()
    }

    /// For each stretch of columns, its likeliest texts with their probabilities.
    fn candidates(
        &self,
        py: Python,
        stretches: Vec<PyReadonlyArray2<f32>>,
        expected: Expectation,
    ) -> PyResult<Vec<Vec<(String, f32)>>> {
        let decoder = self.under(&expected)?;
        let stretches = stretches.iter().map(values).collect::<PyResult<Vec<_>>>()?;
        let texts = |columns: &&[f32]| {
            let found = decoder.candidates(columns)?;
            Ok(found.iter().map(|one| (decoder.text(&one.labels), one.probability)).collect())
        };
        pool::run(py, |cancel| {
            stretches.par_iter().map(|one| cancel.check().and_then(|()| texts(one))).collect()
        })
    }
}

impl Decoder {
    fn under<'a>(&'a self, expected: &'a Expectation) -> PyResult<decode::Decoder<'a>> {
        let language = self.language.as_ref();
        let prior = Prior {
            classes: &self.classes,
            weights: &self.weights,
            language: language.map(|(one, own)| Language { ngrams: &one.get().0, influence: *own }),
            pattern: expected.as_ref().map(|(pattern, misfit, closed_space)| Expected {
                automaton: pattern.get().0.automaton(),
                misfit: *misfit,
                closed_space: *closed_space,
            }),
        };
        decode::Decoder::new(prior).map_err(raise)
    }
}
