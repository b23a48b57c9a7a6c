//! One search for all properties. It pauses whenever something may have been decided, ends once everything is,
//! and starts again if what is left allows a cheaper search.

use super::caveats::{self, vacuity};
use super::monitor::Spot;
use super::pace::Pace;
use super::plan::{Planner, assumption};
use super::retrace::{self, Allowance};
use super::round::Round;
use super::temporal::Temporal;
use super::{Evidence, Explored, Finding, Options, Outcome, Verdict, confirm};
use crate::decide::Board;
use crate::explore::End;
use fixedbitset::FixedBitSet;
use modelmend_core::budget::{Budget, Stop};
use modelmend_core::logic::{Goal, Problem};
use modelmend_core::model::{Halt, Reduction, Trace, all_successors};
use modelmend_core::sort::Order;

/// Smaller models are explored whole and unreduced before their graph is looked at, so their counts are true.
pub(super) const SMALL: usize = 20_000;
/// A caller who wants only the first failure cares more for time than for counts.
const HASTY: usize = 500;
/// By how much the graph grows between looks. Together they then cost about a third of the last.
const GROWTH: usize = 4;
/// Counting this much work hands the turn on.
const YIELDED_WORK: usize = 200_000;

/// The explicit-state engine, which applies to every problem.
pub async fn by_listing(problem: &Problem, options: &Options, board: &Board, pace: &Pace, budget: &Budget) -> Outcome {
    let outcome = check_from(SMALL, problem, options, board, pace, budget).await;
    pace.note_end();
    outcome
}

/// `small` is the number of states at which the graph is first looked at.
pub(super) async fn check_from(
    small: usize,
    problem: &Problem,
    options: &Options,
    board: &Board,
    pace: &Pace,
    budget: &Budget,
) -> Outcome {
    let mut stepper = problem.model.system.clone().stepper(None);
    let has_one_start =
        options.caveats && all_successors(&mut *stepper, None, 2, budget).await.is_ok_and(|all| all.len() == 1);
    let mut checker = Checker {
        planner: Planner { problem, options, has_one_start },
        board,
        pace,
        budget,
        allowance: Allowance::new(budget),
        small,
        look_at: 0,
        open: board.open().into_iter().collect(),
        planned: 0,
        outcome: Outcome {
            findings: vec![Finding::default(); problem.properties.len()],
            reached: vec![false; options.watch.len()],
            ..Outcome::default()
        },
    };
    let at_once = (options.reduce == Some(true)).then(|| checker.planner.reduction(&checker.goals()));
    let mut round = checker.begin(at_once.flatten());
    let end = loop {
        match checker.advance(&mut round).await {
            Ok(Next::Search) => {}
            Ok(Next::Restart(reduction)) => round = checker.begin(reduction),
            Ok(Next::Finish) => break Ok(()),
            Err(halt) => break Err(halt),
        }
    };
    checker.finish(round, end).await
}

/// What lasts from one search to the next.
struct Checker<'a> {
    planner: Planner<'a>,
    board: &'a Board,
    pace: &'a Pace,
    budget: &'a Budget,
    allowance: Allowance,
    small: usize,
    /// The number of states at which the graph is next looked at.
    look_at: usize,
    /// The properties that are wanted and not yet decided.
    open: FixedBitSet,
    /// How many were open when it was last asked whether to start again.
    planned: usize,
    outcome: Outcome,
}

enum Next {
    Search,
    Restart(Option<Reduction>),
    Finish,
}

impl<'a> Checker<'a> {
    fn goal(&self, property: usize) -> &'a Goal {
        &self.planner.problem.properties[property].goal
    }

    fn goals(&self) -> Vec<&'a Goal> {
        self.open.ones().map(|property| self.goal(property)).collect()
    }

    fn begin(&mut self, reduction: Option<Reduction>) -> Round<'a> {
        let options = self.planner.options;
        self.look_at = match options.first_failure {
            _ if options.count_states => usize::MAX,
            true => self.small.min(HASTY),
            false => self.small,
        };
        Round::new(&self.planner, &self.open.ones().collect::<Vec<_>>(), reduction)
    }

    /// Searches until the next pause, and decides what can be decided there.
    async fn advance(&mut self, round: &mut Round<'a>) -> Result<Next, Halt> {
        let before = round.search.states();
        // Between looks it pauses only to hear what other engines have decided.
        let stretch = if self.planned == 0 { SMALL } else { before.clamp(SMALL / 10, SMALL) };
        round.monitor.pause_at = self.look_at.min(before.saturating_add(stretch));
        let end = round.search.run(&mut round.monitor, self.budget).await;
        let states = round.search.states();
        if self.pace.note_listed(states - before, round.search.take_extra_work()) {
            // The deep searches begin now, and not at the end of this turn, which may be long if states are slow.
            self.budget.is_due(YIELDED_WORK);
        }
        let grace = retrace::grace(self.budget);
        let relies_on_a_falsehood = self.relies_on_a_falsehood(round);
        round.is_complete = end.is_ok() && round.search.is_complete() && !relies_on_a_falsehood;
        if std::mem::take(&mut round.monitor.has_news) {
            self.collect(round, &grace).await?;
        }
        match end {
            Err(halt) => {
                // What was explored may hold a counterexample. Whatever ends this look, the search's reason stands.
                _ = self.look(round, &grace).await;
                return Err(halt);
            }
            Ok(_) if round.is_complete => {
                self.conclude(round).await;
                self.look(round, self.budget).await?;
                return Ok(Next::Finish);
            }
            Ok(End::Complete) if !relies_on_a_falsehood => {
                self.look(round, self.budget).await?;
                self.note_safe_depth();
                return Ok(Next::Finish);
            }
            Ok(_) if states >= self.look_at && !self.is_over() => {
                self.look_at = states.saturating_mul(GROWTH);
                match self.look(round, self.budget).await {
                    // A product that does not fit is no reason to give up the other properties.
                    Ok(()) | Err(Halt::Stopped(Stop::Memory)) => {}
                    Err(halt) => return Err(halt),
                }
            }
            Ok(_) => {}
        }
        self.confer();
        if self.is_over() {
            return Ok(Next::Finish);
        }
        // A search that has news in every state never gets to look at the clock itself.
        if self.budget.seconds_left() < 0.0 {
            return Err(Stop::Time.into());
        }
        Ok(if relies_on_a_falsehood {
            Next::Restart(self.planner.reduction(&self.goals()))
        } else if states < self.small || self.planner.options.count_states {
            Next::Search
        } else {
            self.replan(round)
        })
    }

    /// Whether the search has met a state that its reduction took to be impossible.
    fn relies_on_a_falsehood(&self, round: &Round) -> bool {
        let is_assumed = |property| assumption(self.goal(property)).is_some();
        round.reduction.is_some() && round.hits().any(|(property, _)| is_assumed(property))
    }

    /// Starts again if the properties that are left need no edges, or allow another reduction.
    fn replan(&mut self, round: &Round) -> Next {
        let goals = self.goals();
        if std::mem::replace(&mut self.planned, 1 + goals.len()) == 1 + goals.len() {
            return Next::Search;
        }
        let drops_edges = round.has_edges && self.planner.labelled(&goals).is_none();
        match self.planner.reduction(&goals) {
            reduction if drops_edges || reduction.is_some() && reduction != round.reduction => Next::Restart(reduction),
            _ => Next::Search,
        }
    }

    /// Posts what has been decided here, and drops what other engines have decided.
    fn confer(&mut self) {
        for property in self.board.open().into_iter().filter(|&property| !self.open.contains(property)) {
            self.board.settle(property, self.outcome.findings[property].clone());
        }
        for property in 0..self.open.len() {
            if self.board.is_decided(property) {
                self.open.remove(property);
            }
        }
    }

    fn is_over(&self) -> bool {
        let options = self.planner.options;
        let outcome = &self.outcome;
        let wants_more =
            options.count_states || options.keep_graph || options.audit || outcome.reached.contains(&false);
        // With nothing to check, the point of the search is to count.
        let is_decided =
            self.open.is_clear() && outcome.findings.iter().any(|finding| finding.verdict != Verdict::Unknown);
        is_decided && !wants_more || options.first_failure && self.has_failure()
    }

    fn has_failure(&self) -> bool {
        self.outcome.findings.iter().any(|finding| finding.verdict == Verdict::Fails)
    }

    /// Takes in what the monitor has met.
    async fn collect(&mut self, round: &mut Round<'a>, budget: &Budget) -> Result<(), Halt> {
        for (index, reached) in self.outcome.reached.iter_mut().enumerate() {
            *reached |= round.has_reached(index);
        }
        let hits: Vec<(usize, Spot)> = round.hits().filter(|(property, _)| self.open.contains(*property)).collect();
        for (property, spot) in hits {
            budget.prolong_turn();
            let finding = match self.counterexample(round, property, spot, budget).await {
                Ok(evidence) => evidence.map_or_else(confirm::unconfirmed, Finding::fails),
                Err(Halt::Stopped(stop)) => {
                    let steps = round.search.depth_of(spot.state).ok_or(stop)?;
                    Finding::fails(retrace::abridged(&mut round.search, spot.state, steps, stop)?)
                }
                Err(fault) => return Err(fault),
            };
            if let (Goal::NoDeadlock { .. }, Some(run)) = (self.goal(property), &finding.evidence) {
                self.outcome.note_dead_end(run);
            }
            self.outcome.findings[property] = finding;
            self.open.remove(property);
        }
        if let (Some(spot), None) = (round.dead_end(), &self.outcome.dead_end) {
            let model = &self.planner.problem.model;
            self.outcome
                .note_dead_end(&retrace::run_to(model, &mut round.search, spot, &self.allowance, budget).await?);
        }
        Ok(())
    }

    async fn counterexample(
        &self,
        round: &mut Round<'a>,
        property: usize,
        spot: Spot,
        budget: &Budget,
    ) -> Result<Option<Evidence>, Halt> {
        let model = &self.planner.problem.model;
        let run = retrace::run_to(model, &mut round.search, spot, &self.allowance, budget).await?;
        confirm::counterexample(model, self.goal(property), run, budget).await
    }

    /// After a complete search, what was watched and not met holds.
    async fn conclude(&mut self, round: &Round<'a>) {
        for &property in &round.watched {
            if !self.open.contains(property) {
                continue;
            }
            let mut finding = Finding::holds();
            let wants_caveats = self.planner.options.caveats && round.search.states() > 0;
            if wants_caveats && let Some(formula) = self.goal(property).formula() {
                let holds = async |mutant: &_| Ok(round.monitor.always(vacuity::without_always(mutant)));
                let work = round.monitor.labels.letters();
                match vacuity::caveats(formula, work, holds, self.budget).await {
                    Ok(caveats) => finding.caveats = caveats,
                    Err(stop) => self.outcome.stopped = Some(stop),
                }
            }
            self.outcome.findings[property] = finding;
            self.open.remove(property);
        }
    }

    /// After a search that has gone as deep as it may.
    fn note_safe_depth(&mut self) {
        for property in self.open.ones() {
            self.outcome.findings[property].safe_depth = self.planner.options.max_depth;
        }
    }

    /// Checks the temporal properties on the graph as it is.
    async fn look(&mut self, round: &mut Round<'a>, budget: &Budget) -> Result<(), Halt> {
        let Planner { problem, options, .. } = self.planner;
        let properties: Vec<usize> =
            self.open.ones().filter(|open| round.watched.binary_search(open).is_err()).collect();
        let audits = options.audit && round.is_complete;
        if !round.has_edges || properties.is_empty() && !audits || options.first_failure && self.has_failure() {
            return Ok(());
        }
        let mut temporal = Temporal {
            problem,
            options,
            budget: &round.leftover(budget),
            grace: &retrace::grace(self.budget),
            allowance: &self.allowance,
            is_complete: round.is_complete,
            search: &mut round.search,
            labels: &mut round.monitor.labels,
            outcome: &mut self.outcome,
        };
        let end = temporal.decide(&properties).await;
        for property in properties {
            self.open.set(property, self.outcome.findings[property].verdict == Verdict::Unknown);
        }
        end
    }

    async fn finish(mut self, mut round: Round<'a>, end: Result<(), Halt>) -> Outcome {
        let Planner { problem, options, .. } = &self.planner;
        match end {
            Ok(()) => {}
            Err(Halt::Stopped(stop)) => self.outcome.stopped = Some(stop),
            Err(Halt::Fault(fault)) => {
                // The fault is reported even where there is no room for the way to it.
                let mut way = Trace::default();
                if let Some(state) = round.search.current() {
                    let spot = Spot { state, choice: None };
                    let grace = retrace::grace(self.budget);
                    let run = retrace::run_to(&problem.model, &mut round.search, spot, &self.allowance, &grace).await;
                    way = run.ok().filter(|run| run.omitted == 0).map_or(way, |run| run.trace());
                }
                self.outcome.fault = Some((*fault, way));
            }
        }
        self.outcome.extent = round.extent();
        self.outcome.steps = round.monitor.steps.keys().copied().collect();
        self.outcome.steps.order();
        if options.caveats {
            caveats::add_general(problem, round.search.chance_of_omission(), &mut self.outcome);
        }
        self.outcome.graph =
            options.keep_graph.then_some(Explored { search: round.search, labels: round.monitor.labels });
        self.outcome
    }
}
