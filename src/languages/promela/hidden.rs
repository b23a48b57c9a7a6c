//! `hidden` variables. SPIN leaves them out of its states, and so merges states that may behave differently.
//! Here one is left out only where no step relies on what an earlier step put in it.

use super::constant::apply;
use super::layout::GLOBALS;
use super::program::{Action, Choice, Edge, Hold, NodeId, Place, Program, Term, VariableId};
use super::reduce::may_fault;
use modelmend_core::sort::Order;
use modelmend_core::source::{Code, Diagnostic};
use rustc_hash::FxHashSet;

/// The words that the analysis of one variable may take. After that the variable stays in the state.
const MOST_WORK: usize = 1 << 22;

/// Of each slot up to the last that is left out, whether it is. Such a slot starts every step as it was at first.
pub fn scratch_slots(program: &Program, warnings: &mut Vec<Diagnostic>) -> Vec<bool> {
    let mut slots = Vec::new();
    for (id, variable) in program.variables.iter().enumerate().filter(|(_, it)| it.is_hidden && it.is_written) {
        if variable.owner.is_none() && !variable.is_watched && !is_carried(program, id) {
            slots.resize(GLOBALS as usize + variable.cells.start, false);
            slots.resize(GLOBALS as usize + variable.cells.end, true);
        } else {
            let message = format!(
                "`{}` is hidden, but its value may matter between steps. It stays in the state, so SPIN may count fewer \
                 states, and miss some.",
                variable.name
            );
            warnings.push(Diagnostic::warning(Code::Hidden, variable.span, message));
        }
    }
    slots
}

/// Whether some step may read a cell of the variable before it has written to it.
fn is_carried(program: &Program, id: VariableId) -> bool {
    let mentions = |term: &Term| term.places().iter().any(|place| place.variable == id);
    let cells = program.proctypes.iter().flat_map(|it| &it.locals.cells).filter_map(|cell| cell.initial.as_deref());
    if program.proctypes.iter().filter_map(|it| Some(&it.provided.as_ref()?.0)).chain(cells).any(mentions) {
        return true;
    }
    let mut todo: Vec<Point> =
        resting_places(program).into_iter().map(|node| Point { node, id, ..Point::default() }).collect();
    let mut seen = FxHashSet::default();
    let mut work = 0;
    while let Some(point) = todo.pop() {
        let mut edges = Vec::new();
        point.offer(program, &program.nodes[point.node].choice, &mut edges);
        for edge in edges {
            let Some(next) = point.after(program, edge) else { return true };
            let is_filled = next.fresh.len() == program.variables[id].cells.len();
            work += 8 + next.fresh.len() + 3 * next.known.len();
            if work > MOST_WORK {
                return true;
            } else if edge.hold != Hold::No && !is_filled && seen.insert(next.clone()) {
                todo.push(next);
            }
        }
    }
    false
}

/// What is certain partway through a step. Constants are followed, so that a loop is seen to fill an array.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Point {
    node: NodeId,
    /// The hidden variable, and in order those of its cells whose values were made in this step.
    id: VariableId,
    fresh: Vec<usize>,
    /// Variables, offsets and their values.
    known: Vec<(VariableId, usize, i32)>,
}

impl Point {
    /// Adds the edges that may be taken, and says whether one surely can be.
    fn offer<'a>(&self, program: &'a Program, choice: &Choice, edges: &mut Vec<&'a Edge>) -> bool {
        match choice {
            Choice::Edge(edge) => {
                let edge = &program.edges[*edge];
                let guard = if let Action::Condition(guard) = &edge.action { self.value(guard) } else { None };
                edges.extend((guard != Some(0)).then_some(edge));
                guard.is_some_and(|value| value != 0)
            }
            Choice::Any(parts) => parts.iter().filter(|part| self.offer(program, part, edges)).count() > 0,
            Choice::First(parts) => parts.iter().any(|part| self.offer(program, part, edges)),
        }
    }

    /// `None` if the edge may rely on a value from an earlier step.
    fn after(&self, program: &Program, edge: &Edge) -> Option<Point> {
        let targets = edge.action.targets();
        let mut next = Point { node: edge.to, ..self.clone() };
        next.known.retain(|known| targets.iter().all(|target| target.variable != known.0));
        // The indices in a receive may see its earlier fields.
        let before = if matches!(edge.action, Action::Assign(..)) { self } else { &next.clone() };
        let is_stale = |place: &&Place| {
            let is_fresh = before.cell(place).is_some_and(|cell| self.fresh.contains(&cell));
            place.variable == self.id && !is_fresh
        };
        // A value that is only printed, or only feeds itself, decides nothing unless it can cause a fault.
        let mut deciding = Vec::new();
        match &edge.action {
            Action::Print(_, values) => values.iter().for_each(|value| _ = may_fault(value, &mut deciding)),
            Action::Assign(target, value) if target.variable == self.id => {
                deciding.extend(&target.places()[1..]);
                may_fault(value, &mut deciding);
            }
            action => deciding = action.reads(),
        }
        if deciding.iter().any(is_stale) {
            return None;
        }
        let passes_on_stale = edge.action.reads().iter().any(is_stale);
        for target in targets.into_iter().filter(|target| target.variable == self.id) {
            let cell = before.cell(target);
            if passes_on_stale {
                next.fresh.retain(|&fresh| cell.is_some_and(|cell| cell != fresh));
            } else if let Some(cell) = cell
                && let Err(at) = next.fresh.binary_search(&cell)
            {
                next.fresh.insert(at, cell);
            }
        }
        if let Action::Assign(target, value) = &edge.action
            && program.variables[self.id].cells.len() > 1
            && target.variable != self.id
            && let (Some(cell), Some(value)) = (self.cell(target), self.value(value))
        {
            next.known.push((target.variable, cell, target.scalar.cut(value)));
        }
        Some(next)
    }

    /// The offset of a place in its variable.
    fn cell(&self, place: &Place) -> Option<usize> {
        place.indices.iter().try_fold(place.offset, |offset, index| {
            let at = self.value(&index.term).filter(|&at| (at as u32) < index.length)?;
            Some(offset + at as usize * index.stride as usize)
        })
    }

    fn value(&self, term: &Term) -> Option<i32> {
        match term {
            Term::Number(value) => Some(*value),
            Term::Read(place) => {
                let cell = self.cell(place)?;
                self.known.iter().find(|known| (known.0, known.1) == (place.variable, cell)).map(|known| known.2)
            }
            Term::Chain(first, links) => (links.iter())
                .try_fold(self.value(first)?, |left, (operator, _, right)| apply(*operator, left, self.value(right)?)),
            _ => None,
        }
    }
}

/// The nodes at which a step may begin.
fn resting_places(program: &Program) -> Vec<NodeId> {
    let can_be_stopped = |node: NodeId| {
        let node = &program.nodes[node];
        program.uses.priorities || program.proctypes[node.kind].provided.is_some() || may_block(program, &node.choice)
    };
    let rests = |edge: &&Edge| match edge.hold {
        Hold::No => true,
        Hold::Atomic => matches!(edge.action, Action::Send { .. }) || can_be_stopped(edge.to),
        Hold::DStep => false,
    };
    let starts = program.proctypes.iter().map(|proctype| proctype.nodes.start);
    let mut nodes: Vec<NodeId> = program.edges.iter().filter(rests).map(|edge| edge.to).chain(starts).collect();
    nodes.order();
    nodes.dedup();
    nodes
}

fn may_block(program: &Program, choice: &Choice) -> bool {
    match choice {
        Choice::Edge(edge) => program.edges[*edge].action.may_block(),
        Choice::Any(parts) | Choice::First(parts) => parts.iter().all(|part| may_block(program, part)),
    }
}
