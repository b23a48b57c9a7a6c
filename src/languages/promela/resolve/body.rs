//! Statements to the points of a [`Sketch`](super::flow::Sketch). State counts depend on which points exist,
//! so there is one wherever SPIN has one.

use super::declare::Element;
use super::flow::{Form, Point, PointId};
use super::term::Located;
use super::{Resolved, Resolver};
use crate::promela::program::{Action, End, Exclusive, Marks, Place, Term};
use crate::promela::syntax::{
    BlockKind, Body, Branch, ClaimKind, Declaration, Expr, ExprKind, Initialiser, Name, Operator, SelectForm,
    Statement, StatementKind as Is,
};
use modelmend_core::source::{Code, Diagnostic, Span};

/// What surrounds the statement being read.
#[derive(Clone, Copy, Default)]
pub struct Context {
    in_atomic: bool,
    d_step: Option<PointId>,
    unless: Option<PointId>,
    /// Where `break` goes.
    exit: Option<PointId>,
    /// After the first statement, a declaration is an assignment.
    is_late: bool,
}

impl Context {
    pub fn in_d_step(self) -> bool {
        self.d_step.is_some()
    }
}

/// Some linked points: the one that control enters, and the one whose successor is not known yet.
#[derive(Clone, Copy)]
pub struct Piece {
    pub first: PointId,
    pub last: PointId,
}

pub fn increment(place: &Place, by: i32) -> Action {
    let sum = Term::Chain(Box::new(Term::Read(place.clone())), vec![(Operator::Add, place.span, Term::Number(by))]);
    Action::Assign(place.clone(), sum)
}

impl Resolver {
    pub(super) fn body(&mut self, body: &Body) -> Resolved<()> {
        let statements = self.sequence(&body.statements, false)?;
        let exit = self.step(Action::Exit, body.end, Some("(ends)".into()));
        self.sketch.points[exit.first].marks.end = true;
        self.sketch.start = self.join(statements, exit).first;
        Ok(())
    }

    pub(super) fn point(&mut self, form: Form, span: Span) -> Piece {
        let Context { in_atomic, d_step, unless, .. } = self.context;
        let holds = in_atomic;
        let marks = Marks::default();
        self.sketch.points.push(Point {
            form,
            span,
            next: 0,
            holds,
            in_atomic,
            d_step,
            unless,
            marks,
            label: None,
            hoisted_to: None,
        });
        let id = self.sketch.points.len() - 1;
        Piece { first: id, last: id }
    }

    pub(super) fn step(&mut self, action: Action, span: Span, text: Option<String>) -> Piece {
        self.point(Form::Step(Some((action, text))), span)
    }

    pub(super) fn join(&mut self, before: Option<Piece>, after: Piece) -> Piece {
        let Some(before) = before else { return after };
        self.sketch.points[before.last].next = after.first;
        Piece { first: before.first, last: after.last }
    }

    /// In an option, SPIN `prunes` an inner `skip` that follows a `skip` or a `printf`.
    fn sequence(&mut self, statements: &[Statement], prunes: bool) -> Resolved<Option<Piece>> {
        let mut whole = None;
        let mut after_idle = false;
        for (index, statement) in statements.iter().enumerate() {
            let is_plain = statement.labels.is_empty();
            let is_skip = is_plain && matches!(statement.kind, Is::Condition(Expr { kind: ExprKind::Number(1), .. }));
            if prunes && is_skip && after_idle && index + 1 < statements.len() {
                continue;
            }
            after_idle = is_skip || is_plain && matches!(statement.kind, Is::Printf(..) | Is::Printm(_));
            if let Some(piece) = self.statement(statement)? {
                whole = Some(self.join(whole, piece));
            }
        }
        Ok(whole)
    }

    /// A sequence inside a statement. One that has no step gets an empty one.
    fn inner(&mut self, statements: &[Statement], prunes: bool, span: Span) -> Resolved<Piece> {
        self.context.is_late = true;
        Ok(self.sequence(statements, prunes)?.unwrap_or_else(|| self.step(Action::Skip, span, Some(String::new()))))
    }

    /// A sequence in braces.
    pub(super) fn scoped(&mut self, statements: &[Statement], span: Span) -> Resolved<Piece> {
        self.open_scope();
        let piece = self.inner(statements, false, span);
        self.scopes.pop();
        piece
    }

    fn statement(&mut self, statement: &Statement) -> Resolved<Option<Piece>> {
        let span = statement.span;
        let piece = match &statement.kind {
            Is::Declare(declaration) => return self.local(declaration, span),
            Is::Exclusive { sends, channels } => {
                let end = if *sends { End::Sending } else { End::Receiving };
                for channel in channels {
                    let claim = Exclusive { end, channel: self.channel(channel)? };
                    self.vet_claim(channel, &claim);
                    if let Some(kind) = self.current {
                        self.program.proctypes[kind].exclusive.push(claim);
                    }
                }
                return Ok(None);
            }
            Is::If(branches) => {
                let options = self.options(branches)?;
                self.selection(options, span)
            }
            Is::Do(branches) => self.repetition(span, |resolver| resolver.options(branches))?,
            Is::For { variable, over, body } => self.for_loop(variable, over, body, span)?,
            Is::Select { variable, low, high, form } => self.select(variable, low, high, *form, span)?,
            Is::Block(kind, statements) => self.block(*kind, statements, span)?,
            Is::Unless(main, escape) => self.unless(main, escape, span)?,
            Is::Goto(label) => self.point(Form::Goto(label.clone(), self.scopes[self.scopes.len() - 1].0), span),
            Is::Break => self.leave_loop(span)?,
            simple => {
                let action = self.action(simple, span).or_else(|error| self.report(error).map(|_| Action::Skip))?;
                self.step(action, span, None)
            }
        };
        self.context.is_late = true;
        // The label of a loop is on its choice, which is the point before its exit.
        let is_loop = matches!(statement.kind, Is::Do(_) | Is::For { .. } | Is::Select { form: SelectForm::Loop, .. });
        let labelled = if is_loop { piece.last - 1 } else { piece.first };
        statement.labels.iter().try_for_each(|label| self.label(label, labelled))?;
        Ok(Some(piece))
    }

    fn options(&mut self, branches: &[Branch]) -> Resolved<Vec<Piece>> {
        let mut options = Vec::new();
        let mut otherwise = None;
        for branch in branches {
            let option = self.inner(&branch.statements, self.in_claim().is_none(), branch.span)?;
            match &branch.statements[0] {
                Statement { kind: Is::Else, span, .. } if otherwise.is_some() => {
                    self.report(Diagnostic::error(Code::Duplicate, *span, "Only one option can start with `else`."))?
                }
                Statement { kind: Is::Else, .. } => otherwise = Some(option),
                _ => options.push(option),
            }
        }
        options.extend(otherwise);
        Ok(options)
    }

    /// An `if`.
    pub(super) fn selection(&mut self, options: Vec<Piece>, span: Span) -> Piece {
        let choice = self.point(Form::Choice(options.iter().map(|option| option.first).collect()), span);
        let end = self.point(Form::Link, span);
        options.iter().for_each(|option| self.sketch.points[option.last].next = end.first);
        Piece { first: choice.first, last: end.last }
    }

    /// A `do`.
    pub(super) fn repetition(
        &mut self,
        span: Span,
        options: impl FnOnce(&mut Resolver) -> Resolved<Vec<Piece>>,
    ) -> Resolved<Piece> {
        let again = self.point(Form::Link, span).first;
        let choice = self.point(Form::Link, span).first;
        let exit = self.point(Form::LoopExit, span).first;
        let outer = self.context.exit.replace(exit);
        let options = options(self)?;
        self.context.exit = outer;
        options.iter().for_each(|option| self.sketch.points[option.last].next = again);
        self.sketch.points[again].next = choice;
        self.sketch.points[choice].form = Form::Choice(options.iter().map(|option| option.first).collect());
        Ok(Piece { first: again, last: exit })
    }

    pub(super) fn leave_loop(&mut self, span: Span) -> Resolved<Piece> {
        let outside = || Diagnostic::error(Code::Syntax, span, "This `break` is not in a `do` or a `for`.");
        Ok(self.point(Form::Jump(self.context.exit.ok_or_else(outside)?), span))
    }

    fn block(&mut self, kind: BlockKind, statements: &[Statement], span: Span) -> Resolved<Piece> {
        let block = self.point(Form::Link, span).first;
        let outer = self.context;
        let is_d_step = kind == BlockKind::DStep && outer.d_step.is_none();
        self.context.in_atomic |= kind == BlockKind::Atomic;
        self.context.d_step = if is_d_step { Some(block) } else { outer.d_step };
        let inside = self.scoped(statements, span)?;
        self.hoist_label(inside.first, block);
        if is_d_step {
            let leave = self.point(Form::Leave(block), span);
            self.join(Some(inside), leave);
        } else if kind == BlockKind::Atomic && !outer.in_atomic {
            self.sketch.points[inside.last].holds = false;
        }
        self.context = Context { is_late: true, ..outer };
        self.sketch.points[block].form = if is_d_step { Form::DStep(inside.first) } else { Form::Block(inside.first) };
        Ok(Piece { first: block, last: if is_d_step { block } else { inside.last } })
    }

    fn unless(&mut self, main: &Statement, escape: &Statement, span: Span) -> Resolved<Piece> {
        if self.context.d_step.is_some() || self.in_claim().is_some() {
            return Err(Diagnostic::error(
                Code::Unsupported,
                span,
                "`unless` cannot be used in a `d_step` or a claim.",
            ));
        }
        let side = |resolver: &mut Resolver, side: &Statement| match &side.kind {
            Is::Block(BlockKind::Plain | BlockKind::Inline, inside) if side.labels.is_empty() => {
                resolver.scoped(inside, span)
            }
            _ => resolver.inner(std::slice::from_ref(side), false, span),
        };
        let id = self.point(Form::Link, span).first;
        let outer = self.context.unless.replace(id);
        // SPIN itself takes the label of a block for that of the whole `unless`.
        let is_labelled_block = matches!(main.kind, Is::Block(..)) && !main.labels.is_empty();
        let main = side(self, main)?;
        self.context.unless = outer;
        let escape = side(self, escape)?;
        if !is_labelled_block {
            self.hoist_label(main.first, id);
        }
        let end = self.point(Form::Link, span);
        self.join(Some(main), end);
        self.join(Some(escape), end);
        self.sketch.points[id].form = Form::Unless { main: main.first, escape: escape.first };
        Ok(Piece { first: id, last: end.last })
    }

    fn local(&mut self, declaration: &Declaration, span: Span) -> Resolved<Option<Piece>> {
        if self.in_claim().is_some() {
            return Err(Diagnostic::error(Code::Unsupported, span, "A claim cannot declare variables."));
        }
        let is_late = self.context.is_late;
        let mut steps = None;
        for declarator in &declaration.variables {
            let id = self.declare(declaration, declarator, is_late)?;
            let whole = Located::whole(id, self.shapes[id].clone(), declarator.name.span);
            let value = match (&declarator.initial, &whole.shape.element) {
                _ if !is_late => continue,
                (_, Element::Record(_)) => None,
                (None, _) => Some(Term::Number(0)),
                (Some(Initialiser::Value(value)), _) => {
                    if whole.shape.length.is_some_and(|length| length > 1) {
                        let message = "As in SPIN, this sets only element 0. Declared at the start, all would be set.";
                        self.diagnostics.push(Diagnostic::warning(Code::LateArray, declarator.span, message));
                    }
                    Some(self.term(value)?)
                }
                (Some(_), _) => {
                    self.not_portable(declarator.span, "SPIN wants this declared at the start of the process.");
                    continue;
                }
            };
            self.program.variables[id].is_written = true;
            let action = value.map_or(Action::Skip, |value| Action::Assign(whole.cells().swap_remove(0), value));
            let step = self.step(action, if declaration.variables.len() == 1 { span } else { declarator.span }, None);
            steps = Some(self.join(steps, step));
        }
        Ok(steps)
    }

    fn action(&mut self, statement: &Is, span: Span) -> Resolved<Action> {
        let action = match statement {
            Is::Condition(Expr { kind: ExprKind::Run { name, arguments, priority }, .. }) => {
                self.run(name, arguments, priority.as_deref(), None)?
            }
            Is::Condition(condition) => Action::Condition(self.term(condition)?),
            Is::Assign(target, Expr { kind: ExprKind::Run { name, arguments, priority }, .. }) => {
                let result = (target.bare() != Some("_")).then(|| self.target(target)).transpose()?;
                self.run(name, arguments, priority.as_deref(), result)?
            }
            Is::Assign(target, value) => match target.bare() {
                Some("_") => Action::Print("".into(), vec![self.term(value)?]),
                Some("_priority") => Action::SetPriority(Term::Pid, self.term(value)?),
                _ => Action::Assign(self.target(target)?, self.term(value)?),
            },
            Is::Increment(target, by) => increment(&self.target(target)?, *by),
            Is::Assert(condition) => Action::Assert(self.term(condition)?),
            Is::Printf(format, values) => Action::Print(format.clone(), self.values(values)?),
            Is::Printm(value) => Action::Print("%e".into(), vec![self.term(value)?]),
            Is::SetPriority(pid, priority) => Action::SetPriority(self.term(pid)?, self.term(priority)?),
            Is::Send { channel, sorted, arguments } => {
                Action::Send { channel: self.channel(channel)?, sorted: *sorted, values: self.values(arguments)? }
            }
            Is::Receive { receive, keeps } => {
                Action::Receive { receive: self.receive(receive, self.in_claim().is_none())?, keeps: *keeps }
            }
            _ => Action::Else,
        };
        self.vet_statement(statement, &action, span);
        self.program.uses.priorities |= matches!(action, Action::SetPriority(..));
        let is_test = matches!(action, Action::Condition(_) | Action::Else | Action::Assert(_) | Action::Print(..));
        let message = match (self.in_claim(), &action) {
            (None, _) => return Ok(action),
            (Some(ClaimKind::Never), _) if is_test => return Ok(action),
            (Some(ClaimKind::Never), _) => "A never claim only watches, so it cannot change anything.",
            (_, Action::Send { sorted: false, .. }) => return Ok(action),
            (_, Action::Receive { receive, keeps: false }) if !receive.random => return Ok(action),
            _ => "A trace assertion may hold only plain sends and receives.",
        };
        Err(Diagnostic::error(Code::Unsupported, span, message))
    }

    fn run(
        &mut self,
        name: &Name,
        arguments: &[Expr],
        priority: Option<&Expr>,
        result: Option<Place>,
    ) -> Resolved<Action> {
        if self.context.d_step.is_some() {
            self.not_portable(name.span, "SPIN does not allow `run` in a `d_step`. Use `atomic`.");
        }
        let kind = self.kind(name)?;
        self.program.proctypes[kind].is_run = true;
        Ok(Action::Run { kind, arguments: self.values(arguments)?, priority: self.priority(priority)?, result })
    }
}
