//! Evidence while it is still in the graph's numbers, and the replay that turns it into the model's states.

use super::graph::REPEAT;
use super::labels::Labels;
use super::ltl::Lasso;
use super::retrace::Allowance;
use super::story::Story;
use super::{Edge, Evidence, Node};
use crate::cycles::Arc;
use crate::explore::{Search, StateId};
use modelmend_core::budget::Budget;
use modelmend_core::model::{Halt, Model, all_successors};
use std::ops::Range;

/// How many nodes are looked at for a path that the tree has already.
const MOST_REUSED: usize = 500;

pub struct Tree {
    /// It has no states or steps until it is replayed.
    pub evidence: Evidence,
    pub story: Story,
    /// The state of each node.
    pub states: Vec<u32>,
    /// The graph's edge for each edge.
    pub edges: Vec<u32>,
    children: Vec<Vec<usize>>,
    /// The loop that each node is on: its first node, and the others.
    loops: Vec<Option<(usize, Range<usize>)>>,
}

impl Tree {
    pub fn new(start: u32) -> Tree {
        Tree {
            evidence: Evidence { nodes: vec![Node::default()], is_proof: true, ..Evidence::default() },
            story: Story::default(),
            states: vec![start],
            edges: Vec::new(),
            children: vec![Vec::new()],
            loops: vec![None],
        }
    }

    pub fn along(lasso: &Lasso) -> Tree {
        let mut tree = Tree::new(lasso.stem.start);
        let end = tree.extend(0, &lasso.stem.arcs);
        if let Some(cycle) = &lasso.cycle {
            tree.close(end, &cycle.arcs);
        }
        tree
    }

    /// Itself, or just its last state if the allowance has no room for it.
    pub fn within(self, allowance: &Allowance) -> Tree {
        let steps = self.states.len() - 1;
        if steps < allowance.states_like(&[]) {
            allowance.charge(&self.evidence);
            return self;
        }
        let mut end = Tree::new(self.states[steps]);
        end.evidence.omitted = steps;
        end.evidence.is_proof = self.evidence.is_proof;
        end
    }

    /// Adds a branch, and gives its last node.
    pub fn extend(&mut self, mut node: usize, arcs: &[Arc]) -> usize {
        for arc in arcs {
            self.link(node, self.states.len(), *arc);
            node = self.states.len();
            self.states.push(arc.to);
            self.evidence.nodes.push(Node::default());
            self.children.push(Vec::new());
            self.loops.push(None);
        }
        node
    }

    /// Adds a loop from a node's state back to it. No node may be on two loops, so this one may start a step later.
    pub fn close(&mut self, mut entry: usize, cycle: &[Arc]) {
        let mut cycle = cycle.to_vec();
        if self.loops[entry].is_some() && !cycle.is_empty() {
            entry = self.extend(entry, &cycle[..1]);
            cycle.rotate_left(1);
        }
        let Some(closing) = cycle.pop() else { return };
        let first = self.states.len();
        let last = self.extend(entry, &cycle);
        self.link(last, entry, closing);
        let others = first..self.states.len();
        others.clone().chain([entry]).for_each(|node| self.loops[node] = Some((entry, others.clone())));
    }

    fn link(&mut self, from: usize, to: usize, arc: Arc) {
        self.evidence.edges.push(Edge { from, to, step: None });
        self.edges.push(arc.edge);
        self.children[from].push(to);
    }

    /// The nodes of a path that the tree has already: through states that `hold`, to one of `goal` or,
    /// if `forever`, round a loop. Every loop of the tree is fair.
    pub fn find_path(
        &self,
        start: usize,
        hold: &dyn Fn(u32) -> bool,
        goal: &dyn Fn(u32) -> bool,
        forever: bool,
    ) -> Option<Vec<usize>> {
        let is_in = |set: &dyn Fn(u32) -> bool, node: usize| set(self.states[node]);
        let mut queue = vec![(start, None::<usize>)];
        let mut place = 0;
        while place < queue.len().min(MOST_REUSED) {
            let node = queue[place].0;
            let around = self.loops[node].clone().filter(|(_, others)| forever && others.len() < MOST_REUSED);
            let around: Vec<usize> = around.into_iter().flat_map(|(entry, others)| others.chain([entry])).collect();
            let stays = !around.is_empty() && around.iter().all(|&node| is_in(hold, node) && !is_in(goal, node));
            if stays || is_in(goal, node) {
                let mut nodes: Vec<usize> =
                    std::iter::successors(Some(place), |&place| queue[place].1).map(|place| queue[place].0).collect();
                nodes.reverse();
                if stays {
                    nodes.extend(around);
                }
                return Some(nodes);
            }
            for &child in &self.children[node] {
                if is_in(hold, node) && queue.iter().all(|(seen, _)| *seen != child) {
                    queue.push((child, Some(place)));
                }
            }
            place += 1;
        }
        None
    }

    /// Takes every edge again on the model itself. `None` if the model disagrees with the graph, on a step, on an
    /// atom, or on where a loop closes, as it may after a collision of hashes.
    pub async fn replay(
        self,
        model: &Model,
        search: &mut Search,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Option<Evidence>, Halt> {
        let mut evidence = self.evidence;
        let mut stepper = model.system.clone().stepper(None);
        evidence.nodes[0].state = search.state(StateId(self.states[0]), budget).await?;
        for (edge, &number) in evidence.edges.iter_mut().zip(&self.edges) {
            let from = &evidence.nodes[edge.from].state;
            let to = if number == REPEAT {
                all_successors(&mut *stepper, Some(from), 1, budget).await?.is_empty().then(|| from.clone())
            } else {
                let choice = number as usize - search.edges().of(StateId(self.states[edge.from])).start;
                edge.step = Some(search.edges().step(number as usize));
                budget.spend(4 + choice).await?;
                search.follow(from, choice).ok().filter(|(step, _)| Some(*step) == edge.step).map(|(_, to)| to)
            };
            match to {
                Some(to) if !edge.closes_loop() => evidence.nodes[edge.to].state = to,
                Some(to) if to == evidence.nodes[edge.to].state => {}
                _ => return Ok(None),
            }
        }
        for (node, &state) in evidence.nodes.iter().zip(&self.states) {
            // A letter need not be read again from the very state that it was read from.
            if let Some(letter) = labels.letter(state)
                && search.held_state(StateId(state)).as_ref() != Some(&node.state)
                && labels.read(model, &node.state) != Ok(letter)
            {
                return Ok(None);
            }
        }
        evidence.why = self.story.sentences(&evidence, model);
        Ok(Some(evidence))
    }
}
