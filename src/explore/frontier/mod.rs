//! The states that wait to be expanded, and the order in which they are taken.

use super::StateId;
use crate::budget::{Stop, try_push};
use crate::model::{Slot, Step};
use serde::Deserialize;
use tsify::Tsify;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum Strategy {
    #[default]
    Bfs,
    Dfs,
}

/// A state that the search has just met for the first time.
pub struct Found<'a> {
    pub id: StateId,
    pub from: Option<(StateId, Step)>,
    /// Empty unless the frontier [`Frontier::reads_states`].
    pub state: &'a [Slot],
}

/// Each state that is pushed must be popped exactly once.
pub trait Frontier {
    fn push(&mut self, found: Found<'_>) -> Result<(), Stop>;

    fn pop(&mut self) -> Option<StateId>;

    fn reads_states(&self) -> bool {
        false
    }

    /// Whether popping several states before pushing their successors leaves the order as it is.
    fn allows_batches(&self) -> bool {
        false
    }

    fn bytes(&self) -> usize;
}

/// States are numbered as they are found, so the queue is a range.
#[derive(Default)]
pub struct BreadthFirst(std::ops::Range<u32>);

impl Frontier for BreadthFirst {
    fn push(&mut self, found: Found<'_>) -> Result<(), Stop> {
        self.0.end = found.id.0 + 1;
        Ok(())
    }

    fn pop(&mut self) -> Option<StateId> {
        self.0.next().map(StateId)
    }

    fn allows_batches(&self) -> bool {
        true
    }

    fn bytes(&self) -> usize {
        0
    }
}

#[derive(Default)]
pub struct DepthFirst(Vec<StateId>);

impl Frontier for DepthFirst {
    fn push(&mut self, found: Found<'_>) -> Result<(), Stop> {
        try_push(&mut self.0, found.id)
    }

    fn pop(&mut self) -> Option<StateId> {
        self.0.pop()
    }

    fn bytes(&self) -> usize {
        self.0.capacity() * 4
    }
}

/// The frontier for a strategy.
pub fn new(strategy: Strategy) -> Box<dyn Frontier> {
    match strategy {
        Strategy::Bfs => Box::new(BreadthFirst::default()),
        Strategy::Dfs => Box::new(DepthFirst::default()),
    }
}
