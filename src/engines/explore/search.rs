//! The one search loop. It takes a few states from the frontier, packs all their successors, and only then
//! looks them up, so that the waits for memory overlap.

mod batch;
mod fast_path;
mod inspect;
mod paths;
mod slow;
mod visited;
mod visitor;

pub use visitor::Visitor;

use super::StateId;
use super::frontier::{BreadthFirst, Frontier};
use super::packing::Cursor;
use super::store::{StoreKind, StoreOptions};
use batch::{Batch, Packer, Part};
use fast_path::{FastPath, Lister};
use modelmend_core::budget::{Budget, Progress, Stop};
use modelmend_core::model::{Batches, Halt, Listing, Model, Reduction, Stepper, Successors};
use visited::Visited;

/// How many successors a breadth-first search gathers before they are looked up.
const BATCH: usize = 96;

#[derive(Default)]
pub struct SearchOptions {
    /// Left out, breadth-first. The sweep-line has an order of its own.
    pub frontier: Option<Box<dyn Frontier>>,
    pub store: StoreOptions,
    pub reduction: Option<Reduction>,
    /// Whether to keep [`Search::edges`].
    pub edges: bool,
    /// A breadth-first search takes no step from the states that are this many steps from the start.
    pub max_depth: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// No state waits to be expanded.
    Complete,
    /// The visitor asked for a pause. The search can be run again.
    Paused,
}

/// Where a breadth-first search stands among its layers.
#[derive(Default)]
struct Layers {
    begun: usize,
    /// The first state of the next.
    next: usize,
    max_depth: Option<usize>,
}

pub struct Search {
    stepper: Box<dyn Stepper>,
    /// At the state being expanded.
    cursor: Cursor,
    current: Option<StateId>,
    successors: Successors,
    batch: Batch,
    visited: Visited,
    frontier: Box<dyn Frontier>,
    /// Only breadth-first search has them. It may expand several states before their successors are queued.
    layers: Option<Layers>,
    fast_path: FastPath,
    is_started: bool,
    /// The rest of a list of successors during which the visitor asked for a pause.
    unfinished: Option<Part>,
    /// The states below this have been previewed or expanded.
    previewed: usize,
    /// What slow states have cost beyond ordinary ones.
    extra_work: usize,
}

fn most_states(budget: &Budget) -> usize {
    budget.max_states.min(u32::MAX as usize - 2)
}

impl Search {
    pub fn new(model: &Model, options: SearchOptions) -> Search {
        let stepper = || model.system.clone().stepper(options.reduction.as_ref());
        let has_own_order = options.store.kind == StoreKind::SweepLine;
        let mut frontier = match options.frontier {
            Some(frontier) if !has_own_order => frontier,
            _ => Box::new(BreadthFirst::default()),
        };
        let is_layered = frontier.queue().is_some() && !has_own_order;
        Search {
            stepper: stepper(),
            cursor: Cursor::default(),
            current: None,
            successors: Successors::default(),
            batch: Batch::default(),
            visited: Visited::new(model, options.store, options.edges, stepper()),
            frontier,
            layers: is_layered.then(|| Layers { max_depth: options.max_depth, ..Layers::default() }),
            fast_path: FastPath::default(),
            is_started: false,
            unfinished: None,
            previewed: 0,
            extra_work: 0,
        }
    }

    /// Searches until all is seen or the visitor has enough. After a [`Halt`] it must not be run again,
    /// but what it found can still be read: its edges, states and paths.
    pub async fn run(&mut self, visitor: &mut impl Visitor, budget: &Budget) -> Result<End, Halt> {
        let end = self.explore(visitor, budget).await;
        // The states before a faulty one were visited, so they need their edges.
        let flushed = if matches!(end, Err(Halt::Fault(_))) { self.flush(budget) } else { Ok(()) };
        let decoded = match self.visited.keeps_edges() {
            true => self.visited.decode(self.current, &budget.with_grace()).await,
            false => Ok(()),
        };
        end.and_then(|end| flushed.and(decoded).map(|_| end))
    }

    /// In place of [`Search::run`], for a caller who picks the states: expands one that has not been expanded, or with
    /// `None` lists the initial states.
    pub async fn expand(
        &mut self,
        state: Option<StateId>,
        visitor: &mut impl Visitor,
        budget: &Budget,
    ) -> Result<(), Halt> {
        match state {
            None => _ = self.start(visitor, budget).await?,
            Some(state) if self.gather(state, visitor)?.is_some() => self.flush(budget)?,
            Some(state) => _ = self.take_in(Part { is_last: false, ..Part::whole(state) }, visitor, budget).await?,
        }
        while let Some(next) = self.unfinished.take() {
            self.resume(next, visitor, budget).await?;
        }
        self.is_started = true;
        budget.is_due(self.stepper.take_work() + visitor.take_work());
        Ok(())
    }

    async fn explore(&mut self, visitor: &mut impl Visitor, budget: &Budget) -> Result<End, Halt> {
        let end = match self.unfinished.take() {
            Some(next) => self.resume(next, visitor, budget).await?,
            None if self.is_started => End::Complete,
            None => self.start(visitor, budget).await?,
        };
        self.is_started = true;
        let mut must_pause = end == End::Paused;
        let batch = if self.layers.is_some() { BATCH } else { 0 };
        while !must_pause {
            self.begin_layer(budget)?;
            let mut work = 1 + self.cursor.slots().len() / 256;
            if let Some(done) = self.take_fast_path(visitor, budget)? {
                must_pause = done.wants_pause;
                work = done.states * work + done.transitions / 2;
            } else if let Some(state) = self.pop() {
                let successors = match self.is_at_max_depth() {
                    true => Some(self.peek(state, visitor, budget).await?),
                    false => self.gather(state, visitor)?,
                };
                if let Some(count) = successors {
                    work += count / 2;
                } else {
                    let part = Part { is_last: false, ..Part::whole(state) };
                    must_pause = self.take_in(part, visitor, budget).await? == End::Paused;
                }
                must_pause |= visitor.wants_pause(self.states());
                if must_pause || self.batch.len() > batch {
                    self.flush(budget)?;
                }
            } else if self.batch.is_empty() {
                return Ok(End::Complete);
            } else {
                self.flush(budget)?;
            }
            let extra_work = self.stepper.take_work() + visitor.take_work();
            self.extra_work = self.extra_work.saturating_add(extra_work);
            work += extra_work + std::mem::take(&mut self.visited.replayer.work);
            if budget.is_due(work) && !must_pause {
                self.rest(visitor.bytes(), budget).await?;
            }
        }
        Ok(End::Paused)
    }

    /// The units of work, beyond those of ordinary states, since this was last asked.
    pub fn take_extra_work(&mut self) -> usize {
        std::mem::take(&mut self.extra_work)
    }

    /// Counts a further layer if the next state is the first of one.
    #[inline]
    fn begin_layer(&mut self, budget: &Budget) -> Result<(), Halt> {
        let Some(layers) = &self.layers else { return Ok(()) };
        let next = layers.next;
        if self.frontier.queue().is_some_and(|queue| queue.start as usize == next) {
            self.flush(budget)?;
            let found = self.states();
            if let Some(layers) = self.layers.as_mut().filter(|layers| found > layers.next) {
                layers.begun += 1;
                layers.next = found;
            }
        }
        Ok(())
    }

    fn is_at_max_depth(&self) -> bool {
        self.layers.as_ref().is_some_and(|layers| layers.max_depth.is_some_and(|depth| layers.begun > depth))
    }

    /// Expands a whole batch by the fast path, if that applies.
    #[inline]
    fn take_fast_path(&mut self, visitor: &mut dyn Visitor, budget: &Budget) -> Result<Option<fast_path::Done>, Halt> {
        let applies = self.fast_path.is_open && self.batch.is_empty() && !self.visited.keeps_edges();
        if !applies || self.is_at_max_depth() {
            return Ok(None);
        }
        let (Some(layers), Some(queue)) = (&self.layers, self.frontier.queue()) else { return Ok(None) };
        let lister = Lister { stepper: &mut *self.stepper, cursor: &mut self.cursor, current: &mut self.current };
        let layer = queue.start..layers.next as u32;
        let done = self.fast_path.run(layer, lister, &mut self.visited, visitor, most_states(budget))?;
        *queue = queue.start + done.states as u32..self.visited.counts().found as u32;
        Ok((done.states > 0).then_some(done))
    }

    fn pop(&mut self) -> Option<StateId> {
        match self.visited.store.sweep_line() {
            Some(line) => line.pop(),
            None => self.frontier.pop(),
        }
    }

    fn seek(&mut self, state: StateId) -> Result<(), Halt> {
        self.current = Some(state);
        self.visited.layout.seek(&mut self.cursor, self.visited.waiting(state)?);
        Ok(())
    }

    /// Visits a state, puts its successors into the batch, and counts them. `None` if the stepper has paused.
    #[inline]
    fn gather(&mut self, state: StateId, visitor: &mut impl Visitor) -> Result<Option<usize>, Halt> {
        self.seek(state)?;
        let layout = &mut self.visited.layout;
        let count = if let Some(flips) = self.stepper.list_quickly(self.cursor.slots_mut()) {
            self.batch.add_flips(state, &flips, Packer { layout, cursor: &mut self.cursor }, visitor);
            self.fast_path.is_open = true;
            self.fast_path.compiled_states += usize::from(flips.is_compiled);
            flips.steps.len()
        } else {
            self.successors.clear();
            if self.stepper.list(Some(self.cursor.slots()), &mut self.successors)? == Listing::Paused {
                return Ok(None);
            }
            self.batch.add(Part::whole(state), &self.successors, Packer { layout, cursor: &mut self.cursor }, visitor);
            self.successors.len()
        };
        visitor.state(state, self.cursor.slots(), count)?;
        Ok(Some(count))
    }

    /// Visits a state without taking its steps, and counts some of them. If it has none, that expands it.
    async fn peek(&mut self, state: StateId, visitor: &mut impl Visitor, budget: &Budget) -> Result<usize, Halt> {
        self.seek(state)?;
        self.successors.clear();
        let mut batches = Batches::new(&mut *self.stepper, Some(self.cursor.slots()));
        while self.successors.is_empty() && batches.append(&mut self.successors, budget).await? {}
        visitor.state(state, self.cursor.slots(), self.successors.len())?;
        if self.successors.is_empty() {
            self.visited.close(state, 0)?;
        }
        Ok(self.successors.len())
    }

    fn flush(&mut self, budget: &Budget) -> Result<(), Halt> {
        self.batch.flush(&mut self.visited, &mut *self.frontier, most_states(budget))
    }

    /// Reports progress, holds the search to its memory limit, and lets the page breathe.
    async fn rest(&mut self, other_bytes: usize, budget: &Budget) -> Result<(), Stop> {
        let bytes = self.bytes() + other_bytes;
        let states = self.states();
        budget.report(Progress { phase: "exploring", states, bytes, depth: self.depth(), ..Progress::default() });
        if bytes > budget.max_bytes {
            return Err(Stop::Memory);
        }
        budget.pause().await
    }
}
