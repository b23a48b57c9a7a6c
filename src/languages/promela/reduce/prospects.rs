//! What a process may still do from the node that it is at: the channels and elements that it may use, and how.

use super::Shortcuts;
use super::accesses::{Access, Footprint, Mode};
use crate::promela::lower::Lowering;
use crate::promela::program::{Action, End, Index, Kind, NodeId, Place, Program, Term, VariableId};
use crate::promela::system::System;
use modelmend_core::model::{Bytecode, ExprId, Exprs, Slot};
use rustc_hash::{FxHashMap, FxHashSet};

/// An access that is to come.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Intent {
    pub mode: Mode,
    /// The array, unless it is on a channel.
    pub array: Option<VariableId>,
    /// The number of its channel or its slot, if that cannot change any more.
    pub target: Option<ExprId>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// It is made at a candidate node, once or in a loop.
    Candidate {
        repeats: bool,
    },
    /// It is declared by `xr` or `xs`.
    Claim,
    Other,
}

/// The intents of a process, and of all that it may start. Many nodes have the same.
pub struct Prospect {
    pub intents: Vec<Intent>,
    /// Those of the processes to come.
    pub offspring: Vec<Intent>,
    /// The process's own slots on which the targets depend.
    pub slots: Vec<u32>,
    /// The targets that are known, in the order of the intents and then of the offspring's.
    code: Bytecode,
}

impl Prospect {
    /// Each intent and then each of the offspring's, with its target where that is known.
    pub fn targets(&mut self, state: &[Slot]) -> impl Iterator<Item = (Intent, Option<Slot>)> {
        let mut roots = 0..;
        let code = &mut self.code;
        self.intents.iter().chain(&self.offspring).map(move |&intent| {
            let root = intent.target.and_then(|_| roots.next());
            (intent, root.and_then(|root| code.eval(root, state).ok()).map(|value| value as Slot))
        })
    }
}

/// A process at a node.
#[derive(Clone)]
pub struct Position {
    /// An index into [`Prospects::list`].
    pub prospect: u32,
    /// At a candidate node, which of the prospect's intents are the node's own accesses.
    pub present: Option<Vec<usize>>,
}

/// A process's pid and kind, its intents, and its offspring's.
type Key = ((usize, Kind), Vec<Intent>, Vec<Intent>);

/// Each is worked out when a search first needs it.
#[derive(Default)]
pub struct Prospects {
    pub list: Vec<Prospect>,
    numbers: FxHashMap<Key, u32>,
    /// By pid and node.
    positions: Vec<Vec<Option<Position>>>,
    exprs: Exprs,
    targets: Targets,
}

/// The target of each access that has been lowered, by its pid, its indices, its field, and whether it is on a channel.
/// Lowering an index twice gives two expressions, since each has a fault of its own.
type Targets = FxHashMap<(Option<usize>, *const Index, usize, bool), ExprId>;

impl Prospects {
    #[inline]
    pub fn position(&mut self, system: &System, shortcuts: &Shortcuts, pid: usize, node: NodeId) -> &Position {
        if self.positions.len() <= pid {
            self.positions.resize(pid + 1, vec![None; system.program.nodes.len()]);
        }
        let Prospects { list, numbers, positions, exprs, targets } = self;
        positions[pid][node].get_or_insert_with(|| {
            let mut survey =
                Survey { system, shortcuts, exprs, targets, pid: Some(pid), changing: FxHashSet::default() };
            let (intents, started) = survey.ahead_of(node);
            let own = survey.at(node);
            let own = own.iter().filter(|intent| intent.role != Role::Other);
            let present = own.map(|own| intents.iter().position(|intent| intent == own)).collect();
            let offspring = survey.offspring(started);
            let process = (pid, system.program.nodes[node].kind);
            let prospect =
                *numbers.entry((process, intents, offspring)).or_insert_with_key(|(_, intents, offspring)| {
                    let roots: Vec<ExprId> =
                        intents.iter().chain(offspring).filter_map(|intent| intent.target).collect();
                    let frame = system.layout.frames[pid];
                    let slots = exprs.reads(&roots).into_iter().filter(|slot| (frame.place..frame.end).contains(slot));
                    let code = Bytecode::new(exprs, &roots);
                    list.push(Prospect {
                        intents: intents.clone(),
                        offspring: offspring.clone(),
                        slots: slots.collect(),
                        code,
                    });
                    list.len() as u32 - 1
                });
            Position { prospect, present }
        })
    }
}

/// Collects the intents of one process.
struct Survey<'a> {
    system: &'a System,
    shortcuts: &'a Shortcuts,
    exprs: &'a mut Exprs,
    targets: &'a mut Targets,
    /// `None` for a process that does not exist yet, so that nothing is known of its locals.
    pid: Option<usize>,
    /// The variables that it may still write.
    changing: FxHashSet<VariableId>,
}

impl Survey<'_> {
    /// The distinct intents from a node on, and the kinds of process that may be started.
    fn ahead_of(&mut self, start: NodeId) -> (Vec<Intent>, Vec<Kind>) {
        let program = &self.system.program;
        let nodes = reachable(program, start);
        let mut started = Vec::new();
        for edge in nodes.iter().flat_map(|&node| &program.nodes[node].edges).map(|&edge| &program.edges[edge]) {
            self.changing.extend(edge.action.targets().iter().map(|place| place.variable));
            if let Action::Run { kind, .. } = edge.action {
                started.push(kind);
            }
        }
        let mut intents: Vec<Intent> = nodes.into_iter().flat_map(|node| self.at(node)).collect();
        let proctype = &program.proctypes[program.nodes[start].kind];
        for footprint in proctype.side_terms().map(Footprint::of_term) {
            intents.extend(footprint.accesses.iter().map(|access| self.intent(access, Role::Other)));
        }
        for claim in proctype.exclusive.iter().filter(|claim| claim.is_fixed(program)) {
            let mode = if claim.end == End::Sending { Mode::Send } else { Mode::Receive };
            intents.push(self.intent(&Access { place: claim.channel.clone(), mode }, Role::Claim));
        }
        (distinct(intents), started)
    }

    /// The intents of one node's statements.
    fn at(&mut self, node: NodeId) -> Vec<Intent> {
        let program = &self.system.program;
        let shortcuts = self.shortcuts;
        let mut intents = Vec::new();
        for &edge in &program.nodes[node].edges {
            let role = match shortcuts.is_candidate[node] {
                true => Role::Candidate { repeats: shortcuts.loops.returns(node, program.edges[edge].to) },
                false => Role::Other,
            };
            for access in &shortcuts.footprints[edge].accesses {
                let intent = self.intent(access, role);
                intents.push(intent);
                if shortcuts.heeds_blocks[node] && access.mode.is_on_channel() {
                    intents.push(Intent { mode: Mode::Inspect, role: Role::Other, ..intent });
                }
            }
        }
        intents
    }

    /// The intents of these kinds of process, and of all that they may start in turn.
    fn offspring(&mut self, mut todo: Vec<Kind>) -> Vec<Intent> {
        self.pid = None;
        let mut seen = FxHashSet::default();
        let mut intents = Vec::new();
        while let Some(kind) = todo.pop() {
            if seen.insert(kind) {
                let (own, started) = self.ahead_of(self.system.program.proctypes[kind].nodes.start);
                intents.extend(own.into_iter().map(|intent| Intent { role: Role::Other, ..intent }));
                todo.extend(started);
            }
        }
        distinct(intents)
    }

    fn intent(&mut self, Access { place, mode }: &Access, role: Role) -> Intent {
        let is_known = self.has_fixed_address(place) && (!mode.is_on_channel() || self.is_constant(place.variable));
        let mut lowering = Lowering::new(&self.system.program, &self.system.layout, self.exprs, self.pid);
        let mut lower = || match mode.is_on_channel() {
            true => lowering.term(&Term::Read(place.clone())).id,
            false => lowering.address(place),
        };
        let target = match place.indices.first() {
            _ if !is_known => None,
            Some(index) => {
                Some(*self.targets.entry((self.pid, index, place.offset, mode.is_on_channel())).or_insert_with(lower))
            }
            None => Some(lower()),
        };
        Intent { mode: *mode, array: (!mode.is_on_channel()).then_some(place.variable), target, role }
    }

    fn has_fixed_address(&self, place: &Place) -> bool {
        place.indices.iter().flat_map(|index| index.term.parts()).all(|part| match part {
            Term::Read(place) => self.is_constant(place.variable),
            Term::Pid => self.pid.is_some(),
            _ => !part.looks_around(),
        })
    }

    fn is_constant(&self, id: VariableId) -> bool {
        let variable = &self.system.program.variables[id];
        match variable.owner {
            Some(_) => self.pid.is_some() && !self.changing.contains(&id),
            None => !variable.is_written,
        }
    }
}

/// In the order of their numbers, so that all nodes of a loop give the same list.
fn reachable(program: &Program, start: NodeId) -> Vec<NodeId> {
    let mut seen = FxHashSet::from_iter([start]);
    let mut todo = vec![start];
    while let Some(node) = todo.pop() {
        todo.extend(program.nodes[node].edges.iter().map(|&edge| program.edges[edge].to).filter(|&to| seen.insert(to)));
    }
    program.proctypes[program.nodes[start].kind].nodes.clone().filter(|node| seen.contains(node)).collect()
}

fn distinct(mut intents: Vec<Intent>) -> Vec<Intent> {
    let mut seen = FxHashSet::default();
    intents.retain(|intent| seen.insert(*intent));
    intents
}
