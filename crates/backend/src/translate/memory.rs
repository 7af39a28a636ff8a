//! Counting references, and building objects from the thread's free lists.

use clj_analyzer::ir::{Collection, Instruction, SlotId, Type};
use clj_runtime::heap::Kind;
use clj_runtime::support::Helper;
use clj_runtime::support::layout::{self, Container};
use clj_runtime::value::word::NIL;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};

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
            this.call(Target::Helper(Helper::RetainShared), &[word.value], I64);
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

    /// A root that was replaced is freed once no stack mentions it, so this frame does from now on.
    pub(super) fn borrow_root(&mut self, slot: SlotId) -> Value {
        let (again, absent) = (self.new_block(), self.cold_block());
        self.jump(again, &[]);
        self.builder.switch_to_block(absent);
        let var = self.address(Target::Slot(slot));
        self.attend(var);
        self.jump(again, &[]);
        self.builder.switch_to_block(again);
        let var = self.address(Target::Slot(slot));
        let lent = |this: &mut Self, not_lent| {
            let root = this.load(I64, var, layout::VAR_LOAN);
            this.require(root, not_lent);
            root
        };
        let root = self.usually(lent, |this| {
            let keeper = this.load(I64, var, layout::VAR_KEEPER);
            let is_other = this.builder.ins().icmp(IntCC::NotEqual, keeper, this.context);
            let own = this.cold_block();
            this.branch(is_other, absent, own);
            this.builder.switch_to_block(own);
            this.load(I64, var, layout::VAR_KEPT_ROOT)
        });
        let word = self.frame_word();
        self.ins().stack_store(I64, root, word, 0);
        root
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
            let index = this.long(index as i64);
            this.call(Target::Helper(Helper::TakeCapture), &[closure, index], I64)
        })
    }

    fn allocate(&mut self, words: usize) -> Value {
        let afresh = |this: &mut Self| {
            let words = this.long(words as i64);
            this.call(Target::Helper(Helper::Allocate), &[words], I64)
        };
        let Some(head) = layout::free_list(words).filter(|_| !self.is_compact) else { return afresh(self) };
        let from_list = |this: &mut Self, empty| {
            let block = this.load(I64, this.context, head);
            this.require(block, empty);
            let next = this.load(I64, block, 0);
            this.store(next, this.context, head);
            block
        };
        self.usually(from_list, afresh)
    }

    /// Frees `object` but not its fields, so that the next allocation of its size takes it again. It leaves for `otherwise`
    /// unless it is of this kind and size, with one reference and no mark.
    pub(super) fn recycle(&mut self, object: Value, kind: Kind, words: usize, otherwise: Block) {
        let header = self.load(I64, object, 0);
        let expected = self.word(layout::header(kind, words));
        let is_plain = self.ins().icmp(IntCC::Equal, header, expected);
        self.require(is_plain, otherwise);
        let budget = self.load(I64, self.context, layout::FREE_BUDGET);
        let left = self.ins().iadd_imm_s(budget, -(words as i64));
        let is_allowed = self.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, left, 0);
        self.require(is_allowed, otherwise);
        self.store(left, self.context, layout::FREE_BUDGET);
        let head = layout::free_list(words).expect("a small struct has a list");
        let next = self.load(I64, self.context, head);
        self.store(next, object, 0);
        self.store(object, self.context, head);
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
