//! The verdicts so far, which the engines share: a property that one decides is dropped by the rest.

use super::{Engine, Options};
use crate::check::{Finding, Verdict};
use modelmend_core::logic::Problem;
use std::cell::{Cell, RefCell};

/// An engine that the model does not suit has turns this many times shorter.
const LONG_SHOT_HANDICAP: u64 = 10;
/// The same for the rivals of BDDs that have all the states, and of a listing that is sure to finish.
const BDD_RIVAL_HANDICAP: u64 = 4;
const LISTING_RIVAL_HANDICAP: u64 = 32;

pub struct Board {
    /// One for each property of the problem.
    findings: RefCell<Vec<Finding>>,
    wanted: Vec<usize>,
    /// Whether the caller wants more than verdicts, such as a count or the graph.
    wants_all_states: bool,
    first_failure: bool,
    max_depth: Option<usize>,
    /// The engine whose turn it is.
    speaker: Cell<Engine>,
    /// Whether a verdict has been posted since the caller was last told.
    has_news: Cell<bool>,
    /// How many engines are still working out the caveats or the witness of a verdict that they have posted.
    postscripts: Cell<usize>,
    long_shots: Cell<&'static [Engine]>,
    favourite: Cell<Option<Engine>>,
}

/// Keeps the check from ending while it lives. See [`Board::announce_postscript`].
pub struct Postscript<'a>(&'a Board);

impl Drop for Postscript<'_> {
    fn drop(&mut self) {
        self.0.postscripts.update(|count| count - 1);
    }
}

impl Board {
    pub fn new(problem: &Problem, options: &Options) -> Board {
        let count = problem.properties.len();
        let is_wanted = |property: &usize| options.only.as_ref().is_none_or(|only| only.contains(property));
        let wanted: Vec<usize> = (0..count).filter(is_wanted).collect();
        let asks_more = options.count_states || options.keep_graph || options.audit || !options.watch.is_empty();
        Board {
            findings: RefCell::new(vec![Finding::default(); count]),
            // With nothing to check, the point of the search is to count.
            wants_all_states: asks_more || wanted.is_empty(),
            wanted,
            first_failure: options.first_failure,
            max_depth: options.max_depth,
            speaker: Cell::new(Engine::Explicit),
            has_news: Cell::new(false),
            postscripts: Cell::new(0),
            long_shots: Cell::new(&[]),
            favourite: Cell::new(None),
        }
    }

    /// The properties that are wanted and not yet decided.
    pub fn open(&self) -> Vec<usize> {
        self.wanted.iter().copied().filter(|&property| !self.is_decided(property)).collect()
    }

    /// Whether it has a verdict, or is safe as deep as the caller wants to look.
    pub fn is_decided(&self, property: usize) -> bool {
        let finding = &self.findings.borrow()[property];
        finding.verdict != Verdict::Unknown || self.max_depth.is_some() && finding.safe_depth >= self.max_depth
    }

    /// Posts a finding, whose evidence has been replayed. The first verdict stands, though the engine that gave it
    /// may post it again with more caveats or a witness. Of undecided findings, the greatest safe depth is kept.
    pub fn settle(&self, property: usize, mut finding: Finding) {
        // A bounded look never gives a pass, whichever engine takes it.
        if self.max_depth.is_some() && finding.verdict == Verdict::Holds {
            finding = Finding { safe_depth: self.max_depth, ..Finding::default() };
        }
        let posted = &mut self.findings.borrow_mut()[property];
        let speaker = Some(self.speaker.get());
        match (posted.verdict, finding.verdict) {
            (Verdict::Unknown, Verdict::Unknown) => {
                if finding.safe_depth > posted.safe_depth {
                    posted.safe_depth = finding.safe_depth;
                    posted.engine = speaker;
                }
                if posted.is_blank() {
                    posted.caveats = finding.caveats;
                    posted.evidence = finding.evidence;
                }
            }
            (Verdict::Unknown, _) => {
                *posted = Finding { engine: speaker, safe_depth: None, ..finding };
                self.has_news.set(true);
            }
            (first, second) => {
                let says_as_much = finding.caveats.len() >= posted.caveats.len() && posted.engine == speaker;
                let says_more = finding.caveats.len() > posted.caveats.len();
                if first == second && (says_as_much || says_more) {
                    *posted = Finding { engine: speaker, safe_depth: None, ..finding };
                }
            }
        }
    }

    /// Gives a verdict that this engine has posted other evidence and caveats.
    pub fn replace(&self, property: usize, finding: Finding) {
        self.findings.borrow_mut()[property] = Finding { engine: Some(self.speaker.get()), ..finding };
    }

    /// An engine that posts a verdict ahead of its caveats holds this until it has posted them too.
    pub fn announce_postscript(&self) -> Postscript<'_> {
        self.postscripts.update(|count| count + 1);
        Postscript(self)
    }

    /// Names the engines that the model has proved not to suit. Their turns are then short.
    pub fn set_long_shots(&self, engines: &'static [Engine]) {
        self.long_shots.set(engines);
    }

    pub fn is_long_shot(&self, engine: Engine) -> bool {
        self.long_shots.get().contains(&engine)
    }

    /// Names an engine that has done the hard part, or is sure to. The others' turns are then shorter.
    pub fn set_favourite(&self, engine: Engine) {
        self.favourite.set(Some(engine));
    }

    /// How many times shorter an engine's turns are than its share.
    pub(super) fn handicap(&self, engine: Engine) -> u64 {
        match self.favourite.get().filter(|&favourite| favourite != engine) {
            Some(Engine::Explicit) => LISTING_RIVAL_HANDICAP,
            _ if self.is_long_shot(engine) => LONG_SHOT_HANDICAP,
            Some(_) => BDD_RIVAL_HANDICAP,
            None => 1,
        }
    }

    pub(super) fn give_floor_to(&self, engine: Engine) {
        self.speaker.set(engine);
    }

    /// Shows `tell` the findings, if there has been a new verdict since the last time.
    pub(super) fn tell_news(&self, tell: &dyn Fn(&[Finding])) {
        if self.has_news.take() {
            tell(&self.findings.borrow());
        }
    }

    pub(super) fn settle_all(&self, findings: &[Finding]) {
        for (property, finding) in findings.iter().enumerate() {
            self.settle(property, finding.clone());
        }
    }

    /// Whether every wanted property has its verdict.
    pub(super) fn is_settled(&self) -> bool {
        self.postscripts.get() == 0 && self.wanted.iter().all(|&property| self.is_decided(property))
    }

    /// Whether no engine has anything left to add.
    pub fn is_finished(&self) -> bool {
        let has_failure = || self.findings.borrow().iter().any(|finding| finding.verdict == Verdict::Fails);
        self.is_settled() && !self.wants_all_states || self.first_failure && has_failure()
    }

    pub(crate) fn into_findings(self) -> Vec<Finding> {
        self.findings.into_inner()
    }
}
