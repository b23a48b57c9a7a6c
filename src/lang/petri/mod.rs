//! The petri language.

use super::{Loaded, Settings};
use crate::source::{Diagnostic, Sources, Span};

pub fn load(_: &Sources, _: &Settings) -> Result<Loaded, Vec<Diagnostic>> {
    Err(vec![Diagnostic::error("unsupported", Span::default(), "This language is not read yet.")])
}

pub struct Net;
