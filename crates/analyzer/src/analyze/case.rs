//! `(case* value default [constant ...] result ...)`.

use clj_runtime::value::View;
use clj_runtime::{Keyword, Result, Value, map, print, throw};

use super::{Analyzer, Destination, Operand, Place, items};
use crate::ir::{BlockId, Exit, Intrinsic};

/// Up to this many keywords or characters are compared one by one, which beats hashing.
const MAX_COMPARED: usize = 24;

fn equals_only_itself(constant: &Value) -> bool {
    constant.is_a::<Keyword>() || matches!(constant.view(), View::Nil | View::Bool(_) | View::Char(_))
}

impl Analyzer<'_> {
    pub(super) fn case_form(&mut self, args: &[Value], place: Place) -> Result<Operand> {
        let [tested, default, clauses @ ..] = args else {
            return Err(throw!(RUNTIME_EXCEPTION, "Too few arguments to case*"));
        };
        if clauses.len() % 2 == 1 {
            return Err(throw!(RUNTIME_EXCEPTION, "case* expects a result for each group of constants"));
        }
        self.joined(place, |this, place| {
            let tested = this.value(tested)?;
            let (mut table, mut choices, mut results) = (map::empty(), Vec::new(), Vec::new());
            for clause in clauses.chunks(2) {
                let block = this.frame.builder.block(0);
                results.push((block, &clause[1]));
                for constant in items(&clause[0])? {
                    if table.get(&constant)?.is_some() {
                        let constant = print::pr_str(&constant)?;
                        return Err(throw!(
                            ILLEGAL_ARGUMENT_EXCEPTION,
                            "Duplicate case test constant: {constant}"
                        ));
                    }
                    table = table.assoc(constant.clone(), choices.len().into())?;
                    choices.push((constant, block));
                }
            }
            let otherwise = this.frame.builder.block(0);
            this.dispatch(tested, table, &choices, otherwise)?;
            results.into_iter().chain([(otherwise, default)]).try_for_each(|(block, result)| {
                this.frame.builder.switch_to(block);
                this.form(result, place).map(drop)
            })
        })
    }

    /// `table` maps each constant to its place in `choices`.
    fn dispatch(
        &mut self,
        tested: Operand,
        table: Value,
        choices: &[(Value, BlockId)],
        otherwise: BlockId,
    ) -> Result<()> {
        if choices.len() <= MAX_COMPARED && choices.iter().all(|(constant, _)| equals_only_itself(constant)) {
            for (constant, block) in choices {
                let next = self.frame.builder.block(0);
                let same =
                    self.call_core("identical?", &[tested.clone(), Operand::Constant(constant.clone())])?;
                self.deliver(same, Destination::Test([*block, next]));
                self.frame.builder.switch_to(next);
            }
            self.frame.builder.jump(otherwise, &[]);
            return Ok(());
        }
        let small_integer =
            |(constant, _): &(Value, _)| constant.as_fixnum().filter(|&n| i32::try_from(n).is_ok());
        let (key, keys) = match choices.iter().map(small_integer).collect() {
            Some(keys) => (self.inline_primitive(Intrinsic::ToCaseKey, "case-key", &[tested])?, keys),
            None => (
                self.primitive("case-clause", &[Operand::Constant(table), tested])?,
                (0..choices.len() as i64).collect(),
            ),
        };
        let targets = choices.iter().map(|(_, block)| *block).chain([otherwise]).collect();
        let key = self.local(&key);
        self.frame.builder.exit(Exit::Switch(key, keys, targets));
        Ok(())
    }
}
