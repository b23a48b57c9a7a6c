//! The parts of a model that are not there to be mended. The environment is the free choices that stand for the
//! world, and a ghost is a variable that only properties and assertions read. Both are inferred, or declared in comments.

use crate::repair::text::effects::{channel, entry, is_receive, is_send, may_block, reads, within};
use crate::repair::text::words;
use modelmend_core::model::outline::{
    AssignRole, Body, Dialect, Expression, Operator, Outline, Shape, Statement, StatementKind,
};
use modelmend_core::source::{Sources, Span, lines};

#[derive(Default)]
pub struct Roles {
    pub ghosts: Vec<Role<String>>,
    /// Text that stands for the world.
    pub environment: Vec<Role<Span>>,
    /// Variables that only the world sets.
    pub inputs: Vec<Role<String>>,
}

/// A variable or some text, and whether a comment gave it its role.
pub struct Role<T> {
    pub part: T,
    pub is_declared: bool,
}

fn inferred<T>(part: T) -> Role<T> {
    Role { part, is_declared: false }
}

fn declared<T>(part: T) -> Role<T> {
    Role { part, is_declared: true }
}

impl Roles {
    pub fn of(sources: &Sources, outline: &Outline) -> Roles {
        let mut roles = Roles::default();
        for mark in marks(sources, outline, "@ghost") {
            roles.ghosts.extend(mark.variables(sources, outline).into_iter().map(declared));
        }
        for mark in marks(sources, outline, "@environment") {
            roles.inputs.extend(mark.variables(sources, outline).into_iter().map(declared));
            roles.environment.extend(mark.text(sources, outline).into_iter().map(declared));
        }
        for name in ghosts(sources, outline) {
            if !roles.is_ghost(name) {
                roles.ghosts.push(inferred(name.into()));
            }
        }
        roles.environment.extend(outline.statements().flat_map(|it| free_choices(sources, it)).map(inferred));
        roles
    }

    pub fn is_ghost(&self, name: &str) -> bool {
        self.ghosts.iter().any(|ghost| ghost.part == name)
    }

    /// The text that comments put out of a patch's reach.
    pub fn declared_text(&self, outline: &Outline) -> Vec<Span> {
        let is_declared =
            |name: &str| self.ghosts.iter().chain(&self.inputs).any(|it| it.is_declared && it.part == name);
        let writes = outline.statements().filter(|statement| statement.target().is_some_and(is_declared));
        let marked = self.environment.iter().filter(|role| role.is_declared);
        writes.map(|statement| statement.span).chain(marked.map(|role| role.part)).collect()
    }
}

/// The conditions that lead to an assertion and to nothing else.
fn assertion_guards(outline: &Outline) -> Vec<Span> {
    let guard = |sequence: &[Statement]| match sequence {
        [guard, assertion] if outline.assertions.contains(&assertion.span) => {
            matches!(guard.kind, StatementKind::Condition(_)).then_some(guard.span)
        }
        _ => None,
    };
    outline.bodies.iter().flat_map(Body::sequences).filter_map(guard).collect()
}

/// The names that steer the model. A variable's own new value does not count, nor does the guard of an assertion.
pub fn steering_names(outline: &Outline) -> Vec<&str> {
    let mut names = Vec::new();
    let guards = assertion_guards(outline);
    for body in &outline.bodies {
        for statement in within(&body.statements) {
            match &statement.kind {
                StatementKind::Options { .. } | StatementKind::Block { .. } | StatementKind::Count { .. } => {}
                StatementKind::Call { expansion, .. } if !expansion.is_empty() => {}
                StatementKind::Condition(_) if guards.contains(&statement.span) => {}
                StatementKind::Assign { target, value, .. } => {
                    names.extend(reads(statement).into_iter().filter(|&name| Some(name) != target.name()));
                    let cases = value.parts().filter(|part| matches!(part.shape, Shape::Case(_)));
                    names.extend(cases.flat_map(|case| case.operands.iter().step_by(2)).flat_map(Expression::names));
                }
                _ => names.extend(reads(statement)),
            }
        }
    }
    names
}

/// The variables that are assigned and watched, but steer nothing.
fn ghosts<'a>(sources: &Sources, outline: &'a Outline) -> Vec<&'a str> {
    let steering = steering_names(outline);
    let watching = outline.protected.iter().copied().chain(assertion_guards(outline));
    let watched: Vec<&str> = watching.flat_map(|span| words(sources.slice(span))).collect();
    let keeps_record = |statement: &&Statement| match &statement.kind {
        StatementKind::Assign { role: AssignRole::Definition, .. } => false,
        // What SMV works out afresh in each step is an output, and to get it right is the model's job.
        StatementKind::Assign { target, value, .. } if outline.dialect == Dialect::Smv => {
            let is_own = |name: &str| Some(name) == target.name();
            value.names().any(is_own) && value.names().any(|name| !is_own(name) && outline.declaration(name).is_some())
        }
        _ => true,
    };
    let assigned = outline.statements().filter(keeps_record).filter_map(Statement::target);
    assigned.filter(|name| watched.contains(name) && !steering.contains(name)).collect()
}

/// Whether more than one of these options can be open at once, whatever the variables are.
pub fn is_free_choice(sources: &Sources, options: &[(Span, Vec<Statement>)]) -> bool {
    let guards: Vec<&Statement> = options.iter().filter_map(|(_, statements)| statements.first()).map(entry).collect();
    let is_open = |guard: &&Statement| match &guard.kind {
        StatementKind::Else | StatementKind::Options { .. } | StatementKind::Plain
            if sources.slice(guard.span) != "skip" =>
        {
            false
        }
        StatementKind::Condition(test) => matches!(test.bare().shape, Shape::Truth(true) | Shape::Number(1)),
        _ => !may_block(guard) || is_send(guard),
    };
    let takes_anything = |guard: &Statement| is_receive(guard) && words(sources.slice(guard.span)).any(|it| it == "_");
    let are_rivals = |a: &Statement, b: &Statement| {
        sources.slice(a.span) == sources.slice(b.span) && a.span != b.span
            || takes_anything(a) && a.span != b.span && channel(a) == channel(b)
    };
    let has_else = guards.iter().any(|guard| matches!(guard.kind, StatementKind::Else));
    guards.len() - usize::from(has_else) > 1
        && (guards.iter().any(is_open) || guards.iter().any(|a| guards.iter().any(|b| are_rivals(a, b))))
}

/// The text that says when a statement's free choices are open, and what can be chosen.
fn free_choices(sources: &Sources, statement: &Statement) -> Vec<Span> {
    match &statement.kind {
        StatementKind::Options { options, .. } if is_free_choice(sources, options) => {
            // Up to the next statement, so that a conjunct added at the guard's end is inside.
            let opening = |(span, statements): &(Span, Vec<Statement>)| {
                statements.get(1).map_or(*span, |second| span.before().to(second.span.before()))
            };
            options.iter().map(opening).collect()
        }
        StatementKind::Assign { value, role: AssignRole::Step | AssignRole::Initial, .. } => {
            let is_choice =
                |it: &Expression| matches!(it.bare().shape, Shape::Set) || it.operator() == Some(Operator::Union);
            let mut spans = Vec::from_iter(is_choice(value).then_some(statement.span));
            for part in value.parts() {
                let Shape::Case(arms) = &part.shape else { continue };
                let values = part.operands.iter().skip(1).step_by(2);
                spans.extend(arms.iter().zip(values).filter(|(_, value)| is_choice(value)).map(|(arm, _)| *arm));
            }
            spans
        }
        _ => Vec::new(),
    }
}

/// A tag in a comment. It is about the names that follow it or, with none, about the line that it is on or above.
struct Mark<'a> {
    names: Vec<&'a str>,
    /// The start of that line.
    line: Span,
}

fn marks<'a>(sources: &'a Sources, outline: &Outline, tag: &str) -> Vec<Mark<'a>> {
    let is_known =
        |name: &&str| outline.declaration(name).is_some() || outline.bodies.iter().any(|it| it.name == *name);
    let openers = outline.lexicon.line_comments.iter().chain(outline.lexicon.block_comments.iter().map(|(it, _)| it));
    let is_code = |line: &str| !line.trim().is_empty() && !openers.clone().any(|it| line.trim().starts_with(it));
    let mut marks = Vec::new();
    for file in sources.ids() {
        let text = sources.text(file);
        for (at, _) in text.match_indices(tag) {
            let mut start = at - lines::last(&text[..at]).len();
            let lead = text[start..at].trim();
            let rest = lines::first(&text[at + tag.len()..]);
            if rest.starts_with(char::is_alphanumeric) {
                continue;
            }
            let listed = rest.split([' ', '\t', ',', ':', '*']).filter(|word| !word.is_empty());
            let names = listed.take_while(is_known).collect();
            if !is_code(lead) || lead == "*" {
                let below = lines::with_ends(&text[start..]).enumerate();
                let skipped = below.take_while(|(index, line)| *index == 0 || !is_code(line) || line.trim() == "*/");
                start += skipped.map(|(_, line)| line.len()).sum::<usize>();
            }
            marks.push(Mark { names, line: Span::new(file, start, start) });
        }
    }
    marks
}

impl Mark<'_> {
    fn is_on(&self, sources: &Sources, span: Span) -> bool {
        self.names.is_empty() && span.file == self.line.file && sources.line(span) == sources.line(self.line)
    }

    fn variables(&self, sources: &Sources, outline: &Outline) -> Vec<String> {
        let declared = outline.bodies.iter().flat_map(|body| &body.declared);
        let marked = declared.filter(|it| self.names.contains(&&*it.name) || self.is_on(sources, it.span));
        let mut names: Vec<String> = Vec::new();
        for variable in marked {
            if !names.contains(&variable.name) {
                names.push(variable.name.clone());
            }
        }
        names
    }

    /// The bodies that it names, or the bodies, statements, options and arms that start on its line.
    fn text(&self, sources: &Sources, outline: &Outline) -> Vec<Span> {
        let bodies = outline.bodies.iter().filter(|body| !body.name.is_empty());
        let mut starts: Vec<Span> = bodies.clone().map(|body| body.span).collect();
        for statement in outline.statements() {
            starts.push(statement.span);
            if let StatementKind::Options { options, .. } = &statement.kind {
                starts.extend(options.iter().map(|(span, _)| *span));
            }
            starts.extend(super::coverage::arms(statement).into_iter().map(|(arm, _)| arm));
        }
        starts.retain(|&span| self.is_on(sources, span));
        starts.extend(bodies.filter(|body| self.names.contains(&&*body.name)).map(|body| body.span));
        starts
    }
}
