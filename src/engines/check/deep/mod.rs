//! The searches for counterexamples that lie too deep for breadth-first search. They take turns with it.
//!
//! Depth-first search runs on the product of the model and each property's automaton, on the fly, as in Courcoubetis,
//! Vardi, Wolper and Yannakakis, "Memory-efficient algorithms for the verification of temporal properties". In place
//! of a nested search, the components of what it has explored are searched for fair cycles each time that has doubled.

mod dive;
mod hunting;
mod schedule;
mod shorten;

pub use hunting::by_hunting;

use super::caveats::vacuity;
use super::pace::Pace;
use super::region::Region;
use super::{Finding, Options, Outcome, Verdict};
use crate::decide::Board;
use dive::Dive;
use fastrand::Rng;
use modelmend_core::budget::{Budget, Stop};
use modelmend_core::logic::{Formula, Goal, Problem};
use modelmend_core::model::{Endings, Halt};
use schedule::Schedule;

/// The nodes that each property's search visits in a turn.
const SLICE: usize = 256;
/// The most properties that have a search of their own at once. The rest are checked on what those explore.
const MOST_GUIDED: usize = 8;
/// The states that are listed, once the model proves large, before these searches begin. Most reduced searches are
/// over by then, in about the time that it takes to start another.
const DELAY: usize = 120_000;
/// The states that the systematic search may then meet at once.
const HEAD_START: usize = 1_500;
/// How many states are listed for each further one that it meets, with and without a property that needs a loop.
const LISTED_A_STATE: (usize, usize) = (3, 32);
/// Each node of a random dive counts as this many states met.
const STATES_A_DIVED_NODE: usize = 4;
/// It gives up at this part of the limit on states.
const PART_OF_THE_LIMIT: usize = 4;
/// The nodes of the shortest random dive. Half of all dives are this short, a quarter twice as long, and so on.
const SHORTEST_DIVE: usize = SLICE;

/// The order in which a depth-first search takes a state's successors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Descent {
    /// One search, in SPIN's order or, under weak fairness, with the processes in turn.
    Systematic,
    /// Many searches from the start, each in an order that is drawn from the seed.
    Random,
}

/// What these searches are given.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub problem: &'a Problem,
    pub options: &'a Options,
    pub board: &'a Board,
    pub pace: &'a Pace,
}

impl Task<'_> {
    fn goal(&self, property: usize) -> &Goal {
        &self.problem.properties[property].goal
    }

    /// The open properties that a part of the model could refute.
    fn open(&self) -> Vec<usize> {
        let mut open = self.board.open();
        open.retain(|&property| !matches!(self.goal(property), Goal::Distance { .. }));
        open
    }

    /// Posts some properties' failures at once, and again with shorter counterexamples if those are found in time.
    async fn post(&self, mut failures: Vec<(usize, Finding)>, budget: &Budget) {
        failures.retain(|(property, _)| !self.board.is_decided(*property));
        let _postscript = self.board.announce_postscript();
        failures.iter().for_each(|(property, finding)| self.board.settle(*property, finding.clone()));
        for (property, finding) in failures {
            match shorten::counterexample(self, property, &finding, budget).await {
                Ok(Some(shorter)) => self.board.replace(property, shorter),
                Err(Halt::Stopped(Stop::Time | Stop::Cancelled)) => return,
                Ok(None) | Err(_) => {}
            }
        }
    }
}

pub async fn by_depth_first(task: Task<'_>, descent: Descent, budget: &Budget) -> Outcome {
    let mut budget = budget.clone();
    budget.max_bytes /= if descent == Descent::Systematic { 8 } else { 32 };
    outcome(search(task, descent, &budget).await)
}

/// Their verdicts are on the board. It is for listing to report a fault, or a limit on states or memory.
fn outcome(end: Result<(), Halt>) -> Outcome {
    match end {
        Err(Halt::Stopped(stop @ (Stop::Time | Stop::Cancelled))) => {
            Outcome { stopped: Some(stop), ..Outcome::default() }
        }
        _ => Outcome::default(),
    }
}

async fn search(task: Task<'_>, descent: Descent, budget: &Budget) -> Result<(), Halt> {
    if !task.pace.wait_for(DELAY, budget).await? {
        return Ok(());
    }
    let mut searcher =
        Searcher { task, descent, random: Rng::with_seed(task.options.seed), visited: 0, met: 0, dives: 0 };
    loop {
        // With fewer properties left, more may be reduced, and others get a search of their own.
        let open = task.open();
        if open.is_empty() || !searcher.explore(&open, budget).await? {
            return Ok(());
        }
    }
}

struct Searcher<'a> {
    task: Task<'a>,
    descent: Descent,
    random: Rng,
    /// The nodes visited, the states met and the random dives begun, in all regions.
    visited: usize,
    met: usize,
    dives: usize,
}

impl<'a> Searcher<'a> {
    /// Explores one region, until one of these properties has been decided. Says whether it is worth going on.
    async fn explore(&mut self, open: &[usize], budget: &Budget) -> Result<bool, Halt> {
        let task = self.task;
        let mut region = Region::new((task.problem, task.options), open, true, budget).await?;
        let mut dives = self.begin(&region, open)?;
        let needs_loop = open.len() > region.round.watched.len();
        let cost = if needs_loop { LISTED_A_STATE.0 } else { LISTED_A_STATE.1 };
        let most = budget.max_states / PART_OF_THE_LIMIT;
        let met_before = self.met;
        let mut look_at = SLICE;
        let mut restart_at = self.visited + SHORTEST_DIVE * dives.len();
        while !dives.is_empty() && self.visited < most {
            self.met = met_before + region.round.search.states();
            let effort = match self.descent {
                Descent::Systematic => self.met.max(self.visited),
                Descent::Random => self.visited.saturating_mul(STATES_A_DIVED_NODE),
            };
            let listed = effort.saturating_sub(HEAD_START).saturating_mul(cost);
            task.pace.wait_for(listed.saturating_add(DELAY), budget).await?;
            if open.iter().any(|&property| task.board.is_decided(property)) {
                return Ok(true);
            }
            let mut end = Ok(());
            for (_, dive) in &mut dives {
                end = end.and(dive.advance(&mut region, SLICE, budget).await);
                self.visited += SLICE;
                if end.is_err() {
                    break;
                }
            }
            if region.bytes() + dives.iter().map(|(_, dive)| dive.bytes()).sum::<usize>() > budget.max_bytes {
                end = end.and(Err(Stop::Memory.into()));
            }
            let ended: Vec<_> = dives.extract_if(.., |(_, dive)| end.is_ok() && dive.has_ended()).collect();
            let has_news = std::mem::take(&mut region.round.monitor.has_news);
            if has_news || needs_loop && (region.size() >= look_at || end.is_err() || !ended.is_empty()) {
                look_at = 2 * region.size();
                let (findings, checked) = region.check(open, budget).await;
                let failures = findings.into_iter().enumerate().filter(|(_, found)| found.verdict == Verdict::Fails);
                task.post(failures.collect(), budget).await;
                checked?;
            }
            for property in ended.into_iter().filter_map(|(property, _)| property) {
                self.conclude(&mut region, property, budget).await?;
            }
            end?;
            if self.descent == Descent::Random && self.visited >= restart_at && !dives.is_empty() {
                dives = self.begin(&region, open)?;
                restart_at = self.visited + (SHORTEST_DIVE << self.dives.trailing_zeros().min(10)) * dives.len();
            }
        }
        Ok(self.visited < most && open.iter().any(|&property| task.board.is_decided(property)))
    }

    /// A search for each property that has an automaton, and one for all the rest.
    fn begin(&mut self, region: &Region, open: &[usize]) -> Result<Vec<(Option<usize>, Dive<'a>)>, Stop> {
        let problem = self.task.problem;
        self.dives += 1;
        let mut draw = || match self.descent {
            Descent::Random => Schedule::draw(self.dives, &mut self.random),
            Descent::Systematic if problem.fairness.weak => Schedule::RoundRobin { salt: 0 },
            Descent::Systematic => Schedule::YoungestFirst,
        };
        let mut dives = Vec::new();
        for &property in open.iter().filter(|property| region.round.watched.binary_search(property).is_err()) {
            if dives.len() < MOST_GUIDED
                && let Some(automaton) = dive::automaton(problem, &problem.properties[property].goal)?
            {
                dives.push((Some(property), Dive::new(region, Some(automaton), draw())));
            }
        }
        if dives.len() < open.len() {
            dives.push((None, Dive::new(region, None, draw())));
        }
        Ok(dives)
    }

    /// The property's automaton can follow no run out of the region. So it holds, if the region does not refute it.
    async fn conclude(&self, region: &mut Region<'_>, property: usize, budget: &Budget) -> Result<(), Halt> {
        let Task { problem, options, board, .. } = self.task;
        let goal = self.task.goal(property);
        // Where some runs do not count, a pass may need a caveat that takes the whole graph.
        let all_runs_count =
            problem.model.endings == Endings::Stutter && problem.fairness.conditions().next().is_none();
        if !all_runs_count || board.is_decided(property) || region.refute(goal, budget).await?.is_some() {
            return Ok(());
        }
        let mut finding = Finding::holds();
        if options.caveats
            && let Some(formula) = goal.formula()
        {
            let work = region.edges().len();
            let holds =
                async |mutant: &_| Ok::<_, Halt>(holds_nearby(region, mutant, budget).await.is_ok_and(|holds| holds));
            finding.caveats = vacuity::caveats(formula, work, holds, budget).await?;
        }
        board.settle(property, finding);
        Ok(())
    }
}

/// Whether a formula can be seen to hold without exploring much more.
async fn holds_nearby(region: &mut Region<'_>, formula: &Formula, budget: &Budget) -> Result<bool, Halt> {
    let goal = Goal::Ltl(formula.clone());
    let mut dive = Dive::new(region, dive::automaton(region.problem, &goal)?, Schedule::YoungestFirst);
    dive.advance(region, 4 * (SLICE + region.size()), budget).await?;
    Ok(dive.has_ended() && region.refute(&goal, budget).await?.is_none())
}
