//! Evidence as a report shows it. All evidence in one report shares one allowance, so the report keeps within the
//! limits however many long runs it has. The end of a run is where things go wrong, so it is the start that is left out.

use super::report::{EvidenceEdgeView, EvidenceNodeView, EvidenceView};
use crate::api::view::Viewer;
use modelmend_core::budget::Budget;
use modelmend_core::model::{State, Trace, Value};
use modelmend_core::sort::Order;
use modelmend_engines::check::{Edge, Evidence, Outcome};

/// The most values that one piece of evidence shows, over all its states.
const MOST_VALUES: usize = 1_000_000;
const MOST_STATES: usize = 20_000;
/// The bytes of JSON for evidence, at least and at most. A report takes many times that in memory.
const LEAST_BYTES: usize = 3 << 20;
const MOST_BYTES: usize = 32 << 20;
/// About how much is written in a second.
const BYTES_A_SECOND: f64 = 8e6;
/// About what a span takes in JSON, and a state with its edge besides their values and spans.
const SPAN_BYTES: usize = 50;
const NODE_BYTES: usize = 150;
/// How many steps of a piece are written out to see how large they are.
const SAMPLES: usize = 8;

/// The bytes for evidence that a budget has room for.
pub fn allowance(budget: &Budget) -> usize {
    (budget.max_bytes / 32).min((budget.seconds_left() * BYTES_A_SECOND) as usize).clamp(LEAST_BYTES, MOST_BYTES)
}

/// Shows up to some number of states of each piece of evidence.
#[derive(Clone, Copy)]
pub struct Excerpts<'a> {
    pub viewer: Viewer<'a>,
    most_states: usize,
}

/// One piece of evidence by itself.
pub fn view(viewer: Viewer, evidence: &Evidence) -> EvidenceView {
    Excerpts::new(viewer).evidence(evidence)
}

impl<'a> Excerpts<'a> {
    pub fn new(viewer: Viewer<'a>) -> Excerpts<'a> {
        Excerpts { viewer, most_states: (MOST_VALUES / viewer.model.variables.len().max(1)).clamp(100, MOST_STATES) }
    }

    /// For all of an outcome's evidence in about this many bytes. Short pieces stay whole, and the rest share alike.
    pub fn within(viewer: Viewer<'a>, outcome: &Outcome, bytes: usize) -> Excerpts<'a> {
        let findings = || outcome.findings.iter();
        let pieces = || findings().flat_map(|finding| finding.evidence.iter().chain(&finding.others));
        let caveats = findings().flat_map(|finding| &finding.caveats).flat_map(|caveat| &caveat.trace);
        let traces = caveats.chain(outcome.fault.iter().map(|(_, trace)| trace));
        let mut lengths: Vec<usize> = pieces().map(|piece| piece.nodes.len()).collect();
        lengths.extend(traces.clone().map(|trace| trace.states.len()));
        lengths.order();
        let longest_piece = pieces().max_by_key(|piece| piece.nodes.len());
        let longest_trace = traces.max_by_key(|trace| trace.states.len());
        let longest_trace = longest_trace.map(|trace| Evidence::along(trace.clone(), String::new()));
        let samples = pieces().take(3).chain(longest_piece).chain(&longest_trace);
        let mut states = bytes / samples.map(|piece| bytes_a_state(viewer, piece)).fold(NODE_BYTES, usize::max);
        let mut excerpts = Excerpts::new(viewer);
        for (index, &length) in lengths.iter().enumerate() {
            let share = states / (lengths.len() - index);
            if length > share {
                excerpts.most_states = excerpts.most_states.min(share.max(2));
                break;
            }
            states -= length;
        }
        excerpts
    }

    pub fn trace(self, trace: &Trace, why: &str) -> EvidenceView {
        let omitted = trace.states.len().saturating_sub(self.most_states);
        let end = Trace { states: trace.states[omitted..].to_vec(), steps: trace.steps[omitted..].to_vec() };
        self.evidence(&Evidence { omitted, ..Evidence::along(end, why.into()) })
    }

    pub fn evidence(self, evidence: &Evidence) -> EvidenceView {
        let viewer = self.viewer;
        let nodes = &evidence.nodes;
        let omitted = nodes.len().saturating_sub(self.most_states);
        let states = nodes[omitted..].iter().enumerate().map(|(index, node)| EvidenceNodeView {
            node: index,
            state: viewer.state(&node.state),
            refutes: node.refutes.clone(),
            satisfies: node.satisfies.clone(),
        });
        let edge = |edge: &Edge| EvidenceEdgeView {
            from: edge.from - omitted,
            to: edge.to - omitted,
            closes_loop: edge.closes_loop(),
            step: edge.step.map(|step| viewer.step(&nodes[edge.from].state, step, &nodes[edge.to].state)),
        };
        let end = evidence.edges.iter().find(|edge| edge.step.is_none()).map(|edge| &nodes[edge.from].state);
        EvidenceView {
            states: states.collect(),
            edges: evidence.edges.iter().filter(|edge| edge.from.min(edge.to) >= omitted).map(edge).collect(),
            why: evidence.why.clone(),
            waiting: end.map_or(Vec::new(), |state| viewer.blocked(state)),
            omitted: evidence.omitted + omitted,
        }
    }
}

/// About what a state of some evidence takes in JSON, with a step. Processes and messages come and go, so it is the
/// most of a few from all along it.
fn bytes_a_state(viewer: Viewer, evidence: &Evidence) -> usize {
    let text = |value: &Value| if let Value::Text(text) = value { text.len() } else { 0 };
    let state_bytes = |state: &State| {
        let values = viewer.model.values(state).into_iter().map(|(name, value)| name.len() + 8 + text(&value));
        NODE_BYTES + values.sum::<usize>() + 2 * state.len()
    };
    let edge_bytes = |edge: &Edge| {
        let [from, to] = [edge.from, edge.to].map(|node| &evidence.nodes[node].state);
        let story = edge.step.map(|step| viewer.model.system.story(from, step, to));
        state_bytes(to) + story.map_or(0, |story| story.action.len() + SPAN_BYTES * story.spans.len())
    };
    let first = evidence.nodes.first().map_or(0, |node| state_bytes(&node.state));
    evidence.edges.iter().rev().step_by(1 + evidence.edges.len() / SAMPLES).map(edge_bytes).fold(first, usize::max)
}
