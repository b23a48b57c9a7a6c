//! The states that each strategy visits first, laid on one graph so that the strategies can be compared by eye.

use super::{Course, ENTRANTS};
use crate::api::{Refusal, Session};
use modelmend_core::budget::{Budget, Stop};
use modelmend_core::model::State;
use modelmend_core::sort::gather;
use modelmend_engines::explore::StateId;
use modelmend_engines::explore::frontier::{Found, Frontier};
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use tsify::Tsify;

/// How many states of each search are kept.
const MOST_STATES: usize = 2500;

#[derive(Serialize, Tsify)]
pub struct FootprintsView {
    /// For each state that some strategy visited, its distance from the start along the edges.
    pub layers: Vec<usize>,
    /// For each state, one in the layer before it that leads to it. An initial state has itself.
    pub parents: Vec<usize>,
    /// In the order of the race.
    pub strategies: Vec<FootprintView>,
}

#[derive(Serialize, Tsify)]
pub struct FootprintView {
    /// States in the order in which they were found, each with the one that it was found from.
    pub visits: Vec<(usize, usize)>,
    /// Whether it went on past these.
    pub cut: bool,
    /// Its counterexample, if it found one among these states.
    pub path: Vec<usize>,
}

type Log = Rc<RefCell<Vec<(State, Option<StateId>)>>>;

/// A frontier that writes down what another is given.
struct Recorder(Box<dyn Frontier>, Log);

impl Frontier for Recorder {
    fn push(&mut self, found: Found<'_>) -> Result<(), Stop> {
        self.1.borrow_mut().push((State::new(found.state), found.from.map(|(id, _)| id)));
        self.0.push(found)
    }

    fn pop(&mut self) -> Option<StateId> {
        self.0.pop()
    }

    fn reads_states(&self) -> bool {
        true
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

pub async fn footprints(session: &Session, property: usize, budget: &Budget) -> Result<FootprintsView, Refusal> {
    let course = Course::new(session, property)?;
    let mut numbers = FxHashMap::<State, usize>::default();
    let mut strategies = Vec::new();
    for (strategy, weight) in ENTRANTS {
        let log = Log::default();
        let inner = course.frontiers(strategy, weight);
        let shared = log.clone();
        let recording = Rc::new(move || {
            shared.borrow_mut().clear();
            Box::new(Recorder(inner(), shared.clone())) as Box<dyn Frontier>
        });
        let lap = course.run(recording, &budget.narrowed(f64::INFINITY, MOST_STATES)).await?;
        let mut visits: Vec<(usize, usize)> = Vec::new();
        for (state, from) in log.take() {
            let fresh = numbers.len();
            let number = *numbers.entry(state).or_insert(fresh);
            visits.push((number, from.map_or(number, |from| visits[from.index()].0)));
        }
        let states = lap.found.iter().filter(|_| lap.stopped.is_none()).flat_map(|(trace, _)| &trace.states);
        let path = states.map_while(|state| numbers.get(state).copied()).collect();
        strategies.push(FootprintView { visits, cut: lap.stopped.is_some(), path });
    }
    let edges: BTreeSet<_> = gather(strategies.iter().flat_map(|each| &each.visits).map(|&(to, from)| (from, to)));
    let mut layers = vec![usize::MAX; numbers.len()];
    let mut parents = vec![0; numbers.len()];
    let mut todo: VecDeque<_> = edges.iter().filter(|(from, to)| from == to).map(|&(from, to)| (from, to, 0)).collect();
    while let Some((from, state, layer)) = todo.pop_front() {
        if layer < layers[state] {
            layers[state] = layer;
            parents[state] = from;
            todo.extend(edges.range((state, 0)..(state + 1, 0)).map(|&(from, to)| (from, to, layer + 1)));
        }
    }
    Ok(FootprintsView { layers, parents, strategies })
}
