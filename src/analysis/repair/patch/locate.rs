//! How suspect each part of the text is: whether it can influence what fails, whether the counterexamples run it,
//! how late they do, and whether runs that pass do so too.

use crate::repair::text::{overlap, words};
use crate::repair::version::Version;
use modelmend_core::budget::Budget;
use modelmend_core::logic::{Goal, Op};
use modelmend_core::model::outline::{Dialect, Expression, Statement, StatementKind};
use modelmend_core::model::{Atom, Halt, RandomWalk, State};
use modelmend_core::sort::{Order, gather};
use modelmend_core::source::Span;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// Only the end of a longer counterexample is read.
const LAST_STEPS: usize = 300;
/// For text of which the cone of influence says nothing.
const UNKNOWN_INFLUENCE: f32 = 0.5;
const PASSING_RUNS: usize = 8;
const RUN_LENGTH: usize = 30;
const MOST_CHOICES: usize = 64;

pub struct Suspicion {
    /// Each statement, with how near it is to what fails, from 0 to 1.
    influence: BTreeMap<Span, f32>,
    /// The text that failing runs use, with its guilt from 0 to 1.
    blamed: BTreeMap<Span, f32>,
}

impl Suspicion {
    pub async fn of(version: &Version, budget: &Budget) -> Result<Suspicion, Halt> {
        let system = &version.problem.model.system;
        let mut blamed = BTreeMap::<Span, f32>::new();
        let mut seeds = property_names(version);
        let mut blame = |span: Span, guilt: f32| {
            _ = blamed.entry(span).and_modify(|known| *known = known.max(guilt)).or_insert(guilt)
        };
        for (property, evidence) in &version.faults {
            let edges = &evidence.edges[evidence.edges.len().saturating_sub(LAST_STEPS)..];
            for (index, edge) in edges.iter().enumerate() {
                let Some(step) = edge.step else { continue };
                let story = system.story(&evidence.nodes[edge.from].state, step, &evidence.nodes[edge.to].state);
                story.spans.iter().for_each(|&span| blame(span, 0.7 + 0.3 * (index + 1) as f32 / edges.len() as f32));
                seeds.extend(story.failure.iter().flat_map(|(span, _)| names_in(version.sources.slice(*span))));
                budget.spend(50).await?;
            }
            let is_stuck =
                property.is_none_or(|index| matches!(version.problem.properties[index].goal, Goal::NoDeadlock { .. }));
            for blocked in evidence.nodes.last().map(|last| system.blocked(&last.state)).unwrap_or_default() {
                blame(blocked.span, if is_stuck { 1.0 } else { 0.6 });
                if is_stuck {
                    seeds.extend(names_in(version.sources.slice(blocked.span)));
                }
            }
        }
        // No step runs a definition, but a counterexample reads those that its property names.
        let failed = version.faults.iter().filter_map(|(property, _)| *property);
        version.definitions_in(failed).into_iter().for_each(|definition| blame(definition.span, 1.0));
        if let Some((fault, _)) = &version.outcome.fault {
            blame(fault.span, 1.0);
            seeds.extend(names_in(version.sources.slice(fault.span)));
        }
        for (span, runs) in passing_runs(version, budget).await? {
            blamed.entry(span).and_modify(|guilt| *guilt *= 1.0 - 0.35 * runs as f32 / PASSING_RUNS as f32);
        }
        Ok(Suspicion { influence: influence(version, seeds), blamed })
    }

    /// The guilt of a part of the text, from 0 to 1.
    pub fn at(&self, site: Span) -> f32 {
        let overlaps = |span: &Span| overlap(*span, site);
        let most = |all: &BTreeMap<Span, f32>| {
            all.iter().filter(|(span, _)| overlaps(span)).map(|(_, value)| *value).reduce(f32::max)
        };
        most(&self.influence).unwrap_or(UNKNOWN_INFLUENCE) * most(&self.blamed).unwrap_or(0.0).max(0.45)
    }

    /// The most suspect statements and arms, for shading.
    pub fn suspects(&self) -> Vec<(Span, f32)> {
        let holds_blame = |span: &Span| self.blamed.keys().any(|inner| span.contains(*inner) || inner.contains(*span));
        let spans = self.blamed.keys().chain(self.influence.keys().filter(|span| !holds_blame(span)));
        let editable = spans.filter(|span| {
            self.influence.keys().any(|statement| statement.contains(**span) || span.contains(*statement))
        });
        let mut all: Vec<(Span, f32)> = editable.take(2000).map(|&span| (span, self.at(span))).collect();
        all.order_by(|a, b| b.1.total_cmp(&a.1));
        let worst = all.first().map_or(1.0, |(_, guilt)| *guilt);
        all.into_iter().take(10).map(|(span, guilt)| (span, guilt / worst)).filter(|(_, guilt)| *guilt > 0.5).collect()
    }
}

fn names_in(text: &str) -> impl Iterator<Item = String> {
    words(text).map(String::from)
}

/// How near a statement is to the properties that fail, from 0 to 1.
pub fn nearness(version: &Version) -> impl Fn(Span) -> f32 + use<> {
    let influence = influence(version, property_names(version));
    move |statement| influence.get(&statement).map_or(UNKNOWN_INFLUENCE, |nearness| *nearness)
}

/// The names that the failing properties read, as written and after macros and definitions.
fn property_names(version: &Version) -> BTreeSet<String> {
    let model = &version.problem.model;
    let mut names = BTreeSet::new();
    for property in version.faults.iter().filter_map(|(index, _)| Some(&version.problem.properties[(*index)?])) {
        let formulas = match &property.goal {
            Goal::Ctl(formula) | Goal::Ltl(formula) | Goal::Invariant(formula) => vec![formula],
            Goal::Never(claim) => claim.edges.iter().flatten().map(|edge| &edge.guard).collect(),
            _ => continue,
        };
        names.extend(names_in(&property.text));
        let atoms = formulas.into_iter().flat_map(|formula| formula.parts());
        let roots: Vec<_> = atoms
            .filter_map(|part| if let Op::Atom(Atom::Expr(expr), _) = part.op { Some(expr) } else { None })
            .collect();
        let slots = model.exprs.reads(&roots);
        let read = model.variables.iter().filter(|variable| slots.binary_search(&variable.slot).is_ok());
        names.extend(read.flat_map(|variable| names_in(&variable.name)));
    }
    names
}

/// For each span, how many of a few random runs use it without failing an assertion or ending as a counterexample does.
async fn passing_runs(version: &Version, budget: &Budget) -> Result<BTreeMap<Span, usize>, Halt> {
    let system = &version.problem.model.system;
    let mut random = fastrand::Rng::with_seed(0);
    let mut walk = RandomWalk::new(&version.problem.model, MOST_CHOICES);
    let mut counts = BTreeMap::new();
    let is_bad = |state: &State| {
        version.faults.iter().any(|(_, evidence)| evidence.nodes.last().is_some_and(|last| last.state == *state))
    };
    'runs: for _ in 0..PASSING_RUNS {
        walk.state = None;
        let mut used = BTreeSet::new();
        for _ in 0..RUN_LENGTH {
            let from = walk.state.clone();
            let (step, next) = match walk.step(&mut random, budget).await {
                Ok(Some(taken)) => taken,
                Ok(None) => break,
                Err(Halt::Fault(_)) => continue 'runs,
                Err(stop) => return Err(stop),
            };
            if step.fails() || is_bad(next) {
                continue 'runs;
            }
            used.extend(from.iter().flat_map(|from| system.story(from, step, next).spans));
        }
        used.into_iter().for_each(|span| *counts.entry(span).or_default() += 1);
    }
    Ok(counts)
}

fn names_of(statement: &Statement) -> impl Iterator<Item = &str> {
    statement.terms().into_iter().flat_map(Expression::parts).filter_map(Expression::name)
}

/// The cone of influence, by names: how many assignments lie between each statement and the seeds.
fn influence(version: &Version, seeds: BTreeSet<String>) -> BTreeMap<Span, f32> {
    let outline = &version.outline;
    let mut feeds: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (a, b) in outline.aliases.iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
        feeds.entry(a).or_default().insert(b);
    }
    for body in &outline.bodies {
        // Whatever can block a process, or constrain a step, has a say in all that the body assigns.
        let controls = body
            .all_statements()
            .filter(|it| matches!(it.kind, StatementKind::Condition(_) | StatementKind::Transfer { .. }));
        let controls: BTreeSet<&str> = gather(controls.flat_map(names_of));
        for statement in body.all_statements() {
            let written: Vec<&str> =
                statement.target().map_or_else(|| names_of(statement).collect(), |target| vec![target]);
            for name in written {
                feeds.entry(name).or_default().extend(names_of(statement).chain(controls.iter().copied()));
            }
        }
    }
    let is_symbol = |name: &str| outline.enums.iter().flatten().any(|member| member == name);
    let mut distances: BTreeMap<&str, u32> = BTreeMap::new();
    let mut todo: VecDeque<(&str, u32)> = seeds.iter().map(|name| (name.as_str(), 0)).collect();
    while let Some((name, distance)) = todo.pop_front() {
        if !distances.contains_key(name) && !is_symbol(name) {
            distances.insert(name, distance);
            todo.extend(feeds.get(name).into_iter().flatten().map(|&source| (source, distance + 1)));
        }
    }
    let outside = if distances.is_empty() || outline.dialect == Dialect::Promela { 0.5 } else { 0.1 };
    let nearness = |statement: &Statement| {
        let names: Vec<&str> = statement.target().map_or_else(|| names_of(statement).collect(), |target| vec![target]);
        names
            .into_iter()
            .filter_map(|name| distances.get(name))
            .min()
            .map_or(outside, |&distance| 0.45 + 0.55 / (1 + distance) as f32)
    };
    let statements = outline.bodies.iter().flat_map(|body| body.all_statements());
    let with_terms = statements.filter(|statement| !statement.terms().is_empty());
    gather(with_terms.map(|statement| (statement.span, nearness(statement))))
}
