//! Solves a group of unknowns by nested loops over compiled code, testing each constraint as soon as it can.
//! This beats the solver wherever few candidates are thrown away.

use super::rules::{Group, Rules};
use crate::smv::flat::{Flat, intervals, merge};
use crate::smv::solve::Outcome;
use modelmend_core::model::{Bytecode, Slot, Variable};
use std::ops::Range;

/// The loop over one unknown.
#[derive(Clone)]
struct Stage {
    variable: Variable,
    /// The roots for the ends of each lane. With none, `options` is the whole domain.
    lanes: Vec<(usize, usize)>,
    checks: Range<usize>,
    options: Vec<(i64, i64)>,
    /// The option and the value to try next.
    at: usize,
    value: i64,
}

#[derive(Clone)]
pub struct Loops {
    code: Bytecode,
    stages: Vec<Stage>,
    /// How many stages have been entered.
    depth: usize,
    is_fresh: bool,
}

impl Loops {
    pub fn new(flat: &Flat, rules: &Rules<'_>, group: &Group<'_>) -> Loops {
        let mut checks = vec![Vec::new(); group.members.len()];
        for (expr, reads) in &group.conjuncts {
            checks[group.members.iter().rposition(|member| reads.contains(member)).unwrap_or(0)].push(*expr);
        }
        let mut roots = Vec::new();
        let mut stages = Vec::new();
        for (&member, checks) in group.members.iter().zip(checks) {
            let variable = flat.unknowns[member as usize].variable.clone();
            let mut lanes = Vec::new();
            for lane in rules.assignment(member).map_or(&[][..], |assignment| &assignment.lanes) {
                let low = roots.len();
                roots.push(lane.low);
                roots.extend((lane.high != lane.low).then_some(lane.high));
                lanes.push((low, roots.len() - 1));
            }
            let first = roots.len();
            let options = intervals(&variable.domain);
            roots.extend(checks);
            stages.push(Stage { variable, lanes, checks: first..roots.len(), options, at: 0, value: 0 });
        }
        Loops { code: Bytecode::new(&flat.exprs, &roots), stages, depth: 0, is_fresh: true }
    }

    pub fn restart(&mut self) {
        self.depth = 0;
        self.is_fresh = true;
    }

    /// Leaves the next solution in the row.
    pub fn next(&mut self, row: &mut [Slot], fuel: &mut usize) -> Outcome {
        if std::mem::take(&mut self.is_fresh) {
            self.enter(row);
        }
        while self.depth > 0 {
            if *fuel == 0 {
                return Outcome::Paused;
            }
            *fuel = fuel.saturating_sub(1 + self.code.take_operations() / 4);
            let stage = &mut self.stages[self.depth - 1];
            let Some(&(_, high)) = stage.options.get(stage.at) else {
                self.depth -= 1;
                continue;
            };
            stage.variable.store(stage.value, row);
            if stage.value < high {
                stage.value += 1;
            } else {
                stage.at += 1;
                stage.value = stage.options.get(stage.at).map_or(0, |option| option.0);
            }
            if stage.checks.clone().all(|check| self.code.eval(check, row) != Ok(0)) {
                if self.depth == self.stages.len() {
                    return Outcome::Found;
                }
                self.enter(row);
            }
        }
        Outcome::Exhausted
    }

    fn enter(&mut self, row: &[Slot]) {
        let stage = &mut self.stages[self.depth];
        if !stage.lanes.is_empty() {
            stage.options.clear();
            for &(low, high) in &stage.lanes {
                let run = if stage.options.is_empty() { Bytecode::eval } else { Bytecode::eval_again };
                let least = run(&mut self.code, low, row).unwrap_or(0);
                let most = if high == low { least } else { self.code.eval_again(high, row).unwrap_or(0) };
                stage.options.push((least, most));
            }
            if stage.options.len() > 1 {
                merge(&mut stage.options);
            }
        }
        stage.at = 0;
        stage.value = stage.options[0].0;
        self.depth += 1;
    }
}
