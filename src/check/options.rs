//! What a caller wants of a check. The default is the least work that decides every property.

use crate::explore::StoreOptions;
use crate::explore::frontier::Frontier;
use crate::logic::Formula;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Options {
    /// Makes the frontier, once for each search. Left out, breadth-first.
    pub frontier: Option<Rc<dyn Fn() -> Box<dyn Frontier>>>,
    pub store: StoreOptions,
    /// The properties to check, by index. The others come back unknown.
    pub only: Option<Vec<usize>>,
    /// Explore everything that is reachable, with no reduction, past any violation.
    pub count_states: bool,
    /// Whether to reduce, where that is sound: from the start, never, or once the model proves large.
    pub reduce: Option<bool>,
    /// Stop as soon as one property fails.
    pub first_failure: bool,
    pub caveats: bool,
    /// Show why existential properties hold.
    pub witnesses: bool,
    /// Conditions without temporal operators, for [`Outcome::reached`](super::Outcome::reached).
    pub watch: Vec<Formula>,
    /// Search on until [`Outcome::dead_end`](super::Outcome::dead_end) and
    /// [`Outcome::no_fair_path`](super::Outcome::no_fair_path) are known.
    pub audit: bool,
    /// Explore everything with no reduction, and keep it as [`Outcome::graph`](super::Outcome::graph).
    pub keep_graph: bool,
}
