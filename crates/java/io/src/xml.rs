//! Splits XML into tokens. The prelude matches tags, and expands entities and namespaces. Nothing else is ever read.

use clj_runtime::{Value, builtins, keyword, vector};
use quick_xml::Reader;
use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};

fn text(content: impl AsRef<str>) -> Value {
    Value::from(content.as_ref())
}

fn attributes(tag: &BytesStart) -> Result<Value, AttrError> {
    let mut attributes = tag.attributes();
    let pairs = attributes
        .with_checks(false)
        .map(|it| it.map(|it| vector::from_iter([text(it.key), text(&*it.value)])));
    Ok(vector::from_iter(pairs.collect::<Result<Vec<_>, _>>()?))
}

/// The kind of the next token, its name or text, and its attributes. `None` at the end.
fn next_token(reader: &mut Reader<&[u8]>) -> Result<Option<[Value; 3]>, quick_xml::Error> {
    let plain = |kind: &Value, content: Value| [kind.clone(), content, Value::NIL];
    Ok(Some(match reader.read_event()? {
        Event::Start(tag) => [keyword!("start").clone(), text(tag.name()), attributes(&tag)?],
        Event::Empty(tag) => [keyword!("empty").clone(), text(tag.name()), attributes(&tag)?],
        Event::End(tag) => plain(keyword!("end"), text(tag.name())),
        Event::Text(content) => plain(keyword!("text"), text(&*content)),
        Event::CData(content) => plain(keyword!("cdata"), text(&*content)),
        Event::Comment(content) => plain(keyword!("comment"), text(&*content)),
        Event::Decl(content) => plain(keyword!("declaration"), text(&*content)),
        Event::PI(content) => plain(keyword!("instruction"), text(&*content)),
        Event::DocType(content) => plain(keyword!("doctype"), text(&*content)),
        Event::GeneralRef(name) => plain(keyword!("reference"), text(&*name)),
        Event::Eof => return Ok(None),
    }))
}

#[builtins]
impl clj_jit::rt {
    /// Returns [kind content attributes line column offset] for each token of the string xml, with the place of its
    /// end. If it is malformed, the last is an :error with a message.
    fn xml_tokens(xml: &str) -> Value {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().check_end_names = false;
        reader.config_mut().allow_unmatched_ends = true;
        reader.config_mut().check_comments = true;
        let mut tokens = Vec::new();
        let mut characters = xml.char_indices().peekable();
        let [mut line, mut column, mut offset] = [1_i64, 1, 0];
        while let Some(token) = next_token(&mut reader).transpose() {
            while let Some((_, passed)) =
                characters.next_if(|&(at, _)| (at as u64) < reader.buffer_position())
            {
                offset += passed.len_utf16() as i64;
                (line, column) =
                    if passed == '\n' { (line + 1, 1) } else { (line, column + passed.len_utf16() as i64) };
            }
            let is_last = token.is_err();
            let token = token
                .unwrap_or_else(|error| [keyword!("error").clone(), error.to_string().into(), Value::NIL]);
            tokens.push(vector::from_iter(token.into_iter().chain([line, column, offset].map(Value::from))));
            if is_last {
                break;
            }
        }
        vector::from_iter(tokens)
    }
}
