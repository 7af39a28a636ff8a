//! Binds an artifact to this run's addresses.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::sync::OnceLock;

use clj_analyzer::ir::Slot;
use clj_runtime::function::{CodeAddress, MachineCode};
use clj_runtime::stack::{Registration, Sites};
use clj_runtime::support::profile::Profile;
use clj_runtime::{Result, Trace, throw};

use crate::artifact::{Artifact, Target};
use crate::memory::Executable;
use crate::module::publish;

static PERF_MAP: OnceLock<File> = OnceLock::new();

/// Names all code linked from now on, in the file where `perf` looks.
pub fn write_perf_map() -> std::io::Result<()> {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let _left_by_an_earlier_process = std::fs::remove_file(&path);
    File::create_new(path).map(|file| _ = PERF_MAP.set(file))
}

/// A function body that is ready to run. It keeps alive all that its code points to.
#[derive(Trace)]
pub struct Code {
    /// It is dropped first, before its addresses can be used again.
    #[trace(plain)]
    _registration: Registration,
    #[trace(plain)]
    executable: Executable,
    slots: Vec<Slot>,
    #[trace(plain)]
    profile: Profile,
}

fn address_of(slot: &Slot) -> Result<usize> {
    let word = match slot {
        Slot::Constant(value) => value.bits(),
        Slot::Var(var) => var.realize().map(|()| var.as_value().bits())?,
        Slot::Callee(var) => var.prepare_for_calls().map(|()| var.as_value().bits())?,
        Slot::Original(var) => {
            var.realize()?;
            var.original_callee().as_value().bits()
        }
        Slot::Builtin(overload) => return Ok(overload.boxed_address()),
    };
    Ok(word as usize)
}

fn unboxed_entry_of(slot: &Slot) -> Result<usize> {
    let address = if let Slot::Builtin(overload) = slot { overload.unboxed_address() } else { None };
    address.ok_or_else(|| throw!(LINKAGE_ERROR, "{slot} takes no unboxed numbers"))
}

impl Code {
    /// Links `artifact`, which must be the code of the graph that `slots` and `sites` belong to.
    /// `body` is its place in its lambda.
    pub fn link(artifact: &Artifact, slots: Vec<Slot>, sites: Sites, body: usize) -> Result<Code> {
        let profile = Profile::new(body, artifact.profile_cells);
        let import = |target: &Target| match *target {
            Target::Helper(helper) => Ok(helper.address()),
            Target::Slot(slot) => address_of(&slots[slot.index()]),
            Target::UnboxedEntry(slot) => unboxed_entry_of(&slots[slot.index()]),
            Target::Profile => Ok(profile.address()),
        };
        let imports = artifact.imports.iter().map(import).collect::<Result<_>>()?;
        let executable = publish(&artifact.code, imports, &artifact.relocations)?;
        if let Some(mut map) = PERF_MAP.get() {
            let Range { start, end } = executable.addresses();
            let _ = map.write_all(format!("{start:x} {:x} {}\n", end - start, sites.function).as_bytes());
        }
        let registration = Registration::new(executable.addresses(), artifact.spans[..].into(), sites);
        Ok(Code { _registration: registration, executable, slots, profile })
    }

    /// What it has noted, if it is a first tier.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }
}

impl MachineCode for Code {
    fn addresses(&self) -> Range<usize> {
        self.executable.addresses()
    }

    fn entry(&self) -> CodeAddress<'_> {
        // SAFETY: the translator gives every body the calling convention for its arity, and `self` owns the code.
        unsafe { CodeAddress::new(std::ptr::with_exposed_provenance(self.addresses().start)) }
    }
}
