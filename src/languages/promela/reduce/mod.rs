//! The reductions. Each depends only on the text and the state, so they suit every store and order of search.
//!
//! - A local variable is cleared once nothing can read its value, and a write-only global is never changed.
//! - A node is *private* if its statements neither see nor disturb anything else. A process there goes first, and
//!   alone (partial-order reduction), and with only one move it goes on within the same step (statement merging).
//!   Every loop keeps a node that is not private, so that no process is put off for ever, as in Kurshan, Levin,
//!   Minea, Peled and Yenigün, "Static partial order reduction".
//! - A process also goes alone where it has channels or elements of arrays to itself: see [`Ample`].

mod accesses;
mod ample;
mod dead;
mod exclusive;
mod private;
mod prospects;
mod relevance;
mod rights;
mod sharing;
#[cfg(test)]
mod tests;
mod watched;

pub use ample::Ample;
pub use exclusive::is_respected;
pub use relevance::may_fault;

use super::layout::GLOBALS;
use super::program::Program;
use super::system::{EXCLUSIVE, System};
use accesses::Footprint;
use dead::Liveness;
use modelmend_core::model::{Keeps, Reduction, Slot, slot_of};
use relevance::Relevance;
use sharing::Loops;
use std::ops::Range;
use watched::Watched;

/// What the text of a model allows a search to leave out.
pub struct Shortcuts {
    /// By node.
    pub is_private: Vec<bool>,
    is_candidate: Vec<bool>,
    has_candidates: bool,
    /// Whether a process at a private node goes alone. If not, its moves are only merged.
    pub goes_alone: bool,
    /// As [`System::scratch`], with the write-only globals.
    pub scratch: Vec<bool>,
    liveness: Liveness,
    /// By edge.
    footprints: Vec<Footprint>,
    /// By node, as [`accesses::heeding_blocks`].
    heeds_blocks: Vec<bool>,
    loops: Loops,
    watched: Watched,
    /// Whether `xr` and `xs` are being checked, and so may be relied on.
    trusts_claims: bool,
}

impl Shortcuts {
    /// `None` if nothing can be left out.
    pub fn new(system: &System, reduction: &Reduction) -> Option<Shortcuts> {
        let program = &system.program;
        let watched = Watched::new(system, reduction);
        let relevance = Relevance::new(program, &watched.variables);
        let loops = Loops::new(program);
        let sharing = sharing::variables(program, &relevance, &loops, &watched.variables);
        let footprints: Vec<Footprint> =
            program.edges.iter().map(|edge| Footprint::new(&edge.action, &relevance, &sharing)).collect();
        let nodes = private::nodes(system, &watched, &footprints, &loops, reduction.keeps);
        let shortcuts = Shortcuts {
            has_candidates: nodes.is_candidate.contains(&true),
            is_private: nodes.is_private,
            is_candidate: nodes.is_candidate,
            goes_alone: reduction.keeps == Keeps::VisibleOrder,
            scratch: scratch_slots(system, &relevance),
            liveness: Liveness::new(program, &relevance, &watched.variables),
            footprints,
            heeds_blocks: accesses::heeding_blocks(program),
            loops,
            watched,
            trusts_claims: reduction.assumed.contains(&EXCLUSIVE),
        };
        let reorders = shortcuts.is_private.contains(&true) || shortcuts.has_candidates;
        (reorders || !shortcuts.liveness.is_idle() || shortcuts.scratch != system.scratch).then_some(shortcuts)
    }

    /// The cells of a process's locals that are dead after this edge, and may not have been before.
    #[inline]
    pub fn dying(&self, edge: usize) -> &[Range<u32>] {
        &self.liveness.dying[edge]
    }

    /// Whether two states differ only in dead and write-only variables.
    pub fn are_alike(&self, system: &System, a: &[Slot], b: &[Slot]) -> bool {
        let mut differing = (0..a.len().max(b.len()) as u32).filter(|&slot| slot_of(a, slot) != slot_of(b, slot));
        differing.all(|slot| {
            let frames = &system.layout.frames;
            let Some(frame) = frames.iter().find(|frame| (frame.locals()..frame.end).contains(&slot)) else {
                return self.scratch.get(slot as usize) == Some(&true);
            };
            let node = slot_of(a, frame.place) as usize;
            let cell = (slot - frame.locals()) as usize;
            let variable = variable_at(&system.program, system.program.nodes[node].kind, cell);
            variable.is_some_and(|variable| self.liveness.is_dead(variable, node))
        })
    }
}

fn variable_at(program: &Program, kind: usize, cell: usize) -> Option<usize> {
    program.variables.iter().position(|variable| variable.owner == Some(kind) && variable.cells.contains(&cell))
}

fn scratch_slots(system: &System, relevance: &Relevance) -> Vec<bool> {
    let mut slots = system.scratch.clone();
    for (id, variable) in system.program.variables.iter().enumerate() {
        if variable.owner.is_none() && variable.is_written && relevance.is_write_only(id) {
            let own = GLOBALS as usize + variable.cells.start..GLOBALS as usize + variable.cells.end;
            slots.resize(slots.len().max(own.end), false);
            slots[own].fill(true);
        }
    }
    slots
}
