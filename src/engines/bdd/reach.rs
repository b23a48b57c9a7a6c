//! The reachable states. Faults of the model and violations of invariants are caught on the way.

use super::checker::{Checker, unless};
use super::diagram::Bdd;
use super::partition::Direction;
use super::relation::Rings;
use super::system::{System, conditions_in};
use crate::Engine;
use crate::check::{Evidence, Extent, Finding, confirm};
use modelmend_core::budget::Progress;
use modelmend_core::logic::{Evaluator, Formula, Goal};
use modelmend_core::model::{Endings, Halt, Trace};

/// What [`Extent::states`] says of any greater number.
const MOST_STATES: f64 = 1e6;
/// Where there are processes, so many rings are searched for shallow failures before chaining finds the rest.
const RINGS_BEFORE_CHAINING: usize = 3;
/// Listing more edges than this takes many seconds.
const MOST_LISTED_EDGES: f64 = 2e7;
/// A model of so many rings, with fewer edges in each than can be listed in the time of an image, is long and thin.
const DEEP: usize = 256;
const EDGES_PER_IMAGE: f64 = 100.0;

/// A property that any reachable state among `bad` refutes.
struct Invariant<'a> {
    property: usize,
    condition: &'a Formula,
    bad: Bdd,
}

/// About what listing one state costs, in edges: the successors of one initial state, or else the values of the inputs,
/// though many of those are passed over together.
async fn branching(system: &System) -> Result<f64, Halt> {
    let relation = &system.relation;
    let sample = relation.only(&relation.pick(&system.initial));
    let successors = system.count(&relation.image(Direction::Forward, &sample, &Bdd::TRUE).await?);
    let input_bits = system.spare_bits.start as usize - relation.bits.len();
    Ok(successors.max(f64::from(1 << input_bits.saturating_sub(2).min(12))))
}

impl<'a> Checker<'a> {
    /// Gives the reachable states, unless it ends early because nothing more is wanted.
    pub async fn explore(&mut self, system: &System, rings: &mut Rings) -> Result<Option<Bdd>, Halt> {
        let mut seen = system.initial.clone();
        let end = self.search(system, rings, &mut seen).await;
        let count = system.count(&seen);
        let is_layered = seen == *rings.outermost();
        self.outcome.extent = Extent {
            states: count.min(MOST_STATES) as usize,
            count: Some(count),
            depth: if is_layered && count > 0.0 { rings.sets.len() } else { 0 },
            complete: end == Ok(true),
            ..Extent::default()
        };
        Ok(end?.then_some(seen))
    }

    /// Says whether `seen` has come to hold every reachable state.
    async fn search(&mut self, system: &System, rings: &mut Rings, seen: &mut Bdd) -> Result<bool, Halt> {
        let System { manager, relation, .. } = system;
        let faulty_starts = system.faulty_starts().await?;
        if !faulty_starts.is_false() {
            system.replay_start(&relation.pick(&faulty_starts))?;
            return Err(Halt::lost_step());
        }
        let branching = branching(system).await?;
        self.weigh(system, seen, branching, 0);
        let faulty = self.faulty_states(system).await?;
        let mut invariants = self.invariants(system).await?;
        let mut is_complete = false;
        loop {
            if !manager.and(seen, &faulty).await?.is_false() {
                return Err(self.fault(system, rings, &faulty).await?);
            }
            let depth = rings.sets.len() - 1;
            let is_deepest = self.options.max_depth == Some(depth);
            invariants.retain(|invariant| !self.board.is_decided(invariant.property));
            for invariant in &invariants {
                // The step that refutes it would be one too many.
                let is_too_deep = is_deepest && invariant.condition.has_step_atoms();
                if is_too_deep || manager.and(seen, &invariant.bad).await?.is_false() {
                    self.board.settle(invariant.property, Finding { safe_depth: Some(depth), ..Finding::default() });
                } else {
                    self.refute(system, rings, invariant).await?;
                }
            }
            if is_complete || is_deepest || self.board.is_finished() {
                return Ok(is_complete);
            }
            if depth.is_power_of_two() {
                self.weigh(system, seen, branching, depth);
            }
            self.budget.report(Progress { depth, bytes: manager.bytes(), ..self.progress.clone() });
            if relation.processes.len() > 1 && depth >= RINGS_BEFORE_CHAINING && self.options.max_depth.is_none() {
                let (reachable, images) = relation.chain(Direction::Forward, seen, &Bdd::TRUE).await?;
                *seen = reachable;
                self.weigh(system, seen, branching, depth + images);
                is_complete = true;
            } else if rings.grow(relation).await? {
                *seen = rings.outermost().clone();
            } else {
                self.weigh(system, seen, branching, depth);
                return Ok(true);
            }
        }
    }

    /// Counts the states so far, and tells the board if they show that an engine has little hope.
    fn weigh(&mut self, system: &System, seen: &Bdd, branching: f64, depth: usize) {
        let states = system.count(seen);
        self.progress = Progress { phase: "reaching", states: states as usize, ..Progress::default() };
        let edges = states * branching;
        let is_thin = depth >= DEEP && edges < depth as f64 * EDGES_PER_IMAGE;
        self.board.set_long_shots(if edges > MOST_LISTED_EDGES {
            &[Engine::Explicit]
        } else if !is_thin {
            &[]
        } else if system.count(&system.valid) * branching > MOST_LISTED_EDGES {
            // Its end may be out of listing's reach, and induction needs none.
            &[Engine::Bdd]
        } else {
            &[Engine::Bdd, Engine::Sat]
        });
    }

    /// The open properties that a single state or step can refute.
    async fn invariants(&self, system: &System) -> Result<Vec<Invariant<'a>>, Halt> {
        let is_all_fair = system.model.endings == Endings::Stutter && system.fairness.conditions().next().is_none();
        // It takes all the states to say which initial ones fail.
        let is_ctl_plain =
            !self.options.caveats || self.options.max_depth.is_some() || system.count(&system.initial) == 1.0;
        let mut invariants = Vec::new();
        for property in self.board.open() {
            let goal = &self.problem.properties[property].goal;
            let always = goal.formula().and_then(Formula::under_always);
            let condition = match (goal, always) {
                (Goal::Invariant(condition), _) => condition,
                (Goal::Ctl(_), _) if !is_ctl_plain => continue,
                (_, Some(condition)) if is_all_fair && condition.is_plain() && !condition.has_step_atoms() => condition,
                _ => continue,
            };
            let bad = unless(&|| self.board.is_decided(property), system.states_where(condition, false)).await;
            invariants.extend(bad.transpose()?.map(|bad| Invariant { property, condition, bad }));
        }
        Ok(invariants)
    }

    async fn refute(&mut self, system: &System, rings: &mut Rings, invariant: &Invariant<'_>) -> Result<(), Halt> {
        let mut points = system.relation.path_from_centre(rings, &invariant.bad).await?;
        if invariant.condition.has_step_atoms() {
            let steps = system.relation.restricted(&system.condition(invariant.condition).await?.not()).await?;
            points.push(steps.sure_step(&points[points.len() - 1], &Bdd::TRUE).await?);
        }
        let evidence = Evidence::along(system.replay(&points).await?, String::new());
        let goal = &self.problem.properties[invariant.property].goal;
        let confirmed = confirm::counterexample(&system.model, goal, evidence, self.budget).await?;
        let evidence = confirmed.ok_or_else(|| Halt::internal("A counterexample does not refute its invariant"))?;
        self.post(invariant.property, Finding::fails(evidence));
        Ok(())
    }

    /// Every condition that the check will evaluate.
    fn conditions(&self) -> Vec<&'a Formula> {
        self.formulas.iter().copied().chain(self.problem.fairness.conditions()).flat_map(conditions_in).collect()
    }

    /// The states in which a condition has no value, or from which a step is a fault.
    async fn faulty_states(&self, system: &System) -> Result<Bdd, Halt> {
        let mut faulty = system.faulty_steps().await?.image(Direction::Backward, &Bdd::TRUE, &Bdd::TRUE).await?;
        for condition in self.conditions() {
            faulty = system.manager.or(&faulty, &system.states_without_value(condition).await?).await?;
        }
        Ok(faulty)
    }

    /// The model's own account of the nearest fault. The way there is kept for the outcome.
    async fn fault(&mut self, system: &System, rings: &mut Rings, faulty: &Bdd) -> Result<Halt, Halt> {
        let points = system.relation.path_from_centre(rings, faulty).await?;
        let trace: Trace = system.replay(&points).await?;
        let state = trace.states[trace.steps.len()].clone();
        self.way_to_fault = trace;
        let mut evaluator = Evaluator::default();
        for condition in self.conditions() {
            if let Err(fault) = evaluator.holds(&system.model, condition, &state, None) {
                return Ok(system.model.halt(fault));
            }
        }
        let next = system.faulty_steps().await?.sure_step(&points[points.len() - 1], &Bdd::TRUE).await?;
        Ok(system.replay_step(&state, &next).err().unwrap_or_else(Halt::lost_step))
    }
}
