//! Look-ups that can run no Clojure code. Their results may be borrowed from the map.

use clj_runtime::heap::Kind;
use clj_runtime::map::under_keyword;
use clj_runtime::support::profile;
use clj_runtime::user::Sort;
use clj_runtime::{Keyword, Value};

use super::guard::Guess;
use super::known::Known;
use super::{Cause, Walk};
use crate::ir::{Instruction, Intrinsic, Kinds, Op, Predicate, Shape, Type};

pub(super) fn is_keyword(value: &Known) -> bool {
    value.constant().is_some_and(Value::is_a::<Keyword>)
}

/// The default among the arguments of `get`, if it is a constant.
fn constant_default(args: &[Known]) -> Option<Value> {
    args.get(2).map_or(Some(Value::NIL), |default| default.constant().cloned())
}

/// One that has to be boxed would not outlive the look-up.
fn can_be_borrowed(default: &Value) -> bool {
    !default.is_heap() || default.as_long().is_none() && default.as_double().is_none()
}

impl Walk<'_> {
    pub(super) fn plain_map_kinds(&self, value: &Known) -> Option<Kinds> {
        self.kinds_of(value).filter(|kinds| kinds.is_within(Kinds::PLAIN_MAPS))
    }

    fn emit_look_up(&mut self, kinds: Option<Kinds>, [map, key]: [&Known; 2], default: Value) -> Known {
        let operands = self.locals(&[map.clone(), key.clone(), Known::Constant(default)]);
        Known::Local(self.emit(Op::LookUp { kinds, is_borrowed: false }, &operands, None))
    }

    /// `get` of a keyword, in a map whose kind is known.
    pub(super) fn look_up(&mut self, intrinsic: Intrinsic, args: &[Known]) -> Option<Known> {
        let kinds =
            self.plain_map_kinds(&args[0]).filter(|_| intrinsic == Intrinsic::Get && is_keyword(&args[1]))?;
        let default = constant_default(args)?;
        if let Some(map) = args[0].constant() {
            return Some(Known::Constant(
                under_keyword(map, args[1].constant()?).cloned().unwrap_or(default),
            ));
        }
        can_be_borrowed(&default).then(|| self.emit_look_up(Some(kinds), [&args[0], &args[1]], default))
    }

    /// `get`, on the guess that the map is a built-in one and the key a scalar.
    pub(super) fn look_up_scalar(&mut self, args: &[Known], original: &Instruction) -> Option<Known> {
        self.look_up_among(Kinds::BUILT_IN_MAPS, args, original)
    }

    /// The same for a call of a hash map.
    pub(super) fn call_map(&mut self, map: &Known, args: &[Known], call: &Instruction) -> Option<Known> {
        self.look_up_among(Kinds::only(Kind::HashMap), &[std::slice::from_ref(map), args].concat(), call)
    }

    fn look_up_among(&mut self, maps: Kinds, args: &[Known], original: &Instruction) -> Option<Known> {
        let (map @ Known::Local(_), key @ &Known::Local(word)) = (&args[0], &args[1]) else { return None };
        let is_trusted = profile::is_trusted(self.frame.source.seen(original.result)) && self.may_guess();
        let default = constant_default(args).filter(|default| is_trusted && can_be_borrowed(default))?;
        let cause = Cause::WrongGuess(original.result);
        self.guess(map, Guess::Kinds(maps), cause);
        self.kinds_of(map).filter(|kinds| kinds.is_within(maps))?;
        match self.type_of(key) {
            Type::Any | Type::Interned => self.guard(Predicate::Kinds(Kinds::SCALARS), &[word], cause),
            Type::Long | Type::Small(_) => {}
            _ => return None,
        }
        Some(self.emit_look_up(None, [map, key], default))
    }

    /// A keyword's look-up in a record whose class is known.
    pub(super) fn field(&mut self, intrinsic: Intrinsic, args: &[Known]) -> Option<Known> {
        let record = self
            .user_class_of(&args[0])?
            .user_type()
            .filter(|ty| intrinsic == Intrinsic::Get && ty.sort == Sort::Record)?;
        let key = args[1].constant()?;
        let index = record.keywords.iter().position(|keyword| keyword.as_value().is(key))?;
        Some(self.project(&args[0], Shape::Record, index as u32, Type::Any))
    }
}
