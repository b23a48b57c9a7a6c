//! The one way to decide a model. Checking, marking, patch trials and the command all come through [`decide`],
//! so they cannot disagree. The engines that apply take turns, and share their verdicts on a [`Board`].

mod board;
mod options;
mod roster;

pub use board::Board;
pub use options::{Engine, Options};

use crate::check::{Finding, Outcome, others};
use crate::flavers;
use modelmend_core::budget::{Budget, Stop, Work};
use modelmend_core::logic::Problem;
use modelmend_core::model::Halt;
use roster::{Entry, FULL_SHARE};

/// The units of work in a first turn of a full share. Turns double, so changing over costs ever less.
const FIRST_TURN: u64 = 20_000;
/// Turns grow no longer than this, so that an engine with an answer in sight never waits long.
const LONGEST_TURN: u64 = 320_000;

/// Decides a problem's properties. A limit or a fault of the model leaves some unknown, and the outcome says why.
pub async fn decide(problem: &Problem, options: &Options, budget: &Budget) -> Outcome {
    decide_telling(problem, options, budget, &|_| {}).await
}

/// The same, but while work remains, `tell` is shown all the findings so far whenever there is a new verdict.
pub fn decide_telling<'a>(
    problem: &'a Problem,
    options: &'a Options,
    budget: &'a Budget,
    tell: &'a dyn Fn(&[Finding]),
) -> Work<'a, Outcome> {
    // The body of an `async fn` is compiled into each crate that awaits it. Boxed, it is compiled once, for speed.
    Box::pin(async move {
        let Some(written) = problem.model.system.clone().abstraction() else {
            return by_turns(problem, options, budget, tell).await;
        };
        let others = async |options: &Options| by_turns(problem, options, budget, &|_| {}).await;
        flavers::decide(problem, written, options, others, budget).await
    })
}

async fn by_turns(problem: &Problem, options: &Options, budget: &Budget, tell: &dyn Fn(&[Finding])) -> Outcome {
    let board = Board::new(problem, options);
    let entries = roster::entries(problem, options, &board, budget);
    let outcomes = take_turns(entries, &board, tell).await;
    let mut outcome = combine(outcomes, board);
    if options.counterexamples > 1
        && let Err(Halt::Stopped(stop)) = others::add(problem, options, &mut outcome.findings, budget).await
    {
        outcome.stopped.get_or_insert(stop);
    }
    outcome
}

/// Runs the engines until all have ended or nothing is left to wait for. Gives the outcome of each that had a turn:
/// first of one that did all that was asked, if any did, and then in the roster's order.
async fn take_turns(entries: Vec<Entry<'_>>, board: &Board, tell: &dyn Fn(&[Finding])) -> Vec<Outcome> {
    let mut winner = None;
    let mut outcomes: Vec<Option<Outcome>> = entries.iter().map(|_| None).collect();
    let mut running: Vec<(usize, Entry)> = entries.into_iter().enumerate().collect();
    let mut started = 0;
    let mut turn = FIRST_TURN;
    let mut next = 0;
    loop {
        let (rank, entry) = &mut running[next];
        started = started.max(*rank + 1);
        board.give_floor_to(entry.engine);
        let units = if entry.delay > 0 { 0 } else { turn * entry.shares / FULL_SHARE / board.handicap(entry.engine) };
        entry.delay = entry.delay.saturating_sub(1);
        let mut is_over = false;
        if let Some(outcome) = entry.contender.take_turn(units + std::mem::take(&mut entry.head_start)).await {
            board.settle_all(&outcome.findings);
            is_over = outcome.fault.is_some() || matches!(outcome.stopped, Some(Stop::Time | Stop::Cancelled));
            if board.is_settled() && outcome.extent.complete && outcome.stopped.is_none() {
                is_over = true;
                winner = Some(outcome);
            } else {
                outcomes[*rank] = Some(outcome);
            }
            running.remove(next);
        } else {
            next += 1;
        }
        if is_over || running.is_empty() || board.is_finished() {
            break;
        }
        board.tell_news(tell);
        if next == running.len() {
            next = 0;
            turn = (2 * turn).min(LONGEST_TURN);
        }
    }
    for (rank, entry) in running.into_iter().filter(|(rank, _)| *rank < started) {
        outcomes[rank] = Some(dismiss(entry, board).await);
    }
    winner.into_iter().chain(outcomes.into_iter().flatten()).collect()
}

async fn dismiss(entry: Entry<'_>, board: &Board) -> Outcome {
    board.give_floor_to(entry.engine);
    let outcome = entry.contender.dismiss().await;
    board.settle_all(&outcome.findings);
    Outcome { stopped: None, ..outcome }
}

/// The verdicts are the board's. The rest is from an engine that covered every state, or else from the first.
fn combine(mut outcomes: Vec<Outcome>, board: Board) -> Outcome {
    let stops = || outcomes.iter().filter_map(|outcome| outcome.stopped);
    let stopped = stops().find(|stop| matches!(stop, Stop::Time | Stop::Cancelled)).or(stops().next());
    let fault = outcomes.iter_mut().find_map(|outcome| outcome.fault.take());
    let complete = outcomes.iter().position(|outcome| outcome.extent.complete);
    let had_rivals = outcomes.len() > 1;
    let chief = outcomes.swap_remove(complete.unwrap_or(0));
    // One engine's limit is no news when the others have done all that was asked.
    let stopped = match had_rivals {
        true if board.is_settled() && chief.extent.complete => chief.stopped,
        true if board.is_finished() => None,
        _ => stopped,
    };
    Outcome { findings: board.into_findings(), stopped, fault, ..chief }
}
