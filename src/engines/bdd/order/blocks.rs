//! The runs of bits that stay together in the first order: a variable, or words whose bits are interleaved.

use super::{Few, bit_of};
use crate::bits::{Circuit, Leaf, Next};
use modelmend_core::budget::{Budget, Stop};
use modelmend_core::sort::Order;
use petgraph::unionfind::UnionFind;
use std::ops::Range;

/// A narrower word has so few values that it can be remembered whole.
const NARROWEST_INTERLEAVED: usize = 4;
/// From this width on, remembering one word whole costs more than interleaving any number that are only copied.
const WIDE: usize = 7;

/// Which of the words that meet are interleaved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interleaving {
    /// Those that seem to gain by it.
    Sparing,
    All,
}

/// The bits of each block from the top down, with the most significant first. Blocks are in the order of declaration,
/// but inputs come first.
pub async fn of(circuit: &Circuit, interleaving: Interleaving, budget: &Budget) -> Result<Vec<Vec<u32>>, Stop> {
    let first_input = circuit.state_bits();
    let inputs = circuit.inputs.iter().map(|bits| first_input + bits.start..first_input + bits.end);
    let words: Vec<Range<u32>> = inputs.chain(circuit.variables.iter().cloned()).collect();
    let mut word_of = vec![0; (first_input + circuit.input_bits()) as usize];
    for (word, bits) in words.iter().enumerate() {
        word_of[bits.start as usize..bits.end as usize].fill(word);
    }
    let leaders = interleave(circuit, &words, &word_of, interleaving, budget).await?;

    // Each bit's block, named by one of its words, and its significance there.
    let place = |(bit, &word): (u32, &usize)| (leaders[word], bit - words[word].start);
    let mut places: Vec<(usize, u32)> = (0..).zip(&word_of).map(place).collect();
    for (bit, place) in blasted_bits(circuit, &places, &|bit| words[word_of[bit as usize]].len()) {
        places[bit as usize] = place;
    }
    let mut blocks = vec![Vec::new(); words.len()];
    for bit in words.iter().cloned().flatten() {
        blocks[places[bit as usize].0].push(bit);
    }
    blocks.retain(|bits| !bits.is_empty());
    for bits in &mut blocks {
        bits.order_by_key(|&bit| !places[bit as usize].1);
    }
    Ok(blocks)
}

/// For each word, the last of those with which it is interleaved.
///
/// Apart, a diagram must remember a whole word to compare it with another. Interleaved, it must remember a carry for
/// each word that counts, and a little about each comparison. So many narrow words stay apart.
async fn interleave(
    circuit: &Circuit,
    words: &[Range<u32>],
    word_of: &[usize],
    interleaving: Interleaving,
    budget: &Budget,
) -> Result<Vec<usize>, Stop> {
    let takes_all = interleaving == Interleaving::All;
    let mut classes = UnionFind::<usize>::new(words.len());
    for &(a, b) in &circuit.related {
        let pair = [a, b].map(|leaf| word_of[bit_of(circuit, leaf) as usize]);
        if takes_all || pair.iter().all(|&word| words[word].len() >= NARROWEST_INTERLEAVED) {
            classes.union(pair[0], pair[1]);
        }
    }
    let mut members = vec![Vec::new(); words.len()];
    for word in 0..words.len() {
        members[classes.find_mut(word)].push(word);
    }
    let mut leaders: Vec<usize> = (0..words.len()).collect();
    for class in members.iter().filter(|class| class.len() > 1) {
        let width = class.iter().map(|&word| words[word].len()).fold(0, usize::max);
        let carries = class.iter().filter(|&&word| has_carry(circuit, &words[word])).count();
        budget.spend(class.len() * circuit.aig.len() / 64).await?;
        if takes_all || carries <= width && (width >= WIDE || class.len() <= width + 1) {
            class.iter().for_each(|&word| leaders[word] = class[class.len() - 1]);
        }
    }
    Ok(leaders)
}

/// Whether the next value of a word's top bit depends on its other bits.
fn has_carry(circuit: &Circuit, bits: &Range<u32>) -> bool {
    let top = bits.end - 1;
    let functions = circuit.processes.iter().filter_map(|process| match process.next.get(top as usize) {
        Some(&Next::Is(function)) => Some(function),
        _ => None,
    });
    let is_lower = |leaf: &Leaf| matches!(leaf, Leaf::Current(bit) if (bits.start..top).contains(bit));
    circuit.aig.support(&Vec::from_iter(functions)).iter().any(is_lower)
}

/// The Boolean variables that are really the bits of a word, each with the place of the bit that it meets in a gate.
/// A Boolean that meets several bits of a block controls it instead.
fn blasted_bits(circuit: &Circuit, places: &[(usize, u32)], width: &dyn Fn(u32) -> usize) -> Vec<(u32, (usize, u32))> {
    let mut meetings = Vec::new();
    let mut meet = |a: u32, b: u32| {
        for (boolean, other) in [(a, b), (b, a)] {
            if width(boolean) == 1 && width(other) >= WIDE {
                meetings.push((boolean, places[other as usize]));
            }
        }
    };
    let supports = Few::below_each(&circuit.aig, &|leaf| Some(bit_of(circuit, leaf)));
    for support in &supports {
        if let Some(&[a, b]) = support.items() {
            meet(a, b);
        }
    }
    for (bit, next) in circuit.processes.iter().flat_map(|process| (0..).zip(&process.next)) {
        if let Next::Is(function) = next
            && let Some(&[copied]) = supports[function.node()].items()
        {
            meet(bit, copied);
        }
    }
    meetings.order();
    meetings.dedup();
    let alone = meetings.chunk_by(|a, b| a.0 == b.0).filter(|all| all.len() == 1);
    let mut bits: Vec<(u32, (usize, u32))> = alone.map(|all| all[0]).collect();
    // One flag that is tested beside one bit is no word.
    bits.order_by_key(|(_, place)| *place);
    let words = bits.chunk_by(|a, b| a.1.0 == b.1.0).filter(|all| all.len() >= NARROWEST_INTERLEAVED);
    words.flatten().copied().collect()
}
