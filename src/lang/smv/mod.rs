//! The language of NuSMV 2.7, and the older syntax that textbooks use. docs/smv.md states it.
//! Text is parsed to `syntax`, lowered to one `flat` model, and run as a `relation` between states.

mod flat;
mod lower;
mod machines;
mod parse;
mod relation;
pub mod sites;
mod solve;
mod syntax;
#[cfg(test)]
mod tests;

use super::{Loaded, Settings};
use crate::logic::Problem;
use crate::model::Model;
use crate::source::{Diagnostic, FileId, Sources};
use std::rc::Rc;

pub fn load(sources: &Sources, _: &Settings) -> Result<Loaded, Vec<Diagnostic>> {
    let (text, mut diagnostics) = (sources.text(FileId::MAIN), Vec::new());
    let modules = parse::parse(text, &mut diagnostics);
    let is_readable = !diagnostics.iter().any(Diagnostic::is_error);
    let lowered = is_readable.then(|| lower::lower(text, &modules, &mut diagnostics)).flatten();
    let Some(lower::Lowered { flat, names, properties, fairness }) = lowered else { return Err(diagnostics) };
    let (exprs, variables, endings) = (flat.exprs.clone(), flat.variables.clone(), flat.endings());
    let model = Model { system: Rc::new(relation::Relation::new(flat)), exprs, variables, names, endings };
    Ok(Loaded::new(Problem { model, properties, fairness }, diagnostics))
}
