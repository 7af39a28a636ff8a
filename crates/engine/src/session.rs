//! What every way of running shares: the `user` namespace, the vars that a program may `set!`, and a
//! REPL's memory of its last results.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use clj_runtime::var::binding::{self, Binding};
use clj_runtime::var::core::*;
use clj_runtime::{Namespace, Ref, Result, Symbol, Value, Var, classes, seq, throw};

use crate::{NO_FILE, Position, Script, require};

/// What a REPL has at hand, from each namespace.
const TOOLS: [(&str, &[&str]); 4] = [
    ("clojure.repl", &["doc", "find-doc", "source", "dir", "apropos", "pst"]),
    ("clojure.repl.deps", &["add-lib", "add-libs", "sync-deps"]),
    ("clojure.pprint", &["pprint", "pp"]),
    ("clj-jit.native", &["defnz", "defz", "defc"]),
];

/// The bindings that Clojure's own launcher makes, in the namespace `user`.
pub fn user_bindings() -> Vec<Binding> {
    let user = Namespace::find_or_create("user");
    user.refer_core([]);
    let settable = [
        &ASSERT,
        &UNCHECKED_MATH,
        &WARN_ON_REFLECTION,
        &PRINT_LENGTH,
        &PRINT_LEVEL,
        &PRINT_META,
        &DATA_READERS,
        &DEFAULT_DATA_READER_FN,
        &MATH_CONTEXT,
        &LAST_VALUE,
        &SECOND_LAST_VALUE,
        &THIRD_LAST_VALUE,
        &LAST_EXCEPTION,
    ];
    let chosen = [(NS.clone(), user.into()), (PRINT_NAMESPACE_MAPS.clone(), Value::TRUE)];
    settable.into_iter().map(|var| ((**var).clone(), var.get())).chain(chosen).collect()
}

/// Runs `body` with the [`user_bindings`].
pub fn in_user_scope<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    binding::with(user_bindings(), body)
}

/// Loads the `user.clj` of the class path, if there is one.
pub fn load_user_file() -> Result<()> {
    let is_present = crate::class_path::resources_named("user.clj").next().is_some();
    if is_present { crate::load::load_resource("user") } else { Ok(()) }
}

/// Calls `clojure.core/require`, which also keeps `loaded-libs`.
pub fn require_lib(namespace: &str) -> Result<()> {
    let require = Namespace::core().interned("require").map(Value::from).unwrap_or_default();
    require.call([Symbol::new(None, namespace).into()]).map(drop)
}

/// The var called `namespace/name`, after requiring its namespace if need be.
pub fn requiring_resolve(namespace: &str, name: &str) -> Result<Ref<Var>> {
    let find = || Namespace::find(namespace).and_then(|namespace| namespace.interned(name));
    if find().is_none() {
        require_lib(namespace)?;
    }
    find().ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No such var: {namespace}/{name}"))
}

/// Calls the function `namespace/name`.
pub fn call<const N: usize>(namespace: &str, name: &str, args: [Value; N]) -> Result<Value> {
    requiring_resolve(namespace, name)?.as_value().call(args)
}

/// Pretty-prints `value` to `*out*`, within `width` columns if that is given.
pub fn pprint(value: &Value, width: Option<i64>) -> Result<()> {
    let margin = requiring_resolve("clojure.pprint", "*print-right-margin*")?;
    let bindings = width.map(|width| (margin, width.into())).into_iter().collect();
    binding::with(bindings, || call("clojure.pprint", "pprint", [value.clone()]).map(drop))
}

/// Refers `doc`, `pprint` and the like in `user`, and aliases `clj-jit.inspect` there as `jit`.
pub fn provide_tools() -> Result<()> {
    let user = Namespace::find_or_create("user");
    for (namespace, names) in TOOLS {
        names.iter().try_for_each(|name| user.refer(name, &requiring_resolve(namespace, name)?))?;
    }
    require("clj-jit.inspect", false)?;
    user.add_alias("jit", &Namespace::find_or_create("clj-jit.inspect"))
}

/// `form`, with the full name of the tool that it calls, if the current namespace has no meaning for that name.
pub fn with_tool_qualified(form: Value) -> Result<Value> {
    if !form.is_instance(&classes::I_PERSISTENT_LIST) {
        return Ok(form);
    }
    let (head, here) = (seq::first(&form)?, Namespace::current()?);
    let unknown =
        head.downcast::<Symbol>().filter(|name| name.namespace().is_none() && here.resolve(name).is_none());
    let tool = unknown.and_then(|name| {
        let (home, _) = TOOLS.into_iter().find(|(_, names)| names.contains(&name.name()))?;
        Some(Symbol::new(Some(home), name.name()))
    });
    match tool {
        Some(tool) => seq::cons(tool.into(), seq::rest(form)?),
        None => Ok(form),
    }
}

/// A REPL's input that is from no file. Each has lines of its own, so that reports and `source` can tell
/// it from the others.
pub fn typed(text: &str) -> Script {
    static NEXT_LINE: AtomicU32 = AtomicU32::new(1);
    let last_line = Position::START.after(text, 0..text.len()).line;
    let start = Position { line: NEXT_LINE.fetch_add(last_line, Relaxed), column: 1 };
    Script::new(NO_FILE, text.into()).typed_at(start)
}

/// Makes `value` the new `*1`.
pub fn remember_value(value: &Value) -> Result<()> {
    THIRD_LAST_VALUE.set(SECOND_LAST_VALUE.get())?;
    SECOND_LAST_VALUE.set(LAST_VALUE.get())?;
    LAST_VALUE.set(value.clone())
}
