//! Which of its accesses each process has to itself, given what all the processes may still do.

use super::Shortcuts;
use super::accesses::Mode;
use super::prospects::{Intent, Prospect, Role};
use crate::promela::layout::MESSAGES;
use crate::promela::program::VariableId;
use crate::promela::run::Channel;
use crate::promela::system::System;
use modelmend_core::model::Slot;
use rustc_hash::FxHashMap;

/// In place of a pid: several processes, or one that does not exist yet.
const OTHERS: usize = usize::MAX;

/// When an access commutes with everything that other processes can do.
#[derive(Clone, Copy, PartialEq)]
pub enum Right {
    Never,
    Always,
    /// Unless the slot that holds a channel's length has this value, at which the access would block.
    Unless {
        slot: u32,
        length: Slot,
    },
}

/// An intent of a process that exists, with its target.
struct Use {
    intent: Intent,
    target: Option<Slot>,
    right: Right,
}

/// Who may use each thing in each way. A target of `None` stands for any.
#[derive(Default)]
struct Users(FxHashMap<(Option<VariableId>, Option<Slot>, Mode), usize>);

impl Users {
    fn add(&mut self, intent: &Intent, target: Option<Slot>, pid: usize) {
        let user = self.0.entry((intent.array, target, intent.mode)).or_insert(pid);
        if *user != pid {
            *user = OTHERS;
        }
    }

    fn has_other(&self, intent: &Intent, target: Slot, mode: Mode, pid: usize) -> bool {
        let users = [Some(target), None].map(|target| self.0.get(&(intent.array, target, mode)));
        users.into_iter().flatten().any(|&user| user != pid)
    }
}

/// The right of each intent of each process.
pub struct Rights {
    all: Vec<Right>,
    /// Where those of each process start.
    starts: Vec<u32>,
}

impl Rights {
    pub fn of(&self, pid: usize) -> &[Right] {
        &self.all[self.starts[pid] as usize..]
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }
}

/// Scratch space, since a model that starts many processes needs new rights in almost every state.
#[derive(Default)]
pub struct Inference {
    users: Users,
    /// Those of each process. It may be longer than there are processes.
    uses: Vec<Vec<Use>>,
}

impl Inference {
    /// `numbers` has each process's place among the prospects.
    pub fn rights(
        &mut self,
        system: &System,
        shortcuts: &Shortcuts,
        prospects: &mut [Prospect],
        numbers: &[u32],
        state: &[Slot],
    ) -> Rights {
        let users = &mut self.users;
        users.0.clear();
        self.uses.resize_with(self.uses.len().max(numbers.len()), Vec::new);
        let processes = &mut self.uses[..numbers.len()];
        for (pid, &number) in numbers.iter().enumerate() {
            let prospect = &mut prospects[number as usize];
            let own = prospect.intents.len();
            processes[pid].clear();
            for (index, (intent, target)) in prospect.targets(state).enumerate() {
                users.add(&intent, target, if index < own { pid } else { OTHERS });
                if index < own {
                    processes[pid].push(Use { intent, target, right: Right::Never });
                }
            }
        }
        for (pid, uses) in processes.iter_mut().enumerate() {
            let trusted = uses.iter().filter(|own| own.intent.role == Role::Claim && shortcuts.trusts_claims);
            let claims: Vec<(Mode, Option<Slot>)> = trusted.map(|own| (own.intent.mode, own.target)).collect();
            for Use { intent, target, right } in uses {
                let (Role::Candidate { .. }, Some(target)) = (intent.role, *target) else { continue };
                let mut conflicts =
                    intent.mode.conflicts().iter().filter(|&&mode| !claims.contains(&(mode, Some(target))));
                if conflicts.any(|&mode| users.has_other(intent, target, mode, pid)) {
                    continue;
                }
                *right = match intent.mode.is_on_channel() {
                    true => on_channel(system, shortcuts, pid, (intent.mode, target), state),
                    false => Right::Always,
                };
            }
        }
        cut_circuits(processes);
        let mut rights = Rights {
            all: Vec::with_capacity(processes.iter().map(Vec::len).sum()),
            starts: Vec::with_capacity(processes.len()),
        };
        for uses in processes {
            rights.starts.push(rights.all.len() as u32);
            rights.all.extend(uses.iter().map(|own| own.right));
        }
        rights
    }
}

/// The right to a use of a channel that no other process competes for.
fn on_channel(
    system: &System,
    shortcuts: &Shortcuts,
    pid: usize,
    (mode, number): (Mode, Slot),
    state: &[Slot],
) -> Right {
    let Some(Channel { address, buffer, .. }) = Channel::find(system, number, state) else { return Right::Never };
    let slots = MESSAGES as usize + buffer.capacity as usize * buffer.fields.len();
    // The channel of a younger process may go with its owner at any time.
    let may_vanish = address >= system.layout.frames[pid].end;
    if buffer.capacity == 0 || may_vanish || shortcuts.watched.sees(address, slots) {
        return Right::Never;
    }
    let blocks_at = if matches!(mode, Mode::Send | Mode::AwaitRoom) { buffer.capacity as Slot } else { 0 };
    Right::Unless { slot: address, length: blocks_at }
}

/// Processes that pass messages round a circuit could go alone for ever, and keep all others waiting. So one send
/// on each circuit loses its right: the one that a depth-first search finds to lead back.
fn cut_circuits(processes: &mut [Vec<Use>]) {
    let repeats = |own: &Use, mode| {
        own.intent.mode == mode && own.right != Right::Never && own.intent.role == Role::Candidate { repeats: true }
    };
    let mut receivers = FxHashMap::<Option<Slot>, usize>::default();
    for (pid, uses) in processes.iter().enumerate() {
        for own in uses.iter().filter(|own| repeats(own, Mode::Receive)) {
            // Two processes have this right only if both claim the channel, which is reported.
            receivers.insert(own.target, pid);
        }
    }
    if receivers.is_empty() {
        return;
    }
    let mut is_seen = vec![false; processes.len()];
    for root in 0..processes.len() {
        if std::mem::replace(&mut is_seen[root], true) {
            continue;
        }
        // Each process on the path, and how many of its uses have been followed.
        let mut path = vec![(root, 0)];
        while let Some((pid, next)) = path.last_mut() {
            let Some(own) = processes[*pid].get_mut(*next) else {
                path.pop();
                continue;
            };
            *next += 1;
            let (true, Some(&receiver)) = (repeats(own, Mode::Send), receivers.get(&own.target)) else { continue };
            if path.iter().any(|&(pid, _)| pid == receiver) {
                own.right = Right::Never;
            } else if !std::mem::replace(&mut is_seen[receiver], true) {
                path.push((receiver, 0));
            }
        }
    }
}
