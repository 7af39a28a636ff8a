//! A pattern's structure. Its flags are already applied, so each node means one thing.

use super::anchor::Anchor;

/// The count of a repeat that has no upper bound. No text is longer.
pub(super) const UNBOUNDED: u32 = i32::MAX as u32;

pub(super) enum Node {
    Literal(char),
    /// One character of a class, in the syntax of `regex-syntax`.
    Class(String),
    /// `\R`.
    LineBreak,
    /// `\X`.
    Grapheme,
    Anchor(Anchor),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    /// Parentheses, which capture if they have a number.
    Group(Option<usize>, Box<Node>),
    /// Only the first match of its body counts.
    Atomic(Box<Node>),
    Look(Look, Box<Node>),
    Repeat(Repeat, Box<Node>),
    BackReference(usize, Case),
}

#[derive(Clone, Copy)]
pub(super) struct Look {
    pub is_behind: bool,
    pub is_negated: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Repeat {
    pub least: u32,
    pub most: u32,
    pub greed: Greed,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Greed {
    Greedy,
    Lazy,
    Possessive,
}

/// Which letters match in either case.
#[derive(Clone, Copy)]
pub(super) enum Case {
    Exact,
    Ascii,
    Unicode,
}

/// Bounds on the number of characters that a node matches.
#[derive(Clone, Copy)]
pub(super) struct Width {
    pub least: u32,
    pub most: u32,
}

impl Width {
    const fn exactly(count: u32) -> Width {
        Width { least: count, most: count }
    }
}

impl Repeat {
    pub fn is_optional(self) -> bool {
        (self.least, self.most) == (0, 1)
    }

    /// Whether a failure later on makes Java look for another way to match an earlier turn of `body`.
    pub fn reconsiders(self, body: &Node) -> bool {
        self.greed != Greed::Possessive
            && matches!(body, Node::Group(..))
            && (self.is_optional() || body.has_choices())
    }
}

impl Node {
    pub fn children(&self) -> &[Node] {
        match self {
            Node::Sequence(nodes) | Node::Choice(nodes) => nodes,
            Node::Group(_, body) | Node::Atomic(body) | Node::Look(_, body) | Node::Repeat(_, body) => {
                std::slice::from_ref(body)
            }
            _ => &[],
        }
    }

    /// Whether it, or any node in it, passes `test`.
    pub fn has(&self, test: fn(&Node) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.has(test))
    }

    pub fn has_captures(&self) -> bool {
        self.has(|node| matches!(node, Node::Group(Some(_), _)))
    }

    fn has_choices(&self) -> bool {
        match self {
            Node::Choice(_) => true,
            Node::Repeat(repeat, _) if repeat.least != repeat.most => true,
            Node::Look(..) => false,
            _ => self.children().iter().any(Node::has_choices),
        }
    }

    pub fn width(&self) -> Width {
        let widths = || self.children().iter().map(Node::width);
        match self {
            Node::Literal(_) | Node::Class(_) => Width::exactly(1),
            Node::LineBreak => Width { least: 1, most: 2 },
            Node::Grapheme => Width { least: 1, most: u32::MAX },
            Node::Anchor(_) | Node::Look(..) => Width::exactly(0),
            Node::BackReference(..) => Width { least: 0, most: u32::MAX },
            Node::Repeat(repeat, body) => {
                let Width { least, most } = body.width();
                Width { least: least.saturating_mul(repeat.least), most: most.saturating_mul(repeat.most) }
            }
            Node::Choice(_) => widths()
                .reduce(|a, b| Width { least: a.least.min(b.least), most: a.most.max(b.most) })
                .unwrap_or(Width::exactly(0)),
            Node::Sequence(_) | Node::Group(..) | Node::Atomic(_) => {
                widths().fold(Width::exactly(0), |a, b| Width {
                    least: a.least.saturating_add(b.least),
                    most: a.most.saturating_add(b.most),
                })
            }
        }
    }

    /// Whether Java allows it in a look-behind.
    pub fn has_obvious_width(&self) -> bool {
        match self {
            Node::Look(..) => true,
            Node::BackReference(..) | Node::Grapheme => false,
            Node::Repeat(repeat, body) if !repeat.is_optional() && repeat.reconsiders(body) => false,
            Node::Repeat(..) if self.width().most > UNBOUNDED => false,
            _ => self.children().iter().all(Node::has_obvious_width),
        }
    }

    /// Whether it can match only at the start of the text.
    pub fn is_anchored(&self) -> bool {
        match self {
            Node::Anchor(anchor) => matches!(anchor, Anchor::Start),
            Node::Choice(branches) => branches.iter().all(Node::is_anchored),
            Node::Sequence(_) | Node::Group(..) => self.children().first().is_some_and(Node::is_anchored),
            _ => false,
        }
    }
}
