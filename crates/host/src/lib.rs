//! The members of `java.*` and `clojure.lang.*` that Clojure programs use. It knows no compiler.
//!
//! A class's members are one table of builtins whose namespace is the class's name. A member's own
//! name says what it is: `parseLong` is a static method, `-MAX_VALUE` a static field, `new` the
//! constructor, `.length` an instance method and `.-x` an instance field. An instance member takes
//! its target first, and serves every class that descends from its own. A field that `set!`
//! may assign has a second arity, which takes the new value last and returns it.

mod absent;
mod big_decimal;
mod big_integer;
mod character;
mod classes;
mod concurrent;
mod constructor;
mod encodings;
mod enumeration;
mod floats;
mod integers;
mod io;
mod jar;
mod lang;
mod literals;
mod locale;
mod math;
mod method;
mod net;
mod normalizer;
mod object;
mod proxy;
mod random;
mod references;
mod reflection;
mod regex;
mod stack_trace;
mod string;
mod string_builder;
mod system;
mod throwable;
mod time;
mod util;

pub use absent::{is_absent, is_absent_member};
pub use classes::{CLASS_PATH, all as all_classes};
use clj_runtime::{Builtin, Class, Ref, Value};
pub use constructor::Constructor;
pub use jar::Jar;
pub use method::MethodSite;
pub use net::uri::resource_url;
pub use system::add_properties;

static TABLES: &[&[Builtin]] = &[
    object::OBJECT,
    object::COMPARABLE,
    object::CLASS,
    throwable::THROWABLE,
    stack_trace::ELEMENT,
    stack_trace::TRACE,
    big_decimal::BIG_DECIMAL,
    big_decimal::MATH_CONTEXT,
    big_decimal::ROUNDING_MODE,
    big_integer::BIG_INTEGER,
    big_integer::BIG_INT,
    big_integer::RATIO,
    character::CHARACTER,
    character::BOOLEAN,
    floats::DOUBLE,
    floats::FLOAT,
    integers::LONG,
    integers::INTEGER,
    integers::SHORT,
    integers::BYTE,
    integers::NUMBER,
    literals::UUID,
    literals::DATE,
    math::MATH,
    reflection::LOADER,
    reflection::SIGNATURE,
    reflection::BY_NAME,
    regex::PATTERN,
    regex::MATCHER,
    string::CHAR_SEQUENCE,
    string::STRING,
    string_builder::STRING_BUILDER,
    system::SYSTEM,
    enumeration::MEMBERS,
    concurrent::TIME_UNIT_MEMBERS,
    concurrent::atomics::LONG,
    concurrent::atomics::INTEGER,
    concurrent::atomics::REFERENCE,
    concurrent::atomics::BOOLEAN,
    concurrent::executors::EXECUTORS,
    concurrent::executors::SERVICE,
    concurrent::executors::FUTURE,
    concurrent::executors::AGENT,
    concurrent::hash_map::MEMBERS,
    concurrent::queues::LINKED,
    concurrent::queues::ARRAY,
    concurrent::queues::CONCURRENT,
    concurrent::queues::MEMBERS,
    concurrent::synchronizers::LATCH,
    concurrent::synchronizers::PERMITS,
    concurrent::synchronizers::BARRIER,
    concurrent::synchronizers::LOCK,
    concurrent::thread::THREAD,
    concurrent::thread::STATE,
    concurrent::thread::MONITOR,
    concurrent::thread::RUNNABLE,
    concurrent::thread::CALLABLE,
    concurrent::thread::LOCAL,
    encodings::BASE64_CODECS,
    encodings::ENCODING,
    encodings::DECODING,
    encodings::HEX,
    encodings::DIGESTS,
    encodings::NAMED_UUIDS,
    locale::MEMBERS,
    random::MEMBERS,
    random::SECURE,
    random::LOCAL,
    io::charset::MEMBERS,
    io::charset::STANDARD,
    io::file::MEMBERS,
    io::process::REDIRECTS,
    io::process::BUILDER,
    io::process::CHILD,
    io::process::OWN,
    io::readers::MEMBERS,
    io::readers::OF_STRING,
    io::readers::OF_CHARS,
    io::readers::OF_STREAM,
    io::readers::OF_FILE,
    io::readers::BUFFERED,
    io::readers::NUMBERED,
    io::readers::PUSHBACK,
    io::readers::NUMBERED_PUSHBACK,
    io::streams::INPUT,
    io::streams::FILE_INPUT,
    io::streams::MEMORY_INPUT,
    io::streams::BUFFERED_INPUT,
    io::streams::PUSHBACK_INPUT,
    io::streams::OUTPUT,
    io::streams::FILE_OUTPUT,
    io::streams::BUFFERED_OUTPUT,
    io::streams::MEMORY_OUTPUT,
    io::streams::PRINT,
    io::streams::STANDARD,
    io::writers::MEMBERS,
    io::writers::TO_STRING,
    io::writers::TO_STREAM,
    io::writers::TO_FILE,
    io::writers::BUFFERED,
    io::writers::PRINT,
    net::encoding::ENCODER,
    net::encoding::DECODER,
    net::uri::IDENTIFIER,
    net::uri::LOCATOR,
    proxy::OBJECT,
    proxy::READER,
    proxy::WRITER,
    proxy::INPUT,
    proxy::OUTPUT,
    throwable::WITH_DATA,
    stack_trace::OF_THREAD,
    integers::WIDENING,
    string_builder::STRING_BUFFER,
    string_builder::MEMBERS,
    normalizer::MEMBERS,
    normalizer::FORM_MEMBERS,
    references::SOFT,
    references::WEAK,
    references::MEMBERS,
    references::QUEUE,
    reflection::ARRAYS,
    io::gzip::INPUT,
    io::gzip::OUTPUT,
    io::path::FACTORY,
    io::path::MEMBERS,
    io::files::MEMBERS,
    io::files::LINKING,
    io::files::VISITING,
    io::files::COPYING,
    io::files::OPENING,
    object::OBJECTS,
    throwable::ARITY,
    time::UNIT_MEMBERS,
    time::MONTH_MEMBERS,
    time::WEEKDAY_MEMBERS,
    time::amounts::DURATIONS,
    time::amounts::PERIODS,
    time::calendar::GREGORIAN,
    time::calendar::MEMBERS,
    time::formatter::MEMBERS,
    time::formatter::SIMPLE,
    time::members::INSTANTS,
    time::members::DATES,
    time::members::TIMES,
    time::members::DATE_TIMES,
    time::members::OFFSET_TIMES,
    time::members::ZONED_TIMES,
    time::members::SHARED,
    time::members::LEGACY,
    time::sql::DATES,
    time::sql::TIMESTAMPS,
    time::zone::ID,
    time::zone::OFFSET,
    time::zone::LEGACY,
];

/// Every table of members.
pub fn tables() -> impl Iterator<Item = &'static [Builtin]> {
    [TABLES, util::TABLES].into_iter().chain(lang::TABLES.iter().copied()).flatten().copied()
}

/// The members that `class` itself declares.
pub fn members(class: &Class) -> impl Iterator<Item = &'static Builtin> {
    tables().filter(|table| table.first().is_some_and(|first| first.namespace == class.name())).flatten()
}

/// The member that `class` itself declares as `name`.
pub fn member(class: &Class, name: &str) -> Option<&'static Builtin> {
    members(class).find(|member| member.name == name)
}

/// The function that makes instances of `class`.
pub fn constructor(class: &'static Class) -> Option<Value> {
    let has_general = class.extends(&clj_runtime::classes::THROWABLE) || class.user_type().is_some();
    member(class, "new")
        .map(Builtin::to_function)
        .or_else(|| has_general.then(|| Ref::new(Constructor { class }).into()))
}

/// Calls the function in a var, for a member that does what a function of the prelude does.
fn call_var<const N: usize>(namespace: &str, name: &str, args: [Value; N]) -> clj_runtime::Result<Value> {
    let var = clj_runtime::Namespace::find(namespace).and_then(|namespace| namespace.interned(name));
    Value::from(var).call(args)
}

fn call_core<const N: usize>(name: &str, args: [Value; N]) -> clj_runtime::Result<Value> {
    call_var("clojure.core", name, args)
}
