//! The classes of the primitive types, which arrays are made from.

use clj_runtime::array::class;
use clj_runtime::{Class, members};

#[members]
impl java::lang::Long {
    const TYPE: &'static Class = &class::LONG;
}

#[members(pure)]
impl java::lang::Integer {
    const TYPE: &'static Class = &class::INT;
}

#[members(pure)]
impl java::lang::Short {
    const TYPE: &'static Class = &class::SHORT;
}

#[members(pure)]
impl java::lang::Byte {
    const TYPE: &'static Class = &class::BYTE;
}

#[members(pure)]
impl java::lang::Double {
    const TYPE: &'static Class = &class::DOUBLE;
}

#[members(pure)]
impl java::lang::Float {
    const TYPE: &'static Class = &class::FLOAT;
}

#[members(pure)]
impl java::lang::Character {
    const TYPE: &'static Class = &class::CHAR;
}

#[members(pure)]
impl java::lang::Boolean {
    const TYPE: &'static Class = &class::BOOLEAN;
}

#[members]
impl java::lang::Void {
    const TYPE: &'static Class = &class::VOID;
}
