//! Objects whose methods hold a monitor: the `Collections/synchronized*` wrappers, and the classes that
//! hold their own. A call site takes the monitor around the whole call, so compound methods are atomic too.

use clj_host::{INTERCEPTORS, Request, Site, Target};
use clj_runtime::concurrent::monitor;
use clj_runtime::{Class, Object, Ref, Result, Text, Trace, Value, heap_type, members, poll};
use linkme::distributed_slice;

use super::*;

#[derive(Trace)]
struct Wrapper {
    class: &'static Class,
    source: Value,
    /// The wrapper that this one is a view of, whose monitor it uses.
    owner: Option<Value>,
}

heap_type!(Wrapper);

/// Each interface with the class of its wrappers, narrowest first.
static WRAPPERS: [(&Class, &Class); 9] = [
    (&NAVIGABLE_MAP, &SYNCHRONIZED_NAVIGABLE_MAP),
    (&SORTED_MAP, &SYNCHRONIZED_SORTED_MAP),
    (&MAP, &SYNCHRONIZED_MAP),
    (&NAVIGABLE_SET, &SYNCHRONIZED_NAVIGABLE_SET),
    (&SORTED_SET, &SYNCHRONIZED_SORTED_SET),
    (&SET, &SYNCHRONIZED_SET),
    (&RANDOM_ACCESS, &SYNCHRONIZED_RANDOM_ACCESS_LIST),
    (&LIST, &SYNCHRONIZED_LIST),
    (&COLLECTION, &SYNCHRONIZED_COLLECTION),
];

/// The methods that give a view of their target.
const VIEWS: [&str; 14] = [
    "keySet",
    "values",
    "entrySet",
    "subList",
    "headMap",
    "tailMap",
    "subMap",
    "headSet",
    "tailSet",
    "subSet",
    "descendingMap",
    "descendingSet",
    "descendingKeySet",
    "navigableKeySet",
];

/// A wrapper of the narrowest class that suits `source`.
fn view_of(source: Value, owner: Option<Value>) -> Value {
    match WRAPPERS.iter().find(|(interface, _)| source.is_instance(interface)) {
        Some((_, class)) => Ref::new(Wrapper { class, source, owner }).into(),
        None => source,
    }
}

fn wrap(source: Value, interface: &Class, class: &'static Class) -> Result<Value> {
    Ok(Ref::new(Wrapper { class, source: source.checked_instance(interface)?, owner: None }).into())
}

fn lock_of(wrapper: &Ref<Wrapper>) -> &Value {
    wrapper.owner.as_ref().unwrap_or(wrapper.as_value())
}

fn locked<T>(wrapper: &Ref<Wrapper>, action: impl FnOnce(&Value) -> Result<T>) -> Result<T> {
    // Wrappers may nest without bound.
    poll()?;
    monitor::holding(lock_of(wrapper), || action(&wrapper.source))
}

/// Runs `action` on `coll`; or on what it wraps, with the monitor held.
pub(super) fn within<T>(coll: &Value, action: impl FnOnce(&Value) -> Result<T>) -> Result<T> {
    match coll.downcast() {
        Some(wrapper) => locked(wrapper, |source| within(source, action)),
        None => action(coll),
    }
}

/// What `coll` wraps, or else itself. Whoever iterates over a wrapper must lock it.
pub(super) fn unwrapped(mut coll: Value) -> Value {
    while let Some(source) = coll.downcast::<Wrapper>().map(|wrapper| wrapper.source.clone()) {
        coll = source;
    }
    coll
}

fn target(args: &[Value]) -> Result<Ref<Wrapper>> {
    args[0].expect(&SYNCHRONIZED_COLLECTION).cloned()
}

fn call_on_source(site: &Value, args: &mut [Value]) -> Result<Value> {
    locked(&target(args)?, |source| {
        args[0] = source.clone();
        site.invoke(args)
    })
}

fn call_for_view(site: &Value, args: &mut [Value]) -> Result<Value> {
    let owner = lock_of(&target(args)?).clone();
    Ok(view_of(call_on_source(site, args)?, Some(owner)))
}

/// Whether `Object` has the method, and so the wrapper's own operations answer it.
fn is_of_object(request: &Request) -> bool {
    clj_host::is_listed(&OBJECT, &request.key, None)
}

#[distributed_slice(INTERCEPTORS)]
fn forward(request: &Request, class: &'static Class, count: usize) -> Option<Result<Target>> {
    let is_wrapper = class.extends(&SYNCHRONIZED_COLLECTION) || class.extends(&SYNCHRONIZED_MAP);
    let call = if VIEWS.contains(&request.name()) { call_for_view } else { call_on_source };
    (is_wrapper && !is_of_object(request)).then(|| match clj_host::is_listed(class, &request.key, None) {
        true => Ok(Target::calling(Site::new(request.clone()).into(), call)),
        false => Err(request.missing(class, count)),
    })
}

/// Calls `member` with the monitor of its instance held, unless no other thread can reach that.
pub fn holding_own_monitor(
    member: &Value,
    args: &mut [Value],
    is_local: fn(&Value) -> bool,
) -> Result<Value> {
    if is_local(&args[0]) {
        return member.call_with(args);
    }
    let this = args[0].clone();
    monitor::holding(&this, || member.call_with(args))
}

/// Whether a class that holds its own monitor does so in this method.
pub fn is_synchronized(request: &Request) -> bool {
    !is_of_object(request) || ["toString", "equals", "hashCode"].contains(&request.name())
}

#[distributed_slice(INTERCEPTORS)]
fn hold_own_monitor(request: &Request, class: &'static Class, count: usize) -> Option<Result<Target>> {
    let around = |member: &Value, args: &mut [Value]| holding_own_monitor(member, args, sequence::is_local);
    ([&STACK, &VECTOR, &HASHTABLE, &PROPERTIES].contains(&class) && is_synchronized(request))
        .then(|| Ok(request.declared(class, count)?.within(around)))
}

impl Object for Wrapper {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        let has_identity = this.class == &SYNCHRONIZED_COLLECTION;
        Ok(this.as_value().is(other) || !has_identity && locked(this, |source| source.equals(other))?)
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        let has_identity = this.class == &SYNCHRONIZED_COLLECTION;
        if has_identity { Ok(this.as_value().identity_hash()) } else { locked(this, Value::hash_code) }
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        locked(this, |source| source.write_string(out))
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        locked(&this, |source| source.clone().seq())
    }

    fn reduce(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
        unwrapped(this.into()).reduce(f, init)
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        locked(this, Value::count)
    }

    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        locked(this, |source| source.nth(index))
    }

    fn get(this: &Ref<Self>, key: &Value) -> Result<Option<Value>> {
        if this.class.extends(&MAP) { locked(this, |source| source.get(key)) } else { Ok(None) }
    }

    fn contains(this: &Ref<Self>, key: &Value) -> Result<bool> {
        locked(this, |source| source.contains(key))
    }
}

#[members]
impl java::util::Collections {
    fn synchronized_collection(coll: Value) -> Result<Value> {
        wrap(coll, &COLLECTION, &SYNCHRONIZED_COLLECTION)
    }

    fn synchronized_list(list: Value) -> Result<Value> {
        Ok(view_of(list.checked_instance(&LIST)?, None))
    }

    fn synchronized_set(set: Value) -> Result<Value> {
        wrap(set, &SET, &SYNCHRONIZED_SET)
    }

    fn synchronized_sorted_set(set: Value) -> Result<Value> {
        wrap(set, &SORTED_SET, &SYNCHRONIZED_SORTED_SET)
    }

    fn synchronized_navigable_set(set: Value) -> Result<Value> {
        wrap(set, &NAVIGABLE_SET, &SYNCHRONIZED_NAVIGABLE_SET)
    }

    fn synchronized_map(map: Value) -> Result<Value> {
        wrap(map, &MAP, &SYNCHRONIZED_MAP)
    }

    fn synchronized_sorted_map(map: Value) -> Result<Value> {
        wrap(map, &SORTED_MAP, &SYNCHRONIZED_SORTED_MAP)
    }

    fn synchronized_navigable_map(map: Value) -> Result<Value> {
        wrap(map, &NAVIGABLE_MAP, &SYNCHRONIZED_NAVIGABLE_MAP)
    }
}
