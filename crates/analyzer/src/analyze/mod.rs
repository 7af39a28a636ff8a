//! Turns forms into IR, expanding macros on the way.
//!
//! Each form is analysed towards a [`Destination`], which flows into the tails of `do`, `let`, `if` and
//! `loop`. So a test jumps straight to its branch and a result is returned where it is made.

mod call;
mod case;
mod control;
mod definition;
mod error;
mod exception;
mod expand;
mod function;
mod inlining;
mod interop;
mod literal;
mod local_binding;
mod scope;
mod static_types;
mod types;

use std::sync::Arc;

pub use call::PRIMITIVES;
use clj_reader::is_special;
use clj_runtime::function::{Arity, Captures, Lambda};
use clj_runtime::namespace::Mapping;
use clj_runtime::user::{Field, Primitive};
use clj_runtime::{Class, Namespace, Ref, Result, Symbol, Value, Var, keyword, poll};
pub use error::{Detail, Phase, wrap as wrap_error};
pub use expand::{expand, expand_once};
use scope::{Binding, Frame};
pub use static_types::type_named_by;

use crate::ir::{BlockId, Builder, Element, Exit, Function, Local, Op, Position};

/// What analysis needs from the rest of the system.
pub trait Environment {
    /// Makes an analysed function callable.
    fn lambda(&self, function: Function) -> Ref<Lambda>;
}

/// How to analyse a form.
#[derive(Clone)]
pub struct Options {
    /// The file it comes from.
    pub file: Arc<str>,
    /// Where it starts, for the parts of it that do not say.
    pub position: Position,
    /// Whether it is part of the built-in library, whose calls ignore redefinition.
    pub library: bool,
    /// Applies a macro to its arguments.
    pub call_macro: fn(&Ref<Var>, Value) -> Result<Value>,
}

/// How to get the value of a top-level expression. Only the last needs machine code.
#[derive(Clone)]
pub enum Evaluation {
    /// It is this.
    Constant(Value),
    /// Read this var.
    Read(Ref<Var>),
    /// Call this with no arguments.
    Run(Ref<Lambda>),
}

/// An analysed top-level form.
#[derive(Clone)]
pub enum TopLevel {
    /// Anything but a `def`.
    Expression(Evaluation),
    /// A `def`.
    Definition {
        /// The var.
        var: Ref<Var>,
        /// Its root, if the form gives one.
        root: Option<Evaluation>,
        /// Its metadata.
        meta: Evaluation,
    },
}

/// What a hint promises of a value.
#[derive(Clone, Copy, PartialEq)]
enum Hint {
    Long,
    Double,
    Array(Element),
    /// The JVM would hold it as an object, whatever it is: it comes from a `loop` or a `try`.
    Boxed,
}

impl Hint {
    fn of_field(field: &Field) -> Option<Hint> {
        match field.primitive? {
            Primitive::Long => Some(Hint::Long),
            Primitive::Double => Some(Hint::Double),
            _ => None,
        }
    }
}

/// The value of a form.
#[derive(Clone)]
enum Operand {
    /// Known now; no instruction is emitted until it is used.
    Constant(Value),
    /// With the type that the JVM's compiler would give it.
    Local(Local, Option<Hint>, Option<&'static Class>),
}

impl From<Local> for Operand {
    fn from(local: Local) -> Operand {
        Operand::Local(local, None, None)
    }
}

/// Where a form's value goes.
#[derive(Clone, Copy, PartialEq)]
enum Destination {
    /// To the code that follows. With any other destination, the operand given back means nothing.
    Here,
    /// Nowhere, but the code that follows still runs.
    Effect,
    /// Out of the function.
    Return,
    /// To a block's parameter.
    Join(BlockId),
    /// Nowhere; control goes to the block.
    Skip(BlockId),
    /// Its truth picks one of two blocks.
    Test([BlockId; 2]),
}

/// What `recur` may do in a form.
#[derive(Clone, Copy)]
enum Recur<'a> {
    NotInTail,
    AcrossTry,
    /// Jump to this block, coercing each argument whose parameter is primitive.
    To(BlockId, &'a [Option<Hint>]),
}

/// A form's place in the one around it.
#[derive(Clone, Copy)]
struct Place<'a> {
    destination: Destination,
    recur: Recur<'a>,
}

impl Place<'_> {
    const fn not_in_tail(destination: Destination) -> Place<'static> {
        Place { destination, recur: Recur::NotInTail }
    }
}

const MEANINGLESS: Operand = Operand::Constant(Value::NIL);

struct Analyzer<'e> {
    environment: &'e dyn Environment,
    options: &'e Options,
    /// The innermost form's position.
    position: Position,
    /// The locals in scope, as a Clojure map from symbol to `LocalBinding`: it is also `&env`.
    scope: Value,
    bindings: Vec<Binding>,
    /// The function being analysed, and those around it, outermost first.
    frame: Frame,
    outer_frames: Vec<Frame>,
    /// The name that a `fn*` met next takes from its `def`.
    pending_name: Option<Arc<str>>,
    own_type: Option<types::OwnType>,
    /// How many `reify*` forms have been met.
    reifications: usize,
    /// How many calls have had an overload chosen by the static types of their arguments.
    typed_choices: usize,
    /// The referrals that a `def` has replaced, to put back if the form is refused.
    displaced: Vec<(Ref<Namespace>, Ref<Symbol>, Ref<Var>)>,
}

/// Analyses a top-level form that is already expanded and is not a `do`.
pub fn analyze(form: &Value, environment: &dyn Environment, options: &Options) -> Result<TopLevel> {
    let position = position_of(form)?.unwrap_or(options.position);
    let frame = Frame::new(format!("{}/eval", Namespace::current()?.name()).into());
    let mut analyzer = Analyzer {
        environment,
        options,
        position,
        scope: Value::NIL,
        bindings: Vec::new(),
        frame,
        outer_frames: Vec::new(),
        pending_name: None,
        own_type: None,
        reifications: 0,
        typed_choices: 0,
        displaced: Vec::new(),
    };
    let analysed = match special_name(form)?.as_ref().map(|name| name.name()) {
        Some("def") => arguments(form).and_then(|args| analyzer.top_level_definition(&args)),
        _ => analyzer.evaluation(form).map(TopLevel::Expression),
    };
    analysed.map_err(|thrown| {
        for (namespace, name, var) in &analyzer.displaced {
            namespace.map(name.name(), Mapping::Var(var.clone()));
        }
        analyzer.syntax_error(thrown, form)
    })
}

/// Where the reader found `form`.
pub fn position_of(form: &Value) -> Result<Option<Position>> {
    position_in(&form.meta()?)
}

/// The `:line` and `:column` in a map.
pub fn position_in(meta: &Value) -> Result<Option<Position>> {
    let number = |key| {
        meta.get(key).map(|found| found.as_ref().and_then(clj_runtime::number::as_integer).map(|n| n as u32))
    };
    let column = number(keyword!("column"))?.unwrap_or(0);
    Ok(number(keyword!("line"))?.map(|line| Position { line, column }))
}

/// The symbol that starts `form`, if it is a list that starts with one.
pub fn head_symbol(form: &Value) -> Result<Option<Ref<Symbol>>> {
    Ok(if form.is_seq() { form.first()?.try_cast().ok() } else { None })
}

fn special_name(form: &Value) -> Result<Option<Ref<Symbol>>> {
    Ok(head_symbol(form)?.filter(|head| head.simple_name().is_some_and(is_special)))
}

fn items(form: &Value) -> Result<Vec<Value>> {
    form.iter().collect()
}

fn arguments(form: &Value) -> Result<Vec<Value>> {
    form.iter().skip(1).collect()
}

/// Whether a form has metadata such as `^:once`.
fn is_marked(form: &Value, key: &Value) -> Result<bool> {
    Ok(form.meta()?.get(key)?.is_some_and(|flag| flag.is_truthy()))
}

/// The hint on a form, if it is a primitive or an array of one.
fn hint_of(form: &Value) -> Result<Option<Hint>> {
    let tag = form.meta()?.get(keyword!("tag"))?;
    Ok(match tag.as_ref().and_then(|tag| tag.downcast::<Symbol>()?.simple_name()) {
        Some("long") => Some(Hint::Long),
        Some("double") => Some(Hint::Double),
        other => other.and_then(|name| Element::named(name.strip_suffix('s')?)).map(Hint::Array),
    })
}

impl Operand {
    fn hint(&self) -> Option<Hint> {
        match self {
            Operand::Constant(value) => {
                value.as_long().map(|_| Hint::Long).or(value.as_double().map(|_| Hint::Double))
            }
            Operand::Local(_, hint, _) => *hint,
        }
    }

    fn hinted(self, hint: Option<Hint>) -> Operand {
        match self {
            Operand::Local(local, Some(Hint::Boxed), class) => {
                Operand::Local(local, hint.or(Some(Hint::Boxed)), class)
            }
            Operand::Local(local, known, class) => {
                Operand::Local(local, known.or(hint), class.filter(|_| hint != Some(Hint::Boxed)))
            }
            constant => constant,
        }
    }
}

impl Analyzer<'_> {
    /// Analyses a top-level expression as a function of no arguments, unless it is trivial.
    fn evaluation(&mut self, form: &Value) -> Result<Evaluation> {
        if let Some(var) = form.downcast().map(|symbol| self.plain_var(symbol)).transpose()?.flatten() {
            return Ok(Evaluation::Read(var));
        }
        self.frame = Frame::new(self.frame.name.clone());
        self.emit(Op::Poll { of_stack: true }, &[]);
        let value = self.value(form)?;
        if let Operand::Constant(constant) = &value
            && matches!(&self.frame.builder.graph().blocks.raw[..], [only] if only.instructions.len() == 1)
        {
            return Ok(Evaluation::Constant(constant.clone()));
        }
        self.deliver(value, Destination::Return);
        let body = std::mem::replace(&mut self.frame.builder, Builder::new(0))
            .finish(Arity { required: 0, variadic: false });
        let (name, file) = (self.frame.name.clone(), self.options.file.clone());
        Ok(Evaluation::Run(self.environment.lambda(Function {
            name,
            file,
            captures: Captures::NONE,
            bodies: vec![body],
        })))
    }

    fn value(&mut self, form: &Value) -> Result<Operand> {
        self.form(form, Place::not_in_tail(Destination::Here))
    }

    fn values(&mut self, forms: &[Value]) -> Result<Vec<Operand>> {
        forms.iter().map(|form| self.value(form)).collect()
    }

    fn form(&mut self, form: &Value, place: Place) -> Result<Operand> {
        poll()?;
        let name = self.pending_name.take();
        let operand = if let Some(symbol) = form.downcast::<Symbol>() {
            self.symbol(symbol).and_then(|operand| self.tagged_as(operand, form))?
        } else if form.is_seq() && !form.clone().seq()?.is_nil() {
            let outer = self.position;
            self.position = position_of(form)?.unwrap_or(outer);
            let result = self.list(form, name, place).map_err(|thrown| self.syntax_error(thrown, form));
            self.position = outer;
            return if place.destination == Destination::Here {
                self.tagged_as(result?, form)
            } else {
                result
            };
        } else {
            self.literal(form)?
        };
        Ok(self.deliver(operand, place.destination))
    }

    fn list(&mut self, form: &Value, name: Option<Arc<str>>, place: Place) -> Result<Operand> {
        if let Some(expansion) = expand::step(form, &self.scope, self.options, self.position)? {
            self.pending_name = name;
            return self.form(&expansion, place);
        }
        let args = &arguments(form)?[..];
        let operand = match special_name(form)?.as_ref().map(|name| name.name()) {
            Some("do") => return self.body(args, place),
            Some("if") => return self.if_form(args, place),
            Some("let*") => return self.let_form(args, place),
            Some("loop*") => return self.loop_form(args, place),
            Some("recur") => return self.recur_form(args, place),
            Some("letfn*") => return self.letfn_form(args, place),
            Some("case*") => return self.case_form(args, place),
            Some("try") => return self.try_form(args, place),
            Some("throw") => self.throw_form(args)?,
            Some(name @ ("monitor-enter" | "monitor-exit")) => self.monitor_form(name, args)?,
            Some("fn*") => self.fn_form(form, name)?,
            Some("def") => self.def_form(args)?,
            Some("var") => self.var_form(args)?,
            Some("set!") => self.set_form(args)?,
            Some("quote") => literal::quotation(args)?,
            Some("deftype*") => self.deftype_form(args)?,
            Some("reify*") => self.reify_form(args)?,
            Some("new") => self.new_form(args)?,
            Some(".") => self.dot_form(args)?,
            _ => match expand::inline(form, &self.scope)? {
                Some(expansion) => return self.form(&expansion, place),
                None => self.call(&form.first()?, args, place.destination)?,
            },
        };
        Ok(self.deliver(operand, place.destination))
    }

    /// Sends a value to its destination.
    fn deliver(&mut self, operand: Operand, destination: Destination) -> Operand {
        let exit = match destination {
            Destination::Here | Destination::Effect => return operand,
            Destination::Return => Exit::Return(self.local(&operand)),
            Destination::Join(block) => {
                self.frame.note_arrival(block, 0, &operand);
                Exit::Jump(block, [self.local(&operand)][..].into())
            }
            Destination::Skip(block) => Exit::Jump(block, Default::default()),
            Destination::Test(targets) => match self.known_truth(&operand) {
                Some(truth) => Exit::Jump(targets[usize::from(!truth)], Default::default()),
                None => Exit::Branch(self.local(&operand), targets),
            },
        };
        self.frame.builder.exit(exit);
        MEANINGLESS
    }

    /// Runs `analyze`, which ends in several blocks, with a destination that each of them can jump to.
    fn joined(
        &mut self,
        place: Place,
        analyze: impl FnOnce(&mut Self, Place) -> Result<()>,
    ) -> Result<Operand> {
        let builder = &mut self.frame.builder;
        let destination = match place.destination {
            Destination::Here => Destination::Join(builder.block(1)),
            Destination::Effect => Destination::Skip(builder.block(0)),
            _ => return analyze(self, place).map(|()| MEANINGLESS),
        };
        analyze(self, Place { destination, ..place })?;
        let (Destination::Join(join) | Destination::Skip(join)) = destination else { return Ok(MEANINGLESS) };
        self.frame.builder.switch_to(join);
        let class = self.frame.arriving_type(join, 0);
        Ok(self
            .frame
            .builder
            .parameters(join)
            .first()
            .map_or(MEANINGLESS, |&value| Operand::Local(value, None, class)))
    }

    fn local(&mut self, operand: &Operand) -> Local {
        match operand {
            Operand::Constant(value) => self.frame.builder.constant(value),
            Operand::Local(local, ..) => *local,
        }
    }

    fn locals(&mut self, operands: &[Operand]) -> Vec<Local> {
        operands.iter().map(|operand| self.local(operand)).collect()
    }

    fn emit(&mut self, op: Op, args: &[Operand]) -> Operand {
        let args = self.locals(args);
        self.frame.builder.emit(op, &args, Some(self.position)).into()
    }
}
