//! What a proxy of an abstract reader, writer or stream inherits. As in Java, these call its own methods.

use clj_host::window;
use clj_runtime::{Result, Value, array, members, number, user};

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

#[members]
impl java::io::Reader {
    #[inherited]
    fn read(this: &Value) -> Result<i32> {
        let unit = array::from_units(&[0]);
        let count = number::to_int(&on_whole("read", this, unit.clone())?)?;
        if count < 0 { Ok(-1) } else { number::to_int(&array::get(&unit, 0)?) }
    }

    #[overload]
    fn read_target(this: &Value, target: Value) -> Result<Value> {
        on_whole("read", this, target)
    }

    #[inherited]
    fn ready(_this: &Value) -> bool {
        false
    }
}

#[members]
impl java::io::Writer {
    #[inherited]
    fn write(this: &Value, x: &Value) -> Result<Value> {
        let units = match number::is_number(x) {
            true => vec![number::to_int(x)? as u16],
            false => clj_java_lang::string::text_or_chars(x)?.units().collect(),
        };
        on_whole("write", this, array::from_units(&units))
    }
}

#[members]
impl java::io::InputStream {
    #[inherited]
    fn read(this: &Value, target: Value) -> Result<Value> {
        if user::defines(this, "read", 4) {
            return on_whole("read", this, target);
        }
        read_bytes(this, &target, 0, target.count()? as i32).map(Value::int)
    }

    #[overload]
    fn read_count(this: &Value, target: &Value, start: i32, count: i32) -> Result<i32> {
        read_bytes(this, target, start, count)
    }

    #[inherited]
    fn available(_this: &Value) -> i32 {
        0
    }

    #[inherited]
    fn close(_this: &Value) {}
}

#[members]
impl java::io::OutputStream {
    #[inherited]
    fn write(this: &Value, bytes: Value) -> Result<()> {
        if user::defines(this, "write", 4) {
            return on_whole("write", this, bytes).map(drop);
        }
        write_bytes(this, &bytes, 0, bytes.count()? as i32)
    }

    #[overload]
    fn write_count(this: &Value, bytes: &Value, start: i32, count: i32) -> Result<()> {
        write_bytes(this, bytes, start, count)
    }

    #[inherited]
    fn flush(_this: &Value) {}

    #[inherited]
    fn close(_this: &Value) {}
}
