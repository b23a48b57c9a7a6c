//! A program laid out in a state, with the tables of the processes that have existed.

use super::layout::{COUNT, Layout};
use super::program::{Action, Edge, Kind, Marks, Node, NodeId, Program};
use super::reduce::Shortcuts;
use super::syntax::ClaimKind;
use super::table::Table;
use super::{hidden, show};
use modelmend_core::model::{ControlFlow, Reduction, Slot, Step, slot_of};
use modelmend_core::sort::Order;
use modelmend_core::source::{Diagnostic, Sources, Span};
use rustc_hash::FxHashSet;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// The tests of [`Atom::State`](modelmend_core::model::Atom::State).
pub const VALID_END: u32 = 0;
pub const ACCEPTING: u32 = 1;
pub const PROGRESSING: u32 = 2;
/// Whether `xr` and `xs` are respected.
pub const EXCLUSIVE: u32 = 3;
/// True of every step, and so false only where a run has ended.
pub const MOVING: u32 = 4;

/// Set on a step that passes an accept label inside an atomic sequence.
pub const ACCEPTS_MIDWAY: u64 = 1 << 61;

/// A program that is ready to run.
pub struct System {
    pub program: Program,
    pub layout: Layout,
    pub sources: Sources,
    /// By pid and kind. Each is compiled when such a process first exists.
    tables: Vec<OnceCell<Box<Table>>>,
    /// The `trace` or `notrace` claim, and the node of its closing brace.
    pub events: Option<(ClaimKind, Table)>,
    pub retired: NodeId,
    /// By slot, the hidden variables that no successor keeps.
    pub scratch: Vec<bool>,
    /// Of each node, whether it offers a receive.
    pub receives: Vec<bool>,
    /// As [`Settings::compile`](crate::Settings::compile).
    pub compile: Option<bool>,
    /// Of each node.
    pub names: Vec<Rc<str>>,
    pub flows: OnceCell<Vec<ControlFlow>>,
    /// Those of the last reduction that was asked for. Each search makes several steppers with the same.
    shortcuts: RefCell<Option<(Reduction, Option<Rc<Shortcuts>>)>>,
}

/// A process that exists in some state.
#[derive(Clone, Copy)]
pub struct Process<'a> {
    pub pid: usize,
    pub node: &'a Node,
    pub table: &'a Table,
}

impl System {
    pub fn new(
        mut program: Program,
        sources: &Sources,
        compile: Option<bool>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<System, Diagnostic> {
        let layout = Layout::new(&program)?;
        let watcher =
            program.event_claim().map(|claim| (claim.claim, program.nodes[claim.nodes.start].kind, claim.span));
        let retired = program.nodes.len();
        if let Some((_, kind, span)) = watcher {
            program.nodes.push(Node { kind, span, marks: Marks { end: true, ..Marks::default() }, ..Node::default() });
        }
        let is_receive = |&edge: &usize| matches!(program.edges[edge].action, Action::Receive { .. });
        Ok(System {
            tables: (0..layout.frames.len() * program.proctypes.len()).map(|_| OnceCell::new()).collect(),
            events: watcher
                .and_then(|(claim, kind, _)| Some((claim?, Table::new(&program, &layout, Some(kind), None)))),
            retired,
            scratch: hidden::scratch_slots(&program, warnings),
            receives: program.nodes.iter().map(|node| node.edges.iter().any(is_receive)).collect(),
            compile,
            shortcuts: RefCell::default(),
            names: show::node_names(&program, sources),
            flows: OnceCell::new(),
            sources: sources.clone(),
            program,
            layout,
        })
    }

    /// `None` if the reduction allows none.
    pub fn shortcuts(&self, reduction: &Reduction) -> Option<Rc<Shortcuts>> {
        let last = self.shortcuts.take().filter(|(last, _)| last == reduction);
        let shortcuts = last.map_or_else(|| Shortcuts::new(self, reduction).map(Rc::new), |(_, known)| known);
        self.shortcuts.replace(Some((reduction.clone(), shortcuts.clone())));
        shortcuts
    }

    #[inline]
    pub fn table(&self, pid: usize, kind: Kind) -> &Table {
        let compile = || Box::new(Table::new(&self.program, &self.layout, Some(kind), Some(pid)));
        self.tables[kind * self.layout.frames.len() + pid].get_or_init(compile)
    }

    /// The pid, kind and table of each process that has existed in any search so far.
    pub fn tables(&self) -> impl Iterator<Item = (usize, Kind, &Table)> {
        let pids = self.layout.frames.len();
        self.tables.iter().enumerate().filter_map(move |(at, table)| Some((at % pids, at / pids, &**table.get()?)))
    }

    /// The statements among `edges` that none of these processes has run. One that failed counts if a step did.
    pub fn unrun<'a>(&self, edges: &[Edge], tables: impl Iterator<Item = &'a Table>, taken: &[Step]) -> Vec<Span> {
        let program = &self.program;
        let any_fails = taken.iter().any(|step| step.fails());
        let run = tables.flat_map(|table| table.transitions.iter().zip(&program.edges[table.first_edge..]));
        // One piece of text may stand for several statements, as in an inline.
        let mut seen: FxHashSet<Span> =
            run.filter(|(it, _)| it.passed.get() || any_fails && it.failed.get()).map(|(_, edge)| edge.span).collect();
        let written = edges.iter().filter(|edge| {
            let is_implied = matches!(edge.action, Action::Exit) || edge.text.as_deref() == Some("");
            !is_implied && program.proctypes[edge.kind].claim.is_none()
        });
        let mut spans: Vec<Span> = written.map(|edge| edge.span).filter(|span| seen.insert(*span)).collect();
        spans.order_by_key(|span| (span.file, span.start));
        spans
    }

    #[inline]
    pub fn process(&self, pid: usize, state: &[Slot]) -> Option<Process<'_>> {
        let place = slot_of(state, self.layout.frames.get(pid)?.place) as usize;
        if place == 0 {
            return None;
        }
        let node = self.program.nodes.get(place)?;
        Some(Process { pid, node, table: self.table(pid, node.kind) })
    }

    /// Each process, with the node that it is at.
    pub fn places<'a>(&'a self, state: &'a [Slot]) -> impl Iterator<Item = (usize, NodeId)> + 'a {
        let frames = self.layout.frames.iter().take(slot_of(state, COUNT) as usize);
        frames.map(|frame| slot_of(state, frame.place) as NodeId).enumerate().filter(|(_, node)| *node != 0)
    }
}
