//! Counting references, and building objects from the thread's free lists.

use clj_analyzer::ir::{Collection, Instruction, SlotId, Type};
use clj_runtime::heap::Kind;
use clj_runtime::support::Helper;
use clj_runtime::support::layout::{self, Container};
use clj_runtime::value::word::NIL;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, MemFlagsData, Value};

use super::{Translator, Typed};
use crate::artifact::Target;

impl<'a> Translator<'a> {
    /// Adds `step` to a plain count above `floor`, and leaves the last or a shared reference to `otherwise`.
    fn count(&mut self, word: Typed, floor: i64, step: i64, otherwise: impl FnOnce(&mut Self)) {
        if !word.ty.is_counted() {
            return;
        }
        if self.is_compact {
            self.call(
                Target::Helper(if step > 0 { Helper::Retain } else { Helper::Release }),
                &[word.value],
                I64,
            );
            return;
        }
        let (other, done) = (self.cold_block(), self.new_block());
        self.require_object(word, done);
        // Keywords and constants are immortal, and too common for the cold block.
        let count = self.load(I32, word.value, layout::COUNT);
        self.require(count, done);
        let is_above = self.ins().icmp_imm_s(IntCC::SignedGreaterThan, count, floor);
        self.require(is_above, other);
        let changed = self.ins().iadd_imm_s(count, step);
        self.store(changed, word.value, layout::COUNT);
        self.jump(done, &[]);
        self.builder.switch_to_block(other);
        otherwise(self);
        self.jump(done, &[]);
        self.builder.switch_to_block(done);
    }

    pub(super) fn retain(&mut self, word: Typed) {
        self.count(word, 0, 1, |this| {
            let one = this.ins().iconst(I32, 1);
            this.ins().atomic_rmw(I32, MemFlagsData::trusted(), AtomicRmwOp::Sub, word.value, one);
        });
    }

    pub(super) fn release(&mut self, word: Typed) {
        self.count(word, 1, -1, |this| {
            this.call(Target::Helper(Helper::ReleaseLastOrShared), &[word.value], I64);
        });
    }

    pub(super) fn read_root(&mut self, slot: SlotId) -> Value {
        let var = self.address(Target::Slot(slot));
        let by_helper = |this: &mut Self| this.call(Target::Helper(Helper::ReadRoot), &[var], I64);
        if self.is_compact {
            return by_helper(self);
        }
        let unlocked = |this: &mut Self, shared| {
            let state = this.load(I8, var, layout::VAR_ROOT_STATE);
            this.forbid(state, shared);
            let value = this.load(I64, var, layout::VAR_ROOT);
            this.retain(Typed { value, ty: Type::Any });
            value
        };
        self.usually(unlocked, by_helper)
    }

    pub(super) fn take_capture(&mut self, closure: Value, index: usize) -> Value {
        let (offset, nil) = (layout::CLOSURE.item(index), self.word(NIL));
        let plainly = |this: &mut Self, shared| {
            let count = this.load(I32, closure, layout::COUNT);
            let is_plain = this.ins().icmp_imm_s(IntCC::SignedGreaterThan, count, 0);
            this.require(is_plain, shared);
            let capture = this.load(I64, closure, offset);
            this.store(nil, closure, offset);
            capture
        };
        self.usually(plainly, |this| {
            let address = this.ins().iadd_imm_s(closure, offset as i64);
            this.ins().atomic_rmw(I64, MemFlagsData::trusted(), AtomicRmwOp::Xchg, address, nil)
        })
    }

    fn allocate(&mut self, words: usize) -> Value {
        let afresh = |this: &mut Self| {
            let words = this.long(words as i64);
            this.call(Target::Helper(Helper::Allocate), &[words], I64)
        };
        let Some(head) = layout::free_list(words).filter(|_| !self.is_compact) else { return afresh(self) };
        let recycle = |this: &mut Self, empty| {
            let block = this.load(I64, this.context, head);
            this.require(block, empty);
            let next = this.load(I64, block, 0);
            this.store(next, this.context, head);
            block
        };
        self.usually(recycle, afresh)
    }

    fn object_of(&mut self, words: &[Value]) -> Value {
        let object = self.allocate(words.len());
        for (index, &word) in words.iter().enumerate() {
            self.store(word, object, index * layout::WORD);
        }
        object
    }

    /// A new object with no items, which takes over `fields`.
    pub(super) fn build_struct(&mut self, kind: Kind, fields: &[Value]) -> Value {
        let header = self.word(layout::header(kind, 1 + fields.len()));
        self.object_of(&[&[header], fields].concat())
    }

    /// A new object that takes over `contents`: the words of its struct, then its items.
    pub(super) fn build(&mut self, container: Container, contents: &[Value]) -> Value {
        let preamble =
            container.preamble(contents.len() - container.struct_words()).map(|bits| self.word(bits));
        self.object_of(&[&preamble, contents].concat())
    }

    pub(super) fn make(
        &mut self,
        collection: Collection,
        items: &[Value],
        instruction: &'a Instruction,
    ) -> Value {
        let container = match collection {
            Collection::Vector if items.len() <= layout::VECTOR_WIDTH => Some(layout::TUPLE),
            Collection::ArrayMap => Some(layout::ARRAY_MAP),
            _ => None,
        };
        if let Some(container) = container {
            let no_meta = self.word(NIL);
            return self.build(container, &[&[no_meta], items].concat());
        }
        let (which, [array, count]) = (self.long(collection as i64), self.spill(items));
        let result = self.call(Target::Helper(Helper::Make), &[which, array, count], I64);
        if instruction.op.can_throw() { self.unless_thrown(result, instruction) } else { result }
    }
}
