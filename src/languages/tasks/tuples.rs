//! The node-tuple graph: a node of the flow graph with the state of each constraint and property, built on the fly.
//! Slot 0 is the node. The constraints follow, then the properties. What is not followed stays 0.

use super::control::END;
use super::expression::Interval;
use super::flow::{FINAL, INITIAL};
use super::node::{Move, Node, NodeKind};
use super::program::{Constraint, Program};
use modelmend_core::model::abstraction::Abstraction;
use modelmend_core::model::{
    Blocked, ControlFlow, Halt, Listing, Location, Message, MessageKind, ProcessId, Reduction, Slot, State, Step,
    StepStory, Stepper, Successors, Trace, TransitionSystem, Write, slot_of,
};
use modelmend_core::sort::gather;
use modelmend_core::source::Span;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

/// The transition system whose states are tuples of the automata's states.
pub struct Tuples {
    pub program: Rc<Program>,
    /// For each constraint, whether it is followed.
    pub on: Vec<bool>,
    pub properties: Range<usize>,
}

/// Space that [`Tuples::enter`] uses again and again.
#[derive(Default)]
pub struct Scratch {
    writes: Vec<Write>,
    stack: Vec<Interval>,
}

pub fn node_of(state: &[Slot]) -> usize {
    slot_of(state, 0) as usize
}

impl Tuples {
    pub fn new(program: &Rc<Program>, on: Vec<bool>, properties: Range<usize>) -> Rc<Tuples> {
        Rc::new(Tuples { program: program.clone(), on, properties })
    }

    /// With the constraints that the file has on, and all its properties.
    pub fn as_written(program: &Rc<Program>) -> Rc<Tuples> {
        Tuples::new(program, program.switched_on.clone(), 0..program.properties.len())
    }

    /// The slot of a constraint that is on.
    pub fn slot(&self, constraint: Constraint) -> Option<u32> {
        let number = self.program.number(constraint);
        self.on[number].then_some(number as u32 + 1)
    }

    pub fn read(&self, constraint: Constraint, state: &[Slot]) -> Option<Slot> {
        self.slot(constraint).map(|slot| slot_of(state, slot))
    }

    pub fn property_slot(&self, property: usize) -> u32 {
        (1 + self.on.len() + property) as u32
    }

    pub fn property_state(&self, property: usize, state: &[Slot]) -> usize {
        slot_of(state, self.property_slot(property)) as usize
    }

    pub fn is_trapped(&self, property: usize, state: &[Slot]) -> bool {
        self.program.properties[property].trap == Some(self.property_state(property, state))
    }

    pub fn accepts(&self, property: usize, state: &[Slot]) -> bool {
        self.program.properties[property].states[self.property_state(property, state)].accepting
    }

    /// Whether the run so far breaks the property: it has ended unaccepted, or nothing can make it accepted.
    pub fn violates(&self, property: usize, state: &[Slot]) -> bool {
        !self.accepts(property, state)
            && (node_of(state) == FINAL || self.is_trapped(property, state) && self.rules_accept(state))
    }

    /// The steps up to the first tuple in the trap, or all of them. That part shows the cause.
    pub fn prefix_length(&self, property: usize, trace: &Trace) -> usize {
        trace.states.iter().position(|state| self.is_trapped(property, state)).unwrap_or(trace.steps.len())
    }

    pub fn initial(&self) -> Vec<State> {
        let mut states = vec![State::default()];
        for (index, variable) in self.program.variables.iter().enumerate() {
            if let Some(slot) = self.slot(Constraint::Variable(index)) {
                let writes: Vec<_> = variable.initial_values().map(|v| [Write { slot, value: v as Slot }]).collect();
                states =
                    states.iter().flat_map(|state| writes.iter().map(|write| State::after(state, write))).collect();
            }
        }
        states
    }

    /// Appends the tuples that this one becomes at the node `to`: none, if a constraint rejects the step.
    /// The flow graph must have that edge.
    pub fn enter(&self, state: &[Slot], to: usize, scratch: &mut Scratch, out: &mut Successors) {
        let node = &self.program.flow[to];
        let Scratch { writes, stack } = scratch;
        writes.clear();
        writes.push(Write { slot: 0, value: to as Slot });
        for step in &node.moves {
            if let Some(slot) = self.slot(Constraint::Task(step.task)) {
                if slot_of(state, slot) != step.from as Slot {
                    return;
                }
                writes.push(Write { slot, value: step.to as Slot });
            }
        }
        if !self.passes(node, state, stack) || to == FINAL && !self.rules_accept(state) {
            return;
        }
        if node.event.is_some_and(|event| !self.observe(event, state, writes)) {
            return;
        }
        if let Some((variable, value)) = &node.assignment
            && let Some(slot) = self.slot(Constraint::Variable(*variable))
        {
            let variable = &self.program.variables[*variable];
            let value =
                value.as_ref().map_or(variable.bounds, |value| value.evaluate(|v| self.values(v, state), stack));
            for value in variable.stored(value) {
                out.push(Step(to as u64), writes.iter().copied().chain([Write { slot, value: value as Slot }]));
            }
        } else {
            out.push(Step(to as u64), writes.iter().copied());
        }
    }

    /// Whether the node's conditions may come out as it needs.
    fn passes(&self, node: &Node, state: &[Slot], stack: &mut Vec<Interval>) -> bool {
        node.guards.iter().all(|(condition, wanted)| {
            let (low, high) = condition.evaluate(|variable| self.values(variable, state), stack);
            (low..=high).contains(&i64::from(*wanted))
        })
    }

    /// Moves the automata that watch events. False if one of the user's constraints is violated.
    fn observe(&self, event: usize, state: &[Slot], writes: &mut Vec<Write>) -> bool {
        for (index, rule) in self.program.rules.iter().enumerate() {
            if let Some(slot) = self.slot(Constraint::Rule(index)) {
                let next = rule.after(slot_of(state, slot) as usize, event);
                if rule.trap == Some(next) {
                    return false;
                }
                writes.push(Write { slot, value: next as Slot });
            }
        }
        writes.extend(self.properties.clone().map(|property| Write {
            slot: self.property_slot(property),
            value: self.program.properties[property].after(self.property_state(property, state), event) as Slot,
        }));
        true
    }

    fn values(&self, variable: usize, state: &[Slot]) -> Interval {
        let known = self.read(Constraint::Variable(variable), state);
        known.map_or(self.program.variables[variable].bounds, |value| (value.into(), value.into()))
    }

    fn rules_accept(&self, state: &[Slot]) -> bool {
        let mut rules = self.program.rules.iter().enumerate();
        rules.all(|(index, rule)| {
            self.read(Constraint::Rule(index), state).is_none_or(|at| rule.states[at as usize].accepting)
        })
    }

    /// The nodes that may leave where the task is, which its automaton or else the last node may tell.
    fn offered(&self, task: usize, state: &[Slot]) -> impl Iterator<Item = usize> {
        let flow = &self.program.flow;
        let followed = self.read(Constraint::Task(task), state).map(|place| place as usize);
        let place = followed.or(flow[node_of(state)].move_of(task).map(|step| step.to as usize));
        let places = place.map_or(&flow.leaving[task][..], |place| &flow.leaving[task][place..=place]);
        places.iter().flatten().copied()
    }

    fn task_name(&self, task: usize) -> String {
        self.program.flow.tasks[task].name.text.to_string()
    }
}

impl TransitionSystem for Tuples {
    fn abstraction(self: Rc<Self>) -> Option<Rc<dyn Abstraction>> {
        Some(self)
    }

    fn stepper(self: Rc<Self>, _: Option<&Reduction>) -> Box<dyn Stepper> {
        Box::new(Lister { tuples: self, scratch: Scratch::default() })
    }

    fn story(&self, _: &[Slot], step: Step, _: &[Slot]) -> StepStory {
        let node = &self.program.flow[step.0 as usize];
        let [process, partner] = self.movers(step).map(|mover| mover.map(|id| self.task_name(id.0 as usize)));
        let mut story = StepStory { action: node.label.clone(), spans: node.spans.clone(), ..StepStory::default() };
        if let (NodeKind::Rendezvous, Some(caller), Some(callee)) = (node.kind, &process, partner) {
            let text = node.label[callee.len() + 1..].to_string();
            let channel = callee.clone();
            story.messages.push(Message {
                kind: MessageKind::Rendezvous(callee),
                process: caller.clone(),
                channel,
                text,
            });
        }
        StepStory { process, ..story }
    }

    fn state_holds(&self, property: u32, state: &[Slot]) -> bool {
        !self.violates(property as usize, state)
    }

    fn movers(&self, step: Step) -> [Option<ProcessId>; 2] {
        let moves = if step.0 as usize > FINAL { &self.program.flow[step.0 as usize].moves[..] } else { &[] };
        [0, 1].map(|side| moves.get(side).map(|step| ProcessId(step.task as u32)))
    }

    fn process_name(&self, process: ProcessId, _: &[Slot]) -> String {
        self.task_name(process.0 as usize)
    }

    fn blocked(&self, state: &[Slot]) -> Vec<Blocked> {
        let flow = &self.program.flow;
        let mut scratch = Scratch::default();
        let mut blocked = Vec::<Blocked>::new();
        for task in (0..flow.tasks.len())
            .filter(|&task| self.read(Constraint::Task(task), state).is_some_and(|at| at != END as Slot))
        {
            // One statement has a node for each partner, and is blocked only if they all are.
            let mut statements = BTreeMap::<Span, Option<Blocked>>::new();
            for to in self.offered(task, state).filter(|&to| flow[to].kind != NodeKind::Test) {
                let node = &flow[to];
                let mut out = Successors::default();
                if node.may_follow(&flow[node_of(state)]) {
                    self.enter(state, to, &mut scratch, &mut out);
                }
                let is_caller = node.moves[0].task == task;
                let away = |step: &Move| !self.offered(step.task, state).any(|next| next == to);
                let reason = match node.moves.iter().find(|step| away(step)) {
                    _ if !self.passes(node, state, &mut scratch.stack) => "its guard is false".into(),
                    Some(_) if !is_caller => "no task is ready for this rendezvous".into(),
                    Some(step) => format!("it waits for `{}`", self.task_name(step.task)),
                    None => "a constraint forbids it".into(),
                };
                let span = node.spans[usize::from(!is_caller)];
                let why = Blocked { process: Some(self.task_name(task)), action: node.label.clone(), reason, span };
                statements.entry(span).or_insert(Some(why)).take_if(|_| !out.is_empty());
            }
            blocked.extend(statements.into_values().flatten());
        }
        blocked
    }

    fn unreached(&self, taken: &[Step]) -> Vec<Span> {
        let flow = &self.program.flow;
        let mut spans: BTreeSet<Span> = gather(flow.nodes().flat_map(|(_, node)| &node.spans).copied());
        taken.iter().flat_map(|step| &flow[step.0 as usize].spans).for_each(|span| _ = spans.remove(span));
        spans.into_iter().collect()
    }

    fn control_flows(&self) -> &[ControlFlow] {
        &self.program.flow.controls
    }

    fn locate(&self, state: &[Slot], out: &mut Vec<Location>) {
        out.extend((0..self.program.flow.tasks.len() as u32).filter_map(|task| {
            let place = self.read(Constraint::Task(task as usize), state)?;
            Some(Location { process: ProcessId(task), flow: task, node: (place as u32).into() })
        }));
    }
}

/// The stepper of [`Tuples`].
struct Lister {
    tuples: Rc<Tuples>,
    scratch: Scratch,
}

impl Stepper for Lister {
    fn list(&mut self, from: Option<&[Slot]>, out: &mut Successors) -> Result<Listing, Halt> {
        let tuples = &*self.tuples;
        let flow = &self.tuples.program.flow;
        match from {
            None => tuples.initial().iter().for_each(|state| out.push_state(Step(INITIAL as u64), &[], state)),
            Some(state) if node_of(state) == FINAL => {}
            Some(state) => {
                let last = &flow[node_of(state)];
                for task in 0..flow.tasks.len() {
                    // A node of several tasks is listed for the first.
                    let next = tuples.offered(task, state).filter(|&to| flow[to].moves[0].task == task);
                    for to in next.filter(|&to| flow[to].may_follow(last)) {
                        tuples.enter(state, to, &mut self.scratch, out);
                    }
                }
            }
        }
        Ok(Listing::Done)
    }
}
