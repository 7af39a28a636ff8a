//! What a symbol means: a local, a capture, a var, a class or a static member.

use std::ops::Range;
use std::sync::Arc;

use clj_runtime::namespace::Mapping;
use clj_runtime::user::Field;
use clj_runtime::{Class, Namespace, Ref, Result, Symbol, Value, Var, throw};
use rustc_hash::{FxHashMap, FxHashSet};

use super::local_binding::LocalBinding;
use super::static_types::type_of_var;
use super::{Analyzer, Operand};
use crate::ir::{BlockId, Builder, Graph, Local, Op, Shape, Slot, Type};

/// A local name.
pub(super) struct Binding {
    /// How many functions enclose the one that binds it.
    depth: usize,
    pub value: Operand,
    /// The mutable field that it is, if any. Its value is then the cell.
    pub mutable_field: Option<&'static Field>,
}

/// Where a function keeps the outer bindings that it uses.
#[derive(Clone)]
pub(super) enum Home {
    /// In its closure.
    Closure,
    /// In its closure, which runs once and so moves them out.
    Thunk,
    /// In the group that it shares with these bindings of a `letfn*`, after their lambdas.
    Group(Range<usize>),
    /// In its first argument, as a method does.
    Receiver(Shape, &'static Class),
}

/// A function being analysed.
pub(super) struct Frame {
    pub name: Arc<str>,
    /// The bindings of outer functions that it uses.
    pub captures: Vec<usize>,
    /// Where it keeps them.
    pub home: Home,
    /// The body being analysed.
    pub builder: Builder,
    /// The captures that this body has moved out.
    pub taken: FxHashMap<usize, Local>,
    /// A local whose truth is known in a block, because the only way in tested it.
    pub tested: FxHashMap<BlockId, (Local, bool)>,
    /// The static type of all that is passed to a parameter of a block.
    pub arrivals: FxHashMap<(BlockId, usize), Option<&'static Class>>,
    /// The parameters of loops that are primitive longs.
    pub long_parameters: FxHashSet<(BlockId, usize)>,
    /// How many loops enclose the current form.
    pub loops: usize,
}

impl Frame {
    pub fn new(name: Arc<str>) -> Frame {
        Frame {
            name,
            captures: Vec::new(),
            home: Home::Closure,
            builder: Builder::new(0),
            taken: FxHashMap::default(),
            tested: FxHashMap::default(),
            arrivals: FxHashMap::default(),
            long_parameters: FxHashSet::default(),
            loops: 0,
        }
    }

    fn capture_index(&mut self, binding: usize) -> usize {
        self.captures.iter().position(|&captured| captured == binding).unwrap_or_else(|| {
            self.captures.push(binding);
            self.captures.len() - 1
        })
    }

    /// The value here of an outer function's binding.
    fn capture(&mut self, binding: usize) -> Local {
        let closure = self.builder.graph().closure();
        let (shape, object, first) = match self.home.clone() {
            Home::Closure => (Shape::Closure, closure, 0),
            Home::Receiver(shape, _) => (shape, self.builder.parameters(Graph::ENTRY)[1], 0),
            Home::Thunk => {
                let op = Op::TakeCapture(self.capture_index(binding) as u32);
                return *self
                    .taken
                    .entry(binding)
                    .or_insert_with(|| self.builder.emit_at_entry(op, &[closure]));
            }
            Home::Group(members) => {
                let group = self.builder.emit(
                    Op::Project(Shape::Closure, 0, Type::Object(Shape::Group)),
                    &[closure],
                    None,
                );
                if members.contains(&binding) {
                    // A sibling is made afresh, since closures that held each other would never be freed.
                    let project = Op::Project(
                        Shape::Group,
                        (binding - members.start) as u32,
                        Type::Object(Shape::Other),
                    );
                    let lambda = self.builder.emit(project, &[group], None);
                    return self.builder.emit(Op::Construct(Shape::Closure), &[lambda, group], None);
                }
                (Shape::Group, group, members.len())
            }
        };
        let index = first + self.capture_index(binding);
        self.builder.emit(Op::Project(shape, index as u32, Type::Any), &[object], None)
    }
}

/// Refuses another namespace's private var.
pub(super) fn check_access(var: &Ref<Var>) -> Result<()> {
    let here = Namespace::current()?;
    if var.flags().private && !var.namespace().is_some_and(|home| home.as_value().is(here.as_value())) {
        return Err(throw!(ILLEGAL_STATE_EXCEPTION, "var: {} is not public", var.as_value()));
    }
    Ok(())
}

impl Analyzer<'_> {
    /// Brings `name` into scope, and returns its index.
    pub(super) fn bind(&mut self, name: &Value, value: Operand) -> Result<usize> {
        let symbol = name.downcast::<Symbol>();
        let symbol = symbol.ok_or_else(|| {
            throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Bad binding form, expected symbol, got: {name}")
        })?;
        if symbol.namespace().is_some() {
            return Err(throw!(RUNTIME_EXCEPTION, "Can't let qualified name: {name}"));
        }
        let index = self.bindings.len();
        let value = self.tagged_as(value, name)?;
        let local = Ref::new(LocalBinding { index, name: name.clone(), class: value.static_type() });
        self.bindings.push(Binding { depth: self.outer_frames.len(), value, mutable_field: None });
        // Macros read hints from the keys of `&env`, so the key is replaced too.
        self.scope = self.scope.take().dissoc(name)?.assoc(name.clone(), local.into())?;
        Ok(index)
    }

    /// Brings a field into scope. Only methods use it, and they find it among their captures.
    pub(super) fn bind_field(
        &mut self,
        name: &Value,
        mutable_field: Option<&'static Field>,
    ) -> Result<usize> {
        let index = self.bind(name, self.frame.builder.graph().closure().into())?;
        self.bindings[index].mutable_field = mutable_field;
        Ok(index)
    }

    /// Runs `analyze`, then forgets the names it bound.
    pub(super) fn scoped<T>(&mut self, analyze: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.scope.clone();
        let result = analyze(self);
        self.scope = outer;
        result
    }

    pub(super) fn find_binding(&self, name: &Value) -> Result<Option<usize>> {
        Ok(self.scope.get(name)?.and_then(|local| Some(local.downcast::<LocalBinding>()?.index)))
    }

    /// A binding's value in the current function.
    pub(super) fn binding(&mut self, index: usize) -> Operand {
        match &self.bindings[index] {
            Binding { value: Operand::Local(_, hint, class), depth, .. }
                if *depth < self.outer_frames.len() =>
            {
                Operand::Local(self.frame.capture(index), *hint, *class)
            }
            Binding { value, .. } => value.clone(),
        }
    }

    /// The var that `symbol` names, unless a local hides it.
    pub(super) fn find_var(&self, symbol: &Ref<Symbol>) -> Result<Option<Ref<Var>>> {
        if self.find_binding(symbol.as_value())?.is_some() {
            return Ok(None);
        }
        match Namespace::current()?.resolve(symbol) {
            Some(Mapping::Var(var)) => Ok(Some(var)),
            _ => Ok(None),
        }
    }

    /// The same, if the current namespace may use its value.
    pub(super) fn plain_var(&self, symbol: &Ref<Symbol>) -> Result<Option<Ref<Var>>> {
        let Some(var) = self.find_var(symbol)? else { return Ok(None) };
        if var.flags().is_macro {
            return Err(throw!(RUNTIME_EXCEPTION, "Can't take value of a macro: {}", var.as_value()));
        }
        if !self.options.library {
            check_access(&var)?;
        }
        Ok(Some(var))
    }

    pub(super) fn symbol(&mut self, symbol: &Ref<Symbol>) -> Result<Operand> {
        if let Some(index) = self.find_binding(symbol.as_value())? {
            let value = self.binding(index);
            return if self.bindings[index].mutable_field.is_some() {
                self.load_field(value)
            } else {
                Ok(value)
            };
        }
        if let Some(var) = self.plain_var(symbol)? {
            let class = type_of_var(&var, None)?;
            return Ok(self.var_value(var)?.typed(class));
        }
        let (here, name) = (Namespace::current()?, symbol.as_value());
        let failure = match (here.resolve(symbol), symbol.namespace()) {
            (Some(class), _) => return Ok(Operand::Constant(class.into())),
            (None, None) if symbol.name().trim_matches('.').contains('.') => {
                throw!(CLASS_NOT_FOUND_EXCEPTION, "{name}")
            }
            (None, None) => throw!(RUNTIME_EXCEPTION, "Unable to resolve symbol: {name} in this context"),
            (None, Some(qualifier)) if here.qualifier(qualifier).is_some() => {
                throw!(RUNTIME_EXCEPTION, "No such var: {name}")
            }
            (None, Some(qualifier)) => match self.qualifying_class(symbol)? {
                Some(_) if let Some(function) = self.converting_method(symbol)? => {
                    return self.value(&function);
                }
                Some(class) => return self.member_value(class, symbol.name()),
                None => throw!(RUNTIME_EXCEPTION, "No such namespace: {qualifier}"),
            },
        };
        Err(self.unresolved(failure, symbol))
    }

    pub(super) fn var_value(&mut self, var: Ref<Var>) -> Result<Operand> {
        let flags = var.flags();
        if flags.dynamic {
            return self.primitive("binding-of", &[Operand::Constant(var.into())]);
        }
        if flags.constant && var.has_root() {
            return Ok(Operand::Constant(var.root()));
        }
        let op = if self.options.library && (var.builtin().is_some() || var.original().is_some()) {
            Op::Constant(self.frame.builder.slot(Slot::Original(var)), Type::Object(Shape::Closure))
        } else {
            Op::Root(self.frame.builder.slot(Slot::Var(var)))
        };
        Ok(self.emit(op, &[]))
    }

    pub(super) fn known_truth(&self, operand: &Operand) -> Option<bool> {
        match operand {
            Operand::Constant(value) => Some(value.is_truthy()),
            Operand::Local(local, ..) => {
                let (tested, truth) = self.frame.tested.get(&self.frame.builder.current())?;
                (tested == local).then_some(*truth)
            }
        }
    }
}
