//! The BDD engine: every verdict, count and caveat that listing gives, from sets of states that are never listed.
//! docs/engines.md describes it.

mod build;
mod caveats;
mod checker;
mod ctl;
mod diagram;
mod evidence;
mod fairness;
mod ltl;
mod order;
mod partition;
mod paths;
mod queries;
mod reach;
mod relation;
mod system;
mod tableau;
#[cfg(test)]
mod tests;
mod translate;

pub(crate) use checker::by_bdds;
pub use queries::{Reachable, SuccessorCounter};

use modelmend_core::logic::{Goal, Problem};

/// Whether the model can be made a circuit, and each property is of a kind that this engine decides.
pub fn applies(problem: &Problem) -> bool {
    let is_known =
        |goal: &Goal| matches!(goal, Goal::Invariant(_) | Goal::Ctl(_) | Goal::Ltl(_) | Goal::Distance { .. });
    crate::bits::applies(problem) && problem.properties.iter().all(|property| is_known(&property.goal))
}
