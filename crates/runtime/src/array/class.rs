//! The classes of the primitive types and of arrays.

use std::sync::Mutex;

use crate::classes::{CLONEABLE, OBJECT, SERIALIZABLE};
use crate::heap::lock;
use crate::{Class, class};

static ARRAY_SUPERS: [&Class; 3] = [&OBJECT, &CLONEABLE, &SERIALIZABLE];

macro_rules! primitives {
    ($($class:ident $name:literal $array:ident $array_name:literal;)*) => {
        $(
            #[doc = concat!("`", $name, "`.")]
            pub static $class: Class = Class::new($name, &[], false);
            #[doc = concat!("Arrays of `", $name, "`.")]
            pub static $array: Class = Class::new($array_name, &ARRAY_SUPERS, false);
        )*
        static BUILT_IN: &[(&Class, &Class)] = &[$((&$class, &$array),)* (&OBJECT, &OBJECTS)];
    };
}

primitives! {
    LONG "long" LONGS "[J";
    INT "int" INTS "[I";
    SHORT "short" SHORTS "[S";
    BYTE "byte" BYTES "[B";
    DOUBLE "double" DOUBLES "[D";
    FLOAT "float" FLOATS "[F";
    CHAR "char" CHARS "[C";
    BOOLEAN "boolean" BOOLEANS "[Z";
}

/// `void`, of which there are no arrays.
pub static VOID: Class = Class::new("void", &[], false);

/// Arrays of `java.lang.Object`.
pub static OBJECTS: Class = Class::new("[Ljava.lang.Object;", &ARRAY_SUPERS, false);

/// The other components that have been asked for, and their arrays' classes.
static MADE: Mutex<Vec<(&Class, &Class)>> = Mutex::new(Vec::new());

type Pair = (&'static Class, &'static Class);

fn find(test: impl Fn(&Pair) -> bool) -> Option<Pair> {
    BUILT_IN.iter().copied().find(&test).or_else(|| lock(&MADE).iter().copied().find(&test))
}

/// The class of arrays of `component`. It descends from the arrays of the component's ancestors.
pub fn of(component: &'static Class) -> &'static Class {
    let is_wanted = |pair: &Pair| pair.0 == component;
    if let Some((_, array)) = find(is_wanted) {
        return array;
    }
    let mut supers = ARRAY_SUPERS.to_vec();
    supers.extend(component.supers().iter().map(|parent| of(parent)));
    supers.extend(component.is_interface().then_some(&OBJECTS));
    let name = match component.name() {
        name if name.starts_with('[') => format!("[{name}"),
        name => format!("[L{name};"),
    };
    let mut made = lock(&MADE);
    made.iter().copied().find(is_wanted).map(|(_, array)| array).unwrap_or_else(|| {
        let array = Box::leak(Box::new(Class::new(name.leak(), supers.leak(), false)));
        made.push((component, array));
        array
    })
}

/// The class of the elements, if `array` is the class of an array.
pub fn component(array: &Class) -> Option<&'static Class> {
    array.name().starts_with('[').then(|| find(|pair| pair.1 == array))?.map(|(component, _)| component)
}

/// The primitive type with this name, such as `long`.
pub fn primitive(name: &str) -> Option<&'static Class> {
    BUILT_IN.iter().map(|pair| pair.0).chain([&VOID]).find(|class| class.name() == name && *class != &OBJECT)
}

/// The class of arrays of `element` with that many dimensions.
pub fn nested(element: &'static Class, dimensions: usize) -> &'static Class {
    (0..dimensions).fold(element, |component, _| of(component))
}

/// The array class with this JVM name, such as `[[D` or `[Ljava.lang.String;`.
pub fn by_name(name: &str) -> Option<&'static Class> {
    let code = name.trim_start_matches('[');
    let dimensions = Some(name.len() - code.len()).filter(|dimensions| (1..=255).contains(dimensions))?;
    let element = match code.strip_prefix('L').and_then(|code| code.strip_suffix(';')) {
        Some(element) if !element.starts_with('[') => class::by_name(element)?,
        _ => BUILT_IN.iter().find(|pair| &pair.1.name()[1..] == code)?.0,
    };
    Some(nested(element, dimensions))
}

/// The innermost component of a class, and how many dimensions it has: none if it is no array.
pub fn element(mut class: &'static Class) -> (&'static Class, usize) {
    let mut dimensions = 0;
    while let Some(inner) = component(class) {
        (class, dimensions) = (inner, dimensions + 1);
    }
    (class, dimensions)
}
