//! One look at the graph for the properties that need it: verdicts first, then their replay, then their caveats.

use super::caveats::{self, choice, progress, starvation, vacuity};
use super::graph::Graph;
use super::judge::Judge;
use super::labels::Labels;
use super::monitor::Spot;
use super::retrace::{self, Allowance};
use super::tree::Tree;
use super::{CaveatKind, Evidence, Finding, Options, Outcome, Verdict, confirm, unfold};
use crate::explore::{Search, StateId};
use modelmend_core::budget::{Budget, Progress, Stop};
use modelmend_core::logic::{Formula, Goal, Problem};
use modelmend_core::model::{Halt, Trace};

/// The most edges times distinct steps for which a property is checked again with every choice fair.
const MOST_CHOICE_WORK: usize = 20_000_000;

/// What one look needs.
pub struct Temporal<'a> {
    pub problem: &'a Problem,
    pub options: &'a Options,
    pub search: &'a mut Search,
    pub labels: &'a mut Labels,
    /// If not, only failures can be found.
    pub is_complete: bool,
    pub budget: &'a Budget,
    /// For showing what has been found.
    pub grace: &'a Budget,
    pub allowance: &'a Allowance,
    pub outcome: &'a mut Outcome,
}

/// A finding whose states are still numbers.
struct Draft {
    property: usize,
    finding: Finding,
    tree: Option<Tree>,
    /// The caveats that still need the way to a state.
    pointing: Vec<(super::Caveat, usize)>,
}

impl Temporal<'_> {
    pub async fn decide(&mut self, properties: &[usize]) -> Result<(), Halt> {
        let mut drafts = Vec::new();
        let mut unfair = None;
        let end = self.draft(properties, &mut drafts, &mut unfair).await;
        for Draft { property, mut finding, tree, pointing } in drafts {
            if let Some(tree) = tree {
                self.budget.prolong_turn();
                finding.evidence = self.evidence(property, tree, finding.verdict).await?;
            }
            for (mut caveat, state) in pointing {
                caveat.trace = self.trace_to(state).await.ok().flatten();
                finding.caveats.push(caveat);
            }
            let is_unconfirmed = finding.verdict == Verdict::Fails && finding.evidence.is_none();
            self.outcome.findings[property] = if is_unconfirmed { confirm::unconfirmed() } else { finding };
        }
        if let Some(state) = unfair {
            self.outcome.no_fair_path = self.trace_to(state).await?;
        }
        if self.options.caveats {
            for &property in properties {
                match self.add_fairness_caveats(property).await {
                    // The verdict stands without them.
                    Ok(()) | Err(Halt::Stopped(Stop::Memory)) => {}
                    Err(halt) => return Err(halt),
                }
            }
        }
        Ok(end?)
    }

    async fn draft(
        &mut self,
        properties: &[usize],
        drafts: &mut Vec<Draft>,
        unfair: &mut Option<usize>,
    ) -> Result<(), Stop> {
        let problem = self.problem;
        let options = self.options;
        let budget = self.budget;
        let progress = Progress {
            phase: "checking",
            states: self.search.states(),
            bytes: self.search.bytes(),
            ..Progress::default()
        };
        let graph = Graph::of(&problem.model, self.search, self.labels)?;
        let mut judge = Judge::new(&graph, &problem.fairness, problem.fairness.weak, budget).await?;
        // The trees all wait for their replay together, so they must fit the allowance before they have any states.
        let room = self.allowance.clone();
        let mut end = Ok(());
        for (done, &property) in properties.iter().enumerate() {
            budget.report(Progress { done, total: properties.len(), ..progress.clone() });
            let goal = &problem.properties[property].goal;
            let mut finding = Finding::holds();
            let tree = match judge.refute(goal).await {
                Ok(None) if !self.is_complete => continue,
                Ok(tree) => tree.map(|tree| tree.within(&room)),
                Err(stop) => {
                    end = Err(stop);
                    if stop == Stop::Memory { continue } else { break }
                }
            };
            if let Goal::Distance { greatest, from, to } = goal {
                finding.distance = Some(judge.ctl.distance(*greatest, from, to).await?);
            }
            budget.prolong_turn();
            let fails = tree.is_some();
            finding.verdict = if fails { Verdict::Fails } else { Verdict::Holds };
            drafts.push(Draft { property, finding, tree, pointing: Vec::new() });
            if fails && options.first_failure {
                return Ok(());
            }
        }
        if !self.is_complete {
            return end;
        }
        if options.audit {
            *unfair = judge.first_unfair(false).await?;
        }
        for draft in drafts {
            let goal = &problem.properties[draft.property].goal;
            if options.caveats && graph.states > 0 {
                qualify(&mut judge, goal, draft, budget).await?;
            }
            if let (Goal::Ctl(formula), None, true) = (goal, &draft.tree, options.witnesses) {
                draft.tree = judge.ctl.witness(formula).await?.map(|tree| tree.within(&room));
            }
        }
        end
    }

    /// The way to a state, if there is room for all of it.
    async fn trace_to(&mut self, state: usize) -> Result<Option<Trace>, Halt> {
        let spot = Spot { state: StateId(state as u32), choice: None };
        let run = retrace::run_to(&self.problem.model, self.search, spot, self.allowance, self.grace).await?;
        Ok((run.omitted == 0).then(|| run.trace()))
    }

    /// The tree in the model's states, or as much of it as the limits leave room for. `None` if it does not replay.
    pub async fn evidence(&mut self, property: usize, tree: Tree, verdict: Verdict) -> Result<Option<Evidence>, Halt> {
        let steps = tree.evidence.omitted + tree.states.len() - 1;
        let last = StateId(tree.states[tree.states.len() - 1]);
        let is_proof = tree.evidence.is_proof;
        let is_whole = tree.evidence.omitted == 0;
        let fits =
            is_whole && self.search.held_state(last).is_none_or(|state| steps < self.allowance.states_like(&state));
        let replayed = if fits { self.replay(property, tree, self.grace).await } else { Err(Stop::Memory.into()) };
        let evidence = match replayed {
            // A pass needs no witness.
            Err(Halt::Stopped(_)) if verdict == Verdict::Holds => None,
            Err(Halt::Stopped(stop)) => {
                Some(Evidence { is_proof, ..retrace::abridged(self.search, last, steps, stop)? })
            }
            replayed => replayed?,
        };
        evidence.iter().for_each(|evidence| self.allowance.charge(evidence));
        Ok(evidence)
    }

    async fn replay(&mut self, property: usize, tree: Tree, budget: &Budget) -> Result<Option<Evidence>, Halt> {
        let model = &self.problem.model;
        let goal = &self.problem.properties[property].goal;
        match tree.replay(model, self.search, self.labels, budget).await? {
            Some(evidence) if !matches!(goal, Goal::Ctl(_)) => {
                let mut evidence = unfold::run(model, self.search, evidence, budget).await?;
                let remark = std::mem::take(&mut evidence.why);
                let confirmed = confirm::counterexample(model, goal, evidence, budget).await?;
                Ok(confirmed.map(|evidence| Evidence { why: evidence.why + &remark, ..evidence }))
            }
            evidence => Ok(evidence),
        }
    }

    async fn add_fairness_caveats(&mut self, property: usize) -> Result<(), Halt> {
        let finding = &self.outcome.findings[property];
        let has_loop = finding.evidence.as_ref().is_some_and(|run| run.edges.iter().any(|edge| edge.closes_loop()));
        match (finding.verdict, &self.problem.properties[property].goal) {
            (Verdict::Holds, Goal::NoCycle { within, stutters: false, .. }) => {
                self.note_idle_progress(property, within).await
            }
            (Verdict::Fails, _) if has_loop => {
                if !self.problem.fairness.weak {
                    self.note_starvation(property).await?;
                }
                self.note_unfair_choice(property).await
            }
            _ => Ok(()),
        }
    }

    async fn note_idle_progress(&mut self, property: usize, idle: &Formula) -> Result<(), Halt> {
        let graph = Graph::of(&self.problem.model, self.search, self.labels)?;
        if let Some((mut caveat, state)) = progress::caveat(self.problem, idle, graph, self.budget).await? {
            caveat.trace = self.trace_to(state).await?;
            self.outcome.findings[property].caveats.push(caveat);
        }
        Ok(())
    }

    /// A choice is the cause of a failure only if no counterexample is left once every option gets its turn.
    async fn note_unfair_choice(&mut self, property: usize) -> Result<(), Halt> {
        let Problem { model, fairness, properties } = self.problem;
        let goal = &properties[property].goal;
        let finding = &mut self.outcome.findings[property];
        let starves = finding.caveats.iter().any(|caveat| caveat.kind == CaveatKind::Unfair);
        let (Some(evidence), false) = (&finding.evidence, starves || matches!(goal, Goal::Ctl(_))) else {
            return Ok(());
        };
        let Some(caveat) = choice::caveat(model, evidence, self.budget).await? else { return Ok(()) };
        let graph = Graph::of(model, self.search, self.labels)?;
        if !self.search.is_reduced() && graph.edges.len().saturating_mul(graph.edges.steps().len()) <= MOST_CHOICE_WORK
        {
            let mut judge = Judge::new(&graph, fairness, fairness.weak, self.budget).await?;
            judge.demand_every_step();
            if judge.refute(goal).await?.is_some() {
                return Ok(());
            }
        }
        finding.caveats.push(caveat);
        Ok(())
    }

    /// Starvation is the cause of a failure only if no counterexample is left once every process gets its turn.
    async fn note_starvation(&mut self, property: usize) -> Result<(), Halt> {
        let problem = self.problem;
        let finding = &self.outcome.findings[property];
        let evidence =
            finding.evidence.as_ref().filter(|evidence| finding.verdict == Verdict::Fails && evidence.is_proof);
        let Some(evidence) = evidence else { return Ok(()) };
        let Some(caveat) = starvation::caveat(problem, evidence, self.budget).await? else { return Ok(()) };
        let goal = &problem.properties[property].goal;
        let graph = Graph::of(&problem.model, self.search, self.labels)?;
        // A reduced graph does not show all that can move.
        let fair = match self.search.is_reduced() {
            true => None,
            false => Judge::new(&graph, &problem.fairness, true, self.budget).await?.refute(goal).await?,
        };
        match fair {
            None => self.outcome.findings[property].caveats.push(caveat),
            // Model update starts from the smallest counterexample of a CTL property, so that one stays.
            Some(_) if matches!(goal, Goal::Ctl(_)) => {}
            Some(tree) => {
                if let Some(evidence) = self.replay(property, tree, self.budget).await? {
                    self.outcome.findings[property].evidence = Some(evidence);
                }
            }
        }
        Ok(())
    }
}

/// Adds the caveats that take a complete graph.
async fn qualify(judge: &mut Judge<'_>, goal: &Goal, draft: &mut Draft, budget: &Budget) -> Result<(), Stop> {
    let graph = judge.graph;
    let is_ctl = matches!(goal, Goal::Ctl(_) | Goal::Distance { .. });
    let fair_starts = judge.fair(is_ctl).count_ones(..graph.initial);
    if fair_starts == 0 {
        draft.finding.caveats.push(caveats::no_fair_start(judge.first_unfair(is_ctl).await?.is_some()));
        return Ok(());
    }
    if draft.tree.as_ref().is_none_or(|tree| !tree.evidence.is_proof) {
        draft.pointing.extend(judge.first_unfair(is_ctl).await?.map(|state| (caveats::unfair_states(), state)));
    }
    match (goal.formula(), &draft.tree) {
        (Some(formula), None) => {
            let holds = async |mutant: &_| judge.holds(mutant, is_ctl).await;
            draft.finding.caveats.extend(vacuity::caveats(formula, graph.edges.len(), holds, budget).await?);
        }
        (Some(formula), Some(_)) if is_ctl && fair_starts > 1 => {
            let mut holding = &*judge.ctl.states(formula, true).await? & judge.fair(true);
            holding.remove_range(graph.initial..);
            let caveat =
                caveats::some_initial_states((fair_starts - holding.count_ones(..)) as f64, fair_starts as f64);
            draft.pointing.extend(holding.minimum().map(|state| (caveat, state)));
        }
        _ => {}
    }
    Ok(())
}
