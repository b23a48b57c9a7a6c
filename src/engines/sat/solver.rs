//! The SAT solver, over the gates of an and-inverter graph. A gate gets its clauses when it is first needed.
//! Work is counted in propagations, so a search pauses and gives up at the same point on every machine.

use crate::bits::{Aig, Lit};
use batsat::{Callbacks, ClauseKind, SolverInterface, lbool};
use modelmend_core::budget::{Budget, Stop};
use std::cell::Cell;
use std::rc::Rc;

pub use batsat::Lit as SatLit;

/// What a solver sets aside before it has any clause.
pub const RESERVED_BYTES: usize = 4 << 20;
/// About what a variable and a clause take in the solver.
const BYTES_PER_VARIABLE: usize = 160;
const BYTES_PER_CLAUSE: usize = 64;
const PROPAGATIONS_PER_UNIT: u64 = 6;
/// A search looks at the budget after about this many conflicts times variables.
const SLICE: u32 = 4_000_000;

/// Stops a search after some conflicts, so that its caller can look at the budget.
pub struct ConflictLimit {
    pub most: u32,
    conflicts: u32,
}

impl ConflictLimit {
    pub fn new(most: u32) -> ConflictLimit {
        ConflictLimit { most, conflicts: 0 }
    }
}

impl Callbacks for ConflictLimit {
    fn on_start(&mut self) {
        self.conflicts = 0;
    }

    fn on_new_clause(&mut self, _: &[SatLit], _: ClauseKind) {
        self.conflicts += 1;
    }

    fn stop(&self) -> bool {
        self.conflicts >= self.most
    }
}

/// The bytes that some solvers take together. They share one limit.
#[derive(Clone, Default)]
pub struct Memory(Rc<Cell<usize>>);

impl Memory {
    pub fn bytes(&self) -> usize {
        self.0.get()
    }
}

pub struct Solver {
    inner: batsat::Solver<ConflictLimit>,
    /// For each node of the graph that has clauses.
    literals: Vec<Option<SatLit>>,
    /// Work that has not been paid for, beside propagations.
    unpaid: usize,
    memory: Memory,
    /// Its part of `memory`.
    bytes: usize,
    /// What its owner holds for it, which counts as its own.
    pub other_bytes: usize,
}

impl Drop for Solver {
    fn drop(&mut self) {
        self.memory.0.update(|total| total - self.bytes);
    }
}

impl Solver {
    /// Every call must be given the same graph, which may grow.
    pub fn new(memory: &Memory) -> Solver {
        // Each slice is a new search to the solver, which would otherwise keep few of the clauses that it learns.
        let options = batsat::SolverOpts { min_learnts_lim: 10_000, ..Default::default() };
        let inner = batsat::Solver::new(options, ConflictLimit::new(0));
        let mut solver =
            Solver { inner, literals: Vec::new(), unpaid: 0, memory: memory.clone(), bytes: 0, other_bytes: 0 };
        let falsity = solver.fresh();
        solver.add(&[!falsity]);
        solver.literals.push(Some(falsity));
        solver
    }

    pub fn fresh(&mut self) -> SatLit {
        SatLit::new(self.inner.new_var_default(), true)
    }

    /// A literal that is only ever assumed, to switch clauses on.
    pub fn switch(&mut self) -> SatLit {
        SatLit::new(self.inner.new_var(lbool::FALSE, true), true)
    }

    pub fn add(&mut self, clause: &[SatLit]) {
        self.unpaid += 1;
        self.inner.add_clause_reuse(&mut clause.to_vec());
    }

    /// Counts a caller's own work, in steps of about the size of adding a clause. The next search pays for it.
    pub fn charge(&mut self, steps: usize) {
        self.unpaid += steps;
    }

    pub fn assert(&mut self, aig: &Aig, lit: Lit) {
        for conjunct in aig.conjuncts(lit) {
            let conjunct = self.encode(aig, conjunct);
            self.add(&[conjunct]);
        }
    }

    /// Adds that `lit` is true wherever `guard` is.
    pub fn imply(&mut self, aig: &Aig, guard: SatLit, lit: Lit) {
        let lit = self.encode(aig, lit);
        self.add(&[!guard, lit]);
    }

    pub fn encode_all(&mut self, aig: &Aig, lits: &[Lit]) -> Vec<SatLit> {
        lits.iter().map(|&lit| self.encode(aig, lit)).collect()
    }

    /// The solver's literal for a wire, by Tseitin's encoding.
    pub fn encode(&mut self, aig: &Aig, root: Lit) -> SatLit {
        self.literals.resize(aig.len().max(self.literals.len()), None);
        let mut todo = Vec::new();
        loop {
            if let Some(known) = self.known(root) {
                return known;
            }
            let node = todo.pop().unwrap_or(root.node());
            if self.literals[node].is_some() {
                continue;
            }
            let operands = aig.operands(node);
            match operands.iter().map(|&operand| self.known(operand)).collect::<Option<Vec<SatLit>>>() {
                Some(operands) => self.literals[node] = Some(self.define(&operands)),
                None => {
                    todo.push(node);
                    todo.extend(operands.iter().map(|operand| operand.node()));
                }
            }
        }
    }

    fn define(&mut self, operands: &[SatLit]) -> SatLit {
        let gate = self.fresh();
        match *operands {
            [a, b] => {
                self.add(&[!gate, a]);
                self.add(&[!gate, b]);
                self.add(&[gate, !a, !b]);
            }
            [condition, then, otherwise] => {
                for (is_taken, value) in [(condition, then), (!condition, otherwise)] {
                    self.add(&[!is_taken, !value, gate]);
                    self.add(&[!is_taken, value, !gate]);
                }
                // These follow from the rest, but let branches that agree settle the gate.
                if then != !otherwise {
                    self.add(&[!then, !otherwise, gate]);
                    self.add(&[then, otherwise, !gate]);
                }
            }
            _ => {}
        }
        gate
    }

    /// The literal of a wire that has been encoded.
    pub fn known(&self, lit: Lit) -> Option<SatLit> {
        let literal = (*self.literals.get(lit.node())?)?;
        Some(if lit.is_negated() { !literal } else { literal })
    }

    /// A wire's truth in the solution just found. A node that the solver does not know may be anything, so it is false.
    pub fn value(&self, lit: Lit) -> bool {
        let node = self.known(Lit::of_node(lit.node()));
        node.is_some_and(|node| self.inner.value_lit(node) == lbool::TRUE) != lit.is_negated()
    }

    /// Whether an assumption is among those that the search just made found to be contradictory.
    pub fn is_blamed(&self, assumption: SatLit) -> bool {
        self.inner.unsat_core_contains_lit(!assumption)
    }

    /// Whether the clauses and the assumptions have a solution.
    pub async fn solve(&mut self, assumptions: &[SatLit], budget: &Budget) -> Result<bool, Stop> {
        loop {
            self.weigh(budget)?;
            let variables = self.inner.num_vars();
            let before = self.inner.num_propagations();
            self.inner.cb_mut().most = (SLICE / variables).clamp(20, 400);
            let answer = self.inner.solve_limited(assumptions);
            let propagations = (self.inner.num_propagations() - before) / PROPAGATIONS_PER_UNIT;
            let copying = if answer == lbool::TRUE { variables as usize / 32 } else { 0 };
            budget.spend(1 + propagations as usize + copying + std::mem::take(&mut self.unpaid) / 2).await?;
            if answer != lbool::UNDEF {
                return Ok(answer == lbool::TRUE);
            }
        }
    }

    /// Like [`Solver::solve`], and grants each wish that fits with those granted before it. Which those are does
    /// not depend on what the solver has learnt.
    pub async fn solve_wishing(&mut self, needs: &[SatLit], wishes: &[SatLit], budget: &Budget) -> Result<bool, Stop> {
        let mut assumptions = [needs, wishes].concat();
        while !self.solve(&assumptions, budget).await? {
            let chosen = &mut assumptions[needs.len()..];
            // A wish that was turned down follows from those before it, so one of those has to go.
            let is_granted = |at: usize| chosen[at] == wishes[at];
            let Some(blamed) = (0..chosen.len()).rfind(|&at| self.is_blamed(chosen[at])) else { return Ok(false) };
            let Some(last) = (0..=blamed).rfind(|&at| is_granted(at)) else { return Ok(false) };
            chosen[last] = !wishes[last];
            chosen[last + 1..].copy_from_slice(&wishes[last + 1..]);
        }
        Ok(true)
    }

    fn weigh(&mut self, budget: &Budget) -> Result<(), Stop> {
        let variables = self.inner.num_vars() as usize;
        let clauses = self.inner.num_clauses() as usize;
        // It keeps no more than so many learnt clauses, which are several times as long as the others.
        let learnt = (self.inner.num_conflicts() as usize).min(10_000 + clauses / 2);
        let own = variables * BYTES_PER_VARIABLE + (clauses + 4 * learnt) * BYTES_PER_CLAUSE;
        let bytes = own + self.literals.len() * size_of::<Option<SatLit>>() + self.other_bytes;
        self.memory.0.update(|total| total - self.bytes + bytes);
        self.bytes = bytes;
        if self.memory.bytes() > budget.max_bytes { Err(Stop::Memory) } else { Ok(()) }
    }
}
