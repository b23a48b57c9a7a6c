//! Promela, with the meaning that SPIN's verifier gives it. docs/promela.md describes the language.

mod constant;
mod machines;
mod parse;
mod program;
mod resolve;
pub mod syntax;
pub mod text;

use super::{Loaded, Settings};
use crate::source::{Diagnostic, Sources, Span};

pub fn load(sources: &Sources, _: &Settings) -> Result<Loaded, Vec<Diagnostic>> {
    let mut warnings = Vec::new();
    resolve::resolve(parse::parse(sources, &mut warnings)?, &mut warnings)?;
    Err(vec![Diagnostic::error("unsupported", Span::default(), "This language is not read yet.")])
}
