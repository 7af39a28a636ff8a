//! Decodes and links an image, each part when it is first needed.

use std::sync::{Arc, Mutex, OnceLock};

use clj_analyzer::{self as analyzer, TopLevel, ir};
use clj_backend::Code;
use clj_host::{Request, Site};
use clj_runtime::function::{Arity, Closure, Lambda};
use clj_runtime::heap::{Once, Shared, lock, make_immortal, make_permanent};
use clj_runtime::namespace::Library;
use clj_runtime::stack::Sites;
use clj_runtime::var::{self, Flags};
use clj_runtime::{
    Builtin, Class, Keyword, Ref, Result, Str, Symbol, Thrown, Trace, Value, Var, class, classes, list,
    throw, user,
};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::format::*;
use crate::Mode;
use crate::eval::{execute, value_of};
use crate::function::{CodeOrigin, FirstTier};
use crate::library::attach;
use crate::sources::Excerpt;
use crate::tiers::Compiled;

/// Precompiled namespaces.
pub struct Image {
    bytes: &'static [u8],
    index: Index<'static>,
    lambdas: Mutex<FxHashMap<Offset, Shared<Ref<Lambda>>>>,
    /// The classes of `index.types`, once made.
    types: Vec<OnceLock<&'static Class>>,
}

fn damaged(detail: impl std::fmt::Display) -> Thrown {
    throw!(LINKAGE_ERROR, "Precompiled code cannot be linked: {detail}")
}

fn look_up(table: &Table, name: &str) -> Option<Offset> {
    table.binary_search_by_key(&name, |(name, _)| name).ok().map(|index| table[index].1)
}

fn builtin(namespace: &str, name: &str) -> Result<&'static Builtin> {
    Builtin::find(namespace, name).ok_or_else(|| damaged(format_args!("{namespace}/{name} is missing")))
}

fn find_class(name: &str) -> Result<&'static Class> {
    class::type_named(name)
        .or((name == classes::NIL.name()).then_some(&classes::NIL))
        .ok_or_else(|| throw!(NO_CLASS_DEF_FOUND_ERROR, "{name}"))
}

fn find_var(VarName { namespace, name, dynamic }: &VarName) -> Result<Ref<Var>> {
    let var = attach(namespace).intern(name)?;
    if *dynamic {
        var.set_dynamic(true);
    }
    Ok(var)
}

pub(super) fn read_printed(text: &str) -> Result<Value> {
    let mut reader = clj_reader::Reader::new(text, &clj_reader::CurrentNamespace, Default::default());
    Ok(reader.read()?.unwrap_or_default())
}

impl Image {
    /// The image in `bytes`, which this build of the engine must have made.
    pub fn open(bytes: &'static [u8]) -> Option<&'static Image> {
        let start = Offset::from_le_bytes(*bytes.last_chunk()?);
        let index: Index = postcard::from_bytes(bytes.get(start as usize..)?).ok()?;
        clj_reader::skip_ids_to(index.next_id);
        let types = vec![OnceLock::new(); index.types.len()];
        Some(Box::leak(Box::new(Image { bytes, index, lambdas: Mutex::default(), types })))
    }

    pub(crate) fn build(&self) -> u128 {
        self.index.build
    }

    fn get<T: Deserialize<'static>>(&self, offset: Offset) -> Result<T> {
        postcard::from_bytes(self.bytes.get(offset as usize..).unwrap_or_default()).map_err(damaged)
    }

    pub(crate) fn definitions(&'static self, namespace: &str) -> Option<Definitions> {
        let table = self.get(look_up(&self.index.namespaces, namespace)?).map_err(Thrown::take).ok()?;
        Some(Definitions { image: self, table })
    }

    pub(crate) fn namespaces(&self) -> impl Iterator<Item = &'static str> {
        self.index.namespaces.iter().map(|(name, _)| *name)
    }

    pub(crate) fn excerpts(&self, file: &str) -> Vec<Excerpt> {
        let record = look_up(&self.index.texts, file)
            .and_then(|offset| self.get::<Text>(offset).map_err(Thrown::take).ok());
        let (text, forms) = record.unwrap_or_default();
        let text: Arc<str> = text.into();
        forms.into_iter().map(|(start, span)| Excerpt { text: text.clone(), span, start }).collect()
    }

    pub(crate) fn has_unit(&self, resource: &str) -> bool {
        look_up(&self.index.units, resource).is_some()
    }

    pub(crate) fn run_unit(&'static self, resource: &str, mode: Mode) -> Result<()> {
        let unit = look_up(&self.index.units, resource).ok_or_else(|| damaged(resource))?;
        self.get::<Vec<Offset>>(unit)?
            .into_iter()
            .try_for_each(|step| execute(&self.step(step)?, mode).map(drop))
    }

    fn step(&'static self, offset: Offset) -> Result<TopLevel> {
        Ok(match self.get(offset)? {
            Step::Expression(evaluation) => TopLevel::Expression(self.evaluation(evaluation)?),
            Step::Definition(name, Definition { root, meta, .. }) => TopLevel::Definition {
                var: find_var(&name)?,
                root: root.map(|root| self.evaluation(root)).transpose()?,
                meta: self.evaluation(meta)?,
            },
        })
    }

    fn evaluation(&'static self, offset: Offset) -> Result<analyzer::Evaluation> {
        Ok(match self.get(offset)? {
            Evaluation::Constant(constant) => analyzer::Evaluation::Constant(self.constant(&constant)?),
            Evaluation::Read(name) => analyzer::Evaluation::Read(find_var(&name)?),
            Evaluation::Run(function) => analyzer::Evaluation::Run(self.lambda(function)?),
        })
    }

    /// Each is made once, so that all its users share its code and its profile.
    fn lambda(&'static self, offset: Offset) -> Result<Ref<Lambda>> {
        if let Some(known) = lock(&self.lambdas).get(&offset) {
            return Ok(Ref::clone(known));
        }
        let Function { name, file, captures, bodies } = self.get(offset)?;
        let name: Arc<str> = name.into();
        let (arities, bodies): (Vec<_>, Vec<_>) = bodies.into_iter().unzip();
        let slots = bodies.iter().map(|_| Once::default()).collect();
        let first_tier =
            Precompiled { image: self, name: name.clone(), file, arities: arities.clone(), bodies, slots };
        let lambda = Compiled::lambda(name, &arities, captures, Box::new(first_tier));
        Ok(Ref::clone(
            lock(&self.lambdas).entry(offset).or_insert_with(|| Shared::new(make_immortal(lambda).clone())),
        ))
    }

    /// The type with this full name that the image defines.
    pub(crate) fn class_named(&'static self, name: &str) -> Result<Option<&'static Class>> {
        let number = self.index.types.iter().position(|&(own, _)| own == name);
        number.map(|number| self.user_type(number)).transpose()
    }

    /// Whether `class` is one of its types.
    pub(super) fn defines(&self, class: &Class) -> bool {
        self.types.iter().any(|made| made.get() == Some(&class))
    }

    fn user_type(&'static self, number: usize) -> Result<&'static Class> {
        if let Some(class) = self.types[number].get() {
            return Ok(class);
        }
        let UserType { name, supers, sort, fields, methods } = self.get(self.index.types[number].1)?;
        let supers = supers.into_iter().map(find_class).collect::<Result<_>>()?;
        let method = |(name, function): (&str, _)| {
            Ok((name.into(), Closure::new(self.lambda(function)?, std::iter::empty())))
        };
        let methods = methods.into_iter().map(method).collect::<Result<Vec<_>>>()?;
        Ok(self.types[number].get_or_init(|| {
            let class = user::define_type(name, supers, sort, fields, user::Lifetime::Permanent).get();
            class.user_type().inspect(|user_type| user_type.set_methods(methods.into_iter()));
            class
        }))
    }

    fn slot(&'static self, slot: &Slot) -> Result<ir::Slot> {
        Ok(match slot {
            Slot::Constant(constant) => ir::Slot::Constant(make_permanent(self.constant(constant)?)),
            Slot::Var(name) => ir::Slot::Var(find_var(name)?),
            Slot::Callee(name) => ir::Slot::Callee(find_var(name)?),
            Slot::Original(name) => ir::Slot::Original(find_var(name)?),
            Slot::Builtin(owner, name, index) => ir::Slot::Builtin(
                builtin(owner, name)?.overload((*index).into()).ok_or_else(|| damaged(name))?,
            ),
        })
    }

    fn constants(&'static self, constants: &[Constant]) -> Result<Vec<Value>> {
        constants.iter().map(|constant| self.constant(constant)).collect()
    }

    fn constant(&'static self, constant: &Constant) -> Result<Value> {
        Ok(match constant {
            Constant::Immediate(bits) => Value::from_immediate_bits(*bits).ok_or_else(|| damaged(bits))?,
            Constant::String(text) => Str::literal(text).into(),
            Constant::Keyword(namespace, name) => Keyword::permanent(namespace.as_deref(), name).into(),
            Constant::Symbol(namespace, name) => Symbol::literal(namespace.as_deref(), name).into(),
            Constant::List(items) => list::from_vec(self.constants(items)?),
            Constant::Collection(collection, items) => collection.of(&mut self.constants(items)?)?,
            Constant::Annotated(parts) => self.constant(&parts[0])?.with_meta(self.constant(&parts[1])?)?,
            Constant::Var(name) => find_var(name)?.into(),
            Constant::Namespace(name) => attach(name).into(),
            Constant::Class(name) => find_class(name)?.into(),
            Constant::UserType(number) => self.user_type(*number)?.into(),
            Constant::Lambda(function) => self.lambda(*function)?.into(),
            Constant::Closure(function, captures) => {
                Closure::new(self.lambda(*function)?, self.constants(captures)?.into_iter()).into()
            }
            Constant::Builtin(namespace, name) => builtin(namespace, name)?.to_function(),
            Constant::Site(key, class, parameters) => {
                let class = class.as_ref().map(|class| self.constant(class)).transpose()?;
                let parameters =
                    parameters.as_ref().map(|names| names.iter().copied().map(find_class).collect());
                let class = class.as_ref().and_then(Value::as_class).map(Into::into);
                Site::new(Request { key: (&**key).into(), class, parameters: parameters.transpose()? }).into()
            }
            Constant::Printed(text) => read_printed(text)?,
        })
    }
}

/// The definitions of one namespace.
pub(crate) struct Definitions {
    image: &'static Image,
    table: Table<'static>,
}

impl Library for Definitions {
    fn find(&self, name: &str) -> Option<Box<dyn var::Definition>> {
        let record = self.image.get(look_up(&self.table, name)?).map_err(Thrown::take).ok()?;
        Some(Box::new(BakedVar { image: self.image, record }))
    }

    fn names(&self) -> Vec<&str> {
        self.table.iter().map(|(name, _)| *name).collect()
    }
}

struct BakedVar {
    image: &'static Image,
    record: Definition,
}

impl var::Definition for BakedVar {
    fn flags(&self) -> Flags {
        self.record.flags
    }

    fn root(&self) -> Result<Option<Value>> {
        self.record.root.map(|root| value_of(&self.image.evaluation(root)?)).transpose()
    }

    fn meta(&self) -> Result<Value> {
        value_of(&self.image.evaluation(self.record.meta)?)
    }
}

/// The source of an image function's code. Its lambda is immortal, and its constants are shared.
#[derive(Trace)]
struct Precompiled {
    #[trace(plain)]
    image: &'static Image,
    name: Arc<str>,
    #[trace(plain)]
    file: &'static str,
    #[trace(plain)]
    arities: Vec<Arity>,
    #[trace(plain)]
    bodies: Vec<Offset>,
    /// Each body's are made once, so that the optimiser has the very sites that its first tier has filled.
    slots: Box<[Once<Vec<ir::Slot>>]>,
}

impl Precompiled {
    fn slots(&self, body: usize, stored: &[Slot]) -> Result<Vec<ir::Slot>> {
        if let Some(made) = self.slots[body].get() {
            return Ok(made.clone());
        }
        let made = stored.iter().map(|slot| self.image.slot(slot)).collect::<Result<_>>()?;
        Ok(self.slots[body].get_or_insert(made).clone())
    }
}

impl FirstTier for Precompiled {
    fn file(&self) -> Arc<str> {
        self.file.into()
    }

    fn known_origin(&self) -> Option<CodeOrigin> {
        Some(CodeOrigin::Baked)
    }

    fn link(&self, body: usize) -> Result<(Code, CodeOrigin)> {
        let Body { artifact, slots, sites, .. } = self.image.get(self.bodies[body])?;
        let slots = self.slots(body, &slots)?;
        let sites = Sites {
            function: self.name.clone(),
            file: self.file(),
            positions: sites.into(),
            inlined: Box::default(),
        };
        Ok((Code::link(&artifact, slots, sites, body)?, CodeOrigin::Baked))
    }

    fn body(&self, body: usize) -> Result<ir::Body> {
        let Body { graph, slots, sites, .. } = self.image.get(self.bodies[body])?;
        let slots = self.slots(body, &slots)?.into();
        Ok(ir::Body { arity: self.arities[body], graph: self.image.get(graph)?, slots, sites: sites.into() })
    }
}
