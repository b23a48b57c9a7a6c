//! Source patches: small edits to the user's own text after which a full check passes. The remedies for recognised
//! causes are tried first, then blind edits of suspect text. Each that passes is judged by the behaviour that it keeps.

mod locate;
mod propose;
mod prune;
mod search;

pub use super::judge::is_hollow;
pub use super::version::Version;
pub(super) use locate::nearness;
pub use search::{Screened, explain, find, scout};

use super::cause::{Cause, CauseKind};
use super::judge::{Example, Review};
use modelmend_core::budget::{Stop, Work};
use modelmend_core::logic::Problem;
use modelmend_core::model::outline::Outline;
use modelmend_core::source::{Sources, Span};
use serde::Serialize;
use std::rc::Rc;
use tsify::Tsify;

/// Whether a patched text keeps the user's constraints.
pub type Compliance<'a> = &'a dyn Fn(Sources, Problem) -> Work<'a, bool>;

/// What to mend, and how to load the texts that are tried.
pub struct Task<'a> {
    pub sources: &'a Sources,
    /// Loads a text, and counts its warnings.
    pub rebuild: &'a dyn Fn(&Sources) -> Option<(Problem, usize)>,
    pub outline: &'a dyn Fn(&Sources) -> Outline,
    pub complies: Compliance<'a>,
    /// The one property to mend, while others that fail may go on failing. Left out, all must hold.
    pub property: Option<usize>,
    pub locked: Vec<Span>,
    pub allow_vacuous: bool,
    /// How long to look for better patches once there is a likely one, in about seconds' worth of work.
    /// It is counted and not timed, so that a request always gives the same patches.
    pub patience: f64,
    /// What a [`scout`] has found of a trial, by its key.
    pub screened: &'a dyn Fn(&str) -> Option<Screened>,
    /// Hears the results whenever the causes, the suspects or the patches change.
    pub on_progress: &'a dyn Fn(&Found),
}

/// The results of a search.
#[derive(Default)]
pub struct Found {
    /// Whether anything was wrong.
    pub needed: bool,
    /// Whether the check of the original gave every verdict.
    pub is_decided: bool,
    pub causes: Vec<Rc<Cause>>,
    /// Best first, so the likely come before the doubtful.
    pub patches: Vec<Patch>,
    /// Patches that add fairness, best first.
    pub assumptions: Vec<Patch>,
    /// A run that shows what is wrong, and so one that every patch forbids.
    pub counterexample: Option<Example>,
    /// Suspect text, with its guilt from 0 to 1.
    pub suspects: Vec<(Span, f32)>,
    pub tried: usize,
    /// Whether no edit is left to try.
    pub is_exhausted: bool,
    /// Edits that made the properties hold and were refused, each with the rule that it broke.
    pub refused: Vec<(String, String)>,
    pub stopped: Option<Stop>,
}

/// An edited text whose properties hold.
pub struct Patch {
    pub sources: Sources,
    pub problem: Problem,
    /// What it changes, such as "Line 9: change `false` to `true`."
    pub change: String,
    pub site: Span,
    /// The causes for which it is the remedy. A blind edit has none.
    pub causes: Vec<Rc<Cause>>,
    /// Its doubts are those that its causes do not answer.
    pub review: Review,
    /// The properties that were checked, by index.
    pub checked: Vec<usize>,
    merit: search::Merit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Trust {
    /// Nothing was found against it.
    Likely,
    Doubtful,
}

impl Patch {
    /// Whether it adds fairness.
    pub fn assumes(&self) -> bool {
        self.causes.iter().any(|cause| cause.kind.is_about_fairness())
    }

    pub fn trust(&self) -> Trust {
        if self.review.doubts.is_empty() { Trust::Likely } else { Trust::Doubtful }
    }
}

impl Found {
    /// The best likely patch or assumption.
    pub fn recommendation(&self) -> Option<&Patch> {
        let [patch, assumption] =
            [&self.patches, &self.assumptions].map(|list| list.first().filter(|best| best.trust() == Trust::Likely));
        let (Some(patch), Some(assumption)) = (patch, assumption) else { return patch.or(assumption) };
        // Every model of processes needs `FAIRNESS running`. Other fairness yields to a patch with something in its favour.
        let is_scheduling = assumption.causes.iter().all(|cause| cause.kind == CauseKind::Starvation);
        let is_founded = patch.review.revives || patch.causes.iter().any(|cause| cause.kind < CauseKind::ArmOrder);
        Some(if is_founded && !is_scheduling { patch } else { assumption })
    }
}
