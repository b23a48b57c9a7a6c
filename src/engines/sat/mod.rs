//! Deciding with a SAT solver: counterexamples by bounded checking, and proofs by induction and IC3.
//! It covers invariants, LTL, and the CTL formulas that say the same as an LTL one. docs/sat.md has the details.

mod bounded;
mod fragment;
mod ic3;
mod machine;
mod monitor;
mod prover;
mod reach;
mod solver;
mod steps;
mod target;
#[cfg(test)]
mod tests;
mod unroll;

pub use solver::ConflictLimit;
pub use steps::Steps;

use crate::bits::Circuit;
use crate::check::{Caveat, CaveatKind, Extent, Finding, Outcome, Verdict};
use crate::decide::Board;
use crate::{Engine, Options, decide};
use machine::Machine;
use modelmend_core::budget::{Budget, Contender, Progress, Stop};
use modelmend_core::logic::{Formula, Problem};
use modelmend_core::model::{Halt, Trace};
use prover::{Prover, SafeDepth};
use std::cell::{Cell, RefCell};

/// The work that one property gets before the next has its turn.
const TURN: u64 = 20_000;
/// The work for which a property is left to the other engines, if they can say more about it.
const PATIENCE: u64 = 1_500_000;
/// The most properties that are worked on at once. Each has solvers of its own.
const MOST_AT_ONCE: usize = 32;

pub(crate) async fn by_sat(problem: &Problem, options: &Options, board: &Board, budget: &Budget) -> Outcome {
    let mut share = budget.clone();
    if options.engine == Engine::Auto {
        share.max_bytes /= 4;
    }
    let mut outcome = Outcome { findings: vec![Finding::default(); problem.properties.len()], ..Outcome::default() };
    let replayed = RefCell::new(Trace::default());
    match pursue(problem, options, board, &replayed, &mut outcome.extent, &share).await {
        Ok(()) => {}
        Err(Halt::Stopped(stop)) => outcome.stopped = Some(stop),
        Err(Halt::Fault(fault)) => outcome.fault = Some((*fault, replayed.take())),
    }
    let wants_survey = options.count_states || options.audit || !options.watch.is_empty();
    if options.engine == Engine::Sat && wants_survey && outcome.fault.is_none() && outcome.stopped.is_none() {
        // A solver cannot count, so the other engines do that part.
        let survey = Options { engine: Engine::Auto, only: Some(Vec::new()), ..options.clone() };
        return Box::pin(decide(problem, &survey, budget)).await;
    }
    outcome
}

/// The work on one property.
struct Pursuit<'a> {
    property: usize,
    depth: &'a SafeDepth,
    work: Option<Contender<'a, Result<Finding, Halt>>>,
    /// The work that it has had or has waited for.
    age: u64,
    starts_at: u64,
    /// A proof, which waits until the model is known to have no fault.
    proof: Option<Finding>,
}

async fn pursue(
    problem: &Problem,
    options: &Options,
    board: &Board,
    replayed: &RefCell<Trace>,
    extent: &mut Extent,
    budget: &Budget,
) -> Result<(), Halt> {
    let goal = |property: usize| &problem.properties[property].goal;
    let (open, others): (Vec<usize>, Vec<usize>) =
        board.open().into_iter().partition(|&property| prover::applies_to(problem, goal(property)));
    if options.engine == Engine::Sat {
        others.into_iter().for_each(|property| board.settle(property, out_of_scope()));
    }
    if open.is_empty() {
        return Ok(());
    }
    let circuit = Circuit::new(&problem.model, budget).await?;
    let processes = circuit.processes.len();
    let machine = Machine::new(circuit, budget).await?;
    let bytes_for_each = solver::RESERVED_BYTES + 4 * machine.circuit.aig.bytes();
    let at_once = (budget.max_bytes / bytes_for_each).clamp(1, MOST_AT_ONCE);
    let prover = &Prover { problem, options, machine, memory: Default::default(), replayed };

    let formulas = open.iter().flat_map(|&property| goal(property).formulas());
    let formulas: Vec<&Formula> = formulas.chain(problem.fairness.conditions()).collect();
    let fault_depth = Cell::new(None);
    let audit = async |budget: Budget| prover.rule_out_faults(&formulas, &fault_depth, &budget).await;
    let mut audit = Some(Contender::new(budget, audit));
    let mut is_faultless = false;

    let depths = vec![Cell::new(None); open.len()];
    let begin = |(&property, depth)| {
        let work = async move |budget: Budget| prover.decide(goal(property), depth, &budget).await;
        let waits = options.engine == Engine::Auto && prover.may_miss_caveats(goal(property), processes);
        let starts_at = if waits { PATIENCE } else { 0 };
        Pursuit { property, depth, work: Some(Contender::new(budget, work)), age: 0, starts_at, proof: None }
    };
    let mut pursuits: Vec<Pursuit> = open.iter().zip(&depths).map(begin).collect();
    let mut end = Ok(());
    while pursuits.iter().any(|pursuit| pursuit.work.is_some() || audit.is_some()) {
        match reach::turn(&mut audit, TURN).await {
            Some(Ok(answer)) => is_faultless = answer,
            Some(Err(Halt::Stopped(Stop::Memory))) => end = Err(Stop::Memory.into()),
            Some(Err(halt)) => return Err(halt),
            None => {}
        }
        let mut room = at_once;
        let mut waited = 0;
        for pursuit in &mut pursuits {
            if pursuit.age < pursuit.starts_at {
                pursuit.age += TURN;
                waited = TURN;
            } else if room > 0 && pursuit.work.is_some() && !board.is_decided(pursuit.property) {
                room -= 1;
                match reach::turn(&mut pursuit.work, TURN).await {
                    Some(Ok(finding)) if finding.verdict == Verdict::Holds => pursuit.proof = Some(finding),
                    Some(Ok(finding)) => board.settle(pursuit.property, finding),
                    Some(Err(Halt::Stopped(Stop::Memory))) => end = Err(Stop::Memory.into()),
                    Some(Err(halt)) => return Err(halt),
                    None => {}
                }
            }
            let faultless_depth = if is_faultless { Some(usize::MAX) } else { fault_depth.get() };
            board.settle(pursuit.property, pursuit.so_far(faultless_depth));
            extent.depth = pursuit.depth.get().map_or(extent.depth, |depth| depth.max(extent.depth));
        }
        pursuits.retain(|pursuit| !board.is_decided(pursuit.property));
        if options.engine == Engine::Sat {
            let bytes = prover.memory.bytes();
            budget.report(Progress { phase: "solving", depth: extent.depth, bytes, ..Progress::default() });
        }
        // Waiting gives the turn away.
        budget.spend(1 + waited as usize).await?;
    }
    end
}

impl Pursuit<'_> {
    /// What can be said, given that there is no fault within some number of steps.
    fn so_far(&mut self, faultless_depth: Option<usize>) -> Finding {
        if faultless_depth == Some(usize::MAX)
            && let Some(proof) = self.proof.take()
        {
            return proof;
        }
        let safe_depth = if self.proof.is_some() { faultless_depth } else { faultless_depth.min(self.depth.get()) };
        Finding { safe_depth, ..Finding::default() }
    }
}

fn out_of_scope() -> Finding {
    let message = "SAT decides invariants, LTL, and CTL that speaks of all runs, such as `AG (p -> AF q)`. \
                   This property needs another engine.";
    Finding { caveats: vec![Caveat::new(CaveatKind::Engine, message)], ..Finding::default() }
}
