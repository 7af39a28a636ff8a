//! Matching in linear time with `regex-automata`, for the patterns and texts where that gives Java's answer.

use std::fmt::Write;

use regex_automata::{Anchored, Input, meta};
use smallvec::{SmallVec, smallvec};

use super::anchor::{Anchor, Endings};
use super::classes::{VERTICAL_SPACE, push_literal};
use super::search::{Attempt, Extent, Groups};
use super::tree::{Greed, Node, Repeat, UNBOUNDED};

/// An automaton cannot be interrupted, and at worst it takes a step for each byte and each copy that counted
/// repeats make of a node. Past this many copies, it gets only texts that need at most [`MAX_STEPS`].
const FEW_COPIES: usize = 64;
const MAX_STEPS: usize = 1 << 26;

/// What a text must be like for the automaton to end soon, and for its simpler anchors to stand for Java's.
#[derive(Clone, Copy)]
pub(super) struct Demands {
    ascii: bool,
    one_line: bool,
    no_last_ending: bool,
    longest: usize,
}

impl Demands {
    /// Those of a pattern, or `None` if it always needs backtracking.
    pub fn of(pattern: &Node) -> Option<Demands> {
        (!pattern.has(needs_backtracking)).then(|| Demands {
            ascii: pattern.has(|node| matches!(node, Node::Anchor(Anchor::Word { .. }))),
            one_line: pattern
                .has(|node| matches!(node, Node::Anchor(Anchor::LineStart(_) | Anchor::LineEnd(_)))),
            no_last_ending: pattern.has(|node| matches!(node, Node::Anchor(Anchor::LastLineEnd(_)))),
            longest: match copies(pattern) {
                ..=FEW_COPIES => usize::MAX,
                copies => MAX_STEPS / copies,
            },
        })
    }

    #[inline]
    pub fn are_met(self, text: &str, is_ascii: impl FnOnce() -> bool) -> bool {
        let endings = Endings::All.characters();
        text.len() <= self.longest
            && (!self.ascii || is_ascii())
            && !(self.no_last_ending && text.ends_with(endings))
            && !(self.one_line && (text.is_empty() || text.contains(endings)))
    }
}

fn copies(node: &Node) -> usize {
    let inner = node.children().iter().map(copies).max().unwrap_or(1);
    let Node::Repeat(Repeat { least, most, .. }, _) = *node else { return inner };
    inner.saturating_mul(if most == UNBOUNDED { least.max(1) } else { most } as usize)
}

fn needs_backtracking(node: &Node) -> bool {
    match node {
        Node::Atomic(_) | Node::Look(..) | Node::BackReference(..) | Node::Grapheme => true,
        Node::Anchor(Anchor::LastMatchEnd) => true,
        Node::Repeat(repeat, _) if repeat.greed == Greed::Possessive => true,
        Node::Repeat(repeat, _) if repeat.is_optional() => false,
        // Java ends a repeat at a turn that matches nothing, where an automaton looks for a better turn.
        Node::Repeat(_, body) if body.width().least == 0 => true,
        // The rest are for what Java keeps of turns that it does not reconsider. See `code::Turns`.
        Node::Repeat(repeat, body) if repeat.reconsiders(body) => body.has(repeats_a_capture_in_turns),
        Node::Repeat(_, body) => {
            body.has(|node| matches!(node, Node::LineBreak)) || body.children().iter().any(Node::has_captures)
        }
        _ => false,
    }
}

fn repeats_a_capture_in_turns(node: &Node) -> bool {
    matches!(node, Node::Repeat(repeat, body) if !repeat.reconsiders(body) && body.has_captures())
}

pub(super) struct Automaton(meta::Regex);

impl Automaton {
    /// `None` if it would be too large. It serves either [`Extent::Whole`] or the others.
    pub fn new(pattern: &Node, is_whole: bool) -> Option<Automaton> {
        let mut source = String::new();
        write_group(&mut source, "(?:", pattern);
        source.push_str(if is_whole { r"\z" } else { "" });
        meta::Regex::new(&source).ok().map(Automaton)
    }

    #[inline]
    pub fn find(&self, attempt: &Attempt, group_count: usize, groups: &mut Groups) {
        let anchored = if attempt.extent == Extent::Anywhere { Anchored::No } else { Anchored::Yes };
        let input = Input::new(attempt.text).range(attempt.start..).anchored(anchored);
        if group_count == 0 {
            return groups.extend(self.0.search(&input).map(|found| Some(found.range())));
        }
        let mut slots: SmallVec<[_; 16]> = smallvec![None; 2 * (group_count + 1)];
        if self.0.search_slots(&input, &mut slots).is_some() {
            groups.extend(slots.as_chunks().0.iter().map(|&[start, end]| Some(start?.get()..end?.get())));
        }
    }
}

fn write_group(out: &mut String, opening: &str, body: &Node) {
    out.push_str(opening);
    write_node(out, body);
    out.push(')');
}

fn write_node(out: &mut String, node: &Node) {
    match node {
        Node::Literal(c) => push_literal(out, *c),
        Node::Class(class) => out.push_str(class),
        Node::LineBreak => out.extend([r"(?:\r\n|[", VERTICAL_SPACE, "])"]),
        Node::Anchor(Anchor::Start | Anchor::LineStart(_)) => out.push_str(r"\A"),
        Node::Anchor(Anchor::End | Anchor::LastLineEnd(_) | Anchor::LineEnd(_)) => out.push_str(r"\z"),
        Node::Anchor(Anchor::Word { is_boundary: true, .. }) => out.push_str(r"(?-u:\b)"),
        Node::Anchor(Anchor::Word { is_boundary: false, .. }) => out.push_str(r"(?-u:\B)"),
        Node::Sequence(nodes) => nodes.iter().for_each(|node| write_node(out, node)),
        Node::Choice(branches) => {
            for (index, branch) in branches.iter().enumerate() {
                out.push_str(if index > 0 { "|" } else { "" });
                write_node(out, branch);
            }
        }
        Node::Group(number, body) => write_group(out, if number.is_some() { "(" } else { "(?:" }, body),
        Node::Repeat(Repeat { least, most, greed }, body) => {
            write_group(out, "(?:", body);
            let most = if *most == UNBOUNDED { String::new() } else { most.to_string() };
            let _ = write!(out, "{{{least},{most}}}{}", if *greed == Greed::Lazy { "?" } else { "" });
        }
        Node::Atomic(_)
        | Node::Look(..)
        | Node::BackReference(..)
        | Node::Grapheme
        | Node::Anchor(Anchor::LastMatchEnd) => {
            unreachable!("a pattern that needs backtracking has no demands to meet")
        }
    }
}
