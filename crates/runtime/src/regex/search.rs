//! A pattern's progress through one text.

use std::ops::Range;

use fancy_regex::{Error, RegexInput, RuntimeError};
use smallvec::SmallVec;

use super::Pattern;
use super::syntax::Subject;
use crate::{Ref, Result, Str, Thrown, Trace, Value, Visitor, poll, throw, vector};

/// The state of a `Matcher`. Offsets count bytes.
#[derive(Clone)]
pub struct Search {
    pattern: Ref<Pattern>,
    text: Ref<Str>,
    subject: Subject,
    /// The part of the text that is searched, as if it were all of it.
    region: Range<usize>,
    /// Where the next `find` starts; past the end once nothing is left.
    next: usize,
    /// The whole match and then each group; empty while there is no match.
    groups: SmallVec<[Option<Range<usize>>; 4]>,
    /// How much of the text a replacement has dealt with.
    pub(super) appended: usize,
}

impl Trace for Search {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.all(&self.pattern);
        visitor.all(&self.text);
    }
}

#[cold]
fn engine_error(error: Error) -> Thrown {
    match error {
        Error::RuntimeError(RuntimeError::StackOverflow) => throw!(STACK_OVERFLOW_ERROR),
        other => throw!(ILLEGAL_STATE_EXCEPTION, "{other}"),
    }
}

impl Search {
    /// A search from the start of `text`.
    pub fn new(pattern: &Ref<Pattern>, text: Ref<Str>) -> Search {
        let whole = 0..text.as_str().len();
        Search::within(pattern, text, whole)
    }

    /// A search of some bytes of `text`, which start and end between characters.
    pub fn within(pattern: &Ref<Pattern>, text: Ref<Str>, region: Range<usize>) -> Search {
        let outline = &pattern.program.outline;
        let is_one_line =
            |text: &str| !text.is_empty() && !text.contains(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']);
        let subject = Subject {
            is_ascii: outline.has_word_boundary && text.is_ascii(),
            is_one_line: outline.has_line_anchor && is_one_line(&text.as_str()[region.clone()]),
        };
        let (pattern, next) = (pattern.clone(), region.start);
        Search { pattern, text, subject, region, next, groups: SmallVec::new(), appended: 0 }
    }

    /// The bytes that it searches.
    pub fn region(&self) -> Range<usize> {
        self.region.clone()
    }

    /// The same, from values that should be a pattern and a `CharSequence`.
    pub fn of(pattern: &Value, text: &Value) -> Result<Search> {
        Ok(Search::new(Pattern::of(pattern)?, text.char_sequence()?))
    }

    /// The pattern.
    pub fn pattern(&self) -> &Ref<Pattern> {
        &self.pattern
    }

    /// The text.
    pub fn text(&self) -> &Ref<Str> {
        &self.text
    }

    /// Moves to the next match, if there is one.
    pub fn find(&mut self) -> Result<bool> {
        self.run(self.next, false, false)
    }

    /// Starts again, and finds the first match at or after the UTF-16 index `start`.
    pub fn find_from(&mut self, start: i64) -> Result<bool> {
        if !(0..=self.text.len_utf16() as i64).contains(&start) {
            return Err(throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION, "Illegal start index"));
        }
        *self = Search::new(&self.pattern, self.text.clone());
        self.run(self.text.byte_offset(start as usize), false, false)
    }

    /// Matches the whole text, if it can.
    pub fn matches(&mut self) -> Result<bool> {
        self.run(self.region.start, false, true)
    }

    /// Matches the start of the text, if it can.
    pub fn looking_at(&mut self) -> Result<bool> {
        self.run(self.region.start, true, false)
    }

    fn run(&mut self, start: usize, is_anchored: bool, is_whole: bool) -> Result<bool> {
        poll()?;
        self.groups.clear();
        let (text, origin) = (&self.text.as_str()[self.region.clone()], self.region.start);
        if start > self.region.end {
            return Ok(false);
        }
        let engine = self.pattern.engine(self.subject, is_whole)?;
        let input = RegexInput::new(text).from_pos(start - origin).anchored(is_anchored);
        if self.pattern.group_count() == 0 {
            self.groups
                .extend(engine.find_input(input).map_err(engine_error)?.map(|found| Some(found.range())));
        } else if let Some(captures) = engine.captures_input(input).map_err(engine_error)? {
            self.groups
                .extend((0..=self.pattern.group_count()).map(|group| Some(captures.get(group)?.range())));
        }
        let Some(Some(found)) = self.groups.first() else { return Ok(false) };
        let step =
            if found.is_empty() { text[found.end..].chars().next().map_or(1, char::len_utf8) } else { 0 };
        self.next = origin + found.end + step;
        self.groups.iter_mut().flatten().for_each(|group| *group = origin + group.start..origin + group.end);
        Ok(true)
    }

    /// The bytes of group `number`, if it took part in the match.
    pub fn span(&self, number: i64) -> Result<Option<Range<usize>>> {
        if self.groups.is_empty() {
            return Err(throw!(ILLEGAL_STATE_EXCEPTION, "No match found"));
        }
        let group = usize::try_from(number).ok().and_then(|number| self.groups.get(number));
        group.cloned().ok_or_else(|| throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION, "No group {number}"))
    }

    /// The bytes of the match.
    pub(super) fn matched(&self) -> Result<Range<usize>> {
        Ok(self.span(0)?.unwrap_or_default())
    }

    /// The text of group `number`, if it took part in the match.
    pub fn group(&self, number: i64) -> Result<Option<&str>> {
        Ok(self.span(number)?.map(|span| &self.text.as_str()[span]))
    }

    /// `re-groups`: the match, or a vector of it and its groups if the pattern has any.
    pub fn groups(&self) -> Result<Value> {
        if self.groups.len() <= 1 {
            return self.group(0).map(Value::from);
        }
        Ok(vector::from_iter(
            self.groups.iter().map(|span| span.clone().map(|span| &self.text.as_str()[span]).into()),
        ))
    }

    /// `Pattern.split`. A positive `limit` caps the number of parts, and zero drops empty ones at the end.
    pub fn split(mut self, limit: i64) -> Result<Vec<Value>> {
        let (mut parts, mut start) = (Vec::new(), 0);
        while parts.len() as i64 + 1 != limit && self.find()? {
            let found = self.matched()?;
            if found.end > 0 {
                parts.push(Value::from(&self.text.as_str()[start..found.start]));
                start = found.end;
            }
        }
        if parts.is_empty() {
            return Ok(vec![self.text.into()]);
        }
        parts.push(self.text.as_str()[start..].into());
        while limit == 0 && parts.pop_if(|last| last.as_str() == Some("")).is_some() {}
        Ok(parts)
    }
}
