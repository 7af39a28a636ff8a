//! Calls that depend on the class of a value. Where few classes have been met, each gets a test and a call of its own.

use clj_runtime::protocol::ProtocolMethod;
use clj_runtime::support::profile;
use clj_runtime::{Class, Result, Value};

use super::guard::Guess;
use super::known::{Instance, Known};
use super::{Cause, Walk};
use crate::ir::{Exit, Instruction, Intrinsic, IntrinsicCall, Local, Op, Style};

/// With more types than this, a protocol's own table is quicker than testing for each.
const MOST_TYPES: usize = 4;

pub(super) fn fixed_implementation(method: &Known, class: &Class) -> Option<Value> {
    method.constant()?.downcast::<ProtocolMethod>()?.fixed_implementation(class).cloned()
}

/// The user types that a protocol's `method` has met, if they are few.
fn few_types(method: &Known) -> Option<Vec<Instance>> {
    let classes = method.constant()?.downcast::<ProtocolMethod>()?.fixed_classes();
    let types: Vec<_> =
        classes.filter(|class| class.user_type().is_some()).map(Instance::of_user_type).collect();
    (1..=MOST_TYPES).contains(&types.len()).then_some(types)
}

impl Walk<'_> {
    /// Whether tests could tell something of the class of `value`.
    pub(super) fn is_worth_testing(&self, value: &Known) -> bool {
        matches!(value, Known::Local(_))
            && !self.type_of(value).is_unboxed()
            && self.class_of(value).is_none()
            && self.style == Style::Optimised
    }

    /// Guesses the class that the capture `item` was seen to have, if an earlier walk found a use for that.
    pub(super) fn recall_class(&mut self, item: &Known, original: Local) {
        let (key, seen) = (self.key(original), self.frame.source.seen(original));
        match (self.decisions.guessed_classes.get(&key), item) {
            (Some(&class), _) => self.guess(item, Guess::Class(class), Cause::WrongGuess(original)),
            (None, &Known::Local(word)) if seen != 0 => _ = self.observed.insert(word, (key, seen)),
            _ => {}
        }
    }

    /// Has the next walk make that guess, if it settles which of the `classes` the value `this` is of.
    fn prefer_observed_class(&mut self, this: Local, classes: &[Instance]) {
        let Some(&(key, seen)) = self.observed.get(&this) else { return };
        let was_seen = |own: &&Instance| {
            profile::only_user_class(seen) == Some(own.class) || profile::only_kind(seen, own.class).is_some()
        };
        if let Some(&class) = classes.iter().find(was_seen) {
            self.decisions.guessed_classes.insert(key, class);
            self.is_stale = true;
        }
    }

    /// Tests `this` for each of the `classes` in turn, and joins what `call` gives for its index. Any other class
    /// fails a guard for the `cause`, or without one has a call of its own. `None` if none returns.
    pub(super) fn by_class(
        &mut self,
        this: &Known,
        classes: &[Instance],
        cause: Option<Cause>,
        call: impl Fn(&mut Self, Option<usize>) -> Result<Option<Known>>,
    ) -> Result<Option<Known>> {
        let (this, handler, facts) = (self.local(this), self.builder.handler, self.facts.clone());
        self.prefer_observed_class(this, classes);
        let mut arrivals = Vec::new();
        for (index, &class) in classes.iter().enumerate() {
            let holds = self.test_class(this, class);
            let other = if let Some(cause) = cause.filter(|_| index + 1 == classes.len()) {
                self.guard_on(holds, cause);
                None
            } else {
                let [same, other] = [(); 2].map(|()| self.builder.block(0));
                self.builder.exit(Exit::Branch(holds, [same, other]));
                self.builder.switch_to(same);
                Some(other)
            };
            self.facts.classes.insert(this, class);
            let result = call(self, Some(index))?;
            arrivals.extend(result.map(|result| self.arrival(vec![result])));
            (self.builder.handler, self.facts) = (handler, facts.clone());
            other.into_iter().for_each(|other| self.builder.switch_to(other));
        }
        if cause.is_none() {
            let result = call(self, None)?;
            arrivals.extend(result.map(|result| self.arrival(vec![result])));
        }
        let result = self.join(arrivals).and_then(|mut results| results.pop());
        result.iter().for_each(|_| self.restore_handler());
        Ok(result)
    }

    /// Leaves the search for a protocol's implementation to the call of it, if that can test for the types instead.
    pub(super) fn postpone_search(
        &mut self,
        search: IntrinsicCall,
        args: &[Known],
        original: &Instruction,
    ) -> Result<Option<Known>> {
        let is_worth_it = search.intrinsic == Intrinsic::Implementation
            && self.is_worth_testing(&args[0])
            && few_types(&args[1]).is_some();
        is_worth_it.then(|| self.make(Op::Intrinsic(search), args.to_vec(), original.result)).transpose()
    }

    /// The call of an implementation whose `search`, in a value and a protocol's method, was postponed.
    pub(super) fn call_implementation(
        &mut self,
        (search, operands): (Op, &[Known]),
        args: &[Known],
        call: &Instruction,
    ) -> Result<Option<Known>> {
        let types = few_types(&operands[1]).unwrap_or_default();
        self.remark(format!("{} tests for the types that it has met", self.frame.source.name));
        self.by_class(&operands[0], &types, None, |this, index| {
            let known = index.and_then(|index| fixed_implementation(&operands[1], types[index].class));
            let implementation = known.map_or_else(|| this.residual(search, operands, call), Known::Constant);
            this.call_value(&implementation, args, call)
        })
    }
}
