//! Lists successors with wasm that is generated for the model, once a search has run long enough to pay for it.
//!
//! The code does what the interpreter in `run/` does, in the same order, but only the common things. At anything else,
//! such as a fault, a failed assertion, a `run` or a very long atomic sequence, it *gives up* on that one state, which
//! the interpreter then lists. Counterexamples are always replayed by the interpreter.

mod channels;
mod link;
mod module;
mod plan;
mod statements;
mod writer;

use super::reduce::{Ample, Shortcuts};
use super::system::System;
use link::Linked;
use modelmend_core::model::{Flip, FlippedStep, Flips, Slot};
use std::rc::Rc;

/// States that are interpreted first, and as many more for each statement to compile.
const PATIENCE: usize = 4096;
const PATIENCE_A_STATEMENT: usize = 8;
/// This many statements of atomic sequences count as one more state.
const STATEMENTS_A_STATE: usize = 16;

/// Decides when to compile, and holds the code.
pub struct Accelerator {
    system: Rc<System>,
    shortcuts: Option<Rc<Shortcuts>>,
    compiled: Option<Compiled>,
    /// The states met, and their number when it is next decided whether to compile.
    states: usize,
    due: usize,
    /// The states given up since then.
    given_up: usize,
    /// How many processes were known at the last attempt.
    tables: usize,
}

struct Compiled {
    code: Linked,
    buffers: Buffers,
    /// The slots that it may touch.
    length: usize,
}

/// The memory that generated code writes to. Its addresses are in the code, so it is never resized.
struct Buffers {
    /// The flips of the step under way. Flipping them again undoes them.
    trail: Vec<Flip>,
    flips: Vec<Flip>,
    steps: Vec<FlippedStep>,
}

impl Accelerator {
    pub fn new(system: Rc<System>, shortcuts: Option<Rc<Shortcuts>>) -> Accelerator {
        let due = match system.compile {
            _ if !link::IS_POSSIBLE => usize::MAX,
            Some(true) => 0,
            Some(false) => usize::MAX,
            None => PATIENCE,
        };
        Accelerator { system, shortcuts, compiled: None, states: 0, due, given_up: 0, tables: 0 }
    }

    /// Has the code list a state's successors, and counts them. `None` if there is no code, or it gave up.
    #[inline]
    pub fn run(&mut self, from: &mut Vec<Slot>, ample: &mut Ample) -> Option<usize> {
        self.states = self.states.wrapping_add(1);
        if self.states > self.due {
            self.reconsider();
        }
        let Compiled { code, buffers, length } = self.compiled.as_mut()?;
        if from.len() < *length {
            from.resize(*length, 0);
        }
        let shortcuts = self.shortcuts.as_deref();
        let alone = shortcuts.and_then(|shortcuts| ample.process(&self.system, shortcuts, from));
        let Some(count) = code.call(from, alone) else {
            self.given_up += 1;
            return None;
        };
        let steps = &buffers.steps[..count];
        let scratch = shortcuts.map_or(&self.system.scratch, |shortcuts| &shortcuts.scratch);
        if !scratch.is_empty() {
            let flips = buffers.flips[..steps.last().map_or(0, |last| last.end as usize)].iter_mut();
            flips.filter(|flip| scratch.get(flip.slot as usize) == Some(&true)).for_each(|it| it.bits = 0);
        }
        Some(count)
    }

    /// The successors that [`Accelerator::run`] has just counted.
    #[inline]
    pub fn listed(&self, count: usize) -> Option<Flips<'_>> {
        let buffers = &self.compiled.as_ref()?.buffers;
        Some(Flips { steps: &buffers.steps[..count], flips: &buffers.flips, is_compiled: true })
    }

    /// Counts the statements that the interpreter has run inside atomic sequences, which bring compiling nearer.
    pub fn note_interpreted(&mut self, statements: u32) {
        if self.compiled.is_none() {
            self.states = self.states.saturating_add(statements as usize / STATEMENTS_A_STATE);
        }
    }

    /// Whether the search has run long enough for quicker ways to pay.
    pub fn is_warm(&self) -> bool {
        self.states > PATIENCE
    }

    /// Compiles again if new processes have appeared, and drops code that mostly gives up.
    #[cold]
    fn reconsider(&mut self) {
        let system = &*self.system;
        let is_forced = self.system.compile == Some(true);
        let statements: usize = system.tables().map(|(.., table)| table.transitions.len()).sum();
        let tables = system.tables().count();
        let given_up = std::mem::take(&mut self.given_up);
        self.due = self.states.saturating_mul(2);
        if tables > self.tables && (is_forced || self.states > statements * PATIENCE_A_STATEMENT) {
            self.tables = tables;
            self.compiled = module::generate(system, self.shortcuts.as_deref())
                .and_then(|(bytes, buffers, length)| Some(Compiled { code: Linked::new(&bytes)?, buffers, length }));
        } else if !is_forced && given_up > self.states / 3 {
            self.compiled = None;
        }
    }
}
