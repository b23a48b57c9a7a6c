//! Causes and source patches for SMV and Promela: their part of the `repair` report, and the page's stream of them.

mod render;
pub mod report;
#[cfg(test)]
mod tests;

use super::view::DiagnosticView;
use super::{Session, commands};
use modelmend_analysis::repair::patch::{self, Found, Screened, Task};
use modelmend_core::budget::Budget;
use modelmend_core::source::{FileId, Sources, Span, lines};
use modelmend_engines::check::{Extent, Finding, Outcome, Verdict};
use modelmend_engines::decide;
use report::{CauseReport, PatchReport};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::cell::RefCell;
use std::rc::Rc;
use tsify::Tsify;

/// A caller waits for the whole report, but the page shows each patch as it comes.
const CALL_PATIENCE: f64 = 0.35;
const PAGE_PATIENCE: f64 = 1.5;
/// A scout publishes its results in batches of this many.
const BATCH: usize = 4;

commands! {
    topic patch;
    /// Publishes the report whenever it grows, first with only the causes.
    find(..PatchAsk) -> PatchReport, publishes PatchReport = find_live;
    /// Why the properties fail. It is quick after a check of the same session.
    causes() -> CauseReport = causes;
    /// For a second worker: does a share of `find`'s trials, and publishes those that fail. Cancel it when `find` ends.
    screen(..PatchAsk) -> bool, publishes Vec<Screened> = screen;
    /// Spares `find` the trials that another worker has made. Its result is the same.
    learn(screened: Vec<Screened>) -> bool = learn;
}

/// What is left out is as in the request.
#[derive(Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct PatchAsk {
    /// With a property, others that fail may go on failing.
    #[tsify(optional)]
    property: Option<usize>,
    #[tsify(optional)]
    keep: Option<Vec<String>>,
    #[tsify(optional)]
    locked_lines: Option<Vec<u32>>,
    /// How many times as long as usual to search.
    #[tsify(optional)]
    effort: Option<f64>,
}

impl PatchAsk {
    fn lengthen(&self, session: &Session, budget: &Budget) -> Budget {
        self.effort.map_or_else(|| budget.clone(), |effort| budget.for_at_least(effort * session.request.seconds()))
    }
}

/// What the session's last check found.
pub struct Checked {
    pub findings: Vec<Finding>,
    pub extent: Extent,
}

/// The trials that other workers have made, by key.
#[derive(Default)]
struct Learned(RefCell<FxHashMap<String, Screened>>);

fn learned(session: &Session) -> Rc<Learned> {
    session.kept().unwrap_or_else(|| session.keep(Learned::default()))
}

async fn learn(session: &Session, screened: Vec<Screened>, _: &Budget) -> bool {
    learned(session).0.borrow_mut().extend(screened.into_iter().map(|trial| (trial.key.clone(), trial)));
    true
}

async fn screen(session: &Session, ask: PatchAsk, publish: &dyn Fn(&Vec<Screened>), budget: &Budget) -> bool {
    let budget = &ask.lengthen(session, budget);
    let batch = RefCell::new(Vec::new());
    let tell = |trial| {
        batch.borrow_mut().push(trial);
        if batch.borrow().len() == BATCH {
            publish(&batch.take());
        }
    };
    let sources = with_keeps(session, &ask);
    with_task(session, &sources, &ask, 0.0, &|_| {}, budget, async |task| patch::scout(task, &tell, budget).await)
        .await;
    publish(&batch.take());
    true
}

pub async fn causes(session: &Session, budget: &Budget) -> CauseReport {
    let (Ok(problem), true) = (session.problem(), session.abilities().is_patchable()) else {
        return CauseReport::default();
    };
    if super::exercise::hides_causes(session) {
        return CauseReport::default();
    }
    let outcome = match session.kept::<Checked>() {
        Some(checked) => Outcome { findings: checked.findings.clone(), extent: checked.extent, ..Outcome::default() },
        None => decide(problem, &session.options(), budget).await,
    };
    if outcome.findings.iter().all(|finding| finding.verdict != Verdict::Fails) {
        return CauseReport::default();
    }
    // A cause is the same whether or not its lines may be edited.
    let ask = PatchAsk { locked_lines: Some(Vec::new()), ..PatchAsk::default() };
    let explain = async |task: &Task<'_>| patch::explain(task, outcome, budget).await;
    let causes = with_task(session, &session.sources, &ask, 0.0, &|_| {}, budget, explain).await;
    CauseReport { causes: render::causes(&causes, &session.sources) }
}

async fn find_live(session: &Session, ask: PatchAsk, publish: &dyn Fn(&PatchReport), budget: &Budget) -> PatchReport {
    let budget = &ask.lengthen(session, budget);
    let on_progress = |found: &Found| publish(&render::report(session, found));
    search(session, &ask, PAGE_PATIENCE * ask.effort.unwrap_or(1.0), &on_progress, budget).await
}

/// Patches after which every property holds.
pub async fn find(session: &Session, budget: &Budget) -> PatchReport {
    search(session, &PatchAsk::default(), CALL_PATIENCE, &|_| {}, budget).await
}

async fn search(
    session: &Session,
    ask: &PatchAsk,
    patience: f64,
    on_progress: &dyn Fn(&Found),
    budget: &Budget,
) -> PatchReport {
    if !session.abilities().is_patchable() {
        return PatchReport { tried: "Source patches are made for SMV and Promela.".into(), ..PatchReport::default() };
    }
    let sources = with_keeps(session, ask);
    let diagnostics = errors_in_constraints(session, &sources);
    if !diagnostics.is_empty() {
        let tried = "Nothing was tried, because something that is to be kept has an error.".into();
        return PatchReport { diagnostics, tried, ..PatchReport::default() };
    }
    let find = async |task: &Task<'_>| patch::find(task, budget).await;
    render::report(session, &with_task(session, &sources, ask, patience, on_progress, budget, find).await)
}

async fn with_task<T>(
    session: &Session,
    sources: &Sources,
    ask: &PatchAsk,
    patience: f64,
    on_progress: &dyn Fn(&Found),
    budget: &Budget,
    work: impl AsyncFnOnce(&Task<'_>) -> T,
) -> T {
    let learned = learned(session);
    let task = Task {
        sources,
        rebuild: &|sources| session.load(sources).ok().map(|loaded| (loaded.problem, loaded.warnings.len())),
        outline: &|sources| session.abilities().outline(sources),
        complies: &|sources, problem| {
            Box::pin(async move { super::constraints::complies(&sources, problem, budget).await })
        },
        property: ask.property,
        locked: locked(&session.request.source, ask.locked_lines.as_ref().unwrap_or(&session.request.locked_lines)),
        allow_vacuous: session.request.allow_vacuous,
        patience,
        screened: &|key| learned.0.borrow().get(key).cloned(),
        on_progress,
    };
    work(&task).await
}

/// The session's files, and a file of constraints for each property that is to be kept.
fn with_keeps(session: &Session, ask: &PatchAsk) -> Sources {
    let mut sources = session.sources.clone();
    for (number, text) in (1..).zip(ask.keep.as_ref().unwrap_or(&session.request.keep)) {
        sources.add(&format!("keep {number}.constraints"), &format!("keep {}", formula_of(text)));
    }
    sources
}

/// A property's formula on one line, without the words that introduce it in a model.
fn formula_of(property: &str) -> String {
    let line = property.split_whitespace().collect::<Vec<_>>().join(" ");
    let braced = line.strip_prefix("ltl").and_then(|rest| rest.split_once('{')?.1.strip_suffix('}'));
    let keyworded =
        ["SPEC ", "CTLSPEC ", "LTLSPEC ", "INVARSPEC "].into_iter().find_map(|word| line.strip_prefix(word));
    braced.or(keyworded).unwrap_or(&line).trim_end_matches(';').into()
}

fn errors_in_constraints(session: &Session, sources: &Sources) -> Vec<DiagnosticView> {
    let Ok(problem) = session.problem() else { return Vec::new() };
    let Err(errors) = modelmend_languages::constraints::read(&mut problem.model.clone(), sources) else {
        return Vec::new();
    };
    let mut views = Vec::new();
    for mut error in errors {
        // The user has no file in which to be shown a property that was given as text.
        if session.sources.ids().all(|file| file != error.span.file) {
            error.message = format!("In `{}`: {}", sources.text(error.span.file), error.message);
            error.span = Span::default();
            error.fix = None;
        }
        views.push(DiagnosticView::new(&error, sources));
    }
    views
}

/// Each locked line with the line ends around it, so that nothing can be put at either of its ends.
fn locked(text: &str, lines: &[u32]) -> Vec<Span> {
    let spans = lines::with_ends(text).scan(0usize, |start, line| {
        let span = Span::new(
            FileId::MAIN,
            start.saturating_sub(1),
            *start + line.len() + usize::from(!line.ends_with(['\n', '\r'])),
        );
        *start += line.len();
        Some(span)
    });
    (1..).zip(spans).filter(|(line, _)| lines.contains(line)).map(|(_, span)| span).collect()
}
