//! A system as the engines see it.

use super::layout::{COUNT, EVENT};
use super::lister::Lister;
use super::program::{Kind, NodeId};
use super::system::{ACCEPTING, ACCEPTS_MIDWAY, EXCLUSIVE, MOVING, PROGRESSING, System, VALID_END};
use super::table::Table;
use super::{machines, reduce, run, show};
use modelmend_core::model::machines::Machines;
use modelmend_core::model::{
    Blocked, ControlFlow, Exprs, Footprint, Location, Model, Named, ProcessId, Reduction, Slot, Step, StepStory,
    Stepper, TransitionSystem, Value, slot_of,
};
use modelmend_core::source::{Diagnostic, Span};
use petgraph::graph::NodeIndex;
use std::ops::Range;
use std::rc::Rc;

impl TransitionSystem for System {
    fn stepper(self: Rc<Self>, reduction: Option<&Reduction>) -> Box<dyn Stepper> {
        Box::new(Lister::new(self, reduction))
    }

    fn story(&self, from: &[Slot], step: Step, to: &[Slot]) -> StepStory {
        show::story(self, from, step, to)
    }

    fn step_holds(&self, test: u32, step: Step) -> bool {
        match test {
            ACCEPTING => step.0 & ACCEPTS_MIDWAY != 0,
            PROGRESSING => run::may_leave_progress(self, step),
            _ => test == MOVING,
        }
    }

    fn footprint(&self, from: &[Slot], step: Step, to: &[Slot]) -> Footprint {
        show::footprint(self, from, step, to)
    }

    fn enabling_slots(&self, state: &[Slot]) -> Option<Vec<u32>> {
        Some(show::enabling_slots(self, state))
    }

    fn named_slots(&self, state: &[Slot]) -> Vec<(String, Range<u32>)> {
        show::named_slots(self, state)
    }

    fn state_holds(&self, test: u32, state: &[Slot]) -> bool {
        let watcher = Some(slot_of(state, EVENT) as NodeId).filter(|&node| node != 0);
        let mut marks = self.places(state).map(|(_, node)| node).chain(watcher).map(|it| self.program.nodes[it].marks);
        match test {
            // SPIN asks nothing of a trace assertion once every process has gone.
            VALID_END => slot_of(state, COUNT) == 0 || marks.all(|marks| marks.end),
            EXCLUSIVE => reduce::is_respected(self, state),
            ACCEPTING => marks.any(|marks| marks.accept),
            _ => marks.any(|marks| marks.progress),
        }
    }

    fn movers(&self, step: Step) -> [Option<ProcessId>; 2] {
        run::movers(step)
    }

    fn process_name(&self, process: ProcessId, state: &[Slot]) -> String {
        show::process_name(self, process.0 as usize, state)
    }

    fn complete_values(&self, state: &[Slot], values: &mut Vec<(String, Value)>) {
        show::complete_values(self, state, values)
    }

    fn more_names(&self, exprs: &mut Exprs) -> Vec<(String, Named)> {
        show::messages(self, exprs)
    }

    fn read_term(&self, text: &str, exprs: &mut Exprs) -> Option<Named> {
        show::term(self, text, exprs)
    }

    fn blocked(&self, state: &[Slot]) -> Vec<Blocked> {
        show::blocked(self, state)
    }

    fn unreached(&self, taken: &[Step]) -> Vec<Span> {
        self.unrun(&self.program.edges, self.tables().map(|(.., table)| table), taken)
    }

    fn unreached_by(&self, taken: &[Step]) -> Vec<(String, Vec<Span>)> {
        let of = |(pid, kind, table): (usize, Kind, &Table)| {
            let edges = &self.program.edges[self.program.proctypes[kind].edges.clone()];
            (show::instance_name(self, pid, kind), self.unrun(edges, [table].into_iter(), taken))
        };
        self.tables().map(of).collect()
    }

    fn control_flows(&self) -> &[ControlFlow] {
        self.flows.get_or_init(|| show::control_flows(self))
    }

    fn machines(&self, model: &Model) -> Option<Result<Machines, Diagnostic>> {
        Some(machines::translate(&self.program, model))
    }

    fn locate(&self, state: &[Slot], out: &mut Vec<Location>) {
        out.extend(self.places(state).map(|(pid, node)| {
            let kind = self.program.nodes[node].kind;
            let node = NodeIndex::new(node - self.program.proctypes[kind].nodes.start);
            Location { process: ProcessId(pid as u32), flow: kind as u32, node }
        }));
    }
}
