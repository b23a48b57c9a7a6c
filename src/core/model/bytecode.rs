//! Expressions compiled for an accumulator machine. Conditions become jumps, and a large part that is used
//! twice becomes a subroutine that runs once for each state. Neither compiling nor running recurses.

use super::expr::wrap;
use super::{Binary, ExprId, Exprs, FaultId, Node, Slot, slot_of};
use crate::sort::Order;
use rustc_hash::FxHashMap;

/// A part with more nodes than this is not copied to each of its users.
const INLINE_SIZE: u32 = 12;
/// A `case` on the value of one slot is searched by halving if it has more arms than this.
const LINEAR_ARMS: usize = 8;

/// `to` is a label while compiling, and then an index into the code.
#[derive(Clone, Copy, Debug)]
enum Op {
    Const(i64),
    Slot(u32),
    Element {
        first: u32,
        length: u32,
    },
    Push,
    /// The left operand is popped.
    Binary(Binary),
    WithConst(Binary, i64),
    WithSlot(Binary, u32),
    Wrap {
        bits: u8,
        signed: bool,
    },
    Jump {
        to: u32,
    },
    JumpIf {
        truth: bool,
        to: u32,
    },
    /// Jumps when `slot == value` has the given truth.
    JumpIfSlot {
        slot: u32,
        value: Slot,
        truth: bool,
        to: u32,
    },
    Call {
        memo: u32,
        to: u32,
    },
    Return {
        memo: u32,
    },
    Fail(FaultId),
    Done,
}

/// Some expressions, ready to run, with the scratch space to run them.
#[derive(Clone, Debug, Default)]
pub struct Bytecode {
    ops: Vec<Op>,
    entries: Vec<u32>,
    stack: Vec<i64>,
    /// Each subroutine's value, and the `epoch` in which it was computed.
    memos: Vec<(u64, i64)>,
    epoch: u64,
    /// The operations run since [`Bytecode::take_operations`].
    operations: usize,
}

impl Bytecode {
    pub fn new(exprs: &Exprs, roots: &[ExprId]) -> Bytecode {
        let mut compiler = Compiler { exprs, ops: Vec::new(), labels: Vec::new(), shared: FxHashMap::default() };
        let shared = compiler.find_shared(roots);
        let mut entries = Vec::with_capacity(roots.len());
        for &root in roots {
            entries.push(compiler.ops.len() as u32);
            compiler.run(vec![Task::Emit(Op::Done), Task::Value(root)]);
        }
        for id in &shared {
            let (memo, label) = compiler.shared[id];
            compiler.run(vec![Task::Emit(Op::Return { memo }), Task::Body(*id), Task::Place(label)]);
        }
        for op in &mut compiler.ops {
            if let Op::Jump { to } | Op::JumpIf { to, .. } | Op::JumpIfSlot { to, .. } | Op::Call { to, .. } = op {
                *to = compiler.labels[*to as usize];
            }
        }
        Bytecode { ops: compiler.ops, entries, memos: vec![(0, 0); shared.len()], epoch: 1, ..Bytecode::default() }
    }

    /// How many operations have been run since this was last asked.
    pub fn take_operations(&mut self) -> usize {
        std::mem::take(&mut self.operations)
    }

    /// The value of the root at this index.
    #[inline]
    pub fn eval(&mut self, root: usize, state: &[Slot]) -> Result<i64, FaultId> {
        self.epoch += 1;
        self.eval_again(root, state)
    }

    /// The compiler pairs each pop with a push.
    #[inline(always)]
    fn pop(&mut self) -> i64 {
        self.stack.pop().expect("a value was pushed")
    }

    /// Like [`Bytecode::eval`], but reuses shared parts: `state` must be as it was at the last `eval`.
    pub fn eval_again(&mut self, root: usize, state: &[Slot]) -> Result<i64, FaultId> {
        let mut at = self.entries[root] as usize;
        let mut value = 0i64;
        let mut operations = self.operations;
        self.stack.clear();
        loop {
            operations = operations.wrapping_add(1);
            let op = self.ops[at];
            at += 1;
            match op {
                Op::Const(constant) => value = constant,
                Op::Slot(slot) => value = slot_of(state, slot).into(),
                Op::Element { first, length } => {
                    value =
                        if (value as u64) < u64::from(length) { slot_of(state, first + value as u32).into() } else { 0 }
                }
                Op::Push => self.stack.push(value),
                Op::Binary(op) => value = op.apply(self.pop(), value),
                Op::WithConst(op, constant) => value = op.apply(value, constant),
                Op::WithSlot(op, slot) => value = op.apply(value, slot_of(state, slot).into()),
                Op::Wrap { bits, signed } => value = wrap(value, bits, signed),
                Op::Jump { to } => at = to as usize,
                Op::JumpIf { truth, to } if (value != 0) == truth => at = to as usize,
                Op::JumpIfSlot { slot, value, truth, to } if (slot_of(state, slot) == value) == truth => {
                    at = to as usize
                }
                Op::JumpIf { .. } | Op::JumpIfSlot { .. } => {}
                Op::Call { memo, to } => match self.memos[memo as usize] {
                    (epoch, known) if epoch == self.epoch => value = known,
                    _ => self.stack.push(std::mem::replace(&mut at, to as usize) as i64),
                },
                Op::Return { memo } => {
                    self.memos[memo as usize] = (self.epoch, value);
                    at = self.pop() as usize;
                }
                Op::Fail(fault) => return Err(fault),
                Op::Done => {
                    self.operations = operations;
                    return Ok(value);
                }
            }
        }
    }
}

/// A piece of compiling that is still to be done.
enum Task {
    /// Leave the value in the accumulator.
    Value(ExprId),
    /// The same, without calling the node's own subroutine.
    Body(ExprId),
    /// Jump to the label if the node has this truth, else fall through.
    Branch(ExprId, bool, u32),
    BranchBody(ExprId, bool, u32),
    Emit(Op),
    Place(u32),
}

/// A value of a slot, the place of its arm in the `case`, and that arm's result.
type Arm = (Slot, usize, ExprId);

/// A `case` on the value of one slot.
struct Switch {
    slot: u32,
    /// By value, with only the first arm for each.
    arms: Vec<Arm>,
    otherwise: ExprId,
}

/// The code so far, with jumps to labels.
struct Compiler<'a> {
    exprs: &'a Exprs,
    ops: Vec<Op>,
    labels: Vec<u32>,
    /// The memo and the label of each subroutine.
    shared: FxHashMap<ExprId, (u32, u32)>,
}

impl Compiler<'_> {
    fn find_shared(&mut self, roots: &[ExprId]) -> Vec<ExprId> {
        let nodes = self.exprs.below(roots);
        let mut uses: FxHashMap<ExprId, u32> = FxHashMap::default();
        for id in nodes.iter().flat_map(|&id| self.exprs[id].operands()).chain(roots.iter().copied()) {
            *uses.entry(id).or_default() += 1;
        }
        let mut sizes = FxHashMap::<ExprId, u32>::default();
        let mut shared = Vec::new();
        for id in nodes {
            let mut size = self.exprs[id].operands().fold(1u32, |sum, operand| sum.saturating_add(sizes[&operand]));
            if size > INLINE_SIZE && uses[&id] > 1 {
                let label = self.label();
                self.shared.insert(id, (shared.len() as u32, label));
                shared.push(id);
                size = 1;
            }
            sizes.insert(id, size);
        }
        shared
    }

    fn label(&mut self) -> u32 {
        self.labels.push(0);
        self.labels.len() as u32 - 1
    }

    /// `todo` is a stack, so each expansion is pushed in reverse.
    fn run(&mut self, mut todo: Vec<Task>) {
        while let Some(task) = todo.pop() {
            let mark = todo.len();
            match task {
                Task::Emit(op) => self.ops.push(op),
                Task::Place(label) => self.labels[label as usize] = self.ops.len() as u32,
                Task::Value(id) => match self.shared.get(&id) {
                    Some(&(memo, to)) => self.ops.push(Op::Call { memo, to }),
                    None => self.value(id, &mut todo),
                },
                Task::Body(id) => self.value(id, &mut todo),
                Task::Branch(id, truth, to) if self.shared.contains_key(&id) => {
                    todo.extend([Task::Value(id), Task::Emit(Op::JumpIf { truth, to })])
                }
                Task::Branch(id, truth, to) | Task::BranchBody(id, truth, to) => self.branch(id, truth, to, &mut todo),
            }
            todo[mark..].reverse();
        }
    }

    fn value(&mut self, id: ExprId, out: &mut Vec<Task>) {
        use Task::{Branch, BranchBody, Emit, Place, Value};
        match self.exprs[id] {
            Node::Const(constant) => out.push(Emit(Op::Const(constant))),
            Node::Slot(slot) => out.push(Emit(Op::Slot(slot))),
            Node::Fail(fault) => out.push(Emit(Op::Fail(fault))),
            Node::Element { first, length, index } => out.extend([Value(index), Emit(Op::Element { first, length })]),
            Node::Wrap { value, bits, signed } => out.extend([Value(value), Emit(Op::Wrap { bits, signed })]),
            Node::Binary(op, a, b) => match self.exprs[b] {
                Node::Const(constant) => out.extend([Value(a), Emit(Op::WithConst(op, constant))]),
                Node::Slot(slot) => out.extend([Value(a), Emit(Op::WithSlot(op, slot))]),
                _ => out.extend([Value(a), Emit(Op::Push), Value(b), Emit(Op::Binary(op))]),
            },
            Node::If(condition, then, otherwise) => {
                if let Some(switch) = self.switch(id) {
                    let unmatched = self.label();
                    let end = self.label();
                    self.halve(switch.slot, &switch.arms, unmatched, end, out);
                    return out.extend([Place(unmatched), Value(switch.otherwise), Place(end)]);
                }
                let no = self.label();
                let to = self.label();
                out.extend([Branch(condition, false, no), Value(then), Emit(Op::Jump { to })]);
                out.extend([Place(no), Value(otherwise), Place(to)]);
            }
            Node::All(_) | Node::Any(_) => {
                let no = self.label();
                let to = self.label();
                out.extend([BranchBody(id, false, no), Emit(Op::Const(1)), Emit(Op::Jump { to })]);
                out.extend([Place(no), Emit(Op::Const(0)), Place(to)]);
            }
        }
    }

    /// The chain of choices from `id` on that compare one slot with constants, if it is long.
    fn switch(&self, id: ExprId) -> Option<Switch> {
        let arm = |id: ExprId| {
            let Node::If(condition, then, otherwise) = self.exprs[id] else { return None };
            let Node::Binary(Binary::Eq, left, right) = self.exprs[condition] else { return None };
            let Node::Slot(slot) = self.exprs[left] else { return None };
            Some((slot, Slot::try_from(self.exprs.as_constant(right)?).ok()?, then, otherwise))
        };
        let mut switch = Switch { slot: arm(id)?.0, arms: Vec::new(), otherwise: id };
        while let Some((slot, value, then, otherwise)) = arm(switch.otherwise)
            && slot == switch.slot
            && (switch.otherwise == id || !self.shared.contains_key(&switch.otherwise))
        {
            switch.arms.push((value, switch.arms.len(), then));
            switch.otherwise = otherwise;
        }
        if switch.arms.len() <= LINEAR_ARMS {
            return None;
        }
        switch.arms.order_by_key(|&(value, rank, _)| (value, rank));
        switch.arms.dedup_by_key(|&mut (value, ..)| value);
        Some(switch)
    }

    /// Leaves the value of the arm that the slot matches and goes to `end`, or else goes to `unmatched`.
    fn halve(&mut self, slot: u32, arms: &[Arm], unmatched: u32, end: u32, out: &mut Vec<Task>) {
        use Task::{Emit, Place, Value};
        if let [(value, _, then)] = *arms {
            let test = Op::JumpIfSlot { slot, value, truth: false, to: unmatched };
            return out.extend([Emit(test), Value(then), Emit(Op::Jump { to: end })]);
        }
        let (lower, upper) = arms.split_at(arms.len() / 2);
        let to = self.label();
        let is_lower = Op::WithConst(Binary::Lt, upper[0].0.into());
        out.extend([Op::Slot(slot), is_lower, Op::JumpIf { truth: false, to }].map(Emit));
        self.halve(slot, lower, unmatched, end, out);
        out.push(Place(to));
        self.halve(slot, upper, unmatched, end, out);
    }

    fn branch(&mut self, id: ExprId, truth: bool, to: u32, out: &mut Vec<Task>) {
        let exprs = self.exprs;
        let general = [Task::Value(id), Task::Emit(Op::JumpIf { truth, to })];
        match &exprs[id] {
            node @ (Node::All(operands) | Node::Any(operands)) => {
                // One operand with this truth settles the whole.
                let decisive = matches!(node, Node::Any(_));
                let past = self.label();
                let early = if decisive == truth { to } else { past };
                for (index, &operand) in operands.iter().enumerate() {
                    let is_last = index + 1 == operands.len();
                    out.push(if is_last {
                        Task::Branch(operand, truth, to)
                    } else {
                        Task::Branch(operand, decisive, early)
                    });
                }
                out.push(Task::Place(past));
            }
            &Node::Slot(slot) => out.push(Task::Emit(Op::JumpIfSlot { slot, value: 0, truth: !truth, to })),
            &Node::Binary(op @ (Binary::Eq | Binary::Ne), a, b) => {
                let when_equal = truth == (op == Binary::Eq);
                match (&exprs[a], exprs.as_constant(b).and_then(|value| Slot::try_from(value).ok())) {
                    (&Node::Slot(slot), Some(value)) => {
                        out.push(Task::Emit(Op::JumpIfSlot { slot, value, truth: when_equal, to }))
                    }
                    (_, Some(0)) => out.push(Task::Branch(a, !when_equal, to)),
                    _ => out.extend(general),
                }
            }
            _ => out.extend(general),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{Code, Diagnostic, Span};

    #[test]
    fn a_long_case_takes_its_first_matching_arm() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut exprs = Exprs::default();
            let tested: Vec<(u32, i64)> =
                (0..40).map(|_| (u32::from(random.u8(..25) == 0), random.i64(-20..20))).collect();
            let mut case = exprs.constant(-1);
            for (arm, &(slot, value)) in tested.iter().enumerate().rev() {
                let read = exprs.slot(slot);
                let matches = exprs.with_constant(Binary::Eq, read, value);
                let result = exprs.constant(arm as i64);
                case = exprs.choose(matches, result, case);
            }
            let mut code = Bytecode::new(&exprs, &[case]);
            for state in (-22..22).map(|value| [value, 3]) {
                let first = tested.iter().position(|&(slot, value)| i64::from(state[slot as usize]) == value);
                assert_eq!(code.eval(0, &state), Ok(first.map_or(-1, |arm| arm as i64)), "seed {seed}");
            }
        }
    }

    /// Each expression is built beside its value, which is `None` where it fails.
    #[test]
    fn bytecode_agrees_with_direct_evaluation() {
        use Binary::*;
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let state: Vec<Slot> = (0..4).map(|_| random.i32(-1..3)).collect();
            let mut exprs = Exprs::default();
            let mut made = vec![(exprs.fail(Diagnostic::error(Code::Range, Span::default(), "")), None)];
            made.extend((0..5).map(|slot| (exprs.slot(slot), Some(i64::from(slot_of(&state, slot))))));
            made.extend((0..3).map(|value| (exprs.constant(value), Some(value))));
            for _ in 0..60 {
                let [(a, x), (b, y), (c, z)] = [(); 3].map(|_| made[random.usize(..made.len())]);
                let truth = |value: i64| i64::from(value != 0);
                let op = [Add, Sub, Mul, Div, Rem, Eq, Ne, Lt, Le, BitXor][random.usize(..10)];
                made.push(match random.u8(..8) {
                    0 => (exprs.choose(a, b, c), x.and_then(|x| if x != 0 { y } else { z })),
                    1 => (exprs.all([a, b]), x.and_then(|x| if x == 0 { Some(0) } else { y.map(truth) })),
                    2 => (exprs.any([a, b]), x.and_then(|x| if x != 0 { Some(1) } else { y.map(truth) })),
                    3 => (exprs.not(a), x.map(|x| 1 - truth(x))),
                    4 => (exprs.wrap(a, 2, false), x.map(|x| x & 3)),
                    5 => (
                        exprs.element(1, 2, a),
                        x.map(|x| if x == 0 || x == 1 { state[1 + x as usize].into() } else { 0 }),
                    ),
                    _ => (exprs.binary(op, a, b), x.zip(y).map(|(x, y)| op.apply(x, y))),
                });
            }
            let roots: Vec<ExprId> = made.iter().map(|(id, _)| *id).collect();
            let mut code = Bytecode::new(&exprs, &roots);
            let _ = code.eval(roots.len() - 1, &[7, 7, 7]);
            let _ = code.eval(0, &state);
            for (index, (_, expected)) in made.iter().enumerate() {
                assert_eq!(code.eval_again(index, &state).ok(), *expected, "seed {seed}, expression {index}");
            }
        }
    }

    #[test]
    fn a_deep_and_much_shared_expression_stays_small() {
        let mut exprs = Exprs::default();
        let mut sum = exprs.slot(0);
        for _ in 0..50_000 {
            let double = exprs.binary(Binary::Add, sum, sum);
            sum = exprs.binary(Binary::Sub, double, sum);
        }
        assert_eq!(Bytecode::new(&exprs, &[sum]).eval(0, &[5]), Ok(5));
    }
}
