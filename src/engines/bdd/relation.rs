//! A transition relation as the union of its processes' steps, and the sets of states that steps lead to and from.

use super::diagram::{Bdd, Manager, Variable};
use super::partition::{Direction, Partition, Point};
use modelmend_core::budget::Stop;
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone)]
pub struct Relation {
    pub manager: Rc<Manager>,
    pub processes: Vec<Rc<Partition>>,
    /// The bits of a state.
    pub bits: Rc<[u32]>,
    /// A set that no step leaves. The steps are right only within it.
    pub care: Bdd,
}

/// The states within no steps of a set, within one step, and so on.
pub struct Rings {
    /// Each includes those before it.
    pub sets: Vec<Bdd>,
    direction: Direction,
    within: Bdd,
}

impl Relation {
    /// Its steps that satisfy a condition, which may read the inputs and the next state.
    pub async fn restricted(&self, condition: &Bdd) -> Result<Relation, Stop> {
        let mut processes = Vec::new();
        for process in &self.processes {
            let own = process.frame().specialise(&self.manager, condition).await?;
            if own.is_true() {
                processes.push(process.clone());
            } else if !own.is_false() {
                processes.extend(process.with(&self.manager, 0..0, &[own]).await?.map(Rc::new));
            }
        }
        Ok(Relation { processes, ..self.clone() })
    }

    /// The same steps from the states of a set that no step leaves. From other states it may have any.
    pub async fn within(&self, care: Bdd) -> Result<Relation, Stop> {
        let mut processes = Vec::new();
        for process in &self.processes {
            processes.extend(process.simplified(&self.manager, &care).await?.map(Rc::new));
        }
        Ok(Relation { processes, care, ..self.clone() })
    }

    /// The product with further state bits, whose steps satisfy these conditions.
    pub async fn product(&self, bits: Range<u32>, conditions: &[Bdd]) -> Result<Relation, Stop> {
        if bits.is_empty() {
            return Ok(self.clone());
        }
        let mut processes = Vec::new();
        for process in &self.processes {
            processes.extend(process.with(&self.manager, bits.clone(), conditions).await?.map(Rc::new));
        }
        Ok(Relation { processes, bits: self.bits.iter().copied().chain(bits).collect(), ..self.clone() })
    }

    /// The set of just this point's state.
    pub fn only(&self, point: &Point) -> Bdd {
        self.manager.minterm(self.bits.iter().map(|&bit| (Variable::current(bit), point[bit as usize])).collect())
    }

    pub fn contains(&self, states: &Bdd, point: &Point) -> bool {
        self.manager.evaluate(states, &|variable| point[variable.bit() as usize])
    }

    /// One of some states, with as many of its bits false as comes easily.
    pub fn pick(&self, states: &Bdd) -> Point {
        let mut point = vec![false; self.manager.bits()];
        self.manager.satisfy(states, &mut point);
        point
    }

    /// The successors or the predecessors of some states, as far as they lie `within` a set.
    pub async fn image(&self, direction: Direction, states: &Bdd, within: &Bdd) -> Result<Bdd, Stop> {
        let manager = &self.manager;
        let mut all = Bdd::FALSE;
        for process in &self.processes {
            let image = process.image(manager, direction, states).await?;
            all = manager.or(&all, &manager.and(&image, within).await?).await?;
            if all == *within {
                break;
            }
        }
        Ok(all)
    }

    /// A small diagram whose image adds as much to that of `old` as the image of `states` does.
    async fn frontier(&self, states: &Bdd, old: &Bdd) -> Result<Bdd, Stop> {
        let manager = &self.manager;
        let new = manager.minus(states, old).await?;
        Ok(if manager.size(&new) < manager.size(states) { new } else { states.clone() })
    }

    /// No state that matters has a step to one outside `care`, so those may be in a backward frontier or not.
    async fn backward_frontier(&self, states: &Bdd, old: &Bdd) -> Result<Bdd, Stop> {
        let manager = &self.manager;
        let frontier = self.frontier(states, old).await?;
        let matters = manager.minus(&self.care, old).await?;
        let simpler = manager.simplify(&frontier, &matters).await?;
        // The states that it gains make work too, so it must be much smaller.
        Ok(if 2 * manager.size(&simpler) < manager.size(&frontier) { simpler } else { frontier })
    }

    /// `from`, and all that steps lead to or from while they stay `within` a set.
    pub async fn closure(&self, direction: Direction, from: &Bdd, within: &Bdd) -> Result<Bdd, Stop> {
        Ok(self.chain(direction, from, within).await?.0)
    }

    /// The closure, and the number of images that it took.
    ///
    /// Each process goes as far as it can before the next has its turn. This chaining takes far fewer rounds than
    /// breadth-first search, and its sets are simpler, since they do not count steps.
    pub async fn chain(&self, direction: Direction, from: &Bdd, within: &Bdd) -> Result<(Bdd, usize), Stop> {
        let manager = &self.manager;
        let mut images = 0;
        let mut all = from.clone();
        let whole = manager.or(from, within).await?;
        // Each process, with the set whose image under it has been added.
        let mut agenda: Vec<(&Partition, Bdd)> =
            self.processes.iter().map(|process| (&**process, Bdd::FALSE)).collect();
        while all != whole && agenda.iter().any(|(_, done)| *done != all) {
            for (process, done) in &mut agenda {
                while *done != all && all != whole {
                    let frontier = match (self.processes.len(), direction) {
                        (1, Direction::Forward) => self.frontier(&all, done).await?,
                        (1, Direction::Backward) => self.backward_frontier(&all, done).await?,
                        _ => all.clone(),
                    };
                    let image = process.image(manager, direction, &frontier).await?;
                    let grown = manager.or(&all, &manager.and(&image, within).await?).await?;
                    *done = std::mem::replace(&mut all, grown);
                    images += 1;
                }
            }
            agenda.reverse();
        }
        Ok((all, images))
    }
}

impl Rings {
    pub fn new(direction: Direction, centre: &Bdd, within: &Bdd) -> Rings {
        Rings { sets: vec![centre.clone()], direction, within: within.clone() }
    }

    pub fn outermost(&self) -> &Bdd {
        &self.sets[self.sets.len() - 1]
    }

    /// Adds a ring, unless it would hold nothing new.
    pub async fn grow(&mut self, relation: &Relation) -> Result<bool, Stop> {
        let manager = &relation.manager;
        let inner = self.sets.iter().nth_back(1).unwrap_or(&Bdd::FALSE);
        let frontier = relation.frontier(self.outermost(), inner).await?;
        let mut grown = self.outermost().clone();
        for process in &relation.processes {
            let image = process.image(manager, self.direction, &frontier).await?;
            grown = manager.or(&grown, &manager.and(&image, &self.within).await?).await?;
        }
        let is_new = grown != *self.outermost();
        if is_new {
            self.sets.push(grown);
        }
        Ok(is_new)
    }
}
