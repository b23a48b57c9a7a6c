//! Promela's stepper: the interpreter, and generated code for the states that it can handle.

use super::compile::Accelerator;
use super::run::{Found, Runner};
use super::system::System;
use modelmend_core::model::{
    Flip, FlippedStep, Flips, Halt, Listing, Reduction, Slot, State, Step, Stepper, Successors,
};
use std::rc::Rc;

const STATEMENTS_PER_UNIT: usize = 12;
const ORDINARY_FLIPS: usize = 64;

pub struct Lister {
    system: Rc<System>,
    runner: Runner,
    /// Takes reduced steps again with nothing cleared.
    unfolder: Runner,
    accelerator: Accelerator,
    /// What the interpreter has listed, in the form that generated code gives.
    steps: Vec<FlippedStep>,
    flips: Vec<Flip>,
    /// About how many processes have been looked at and statements run in slow states, since `take_work`.
    statements: usize,
}

impl Lister {
    pub fn new(system: Rc<System>, reduction: Option<&Reduction>) -> Lister {
        let mut runner = Runner::default();
        runner.shortcuts = reduction.and_then(|reduction| system.shortcuts(reduction));
        runner.clears = runner.shortcuts.is_some();
        let accelerator = Accelerator::new(system.clone(), runner.shortcuts.clone());
        let unfolder = Runner::default();
        Lister { system, runner, unfolder, accelerator, steps: Vec::new(), flips: Vec::new(), statements: 0 }
    }

    fn note_interpreted(&mut self) {
        self.statements = self.statements.saturating_add(self.runner.count() + self.runner.work() as usize);
    }
}

impl Stepper for Lister {
    fn list(&mut self, from: Option<&[Slot]>, out: &mut Successors) -> Result<Listing, Halt> {
        let Some(from) = from else {
            self.runner.start(&self.system).map_err(Halt::Fault)?;
            out.push_state(Step::default(), &[], &self.runner.state);
            return Ok(Listing::Done);
        };
        self.runner.begin(&self.system, from).map_err(Halt::Fault)?;
        self.resume(out)
    }

    fn resume(&mut self, out: &mut Successors) -> Result<Listing, Halt> {
        loop {
            match self.runner.next(&self.system)? {
                Found::Step(step) => out.push(step, self.runner.writes(&self.system)),
                Found::Endless(step) => out.push(step, []),
                Found::Pause => return Ok(Listing::Paused),
                Found::Done => {
                    self.accelerator.note_interpreted(self.runner.work());
                    self.note_interpreted();
                    return Ok(Listing::Done);
                }
            }
        }
    }

    fn list_quickly(&mut self, from: &mut Vec<Slot>) -> Option<Flips<'_>> {
        if let Some(count) = self.accelerator.run(from, &mut self.runner.ample) {
            let listed = self.accelerator.listed(count)?;
            // Long atomic sequences show in how much they write.
            let flips = listed.steps.last().map_or(0, |last| last.end as usize);
            self.statements = self.statements.saturating_add(flips.saturating_sub(ORDINARY_FLIPS) / 2);
            return Some(listed);
        } else if !self.accelerator.is_warm() {
            return None;
        }
        // A fault or a pause is left to `list`.
        self.steps.clear();
        self.flips.clear();
        self.runner.begin(&self.system, from).ok()?;
        loop {
            let step = match self.runner.next(&self.system).ok()? {
                Found::Step(step) => {
                    self.runner.add_flips(&self.system, &mut self.flips);
                    step
                }
                Found::Endless(step) => step,
                Found::Pause => return None,
                Found::Done => {
                    self.note_interpreted();
                    return Some(Flips { steps: &self.steps, flips: &self.flips, is_compiled: false });
                }
            };
            self.steps.push(FlippedStep { step, end: self.flips.len() as u32 });
        }
    }

    fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.statements) / STATEMENTS_PER_UNIT + self.runner.ample.take_work()
    }

    fn reduces(&self) -> bool {
        self.runner.shortcuts.is_some()
    }

    /// Takes the step again with nothing cleared, and notes where each merged statement ends.
    fn unfold(&mut self, from: &State, step: Step, to: &State) -> Result<Vec<(Step, State)>, Halt> {
        let (system, Some(shortcuts)) = (&*self.system, &self.runner.shortcuts) else {
            return Ok(vec![(step, to.clone())]);
        };
        let runner = &mut self.unfolder;
        runner.shortcuts = Some(shortcuts.clone());
        runner.merged = Some(Vec::new());
        runner.begin(system, from).map_err(Halt::Fault)?;
        loop {
            let steps: Vec<(Step, State)> = match runner.next(system)? {
                Found::Step(it) if it == step => {
                    runner.merged.iter().flatten().map(|(step, writes)| (*step, State::after(from, writes))).collect()
                }
                Found::Endless(it) if it == step => vec![(step, from.clone())],
                Found::Done => return Err(Halt::lost_step()),
                _ => continue,
            };
            if steps.last().is_some_and(|(_, last)| shortcuts.are_alike(system, last, to)) {
                return Ok(steps);
            }
        }
    }
}
