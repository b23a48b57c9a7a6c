//! Limits, and running in slices. An engine is an `async fn` that calls [`Budget::spend`] as it works.
//! That call is where it pauses for the page and where it learns that it must stop, so it needs no state machine.

mod clock;
mod job;
#[cfg(target_arch = "wasm32")]
mod memory;
mod turns;

pub use clock::now;
pub use job::Job;
#[cfg(target_arch = "wasm32")]
pub use memory::GrowingAhead;
pub use turns::Contender;

use serde::Serialize;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::task::Poll;
use tsify::Tsify;
use turns::Turn;

/// Units of work between looks at the clock.
const STRIDE: i32 = 512;
/// The units that a turn has left, at least, once it is prolonged.
const PROLONGED: i64 = 20_000;

/// Work to be awaited, where an `async fn` will not do: as a trait's method, or to keep its code in one crate.
pub type Work<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + 'a>>;

/// Why work ended before it had an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Stop {
    States,
    Time,
    Memory,
    Cancelled,
}

impl Stop {
    pub fn sentence(self) -> &'static str {
        match self {
            Stop::States => "Not finished: the limit on states was reached.",
            Stop::Time => "Not finished: the limit on time was reached.",
            Stop::Memory => "Not finished: the limit on memory was reached.",
            Stop::Cancelled => "Cancelled.",
        }
    }
}

impl From<std::collections::TryReserveError> for Stop {
    fn from(_: std::collections::TryReserveError) -> Stop {
        Stop::Memory
    }
}

/// How far a job has got.
#[derive(Clone, Debug, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    /// What is being done, in a few words.
    pub phase: &'static str,
    pub states: usize,
    pub bytes: usize,
    pub depth: usize,
    /// Work done and work in all, for a phase that does not count states. `total` is 0 when it is not known.
    pub done: usize,
    pub total: usize,
}

/// What a job and all the budgets made from its own have in common.
#[derive(Default)]
struct Shared {
    credit: Cell<i32>,
    slice_end: Cell<f64>,
    cancelled: Cell<bool>,
    progress: RefCell<Progress>,
    published: RefCell<Vec<serde_json::Value>>,
}

/// What a job may use. Clones share the slice, the progress and Cancel, but each has limits of its own.
#[derive(Clone)]
pub struct Budget {
    shared: Rc<Shared>,
    deadline: f64,
    /// Set while the work is a [`Contender`].
    turn: Option<Rc<Turn>>,
    pub max_states: usize,
    pub max_bytes: usize,
}

impl Budget {
    pub fn new(seconds: f64, max_states: usize, max_bytes: usize) -> Budget {
        let shared = Shared { slice_end: Cell::new(f64::INFINITY), ..Shared::default() };
        Budget { shared: Rc::new(shared), deadline: now() + seconds * 1000.0, turn: None, max_states, max_bytes }
    }

    pub fn unlimited() -> Budget {
        Budget::new(f64::INFINITY, usize::MAX, usize::MAX)
    }

    /// A budget for part of the work, with no more than this one has left.
    pub fn narrowed(&self, seconds: f64, max_states: usize) -> Budget {
        let deadline = self.deadline.min(now() + seconds * 1000.0);
        Budget { deadline, max_states: self.max_states.min(max_states), ..self.clone() }
    }

    /// A budget for showing what was found, such as replaying a counterexample, after time has run out.
    pub fn with_grace(&self) -> Budget {
        self.for_at_least(1.0)
    }

    pub fn for_at_least(&self, seconds: f64) -> Budget {
        Budget { deadline: self.deadline.max(now() + seconds * 1000.0), ..self.clone() }
    }

    pub fn seconds_left(&self) -> f64 {
        (self.deadline - now()) / 1000.0
    }

    /// Accounts for work, where a unit is about a microsecond or less: a state, an edge, a clause.
    pub async fn spend(&self, units: usize) -> Result<(), Stop> {
        if self.is_due(units) { self.pause().await } else { Ok(()) }
    }

    /// The first half of [`Budget::spend`], for the hottest loops: when true, await [`Budget::pause`].
    #[inline]
    pub fn is_due(&self, units: usize) -> bool {
        let credit = self.shared.credit.get().saturating_sub(units.min(i32::MAX as usize) as i32);
        self.shared.credit.set(credit);
        credit < 0
    }

    /// Looks at the clock now: pauses if the slice or the turn is over, and fails if the work must stop.
    pub async fn pause(&self) -> Result<(), Stop> {
        // Work that pauses without spending counts as one stride.
        let spent = i64::from(STRIDE) - i64::from(self.shared.credit.replace(STRIDE).min(0));
        let is_turn_over = self.turn.as_ref().is_some_and(|turn| turn.charge(spent));
        let time = now();
        let mut must_yield = is_turn_over || time >= self.shared.slice_end.get();
        std::future::poll_fn(|_| if std::mem::take(&mut must_yield) { Poll::Pending } else { Poll::Ready(()) }).await;
        if self.shared.cancelled.get() || self.turn.as_ref().is_some_and(|turn| turn.is_dismissed()) {
            Err(Stop::Cancelled)
        } else if time >= self.deadline {
            Err(Stop::Time)
        } else {
            Ok(())
        }
    }

    /// Lets a contender that has just found a verdict go on a little longer, since it is likely to find the next too.
    pub fn prolong_turn(&self) {
        self.turn.iter().for_each(|turn| turn.top_up(PROLONGED));
    }

    pub fn report(&self, progress: Progress) {
        *self.shared.progress.borrow_mut() = progress;
    }

    /// Hands a partial result, such as a proved patch, to whoever runs the job.
    pub fn publish(&self, event: &impl Serialize) {
        self.shared.published.borrow_mut().extend(serde_json::to_value(event));
    }
}

/// `vec![value; length]` that fails cleanly: in wasm, an ordinary allocation that fails is a trap.
pub fn try_filled<T: Clone>(value: T, length: usize) -> Result<Vec<T>, Stop> {
    let mut items = Vec::new();
    items.try_reserve_exact(length)?;
    items.resize(length, value);
    Ok(items)
}

/// `items.push(item)` that fails cleanly.
#[inline]
pub fn try_push<T>(items: &mut Vec<T>, item: T) -> Result<(), Stop> {
    items.try_reserve(1)?;
    items.push(item);
    Ok(())
}

/// Runs an engine to its end.
pub fn finish<T>(work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        if let Poll::Ready(value) = work.as_mut().poll(&mut std::task::Context::from_waker(std::task::Waker::noop())) {
            return value;
        }
    }
}
