//! Writes nodes with `libyaml_safer`, which chooses quotes and line breaks as clj-yaml's emitter does.

use clj_runtime::classes::OBJECT;
use clj_runtime::string::utf16;
use clj_runtime::{Keyword, Result, Thrown, Value, builtins, error, poll};
use libyaml_safer::{Emitter, Encoding, Event, MappingStyle, ScalarStyle, SequenceStyle};

use super::dashes;
use crate::{YAML_EXCEPTION, text_of};

pub(super) fn failure(error: libyaml_safer::Error) -> Thrown {
    error::throw_new(&YAML_EXCEPTION, format!("Cannot write YAML: {error}").into())
}

fn emit(emitter: &mut Emitter, node: &Value) -> Result<()> {
    poll()?;
    let part = |index| node.nth(index).map(Option::unwrap_or_default);
    let (kind, content, tag) = (part(0)?, part(1)?, part(2)?);
    let (kind, tag) = (kind.expect::<Keyword>(&OBJECT)?.name(), tag.as_str());
    let is_untagged = tag.is_none();
    let (start, end) = match kind {
        "block-sequence" | "flow-sequence" => {
            let style = if kind == "flow-sequence" { SequenceStyle::Flow } else { SequenceStyle::Block };
            (Event::sequence_start(None, tag, is_untagged, style), Event::sequence_end())
        }
        "block-mapping" | "flow-mapping" => {
            let style = if kind == "flow-mapping" { MappingStyle::Flow } else { MappingStyle::Block };
            (Event::mapping_start(None, tag, is_untagged, style), Event::mapping_end())
        }
        _ => {
            let style = match kind {
                "literal" => ScalarStyle::Literal,
                "quoted" => ScalarStyle::SingleQuoted,
                _ => ScalarStyle::Plain,
            };
            let text = content.to_str()?;
            let scalar =
                Event::scalar(None, tag, &utf16::well_formed(text.as_str()), is_untagged, is_untagged, style);
            return emitter.emit(scalar).map_err(failure);
        }
    };
    emitter.emit(start).map_err(failure)?;
    content.iter().try_for_each(|child| emit(emitter, &child?))?;
    emitter.emit(end).map_err(failure)
}

#[builtins]
impl clj_jit::rt {
    /// Returns the YAML of node, which is [kind content tag]. A :plain, :quoted or :literal node holds text. A
    /// :block-sequence, :flow-sequence, :block-mapping or :flow-mapping holds nodes. Each dash is indented by
    /// dash-indent, which is part of indent unless is-added.
    fn yaml_text(node: &Value, indent: i32, dash_indent: i32, is_added: bool) -> Result<Value> {
        let mut out = Vec::new();
        let mut emitter = Emitter::new();
        emitter.set_output_string(&mut out);
        emitter.set_unicode(true);
        emitter.set_width(-1);
        emitter.set_indent(indent);
        emitter.emit(Event::stream_start(Encoding::Utf8)).map_err(failure)?;
        emitter.emit(Event::document_start(None, &[], true)).map_err(failure)?;
        emit(&mut emitter, node)?;
        emitter.emit(Event::document_end(true)).and_then(|()| emitter.flush()).map_err(failure)?;
        drop(emitter);
        match usize::try_from(dash_indent) {
            Ok(by @ 1..) => dashes::indent(text_of(&out)?, by, is_added).map(Value::from),
            _ => text_of(&out).map(Value::from),
        }
    }
}
