//! Range analysis: bounds each long, so that arithmetic which cannot overflow is not checked, and a
//! long that must fit a fixnum is boxed with no test.
//!
//! A local has one range, from its definition. A branch on a comparison narrows that for the blocks
//! which only it leads to. Ranges start empty and grow until nothing changes.

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};

use crate::ir::*;

/// Inclusive bounds, wide enough for the exact product of two longs. It is empty if they cross.
#[derive(Clone, Copy, PartialEq)]
struct Range {
    low: i128,
    high: i128,
}

impl Range {
    const EMPTY: Range = Range { low: i64::MAX as i128, high: i64::MIN as i128 };
    const INT: Range = Range::signed(32);
    const FIXNUM: Range = Range::signed(63);
    const LONG: Range = Range::signed(64);

    const fn signed(bits: u32) -> Range {
        Range { low: -(1 << (bits - 1)), high: (1 << (bits - 1)) - 1 }
    }

    fn around<const N: usize>(values: [i128; N]) -> Range {
        values.map(|value| Range { low: value, high: value }).into_iter().fold(Range::EMPTY, Range::join)
    }

    fn is_empty(self) -> bool {
        self.low > self.high
    }

    fn is_within(self, other: Range) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    fn join(self, other: Range) -> Range {
        match (self.is_empty(), other.is_empty()) {
            (_, true) => self,
            (true, _) => other,
            _ => Range { low: self.low.min(other.low), high: self.high.max(other.high) },
        }
    }

    fn meet(self, other: Range) -> Range {
        Range { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    /// The join, with each bound that moved taken to the next of a few landmarks, so that loops settle.
    fn widen(self, other: Range) -> Range {
        let joined = self.join(other);
        if self.is_empty() {
            return joined;
        }
        let landmarks = [Range { low: 0, high: 0 }, Range::signed(33), Range::FIXNUM, Range::LONG];
        let low = landmarks.iter().map(|mark| mark.low).find(|&low| low <= joined.low);
        let high = landmarks.iter().map(|mark| mark.high).find(|&high| high >= joined.high);
        Range {
            low: low.filter(|_| joined.low < self.low).unwrap_or(joined.low),
            high: high.filter(|_| joined.high > self.high).unwrap_or(joined.high),
        }
    }

    /// The range of the mathematical result.
    fn exact(op: Arithmetic, a: Range, b: Range) -> Range {
        match op {
            Arithmetic::Add => Range { low: a.low + b.low, high: a.high + b.high },
            Arithmetic::Subtract => Range { low: a.low - b.high, high: a.high - b.low },
            Arithmetic::Multiply => {
                Range::around([a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high])
            }
        }
    }

    fn of_operation(intrinsic: Intrinsic, a: Range, b: Range) -> Range {
        use Intrinsic::*;
        let unless_it_wraps = |exact: Range| if exact.is_within(Range::LONG) { exact } else { Range::LONG };
        let shift = (b.low == b.high).then_some(b.low & 63);
        match (intrinsic, shift) {
            _ if a.is_empty() || b.is_empty() => Range::EMPTY,
            (Checked(op), _) => Range::exact(op, a, b).meet(Range::LONG),
            (Wrapping(op), _) => unless_it_wraps(Range::exact(op, a, b)),
            (Quotient, _) if b.low > 0 => Range::around([a.low / b.low, a.high / b.low, 0]),
            (Remainder, _) if b.low > 0 => {
                Range::around([a.low, a.high, 0]).meet(Range { low: 1 - b.high, high: b.high - 1 })
            }
            (Modulus, _) if b.low > 0 => Range { low: 0, high: b.high - 1 },
            (Minimum, _) => Range { low: a.low.min(b.low), high: a.high.min(b.high) },
            (Maximum, _) => Range { low: a.low.max(b.low), high: a.high.max(b.high) },
            (Bits(Bitwise::And), _) if b.low >= 0 => Range { low: 0, high: b.high },
            (Bits(Bitwise::And), _) if a.low >= 0 => Range { low: 0, high: a.high },
            (Bits(Bitwise::And | Bitwise::Or | Bitwise::Xor), _) => {
                let both = a.join(b);
                Range::signed(129 - both.high.max(!both.low).leading_zeros())
            }
            (Bits(Bitwise::ShiftLeft), Some(n)) => {
                unless_it_wraps(Range { low: a.low << n, high: a.high << n })
            }
            (Bits(Bitwise::ShiftRight), Some(n)) => Range { low: a.low >> n, high: a.high >> n },
            (Bits(Bitwise::UnsignedShiftRight), Some(n @ 1..)) => {
                Range { low: 0, high: i128::from(u64::MAX >> n) }
            }
            _ => Range::LONG,
        }
    }
}

/// What branches have shown of some locals. Each edge keeps a copy, which shares most of it.
type Narrowings = im::OrdMap<Local, Range>;

struct Analysis {
    ranges: IndexVec<Local, Range>,
    narrowed: Narrowings,
}

/// Unchecks the arithmetic that cannot overflow, and returns the longs that always fit a fixnum.
pub(super) fn remove_overflow_checks(graph: &mut Graph, order: &[BlockId]) -> FixedBitSet {
    let mut analysis =
        Analysis { ranges: index_vec![Range::EMPTY; graph.types.len()], narrowed: Narrowings::new() };
    let mut safe = FixedBitSet::with_capacity(graph.types.len());
    while analysis.sweep(graph, order, &mut safe) {}
    for instruction in graph.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
        if let Op::Intrinsic(call) = &mut instruction.op
            && let (Intrinsic::Checked(op), true) = (call.intrinsic, safe[instruction.result.index()])
        {
            call.intrinsic = Intrinsic::Wrapping(op);
        }
    }
    let fits = |&(local, range): &(Local, &Range)| {
        graph.types[local] == Type::Long && range.is_within(Range::FIXNUM)
    };
    analysis.ranges.iter_enumerated().filter(fits).map(|(local, _)| local.index()).collect()
}

/// The operation and its operands, if it is inline and on two longs.
fn on_longs(graph: &Graph, instruction: &Instruction) -> Option<(Intrinsic, [Local; 2])> {
    let intrinsic = instruction.op.unguarded_intrinsic()?;
    let operands = <[Local; 2]>::try_from(&instruction.args[..]).ok()?;
    operands.iter().all(|&operand| graph.types[operand] == Type::Long).then_some((intrinsic, operands))
}

impl Analysis {
    fn range(&self, local: Local) -> Range {
        self.narrowed.get(&local).copied().unwrap_or(self.ranges[local])
    }

    /// Goes through the graph once, noting the arithmetic that is `safe`. Says whether a loop's range grew.
    fn sweep(&mut self, graph: &Graph, order: &[BlockId], safe: &mut FixedBitSet) -> bool {
        let mut arrivals: IndexVec<BlockId, Option<Narrowings>> = index_vec![None; graph.blocks.len()];
        let (mut passed, mut grew) = (FixedBitSet::with_capacity(graph.blocks.len()), false);
        for &id in order {
            let block = &graph.blocks[id];
            passed.insert(id.index());
            self.narrowed = arrivals[id].take().unwrap_or_default();
            for instruction in &block.instructions {
                self.ranges[instruction.result] = self.range_of(graph, instruction);
                if let Some((Intrinsic::Checked(op), [a, b])) = on_longs(graph, instruction) {
                    let exact = Range::exact(op, self.range(a), self.range(b));
                    safe.set(instruction.result.index(), exact.is_within(Range::LONG));
                }
            }
            if let Exit::Jump(target, args) = &block.exit {
                let is_back_edge = passed[target.index()];
                for (&arg, &parameter) in args.iter().zip(&graph.blocks[*target].parameters) {
                    let (old, arriving) = (self.ranges[parameter], self.range(arg));
                    self.ranges[parameter] =
                        if is_back_edge { old.widen(arriving) } else { old.join(arriving) };
                    grew |=
                        is_back_edge && self.ranges[parameter] != old && graph.types[parameter] == Type::Long;
                }
            }
            for (index, &target) in block.exit.targets().iter().enumerate() {
                let shown = self.narrowed_by_branch(graph, block, index == 0);
                super::keep_common(arrivals[target].get_or_insert_with(|| shown.clone()), &shown);
            }
            block.live_handler().into_iter().for_each(|handler| arrivals[handler] = Some(Narrowings::new()));
        }
        grew
    }

    fn range_of(&self, graph: &Graph, instruction: &Instruction) -> Range {
        match instruction.op {
            Op::Literal(Literal::Long(n)) => Range::around([n.into()]),
            Op::Unbox { is_immediate: true, .. } => Range::FIXNUM,
            Op::Widen => Range::INT,
            Op::Intrinsic(IntrinsicCall {
                intrinsic: Intrinsic::OnArray(ArrayAccess::Length, _), ..
            }) => Range { low: 0, ..Range::INT },
            _ => on_longs(graph, instruction).map_or(Range::LONG, |(intrinsic, [a, b])| {
                Range::of_operation(intrinsic, self.range(a), self.range(b))
            }),
        }
    }

    /// What is known on leaving `block`, whose branch, if it has one, found its test to be `outcome`.
    fn narrowed_by_branch(&self, graph: &Graph, block: &Block, outcome: bool) -> Narrowings {
        use Comparison::*;
        let mut narrowed = self.narrowed.clone();
        let test = block
            .instructions
            .last()
            .filter(|test| block.branches_on(test))
            .and_then(|test| on_longs(graph, test));
        let Some((Intrinsic::Compare(comparison), [a, b])) = test else { return narrowed };
        let (lesser, greater, gap) = match (comparison, outcome) {
            (Less, true) | (GreaterOrEqual, false) => (a, b, 1),
            (LessOrEqual, true) | (Greater, false) => (a, b, 0),
            (Greater, true) | (LessOrEqual, false) => (b, a, 1),
            (GreaterOrEqual, true) | (Less, false) => (b, a, 0),
            (Equal, _) => return narrowed,
        };
        let (below, above) = (self.range(lesser), self.range(greater));
        narrowed.insert(lesser, Range { high: below.high.min(above.high - gap), ..below });
        narrowed.insert(greater, Range { low: above.low.max(below.low + gap), ..above });
        narrowed
    }
}
