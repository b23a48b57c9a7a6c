//! A circuit's initial states and steps as diagrams, in the best of a few orders of the bits.
//!
//! The work of building the steps foretells that of everything after. So the orders race, and the first to finish stays.

use super::diagram::{Bdd, Manager, Variable};
use super::order;
use super::partition::{Frame, Partition};
use super::relation::Relation;
use super::translate::{Translation, conjoin};
use crate::bits::{Circuit, Leaf, Lit, Next};
use modelmend_core::budget::{Budget, Contender, Stop};
use std::ops::Range;
use std::rc::Rc;

/// The work that each order gets in a round of the race.
const TURN: u64 = 512;
/// After so many rounds the first order goes on alone, since the others would soon take much memory.
const ROUNDS: usize = 200;

pub struct Diagrams {
    /// The states whose bits spell values.
    pub valid: Bdd,
    pub initial: Bdd,
    pub relation: Relation,
}

/// The steps of one process, as wires of the circuit.
struct Steps {
    changed: Vec<u32>,
    /// Where its conjuncts are among all the wires. The wire after them says that it runs.
    conjuncts: Range<usize>,
}

impl Diagrams {
    /// The `spare_bits` go on top.
    pub async fn of(circuit: &mut Circuit, spare_bits: &Range<u32>, budget: &Budget) -> Result<Diagrams, Stop> {
        let orders = order::candidates(circuit, budget).await?;
        let (wires, processes) = steps_of(circuit);
        let enter = |order: Vec<u32>| {
            let order = spare_bits.clone().chain(order).collect();
            Contender::new(budget, |budget| in_order(Manager::new(order, &budget), circuit, &wires, &processes))
        };
        let mut rivals: Vec<_> = orders.into_iter().map(enter).collect();
        let mut turns = 0;
        let diagrams = loop {
            let next = turns % rivals.len();
            match rivals[next].take_turn(TURN).await {
                Some(Err(Stop::Memory | Stop::States)) if rivals.len() > 1 => drop(rivals.remove(next)),
                Some(end) => break end?,
                None if turns >= ROUNDS * rivals.len() => rivals.truncate(1),
                None => turns += 1,
            }
        };
        diagrams.relation.manager.set_budget(budget);
        Ok(diagrams)
    }
}

fn steps_of(circuit: &mut Circuit) -> (Vec<Lit>, Vec<Steps>) {
    let mut wires = Vec::new();
    let mut processes = Vec::new();
    for process in &circuit.processes {
        let first_wire = wires.len();
        let mut changed = Vec::new();
        for (bit, &next) in (0..).zip(&process.next) {
            if next != Next::Keep {
                changed.push(bit);
            }
            if let Next::Is(function) = next {
                let target = circuit.aig.leaf(Leaf::Next(bit));
                wires.push(circuit.aig.iff(target, function));
            }
        }
        wires.extend(&process.constraints);
        processes.push(Steps { changed, conjuncts: first_wire..wires.len() });
        wires.push(process.running);
    }
    (wires, processes)
}

async fn in_order(manager: Manager, circuit: &Circuit, wires: &[Lit], steps: &[Steps]) -> Result<Diagrams, Stop> {
    let manager = Rc::new(manager);
    let valid = all_of(&manager, circuit, &circuit.valid, &Bdd::TRUE).await?;
    let initial = all_of(&manager, circuit, &circuit.initial, &valid).await?;
    let diagrams = Translation::new(circuit, wires).run(&manager, &Bdd::TRUE).await?;
    let first_input = circuit.state_bits();
    let inputs = first_input..first_input + circuit.input_bits();
    let mut processes = Vec::new();
    for Steps { changed, conjuncts } in steps {
        let running = &diagrams[conjuncts.end];
        let mut point = vec![false; manager.bits()];
        manager.satisfy(running, &mut point);
        let value = |variable: Variable| (variable, point[variable.bit() as usize]);
        let selector = manager.support(running).into_iter().map(value).collect();
        let frame = Frame { inputs: inputs.clone(), selector, changed: changed.clone() };
        processes.extend(Partition::new(&manager, frame, &diagrams[conjuncts.clone()]).await?.map(Rc::new));
    }
    let relation = Relation { manager, processes, bits: (0..first_input).collect(), care: Bdd::TRUE };
    Ok(Diagrams { valid, initial, relation })
}

async fn all_of(manager: &Manager, circuit: &Circuit, conjuncts: &[Lit], start: &Bdd) -> Result<Bdd, Stop> {
    conjoin(manager, start, Translation::new(circuit, conjuncts).run(manager, &Bdd::TRUE).await?).await
}
