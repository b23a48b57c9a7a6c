//! Picks a process that may go alone because it has its channels and elements to itself. Its moves are then an ample
//! set, as in Holzmann and Peled, "An improvement in formal verification".
//!
//! Exclusive use is inferred in each state, from what every process may still do. Where it cannot be, `xr` and `xs`
//! are taken at their word, provided that the search checks them.

use super::Shortcuts;
use super::prospects::Prospects;
use super::rights::{Inference, Right, Rights};
use crate::promela::system::System;
use modelmend_core::model::{Slot, slot_of};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The rights that are remembered, for all situations together.
const MOST_RIGHTS: usize = 1 << 19;
const RIGHTS_PER_UNIT: usize = 8;

/// The cache of one search. Its answer depends only on the state.
#[derive(Default)]
pub struct Ample {
    prospects: Prospects,
    /// What rights depend on: each process's prospect, and the values of the slots that it names.
    situation: Vec<Slot>,
    numbers: Vec<u32>,
    known: FxHashMap<Vec<Slot>, Rc<Rights>>,
    remembered: usize,
    inference: Inference,
    /// The rights worked out and the values compared since [`Ample::take_work`].
    inferred: usize,
}

impl Ample {
    /// The first process whose next statements all commute with whatever the others can do from here.
    #[inline]
    pub fn process(&mut self, system: &System, shortcuts: &Shortcuts, state: &[Slot]) -> Option<usize> {
        let mut places = system.places(state);
        if shortcuts.has_candidates && places.any(|(_, node)| shortcuts.is_candidate[node]) {
            self.choose(system, shortcuts, state)
        } else {
            None
        }
    }

    /// The units of work that inference has taken since this was last asked.
    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.inferred) / RIGHTS_PER_UNIT
    }

    fn choose(&mut self, system: &System, shortcuts: &Shortcuts, state: &[Slot]) -> Option<usize> {
        let rights = self.rights(system, shortcuts, state);
        let is_met = |right: Right| match right {
            Right::Never => false,
            Right::Always => true,
            Right::Unless { slot, length } => slot_of(state, slot) != length,
        };
        let mut candidates = system.places(state).filter(|&(_, node)| shortcuts.is_candidate[node]);
        let found = candidates.find(|&(pid, node)| {
            let present = &self.prospects.position(system, shortcuts, pid, node).present;
            present.as_ref().is_some_and(|present| present.iter().all(|&intent| is_met(rights.of(pid)[intent])))
        });
        found.map(|(pid, _)| pid)
    }

    fn rights(&mut self, system: &System, shortcuts: &Shortcuts, state: &[Slot]) -> Rc<Rights> {
        self.situation.clear();
        self.numbers.clear();
        for (pid, node) in system.places(state) {
            let number = self.prospects.position(system, shortcuts, pid, node).prospect;
            self.numbers.push(number);
            self.situation.push(number as Slot);
            let slots = &self.prospects.list[number as usize].slots;
            self.situation.extend(slots.iter().map(|&slot| slot_of(state, slot)));
        }
        self.inferred = self.inferred.saturating_add(self.situation.len());
        if let Some(known) = self.known.get(&self.situation) {
            return known.clone();
        }
        if self.remembered > MOST_RIGHTS {
            self.known.clear();
            self.remembered = 0;
        }
        let found = Rc::new(self.inference.rights(system, shortcuts, &mut self.prospects.list, &self.numbers, state));
        self.remembered += self.situation.len() + found.len();
        self.inferred = self.inferred.saturating_add(self.numbers.len() + found.len());
        self.known.insert(self.situation.clone(), found.clone());
        found
    }
}
