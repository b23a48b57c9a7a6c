//! Finds single steps that meet some conditions, however many other steps there are. Each is replayed on the model.

use super::solver::{Memory, SatLit, Solver};
use crate::bits::{Circuit, Leaf, Lit, Next};
use modelmend_core::budget::Budget;
use modelmend_core::model::{Halt, Model, Slot, State, Step};

/// Every call must be given the circuit that it was made from.
pub struct Steps {
    solver: Solver,
    /// Switches on the initial conditions, which are about the current bits.
    is_start: SatLit,
    is_step: SatLit,
    current: Vec<Lit>,
    next: Vec<Lit>,
    inputs: Vec<Lit>,
}

impl Steps {
    pub fn new(circuit: &mut Circuit) -> Steps {
        let leaves = |count: u32, leaf: fn(u32) -> Leaf, circuit: &mut Circuit| {
            Vec::from_iter((0..count).map(|bit| circuit.aig.leaf(leaf(bit))))
        };
        let current = leaves(circuit.state_bits(), Leaf::Current, circuit);
        let next = leaves(circuit.state_bits(), Leaf::Next, circuit);
        let inputs = leaves(circuit.input_bits(), Leaf::Input, circuit);
        let aig = &circuit.aig;
        let mut solver = Solver::new(&Memory::default());
        let is_start = solver.switch();
        let is_step = solver.switch();
        circuit.initial.iter().for_each(|&conjunct| solver.imply(aig, is_start, conjunct));
        let mut someone_runs = vec![!is_step];
        for process in &circuit.processes {
            let runs = solver.fresh();
            someone_runs.push(runs);
            process.constraints.iter().chain([&process.running]).for_each(|&rule| solver.imply(aig, runs, rule));
            for (bit, update) in process.next.iter().enumerate() {
                let value = match *update {
                    Next::Free => continue,
                    Next::Keep => current[bit],
                    Next::Is(value) => value,
                };
                let value = solver.encode(aig, value);
                let after = solver.encode(aig, next[bit]);
                solver.add(&[!runs, !value, after]);
                solver.add(&[!runs, value, !after]);
            }
        }
        solver.add(&someone_runs);
        Steps { solver, is_start, is_step, current, next, inputs }
    }

    /// An initial state whose bits, as the current ones, meet the needs and as many of the wishes as they can.
    pub async fn start(
        &mut self,
        circuit: &Circuit,
        model: &Model,
        needs: &[Lit],
        wishes: &[Lit],
        budget: &Budget,
    ) -> Result<Option<State>, Halt> {
        if !self.solve(circuit, self.is_start, needs, wishes, budget).await? {
            return Ok(None);
        }
        let state = circuit.state(model, &|bit| self.solver.value(self.current[bit as usize]));
        circuit.start(model, &state)?;
        Ok(Some(state))
    }

    /// A step from a state that meets the needs, and as many of the wishes as it can. Earlier wishes matter more.
    pub async fn from(
        &mut self,
        circuit: &Circuit,
        model: &Model,
        from: &[Slot],
        (needs, wishes): (&[Lit], &[Lit]),
        budget: &Budget,
    ) -> Result<Option<(Step, State)>, Halt> {
        let needs = [&self.fixing(circuit, model, from, false)[..], needs].concat();
        if !self.solve(circuit, self.is_step, &needs, wishes, budget).await? {
            return Ok(None);
        }
        let to = circuit.state(model, &|bit| self.solver.value(self.next[bit as usize]));
        let step = circuit.step(model, from, &|bit| self.solver.value(self.inputs[bit as usize]), &to)?;
        Ok(Some((step, to)))
    }

    /// The literals that make this the next state, or else the current one.
    pub fn fixing(&self, circuit: &Circuit, model: &Model, state: &[Slot], is_next: bool) -> Vec<Lit> {
        let Some(bits) = circuit.bits_of(model, state) else { return vec![Lit::FALSE] };
        let leaves = if is_next { &self.next } else { &self.current };
        leaves.iter().zip(bits).map(|(leaf, truth)| leaf.negated_if(!truth)).collect()
    }

    /// Each of these literals or its negation, whichever is true of what was just found.
    pub fn as_solved(&self, lits: &[Lit]) -> Vec<Lit> {
        lits.iter().map(|&lit| lit.negated_if(!self.solver.value(lit))).collect()
    }

    /// After a search that found nothing, whether this need is among those that rule each other out.
    pub fn is_blamed(&self, need: Lit) -> bool {
        self.solver.known(need).is_some_and(|need| self.solver.is_blamed(need))
    }

    async fn solve(
        &mut self,
        circuit: &Circuit,
        switch: SatLit,
        needs: &[Lit],
        wishes: &[Lit],
        budget: &Budget,
    ) -> Result<bool, Halt> {
        let needs = [vec![switch], self.solver.encode_all(&circuit.aig, needs)].concat();
        let wishes = self.solver.encode_all(&circuit.aig, wishes);
        Ok(self.solver.solve_wishing(&needs, &wishes, budget).await?)
    }
}
