//! A part of the state graph that grows wherever its owner leads it. Each of its runs is a run of the model, so the
//! ordinary checks can refute properties in it, and they give the shortest counterexample that it holds.

use super::graph::Graph;
use super::judge::Judge;
use super::plan::Planner;
use super::retrace::{self, Allowance};
use super::round::Round;
use super::temporal::Temporal;
use super::{Finding, Options, Outcome};
use crate::explore::{Edges, SearchOptions, StateId, Visitor};
use modelmend_core::budget::{Budget, Stop};
use modelmend_core::logic::{Formula, Goal, Problem};
use modelmend_core::model::{Halt, Reduction};
use modelmend_core::source::Span;

pub struct Region<'a> {
    pub problem: &'a Problem,
    options: &'a Options,
    pub round: Round<'a>,
}

impl<'a> Region<'a> {
    /// The initial states alone. If it `reduces`, it does so without relying on anything that is still to be checked.
    pub async fn new(
        (problem, options): (&'a Problem, &'a Options),
        properties: &[usize],
        reduces: bool,
        budget: &Budget,
    ) -> Result<Region<'a>, Halt> {
        let planner = Planner { problem, options, has_one_start: true };
        let goals: Vec<&Goal> = properties.iter().map(|&property| &problem.properties[property].goal).collect();
        let reduction = if reduces { planner.reduction(&goals) } else { None };
        let reduction = reduction.map(|reduction| Reduction { assumed: Vec::new(), ..reduction });
        let valid_end = |goal: &&Goal| match goal {
            Goal::NoDeadlock { valid_end } => Some(Formula::atom((*valid_end)?, "", Span::default())),
            _ => None,
        };
        let valid_ends: Vec<Formula> = goals.iter().filter_map(valid_end).collect();
        let formulas = goals.iter().flat_map(|goal| goal.formulas());
        let labelled = formulas.chain(problem.fairness.conditions()).chain(&valid_ends).collect();
        let search = SearchOptions { reduction, ..SearchOptions::default() };
        let mut round = Round::with(&planner, properties, Some(labelled), search);
        round.search.expand(None, &mut round.monitor, budget).await?;
        Ok(Region { problem, options, round })
    }

    pub fn edges(&self) -> &Edges {
        self.round.search.edges()
    }

    pub fn initial_states(&self) -> impl DoubleEndedIterator<Item = StateId> + use<> {
        (0..self.round.search.initial_states() as u32).map(StateId)
    }

    /// How many states have been expanded.
    pub fn size(&self) -> usize {
        self.round.search.expanded_states()
    }

    pub fn bytes(&self) -> usize {
        self.round.search.bytes() + self.round.monitor.bytes()
    }

    /// Adds a state's edges, unless it has them.
    pub async fn expand(&mut self, state: StateId, budget: &Budget) -> Result<(), Halt> {
        if self.edges().is_expanded(state) {
            return Ok(());
        }
        self.round.search.expand(Some(state), &mut self.round.monitor, budget).await?;
        if budget.is_due(2 + self.edges().of(state).len() + self.round.search.width() / 64) {
            if self.bytes() > budget.max_bytes {
                return Err(Stop::Memory.into());
            }
            budget.pause().await?;
        }
        Ok(())
    }

    /// Expands the states that were met first, until there are this many or no more.
    pub async fn widen(&mut self, size: usize, budget: &Budget) -> Result<(), Halt> {
        let mut next = 0;
        while next < self.round.search.states() && self.size() < size {
            self.expand(StateId(next as u32), budget).await?;
            next += 1;
        }
        Ok(())
    }

    pub fn graph(&mut self) -> Result<Graph<'_>, Stop> {
        Graph::of(&self.problem.model, &self.round.search, &mut self.round.monitor.labels)
    }

    /// The states of the shortest counterexample that it holds, with the first of its loop again at the end.
    pub async fn refute(&mut self, goal: &Goal, budget: &Budget) -> Result<Option<Vec<StateId>>, Stop> {
        let fairness = &self.problem.fairness;
        let graph = self.graph()?;
        let tree = Judge::new(&graph, fairness, fairness.weak, budget).await?.refute(goal).await?;
        Ok(tree.map(|tree| {
            let nodes = [0].into_iter().chain(tree.evidence.edges.iter().map(|edge| edge.to));
            nodes.map(|node| StateId(tree.states[node])).collect()
        }))
    }

    /// One finding for each property of the problem: a replayed failure for each of these that it refutes. Those that
    /// come before a halt stand.
    pub async fn check(&mut self, properties: &[usize], budget: &Budget) -> (Vec<Finding>, Result<(), Halt>) {
        let mut outcome = Outcome::default();
        outcome.findings.resize(self.problem.properties.len(), Finding::default());
        let allowance = Allowance::new(budget);
        let end = self.temporal(&mut outcome, &allowance, [budget, &retrace::grace(budget)]).decide(properties).await;
        (outcome.findings, end)
    }

    pub fn temporal<'t>(
        &'t mut self,
        outcome: &'t mut Outcome,
        allowance: &'t Allowance,
        [budget, grace]: [&'t Budget; 2],
    ) -> Temporal<'t> {
        let Region { problem, options, round } = self;
        let labels = &mut round.monitor.labels;
        Temporal {
            problem,
            options,
            search: &mut round.search,
            labels,
            is_complete: false,
            budget,
            grace,
            allowance,
            outcome,
        }
    }
}
