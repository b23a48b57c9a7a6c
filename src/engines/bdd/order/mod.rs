//! Orders of the bits to start from, found from the circuit alone.

mod arrange;
mod blocks;
mod nets;

use crate::bits::{Aig, Circuit, Gate, Leaf};
use blocks::Interleaving;
use modelmend_core::budget::{Budget, Stop};
use modelmend_core::sort::Order;
use nets::Wiring;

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
/// 4. The first, but with all words that meet interleaved, however many and narrow, as suits a file of registers.
pub async fn candidates(circuit: &Circuit, budget: &Budget) -> Result<Vec<Vec<u32>>, Stop> {
    let mut orders = Vec::new();
    let mut offer = |cells: &[u32], blocks: &[Vec<u32>]| {
        let order = cells.iter().filter_map(|&cell| blocks.get(cell as usize)).flatten().copied().collect();
        if !orders.contains(&order) {
            orders.push(order);
        }
    };
    let blocks = blocks::of(circuit, Interleaving::Sparing, budget).await?;
    let (wiring, mut cells) = arranged(circuit, &blocks, budget).await?;
    offer(&cells, &blocks);
    cells.order_by_key(|&cell| 2 * wiring.fan_out[cell as usize] < blocks.len());
    offer(&cells, &blocks);
    offer(&wiring.cells, &blocks);
    let interleaved = blocks::of(circuit, Interleaving::All, budget).await?;
    if interleaved != blocks {
        offer(&arranged(circuit, &interleaved, budget).await?.1, &interleaved);
    }
    Ok(orders)
}

async fn arranged(circuit: &Circuit, blocks: &[Vec<u32>], budget: &Budget) -> Result<(Wiring, Vec<u32>), Stop> {
    let wiring = nets::of(circuit, blocks);
    budget.spend(circuit.aig.len() / 4).await?;
    let cells = arrange::arrange(&wiring, budget).await?;
    Ok((wiring, cells))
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
