//! `System`.

use std::env;
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

use clj_runtime::heap::{self, Shared};
use clj_runtime::literal::Date;
use clj_runtime::{Result, Value, builtins, map, process};

use crate::util::properties;

type Properties = Vec<(String, String)>;

static MORE_PROPERTIES: OnceLock<fn() -> Properties> = OnceLock::new();

/// Gives the source of more system properties, which is asked when a program first uses any.
pub fn add_properties(source: fn() -> Properties) {
    MORE_PROPERTIES.get_or_init(|| source);
}

/// The release of Java whose behaviour the classes here have.
const JAVA_VERSION: &str = "25";

fn first_properties() -> Properties {
    let path = |path: Option<std::path::PathBuf>| path.map(|path| path.to_string_lossy().into_owned());
    let fixed = |text: &str| Some(text.to_owned());
    let os = match env::consts::OS {
        "linux" => "Linux",
        "macos" => "Mac OS X",
        other => other,
    };
    let properties = [
        ("file.encoding", fixed("UTF-8")),
        ("file.separator", fixed("/")),
        ("path.separator", fixed(":")),
        ("line.separator", fixed("\n")),
        ("os.name", fixed(os)),
        ("os.arch", fixed(if env::consts::ARCH == "x86_64" { "amd64" } else { env::consts::ARCH })),
        ("java.version", fixed(JAVA_VERSION)),
        ("java.specification.version", fixed(JAVA_VERSION)),
        ("java.vm.name", fixed("clj-jit")),
        ("java.vm.version", fixed(env!("CARGO_PKG_VERSION"))),
        ("java.io.tmpdir", path(Some(env::temp_dir()))),
        ("user.dir", path(env::current_dir().ok())),
        ("user.home", path(env::home_dir())),
        ("user.name", env::var("USER").ok()),
    ];
    let properties = properties.into_iter().filter_map(|(name, value)| Some((name.into(), value?)));
    properties.chain(MORE_PROPERTIES.get().into_iter().flat_map(|source| source())).collect()
}

fn all_properties() -> Result<&'static Value> {
    static ALL: OnceLock<Shared> = OnceLock::new();
    if let Some(all) = ALL.get() {
        return Ok(all);
    }
    let all = properties::empty()?;
    first_properties()
        .into_iter()
        .try_for_each(|(name, value)| properties::set(&all, name.into(), value.into()).map(drop))?;
    Ok(ALL.get_or_init(|| Shared::new(all)))
}

/// A system property, or `nil`.
pub(crate) fn property(name: &str) -> Result<Value> {
    properties::get(all_properties()?, name).map(Value::from)
}

fn string_map(entries: impl IntoIterator<Item = (impl Into<Value>, impl Into<Value>)>) -> Result<Value> {
    entries.into_iter().try_fold(map::empty(), |map, (key, value)| map.assoc(key.into(), value.into()))
}

fn lossy(text: std::ffi::OsString) -> Value {
    Value::from(&*text.to_string_lossy())
}

pub(crate) fn environment() -> Result<Value> {
    string_map(env::vars_os().map(|(name, value)| (lossy(name), lossy(value))))
}

builtins! { pub static SYSTEM in "java.lang.System";
    "nanoTime" {
        fn() -> i64 {
            static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
            ORIGIN.elapsed().as_nanos() as i64
        }
    }
    "currentTimeMillis" { fn() -> i64 { Date::now().0 } }
    "exit" { fn(status: i32) -> () { process::exit(status) } }
    "gc" { fn() -> () { heap::collect_cycles(); } }
    "lineSeparator" { fn() -> Value { "\n".into() } }
    "identityHashCode" { fn(x: &Value) -> i32 { if x.is_nil() { 0 } else { x.identity_hash() } } }
    "getenv" {
        fn() -> Result<Value> { environment() }
        fn(name: &str) -> Option<Value> { env::var_os(name).map(lossy) }
    }
    "getProperties" { fn() -> Result<Value> { all_properties().cloned() } }
    "getProperty" {
        fn(name: &str) -> Result<Value> { property(name) }
        fn(name: &str, default: Value) -> Result<Value> { Ok(property(name)?.non_nil().unwrap_or(default)) }
    }
    "setProperty" {
        fn(name: Value, value: Value) -> Result<Option<Value>> { properties::set(all_properties()?, name, value) }
    }
    "clearProperty" { fn(name: &Value) -> Result<Option<Value>> { properties::remove(all_properties()?, name) } }
}
