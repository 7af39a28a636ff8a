//! Compiles what was recorded, and encodes it.

use std::collections::BTreeMap;

use clj_analyzer::ir::{self, Collection};
use clj_analyzer::{self as analyzer, TopLevel};
use clj_host::{Request, Site};
use clj_runtime::function::{Captures, Closure, Lambda};
use clj_runtime::{
    Builtin, Class, Keyword, Namespace, Ref, Result, Symbol, Thrown, Value, Var, classes, poll, print, throw,
};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::format::*;
use super::read::read_printed;
use super::record::Recording;
use crate::function::{analysed, compile};

struct Writer<'a> {
    recording: &'a Recording,
    bytes: Vec<u8>,
    /// The functions written so far, by address.
    functions: FxHashMap<u64, Offset>,
    /// The user types met so far, and their records.
    types: Vec<(&'static Class, Offset)>,
    /// The function whose constants are being written.
    place: String,
}

pub(super) fn encode(recording: &Recording, build: u128) -> Result<Vec<u8>> {
    let mut writer = Writer {
        recording,
        bytes: Vec::new(),
        functions: FxHashMap::default(),
        types: Vec::new(),
        place: String::new(),
    };
    let mut tables: BTreeMap<&str, Table> = BTreeMap::new();
    let mut definitions = Vec::new();
    for ((namespace, name), action) in &recording.definitions {
        if let TopLevel::Definition { var, root, meta } = action {
            definitions.push((namespace, name, writer.definition(var, root.as_ref(), meta)?));
        }
    }
    let mut units = Table::new();
    for (resource, steps) in &recording.units {
        let steps = steps.iter().map(|step| writer.step(step)).collect::<Result<Vec<_>>>()?;
        units.push((resource, writer.put(&steps)));
    }
    let sources = crate::sources::all();
    let mut texts = Table::new();
    for (file, forms) in sources.iter().filter(|(file, _)| recording.keeps_text_of(file)) {
        let spans = forms.iter().map(|form| (form.start, form.span.clone())).collect();
        texts.push((file, writer.put::<Text>(&(forms.first().map_or("", |form| &form.text), spans))));
    }
    // Together and last, so that a look-up touches few pages.
    for (namespace, name, definition) in definitions {
        tables.entry(namespace).or_default().push((name, writer.put(&definition)));
    }
    let namespaces = tables.iter().map(|(name, table)| (*name, writer.put(table))).collect();
    let types = writer.types.iter().map(|&(class, offset)| (class.name(), offset)).collect();
    let index = writer.put(&Index { build, namespaces, units, texts, types, next_id: clj_reader::next_id() });
    writer.bytes.extend(index.to_le_bytes());
    Ok(writer.bytes)
}

fn owned(text: &str) -> Name<'static> {
    text.to_owned().into()
}

impl Writer<'_> {
    fn put<T: Serialize>(&mut self, record: &T) -> Offset {
        let offset = self.bytes.len() as Offset;
        postcard::to_io(record, &mut self.bytes).expect("a vector takes any output");
        offset
    }

    fn refuse(&self, value: &Value) -> Thrown {
        let (class, place) = (value.class_name(), &self.place);
        throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Cannot serialise the constant {value}, a {class}, in {place}")
    }

    fn step(&mut self, action: &TopLevel) -> Result<Offset> {
        let step = match action {
            TopLevel::Expression(evaluation) => {
                self.place = "a top-level form".into();
                Step::Expression(self.evaluation(evaluation)?)
            }
            TopLevel::Definition { var, root, meta } => {
                Step::Definition(self.var_name(var)?, self.definition(var, root.as_ref(), meta)?)
            }
        };
        Ok(self.put(&step))
    }

    fn definition(
        &mut self,
        var: &Ref<Var>,
        root: Option<&analyzer::Evaluation>,
        meta: &analyzer::Evaluation,
    ) -> Result<Definition> {
        self.place = var.as_value().to_string();
        let root = root.map(|root| self.evaluation(root)).transpose()?;
        Ok(Definition { flags: var.flags(), root, meta: self.evaluation(meta)? })
    }

    fn evaluation(&mut self, evaluation: &analyzer::Evaluation) -> Result<Offset> {
        let record = match evaluation {
            analyzer::Evaluation::Constant(value) => Evaluation::Constant(self.constant(value)?),
            analyzer::Evaluation::Read(var) => Evaluation::Read(self.var_name(var)?),
            analyzer::Evaluation::Run(lambda) => Evaluation::Run(self.function(lambda, lambda.as_value())?),
        };
        Ok(self.put(&record))
    }

    fn function(&mut self, lambda: &Ref<Lambda>, constant: &Value) -> Result<Offset> {
        if let Some(&offset) = self.functions.get(&lambda.as_value().bits()) {
            return Ok(offset);
        }
        let source = analysed(lambda).ok_or_else(|| self.refuse(constant))?;
        let ir::Function { name, file, captures, bodies } = source;
        let outer = std::mem::replace(&mut self.place, format!("{name} ({file})"));
        let bodies = bodies.iter().map(|body| Ok((body.arity, self.body(body)?))).collect::<Result<_>>()?;
        self.place = outer;
        let offset = self.put(&Function { name, file, captures: *captures, bodies });
        self.functions.insert(lambda.as_value().bits(), offset);
        Ok(offset)
    }

    fn body(&mut self, body: &ir::Body) -> Result<Offset> {
        let slot = |slot: &ir::Slot| {
            Ok(match slot {
                ir::Slot::Constant(value) => Slot::Constant(self.constant(value)?),
                ir::Slot::Var(var) => Slot::Var(self.var_name(var)?),
                ir::Slot::Callee(var) => Slot::Callee(self.var_name(var)?),
                ir::Slot::Original(var) => Slot::Original(self.var_name(var)?),
                ir::Slot::Builtin(overload) => {
                    Slot::Builtin(overload.builtin().owner, overload.builtin().name, overload.index() as u8)
                }
            })
        };
        let slots = body.slots.iter().map(slot).collect::<Result<_>>()?;
        let graph = self.put(&body.graph);
        Ok(self.put(&Body {
            graph,
            artifact: compile(body, ir::Style::Precompiled)?,
            slots,
            sites: body.sites.raw.clone(),
        }))
    }

    fn class(&mut self, class: &'static Class) -> Result<Constant<'static>> {
        let Some(user_type) = class.user_type().filter(|_| self.recording.owns_type(class)) else {
            return Ok(Constant::Class(class.name()));
        };
        if let Some(known) = self.types.iter().position(|&(known, _)| known == class) {
            return Ok(Constant::UserType(known));
        }
        // Its number comes first, since its methods may mention it.
        let number = self.types.len();
        self.types.push((class, 0));
        let mut methods = Vec::new();
        for (name, method) in user_type.methods() {
            methods.push((name, self.function(method.expect::<Closure>(&classes::I_FN)?.lambda(), &method)?));
        }
        let supers = class.supers().iter().map(|parent| parent.name()).collect();
        let (sort, fields) = (user_type.sort, user_type.fields.clone());
        self.types[number].1 = self.put(&UserType { name: class.name(), supers, sort, fields, methods });
        Ok(Constant::UserType(number))
    }

    fn var_name(&self, var: &Ref<Var>) -> Result<VarName<'static>> {
        let namespace = owned(var.namespace().ok_or_else(|| self.refuse(var.as_value()))?.name());
        Ok(VarName { namespace, name: owned(var.name()), dynamic: var.flags().dynamic })
    }

    fn constants(&mut self, values: impl Iterator<Item = Result<Value>>) -> Result<Vec<Constant<'static>>> {
        values.map(|value| self.constant(&value?)).collect()
    }

    fn constant(&mut self, value: &Value) -> Result<Constant<'static>> {
        poll()?;
        if let Some(named) = self.named(value)? {
            return Ok(named);
        }
        let data = self.data(value)?;
        Ok(match value.meta()?.non_nil() {
            Some(meta) => Constant::Annotated(Box::new([data, self.constant(&meta)?])),
            None => data,
        })
    }

    /// A constant that the program finds again by its name, or compiles.
    fn named(&mut self, value: &Value) -> Result<Option<Constant<'static>>> {
        Ok(Some(if let Some(var) = value.downcast::<Var>() {
            Constant::Var(self.var_name(var)?)
        } else if let Some(namespace) = value.downcast::<Namespace>() {
            Constant::Namespace(owned(namespace.name()))
        } else if let Some(class) = value.as_class() {
            self.class(class)?
        } else if let Some(builtin) = Builtin::of(value) {
            Constant::Builtin(builtin.owner, builtin.name)
        } else if let Some(lambda) = value.downcast::<Lambda>() {
            Constant::Lambda(self.function(lambda, value)?)
        } else if let Some(closure) = value.downcast::<Closure>() {
            if matches!(closure.lambda().captures(), Captures::Group | Captures::Taken(1..)) {
                return Err(self.refuse(value));
            }
            Constant::Closure(
                self.function(closure.lambda(), value)?,
                self.constants(closure.captures().iter().cloned().map(Ok))?,
            )
        } else if let Some(site) = value.downcast::<Site>() {
            let Request { key, class, parameters } = &site.request;
            let class = class.as_ref().map(|class| self.class(class.get()).map(Box::new)).transpose()?;
            Constant::Site(
                owned(key),
                class,
                parameters.as_ref().map(|types| types.iter().map(|ty| ty.name()).collect()),
            )
        } else {
            return Ok(None);
        }))
    }

    fn data(&mut self, value: &Value) -> Result<Constant<'static>> {
        let is_plain = !value.is_instance(&classes::SORTED) && !value.is_instance(&classes::I_RECORD);
        Ok(if !value.is_heap() {
            Constant::Immediate(value.bits())
        } else if let Some(text) = value.as_str() {
            Constant::String(owned(text))
        } else if let Some(keyword) = value.downcast::<Keyword>() {
            Constant::Keyword(keyword.namespace().map(owned), owned(keyword.name()))
        } else if let Some(symbol) = value.downcast::<Symbol>() {
            Constant::Symbol(symbol.namespace().map(owned), owned(symbol.name()))
        } else if value.is_seq() {
            Constant::List(self.constants(value.iter())?)
        } else if value.is_vector() {
            Constant::Collection(Collection::Vector, self.constants(value.iter())?)
        } else if value.is_set() && is_plain {
            Constant::Collection(Collection::Set, self.constants(value.iter())?)
        } else if value.is_map() && is_plain {
            let entries = value.entries().collect::<Result<Vec<_>>>()?;
            let sort = if entries.len() <= clj_runtime::map::ARRAY_LIMIT {
                Collection::ArrayMap
            } else {
                Collection::Map
            };
            let items = entries.into_iter().flat_map(<[Value; 2]>::from).map(Ok);
            Constant::Collection(sort, self.constants(items)?)
        } else {
            let text = print::pr_str(value)?;
            match read_printed(&text).map_err(Thrown::take) {
                Ok(copy) if copy.class() == value.class() => Constant::Printed(text),
                _ => return Err(self.refuse(value)),
            }
        })
    }
}
