use charrec_core::image::{Bounds, View};
use charrec_core::page::{self, Line, Maps, Span, maps};
use numpy::{PyArray2, PyReadonlyArray2, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pythonize::pythonize;
use rayon::prelude::*;

use crate::convert::{Plain, raise, values};
use crate::image::to_array;
use crate::pool;

/// Fewer lines are cut sooner than they are handed to other threads.
const MIN_SHARED_LINES: usize = 8;

type Sides<T> = (T, T, T, T);
/// The detector's maps, their corner in their level, and the level.
type Region<'py> = (PyReadonlyArray3<'py, f32>, (usize, usize), i32);

#[pyclass(frozen, module = "charrec._core")]
pub struct Pyramid(page::Pyramid);

#[pymethods]
impl Pyramid {
    #[new]
    fn new(py: Python, grey: PyReadonlyArray2<u8>) -> PyResult<Self> {
        let grey = View::new(values(&grey)?, grey.shape()[1]).map_err(raise)?;
        Ok(Self(py.detach(|| page::Pyramid::new(grey.to_plane()))))
    }

    /// The width and height of each level.
    fn sizes(&self) -> Vec<(usize, usize)> {
        self.0.levels().iter().map(|level| (level.width, level.height)).collect()
    }

    fn tile<'py>(
        &self,
        py: Python<'py>,
        level: isize,
        part: Sides<usize>,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let (left, top, right, bottom) = part;
        to_array(
            py,
            py.detach(|| self.0.tile(level, Bounds { left, top, right, bottom })).map_err(raise)?,
        )
    }

    fn strips<'py>(
        &self,
        py: Python<'py>,
        lines: Plain<Vec<Line>>,
    ) -> PyResult<Vec<Bound<'py, PyArray2<f32>>>> {
        lines.0.iter().try_for_each(Line::check).map_err(raise)?;
        let cut = |line: &Line| line.cut(&self.0);
        let strips: Vec<_> = if lines.0.len() < MIN_SHARED_LINES {
            py.detach(|| lines.0.iter().map(cut).collect())
        } else {
            pool::run(py, |_| Ok(lines.0.par_iter().map(cut).collect()))?
        };
        strips.into_iter().map(|strip| to_array(py, strip)).collect()
    }

    fn patches(&self, py: Python, sides: [f32; 4], height: f32, light: bool) -> Vec<[f32; 4]> {
        py.detach(|| page::patches_in(&self.0, sides, height, light))
    }

    /// The ink that lies in none of the boxes.
    fn strays<'py>(&self, py: Python<'py>, answers: Vec<[f32; 4]>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &pool::run(py, |_| Ok(page::find_strays(&self.0, &answers)))?)?)
    }

    /// For each box, with the height and the polarity of its line: its ink's sides and pixels.
    #[expect(clippy::type_complexity)]
    fn inks<'py>(
        &self,
        py: Python<'py>,
        boxes: Vec<([f32; 4], f32, bool)>,
    ) -> PyResult<Vec<Option<([f32; 4], Bound<'py, PyArray2<u8>>)>>> {
        let find = |&(sides, height, light): &_| page::ink_in(&self.0, sides, height, light);
        let inks: Vec<_> = pool::run(py, |_| Ok(boxes.par_iter().map(find).collect()))?;
        let pair = |ink: page::Ink| Ok((ink.sides, to_array(py, ink.pixels)?));
        inks.into_iter().map(|ink| ink.map(pair).transpose()).collect()
    }
}

fn views<'a>(regions: &'a [Region]) -> PyResult<Vec<Maps<'a>>> {
    let view = |(maps, corner, level): &'a Region| {
        Maps::new(values(maps)?, maps.as_array().dim().into(), *corner, *level).map_err(raise)
    };
    regions.iter().map(view).collect()
}

/// The parts of the next finer level that may hold text.
#[pyfunction]
pub fn finer_parts(regions: Vec<Region>) -> PyResult<Vec<Sides<usize>>> {
    Ok(merged(views(&regions)?.iter().flat_map(Maps::finer_parts)))
}

/// Joins parts into the box around both, where that saves work.
#[pyfunction]
pub fn merge_overlapping(parts: Vec<Sides<usize>>) -> Vec<Sides<usize>> {
    merged(parts.into_iter().map(|(left, top, right, bottom)| Bounds { left, top, right, bottom }))
}

fn merged(parts: impl Iterator<Item = Bounds>) -> Vec<Sides<usize>> {
    let parts = maps::merge_overlapping(parts.collect());
    parts.into_iter().map(|part| (part.left, part.top, part.right, part.bottom)).collect()
}

/// For each region, the votes for each number of quarter turns.
#[pyfunction]
pub fn turn_votes(regions: Vec<Region>) -> PyResult<Vec<[f32; 4]>> {
    Ok(views(&regions)?.iter().map(Maps::turn_votes).collect())
}

#[pyfunction]
pub fn find_lines<'py>(py: Python<'py>, regions: Vec<Region>) -> PyResult<Bound<'py, PyAny>> {
    let regions = views(&regions)?;
    Ok(pythonize(py, &py.detach(|| page::find_lines(&regions)))?)
}

#[pyfunction]
pub fn rows(py: Python, spans: Plain<Vec<Span>>) -> Vec<Vec<usize>> {
    py.detach(|| page::rows(&spans.0))
}
