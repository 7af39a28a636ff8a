//! The fast paths that make seqs and step along them.

use clj_analyzer::ir::{Intrinsic, Shape, Type};
use clj_runtime::heap::Kind;
use clj_runtime::support::layout::{self, Stretch};
use clj_runtime::value::word::NIL;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::intrinsic::SlowPath;
use super::{Translator, Typed};

impl Translator<'_> {
    fn require_among(&mut self, object: Value, [first, last]: Stretch, otherwise: Block) {
        let kind = self.ins().uload16(I32, MemFlagsData::trusted(), object, layout::KIND as i32);
        let place = self.ins().iadd_imm_s(kind, -(first as i64));
        let is_such =
            self.ins().icmp_imm_s(IntCC::UnsignedLessThanOrEqual, place, last as i64 - first as i64);
        self.require(is_such, otherwise);
    }

    /// What `of_link` gives for an object of one of the `links`, or `of_run` for an index into a run.
    fn link_or_run(
        &mut self,
        (seq, links): (Typed, Stretch),
        path: &mut SlowPath,
        of_link: impl FnOnce(&mut Self, &mut SlowPath) -> Value,
        of_run: impl FnOnce(&mut Self, &mut SlowPath, [Value; 2]) -> Value,
    ) -> Value {
        let (slow, other, done) = (self.slow(path), self.new_block(), self.new_block());
        self.require_object(seq, slow);
        self.require_among(seq.value, links, other);
        let result = of_link(self, path);
        self.jump(done, &[result]);
        self.builder.switch_to_block(other);
        self.require_among(seq.value, layout::RUN_SEQS, slow);
        let position = [layout::RUN, layout::RUN_INDEX].map(|offset| self.load(I64, seq.value, offset));
        let result = of_run(self, path, position);
        self.jump(done, &[result]);
        self.builder.switch_to_block(done);
        self.builder.append_block_param(done, I64)
    }

    /// The `first` of a seq, borrowed.
    pub(super) fn first_item(&mut self, seq: Typed, path: &mut SlowPath) -> Value {
        let of_run = |this: &mut Self, _: &mut SlowPath, [run, index]: [Value; 2]| {
            let is_tuple = this.has_kind(run, Kind::Tuple);
            let is_tuple = this.ins().uextend(I64, is_tuple);
            let skipped = this.ins().imul_imm_s(is_tuple, layout::TUPLE.struct_words() as i64);
            let place = this.ins().iadd(index, skipped);
            this.item_unchecked(run, layout::SLAB, place)
        };
        self.link_or_run(
            (seq, layout::LINKS),
            path,
            |this, _| this.load(I64, seq.value, layout::LINK_FIRST),
            of_run,
        )
    }

    /// `next` or `rest`. A seq that `is_moved` is taken over, and moves along in place if it can.
    pub(super) fn step(&mut self, step: Intrinsic, seq: Typed, is_moved: bool, path: &mut SlowPath) -> Value {
        let of_link = |this: &mut Self, path: &mut SlowPath| {
            let more = Typed { value: this.load(I64, seq.value, layout::LINK_MORE), ty: Type::Any };
            if step == Intrinsic::Rest {
                let slow = this.slow(path);
                this.require_object(more, slow);
            }
            let done = this.new_block();
            if is_moved && step == Intrinsic::Rest {
                let (held, first) = (this.new_block(), this.load(I64, seq.value, layout::LINK_FIRST));
                this.recycle(seq.value, Kind::Cons, layout::CONS_WORDS, held);
                this.release(Typed { value: first, ty: Type::Any });
                this.jump(done, &[]);
                this.builder.switch_to_block(held);
            }
            this.retain(more);
            if is_moved {
                this.release(Typed { ty: Type::Object(Shape::Other), ..seq });
            }
            this.jump(done, &[]);
            this.builder.switch_to_block(done);
            more.value
        };
        let of_run = |this: &mut Self, path: &mut SlowPath, [run, index]: [Value; 2]| {
            let (is_ours, slow) = (this.flag(is_moved), this.slow(path));
            this.require(is_ours, slow);
            this.require_one_reference(seq.value, path);
            let (next, length) = (this.ins().iadd_imm_s(index, 1), this.length(run));
            this.require_below(next, length, slow);
            this.store(next, seq.value, layout::RUN_INDEX);
            let unknown = this.word(0);
            this.store(unknown, seq.value, layout::RUN_HASHES);
            seq.value
        };
        // What follows a cons may be lazy, and `next` must realise it.
        let links = if step == Intrinsic::Rest { layout::LINKS } else { [Kind::List; 2] };
        self.link_or_run((seq, links), path, of_link, of_run)
    }

    /// The `seq` of `nil` or of a seq with items, which is itself. It is taken over if it `is_moved`.
    pub(super) fn already_seq(&mut self, coll: Typed, is_moved: bool, path: &mut SlowPath) -> Value {
        let (done, slow, is_nil) = (self.new_block(), self.slow(path), self.is_word(coll.value, NIL));
        self.forbid(is_nil, done);
        self.require_object(coll, slow);
        self.require_among(coll.value, layout::NONEMPTY_SEQS, slow);
        if !is_moved {
            self.retain(Typed { ty: Type::Object(Shape::Other), ..coll });
        }
        self.jump(done, &[]);
        self.builder.switch_to_block(done);
        coll.value
    }

    /// Takes over the operands that are `moved`.
    pub(super) fn cons(&mut self, args: &[Typed], moved: u8, path: &mut SlowPath) -> Value {
        if self.newest_lazy_seq != Some(args[1].value) {
            let slow = self.slow(path);
            self.require_object(args[1], slow);
            self.require_among(args[1].value, layout::SEQS, slow);
        }
        let [first, more] = [0, 1].map(|index| self.owned(args[index], moved >> index & 1 == 1).value);
        let no_hashes = self.word(0);
        self.build_struct(Kind::Cons, &[first, more, no_hashes])
    }

    /// Takes over the thunk if it `is_moved`.
    pub(super) fn lazy_seq(&mut self, thunk: Typed, is_moved: bool) -> Value {
        let (thunk, zero) = (self.owned(thunk, is_moved).value, self.word(0));
        let lazy = self.build_struct(Kind::LazySeq, &[&[thunk][..], &[zero; layout::LAZY_ZEROS]].concat());
        *self.newest_lazy_seq.insert(lazy)
    }
}
