//! A flattened model as a transition system. A step holds only who ran and which step atoms are true,
//! so inputs that make no difference make no extra edges. A story solves for the inputs again.

mod factor;
mod lister;
mod loops;
mod plan;

use super::flat::{Branch, Flat, Mark, StepTest, UnknownKind, store};
use super::solve::{Outcome, Solver, Sought};
use super::syntax::Timing;
use crate::model::machines::Machines;
use crate::model::{
    Code, ExprId, Model, ProcessId, Reduction, Slot, Step, StepStory, Stepper, TransitionSystem, slot_of,
};
use crate::source::{Diagnostic, Span};
use plan::{Plan, Rules};
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// The low bits of a step are its process. The rest has a bit for each step atom or, if they
/// do not fit, the number of a set of them.
const PROCESS_BITS: u32 = 23;
const INLINE_TESTS: usize = 40;
/// The work allowed for finding a step's inputs again.
const STORY_FUEL: usize = 50_000_000;

pub struct Relation {
    pub flat: Flat,
    /// For the initial states and then for each process, made when first needed.
    plans: Vec<OnceCell<Plan>>,
    test_sets: RefCell<TestSets>,
}

#[derive(Default)]
struct TestSets {
    sets: Vec<Rc<[u32]>>,
    numbers: FxHashMap<Rc<[u32]>, u64>,
}

fn process_of(step: Step) -> u32 {
    step.0 as u32 & ((1 << PROCESS_BITS) - 1)
}

impl Relation {
    pub fn new(flat: Flat) -> Relation {
        let plans = vec![OnceCell::new(); 1 + flat.processes.len().max(1)];
        let relation = Relation { flat, plans, test_sets: RefCell::default() };
        // A step with no marks has the set numbered 0.
        relation.step(0, &mut []);
        relation
    }

    /// The step of a process in which just these marked tests are true.
    fn step(&self, process: u32, tests: &mut [u32]) -> Step {
        let marks = if self.flat.tests.len() <= INLINE_TESTS {
            tests.iter().fold(0, |bits, test| bits | 1 << test)
        } else {
            tests.sort_unstable();
            let TestSets { sets, numbers } = &mut *self.test_sets.borrow_mut();
            numbers.get(&*tests).copied().unwrap_or_else(|| {
                sets.push(Rc::from(&*tests));
                *numbers.entry(sets[sets.len() - 1].clone()).or_insert(sets.len() as u64 - 1)
            })
        };
        Step(marks << PROCESS_BITS | u64::from(process))
    }

    /// The row of a step, with inputs that lead to `to` and give these values to these marks.
    fn rebuild_row(&self, from: &[Slot], process: Option<u32>, to: &[Slot], marks: &[(u32, Slot)]) -> Vec<Slot> {
        let flat = &self.flat;
        let mut row = vec![0; flat.row_width()];
        for slot in 0..flat.width {
            (row[slot as usize], row[(flat.width + slot) as usize]) = (slot_of(from, slot), slot_of(to, slot));
        }
        row[flat.selector as usize] = process.unwrap_or(0) as Slot;
        for &(mark, value) in marks {
            row[flat.unknowns[mark as usize].variable.slot as usize] = value;
        }
        let inputs: Vec<_> = flat.unknowns.iter().filter(|unknown| unknown.kind == UnknownKind::Input).collect();
        if inputs.is_empty() {
            return row;
        }
        let rules = Rules::new(flat, process);
        let targets = (0..flat.variables.len() as u32).chain(marks.iter().map(|&(mark, _)| mark));
        let assigned = targets.filter_map(|target| Some(rules.assignment(target)?.holds));
        let conditions = assigned.chain(rules.conjuncts.iter().map(|(expr, _)| *expr)).map(|expr| (expr, true));
        let sought =
            inputs.iter().map(|input| Sought { expr: input.expr, domain: &input.variable.domain, is_listed: false });
        let mut solver = Solver::new(&flat.exprs, &Vec::from_iter(sought), &Vec::from_iter(conditions));
        let is_found = solver.next(&row, &mut { STORY_FUEL }) == Outcome::Found;
        for (index, input) in inputs.iter().enumerate() {
            let code = if is_found { solver.value(index) } else { input.variable.domain.code(0) };
            store(&input.variable, code, &mut row);
        }
        row
    }

    /// The innermost arm that is taken, if there are arms.
    fn arm_taken(&self, mut arms: &[Branch], row: &[Slot]) -> Option<Span> {
        let mut span = None;
        while !arms.is_empty() {
            let guards: Vec<ExprId> = arms.iter().map(|arm| arm.guard).collect();
            let mut code = Code::new(&self.flat.exprs, &guards);
            let Some(taken) = (0..arms.len()).find(|&at| code.eval_again(at, row) != Ok(0)) else { break };
            (span, arms) = (Some(arms[taken].span), &arms[taken].inner);
        }
        span
    }
}

impl TransitionSystem for Relation {
    fn stepper(self: Rc<Self>, _: Option<&Reduction>) -> Box<dyn Stepper> {
        Box::new(lister::Lister::new(self))
    }

    fn story(&self, from: &[Slot], step: Step, to: &[Slot]) -> StepStory {
        let (flat, process) = (&self.flat, process_of(step));
        let marks = flat.unknowns.iter().zip(0..).filter_map(|(unknown, index)| match unknown.kind {
            UnknownKind::Mark(Mark::Test(test)) => Some((index, self.step_holds(test, step).into())),
            _ => None,
        });
        let row = self.rebuild_row(from, Some(process), to, &Vec::from_iter(marks));

        let mut spans = Vec::new();
        for assignment in flat.assignments.iter().filter(|assignment| assignment.process == Some(process)) {
            spans.push(self.arm_taken(&assignment.arms, &row).unwrap_or(assignment.span));
        }
        let relations = flat.constraints.iter().filter(|constraint| constraint.timing == Timing::Next);
        spans.extend(relations.map(|constraint| self.arm_taken(&constraint.arms, &row).unwrap_or(constraint.span)));
        spans.sort_unstable();
        spans.dedup();

        let inputs =
            flat.unknowns.iter().filter(|unknown| unknown.kind == UnknownKind::Input).map(|input| &input.variable);
        let inputs = inputs.map(|input| (input.name.clone(), input.domain.show(input.read(&row)))).collect();
        StepStory { process: flat.processes.get(process as usize).cloned(), spans, inputs, ..StepStory::default() }
    }

    fn machines(&self, _: &Model) -> Option<Result<Machines, Diagnostic>> {
        Some(super::machines::translate(&self.flat))
    }

    fn step_holds(&self, test: u32, step: Step) -> bool {
        let marks = step.0 >> PROCESS_BITS;
        match self.flat.tests[test as usize] {
            StepTest::Running(process) => process_of(step) == process,
            StepTest::Marked if self.flat.tests.len() <= INLINE_TESTS => marks >> test & 1 == 1,
            StepTest::Marked => self.test_sets.borrow().sets[marks as usize].binary_search(&test).is_ok(),
        }
    }

    fn movers(&self, step: Step) -> [Option<ProcessId>; 2] {
        [(!self.flat.processes.is_empty()).then(|| ProcessId(process_of(step))), None]
    }

    fn process_name(&self, process: ProcessId, _: &[Slot]) -> String {
        self.flat.processes.get(process.0 as usize).cloned().unwrap_or_default()
    }
}
