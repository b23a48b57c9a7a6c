//! Terms to expressions over slots, as one process or as a property sees them. Each value carries its bounds, so
//! that a test of an index or a cut to 32 bits is made only where it can matter.

mod channels;
mod processes;

use super::layout::{self, Layout};
use super::program::{Place, Program, Scalar, Term};
use super::syntax::{Operator, Unary};
use modelmend_core::model::{Binary, Bounds, ExprId, Exprs};
use modelmend_core::source::{Code, Diagnostic, Span};

pub use channels::{no_channel, polls_rendezvous};

/// An expression, with the least and the greatest value that it can have.
#[derive(Clone, Copy)]
pub struct Bounded {
    pub id: ExprId,
    low: i64,
    high: i64,
}

/// Lowers terms as one process, or a property, reads them.
pub struct Lowering<'a> {
    program: &'a Program,
    layout: &'a Layout,
    pub exprs: &'a mut Exprs,
    /// Whose locals the terms read.
    pid: Option<usize>,
    /// Whether this is inside an `enabled`.
    is_probing: bool,
    /// Whether the run has ended and only repeats its last state, where `np_` is false.
    pub has_ended: bool,
}

impl<'a> Lowering<'a> {
    pub fn new(program: &'a Program, layout: &'a Layout, exprs: &'a mut Exprs, pid: Option<usize>) -> Lowering<'a> {
        Lowering { program, layout, exprs, pid, is_probing: false, has_ended: false }
    }

    pub fn term(&mut self, term: &Term) -> Bounded {
        match term {
            Term::Number(value) => self.number((*value).into()),
            Term::Read(place) => self.read(place, self.pid),
            Term::Unary(unary, operand) => {
                let operand = self.term(operand);
                let before = self.number(-i64::from(*unary == Unary::Complement));
                match unary {
                    Unary::Not => self.apply(Operator::Eq, Span::default(), operand, before),
                    _ => self.apply(Operator::Sub, Span::default(), before, operand),
                }
            }
            Term::Chain(first, links) => self.chain(first, links),
            Term::Choose(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.term(part));
                self.choose(condition.id, then, otherwise)
            }
            Term::OfChannel(function, channel) => self.of_channel(*function, channel),
            Term::Poll(poll) => self.poll(poll, true),
            Term::Pid => self.own_pid(),
            Term::ProcessCount => self.slot(layout::COUNT, Scalar::BYTE),
            Term::Last => self.slot(layout::LAST, Scalar::BYTE),
            Term::Timeout => self.slot(layout::TIMEOUT, Scalar::BYTE),
            Term::OfProcess(function, pid) => self.of_process(*function, pid),
            Term::At(instance, label) => self.at(instance, self.program.labels[*label]),
            Term::Remote(instance, place) => self.remote(instance, place),
            Term::NoProgress if self.has_ended => self.number(0),
            Term::NoProgress => self.no_progress(),
        }
    }

    /// The value as a variable of this type keeps it.
    pub fn cut(&mut self, value: Bounded, scalar: Scalar) -> Bounded {
        let (low, high) = scalar.range();
        if low <= value.low && value.high <= high {
            return value;
        }
        let id = self.exprs.wrap(value.id, scalar.bits, scalar.signed);
        self.bounded(id, low, high)
    }

    /// The number of the slot that a place means.
    pub fn address(&mut self, place: &Place) -> ExprId {
        let (first, offset) = self.locate(place, self.pid);
        self.exprs.with_constant(Binary::Add, offset.id, first.into())
    }

    fn bounded(&self, id: ExprId, low: i64, high: i64) -> Bounded {
        self.exprs.as_constant(id).map_or(Bounded { id, low, high }, |value| Bounded { id, low: value, high: value })
    }

    fn number(&mut self, value: i64) -> Bounded {
        Bounded { id: self.exprs.constant(value), low: value, high: value }
    }

    fn own_pid(&mut self) -> Bounded {
        match self.pid {
            Some(pid) => self.number(pid as i64),
            None => {
                let id = self.exprs.fail(Diagnostic::internal("`_pid` was read outside a process"));
                Bounded { id, low: 0, high: 0 }
            }
        }
    }

    fn truth(&self, id: ExprId) -> Bounded {
        self.bounded(id, 0, 1)
    }

    fn slot(&mut self, slot: u32, scalar: Scalar) -> Bounded {
        let (low, high) = scalar.range();
        Bounded { id: self.exprs.slot(slot), low, high }
    }

    /// The slot `first + offset`, where `offset` is never negative.
    fn load(&mut self, first: u32, offset: Bounded) -> ExprId {
        self.exprs.element(first, offset.high as u32 + 1, offset.id)
    }

    fn choose(&mut self, condition: ExprId, then: Bounded, otherwise: Bounded) -> Bounded {
        let id = self.exprs.choose(condition, then.id, otherwise.id);
        self.bounded(id, then.low.min(otherwise.low), then.high.max(otherwise.high))
    }

    fn is_within(&mut self, value: Bounded, low: i64, high: i64) -> ExprId {
        if low <= value.low && value.high <= high {
            return self.exprs.constant(1);
        }
        let above = self.exprs.with_constant(Binary::Sub, value.id, low);
        self.exprs.with_constant(Binary::UnsignedLt, above, high - low + 1)
    }

    /// A place of the process `pid`, as a first slot and an offset from it.
    fn locate(&mut self, place: &Place, pid: Option<usize>) -> (u32, Bounded) {
        let variable = &self.program.variables[place.variable];
        let (home, _) = self.layout.home(variable.owner.and(pid));
        let mut offset = self.number(0);
        for index in place.indices.iter() {
            let mut value = self.term(&index.term);
            let last = i64::from(index.length) - 1;
            let fits = self.is_within(value, 0, last);
            if self.exprs.as_constant(fits) != Some(1) {
                let message = format!("An index of `{}` is out of range: it must be from 0 to {last}.", variable.name);
                let fault = self.exprs.fail(Diagnostic::error(Code::Index, index.span, message));
                value = Bounded { id: self.exprs.choose(fits, value.id, fault), low: 0, high: last };
            }
            let stride = self.number(index.stride.into());
            let part = self.apply(Operator::Mul, index.span, value, stride);
            offset = self.apply(Operator::Add, index.span, offset, part);
        }
        (home + (variable.cells.start + place.offset) as u32, offset)
    }

    fn read(&mut self, place: &Place, pid: Option<usize>) -> Bounded {
        let (first, offset) = self.locate(place, pid);
        let (low, high) = place.scalar.range();
        let value = Bounded { id: self.load(first, offset), low, high };
        match self.declared_channels(place, pid, first, offset) {
            Some((only, _)) if self.exprs.as_constant(offset.id).is_some() => self.number(only),
            Some((low, high)) => Bounded { low, high, ..value },
            None => value,
        }
    }

    fn chain(&mut self, first: &Term, links: &[(Operator, Span, Term)]) -> Bounded {
        let first = self.term(first);
        if let [(junction @ (Operator::And | Operator::Or), ..), ..] = links {
            let operands: Vec<_> = [first.id].into_iter().chain(links.iter().map(|it| self.term(&it.2).id)).collect();
            let id = if *junction == Operator::And { self.exprs.all(operands) } else { self.exprs.any(operands) };
            return self.truth(id);
        }
        links.iter().fold(first, |left, (operator, span, right)| {
            let right = self.term(right);
            self.apply(*operator, *span, left, right)
        })
    }

    /// As C computes with 32-bit integers.
    fn apply(&mut self, operator: Operator, span: Span, a: Bounded, mut b: Bounded) -> Bounded {
        let binary = match operator {
            Operator::Add => Binary::Add,
            Operator::Sub => Binary::Sub,
            Operator::Mul => Binary::Mul,
            Operator::Div => Binary::Div,
            Operator::Rem => Binary::Rem,
            Operator::Shl => Binary::Shl,
            Operator::Shr => Binary::Shr,
            Operator::BitAnd => Binary::BitAnd,
            Operator::BitOr => Binary::BitOr,
            Operator::BitXor => Binary::BitXor,
            _ => return self.compare(operator, a, b),
        };
        if matches!(binary, Binary::Div | Binary::Rem) && b.low <= 0 && 0 <= b.high {
            let fault = self.exprs.fail(Diagnostic::error(Code::Division, span, "This divides by zero."));
            b.id = self.exprs.choose(b.id, b.id, fault);
        }
        if matches!(binary, Binary::Shl | Binary::Shr) {
            b = self.cut(b, Scalar { bits: 5, ..Scalar::BYTE });
        }
        let Bounds { low, high } = Bounds::apply(binary, (a.low, a.high).into(), (b.low, b.high).into());
        let id = match binary {
            Binary::Add if self.exprs.as_constant(a.id) == Some(0) => b.id,
            _ => self.exprs.binary(binary, a.id, b.id),
        };
        self.cut(self.bounded(id, low, high), Scalar::INT)
    }

    fn compare(&mut self, operator: Operator, a: Bounded, b: Bounded) -> Bounded {
        let exprs = &mut *self.exprs;
        let a = a.id;
        let b = b.id;
        let id = match operator {
            Operator::Eq if exprs.as_constant(b) == Some(0) => exprs.not(a),
            Operator::Eq => exprs.binary(Binary::Eq, a, b),
            Operator::Ne => exprs.binary(Binary::Ne, a, b),
            Operator::Lt => exprs.binary(Binary::Lt, a, b),
            Operator::Le => exprs.binary(Binary::Le, a, b),
            Operator::Gt => exprs.binary(Binary::Lt, b, a),
            Operator::Ge => exprs.binary(Binary::Le, b, a),
            Operator::Implies => {
                let unless = exprs.not(a);
                exprs.any([unless, b])
            }
            _ => {
                let a = exprs.not(a);
                let b = exprs.not(b);
                exprs.binary(Binary::Eq, a, b)
            }
        };
        self.truth(id)
    }
}
