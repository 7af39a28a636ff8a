//! The classes that no runtime value has, and how any class is found by name.

use clj_runtime::Class;
use clj_runtime::class::ClassPath;
use clj_runtime::classes::{self, OBJECT};

clj_runtime::classes! { static TABLE;
    class MATH = "java.lang.Math": OBJECT;
    class SYSTEM = "java.lang.System": OBJECT;
}

fn all() -> impl Iterator<Item = &'static Class> {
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
        crate::time::CLASSES,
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
    const LEFT_OUT: [&str; 2] = ["AutoCloseable", "ReflectiveOperationException"];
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
