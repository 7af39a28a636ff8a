//! Turns a Zig panic into a return, at no cost to a call that does not panic.
//!
//! Each stub is registered with the system's unwinder as a frame that catches. A library's panic handler
//! raises an exception, the unwinder restores the registers that the Zig frames had saved, and the stub
//! resumes just after its call, as if that had returned the status [`PANIC`].

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ops::Range;

use crate::convert::status::PANIC;
use crate::library::Library;

/// The variable through which a wrapper calls [`raise`].
pub(crate) const HANDLER_SYMBOL: &str = "clj_on_panic";

/// Tells these exceptions from those of other languages.
const CLASS: u64 = u64::from_be_bytes(*b"CLJ\0ZIG\0");

/// The Itanium ABI's `_Unwind_Exception`, with more room than any unwinder needs for itself.
#[repr(C, align(16))]
struct Exception {
    class: u64,
    cleanup: usize,
    private: [usize; 6],
}

// The unwinder's interface, which the standard library links.
const SEARCH_PHASE: c_int = 1;
const HANDLER_FOUND: c_int = 6;
const INSTALL_CONTEXT: c_int = 7;
const CONTINUE_UNWIND: c_int = 8;
/// The second register that carries an exception's data is also the second that carries a result.
const STATUS_REGISTER: c_int = 1;

unsafe extern "C-unwind" {
    fn _Unwind_RaiseException(exception: *mut Exception) -> c_int;
}

unsafe extern "C" {
    fn _Unwind_SetGR(context: *mut c_void, register: c_int, value: usize);
    fn __register_frame(table: *const u8);
}

thread_local! {
    static MESSAGE: Cell<String> = const { Cell::new(String::new()) };
}

/// The message of the panic that this thread has just returned from.
pub(crate) fn take_message() -> String {
    MESSAGE.take()
}

unsafe extern "C-unwind" fn raise(message: *const u8, length: usize) -> ! {
    // SAFETY: the wrapper passes the parts of a slice.
    MESSAGE.set(String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(message, length) }).into());
    let mut exception = Exception { class: CLASS, cleanup: 0, private: [0; 6] };
    // SAFETY: this frame has nothing to drop, and the stack is left alone until the unwinder is done.
    unsafe { _Unwind_RaiseException(&raw mut exception) };
    eprintln!("Zig panicked outside any call from Clojure: {}", take_message());
    std::process::abort()
}

unsafe extern "C" fn personality(
    _: c_int,
    actions: c_int,
    class: u64,
    _: *mut Exception,
    frame: *mut c_void,
) -> c_int {
    if class != CLASS {
        return CONTINUE_UNWIND;
    }
    if actions & SEARCH_PHASE != 0 {
        return HANDLER_FOUND;
    }
    // SAFETY: the unwinder passes the context of the stub's frame.
    unsafe { _Unwind_SetGR(frame, STATUS_REGISTER, PANIC as usize) };
    INSTALL_CONTEXT
}

/// Sends the panics of a wrapper's library here.
pub(crate) fn handle_panics_of(library: &Library) {
    if let Some(variable) = library.symbol(HANDLER_SYMBOL) {
        // SAFETY: the wrapper declares it as a pointer to a function of this type, and only reads it.
        let variable = unsafe { std::sync::atomic::AtomicPtr::from_ptr(variable.cast()) };
        variable.store(raise as *mut c_void, std::sync::atomic::Ordering::Release);
    }
}

/// Makes `code`, which is never freed, catch the panics of what it calls.
pub(crate) fn catch_in(code: Range<usize>) {
    const RETURN_COLUMN: u8 = 16;
    // Version 1; the only extra is a personality; alignments 1 and -8; then its absolute address.
    let header = [1, b'z', b'P', 0, 1, 0x78, RETURN_COLUMN, 9, 0];
    // The frame's address is the expression `0` and its return address is undefined, so unwinding ends here.
    let rules = [0x0f, 1, 0x30, 0x07, RETURN_COLUMN];
    let personality = (personality as *const ()).expose_provenance().to_ne_bytes();

    // An `.eh_frame` section: the common entry, the entry for the code, and a terminator.
    let mut table = Vec::new();
    let mut add_entry = |contents: &[&[u8]]| {
        let distance_to_common = if table.is_empty() { 0 } else { table.len() as u32 + 4 };
        let mut entry = contents.concat();
        entry.resize(entry.len().next_multiple_of(8), 0);
        table.extend([entry.len() as u32 + 4, distance_to_common].map(u32::to_ne_bytes).concat());
        table.extend(entry);
    };
    add_entry(&[&header, &personality, &rules]);
    add_entry(&[&code.start.to_ne_bytes(), &code.len().to_ne_bytes(), &[0]]);
    table.extend([0; 8]);
    let aligned: Vec<_> = table.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect();
    // SAFETY: the table is well formed, and it lasts for ever.
    unsafe { __register_frame(aligned.leak().as_ptr().cast()) }
}
