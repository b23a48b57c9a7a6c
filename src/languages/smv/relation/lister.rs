//! Lists successors: for each process in turn, every combination of one solution from each factor of its plan.

use super::System;
use super::factor::note_change;
use super::plan::Plan;
use super::story::{Inputs, row_of};
use crate::smv::flat::{Mark, UnknownKind};
use crate::smv::solve::Outcome;
use modelmend_core::model::{Bytecode, Halt, Listing, Slot, State, Step, Stepper, Successors, Write};
use std::rc::Rc;

/// About a millisecond's work.
const FUEL: usize = 40_000;
const FUEL_PER_UNIT: usize = 40;

pub struct Lister {
    system: Rc<System>,
    /// Copies of the relation's plans, which hold scratch space.
    plans: Vec<Option<Plan>>,
    row: Vec<Slot>,
    /// The plans still to run for this state.
    todo: std::ops::Range<usize>,
    /// The writes so far, and where those of each factor start. Empty between plans.
    writes: Vec<Write>,
    starts: Vec<usize>,
    tests: Vec<u32>,
    /// The fuel used by listings that did not pause. A pause is counted by whoever waits for it.
    burnt: usize,
}

impl Lister {
    pub fn new(system: Rc<System>) -> Lister {
        let plans = vec![None; system.plans.len()];
        let row = vec![0; system.flat.row_width()];
        Lister { system, plans, row, todo: 0..0, writes: Vec::new(), starts: Vec::new(), tests: Vec::new(), burnt: 0 }
    }

    /// Runs or goes on with one plan. The first plan is for initial states, and the others for each process.
    fn run(&mut self, index: usize, fuel: &mut usize, out: &mut Successors) -> Result<Listing, Halt> {
        let Lister { system, plans, row, writes, starts, tests, .. } = self;
        let flat = &system.flat;
        let process = index.checked_sub(1).map(|process| process as u32);
        let plan =
            plans[index].get_or_insert_with(|| system.plans[index].get_or_init(|| Plan::new(flat, process)).clone());
        if starts.is_empty() {
            row.copy_within(..flat.width as usize, flat.width as usize);
            row[flat.selector as usize] = process.unwrap_or(0) as Slot;
            writes.clear();
            // Shared parts stay valid: nothing is evaluated before all that it reads has its value.
            let run = |root| if root == 0 { Bytecode::eval } else { Bytecode::eval_again };
            for (root, &unknown) in plan.fixed.iter().enumerate() {
                let value = run(root)(&mut plan.code, root, row).unwrap_or(0);
                flat.unknowns[unknown as usize].variable.store(value, row);
                note_change(flat, unknown, row, writes);
            }
            let mut gates = plan.fixed.len()..plan.fixed.len() + plan.gates;
            let is_open = gates.all(|root| run(root)(&mut plan.code, root, row) != Ok(0));
            *fuel = fuel.saturating_sub(gates.end + flat.width as usize / 16 + plan.code.take_operations() / 4);
            if !is_open {
                return Ok(Listing::Done);
            }
            plan.factors.iter_mut().for_each(|factor| factor.restart());
            starts.push(writes.len());
        }
        while let Some(&start) = starts.last() {
            writes.truncate(start);
            let Some(factor) = plan.factors.get_mut(starts.len() - 1) else {
                if plan.has_marks {
                    let step = marked_step(system, process, row, writes, tests)?;
                    out.push(step, writes.iter().copied().filter(|write| write.slot < flat.width));
                } else {
                    out.push(Step(process.unwrap_or(0).into()), writes.iter().copied());
                }
                starts.pop();
                *fuel = fuel.saturating_sub(8 + writes.len() / 2);
                if *fuel == 0 && !starts.is_empty() {
                    return Ok(Listing::Paused);
                }
                continue;
            };
            match factor.next(flat, row, fuel, writes) {
                Outcome::Found => starts.push(writes.len()),
                Outcome::Exhausted if factor.is_empty() => starts.clear(),
                Outcome::Exhausted => _ = starts.pop(),
                Outcome::Paused => return Ok(Listing::Paused),
            }
        }
        Ok(Listing::Done)
    }
}

/// The step for the marks among these writes, or the fault that one of them reports.
fn marked_step(
    system: &System,
    process: Option<u32>,
    row: &[Slot],
    writes: &[Write],
    tests: &mut Vec<u32>,
) -> Result<Step, Halt> {
    let flat = &system.flat;
    tests.clear();
    for mark in writes.iter().filter(|write| write.slot >= flat.width) {
        let Some(unknown) = flat.unknown_at(mark.slot) else { continue };
        if let UnknownKind::Mark(Mark::Test(test)) = flat.unknowns[unknown as usize].kind {
            tests.push(test);
            continue;
        }
        let from = &row[..flat.width as usize];
        let changes: Vec<Write> = writes.iter().copied().filter(|write| write.slot < flat.width).collect();
        let mut row = row_of(flat, from, process.unwrap_or(0), &State::after(from, &changes));
        row[mark.slot as usize] = mark.value;
        Inputs::new(flat, process, &[unknown]).fill(flat, &mut row);
        return Err(flat.fault(&flat.hazards[mark.value as usize - 1], Some(&row)).into());
    }
    Ok(system.step(process.unwrap_or(0), tests))
}

impl Stepper for Lister {
    fn list(&mut self, from: Option<&[Slot]>, out: &mut Successors) -> Result<Listing, Halt> {
        let state = from.unwrap_or(&[]);
        let width = self.system.flat.width as usize;
        let length = state.len().min(width);
        self.row[..length].copy_from_slice(&state[..length]);
        self.row[length..width].fill(0);
        self.todo = if from.is_some() { 1..self.plans.len() } else { 0..1 };
        self.starts.clear();
        self.resume(out)
    }

    fn resume(&mut self, out: &mut Successors) -> Result<Listing, Halt> {
        let mut fuel = FUEL;
        while !self.todo.is_empty() {
            if fuel == 0 || self.run(self.todo.start, &mut fuel, out)? == Listing::Paused {
                return Ok(Listing::Paused);
            }
            self.todo.start += 1;
        }
        self.burnt = self.burnt.saturating_add(FUEL - fuel);
        Ok(Listing::Done)
    }

    fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.burnt) / FUEL_PER_UNIT
    }
}
