//! What the reader asks of the running program.

use clj_runtime::namespace::Mapping;
use clj_runtime::var::core::{DATA_READERS, DEFAULT_DATA_READER_FN, READER_RESOLVER};
use clj_runtime::{Namespace, Ref, Result, Symbol, Value, classes, throw};

/// Answers the reader's questions. By default each answer comes from `*ns*` and the other dynamic vars.
pub trait Resolver {
    /// The name of the namespace that `::name` and syntax-quote qualify with.
    fn current_namespace(&self) -> Result<Ref<Symbol>> {
        if let Some(custom) = CustomResolver::bound() {
            return custom.ask("currentNS", None)?.ok_or_else(|| Value::NIL.cast_error(&classes::SYMBOL));
        }
        Ok(Namespace::current()?.symbol().clone())
    }

    /// The name of the namespace that `alias` stands for.
    fn alias(&self, alias: &str) -> Result<Option<Ref<Symbol>>> {
        if let Some(custom) = CustomResolver::bound() {
            return custom.ask("resolveAlias", Some(alias));
        }
        Ok(Namespace::current()?.alias(alias).map(|namespace| namespace.symbol().clone()))
    }

    /// The full name of the var or class that an unqualified `name` refers to. Only a var's has a namespace.
    fn full_name(&self, name: &str) -> Result<Option<Ref<Symbol>>> {
        if let Some(custom) = CustomResolver::bound() {
            let class = custom.ask("resolveClass", Some(name))?;
            return if class.is_some() { Ok(class) } else { custom.ask("resolveVar", Some(name)) };
        }
        Ok(Namespace::current()?.mapping(name).and_then(|mapping| match mapping {
            Mapping::Var(var) => var.qualified_symbol(),
            Mapping::Class(class) => Some(Symbol::new(None, class.name())),
        }))
    }

    /// The function of a form that reads `tag`.
    fn data_reader(&self, tag: &Ref<Symbol>) -> Result<Option<Value>> {
        Ok(DATA_READERS.get().get(tag.as_value())?.and_then(Value::non_nil))
    }

    /// The function of a tag and a form that reads any other tag.
    fn default_data_reader(&self) -> Option<Value> {
        DEFAULT_DATA_READER_FN.get().non_nil()
    }

    /// The value of a form, for `#=` and constructor literals.
    fn evaluate(&self, form: Value) -> Result<Value> {
        let eval = Namespace::core().interned("eval");
        eval.ok_or_else(|| throw!(RUNTIME_EXCEPTION, "Can't resolve eval"))?.get().call([form])
    }
}

/// The value of `*reader-resolver*`.
struct CustomResolver(Value);

impl CustomResolver {
    fn bound() -> Option<CustomResolver> {
        READER_RESOLVER.get().non_nil().map(CustomResolver)
    }

    fn ask(&self, method: &str, name: Option<&str>) -> Result<Option<Ref<Symbol>>> {
        let mut args = vec![self.0.clone().checked_instance(&classes::READER_RESOLVER)?];
        args.extend(name.map(|name| Symbol::new(None, name).into()));
        let function = self.0.class().user_type().and_then(|user_type| user_type.method(method, args.len()));
        let answer = function.ok_or_else(|| throw!(ABSTRACT_METHOD_ERROR, "{method}"))?.invoke(&mut args)?;
        Ok(answer.nil_or_instance(&classes::SYMBOL)?.try_cast().ok())
    }
}

/// The resolver of ordinary source.
pub struct CurrentNamespace;

impl Resolver for CurrentNamespace {}
