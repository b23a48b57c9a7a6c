//! How far listing has got. The searches for deep counterexamples keep in proportion to it, so they cost a model
//! whose properties hold little, and a small model nothing: its counterexamples stay the shortest.

use super::checker::SMALL;
use modelmend_core::budget::{Budget, Stop};
use std::cell::Cell;

/// A model is large once this many states have been listed, so that a reduced search has had a try at it too.
const LARGE: usize = SMALL + 2_000;
/// Waiting counts as this much work, which hands the turn on.
const IDLE_WORK: usize = 10_000;

/// What listing shares with those searches.
#[derive(Default)]
pub struct Pace {
    listed: Cell<usize>,
    has_ended: Cell<bool>,
}

impl Pace {
    /// Says whether this makes the model a large one. Once it is, each unit of extra work counts as a state too.
    pub(super) fn note_listed(&self, states: usize, extra_work: usize) -> bool {
        let before = self.listed.get();
        self.listed.set(before.saturating_add(states).saturating_add(if before < LARGE { 0 } else { extra_work }));
        before < LARGE && self.listed.get() >= LARGE
    }

    pub(super) fn note_end(&self) {
        self.has_ended.set(true);
    }

    /// Waits until listing has gone this many states past the size of a large model, or has given up.
    /// Says whether the model is a large one.
    pub(super) async fn wait_for(&self, states: usize, budget: &Budget) -> Result<bool, Stop> {
        while self.listed.get() < states.saturating_add(LARGE) && !self.has_ended.get() {
            budget.spend(IDLE_WORK).await?;
        }
        Ok(self.listed.get() >= LARGE)
    }
}
