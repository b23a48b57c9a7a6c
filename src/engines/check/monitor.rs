//! What is checked as the search goes: assertions, dead ends and conditions. It also labels each state for later.

use super::labels::{ENDED, Labels};
use crate::explore::{StateId, Visitor};
use modelmend_core::logic::Formula;
use modelmend_core::model::{Atom, Halt, Model, Slot, Step};
use modelmend_core::source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

const RECENT: usize = 1024;
/// What the temporal checks will need for each state, besides its edges.
const ANALYSIS_BYTES: usize = 24;

/// A state, or with a choice one of its steps.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub state: StateId,
    pub choice: Option<usize>,
}

/// Something to look out for.
pub enum Target<'a> {
    Condition(&'a Formula, bool),
    FailedAssertion,
    DeadEnd { unless: Option<Atom> },
}

/// A target, and where it was first met.
struct Probe<'a> {
    target: Target<'a>,
    on_steps: bool,
    hit: Option<Spot>,
}

/// The visitor of a check's search.
pub struct Monitor<'a> {
    model: &'a Model,
    pub labels: Labels,
    labels_states: bool,
    /// The atoms for valid ends, which are read only where there is no successor.
    ends: Labels,
    probes: Vec<Probe<'a>>,
    /// Whether some probe has hit since this was cleared.
    pub has_news: bool,
    pub pause_at: usize,
    /// Every distinct step, with its class, and a cache in front.
    pub steps: FxHashMap<Step, u32>,
    recent: Vec<Option<(Step, u32)>>,
    reads_steps: bool,
    /// The class and choice of each step of the state being expanded.
    leaving: Vec<(u32, usize)>,
    /// The letters and classes that have been met together.
    pairs: FxHashSet<(u32, u32)>,
    states: usize,
}

impl<'a> Monitor<'a> {
    /// `labelled` are the formulas whose atoms will be needed in every state, if any will.
    pub fn new(model: &'a Model, targets: Vec<Target<'a>>, labelled: Option<Vec<&Formula>>) -> Monitor<'a> {
        let mut formulas: Vec<&Formula> = labelled.iter().flatten().copied().collect();
        let mut ends = Vec::new();
        let probe = |target| {
            match target {
                Target::Condition(condition, _) => formulas.push(condition),
                Target::DeadEnd { unless: Some(atom) } => ends.push(Formula::atom(atom, "", Span::default())),
                _ => {}
            }
            let on_steps = matches!(target, Target::Condition(condition, _) if condition.has_step_atoms());
            Probe { target, on_steps, hit: None }
        };
        let probes: Vec<Probe> = targets.into_iter().map(probe).collect();
        Monitor {
            model,
            labels: Labels::new(model, formulas),
            labels_states: labelled.is_some(),
            ends: Labels::new(model, &ends),
            reads_steps: probes.iter().any(|probe| probe.on_steps),
            probes,
            has_news: false,
            pause_at: usize::MAX,
            steps: FxHashMap::default(),
            recent: vec![None; RECENT],
            leaving: Vec::new(),
            pairs: FxHashSet::default(),
            states: 0,
        }
    }

    /// Where the target with this index was first met.
    pub fn hit(&self, target: usize) -> Option<Spot> {
        self.probes[target].hit
    }

    /// Whether a condition over the targets' atoms was true in every state, or on every step.
    pub fn always(&self, condition: &Formula) -> bool {
        if condition.has_step_atoms() {
            return self.pairs.iter().all(|&(letter, class)| self.labels.holds(condition, letter, class));
        }
        (0..self.labels.letters() as u32).all(|letter| self.labels.holds(condition, letter, ENDED))
    }

    #[cold]
    #[inline(never)]
    fn meet(&mut self, step: Step, spot: Spot) -> u32 {
        if step.fails() {
            self.mark(spot, |_, probe| matches!(probe.target, Target::FailedAssertion));
        }
        *self.steps.entry(step).or_insert_with(|| self.labels.classify(step))
    }

    fn examine(&mut self, id: StateId, state: &[Slot], successors: usize) -> Result<(), Halt> {
        let spot = Spot { state: id, choice: None };
        if successors == 0 {
            let letter = self.ends.read(self.model, state)?;
            self.mark(spot, |monitor, probe| match probe.target {
                Target::DeadEnd { unless } => unless.is_none_or(|atom| !monitor.ends.atom(atom, letter, ENDED)),
                _ => false,
            });
        }
        if self.labels.is_empty() && !self.labels_states {
            return Ok(());
        }
        let fresh = self.labels.letters() as u32;
        let letter = self.labels.read(self.model, state)?;
        if self.labels_states {
            self.labels.assign(id, letter)?;
            self.states += 1;
        }
        if letter == fresh {
            self.test(letter, ENDED, spot);
        }
        for index in 0..self.leaving.len() {
            let (class, choice) = self.leaving[index];
            if self.pairs.insert((letter, class)) {
                self.test(letter, class, Spot { choice: Some(choice), ..spot });
            }
        }
        self.leaving.clear();
        Ok(())
    }

    fn test(&mut self, letter: u32, class: u32, spot: Spot) {
        self.mark(spot, |monitor, probe| match probe.target {
            Target::Condition(condition, truth) if probe.on_steps == spot.choice.is_some() => {
                monitor.labels.holds(condition, letter, class) == truth
            }
            _ => false,
        });
    }

    fn mark(&mut self, spot: Spot, is_hit: impl Fn(&Monitor, &Probe) -> bool) {
        for index in 0..self.probes.len() {
            if self.probes[index].hit.is_none() && is_hit(self, &self.probes[index]) {
                self.probes[index].hit = Some(spot);
                self.has_news = true;
            }
        }
    }
}

impl Visitor for Monitor<'_> {
    #[inline(always)]
    fn step(&mut self, from: StateId, choice: usize, step: Step) {
        let place = (step.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT.ilog2())) as usize;
        let class = match self.recent[place] {
            Some((known, class)) if known == step => class,
            _ => {
                let class = self.meet(step, Spot { state: from, choice: Some(choice) });
                self.recent[place].insert((step, class)).1
            }
        };
        if self.reads_steps && self.leaving.last().is_none_or(|(last, _)| *last != class) {
            self.leaving.push((class, choice));
        }
    }

    #[inline(always)]
    fn state(&mut self, id: StateId, state: &[Slot], successors: usize) -> Result<(), Halt> {
        let is_plain = successors > 0 && self.labels.is_empty() && !self.labels_states;
        if is_plain { Ok(()) } else { self.examine(id, state, successors) }
    }

    fn preview(&mut self, id: StateId, state: &[Slot]) -> bool {
        let fresh = self.labels.letters() as u32;
        // A fault is reported when the state's turn comes.
        if !self.labels.is_empty() && self.labels.read(self.model, state) == Ok(fresh) {
            self.test(fresh, ENDED, Spot { state: id, choice: None });
        }
        self.has_news
    }

    #[inline]
    fn wants_pause(&self, found: usize) -> bool {
        self.has_news || found >= self.pause_at
    }

    fn take_work(&mut self) -> usize {
        self.labels.take_work()
    }

    fn bytes(&self) -> usize {
        self.labels.bytes() + self.steps.capacity() * 20 + self.pairs.capacity() * 10 + self.states * ANALYSIS_BYTES
    }
}
