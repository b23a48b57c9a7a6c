//! What a search tells its caller as it goes.

use crate::explore::StateId;
use modelmend_core::model::{FlippedStep, Halt, Slot, Step};

/// Sees each state as it is expanded: first its steps, then the state itself.
pub trait Visitor {
    /// `choice` is the step's place among the state's successors.
    fn step(&mut self, _from: StateId, _choice: usize, _step: Step) {}

    fn state(&mut self, _id: StateId, _state: &[Slot], _successors: usize) -> Result<(), Halt> {
        Ok(())
    }

    /// Sees a state ahead of its turn, while a long list of initial states or successors keeps it waiting.
    /// Says whether the search should pause.
    fn preview(&mut self, _id: StateId, _state: &[Slot]) -> bool {
        false
    }

    /// Asked after each state. `found` counts the states met so far.
    fn wants_pause(&self, _found: usize) -> bool {
        false
    }

    /// One state's steps and the state itself, and whether it wants a pause.
    fn visit(&mut self, id: StateId, steps: &[FlippedStep], state: &[Slot], found: usize) -> Result<bool, Halt> {
        steps.iter().enumerate().for_each(|(choice, listed)| self.step(id, choice, listed.step));
        self.state(id, state, steps.len())?;
        Ok(self.wants_pause(found))
    }

    /// As for [`Stepper::take_work`](modelmend_core::model::Stepper::take_work).
    fn take_work(&mut self) -> usize {
        0
    }

    /// What it has allocated, which counts against the memory limit.
    fn bytes(&self) -> usize {
        0
    }
}

impl Visitor for () {}
