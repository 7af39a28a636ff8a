//! Stack traces as programs see them.

use std::fmt::Write;

use clj_runtime::concurrent::Thread;
use clj_runtime::error::Throwable;
use clj_runtime::print::Printer;
use clj_runtime::stack::{Element, StackTrace};
use clj_runtime::{
    Class, Object, Ref, Result, Symbol, Text, Trace, Value, array, classes, heap_type, io, members, poll,
    vector,
};

/// A `java.lang.StackTraceElement`.
#[derive(Trace)]
#[trace(plain)]
struct TraceElement(Element);

heap_type!(TraceElement);

impl Object for TraceElement {
    const CLASS: Option<&'static Class> = Some(&classes::STACK_TRACE_ELEMENT);

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<TraceElement>().is_some_and(|other| this.0 == other.0))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Value::from(this.0.to_string()).hash_code()
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let _ = write!(out, "{}", this.0);
        Ok(())
    }

    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        let Element { class, method, file, line } = &this.0;
        let parts = [
            Symbol::parse(class).into(),
            Symbol::parse(method).into(),
            file.clone().into(),
            Value::int(*line),
        ];
        printer.value(&vector::from_iter(parts))
    }
}

fn element(value: &Value) -> Result<&Element> {
    Ok(&value.expect::<TraceElement>(&classes::STACK_TRACE_ELEMENT)?.0)
}

fn throwable(value: &Value) -> Result<Ref<Throwable>> {
    Throwable::of(value).ok_or_else(|| value.cast_error(&classes::THROWABLE))
}

fn to_array(elements: Vec<Element>) -> Result<Value> {
    let objects = elements.into_iter().map(|element| Ref::new(TraceElement(element)).into());
    array::from_items(&classes::STACK_TRACE_ELEMENT, objects)
}

/// What `printStackTrace` prints.
#[derive(Default)]
struct Report {
    text: String,
    shown: Vec<Value>,
}

impl Report {
    fn of(exception: &Value) -> Result<String> {
        let mut report = Report::default();
        report.add(exception.clone(), "", "", &[]).map(|()| report.text)
    }

    /// Adds an exception, leaving out the outer calls that it has in common with the `enclosing` trace.
    fn add(&mut self, exception: Value, indent: &str, label: &str, enclosing: &[Element]) -> Result<()> {
        poll()?;
        if self.shown.iter().any(|shown| shown.is(&exception)) {
            let _ = writeln!(self.text, "{indent}{label}[CIRCULAR REFERENCE: {exception}]");
            return Ok(());
        }
        let _ = writeln!(self.text, "{indent}{label}{exception}");
        let parts = throwable(&exception)?;
        self.shown.push(exception);
        let trace = parts.trace.get().elements();
        let common =
            trace.iter().rev().zip(enclosing.iter().rev()).take_while(|(own, outer)| own == outer).count();
        for element in &trace[..trace.len() - common] {
            let _ = writeln!(self.text, "{indent}\tat {element}");
        }
        if common > 0 {
            let _ = writeln!(self.text, "{indent}\t... {common} more");
        }
        for suppressed in parts.suppressed() {
            self.add(suppressed, &format!("{indent}\t"), "Suppressed: ", &trace)?;
        }
        parts.cause().non_nil().map_or(Ok(()), |cause| self.add(cause, indent, "Caused by: ", &trace))
    }
}

#[members]
impl java::lang::StackTraceElement {
    fn new(class: &str, method: &str, file: Value, line: i64) -> Result<Ref<TraceElement>> {
        let file = file.nil_or_instance(&classes::STRING)?.as_str().map(String::from);
        Ok(Ref::new(TraceElement(Element {
            class: class.into(),
            method: method.into(),
            file,
            line: line as i32,
        })))
    }

    fn get_class_name(this: &Value) -> Result<String> {
        Ok(element(this)?.class.clone())
    }

    fn get_method_name(this: &Value) -> Result<String> {
        Ok(element(this)?.method.clone())
    }

    fn get_file_name(this: &Value) -> Result<Option<String>> {
        Ok(element(this)?.file.clone())
    }

    fn get_line_number(this: &Value) -> Result<Value> {
        Ok(Value::int(element(this)?.line))
    }

    fn is_native_method(this: &Value) -> Result<bool> {
        Ok(element(this)?.is_native())
    }
}

#[members]
impl java::lang::Throwable {
    fn get_stack_trace(this: &Value) -> Result<Value> {
        to_array(throwable(this)?.trace.get().elements())
    }

    fn set_stack_trace(this: &Value, elements: Value) -> Result<()> {
        let elements = elements.checked_instance(&classes::OBJECT)?.into_items();
        let elements = elements.map(|item| element(&item?).cloned()).collect::<Result<_>>()?;
        throwable(this).map(|this| this.trace.set(StackTrace::given(elements)))
    }

    fn fill_in_stack_trace(this: Value) -> Result<Value> {
        throwable(&this)?.trace.set(StackTrace::here());
        Ok(this)
    }

    fn print_stack_trace(this: &Value) -> Result<()> {
        io::write(&io::stderr(), &Report::of(this)?)
    }

    #[overload]
    fn print_stack_trace_target(this: &Value, target: &Value) -> Result<()> {
        match target.is_instance(&classes::OUTPUT_STREAM) {
            true => io::ByteOutput::of(target)?.print(&Report::of(this)?),
            false => io::write(target, &Report::of(this)?),
        }
    }
}

#[members]
impl java::lang::Thread {
    fn get_stack_trace(this: &Value) -> Result<Value> {
        let thread = this.expect::<Thread>(&classes::THREAD)?;
        if !this.is(Thread::current().as_value()) {
            return to_array(thread.stack_trace().elements());
        }
        // Programs count on the first element being this method's own.
        let file = Some("Thread.java".into());
        let own =
            Element { class: classes::THREAD.name().into(), method: "getStackTrace".into(), file, line: -1 };
        to_array([vec![own], StackTrace::here().elements()].concat())
    }

    fn dump_stack() -> Result<()> {
        let exception = Throwable::new(&classes::EXCEPTION, "Stack trace".into(), Value::NIL, Value::NIL);
        io::write(&io::stderr(), &Report::of(exception.as_value())?)
    }
}
