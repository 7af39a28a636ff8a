//! The rest arguments of an inlined variadic function, which need no seq while they are only taken apart.

use clj_runtime::map::ARRAY_LIMIT;
use clj_runtime::{Keyword, Result, Value};

use super::Walk;
use super::known::Known;
use crate::ir::{Collection, Instruction, Intrinsic, Op};

impl Walk<'_> {
    /// The seq of `items`, or `nil` for none, as made by `origin`.
    pub(super) fn rest_arguments(&mut self, items: &[Known], origin: &Instruction) -> Result<Known> {
        if items.is_empty() {
            return Ok(Known::Constant(Value::NIL));
        }
        self.make(Op::Make(Collection::Arguments), items.to_vec(), origin.result)
    }

    /// The result of `intrinsic`, if it takes apart rest arguments that were never made.
    pub(super) fn take_apart(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Known],
        original: &Instruction,
    ) -> Result<Option<Known>> {
        let Some(items) = args[0].unmade(Collection::Arguments) else { return Ok(None) };
        let item = || {
            let index = usize::try_from(args[1].constant()?.as_fixnum()?).ok()?;
            items.get(index).or(args.get(2)).cloned()
        };
        Ok(match intrinsic {
            Intrinsic::Seq => Some(args[0].clone()),
            Intrinsic::First => Some(items[0].clone()),
            Intrinsic::Count => Some(Known::Constant(items.len().into())),
            Intrinsic::Nth => item(),
            Intrinsic::Next => Some(self.rest_arguments(&items[1..], original)?),
            Intrinsic::AsMap if are_options(items) => {
                Some(self.make(Op::Make(Collection::ArrayMap), items.to_vec(), original.result)?)
            }
            _ => None,
        })
    }
}

/// Whether they are keywords that differ, each with its value, and few enough for an array map.
fn are_options(items: &[Known]) -> bool {
    let keys: Vec<_> = items.iter().step_by(2).collect();
    let is_new_keyword = |(index, key): (usize, &&Known)| {
        key.constant().is_some_and(Value::is_a::<Keyword>)
            && !keys[..index].iter().any(|other| other.is_same(key))
    };
    items.len().is_multiple_of(2) && keys.len() <= ARRAY_LIMIT && keys.iter().enumerate().all(is_new_keyword)
}
