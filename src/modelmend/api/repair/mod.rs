//! The repair topic: model updates, and with them the source patches that make the report of `repair`.

mod diagnosis;
mod diff;
mod render;
pub mod report;
mod scopes;
#[cfg(test)]
mod tests;

use super::request::RepairScope;
use super::{Session, commands, patch};
use modelmend_analysis::repair::update::{EditKind, Ranking};
use modelmend_core::budget::Budget;
use report::{RepairReport, UpdateReport};
use serde::Deserialize;
use tsify::Tsify;

/// The part of the time that updates may take when patches are sought too.
const SHARE_BESIDE_PATCHES: f64 = 0.25;

commands! {
    topic repair;
    report() -> RepairReport = report;
    /// Publishes the report whenever it gets better.
    update(..UpdateAsk) -> UpdateReport, publishes UpdateReport = update;
}

/// What is left out is as in the request.
#[derive(Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct UpdateAsk {
    /// With a property, others that fail may go on failing.
    #[tsify(optional)]
    property: Option<usize>,
    #[tsify(optional)]
    scope: Option<RepairScope>,
    #[tsify(optional)]
    ranking: Option<Ranking>,
    #[tsify(optional)]
    edits: Option<Vec<EditKind>>,
    #[tsify(optional)]
    allow_vacuous: Option<bool>,
    /// `false`: the properties that hold need not go on holding.
    #[tsify(optional)]
    persistence: Option<bool>,
}

async fn update(session: &Session, ask: UpdateAsk, publish: &dyn Fn(&UpdateReport), budget: &Budget) -> UpdateReport {
    scopes::update(session, &ask, publish, budget).await
}

pub async fn report(session: &Session, budget: &Budget) -> RepairReport {
    let scope = session.request.scope;
    let is_patchable = session.abilities().is_patchable();
    let wants_patches = scope.map_or(is_patchable, |scope| scope == RepairScope::Source);
    let mut report = RepairReport::default();
    let update = async |share: f64| {
        let budget = budget.narrowed(budget.seconds_left() * share, usize::MAX);
        scopes::update(session, &UpdateAsk::default(), &|_| {}, &budget).await
    };
    if !wants_patches {
        let update = update(1.0).await;
        let causes = if update.needed { patch::causes(session, &budget.with_grace()).await.causes } else { Vec::new() };
        return RepairReport { update, causes, ..report };
    }
    report.update = match scope {
        None => update(SHARE_BESIDE_PATCHES).await,
        Some(_) => UpdateReport { diagnostics: diagnosis::diagnostics(session), ..UpdateReport::default() },
    };
    let has_error =
        report.update.diagnostics.iter().any(|found| found.severity == modelmend_core::source::Severity::Error);
    if !has_error && (report.update.needed || !report.update.complete || !session.request.keep.is_empty()) {
        let found = patch::find(session, budget).await;
        if !found.needed && !report.update.needed {
            // Either nothing is wrong or the model has a fault, and the report must say which.
            report.update = update(1.0).await;
        }
        report.update.needed |= found.needed;
        report.update.complete |= found.complete;
        report.update.diagnostics.extend(found.diagnostics);
        report.causes = found.causes;
        report.patches = found.patches;
        report.assumptions = found.assumptions;
        report.recommendation = found.recommendation;
        report.tried = Some(found.tried);
    }
    report
}
