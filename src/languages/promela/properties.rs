//! What a model asks for: its assertions, valid end states, `ltl` blocks, claims, and accept and progress labels.

use super::layout::EVENT;
use super::lower::Lowering;
use super::program::{Action, Choice, Hold, Ltl, Marks, NodeId, Proctype, Term};
use super::syntax::{ClaimKind, Expr, ExprKind, Operator, Unary};
use super::system::{ACCEPTING, EXCLUSIVE, MOVING, PROGRESSING, System, VALID_END};
use modelmend_core::logic::{Claim, ClaimEdge, Formula, Goal, Op, Property, Temporal, Until};
use modelmend_core::model::{Atom, Binary, ExprId, Exprs};
use modelmend_core::sort::Order;
use modelmend_core::source::{Code, Diagnostic, Span, limits};

pub fn properties(system: &System, exprs: &mut Exprs) -> Result<Vec<Property>, Diagnostic> {
    let program = &system.program;
    let mut builder = GoalBuilder { system, lowering: Lowering::new(program, &system.layout, exprs, None) };
    let plain = |kind, text: &str, span, goal| Property { kind, name: None, text: text.into(), span, goal };
    let is_run = |kind: usize| program.proctypes[kind].claim != Some(ClaimKind::Never);
    let first = |spans: &mut dyn Iterator<Item = Span>| spans.min_by_key(|span| (span.file, span.start));
    let marked = |is_marked: fn(Marks) -> bool| {
        first(&mut program.nodes.iter().filter(|it| is_marked(it.marks) && is_run(it.kind)).map(|node| node.span))
    };

    let start = program.proctypes[program.active[0]].span;
    let asserts = program.edges.iter().filter(|edge| matches!(edge.action, Action::Assert(_)) && is_run(edge.kind));
    let assertion = first(&mut asserts.map(|edge| edge.span)).unwrap_or(start);
    let deadlock = Goal::NoDeadlock { valid_end: Some(Atom::State(VALID_END)) };
    let mut all = vec![
        plain("assert", "No assertion fails", assertion, Goal::Assertions),
        plain("deadlock", "No process is left stuck", start, deadlock),
    ];
    if let Some(span) = marked(|marks| marks.accept).or(program.uses.accept_label) {
        let mut through = Formula::atom(Atom::State(ACCEPTING), "at an accept label", span);
        if program.uses.accepts_midway {
            let midway = Formula::atom(Atom::Step(ACCEPTING), "passing one in an atomic sequence", span);
            through = Formula::new(Op::Or(vec![through, midway]), span);
        }
        let goal = Goal::NoCycle { within: Formula::new(Op::Const(true), span), through, stutters: true };
        all.push(plain("accept", "No run passes accept labels for ever", span, goal));
    }
    if let Some(span) = marked(|marks| marks.progress).or(program.uses.progress_label) {
        let within = Formula::atom(Atom::State(PROGRESSING), "at a progress label", span).negated();
        let goal = Goal::NoCycle { within, through: Formula::new(Op::Const(true), span), stutters: false };
        all.push(plain("progress", "Every endless run keeps passing progress labels", span, goal));
    }
    let claims = program.proctypes.iter().flat_map(|proctype| &proctype.exclusive);
    if let Some(span) = first(&mut claims.filter(|claim| claim.is_fixed(program)).map(|claim| claim.channel.span)) {
        let is_respected =
            Formula::atom(Atom::State(EXCLUSIVE), "each process keeps off the channels that others claim", span);
        all.push(plain("exclusive", "Channels are used as xr and xs declare", span, Goal::Invariant(is_respected)));
    }
    for Ltl { name, span, formula, atoms } in &program.formulas {
        let text = system.sources.quote(formula.span);
        let mut built = builder.formula(formula, &mut atoms.iter(), false);
        // SPIN tests an invariant by an assertion, which sees `np_` as if the run had not ended.
        if atoms.iter().flat_map(Term::parts).any(is_np) && !built.under_always().is_some_and(Formula::is_plain) {
            built = builder.formula(formula, &mut atoms.iter(), true);
        }
        let goal = Goal::Ltl(built);
        all.push(Property { kind: "ltl", name: Some(name.to_string()), text, span: *span, goal });
    }
    for proctype in &program.proctypes {
        let Proctype { claim: Some(claim), span, .. } = *proctype else { continue };
        if claim == ClaimKind::Never {
            let never = plain("never", "No run matches the never claim", span, Goal::Never(builder.claim(proctype)?));
            all.push(Property { name: Some(proctype.name.to_string()), ..never });
            continue;
        }
        let (name, text) = match claim {
            ClaimKind::Trace => ("trace", "Sends and receives follow the trace"),
            _ => ("notrace", "Sends and receives never complete the notrace"),
        };
        let node = builder.lowering.exprs.slot(EVENT);
        let is_kept = Atom::Expr(builder.lowering.exprs.with_constant(Binary::Ne, node, 0));
        let goal = Goal::Invariant(Formula::atom(is_kept, &format!("{name} is kept"), span));
        all.push(Property { name: Some(name.into()), ..plain("never", text, span, goal) });
    }
    // The two that every model has come first, wherever the assertions are.
    all[2..].order_by_key(|property| (property.span.file, property.span.start));
    Ok(all)
}

/// Turns formulas and never claims into goals.
struct GoalBuilder<'a> {
    system: &'a System,
    lowering: Lowering<'a>,
}

impl GoalBuilder<'_> {
    fn formula(&mut self, expr: &Expr, atoms: &mut std::slice::Iter<Term>, heeds_end: bool) -> Formula {
        let mut operands: Vec<Formula> =
            expr.splits().into_iter().map(|part| self.formula(part, atoms, heeds_end)).collect();
        let op = match &expr.kind {
            _ if operands.is_empty() => match atoms.next() {
                Some(Term::Number(value)) => Op::Const(*value != 0),
                Some(term) if heeds_end && term.parts().into_iter().any(is_np) => self.heeding_the_end(expr, term),
                atom => self.atom(expr, atom.unwrap_or(&Term::Number(0))).op,
            },
            ExprKind::Unary(Unary::Not, _) => operands.remove(0).negated().op,
            ExprKind::Unary(Unary::Always, _) => operands.remove(0).under(None, Temporal::Globally).op,
            ExprKind::Unary(Unary::Eventually, _) => operands.remove(0).under(None, Temporal::Finally).op,
            ExprKind::Chain(_, links) if links[0].operator == Operator::And => Op::And(operands),
            ExprKind::Chain(_, links) if links[0].operator == Operator::Or => Op::Or(operands),
            ExprKind::Chain(_, links) => {
                let first = operands.remove(0);
                links.iter().zip(operands).fold(first, |left, (link, right)| join(link.operator, left, right)).op
            }
            _ => operands.remove(0).under(None, Temporal::Next).op,
        };
        Formula::new(op, expr.span)
    }

    fn atom(&mut self, expr: &Expr, term: &Term) -> Formula {
        Formula::atom(Atom::Expr(self.lowering.term(term).id), &self.text(expr), expr.span)
    }

    /// An atom with `np_`, which is false in the repeats of a run's last state.
    fn heeding_the_end(&mut self, expr: &Expr, term: &Term) -> Op {
        let is_new = moving(expr.span).under(None, Temporal::WeakPrevious);
        let before = Op::And(vec![self.atom(expr, term), is_new.clone()]);
        if is_np(term) {
            return before;
        }
        self.lowering.has_ended = true;
        let after = Op::And(vec![self.atom(expr, term), is_new.negated()]);
        self.lowering.has_ended = false;
        Op::Or([before, after].map(|op| Formula::new(op, expr.span)).into())
    }

    /// An atom as it was written, without brackets round the whole.
    fn text(&self, expr: &Expr) -> String {
        let quoted = self.system.sources.quote(expr.span);
        let mut text = &quoted[..];
        while let Some(inner) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            let depth = |depth: u32, next| depth.checked_add_signed(i32::from(next == '(') - i32::from(next == ')'));
            if inner.chars().try_fold(0, depth).is_none() {
                break;
            }
            text = inner.trim();
        }
        if expr.partial { format!("part of {text}") } else { text.into() }
    }

    /// A claim that reads `np_` goes over to a copy of itself once the run has ended, in which that is false.
    fn claim(&mut self, proctype: &Proctype) -> Result<Claim, Diagnostic> {
        let mut claim = self.plain_claim(proctype)?;
        let edges = &self.system.program.edges[proctype.edges.clone()];
        if !edges.iter().flat_map(|edge| edge.action.terms()).any(is_np) {
            return Ok(claim);
        }
        self.lowering.has_ended = true;
        let mut copy = self.plain_claim(proctype)?;
        self.lowering.has_ended = false;
        let matched = claim.edges.len() as u32 - 1;
        let copied = |to| if to == matched { to } else { to + matched + 1 };
        copy.edges.iter_mut().flatten().for_each(|edge| edge.to = copied(edge.to));
        for edges in &mut claim.edges {
            for ClaimEdge { guard, to } in edges.clone() {
                let span = guard.span;
                let guard = Formula::new(Op::And(vec![guard, moving(span).negated()]), span);
                edges.push(ClaimEdge { guard, to: copied(to) });
            }
            let own = edges.len() / 2;
            for ClaimEdge { guard, .. } in edges[..own].iter_mut().filter(|edge| edge.to != matched) {
                *guard = Formula::new(Op::And(vec![guard.clone(), moving(guard.span)]), guard.span);
            }
        }
        claim.edges.append(&mut copy.edges);
        claim.accepting.append(&mut copy.accepting);
        Ok(claim)
    }

    /// The claim's nodes, and after them the state in which it has matched.
    fn plain_claim(&mut self, proctype: &Proctype) -> Result<Claim, Diagnostic> {
        let program = &self.system.program;
        let nodes = proctype.nodes.clone();
        let mut claim = Claim::default();
        let matched = nodes.len() as u32;
        for node in nodes.clone() {
            let mut ways = Vec::new();
            let always = self.lowering.exprs.constant(1);
            match program.nodes[node].marks.end {
                true => ways.push((always, None)),
                false => self.follow((node, Hold::No), always, &mut Vec::new(), &mut ways)?,
            }
            let edge = |(guard, to): (ExprId, Option<NodeId>)| {
                let span = program.nodes[node].span;
                let to =
                    to.filter(|&to| to != 0 && !program.is_last(to)).map_or(matched, |to| (to - nodes.start) as u32);
                ClaimEdge { guard: Formula::atom(Atom::Expr(guard), &self.system.names[node], span), to }
            };
            claim.edges.push(ways.into_iter().map(edge).collect());
            claim.accepting.push(program.nodes[node].marks.accept);
        }
        claim.edges.push(Vec::new());
        claim.accepting.push(false);
        Ok(Claim { matched: Some(matched), ..claim })
    }

    /// Adds each way in which one move of a claim goes on from `node`: its condition, and where it ends, or `None`
    /// if it fails or comes to an end label. All of an atomic sequence reads the same state.
    fn follow(
        &mut self,
        (node, hold): (NodeId, Hold),
        given: ExprId,
        path: &mut Vec<NodeId>,
        ways: &mut Vec<(ExprId, Option<NodeId>)>,
    ) -> Result<(), Diagnostic> {
        let program = &self.system.program;
        if path.contains(&node) || path.len() > limits::NESTING as usize || ways.len() > limits::STATE_SLOTS {
            let message = "An atomic sequence in a claim must be short, and cannot loop.";
            return Err(Diagnostic::error(Code::Unsupported, program.nodes[node].span, message));
        }
        let mut options = Vec::new();
        let can_move = self.options(&program.nodes[node].choice, given, &mut options);
        // A claim that blocks inside `atomic` goes no further. Inside a `d_step`, that is a failure.
        if hold == Hold::DStep {
            let is_stuck = self.lowering.exprs.not(can_move);
            ways.push((self.lowering.exprs.all([given, is_stuck]), None));
        }
        path.push(node);
        for (edge, mut condition) in options {
            let edge = &program.edges[edge];
            if let Action::Assert(asserted) = &edge.action {
                let holds = self.lowering.term(asserted).id;
                let fails = self.lowering.exprs.not(holds);
                ways.push((self.lowering.exprs.all([condition, fails]), None));
                condition = self.lowering.exprs.all([condition, holds]);
            }
            match edge.hold {
                Hold::No | Hold::Atomic if program.nodes[edge.to].marks.end => ways.push((condition, None)),
                Hold::No => ways.push((condition, Some(edge.to))),
                hold => self.follow((edge.to, hold), condition, path, ways)?,
            }
        }
        path.pop();
        Ok(())
    }

    /// Adds each edge of a choice with the condition under which it can be taken, and gives that of the whole.
    fn options(&mut self, choice: &Choice, given: ExprId, options: &mut Vec<(usize, ExprId)>) -> ExprId {
        let parts = match choice {
            Choice::Any(parts) | Choice::First(parts) => parts,
            Choice::Edge(id) => {
                let guard = match &self.system.program.edges[*id].action {
                    Action::Condition(condition) => self.lowering.term(condition).id,
                    _ => self.lowering.exprs.constant(1),
                };
                options.push((*id, self.lowering.exprs.all([given, guard])));
                return guard;
            }
        };
        let mut given = given;
        let mut guards = Vec::new();
        for part in parts {
            let guard = self.options(part, given, options);
            if matches!(choice, Choice::First(_)) {
                let passes = self.lowering.exprs.not(guard);
                given = self.lowering.exprs.all([given, passes]);
            }
            guards.push(guard);
        }
        self.lowering.exprs.any(guards)
    }
}

fn is_np(term: &Term) -> bool {
    matches!(term, Term::NoProgress)
}

fn moving(span: Span) -> Formula {
    Formula::atom(Atom::Step(MOVING), "some process moves", span)
}

fn join(operator: Operator, left: Formula, right: Formula) -> Formula {
    let span = left.span.to(right.span);
    let left = Box::new(left);
    let right = Box::new(right);
    let op = match operator {
        Operator::Implies => return Formula::new(Op::Implies(left, right), span),
        Operator::Iff => return Formula::new(Op::Iff(left, right), span),
        Operator::WeakUntil => Until::Weak,
        Operator::Release => Until::Release,
        _ => Until::Strong,
    };
    Formula::new(Op::Until { quantifier: None, op, bounds: None, left, right }, span)
}
