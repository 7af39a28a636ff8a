//! `try`, `catch`, `finally` and `throw`, and the forms for locks that are used with them.

use clj_runtime::{Class, Result, Symbol, Value, classes, throw};

use super::{Analyzer, Destination, MEANINGLESS, Operand, Place, Recur, arguments, special_name};
use crate::ir::{BlockId, Exit, Local, Op};

struct Catch {
    class: &'static Class,
    name: Value,
    body: Vec<Value>,
}

#[derive(Default)]
struct Try {
    body: Vec<Value>,
    catches: Vec<Catch>,
    finally: Option<Vec<Value>>,
}

impl Analyzer<'_> {
    pub(super) fn throw_form(&mut self, args: &[Value]) -> Result<Operand> {
        let [exception] = args else {
            let excess = if args.is_empty() { "few" } else { "many" };
            return Err(throw!(
                RUNTIME_EXCEPTION,
                "Too {excess} arguments to throw, throw expects a single Throwable instance"
            ));
        };
        let exception = self.value(exception)?;
        self.primitive("throw", &[exception])?;
        self.frame.builder.continue_unreachably();
        Ok(MEANINGLESS)
    }

    /// `monitor-enter` or `monitor-exit`, which are the primitives of the same names.
    pub(super) fn monitor_form(&mut self, name: &str, args: &[Value]) -> Result<Operand> {
        let object = self.value(args.first().unwrap_or(&Value::NIL))?;
        self.primitive(name, &[object])
    }

    /// Throws a caught exception on.
    fn rethrow(&mut self, exception: Local) -> Result<()> {
        let op = self.primitive_op("throw", 1)?;
        self.frame.builder.emit(op, &[exception], None);
        self.frame.builder.exit(Exit::Unreachable);
        Ok(())
    }

    fn parse_try(&self, args: &[Value]) -> Result<Try> {
        let mut parsed = Try::default();
        for form in args {
            if parsed.finally.is_some() {
                return Err(throw!(RUNTIME_EXCEPTION, "finally clause must be last in try expression"));
            }
            match special_name(form)?.as_ref().map(|name| name.name()) {
                Some("catch") => parsed.catches.push(self.parse_catch(&arguments(form)?)?),
                Some("finally") => parsed.finally = Some(arguments(form)?),
                _ if parsed.catches.is_empty() => parsed.body.push(form.clone()),
                _ => {
                    return Err(throw!(
                        RUNTIME_EXCEPTION,
                        "Only catch or finally clause can follow catch in try expression"
                    ));
                }
            }
        }
        Ok(parsed)
    }

    fn parse_catch(&self, args: &[Value]) -> Result<Catch> {
        let class = self.class_named(args.first().unwrap_or(&Value::NIL))?;
        match args {
            [_, name, body @ ..] if name.is_a::<Symbol>() => {
                Ok(Catch { class, name: name.clone(), body: body.to_vec() })
            }
            _ => Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Bad binding form, expected symbol")),
        }
    }

    pub(super) fn try_form(&mut self, args: &[Value], place: Place) -> Result<Operand> {
        let parsed = self.parse_try(args)?;
        let recur = if let Recur::NotInTail = place.recur { Recur::NotInTail } else { Recur::AcrossTry };
        let result = self.joined(Place { recur, ..place }, |this, place| match &parsed.finally {
            Some(finally) => this.with_finally(&parsed, finally, place),
            None => this.with_catches(&parsed, place),
        });
        Ok(result?.hinted(Some(super::Hint::Boxed)))
    }

    /// Runs `analyze` in blocks whose throws go to a new handler. Leaves off in that handler, and
    /// returns the exception.
    fn protected(&mut self, analyze: impl FnOnce(&mut Self) -> Result<()>) -> Result<Local> {
        let builder = &mut self.frame.builder;
        let handler = builder.block(0);
        let outer = builder.handler.replace(handler);
        let start = builder.block(0);
        builder.jump(start, &[]);
        builder.switch_to(start);
        analyze(self)?;
        self.frame.builder.handler = outer;
        self.frame.builder.switch_to(handler);
        Ok(self.frame.builder.emit(Op::Catch, &[], None))
    }

    fn branch(&mut self, test: Operand) -> [BlockId; 2] {
        let targets = [(); 2].map(|()| self.frame.builder.block(0));
        self.deliver(test, Destination::Test(targets));
        targets
    }

    fn with_catches(&mut self, parsed: &Try, place: Place) -> Result<()> {
        if parsed.catches.is_empty() {
            return self.body(&parsed.body, place).map(drop);
        }
        let exception = self.protected(|this| this.body(&parsed.body, place).map(drop))?;
        for Catch { class, name, body } in &parsed.catches {
            let matches = match *class == &classes::THROWABLE {
                true => Operand::Constant(Value::TRUE),
                false => {
                    self.primitive("catches?", &[Operand::Constant((*class).into()), exception.into()])?
                }
            };
            let [caught, passed] = self.branch(matches);
            self.frame.builder.switch_to(caught);
            self.scoped(|this| {
                this.bind(name, exception.into())?;
                this.body(body, place)
            })?;
            self.frame.builder.switch_to(passed);
        }
        self.rethrow(exception)
    }

    /// Both ways out meet in one copy of the clause, with the value or exception and which it is.
    fn with_finally(&mut self, parsed: &Try, finally: &[Value], place: Place) -> Result<()> {
        let (succeeded, clause) = (self.frame.builder.block(1), self.frame.builder.block(2));
        let inner = Place { destination: Destination::Join(succeeded), ..place };
        let exception = self.protected(|this| this.with_catches(parsed, inner))?;
        let builder = &mut self.frame.builder;
        let threw = builder.constant(&Value::TRUE);
        builder.jump(clause, &[exception, threw]);
        builder.switch_to(succeeded);
        let (value, threw) = (builder.parameters(succeeded)[0], builder.constant(&Value::FALSE));
        builder.jump(clause, &[value, threw]);
        builder.switch_to(clause);
        let received = builder.parameters(clause);
        self.body(finally, Place::not_in_tail(Destination::Effect))?;
        let [failed, finished] = self.branch(received[1].into());
        self.frame.builder.switch_to(failed);
        self.rethrow(received[0])?;
        self.frame.builder.switch_to(finished);
        self.deliver(received[0].into(), place.destination);
        Ok(())
    }
}
