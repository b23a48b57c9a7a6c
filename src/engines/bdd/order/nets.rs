//! What a diagram must remember between one block and another, as the nets of a placement problem.
//!
//! The *cells* to place are the blocks, and then the signals that gather many blocks for several readers, such as a
//! `DEFINE` that says that all is safe. Only one bit of such a signal need be remembered.

use super::{Few, bit_of};
use crate::bits::{Circuit, Gate, Leaf, Next};
use modelmend_core::sort::Order;
use rustc_hash::FxHashSet;

/// With more shared signals than this, the circuit is a data path, and they say little.
const MOST_SIGNALS: usize = 200;

/// A block of this many bits is data rather than control.
const DATA_BITS: usize = 12;

pub struct Wiring {
    /// The cells in their first order.
    pub cells: Vec<u32>,
    pub nets: Vec<Net>,
    /// How many cells read each.
    pub fan_out: Vec<usize>,
}

/// Cells that should be near each other. It costs `weight` for each place that it spans.
pub struct Net {
    /// The first is its head.
    pub cells: Vec<u32>,
    pub weight: f32,
    /// What each place that it spans above its head costs besides, and each below.
    pub above: f32,
    pub below: f32,
}

pub fn of(circuit: &Circuit, blocks: &[Vec<u32>]) -> Wiring {
    let mut block_of = vec![0; (circuit.state_bits() + circuit.input_bits()) as usize];
    for (block, bits) in (0..).zip(blocks) {
        bits.iter().for_each(|&bit| block_of[bit as usize] = block);
    }
    let supports = Few::below_each(&circuit.aig, &|leaf| Some(block_of[bit_of(circuit, leaf) as usize]));
    let (cell_count, reads) = reads(circuit, &block_of, &supports, blocks.len());
    let width = |cell: usize| blocks.get(cell).map_or(1, Vec::len);
    let mut fan_out = vec![0; cell_count];
    reads.iter().for_each(|&(source, _)| fan_out[source as usize] += 1);
    let mut nets = directed_nets(&reads, &fan_out, &width);
    nets.extend(gate_nets(&supports, blocks.len(), &width));
    // A signal starts below the last block that it reads. Signals are numbered after the signals that read them.
    let mut last_block: Vec<usize> = (0..cell_count).map(|cell| if cell < blocks.len() { cell } else { 0 }).collect();
    let (of_blocks, of_signals) = reads.split_at(reads.partition_point(|read| (read.0 as usize) < blocks.len()));
    for &(source, reader) in of_blocks.iter().chain(of_signals.iter().rev()) {
        if reader as usize >= blocks.len() {
            last_block[reader as usize] = last_block[reader as usize].max(last_block[source as usize]);
        }
    }
    let mut cells: Vec<u32> = (0..cell_count as u32).collect();
    cells.order_by_key(|&cell| last_block[cell as usize]);
    Wiring { cells, nets, fan_out }
}

/// The number of cells, and each pair of a cell and one that reads it.
fn reads(circuit: &Circuit, block_of: &[u32], supports: &[Few], blocks: usize) -> (usize, Vec<(u32, u32)>) {
    let aig = &circuit.aig;
    let written = |leaf| if let Leaf::Next(bit) = leaf { Some(block_of[bit as usize]) } else { None };
    let targets = Few::below_each(aig, &written);
    let mut cell_count = blocks;
    let mut new_signal = || {
        let has_room = cell_count < blocks + MOST_SIGNALS;
        cell_count += usize::from(has_room);
        has_room.then_some(cell_count as u32 - 1)
    };
    // For each node, the cells whose functions use it.
    let mut readers = vec![Vec::new(); aig.len()];
    for process in &circuit.processes {
        for (bit, next) in process.next.iter().enumerate() {
            if let Next::Is(function) = next {
                readers[function.node()].push(block_of[bit]);
            }
        }
        for node in process.constraints.iter().map(|constraint| constraint.node()) {
            if let Some(&[target]) = targets[node].items() {
                readers[node].push(target);
            } else if readers[node].is_empty() && supports[node] == Few::MANY {
                readers[node].extend(new_signal());
            }
        }
    }
    let mut reads = Vec::new();
    for node in (1..aig.len()).rev() {
        let mut cells = std::mem::take(&mut readers[node]);
        cells.order();
        cells.dedup();
        if let Some(sources) = supports[node].items() {
            reads.extend(sources.iter().flat_map(|&source| cells.iter().map(move |&reader| (source, reader))));
        } else if let Gate::And(a, b) = aig.gate(node) {
            if cells.len() > 1
                && let Some(signal) = new_signal()
            {
                reads.extend(cells.drain(..).map(|reader| (signal, reader)));
                cells.push(signal);
            }
            // Once signals have run out, one reader stands for all, so that the work stays linear.
            readers[a.node()].extend(cells.first());
            readers[b.node()].extend(cells.first());
        }
    }
    reads.retain(|(source, reader)| source != reader);
    reads.order();
    reads.dedup();
    (cell_count, reads)
}

/// A cell that many read is remembered once for them all, and is best above them. A function that reads many cells
/// is remembered as its value so far, and is best below them. Each read goes with the busier of its two ends.
fn directed_nets(reads: &[(u32, u32)], fan_out: &[usize], width: &dyn Fn(usize) -> usize) -> Vec<Net> {
    let cells = fan_out.len();
    let mut fan_in = vec![0; cells];
    reads.iter().for_each(|&(_, reader)| fan_in[reader as usize] += 1);
    let broadcast = |cell: usize| {
        let weight = width(cell).min(4) as f32;
        Net { cells: vec![cell as u32], weight, above: weight, below: 0.0 }
    };
    let function = |cell: usize| {
        let weight = width(cell).min(2) as f32;
        Net { cells: vec![cell as u32], weight, above: 0.0, below: weight / 2.0 }
    };
    let mut nets: Vec<Net> = (0..cells).map(broadcast).chain((0..cells).map(function)).collect();
    for &(source, reader) in reads {
        if fan_out[source as usize] >= fan_in[reader as usize] || width(source as usize) > 2 {
            nets[source as usize].cells.push(reader);
        } else {
            nets[cells + reader as usize].cells.push(source);
        }
    }
    nets.retain(|net| net.cells.len() > 1);
    nets
}

/// Blocks that meet in a gate of their own, as the operands of one column of an adder do.
fn gate_nets(supports: &[Few], blocks: usize, width: &dyn Fn(usize) -> usize) -> Vec<Net> {
    let mut seen = FxHashSet::default();
    let distinct = supports.iter().filter(|support| seen.insert(**support));
    let meetings: Vec<&[u32]> = distinct.filter_map(Few::items).filter(|cells| cells.len() > 1).collect();
    let mut degrees = vec![0; blocks];
    for &cell in meetings.iter().copied().flatten() {
        degrees[cell as usize] += 1;
    }
    // A block that meets many cannot be near them all.
    let net = |cells: &[u32]| {
        let busiest = cells.iter().map(|&cell| degrees[cell as usize]).fold(1, u32::max);
        let mut cells = cells.to_vec();
        cells.order_by_key(|&cell| !width(cell as usize));
        // What selects among data must come first, or all the data has to be remembered.
        let is_selection = width(cells[0] as usize) >= DATA_BITS.max(3 * width(cells[1] as usize));
        Net { cells, weight: 1.0 / busiest as f32, above: 0.0, below: if is_selection { 4.0 } else { 0.0 } }
    };
    meetings.into_iter().map(net).collect()
}
