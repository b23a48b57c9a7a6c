//! The report of `nayo` as text: the graph, the plateau, and what the hunt found.

use super::{File, Presented, Report, check, lines};
use crate::api::nayo::report::{NayoCoverage, NayoReport};
use crate::api::view::DiagnosticView;
use crate::api::view::name_of;
use modelmend_engines::check::Verdict;
use modelmend_engines::nayo::NayoSize;

/// The most names in one list.
const MOST_NAMES: usize = 20;

impl Report for NayoReport {
    fn diagnostics(&self) -> &[DiagnosticView] {
        &self.diagnostics
    }
}

pub fn present(file: &File, report: &NayoReport) -> Presented {
    let mut out = vec![format!("{}: {}", file.path.display(), size(&report.graph))];
    if let Some(most) = report.reached.last() {
        let plateau = report.plateau.map_or("no plateau".into(), |at| format!("a plateau from search {at}"));
        out.push(format!("  {} searches reached {most} OR-nodes, with {plateau}", report.reached.len()));
        out.extend(names("  never reached", report.unreached.iter()));
        out.extend(names("  funnel", report.funnel.iter().map(|passage| &passage.variable)));
    }
    if let Some(NayoCoverage { states, goals, complete, covered }) = report.exhaustive {
        let extent = if complete { "" } else { ", not finished," };
        out.push(format!(
            "  exhaustive search{extent} reached {goals} in {states} states, and {covered} of those were found"
        ));
    }
    for property in &report.properties {
        let status = match property.verdict {
            Verdict::Fails => "FAILS".into(),
            _ => name_of(&property.status).replace('-', " "),
        };
        out.push(format!("  {status:<12} line {}, {}: {}", property.line, property.kind, property.text));
        if let Some(claim) = &property.claim {
            out.extend(names("    claimed, but by no run that was found", claim.iter()));
        }
        out.extend(property.counterexample.iter().flat_map(check::evidence));
    }
    let verdicts = report.properties.iter().map(|property| property.verdict);
    Ok((lines(out), check::outcome(verdicts, report.stopped.is_some())))
}

fn size(NayoSize { or_nodes, and_nodes, yes_edges, no_edges }: &NayoSize) -> String {
    match or_nodes {
        0 => "no NAYO graph".into(),
        _ => format!("{or_nodes} OR-nodes, {and_nodes} AND-nodes, {yes_edges} YES-edges, {no_edges} NO-edges"),
    }
}

fn names<'a>(title: &str, names: impl ExactSizeIterator<Item = &'a String>) -> Option<String> {
    let rest = (names.len() > MOST_NAMES).then(|| format!("and {} more", names.len() - MOST_NAMES));
    let shown: Vec<String> = names.take(MOST_NAMES).cloned().chain(rest).collect();
    (!shown.is_empty()).then(|| format!("{title}: {}", shown.join(", ")))
}
