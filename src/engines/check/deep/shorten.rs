//! Shortens a counterexample that a depth-first or random search found. Such a run wanders, and most of its steps are
//! of processes that play no part. So the states round it are explored, and those of the runs that leave out some of
//! a process's steps. The shortest counterexample among them all is then taken.

use super::Task;
use crate::check::region::Region;
use crate::check::{Evidence, Finding, Verdict};
use crate::explore::StateId;
use modelmend_core::budget::Budget;
use modelmend_core::logic::Goal;
use modelmend_core::model::{Halt, ProcessId, Step, Trace};
use modelmend_core::sort::Order;

/// The states that may be expanded, and as many more for each state of the run.
const STATES: (usize, usize) = (10_000, 12);
/// The slots in all states that are expanded beside the run, and the edges in all searches for a shorter one.
const MOST_SLOTS: usize = 4 << 20;
const MOST_EDGES: usize = 8 << 20;
/// How many times the run may be replaced by a shorter one.
const MOST_ROUNDS: usize = 64;

/// `None` if it finds none to put in the place of the one given.
pub async fn counterexample(
    task: &Task<'_>,
    property: usize,
    finding: &Finding,
    budget: &Budget,
) -> Result<Option<Finding>, Halt> {
    let goal = task.goal(property);
    let Some(evidence) = finding.evidence.as_ref().filter(|evidence| evidence.omitted == 0) else { return Ok(None) };
    // So long a run of such wide states takes seconds to explore, and the report shows only its end in any case.
    if evidence.nodes.iter().map(|node| node.state.len()).sum::<usize>() > MOST_SLOTS {
        return Ok(None);
    }
    let mut region = Region::new((task.problem, task.options), &[property], false, budget).await?;
    add_evidence(&mut region, evidence, budget).await?;
    let more = (STATES.0 + STATES.1 * evidence.nodes.len()).min(MOST_SLOTS / (16 + region.round.search.width()));
    let most = region.size() + more;
    region.widen(region.size() + more / 8, budget).await?;
    // CTL's evidence may be a tree.
    if !matches!(goal, Goal::Ctl(_))
        && let Some(run) = region.refute(goal, budget).await?
    {
        leave_out_steps(&mut region, goal, run, most, budget).await?;
    }
    let (mut findings, checked) = region.check(&[property], budget).await;
    checked?;
    let shorter = findings.swap_remove(property);
    Ok((shorter.verdict == Verdict::Fails).then_some(shorter))
}

async fn add_evidence(region: &mut Region<'_>, evidence: &Evidence, budget: &Budget) -> Result<(), Halt> {
    let mut stepper = region.problem.model.system.clone().stepper(None);
    let first = &evidence.nodes[0].state;
    let mut initial = region.initial_states();
    let start = initial.find(|&state| region.round.search.held_state(state).as_ref() == Some(first));
    let mut states = vec![start.ok_or_else(Halt::lost_step)?];
    region.expand(states[0], budget).await?;
    for edge in evidence.edges.iter().filter(|edge| !edge.closes_loop()) {
        let mut to = states[edge.from];
        if let Some(step) = edge.step {
            let from = Some((&*evidence.nodes[edge.from].state, step));
            let choice = Trace::find_choice(&mut *stepper, from, &evidence.nodes[edge.to].state, budget).await?;
            to = region.edges().targets(to)[choice.ok_or_else(Halt::lost_step)?];
        }
        region.expand(to, budget).await?;
        states.push(to);
    }
    Ok(())
}

/// For each process in turn, tries the run without all of its steps, without their second half, and so on.
async fn leave_out_steps(
    region: &mut Region<'_>,
    goal: &Goal,
    mut run: Vec<StateId>,
    most: usize,
    budget: &Budget,
) -> Result<(), Halt> {
    let system = &region.problem.model.system;
    let mover = |step: &Step| system.movers(*step)[0];
    let mut tried: Vec<ProcessId> = Vec::new();
    let mut searched = 0;
    for _ in 0..MOST_ROUNDS {
        let steps = steps_of(region, &run);
        let mut processes: Vec<ProcessId> = steps.iter().filter_map(mover).filter(|it| !tried.contains(it)).collect();
        processes.order();
        // The one that moves most has the most to leave out.
        let busiest = processes.chunk_by(|a, b| a == b).max_by_key(|moves| moves.len());
        let Some(moves @ [process, ..]) = busiest else { break };
        tried.push(*process);
        let mut left_out = moves.len();
        while left_out > moves.len() / 16 && region.size() < most && searched < MOST_EDGES {
            searched += region.edges().len();
            let mut own = 0;
            let kept = steps.iter().filter(|step| {
                own += usize::from(mover(step) == Some(*process));
                mover(step) != Some(*process) || own <= moves.len() - left_out
            });
            let kept: Vec<Step> = kept.copied().collect();
            follow(region, run[0], &kept, budget).await?;
            left_out /= 2;
            if let Some(shorter) = region.refute(goal, budget).await?.filter(|shorter| shorter.len() < run.len()) {
                if shorter.len() < run.len() - run.len() / 16 {
                    tried.clear();
                }
                run = shorter;
                break;
            }
        }
    }
    Ok(())
}

/// The steps of a run, with those of its loop twice, since a changed run may take that long to come round.
fn steps_of(region: &Region, run: &[StateId]) -> Vec<Step> {
    let edges = region.edges();
    let last = run.len() - 1;
    let entry = run.iter().position(|&state| state == run[last]).unwrap_or(last);
    let pairs = run.windows(2).chain(run[entry..].windows(2));
    let taken = pairs.filter_map(|pair| edges.of(pair[0]).find(|&edge| edges.target(edge) == pair[1]));
    taken.map(|edge| edges.step(edge)).collect()
}

/// Expands the states along these steps, passing over each that cannot be taken.
async fn follow(region: &mut Region<'_>, mut state: StateId, steps: &[Step], budget: &Budget) -> Result<(), Halt> {
    for step in steps {
        let edges = region.edges();
        let is_it = |&edge: &usize| (edges.step(edge).0 ^ step.0) & !Step::FAILS == 0;
        if let Some(edge) = edges.of(state).find(is_it) {
            state = edges.target(edge);
            region.expand(state, budget).await?;
        }
    }
    Ok(())
}
