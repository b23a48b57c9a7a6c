//! The replies of the patch topic, as JSON and as TypeScript types. In sentences, code is in backticks.

use crate::api::check::EvidenceView;
use crate::api::view::{DiagnosticView, SpanView};
use modelmend_analysis::repair::cause::CauseKind;
use modelmend_analysis::repair::judge::{Behaviour, DoubtKind};
use modelmend_analysis::repair::patch::Trust;
use modelmend_core::budget::Stop;
use serde::Serialize;
use std::collections::BTreeMap;
use tsify::Tsify;

#[derive(Default, Serialize, Tsify)]
pub struct CauseReport {
    pub causes: Vec<CauseView>,
}

/// A mistake that a counterexample and the text show.
#[derive(Serialize, Tsify)]
pub struct CauseView {
    pub kind: CauseKind,
    pub message: String,
    /// The lines of the main file that the message is about, in order.
    pub lines: Vec<u32>,
    pub spans: Vec<SpanView>,
    /// The properties whose counterexamples show it, by index.
    pub properties: Vec<usize>,
}

#[derive(Default, Serialize, Tsify)]
pub struct PatchReport {
    /// Errors in the constraints, or in what is to be kept. With any, nothing is tried.
    pub diagnostics: Vec<DiagnosticView>,
    /// Whether a property or a constraint fails.
    pub needed: bool,
    /// Whether the check of the model as it is gave every verdict.
    #[serde(skip)]
    pub complete: bool,
    pub causes: Vec<CauseView>,
    /// Best first, so the likely come before the doubtful.
    pub patches: Vec<PatchView>,
    /// Patches that add fairness.
    pub assumptions: Vec<PatchView>,
    /// The best likely patch or assumption.
    #[tsify(type = "Recommendation | null")]
    pub recommendation: Option<Recommendation>,
    pub suspects: Vec<SuspectView>,
    /// Edits that made the properties hold, but for a bad reason.
    pub refused: Vec<RefusedPatch>,
    /// What was tried, in a sentence.
    pub tried: String,
    /// Whether every edit was tried, so that a longer search would find no more.
    pub exhausted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Stop>,
}

/// The same fields as those of one patch or assumption.
#[derive(Serialize, Tsify)]
pub struct Recommendation {
    pub summary: String,
    pub source: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[tsify(type = "Record<string, string>")]
    pub files: BTreeMap<String, String>,
}

#[derive(Serialize, Tsify)]
pub struct PatchView {
    /// What it changes, and what speaks against it.
    pub summary: String,
    /// The whole patched text of the main file.
    pub source: String,
    /// The patched text of any other file that it changes.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[tsify(type = "Record<string, string>")]
    pub files: BTreeMap<String, String>,
    pub trust: Trust,
    pub detail: PatchDetail,
}

#[derive(Serialize, Tsify)]
pub struct PatchDetail {
    pub change: String,
    pub span: SpanView,
    /// The cause for which it is the remedy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// What was checked, and no more.
    pub assurance: String,
    /// Empty just if the patch is likely.
    pub doubts: Vec<DoubtView>,
    pub behaviour: Behaviour,
    /// The share of the original's good states, from 0 to 1, in which it changes steps that were not heading for a failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regret: Option<f32>,
    /// Conditions and statements that can no longer be reached.
    pub lost: Vec<String>,
    /// Whether it edits a definition that a property names.
    pub redefines: bool,
    /// The properties that were checked again and hold, by index.
    pub checked: Vec<usize>,
    /// A run of the original that it rules out: a good one if there is any, or else a counterexample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forbids: Option<RunView>,
    /// A run of the patched model that the original lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allows: Option<RunView>,
}

#[derive(Serialize, Tsify)]
pub struct DoubtView {
    pub kind: DoubtKind,
    pub message: String,
}

#[derive(Serialize, Tsify)]
pub struct RunView {
    /// Its `why` is its caption.
    pub run: EvidenceView,
    /// For a good run that is forbidden: the property to keep, if its end must still happen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep: Option<String>,
}

#[derive(Serialize, Tsify)]
pub struct SuspectView {
    pub span: SpanView,
    /// From 0 to 1.
    pub guilt: f32,
}

#[derive(Serialize, Tsify)]
pub struct RefusedPatch {
    pub change: String,
    pub rule: String,
}
