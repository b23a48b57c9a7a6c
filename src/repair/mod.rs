//! repair
pub mod patch;
