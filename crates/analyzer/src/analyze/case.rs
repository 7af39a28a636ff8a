//! `(case* value shift mask default {key [constant result] ...} ...)`.
//!
//! The shape is the JVM's, since code walkers know it. Only the value, the default and the pairs mean anything here.

use crate::primitives;
use clj_runtime::value::View;
use clj_runtime::{Keyword, Result, Value, map, print, throw};
use rustc_hash::FxHashMap;

use super::{Analyzer, Destination, Operand, Place, items};
use crate::ir::{BlockId, Exit, Intrinsic};

/// Up to this many keywords are compared one by one, which beats hashing.
const MAX_COMPARED: usize = 24;

fn equals_only_itself(constant: &Value) -> bool {
    constant.is_a::<Keyword>() || matches!(constant.view(), View::Nil | View::Bool(_) | View::Char(_))
}

impl Analyzer<'_> {
    pub(super) fn case_form(&mut self, args: &[Value], place: Place) -> Result<Operand> {
        let [tested, _, _, default, clauses, ..] = args else {
            return Err(throw!(RUNTIME_EXCEPTION, "Too few arguments to case*"));
        };
        self.joined(place, |this, place| {
            let tested = this.value(tested)?;
            let (mut table, mut choices, mut results) = (map::empty(), Vec::new(), Vec::new());
            // Constants that share one result form share its code.
            let mut blocks = FxHashMap::default();
            for clause in clauses.entries() {
                let [constant, result] = <[Value; 2]>::try_from(items(&clause?.1)?).map_err(|_| {
                    throw!(RUNTIME_EXCEPTION, "case* expects a constant and a result under each key")
                })?;
                if table.get(&constant)?.is_some() {
                    let constant = print::pr_str(&constant)?;
                    return Err(throw!(
                        ILLEGAL_ARGUMENT_EXCEPTION,
                        "Duplicate case test constant: {constant}"
                    ));
                }
                let block = *blocks.entry(result.bits()).or_insert_with(|| {
                    let block = this.frame.builder.block(0);
                    results.push((block, result));
                    block
                });
                table = table.assoc(constant.clone(), choices.len().into())?;
                choices.push((constant, block));
            }
            let otherwise = this.frame.builder.block(0);
            this.dispatch(tested, table, &choices, otherwise)?;
            results.into_iter().chain([(otherwise, default.clone())]).try_for_each(|(block, result)| {
                this.frame.builder.switch_to(block);
                this.form(&result, place).map(drop)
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
        let word_key =
            |(constant, _): &(Value, _)| constant.as_char().map(|_| primitives::word_key(constant));
        let character_keys = choices.iter().map(word_key).collect::<Option<Vec<_>>>();
        if character_keys.is_none()
            && choices.len() <= MAX_COMPARED
            && choices.iter().all(|(constant, _)| equals_only_itself(constant))
        {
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
            |(constant, _): &(Value, _)| constant.as_small_integer().filter(|&n| i32::try_from(n).is_ok());
        let (key, keys) = match (character_keys, choices.iter().map(small_integer).collect()) {
            (Some(keys), _) => (self.inline_primitive(Intrinsic::ToWordKey, "word-key", &[tested])?, keys),
            (_, Some(keys)) => (self.inline_primitive(Intrinsic::ToCaseKey, "case-key", &[tested])?, keys),
            _ => (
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
