//! Which atoms hold where. States that agree on every state atom share a *letter*, and steps that agree on
//! every step atom share a *class*. There are few of either, so conditions are evaluated once for each.

use crate::cycles::filled;
use crate::explore::StateId;
use fixedbitset::FixedBitSet;
use modelmend_core::budget::Stop;
use modelmend_core::logic::{Formula, Op};
use modelmend_core::model::{Atom, Bytecode, ExprId, FaultId, Halt, Model, Slot, Step, TransitionSystem};
use modelmend_core::sort::Order;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The class of the repeat of a state that has no successor. No step atom holds of it.
pub const ENDED: u32 = 0;
const NO_LETTER: u32 = u32::MAX;
const OPERATIONS_PER_UNIT: usize = 128;

/// The letters and classes met so far, for the atoms of some formulas.
pub struct Labels {
    system: Rc<dyn TransitionSystem>,
    /// The place of a state atom in `columns`, or of a step atom in `step_tests`.
    places: FxHashMap<Atom, usize>,
    code: Bytecode,
    expressions: usize,
    state_tests: Vec<u32>,
    step_tests: Vec<u32>,
    /// The largest parts without temporal operators. An atom may fault wherever these do not depend on it.
    conditions: Vec<Formula>,
    /// A bit for each state atom, then the place of each atom that faults.
    key: Vec<u64>,
    letters: FxHashMap<Box<[u64]>, u32>,
    /// For each state atom, the letters in which it holds.
    columns: Vec<FixedBitSet>,
    by_state: Vec<u32>,
    class_numbers: FxHashMap<Vec<bool>, u32>,
    classes: Vec<Vec<bool>>,
}

/// A condition on a state and the step that leaves it.
#[derive(Clone)]
pub struct Condition {
    /// For each class, the letters in which it holds. A condition on states alone has one row.
    rows: Vec<FixedBitSet>,
}

impl Labels {
    pub fn new<'a>(model: &Model, formulas: impl IntoIterator<Item = &'a Formula>) -> Labels {
        let mut conditions = Vec::new();
        formulas.into_iter().for_each(|formula| collect_conditions(formula, &mut conditions));
        let mut atoms: Vec<Atom> = conditions.iter().flat_map(Formula::atoms).collect();
        atoms.order();
        atoms.dedup();
        let mut roots = Vec::<ExprId>::new();
        let mut state_tests = Vec::new();
        let mut step_tests = Vec::new();
        for atom in &atoms {
            match *atom {
                Atom::Expr(root) => roots.push(root),
                Atom::State(test) => state_tests.push(test),
                Atom::Step(test) => step_tests.push(test),
            }
        }
        let width = roots.len() + state_tests.len();
        let place = |(index, atom)| (atom, if index < width { index } else { index - width });
        Labels {
            system: model.system.clone(),
            places: atoms.into_iter().enumerate().map(place).collect(),
            code: Bytecode::new(&model.exprs, &roots),
            expressions: roots.len(),
            conditions,
            key: Vec::new(),
            letters: FxHashMap::default(),
            columns: vec![FixedBitSet::new(); width],
            by_state: Vec::new(),
            class_numbers: FxHashMap::default(),
            classes: vec![vec![false; step_tests.len()]],
            state_tests,
            step_tests,
        }
    }

    /// The letter of a state. A letter that is new has the number that [`Labels::letters`] gave before.
    pub fn read(&mut self, model: &Model, state: &[Slot]) -> Result<u32, Halt> {
        self.key.clear();
        self.key.resize(self.columns.len().div_ceil(64), 0);
        let mut faults = Vec::new();
        for place in 0..self.expressions {
            match if place == 0 { self.code.eval(0, state) } else { self.code.eval_again(place, state) } {
                Ok(value) => self.key[place / 64] |= u64::from(value != 0) << (place % 64),
                Err(fault) => faults.push((place, fault)),
            }
        }
        for (place, &test) in (self.expressions..).zip(&self.state_tests) {
            self.key[place / 64] |= u64::from(self.system.state_holds(test, state)) << (place % 64);
        }
        self.key.extend(faults.iter().map(|(place, _)| *place as u64));
        match self.letters.get(&self.key[..]) {
            Some(&letter) => Ok(letter),
            None => self.add_letter(model, &faults),
        }
    }

    fn add_letter(&mut self, model: &Model, faults: &[(usize, FaultId)]) -> Result<u32, Halt> {
        if !faults.is_empty() {
            for condition in &self.conditions {
                if let Err(Some(fault)) = self.despite(faults, condition) {
                    return Err(model.halt(fault));
                }
            }
        }
        let letter = self.letters.len();
        self.letters.try_reserve(1).map_err(Stop::from)?;
        self.letters.insert(self.key[..].into(), letter as u32);
        for (place, column) in self.columns.iter_mut().enumerate() {
            if column.len() <= letter {
                column.grow(64 + letter * 2);
            }
            column.set(letter, self.key[place / 64] >> (place % 64) & 1 == 1);
        }
        Ok(letter as u32)
    }

    /// A condition's truth in the letter being read, or else the fault on which it depends.
    /// It may also depend on a step atom, which may well be the guard of the atom that faults.
    fn despite(&self, faults: &[(usize, FaultId)], condition: &Formula) -> Result<bool, Option<FaultId>> {
        condition.evaluate(&mut |atom| {
            if matches!(atom, Atom::Step(_)) {
                return Err(None);
            }
            let place = self.places[&atom];
            match faults.iter().find(|(at, _)| *at == place) {
                Some(&(_, fault)) => Err(Some(fault)),
                None => Ok(self.key[place / 64] >> (place % 64) & 1 == 1),
            }
        })
    }

    pub fn assign(&mut self, state: StateId, letter: u32) -> Result<(), Stop> {
        if self.by_state.len() <= state.index() {
            self.by_state.try_reserve(state.index() + 1 - self.by_state.len())?;
            self.by_state.resize(state.index() + 1, NO_LETTER);
        }
        self.by_state[state.index()] = letter;
        Ok(())
    }

    /// `None` for a state that the search met but has not looked at.
    #[inline]
    pub fn letter(&self, state: u32) -> Option<u32> {
        self.by_state.get(state as usize).copied().filter(|&letter| letter != NO_LETTER)
    }

    /// The letter of a state that has been expanded.
    #[inline]
    pub fn known_letter(&self, state: u32) -> u32 {
        self.by_state[state as usize]
    }

    pub fn classify(&mut self, step: Step) -> u32 {
        let truths: Vec<bool> = self.step_tests.iter().map(|&test| self.system.step_holds(test, step)).collect();
        *self.class_numbers.entry(truths).or_insert_with_key(|truths| {
            self.classes.push(truths.clone());
            self.classes.len() as u32 - 1
        })
    }

    /// The units of work that reading letters has taken since this was last asked.
    pub fn take_work(&mut self) -> usize {
        self.code.take_operations() / OPERATIONS_PER_UNIT
    }

    pub fn letters(&self) -> usize {
        self.letters.len()
    }

    pub fn classes(&self) -> usize {
        self.classes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.by_state.capacity() * 4 + self.letters.len() * (56 + self.columns.len() * 3 / 8)
    }

    pub fn atom(&self, atom: Atom, letter: u32, class: u32) -> bool {
        let place = self.places[&atom];
        match atom {
            Atom::Step(_) => self.classes[class as usize][place],
            _ => self.columns[place].contains(letter as usize),
        }
    }

    /// The truth of a formula without temporal operators.
    pub fn holds(&self, condition: &Formula, letter: u32, class: u32) -> bool {
        condition.evaluate::<Option<FaultId>>(&mut |atom| Ok(self.atom(atom, letter, class))) == Ok(true)
    }

    /// The same for every letter and class at once.
    pub fn condition(&self, condition: &Formula) -> Result<Condition, Stop> {
        let classes = if condition.has_step_atoms() { self.classes() } else { 1 };
        Ok(Condition { rows: (0..classes).map(|class| self.row(condition, class as u32)).collect::<Result<_, _>>()? })
    }

    pub fn constant(&self, truth: bool) -> Result<Condition, Stop> {
        Ok(Condition { rows: vec![filled(truth, self.letters())?] })
    }

    /// The condition that only the repeat of a last state satisfies.
    pub fn ended(&self) -> Result<Condition, Stop> {
        let rows = (0..self.classes() as u32).map(|class| filled(class == ENDED, self.letters()));
        Ok(Condition { rows: rows.collect::<Result<_, _>>()? })
    }

    fn row(&self, condition: &Formula, class: u32) -> Result<FixedBitSet, Stop> {
        let is_conjunction = matches!(condition.op, Op::And(_) | Op::Const(true) | Op::Not(_) | Op::Iff(..));
        let mut row = filled(is_conjunction, self.letters())?;
        match &condition.op {
            Op::Atom(atom @ Atom::Step(_), _) => row.set_range(.., self.atom(*atom, 0, class)),
            Op::Atom(atom, _) => {
                row.insert_range(..);
                row.intersect_with(&self.columns[self.places[atom]]);
            }
            op => {
                for (index, operand) in condition.operands().into_iter().enumerate() {
                    let operand = self.row(operand, class)?;
                    match op {
                        Op::And(_) => row &= operand,
                        Op::Not(_) | Op::Iff(..) => row ^= operand,
                        Op::Implies(..) if index == 0 => row = complement(operand),
                        _ => row |= operand,
                    }
                }
            }
        }
        Ok(row)
    }
}

impl Condition {
    #[inline]
    pub fn holds(&self, letter: u32, class: u32) -> bool {
        self.rows[(class as usize).min(self.rows.len() - 1)].contains(letter as usize)
    }

    pub fn negated(self) -> Condition {
        Condition { rows: self.rows.into_iter().map(complement).collect() }
    }

    pub fn or(&self, other: &Condition) -> Condition {
        let row = |condition: &Condition, class: usize| condition.rows[class.min(condition.rows.len() - 1)].clone();
        let classes = 0..self.rows.len().max(other.rows.len());
        Condition { rows: classes.map(|class| &row(self, class) | &row(other, class)).collect() }
    }
}

pub fn complement(mut set: FixedBitSet) -> FixedBitSet {
    set.toggle_range(..);
    set
}

fn collect_conditions(formula: &Formula, found: &mut Vec<Formula>) {
    if formula.is_plain() {
        found.push(formula.clone());
    } else {
        formula.operands().into_iter().for_each(|operand| collect_conditions(operand, found));
    }
}
