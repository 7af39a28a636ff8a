//! Atoms, volatiles and delays, and the watches, validators and metadata of references.

use clj_runtime::concurrent::deref_within;
use clj_runtime::namespace::CORE;
use clj_runtime::observers::validate;
use clj_runtime::reference::{self, Atom, Delay, Volatile};
use clj_runtime::user::Method;
use clj_runtime::{Builtin, Ref, Rest, Result, Value, builtins, classes, inert, keyword, map, seq, vector};

builtins! { pub static TABLE in "clojure.core";
    /// Returns the current value of a reference, as @reference does. Forces a delay, and waits for a future
    /// or promise: for no longer than timeout-ms if that is given, and then returns timeout-val.
    "deref" {
        fn(reference: &Value) -> Result<Value> {
            match reference.downcast::<Volatile>() {
                Some(volatile) => Ok(volatile.cell.get()),
                None => reference.dereference(),
            }
        }
        fn(reference: &Value, timeout_ms: i64, timeout_val: Value) -> Result<Value> {
            deref_within(reference, timeout_ms, timeout_val)
        }
    }

    /// Returns true if the delay, future, promise or lazy seq x has been computed.
    "realized?" { fn(x: &Value) -> Result<bool> { x.is_realized() } }

    /// Returns an atom that holds x. The options are :meta map and :validator function.
    "atom" {
        fn(x: Value) -> Ref<Atom> { Atom::new(x) }
        fn(x: Value, options: Rest) -> Result<Value> { atom_with_options(x, options) }
    }

    /// Sets the atom to (f its-value args...) and returns that. f is called again if the atom
    /// changed meanwhile, so it should have no effects.
    "swap!" {
        fn(atom: &Value, f: &Value) -> Result<Value> { swap(Method::Swap, [atom, f], |old| f.call([old])) }
        fn(atom: &Value, f: &Value, x: &Value) -> Result<Value> {
            let successor = |old| f.call([old, x.clone()]);
            in_place(atom, |old| inert::conj(old, x) && is_core(f, "conj"), successor)
                .unwrap_or_else(|| swap(Method::SwapWith1, [atom, f, x], successor))
        }
        fn(atom: &Value, f: &Value, x: &Value, y: &Value) -> Result<Value> {
            let successor = |old| f.call([old, x.clone(), y.clone()]);
            in_place(atom, |old| is_core(f, "assoc") && inert::assoc(old, x), successor)
                .unwrap_or_else(|| swap(Method::SwapWith2, [atom, f, x, y], successor))
        }
        fn(atom: &Value, f: &Value, x: &Value, y: &Value, args: Rest) -> Result<Value> {
            let all = seq::cons(x.clone(), seq::cons(y.clone(), args.0.clone())?)?;
            swap(Method::SwapWithMore, [atom, f, x, y, &args.0], |old| f.apply(seq::cons(old, all.clone())?))
        }
    }

    /// Like swap!, but returns [old new].
    "swap-vals!" {
        fn(atom: &Value, f: &Value, args: Rest) -> Result<Value> {
            let mut states = as_atom(atom)?.swap(|old| f.apply(seq::cons(old, args.0.clone())?))?;
            Ok(vector::from_arguments(&mut states))
        }
    }

    /// Sets the atom to newval, whatever it held, and returns newval.
    "reset!" {
        fn(atom: &Value, newval: Value) -> Result<Value> {
            match atom.downcast::<Atom>() {
                Some(atom) => atom.reset(&newval).map(|_| newval),
                None => Method::Reset.call([atom.clone(), newval]),
            }
        }
    }

    /// Like reset!, but returns [old new].
    "reset-vals!" {
        fn(atom: &Value, newval: Value) -> Result<Value> {
            Ok(vector::from_arguments(&mut [as_atom(atom)?.reset(&newval)?, newval]))
        }
    }

    /// Sets the atom to newval if its value is identical to oldval. Returns true if it did.
    "compare-and-set!" {
        fn(atom: &Value, oldval: &Value, newval: &Value) -> Result<bool> {
            match atom.downcast::<Atom>() {
                Some(atom) => atom.compare_and_set(oldval, newval),
                None => Ok(Method::CompareAndSet.call([atom, oldval, newval].map(Value::clone))?.is_truthy()),
            }
        }
    }

    /// Returns a volatile that holds val: a mutable cell with no atomic update, watch or validator.
    "volatile!" { fn(val: Value) -> Ref<Volatile> { Volatile::new(val) } }

    /// Returns true if x is a volatile.
    "volatile?" { fn(x: &Value) -> bool { x.is_a::<Volatile>() } }

    /// Sets the volatile to newval, and returns newval.
    "vreset!" {
        fn(vol: &Value, newval: Value) -> Result<Value> {
            vol.expect::<Volatile>(&classes::VOLATILE)?.cell.set(newval.clone());
            Ok(newval)
        }
    }

    /// Returns true if x is a delay.
    "delay?" { fn(x: &Value) -> bool { x.is_a::<Delay>() } }

    /// Returns the value of x if it is a delay, and otherwise x.
    "force" { fn(x: Value) -> Result<Value> { if x.is_a::<Delay>() { x.dereference() } else { Ok(x) } } }

    /// Has (f key reference old new) called after each change to the reference, in place of any
    /// watch with the same key. Returns the reference.
    "add-watch" {
        fn(reference: Value, key: Value, f: Value) -> Result<Value> {
            change_watches(&reference, |watches| watches.assoc(key.clone(), f.clone())).map(|()| reference)
        }
    }

    /// Removes the watch that was added with key. Returns the reference.
    "remove-watch" {
        fn(reference: Value, key: &Value) -> Result<Value> {
            change_watches(&reference, |watches| watches.dissoc(key)).map(|()| reference)
        }
    }

    /// Makes the reference refuse any value, the current one included, for which validator is not
    /// truthy. nil removes the validator.
    "set-validator!" {
        fn(reference: &Value, validator: Value) -> Result<()> { set_validator(reference, validator) }
    }

    /// Returns the validator of the reference, or nil.
    "get-validator" {
        fn(reference: &Value) -> Result<Value> { Ok(reference::observers(reference)?.validator.get()) }
    }

    /// Sets the metadata of an atom, var or namespace, and returns it.
    "reset-meta!" {
        fn(reference: &Value, metadata: Value) -> Result<Value> { reset_meta(reference, metadata) }
    }

    /// Sets the metadata of an atom, var or namespace to (f its-metadata args...), and returns that.
    "alter-meta!" {
        fn(reference: Value, f: &Value, args: Rest) -> Result<Value> {
            let reference = reference.checked_instance(&classes::I_REFERENCE)?;
            reset_meta(&reference, f.apply(seq::cons(reference.meta()?, args.0)?)?)
        }
    }
}

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// Returns a delay of the function thunk.
    "delay" { fn(thunk: Value) -> Ref<Delay> { Delay::new(thunk) } }
}

#[inline]
fn as_atom(value: &Value) -> Result<&Ref<Atom>> {
    value.expect(&classes::I_ATOM)
}

/// `swap!`, which on a user type is `method` of the `operands`. The first of them is the atom.
#[inline]
fn is_core(f: &Value, name: &str) -> bool {
    Builtin::of(f).is_some_and(|builtin| builtin.name == name && builtin.namespace == CORE)
}

fn in_place(
    atom: &Value,
    is_inert: impl FnOnce(&Value) -> bool,
    successor: impl FnOnce(Value) -> Result<Value>,
) -> Option<Result<Value>> {
    atom.downcast::<Atom>()?.swap_in_place(is_inert, successor)
}

fn swap<const N: usize>(
    method: Method,
    operands: [&Value; N],
    successor: impl Fn(Value) -> Result<Value>,
) -> Result<Value> {
    match operands[0].downcast::<Atom>() {
        Some(atom) => atom.swap(successor).map(|[_, new]| new),
        None => method.call(operands.map(Value::clone)),
    }
}

fn atom_with_options(state: Value, options: Rest) -> Result<Value> {
    let atom = Atom::new(state).into();
    apply_options(&atom, &map::hash_map(options.0)?).map(|()| atom)
}

/// Gives a new reference the `:meta` and `:validator` among `options`.
pub(crate) fn apply_options(reference: &Value, options: &Value) -> Result<()> {
    if let Some(meta) = options.get(keyword!("meta"))?.filter(Value::is_truthy) {
        reference::reset_meta(reference, meta)?;
    }
    if let Some(validator) = options.get(keyword!("validator"))?.filter(Value::is_truthy) {
        set_validator(reference, validator)?;
    }
    Ok(())
}

fn set_validator(reference: &Value, validator: Value) -> Result<()> {
    let observers = reference::observers(reference)?;
    if !validator.is_nil() {
        validate(&validator, &reference.dereference()?)?;
    }
    observers.validator.set(validator);
    Ok(())
}

/// Hashing a key may run Clojure, so the change is made outside the cell and stored if none came first.
fn change_watches(reference: &Value, change: impl Fn(Value) -> Result<Value>) -> Result<()> {
    let cell = &reference::observers(reference)?.watches;
    loop {
        let old = cell.get();
        let new = change(old.clone().non_nil().map_or_else(|| map::hash_map(Value::NIL), Ok)?)?;
        if cell.update(|watches| watches.is(&old).then(|| *watches = new)).is_some() {
            return Ok(());
        }
    }
}

fn reset_meta(reference: &Value, metadata: Value) -> Result<Value> {
    reference::reset_meta(reference, metadata.clone()).map(|()| metadata)
}
