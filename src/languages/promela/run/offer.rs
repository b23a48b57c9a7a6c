//! Which statements can run in the working state.

use super::{Move, Runner};
use crate::promela::layout::{COUNT, MESSAGES, TYPE};
use crate::promela::lower::{no_channel, polls_rendezvous};
use crate::promela::program::{Buffer, Choice, EdgeId, Hold};
use crate::promela::system::{Process, System};
use crate::promela::table::{Effect, Faulty, Operand, Receive, Table};
use modelmend_core::model::{Slot, slot_of};
use modelmend_core::source::{Code, Diagnostic};

/// A channel that exists.
#[derive(Clone, Copy)]
pub struct Channel<'a> {
    pub number: Slot,
    pub address: u32,
    pub buffer: &'a Buffer,
}

impl<'a> Channel<'a> {
    #[inline]
    pub fn find(system: &'a System, number: Slot, state: &[Slot]) -> Option<Channel<'a>> {
        let address = *system.layout.addresses.get((number as usize).wrapping_sub(1))?;
        let buffer = system.layout.buffers.get((slot_of(state, address + TYPE) as usize).wrapping_sub(1))?;
        Some(Channel { number, address, buffer })
    }

    #[inline]
    pub fn length(self, state: &[Slot]) -> usize {
        slot_of(state, self.address) as usize
    }

    /// The first slot of a message.
    #[inline]
    pub fn slot(self, message: usize) -> usize {
        (self.address + MESSAGES) as usize + message * self.buffer.fields.len()
    }

    #[inline]
    pub fn message(self, index: usize, state: &[Slot]) -> &[Slot] {
        &state[self.slot(index)..self.slot(index + 1)]
    }
}

/// A rendezvous send that looks for a partner. Its message is [`Runner::message`].
#[derive(Clone, Copy)]
struct Sender {
    pid: u8,
    edge: u32,
    channel: Slot,
}

#[inline]
pub(super) fn matches(table: &Table, receive: &Receive, message: &[Slot], state: &[Slot]) -> Faulty<bool> {
    for &(index, wanted) in &receive.matches {
        if message.get(index) != Some(&table.value(wanted, state)?) {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Runner {
    #[inline]
    pub fn count(&self) -> usize {
        self.state[COUNT as usize] as usize
    }

    #[inline]
    pub(super) fn offer_all(&mut self, system: &System) -> Faulty<()> {
        (0..self.count()).try_for_each(|pid| self.offer(system, pid))
    }

    /// Adds the moves with which a process may go on in an atomic sequence.
    #[inline]
    pub(super) fn offer_more(&mut self, system: &System, pid: usize, hold: Hold) -> Faulty<()> {
        let (Hold::DStep, Some(process)) = (hold, system.process(pid, &self.state)) else {
            return self.offer(system, pid);
        };
        let first = self.moves.len();
        self.choose(system, process, &process.node.choice, None)?;
        let message = match self.moves.get(first) {
            None => "This blocks inside a `d_step`, where only the first statement may.",
            Some(Move { partner: Some(_), .. }) => "A rendezvous cannot happen inside a `d_step`.",
            Some(_) => return Ok(()),
        };
        Err(Diagnostic::error(Code::DStep, process.node.span, message).into())
    }

    /// Whether a process has a statement that it could run, leaving priorities aside.
    pub fn can_move(&mut self, system: &System, process: Process) -> Faulty<bool> {
        let first = self.moves.len();
        let can = self.is_allowed(process)? && self.choose(system, process, &process.node.choice, None)?;
        self.moves.truncate(first);
        Ok(can)
    }

    /// A process of higher priority that can move.
    pub fn superior(&mut self, system: &System, pid: usize) -> Faulty<Option<usize>> {
        let priority = |state: &[Slot], pid: usize| state[system.layout.frames[pid].priority() as usize];
        for other in 0..self.count() {
            if priority(&self.state, other) > priority(&self.state, pid)
                && let Some(process) = system.process(other, &self.state)
                && self.can_move(system, process)?
            {
                return Ok(Some(other));
            }
        }
        Ok(None)
    }

    #[inline]
    pub fn is_allowed(&self, process: Process) -> Faulty<bool> {
        process.table.provided.map_or(Ok(true), |provided| Ok(process.table.value(provided, &self.state)? != 0))
    }

    #[inline]
    pub(super) fn offer(&mut self, system: &System, pid: usize) -> Faulty<()> {
        let Some(process) = system.process(pid, &self.state) else { return Ok(()) };
        if !self.is_allowed(process)? || system.program.uses.priorities && self.superior(system, pid)?.is_some() {
            return Ok(());
        }
        let first = self.moves.len();
        self.choose(system, process, &process.node.choice, None)?;
        if let [one, .., other] = &self.moves[first..]
            && one.edge != other.edge
            && system.program.proctypes[process.node.kind].deterministic
        {
            let message = "More than one option can run here, which a `D_proctype` forbids.";
            return Err(Diagnostic::error(Code::Determinism, process.node.span, message).into());
        }
        Ok(())
    }

    /// Adds the moves of a choice, and says whether there are any. With a sender, only receives of its message count.
    #[inline(always)]
    fn choose(&mut self, system: &System, process: Process, choice: &Choice, sender: Option<Sender>) -> Faulty<bool> {
        let edge = match choice {
            Choice::Edge(edge) => *edge,
            Choice::Any(parts) => return self.choose_among(system, process, parts, false, sender),
            Choice::First(parts) => return self.choose_among(system, process, parts, true, sender),
        };
        let pid = process.pid as u8;
        let own = edge as u32;
        let (tested, next) = match sender {
            None => (self.test(system, process, edge), Move { pid, edge: own, partner: None, fault: 0 }),
            Some(sender) => (
                self.accepts(process, edge, sender.channel),
                Move { pid: sender.pid, edge: sender.edge, partner: Some((pid, own)), fault: 0 },
            ),
        };
        match tested {
            Ok(Test::Blocked) => return Ok(false),
            Ok(Test::Ready) => self.moves.push(next),
            Ok(Test::Partnered) => {}
            Err(fault) if fault.code == Code::Index => {
                self.faults.push(*fault);
                self.moves.push(Move { fault: self.faults.len() as u32, ..next });
            }
            Err(fault) => return Err(fault),
        }
        Ok(true)
    }

    fn choose_among(
        &mut self,
        system: &System,
        process: Process,
        parts: &[Choice],
        is_ordered: bool,
        sender: Option<Sender>,
    ) -> Faulty<bool> {
        let mut any = false;
        for part in parts {
            any |= self.choose(system, process, part, sender)?;
            if any && is_ordered {
                break;
            }
        }
        Ok(any)
    }

    #[inline(always)]
    fn test(&mut self, system: &System, process: Process, edge: EdgeId) -> Faulty<Test> {
        let transition = process.table.transition(edge);
        match &transition.effect {
            Effect::Send { channel, values, .. } => self.test_send(system, process, edge, *channel, values),
            Effect::Receive(receive) => {
                let channel = self.channel(system, process.table, edge, receive.channel)?;
                if receive.keeps && channel.buffer.capacity == 0 {
                    return Err(polls_rendezvous(system.program.edges[edge].span).into());
                }
                Ok(self.wanted(process.table, receive, channel)?.is_some().into())
            }
            _ => Ok((process.table.value(transition.guard, &self.state)? != 0).into()),
        }
    }

    fn test_send(
        &mut self,
        system: &System,
        process: Process,
        edge: EdgeId,
        channel: Operand,
        values: &[Operand],
    ) -> Faulty<Test> {
        let channel = self.channel(system, process.table, edge, channel)?;
        if channel.buffer.capacity > 0 {
            return Ok((channel.length(&self.state) < channel.buffer.capacity as usize).into());
        }
        self.compose(process.table, channel, values)?;
        let sender = Sender { pid: process.pid as u8, edge: edge as u32, channel: channel.number };
        let mut any = false;
        for pid in (0..self.count()).filter(|&pid| pid != process.pid) {
            if system.receives[self.state[system.layout.frames[pid].place as usize] as usize]
                && let Some(other) = system.process(pid, &self.state)
                && self.is_allowed(other)?
            {
                any |=
                    self.choose_among(system, other, std::slice::from_ref(&other.node.choice), false, Some(sender))?;
            }
        }
        Ok(if any { Test::Partnered } else { Test::Blocked })
    }

    #[inline]
    fn accepts(&self, process: Process, edge: EdgeId, channel: Slot) -> Faulty<Test> {
        let table = process.table;
        let state = &self.state;
        let Effect::Receive(receive) = &table.transition(edge).effect else { return Ok(Test::Blocked) };
        // A receive whose channel has a bad index fails by itself.
        let is_on_it = table.value(receive.channel, state).is_ok_and(|number| number == channel);
        Ok((is_on_it && matches(table, receive, &self.message, state)?).into())
    }

    /// The channel of a send or a receive.
    #[inline]
    pub fn channel<'a>(
        &self,
        system: &'a System,
        table: &Table,
        edge: EdgeId,
        channel: Operand,
    ) -> Faulty<Channel<'a>> {
        let found = Channel::find(system, table.value(channel, &self.state)?, &self.state);
        found.ok_or_else(|| no_channel(system.program.edges[edge].span).into())
    }

    /// The index of the message that a receive would take.
    #[inline]
    pub fn wanted(&self, table: &Table, receive: &Receive, channel: Channel) -> Faulty<Option<usize>> {
        let length = channel.length(&self.state);
        for index in 0..if receive.random { length } else { length.min(1) } {
            if matches(table, receive, channel.message(index, &self.state), &self.state)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Makes [`Runner::message`] what a send puts on its channel.
    #[inline]
    pub fn compose(&mut self, table: &Table, channel: Channel, values: &[Operand]) -> Faulty<&[Slot]> {
        self.message.clear();
        for (&value, field) in values.iter().zip(&channel.buffer.fields) {
            self.message.push(field.cut(table.value(value, &self.state)?));
        }
        Ok(&self.message)
    }
}

enum Test {
    Blocked,
    Ready,
    /// A rendezvous send, which has added one move for each partner.
    Partnered,
}

impl From<bool> for Test {
    fn from(is_ready: bool) -> Test {
        if is_ready { Test::Ready } else { Test::Blocked }
    }
}
