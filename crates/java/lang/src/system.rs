//! `System`.

use std::env;
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

use clj_java_util::properties;
use clj_runtime::heap::{self, Shared};
use clj_runtime::literal::Date;
use clj_runtime::{Result, Value, map, members, process};

type Properties = Vec<(String, String)>;

/// The release of Java whose behaviour the classes here have.
const JAVA_VERSION: &str = "25";

/// The name of the account that runs the process, which the environment may not hold or may misstate.
fn user_name() -> Option<String> {
    let id = rustix::process::getuid().as_raw().to_string();
    let accounts = std::fs::read_to_string("/etc/passwd").unwrap_or_default();
    let account = accounts.lines().find(|line| line.split(':').nth(2) == Some(&id));
    let listed = account.and_then(|line| line.split(':').next()).map(String::from);
    listed.or_else(|| env::var("USER").ok()).or_else(|| Some("?".into()))
}

/// Where temporary files go. As on the JVM, only a property given at the start changes it.
pub fn temporary_folder() -> String {
    let given = clj_host::added_properties().into_iter().rfind(|(name, _)| name == "java.io.tmpdir");
    let usual =
        || if cfg!(target_os = "linux") { "/tmp".into() } else { env::temp_dir().to_string_lossy().into() };
    given.map_or_else(usual, |(_, folder)| folder)
}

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
        ("java.io.tmpdir", Some(temporary_folder())),
        ("user.dir", path(env::current_dir().ok())),
        ("user.home", path(env::home_dir())),
        ("user.name", user_name()),
        ("user.language", fixed("en")),
        ("user.country", fixed("US")),
        ("os.version", fixed(&rustix::system::uname().release().to_string_lossy())),
        ("native.encoding", fixed("UTF-8")),
        ("stdin.encoding", fixed("UTF-8")),
        ("stdout.encoding", fixed("UTF-8")),
        ("stderr.encoding", fixed("UTF-8")),
        ("sun.jnu.encoding", fixed("UTF-8")),
        ("java.vm.specification.version", fixed(JAVA_VERSION)),
        ("java.runtime.version", fixed(JAVA_VERSION)),
    ];
    let properties = properties.into_iter().filter_map(|(name, value)| Some((name.into(), value?)));
    properties.chain(clj_host::added_properties()).collect()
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

/// `System/getenv`, as a map.
pub fn environment() -> Result<Value> {
    string_map(env::vars_os().map(|(name, value)| (lossy(name), lossy(value))))
}

#[members]
impl java::lang::System {
    #[compiler(leaf)]
    fn nano_time() -> i64 {
        static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
        ORIGIN.elapsed().as_nanos() as i64
    }

    #[compiler(leaf)]
    fn current_time_millis() -> i64 {
        Date::now().millis()
    }

    fn exit(status: i32) {
        process::exit(status)
    }

    fn gc() {
        heap::collect_cycles();
    }

    fn line_separator() -> Value {
        "\n".into()
    }

    fn identity_hash_code(x: &Value) -> i32 {
        if x.is_nil() { 0 } else { x.identity_hash() }
    }

    fn getenv() -> Result<Value> {
        clj_java_util::unmodifiable_map(environment()?)
    }

    #[overload]
    fn getenv_name(name: &str) -> Option<Value> {
        env::var_os(name).map(lossy)
    }

    fn get_properties() -> Result<Value> {
        all_properties().cloned()
    }

    fn get_property(name: &str) -> Result<Value> {
        property(name)
    }

    #[overload]
    fn get_property_default(name: &str, default: Value) -> Result<Value> {
        Ok(property(name)?.non_nil().unwrap_or(default))
    }

    fn set_property(name: Value, value: Value) -> Result<Option<Value>> {
        properties::set(all_properties()?, name, value)
    }

    fn clear_property(name: &Value) -> Result<Option<Value>> {
        properties::remove(all_properties()?, name)
    }
}
