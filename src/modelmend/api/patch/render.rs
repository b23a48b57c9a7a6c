//! Turns what the search found into the report.

use super::report::*;
use crate::api::Session;
use crate::api::check::evidence_view;
use crate::api::view::{SpanView, Viewer};
use modelmend_analysis::repair::cause::Cause;
use modelmend_analysis::repair::judge::{Behaviour, DoubtKind, Example};
use modelmend_analysis::repair::patch::{Found, Patch};
use modelmend_core::budget::Stop;
use modelmend_core::sort::{Order, gather};
use modelmend_core::source::{FileId, Sources};
use modelmend_engines::check::story::count;
use std::collections::BTreeMap;
use std::rc::Rc;

pub fn report(session: &Session, found: &Found) -> PatchReport {
    let sources = &session.sources;
    let views = |patches: &[Patch]| patches.iter().map(|patch| view(session, found, patch)).collect();
    let recommend = |patch: &Patch| Recommendation {
        summary: summary(patch),
        source: patch.sources.text(FileId::MAIN).into(),
        files: other_files(patch, sources),
    };
    let suspect = |&(span, guilt)| SuspectView { span: SpanView::new(span, sources), guilt };
    PatchReport {
        diagnostics: Vec::new(),
        needed: found.needed,
        complete: found.is_decided,
        causes: causes(&found.causes, sources),
        patches: views(&found.patches),
        assumptions: views(&found.assumptions),
        recommendation: found.recommendation().map(recommend),
        suspects: found.suspects.iter().map(suspect).collect(),
        refused: found.refused.iter().cloned().map(|(change, rule)| RefusedPatch { change, rule }).collect(),
        tried: tried(found),
        exhausted: found.is_exhausted,
        stopped: found.stopped,
    }
}

pub fn causes(causes: &[Rc<Cause>], sources: &Sources) -> Vec<CauseView> {
    let view = |cause: &Rc<Cause>| {
        let own = cause.spans.iter().filter(|span| span.file == FileId::MAIN);
        let mut lines: Vec<u32> = own.map(|&span| sources.line(span)).collect();
        lines.order();
        lines.dedup();
        CauseView {
            kind: cause.kind,
            message: cause.message.clone(),
            lines,
            spans: cause.spans.iter().map(|&span| SpanView::new(span, sources)).collect(),
            properties: cause.properties.clone(),
        }
    };
    causes.iter().map(view).collect()
}

fn other_files(patch: &Patch, sources: &Sources) -> BTreeMap<String, String> {
    let changed = sources.ids().skip(1).filter(|&file| patch.sources.text(file) != sources.text(file));
    gather(changed.map(|file| (sources.name(file).to_string(), patch.sources.text(file).to_string())))
}

fn summary(patch: &Patch) -> String {
    let doubts = patch.review.doubts.iter().map(|doubt| &*doubt.message);
    [&*patch.change].into_iter().chain(doubts).collect::<Vec<_>>().join(" ")
}

fn view(session: &Session, found: &Found, patch: &Patch) -> PatchView {
    let review = &patch.review;
    let shown = |viewer: Viewer, example: &Example| RunView {
        run: evidence_view(viewer, &example.run),
        keep: example.keep.clone(),
    };
    let forbidden = review.forbids.as_ref().or(found.counterexample.as_ref());
    let patched = Viewer { model: &patch.problem.model, sources: &patch.sources };
    PatchView {
        summary: summary(patch),
        source: patch.sources.text(FileId::MAIN).into(),
        files: other_files(patch, &session.sources),
        trust: patch.trust(),
        detail: PatchDetail {
            change: patch.change.clone(),
            span: SpanView::new(patch.site, &session.sources),
            cause: patch.causes.first().map(|cause| cause.message.clone()),
            assurance: assurance(patch),
            doubts: review.doubts.iter().map(|it| DoubtView { kind: it.kind, message: it.message.clone() }).collect(),
            behaviour: review.behaviour,
            regret: review.regret,
            lost: review.lost.clone(),
            redefines: review.doubts.iter().any(|doubt| doubt.kind == DoubtKind::Definition),
            checked: patch.checked.clone(),
            forbids: session.viewer().ok().zip(forbidden).map(|(viewer, example)| shown(viewer, example)),
            allows: review.allows.as_ref().map(|example| shown(patched, example)),
        },
    }
}

fn assurance(patch: &Patch) -> String {
    let all = patch.problem.properties.len();
    let holds = match patch.checked.len() {
        1 if all == 1 => "The property holds".into(),
        checked if checked == all => format!("All {all} properties hold"),
        1 => format!("One of the {all} properties holds"),
        checked => format!("{checked} of the {all} properties hold"),
    };
    if patch.assumes() {
        return format!("{holds} on the runs that this assumes. Whether the real system is that fair was not checked.");
    }
    let Behaviour { states_before, states, exact, .. } = patch.review.behaviour;
    let compared = match exact {
        true => format!("Its {} were compared with the original's {states_before}.", count(states, "state")),
        false => "The model is large, so only its first states were compared with the original's.".into(),
    };
    format!("{holds} with this patch. {compared} Whether it is what you meant was not checked.")
}

fn tried(found: &Found) -> String {
    let ending = found.stopped.map(|stop| match stop {
        Stop::Time => "Time ran out",
        Stop::Cancelled => "The search was cancelled",
        _ => "A limit was reached",
    });
    let edits = count(found.tried, "edit");
    match ending {
        None if !found.needed => "Nothing fails.".into(),
        Some(ending) if !found.needed => format!("{ending} before anything was seen to fail."),
        Some(ending) if found.tried == 0 => format!("{ending} before any edit could be tried."),
        Some(ending) => format!("{ending} after trying {edits}."),
        None if found.tried == 0 => "There is no edit to try in the text that may be changed.".into(),
        None if found.is_exhausted => format!("Tried {edits}, which is all that the search knows."),
        None => format!("Tried {edits}, the likeliest first."),
    }
}
