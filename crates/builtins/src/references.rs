//! Atoms, volatiles and delays, and the watches, validators and metadata of references.

use clj_runtime::builtins;
use clj_runtime::concurrent::{deref_within, monitor};
use clj_runtime::observers::validate;
use clj_runtime::reference::{self, Atom, Delay, Volatile};
use clj_runtime::user::{self, Method};
use clj_runtime::{Class, Ref, Rest, Result, Value, classes, keyword, map, seq, vector};

#[builtins]
impl clojure::core {
    /// Returns the current value of a reference, as @reference does. Forces a delay, and waits for a future
    /// or promise: for no longer than timeout-ms if that is given, and then returns timeout-val.
    #[compiler(intrinsic = Deref)]
    fn deref(reference: &Value) -> Result<Value> {
        match reference.downcast::<Volatile>() {
            Some(volatile) => Ok(volatile.get()),
            None => reference.dereference(),
        }
    }

    #[overload]
    fn deref_timeout_val(reference: &Value, timeout_ms: i64, timeout_val: Value) -> Result<Value> {
        deref_within(reference, timeout_ms, timeout_val)
    }

    /// Returns true if the delay, future, promise or lazy seq x has been computed.
    fn is_realized(x: &Value) -> Result<bool> {
        x.is_realized()
    }

    /// Returns an atom that holds x. The options are :meta map and :validator function.
    fn atom(x: Value) -> Ref<Atom> {
        Atom::new(x)
    }

    #[overload]
    fn atom_options(x: Value, options: Rest) -> Result<Value> {
        atom_with_options(x, options)
    }

    /// Like swap!, but returns [old new].
    #[name("swap-vals!")]
    fn swap_vals(atom: &Value, f: &Value, args: Rest) -> Result<Value> {
        let Some(atom) = atom.downcast::<Atom>() else {
            let (atom, f) = (atom.clone(), f.clone());
            return match &args.0.iter().take(3).collect::<Result<Vec<_>>>()?[..] {
                [] => Method::SwapVals.call([atom, f]),
                [x] => Method::SwapValsWith1.call([atom, f, x.clone()]),
                [x, y] => Method::SwapValsWith2.call([atom, f, x.clone(), y.clone()]),
                [x, y, ..] => {
                    Method::SwapValsWithMore.call([atom, f, x.clone(), y.clone(), args.0.nth_next(2)?])
                }
            };
        };
        let mut states = atom.swap(|old| f.apply(seq::cons(old, args.0.clone())?))?;
        Ok(vector::from_arguments(&mut states))
    }

    /// Sets the atom to newval, whatever it held, and returns newval.
    #[name("reset!")]
    fn reset(atom: &Value, newval: Value) -> Result<Value> {
        match atom.downcast::<Atom>() {
            Some(atom) => atom.reset(&newval).map(|_| newval),
            None => Method::Reset.call([atom.clone(), newval]),
        }
    }

    /// Like reset!, but returns [old new].
    #[name("reset-vals!")]
    fn reset_vals(atom: &Value, newval: Value) -> Result<Value> {
        match atom.downcast::<Atom>() {
            Some(atom) => Ok(vector::from_arguments(&mut [atom.reset(&newval)?, newval])),
            None => Method::ResetVals.call([atom.clone(), newval]),
        }
    }

    /// Sets the atom to newval if its value is identical to oldval. Returns true if it did.
    #[name("compare-and-set!")]
    fn compare_and_set(atom: &Value, oldval: &Value, newval: &Value) -> Result<bool> {
        match atom.downcast::<Atom>() {
            Some(atom) => atom.compare_and_set(oldval, newval),
            None => Ok(Method::CompareAndSet.call([atom, oldval, newval].map(Value::clone))?.is_truthy()),
        }
    }

    /// Returns a volatile that holds val: a mutable cell with no atomic update, watch or validator.
    #[name("volatile!")]
    fn volatile(val: Value) -> Ref<Volatile> {
        Volatile::new(val)
    }

    /// Returns true if x is a volatile.
    #[compiler(pure)]
    fn is_volatile(x: &Value) -> bool {
        x.is_a::<Volatile>()
    }

    /// Sets the volatile to newval, and returns newval.
    #[name("vreset!")]
    #[compiler(intrinsic = Reset)]
    fn vreset(vol: &Value, newval: Value) -> Result<Value> {
        vol.expect::<Volatile>(&classes::VOLATILE)?.set(newval.clone());
        Ok(newval)
    }

    /// Returns true if x is a delay.
    #[compiler(pure)]
    fn is_delay(x: &Value) -> bool {
        x.is_a::<Delay>()
    }

    /// Returns the value of x if it is a delay, and otherwise x.
    fn force(x: Value) -> Result<Value> {
        if x.is_a::<Delay>() { x.dereference() } else { Ok(x) }
    }

    /// Has (f key reference old new) called after each change to the reference, in place of any
    /// watch with the same key. Returns the reference.
    fn add_watch(reference: Value, key: Value, f: Value) -> Result<Value> {
        if is_custom(&reference, &classes::I_REF) {
            return user::call("addWatch", &reference, [key, f]);
        }
        change_watches(&reference, |watches| watches.assoc(key.clone(), f.clone())).map(|()| reference)
    }

    /// Removes the watch that was added with key. Returns the reference.
    fn remove_watch(reference: Value, key: &Value) -> Result<Value> {
        if is_custom(&reference, &classes::I_REF) {
            return user::call("removeWatch", &reference, [key.clone()]);
        }
        change_watches(&reference, |watches| watches.dissoc(key)).map(|()| reference)
    }

    /// Makes the reference refuse any value, the current one included, for which validator is not
    /// truthy. nil removes the validator.
    #[name("set-validator!")]
    fn set_validator(reference: &Value, validator: Value) -> Result<()> {
        if is_custom(reference, &classes::I_REF) {
            return user::call("setValidator", reference, [validator]).map(drop);
        }
        set_validator(reference, validator)
    }

    /// Returns the validator of the reference, or nil.
    fn get_validator(reference: &Value) -> Result<Value> {
        if is_custom(reference, &classes::I_REF) {
            return user::call("getValidator", reference, []);
        }
        Ok(reference::observers(reference)?.validator.get())
    }

    /// Sets the metadata of an atom, var or namespace, and returns it.
    #[name("reset-meta!")]
    fn reset_meta(reference: &Value, metadata: Value) -> Result<Value> {
        if is_custom(reference, &classes::I_REFERENCE) {
            return user::call("resetMeta", reference, [metadata]);
        }
        monitor::holding(reference, || reset_meta(reference, metadata))
    }

    /// Sets the metadata of an atom, var or namespace to (f its-metadata args...), atomically, and returns that.
    #[name("alter-meta!")]
    fn alter_meta(reference: Value, f: &Value, args: Rest) -> Result<Value> {
        if is_custom(&reference, &classes::I_REFERENCE) {
            return user::call("alterMeta", &reference, [f.clone(), args.0]);
        }
        let reference = reference.checked_instance(&classes::I_REFERENCE)?;
        monitor::holding(&reference, || {
            reset_meta(&reference, f.apply(seq::cons(reference.meta()?, args.0)?)?)
        })
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns a delay of the function thunk.
    fn delay(thunk: Value) -> Ref<Delay> {
        Delay::new(thunk)
    }

    /// swap!, by calling f.
    fn swap(atom: &Value, f: &Value) -> Result<Value> {
        swap(Method::Swap, [atom, f], |old| f.call([old]))
    }

    #[overload]
    fn swap_three(atom: &Value, f: &Value, x: &Value) -> Result<Value> {
        swap(Method::SwapWith1, [atom, f, x], |old| f.call([old, x.clone()]))
    }

    #[overload]
    fn swap_four(atom: &Value, f: &Value, x: &Value, y: &Value) -> Result<Value> {
        swap(Method::SwapWith2, [atom, f, x, y], |old| f.call([old, x.clone(), y.clone()]))
    }

    #[overload]
    fn swap_more(atom: &Value, f: &Value, x: &Value, y: &Value, args: &Value) -> Result<Value> {
        let all = seq::cons(x.clone(), seq::cons(y.clone(), args.clone())?)?;
        swap(Method::SwapWithMore, [atom, f, x, y, args], |old| f.apply(seq::cons(old, all.clone())?))
    }

    /// Does (swap! atom conj x) in place, or else returns nil.
    fn conj_in_place(atom: &Value, x: &Value) -> Result<Option<Value>> {
        atom.downcast::<Atom>().and_then(|atom| atom.conj_in_place(x)).transpose()
    }

    /// Does (swap! atom assoc-in path x) in place, or else returns nil.
    fn assoc_in_place(atom: &Value, path: &Value, x: Value) -> Result<Option<Value>> {
        update_in_place(atom, path, |_| Ok(x))
    }

    /// Does (swap! atom update-in path f) in place, or else returns nil.
    fn update_in_place(atom: &Value, path: &Value, f: &Value) -> Result<Option<Value>> {
        update_in_place(atom, path, |old| f.call([old]))
    }
}

/// Whether a program has implemented `interface` for this reference.
fn is_custom(reference: &Value, interface: &Class) -> bool {
    reference.class().user_type().is_some() && reference.is_instance(interface)
}

#[inline(always)]
fn update_in_place(
    atom: &Value,
    path: &Value,
    successor: impl FnOnce(Value) -> Result<Value>,
) -> Result<Option<Value>> {
    match (atom.downcast::<Atom>(), seq::at_hand(path)) {
        (Some(atom), Some(path @ [_, ..])) => atom.update_in_place(path, successor),
        _ => Ok(None),
    }
}

/// `swap!`, which on a user type is `method` of the `operands`. The first of them is the atom.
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
        let new = change(old.clone().non_nil().unwrap_or_else(map::empty_hash_map))?;
        if cell.update(|watches| watches.is(&old).then(|| *watches = new)).is_some() {
            return Ok(());
        }
    }
}

fn reset_meta(reference: &Value, metadata: Value) -> Result<Value> {
    reference::reset_meta(reference, metadata.clone()).map(|()| metadata)
}
