//! Every verdict: safety, CTL and LTL over one exploration, with counterexamples and caveats.

mod evidence;
mod options;
mod outcome;

pub use evidence::{Edge, Evidence, Node};
pub use options::Options;
pub use outcome::{Caveat, CaveatKind, Distance, Extent, Finding, Outcome, Verdict};

pub struct Explored {
    pub search: crate::explore::Search,
}
