//! `charrec._core`: arrays in, arrays out. `python/charrec/_core.pyi` describes it.

mod conv;
mod convert;
mod decoder;
mod image;
mod network;
mod page;
mod pattern;
mod pool;
mod training;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::conv::{
        QuantisedNetwork, conv_initial, conv_predict, conv_train, conv_weight_count,
    };
    #[pymodule_export]
    use crate::decoder::{Decoder, Ngrams};
    #[pymodule_export]
    use crate::image::{count_dark, crossing_lines, extract, transform};
    #[pymodule_export]
    use crate::network::{predict, ridge, train};
    #[pymodule_export]
    use crate::page::{Pyramid, find_lines, finer_parts, merge_overlapping, rows, turn_votes};
    #[pymodule_export]
    use crate::pattern::Pattern;
    #[pymodule_export]
    use crate::pool::{Pool, set_process_pool, set_thread_pool, thread_pool, threads};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const CELL: usize = charrec_core::page::maps::CELL;
    #[pymodule_export]
    const COLUMN_WIDTH: usize = charrec_core::page::COLUMN_WIDTH;
    #[pymodule_export]
    const STRIP_TEXT_HEIGHT: f32 = charrec_core::page::STRIP_TEXT_HEIGHT;

    // Compiled in, so that each file exists once and still reaches the wheel.
    #[pymodule_export]
    const LETTERS: &str = include_str!("../../../datasets/letters.txt");
    #[pymodule_export]
    const TEMPLATES: &str = include_str!("../../../datasets/templates.txt");
    #[pymodule_export]
    const DIGITS: &str = include_str!("../../../datasets/digits.txt");
}
