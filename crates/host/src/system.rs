//! `System`.

use std::collections::BTreeMap;
use std::env;
use std::sync::{LazyLock, Mutex};
use std::time::Instant;

use clj_runtime::heap::lock;
use clj_runtime::literal::Date;
use clj_runtime::{Result, Value, builtins, map, process};

static PROPERTIES: LazyLock<Mutex<BTreeMap<String, String>>> = LazyLock::new(|| {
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
        ("java.io.tmpdir", path(Some(env::temp_dir()))),
        ("user.dir", path(env::current_dir().ok())),
        ("user.home", path(env::home_dir())),
        ("user.name", env::var("USER").ok()),
    ];
    Mutex::new(properties.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect())
});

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
    "lineSeparator" { fn() -> Value { "\n".into() } }
    "identityHashCode" { fn(x: &Value) -> i32 { if x.is_nil() { 0 } else { x.identity_hash() } } }
    "getenv" {
        fn() -> Result<Value> { environment() }
        fn(name: &str) -> Option<Value> { env::var_os(name).map(lossy) }
    }
    "getProperties" { fn() -> Result<Value> { string_map(lock(&PROPERTIES).clone()) } }
    "getProperty" {
        fn(name: &str) -> Option<String> { lock(&PROPERTIES).get(name).cloned() }
        fn(name: &str, default: Value) -> Value {
            lock(&PROPERTIES).get(name).map_or(default, |value| value.as_str().into())
        }
    }
    "setProperty" {
        fn(name: &str, value: &str) -> Option<String> { lock(&PROPERTIES).insert(name.into(), value.into()) }
    }
    "clearProperty" { fn(name: &str) -> Option<String> { lock(&PROPERTIES).remove(name) } }
}
