//! The functions that generated code calls for what it does not do inline.

#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use super::{Collection, Unwinding, profile};
use crate::context::{self, Context};
use crate::error::guard;
use crate::function::{Closure, INVOKERS};
use crate::{Ref, Result, Thrown, Value, Var, heap};

/// A function of the runtime with the C convention. Its arguments and result are words, unless it
/// says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Helper {
    /// `(words) -> block`, for when the free list is empty.
    Allocate,
    /// `(value)`.
    Retain,
    /// `(object)`, whose count is negative.
    RetainShared,
    /// `(value)`.
    Release,
    /// `(object)`, whose count is one or negative.
    ReleaseLastOrShared,
    /// `(long) -> value`.
    BoxLong,
    /// `(double) -> value`.
    BoxDouble,
    /// `(owned Long) -> long`.
    UnboxLong,
    /// `(owned Double) -> double`.
    UnboxDouble,
    /// `(var) -> value`, for a var that other threads can reach.
    ReadRoot,
    /// `(var or zero)`. Lends the var's root, or else answers other threads.
    Attend,
    /// Not code, but a word with the address of code that calls `Attend` and preserves every register.
    Attendant,
    /// `(map, keyword, default) -> borrowed value`, for one of [`Kinds::PLAIN_MAPS`](super::Kinds).
    LookUp,
    /// `(map, scalar, default) -> borrowed value`, for one of [`Kinds::BUILT_IN_MAPS`](super::Kinds).
    LookUpScalar,
    /// `(closure, index) -> value`, for a run-once closure that other threads can reach.
    TakeCapture,
    /// `(callee, arguments, count) -> result`, for more arguments than fit an entry.
    CallWide,
    /// `(collection, items, count) -> result`.
    Make,
    /// `(unwinding, words)`. Does what an [`Unwinding`] says.
    Unwind,
    /// `() -> exception`.
    Catch,
    /// `(closure, profile)`. Optimises the body that the profile is of.
    Promote,
    /// `(closure, profile, loop header) -> function`.
    Continuation,
    /// `(cell, value, value)`.
    NoteOperands,
    /// `(cell, value)`.
    NoteClass,
    /// `(cell, map, key)`.
    NoteLookUp,
    /// The entry for calling what is not a closure with this many arguments.
    Invoke(u8),
}

impl Helper {
    /// Where its code is.
    pub fn address(self) -> usize {
        let code = match self {
            Helper::Allocate => allocate as *const u8,
            Helper::Retain => retain as _,
            Helper::RetainShared => heap::parking::retain_shared as _,
            Helper::Release => release as _,
            Helper::ReleaseLastOrShared => heap::Header::release_last_or_shared as _,
            Helper::BoxLong => box_long as _,
            Helper::BoxDouble => box_double as _,
            Helper::UnboxLong => unbox_long as _,
            Helper::UnboxDouble => unbox_double as _,
            Helper::ReadRoot => read_root as _,
            Helper::Attend => attend as _,
            Helper::Attendant => context::ATTENDANT.as_ptr().cast(),
            Helper::LookUp => look_up as _,
            Helper::LookUpScalar => look_up_scalar as _,
            Helper::TakeCapture => take_capture as _,
            Helper::CallWide => call_wide as _,
            Helper::Make => make as _,
            Helper::Unwind => unwind as _,
            Helper::Catch => catch as _,
            Helper::Promote => promote as _,
            Helper::Continuation => continuation as _,
            Helper::NoteOperands => note_operands as _,
            Helper::NoteClass => note_class as _,
            Helper::NoteLookUp => note_look_up as _,
            Helper::Invoke(count) => INVOKERS[usize::from(count)].as_ptr(),
        };
        code.expose_provenance()
    }
}

extern "C" fn allocate(words: usize) -> *mut heap::Header {
    heap::allocate(words)
}

extern "C" fn retain(value: ManuallyDrop<Value>) {
    std::mem::forget(Value::clone(&value));
}

extern "C" fn release(_: Value) {}

extern "C" fn box_long(n: i64) -> Value {
    n.into()
}

extern "C" fn box_double(x: f64) -> Value {
    x.into()
}

extern "C" fn unbox_long(value: Value) -> i64 {
    value.as_long().unwrap_or_default()
}

extern "C" fn unbox_double(value: Value) -> f64 {
    value.as_double().unwrap_or_default()
}

extern "C" fn read_root(var: ManuallyDrop<Ref<Var>>) -> Value {
    var.root()
}

extern "C" fn attend(var: ManuallyDrop<Option<Ref<Var>>>) {
    var.as_ref().map_or_else(|| Context::current().attend(), |var| var.lend_root());
}

extern "C" fn look_up(map: ManuallyDrop<Value>, keyword: ManuallyDrop<Value>, default: u64) -> u64 {
    crate::map::under_keyword(&map, &keyword).map_or(default, Value::bits)
}

extern "C" fn look_up_scalar(map: ManuallyDrop<Value>, key: ManuallyDrop<Value>, default: u64) -> u64 {
    crate::map::under_scalar(&map, &key).map_or(default, Value::bits)
}

extern "C" fn take_capture(closure: ManuallyDrop<Ref<Closure>>, index: usize) -> Value {
    closure.take_capture(index)
}

/// Hands `count` values to `body`, and releases those that it leaves.
///
/// # Safety
/// `start` must point to that many values, which the caller gives up.
#[inline(always)]
unsafe fn consume(
    start: *mut Value,
    count: usize,
    body: impl FnOnce(&mut [Value]) -> Result<Value>,
) -> Result<Value> {
    // SAFETY: by this function's contract.
    let values = unsafe { std::slice::from_raw_parts_mut(start, count) };
    let result = guard(|| body(values));
    values.fill(Value::NIL);
    result
}

unsafe extern "C" fn call_wide(callee: ManuallyDrop<Value>, args: *mut Value, count: usize) -> Result<Value> {
    // SAFETY: generated code passes an array in its frame.
    unsafe { consume(args, count, |args| callee.invoke(args)) }
}

unsafe extern "C" fn make(collection: Collection, items: *mut Value, count: usize) -> Result<Value> {
    // SAFETY: generated code passes an array in its frame.
    unsafe { consume(items, count, |items| collection.of(items)) }
}

unsafe extern "C" fn unwind(unwinding: u64, words: *mut Value) {
    let Unwinding { site, live, refusal } = Unwinding::from_bits(unwinding);
    // SAFETY: generated code has put that many values in its frame, and gives them up.
    (0..live).rev().for_each(|index| drop(unsafe { words.add(index).read() }));
    // SAFETY: it has put the operands of a refusal after them.
    let operand = |index| unsafe { words.add(live + index).cast::<usize>().read() };
    refusal.inspect(|refusal| refusal.throw(site, operand));
}

/// The start of a profile.
type ProfileHead = [AtomicU64; profile::CELLS];

extern "C" fn promote(closure: ManuallyDrop<Ref<Closure>>, profile: &ProfileHead) {
    let (lambda, body) = (closure.lambda(), profile[profile::BODY].load(Relaxed) as usize);
    lambda.source().promote(lambda, body);
}

extern "C" fn continuation(
    closure: ManuallyDrop<Ref<Closure>>,
    profile: &ProfileHead,
    header: usize,
) -> Value {
    let (lambda, body) = (closure.lambda(), profile[profile::BODY].load(Relaxed) as usize);
    guard(|| lambda.source().continuation(lambda, body, header)).unwrap_or_else(|thrown| {
        let rethrow = |failure: &Value, _: &mut [Value]| Err(crate::error::throw(failure.clone()));
        crate::function::from_fn(thrown.take(), rethrow)
    })
}

extern "C" fn note_operands(cell: &AtomicU64, first: u64, second: u64) {
    profile::note_operands(cell, first, second);
}

extern "C" fn note_class(cell: &AtomicU64, value: ManuallyDrop<Value>) {
    profile::note_class(cell, &value);
}

extern "C" fn note_look_up(cell: &AtomicU64, map: ManuallyDrop<Value>, key: ManuallyDrop<Value>) {
    profile::note_look_up(cell, &map, &key);
}

extern "C" fn catch() -> Value {
    Thrown::pending().take()
}
