//! The fast paths that read the commonest collections directly.

use crate::artifact::Target;
use clj_analyzer::ir::{ArrayAccess, Intrinsic, Kinds, Small, Type};
use clj_runtime::heap::Kind;
use clj_runtime::support::{Helper, layout};
use clj_runtime::value::word::{CHAR, INT, NIL};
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
            Intrinsic::IsReduced => {
                return self.test_of_object(coll, |this| this.has_kind(object, Kind::Reduced));
            }
            Intrinsic::OnArray(ArrayAccess::Length, _) => {
                return Typed { value: self.length(object), ty: Type::Long };
            }
            Intrinsic::OnArray(access, Some(element)) => return self.on_element(access, element, args, path),
            Intrinsic::OnArray(_, None) => self.object_element(args, path),
            Intrinsic::StringLength => {
                let units = self.by_kind(coll, &[(Kind::Str, &|this, _| this.units(object))], path);
                let payload = self.ins().ireduce(I32, units);
                return Typed { value: self.small_word(INT, payload), ty: Type::Small(Small::Int) };
            }
            Intrinsic::CharAt => {
                let index = self.as_long(args[1], path);
                let of_string = |this: &mut Self, slow| this.character(object, index, slow);
                return Typed {
                    value: self.by_kind(coll, &[(Kind::Str, &of_string)], path),
                    ty: Type::Small(Small::Char),
                };
            }
            Intrinsic::Deref => self.volatile_contents(coll, path).value,
            Intrinsic::Count => {
                let length = |this: &mut Self, _| this.length(object);
                let count = |this: &mut Self, _| this.load(I64, object, layout::VECTOR_COUNT);
                let value = self.by_kind(
                    coll,
                    &[
                        (Kind::Slab, &length),
                        (Kind::Tuple, &length),
                        (Kind::Vector, &count),
                        (Kind::Str, &|this, _| this.units(object)),
                    ],
                    path,
                );
                return Typed { value, ty: Type::Long };
            }
            Intrinsic::Is(family) => {
                let ((known, members), slow) = (family.kinds(), self.slow(path));
                return self.test_of_object(coll, |this| {
                    let is_known = this.has_kind_among(object, known);
                    this.require(is_known, slow);
                    this.has_kind_among(object, members)
                });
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
                        &[
                            (Kind::Slab, &of_slab),
                            (Kind::Tuple, &of_tuple),
                            (Kind::Vector, &of_vector),
                            (Kind::Str, &|this, slow| this.character(object, index, slow)),
                        ],
                        path,
                    ),
                }
            }
            Intrinsic::Get => {
                if !args[1].ty.is_interned() {
                    self.require_kind(args[1], Kind::Keyword, path);
                }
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
            Intrinsic::First => self.first_item(coll, path),
            other => unreachable!("{other:?} is no operation on collections"),
        };
        let result = Typed { value: borrowed, ty: Type::Any };
        self.retain(result);
        result
    }

    /// Whether `word` is of one of the `kinds`. It may leave early for `otherwise`.
    pub(super) fn is_among(&mut self, word: Typed, kinds: Kinds, otherwise: Block) -> Value {
        let objects = kinds.0 & !Kinds::IMMEDIATES.0;
        let done = self.new_block();
        self.require_object(word, if kinds.meets(Kinds::IMMEDIATES) { done } else { otherwise });
        let is_such = if objects.is_power_of_two() {
            let kind = self.load(I16, word.value, layout::KIND);
            self.ins().icmp_imm_s(IntCC::Equal, kind, i64::from(objects.ilog2()))
        } else {
            self.has_kind_among(word.value, objects)
        };
        self.branch(is_such, done, otherwise);
        self.builder.switch_to_block(done);
        self.flag(true)
    }

    /// `args` are the map again, the keyword and the default.
    pub(super) fn look_up(&mut self, kinds: Kinds, map: Typed, args: &[Value]) -> Value {
        if kinds == Kinds::only(Kind::ArrayMap) {
            self.search(map.value, args[1], args[2])
        } else {
            let [immediate, other, done] = [(); 3].map(|()| self.new_block());
            self.require_object(map, immediate);
            let is_small = self.has_kind(map.value, Kind::ArrayMap);
            self.require(is_small, other);
            let found = self.search(map.value, args[1], args[2]);
            self.jump(done, &[found]);
            self.builder.switch_to_block(other);
            let is_possible = kinds != Kinds::only(Kind::ArrayMap).or(Kinds::IMMEDIATES);
            let found =
                if is_possible { self.call(Target::Helper(Helper::LookUp), args, I64) } else { args[2] };
            self.jump(done, &[found]);
            self.builder.switch_to_block(immediate);
            self.jump(done, &[args[2]]);
            self.builder.switch_to_block(done);
            self.builder.append_block_param(done, I64)
        }
    }

    /// Whether the bit for the object's kind is set in `kinds`, whose top bit is clear.
    fn has_kind_among(&mut self, object: Value, kinds: u64) -> Value {
        let kind = self.ins().uload16(I64, MemFlagsData::trusted(), object, layout::KIND as i32);
        let (kinds, top) = (self.word(kinds), self.long(63));
        let place = self.ins().umin(kind, top);
        let shifted = self.ins().ushr(kinds, place);
        let bit = self.ins().band_imm_s(shifted, 1);
        self.ins().ireduce(I8, bit)
    }

    /// What `test` says of an object; false for any other word.
    fn test_of_object(&mut self, word: Typed, test: impl FnOnce(&mut Self) -> Value) -> Typed {
        let (done, no) = (self.new_block(), self.flag(false));
        let tag = self.ins().band_imm_s(word.value, clj_runtime::value::word::POINTER_MASK as i64);
        let object = self.new_block();
        self.ins().brif(tag, done, &[no.into()], object, &[]);
        self.builder.switch_to_block(object);
        let holds = test(self);
        self.jump(done, &[holds]);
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

    fn units(&mut self, string: Value) -> Value {
        self.ins().uload32(MemFlagsData::trusted(), string, layout::STRING_UNITS as i32)
    }

    /// The character at `index`, if the string is ASCII and has one there.
    fn character(&mut self, string: Value, index: Value, otherwise: Block) -> Value {
        let (units, bytes) = (self.units(string), self.length(string));
        let is_ascii = self.ins().icmp(IntCC::Equal, units, bytes);
        self.require(is_ascii, otherwise);
        self.require_below(index, bytes, otherwise);
        let address = self.ins().iadd(string, index);
        let unit = self.ins().uload8(I32, MemFlagsData::trusted(), address, layout::STRING_BYTES as i32);
        self.small_word(CHAR, unit)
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

    pub(super) fn item_unchecked(
        &mut self,
        object: Value,
        container: layout::Container,
        index: Value,
    ) -> Value {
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
        let (absent, done) = (self.new_block(), self.new_block());
        let entry = self.find_entry(map, key, absent);
        let value = self.load(I64, entry, layout::ARRAY_MAP.item(1));
        self.jump(done, &[value]);
        self.builder.switch_to_block(absent);
        self.jump(done, &[missing]);
        self.builder.switch_to_block(done);
        self.builder.append_block_param(done, I64)
    }

    /// Goes on if the array map has such a key, with the address at which it would be the first item.
    pub(super) fn find_entry(&mut self, map: Value, key: Value, absent: Block) -> Value {
        let (probe, advance, length) = (self.new_block(), self.new_block(), self.length(map));
        let bytes = self.ins().imul_imm_s(length, layout::WORD as i64);
        let end = self.ins().iadd(map, bytes);
        self.jump(probe, &[map]);
        let entry = self.builder.append_block_param(probe, I64);
        self.builder.switch_to_block(advance);
        let next = self.ins().iadd_imm_s(entry, 2 * layout::WORD as i64);
        self.jump(probe, &[next]);
        self.builder.switch_to_block(probe);
        self.require_below(entry, end, absent);
        let candidate = self.load(I64, entry, layout::ARRAY_MAP.items);
        let differs = self.ins().icmp(IntCC::NotEqual, candidate, key);
        self.forbid(differs, advance);
        entry
    }
}
