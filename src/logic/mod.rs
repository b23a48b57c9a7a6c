//! What can be asked of a model: CTL and LTL formulas, automata, properties and fairness.

mod formula;
mod print;
mod property;

pub use formula::{Formula, Op, Quantifier, Temporal, Until};
pub use property::{Claim, ClaimEdge, Fairness, Goal, Problem, Property};
