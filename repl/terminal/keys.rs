//! The keys that do more than the line editor's own.

use std::sync::{Mutex, MutexGuard};

use clj_runtime::heap::lock;
use rustyline::history::History;
use rustyline::{
    Cmd, ConditionalEventHandler, Editor, Event, EventContext, EventHandler, Helper, KeyCode, KeyEvent,
    Modifiers, RepeatCount,
};

use super::indentation;
use crate::syntax::Nesting;

/// What the keys know of the input at the present prompt.
#[derive(Default)]
pub struct Input {
    pub prompt_width: usize,
    /// Whether the text is an entry of the history, unchanged.
    pub is_recalled: bool,
    /// Where the last search left the cursor.
    pub searched_to: Option<usize>,
    /// The text, once the user has asked to edit it in another program.
    pub for_editor: Option<String>,
}

pub fn input() -> MutexGuard<'static, Input> {
    static INPUT: Mutex<Input> =
        Mutex::new(Input { prompt_width: 0, is_recalled: false, searched_to: None, for_editor: None });
    lock(&INPUT)
}

/// Given the text and the cursor, gives a command, or `None` for what the key does otherwise.
struct Action(fn(&str, usize) -> Option<Cmd>);

impl ConditionalEventHandler for Action {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
        self.0(context.line(), context.pos())
    }
}

fn new_line(text: &str, cursor: usize) -> Option<Cmd> {
    let column = indentation::after(&text[..cursor], input().prompt_width);
    Some(Cmd::Insert(1, format!("\n{:column$}", "")))
}

fn is_at_search(cursor: usize) -> bool {
    let input = input();
    input.is_recalled && input.searched_to == Some(cursor)
}

fn enter(text: &str, cursor: usize) -> Option<Cmd> {
    let is_unfinished = |text| Nesting::default().scan(text).is_unfinished();
    let is_inside = is_unfinished(&text[..cursor]) && !is_at_search(cursor);
    if is_inside || is_unfinished(text) { new_line(text, cursor) } else { None }
}

fn up(text: &str, cursor: usize) -> Option<Cmd> {
    let is_typed = !input().is_recalled && cursor > 0 && !text.contains('\n');
    (is_typed || is_at_search(cursor)).then(|| {
        input().searched_to = Some(cursor);
        Cmd::HistorySearchBackward
    })
}

fn down(_: &str, cursor: usize) -> Option<Cmd> {
    is_at_search(cursor).then_some(Cmd::HistorySearchForward)
}

fn leave_for_editor(text: &str, _: usize) -> Option<Cmd> {
    input().for_editor = Some(text.into());
    Some(Cmd::Interrupt)
}

pub fn bind(editor: &mut Editor<impl Helper, impl History>) {
    let plain = |code| Event::from(KeyEvent(code, Modifiers::NONE));
    let actions = [
        (plain(KeyCode::Enter), Action(enter)),
        (KeyEvent(KeyCode::Enter, Modifiers::ALT).into(), Action(new_line)),
        (plain(KeyCode::Up), Action(up)),
        (plain(KeyCode::Down), Action(down)),
        (Event::KeySeq(vec![KeyEvent::ctrl('X'), KeyEvent::ctrl('E')]), Action(leave_for_editor)),
    ];
    for (keys, action) in actions {
        editor.bind_sequence(keys, EventHandler::Conditional(Box::new(action)));
    }
}
