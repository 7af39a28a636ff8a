//! The syntax that starts with `#`.

use clj_runtime::literal::{self, Date, Uuid};
use clj_runtime::name::symbol_of;
use clj_runtime::regex::Pattern;
use clj_runtime::var::core::{READ_EVAL, SUPPRESS_READ};
use clj_runtime::{Keyword, Ref, Result, Str, Symbol, Value, class, map, set, throw, vector};

use crate::Reader;
use crate::cursor::is_blank;
use crate::forms::call;
use crate::syntax_quote::next_id;

/// The parameters that the body of a `#(...)` has named.
#[derive(Default)]
pub(crate) struct Parameters {
    positional: Vec<Option<Value>>,
    rest: Option<Value>,
}

fn fresh_parameter(stem: &str) -> Value {
    Symbol::new(None, &format!("{stem}__{}#", next_id())).into()
}

fn positional_parameter(index: usize) -> Value {
    fresh_parameter(&format!("p{}", index + 1))
}

impl Parameters {
    /// The symbol for `%` followed by `suffix`.
    fn named(&mut self, suffix: &str) -> Option<Value> {
        let index = match suffix {
            "&" => return Some(self.rest.get_or_insert_with(|| fresh_parameter("rest")).clone()),
            "" => 0,
            _ => usize::from(suffix.parse::<u16>().ok()?.checked_sub(1)?),
        };
        self.positional.resize(self.positional.len().max(index + 1), None);
        Some(self.positional[index].get_or_insert_with(|| positional_parameter(index)).clone())
    }

    fn into_vector(self) -> Value {
        let positional = self.positional.into_iter().enumerate();
        let positional = positional.map(|(index, used)| used.unwrap_or_else(|| positional_parameter(index)));
        vector::from_iter(
            positional.chain(self.rest.into_iter().flat_map(|rest| [Symbol::new(None, "&").into(), rest])),
        )
    }
}

/// A key of `#:namespace{...}`: a bare name gains the namespace, and `_/name` stays bare.
fn qualify_key(key: &Value, namespace: &str) -> Option<Value> {
    let symbol = symbol_of(key)?;
    let namespace = match symbol.namespace() {
        None => Some(namespace),
        Some("_") => None,
        Some(_) => return None,
    };
    Some(match key.is_a::<Keyword>() {
        true => Keyword::new(namespace, symbol.name()).into(),
        false => Symbol::new(namespace, symbol.name()).into(),
    })
}

/// The form that applies `operator` to `arguments` without evaluating them.
fn call_with_data(operator: &str, arguments: impl Iterator<Item = Result<Value>>) -> Result<Value> {
    call(operator, arguments.map(|argument| call("quote", vec![argument?])).collect::<Result<_>>()?)
}

fn class_named(name: &Symbol) -> Result<Value> {
    let name = name.to_string();
    class::by_name(&name).map(Value::from).ok_or_else(|| throw!(CLASS_NOT_FOUND_EXCEPTION, "{name}"))
}

impl Reader<'_> {
    pub(crate) fn dispatch(&mut self) -> Result<Option<Value>> {
        self.cursor.next();
        let form = match self.cursor.peek().ok_or_else(|| self.cursor.end_error(" character"))? {
            '{' => set::from_literal(&mut self.members('}')?),
            '^' => self.annotated(),
            '#' => self.symbolic_value(),
            ':' => self.namespaced_map(),
            '_' => return self.form_after_marker().map(|_| None),
            '<' => Err(throw!(RUNTIME_EXCEPTION, "Unreadable form")),
            c if self.options.edn && !c.is_alphabetic() => {
                Err(throw!(RUNTIME_EXCEPTION, "No dispatch macro for: {c}"))
            }
            '(' => self.function(),
            '\'' => call("var", vec![self.form_after_marker()?]),
            '"' => self.regex(),
            '=' => self.evaluated(),
            '?' => return self.conditional(),
            '!' => {
                self.cursor.skip_line();
                return Ok(None);
            }
            _ => self.tagged(),
        };
        form.map(Some)
    }

    fn form_after_marker(&mut self) -> Result<Value> {
        self.cursor.next();
        self.form()
    }

    fn symbolic_value(&mut self) -> Result<Value> {
        let form = self.form_after_marker()?;
        match form.downcast::<Symbol>().map(|symbol| symbol.simple_name()) {
            Some(Some("Inf")) => Ok(f64::INFINITY.into()),
            Some(Some("-Inf")) => Ok(f64::NEG_INFINITY.into()),
            Some(Some("NaN")) => Ok(f64::NAN.into()),
            Some(_) => Err(throw!(RUNTIME_EXCEPTION, "Unknown symbolic value: ##{form}")),
            None => Err(throw!(RUNTIME_EXCEPTION, "Invalid token: ##{form}")),
        }
    }

    fn regex(&mut self) -> Result<Value> {
        let source = self.quoted(" regex", |_, escaped, text| {
            text.extend(['\\', escaped]);
            Ok(())
        })?;
        Pattern::new(Str::new(source.as_str()), 0).map(Value::from)
    }

    fn function(&mut self) -> Result<Value> {
        if self.nesting.parameters.replace(Parameters::default()).is_some() {
            return Err(throw!(ILLEGAL_STATE_EXCEPTION, "Nested #()s are not allowed"));
        }
        let body = self.list()?;
        call("fn*", vec![self.nesting.parameters.take().unwrap_or_default().into_vector(), body])
    }

    pub(crate) fn parameter(&mut self) -> Result<Value> {
        self.cursor.next();
        let suffix = self.token()?;
        let symbol = self.nesting.parameters.as_mut().and_then(|parameters| parameters.named(suffix));
        symbol.ok_or_else(|| throw!(ILLEGAL_STATE_EXCEPTION, "arg literal must be %, %& or %integer"))
    }

    fn namespaced_map(&mut self) -> Result<Value> {
        self.cursor.next();
        let is_relative = !self.options.edn && self.cursor.eat(':');
        let is_unnamed = self.cursor.peek().is_some_and(|c| c == '{' || is_blank(c));
        let name = if is_unnamed { None } else { Some(self.form()?) };
        self.cursor.skip_blanks();
        let has_map = self.cursor.peek() == Some('{');
        if is_unnamed && !(is_relative && has_map) {
            return Err(throw!(RUNTIME_EXCEPTION, "Namespaced map must specify a namespace"));
        }
        if !has_map {
            return Err(throw!(RUNTIME_EXCEPTION, "Namespaced map must specify a map"));
        }
        let namespace = match name {
            Some(name) => self.map_namespace(&name, is_relative)?,
            None => self.resolver.current_namespace()?,
        };
        let mut members = self.members('}')?;
        if members.len() % 2 == 1 {
            return Err(throw!(
                RUNTIME_EXCEPTION,
                "Namespaced map literal must contain an even number of forms"
            ));
        }
        for key in members.iter_mut().step_by(2) {
            *key = qualify_key(key, namespace.name()).unwrap_or_else(|| key.take());
        }
        map::from_literal(&mut members)
    }

    fn map_namespace(&self, name: &Value, is_alias: bool) -> Result<Ref<Symbol>> {
        match name.downcast::<Symbol>().filter(|symbol| symbol.namespace().is_none()) {
            Some(alias) if is_alias => (self.resolver.alias(alias.name())?)
                .ok_or_else(|| throw!(RUNTIME_EXCEPTION, "Unknown auto-resolved namespace alias: {name}")),
            Some(namespace) => Ok(namespace.clone()),
            None => Err(throw!(RUNTIME_EXCEPTION, "Namespaced map must specify a valid namespace: {name}")),
        }
    }

    /// `#=class` or `#=(operator data...)`.
    fn evaluated(&mut self) -> Result<Value> {
        if !READ_EVAL.get().is_truthy() {
            return Err(throw!(RUNTIME_EXCEPTION, "EvalReader not allowed when *read-eval* is false."));
        }
        let form = self.form_after_marker()?;
        if let Some(name) = form.downcast::<Symbol>() {
            return class_named(name);
        }
        if !form.is_list() || !form.first()?.is_a::<Symbol>() {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Unsupported #= form"));
        }
        match form.first()?.to_string().as_str() {
            "var" => self.resolver.evaluate(form),
            operator => self.resolver.evaluate(call_with_data(operator, form.into_items().skip(1))?),
        }
    }

    fn tagged(&mut self) -> Result<Value> {
        let tag = self.form()?.try_cast::<Symbol>();
        let tag = tag.map_err(|_| throw!(RUNTIME_EXCEPTION, "Reader tag must be a symbol"))?;
        let form = self.form()?;
        if self.nesting.keeps_tags || !self.options.edn && SUPPRESS_READ.get().is_truthy() {
            return Ok(literal::tagged(tag, form));
        }
        if tag.name().contains('.') && !self.options.edn {
            return self.constructed(&tag, form);
        }
        match (self.resolver.data_reader(&tag)?, tag.simple_name()) {
            (Some(function), _) => function.call([form]),
            (None, Some("inst")) => Date::read(&form),
            (None, Some("uuid")) => Uuid::read(&form),
            (None, _) => match self.resolver.default_data_reader() {
                Some(function) => function.call([tag.into(), form]),
                None => Err(throw!(RUNTIME_EXCEPTION, "No reader function for tag {}", *tag)),
            },
        }
    }

    /// `#class[arguments...]` or `#record{fields...}`.
    fn constructed(&self, class: &Symbol, form: Value) -> Result<Value> {
        if !READ_EVAL.get().is_truthy() {
            return Err(throw!(
                RUNTIME_EXCEPTION,
                "Record construction syntax can only be used when *read-eval* == true"
            ));
        }
        class_named(class)?;
        self.resolver.evaluate(if form.is_vector() {
            call_with_data(&format!("{class}."), form.into_items())?
        } else if form.is_map() {
            call_with_data(&format!("{class}/create"), std::iter::once(Ok(form)))?
        } else {
            return Err(throw!(RUNTIME_EXCEPTION, "Unreadable constructor form starting with \"#{class}\""));
        })
    }
}
