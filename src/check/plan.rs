//! How to search for the properties that are still undecided: what to watch on the fly, whether to keep edges,
//! and whether a reduction is sound.

use super::Options;
use super::monitor::Target;
use crate::budget::Budget;
use crate::logic::{Formula, Goal, Problem};
use crate::model::{Atom, Endings, Halt, Model, Reduction, all_successors};

/// How many steps are tried to see whether a language reduces this model at all.
const TRIAL_STEPS: usize = 500;

pub struct Planner<'a> {
    pub problem: &'a Problem,
    pub options: &'a Options,
    pub has_one_start: bool,
}

impl<'a> Planner<'a> {
    /// What refutes the goal, if the search can see that by itself.
    pub fn target(&self, goal: &'a Goal) -> Option<Target<'a>> {
        let Problem { model, fairness, .. } = self.problem;
        // Where every state lies on a fair run, `G p` is an invariant.
        let every_state_counts = model.endings == Endings::Stutter && fairness.conditions().next().is_none();
        let always = |formula: &'a Formula| {
            let condition = formula.under_always().filter(|part| part.is_plain() && !part.has_step_atoms());
            condition.filter(|_| every_state_counts).map(|condition| Target::Condition(condition, false))
        };
        match goal {
            Goal::Invariant(condition) => Some(Target::Condition(condition, false)),
            Goal::Assertions => Some(Target::FailedAssertion),
            Goal::NoDeadlock { valid_end } => Some(Target::DeadEnd { unless: *valid_end }),
            Goal::Ltl(formula) => always(formula),
            // It takes the graph to say which initial states fail.
            Goal::Ctl(formula) if self.has_one_start || !self.options.caveats => always(formula),
            _ => None,
        }
    }

    /// The formulas that will be checked on the graph, or `None` if no graph is needed.
    pub fn labelled(&self, goals: &[&'a Goal]) -> Option<Vec<&'a Formula>> {
        let (options, fairness) = (self.options, &self.problem.fairness);
        let audits_fairness = options.audit && fairness.conditions().next().is_some();
        let is_needed = options.keep_graph || audits_fairness || goals.iter().any(|goal| self.target(goal).is_none());
        let all: Vec<&Goal> = self.problem.properties.iter().map(|property| &property.goal).collect();
        let goals = if options.keep_graph { &all } else { goals };
        is_needed.then(|| goals.iter().flat_map(|goal| goal.formulas()).chain(fairness.conditions()).collect())
    }

    /// The reduction that keeps all these verdicts, if there is one.
    pub fn reduction(&self, goals: &[&'a Goal]) -> Option<Reduction> {
        let (options, fairness) = (self.options, &self.problem.fairness);
        let survives = |goal: &&'a Goal| match goal {
            _ if self.target(goal).is_some() => true,
            Goal::Ltl(formula) => !fairness.weak && !formula.counts_steps(),
            Goal::NoCycle { .. } => !fairness.weak,
            _ => false,
        };
        let formulas = goals.iter().flat_map(|goal| goal.formulas()).chain(fairness.conditions()).chain(&options.watch);
        let mut visible: Vec<Atom> = formulas.flat_map(Formula::atoms).collect();
        visible.sort_unstable();
        visible.dedup();
        let wants_all =
            options.count_states || options.keep_graph || options.audit && fairness.conditions().next().is_some();
        let sees_steps = visible.iter().any(|atom| matches!(atom, Atom::Step(_)));
        (!wants_all && !sees_steps && goals.iter().all(survives)).then_some(Reduction { visible })
    }
}

/// Whether the reduction leaves anything out on a few random runs. If not, it is not worth starting again for.
pub async fn pays(model: &Model, reduction: &Reduction, budget: &Budget) -> Result<bool, Halt> {
    let (mut stepper, mut random) = (model.system.clone().stepper(Some(reduction)), fastrand::Rng::with_seed(0));
    let mut state = None;
    for _ in 0..TRIAL_STEPS {
        let next = all_successors(&mut *stepper, state.as_deref(), 16, budget).await?;
        if stepper.has_reduced() {
            return Ok(true);
        }
        state = random.choice(next).map(|(_, next)| next);
    }
    Ok(false)
}
