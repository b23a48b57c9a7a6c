//! The update problem as clauses. Each term has a literal at each node, which implies that the term is true there.
//! Nodes are encoded one at a time. One that is not yet encoded may claim anything, so until all are the clauses
//! are a relaxation, and their optimum is the true one as soon as the checker accepts it.

mod graph;
mod lazy;
pub mod values;

use super::sat::{Cut, Levels, Lit, Sat};
use super::task::{Demands, Task};
use super::terms::{Duty, FALSE, TRUE, Term, TermId};
use super::{Edit, EditKind};
use graph::Exits;
use modelmend_core::budget::{Budget, Stop};
use modelmend_core::logic::Evaluator;
use modelmend_core::logic::constraint::Freeze;
use modelmend_core::model::ProcessId;
use modelmend_core::sort::{Order, gather};
use rustc_hash::FxHashMap;
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use values::{Editable, Place, Values};

pub struct Encoding<'a> {
    task: &'a Task<'a>,
    terms: &'a [Term],
    freezes: &'a [&'a Freeze],
    kinds: &'a [EditKind],
    pub sat: Sat,
    pub levels: Levels,
    /// Every edit that has a literal so far.
    pub edits: Vec<(Edit, Lit)>,
    evaluator: Evaluator,
    values: Values<'a>,
    editables: Rc<[Editable]>,
    /// The processes that weak fairness is about.
    processes: Vec<ProcessId>,
    /// For each node that is encoded, the fresh ones included.
    exits: Vec<Option<Rc<Exits>>>,
    removals: FxHashMap<usize, Lit>,
    claims: FxHashMap<(TermId, usize), Lit>,
    /// The claims that have no clauses yet: for each node that is not encoded, and then those that are due.
    deferred: Vec<Vec<TermId>>,
    due: Vec<(TermId, usize)>,
    /// Each waiting duty and node at which it may be unmet, with the literal that says so.
    waiting: Vec<(TermId, usize, Lit)>,
    waiting_at: FxHashMap<(TermId, usize), usize>,
    /// The moves between those: from which, along which of its node's arcs, to what term, and when.
    moves: Vec<(usize, usize, TermId, Lit)>,
    pub encoded: usize,
}

impl<'a> Encoding<'a> {
    /// An encoding of the updates that add exactly `fresh` states. No node is encoded yet.
    pub fn new(task: &'a Task, demands: &'a Demands, kinds: &'a [EditKind], fresh: usize) -> Result<Encoding<'a>, Cut> {
        let model = &task.problem.model;
        let structure = task.structure;
        let values = Values::new(model, task.constraints.next_offset);
        let mut editables = values.editables(demands.terms.conditions().chain(demands.also_read.iter().copied()));
        let freezes = |freeze: &&Freeze, index| matches!(freeze, Freeze::Variables(list) if list.contains(&index));
        let sets = kinds.contains(&EditKind::Set);
        editables.retain(|editable| sets && !demands.freezes.iter().any(|freeze| freezes(freeze, editable.variable)));
        let steps = structure.steps().into_iter().chain(structure.nodes.iter().flat_map(|node| node.omitted.clone()));
        let movers = steps.filter(|_| task.problem.fairness.weak).flat_map(|step| model.system.movers(step));
        let count = structure.nodes.len() + fresh;
        let mut encoding = Encoding {
            task,
            terms: &demands.terms.list,
            freezes: &demands.freezes,
            kinds,
            sat: Sat::new(),
            levels: Levels::default(),
            edits: Vec::new(),
            evaluator: Evaluator::default(),
            values,
            editables: editables.into(),
            processes: gather::<_, BTreeSet<_>>(movers.flatten()).into_iter().collect(),
            exits: vec![None; count],
            removals: FxHashMap::default(),
            claims: FxHashMap::default(),
            deferred: vec![Vec::new(); count],
            due: Vec::new(),
            waiting: Vec::new(),
            waiting_at: FxHashMap::default(),
            moves: Vec::new(),
            encoded: 0,
        };
        (structure.nodes.len()..count).for_each(|state| encoding.furnish(state));
        for &root in &structure.roots {
            let claim = encoding.claim(demands.at_each_root, root)?;
            encoding.sat.add([claim]);
        }
        for &term in &demands.at_some_root {
            let claims = structure.roots.iter().map(|&root| encoding.claim(term, root));
            let claims = claims.collect::<Result<Vec<Lit>, Cut>>()?;
            encoding.sat.add(claims);
        }
        Ok(encoding)
    }

    /// Whether every value that might help can be set.
    pub fn is_exact(&self) -> bool {
        self.editables.iter().all(|editable| editable.is_exact)
    }

    /// The number of nodes, the fresh ones included.
    pub fn nodes(&self) -> usize {
        self.exits.len()
    }

    /// Encodes these nodes, and then the nearest ones that follow them until `least` are encoded in all.
    pub async fn expand(&mut self, seeds: &[usize], least: usize, budget: &Budget) -> Result<(), Cut> {
        let mut queue = VecDeque::from(seeds.to_vec());
        let mut seen = vec![false; self.nodes()];
        for taken in 0.. {
            let Some(node) = queue.pop_front().filter(|_| taken < seeds.len() || self.encoded < least) else { break };
            if std::mem::replace(&mut seen[node], true) {
                continue;
            }
            if self.exits[node].is_none() {
                self.encode(node, budget).await?;
            }
            queue.extend(
                self.exits[node].iter().flat_map(|exits| &exits.arcs).map(|arc| arc.to).filter(|&to| !seen[to]),
            );
        }
        self.levels.doubt();
        self.settle(budget).await
    }

    async fn encode(&mut self, node: usize, budget: &Budget) -> Result<(), Cut> {
        self.furnish(node);
        self.exits[node] = Some(Rc::new(self.connect(node)?));
        self.encoded += 1;
        self.due.extend(std::mem::take(&mut self.deferred[node]).into_iter().map(|term| (term, node)));
        for term in self.terms {
            if let Term::Path(path) = term {
                self.claim(path.hold, node)?;
                self.claim(path.goal, node)?;
            }
        }
        self.settle(budget).await
    }

    /// Writes the clauses of the claims that are due. It can be taken up again after a cut.
    pub async fn settle(&mut self, budget: &Budget) -> Result<(), Cut> {
        loop {
            budget.spend(8).await?;
            if self.sat.bytes() > budget.max_bytes / 2 {
                return Err(Stop::Memory.into());
            } else if self.sat.allowance() == 0 {
                return Err(Cut::Effort);
            }
            let Some(&(term, node)) = self.due.last() else { return Ok(()) };
            let place = self.due.len() - 1;
            self.define(term, node)?;
            self.due.swap_remove(place);
        }
    }

    /// A literal that implies the term. For a condition on an encoded node it is equivalent to it.
    fn claim(&mut self, term: TermId, node: usize) -> Result<Lit, Cut> {
        if term == FALSE || term == TRUE {
            return Ok(self.sat.constant(term == TRUE));
        } else if let Some(&known) = self.claims.get(&(term, node)) {
            return Ok(known);
        }
        let is_encoded = self.exits[node].is_some();
        let exact = if is_encoded { self.equivalent(term, node)? } else { None };
        let lit = exact.unwrap_or_else(|| {
            if is_encoded {
                self.due.push((term, node))
            } else {
                self.deferred[node].push(term)
            }
            self.sat.fresh()
        });
        self.claims.insert((term, node), lit);
        Ok(lit)
    }

    fn equivalent(&mut self, term: TermId, node: usize) -> Result<Option<Lit>, Cut> {
        Ok(Some(match &self.terms[term] {
            Term::Holds(condition) => self.values.condition(&mut self.sat, condition, Place::node(node))?,
            Term::Where(nodes) => self.sat.constant(nodes[node.min(nodes.len() - 1)]),
            Term::Takes(guard) => {
                let mut taken = Vec::new();
                for arc in self.exits[node].clone().iter().flat_map(|exits| &exits.arcs).filter(|arc| !arc.repeats) {
                    let passes = self.passes(guard, arc.place(node))?;
                    taken.push(self.sat.and([arc.present, passes]));
                }
                self.sat.or(taken)
            }
            _ => return Ok(None),
        }))
    }

    fn define(&mut self, term: TermId, node: usize) -> Result<(), Cut> {
        let claim = self.claims[&(term, node)];
        if let Some(exact) = self.equivalent(term, node)? {
            self.sat.add([!claim, exact]);
            self.sat.add([claim, !exact]);
        }
        match &self.terms[term] {
            Term::All(operands) | Term::Any(operands) => {
                let lits = operands.iter().map(|&operand| self.claim(operand, node));
                let lits = lits.collect::<Result<Vec<Lit>, Cut>>()?;
                match self.terms[term] {
                    Term::All(_) => lits.into_iter().for_each(|lit| self.sat.add([!claim, lit])),
                    _ => self.sat.add(lits.into_iter().chain([!claim])),
                }
            }
            Term::Duty(duty) => self.oblige(term, duty, node, claim)?,
            _ => {}
        }
        Ok(())
    }

    fn oblige(&mut self, term: TermId, duty: &Duty, node: usize, claim: Lit) -> Result<(), Cut> {
        let Some(exits) = self.exits[node].clone() else { return Ok(()) };
        let unless = self.claim(duty.unless, node)?;
        let now = self.claim(duty.now, node)?;
        let unmet = self.sat.and([claim, !unless]);
        self.sat.add([!unmet, now]);
        if let Some(at_end) = duty.at_end {
            let may_end = self.claim(at_end, node)?;
            self.sat.add([!unmet, !exits.is_dead_end, may_end]);
        }
        if let Some(wait) = duty.waits {
            self.claim(wait.counts, node)?;
            self.waiting_at.insert((term, node), self.waiting.len());
            self.waiting.push((term, node, unmet));
        }
        for (index, arc) in exits.arcs.iter().enumerate().filter(|(_, arc)| !arc.repeats || duty.at_end.is_none()) {
            for (guard, next) in &duty.moves {
                let passes = self.passes(guard, arc.place(node))?;
                if passes == self.sat.constant(false) {
                    continue;
                }
                let then = self.claim(*next, arc.to)?;
                self.sat.add([!unmet, !arc.present, !passes, then]);
                if duty.waits.is_some() && matches!(self.terms[*next], Term::Duty(Duty { waits: Some(_), .. })) {
                    self.moves.push((self.waiting.len() - 1, index, *next, passes));
                }
            }
        }
        Ok(())
    }

    /// The edits of the last solution.
    pub fn chosen(&self) -> Vec<(Edit, Lit)> {
        let mut chosen: Vec<(Edit, Lit)> = self.edits.iter().copied().filter(|&(_, lit)| self.sat.value(lit)).collect();
        chosen.order_by_key(|&(edit, _)| edit);
        chosen
    }
}
