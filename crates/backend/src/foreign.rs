//! Call stubs: machine code that calls a function with the C convention, described by a [`Foreign`].
//!
//! A stub has two parts. Its *entry* is the body of a Clojure function: it converts immediate arguments
//! and results inline, and leaves all others to [`Handlers`]. Those make the call through its *bridge*,
//! which takes and gives plain words. A word holds an integer or a boolean widened to 64 bits, or the
//! bits of a double.
//!
//! Any C function may be variadic, whatever it was declared as, so it is called through a *prologue*.

use std::ops::{Range, RangeInclusive};

use clj_runtime::Result;
use clj_runtime::function::MAX_DIRECT_ARGS;
use clj_runtime::support::layout::WORD;
use clj_runtime::value::word::*;
use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, InstBuilder, MemFlagsData, Signature, StackSlotData, StackSlotKind, Type, Value,
};
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext};

use crate::compiler::{Compiler, failure};
use crate::memory::Executable;

/// A C type that fits a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// A signed integer of this many bits.
    Signed(u8),
    /// An unsigned integer of this many bits, or a pointer.
    Unsigned(u8),
    /// `float`.
    Float,
    /// `double`.
    Double,
    /// `bool`.
    Bool,
}

impl Scalar {
    /// The integers that it holds exactly, with no gap between them.
    pub fn integers(self) -> RangeInclusive<i128> {
        match self {
            Scalar::Signed(bits) => -(1 << (bits - 1))..=(1 << (bits - 1)) - 1,
            Scalar::Unsigned(bits) => 0..=(1 << bits) - 1,
            Scalar::Float => -(1 << f32::MANTISSA_DIGITS)..=1 << f32::MANTISSA_DIGITS,
            Scalar::Double => -(1 << f64::MANTISSA_DIGITS)..=1 << f64::MANTISSA_DIGITS,
            Scalar::Bool => 0..=1,
        }
    }

    /// What C passes it as, after the `...`.
    fn promoted(self) -> Scalar {
        match self {
            Scalar::Signed(..32) | Scalar::Unsigned(..32) | Scalar::Bool => Scalar::Signed(32),
            Scalar::Float => Scalar::Double,
            _ => self,
        }
    }

    fn parameter(self) -> AbiParam {
        let integer = |bits: u8| AbiParam::new(Type::int(bits.into()).unwrap_or(I64));
        match self {
            Scalar::Signed(bits) => integer(bits).sext(),
            Scalar::Unsigned(bits) => integer(bits).uext(),
            Scalar::Float => AbiParam::new(F32),
            Scalar::Double => AbiParam::new(F64),
            Scalar::Bool => AbiParam::new(I8).uext(),
        }
    }
}

/// A function with the C convention.
#[derive(Clone, Debug)]
pub struct Foreign {
    /// Where its code is.
    pub address: usize,
    /// What it takes.
    pub parameters: Vec<Scalar>,
    /// How many of those come before its `...`, if it has one.
    pub fixed: usize,
    /// What it gives, if anything.
    pub result: Option<Scalar>,
    /// Whether it returns a struct of two words: its result, and a status that is usually zero.
    pub has_status: bool,
    /// How many arguments its Clojure function takes.
    pub arity: usize,
    /// Whether those are just its parameters, and its result too is a plain number, boolean or nothing.
    pub is_plain: bool,
    /// What does the rest.
    pub handlers: Handlers,
}

/// The addresses of two functions with the C convention. Each gives a value, or zero after a throw.
#[derive(Clone, Copy, Debug)]
pub struct Handlers {
    /// `(closure, array of arguments)`. Makes the whole call, and takes the arguments out of the array.
    pub call: usize,
    /// `(closure, word, status)`. Converts a result.
    pub finish: usize,
}

/// The machine code for one [`Foreign`].
pub struct Stub {
    entry: Executable,
    bridge: Executable,
    _prologue: Option<Executable>,
}

impl Stub {
    /// The instructions of the Clojure function's body.
    pub fn entry(&self) -> Range<usize> {
        self.entry.addresses()
    }

    /// Those of `extern "C" fn(array of words) -> (word, status)`.
    pub fn bridge(&self) -> Range<usize> {
        self.bridge.addresses()
    }
}

fn install(code: &[u8]) -> Result<Executable> {
    crate::module::publish(code, Vec::new(), &[])
}

/// Code that jumps to `address` with a bound on the vector registers in use. On x86-64 a variadic function reads
/// that from `al`, which Cranelift cannot set. Other functions ignore it, and no call preserves `rax` or `r11`.
fn prologue(address: usize) -> Vec<u8> {
    const MOV_EAX_8: [u8; 5] = [0xb8, 8, 0, 0, 0];
    const MOV_R11: [u8; 2] = [0x49, 0xbb];
    const JMP_R11: [u8; 3] = [0x41, 0xff, 0xe3];
    [&MOV_EAX_8[..], &MOV_R11, &address.to_le_bytes(), &JMP_R11].concat()
}

impl Compiler {
    /// The stub for `foreign`.
    pub fn stub(&self, foreign: &Foreign) -> Result<Stub> {
        // Only our own Zig wrappers give a status, and none is variadic.
        let needs_prologue = cfg!(target_arch = "x86_64") && !foreign.has_status;
        let prologue = needs_prologue.then(|| install(&prologue(foreign.address))).transpose()?;
        let address = prologue.as_ref().map_or(foreign.address, |prologue| prologue.addresses().start);
        let foreign = &Foreign { address, ..foreign.clone() };
        let compile = |part| {
            let mut context = self.generate(foreign, part)?;
            let compiled = context.compile(self.isa()?, &mut ControlPlane::default());
            let compiled = compiled.map_err(|error| failure(error.inner))?;
            if let Some(relocation) = compiled.buffer.relocs().first() {
                return Err(failure(relocation));
            }
            install(compiled.code_buffer())
        };
        Ok(Stub { entry: compile(Part::Entry)?, bridge: compile(Part::Bridge)?, _prologue: prologue })
    }

    /// The Cranelift IR and the assembly listing of the stub's entry.
    pub fn stub_listings(&self, foreign: &Foreign) -> Result<[String; 2]> {
        let mut context = self.generate(foreign, Part::Entry)?;
        context.set_disasm(true);
        let compiled = context.compile(self.isa()?, &mut ControlPlane::default());
        let assembly = compiled.map_err(|error| failure(error.inner))?.vcode.clone().unwrap_or_default();
        Ok([context.func.display().to_string(), assembly])
    }

    fn generate(&self, foreign: &Foreign, part: Part) -> Result<Context> {
        let (isa, mut context, mut frontend) = (self.isa()?, Context::new(), FunctionBuilderContext::new());
        let (parameters, results) = match part {
            Part::Entry if foreign.arity > MAX_DIRECT_ARGS => (3, 1),
            Part::Entry => (2 + foreign.arity, 1),
            Part::Bridge => (1, 2),
        };
        let words = |count| vec![AbiParam::new(I64); count];
        context.func.signature = Signature {
            params: words(parameters),
            returns: words(results),
            call_conv: isa.default_call_conv(),
        };
        let mut builder = FunctionBuilder::new(&mut context.func, &mut frontend);
        let start = builder.create_block();
        builder.append_block_params_for_function_params(start);
        builder.switch_to_block(start);
        let received = builder.block_params(start).to_vec();
        let mut generator = Generator { builder, foreign };
        match part {
            Part::Entry => generator.entry(received[1], &received[2..]),
            Part::Bridge => generator.bridge(received[0]),
        }
        generator.builder.seal_all_blocks();
        generator.builder.finalize(isa.frontend_config());
        Ok(context)
    }
}

#[derive(Clone, Copy)]
enum Part {
    Entry,
    Bridge,
}

struct Generator<'a> {
    builder: FunctionBuilder<'a>,
    foreign: &'a Foreign,
}

impl<'a> Generator<'a> {
    fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.builder.ins()
    }

    fn word(&mut self, bits: u64) -> Value {
        self.ins().iconst(I64, bits as i64)
    }

    fn reinterpret(&mut self, ty: Type, value: Value) -> Value {
        self.ins().bitcast(ty, MemFlagsData::new(), value)
    }

    fn load_all(&mut self, array: Value, count: usize) -> Vec<Value> {
        let offsets = (0..count).map(|index| (index * WORD) as i32);
        offsets.map(|offset| self.ins().load(I64, MemFlagsData::trusted(), array, offset)).collect()
    }

    fn cold_block(&mut self) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    /// Goes on if `condition` is zero, and else leaves for `otherwise`.
    fn forbid(&mut self, condition: Value, otherwise: Block) {
        let next = self.builder.create_block();
        self.ins().brif(condition, otherwise, &[], next, &[]);
        self.builder.switch_to_block(next);
    }

    fn call(&mut self, address: usize, types: [Vec<AbiParam>; 2], args: &[Value]) -> Vec<Value> {
        let ([params, returns], call_conv) = (types, self.builder.func.signature.call_conv);
        let signature = self.builder.import_signature(Signature { params, returns, call_conv });
        let code = self.word(address as u64);
        let call = self.ins().call_indirect(signature, code, args);
        self.builder.inst_results(call).to_vec()
    }

    fn return_from_handler(&mut self, handler: usize, args: &[Value]) {
        let result = self.call(handler, [args.len(), 1].map(|count| vec![AbiParam::new(I64); count]), args);
        self.ins().return_(&result);
    }

    /// Calls the foreign function with `words`, and gives its result's word and its status.
    fn call_foreign(&mut self, words: &[Value]) -> [Value; 2] {
        let Foreign { address, parameters, fixed, result, has_status, .. } = self.foreign;
        let pass = |(index, (&ty, &word)): (usize, (&Scalar, &Value))| {
            if index < *fixed {
                (ty.parameter(), self.narrow(ty, word))
            } else {
                (ty.promoted().parameter(), self.promote(ty, word))
            }
        };
        let (params, args): (Vec<_>, Vec<_>) = parameters.iter().zip(words).enumerate().map(pass).unzip();
        let returns = if *has_status {
            vec![AbiParam::new(I64); 2]
        } else {
            result.iter().map(|ty| ty.parameter()).collect()
        };
        let results = self.call(*address, [params, returns], &args);
        let zero = self.word(0);
        match (&results[..], result) {
            (&[word, status], _) => [word, status],
            (&[value], &Some(ty)) => [self.widen(ty, value), zero],
            _ => [zero, zero],
        }
    }

    fn narrow(&mut self, ty: Scalar, word: Value) -> Value {
        match ty.parameter().value_type {
            I64 => word,
            F64 => self.reinterpret(F64, word),
            F32 => {
                let double = self.reinterpret(F64, word);
                self.ins().fdemote(F32, double)
            }
            integer => self.ins().ireduce(integer, word),
        }
    }

    fn promote(&mut self, ty: Scalar, word: Value) -> Value {
        if ty != Scalar::Float {
            return self.narrow(ty.promoted(), word);
        }
        let float = self.narrow(ty, word);
        self.ins().fpromote(F64, float)
    }

    fn widen(&mut self, ty: Scalar, value: Value) -> Value {
        match ty {
            Scalar::Signed(64) | Scalar::Unsigned(64) => value,
            Scalar::Signed(_) => self.ins().sextend(I64, value),
            Scalar::Unsigned(_) | Scalar::Bool => self.ins().uextend(I64, value),
            Scalar::Double => self.reinterpret(I64, value),
            Scalar::Float => {
                let double = self.ins().fpromote(F64, value);
                self.reinterpret(I64, double)
            }
        }
    }

    fn bridge(&mut self, array: Value) {
        let words = self.load_all(array, self.foreign.parameters.len());
        let outcome = self.call_foreign(&words);
        self.ins().return_(&outcome);
    }

    fn entry(&mut self, closure: Value, received: &[Value]) {
        let Foreign { parameters, arity, is_plain, handlers, .. } = self.foreign;
        let array = (*arity > MAX_DIRECT_ARGS).then(|| received[0]);
        if *is_plain {
            let (general, unusual) = (self.cold_block(), self.cold_block());
            let args = array.map_or_else(|| received.to_vec(), |array| self.load_all(array, *arity));
            let words: Vec<_> =
                parameters.iter().zip(args).map(|(&ty, arg)| self.unbox(ty, arg, general)).collect();
            let [word, status] = self.call_foreign(&words);
            if self.foreign.has_status {
                self.forbid(status, unusual);
            }
            let result = self.immediate(word, unusual);
            self.ins().return_(&[result]);
            self.builder.switch_to_block(unusual);
            self.return_from_handler(handlers.finish, &[closure, word, status]);
            self.builder.switch_to_block(general);
        }
        let array = array.unwrap_or_else(|| self.spill(received));
        self.return_from_handler(handlers.call, &[closure, array]);
    }

    fn spill(&mut self, values: &[Value]) -> Value {
        let size = (values.len().max(1) * WORD) as u32;
        let slot =
            self.builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 3));
        for (index, &value) in values.iter().enumerate() {
            self.ins().stack_store(I64, value, slot, (index * WORD) as i32);
        }
        self.ins().stack_addr(I64, slot, 0)
    }

    /// The word for an argument that is immediate and fits `ty`.
    fn unbox(&mut self, ty: Scalar, arg: Value, otherwise: Block) -> Value {
        match ty {
            Scalar::Signed(_) | Scalar::Unsigned(_) => self.unbox_integer(ty, arg, otherwise),
            Scalar::Float | Scalar::Double => self.unbox_real(ty, arg, otherwise),
            Scalar::Bool => {
                let [is_true, is_false] =
                    [TRUE, FALSE].map(|word| self.ins().icmp_imm_s(IntCC::Equal, arg, word as i64));
                let is_neither = self.ins().icmp(IntCC::Equal, is_true, is_false);
                self.forbid(is_neither, otherwise);
                self.ins().uextend(I64, is_true)
            }
        }
    }

    /// Takes a fixnum, or an `Integer` such as `count` gives.
    fn unbox_integer(&mut self, ty: Scalar, arg: Value, otherwise: Block) -> Value {
        let (other, done) = (self.cold_block(), self.builder.create_block());
        let long = self.builder.append_block_param(done, I64);
        let (tag, of_fixnum) = (self.ins().band_imm_s(arg, 1), self.ins().sshr_imm_u(arg, 1));
        self.ins().brif(tag, done, &[of_fixnum.into()], other, &[]);
        self.builder.switch_to_block(other);
        let (tag, of_int) = (self.ins().band_imm_s(arg, 0xff), self.ins().sshr_imm_u(arg, 32));
        let is_int = self.ins().icmp_imm_s(IntCC::Equal, tag, INT as i64);
        self.ins().brif(is_int, done, &[of_int.into()], otherwise, &[]);
        self.builder.switch_to_block(done);
        if ty != Scalar::Signed(64) {
            let (least, most) = ty.integers().into_inner();
            let above_least = self.ins().iadd_imm_s(long, -least as i64);
            let span = i64::try_from(most - least).unwrap_or(i64::MAX);
            let is_outside = self.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, above_least, span);
            self.forbid(is_outside, otherwise);
        }
        long
    }

    fn flonum_tag_differs(&mut self, value: Value) -> Value {
        let tag = self.ins().iadd_imm_s(value, -(FLONUM_TAG as i64));
        self.ins().band_imm_s(tag, FLONUM_MASK as i64)
    }

    fn unbox_real(&mut self, ty: Scalar, arg: Value, otherwise: Block) -> Value {
        let (other, done) = (self.cold_block(), self.builder.create_block());
        let word = self.builder.append_block_param(done, I64);
        let is_other = self.flonum_tag_differs(arg);
        self.forbid(is_other, other);
        let biased = self.ins().rotr_imm_u(arg, i64::from(FLONUM_ROTATION));
        let bits = self.ins().iadd_imm_s(biased, FLONUM_BIAS.wrapping_neg() as i64);
        if ty == Scalar::Float {
            let (double, most) = (self.reinterpret(F64, bits), self.ins().f64const(f64::from(f32::MAX)));
            let magnitude = self.ins().fabs(double);
            let is_large = self.ins().fcmp(FloatCC::GreaterThan, magnitude, most);
            self.forbid(is_large, otherwise);
        }
        self.ins().jump(done, &[bits.into()]);
        self.builder.switch_to_block(other);
        let long = self.unbox_integer(ty, arg, otherwise);
        let double = self.ins().fcvt_from_sint(F64, long);
        let bits = self.reinterpret(I64, double);
        self.ins().jump(done, &[bits.into()]);
        self.builder.switch_to_block(done);
        word
    }

    /// The value of the result `word`, if it needs no heap.
    fn immediate(&mut self, word: Value, otherwise: Block) -> Value {
        match self.foreign.result {
            None => self.word(NIL),
            Some(Scalar::Bool) => {
                let (yes, no) = (self.word(TRUE), self.word(FALSE));
                self.ins().select(word, yes, no)
            }
            Some(Scalar::Float | Scalar::Double) => {
                let biased = self.ins().iadd_imm_s(word, FLONUM_BIAS as i64);
                let flonum = self.ins().rotl_imm_u(biased, i64::from(FLONUM_ROTATION));
                let is_other = self.flonum_tag_differs(flonum);
                self.forbid(is_other, otherwise);
                flonum
            }
            Some(integer) => {
                if integer == Scalar::Unsigned(64) {
                    let is_large = self.ins().icmp_imm_s(IntCC::SignedLessThan, word, 0);
                    self.forbid(is_large, otherwise);
                }
                let (doubled, overflowed) = self.ins().sadd_overflow(word, word);
                self.forbid(overflowed, otherwise);
                self.ins().iadd_imm_s(doubled, 1)
            }
        }
    }
}
