//! Where a property's subformulas hold: in given states, to colour the graph, and along a run, for the simulator.

use crate::api::view::{StateKey, StepKey};
use crate::api::{Refusal, Session};
use modelmend_core::budget::Budget;
use modelmend_core::logic::{Formula, Goal, Problem};
use modelmend_core::model::{Endings, Halt, Model, State, all_successors};
use modelmend_engines::bdd::Reachable;
use modelmend_engines::check::{self, Edge, Evidence, Explored, Node, OnRuns, Run};
use modelmend_engines::explore::StateId;
use modelmend_engines::{Engine, Options, decide};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use tsify::Tsify;

/// How much of a large model is explored. Beyond it, what depends on the rest is unknown.
const MOST_STATES: usize = 200_000;
const SECONDS: f64 = 3.0;

#[derive(Deserialize, Tsify)]
pub struct TruthAsk {
    /// Its index in the report.
    pub property: usize,
    /// The id of a subformula.
    pub part: usize,
    pub states: Vec<StateKey>,
}

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct AlongAsk {
    pub property: usize,
    /// A run from an initial state.
    pub states: Vec<StateKey>,
    /// The step out of each state, where the run has one.
    pub steps: Vec<Option<StepKey>>,
    /// For a lasso, the index of the state that follows the last.
    #[tsify(optional)]
    pub loop_to: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum TruthView {
    True,
    False,
    /// True on some of the runs from the state, and false on others.
    Some,
    /// It depends on what was not explored, or on how the run goes on.
    Unknown,
}

impl From<Option<bool>> for TruthView {
    fn from(truth: Option<bool>) -> TruthView {
        truth.map_or(TruthView::Unknown, |truth| if truth { TruthView::True } else { TruthView::False })
    }
}

impl From<OnRuns> for TruthView {
    fn from(on_runs: OnRuns) -> TruthView {
        match on_runs {
            OnRuns::All => TruthView::True,
            OnRuns::Some => TruthView::Some,
            OnRuns::None => TruthView::False,
            OnRuns::Unknown => TruthView::Unknown,
        }
    }
}

/// The reachable states, or as many as could be listed.
enum StateSpace {
    Symbolic(Box<Reachable>),
    Listed { graph: Box<Explored>, numbers: FxHashMap<State, u32> },
}

/// Keeps the state space between asks. An ask takes it out while it works.
#[derive(Default)]
struct Cache(Cell<Option<StateSpace>>);

/// An LTL subformula is true in a state if it is true on every fair run from there.
pub async fn in_states(session: &Session, ask: TruthAsk, budget: &Budget) -> Result<Vec<TruthView>, Refusal> {
    let (goal, formula) = formula(session.problem()?, ask.property)?;
    let part = *formula.parts().get(ask.part).ok_or("The property has no such subformula.")?;
    let states: Vec<State> = ask.states.iter().map(StateKey::state).collect();
    truths(session, goal, part, &states, budget).await
}

/// A CTL subformula has its truth in each state, and any other its truth on this run.
pub async fn along(session: &Session, ask: AlongAsk, budget: &Budget) -> Result<Vec<Vec<TruthView>>, Refusal> {
    let problem = session.problem()?;
    let (goal, formula) = formula(problem, ask.property)?;
    let states: Vec<State> = ask.states.iter().map(StateKey::state).collect();
    let mut table = vec![Vec::new(); states.len()];
    if matches!(goal, Goal::Ctl(_)) {
        for part in formula.parts() {
            let column = truths(session, goal, part, &states, budget).await?;
            table.iter_mut().zip(column).for_each(|(row, truth)| row.push(truth));
        }
    } else if !states.is_empty() {
        let evidence = run_through(&problem.model, states, &ask, budget).await?;
        let run = Run::new(&problem.model, formula, &evidence, budget).await?;
        let parts = formula.parts();
        for (node, row) in table.iter_mut().enumerate() {
            row.extend(parts.iter().map(|part| TruthView::from(run.truth(part, node))));
            budget.spend(parts.len()).await?;
        }
    }
    Ok(table)
}

fn formula(problem: &Problem, property: usize) -> Result<(&Goal, &Formula), Refusal> {
    let goal = &problem.properties.get(property).ok_or("There is no such property.")?.goal;
    Ok((goal, goal.formula().ok_or("This property has no formula.")?))
}

async fn truths(
    session: &Session,
    goal: &Goal,
    part: &Formula,
    states: &[State],
    budget: &Budget,
) -> Result<Vec<TruthView>, Refusal> {
    let problem = session.problem()?;
    if part.is_plain() && !part.has_step_atoms() {
        return Ok(check::in_each(&problem.model, part, states).into_iter().map(TruthView::from).collect());
    }
    let cache = session.kept::<Cache>().unwrap_or_else(|| session.keep(Cache::default()));
    let mut space = match cache.0.take() {
        Some(space) => space,
        None => StateSpace::explore(problem, session.request.engine(), budget).await?,
    };
    let found = space.truths(problem, matches!(goal, Goal::Ctl(_)), part, states, budget).await;
    cache.0.set(Some(space));
    Ok(found?)
}

impl StateSpace {
    async fn explore(problem: &Problem, engine: Engine, budget: &Budget) -> Result<StateSpace, Refusal> {
        // Listing still gives some colours where the diagrams do not finish, or the model has a fault.
        if engine != Engine::Explicit
            && let Ok(Some(reachable)) = Reachable::new(problem, &budget.narrowed(SECONDS, usize::MAX)).await
        {
            return Ok(StateSpace::Symbolic(Box::new(reachable)));
        }
        let options = Options { keep_graph: true, only: Some(Vec::new()), ..Options::default() };
        let outcome = decide(problem, &options, &budget.narrowed(SECONDS, MOST_STATES)).await;
        let mut graph = outcome.graph.ok_or("The model could not be explored.")?;
        let mut numbers = FxHashMap::default();
        for number in 0..graph.search.states() as u32 {
            numbers.insert(graph.search.state(StateId(number), budget).await?, number);
            budget.spend(1).await?;
        }
        Ok(StateSpace::Listed { graph: Box::new(graph), numbers })
    }

    async fn truths(
        &mut self,
        problem: &Problem,
        is_ctl: bool,
        part: &Formula,
        states: &[State],
        budget: &Budget,
    ) -> Result<Vec<TruthView>, Halt> {
        let (graph, numbers) = match self {
            StateSpace::Symbolic(reachable) if is_ctl => {
                return Ok(reachable.truth(part, states, budget).await?.into_iter().map(TruthView::from).collect());
            }
            StateSpace::Symbolic(reachable) => {
                return Ok(reachable.on_runs(part, states, budget).await?.into_iter().map(TruthView::from).collect());
            }
            StateSpace::Listed { graph, numbers } => (graph, numbers),
        };
        let numbers: Vec<Option<u32>> = states.iter().map(|state| numbers.get(state).copied()).collect();
        let known: Vec<u32> = numbers.iter().flatten().copied().collect();
        let found: Vec<TruthView> = if is_ctl {
            let all = graph.truth(problem, part, budget).await?;
            known.iter().map(|&number| all[number as usize].into()).collect()
        } else {
            graph.on_runs(problem, part, &known, budget).await?.into_iter().map(TruthView::from).collect()
        };
        let mut found = found.into_iter();
        Ok(numbers.iter().map(|number| number.and_then(|_| found.next()).unwrap_or(TruthView::Unknown)).collect())
    }
}

/// The run through these states and steps.
async fn run_through(model: &Model, states: Vec<State>, ask: &AlongAsk, budget: &Budget) -> Result<Evidence, Refusal> {
    let mut stepper = model.system.clone().stepper(None);
    let mut edges = Vec::new();
    for (from, state) in states.iter().enumerate() {
        let mut step = ask.steps.get(from).and_then(|key| key.as_ref()?.step());
        let mut ends = false;
        // The run has ended here, has not gone on yet, or leaps to the next state.
        if step.is_none() {
            step = all_successors(&mut *stepper, Some(state), 1, budget).await?.first().map(|(step, _)| *step);
            ends = step.is_none() && model.endings != Endings::Ignored;
        }
        let to = if from + 1 < states.len() { Some(from + 1) } else { ask.loop_to.or(ends.then_some(from)) };
        let Some(to) = to else { break };
        if to >= states.len() {
            return Err("The loop leads to no state of the run.".into());
        }
        edges.push(Edge { from, to, step });
    }
    let nodes = states.into_iter().map(|state| Node { state, ..Node::default() });
    Ok(Evidence { nodes: nodes.collect(), edges, ..Evidence::default() })
}
