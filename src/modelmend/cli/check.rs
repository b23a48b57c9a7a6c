//! The report of `check` as text: verdicts, caveats, and counterexamples that show only what changes.

use super::{File, Outcome, Presented, Report, lines, work};
use crate::api;
use crate::api::check::report::{CheckReport, EvidenceView, PropertyView};
use crate::api::patch::report::CauseView;
use crate::api::view::{BlockedView, DiagnosticView, StateView, StepView};
use modelmend_core::model::Value;
use modelmend_engines::check::Verdict;
use modelmend_engines::check::story::count;
use rustc_hash::FxHashMap;

const LEAST_SECONDS_FOR_CAUSES: f64 = 0.25;

impl Report for CheckReport {
    fn diagnostics(&self) -> &[DiagnosticView] {
        &self.diagnostics
    }

    fn fault(&self) -> Option<&EvidenceView> {
        self.fault.as_ref()
    }
}

pub fn present(file: &File, report: &CheckReport) -> Presented {
    let reduced = if report.reduced { " after reduction" } else { "" };
    let partial = if report.complete { "" } else { " visited" };
    let mut out = vec![format!("{}: {} states{partial}{reduced}", file.path.display(), report.states)];
    out.extend(report.stopped.iter().map(|stopped| format!("  {}", stopped.message)));
    let has_failure = report.properties.iter().any(|property| property.verdict == Verdict::Fails);
    let causes = if has_failure { causes(file) } else { Vec::new() };
    for (index, property) in report.properties.iter().enumerate() {
        let verdict = verdict(property, report.stopped.is_some());
        out.push(format!("  {verdict:<12} line {}, {}: {}", property.line, property.kind, property.text));
        let own = causes.iter().filter(|cause| cause.properties.contains(&index));
        out.extend(own.map(|cause| format!("    cause: {}", cause.message)));
        let safe = |depth| format!("    No counterexample within {}.", count(depth, "step"));
        out.extend(property.safe_depth.map(safe));
        out.extend(property.caveats.iter().map(|caveat| format!("    note: {}", caveat.message)));
        out.extend(property.counterexample.iter().chain(&property.others).flat_map(evidence));
    }
    let verdicts = report.properties.iter().map(|property| property.verdict);
    Ok((lines(out), outcome(verdicts, report.stopped.is_some())))
}

/// They are sought in the time that the check has left.
fn causes(file: &File) -> Vec<CauseView> {
    let seconds = file.budget.seconds_left().max(LEAST_SECONDS_FOR_CAUSES);
    let report = work(&file.session, async move |session, budget| {
        api::patch::causes(session, &budget.narrowed(seconds, usize::MAX)).await
    });
    report.causes
}

fn verdict(property: &PropertyView, is_stopped: bool) -> String {
    match (&property.value, property.verdict) {
        (Some(value), _) => value.to_string(),
        (_, Verdict::Holds) if !property.caveats.is_empty() => "holds, but".into(),
        (_, Verdict::Holds) => "holds".into(),
        (_, Verdict::Fails) => "FAILS".into(),
        _ if is_stopped => "not finished".into(),
        _ => "unknown".into(),
    }
}

pub fn outcome(verdicts: impl Iterator<Item = Verdict>, is_stopped: bool) -> Outcome {
    let of = |verdict| match verdict {
        Verdict::Holds => Outcome::Holds,
        Verdict::Fails => Outcome::Fails,
        Verdict::Unknown => Outcome::NotFinished,
    };
    let least = if is_stopped { Outcome::NotFinished } else { Outcome::Holds };
    verdicts.map(of).fold(least, Outcome::max)
}

pub fn evidence(evidence: &EvidenceView) -> Vec<String> {
    let mut out = vec![format!("    {}", evidence.why)];
    out.extend(steps(evidence));
    out.extend(evidence.waiting.iter().map(waiting));
    out
}

pub fn steps(evidence: &EvidenceView) -> Vec<String> {
    let states = &evidence.states;
    let mut out = Vec::new();
    if evidence.omitted > 0 {
        out.push(format!("    ({} states are left out before these)", evidence.omitted));
    }
    out.extend(states.first().map(|first| format!("    {:>4}  {}", 0, changes(&first.state, None))));
    let mut last = Some(0);
    for edge in &evidence.edges {
        let to = edge.to;
        if Some(edge.from) != last {
            out.push(format!("          from {} again:", edge.from));
        }
        let step = edge.step.as_ref().map_or(String::new(), step);
        if edge.closes_loop {
            out.push(format!("          {step}back to {to}, for ever"));
            last = None;
        } else {
            let changes = changes(&states[to].state, Some(&states[edge.from].state));
            out.push(format!("    {to:>4}  {step}{changes}").trim_end().into());
            last = Some(to);
        }
    }
    out
}

pub fn waiting(BlockedView { process, action, reason, span }: &BlockedView) -> String {
    format!("    {} waits at line {}, `{action}`: {reason}", process.as_deref().unwrap_or(""), span.line)
}

fn step(step: &StepView) -> String {
    let mut parts = Vec::from_iter(step.process.clone());
    parts.push(step.action.clone());
    parts.extend(step.inputs.iter().flat_map(|inputs| &inputs.0).map(assignment));
    parts.retain(|part| !part.is_empty());
    if parts.is_empty() { String::new() } else { format!("[{}]  ", parts.join(": ")) }
}

fn changes(state: &StateView, before: Option<&StateView>) -> String {
    let values = state.values.0.iter();
    if let Some(name) = &state.name {
        let labels: Vec<&str> =
            values.filter(|(_, value)| *value == Value::Bool(true)).map(|(atom, _)| &**atom).collect();
        return format!("{name} {{{}}}", labels.join(", "));
    }
    let old: FxHashMap<&String, &Value> =
        before.iter().flat_map(|before| &before.values.0).map(|(name, value)| (name, value)).collect();
    values.filter(|(name, value)| old.get(name) != Some(&value)).map(assignment).collect::<Vec<_>>().join(", ")
}

fn assignment((name, value): &(String, Value)) -> String {
    format!("{name} = {value}")
}
