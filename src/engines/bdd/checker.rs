//! One check by BDDs: the reachable states, then each verdict, then the caveats and witnesses.

use super::caveats::Qualifier;
use super::ctl::Ctl;
use super::diagram::Bdd;
use super::ltl::Paths;
use super::partition::Direction;
use super::relation::Rings;
use super::system::System;
use crate::check::{Finding, Outcome, Verdict, caveats};
use crate::decide::Board;
use crate::{Engine, Options};
use modelmend_core::budget::{Budget, Progress, Stop};
use modelmend_core::logic::{Formula, Goal, Problem};
use modelmend_core::model::{Endings, Halt, Trace};
use modelmend_core::sort::Order;
use std::task::Poll;

/// Listing may yet be the first to finish a model of up to this many states, though BDDs have found them all.
const FEW_STATES: f64 = 1e6;

pub struct Checker<'a> {
    pub problem: &'a Problem,
    pub options: &'a Options,
    pub board: &'a Board,
    pub budget: &'a Budget,
    /// Those of the wanted properties, and the watched conditions.
    pub formulas: Vec<&'a Formula>,
    pub progress: Progress,
    pub way_to_fault: Trace,
    pub outcome: Outcome,
}

/// The BDD engine, for a model that can be made a circuit.
pub async fn by_bdds(problem: &Problem, options: &Options, board: &Board, budget: &Budget) -> Outcome {
    let asked = board.open().into_iter().flat_map(|property| problem.properties[property].goal.formulas());
    let mut checker = Checker {
        problem,
        options,
        board,
        budget,
        formulas: asked.chain(&options.watch).collect(),
        progress: Progress::default(),
        way_to_fault: Trace::default(),
        outcome: Outcome {
            findings: vec![Finding::default(); problem.properties.len()],
            reached: vec![false; options.watch.len()],
            ..Outcome::default()
        },
    };
    let end = checker.run().await;
    let mut outcome = checker.outcome;
    match end {
        Ok(()) => {}
        Err(Halt::Stopped(stop)) => outcome.stopped = Some(stop),
        Err(Halt::Fault(fault)) => outcome.fault = Some((*fault, checker.way_to_fault)),
    }
    if options.caveats {
        caveats::add_general(problem, None, &mut outcome);
    }
    outcome
}

/// Drops the work if it is found, after any pause, to be no longer needed.
pub async fn unless<T>(is_needless: &dyn Fn() -> bool, work: impl Future<Output = T>) -> Option<T> {
    let mut work = std::pin::pin!(work);
    std::future::poll_fn(
        |context| if is_needless() { Poll::Ready(None) } else { work.as_mut().poll(context).map(Some) },
    )
    .await
}

impl Checker<'_> {
    pub fn post(&mut self, property: usize, finding: Finding) {
        self.board.settle(property, finding.clone());
        self.outcome.findings[property] = finding;
    }

    async fn run(&mut self) -> Result<(), Halt> {
        let problem = self.problem;
        let mut system = System::new(&problem.model, &problem.fairness, &self.formulas, self.budget).await?;
        let mut rings = Rings::new(Direction::Forward, &system.initial, &Bdd::TRUE);
        let mut end = Ok(());
        if let Some(reachable) = self.explore(&system, &mut rings).await? {
            if self.board.is_long_shot(Engine::Bdd) {
                // The model is long and thin, and now known to be small enough to list.
                self.board.set_favourite(Engine::Explicit);
            } else if self.outcome.extent.state_count() > FEW_STATES {
                self.board.set_favourite(Engine::Bdd);
            }
            system.relation = system.relation.within(reachable).await?;
            end = self.judge(&system, &mut rings).await;
        }
        self.outcome.extent.store_bytes = system.manager.bytes();
        end
    }

    /// Does all that takes the whole set of reachable states.
    async fn judge(&mut self, system: &System, rings: &mut Rings) -> Result<(), Halt> {
        let options = self.options;
        let board = self.board;
        self.survey(system, rings).await?;
        // The counterexamples that follow need not be the shortest, so they say nothing about a depth.
        if options.max_depth.is_some() {
            let is_invariant = |&property: &usize| matches!(self.problem.properties[property].goal, Goal::Invariant(_));
            board.open().into_iter().filter(is_invariant).for_each(|property| board.settle(property, Finding::holds()));
            return Ok(());
        }
        let mut postscript = None;
        let mut ctl = None;
        let mut decided = Vec::new();
        let mut open = board.open();
        // The invariants hold, and need wait for nothing.
        open.order_by_key(|&property| match self.problem.properties[property].goal {
            Goal::Invariant(_) => 0,
            Goal::Ltl(_) => 2,
            _ => 1,
        });
        self.progress = Progress { phase: "checking", total: open.len(), ..Progress::default() };
        self.progress.states = self.outcome.extent.state_count() as usize;
        for (done, property) in open.into_iter().enumerate() {
            self.budget.report(Progress { done, bytes: system.manager.bytes(), ..self.progress.clone() });
            let goal = &self.problem.properties[property].goal;
            match unless(&|| board.is_decided(property), verdict(system, &mut ctl, rings, goal)).await {
                None => {}
                Some(Ok(finding)) => {
                    let ends_check = options.first_failure && finding.verdict == Verdict::Fails;
                    postscript.get_or_insert_with(|| board.announce_postscript());
                    self.post(property, finding);
                    if ends_check {
                        return Ok(());
                    }
                    decided.push(property);
                }
                // One property that does not fit is no reason to give up the others.
                Some(Err(Halt::Stopped(stop @ (Stop::Memory | Stop::States)))) => {
                    self.outcome.stopped = Some(stop);
                    ctl.iter_mut().for_each(Ctl::forget);
                }
                Some(Err(halt)) => return Err(halt),
            }
        }
        let mut qualifier = Qualifier::new(self.problem, system, ctl, rings);
        if options.audit {
            self.outcome.no_fair_path = qualifier.way_to_unfair_state(false).await?;
        }
        for property in decided {
            let goal = &self.problem.properties[property].goal;
            let finding = &mut self.outcome.findings[property];
            if options.caveats && !system.initial.is_false() {
                qualifier.add_caveats(goal, finding).await?;
            }
            if let (Goal::Ctl(formula), Verdict::Holds, true) = (goal, finding.verdict, options.witnesses) {
                finding.evidence = qualifier.witness(formula).await?;
            }
        }
        Ok(())
    }

    /// Looks for the watched conditions and for a dead end.
    async fn survey(&mut self, system: &System, rings: &mut Rings) -> Result<(), Halt> {
        let System { manager, relation, .. } = system;
        for (condition, reached) in self.options.watch.iter().zip(&mut self.outcome.reached) {
            let states = system.states_where(condition, true).await?;
            *reached = !manager.and(&states, system.reachable()).await?.is_false();
        }
        if system.model.endings == Endings::Ignored {
            let moving = relation.image(Direction::Backward, &Bdd::TRUE, system.reachable()).await?;
            let dead = manager.minus(system.reachable(), &moving).await?;
            if !dead.is_false() {
                let way = system.replay(&relation.path_from_centre(rings, &dead).await?).await?;
                self.outcome.dead_end_depth = way.steps.len();
                self.outcome.dead_end = Some(way);
            }
        }
        Ok(())
    }
}

/// The labeller of CTL, which is made when it is first needed.
pub async fn labeller<'c, 'a>(system: &'a System, ctl: &'c mut Option<Ctl<'a>>) -> Result<&'c mut Ctl<'a>, Halt> {
    Ok(match ctl {
        Some(ctl) => ctl,
        none => none.insert(Ctl::new(system, system.fairness.weak).await?),
    })
}

/// An invariant that the exploration has not refuted holds.
async fn verdict<'a>(
    system: &'a System,
    ctl: &mut Option<Ctl<'a>>,
    rings: &mut Rings,
    goal: &Goal,
) -> Result<Finding, Halt> {
    let counterexample = match goal {
        Goal::Invariant(_) => None,
        Goal::Ctl(formula) => labeller(system, ctl).await?.counterexample(rings, formula).await?,
        Goal::Ltl(formula) => match Paths::refuting(system, formula, system.fairness.weak).await? {
            Some(paths) => Some(paths.counterexample(system, rings, formula).await?),
            None => None,
        },
        Goal::Distance { greatest, from, to } => {
            let distance = labeller(system, ctl).await?.distance(*greatest, from, to).await?;
            return Ok(Finding { distance: Some(distance), ..Finding::holds() });
        }
        Goal::Assertions | Goal::NoDeadlock { .. } | Goal::Never(_) | Goal::NoCycle { .. } => {
            return Err(Halt::internal("BDDs were given a kind of property that they do not decide"));
        }
    };
    Ok(counterexample.map_or_else(Finding::holds, Finding::fails))
}
