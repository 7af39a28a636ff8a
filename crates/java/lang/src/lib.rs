//! `java.lang`, and the classes for text that go with `String`: charsets, regular expressions and the normalizer.

mod boolean;
mod character;
pub mod charset;
mod exact;
mod floats;
pub mod integers;
mod locale;
mod math;
mod normalizer;
mod object;
mod primitives;
mod references;
pub mod reflection;
mod regex;
mod stack_trace;
pub mod string;
mod string_builder;
pub mod system;
mod throwable;
mod unicode;

clj_runtime::classes! {
    CLASS_LOADER = "java.lang.ClassLoader";
    DYNAMIC_CLASS_LOADER = "clojure.lang.DynamicClassLoader";
    VOID = "java.lang.Void";
    DEPRECATED = "java.lang.Deprecated";
    OVERRIDE = "java.lang.Override";
    SUPPRESS_WARNINGS = "java.lang.SuppressWarnings";
    ILLEGAL_CHARSET_NAME_EXCEPTION = "java.nio.charset.IllegalCharsetNameException";
    CHARSET = "java.nio.charset.Charset";
    UNSUPPORTED_CHARSET_EXCEPTION = "java.nio.charset.UnsupportedCharsetException";
    UNSUPPORTED_ENCODING_EXCEPTION = "java.io.UnsupportedEncodingException";
}
