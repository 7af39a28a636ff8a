//! The code through which a function stops to answer another thread, or to wait for a var's root.
//!
//! It preserves every register. So a loop that may call it keeps its values where they are, as if it called nothing.

use clj_runtime::Result;
use clj_runtime::support::Helper;
use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, InstBuilder, Signature};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

use crate::compiler::{Compiler, failure};

/// That of a function which takes one word and gives nothing.
pub(crate) fn signature(call_conv: CallConv) -> Signature {
    Signature { params: vec![AbiParam::new(I64)], returns: Vec::new(), call_conv }
}

impl Compiler {
    /// The address of new code that calls [`Helper::Attend`]. It lasts for ever.
    pub fn attendant(&self) -> Result<usize> {
        let (isa, mut context, mut frontend) = (self.isa()?, Context::new(), FunctionBuilderContext::new());
        context.func.signature = signature(CallConv::PreserveAll);
        let mut builder = FunctionBuilder::new(&mut context.func, &mut frontend);
        let start = builder.create_block();
        builder.append_block_params_for_function_params(start);
        builder.switch_to_block(start);
        let (var, ordinary) =
            (builder.block_params(start)[0], builder.import_signature(signature(isa.default_call_conv())));
        let helper = builder.ins().iconst(I64, Helper::Attend.address() as i64);
        builder.ins().call_indirect(ordinary, helper, &[var]);
        builder.ins().return_(&[]);
        builder.seal_all_blocks();
        builder.finalize(isa.frontend_config());
        let compiled =
            context.compile(isa, &mut ControlPlane::default()).map_err(|error| failure(error.inner))?;
        let code = crate::module::publish(compiled.code_buffer(), Vec::new(), &[])?;
        Ok(Box::leak(Box::new(code)).addresses().start)
    }
}
