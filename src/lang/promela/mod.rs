//! Promela, with the meaning that SPIN's verifier gives it. docs/promela.md describes the language.

mod access;
mod compile;
mod constant;
mod hidden;
mod layout;
mod lister;
mod lower;
mod machines;
mod parse;
mod program;
mod properties;
mod reduce;
mod resolve;
mod run;
mod show;
pub mod sites;
mod syntax;
mod system;
mod table;
mod text;
mod transitions;

use super::{Loaded, Settings};
use crate::logic::{Fairness, Problem};
use crate::model::{Endings, Exprs, Model};
use crate::source::{Diagnostic, Sources};
use std::rc::Rc;
use system::System;

pub fn load(sources: &Sources, settings: &Settings) -> Result<Loaded, Vec<Diagnostic>> {
    let (mut warnings, mut exprs) = (Vec::new(), Exprs::default());
    let program = resolve::resolve(parse::parse(sources, &mut warnings)?, &mut warnings)?;
    let system = System::new(program, sources, settings.compile, &mut warnings).map_err(|error| vec![error])?;
    let properties = properties::properties(&system, &mut exprs).map_err(|error| vec![error])?;
    let has_claim = properties.iter().any(|property| matches!(property.kind, "ltl" | "never"));
    if let Some(span) = system.program.uses.process_count.filter(|_| has_claim) {
        let message =
            "Here `_nr_pr` counts processes. While SPIN checks an `ltl` block or a claim, it counts one more.";
        warnings.push(Diagnostic::warning("not-portable", span, message));
    }
    let (variables, names) = (show::variables(&system), show::constants(&system, &mut exprs));
    let model = Model { system: Rc::new(system), exprs, variables, names, endings: Endings::Stutter };
    Ok(Loaded::new(Problem { model, properties, fairness: Fairness::default() }, warnings))
}
