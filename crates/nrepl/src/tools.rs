//! The operations that are written in Clojure, in `clj-jit.editor`. They get requests and give replies as maps.

use clj_engine::session::call;
use clj_runtime::{
    Class, Keyword, Object, Ref, Result, Trace, Value, classes, heap_type, map, number, poll, vector,
};

use crate::bencode::Item;
use crate::connection::Request;

const NAMESPACE: &str = "clj-jit.editor";

fn value_of(item: &Item) -> Result<Value> {
    Ok(match item {
        Item::Integer(n) => (*n).into(),
        Item::Text(text) => text.as_str().into(),
        Item::List(items) => vector::from_iter(items.iter().map(value_of).collect::<Result<Vec<_>>>()?),
        Item::Dictionary(entries) => map_of(entries)?,
    })
}

fn map_of<'a>(entries: impl IntoIterator<Item = (&'a String, &'a Item)>) -> Result<Value> {
    let add = |all: Value, (key, item): (&String, _)| all.assoc(Keyword::parse(key).into(), value_of(item)?);
    entries.into_iter().try_fold(map::empty(), add)
}

fn text_of(value: &Value) -> String {
    let text = value.to_string();
    if value.is_a::<Keyword>() { text[1..].into() } else { text }
}

/// Bencode has no `nil`, so an entry with that value is left out.
fn entries_of(map: &Value) -> Result<Vec<(String, Item)>> {
    let present = map.entries().filter(|entry| !entry.as_ref().is_ok_and(|(_, value)| value.is_nil()));
    present.map(|entry| entry.and_then(|(key, value)| Ok((text_of(&key), item_of(&value)?)))).collect()
}

fn item_of(value: &Value) -> Result<Item> {
    poll()?;
    Ok(match number::as_integer(value) {
        Some(n) => Item::Integer(n),
        None if value.is_instance(&classes::MAP) => {
            Item::Dictionary(entries_of(value)?.into_iter().collect())
        }
        None if value.is_nil() || value.is_collection() => {
            value.iter().map(|item| item_of(&item?)).collect::<Result<_>>()?
        }
        None => text_of(value).into(),
    })
}

/// The function that sends a map to the client, as a reply to one request.
#[derive(Trace)]
#[trace(plain)]
struct Replier(Request);

heap_type!(Replier);

impl Object for Replier {
    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);

    fn invoke(this: &Ref<Self>, messages: &mut [Value]) -> Result<Value> {
        for message in messages {
            let entries = entries_of(message)?;
            this.0.reply(entries.iter().map(|(key, item)| (key.as_str(), item.clone())));
        }
        Ok(Value::NIL)
    }
}

/// Calls a function of that namespace with the request, which has that function under `:reply`, and `argument`.
pub fn ask(function: &str, request: &Request, argument: Value) -> Result<Value> {
    let replier = Ref::new(Replier(request.clone()));
    let request = map_of(request.fields())?.assoc(Keyword::parse("reply").into(), replier.into())?;
    call(NAMESPACE, function, [request, argument])
}

/// The names of the operations.
pub fn names() -> Result<Vec<String>> {
    call(NAMESPACE, "operation-names", [])?.into_items().map(|name| Ok(name?.to_string())).collect()
}

/// Does an operation, but for its last status.
pub fn perform(request: &Request) -> Result<()> {
    ask("perform", request, request.operation().into()).map(drop)
}
