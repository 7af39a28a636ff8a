//! Which classes and members work, for the prelude's reflection, for completion and for the manual.

use std::collections::BTreeSet;

use clj_jdk::flag::{FINAL, INTERFACE, PUBLIC};
use clj_runtime::user::{Primitive, Sort, UserType};
use clj_runtime::{
    Class, Ref, Result, Thrown, Value, array, builtin, builtins, class, classes, function, prelude, throw,
    vector,
};

use crate::signatures::{declared_by, search_order, signatures, type_named};
use crate::{Request, Site, enumeration, items_of};

/// The names of the classes that have a declaration. Any exception works too.
pub fn working_classes() -> BTreeSet<String> {
    let owners = builtin::OF_CLASSES.iter().map(|table| table.owner);
    class::declared()
        .map(Class::name)
        .chain(owners)
        .map(String::from)
        .chain(prelude::classes_with_members())
        .collect()
}

/// The keys of the members that work, of those that `class` itself declares.
pub fn declared_keys(class: &Class) -> Result<BTreeSet<String>> {
    let in_rust = builtin::declared_in(&builtin::OF_CLASSES, class.name()).map(|member| member.name);
    let mut keys: BTreeSet<_> = in_rust.chain(enumeration::keys(class)).map(String::from).collect();
    for entry in prelude::members(class)?.entries() {
        keys.insert(entry?.0.to_string());
    }
    keys.extend(
        class.user_type().into_iter().flat_map(|user_type| of_user_type(class, user_type)).map(|it| it.key),
    );
    // The prelude has keys of its own, for what Rust asks of it.
    keys.retain(|key| !key.starts_with('^') && !key.contains(['%', ' ']));
    Ok(keys)
}

fn works(class: &'static Class) -> Result<bool> {
    Ok(class.entry().is_none()
        || class.user_type().is_some()
        || class.extends(&classes::THROWABLE)
        || class.is_interface() && declared_by(class).all(|member| member.key.starts_with('.'))
        || class::declared().any(|declared| declared == class)
        || !declared_keys(class)?.is_empty())
}

/// `Class/forName`. It finds only what works, so that a library which probes for a class takes its other path.
pub fn class_named(name: &str) -> Result<&'static Class> {
    match class::by_name(name) {
        Some(class) if works(array::class::element(class).0)? => Ok(class),
        _ => Err(throw!(CLASS_NOT_FOUND_EXCEPTION, "{name}")),
    }
}

/// One member, as reflection shows it.
struct Description {
    key: String,
    flags: u16,
    result: &'static Class,
    parameters: Vec<&'static Class>,
    exceptions: Vec<&'static Class>,
}

fn class_vector(classes: impl IntoIterator<Item = &'static Class>) -> Value {
    vector::from_iter(classes.into_iter().map(Value::from))
}

impl Description {
    fn into_vector(self) -> Value {
        let Description { key, flags, result, parameters, exceptions } = self;
        vector::from_iter([
            key.into(),
            Value::int(flags.into()),
            result.into(),
            class_vector(parameters),
            class_vector(exceptions),
        ])
    }
}

/// The methods by which programs find out how many arguments a function takes.
fn of_function(class: &Class) -> impl Iterator<Item = Description> {
    let describe = |key: &str, result, count| Description {
        key: key.into(),
        flags: PUBLIC,
        result,
        parameters: vec![&classes::OBJECT; count],
        exceptions: Vec::new(),
    };
    function::arities_of(class).into_iter().flat_map(move |arity| {
        let body = describe(
            if arity.variadic { ".doInvoke" } else { ".invoke" },
            &classes::OBJECT,
            arity.parameters(),
        );
        [body].into_iter().chain(arity.variadic.then(|| describe(".getRequiredArity", &array::class::INT, 0)))
    })
}

fn of_user_type(class: &Class, user_type: &UserType) -> Vec<Description> {
    let describe = |key, flags, result, parameters| Description {
        key,
        flags,
        result,
        parameters,
        exceptions: Vec::new(),
    };
    let types: Vec<_> = user_type
        .fields
        .iter()
        .map(|field| field.primitive.map_or(&classes::OBJECT, Primitive::class))
        .collect();
    let mut members = Vec::new();
    for (field, &ty) in user_type.fields.iter().zip(&types) {
        let flags = if field.mutable { 0 } else { PUBLIC | FINAL };
        members.push(describe(format!(".-{}", class::munge(&field.name)), flags, ty, Vec::new()));
    }
    let implied = user_type.sort.implied_fields().iter();
    members.extend(
        implied.map(|name| describe(format!(".-{name}"), PUBLIC | FINAL, &classes::OBJECT, Vec::new())),
    );
    // A record's further constructors also take its metadata and its other entries, and then its hashes.
    let extras: &[usize] = match user_type.sort {
        Sort::Record => &[0, 2, 4],
        Sort::Type => &[0],
        Sort::Reify | Sort::Proxy => &[],
    };
    for &extra in extras {
        let parameters = [&types[..], &vec![&classes::OBJECT; extra]].concat();
        members.push(describe("new".into(), PUBLIC, &array::class::VOID, parameters));
    }
    for (name, arity) in user_type.method_arities() {
        let key = format!(".{name}");
        let mut declared: Vec<_> =
            class.supers().iter().flat_map(|parent| signatures(parent, &key, arity)).collect();
        declared.dedup_by(|later, earlier| later.parameters == earlier.parameters);
        members.extend(
            declared
                .is_empty()
                .then(|| describe(key.clone(), PUBLIC, &classes::OBJECT, vec![&classes::OBJECT; arity])),
        );
        members
            .extend(declared.into_iter().map(|it| describe(key.clone(), PUBLIC, it.result, it.parameters)));
    }
    members
}

fn classes_in(coll: &Value) -> Result<Vec<&'static Class>> {
    items_of(coll)?
        .iter()
        .map(|item| item.as_class().ok_or_else(|| item.cast_error(&classes::CLASS)))
        .collect()
}

#[builtins]
impl clj_jit::rt {
    /// Throws for a use of something that Java has and clj-jit does not.
    fn absent(what: &str) -> Result<()> {
        Err(crate::not_available(what))
    }

    /// Returns the names of the classes that have a declaration.
    fn host_classes() -> Value {
        vector::from_iter(working_classes().into_iter().map(Value::from))
    }

    /// Returns [class-name key] for each member that works.
    fn host_members() -> Result<Value> {
        let mut members = Vec::new();
        for class in working_classes().iter().filter_map(|name| class::by_name(name)) {
            let pair = |key: String| vector::from_iter([class.name().into(), key.into()]);
            members.extend(declared_keys(class)?.into_iter().map(pair));
        }
        Ok(vector::from_iter(members))
    }

    /// Returns the class c and its ancestors, each before its own, and Object last.
    fn search_order(c: &'static Class) -> Value {
        class_vector(search_order(c))
    }

    /// Returns the modifiers of the class c.
    fn class_flags(c: &'static Class) -> i32 {
        let usual =
            if c.is_interface() { PUBLIC | INTERFACE | clj_jdk::flag::ABSTRACT } else { PUBLIC | FINAL };
        c.entry().map_or(usual, clj_jdk::Entry::flags).into()
    }

    /// Returns true if the JDK lists the members of the class c.
    fn is_listed(c: &'static Class) -> bool {
        c.entry().is_some()
    }

    /// Returns [key modifiers result parameters exceptions] for each member that the class c declares in Java.
    fn declared_members(c: &'static Class) -> Value {
        let describe = |member: clj_jdk::Member| Description {
            key: member.key.into(),
            flags: member.flags(),
            result: type_named(member.result()),
            parameters: member.parameters().map(type_named).collect(),
            exceptions: member.exceptions().map(type_named).collect(),
        };
        let members = match c.user_type().filter(|_| c.entry().is_none()) {
            Some(user_type) => of_user_type(c, user_type),
            None => declared_by(c).map(describe).chain(of_function(c)).collect(),
        };
        vector::from_iter(members.into_iter().map(Description::into_vector))
    }

    /// Returns [result parameters] for each overload with arity parameters that Java gives the class c under key.
    fn signatures(c: &'static Class, key: &str, arity: i64) -> Value {
        let found = signatures(c, key, arity as usize).into_iter();
        vector::from_iter(found.map(|it| vector::from_iter([it.result.into(), class_vector(it.parameters)])))
    }

    /// Returns true if the member of the class c with this key works, with arity parameters.
    fn is_available(c: &'static Class, key: &str, arity: i64) -> bool {
        let request = Request::of_instance(key);
        request
            .resolve(c, arity as usize + usize::from(request.is_of_instance()))
            .map_err(Thrown::take)
            .is_ok()
    }

    /// Returns a function that calls the member with this key. It is that of the class c, or of the first argument.
    /// Unless parameters is nil, they are the types by which an overload is chosen.
    fn member(c: &Value, key: &str, parameters: &Value) -> Result<Ref<Site>> {
        let parameters = (!parameters.is_nil()).then(|| classes_in(parameters)).transpose()?;
        Ok(Site::new(Request { key: key.into(), class: c.as_class().map(Into::into), parameters }))
    }
}
