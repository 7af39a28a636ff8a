//! The fast paths that use mutable memory: primitive arrays, volatiles, and what has one reference.

use clj_analyzer::ir::{ArrayAccess, Small, Type};
use clj_runtime::heap::Kind;
use clj_runtime::support::Refusal;
use clj_runtime::support::layout::{self, Element};
use clj_runtime::value::word;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, Value};

use super::intrinsic::{SlowPath, boolean};
use super::{Translator, Typed};

fn cell_type(element: Element) -> clif::Type {
    match element {
        Element::Long => I64,
        Element::Double => F64,
        Element::Int => I32,
        Element::Char | Element::Short => I16,
        Element::Byte | Element::Bool => I8,
    }
}

impl Translator<'_> {
    /// The immediate with this low byte, whose payload is the `i32` given.
    pub(super) fn small_word(&mut self, tag: u64, payload: Value) -> Value {
        let wide = self.ins().uextend(I64, payload);
        let shifted = self.ins().ishl_imm_u(wide, 32);
        self.ins().bor_imm_s(shifted, tag as i64)
    }

    /// Goes on with `long` cut down to `ty`, if it fits.
    pub(super) fn narrowed(&mut self, long: Value, ty: clif::Type, path: &mut SlowPath) -> Value {
        let (narrow, slow) = (self.ins().ireduce(ty, long), self.slow(path));
        let restored = self.ins().sextend(I64, narrow);
        let fits = self.ins().icmp(IntCC::Equal, restored, long);
        self.require(fits, slow);
        narrow
    }

    fn element_value(&mut self, element: Element, cell: Value) -> Typed {
        let small = match element {
            Element::Long => return Typed { value: cell, ty: Type::Long },
            Element::Double => return Typed { value: cell, ty: Type::Double },
            Element::Bool => return boolean(cell),
            Element::Int => Small::Int,
            Element::Short => Small::Short,
            Element::Byte => Small::Byte,
            Element::Char => Small::Char,
        };
        self.small(small, cell)
    }

    /// The word for an integer that has just the width of `small`.
    pub(super) fn small(&mut self, small: Small, narrow: Value) -> Typed {
        let payload = match small {
            Small::Int => narrow,
            Small::Short | Small::Byte => self.ins().sextend(I32, narrow),
            Small::Char => self.ins().uextend(I32, narrow),
        };
        Typed { value: self.small_word(small.tag(), payload), ty: Type::Small(small) }
    }

    /// The array is known to have elements of this type. A value to store is unboxed as
    /// [`Type::stored_in`] says.
    pub(super) fn on_element(
        &mut self,
        access: ArrayAccess,
        element: Element,
        args: &[Typed],
        path: &mut SlowPath,
    ) -> Typed {
        let stored = args.get(2).map(|value| match element {
            Element::Int | Element::Short | Element::Byte => {
                self.narrowed(value.value, cell_type(element), path)
            }
            Element::Char => {
                let unit = self.ins().ushr_imm_u(value.value, 32);
                self.ins().ireduce(I16, unit)
            }
            _ => value.value,
        });
        let (array, index) = (args[0].value, self.as_long(args[1], path));
        if matches!(access, ArrayAccess::Load | ArrayAccess::Store) {
            let length = self.length(array);
            let out_of_range = self.refusing(path, Refusal::OutOfBounds, &[index, length]);
            self.require_below(index, length, out_of_range);
        }
        let offset = self.ins().imul_imm_s(index, i64::from(cell_type(element).bytes()));
        let address = self.ins().iadd(array, offset);
        stored.inspect(|&cell| self.store(cell, address, layout::ELEMENTS));
        let cell = stored.unwrap_or_else(|| self.load(cell_type(element), address, layout::ELEMENTS));
        self.element_value(element, cell)
    }

    pub(super) fn require_kind(&mut self, word: Typed, kind: Kind, path: &mut SlowPath) {
        let slow = self.slow(path);
        self.require_object(word, slow);
        let is_of_kind = self.has_kind(word.value, kind);
        self.require(is_of_kind, slow);
    }

    /// The address at which an element of an array of objects would be the first, if no other thread can reach it.
    fn object_cell(&mut self, args: &[Typed], path: &mut SlowPath) -> Value {
        self.require_kind(args[0], Kind::Objects, path);
        let (index, length, slow) =
            (self.as_long(args[1], path), self.length(args[0].value), self.slow(path));
        self.require_below(index, length, slow);
        let offset = self.ins().imul_imm_s(index, layout::CELL as i64);
        let cell = self.ins().iadd(args[0].value, offset);
        let state = self.load(I8, cell, layout::CELL_STATE);
        self.forbid(state, slow);
        cell
    }

    /// The element, borrowed.
    pub(super) fn object_element(&mut self, args: &[Typed], path: &mut SlowPath) -> Value {
        let cell = self.object_cell(args, path);
        self.load(I64, cell, layout::CELL_VALUE)
    }

    /// Takes over the new element if that is `moved`.
    pub(super) fn store_object(&mut self, args: &[Typed], moved: u8, path: &mut SlowPath) -> Typed {
        let cell = self.object_cell(args, path);
        let (holds_any, slow) = (self.load(I8, args[0].value, layout::HOLDS_ANY), self.slow(path));
        self.require(holds_any, slow);
        self.overwrite(cell, layout::CELL_VALUE, args[2], moved & 0b100 != 0)
    }

    /// Puts `new` in a cell, and gives it with a reference of its own.
    fn overwrite(&mut self, base: Value, offset: usize, new: Typed, is_moved: bool) -> Typed {
        let (old, new) = (self.load(I64, base, offset), self.owned(new, is_moved));
        self.store(new.value, base, offset);
        self.retain(new);
        self.release(Typed { value: old, ty: Type::Any });
        new
    }

    /// The borrowed contents of a volatile that no other thread can reach.
    pub(super) fn volatile_contents(&mut self, volatile: Typed, path: &mut SlowPath) -> Typed {
        self.require_kind(volatile, Kind::Volatile, path);
        let (state, slow) = (self.load(I8, volatile.value, layout::VOLATILE_STATE), self.slow(path));
        self.forbid(state, slow);
        Typed { value: self.load(I64, volatile.value, layout::VOLATILE_VALUE), ty: Type::Any }
    }

    /// A word for `arg` with a reference of its own.
    pub(super) fn owned(&mut self, arg: Typed, is_moved: bool) -> Typed {
        if !is_moved {
            self.retain(arg);
        }
        let ty = if arg.ty.is_counted() || matches!(arg.ty, Type::Long | Type::Double) {
            Type::Any
        } else {
            Type::Immediate
        };
        Typed { value: self.boxed(arg), ty }
    }

    /// Storing an object may close a cycle, so the builtin must first have the collector list its holder.
    fn require_listed_or_immediate(&mut self, holder: Value, stored: Value, path: &mut SlowPath) {
        let marks = self.ins().uload8(I64, MemFlagsData::trusted(), holder, layout::MARKS as i32);
        let listed = self.ins().band_imm_s(marks, i64::from(layout::LISTED));
        let tag = self.ins().band_imm_s(stored, word::POINTER_MASK as i64);
        let (either, slow) = (self.ins().bor(listed, tag), self.slow(path));
        self.require(either, slow);
    }

    /// Takes over the new value if that is `moved`.
    pub(super) fn reset_volatile(&mut self, args: &[Typed], moved: u8, path: &mut SlowPath) -> Typed {
        self.volatile_contents(args[0], path);
        if args[1].ty.is_counted() {
            self.require_listed_or_immediate(args[0].value, args[1].value, path);
        }
        self.overwrite(args[0].value, layout::VOLATILE_VALUE, args[1], moved & 0b10 != 0)
    }

    fn require_unique(&mut self, word: Typed, kind: Kind, path: &mut SlowPath) {
        self.require_kind(word, kind, path);
        self.require_one_reference(word.value, path);
    }

    pub(super) fn require_one_reference(&mut self, object: Value, path: &mut SlowPath) {
        let (count, slow) = (self.load(I32, object, layout::COUNT), self.slow(path));
        let is_unique = self.ins().icmp_imm_s(IntCC::Equal, count, 1);
        self.require(is_unique, slow);
    }

    /// Takes over an array map, and puts `new` under a key that it has, which equals only itself.
    pub(super) fn replace_value(
        &mut self,
        args: &[Typed],
        new: Typed,
        is_moved: bool,
        path: &mut SlowPath,
    ) -> Typed {
        self.require_unique(args[0], Kind::ArrayMap, path);
        if !args[1].ty.is_interned() {
            self.require_kind(args[1], Kind::Keyword, path);
        }
        let slow = self.slow(path);
        let entry = self.find_entry(args[0].value, args[1].value, slow);
        let (old, new) = (self.load(I64, entry, layout::ARRAY_MAP.item(1)), self.owned(new, is_moved));
        self.store(new.value, entry, layout::ARRAY_MAP.item(1));
        let unknown = self.ins().iconst(I32, 0);
        self.store(unknown, args[0].value, layout::INLINE_HASH);
        self.release(Typed { value: old, ty: Type::Any });
        args[0]
    }

    /// The same with `nil`. It also takes over the old value, which is the last argument, if that `is_moved`.
    pub(super) fn vacate(&mut self, args: &[Typed], is_moved: bool, path: &mut SlowPath) -> Typed {
        let (done, nil) = (self.new_block(), Typed { value: self.word(word::NIL), ty: Type::Interned });
        if args[2].ty.is_counted() {
            self.require_object(args[2], done);
            self.replace_value(args, nil, true, path);
            if is_moved {
                self.release(args[2]);
            }
        }
        self.jump(done, &[]);
        self.builder.switch_to_block(done);
        args[0]
    }

    /// Takes over the chunk, and the item if that is `moved`.
    pub(super) fn add_to_chunk(&mut self, args: &[Typed], moved: u8, path: &mut SlowPath) -> Typed {
        self.require_unique(args[0], Kind::Slab, path);
        let (chunk, slow) = (args[0].value, self.slow(path));
        let (length, capacity) =
            (self.load(I32, chunk, layout::LENGTH), self.load(I32, chunk, layout::CAPACITY));
        self.require_below(length, capacity, slow);
        let item = self.owned(args[1], moved & 0b10 != 0);
        let (index, longer) = (self.ins().uextend(I64, length), self.ins().iadd_imm_s(length, 1));
        let offset = self.ins().imul_imm_s(index, layout::WORD as i64);
        let address = self.ins().iadd(chunk, offset);
        self.store(item.value, address, layout::SLAB.items);
        self.store(longer, chunk, layout::LENGTH);
        args[0]
    }
}
