//! Walks a stack from frame to frame. `framehop` reads the unwinding tables, and remembers each rule that it
//! finds. Where there is no table, as in generated code, it follows the frame pointer.

use std::arch::asm;
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ops::{ControlFlow, Range};
use std::sync::LazyLock;

use framehop::{
    CacheNative, ExplicitModuleSectionInfo, Module, MustNotAllocateDuringUnwind, UnwindRegsNative, Unwinder,
    UnwinderNative,
};

use crate::context::Context;

/// A thread at one instant, for as long as it does not return from where it is.
pub(super) struct Stopped {
    next_instruction: u64,
    registers: UnwindRegsNative,
    /// From below its innermost frame to the base of its stack.
    stack: Range<usize>,
}

#[cfg(target_arch = "x86_64")]
impl Stopped {
    #[inline(always)]
    fn own_registers() -> (u64, UnwindRegsNative) {
        let (next, stack, frame): (u64, u64, u64);
        // SAFETY: it only copies registers, each into one that is not read after it.
        unsafe {
            asm!("lea rax, [rip]", "mov rcx, rsp", "mov rdx, rbp", out("rax") next, out("rcx") stack, out("rdx") frame)
        };
        (next, UnwindRegsNative::new(next, stack, frame))
    }

    fn saved_registers(saved: &libc::mcontext_t) -> (u64, UnwindRegsNative) {
        let [next, stack, frame] =
            [libc::REG_RIP, libc::REG_RSP, libc::REG_RBP].map(|name| saved.gregs[name as usize] as u64);
        (next, UnwindRegsNative::new(next, stack, frame))
    }
}

#[cfg(target_arch = "aarch64")]
impl Stopped {
    #[inline(always)]
    fn own_registers() -> (u64, UnwindRegsNative) {
        let (next, link, stack, frame): (u64, u64, u64, u64);
        // SAFETY: it only copies registers, each into one that is not read after it.
        unsafe {
            asm!("adr x0, .", "mov x1, x30", "mov x2, sp", "mov x3, x29", out("x0") next, out("x1") link, out("x2") stack, out("x3") frame)
        };
        (next, UnwindRegsNative::new(link, stack, frame))
    }

    fn saved_registers(saved: &libc::mcontext_t) -> (u64, UnwindRegsNative) {
        (saved.pc, UnwindRegsNative::new(saved.regs[30], saved.sp, saved.regs[29]))
    }
}

impl Stopped {
    /// The calling thread, with these registers. `None` if the extent of the stack that it is on is unknown.
    #[inline(always)]
    fn with((next_instruction, registers): (u64, UnwindRegsNative)) -> Option<Stopped> {
        Some(Stopped { next_instruction, registers, stack: Context::current().stack_in_use()? })
    }

    /// The calling thread as a signal found it. Its stack then includes the registers that the kernel saved.
    #[inline(always)]
    pub fn by_signal(saved: &libc::ucontext_t) -> Option<Stopped> {
        Stopped::with(Stopped::saved_registers(&saved.uc_mcontext))
    }

    fn word_at(&self, address: usize) -> Option<u64> {
        // SAFETY: the range is part of this thread's stack, and the words are only used as numbers.
        let read = || unsafe { std::ptr::with_exposed_provenance::<u64>(address).read_volatile() };
        (self.stack.contains(&address) && address.is_multiple_of(8)).then(read)
    }

    /// Every word on its stack.
    pub fn words(&self) -> impl Iterator<Item = u64> {
        self.stack.clone().step_by(8).filter_map(|address| self.word_at(address))
    }
}

/// The unwinding tables of this program and of the C library, which are never unloaded.
#[derive(Default)]
struct Tables {
    unwinder: UnwinderNative<&'static [u8], MustNotAllocateDuringUnwind>,
    covered: Vec<Range<u64>>,
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _: usize, tables: *mut c_void) -> c_int {
        // SAFETY: the loader describes a loaded object, and passes on the pointer from below.
        unsafe { (*tables.cast::<Tables>()).add(&*object) };
        0
    }
    let mut tables = Tables::default();
    // SAFETY: `visit` expects this pointer.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut tables).cast()) };
    tables
});

impl Tables {
    /// # Safety
    /// `object` must come from the loader.
    unsafe fn add(&mut self, object: &libc::dl_phdr_info) -> Option<()> {
        /// A signed 32-bit offset from its own address.
        const RELATIVE_POINTER: u8 = 0x1b;
        // SAFETY: the loader gives that many headers.
        let headers = unsafe { std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
        let base = object.dlpi_addr;
        let segments = |sort| {
            let such = headers.iter().filter(move |header| header.p_type == sort);
            such.map(|header| base + header.p_vaddr..base + header.p_vaddr + header.p_memsz)
        };
        let segment_of = |address: u64| segments(libc::PT_LOAD).find(|segment| segment.contains(&address));
        let wanted = [Walker::new as *const (), libc::pthread_kill as *const ()];
        let code = wanted.into_iter().find_map(|function| segment_of(function.addr() as u64))?;
        let bytes = |range: &Range<u64>| {
            let start = std::ptr::with_exposed_provenance::<u8>(range.start as usize);
            // SAFETY: each range below is within a segment that is mapped for good, and never written.
            unsafe { std::slice::from_raw_parts(start, (range.end - range.start) as usize) }
        };
        let index = segments(libc::PT_GNU_EH_FRAME).next()?;
        let &[_, RELATIVE_POINTER, _, _, a, b, c, d, ..] = bytes(&index) else { return None };
        let start = (index.start + 4).wrapping_add_signed(i32::from_ne_bytes([a, b, c, d]).into());
        let rules = start..segment_of(start)?.end;
        let sections = ExplicitModuleSectionInfo {
            base_svma: base,
            eh_frame: Some(bytes(&rules)),
            eh_frame_svma: Some(rules),
            eh_frame_hdr: Some(bytes(&index)),
            eh_frame_hdr_svma: Some(index),
            ..Default::default()
        };
        self.unwinder.add_module(Module::new(String::new(), code.clone(), base, sections));
        self.covered.push(code);
        Some(())
    }
}

/// All that a walk needs, so that it can be made in a signal handler.
pub(super) struct Walker {
    tables: &'static Tables,
    rules: CacheNative<MustNotAllocateDuringUnwind>,
}

impl Walker {
    pub fn new() -> Walker {
        Walker { tables: &TABLES, rules: CacheNative::new_in() }
    }

    /// Shows `see` an address in the current instruction of each frame that may be of generated code.
    pub fn walk(&mut self, thread: &Stopped, mut see: impl FnMut(usize) -> ControlFlow<()>) {
        let Tables { unwinder, covered } = self.tables;
        let mut read = |address| thread.word_at(address as usize).ok_or(());
        let mut frames =
            unwinder.iter_frames(thread.next_instruction, thread.registers, &mut self.rules, &mut read);
        while let Ok(Some(frame)) = frames.next() {
            let address = frame.address_for_lookup();
            if !covered.iter().any(|code| code.contains(&address)) && see(address as usize).is_break() {
                return;
            }
        }
    }
}

/// Walks the calling thread's stack.
#[inline(always)]
pub(super) fn own_stack(see: impl FnMut(usize) -> ControlFlow<()>) {
    thread_local! {
        static WALKER: Cell<Option<Walker>> = const { Cell::new(None) };
    }
    let Some(thread) = Stopped::with(Stopped::own_registers()) else { return };
    let _ended = WALKER.try_with(|kept| {
        let mut walker = kept.take().unwrap_or_else(Walker::new);
        walker.walk(&thread, see);
        kept.set(Some(walker));
    });
}
