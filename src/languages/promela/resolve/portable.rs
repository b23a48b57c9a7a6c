//! What has a plain meaning and is accepted here, though SPIN 6.5 refuses it. Each gets a `not-portable` warning, so
//! that nobody hands in a model that only this checker reads. Nothing here changes what a model means.

use super::Resolver;
use super::declare::Element;
use crate::promela::program::{Action, Exclusive, Field, Look, Place, Term, VariableId};
use crate::promela::show::format_objection;
use crate::promela::syntax::{
    Declaration, Declarator, Expr, ExprKind, Function, Initialiser, Name, Operator, Reference, StatementKind as Is,
    Unary,
};
use modelmend_core::source::Span;

/// Whether SPIN's grammar has this among its constant expressions.
fn is_arithmetic(expr: &Expr) -> bool {
    use Operator::{Add, Div, Mul, Rem, Sub};
    match &expr.kind {
        ExprKind::Number(_) => true,
        ExprKind::Unary(Unary::Negate, operand) => is_arithmetic(operand),
        ExprKind::Chain(_, links) if matches!(links[0].operator, Add | Sub | Mul | Div | Rem) => {
            expr.operands().into_iter().all(is_arithmetic)
        }
        _ => false,
    }
}

/// The first part of `expr` that passes the test, itself included.
fn find<'a>(expr: &'a Expr, test: &dyn Fn(&Expr) -> bool) -> Option<&'a Expr> {
    if test(expr) {
        return Some(expr);
    }
    expr.operands().into_iter().find_map(|operand| find(operand, test))
}

fn is_probe(expr: &Expr) -> bool {
    use Function::{Empty, Full, NotEmpty, NotFull};
    matches!(expr.kind, ExprKind::Call(Empty | NotEmpty | Full | NotFull, _))
}

fn is_remote(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::At { .. } | ExprKind::Remote { .. })
}

/// The name that an expression starts with, if it is a variable, an element or a field.
fn root(expr: &Expr) -> Option<&str> {
    let ExprKind::Reference(reference) = &expr.kind else { return None };
    Some(&reference.parts[0].name.text)
}

impl Resolver {
    /// An expression that is an operand, an argument or a formula.
    pub(super) fn vet_operand(&mut self, expr: &Expr) {
        if let Some(probe) = find(expr, &is_probe) {
            let message =
                "SPIN takes this only as a whole condition, or joined by `&&` and `||`. Compare `len` instead.";
            self.not_portable(probe.span, message);
        }
    }

    /// An expression that is all of a condition, an assertion or an assigned value.
    fn vet_whole(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Chain(_, links) if matches!(links[0].operator, Operator::And | Operator::Or) => {
                expr.operands().into_iter().for_each(|operand| self.vet_whole(operand))
            }
            _ if is_probe(expr) => {}
            _ => self.vet_operand(expr),
        }
    }

    /// A length or a count. Where `may_be_name`, SPIN also takes one variable.
    pub(super) fn vet_constant(&mut self, expr: &Expr, may_be_name: bool) {
        if !(is_arithmetic(expr) || may_be_name && root(expr).is_some()) {
            self.not_portable(expr.span, "SPIN takes only numbers and `+ - * / %` here.");
        }
    }

    pub(super) fn vet_provided(&mut self, condition: &Expr) {
        self.vet_whole(condition);
        let is_local = |expr: &Expr| {
            let variable = root(expr).and_then(|name| self.variable(name));
            variable.is_some_and(|id| self.program.variables[id].owner.is_some())
        };
        if let Some(culprit) = find(condition, &|expr| is_local(expr) || is_remote(expr)) {
            self.not_portable(culprit.span, "SPIN lets a `provided` clause read only global variables.");
        }
    }

    pub(super) fn vet_label(&mut self, label: &Name) {
        if self.variable(&label.text).is_some() {
            self.not_portable(label.span, "SPIN does not let a label have the name of a variable.");
        }
    }

    /// SPIN reads a model once, from the top, and puts off only its `ltl` blocks.
    pub(super) fn vet_order(&mut self, name: &Name, is_declared_later: bool) {
        if is_declared_later && self.current.is_some() {
            self.not_portable(name.span, format!("SPIN needs `{}` declared above this.", name.text));
        }
    }

    /// A variable that has just been declared.
    pub(super) fn vet_variable(&mut self, declaration: &Declaration, declarator: &Declarator, id: VariableId) {
        let name = &declarator.name;
        if self.kinds.contains_key(&name.text) {
            self.not_portable(name.span, "SPIN does not let a variable have the name of a proctype.");
        }
        let is_unhidable = matches!(&*declaration.ty.name.text, "bit" | "bool" | "chan") || self.current.is_some();
        if declaration.hidden && is_unhidable {
            self.not_portable(name.span, "SPIN cannot hide a bit, a bool, a channel or a local variable.");
        }
        let Some(Initialiser::Value(value)) = &declarator.initial else { return };
        let is_sibling = |expr: &Expr| {
            let variable = root(expr).and_then(|name| self.variable(name));
            // The variables of one declaration are numbered in a row.
            let first = declaration.variables.first().and_then(|first| self.variable(&first.name.text));
            variable.is_some() && variable >= first
        };
        if let Some(sibling) = find(value, &is_sibling) {
            self.not_portable(
                sibling.span,
                "SPIN knows this variable only after the declaration ends. Split that in two.",
            );
        }
        if let Element::Scalar(scalar) = self.shapes[id].element {
            self.vet_assignment(scalar.look, value);
        }
    }

    /// The parts of a variable or a field that must be written in a certain way.
    pub(super) fn vet_declarator(&mut self, declarator: &Declarator) {
        if let Some(length) = &declarator.length {
            self.vet_constant(length, true);
        }
        match &declarator.initial {
            Some(Initialiser::Channel { capacity, .. }) => self.vet_constant(capacity, false),
            Some(Initialiser::Value(value)) => self.vet_operand(value),
            _ => {}
        }
    }

    fn vet_assignment(&mut self, target: Look, value: &Expr) {
        let is_channel = |expr: &Expr| {
            let variable = root(expr).and_then(|name| self.variable(name));
            variable
                .is_some_and(|id| matches!(self.shapes[id].element, Element::Scalar(it) if it.look == Look::Channel))
        };
        let set =
            root(value).and_then(|name| self.program.mtypes.iter().position(|set| set.iter().any(|it| **it == *name)));
        let is_named = |own: usize| self.mtype_sets.get("") != Some(&own);
        let message = match (target, &value.kind) {
            (Look::Channel, ExprKind::Number(_)) => "SPIN does not let a number be assigned to a channel.",
            (Look::Mtype(own), _) if is_named(own) && set.is_some_and(|set| set != own) => {
                "SPIN refuses a name from another set of mtypes here."
            }
            (_, ExprKind::Chain(..) | ExprKind::Unary(..)) if value.operands().into_iter().any(is_channel) => {
                "SPIN does not compute with channels in an assignment."
            }
            _ => return,
        };
        self.not_portable(value.span, message);
    }

    /// A simple statement, with the action that it has become.
    pub(super) fn vet_statement(&mut self, statement: &Is, action: &Action, span: Span) {
        match statement {
            Is::Condition(condition) | Is::Assert(condition) => {
                self.vet_whole(condition);
                let at = find(condition, &is_remote);
                if let Some(at) = at
                    && self.context.in_d_step()
                {
                    self.not_portable(at.span, "SPIN does not allow a remote reference in a `d_step`.");
                }
            }
            Is::Assign(_, value) => self.vet_whole(value),
            Is::Printf(_, values) | Is::Send { arguments: values, .. } => {
                values.iter().for_each(|value| self.vet_operand(value))
            }
            Is::Printm(value) if !matches!(value.kind, ExprKind::Reference(_) | ExprKind::Number(_)) => self
                .not_portable(
                    value.span,
                    "SPIN's `printm` takes only a variable or a constant. Use `printf` and `%e`.",
                ),
            _ => {}
        }
        match (statement, action) {
            (Is::Increment(..), Action::Assign(target, _)) if target.scalar.look == Look::Channel => {
                self.not_portable(span, "SPIN does not compute with channels in an assignment.")
            }
            // SPIN does not look at assignments to fields.
            (Is::Assign(written, value), Action::Assign(target, _)) if written.parts.len() == 1 => {
                self.vet_assignment(target.scalar.look, value)
            }
            (Is::Printf(..), Action::Print(format, values)) => {
                if let Some(message) = format_objection(format, values.len()) {
                    self.not_portable(span, message);
                }
            }
            (_, Action::Receive { receive, .. }) => self.vet_fields(&receive.fields),
            _ => {}
        }
        if let Action::Assign(target, _) = action {
            let is_plain = matches!(self.shapes[target.variable].element, Element::Scalar(_));
            let is_own =
                |term: &Term| is_plain && matches!(term, Term::Read(place) if place.variable == target.variable);
            if target.indices.iter().any(|index| is_own(&index.term)) {
                self.not_portable(target.span, "SPIN does not let an array that is assigned to be indexed by itself.");
            }
        }
    }

    fn vet_fields(&mut self, fields: &[Field]) {
        let is_scalar = |place: &Place| {
            let shape = &self.shapes[place.variable];
            shape.length.is_none() && matches!(shape.element, Element::Scalar(_))
        };
        let mut stored = rustc_hash::FxHashSet::default();
        let repeated = fields.iter().find_map(|field| match field {
            Field::Store(place) if is_scalar(place) && !stored.insert(place.variable) => Some(place.span),
            _ => None,
        });
        if let Some(span) = repeated {
            self.not_portable(span, "SPIN does not let one variable receive two fields. Use `_` for the first.");
        }
    }

    /// An `xr` or an `xs` of the current process.
    pub(super) fn vet_claim(&mut self, channel: &Reference, claim: &Exclusive) {
        let others = self.program.proctypes.iter().enumerate().filter(|(kind, _)| Some(*kind) != self.current);
        let mut rivals = others.flat_map(|(_, proctype)| &proctype.exclusive);
        let message = if channel.parts.iter().any(|part| part.index.is_some()) {
            "SPIN refuses `xr` and `xs` of an element. Copy it to a `chan` variable, and use that."
        } else if rivals.any(|rival| rival.end == claim.end && rival.channel.variable == claim.channel.variable) {
            "SPIN does not let two proctypes make this claim of one variable."
        } else {
            return;
        };
        self.not_portable(channel.span, message);
    }

    /// The variable that a `for` or a `select` counts with.
    pub(super) fn vet_counter(&mut self, counter: &Reference) {
        if counter.bare().is_none() {
            self.not_portable(counter.span, "SPIN counts only with a plain variable, and not an element or a field.");
        }
    }

    pub(super) fn vet_range(&mut self, low: &Expr, high: &Expr) {
        self.vet_operand(low);
        self.vet_operand(high);
        if matches!((&low.kind, &high.kind), (ExprKind::Number(first), ExprKind::Number(last)) if first > last) {
            self.not_portable(low.span.to(high.span), "SPIN refuses a range that starts after its end.");
        }
    }

    /// A `for` over the messages of a channel.
    pub(super) fn vet_rotation(&mut self, message: &Place, channel: &Place) {
        let variable = &self.program.variables[channel.variable];
        let declared = &self.program.storage(variable.owner).channels;
        let is_declared = declared.iter().any(|(cell, _)| variable.cells.contains(cell));
        if !is_declared || matches!(self.shapes[message.variable].element, Element::Scalar(_)) {
            let text = "SPIN goes through a channel only if it is declared with one field, of a typedef.";
            self.not_portable(message.span.to(channel.span), text);
        }
    }
}
