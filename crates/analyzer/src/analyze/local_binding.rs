//! What a macro finds under a name in `&env`.

use clj_runtime::{Class, Object, Ref, Result, Trace, Value, heap_type, keyword, members};

clj_runtime::classes! {
    LOCAL_BINDING = "clojure.lang.Compiler$LocalBinding";
}

/// A local, as the JVM's compiler shows one.
#[derive(Trace)]
pub(super) struct LocalBinding {
    /// Its place among the analyzer's bindings.
    pub index: usize,
    pub name: Value,
    /// Its static type.
    #[trace(plain)]
    pub class: Option<&'static Class>,
}

heap_type!(LocalBinding);

impl Object for LocalBinding {
    const CLASS: Option<&'static Class> = Some(&LOCAL_BINDING);
}

fn binding(value: &Value) -> Result<&Ref<LocalBinding>> {
    value.expect(&LOCAL_BINDING)
}

#[members]
impl clojure::lang::Compiler::LocalBinding {
    #[field]
    #[name("sym")]
    fn sym(this: &Value) -> Result<Value> {
        Ok(binding(this)?.name.clone())
    }

    #[field]
    #[name("tag")]
    fn tag(this: &Value) -> Result<Option<Value>> {
        let binding = binding(this)?;
        Ok(binding
            .name
            .meta()?
            .get(keyword!("tag"))?
            .filter(|_| !binding.class.is_some_and(Class::is_primitive)))
    }

    fn has_java_class(this: &Value) -> Result<bool> {
        Ok(binding(this)?.class.is_some())
    }

    fn get_java_class(this: &Value) -> Result<Option<Value>> {
        Ok(binding(this)?.class.filter(|class| *class != &clj_runtime::classes::NIL).map(Value::from))
    }

    fn get_primitive_type(this: &Value) -> Result<Option<Value>> {
        Ok(binding(this)?.class.filter(|class| class.is_primitive()).map(Value::from))
    }
}
