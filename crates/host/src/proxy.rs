//! What a proxy inherits. One of a concrete class hands the call to its base, an instance of that class.
//! One of an abstract class has the members marked [`SUPER`], which call its own methods as Java's do.

use clj_runtime::user::{self, Sort};
use clj_runtime::{Class, Result, Text, Value, array, builtins, classes, function, number};

use crate::io::window;
use crate::method::inherited;

/// Ends the name of a member, or of a call, that passes over a proxy's own method.
pub(crate) const SUPER: &str = "^super";

fn call_on_base(member: &Value, args: &mut [Value]) -> Result<Value> {
    let Some(base) = args.first().and_then(user::base_of) else { return member.invoke(args) };
    let proxy = std::mem::replace(&mut args[0], base.clone());
    member.invoke(args).map(|result| if result.is(&base) { proxy } else { result })
}

/// The function for a method that the proxy class `class` has from its superclass.
pub(crate) fn inherited_member(class: &Class, name: &str, count: usize) -> Option<Value> {
    class.user_type().filter(|user_type| user_type.sort == Sort::Proxy)?;
    let (parent, marked) = (class.supers()[0], format!(".{name}{SUPER}"));
    let declared = |class| crate::member(class, &marked).filter(|member| member.accepts(count));
    let member = declared(parent).or_else(|| declared(&classes::OBJECT));
    let member = member
        .or_else(|| inherited(parent, &format!(".{name}"), count).filter(|_| parent != &classes::OBJECT))?;
    Some(function::from_fn(member.to_function(), call_on_base))
}

/// Calls the arity of `method` that takes a range, on the whole of `items`.
fn on_whole(method: &str, this: &Value, items: Value) -> Result<Value> {
    let length = Value::int(items.count()? as i32);
    user::call(method, this, [items, Value::int(0), length])
}

fn read_bytes(this: &Value, target: &Value, start: i32, count: i32) -> Result<i32> {
    let mut filled = 0;
    for index in window(target, start, count)? {
        let byte @ 0.. = number::to_int(&user::call("read", this, [])?)? else { break };
        array::set(target, index as i64, Value::byte(byte as i8))?;
        filled += 1;
    }
    Ok(if filled == 0 && count > 0 { -1 } else { filled })
}

fn write_bytes(this: &Value, bytes: &Value, start: i32, count: i32) -> Result<()> {
    let byte = |index| number::to_int(&array::get(bytes, index as i64)?).map(Value::int);
    window(bytes, start, count)?.try_for_each(|index| user::call("write", this, [byte(index)?]).map(drop))
}

builtins! { pub static OBJECT in "java.lang.Object";
    ".equals^super" { fn(this: &Value, other: &Value) -> bool { user::base_of(other).as_ref().unwrap_or(other).is(this) } }
    ".hashCode^super" { fn(this: &Value) -> i32 { this.identity_hash() } }
    ".toString^super" {
        fn(this: &Value) -> Result<Text> {
            let mut text = Text::new();
            match this.class().user_type() {
                Some(_) => this.write_identity(&mut text),
                None => this.write_string(&mut text)?,
            }
            Ok(text)
        }
    }
}

builtins! { pub static READER in "java.io.Reader";
    ".read^super" {
        fn(this: &Value) -> Result<i32> {
            let unit = array::from_units(&[0]);
            let count = number::to_int(&on_whole("read", this, unit.clone())?)?;
            if count < 0 { Ok(-1) } else { number::to_int(&array::get(&unit, 0)?) }
        }
        fn(this: &Value, target: Value) -> Result<Value> { on_whole("read", this, target) }
    }
}

builtins! { pub static WRITER in "java.io.Writer";
    ".write^super" {
        fn(this: &Value, x: &Value) -> Result<Value> {
            let units = match number::is_number(x) {
                true => vec![number::to_int(x)? as u16],
                false => crate::string::text_or_chars(x)?.units().collect(),
            };
            on_whole("write", this, array::from_units(&units))
        }
    }
}

builtins! { pub static INPUT in "java.io.InputStream";
    ".read^super" {
        fn(this: &Value, target: Value) -> Result<Value> {
            if user::defines(this, "read", 4) {
                return on_whole("read", this, target);
            }
            read_bytes(this, &target, 0, target.count()? as i32).map(Value::int)
        }
        fn(this: &Value, target: &Value, start: i32, count: i32) -> Result<i32> { read_bytes(this, target, start, count) }
    }
    ".available^super" { fn(this: &Value) -> i32 { 0 } }
    ".close^super" { fn(this: &Value) -> () {} }
}

builtins! { pub static OUTPUT in "java.io.OutputStream";
    ".write^super" {
        fn(this: &Value, bytes: Value) -> Result<()> {
            if user::defines(this, "write", 4) {
                return on_whole("write", this, bytes).map(drop);
            }
            write_bytes(this, &bytes, 0, bytes.count()? as i32)
        }
        fn(this: &Value, bytes: &Value, start: i32, count: i32) -> Result<()> { write_bytes(this, bytes, start, count) }
    }
    ".flush^super" { fn(this: &Value) -> () {} }
    ".close^super" { fn(this: &Value) -> () {} }
}
