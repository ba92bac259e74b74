//! The work between a page and the reader's two networks, and between those and its text.
//!
//! A [`Pyramid`] gives the detector its tiles. From the detector's [`Maps`], [`find_lines`] traces each
//! [`Line`], which is cut into a strip for the recogniser. A [`decode::Decoder`] turns the recogniser's
//! scores into characters, [`ink_in`] fits their boxes to the ink, and [`rows`] orders the lines.
//! [`find_strays`] gives the ink that no answer explains.

pub mod decode;
mod ink;
mod lines;
pub mod maps;
mod pattern;
mod pyramid;
mod rows;
mod shapes;
mod strays;
mod strip;
mod strokes;
mod trace;

pub use ink::{Ink, ink_in, patches_in};
pub use lines::{Found, find_lines};
pub use maps::Maps;
pub use pattern::{Matched, Pattern, Row};
pub use pyramid::Pyramid;
pub use rows::{Span, rows};
pub use strays::{Stray, find_strays};
pub use strip::{COLUMN_WIDTH, Line, Point, STRIP_ROWS, STRIP_TEXT_HEIGHT};
