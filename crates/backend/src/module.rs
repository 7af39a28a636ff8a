//! Publishes machine code through `cranelift-jit`.
//!
//! Each function gets a short-lived `JITModule`, whose imports are the addresses that the function needs. A
//! module can free only all that it holds, so it only borrows the function's memory. The module writes through one
//! mapping and the code runs through another, so each relative address is corrected by the distance between them.

use std::sync::OnceLock;

use clj_runtime::{Result, throw};
use cranelift_codegen::ir::Signature;
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Flags};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Linkage, Module, ModuleError, ModuleReloc, default_libcall_names};
use target_lexicon::Triple;

use crate::artifact::{Form, Relocation};
use crate::compiler::failure;
use crate::memory::{ALIGNMENT, Executable};

/// A module asks its ISA only for alignments, so this one needs no probing of the processor.
fn plain_isa() -> Result<OwnedTargetIsa> {
    static ISA: OnceLock<std::result::Result<OwnedTargetIsa, String>> = OnceLock::new();
    let make = || {
        let builder = isa::lookup(Triple::host()).map_err(|error| error.to_string())?;
        builder.finish(Flags::new(settings::builder())).map_err(|error| error.to_string())
    };
    ISA.get_or_init(make).clone().map_err(failure)
}

fn define(
    module: &mut JITModule,
    code: &[u8],
    imports: usize,
    relocations: &[Relocation],
    displacement: i64,
) -> std::result::Result<(), Box<ModuleError>> {
    let mut declared = Vec::with_capacity(imports);
    for import in 0..imports {
        declared.push(module.declare_data(&import.to_string(), Linkage::Import, false, false)?);
    }
    let relocation = |&Relocation { offset, import, form }| {
        let (kind, addend) = form.encoding();
        let correction = if let Form::NearCall = form { displacement } else { 0 };
        ModuleReloc { offset, kind, name: declared[import as usize].into(), addend: addend + correction }
    };
    let function = module.declare_anonymous_function(&Signature::new(module.isa().default_call_conv()))?;
    module.define_function_bytes(
        function,
        ALIGNMENT as u64,
        code,
        &relocations.iter().map(relocation).collect::<Vec<_>>(),
    )?;
    Ok(module.finalize_definitions()?)
}

/// Makes `code` executable, with the addresses in `imports` at its `relocations`.
pub(crate) fn publish(code: &[u8], imports: Vec<usize>, relocations: &[Relocation]) -> Result<Executable> {
    let executable = Executable::allocate(code.len())
        .map_err(|error| throw!(OUT_OF_MEMORY_ERROR, "No memory for code: {error}"))?;
    let count = imports.len();
    // An import's name is its number.
    let address_of =
        move |name: &str| Some(std::ptr::with_exposed_provenance(*imports.get(name.parse::<usize>().ok()?)?));
    let mut builder = JITBuilder::with_isa(plain_isa()?, default_libcall_names());
    builder.memory_provider(Box::new(executable.provider())).symbol_lookup_fn(Box::new(address_of));
    define(&mut JITModule::new(builder), code, count, relocations, executable.displacement())
        .map_err(failure)?;
    Ok(executable)
}
