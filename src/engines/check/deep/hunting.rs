//! The [`Hunt`] as an engine: NAYO searches, and random walks that need no memory. What it confirms is a verdict.

use super::{Task, outcome};
use crate::check::{Finding, Outcome};
use crate::nayo::hunt::{Hunt, Lead};
use modelmend_core::budget::Budget;
use modelmend_core::model::Halt;
use std::rc::Rc;

/// The effort between two looks at the board.
const SLICE: usize = 1024;
/// How many states are listed for each unit of effort here.
const LISTED_A_UNIT: usize = 256;
/// The effort after which a hunt gives up, as a share of the limit on states and at most.
const MOST_EFFORT: (usize, usize) = (10, 1 << 20);

pub async fn by_hunting(task: Task<'_>, budget: &Budget) -> Outcome {
    outcome(hunt(task, budget).await)
}

async fn hunt(task: Task<'_>, budget: &Budget) -> Result<(), Halt> {
    if !task.pace.wait_for(SLICE * LISTED_A_UNIT, budget).await? {
        return Ok(());
    }
    let model = &task.problem.model;
    let machines = model.system.machines(model).and_then(Result::ok).map(Rc::new);
    let mut hunt = Hunt::new(task.problem, machines, task.options.seed);
    while hunt.effort() < (budget.max_states / MOST_EFFORT.0).min(MOST_EFFORT.1) {
        let open = task.open();
        hunt.seek_only(&open);
        if !hunt.is_open() {
            break;
        }
        hunt.run(hunt.effort() + SLICE, budget).await?;
        for property in open {
            if let Lead::Confirmed { evidence, .. } = &hunt.leads[property] {
                task.post(vec![(property, Finding::fails(evidence.clone()))], budget).await;
            }
        }
        task.pace.wait_for((hunt.effort() + SLICE).saturating_mul(LISTED_A_UNIT), budget).await?;
    }
    Ok(())
}
