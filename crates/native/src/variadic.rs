//! The arguments after the `&` of a C function that does not declare their types.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use clj_backend::{Compiler, Foreign, Scalar, Stub};
use clj_runtime::Result;
use clj_runtime::heap::lock;

/// C promises at least 127 arguments in a call.
pub(crate) const MAX_ARGUMENTS: usize = 255;

const MAX_REMEMBERED: usize = 64;

/// A stub for each list of types that a function has lately been called with.
pub(crate) struct Stubs {
    compiler: &'static Compiler,
    made: Mutex<HashMap<Vec<Scalar>, Arc<Stub>>>,
}

impl Stubs {
    pub fn new(compiler: &'static Compiler) -> Stubs {
        Stubs { compiler, made: Mutex::default() }
    }

    /// The one that calls `foreign` with more arguments, of the types `rest`.
    pub fn get(&self, foreign: &Foreign, rest: &[Scalar]) -> Result<Arc<Stub>> {
        let mut made = lock(&self.made);
        if let Some(stub) = made.get(rest) {
            return Ok(stub.clone());
        }
        let parameters = [&foreign.parameters, rest].concat();
        let stub = Arc::new(self.compiler.stub(&Foreign { parameters, ..foreign.clone() })?);
        if made.len() == MAX_REMEMBERED {
            made.clear();
        }
        made.insert(rest.into(), stub.clone());
        Ok(stub)
    }
}
