//! Guarded commands over fixed slots: the shared lowering of languages whose steps can all be listed up front.

use super::{
    Blocked, Bytecode, ControlFlow, ExprId, Exprs, FaultId, Halt, Listing, Location, ProcessId, Reduction, Slot, State,
    Step, StepStory, Stepper, Successors, TransitionSystem, Write, slot_of,
};
use crate::sort::Order;
use crate::source::{Code, Diagnostic, Span};
use petgraph::graph::NodeIndex;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// One step that a model may take. Its [`Step`] is its index.
#[derive(Clone, Debug)]
pub struct Command {
    /// A slot and the value that it must have, such as a process's place. Commands are indexed by this.
    pub at: Option<(u32, Slot)>,
    pub guard: ExprId,
    /// Slots and their new values, which are all computed before any is stored.
    pub assigns: Vec<(u32, ExprId)>,
    pub movers: [Option<ProcessId>; 2],
    /// The step atoms that are true of it.
    pub marks: Vec<u32>,
    pub story: StepStory,
}

#[derive(Clone, Debug, Default)]
pub struct Process {
    pub name: String,
    /// Its code, and the slot that holds the index of its node there.
    pub flow: Option<(ControlFlow, u32)>,
}

/// A system of guarded commands. A language that has more to tell wraps it in a system of its own.
pub struct Guarded {
    pub commands: Vec<Command>,
    initial: Vec<State>,
    exprs: Exprs,
    process_names: Vec<String>,
    flows: Vec<ControlFlow>,
    counters: Vec<(ProcessId, u32)>,
    code: Bytecode,
    /// For each command, the index in `code` of its guard, which its assignments follow.
    roots: Vec<usize>,
    indexed_slots: Vec<u32>,
    by_place: FxHashMap<Option<(u32, Slot)>, Vec<u32>>,
}

impl Guarded {
    pub fn new(exprs: &Exprs, initial: Vec<State>, processes: Vec<Process>, commands: Vec<Command>) -> Guarded {
        let mut compiled = Vec::new();
        let mut roots = Vec::new();
        let mut by_place: FxHashMap<_, Vec<u32>> = FxHashMap::default();
        for (index, command) in commands.iter().enumerate() {
            roots.push(compiled.len());
            compiled.push(command.guard);
            compiled.extend(command.assigns.iter().map(|(_, value)| *value));
            by_place.entry(command.at).or_default().push(index as u32);
        }
        let mut indexed_slots: Vec<u32> = by_place.keys().flatten().map(|(slot, _)| *slot).collect();
        indexed_slots.order();
        indexed_slots.dedup();
        let process_names = processes.iter().map(|process| process.name.clone()).collect();
        let (flows, counters) = (0..)
            .zip(processes)
            .filter_map(|(id, process)| process.flow.map(|(flow, slot)| (flow, (ProcessId(id), slot))))
            .unzip();
        let code = Bytecode::new(exprs, &compiled);
        let exprs = exprs.clone();
        Guarded { commands, initial, exprs, process_names, flows, counters, code, roots, indexed_slots, by_place }
    }

    pub fn command(&self, step: Step) -> &Command {
        &self.commands[step.0 as usize]
    }

    /// The commands whose place the state is at.
    fn candidates<'a>(&'a self, state: &'a [Slot]) -> impl Iterator<Item = usize> + 'a {
        let places = self.indexed_slots.iter().map(|&slot| Some((slot, slot_of(state, slot))));
        places.chain([None]).filter_map(|place| self.by_place.get(&place)).flatten().map(|&index| index as usize)
    }
}

impl TransitionSystem for Guarded {
    fn stepper(self: Rc<Self>, _: Option<&Reduction>) -> Box<dyn Stepper> {
        Box::new(Runner { code: self.code.clone(), system: self, writes: Vec::new() })
    }

    fn story(&self, _: &[Slot], step: Step, _: &[Slot]) -> StepStory {
        self.command(step).story.clone()
    }

    fn step_holds(&self, test: u32, step: Step) -> bool {
        self.commands.get(step.0 as usize).is_some_and(|command| command.marks.contains(&test))
    }

    fn movers(&self, step: Step) -> [Option<ProcessId>; 2] {
        self.command(step).movers
    }

    fn process_name(&self, process: ProcessId, _: &[Slot]) -> String {
        self.process_names[process.0 as usize].clone()
    }

    fn blocked(&self, state: &[Slot]) -> Vec<Blocked> {
        let mut code = self.code.clone();
        let blocked = self.candidates(state).filter(|&index| code.eval(self.roots[index], state) == Ok(0));
        let tell = |story: &StepStory| Blocked {
            process: story.process.clone(),
            action: story.action.clone(),
            reason: "its condition is false".into(),
            span: story.spans.first().copied().unwrap_or_default(),
        };
        blocked.map(|index| tell(&self.commands[index].story)).collect()
    }

    fn control_flows(&self) -> &[ControlFlow] {
        &self.flows
    }

    fn locate(&self, state: &[Slot], out: &mut Vec<Location>) {
        out.extend((0..).zip(&self.counters).map(|(flow, &(process, slot))| Location {
            process,
            flow,
            node: NodeIndex::new(slot_of(state, slot) as usize),
        }));
    }
}

/// The stepper of a system of guarded commands.
struct Runner {
    system: Rc<Guarded>,
    code: Bytecode,
    writes: Vec<Write>,
}

impl Stepper for Runner {
    fn list(&mut self, from: Option<&[Slot]>, out: &mut Successors) -> Result<Listing, Halt> {
        let system = &*self.system;
        let Some(state) = from else {
            system.initial.iter().for_each(|initial| out.push_state(Step::default(), &[], initial));
            return Ok(Listing::Done);
        };
        let halt = |fault: FaultId| Halt::from(system.exprs.fault(fault).clone());
        for index in system.candidates(state) {
            let command = &system.commands[index];
            let root = system.roots[index];
            if self.code.eval(root, state).map_err(halt)? == 0 {
                continue;
            }
            self.writes.clear();
            for (offset, &(slot, _)) in command.assigns.iter().enumerate() {
                let value = self.code.eval_again(root + 1 + offset, state).map_err(halt)?;
                let value = Slot::try_from(value).map_err(|_| too_large(command.story.spans.first(), value))?;
                self.writes.push(Write { slot, value });
            }
            out.push(Step(index as u64), self.writes.iter().copied());
        }
        Ok(Listing::Done)
    }
}

fn too_large(span: Option<&Span>, value: i64) -> Diagnostic {
    let message = format!("This step makes the value {value}, which does not fit in 32 bits.");
    Diagnostic::error(Code::Limit, span.copied().unwrap_or_default(), message)
}
