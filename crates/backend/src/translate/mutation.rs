//! The fast paths that use mutable memory: primitive arrays, volatiles, and a chunk being filled.

use clj_analyzer::ir::Type;
use clj_runtime::heap::Kind;
use clj_runtime::support::Helper;
use clj_runtime::support::layout::{self, Element};
use clj_runtime::value::word;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, Value};

use super::intrinsic::{SlowPath, boolean};
use super::{Translator, Typed};

fn cell_type(element: Element) -> clif::Type {
    match element {
        Element::Long => I64,
        Element::Double => F64,
        Element::Int => I32,
        Element::Char => I16,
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

    fn element_address(
        &mut self,
        element: Element,
        array: Value,
        index: Typed,
        path: &mut SlowPath,
    ) -> Value {
        let (index, length) = (self.as_long(index, path), self.length(array));
        let out_of_range = self.refusing(path, Helper::OutOfBounds, &[index, length]);
        self.require_below(index, length, out_of_range);
        let offset = self.ins().imul_imm_s(index, i64::from(cell_type(element).bytes()));
        self.ins().iadd(array, offset)
    }

    fn element_value(&mut self, element: Element, cell: Value) -> Typed {
        let (tag, payload) = match element {
            Element::Long => return Typed { value: cell, ty: Type::Long },
            Element::Double => return Typed { value: cell, ty: Type::Double },
            Element::Bool => return boolean(cell),
            Element::Int => (word::INT, cell),
            Element::Byte => (word::BYTE, self.ins().sextend(I32, cell)),
            Element::Char => (word::CHAR, self.ins().uextend(I32, cell)),
        };
        Typed { value: self.small_word(tag, payload), ty: Type::Immediate }
    }

    /// The array is known to have elements of this type.
    pub(super) fn load_element(&mut self, element: Element, args: &[Typed], path: &mut SlowPath) -> Typed {
        let address = self.element_address(element, args[0].value, args[1], path);
        let cell = self.load(cell_type(element), address, layout::ELEMENTS);
        self.element_value(element, cell)
    }

    /// The same, and the value is unboxed as [`Intrinsic::stores`](clj_analyzer::ir::Intrinsic::stores) says.
    pub(super) fn store_element(&mut self, element: Element, args: &[Typed], path: &mut SlowPath) -> Typed {
        let cell = match element {
            Element::Int | Element::Byte => self.narrowed(args[2].value, cell_type(element), path),
            _ => args[2].value,
        };
        let address = self.element_address(element, args[0].value, args[1], path);
        self.store(cell, address, layout::ELEMENTS);
        self.element_value(element, cell)
    }

    fn require_kind(&mut self, word: Typed, kind: Kind, path: &mut SlowPath) {
        let slow = self.slow(path);
        self.require_object(word, slow);
        let is_of_kind = self.has_kind(word.value, kind);
        self.require(is_of_kind, slow);
    }

    /// The borrowed contents of a volatile that no other thread can reach.
    pub(super) fn volatile_contents(&mut self, volatile: Typed, path: &mut SlowPath) -> Typed {
        self.require_kind(volatile, Kind::Volatile, path);
        let (state, slow) = (self.load(I8, volatile.value, layout::VOLATILE_STATE), self.slow(path));
        self.forbid(state, slow);
        Typed { value: self.load(I64, volatile.value, layout::VOLATILE_VALUE), ty: Type::Any }
    }

    /// A word for `arg` with a reference of its own.
    fn owned(&mut self, arg: Typed, is_moved: bool) -> Typed {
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

    /// Takes over the new value if that is `moved`.
    pub(super) fn reset_volatile(&mut self, args: &[Typed], moved: u8, path: &mut SlowPath) -> Typed {
        let old = self.volatile_contents(args[0], path);
        let new = self.owned(args[1], moved & 0b10 != 0);
        self.store(new.value, args[0].value, layout::VOLATILE_VALUE);
        self.retain(new);
        self.release(old);
        new
    }

    /// Takes over the chunk, and the item if that is `moved`.
    pub(super) fn add_to_chunk(&mut self, args: &[Typed], moved: u8, path: &mut SlowPath) -> Typed {
        self.require_kind(args[0], Kind::Slab, path);
        let (chunk, slow) = (args[0].value, self.slow(path));
        let count = self.load(I32, chunk, layout::COUNT);
        let is_unique = self.ins().icmp_imm_s(IntCC::Equal, count, 1);
        self.require(is_unique, slow);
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
