//! The search for patches: one queue of edits, remedies first and then the likeliest. An edit that leaves too many
//! states to decide comes back later with a higher limit, and one that helps without mending is built upon.

mod base;
mod queue;
mod rank;
mod screen;
mod weigh;

pub use rank::Merit;
pub use screen::Screened;

use super::propose::Kind;
use super::{Found, Task, Trust};
use crate::repair::cause::{Cause, diagnose};
use crate::repair::judge::{Example, Judge};
use crate::repair::text::layout::apply;
use crate::repair::text::mirror::Mirrors;
use crate::repair::version::Version;
use base::Base;
use modelmend_core::budget::{Budget, Progress};
use modelmend_core::logic::Goal;
use modelmend_core::model::Halt;
use modelmend_core::source::Sources;
use modelmend_engines::check::{Evidence, Outcome, Verdict};
use queue::{Entry, Queue, Stage};
use rustc_hash::FxHashSet;
use screen::{Failure, Screening, fingerprint, work_of};
use std::rc::Rc;

const MOST_REFUSED: usize = 8;
const MOST_CAUSES: usize = 3;
/// How much longer the search goes on while every patch is doubtful.
const DOUBT_PATIENCE: f64 = 5.0;
/// For how many microseconds' work the remedies of causes that are only suspected go before the blind edits.
const SPECULATING_WORK: f64 = 400_000.0;
/// To explain a failure, remedies are tried on models of up to this many states, for this many microseconds' work.
const EXPLAINED_STATES: usize = 4000;
const EXPLAINING_WORK: f64 = 120_000.0;

/// What a search is for.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    Patches,
    /// Only remedies are tried, to learn which causes are real.
    Causes,
    /// Every other edit is screened for another search, which is told of those that fail.
    Scouting(&'a dyn Fn(Screened)),
}

struct Searcher<'a, 't> {
    task: &'a Task<'t>,
    budget: &'a Budget,
    purpose: Purpose<'a>,
    original: &'a Rc<Base>,
    mirrors: Mirrors<'a>,
    /// The properties that must hold.
    required: Vec<usize>,
    /// How many the user's text has.
    warnings: usize,
    /// Made when the first edit passes.
    judge: Option<Judge>,
    /// The causes that the user's text suggests.
    suspected: Vec<Rc<Cause>>,
    queue: Queue,
    seen: FxHashSet<u64>,
    /// About how many microseconds the search has taken.
    work: f64,
    found: Found,
}

/// Searches for causes, patches and assumptions.
pub async fn find(task: &Task<'_>, budget: &Budget) -> Found {
    search(task, Purpose::Patches, budget).await
}

/// Does a share of [`find`]'s trials elsewhere, and tells `report` of each that fails. A search for the same task
/// that is given these reports has less to do, and the same result.
pub async fn scout(task: &Task<'_>, report: &dyn Fn(Screened), budget: &Budget) {
    search(task, Purpose::Scouting(report), budget).await;
}

/// The causes of the failures that a check found. This takes a small, fixed amount of work.
pub async fn explain(task: &Task<'_>, outcome: Outcome, budget: &Budget) -> Vec<Rc<Cause>> {
    if outcome.extent.states <= EXPLAINED_STATES {
        let found = search(task, Purpose::Causes, &budget.narrowed(f64::INFINITY, EXPLAINED_STATES)).await;
        if found.needed {
            return found.causes;
        }
    }
    let Some((problem, _)) = (task.rebuild)(task.sources) else { return Vec::new() };
    let version = Version::new(task.sources.clone(), problem, (task.outline)(task.sources), outcome);
    let mirrors = Mirrors::new(&version.sources, &version.outline);
    let Ok(causes) = diagnose(&version, &mirrors, budget).await else { return Vec::new() };
    causes.into_iter().filter(|cause| cause.is_evident).take(MOST_CAUSES).map(Rc::new).collect()
}

async fn search(task: &Task<'_>, purpose: Purpose<'_>, budget: &Budget) -> Found {
    let Some((problem, warnings)) = (task.rebuild)(task.sources) else { return Found::default() };
    let outline = (task.outline)(task.sources);
    let mut version = Version::study(task.sources.clone(), problem, outline, None, task.property, budget).await;
    let required = required(task, &version);
    version.faults.retain(|(property, _)| property.map_or(task.property.is_none(), |index| required.contains(&index)));
    if version.faults.is_empty() {
        let may_break_constraint = version.outcome.stopped.is_none() && !matches!(purpose, Purpose::Causes);
        let is_fine = !may_break_constraint || (task.complies)(version.sources.clone(), version.problem.clone()).await;
        let stopped = version.outcome.stopped.or(budget.pause().await.err());
        if is_fine || stopped.is_some() {
            return Found { stopped, ..Found::default() };
        }
    }
    let counterexample = version.faults.first().map(|(_, run)| Example { run: run.clone(), keep: None });
    let is_decided = version.outcome.findings.iter().all(|finding| finding.verdict != Verdict::Unknown);
    let original = Rc::new(Base::original(version, &task.locked));
    let mut searcher = Searcher {
        task,
        budget,
        purpose,
        original: &original,
        mirrors: Mirrors::new(&original.version.sources, &original.version.outline),
        required,
        warnings,
        judge: None,
        suspected: Vec::new(),
        queue: Queue::default(),
        seen: FxHashSet::default(),
        work: work_of(&original.version.outcome),
        found: Found { needed: true, is_decided, counterexample, ..Found::default() },
    };
    if let Err(Halt::Stopped(stop)) = searcher.run().await {
        searcher.found.stopped = Some(stop);
    }
    searcher.found.is_exhausted = searcher.queue.len() == 0 && searcher.found.stopped.is_none();
    searcher.found
}

fn required(task: &Task<'_>, version: &Version) -> Vec<usize> {
    let properties = &version.problem.properties;
    // SPIN checks accept and progress labels only when asked, so many models have ones that were never meant to pass.
    let is_label = |index: usize| matches!(properties[index].goal, Goal::NoCycle { .. });
    let only_labels_fail = (0..properties.len()).all(|index| is_label(index) || !version.fails(index));
    let is_wanted = |index: usize| task.property.map_or(only_labels_fail || !is_label(index), |wanted| wanted == index);
    let is_required = |&index: &usize| {
        !matches!(properties[index].goal, Goal::Distance { .. }) && (is_wanted(index) || !version.fails(index))
    };
    (0..properties.len()).filter(is_required).collect()
}

impl Searcher<'_, '_> {
    async fn run(&mut self) -> Result<(), Halt> {
        let original = self.original;
        let causes = diagnose(&original.version, &self.mirrors, self.budget).await?;
        self.suspected = causes.into_iter().map(Rc::new).collect();
        self.queue.add_remedies(original, &self.suspected, &self.mirrors, queue::REMEDY_SCORE);
        self.tell_causes();
        if !matches!(self.purpose, Purpose::Causes) {
            (self.task.on_progress)(&self.found);
            self.found.suspects = self.add_blind_edits(original, 1.0).await?.suspects();
            (self.task.on_progress)(&self.found);
        }
        let mut enough = if matches!(self.purpose, Purpose::Causes) { EXPLAINING_WORK } else { f64::INFINITY };
        let speculation = self.work + SPECULATING_WORK;
        while let Some(entry) = self.queue.pop() {
            let Some(entry) = self.queue.unless_deferred(entry, self.work > speculation) else { continue };
            let done = self.found.tried;
            let total = done + self.queue.len();
            self.budget.report(Progress { phase: "trying edits", done, total, ..Progress::default() });
            self.budget.pause().await?;
            self.attempt(entry).await?;
            let patience = self.task.patience * 1e6;
            if self.found.recommendation().is_some() {
                enough = enough.min(self.work * 1.3 + patience);
            } else if !self.found.patches.is_empty() && !self.queue.has_remedy_next() {
                enough = enough.min(self.work * 1.3 + patience * DOUBT_PATIENCE);
            }
            if self.work > enough {
                break;
            }
        }
        Ok(())
    }

    /// The causes that the recommendation bears out or, while there is none, those that are evident.
    fn tell_causes(&mut self) {
        let mut causes: Vec<Rc<Cause>> = match self.found.recommendation() {
            // The later causes of a chain are about a text that the user has not seen.
            Some(patch) => patch.causes.first().cloned().into_iter().collect(),
            None => Vec::new(),
        };
        let is_other_failure = |cause: &Cause| match self.found.recommendation() {
            Some(patch) => patch.causes.iter().skip(1).any(|later| later.kind == cause.kind),
            None => true,
        };
        for cause in self.suspected.iter().filter(|cause| cause.is_evident && is_other_failure(cause)) {
            // One cause is enough for each failure, unless a remedy needs several.
            let is_explained = |known: &Rc<Cause>| {
                known.spans == cause.spans
                    || self.found.recommendation().is_none() && known.properties == cause.properties
            };
            if causes.len() < MOST_CAUSES && !causes.iter().any(is_explained) {
                causes.push(cause.clone());
            }
        }
        self.found.causes = causes;
    }

    async fn attempt(&mut self, entry: Entry) -> Result<(), Halt> {
        let Some(sources) = apply(&entry.base.version.sources, &entry.candidate.edits) else { return Ok(()) };
        let limit = match entry.stage {
            Stage::Foundation => return self.build_on(entry, sources).await,
            Stage::Again(limit) => limit,
            Stage::Fresh if !self.seen.insert(fingerprint(&sources)) => return Ok(()),
            Stage::Fresh => {
                self.found.tried += 1;
                self.first_limit(&entry.candidate)
            }
        };
        match self.screen(&entry, &sources, limit).await? {
            Screening::Fails(Failure::Useless) | Screening::Skipped => {}
            Screening::Fails(Failure::Helps(promise)) => {
                self.add_copies(&entry);
                if !matches!(self.purpose, Purpose::Scouting(_)) {
                    self.queue.add_foundation(entry, promise);
                }
            }
            Screening::Fails(Failure::Undecided) if limit >= self.budget.max_states => {}
            Screening::Fails(Failure::Undecided) => self.queue.add_again(entry, limit),
            Screening::Passes(passed) => {
                let breaks_symmetry = self.add_copies(&entry);
                let outline = (self.task.outline)(&sources);
                let (problem, outcome) = *passed;
                // Fairness that leaves a state with no fair path has uncovered a second mistake.
                let assumes = entry.candidate.prescription.as_ref().is_some_and(|it| it.cause.kind.is_about_fairness());
                let uncovers = assumes && outcome.no_fair_path.is_some();
                self.admit(&entry, Version::new(sources, problem, outline, outcome), breaks_symmetry).await?;
                if uncovers {
                    self.queue.add_foundation(entry, 0.1);
                }
            }
        }
        Ok(())
    }

    /// Queues a blind edit once more, made in every like piece. Says whether it leaves a whole twin unedited.
    fn add_copies(&mut self, entry: &Entry) -> bool {
        let candidate = &entry.candidate;
        if candidate.kind == Kind::Remedy || !candidate.copies.is_empty() || entry.base.parent.is_some() {
            return false;
        }
        let Some((copied, is_whole)) = entry.base.copied(candidate, &self.mirrors) else { return false };
        self.queue.add(entry.score, &entry.base, copied);
        is_whole
    }

    /// Judges an edited text whose properties hold, and lists it or the reason for refusing it.
    async fn admit(&mut self, entry: &Entry, edited: Version, breaks_symmetry: bool) -> Result<(), Halt> {
        match self.weigh(entry, edited, breaks_symmetry).await {
            Ok(Ok(patch)) => {
                rank::insert(&mut self.found, patch);
                self.tell_causes();
                (self.task.on_progress)(&self.found);
            }
            Ok(Err(rule)) if self.found.refused.len() < MOST_REFUSED => {
                self.found.refused.push((entry.base.words(&entry.candidate), rule));
            }
            Ok(Err(_)) | Err(Halt::Fault(_)) => {}
            Err(stop) => return Err(stop),
        }
        Ok(())
    }

    /// Takes an edit that helps as the text to edit further: with remedies if it is one, or else with blind edits.
    async fn build_on(&mut self, entry: Entry, sources: Sources) -> Result<(), Halt> {
        let candidate = &entry.candidate;
        // More edits are never better than fewer that do the job.
        let has_likely = self.found.patches.first().is_some_and(|best| best.trust() == Trust::Likely);
        let is_needless = match &candidate.prescription {
            Some(prescription) if prescription.cause.kind.is_about_fairness() => self.found.recommendation().is_some(),
            Some(_) => has_likely,
            None => !self.found.patches.is_empty() || self.found.recommendation().is_some(),
        };
        if is_needless {
            return Ok(());
        }
        let Some((problem, _)) = (self.task.rebuild)(&sources) else { return Ok(()) };
        let budget = self.budget.narrowed(f64::INFINITY, self.first_limit(candidate));
        let outline = (self.task.outline)(&sources);
        let mut version = Version::study(sources, problem, outline, Some(self.required.clone()), None, &budget).await;
        self.work += work_of(&version.outcome);
        let mends_some = version.faults.len() < entry.base.version.faults.len();
        if let (true, Some(trace)) = (version.faults.is_empty(), &version.outcome.no_fair_path) {
            version.faults.push((None, Evidence { is_proof: false, ..Evidence::along(trace.clone(), String::new()) }));
        }
        let base = Rc::new(Base::after(version, &entry.base, &entry.candidate));
        let Some(first) = &candidate.prescription else {
            // Having mended one of several faults is a far better sign than having changed how the model fails.
            return self.add_blind_edits(&base, entry.score * if mends_some { 3.0 } else { 1.0 }).await.map(drop);
        };
        let mirrors = Mirrors::new(&base.version.sources, &base.version.outline);
        let mut causes = diagnose(&base.version, &mirrors, self.budget).await?;
        self.work += 2000.0 + base.version.sources.text(candidate.site.file).len() as f64;
        let recurs = |next: &Cause| next.kind == first.cause.kind && !next.kind.is_vague();
        causes.retain(|next| recurs(next) || mends_some || next.is_evident && first.cause.is_evident);
        self.queue.add_remedies(&base, &causes.into_iter().map(Rc::new).collect::<Vec<_>>(), &mirrors, entry.score);
        Ok(())
    }
}
