//! The report of `repair` as text: the causes, each patch and assumption as a unified diff, then the updates in words.

use super::system::{self, Replacement};
use super::{File, Outcome, Presented, Report, printable};
use crate::api::repair::report::{RepairReport, UpdateEnding};
use crate::api::view::DiagnosticView;
use crate::api::view::name_of;
use modelmend_core::sort::Order;
use similar::TextDiff;
use std::collections::BTreeMap;
use std::path::PathBuf;

impl Report for RepairReport {
    fn diagnostics(&self) -> &[DiagnosticView] {
        &self.update.diagnostics
    }
}

/// A patch or an update, as it is listed.
struct Offer<'a> {
    title: String,
    /// What follows the title.
    caption: String,
    rewrites: Vec<Rewrite<'a>>,
    /// Whether `--write` may take it: the recommendation, or an update of a text that lists its states.
    is_trusted: bool,
}

/// A file, its text, and what a repair makes of it.
struct Rewrite<'a> {
    path: PathBuf,
    before: &'a str,
    after: &'a str,
}

pub fn present(file: &File, report: &RepairReport, write: bool) -> Presented {
    if let Some(search) = report.update.searches.iter().find(|search| search.ending == UpdateEnding::Unsupported)
        && !report.update.needed
    {
        return Ok((remark(&search.message), Outcome::NotFinished));
    }
    if !report.update.needed {
        return Ok(match report.update.complete {
            true => (remark("Nothing fails, so there is nothing to repair."), Outcome::Holds),
            false => {
                (remark("Not finished: a limit was reached before anything was seen to fail."), Outcome::NotFinished)
            }
        });
    }
    let offers = offers(file, report);
    let mut out: String = report.causes.iter().map(|cause| remark(&format!("Cause: {}", cause.message))).collect();
    for offer in &offers {
        out += &remark(&format!("{}{}", offer.title, offer.caption));
        out.extend(offer.rewrites.iter().map(diff));
    }
    if report.recommendation.is_none() {
        out.extend(report.tried.as_deref().map(remark));
    }
    let unfound = report.update.searches.iter().filter(|search| search.ending != UpdateEnding::Found);
    out.extend(unfound.map(|search| remark(&search.message)));
    match offers.iter().find(|offer| offer.is_trusted && !offer.rewrites.is_empty()) {
        Some(best) if write => Ok((out + &write_files(best)?, Outcome::Holds)),
        None if write => Ok((out + &remark("Nothing was written, because no patch is likely."), Outcome::Fails)),
        _ => Ok((out, Outcome::Fails)),
    }
}

fn offers<'a>(file: &'a File, report: &'a RepairReport) -> Vec<Offer<'a>> {
    let mut patches = Vec::new();
    for (title, list) in [("Patch", &report.patches), ("Assumption", &report.assumptions)] {
        for (rank, patch) in (1..).zip(list) {
            let is_recommended = report
                .recommendation
                .as_ref()
                .is_some_and(|best| best.source == patch.source && best.files == patch.files);
            let trust = if is_recommended { "recommended".into() } else { name_of(patch.trust) };
            patches.push(Offer {
                title: format!("{title} {rank}"),
                caption: format!(" ({trust}): {}", patch.summary),
                rewrites: rewrites(file, &patch.source, &patch.files),
                is_trusted: is_recommended,
            });
        }
    }
    patches.order_by_key(|offer| !offer.is_trusted);
    let updates = (1..).zip(&report.update.updates).map(|(rank, update)| Offer {
        title: format!("Update {rank}"),
        caption: format!(" ({}): {}", name_of(update.scope), update.summary),
        rewrites: update
            .source
            .as_ref()
            .map_or(Vec::new(), |source| rewrites(file, source, const { &BTreeMap::new() })),
        is_trusted: true,
    });
    patches.into_iter().chain(updates).collect()
}

fn rewrites<'a>(file: &'a File, source: &'a str, others: &'a BTreeMap<String, String>) -> Vec<Rewrite<'a>> {
    let request = &file.session.request;
    let main = Rewrite { path: file.path.into(), before: &request.source, after: source };
    let others = request.files.iter().filter_map(|(name, before)| {
        Some(Rewrite { path: file.path.with_file_name(name), before, after: others.get(name)? })
    });
    [main].into_iter().chain(others).filter(|rewrite| rewrite.before != rewrite.after).collect()
}

/// Every new text is on the disk before any file changes, so a full disk costs nothing.
fn write_files(offer: &Offer) -> Result<String, String> {
    let mut replacements = Vec::new();
    for Rewrite { path, before, after } in &offer.rewrites {
        let refusal = |cause: &str| format!("{} {cause}. Nothing was written", path.display());
        if !system::read(path, before.len() + 1).is_ok_and(|now| now == before.as_bytes()) {
            return Err(refusal("is not UTF-8, or has changed since it was read"));
        }
        let replacement = Replacement::new(path, after);
        replacements.push(replacement.map_err(|error| refusal(&format!("cannot be replaced: {error}")))?);
    }
    let mut out = String::new();
    for (replacement, Rewrite { path, .. }) in replacements.into_iter().zip(&offer.rewrites) {
        replacement.commit().map_err(|error| format!("{} cannot be replaced: {error}", path.display()))?;
        out += &remark(&format!("{} was written to {}.", offer.title, path.display()));
    }
    Ok(out)
}

/// A line that `patch` passes over.
fn remark(sentence: &str) -> String {
    format!("# {}\n", printable(sentence))
}

fn diff(Rewrite { path, before, after }: &Rewrite) -> String {
    let name = path.display().to_string();
    TextDiff::from_lines(*before, *after).unified_diff().header(&name, &name).to_string()
}
