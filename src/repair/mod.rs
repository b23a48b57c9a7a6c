//! repair
pub mod patch;
pub mod suggest;
