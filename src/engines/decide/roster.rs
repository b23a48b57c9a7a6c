//! Which engines take part, and with what share of the work. A new engine is one more entry here.

use super::{Board, Engine, Options};
use crate::check::{self, Descent, Outcome, Pace, Task};
use crate::{bdd, bits, sat};
use modelmend_core::budget::{Budget, Contender};
use modelmend_core::logic::Problem;
use std::rc::Rc;

/// The shares of an ordinary turn.
pub const FULL_SHARE: u64 = 16;

/// An engine that has been set to a problem. It posts each verdict on the board as soon as it has one.
pub struct Entry<'a> {
    pub engine: Engine,
    pub contender: Contender<'a, Outcome>,
    /// How long its turns are, beside the others'.
    pub shares: u64,
    /// How many of the first rounds it sits out.
    pub delay: usize,
    /// The units of work that its first turn has besides.
    pub head_start: u64,
}

impl<'a> Entry<'a> {
    fn new(engine: Engine, shares: u64, budget: &Budget, work: impl AsyncFnOnce(&Budget) -> Outcome + 'a) -> Self {
        let contender = Contender::new(budget, async move |budget| work(&budget).await);
        Entry { engine, contender, shares, delay: 0, head_start: 0 }
    }
}

/// At least one entry, in the order of their turns.
pub fn entries<'a>(problem: &'a Problem, options: &'a Options, board: &'a Board, budget: &Budget) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    if options.allows(Engine::Bdd) && bdd::applies(problem) {
        let fixpoints = async |budget: &Budget| bdd::by_bdds(problem, options, board, budget).await;
        entries.push(Entry::new(Engine::Bdd, 2 * FULL_SHARE, budget, fixpoints));
    }
    if options.allows(Engine::Sat) && bits::applies(problem) {
        let solving = async |budget: &Budget| sat::by_sat(problem, options, board, budget).await;
        // BDDs finish most models in their first two turns, and a solver takes as long to set up.
        entries.push(Entry { delay: entries.len(), ..Entry::new(Engine::Sat, 3 * FULL_SHARE / 2, budget, solving) });
    }
    // Within a depth, BDDs look only for the states that refute an invariant.
    let needs_listing = options.engine == Engine::Bdd && options.max_depth.is_some();
    if options.engine == Engine::Auto || needs_listing || entries.is_empty() {
        let pace = Rc::new(Pace::default());
        // The symbolic engines find most deep counterexamples sooner.
        let shares = if entries.is_empty() { FULL_SHARE } else { FULL_SHARE / 4 };
        let deep = deep_searches(problem, options, board, &pace, budget);
        entries.extend(deep.into_iter().map(|entry| Entry { shares, ..entry }));
        let listing = async move |budget: &Budget| check::by_listing(problem, options, board, &pace, budget).await;
        let head_start = least_symbolic_work(problem);
        entries.insert(0, Entry { head_start, ..Entry::new(Engine::Explicit, FULL_SHARE, budget, listing) });
    }
    entries
}

/// About the least work that a symbolic engine would have. A formula is checked several times, for vacuity.
fn least_symbolic_work(problem: &Problem) -> u64 {
    let formulas = problem.properties.iter().flat_map(|property| property.goal.formulas());
    let parts: usize = formulas.map(|formula| formula.parts().len()).sum();
    (2 * problem.model.exprs.len() + 16 * parts) as u64
}

/// The searches that go with listing, unless the caller wants more of it than verdicts, or says how it is to be done.
fn deep_searches<'a>(
    problem: &'a Problem,
    options: &'a Options,
    board: &'a Board,
    pace: &Rc<Pace>,
    budget: &Budget,
) -> Vec<Entry<'a>> {
    if !options.allows(Engine::Explicit) || options.count_states || options.max_depth.is_some() {
        return Vec::new();
    }
    let entry = |descent: Option<Descent>| {
        let pace = pace.clone();
        Entry::new(Engine::Explicit, FULL_SHARE, budget, async move |budget: &Budget| {
            let task = Task { problem, options, board, pace: &pace };
            match descent {
                Some(descent) => check::by_depth_first(task, descent, budget).await,
                None => check::by_hunting(task, budget).await,
            }
        })
    };
    [Some(Descent::Systematic), Some(Descent::Random), None].map(entry).into()
}
