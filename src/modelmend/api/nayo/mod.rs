//! The nayo topic: a model's machines, their NAYO graph, its random searches, and the hunt for bugs.

pub mod hunt;
mod picture;
pub mod plateau;
pub mod report;

use super::view::{DiagnosticView, SpanView};
use super::{Refusal, Session, commands};
use hunt::NayoHunt;
use modelmend_core::budget::Budget;
use modelmend_core::model::machines::{Fact, Kind, Machines};
use modelmend_core::sort::Order;
use modelmend_core::source::{Code, Diagnostic, Sources, Span, lines};
use modelmend_engines::nayo::{self, NayoStart};
use picture::NayoReplay;
use plateau::{NayoCurve, NayoPlateau};
use report::NayoReport;
use serde::Serialize;
use std::rc::Rc;
use tsify::Tsify;

/// The most transitions that the table is given.
const MOST_ROWS: usize = 5_000;
/// The seconds and states that the page's exhaustive search may take: it is only there to compare with.
const CENSUS: (f64, usize) = (4.0, 2_000_000);

commands! {
    topic nayo;
    report() -> NayoReport = report::report;
    machines() -> NayoMachines = machine_table;
    /// The machines as the text of a `.fsm` file.
    export() -> String = machine_text;
    census() -> NayoCensus = quick_census;
    /// Runs this many seeds side by side, from `seed` on, and publishes each new part of the curve.
    plateau(start: NayoStart, seed: u32, seeds: u8, searches: Option<u32>) -> NayoPlateau,
        publishes NayoCurve = live_plateau;
    /// One of those searches, counted from 0, time by time.
    replay(start: NayoStart, seed: u32, search: u32) -> NayoReplay = replay;
    hunt(seed: u32) -> NayoHunt, publishes NayoHunt = live_hunt;
}

async fn machine_table(session: &Session, _: &Budget) -> Result<NayoMachines, Refusal> {
    Ok(match translation(session)? {
        Ok(machines) => table(&machines, session),
        Err(why) => NayoMachines::Refused(DiagnosticView::new(&why, &session.sources)),
    })
}

async fn machine_text(session: &Session, _: &Budget) -> Result<String, Refusal> {
    export(&*translation(session)??, session)
}

async fn quick_census(session: &Session, budget: &Budget) -> Result<NayoCensus, Refusal> {
    Ok(census(&translation(session)??, &budget.narrowed(CENSUS.0, CENSUS.1)).await)
}

async fn live_plateau(
    session: &Session,
    start: NayoStart,
    seed: u32,
    seeds: u8,
    searches: Option<u32>,
    publish: &dyn Fn(&NayoCurve),
    budget: &Budget,
) -> Result<NayoPlateau, Refusal> {
    let plan = plateau::Plan { start, seed: seed.into(), seeds: seeds.max(1).into(), searches };
    Ok(plateau::run(translation(session)??, &plan, Some(publish), budget).await)
}

async fn replay(
    session: &Session,
    start: NayoStart,
    seed: u32,
    search: u32,
    budget: &Budget,
) -> Result<NayoReplay, Refusal> {
    let random = nayo::generator(seed.into(), search.into());
    Ok(picture::replay(translation(session)??, (start, random), &session.sources, budget).await?)
}

async fn live_hunt(
    session: &Session,
    seed: u32,
    publish: &dyn Fn(&NayoHunt),
    budget: &Budget,
) -> Result<NayoHunt, Refusal> {
    hunt::run(session, seed.into(), usize::MAX, Some(publish), budget).await
}

type Translation = Result<Rc<Machines>, Diagnostic>;

fn translation(session: &Session) -> Result<Translation, Refusal> {
    let model = &session.problem()?.model;
    let translate = || {
        let other = "Only `.fsm`, Promela and SMV models translate to machines.";
        let machines =
            model.system.machines(model).unwrap_or(Err(Diagnostic::error(Code::NoMachines, Span::default(), other)));
        session.keep::<Translation>(machines.map(Rc::new))
    };
    Ok((*session.kept::<Translation>().unwrap_or_else(translate)).clone())
}

fn default_start(session: &Session) -> NayoStart {
    if session.abilities().starts_anywhere { NayoStart::Random } else { NayoStart::Initial }
}

/// An OR-node. Its id is the same in every reply.
#[derive(Serialize, Tsify)]
pub struct NayoGoal {
    id: String,
    name: String,
}

fn id_of(fact: Fact) -> String {
    format!("{}={}", fact.machine, fact.value)
}

fn goal(machines: &Machines, fact: Fact) -> NayoGoal {
    NayoGoal { id: id_of(fact), name: machines.name_of(fact) }
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum NayoMachines {
    Translated(NayoTable),
    Refused(DiagnosticView),
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct NayoTable {
    machines: Vec<NayoMachine>,
    rows: Vec<NayoRow>,
    /// More than there are rows, if some are left out.
    transitions: usize,
    synchronous: bool,
    /// How the machines differ from the model.
    notes: Vec<String>,
    start: NayoStart,
    /// The most states that their composite could have, as a power of ten.
    most_states_log10: f64,
}

#[derive(Serialize, Tsify)]
pub struct NayoMachine {
    name: String,
    /// Its states or its range, in words.
    values: String,
    initial: String,
    span: SpanView,
}

#[derive(Serialize, Tsify)]
pub struct NayoRow {
    machine: u32,
    from: String,
    inputs: Vec<String>,
    outputs: Vec<String>,
    to: String,
    span: SpanView,
}

fn table(machines: &Machines, session: &Session) -> NayoMachines {
    let span = |span| SpanView::new(span, &session.sources);
    let listed = machines.machines.iter().map(|machine| {
        let values = match machine.kind {
            Kind::States => machine.states().iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>().join(", "),
            Kind::Integer { low, high } => format!("integer in {low}..{high}"),
            Kind::Message { capacity } => format!("message, with room for {capacity}"),
        };
        let label = |&value| if machine.is_message() { "none sent".into() } else { machine.label(value) };
        let initial = machine.initial.iter().map(label).collect::<Vec<_>>().join(", ");
        NayoMachine { name: machine.name.clone(), values, initial, span: span(machine.span) }
    });
    let rows = machines.transitions.iter().take(MOST_ROWS).map(|transition| {
        let row = machines.row(transition);
        let machine = transition.from.machine;
        NayoRow {
            machine,
            from: row.from,
            inputs: row.inputs,
            outputs: row.outputs,
            to: row.to,
            span: span(transition.span),
        }
    });
    NayoMachines::Translated(NayoTable {
        machines: listed.collect(),
        rows: rows.collect(),
        transitions: machines.transitions.len(),
        synchronous: machines.synchronous,
        notes: machines.notes.clone(),
        start: default_start(session),
        most_states_log10: nayo::most_states_log10(machines),
    })
}

/// Text that would not load is not handed out.
fn export(machines: &Machines, session: &Session) -> Result<String, Refusal> {
    let text = machines.to_fsm();
    let sources = Sources::new("machines.fsm", &text);
    let errors = modelmend_languages::load(&sources, &session.settings()).err().unwrap_or_default();
    let Some(error) = errors.first() else { return Ok(text) };
    let line = lines::of(&text).nth(sources.line(error.span) as usize - 1).unwrap_or_default();
    let line: String = line.trim().chars().take(120).collect();
    Err(Refusal(format!("A `.fsm` file has no bit operators and no very long expressions, so it cannot hold `{line}`")))
}

#[derive(Serialize, Tsify)]
pub struct NayoCensus {
    /// The states of the composed machines, and the goals that they hold. Lower bounds unless it is complete.
    states: usize,
    goals: Vec<NayoGoal>,
    complete: bool,
}

async fn census(machines: &Rc<Machines>, budget: &Budget) -> NayoCensus {
    let census = nayo::census(machines, budget).await;
    let mut facts: Vec<Fact> = census.goals.into_iter().collect();
    facts.order();
    let complete = census.halt.is_none() && facts.len() <= nayo::MOST_MET_VALUES;
    let goals = facts.into_iter().take(nayo::MOST_MET_VALUES).map(|fact| goal(machines, fact)).collect();
    NayoCensus { states: census.states, goals, complete }
}
