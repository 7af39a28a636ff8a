//! Reading forms from strings and streams, as code and as EDN.

use clj_reader::{CurrentNamespace, ReadError, ReadOptions, Reader, Resolver};
use clj_runtime::builtins;
use clj_runtime::io::Input;
use clj_runtime::string::character::is_whitespace;
use clj_runtime::var::core::{IN, READ_EVAL};
use clj_runtime::{Ref, Result, Str, Symbol, Value, classes, keyword, throw, vector};

/// One call's options.
struct Request {
    options: ReadOptions,
    /// What the end of the input gives, unless it throws.
    at_end: Option<Value>,
    edn_tags: Option<EdnTags>,
}

/// The `:readers` and `:default` of an EDN read, which ignores `*data-readers*`.
struct EdnTags {
    readers: Value,
    default: Value,
}

impl Resolver for EdnTags {
    fn data_reader(&self, tag: &Ref<Symbol>) -> Result<Option<Value>> {
        Ok(self.readers.get(tag.as_value())?.and_then(Value::non_nil))
    }

    fn default_data_reader(&self) -> Option<Value> {
        self.default.clone().non_nil()
    }
}

fn option(opts: &Value, key: &Value) -> Result<Value> {
    Ok(opts.get(key)?.unwrap_or_default())
}

impl Request {
    fn code(opts: &Value) -> Result<Request> {
        if READ_EVAL.get().is(keyword!("unknown")) {
            return Err(throw!(RUNTIME_EXCEPTION, "Reading disallowed - *read-eval* bound to :unknown"));
        }
        let mode = option(opts, keyword!("read-cond"))?;
        let options = ReadOptions {
            conditionals: mode.is(keyword!("allow")) || mode.is(keyword!("preserve")),
            preserve_conditionals: mode.is(keyword!("preserve")),
            features: option(opts, keyword!("features"))?,
            ..ReadOptions::default()
        };
        let at_end = opts.get(keyword!("eof"))?.filter(|value| !value.is(keyword!("eofthrow")));
        Ok(Request { options, at_end, edn_tags: None })
    }

    fn code_until(eof_is_error: bool, eof_value: Value) -> Result<Request> {
        Ok(Request { at_end: (!eof_is_error).then_some(eof_value), ..Request::code(&Value::NIL)? })
    }

    fn edn(opts: &Value) -> Result<Request> {
        let tags = EdnTags {
            readers: option(opts, keyword!("readers"))?,
            default: option(opts, keyword!("default"))?,
        };
        let options = ReadOptions { edn: true, ..ReadOptions::default() };
        Ok(Request { options, at_end: opts.get(keyword!("eof"))?, edn_tags: Some(tags) })
    }

    fn resolver(&self) -> &dyn Resolver {
        self.edn_tags.as_ref().map_or(&CurrentNamespace, |tags| tags)
    }

    fn or_end(self, form: Option<Value>) -> Result<Value> {
        form.or(self.at_end).ok_or_else(|| throw!(RUNTIME_EXCEPTION, "EOF while reading"))
    }

    fn read_string(self, text: &str) -> Result<Value> {
        let form =
            Reader::new(text, self.resolver(), ReadOptions { line_numbers: false, ..self.options.clone() })
                .read()?;
        self.or_end(form)
    }

    /// The next form of `stream`, and what `keep` makes of its source.
    fn read_with_source<T>(self, stream: &Value, keep: impl Fn(&str) -> T) -> Result<(Value, T)> {
        let input = stream.expect::<Input>(&classes::PUSHBACK_READER)?;
        let mut may_grow = true;
        let line_numbers = stream.is_instance(&classes::LINE_NUMBERING_PUSHBACK_READER);
        let throw = if line_numbers { ReadError::throw_with_position } else { ReadError::into };
        loop {
            let outcome = input.take(|text, origin| {
                let mut reader = Reader::new(
                    text,
                    self.resolver(),
                    ReadOptions { origin, line_numbers, ..self.options.clone() },
                );
                let read = reader.read();
                let (source, rest) = text.split_at(reader.offset());
                // A token that reaches the end of what has arrived may go on.
                let may_be_cut = rest.is_empty() && !source.ends_with([')', ']', '}', '"']);
                match may_grow
                    && (may_be_cut || read.as_ref().map_or_else(ReadError::is_incomplete, Option::is_none))
                {
                    true => (0, None),
                    false => (source.len(), Some((read, keep(source)))),
                }
            });
            match outcome {
                Some((read, source)) => {
                    return Ok((self.or_end(read.map_err(throw)?)?, source));
                }
                None => may_grow = input.fill()?,
            }
        }
    }

    fn read(self, stream: &Value) -> Result<Value> {
        Ok(self.read_with_source(stream, |_| ())?.0)
    }

    fn read_and_string(self, stream: &Value) -> Result<Value> {
        let (form, source) =
            self.read_with_source(stream, |source| source.trim_matches(is_whitespace).into())?;
        Ok(vector::from_arguments(&mut [form, source]))
    }
}

#[builtins]
impl clojure::core {
    /// The first form in the string s. opts is as for read. Reading can run code, so use clojure.edn for
    /// text that you do not trust.
    fn read_string(s: &str) -> Result<Value> {
        Request::code(&Value::NIL)?.read_string(s)
    }

    #[overload]
    fn read_string_opts(opts: &Value, s: &str) -> Result<Value> {
        Request::code(opts)?.read_string(s)
    }

    /// The next form of stream, or else of *in*. The end of the input throws unless a value is given for it.
    /// opts may have that value as :eof, :read-cond (:allow or :preserve) and a set of :features.
    /// Reading can run code, so use clojure.edn for text that you do not trust.
    fn read() -> Result<Value> {
        Request::code(&Value::NIL)?.read(&IN.get())
    }

    #[overload]
    fn read_stream(stream: &Value) -> Result<Value> {
        Request::code(&Value::NIL)?.read(stream)
    }

    #[overload]
    fn read_opts(opts: &Value, stream: &Value) -> Result<Value> {
        Request::code(opts)?.read(stream)
    }

    #[overload]
    fn read_eof_value(stream: &Value, eof_error: bool, eof_value: Value) -> Result<Value> {
        Request::code_until(eof_error, eof_value)?.read(stream)
    }

    #[overload]
    fn read_recursive(stream: &Value, eof_error: bool, eof_value: Value, _recursive: bool) -> Result<Value> {
        Request::code_until(eof_error, eof_value)?.read(stream)
    }

    /// Does as read, and gives a vector of the form and the text it was read from, trimmed.
    #[name("read+string")]
    fn read_string_of() -> Result<Value> {
        Request::code(&Value::NIL)?.read_and_string(&IN.get())
    }

    #[overload]
    fn read_string_of_stream(stream: &Value) -> Result<Value> {
        Request::code(&Value::NIL)?.read_and_string(stream)
    }

    #[overload]
    fn read_string_of_opts(opts: &Value, stream: &Value) -> Result<Value> {
        Request::code(opts)?.read_and_string(stream)
    }

    #[overload]
    fn read_string_of_eof_value(stream: &Value, eof_error: bool, eof_value: Value) -> Result<Value> {
        Request::code_until(eof_error, eof_value)?.read_and_string(stream)
    }

    #[overload]
    fn read_string_of_recursive(
        stream: &Value,
        eof_error: bool,
        eof_value: Value,
        _recursive: bool,
    ) -> Result<Value> {
        Request::code_until(eof_error, eof_value)?.read_and_string(stream)
    }
}

fn read_edn_string(request: Request, s: &Value) -> Result<Value> {
    if s.is_nil() {
        return Ok(Value::NIL);
    }
    request.read_string(s.expect::<Str>(&classes::STRING)?.as_str())
}

#[builtins]
impl clojure::edn {
    /// The first value in the EDN string s, or nil if s is nil or, with no opts, empty. opts is as for read.
    fn read_string(s: &Value) -> Result<Value> {
        read_edn_string(Request { at_end: Some(Value::NIL), ..Request::edn(&Value::NIL)? }, s)
    }

    #[overload]
    fn read_string_opts(opts: &Value, s: &Value) -> Result<Value> {
        read_edn_string(Request::edn(opts)?, s)
    }

    /// The next EDN value of stream, or else of *in*. opts may have :eof, the value for the end of the input;
    /// :readers, a map from tags to functions; and :default, a function of any other tag and its value.
    fn read() -> Result<Value> {
        Request::edn(&Value::NIL)?.read(&IN.get())
    }

    #[overload]
    fn read_stream(stream: &Value) -> Result<Value> {
        Request::edn(&Value::NIL)?.read(stream)
    }

    #[overload]
    fn read_opts(opts: &Value, stream: &Value) -> Result<Value> {
        Request::edn(opts)?.read(stream)
    }
}
