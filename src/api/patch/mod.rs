//! Source patches for SMV and Promela: the `patches` of the `repair` report, and the page's stream of them.

use super::view::SpanView;
use super::{Answer, Session, reply};
use crate::budget::{Budget, Stop};
use crate::lang::{self, Language};
use crate::source::{FileId, Sources, Span};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use tsify::Tsify;

/// A caller waits for the whole report, but the page shows each patch as it comes.
const CALL_PATIENCE: f64 = 0.35;
const PAGE_PATIENCE: f64 = 1.5;

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase")]
pub enum Ask {
    /// Publishes the report whenever it grows. With a `property`, others that fail may go on failing.
    Find { property: Option<usize> },
}

#[derive(Default, Serialize, Tsify)]
pub struct PatchReport {
    /// Whether anything was wrong.
    pub needed: bool,
    pub patches: Vec<PatchView>,
    pub suspects: Vec<SuspectView>,
    /// Edits that made the properties hold, but for a bad reason.
    pub refused: Vec<RefusedPatch>,
    /// What was tried, in a sentence.
    pub tried: String,
}

#[derive(Serialize, Tsify)]
pub struct PatchView {
    /// What it changes, and what is lost.
    pub summary: String,
    /// The whole patched text of the main file.
    pub source: String,
    /// The patched text of any other file that it changes.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[tsify(type = "Record<string, string>")]
    pub files: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<PatchDetail>,
}

#[derive(Serialize, Tsify)]
pub struct PatchDetail {
    pub change: String,
    pub span: SpanView,
    /// Conditions and statements that can no longer be reached.
    pub lost: Vec<String>,
    /// The properties that were checked again and hold, by index.
    pub checked: Vec<usize>,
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

pub async fn answer(session: &Session, _: Ask, budget: &Budget) -> Answer {
    reply(&find(session, budget).await)
}

pub async fn find(_: &Session, _: &Budget) -> PatchReport {
    PatchReport::default()
}
