//! Matching by backtracking, in Java's order.
//!
//! What is left to try is a stack on the heap, so the text's length is bounded by `--max-heap` and not by the
//! thread's stack. The machine recurses only as deep as the pattern nests, and polls at every retry.

use std::cell::Cell;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};
use unicode_segmentation::UnicodeSegmentation;

use super::anchor::Anchor;
use super::code::{Capture, Code, Instruction, Label, Loop, Slot, Turns};
use super::search::{Attempt, EndUse, Extent, Groups};
use super::set::Set;
use super::tree::{Case, Greed, Look, Repeat, UNBOUNDED, Width};
use crate::{Result, poll};

/// A number of bytes into the text. A string has fewer than 2^31, and retries are worth keeping small.
type Offset = u32;

const UNSET: Offset = Offset::MAX;

/// An instruction, and where in the text it runs.
#[derive(Clone, Copy)]
struct Place {
    label: Label,
    at: Offset,
}

impl Place {
    /// The next instruction, at `at`.
    fn on_to(self, at: Offset) -> Place {
        Place { label: self.label + 1, at }
    }
}

/// What to do after a failure.
#[derive(Clone, Copy)]
enum Retry {
    From(Place),
    /// Puts a slot back, and fails on.
    Restore(Slot, Offset),
    /// The run that ended at this place gives back a character.
    ShorterRun {
        end: Place,
        floor: Offset,
    },
    /// Greedy turns, each `length` long, end at this place, or earlier but after `floor`.
    FewerTurns {
        end: Place,
        floor: Offset,
        length: Offset,
    },
    /// Lazy turns take one more.
    AnotherTurn {
        end: Place,
        count: u32,
    },
    /// Nothing. But after a match, the group is this.
    Settle(Capture, Offset, Offset),
}

struct Machine<'a> {
    code: &'a Code,
    attempt: &'a Attempt<'a>,
    /// The region, or all of the text within a look-around that sees past it.
    window: Range<usize>,
    end_use: Cell<EndUse>,
    slots: SmallVec<[Offset; 32]>,
    retries: Vec<Retry>,
    /// A bit for each remembering [`Loop`] at each offset from the attempt's start.
    turns_tried: Vec<u64>,
}

/// Fills `groups` with the first match, if there is one.
pub(super) fn find(code: &Code, attempt: &Attempt, groups: &mut Groups) -> Result<()> {
    let mut machine = Machine::new(code, attempt);
    let Some(last) = attempt.region.end.checked_sub(code.least_width) else { return Ok(()) };
    let may_start = |&at: &usize| {
        let is_first = |bytes: &[bool; 256]| {
            attempt.text.as_bytes().get(at).is_some_and(|&byte| bytes[usize::from(byte)])
        };
        code.first_bytes.as_ref().is_none_or(is_first)
    };
    if let Some(found) = machine.scan(machine.starts(last).filter(may_start))? {
        groups.push(Some(found));
        groups.extend((1..=code.groups).map(|group| machine.span(Capture::of(group))));
    }
    Ok(())
}

/// How the same search uses the end of the region, when it takes no short cut.
pub(super) fn end_use(code: &Code, attempt: &Attempt) -> Result<EndUse> {
    let mut machine = Machine::new(code, attempt);
    let found = machine.scan(machine.starts(attempt.region.end.saturating_sub(code.least_width)))?;
    if found.is_none() && machine.is_roaming() {
        machine.hit_end();
    }
    Ok(machine.end_use.get())
}

impl<'a> Machine<'a> {
    #[inline]
    fn new(code: &'a Code, attempt: &'a Attempt<'a>) -> Machine<'a> {
        Machine {
            code,
            attempt,
            window: attempt.region.clone(),
            end_use: Cell::default(),
            slots: smallvec![UNSET; code.slots as usize],
            retries: Vec::new(),
            turns_tried: Vec::new(),
        }
    }

    /// Whether a match may begin after the start of the attempt.
    fn is_roaming(&self) -> bool {
        !self.code.is_anchored && self.attempt.extent == Extent::Anywhere
    }

    fn starts(&self, last: usize) -> Range<usize> {
        let last = if self.is_roaming() { last } else { self.attempt.start };
        self.attempt.start..last + 1
    }

    /// The first match that begins at one of `starts`.
    #[inline]
    fn scan(&mut self, starts: impl Iterator<Item = usize>) -> Result<Option<Range<usize>>> {
        let Attempt { text, region, extent, .. } = self.attempt;
        let goal = (*extent == Extent::Whole).then_some(region.end as Offset);
        for start in starts.filter(|&at| text.is_char_boundary(at)) {
            if let Some(end) = self.first_match(&self.code.instructions, start as Offset, goal)? {
                return Ok(Some(start..end as usize));
            }
        }
        Ok(None)
    }

    fn after(&self, at: Offset) -> &'a str {
        &self.attempt.text[at as usize..self.window.end]
    }

    fn before(&self, at: Offset) -> &'a str {
        &self.attempt.text[self.window.start..at as usize]
    }

    /// Notes that it wanted more text than there is.
    fn hit_end(&self) {
        self.end_use.update(|so_far| EndUse { was_hit: true, ..so_far });
    }

    fn require_end(&self) {
        self.end_use.update(|so_far| EndUse { was_required: true, ..so_far });
    }

    fn get(&self, slot: Slot) -> Offset {
        self.slots[slot as usize]
    }

    /// Changes a slot until this way fails.
    fn set(&mut self, slot: Slot, value: Offset) {
        let old = std::mem::replace(&mut self.slots[slot as usize], value);
        if old != value {
            self.retries.push(Retry::Restore(slot, old));
        }
    }

    fn span(&self, capture: Capture) -> Option<Range<usize>> {
        let end = self.get(capture.end());
        (end != UNSET).then(|| self.get(capture.start()) as usize..end as usize)
    }

    fn overwrite(&mut self, capture: Option<Capture>, start: Offset, end: Offset) {
        if let Some(capture) = capture {
            self.slots[capture.start() as usize] = start;
            self.slots[capture.end() as usize] = end;
        }
    }

    /// Has a failure undo the calls of [`Self::overwrite`] from now on.
    fn save(&mut self, capture: Option<Capture>) {
        for slot in capture.into_iter().flat_map(|capture| [capture.start(), capture.end()]) {
            self.retries.push(Retry::Restore(slot, self.get(slot)));
        }
    }

    /// Where the first match of `code` from `at` ends, which must be at `goal` if there is one. Its retries
    /// are then dropped, so as on the JVM its captures stay even if what follows fails.
    fn first_match(
        &mut self,
        code: &[Instruction],
        at: Offset,
        goal: Option<Offset>,
    ) -> Result<Option<Offset>> {
        poll()?;
        let base = self.retries.len();
        let mut place = Place { label: 0, at };
        loop {
            let mut next = match code.get(place.label as usize) {
                Some(instruction) => self.execute(instruction, place)?,
                None if goal.is_none_or(|goal| goal == place.at) => break,
                None => None,
            };
            place = loop {
                if let Some(next) = next {
                    break next;
                }
                let Some(retry) = self.pop_above(base) else { return Ok(None) };
                poll()?;
                next = self.resume(code, retry)?;
            };
        }
        while let Some(retry) = self.pop_above(base) {
            if let Retry::Settle(capture, start, end) = retry {
                self.overwrite(Some(capture), start, end);
            }
        }
        Ok(Some(place.at))
    }

    fn pop_above(&mut self, base: usize) -> Option<Retry> {
        if self.retries.len() > base { self.retries.pop() } else { None }
    }

    /// Where to go on, unless the instruction fails.
    #[inline(always)]
    fn execute(&mut self, instruction: &Instruction, place: Place) -> Result<Option<Place>> {
        let at = place.at;
        let end = match instruction {
            Instruction::Text(text) => self.literal(text, at),
            Instruction::One(set) => self.one(set, at),
            Instruction::Run(set, repeat) => self.run(set, *repeat, place),
            Instruction::Grapheme => {
                self.after(at).graphemes(true).next().map(|next| at + next.len() as Offset)
            }
            Instruction::Anchor(anchor) => self.is_at(*anchor, at).then_some(at),
            Instruction::BackReference(capture, case) => self.back_reference(*capture, *case, at),
            Instruction::Fork(label) => {
                self.retries.push(Retry::From(Place { label: *label, at }));
                Some(at)
            }
            Instruction::Jump(label) => return Ok(Some(Place { label: *label, at })),
            Instruction::Open(capture) => {
                self.set(capture.opening(), at);
                Some(at)
            }
            Instruction::Close(capture) => {
                self.set(capture.start(), self.get(capture.opening()));
                self.set(capture.end(), at);
                Some(at)
            }
            Instruction::Atomic(body) => self.first_match(body, at, None)?,
            Instruction::Look(look, width, body) => {
                (self.sees(*look, *width, body, at)? != look.is_negated).then_some(at)
            }
            Instruction::Turns(turns) => self.turns(turns, place)?,
            Instruction::Enter(this) => {
                self.set(this.count, 0);
                self.set(this.turn_start, UNSET);
                Some(at)
            }
            Instruction::Decide(this, exit) => {
                poll()?;
                return Ok(Some(self.decide(this, place.on_to(at), Place { label: *exit, at })));
            }
            Instruction::BeginTurn(this) => self.begin_turn(this, at).then_some(at),
        };
        Ok(end.map(|end| place.on_to(end)))
    }

    /// Where to go on, unless the retry fails too.
    #[inline(always)]
    fn resume(&mut self, code: &[Instruction], retry: Retry) -> Result<Option<Place>> {
        let turns_at = |place: Place| match &code[place.label as usize] {
            Instruction::Turns(turns) => turns,
            _ => unreachable!("only turns leave this retry"),
        };
        Ok(match retry {
            Retry::From(place) => Some(place),
            Retry::Restore(slot, value) => {
                self.slots[slot as usize] = value;
                None
            }
            Retry::ShorterRun { end, floor } => {
                let at = self.attempt.text.floor_char_boundary(end.at as usize - 1) as Offset;
                if at > floor {
                    self.retries.push(Retry::ShorterRun { end: Place { at, ..end }, floor });
                }
                Some(end.on_to(at))
            }
            Retry::FewerTurns { end, floor, length } => {
                let at = end.at - length;
                if at > floor {
                    self.retries.push(Retry::FewerTurns { end: Place { at, ..end }, floor, length });
                }
                let capture = turns_at(end).capture;
                self.overwrite(capture, at, end.at);
                self.retries.extend(capture.map(|capture| Retry::Settle(capture, at, end.at)));
                Some(end.on_to(end.at))
            }
            Retry::AnotherTurn { end, count } => {
                let turns = turns_at(end);
                self.extra_turn(turns, end.at)?.map(|at| {
                    self.allow_another_turn(turns, Place { at, ..end }, count + 1);
                    end.on_to(at)
                })
            }
            Retry::Settle(..) => None,
        })
    }

    #[inline]
    fn literal(&self, text: &str, at: Offset) -> Option<Offset> {
        let after = self.after(at);
        if after.len() < text.len() && text.starts_with(after) {
            self.hit_end();
        }
        after.starts_with(text).then(|| at + text.len() as Offset)
    }

    #[inline]
    fn next_of(&self, chars: &mut std::str::Chars) -> Option<char> {
        chars.next().or_else(|| {
            self.hit_end();
            None
        })
    }

    #[inline]
    fn one(&self, set: &Set, at: Offset) -> Option<Offset> {
        let next = self.next_of(&mut self.after(at).chars());
        next.filter(|&c| set.contains(c)).map(|c| at + c.len_utf8() as Offset)
    }

    fn run(&mut self, set: &Set, Repeat { least, most, greed }: Repeat, place: Place) -> Option<Offset> {
        let floor = (0..least).try_fold(place.at, |at, _| self.one(set, at))?;
        let mut rest = self.after(floor).chars();
        let extra = (least..most).map_while(|_| self.next_of(&mut rest).filter(|&c| set.contains(c)));
        let at = floor + extra.map(char::len_utf8).sum::<usize>() as Offset;
        if at > floor && greed == Greed::Greedy {
            self.retries.push(Retry::ShorterRun { end: Place { at, ..place }, floor });
        }
        Some(at)
    }

    fn is_at(&self, anchor: Anchor, at: Offset) -> bool {
        let Attempt { text, bounds, last_match_end, .. } = *self.attempt;
        let is_confined = if matches!(anchor, Anchor::Word { .. }) {
            !bounds.are_transparent
        } else {
            bounds.are_anchoring
        };
        let Range { start, end } = if is_confined { self.window.clone() } else { 0..text.len() };
        let holds = anchor.holds(&text[start..end], at as usize - start, last_match_end.wrapping_sub(start));
        match anchor {
            Anchor::Start | Anchor::LastMatchEnd => {}
            Anchor::LastLineEnd(_) if !holds => {}
            Anchor::End | Anchor::LineStart(_) | Anchor::LineEnd(_) | Anchor::Word { .. }
                if at as usize != end => {}
            Anchor::End | Anchor::LineStart(_) => self.hit_end(),
            _ => self.end_use.set(EndUse { was_hit: true, was_required: true }),
        }
        holds
    }

    fn back_reference(&self, capture: Capture, case: Case, at: Offset) -> Option<Offset> {
        let wanted = &self.attempt.text[self.span(capture)?];
        let mut rest = self.after(at).chars();
        if rest.as_str().len() < wanted.len() {
            self.hit_end();
        }
        let is_same =
            wanted.chars().all(|c| rest.next().is_some_and(|other| fold(c, case) == fold(other, case)));
        is_same.then(|| (self.window.end - rest.as_str().len()) as Offset)
    }

    fn sees(&mut self, look: Look, width: Width, body: &[Instruction], at: Offset) -> Result<bool> {
        let window = self.window.clone();
        match look.is_behind {
            _ if !self.attempt.bounds.are_transparent => {}
            true => self.window.start = 0,
            false => self.window.end = self.attempt.text.len(),
        }
        let seen =
            if look.is_behind { self.sees_behind(width, body, at) } else { self.sees_ahead(look, body, at) };
        self.window = window;
        seen
    }

    fn sees_ahead(&mut self, look: Look, body: &[Instruction], at: Offset) -> Result<bool> {
        if look.is_negated && at as usize == self.window.end {
            self.require_end();
        }
        Ok(self.first_match(body, at, None)?.is_some())
    }

    /// It tries the nearest start first.
    fn sees_behind(&mut self, width: Width, body: &[Instruction], at: Offset) -> Result<bool> {
        let earlier = self.before(at).chars().rev().scan(at, |start, c| {
            *start -= c.len_utf8() as Offset;
            Some(*start)
        });
        for start in [at].into_iter().chain(earlier).take(width.most as usize + 1).skip(width.least as usize)
        {
            if self.first_match(body, start, Some(at))?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline]
    fn turn(&mut self, turns: &Turns, at: Offset) -> Result<Option<Offset>> {
        match &turns.body[..] {
            [Instruction::One(set)] => Ok(self.one(set, at)),
            body => self.first_match(body, at, None),
        }
    }

    /// A turn beyond the least number, which must match something.
    #[inline]
    fn extra_turn(&mut self, turns: &Turns, at: Offset) -> Result<Option<Offset>> {
        let end = self.turn(turns, at)?.filter(|&end| end > at);
        Ok(end.inspect(|&end| self.overwrite(turns.capture, at, end)))
    }

    fn allow_another_turn(&mut self, turns: &Turns, end: Place, count: u32) {
        if count < turns.repeat.most {
            self.retries.push(Retry::AnotherTurn { end, count });
        }
    }

    /// Greedy turns leave every end as a retry, and fail into the last of them.
    fn turns(&mut self, turns: &Turns, place: Place) -> Result<Option<Offset>> {
        let Repeat { least, most, greed } = turns.repeat;
        let mut at = place.at;
        self.save(turns.capture);
        for _ in 0..least {
            let Some(end) = self.turn(turns, at)? else { return Ok(None) };
            self.overwrite(turns.capture, at, end);
            at = end;
        }
        match greed {
            Greed::Lazy => {
                self.allow_another_turn(turns, Place { at, ..place }, least);
                return Ok(Some(at));
            }
            Greed::Greedy => {
                self.retries.push(Retry::From(place.on_to(at)));
                self.save(turns.capture);
            }
            Greed::Possessive => {}
        }
        for _ in least..most {
            let Some(next) = self.extra_turn(turns, at)? else { break };
            match self.retries.last_mut() {
                _ if greed == Greed::Possessive => {}
                Some(Retry::FewerTurns { end, length, .. }) if *length == next - at => end.at = next,
                _ => self.retries.push(Retry::FewerTurns {
                    end: Place { at: next, ..place },
                    floor: at,
                    length: next - at,
                }),
            }
            at = next;
        }
        Ok((greed == Greed::Possessive).then_some(at))
    }

    /// A turn that matched nothing is the last, however few there have been.
    fn decide(&mut self, this: &Loop, again: Place, exit: Place) -> Place {
        let count = self.get(this.count);
        if self.get(this.turn_start) == exit.at || count >= this.repeat.most {
            return exit;
        }
        if count < this.repeat.least {
            return again;
        }
        let (first, second) = if this.repeat.greed == Greed::Lazy { (exit, again) } else { (again, exit) };
        self.retries.push(Retry::From(second));
        first
    }

    /// Returns whether the turn is worth trying.
    fn begin_turn(&mut self, this: &Loop, at: Offset) -> bool {
        let count = self.get(this.count);
        if count < this.repeat.least || this.repeat.most != UNBOUNDED {
            self.set(this.count, count + 1);
        } else if this.memo.is_some_and(|memo| !self.is_first_try(memo, at)) {
            return false;
        }
        self.set(this.turn_start, at);
        true
    }

    fn is_first_try(&mut self, memo: u32, at: Offset) -> bool {
        let index = (at as usize - self.attempt.start) * self.code.memos as usize + memo as usize;
        let (word, bit) = (index / 64, 1 << (index % 64));
        if word >= self.turns_tried.len() {
            self.turns_tried.resize(word + 1, 0);
        }
        let is_first = self.turns_tried[word] & bit == 0;
        self.turns_tried[word] |= bit;
        is_first
    }
}

/// The one character that stands for all the cases of `c`.
fn fold(c: char, case: Case) -> char {
    match case {
        Case::Exact => c,
        Case::Ascii => c.to_ascii_lowercase(),
        Case::Unicode => {
            let mut upper = c.to_uppercase();
            let upper = upper.next().filter(|_| upper.len() == 0).unwrap_or(c);
            upper.to_lowercase().next().unwrap_or(upper)
        }
    }
}
