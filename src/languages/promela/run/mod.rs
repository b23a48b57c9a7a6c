//! Lists the steps from a state. A step is one statement, one handshake, or as much of an atomic sequence as runs
//! without blocking. Statements change one working copy of the state, and a trail of old values undoes them.

mod execute;
mod laps;
mod offer;
mod shortcuts;

pub use laps::GRACE;
pub use offer::Channel;

use super::layout::{COUNT, EVENT, GLOBALS, TIMEOUT};
use super::program::{EdgeId, Hold};
use super::reduce::{Ample, Shortcuts};
use super::system::{ACCEPTS_MIDWAY, System};
use super::table::{Faulty, Table};
use laps::{Lap, Laps};
use modelmend_core::model::{Flip, Halt, ProcessId, Slot, Step, Write, slot_of};
use modelmend_core::source::Diagnostic;
use std::rc::Rc;

/// Statements between two pauses.
pub const SLICE: u32 = 1 << 14;
/// The most statements of one step that are kept to be told.
pub const TOLD: usize = 1_000_000;

/// A statement that a process can run now.
#[derive(Clone, Copy)]
pub struct Move {
    pub pid: u8,
    pub edge: u32,
    /// The process and the receive that take a rendezvous message.
    pub partner: Option<(u8, u32)>,
    /// Its guard has a bad index. This counts from 1 in [`Runner::faults`].
    fault: u32,
}

impl Move {
    pub fn is_faulty(self) -> bool {
        self.fault != 0
    }
}

/// A step holds its first edge, the process that made it, and one more than the first partner in a rendezvous.
pub const PID_SHIFT: u32 = 32;
pub const PARTNER_SHIFT: u32 = 40;

pub fn first_step(pid: usize, edge: u32) -> Step {
    Step(u64::from(edge) | (pid as u64) << PID_SHIFT)
}

pub fn movers(step: Step) -> [Option<ProcessId>; 2] {
    let pid = (step.0 >> PID_SHIFT) as u8;
    let partner = (step.0 >> PARTNER_SHIFT) as u8;
    [Some(pid), partner.checked_sub(1)].map(|mover| mover.map(|pid| ProcessId(pid.into())))
}

/// Whether a step starts at a progress label. It does not name its partner's receive, so any that has one counts.
pub fn may_leave_progress(system: &System, step: Step) -> bool {
    let has_partner = movers(step)[1].is_some();
    let mut nodes = system.program.nodes.iter().zip(&system.receives).filter(|(node, _)| node.marks.progress);
    nodes.any(|(node, receives)| node.edges.contains(&(step.0 as u32 as EdgeId)) || has_partner && *receives)
}

/// A point at which there were several moves.
struct Fork {
    /// Its moves are those from `first` on, of which those from `next` on are still to be tried.
    first: usize,
    next: usize,
    /// The lengths of the trail and of the path here.
    trail: usize,
    path: usize,
    /// What the step is so far. The first fork has none.
    step: Option<Step>,
    /// Its number in [`Laps`].
    lap: Option<u32>,
}

pub enum Found {
    /// [`Runner::state`] is where it leads.
    Step(Step),
    /// The step can go on for ever inside an atomic sequence, so to an observer the state stays as it was.
    Endless(Step),
    Pause,
    Done,
}

/// Scratch space, which stops allocating once it has grown.
#[derive(Default)]
pub struct Runner {
    pub state: Vec<Slot>,
    trail: Vec<Write>,
    moves: Vec<Move>,
    forks: Vec<Fork>,
    /// The only move that can follow the last, when a pause came between them.
    pending: Option<(Move, Step)>,
    /// The message being passed, or the arguments of a `run`.
    message: Vec<Slot>,
    faults: Vec<Diagnostic>,
    laps: Laps,
    /// Statements run inside atomic sequences since the listing began.
    work: u32,
    pub shortcuts: Option<Rc<Shortcuts>>,
    pub ample: Ample,
    /// Whether dead variables are cleared, and write-only ones left unchanged.
    pub clears: bool,
    /// If they are wanted, the plain steps that the current step has merged, each with all the writes up to its end.
    pub merged: Option<Vec<(Step, Vec<Write>)>>,
    /// The moves of the current step, if they are wanted.
    pub path: Option<Vec<Move>>,
    /// The first statement that failed in the current step, with its fault unless it is an assertion.
    pub failure: Option<(EdgeId, Option<Box<Diagnostic>>)>,
}

impl Runner {
    /// Makes the initial state.
    pub fn start(&mut self, system: &System) -> Faulty<()> {
        let program = &system.program;
        self.load(system, &[]);
        self.initialise(&Table::new(program, &system.layout, None, None))?;
        self.set(EVENT, program.event_claim().map_or(0, |claim| claim.nodes.start as Slot));
        self.message.clear();
        for (pid, &kind) in program.active.iter().enumerate() {
            self.spawn(system, pid, kind, program.proctypes[kind].priority)?;
        }
        Ok(())
    }

    /// Makes `from` the working state.
    #[inline]
    pub fn load(&mut self, system: &System, from: &[Slot]) {
        let frames = &system.layout.frames;
        let end = frames[(slot_of(from, COUNT) as usize).clamp(1, frames.len()) - 1].end.max(GLOBALS);
        self.state.clear();
        self.state.extend_from_slice(from);
        if from.len() < end as usize {
            self.state.resize(end as usize, 0);
        }
        self.trail.clear();
        self.moves.clear();
        self.forks.clear();
        self.faults.clear();
        self.pending = None;
        if std::mem::take(&mut self.work) > 0 {
            self.laps.clear();
        }
    }

    /// Begins to list the steps from a state.
    #[inline]
    pub fn begin(&mut self, system: &System, from: &[Slot]) -> Faulty<()> {
        self.load(system, from);
        if self.shortcuts.is_some() {
            self.offer_alone(system)?;
        }
        if self.moves.is_empty() {
            self.offer_all(system)?;
        }
        if self.moves.is_empty() && system.program.uses.timeout {
            self.state[TIMEOUT as usize] = 1;
            self.offer_all(system)?;
        }
        self.forks.push(Fork { first: 0, next: 0, trail: 0, path: 0, step: None, lap: None });
        Ok(())
    }

    #[inline]
    pub fn next(&mut self, system: &System) -> Result<Found, Halt> {
        'forks: loop {
            let Some((mut next, mut step)) = self.pending.take().or_else(|| self.backtrack()) else {
                return Ok(Found::Done);
            };
            loop {
                if let Some(path) = self.path.as_mut().filter(|path| path.len() < TOLD) {
                    path.push(next);
                }
                let (pid, hold) = self.execute(system, next, &mut step).map_err(Halt::Fault)?;
                if hold == Hold::No {
                    return Ok(self.end(system, pid, step));
                }
                let first = self.moves.len();
                self.offer_more(system, pid, hold).map_err(Halt::Fault)?;
                if self.moves.len() == first {
                    return Ok(self.end(system, pid, step));
                }
                if system.program.uses.accepts_midway
                    && hold == Hold::Atomic
                    && system.process(pid, &self.state).is_some_and(|process| process.node.marks.accept)
                {
                    step.0 |= ACCEPTS_MIDWAY;
                }
                self.work += 1;
                let span = move || system.program.edges[next.edge as usize].span;
                let is_fork = self.moves.len() > first + 1;
                let lap = if is_fork { self.fork_lap(pid, step)? } else { self.straight_lap(pid, hold, &span)? };
                match lap {
                    Lap::New(lap) if is_fork => {
                        let trail = self.trail.len();
                        let path = self.path.as_ref().map_or(0, Vec::len);
                        self.forks.push(Fork { first, next: first, trail, path, step: Some(step), lap });
                    }
                    Lap::New(_) => {
                        next = self.moves[first];
                        self.moves.truncate(first);
                        if !self.work.is_multiple_of(SLICE) {
                            continue;
                        }
                        self.pending = Some((next, step));
                    }
                    Lap::Finished => self.moves.truncate(first),
                    Lap::Open => {
                        self.moves.truncate(first);
                        return Ok(Found::Endless(Step(step.0 | Step::ENDLESS)));
                    }
                }
                if self.work.is_multiple_of(SLICE) {
                    laps::check_work(self.work, span())?;
                    return Ok(Found::Pause);
                }
                continue 'forks;
            }
        }
    }

    /// Goes back to the latest fork that has a move left, and takes that move from it.
    #[inline]
    fn backtrack(&mut self) -> Option<(Move, Step)> {
        loop {
            let fork = self.forks.last_mut()?;
            let Some(&next) = self.moves.get(fork.next) else {
                self.moves.truncate(fork.first);
                self.laps.finish(fork.lap);
                self.forks.pop();
                continue;
            };
            fork.next += 1;
            let trail = fork.trail;
            let step = fork.step;
            if let Some(path) = &mut self.path {
                path.truncate(fork.path);
            }
            self.undo(trail);
            self.laps.straight = 0;
            return Some((next, step.unwrap_or(first_step(next.pid.into(), next.edge))));
        }
    }

    #[inline]
    fn undo(&mut self, trail: usize) {
        while self.trail.len() > trail {
            let Some(Write { slot, value }) = self.trail.pop() else { break };
            self.state[slot as usize] = value;
        }
    }

    /// Ends a step in which `pid` moved last.
    #[inline]
    fn end(&mut self, system: &System, pid: usize, step: Step) -> Found {
        if self.shortcuts.is_some() {
            self.merge(system, pid, step);
        }
        Found::Step(step)
    }

    /// Each process and edge that has a part in the first moves of a listing that has just begun.
    pub fn offered(&self) -> Vec<(usize, EdgeId)> {
        let parts = self.moves.iter().flat_map(|it| [(it.pid, it.edge)].into_iter().chain(it.partner));
        parts.map(|(pid, edge)| (pid.into(), edge as EdgeId)).collect()
    }

    /// What has changed since the listing began. A slot may come more than once.
    #[inline]
    pub fn writes<'a>(&'a self, system: &'a System) -> impl Iterator<Item = Write> {
        let scratch = scratch(system, &self.shortcuts, self.clears);
        let kept = self.trail.iter().filter(|old| scratch.get(old.slot as usize) != Some(&true));
        kept.map(|old| Write { slot: old.slot, value: self.state[old.slot as usize] })
    }

    /// The same changes, as the bits that each flips.
    #[inline]
    pub fn add_flips(&mut self, system: &System, flips: &mut Vec<Flip>) {
        let scratch = scratch(system, &self.shortcuts, self.clears);
        let first = flips.len();
        // `timeout` is false in every stored state. The trail has only its clearing, which as a flip would set it.
        let is_kept = |slot: u32| slot != TIMEOUT && scratch.get(slot as usize) != Some(&true);
        // Going back along the trail gives each write's new value. Making the flips again then restores the state.
        for old in self.trail.iter().rev().filter(|old| is_kept(old.slot)) {
            let new = std::mem::replace(&mut self.state[old.slot as usize], old.value);
            flips.push(Flip { slot: old.slot, bits: old.value ^ new });
        }
        flips[first..].iter().for_each(|flip| self.state[flip.slot as usize] ^= flip.bits);
    }

    /// The statements run inside atomic sequences since the listing began.
    pub fn work(&self) -> u32 {
        self.work
    }

    #[inline]
    fn set(&mut self, slot: u32, value: Slot) {
        let old = std::mem::replace(&mut self.state[slot as usize], value);
        if old != value {
            self.trail.push(Write { slot, value: old });
        }
    }
}

/// By slot, the globals that no successor keeps.
#[inline]
fn scratch<'a>(system: &'a System, shortcuts: &'a Option<Rc<Shortcuts>>, clears: bool) -> &'a [bool] {
    match shortcuts {
        Some(shortcuts) if clears => &shortcuts.scratch,
        _ => &system.scratch,
    }
}
