//! Gathers `saphyr_parser`'s events into a tree of nodes for each document, within limits.

use std::borrow::Cow;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use clj_runtime::classes::OBJECT;
use clj_runtime::heap::{Shared, lock, lock_patiently};
use clj_runtime::io::{Input, Position};
use clj_runtime::{
    Class, Object, Ref, Result, Thrown, Trace, Value, builtins, error, heap_type, keyword, poll, vector,
};
use rustc_hash::FxHashMap;
use saphyr_parser::{BufferedInput, Event, Marker, ParseOptions, ScalarStyle, Span, Tag};

use crate::{
    COMPOSER_EXCEPTION, PARSER_EXCEPTION, SCANNER_EXCEPTION, YAML_EXCEPTION, failure_at, input_of, read_with,
};

/// The most that the aliases of one document may stand for, counting one for each node and each byte of a scalar.
const MOST_EXPANSION: usize = 5_000_000;

/// How far the crate may have read beyond the document that it is in.
const LOOKAHEAD: i64 = 1 << 16;

/// What a parser shares with its characters, which the crate owns.
#[derive(Default)]
struct Supply {
    /// How many more characters may be read, so that one endless scalar is refused too.
    allowance: AtomicI64,
    /// How many characters the input had, if it has ended in a line with text and no line break.
    unended_length: AtomicUsize,
    /// What the reader threw.
    failure: Mutex<Option<Shared>>,
}

struct Characters {
    input: Shared,
    arrived: std::vec::IntoIter<char>,
    has_ended: bool,
    length: usize,
    line_has_text: bool,
    supply: Arc<Supply>,
}

impl Characters {
    fn read(&self) -> Result<Vec<char>> {
        read_with(&*Input::of(&self.input)?, |window| {
            let text = &window.text[..window.text.floor_char_boundary(4096)];
            // The crate would take a NUL for the end, and so drop what follows.
            if let Some(offset) = text.find('\0') {
                let problem = "Invalid YAML: a NUL character, as in UTF-16 that is read as UTF-8,";
                return Err(failure_at(&SCANNER_EXCEPTION, problem, window.place_of(offset)));
            }
            Ok((text.len(), (window.is_last || !text.is_empty()).then(|| text.chars().collect())))
        })
    }

    #[cold]
    fn fill(&mut self) {
        let more = self.read().unwrap_or_else(|thrown| {
            *lock(&self.supply.failure) = Some(Shared::new(thrown.take()));
            Vec::new()
        });
        self.has_ended = more.is_empty();
        if self.has_ended && self.line_has_text {
            self.supply.unended_length.store(self.length, Relaxed);
        }
        self.length += more.len();
        self.supply.allowance.fetch_sub(more.len() as i64, Relaxed);
        self.arrived = more.into_iter();
    }
}

impl Iterator for Characters {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        if self.arrived.len() == 0 && !self.has_ended && self.supply.allowance.load(Relaxed) >= 0 {
            self.fill();
        }
        let next = self.arrived.next()?;
        self.line_has_text = !matches!(next, '\n' | '\r') && (self.line_has_text || next != ' ');
        Some(next)
    }
}

type Events = saphyr_parser::Parser<'static, BufferedInput<Characters>>;

#[derive(Trace)]
struct Parser {
    events: Mutex<Events>,
    supply: Arc<Supply>,
    most_depth: i64,
    most_aliases: i64,
    most_characters: i64,
}

heap_type!(Parser);

impl Object for Parser {}

fn failure(class: &'static Class, problem: impl std::fmt::Display, marker: Marker) -> Thrown {
    failure_at(class, problem, Position { line: marker.line() as u32, column: marker.col() as u32 + 1 })
}

fn node(kind: &Value, content: Value, tag: Option<Cow<Tag>>, span: Span) -> Value {
    let tag = tag.map(|tag| format!("{}{}", tag.handle, tag.suffix));
    let places = [span.start, span.end].map(|at| [at.line().saturating_sub(1), at.col(), at.index()]);
    vector::from_iter(
        [kind.clone(), content, tag.into()].into_iter().chain(places.into_iter().flatten().map(Value::from)),
    )
}

struct Document<'a> {
    parser: &'a Parser,
    events: &'a mut Events,
    start: Option<Marker>,
    /// Each finished node that has an anchor, its size, and whether it is a collection.
    anchors: FxHashMap<usize, (Value, usize, bool)>,
    /// The size of the nodes so far, as [`MOST_EXPANSION`] counts it.
    size: usize,
    expansion: usize,
    aliases: i64,
}

impl Document<'_> {
    fn event(&mut self) -> Result<(Event<'static>, Span)> {
        poll()?;
        let Parser { supply, most_characters, .. } = self.parser;
        let event = self.events.next_event().unwrap_or(Ok((Event::StreamEnd, Span::default())));
        if let Some(exception) = lock(&supply.failure).as_ref() {
            return Err(error::throw(Value::clone(exception)));
        }
        let place = event.as_ref().map_or_else(|error| *error.marker(), |(_, span)| span.end);
        let length = self.start.map_or(0, |start| place.index().saturating_sub(start.index()));
        if length as i64 > *most_characters || supply.allowance.load(Relaxed) < 0 {
            let problem = format!(
                "The incoming YAML document exceeds the limit: {most_characters} code points (:code-point-limit)"
            );
            return Err(failure(&YAML_EXCEPTION, problem, place));
        }
        event.map_err(|error| {
            let class = if error.info().starts_with("while parsing") {
                &PARSER_EXCEPTION
            } else {
                &SCANNER_EXCEPTION
            };
            failure(class, format_args!("Invalid YAML: {}", error.info()), place)
        })
    }

    fn alias(&mut self, anchor: usize, place: Marker) -> Result<Value> {
        let refuse = |problem: String| Err(failure(&YAML_EXCEPTION, problem, place));
        let Some((node, size, is_collection)) = self.anchors.get(&anchor) else {
            return refuse("Recursive YAML is not supported: an alias is inside what it stands for".into());
        };
        self.aliases += i64::from(*is_collection);
        self.expansion += size;
        self.size += size;
        let most = self.parser.most_aliases;
        if self.aliases > most {
            refuse(format!("Number of aliases for collections exceeds {most} (:max-aliases-for-collections)"))
        } else if self.expansion > MOST_EXPANSION {
            refuse(format!("YAML aliases expand to more than {MOST_EXPANSION} nodes and characters"))
        } else {
            Ok(node.clone())
        }
    }

    /// The next node, or where its collection or document ends.
    fn node(&mut self, depth: i64) -> Result<std::result::Result<Value, Marker>> {
        let size_before = self.size;
        let (event, mut span) = self.event()?;
        let is_mapping = matches!(event, Event::MappingStart(..));
        let is_collection = !matches!(event, Event::Scalar(..));
        let (anchor, node) = match event {
            Event::Alias(anchor) => return self.alias(anchor, span.start).map(Ok),
            Event::Scalar(text, style, anchor, tag) => {
                self.size += text.len();
                // The crate adds the line break that a block scalar lacks at the end of the input. clj-yaml does not.
                let is_unended = matches!(style, ScalarStyle::Literal | ScalarStyle::Folded)
                    && span.end.index() == self.parser.supply.unended_length.load(Relaxed);
                let text = text.strip_suffix('\n').filter(|_| is_unended).unwrap_or(&text);
                let kind = if style == ScalarStyle::Plain { keyword!("plain") } else { keyword!("quoted") };
                (anchor, node(kind, text.into(), tag, span))
            }
            Event::SequenceStart(anchor, tag) | Event::MappingStart(anchor, tag) => {
                if depth >= self.parser.most_depth {
                    let problem = format!(
                        "Nesting Depth exceeded max {} (:nesting-depth-limit)",
                        self.parser.most_depth
                    );
                    return Err(failure(&YAML_EXCEPTION, problem, span.start));
                }
                let mut children = Vec::new();
                span.end = loop {
                    match self.node(depth + 1)? {
                        Ok(child) => children.push(child),
                        Err(end) => break end,
                    }
                };
                let kind = if is_mapping { keyword!("mapping") } else { keyword!("sequence") };
                (anchor, node(kind, vector::from_arguments(&mut children), tag, span))
            }
            _ => return Ok(Err(span.end)),
        };
        self.size += 1;
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), self.size - size_before, is_collection));
        }
        Ok(Ok(node))
    }

    fn read(&mut self, is_only: bool) -> Result<Value> {
        self.start = loop {
            match self.event()? {
                (Event::DocumentStart(_), span) => break Some(span.start),
                (Event::StreamEnd, _) => return Ok(Value::NIL),
                _ => {}
            }
        };
        let root = self.node(0)?.unwrap_or_default();
        self.event()?;
        if is_only && let (Event::DocumentStart(_), span) = self.event()? {
            let problem = "expected a single document in the stream\nbut found another (see :load-all)";
            return Err(failure(&COMPOSER_EXCEPTION, problem, span.start));
        }
        Ok(root)
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns a parser of the YAML in source, which is a string or a reader, with these limits for each document.
    fn yaml_parser(
        source: &Value,
        most_depth: i64,
        most_aliases: i64,
        most_characters: i64,
    ) -> Result<Value> {
        let supply = Arc::<Supply>::default();
        let input = Shared::new(Value::from(input_of(source)?));
        let characters = Characters {
            input,
            arrived: Vec::new().into_iter(),
            has_ended: false,
            length: 0,
            line_has_text: false,
            supply: supply.clone(),
        };
        let events = Mutex::new(Events::new_from_iter_with_options(
            characters,
            ParseOptions::default().max_block_depth(usize::MAX),
        ));
        Ok(Ref::new(Parser { events, supply, most_depth, most_aliases, most_characters }).into())
    }

    /// Returns the root node of the next document of parser, or nil at the end. A node is [kind content tag], then
    /// the line, column and index, from zero, of its start and of its end. A :plain or :quoted node holds text, a
    /// :sequence nodes, and a :mapping keys and values in turn. An alias is the node that it stands for.
    fn yaml_document(parser: &Value, is_only: bool) -> Result<Value> {
        let parser = parser.expect::<Parser>(&OBJECT)?;
        let events = &mut *lock_patiently(&parser.events);
        parser.supply.allowance.store(parser.most_characters.saturating_add(LOOKAHEAD), Relaxed);
        Document {
            parser,
            events,
            start: None,
            anchors: FxHashMap::default(),
            size: 0,
            expansion: 0,
            aliases: 0,
        }
        .read(is_only)
    }
}
