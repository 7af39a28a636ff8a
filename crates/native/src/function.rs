//! A native function as a Clojure function. Like its library, it lasts for ever.

#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use clj_backend::{Compiler, Foreign, Handlers, Stub};
use clj_runtime::error::guard;
use clj_runtime::function::{Arity, Captures, Closure, CodeAddress, CodeSource, Lambda};
use clj_runtime::heap::make_immortal;
use clj_runtime::{Result, Trace, Value, throw};
use smallvec::SmallVec;

use crate::convert::{self, Arguments, Outcome};
use crate::definition::{Code, Definition, Zig};
use crate::library::Library;
use crate::signature::{Language, SIZE, Type, Variadic};
use crate::{Store, panic, variadic};

/// Where a function's library came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Zig, in this process.
    Compiled,
    /// The cache.
    Cache,
    /// The class path.
    Baked,
    /// It is a C library.
    Foreign,
}

/// A definition that is bound to its code.
#[derive(Trace)]
#[trace(plain)]
pub struct Function {
    definition: Arc<Definition>,
    foreign: Foreign,
    stub: Stub,
    /// If it takes any number of arguments.
    open_stubs: Option<variadic::Stubs>,
    origin: Origin,
    library: Option<PathBuf>,
    took: Duration,
}

impl Definition {
    /// Finds or makes the code, and gives the function value.
    pub fn load(self, store: &Store, compiler: &'static Compiler) -> Result<Value> {
        Function::bind(self.into(), |definition, zig| store.resolve(definition, zig), compiler)
    }

    fn foreign(&self, address: usize) -> Foreign {
        let language = self.code.language();
        let signature = &self.signature;
        let types = || signature.parameters.iter().map(|parameter| &parameter.ty);
        let payload = signature.result.payload();
        let parameters: Vec<_> = types().flat_map(|ty| ty.scalars(language)).collect();
        Foreign {
            address,
            fixed: if let Some(Variadic::Declared(first)) = signature.variadic {
                first
            } else {
                parameters.len()
            },
            parameters,
            result: match payload {
                Type::Void => None,
                Type::Primitive(primitive) => Some(primitive.scalar),
                _ => Some(SIZE),
            },
            has_status: language == Language::Zig,
            arity: signature.parameters.len() + usize::from(signature.is_open()),
            is_plain: !signature.is_open()
                && matches!(payload, Type::Void | Type::Primitive(_))
                && types().all(|ty| matches!(ty, Type::Primitive(_))),
            handlers: Handlers {
                call: (call as *const ()).expose_provenance(),
                finish: (finish as *const ()).expose_provenance(),
            },
        }
    }
}

impl Function {
    fn bind(
        definition: Arc<Definition>,
        zig_library: impl FnOnce(&Definition, &Zig) -> Result<(Library, Origin)>,
        compiler: &'static Compiler,
    ) -> Result<Value> {
        // Native code may wait for anything, and its stub says nothing of that.
        clj_runtime::heap::stop_keeping_roots();
        let started = Instant::now();
        let (library, origin) = match &definition.code {
            Code::Zig(zig) => zig_library(&definition, zig)?,
            Code::C(name) => (name.as_deref().map_or(Ok(Library::PROCESS), Library::named)?, Origin::Foreign),
        };
        let address = library.symbol(&definition.symbol).ok_or_else(|| {
            let place = match &definition.code {
                Code::C(Some(name)) => format!("the library {name}"),
                Code::C(None) => "this process; does it need a :library?".into(),
                Code::Zig(_) => "its library".into(),
            };
            throw!(LINKAGE_ERROR, "There is no symbol {} in {place}", definition.symbol)
        })?;
        let foreign = definition.foreign(address.expose_provenance());
        let stub = compiler.stub(&foreign)?;
        if foreign.has_status {
            panic::handle_panics_of(&library);
            [stub.entry(), stub.bridge()].into_iter().for_each(panic::catch_in);
        }
        let signature = &definition.signature;
        let arity = Arity { required: signature.parameters.len() as u8, variadic: signature.is_open() };
        let open_stubs = signature.is_open().then(|| variadic::Stubs::new(compiler));
        let library = library.file_of(address);
        let took = started.elapsed();
        let name = (*definition.var()).to_string().into();
        let function = Box::new(Function { definition, foreign, stub, open_stubs, origin, library, took });
        let lambda = Lambda::new(name, [arity], Captures::NONE, function);
        Ok(make_immortal(Closure::new(make_immortal(lambda).clone(), std::iter::empty())).to_value())
    }

    /// The native function that `value` is.
    pub fn of(value: &Value) -> Option<&Function> {
        value.downcast::<Closure>()?.lambda().source_as()
    }

    /// A function value with the same definition, for which Zig has run again.
    pub fn recompiled(&self, store: &Store, compiler: &'static Compiler) -> Result<Value> {
        Function::bind(self.definition.clone(), |definition, zig| store.compile(definition, zig), compiler)
    }

    /// What it was defined as.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// What its stub was made from.
    pub fn foreign(&self) -> &Foreign {
        &self.foreign
    }

    /// Where its library came from.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// The file that holds its code.
    pub fn file(&self) -> Option<&Path> {
        self.library.as_deref()
    }

    /// The bytes of its stub.
    pub fn stub_size(&self) -> usize {
        self.stub.entry().len() + self.stub.bridge().len()
    }

    /// How long it took to get its code.
    pub fn took(&self) -> Duration {
        self.took
    }
}

impl CodeSource for Function {
    fn link(&self, _: usize) -> Result<CodeAddress<'_>> {
        // SAFETY: the entry has the calling convention for this arity, and `self` owns it.
        Ok(unsafe { CodeAddress::new(std::ptr::with_exposed_provenance(self.stub.entry().start)) })
    }
}

fn called(closure: &Value) -> &Function {
    Function::of(closure).expect("a stub is the code of a native function")
}

unsafe extern "C" fn call(closure: ManuallyDrop<Value>, args: *mut Value) -> Result<Value> {
    guard(|| {
        let Function { definition, foreign, stub, open_stubs, .. } = called(&closure);
        // SAFETY: the stub passes an array with a value for each parameter.
        let args = unsafe { std::slice::from_raw_parts_mut(args, foreign.arity) };
        let mut values: SmallVec<[Value; 8]> = args.iter_mut().map(Value::take).collect();
        let mut arguments = Arguments::default();
        arguments.add_all(definition, &values)?;
        let mut open_stub = None;
        if let Some(stubs) = open_stubs {
            let rest = values.pop().unwrap_or(Value::NIL);
            for value in rest.into_items().take(variadic::MAX_ARGUMENTS + 1) {
                values.push(value?);
            }
            open_stub = Some(stubs.get(foreign, &arguments.add_rest(definition, &values)?)?);
        }
        let bridge =
            std::ptr::with_exposed_provenance::<u8>(open_stub.as_deref().unwrap_or(stub).bridge().start);
        // SAFETY: the bridge has this type, and there is a word for each C parameter. What they point to
        // lives until the result is copied. The program that defines native code answers for what it does.
        unsafe {
            let bridge = std::mem::transmute::<*const u8, extern "C" fn(*const u64) -> Outcome>(bridge);
            convert::result(definition, bridge(arguments.words.as_ptr()))
        }
    })
}

unsafe extern "C" fn finish(closure: ManuallyDrop<Value>, word: u64, status: u64) -> Result<Value> {
    // SAFETY: the stub passes what its function has just returned.
    guard(|| unsafe { convert::result(&called(&closure).definition, Outcome { word, status }) })
}
