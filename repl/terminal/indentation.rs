//! Where a new line starts.

use crate::syntax::{Kind, Nesting, Token, tokens};

/// The forms whose bodies are indented by two columns, as are those whose names start with one of [`FAMILIES`].
const BODIED: [&str; 24] = [
    "binding", "case", "catch", "comment", "cond", "cond->", "cond->>", "condp", "do", "doseq", "dosync",
    "dotimes", "doto", "finally", "fn", "for", "future", "locking", "loop", "ns", "proxy", "reify",
    "testing", "try",
];
const FAMILIES: [&str; 7] = ["def", "extend-", "go", "if", "let", "when", "with-"];

fn has_body(head: &str) -> bool {
    let name = head.rsplit('/').next().unwrap_or(head);
    BODIED.contains(&name) || FAMILIES.iter().any(|family| name.starts_with(family))
}

/// The column for a line that follows `text`, whose first line starts at the column `margin`.
pub fn after(text: &str, margin: usize) -> usize {
    if tokens(text, 0).last().is_some_and(|last| last.kind == Kind::UnfinishedString) {
        return 0;
    }
    let column = |offset: usize| match text[..offset].rsplit_once('\n') {
        Some((_, line)) => line.chars().count(),
        None => margin + text[..offset].chars().count(),
    };
    let Some(&open) = Nesting::default().scan(text).open.last() else { return margin };
    let mut inside = tokens(text, open + 1).filter(|token| token.kind != Kind::Comment);
    let is_name =
        |head: &Token| text[open..].starts_with('(') && matches!(head.kind, Kind::Symbol | Kind::Keyword);
    match (inside.next().filter(is_name), inside.next()) {
        (Some(head), _) if has_body(&text[head.span.clone()]) => column(open) + 2,
        (Some(_), Some(argument)) => column(argument.span.start),
        _ => column(open) + 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bindings_and_arguments_line_up_and_bodies_step_in() {
        let columns = [
            ("(let [a 1", 13),
            ("(let [a 1]", 9),
            ("(map inc", 12),
            ("(map", 8),
            ("{:a 1", 8),
            ("(f \"a", 0),
        ];
        for (text, column) in columns.into_iter().chain([("(do\n  (f 1", 5), ("((f 1) 2", 8), ("(f)", 7)]) {
            assert_eq!(after(text, 7), column, "{text}");
        }
    }
}
