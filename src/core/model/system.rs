//! The central interface. Every engine and view is written once against it.

use super::abstraction::Abstraction;
use super::relation::Relation;
use super::{
    Blocked, ControlFlow, Flips, Footprint, Location, ProcessId, Reduction, Slot, State, Step, StepStory, Successors,
    Value,
};
use super::{Exprs, Named};
use crate::budget::Stop;
use crate::source::{Diagnostic, Span};
use std::ops::Range;
use std::rc::Rc;

/// A model's states and steps. The methods with defaults only make the views and heuristics richer.
pub trait TransitionSystem {
    /// A fresh lister of successors. With a reduction it may leave out states and steps that cannot matter.
    fn stepper(self: Rc<Self>, reduction: Option<&Reduction>) -> Box<dyn Stepper>;

    /// Tells a step that a stepper listed from `from` to `to`. It may be slow.
    fn story(&self, from: &[Slot], step: Step, to: &[Slot]) -> StepStory;

    /// What such a step read and wrote. It may be slow.
    fn footprint(&self, from: &[Slot], _step: Step, to: &[Slot]) -> Footprint {
        Footprint::opaque(from, to)
    }

    /// The slots that decide which steps are enabled in this state. `None` stands for all of them.
    fn enabling_slots(&self, _state: &[Slot]) -> Option<Vec<u32>> {
        None
    }

    /// The slots behind the names that [`TransitionSystem::complete_values`] adds.
    fn named_slots(&self, _state: &[Slot]) -> Vec<(String, Range<u32>)> {
        Vec::new()
    }

    /// The truth of [`Atom::Step`].
    fn step_holds(&self, _test: u32, _step: Step) -> bool {
        false
    }

    /// The truth of [`Atom::State`].
    fn state_holds(&self, _test: u32, _state: &[Slot]) -> bool {
        false
    }

    /// The process that makes a step, and its partner in a rendezvous.
    fn movers(&self, _step: Step) -> [Option<ProcessId>; 2] {
        [None; 2]
    }

    /// The name of a process that exists in this state, as [`StepStory`] gives it.
    fn process_name(&self, process: ProcessId, _state: &[Slot]) -> String {
        process.0.to_string()
    }

    /// The name that the user gave to this state, in languages that list their states.
    fn state_name(&self, _state: &[Slot]) -> Option<String> {
        None
    }

    /// Adds to the variables' values what has no fixed slot (locals, channels), or rewrites them for show.
    fn complete_values(&self, _state: &[Slot], _values: &mut Vec<(String, Value)>) {}

    /// What only watches and scenes may name. Where there is a relation, these read the row of a step.
    fn more_names(&self, _exprs: &mut Exprs) -> Vec<(String, Named)> {
        Vec::new()
    }

    /// The value of a name or a call that only the language itself can read, such as a macro.
    fn read_term(&self, _text: &str, _exprs: &mut Exprs) -> Option<Named> {
        None
    }

    /// What cannot happen in this state, and why.
    fn blocked(&self, _state: &[Slot]) -> Vec<Blocked> {
        Vec::new()
    }

    /// The statements that none of these steps runs. `taken` is every distinct step of a complete search.
    fn unreached(&self, _taken: &[Step]) -> Vec<Span> {
        Vec::new()
    }

    /// The same for each process that has existed, by itself.
    fn unreached_by(&self, _taken: &[Step]) -> Vec<(String, Vec<Span>)> {
        Vec::new()
    }

    /// The system itself, if it allows runs that the program has not, so that a counterexample must be confirmed.
    fn abstraction(self: Rc<Self>) -> Option<Rc<dyn Abstraction>> {
        None
    }

    /// The model as communicating machines, for NAYO. The error names what cannot be translated.
    fn machines(&self, _model: &super::Model) -> Option<Result<super::machines::Machines, Diagnostic>> {
        None
    }

    /// The steps as one relation, for the engines that do not list them.
    fn relation(&self) -> Option<&Relation> {
        None
    }

    /// The step in a row of [`TransitionSystem::relation`], or `None` if the model has no such step. With `is_start`,
    /// the row's next state is tested as an initial one. This lists nothing, so it can replay any step.
    /// Several inputs may make the same step: [`TransitionSystem::story`] tells those that were last given here.
    fn step_in(&self, _row: &[Slot], _is_start: bool) -> Result<Option<Step>, Halt> {
        Ok(None)
    }

    /// The control-flow graph of each kind of process.
    fn control_flows(&self) -> &[ControlFlow] {
        &[]
    }

    /// Appends where each process is in [`TransitionSystem::control_flows`].
    fn locate(&self, _state: &[Slot], _out: &mut Vec<Location>) {}
}

/// Lists successors, always in the same order. Each search has its own, which holds its scratch space.
pub trait Stepper {
    /// Appends the successors of `from` to `out`, or the initial states when `from` is `None`.
    /// It drops any listing that was left paused.
    fn list(&mut self, from: Option<&[Slot]>, out: &mut Successors) -> Result<Listing, Halt>;

    /// Goes on with a paused listing.
    fn resume(&mut self, _out: &mut Successors) -> Result<Listing, Halt> {
        Ok(Listing::Done)
    }

    /// The successors that [`Stepper::list`] would give, in the same order, if there is a quicker way to them.
    /// It works on `from` in place and leaves it as it was, though perhaps with more zeros at its end.
    fn list_quickly(&mut self, _from: &mut Vec<Slot>) -> Option<Flips<'_>> {
        None
    }

    /// The units of work, beyond those of an ordinary state, that its listings have taken since this was last asked.
    /// Without them, a search of slow states would keep the other engines waiting.
    fn take_work(&mut self) -> usize {
        0
    }

    /// Whether it makes any use of its reduction.
    fn reduces(&self) -> bool {
        false
    }

    /// The plain steps and states that a reduced step to `to` stands for, from the plain state `from`.
    fn unfold(&mut self, _from: &State, step: Step, to: &State) -> Result<Vec<(Step, State)>, Halt> {
        Ok(vec![(step, to.clone())])
    }
}

/// A stepper that needs no scratch space, never pauses and cannot fail. An `Rc` of it is a [`Stepper`].
pub trait StatelessStepper {
    /// See [`Stepper::list`].
    fn list(&self, from: Option<&[Slot]>, out: &mut Successors);
}

impl<T: StatelessStepper> Stepper for Rc<T> {
    fn list(&mut self, from: Option<&[Slot]>, out: &mut Successors) -> Result<Listing, Halt> {
        T::list(self, from, out);
        Ok(Listing::Done)
    }
}

/// One state may have more successors than fit in memory, so a stepper pauses after about a millisecond's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    Done,
    Paused,
}

/// Why an engine has no answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    Stopped(Stop),
    /// The model did something that has no meaning, such as dividing by zero.
    Fault(Box<Diagnostic>),
}

impl Halt {
    pub fn lost_step() -> Halt {
        Halt::internal("A step that the search took could not be taken again")
    }

    /// See [`Diagnostic::internal`].
    pub fn internal(what: &str) -> Halt {
        Diagnostic::internal(what).into()
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Halt {
        Halt::Stopped(stop)
    }
}

impl From<Diagnostic> for Halt {
    fn from(fault: Diagnostic) -> Halt {
        Halt::Fault(Box::new(fault))
    }
}
