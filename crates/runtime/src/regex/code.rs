//! A pattern as instructions for the backtracking [machine](super::machine).

use super::anchor::Anchor;
use super::classes::VERTICAL_SPACE;
use super::set::Set;
use super::tree::{Case, Greed, Look, Node, Repeat, UNBOUNDED, Width};

/// An index into a sequence of instructions. Passing the last one is a match.
pub(super) type Label = u32;

/// An index into the machine's positions and counts.
pub(super) type Slot = u32;

pub(super) enum Instruction {
    Text(String),
    One(Box<Set>),
    /// As many characters of a set as it may take. One retry serves for giving back all of them.
    Run(Box<Set>, Repeat),
    Grapheme,
    Anchor(Anchor),
    BackReference(Capture, Case),
    /// Goes on, and to the label if that fails.
    Fork(Label),
    Jump(Label),
    Open(Capture),
    Close(Capture),
    Atomic(Vec<Instruction>),
    Look(Look, Width, Vec<Instruction>),
    Turns(Turns),
    /// The three parts of a [`Loop`]. Its body follows them, and jumps back to `Decide`.
    Enter(Loop),
    Decide(Loop, Label),
    BeginTurn(Loop),
}

/// The slots of a group. It keeps its last match while it is open, for references from within.
#[derive(Clone, Copy)]
pub(super) struct Capture(Slot);

impl Capture {
    pub fn of(group: usize) -> Capture {
        Capture(3 * group as Slot)
    }

    pub fn start(self) -> Slot {
        self.0
    }

    pub fn end(self) -> Slot {
        self.0 + 1
    }

    pub fn opening(self) -> Slot {
        self.0 + 2
    }
}

/// A repeat that takes only the first match of each turn, so turns of one length share a retry.
///
/// As on the JVM, groups inside the body keep what they matched in a turn that was given back. And once a
/// greedy one has led to a match, its own group is its last turn, even if an outer repeat came by again.
pub(super) struct Turns {
    pub body: Vec<Instruction>,
    pub repeat: Repeat,
    /// The group that is repeated.
    pub capture: Option<Capture>,
}

/// A repeat whose turns can each match in several ways.
#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub repeat: Repeat,
    pub count: Slot,
    pub turn_start: Slot,
    /// Its number, if a turn that failed at some position is sure to fail there again.
    /// Remembering that keeps patterns such as `(a*)*b` from taking exponential time.
    pub memo: Option<u32>,
}

pub(super) struct Code {
    pub instructions: Vec<Instruction>,
    pub groups: usize,
    pub slots: Slot,
    pub memos: u32,
    /// The bytes that a match may start with, unless it may be empty.
    pub first_bytes: Option<[bool; 256]>,
    pub least_width: usize,
    pub is_anchored: bool,
}

type Compiled<T = ()> = Result<T, Box<regex_syntax::Error>>;

impl Code {
    pub fn new(pattern: &Node, groups: usize) -> Compiled<Code> {
        let mut compiler = Compiler {
            out: Vec::new(),
            groups,
            slots: Capture::of(groups + 1).start(),
            memos: 0,
            may_remember: !pattern.has(|node| matches!(node, Node::BackReference(..))),
        };
        compiler.node(pattern)?;
        let mut first_bytes = [false; 256];
        let may_be_empty = add_first_bytes(pattern, &mut first_bytes)?;
        Ok(Code {
            instructions: compiler.out,
            groups,
            slots: compiler.slots,
            memos: compiler.memos,
            first_bytes: (!may_be_empty).then_some(first_bytes),
            least_width: pattern.width().least as usize,
            is_anchored: pattern.is_anchored(),
        })
    }
}

/// The set of a node that is one character and captures nothing.
fn as_set(node: &Node) -> Compiled<Option<Set>> {
    Ok(match (node, node.children()) {
        (&Node::Literal(c), _) => Some(Set::of(vec![(c, c)])),
        (Node::Class(class), _) => Some(Set::parse(class)?),
        (Node::Group(None, _) | Node::Sequence(_), [only]) => as_set(only)?,
        _ => None,
    })
}

fn line_break() -> Node {
    let pair = Node::Sequence(vec![Node::Literal('\r'), Node::Literal('\n')]);
    Node::Choice(vec![pair, Node::Class(format!("[{VERTICAL_SPACE}]"))])
}

/// Whether it may take no text and yet set a group that outlasts a failed attempt, which then cannot be skipped.
fn may_capture_for_good_in_place(node: &Node) -> bool {
    match node {
        Node::Look(_, body) => body.has_captures(),
        Node::Repeat(repeat, body) if repeat.reconsiders(body) => false,
        Node::Atomic(body) | Node::Repeat(_, body) => body.has_captures() && body.width().least == 0,
        _ => false,
    }
}

/// Marks the bytes that `node` may start with. Returns whether what follows it may come first instead.
fn add_first_bytes(node: &Node, bytes: &mut [bool; 256]) -> Compiled<bool> {
    if let Some(set) = as_set(node)? {
        (0..=u8::MAX)
            .filter(|&byte| set.may_start_with(byte))
            .for_each(|byte| bytes[usize::from(byte)] = true);
        return Ok(false);
    }
    if matches!(node, Node::BackReference(..) | Node::Grapheme) || may_capture_for_good_in_place(node) {
        bytes.fill(true);
        return Ok(true);
    }
    match node {
        Node::LineBreak => add_first_bytes(&line_break(), bytes),
        Node::Look(..) => Ok(true),
        Node::Repeat(repeat, body) => Ok(add_first_bytes(body, bytes)? || repeat.least == 0),
        Node::Choice(branches) => {
            branches.iter().try_fold(false, |is_any, branch| Ok(add_first_bytes(branch, bytes)? || is_any))
        }
        _ => node
            .children()
            .iter()
            .try_fold(true, |is_first, part| Ok(is_first && add_first_bytes(part, bytes)?)),
    }
}

struct Compiler {
    out: Vec<Instruction>,
    groups: usize,
    slots: Slot,
    memos: u32,
    /// Whether the position alone decides if the pattern matches from here on.
    may_remember: bool,
}

impl Compiler {
    fn here(&self) -> Label {
        self.out.len() as Label
    }

    /// Leaves room for an instruction whose label is not known yet.
    fn reserve(&mut self) -> usize {
        self.out.push(Instruction::Jump(0));
        self.out.len() - 1
    }

    fn nested(&mut self, node: &Node) -> Compiled {
        let may_remember = std::mem::replace(&mut self.may_remember, false);
        self.node(node).map(|()| self.may_remember = may_remember)
    }

    /// The instructions of a node that is matched on its own.
    fn apart(&mut self, node: &Node) -> Compiled<Vec<Instruction>> {
        let outer = std::mem::take(&mut self.out);
        self.nested(node)?;
        Ok(std::mem::replace(&mut self.out, outer))
    }

    fn node(&mut self, node: &Node) -> Compiled {
        let instruction = match node {
            Node::Literal(c) => Instruction::Text(c.to_string()),
            Node::Class(class) => Instruction::One(Set::parse(class)?.into()),
            Node::Grapheme => Instruction::Grapheme,
            Node::Anchor(anchor) => Instruction::Anchor(*anchor),
            Node::BackReference(group, _) if *group > self.groups => {
                Instruction::One(Set::of(Vec::new()).into())
            }
            Node::BackReference(group, case) => Instruction::BackReference(Capture::of(*group), *case),
            Node::Atomic(body) => Instruction::Atomic(self.apart(body)?),
            Node::Look(look, body) => Instruction::Look(*look, body.width(), self.apart(body)?),
            Node::Group(Some(group), body) => {
                self.out.push(Instruction::Open(Capture::of(*group)));
                self.node(body)?;
                Instruction::Close(Capture::of(*group))
            }
            Node::Group(None, body) => return self.node(body),
            Node::LineBreak => return self.node(&line_break()),
            Node::Sequence(nodes) => return self.sequence(nodes),
            Node::Choice(branches) => return self.choice(branches.iter()),
            Node::Repeat(repeat, body) => return self.repeat(*repeat, body),
        };
        self.out.push(instruction);
        Ok(())
    }

    fn sequence(&mut self, nodes: &[Node]) -> Compiled {
        let literal = |node: &Node| if let Node::Literal(c) = node { Some(*c) } else { None };
        for run in nodes.chunk_by(|a, b| literal(a).and(literal(b)).is_some()) {
            match run {
                [only] => self.node(only)?,
                _ => self.out.push(Instruction::Text(run.iter().filter_map(literal).collect())),
            }
        }
        Ok(())
    }

    fn choice<'a>(&mut self, mut branches: impl DoubleEndedIterator<Item = &'a Node>) -> Compiled {
        let last = branches.next_back();
        let mut exits = Vec::new();
        for branch in branches {
            let fork = self.reserve();
            self.node(branch)?;
            exits.push(self.reserve());
            self.out[fork] = Instruction::Fork(self.here());
        }
        last.map_or(Ok(()), |last| self.node(last))?;
        for exit in exits {
            self.out[exit] = Instruction::Jump(self.here());
        }
        Ok(())
    }

    fn repeat(&mut self, repeat: Repeat, body: &Node) -> Compiled {
        let nothing = &Node::Sequence(Vec::new());
        let instruction = match (repeat.greed, as_set(body)?, body) {
            (Greed::Greedy | Greed::Possessive, Some(set), _) => Instruction::Run(set.into(), repeat),
            (Greed::Greedy, ..) if repeat.is_optional() => return self.choice([body, nothing].into_iter()),
            (Greed::Lazy, ..) if repeat.is_optional() => return self.choice([nothing, body].into_iter()),
            _ if repeat.reconsiders(body) => return self.general_loop(repeat, body),
            (Greed::Greedy | Greed::Lazy, _, Node::Group(group, inner)) => Instruction::Turns(Turns {
                body: self.apart(inner)?,
                repeat,
                capture: group.map(Capture::of),
            }),
            _ => Instruction::Turns(Turns { body: self.apart(body)?, repeat, capture: None }),
        };
        self.out.push(instruction);
        Ok(())
    }

    fn general_loop(&mut self, repeat: Repeat, body: &Node) -> Compiled {
        let memo = (self.may_remember && repeat.most == UNBOUNDED).then_some(self.memos);
        let this = Loop { repeat, count: self.slots, turn_start: self.slots + 1, memo };
        self.memos += u32::from(memo.is_some());
        self.slots += 2;
        self.out.push(Instruction::Enter(this));
        let decision = self.reserve();
        self.out.push(Instruction::BeginTurn(this));
        self.nested(body)?;
        self.out.push(Instruction::Jump(decision as Label));
        self.out[decision] = Instruction::Decide(this, self.here());
        Ok(())
    }
}
