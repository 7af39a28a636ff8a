//! The fast paths that read the commonest collections directly.

use clj_analyzer::ir::{ArrayAccess, Intrinsic, Type};
use clj_runtime::heap::Kind;
use clj_runtime::support::layout;
use clj_runtime::value::word::NIL;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::intrinsic::{SlowPath, boolean};
use super::{Translator, Typed};

/// What to do with an object of one kind. It gives a word, or leaves for the block it is passed.
type Case<'c, T> = (Kind, &'c dyn Fn(&mut T, Block) -> Value);

impl Translator<'_> {
    /// Gives an owned result. The operands are left to the caller to release.
    pub(super) fn on_collection(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Typed],
        path: &mut SlowPath,
    ) -> Typed {
        let (coll, object) = (args[0], args[0].value);
        let borrowed = match intrinsic {
            Intrinsic::IsReduced => return self.is_of_kind(coll, Kind::Reduced),
            Intrinsic::OnArray(ArrayAccess::Length, _) => {
                return Typed { value: self.length(object), ty: Type::Long };
            }
            Intrinsic::OnArray(ArrayAccess::Load, Some(element)) => {
                return self.load_element(element, args, path);
            }
            Intrinsic::OnArray(ArrayAccess::Store, Some(element)) => {
                return self.store_element(element, args, path);
            }
            Intrinsic::Deref => self.volatile_contents(coll, path).value,
            Intrinsic::Count => {
                let length = |this: &mut Self, _| this.length(object);
                let count = |this: &mut Self, _| this.load(I64, object, layout::VECTOR_COUNT);
                let value = self.by_kind(
                    coll,
                    &[(Kind::Slab, &length), (Kind::Tuple, &length), (Kind::Vector, &count)],
                    path,
                );
                return Typed { value, ty: Type::Long };
            }
            Intrinsic::IsChunked => {
                let (yes, no) = (|this: &mut Self, _| this.long(1), |this: &mut Self, _| this.long(0));
                let flag = self.by_kind(
                    coll,
                    &[(Kind::Cons, &no), (Kind::ChunkedCons, &yes), (Kind::List, &no)],
                    path,
                );
                return boolean(self.ins().ireduce(I8, flag));
            }
            Intrinsic::Nth => {
                let index = self.as_long(args[1], path);
                let of_tuple = |this: &mut Self, slow| this.item(object, layout::TUPLE, index, slow);
                let of_slab = |this: &mut Self, slow| this.item(object, layout::SLAB, index, slow);
                let of_vector = |this: &mut Self, slow| this.vector_item(object, index, slow);
                match self.literal(index) {
                    Some(_) => self.by_kind(coll, &[(Kind::Tuple, &of_tuple)], path),
                    None => self.by_kind(
                        coll,
                        &[(Kind::Slab, &of_slab), (Kind::Tuple, &of_tuple), (Kind::Vector, &of_vector)],
                        path,
                    ),
                }
            }
            Intrinsic::Get => {
                let missing = args.get(2).map_or_else(|| self.word(NIL), |default| default.value);
                self.by_kind(
                    coll,
                    &[(Kind::ArrayMap, &|this, _| this.search(object, args[1].value, missing))],
                    path,
                )
            }
            Intrinsic::AsMap => {
                self.by_kind(coll, &[(Kind::ArrayMap, &|_, _| object), (Kind::Record, &|_, _| object)], path)
            }
            Intrinsic::First => {
                let of_cons = |this: &mut Self, _| this.load(I64, object, layout::CONS_FIRST);
                let of_chunked = |this: &mut Self, _| {
                    let (chunk, index) = (
                        this.load(I64, object, layout::CHUNKED_CHUNK),
                        this.load(I64, object, layout::CHUNKED_INDEX),
                    );
                    this.item_unchecked(chunk, layout::SLAB, index)
                };
                self.by_kind(coll, &[(Kind::Cons, &of_cons), (Kind::ChunkedCons, &of_chunked)], path)
            }
            other => unreachable!("{other:?} is no operation on collections"),
        };
        let result = Typed { value: borrowed, ty: Type::Any };
        self.retain(result);
        result
    }

    fn is_of_kind(&mut self, word: Typed, kind: Kind) -> Typed {
        let (done, no) = (self.new_block(), self.flag(false));
        let tag = self.ins().band_imm_s(word.value, clj_runtime::value::word::POINTER_MASK as i64);
        let object = self.new_block();
        self.ins().brif(tag, done, &[no.into()], object, &[]);
        self.builder.switch_to_block(object);
        let is_of_kind = self.has_kind(word.value, kind);
        self.jump(done, &[is_of_kind]);
        self.builder.switch_to_block(done);
        boolean(self.builder.append_block_param(done, I8))
    }

    /// Tries each case in turn. Any other value goes to the builtin.
    fn by_kind(&mut self, word: Typed, cases: &[Case<Self>], path: &mut SlowPath) -> Value {
        let (slow, done) = (self.slow(path), self.new_block());
        self.require_object(word, slow);
        let kind = self.load(I16, word.value, layout::KIND);
        for (index, (expected, case)) in cases.iter().enumerate() {
            let otherwise = if index + 1 == cases.len() { slow } else { self.new_block() };
            let matches = self.ins().icmp_imm_s(IntCC::Equal, kind, *expected as i64);
            self.require(matches, otherwise);
            let result = case(self, slow);
            self.jump(done, &[result]);
            self.builder.switch_to_block(if otherwise == slow { done } else { otherwise });
        }
        self.builder.append_block_param(done, I64)
    }

    pub(super) fn length(&mut self, object: Value) -> Value {
        self.ins().uload32(MemFlagsData::trusted(), object, layout::LENGTH as i32)
    }

    pub(super) fn require_below(&mut self, index: Value, length: Value, otherwise: Block) {
        let is_within = self.ins().icmp(IntCC::UnsignedLessThan, index, length);
        self.require(is_within, otherwise);
    }

    fn item(
        &mut self,
        object: Value,
        container: layout::Container,
        index: Value,
        out_of_range: Block,
    ) -> Value {
        let length = self.length(object);
        self.require_below(index, length, out_of_range);
        self.item_unchecked(object, container, index)
    }

    fn item_unchecked(&mut self, object: Value, container: layout::Container, index: Value) -> Value {
        let offset = self.ins().imul_imm_s(index, layout::WORD as i64);
        let address = self.ins().iadd(object, offset);
        self.load(I64, address, container.items)
    }

    /// Descends the trie. The tail is taken as a trie of no levels.
    fn vector_item(&mut self, vector: Value, index: Value, out_of_range: Block) -> Value {
        const BITS: i64 = layout::VECTOR_WIDTH.ilog2() as i64;
        const MASK: i64 = layout::VECTOR_WIDTH as i64 - 1;
        let count = self.load(I64, vector, layout::VECTOR_COUNT);
        self.require_below(index, count, out_of_range);
        let last = self.ins().iadd_imm_s(count, -1);
        let apart = self.ins().bxor(last, index);
        let in_trie = self.ins().ushr_imm_u(apart, BITS);
        let (root, tail) =
            (self.load(I64, vector, layout::VECTOR_ROOT), self.load(I64, vector, layout::VECTOR_TAIL));
        let levels = self.load(I32, vector, layout::VECTOR_SHIFT);
        let (branch, leaf) = (self.new_block(), self.new_block());
        self.ins().brif(in_trie, branch, &[root.into(), levels.into()], leaf, &[tail.into()]);
        self.builder.switch_to_block(branch);
        let (node, shift) =
            (self.builder.append_block_param(branch, I64), self.builder.append_block_param(branch, I32));
        let digits = self.ins().ushr(index, shift);
        let digit = self.ins().band_imm_s(digits, MASK);
        let (child, lower) =
            (self.item_unchecked(node, layout::SLAB, digit), self.ins().iadd_imm_s(shift, -BITS));
        self.ins().brif(lower, branch, &[child.into(), lower.into()], leaf, &[child.into()]);
        self.builder.switch_to_block(leaf);
        let (items, digit) = (self.builder.append_block_param(leaf, I64), self.ins().band_imm_s(index, MASK));
        self.item_unchecked(items, layout::SLAB, digit)
    }

    /// The value under `key` in an array map, where `key` equals only itself.
    fn search(&mut self, map: Value, key: Value, missing: Value) -> Value {
        let [probe, compare, advance, done] = [(); 4].map(|()| self.new_block());
        let (length, zero) = (self.length(map), self.long(0));
        self.jump(probe, &[zero]);
        self.builder.switch_to_block(probe);
        let index = self.builder.append_block_param(probe, I64);
        let has_more = self.ins().icmp(IntCC::UnsignedLessThan, index, length);
        self.ins().brif(has_more, compare, &[], done, &[missing.into()]);
        self.builder.switch_to_block(compare);
        let candidate = self.item_unchecked(map, layout::ARRAY_MAP, index);
        let differs = self.ins().icmp(IntCC::NotEqual, candidate, key);
        self.forbid(differs, advance);
        let beside = self.ins().iadd_imm_s(index, 1);
        let value = self.item_unchecked(map, layout::ARRAY_MAP, beside);
        self.jump(done, &[value]);
        self.builder.switch_to_block(advance);
        let next = self.ins().iadd_imm_s(index, 2);
        self.jump(probe, &[next]);
        self.builder.switch_to_block(done);
        self.builder.append_block_param(done, I64)
    }
}
