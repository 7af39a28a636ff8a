//! Stack traces as programs see them. An exception's trace holds the functions that it has left so far.

use std::fmt::{self, Write};

use clj_runtime::error::{Frame, Throwable};
use clj_runtime::{
    Class, Object, Ref, Result, Text, Value, Visitor, array, builtins, classes, heap_type, io,
};

/// Causes can form a ring.
const MAX_CAUSES: usize = 64;

/// A `java.lang.StackTraceElement`.
#[derive(PartialEq)]
struct Element {
    class: String,
    method: String,
    file: Option<String>,
    line: i32,
}

heap_type!(Element);

impl From<&Frame> for Element {
    fn from(frame: &Frame) -> Element {
        let file = Some(frame.file_name().into());
        Element { class: frame.class_name(), method: "invoke".into(), file, line: frame.line as i32 }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Element { class, method, file, line } = self;
        match file {
            Some(file) if *line >= 0 => write!(f, "{class}.{method}({file}:{line})"),
            Some(file) => write!(f, "{class}.{method}({file})"),
            None => write!(f, "{class}.{method}(Unknown Source)"),
        }
    }
}

impl Object for Element {
    fn class(_: &Ref<Self>) -> &'static Class {
        &classes::STACK_TRACE_ELEMENT
    }

    fn visit(&self, _: &mut Visitor) {}

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Element>().is_some_and(|other| **this == **other))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Value::from(this.to_string()).hash_code()
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let _ = write!(out, "{}", **this);
        Ok(())
    }
}

fn element(value: &Value) -> Result<&Ref<Element>> {
    value.expect(&classes::STACK_TRACE_ELEMENT)
}

fn throwable(value: &Value) -> Result<&Ref<Throwable>> {
    value.expect(&classes::THROWABLE)
}

fn frame_of(value: Result<Value>) -> Result<Frame> {
    let value = value?;
    let Element { class, file, line, .. } = &**element(&value)?;
    let file = file.as_deref().unwrap_or_default().into();
    Ok(Frame { function: class.as_str().into(), file, line: (*line).max(0) as u32, column: 0 })
}

fn describe(outermost: &Value) -> Result<String> {
    let first = throwable(outermost)?.clone();
    let chain = std::iter::successors(Some(first), |outer| outer.cause.get().try_cast().ok());
    let mut text = String::new();
    for (depth, link) in chain.take(MAX_CAUSES).enumerate() {
        let _ = writeln!(text, "{}{}", if depth == 0 { "" } else { "Caused by: " }, link.as_value());
        for frame in link.frames.get() {
            let _ = writeln!(text, "\tat {}", Element::from(&frame));
        }
    }
    Ok(text)
}

builtins! { pub static ELEMENT in "java.lang.StackTraceElement";
    "new" {
        fn(class: &str, method: &str, file: Value, line: i64) -> Result<Ref<Element>> {
            let file = file.nil_or_instance(&classes::STRING)?.as_str().map(String::from);
            Ok(Ref::new(Element { class: class.into(), method: method.into(), file, line: line as i32 }))
        }
    }
    ".getClassName" { fn(this: &Value) -> Result<String> { Ok(element(this)?.class.clone()) } }
    ".getMethodName" { fn(this: &Value) -> Result<String> { Ok(element(this)?.method.clone()) } }
    ".getFileName" { fn(this: &Value) -> Result<Option<String>> { Ok(element(this)?.file.clone()) } }
    ".getLineNumber" { fn(this: &Value) -> Result<Value> { Ok(Value::int(element(this)?.line)) } }
    ".isNativeMethod" { fn(this: &Value) -> Result<bool> { Ok(element(this)?.line == -2) } }
}

builtins! { pub static TRACE in "java.lang.Throwable";
    ".getStackTrace" {
        fn(this: &Value) -> Result<Value> {
            let frames = throwable(this)?.frames.get();
            array::from_items(&classes::STACK_TRACE_ELEMENT, frames.iter().map(|frame| Ref::new(Element::from(frame)).into()))
        }
    }
    ".setStackTrace" {
        fn(this: &Value, elements: Value) -> Result<()> {
            throwable(this)?.frames.set(elements.into_items().map(frame_of).collect::<Result<_>>()?);
            Ok(())
        }
    }
    ".printStackTrace" {
        fn(this: &Value) -> Result<()> { io::write(&io::stderr(), &describe(this)?) }
        fn(this: &Value, target: &Value) -> Result<()> {
            match target.is_instance(&classes::OUTPUT_STREAM) {
                true => io::ByteOutput::of(target)?.write(describe(this)?.as_bytes()),
                false => io::write(target, &describe(this)?),
            }
        }
    }
}

// A trace is made as an exception leaves each function, so a running thread has only its innermost frame.
builtins! { pub static OF_THREAD in "java.lang.Thread";
    ".getStackTrace" {
        fn(this: &Value) -> Result<Value> {
            let (class, method) = (classes::THREAD.name().into(), "getStackTrace".into());
            let innermost = Ref::new(Element { class, method, file: None, line: -1 });
            array::from_items(&classes::STACK_TRACE_ELEMENT, [innermost.into()].into_iter())
        }
    }
}
