//! A pattern's progress through one text.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Pattern, machine};
use crate::{Ref, Result, Str, Trace, Value, poll, throw, vector};

/// The bytes of the whole match and then of each group; empty while there is no match.
pub(super) type Groups = SmallVec<[Option<Range<usize>>; 4]>;

/// Where a match may lie.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Anywhere,
    Prefix,
    Whole,
}

/// What the ends of the region mean to a pattern.
#[derive(Clone, Copy, PartialEq)]
pub struct Bounds {
    /// Whether `^` and `$` match there.
    pub are_anchoring: bool,
    /// Whether a look-around or `\b` sees past them.
    pub are_transparent: bool,
}

impl Bounds {
    /// With these, the region is searched as if it were all of the text.
    const USUAL: Bounds = Bounds { are_anchoring: true, are_transparent: false };
}

/// Where a search begins.
#[derive(Clone, Copy)]
struct Outset {
    start: usize,
    extent: Extent,
    last_match_end: usize,
}

/// What an engine is asked.
pub(super) struct Attempt<'a> {
    pub text: &'a str,
    /// All of the text, if the bounds are the usual ones.
    pub region: Range<usize>,
    pub bounds: Bounds,
    pub start: usize,
    pub extent: Extent,
    pub last_match_end: usize,
}

/// What the end of the region had to do with the outcome of a search.
#[derive(Clone, Copy, Default)]
pub struct EndUse {
    /// More text might have changed it.
    pub was_hit: bool,
    /// More text might have undone the match.
    pub was_required: bool,
}

/// The state of a `Matcher`. Offsets count bytes.
#[derive(Clone, Trace)]
pub struct Search {
    pattern: Ref<Pattern>,
    text: Ref<Str>,
    suits_automaton: bool,
    #[trace(plain)]
    region: Range<usize>,
    /// What the ends of the region mean.
    #[trace(plain)]
    pub bounds: Bounds,
    #[trace(plain)]
    last_outset: Option<Outset>,
    /// Where the next `find` starts; past the end once nothing is left.
    next: usize,
    /// Where `\G` matches.
    last_match_end: usize,
    #[trace(plain)]
    groups: Groups,
    /// How much of the text a replacement has dealt with.
    pub(super) appended: usize,
}

impl Search {
    /// A search from the start of `text`.
    pub fn new(pattern: &Ref<Pattern>, text: Ref<Str>) -> Search {
        let whole = 0..text.as_str().len();
        Search::within(pattern, text, whole)
    }

    fn within(pattern: &Ref<Pattern>, text: Ref<Str>, region: Range<usize>) -> Search {
        let searched = &text.as_str()[region.clone()];
        Search {
            pattern: pattern.clone(),
            suits_automaton: pattern
                .program
                .demands
                .is_some_and(|it| it.are_met(searched, || text.is_ascii())),
            text,
            next: region.start,
            last_match_end: region.start,
            region,
            bounds: Bounds::USUAL,
            last_outset: None,
            groups: Groups::new(),
            appended: 0,
        }
    }

    /// Starts again, on all of `text`.
    pub fn restart(&mut self, text: Ref<Str>) {
        *self = Search { bounds: self.bounds, ..Search::new(&self.pattern, text) };
    }

    /// Starts again, on these bytes of its text, which start and end between characters.
    pub fn confine(&mut self, region: Range<usize>) {
        *self = Search { bounds: self.bounds, ..Search::within(&self.pattern, self.text.clone(), region) };
    }

    /// Goes on from where it is with another pattern. No group has matched then.
    pub fn switch_to(&mut self, pattern: &Ref<Pattern>) {
        let Search { pattern, suits_automaton, .. } =
            Search::within(pattern, self.text.clone(), self.region());
        if !self.groups.is_empty() {
            self.groups = Groups::from_elem(None, pattern.group_count() + 1);
        }
        (self.pattern, self.suits_automaton, self.last_outset) = (pattern, suits_automaton, None);
    }

    /// The bytes that it searches.
    pub fn region(&self) -> Range<usize> {
        self.region.clone()
    }

    /// A search from the start, of values that should be a pattern and a `CharSequence`.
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
        self.run(self.next, Extent::Anywhere)
    }

    /// Starts again, and finds the first match at or after the UTF-16 index `start`.
    pub fn find_from(&mut self, start: i64) -> Result<bool> {
        if !(0..=self.text.len_utf16() as i64).contains(&start) {
            return Err(throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION, "Illegal start index"));
        }
        self.restart(self.text.clone());
        self.last_match_end = self.text.byte_offset(start as usize);
        self.run(self.last_match_end, Extent::Anywhere)
    }

    /// Matches the whole text, if it can.
    pub fn matches(&mut self) -> Result<bool> {
        self.run(self.region.start, Extent::Whole)
    }

    /// Matches the start of the text, if it can.
    pub fn looking_at(&mut self) -> Result<bool> {
        self.run(self.region.start, Extent::Prefix)
    }

    /// The attempt from `outset`, and the offset of its text.
    #[inline]
    fn attempt<'a>(&self, text: &'a str, outset: Outset) -> (Attempt<'a>, usize) {
        let seen = if self.bounds == Bounds::USUAL { self.region() } else { 0..text.len() };
        let origin = seen.start;
        let attempt = Attempt {
            text: &text[seen],
            region: self.region.start - origin..self.region.end - origin,
            bounds: self.bounds,
            start: outset.start - origin,
            extent: outset.extent,
            last_match_end: outset.last_match_end - origin,
        };
        (attempt, origin)
    }

    /// How the last search used the end of the region. It is made again to see, since few programs ask.
    pub fn end_use(&self) -> Result<EndUse> {
        let Some(outset) = self.last_outset else { return Ok(EndUse::default()) };
        machine::end_use(self.pattern.code()?, &self.attempt(self.text.as_str(), outset).0)
    }

    fn run(&mut self, start: usize, extent: Extent) -> Result<bool> {
        poll()?;
        self.groups.clear();
        if start > self.region.end {
            return Ok(false);
        }
        let outset = *self.last_outset.insert(Outset { start, extent, last_match_end: self.last_match_end });
        let (attempt, origin) = self.attempt(self.text.as_str(), outset);
        let text = attempt.text;
        if self.suits_automaton
            && self.bounds == Bounds::USUAL
            && let Some(automaton) = self.pattern.automaton(extent == Extent::Whole)?
        {
            automaton.find(&attempt, self.pattern.group_count(), &mut self.groups);
        } else {
            machine::find(self.pattern.code()?, &attempt, &mut self.groups)?;
        }
        let Some(Some(found)) = self.groups.first() else { return Ok(false) };
        let step =
            if found.is_empty() { text[found.end..].chars().next().map_or(1, char::len_utf8) } else { 0 };
        self.last_match_end = origin + found.end;
        self.next = self.last_match_end + step;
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
