//! The readers.

use std::ops::Range;

use clj_runtime::io::{self, ByteInput, Charset, Input};
use clj_runtime::{Ref, Result, Str, Text, Value, array, builtins, classes, number, throw};

use super::charset::charset;
use super::streams::file_input;
use super::*;

fn read_into(this: &Value, target: &Value, window: Range<usize>) -> Result<i32> {
    deliver(&array::from_units(&Input::of(this)?.read_units(window.len())?), target, window)
}

fn unread(this: &Value, pushed: &Value) -> Result<()> {
    match pushed.as_array() {
        Some(_) => Input::of(this)?.unread(&array::to_units(pushed)?),
        None => Input::of(this)?.unread(&[number::to_int(pushed)? as u16]),
    }
    Ok(())
}

/// Declares a class whose instances are views of another reader.
macro_rules! wrapper_class {
    ($table:ident in $name:literal = $class:path; $($more:tt)*) => {
        builtins! { pub static $table in $name;
            "new" {
                fn(reader: &Value) -> Result<Ref<Input>> { Ok(Input::of(reader)?.view(&$class)) }
                fn(reader: &Value, size: i32) -> Result<Ref<Input>> { Ok(Input::of(reader)?.view(&$class)) }
            }
            $($more)*
        }
    };
}

builtins! { pub static MEMBERS in "java.io.Reader";
    ".read" {
        fn(this: &Value) -> Result<i32> { Ok(Input::of(this)?.read_unit()?.map_or(-1, i32::from)) }
        fn(this: &Value, target: &Value) -> Result<i32> { read_into(this, target, 0..array::length(target)?) }
        fn(this: &Value, target: &Value, start: i32, count: i32) -> Result<i32> {
            read_into(this, target, window(target, start, count)?)
        }
    }
    ".readAllAsString" { fn(this: &Value) -> Result<Ref<Str>> { Input::of(this)?.read_to_end() } }
    ".skip" {
        fn(this: &Value, count: i64) -> Result<usize> {
            Ok(Input::of(this)?.read_units(count.max(0) as usize)?.len())
        }
    }
    ".transferTo" {
        fn(this: &Value, writer: &Value) -> Result<usize> {
            let mut total = 0;
            while let units @ [_, ..] = Input::of(this)?.read_units(usize::MAX)?.as_slice() {
                io::write(writer, units.iter().copied().collect::<Text>().as_str())?;
                total += units.len();
            }
            Ok(total)
        }
    }
    ".ready" { fn(this: &Value) -> Result<bool> { Ok(Input::of(this)?.is_ready()) } }
    ".markSupported" { fn(this: &Value) -> bool { !this.is_instance(&classes::PUSHBACK_READER) } }
    ".mark" { fn(this: &Value, limit: i32) -> Result<()> { Input::of(this).map(|reader| reader.mark()) } }
    ".reset" {
        fn(this: &Value) -> Result<()> {
            Input::of(this)?.reset().then_some(()).ok_or_else(|| throw!(IO_EXCEPTION, "Stream not marked"))
        }
    }
    ".close" { fn(this: &Value) -> Result<()> { Input::of(this)?.close() } }
}

builtins! { pub static OF_STRING in "java.io.StringReader";
    "new" {
        fn(text: &str) -> Ref<Input> {
            let reader = Input::over(&classes::STRING_READER, text);
            reader.mark();
            reader
        }
    }
}

builtins! { pub static OF_CHARS in "java.io.CharArrayReader";
    "new" {
        fn(chars: &Value) -> Result<Ref<Input>> {
            Ok(Input::over(
                &CHAR_ARRAY_READER,
                array::to_units(chars)?.into_iter().collect::<Text>().as_str(),
            ))
        }
    }
}

builtins! { pub static OF_STREAM in "java.io.InputStreamReader";
    "new" {
        fn(stream: &Value) -> Result<Ref<Input>> {
            Ok(Input::decoding(&INPUT_STREAM_READER, &*ByteInput::of(stream)?, Charset::Utf8))
        }
        fn(stream: &Value, encoding: &Value) -> Result<Ref<Input>> {
            Ok(Input::decoding(&INPUT_STREAM_READER, &*ByteInput::of(stream)?, charset(encoding)?))
        }
    }
}

builtins! { pub static OF_FILE in "java.io.FileReader";
    "new" {
        fn(file: &Value) -> Result<Ref<Input>> {
            Ok(Input::decoding(&FILE_READER, &*file_input(file)?, Charset::Utf8))
        }
        fn(file: &Value, encoding: &Value) -> Result<Ref<Input>> {
            Ok(Input::decoding(&FILE_READER, &*file_input(file)?, charset(encoding)?))
        }
    }
}

wrapper_class! { BUFFERED in "java.io.BufferedReader" = classes::BUFFERED_READER;
    ".lines" { fn(this: &Value) -> Result<Value> { crate::string::lines(&*Input::of(this)?) } }
    ".readLine" { fn(this: &Value) -> Result<Option<Ref<Str>>> { Input::of(this)?.read_line() } }
}

wrapper_class! { NUMBERED in "java.io.LineNumberReader" = LINE_NUMBER_READER;
    ".getLineNumber" { fn(this: &Value) -> Result<i32> { Ok(Input::of(this)?.position().line as i32 - 1) } }
}

wrapper_class! { PUSHBACK in "java.io.PushbackReader" = classes::PUSHBACK_READER;
    ".unread" {
        fn(this: &Value, pushed: &Value) -> Result<()> { unread(this, pushed) }
        fn(this: &Value, chars: &Value, start: i32, count: i32) -> Result<()> {
            unread(this, &slice(chars, start, count)?)
        }
    }
}

wrapper_class! { NUMBERED_PUSHBACK in "clojure.lang.LineNumberingPushbackReader" = classes::LINE_NUMBERING_PUSHBACK_READER;
    ".readLine" { fn(this: &Value) -> Result<Option<Ref<Str>>> { Input::of(this)?.read_line() } }
    ".getLineNumber" { fn(this: &Value) -> Result<i32> { Ok(Input::of(this)?.position().line as i32) } }
    ".getColumnNumber" { fn(this: &Value) -> Result<i32> { Ok(Input::of(this)?.position().column as i32) } }
    ".atLineStart" { fn(this: &Value) -> Result<bool> { Ok(Input::of(this)?.position().column == 1) } }
}
