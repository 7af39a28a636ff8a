//! The classes that no runtime value has, and how any class is found by name.

use clj_runtime::Class;
use clj_runtime::class::ClassPath;
use clj_runtime::classes::{self, *};

clj_runtime::classes! { static TABLE;
    class MATH = "java.lang.Math": OBJECT;
    class SYSTEM = "java.lang.System": OBJECT;
    class OBJECTS = "java.util.Objects": OBJECT;
    class VOID = "java.lang.Void": OBJECT;
    interface DEPRECATED = "java.lang.Deprecated";
    interface OVERRIDE = "java.lang.Override";
    interface SUPPRESS_WARNINGS = "java.lang.SuppressWarnings";
    class CLONE_NOT_SUPPORTED_EXCEPTION = "java.lang.CloneNotSupportedException": EXCEPTION;
    class ILLEGAL_ACCESS_EXCEPTION = "java.lang.IllegalAccessException": REFLECTIVE_OPERATION_EXCEPTION;
    class INSTANTIATION_EXCEPTION = "java.lang.InstantiationException": REFLECTIVE_OPERATION_EXCEPTION;
    class INVOCATION_TARGET_EXCEPTION = "java.lang.reflect.InvocationTargetException": REFLECTIVE_OPERATION_EXCEPTION;
    class CLASS_FORMAT_ERROR = "java.lang.ClassFormatError": LINKAGE_ERROR;
    class EXCEPTION_IN_INITIALIZER_ERROR = "java.lang.ExceptionInInitializerError": LINKAGE_ERROR;
    class UNSATISFIED_LINK_ERROR = "java.lang.UnsatisfiedLinkError": LINKAGE_ERROR;
    class VERIFY_ERROR = "java.lang.VerifyError": LINKAGE_ERROR;
    class INSTANTIATION_ERROR = "java.lang.InstantiationError": INCOMPATIBLE_CLASS_CHANGE_ERROR;
    class NO_SUCH_FIELD_ERROR = "java.lang.NoSuchFieldError": INCOMPATIBLE_CLASS_CHANGE_ERROR;
    class NO_SUCH_METHOD_ERROR = "java.lang.NoSuchMethodError": INCOMPATIBLE_CLASS_CHANGE_ERROR;
    class UNKNOWN_ERROR = "java.lang.UnknownError": VIRTUAL_MACHINE_ERROR;
    class IO_ERROR = "java.io.IOError": ERROR;
    class BROKEN_BARRIER_EXCEPTION = "java.util.concurrent.BrokenBarrierException": EXCEPTION;
}

/// Every emulated class.
pub fn all() -> impl Iterator<Item = &'static Class> {
    let tables = [
        TABLE,
        crate::enumeration::CLASSES,
        crate::concurrent::CLASSES,
        crate::lang::CLASSES,
        crate::util::CLASSES,
        crate::encodings::CLASSES,
        crate::io::CLASSES,
        crate::locale::CLASSES,
        crate::net::CLASSES,
        crate::random::CLASSES,
        crate::references::CLASSES,
        crate::normalizer::CLASSES,
        crate::reflection::CLASSES,
        crate::time::CLASSES,
        crate::absent::CLASSES,
    ];
    classes::all().chain(tables.into_iter().flatten().copied())
}

/// Whether every namespace knows `class` by its simple name.
fn is_imported(class: &Class) -> bool {
    const OTHERS: [&str; 4] = [
        "java.math.BigInteger",
        "java.math.BigDecimal",
        "java.util.concurrent.Callable",
        "clojure.lang.Compiler",
    ];
    const LEFT_OUT: [&str; 4] =
        ["AbstractStringBuilder", "AutoCloseable", "ProcessHandle", "ReflectiveOperationException"];
    match class.name().strip_prefix("java.lang.") {
        Some(name) => !name.contains('.') && !LEFT_OUT.contains(&name),
        None => OTHERS.contains(&class.name()),
    }
}

/// The emulated classes.
pub static CLASS_PATH: ClassPath = ClassPath {
    by_name: |name| all().find(|class| class.name() == name),
    default_imports: || all().filter(|class| is_imported(class)).collect(),
};
