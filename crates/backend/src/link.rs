//! Binds an artifact to this run's addresses.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::sync::OnceLock;

use clj_analyzer::ir::Slot;
use clj_runtime::function::CodeAddress;
use clj_runtime::support::Sites;
use clj_runtime::support::profile::Profile;
use clj_runtime::{Result, Trace, Visitor, throw};

use crate::artifact::{Artifact, Target};
use crate::memory::Executable;

static PERF_MAP: OnceLock<File> = OnceLock::new();

/// Names all code linked from now on, in the file where `perf` looks.
pub fn write_perf_map() -> std::io::Result<()> {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let _left_by_an_earlier_process = std::fs::remove_file(&path);
    File::create_new(path).map(|file| _ = PERF_MAP.set(file))
}

/// A function body that is ready to run. It keeps alive all that its code points to.
pub struct Code {
    executable: Executable,
    slots: Vec<Slot>,
    _sites: Box<Sites>,
    profile: Profile,
}

fn address_of(slot: &Slot) -> Result<usize> {
    let word = match slot {
        Slot::Constant(value) => value.bits(),
        Slot::Var(var) => var.prepare_for_code().map(|()| var.as_value().bits())?,
        Slot::Original(var) => {
            var.realize()?;
            var.original_callee().as_value().bits()
        }
        Slot::Builtin(builtin, count) => {
            let missing = || throw!(LINKAGE_ERROR, "{} takes no {count} arguments", builtin.name);
            return Ok(builtin.fixed_arity(usize::from(*count)).ok_or_else(missing)?.direct_address());
        }
    };
    Ok(word as usize)
}

impl Code {
    /// Links `artifact`, which must be the code of the graph that `slots` and `sites` belong to.
    /// `body` is its place in its lambda.
    pub fn link(artifact: &Artifact, slots: Vec<Slot>, sites: Sites, body: usize) -> Result<Code> {
        let profile = Profile::new(body, artifact.profiled_locals);
        let addresses = slots.iter().map(address_of).collect::<Result<Vec<_>>>()?;
        let sites = Box::new(sites);
        let executable = Executable::new(artifact.code.len(), |bytes| {
            bytes.copy_from_slice(&artifact.code);
            for relocation in &artifact.relocations {
                let address = match relocation.target {
                    Target::Helper(helper) => helper.address(),
                    Target::Slot(slot) => addresses[slot.index()],
                    Target::Profile => profile.address(),
                    Target::Sites => (&raw const *sites).expose_provenance(),
                };
                bytes[relocation.offset as usize..][..8].copy_from_slice(&address.to_ne_bytes());
            }
        });
        let executable =
            executable.map_err(|error| throw!(OUT_OF_MEMORY_ERROR, "No memory for code: {error}"))?;
        if let Some(mut map) = PERF_MAP.get() {
            let Range { start, end } = executable.addresses();
            let _ = map.write_all(format!("{start:x} {:x} {}\n", end - start, sites.function).as_bytes());
        }
        Ok(Code { executable, slots, _sites: sites, profile })
    }

    /// Where it starts. The address is good for as long as this lives.
    pub fn entry(&self) -> CodeAddress {
        // SAFETY: the translator gives every body the calling convention for its arity.
        unsafe { CodeAddress::new(std::ptr::with_exposed_provenance(self.addresses().start)) }
    }

    /// What it has noted, if it is a first tier.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// The addresses of its instructions.
    pub fn addresses(&self) -> Range<usize> {
        self.executable.addresses()
    }
}

impl Trace for Code {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.all(&self.slots);
    }
}
