//! Graphs that outlive a check: one that was explored, and one that the caller draws up.

use super::ctl::Ctl;
use super::fairness::Rules;
use super::graph::Graph;
use super::judge::Judge;
use super::labels::{ENDED, Labels};
use crate::budget::{Budget, Stop};
use crate::explore::{Edges, Search, StateId};
use crate::logic::{Fairness, Formula, Problem};
use crate::model::{Endings, Halt, Model, State, Step};

/// A search with its edges, and the truth in each state of the atoms of every property, watch and fairness constraint.
pub struct Explored {
    pub search: Search,
    pub(super) labels: Labels,
}

/// What the fair runs from a state make of an LTL formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnRuns {
    All,
    Some,
    None,
    Unknown,
}

impl Explored {
    /// The truth of a CTL formula over those atoms in each state, by its number.
    /// On a graph that was cut off, some are not known.
    pub async fn truth(
        &mut self,
        problem: &Problem,
        formula: &Formula,
        budget: &Budget,
    ) -> Result<Vec<Option<bool>>, Stop> {
        let graph = Graph::of(&problem.model, &self.search, &mut self.labels)?;
        let mut judge = Judge::new(&graph, &problem.fairness, problem.fairness.weak, budget).await?;
        let (yes, no) = (judge.ctl.states(formula, true).await?, judge.ctl.states(formula, false).await?);
        Ok((0..graph.states).map(|state| (yes[state] || no[state]).then_some(yes[state])).collect())
    }

    /// The same for an LTL formula, in some states. Each run is taken to start there.
    pub async fn on_runs(
        &mut self,
        problem: &Problem,
        formula: &Formula,
        states: &[u32],
        budget: &Budget,
    ) -> Result<Vec<OnRuns>, Stop> {
        let graph = Graph::of(&problem.model, &self.search, &mut self.labels)?;
        let judge = Judge::new(&graph, &problem.fairness, problem.fairness.weak, budget).await?;
        let (yes, no) =
            (judge.ltl().has_run(formula, true, states).await?, judge.ltl().has_run(formula, false, states).await?);
        let sum_up = |found| match found {
            (true, true) => OnRuns::Some,
            _ if !graph.is_complete => OnRuns::Unknown,
            (_, false) => OnRuns::All,
            (false, true) => OnRuns::None,
        };
        Ok(yes.into_iter().zip(no).map(sum_up).collect())
    }
}

/// The truth in each state of a condition on states. It has none where evaluating it is a fault.
pub fn in_each(model: &Model, condition: &Formula, states: &[State]) -> Vec<Option<bool>> {
    let mut labels = Labels::new(model, [condition]);
    states
        .iter()
        .map(|state| labels.read(model, state).ok().map(|letter| labels.holds(condition, letter, ENDED)))
        .collect()
}

/// A small graph over a model's states, such as a counterexample after edits.
pub struct Sketch {
    pub states: Vec<State>,
    pub edges: Vec<(usize, Step, usize)>,
    /// The nodes that have successors which are left out. Any other node without an edge is a dead end.
    pub open: Vec<usize>,
}

impl Sketch {
    /// Whether each node satisfies a CTL formula. Paths end at dead ends, and go on from open nodes
    /// in whatever fair way suits the formula.
    pub async fn satisfying(
        &self,
        model: &Model,
        fairness: &Fairness,
        formula: &Formula,
        budget: &Budget,
    ) -> Result<Vec<bool>, Halt> {
        let (mut labels, mut edges) = (Labels::new(model, fairness.conditions().chain([formula])), Edges::default());
        let mut sorted = self.edges.clone();
        sorted.sort_by_key(|(from, ..)| *from);
        let mut sorted = sorted.into_iter().peekable();
        for (id, state) in (0..).map(StateId).zip(&self.states) {
            let letter = labels.read(model, state)?;
            labels.assign(id, letter)?;
            while let Some((_, step, to)) = sorted.next_if(|(from, ..)| *from == id.index()) {
                edges.push(step, StateId(to as u32))?;
            }
            edges.close(id)?;
        }
        let mut graph = Graph::new(model, &edges, &mut labels, self.states.len(), 1)?;
        graph.open.extend(self.open.iter().copied());
        graph.dead.difference_with(&graph.open);
        (graph.endings, graph.is_complete) = (Endings::Finite, self.open.is_empty());
        let rules = Rules::new(&graph, fairness, fairness.weak, budget).await?;
        let refuting = Ctl::new(&graph, &rules, Some(&graph.open), budget).await?.states(formula, false).await?;
        Ok((0..graph.states).map(|node| !refuting[node]).collect())
    }
}
