//! Updates, and how their search went, in words.

use super::diagnosis::Diagnosis;
use super::diff;
use super::report::{EditChange, EditView, ObjectionView, UpdateEnding, UpdateReport, UpdateSearch, UpdateView};
use crate::api::request::RepairScope;
use crate::api::view::{SpanView, Viewer};
use crate::api::{Refusal, Session};
use modelmend_analysis::repair::update::{
    Edit, EditKind, Ending, Found, MOST_FRESH, Node, Objection, Ranking, Rule, Structure, Task, Update,
};
use modelmend_core::model::{Model, Value};
use modelmend_engines::check::Verdict;
use modelmend_engines::check::story::count;
use modelmend_languages::kripke::{self, Change};
use rustc_hash::{FxHashMap, FxHashSet};

/// A summary names this many edits.
const EDITS_NAMED: usize = 3;

/// The update of a model that needs none.
pub fn empty(scope: RepairScope, diagnosis: &Diagnosis) -> UpdateView {
    UpdateView {
        scope,
        summary: "Nothing needs to change.".into(),
        minimal: true,
        rank: 1,
        kept: diagnosis.with(Verdict::Holds),
        constraints: diagnosis.constraints.list.iter().map(|constraint| constraint.text.clone()).collect(),
        ..UpdateView::default()
    }
}

/// Puts what was found in one scope before what the report has.
pub fn add(mut report: UpdateReport, session: &Session, task: &Task, found: &Found) -> UpdateReport {
    let keys: Vec<Vec<usize>> =
        found.updates.iter().map(|update| task.ranking.key(&update.edits, task.structure)).collect();
    let ranked = found.updates.iter().enumerate().map(|(index, update)| UpdateView {
        rank: 1 + keys.iter().filter(|key| **key < keys[index]).count(),
        why: why(task.ranking, &keys, index, update.is_minimal),
        ..view(session, task, update)
    });
    report.updates.splice(..0, ranked);
    let ruled_out = found.ruled_out.iter().map(|(update, objection)| UpdateView {
        objection: Some(objection_view(objection, session)),
        why: objection.message.clone(),
        minimal: false,
        source: None,
        kept: Vec::new(),
        warnings: Vec::new(),
        constraints: Vec::new(),
        ..view(session, task, update)
    });
    report.ruled_out.splice(..0, ruled_out);
    let (ending, message) = ending(task, found);
    let states = task.structure.reachable().count();
    let rounds = found.rounds;
    report.searches.insert(0, UpdateSearch { scope: scope(task), ending, message, states, rounds });
    report
}

fn scope(task: &Task) -> RepairScope {
    if task.is_local { RepairScope::Local } else { RepairScope::Whole }
}

fn view(session: &Session, task: &Task, update: &Update) -> UpdateView {
    let model = &task.problem.model;
    let before = task.structure;
    let after = before.apply(&update.edits, model);
    let id = |node: &Node| model.system.state_name(&node.origin);
    let label = |node: &Node| node.name.clone().or_else(|| id(node));
    let labels = names(model, before, after.nodes.len(), &label);
    let names = names(model, before, after.nodes.len(), &id);
    let edits: Vec<EditView> = update
        .edits
        .iter()
        .map(|&edit| EditView {
            change: edit_change(edit, task, &after, &names),
            text: in_words(&edit_change(edit, task, &after, &labels)),
            depth: edit.depth(task.structure),
        })
        .collect();
    let mut depths = vec![0; before.greatest_depth + 1];
    edits.iter().filter_map(|edit| edit.depth).for_each(|depth| depths[depth] += 1);
    let (lost_states, lost_transitions) = before.lost_in(&after);
    let mut summary = edits.iter().take(EDITS_NAMED).map(|edit| format!("{}. ", edit.text)).collect::<String>();
    if edits.len() > EDITS_NAMED {
        summary += &format!("That is {EDITS_NAMED} of {} edits. ", edits.len());
    }
    summary += &match lost_states + lost_transitions {
        0 => "No state or transition is lost.".into(),
        _ => format!("It loses {} and {}.", count(lost_states, "state"), count(lost_transitions, "transition")),
    };
    let is_written = !task.is_local && session.abilities().lists_states;
    let heeded = task.constraints.list.iter().filter(|constraint| task.heeds(&constraint.rule));
    UpdateView {
        scope: scope(task),
        summary,
        minimal: update.is_minimal,
        depths,
        repaired: task.repair.to_vec(),
        kept: task.keep.to_vec(),
        constraints: heeded.map(|constraint| constraint.text.clone()).collect(),
        lost_states,
        lost_transitions,
        warnings: update.warnings.clone(),
        source: is_written
            .then(|| kripke::rewrite(&session.sources, &edits.iter().map(change).collect::<Vec<_>>()))
            .flatten(),
        diff: diff::view(Viewer { model, sources: &session.sources }, before, &after, &update.edits, &names, &labels),
        edits,
        ..UpdateView::default()
    }
}

/// A name for each of the nodes, and for the fresh ones up to `count`.
fn names(model: &Model, structure: &Structure, count: usize, given: &dyn Fn(&Node) -> Option<String>) -> Vec<String> {
    let mut copies = FxHashMap::default();
    let mut names = Vec::new();
    for (number, node) in (1..).zip(&structure.nodes) {
        let name = given(node).unwrap_or_else(|| format!("s{number}"));
        let copy = *copies.entry(name.clone()).and_modify(|copy| *copy += 1).or_insert(1);
        names.push(if copy == 1 { name } else { format!("{name}#{copy}") });
    }
    let atoms: FxHashSet<&String> = model.variables.iter().map(|variable| &variable.name).collect();
    let fresh =
        (1..).map(|number| format!("n{number}")).filter(|name| !copies.contains_key(name) && !atoms.contains(name));
    names.into_iter().chain(fresh).take(count).collect()
}

fn edit_change(edit: Edit, task: &Task, after: &Structure, names: &[String]) -> EditChange {
    let name = |node: usize| names[node].clone();
    match edit {
        Edit::Set { state, variable, code } => {
            let variable = &task.problem.model.variables[variable];
            let [value, was] = [code, variable.read(&after.nodes[state].origin)].map(|code| variable.domain.show(code));
            EditChange::Set { state: name(state), variable: variable.name.clone(), value, was }
        }
        Edit::RemoveEdge { from, to } => EditChange::RemoveEdge { from: name(from), to: name(to) },
        Edit::AddEdge { from, to } => EditChange::AddEdge { from: name(from), to: name(to) },
        Edit::AddState { state, like } => EditChange::AddState { state: name(state), like: name(like) },
        Edit::RemoveState { state } => EditChange::RemoveState { state: name(state) },
    }
}

fn in_words(change: &EditChange) -> String {
    match change {
        EditChange::Set { state, variable, value: Value::Bool(value), .. } => {
            format!("Make `{variable}` {value} in `{state}`")
        }
        EditChange::Set { state, variable, value, was } => {
            format!("Change `{variable}` from `{was}` to `{value}` in `{state}`")
        }
        EditChange::RemoveEdge { from, to } => format!("Remove the edge from `{from}` to `{to}`"),
        EditChange::AddEdge { from, to } => format!("Add an edge from `{from}` to `{to}`"),
        EditChange::AddState { state, like } => format!("Add a state `{state}` with the values of `{like}`"),
        EditChange::RemoveState { state } => format!("Remove the state `{state}`"),
    }
}

fn change(edit: &EditView) -> Change {
    match edit.change.clone() {
        EditChange::Set { state, variable, value, .. } => {
            Change::Label { state, atom: variable, value: value == Value::Bool(true) }
        }
        EditChange::RemoveEdge { from, to } => Change::RemoveEdge { from, to },
        EditChange::AddEdge { from, to } => Change::AddEdge { from, to },
        EditChange::AddState { state, like } => Change::AddState { state, like },
        EditChange::RemoveState { state } => Change::RemoveState { state },
    }
}

fn objection_view(objection: &Objection, session: &Session) -> ObjectionView {
    let rule = match objection.rule {
        Rule::Constraint => "constraint",
        Rule::Persistence => "persistence",
        Rule::DeadEnd => "dead-end",
        Rule::NoFairPath => "no-fair-path",
        Rule::Vacuous => "vacuous",
    };
    let span = objection.span.map(|span| SpanView::new(span, &session.sources));
    ObjectionView { rule, message: objection.message.clone(), span }
}

/// Why an update ranks where it does, from the first place in which its key differs from another's.
fn why(ranking: Ranking, keys: &[Vec<usize>], index: usize, is_minimal: bool) -> String {
    let key = &keys[index];
    let has_depths = key.len() > 3;
    let counted = |level: usize| match level {
        1 => count(key[1], "fresh state"),
        2.. if has_depths => format!("{} at depth {}", count(key[level], "edit"), level - 2),
        _ => count(key[level], "edit"),
    };
    let first_depth = key.iter().skip(2).position(|&edits| edits > 0).unwrap_or(0);
    match (0..key.len()).find(|&level| key[level] != keys[0][level]) {
        Some(level) => format!("It has {}, where the first has {}.", counted(level), keys[0][level]),
        None if index > 0 && has_depths => "It ties with the first: both have as many edits at each depth.".into(),
        None if index > 0 => "It ties with the first: both have as many edits.".into(),
        None if !is_minimal => "It is the best that was found, but a better one may exist.".into(),
        None if ranking == Ranking::Fewest => format!("Every update needs at least {}.", counted(0)),
        None if key[1] > 0 => format!("Every update needs at least {}.", counted(1)),
        None if !has_depths => format!("Every update needs at least {}. All states have one depth.", counted(2)),
        None if first_depth == 0 => format!("Every update needs at least {}, the start's.", counted(2)),
        None => format!(
            "It changes nothing above depth {first_depth}. Any update that does as well needs at least {}.",
            counted(first_depth + 2)
        ),
    }
}

fn ending(task: &Task, found: &Found) -> (UpdateEnding, String) {
    let kind = |kind: &EditKind| format!("`{}`", serde_json::json!(kind).as_str().unwrap_or(""));
    let kinds = match found.kinds.iter().map(kind).collect::<Vec<_>>() {
        kinds if kinds.len() == EditKind::ALL.len() => "edits of any kind".into(),
        kinds if kinds.is_empty() => "no edits".into(),
        kinds => format!("{} edits", kinds.join(" and ")),
    };
    let has_update = !found.updates.is_empty();
    let so_far = if has_update { "This is the best so far." } else { "No update was found so far." };
    let reach = match task.is_local {
        true => "It mends the counterexample, and the whole model may still fail.",
        false => "The whole model was checked again.",
    };
    let partial = "A stronger formula was used, or only some values of a large domain were tried";
    let unfinished = |why: &str| (UpdateEnding::NotFinished, format!("{why} {so_far}"));
    match &found.ending {
        None => (UpdateEnding::Searching, so_far.into()),
        Some(Ending::Complete) if has_update => (UpdateEnding::Found, format!("The best with {kinds}. {reach}")),
        Some(Ending::Partial) if has_update => {
            (UpdateEnding::Found, format!("{partial}, so a better update may exist. {reach}"))
        }
        Some(Ending::Complete) => {
            let barred = if found.ruled_out.is_empty() { "" } else { " that is not ruled out" };
            (UpdateEnding::Impossible, format!("With {kinds} there is no update{barred}."))
        }
        Some(Ending::Partial) => unfinished(&format!("{partial}.")),
        Some(Ending::Unsatisfiable { alone: true }) => {
            (UpdateEnding::Unsatisfiable, "No model at all satisfies what fails here, so there is no update.".into())
        }
        Some(Ending::Unsatisfiable { alone: false }) => {
            let with = if task.refuses {
                "the constraints and the properties that hold, without a new dead end"
            } else {
                "the constraints and the properties that hold"
            };
            (UpdateEnding::Impossible, format!("No model satisfies what fails here together with {with}."))
        }
        Some(Ending::TooManyFresh) => unfinished(&format!("Up to {MOST_FRESH} fresh states were tried.")),
        Some(Ending::OutOfEffort) => {
            unfinished("The search was too long to finish. A higher limit on time allows more.")
        }
        Some(Ending::Halted(halt)) => unfinished(&Refusal::from(halt.clone()).0),
    }
}
