//! A flattened model as a transition system. A step holds only who ran and which step atoms are true,
//! so inputs that make no difference make no extra edges.

mod factor;
mod footprint;
mod lister;
mod loops;
mod offer;
mod plan;
mod replay;
mod rules;
mod story;

use super::flat::{Flat, StepTest};
use modelmend_core::model::machines::Machines;
use modelmend_core::model::relation::Relation;
use modelmend_core::model::{
    Exprs, Footprint, Halt, Model, Named, ProcessId, Reduction, Slot, State, Step, StepStory, Stepper, TransitionSystem,
};
use modelmend_core::sort::Order;
use modelmend_core::source::Diagnostic;
use plan::Plan;
use replay::Replay;
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use story::Teller;

/// The low bits of a step are its process. The rest has a bit for each step atom or, if they
/// do not fit, the number of a set of them.
const PROCESS_BITS: u32 = 23;
const INLINE_TESTS: usize = 39;
/// The most slots, over all the replayed rows that are remembered.
const MOST_REMEMBERED: usize = 1 << 22;

pub struct System {
    pub flat: Flat,
    /// For the initial states and then for each process, made when first needed.
    plans: Vec<OnceCell<Plan>>,
    test_sets: RefCell<TestSets>,
    teller: OnceCell<RefCell<Teller>>,
    relation: OnceCell<Option<Relation>>,
    /// Like `plans`.
    replays: RefCell<Vec<Option<Replay>>>,
    /// The rows of replayed steps that have inputs. Finding those again could be as hard as the check was.
    replayed: RefCell<FxHashMap<Edge, Box<[Slot]>>>,
}

type Edge = (State, Step, State);

#[derive(Default)]
struct TestSets {
    sets: Vec<Rc<[u32]>>,
    numbers: FxHashMap<Rc<[u32]>, u64>,
}

fn process_of(step: Step) -> u32 {
    step.0 as u32 & ((1 << PROCESS_BITS) - 1)
}

impl System {
    pub fn new(flat: Flat) -> System {
        let kinds = 1 + flat.processes.len().max(1);
        let system = System {
            flat,
            plans: vec![OnceCell::new(); kinds],
            test_sets: RefCell::default(),
            teller: OnceCell::new(),
            relation: OnceCell::new(),
            replays: RefCell::new((0..kinds).map(|_| None).collect()),
            replayed: RefCell::default(),
        };
        // A step with no marks has the set numbered 0.
        system.step(0, &mut []);
        system
    }

    fn remember(&self, step: Step, row: &[Slot]) {
        let width = self.flat.width as usize;
        let mut replayed = self.replayed.borrow_mut();
        if replayed.len() * row.len() > MOST_REMEMBERED {
            replayed.clear();
        }
        replayed.insert((State::new(&row[..width]), step, State::new(&row[width..2 * width])), row.into());
    }

    fn teller(&self) -> std::cell::RefMut<'_, Teller> {
        self.teller.get_or_init(|| RefCell::new(Teller::new(&self.flat))).borrow_mut()
    }

    /// The row of a step: with the inputs that it was made with or, if those are not known, some that explain it.
    fn row(&self, from: &[Slot], step: Step, to: &[Slot]) -> Vec<Slot> {
        if let Some(row) = self.replayed.borrow().get(&(State::new(from), step, State::new(to))) {
            return row.to_vec();
        }
        self.teller().explain(&self.flat, (from, process_of(step), to), &|test| self.step_holds(test, step))
    }

    /// The step of a process in which just these marked tests are true.
    fn step(&self, process: u32, tests: &mut [u32]) -> Step {
        let marks = if self.flat.tests.len() <= INLINE_TESTS {
            tests.iter().fold(0, |bits, test| bits | 1 << test)
        } else {
            tests.order();
            let TestSets { sets, numbers } = &mut *self.test_sets.borrow_mut();
            numbers.get(&*tests).copied().unwrap_or_else(|| {
                sets.push(Rc::from(&*tests));
                *numbers.entry(sets[sets.len() - 1].clone()).or_insert(sets.len() as u64 - 1)
            })
        };
        Step(marks << PROCESS_BITS | u64::from(process))
    }
}

impl TransitionSystem for System {
    fn stepper(self: Rc<Self>, _: Option<&Reduction>) -> Box<dyn Stepper> {
        Box::new(lister::Lister::new(self))
    }

    fn story(&self, from: &[Slot], step: Step, to: &[Slot]) -> StepStory {
        let row = self.row(from, step, to);
        self.teller().tell(&self.flat, &row)
    }

    fn footprint(&self, from: &[Slot], step: Step, to: &[Slot]) -> Footprint {
        let row = self.row(from, step, to);
        footprint::footprint(&self.flat, process_of(step), &row, &mut |arms| self.teller().arm_taken(arms, &row))
    }

    /// `running` is left out, since a view is not told who moved.
    fn more_names(&self, exprs: &mut Exprs) -> Vec<(String, Named)> {
        let is_shown = |(_, named): &&(String, Named)| !exprs.reads(&[named.expr]).contains(&self.flat.selector);
        self.flat.step_names.iter().filter(is_shown).cloned().collect()
    }

    fn relation(&self) -> Option<&Relation> {
        self.relation.get_or_init(|| offer::describe(&self.flat)).as_ref()
    }

    fn step_in(&self, row: &[Slot], is_start: bool) -> Result<Option<Step>, Halt> {
        let flat = &self.flat;
        let process = if is_start { None } else { Some(row[flat.selector as usize] as u32) };
        let mut replays = self.replays.borrow_mut();
        let Some(replay) = replays.get_mut(process.map_or(0, |process| process.saturating_add(1) as usize)) else {
            return Ok(None);
        };
        let Some(mut tests) = replay.get_or_insert_with(|| Replay::new(flat, process)).tests(flat, row)? else {
            return Ok(None);
        };
        let Some(process) = process else { return Ok(Some(Step::default())) };
        let step = self.step(process, &mut tests);
        if flat.inputs().next().is_some() {
            self.remember(step, row);
        }
        Ok(Some(step))
    }

    fn machines(&self, _: &Model) -> Option<Result<Machines, Diagnostic>> {
        Some(super::machines::translate(&self.flat))
    }

    fn step_holds(&self, test: u32, step: Step) -> bool {
        let marks = step.0 >> PROCESS_BITS;
        match self.flat.tests[test as usize] {
            StepTest::Running(process) => process_of(step) == process,
            StepTest::Marked if self.flat.tests.len() <= INLINE_TESTS => marks >> test & 1 == 1,
            StepTest::Marked => {
                self.test_sets.borrow().sets.get(marks as usize).is_some_and(|set| set.binary_search(&test).is_ok())
            }
        }
    }

    fn movers(&self, step: Step) -> [Option<ProcessId>; 2] {
        [(!self.flat.processes.is_empty()).then(|| ProcessId(process_of(step))), None]
    }

    fn process_name(&self, process: ProcessId, _: &[Slot]) -> String {
        self.flat.processes.get(process.0 as usize).cloned().unwrap_or_default()
    }
}
