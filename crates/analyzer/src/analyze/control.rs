//! `do`, `if`, `let*`, `loop*` and `recur`.

use clj_runtime::array::class::{INT, LONG};
use clj_runtime::{Class, Result, Value, throw};

use super::static_types::widened;
use super::{Analyzer, Destination, Hint, MEANINGLESS, Operand, Place, Recur, items};
use crate::ir::{BlockId, Exit, Local, Op};

/// The names and initialisers of a binding form, and its body.
pub(super) fn split_bindings(args: &[Value]) -> Result<(Vec<Value>, &[Value])> {
    let Some((bindings, body)) = args.split_first().filter(|(bindings, _)| bindings.is_vector()) else {
        return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Bad binding form, expected vector"));
    };
    let bindings = items(bindings)?;
    if bindings.len() % 2 == 1 {
        return Err(throw!(
            ILLEGAL_ARGUMENT_EXCEPTION,
            "Bad binding form, expected matched symbol/value pairs"
        ));
    }
    Ok((bindings, body))
}

impl Analyzer<'_> {
    pub(super) fn body(&mut self, forms: &[Value], place: Place) -> Result<Operand> {
        let Some((last, statements)) = forms.split_last() else { return self.form(&Value::NIL, place) };
        for statement in statements {
            self.form(statement, Place::not_in_tail(Destination::Effect))?;
        }
        self.form(last, place)
    }

    pub(super) fn if_form(&mut self, args: &[Value], place: Place) -> Result<Operand> {
        let (test, branches) = match args {
            [test, then] => (test, [then, &Value::NIL]),
            [test, then, otherwise] => (test, [then, otherwise]),
            [] | [_] => return Err(throw!(RUNTIME_EXCEPTION, "Too few arguments to if")),
            _ => return Err(throw!(RUNTIME_EXCEPTION, "Too many arguments to if")),
        };
        self.joined(place, |this, place| {
            let (start, targets) =
                (this.frame.builder.current(), [(); 2].map(|()| this.frame.builder.block(0)));
            this.form(test, Place::not_in_tail(Destination::Test(targets)))?;
            if let Exit::Branch(tested, direct) = this.frame.builder.graph().blocks[start].exit
                && direct == targets
            {
                // `and` and `or` test a value and then give it; in a test, that need not branch twice.
                this.frame.tested.extend([(targets[0], (tested, true)), (targets[1], (tested, false))]);
            }
            targets.into_iter().zip(branches).try_for_each(|(target, branch)| {
                this.frame.builder.switch_to(target);
                this.form(branch, place).map(drop)
            })
        })
    }

    /// Binds each name in turn, and returns the values.
    fn bind_in_sequence(&mut self, bindings: &[Value]) -> Result<Vec<Operand>> {
        let bind = |pair: &[Value]| {
            let value = self.value(&pair[1])?;
            self.bind(&pair[0], value.clone()).map(|_| value)
        };
        bindings.chunks(2).map(bind).collect()
    }

    pub(super) fn let_form(&mut self, args: &[Value], place: Place) -> Result<Operand> {
        let (bindings, body) = split_bindings(args)?;
        self.scoped(|this| {
            this.bind_in_sequence(&bindings)?;
            this.body(body, place)
        })
    }

    pub(super) fn loop_form(&mut self, args: &[Value], place: Place) -> Result<Operand> {
        let (bindings, body) = split_bindings(args)?;
        let analyze = |this: &mut Self, place: Place| {
            let initial = this.bind_in_sequence(&bindings)?;
            let mut types: Vec<_> = initial.iter().map(|value| value.static_type().map(widened)).collect();
            let before = this.frame.builder.current();
            // A local is primitive until a `recur` passes it something else. If that has already chosen an
            // overload, the body is analysed again, as on the JVM.
            loop {
                let (assumed, choices) = (types.clone(), this.typed_choices);
                let header = this.frame.builder.block(initial.len());
                this.frame.builder.switch_to(before);
                let longs = (0..assumed.len()).filter(|&index| assumed[index] == Some(&LONG));
                this.frame.long_parameters.extend(longs.map(|index| (header, index)));
                let first = this.passed_to(header, initial.clone())?;
                this.frame.builder.jump(header, &first);
                this.loop_body(header, &bindings, &assumed, body, place)?;
                for (index, class) in types.iter_mut().enumerate() {
                    let passed = this.frame.arrivals.get(&(header, index)).map(|passed| passed.map(widened));
                    class.take_if(|class| {
                        class.is_primitive() && passed.is_some_and(|passed| passed != Some(*class))
                    });
                }
                if types == assumed || choices == this.typed_choices {
                    return Ok(());
                }
            }
        };
        Ok(self.scoped(|this| this.joined(place, analyze))?.hinted(Some(Hint::Boxed)))
    }

    /// The locals for `values`. A primitive `int` becomes a `long` where the loop holds one, as on the JVM.
    fn passed_to(&mut self, header: BlockId, mut values: Vec<Operand>) -> Result<Vec<Local>> {
        for (index, value) in values.iter_mut().enumerate() {
            if value.static_type() == Some(&INT) && self.frame.long_parameters.contains(&(header, index)) {
                self.typed_choices += 1;
                *value = self.coerce(value.clone(), Some(Hint::Long))?;
            }
        }
        Ok(self.locals(&values))
    }

    fn loop_body(
        &mut self,
        header: BlockId,
        bindings: &[Value],
        types: &[Option<&'static Class>],
        body: &[Value],
        place: Place,
    ) -> Result<()> {
        self.frame.builder.switch_to(header);
        for ((pair, parameter), &class) in
            bindings.chunks(2).zip(self.frame.builder.parameters(header)).zip(types)
        {
            self.bind(&pair[0], Operand::Local(parameter, None, class))?;
        }
        self.frame.loops += 1;
        self.body(body, Place { recur: Recur::To(header, &vec![None; types.len()]), ..place })?;
        self.frame.loops -= 1;
        Ok(())
    }

    pub(super) fn recur_form(&mut self, args: &[Value], place: Place) -> Result<Operand> {
        let (header, hints) = match place.recur {
            Recur::To(header, hints) => (header, hints),
            Recur::NotInTail => {
                return Err(throw!(UNSUPPORTED_OPERATION_EXCEPTION, "Can only recur from tail position"));
            }
            Recur::AcrossTry => {
                return Err(throw!(UNSUPPORTED_OPERATION_EXCEPTION, "Cannot recur across try"));
            }
        };
        if args.len() != hints.len() {
            let (expected, got) = (hints.len(), args.len());
            return Err(throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "Mismatched argument count to recur, expected: {expected} args, got: {got}"
            ));
        }
        self.emit(Op::Poll { of_stack: false }, &[]);
        let values = self.values(args)?.into_iter().zip(hints).map(|(value, &hint)| self.coerce(value, hint));
        let values = values.collect::<Result<Vec<_>>>()?;
        values.iter().enumerate().for_each(|(index, value)| self.frame.note_arrival(header, index, value));
        let values = self.passed_to(header, values)?;
        self.frame.builder.jump(header, &values);
        Ok(MEANINGLESS)
    }
}
