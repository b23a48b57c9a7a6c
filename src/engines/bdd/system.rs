//! A model as diagrams, and the way back from their points to its own states and steps.
//!
//! The bits are the state's, then the inputs', then spare ones for the tableau of an LTL formula.

use super::build::Diagrams;
use super::diagram::{Bdd, Manager};
use super::partition::{Direction, Point};
use super::relation::Relation;
use super::tableau;
use super::translate::Translation;
use crate::bits::{Circuit, Lit};
use modelmend_core::budget::{Budget, Stop};
use modelmend_core::logic::{Fairness, Formula};
use modelmend_core::model::{Halt, Model, State, Step, Trace};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

pub struct System {
    pub model: Model,
    pub fairness: Fairness,
    pub manager: Rc<Manager>,
    /// Its care set is the reachable states, once they are known.
    pub relation: Relation,
    pub initial: Bdd,
    pub spare_bits: Range<u32>,
    /// It grows as conditions are asked for.
    circuit: RefCell<Circuit>,
    /// The states whose bits spell values.
    pub valid: Bdd,
    translated: RefCell<FxHashMap<Lit, Bdd>>,
}

/// The largest parts of a formula that have no temporal operator.
pub fn conditions_in(formula: &Formula) -> Vec<&Formula> {
    if formula.is_plain() { vec![formula] } else { formula.operands().into_iter().flat_map(conditions_in).collect() }
}

impl System {
    /// `formulas` are those that will be asked about. They have a say in the order of the bits.
    pub async fn new(
        model: &Model,
        fairness: &Fairness,
        formulas: &[&Formula],
        budget: &Budget,
    ) -> Result<System, Halt> {
        let mut circuit = Circuit::new(model, budget).await?;
        for condition in formulas.iter().copied().chain(fairness.conditions()).flat_map(conditions_in) {
            circuit.condition(model, condition)?;
            budget.spend(1).await?;
        }
        let first_spare = circuit.state_bits() + circuit.input_bits();
        let spare_bits = first_spare..first_spare + tableau::bits_for(formulas, fairness);
        let Diagrams { valid, initial, relation } = Diagrams::of(&mut circuit, &spare_bits, budget).await?;
        Ok(System {
            model: model.clone(),
            fairness: fairness.clone(),
            manager: relation.manager.clone(),
            relation,
            initial,
            spare_bits,
            circuit: RefCell::new(circuit),
            valid,
            translated: RefCell::default(),
        })
    }

    /// The reachable states, once exploration has set them.
    pub fn reachable(&self) -> &Bdd {
        &self.relation.care
    }

    async fn translate(&self, lit: Lit) -> Result<Bdd, Stop> {
        let known = self.translated.borrow().get(&lit).cloned();
        if let Some(diagram) = known {
            return Ok(diagram);
        }
        let translation = Translation::new(&self.circuit.borrow(), &[lit]);
        let diagram = translation.run(&self.manager, &self.valid).await?.swap_remove(0);
        self.translated.borrow_mut().extend([(lit, diagram.clone()), (!lit, diagram.not())]);
        Ok(diagram)
    }

    /// The states, or if it has step atoms the steps, that satisfy a formula without temporal operators.
    pub async fn condition(&self, condition: &Formula) -> Result<Bdd, Halt> {
        let wires = self.circuit.borrow_mut().condition(&self.model, condition)?;
        Ok(self.translate(wires.holds).await?)
    }

    /// The states in which a condition has this truth, or from which a step gives it this truth.
    pub async fn states_where(&self, condition: &Formula, truth: bool) -> Result<Bdd, Halt> {
        let diagram = self.condition(condition).await?.with_truth(truth);
        if !condition.has_step_atoms() {
            return Ok(diagram);
        }
        Ok(self.relation.restricted(&diagram).await?.image(Direction::Backward, &Bdd::TRUE, &Bdd::TRUE).await?)
    }

    /// The states in which a condition has no value.
    pub async fn states_without_value(&self, condition: &Formula) -> Result<Bdd, Halt> {
        let wires = self.circuit.borrow_mut().condition(&self.model, condition)?;
        Ok(self.translate(wires.fault).await?)
    }

    /// The initial states that are faults of the model.
    pub async fn faulty_starts(&self) -> Result<Bdd, Stop> {
        let fault = self.circuit.borrow().initial_fault;
        self.manager.and(&self.translate(fault).await?, &self.initial).await
    }

    /// The steps that are faults of the model.
    pub async fn faulty_steps(&self) -> Result<Relation, Stop> {
        let fault = {
            let Circuit { aig, processes, .. } = &mut *self.circuit.borrow_mut();
            let each: Vec<Lit> = processes.iter().map(|process| aig.and(process.running, process.fault)).collect();
            aig.any(each)
        };
        self.relation.restricted(&self.translate(fault).await?).await
    }

    /// The conditions that a fair path meets again and again. With `weak`, each process moves or cannot.
    pub async fn justice(&self, weak: bool) -> Result<Vec<Bdd>, Halt> {
        let manager = &self.manager;
        let mut justice = Vec::new();
        for condition in &self.fairness.justice {
            justice.push(self.condition(condition).await?);
        }
        if weak {
            for process in &self.relation.processes {
                let enabled = process.image(manager, Direction::Backward, &Bdd::TRUE).await?;
                let enabled = manager.simplify(&enabled, self.reachable()).await?;
                justice.push(manager.or(&enabled.not(), &manager.minterm(process.frame().selector.clone())).await?);
            }
        }
        Ok(justice)
    }

    pub fn count(&self, states: &Bdd) -> f64 {
        self.manager.count(states, self.relation.bits.len() as u32)
    }

    pub fn state(&self, point: &Point) -> State {
        self.circuit.borrow().state(&self.model, &|bit| point[bit as usize])
    }

    /// `None` if a variable is outside its domain.
    pub fn point(&self, state: &State) -> Option<Point> {
        let mut point = self.circuit.borrow().bits_of(&self.model, state)?;
        point.resize(self.manager.bits(), false);
        Some(point)
    }

    /// Has the model confirm that a point is an initial state. If it is a fault, that is the error.
    pub fn replay_start(&self, point: &Point) -> Result<State, Halt> {
        let state = self.state(point);
        self.circuit.borrow().start(&self.model, &state)?;
        Ok(state)
    }

    /// Has the model take the step to a point. If it is a fault, that is the error.
    pub fn replay_step(&self, from: &State, to: &Point) -> Result<(Step, State), Halt> {
        let state = self.state(to);
        let inputs = &to[self.relation.bits.len()..];
        Ok((self.circuit.borrow().step(&self.model, from, &|bit| inputs[bit as usize], &state)?, state))
    }

    /// The run through some points, of which there is at least one, as the model takes it.
    pub async fn replay(&self, points: &[Point]) -> Result<Trace, Halt> {
        let budget = self.manager.budget();
        let mut trace = Trace { states: vec![self.replay_start(&points[0])?], steps: Vec::new() };
        for point in &points[1..] {
            let (step, state) = self.replay_step(&trace.states[trace.steps.len()], point)?;
            trace.steps.push(step);
            trace.states.push(state);
            budget.spend(1 + point.len() / 8).await?;
        }
        Ok(trace)
    }
}
