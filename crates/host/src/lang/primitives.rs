//! The classes of the primitive types, which arrays are made from.

use clj_runtime::Class;
use clj_runtime::array::class;

super::tables! {
    LONG in "java.lang.Long" { "-TYPE" { fn() -> &'static Class { &class::LONG } } }
    INT in "java.lang.Integer" { "-TYPE" { fn() -> &'static Class { &class::INT } } }
    SHORT in "java.lang.Short" { "-TYPE" { fn() -> &'static Class { &class::SHORT } } }
    BYTE in "java.lang.Byte" { "-TYPE" { fn() -> &'static Class { &class::BYTE } } }
    DOUBLE in "java.lang.Double" { "-TYPE" { fn() -> &'static Class { &class::DOUBLE } } }
    FLOAT in "java.lang.Float" { "-TYPE" { fn() -> &'static Class { &class::FLOAT } } }
    CHAR in "java.lang.Character" { "-TYPE" { fn() -> &'static Class { &class::CHAR } } }
    BOOLEAN in "java.lang.Boolean" { "-TYPE" { fn() -> &'static Class { &class::BOOLEAN } } }
}
