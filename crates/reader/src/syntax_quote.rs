//! Syntax-quote: from a template to the form that builds it.

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use clj_runtime::{Keyword, Ref, Result, Str, Symbol, Value, classes, keyword, number, poll, throw};

use crate::Resolver;
use crate::forms::{UNQUOTE, UNQUOTE_SPLICING, call};

static NEXT_ID: AtomicU64 = AtomicU64::new(1);

/// The number in the name of a symbol that the reader makes up.
pub fn next_id() -> u64 {
    NEXT_ID.fetch_add(1, Relaxed)
}

/// Numbers made-up symbols from `first` on, so that none meets one in code that another process read.
pub fn skip_ids_to(first: u64) {
    NEXT_ID.fetch_max(first, Relaxed);
}

/// Whether `name` is that of one of Clojure's special forms, which have no namespace.
pub fn is_special(name: &str) -> bool {
    clj_runtime::SPECIAL_FORMS.contains(&name)
}

/// The form that builds `template`.
pub(crate) fn expand(template: &Value, resolver: &dyn Resolver) -> Result<Value> {
    Template { resolver, generated: HashMap::new() }.expand(template)
}

struct Template<'a> {
    resolver: &'a dyn Resolver,
    /// The symbol for each `name#` seen.
    generated: HashMap<String, Ref<Symbol>>,
}

/// The `x` of `(operator x)`.
fn operand_of(operator: &str, form: &Value) -> Result<Option<Value>> {
    let is_operator = |head: &Ref<Symbol>| {
        head.namespace().map(|namespace| (namespace, head.name())) == operator.split_once('/')
    };
    if !form.is_seq() || !form.first()?.downcast().is_some_and(is_operator) {
        return Ok(None);
    }
    form.clone().next()?.first().map(Some)
}

/// Whether `meta` says more than where the form was read.
fn is_worth_keeping(meta: &Value) -> Result<bool> {
    Ok(meta.clone().dissoc(keyword!("line"))?.dissoc(keyword!("column"))?.count()? > 0)
}

impl Template<'_> {
    fn expand(&mut self, form: &Value) -> Result<Value> {
        poll()?;
        if let Some(unquoted) = operand_of(UNQUOTE, form)? {
            return Ok(unquoted);
        }
        if operand_of(UNQUOTE_SPLICING, form)?.is_some() {
            return Err(throw!(ILLEGAL_STATE_EXCEPTION, "splice not in list"));
        }
        let builder = self.without_metadata(form)?;
        match form.meta()? {
            meta if form.is_instance(&classes::I_OBJ) && is_worth_keeping(&meta)? => {
                call("clojure.core/with-meta", vec![builder, self.expand(&meta)?])
            }
            _ => Ok(builder),
        }
    }

    fn without_metadata(&mut self, form: &Value) -> Result<Value> {
        let applying =
            |constructor, items| call("clojure.core/apply", vec![Symbol::parse(constructor).into(), items]);
        if let Some(symbol) = form.downcast() {
            call("quote", vec![self.symbol(symbol)?.into()])
        } else if form.is_instance(&classes::I_RECORD) {
            Ok(form.clone())
        } else if form.is_map() {
            let entries = form.iter().collect::<Result<Vec<_>>>()?;
            applying("clojure.core/hash-map", self.items(entries.iter().flat_map(Value::iter))?)
        } else if form.is_vector() {
            applying("clojure.core/vector", self.items(form.iter())?)
        } else if form.is_set() {
            applying("clojure.core/hash-set", self.items(form.iter())?)
        } else if form.is_seq() {
            if form.clone().seq()?.is_nil() {
                call("clojure.core/list", Vec::new())
            } else {
                self.items(form.iter())
            }
        } else if form.is_a::<Keyword>()
            || form.is_a::<Str>()
            || form.as_char().is_some()
            || number::is_number(form)
        {
            Ok(form.clone())
        } else {
            call("quote", vec![form.clone()])
        }
    }

    /// The form that builds a seq of `items`.
    fn items(&mut self, items: impl Iterator<Item = Result<Value>>) -> Result<Value> {
        let runs = items.map(|item| {
            let item = item?;
            operand_of(UNQUOTE_SPLICING, &item)?
                .map_or_else(|| call("clojure.core/list", vec![self.expand(&item)?]), Ok)
        });
        call("clojure.core/seq", vec![call("clojure.core/concat", runs.collect::<Result<_>>()?)?])
    }

    fn symbol(&mut self, symbol: &Ref<Symbol>) -> Result<Ref<Symbol>> {
        let name = symbol.name();
        if let Some(qualifier) = symbol.namespace() {
            let full = self
                .class_name(qualifier)?
                .map_or_else(|| self.resolver.alias(qualifier), |class| Ok(Some(class)))?;
            return Ok(Symbol::new(Some(full.as_ref().map_or(qualifier, |full| full.name())), name));
        }
        Ok(if is_special(name) || name.starts_with('.') {
            symbol.clone()
        } else if let Some(stem) = name.strip_suffix('#') {
            let generate = || Symbol::new(None, &format!("{stem}__{}__auto__", next_id()));
            self.generated.entry(stem.into()).or_insert_with(generate).clone()
        } else if let Some(class) = name.strip_suffix('.') {
            Symbol::new(
                None,
                &format!("{}.", self.class_name(class)?.as_ref().map_or(class, |full| full.name())),
            )
        } else if name.contains('.') {
            symbol.clone()
        } else if let Some(full) = self.resolver.full_name(name)? {
            full
        } else {
            Symbol::new(Some(self.resolver.current_namespace()?.name()), name)
        })
    }

    fn class_name(&self, name: &str) -> Result<Option<Ref<Symbol>>> {
        Ok(self.resolver.full_name(name)?.filter(|full| full.namespace().is_none()))
    }
}
