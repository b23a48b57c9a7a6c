//! Orders of the bits to start from, found from the circuit alone. In all of them, words that meet are interleaved.

mod arrange;
mod blocks;
mod nets;

use crate::bits::{Aig, Circuit, Gate, Leaf};
use modelmend_core::budget::{Budget, Stop};
use modelmend_core::sort::Order;

/// The bit of a leaf. The inputs' bits follow the state's.
pub fn bit_of(circuit: &Circuit, leaf: Leaf) -> u32 {
    match leaf {
        Leaf::Current(bit) | Leaf::Next(bit) => bit,
        Leaf::Input(bit) => circuit.state_bits() + bit,
    }
}

/// Distinct orders of the state and input bits, each from the top down. No one way of ordering suits every model:
///
/// 1. What is read goes above what reads it, and what belongs together stays together.
/// 2. The same, but with what most of the model reads on top, such as a lift's floor above all its buttons.
/// 3. The order of declaration, since authors often know what belongs together.
pub async fn candidates(circuit: &Circuit, budget: &Budget) -> Result<Vec<Vec<u32>>, Stop> {
    let blocks = blocks::of(circuit, budget).await?;
    let wiring = nets::of(circuit, &blocks);
    budget.spend(circuit.aig.len() / 4).await?;
    let arranged = arrange::arrange(&wiring, budget).await?;
    let mut hubs_first = arranged.clone();
    hubs_first.order_by_key(|&cell| 2 * wiring.fan_out[cell as usize] < blocks.len());
    let mut orders = Vec::new();
    for cells in [arranged, hubs_first, wiring.cells] {
        let order = cells.into_iter().filter_map(|cell| blocks.get(cell as usize)).flatten().copied().collect();
        if !orders.contains(&order) {
            orders.push(order);
        }
    }
    Ok(orders)
}

/// A few numbers in ascending order, or the fact that there are more.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Few {
    items: [u32; Few::MOST],
    count: usize,
}

impl Few {
    const MOST: usize = 3;
    const NONE: Few = Few { items: [0; Few::MOST], count: 0 };
    const MANY: Few = Few { items: [0; Few::MOST], count: Few::MOST + 1 };

    fn items(&self) -> Option<&[u32]> {
        self.items.get(..self.count)
    }

    fn with(mut self, item: u32) -> Few {
        match self.items().map(|items| items.binary_search(&item)) {
            Some(Ok(_)) => self,
            Some(Err(place)) if self.count < Few::MOST => {
                self.items.copy_within(place..self.count, place + 1);
                self.items[place] = item;
                self.count += 1;
                self
            }
            _ => Few::MANY,
        }
    }

    /// For each node, the keys of the leaves on which it depends.
    fn below_each(aig: &Aig, key: &dyn Fn(Leaf) -> Option<u32>) -> Vec<Few> {
        let mut all: Vec<Few> = Vec::with_capacity(aig.len());
        for node in 0..aig.len() {
            all.push(match aig.gate(node) {
                Gate::False => Few::NONE,
                Gate::Leaf(leaf) => key(leaf).into_iter().fold(Few::NONE, Few::with),
                Gate::And(a, b) => match all[b.node()].items() {
                    Some(items) => items.iter().copied().fold(all[a.node()], Few::with),
                    None => Few::MANY,
                },
            });
        }
        all
    }
}
