//! Networks: their shapes, and their forward and backward passes.

pub mod conv;
pub mod dense;
