//! Indents the dashes of block sequences, for which the emitter has no option. The scanner says where they are.

use clj_runtime::Result;
use libyaml_safer::{Scanner, TokenData};

use super::emitter::failure;

struct Dash {
    line: usize,
    column: usize,
    /// The column of its item, if that is a block collection.
    nested_at: Option<usize>,
}

fn find(yaml: &str) -> Result<Vec<Dash>> {
    let mut scanner = Scanner::new();
    scanner.set_input(yaml.as_bytes());
    let mut dashes: Vec<Dash> = Vec::new();
    for token in scanner {
        let token = token.map_err(failure)?;
        let (line, column) = (token.start_mark.line as usize, token.start_mark.column as usize);
        match (token.data, dashes.last_mut()) {
            (TokenData::BlockEntry, _) => dashes.push(Dash { line, column, nested_at: None }),
            (TokenData::BlockSequenceStart | TokenData::BlockMappingStart, Some(dash))
                if dash.line == line =>
            {
                dash.nested_at.get_or_insert(column);
            }
            _ => {}
        }
    }
    Ok(dashes)
}

/// Moves each dash right. If `is_added` its whole item moves too, and otherwise a nested collection stays put.
pub(super) fn indent(yaml: &str, by: usize, is_added: bool) -> Result<String> {
    let mut dashes = find(yaml)?.into_iter().peekable();
    let mut out = String::with_capacity(yaml.len());
    let pad = |out: &mut String, width| out.extend(std::iter::repeat_n(' ', width));
    // The columns of the dashes whose items a line is in.
    let mut around: Vec<usize> = Vec::new();
    for (number, line) in yaml.split_inclusive('\n').enumerate() {
        if line != "\n" && is_added {
            let margin = line.len() - line.trim_start_matches(' ').len();
            around.retain(|&column| column < margin);
            pad(&mut out, by * around.len());
        }
        // Only spaces and indicators come before a dash, so its column is its offset.
        let mut copied = 0;
        while let Some(Dash { column, nested_at, .. }) = dashes.next_if(|dash| dash.line == number) {
            out += line.get(copied..column).unwrap_or_default();
            pad(&mut out, by);
            out.push('-');
            copied = column + 1;
            match nested_at {
                _ if is_added => around.push(column),
                Some(item) if item > copied + by => copied += by,
                Some(item) => {
                    out.push('\n');
                    pad(&mut out, item);
                    copied = item;
                }
                // A block scalar's header counts its indentation from the dash.
                None if let Some([b' ', b'|', digit @ b'1'..=b'9', ..]) = line.as_bytes().get(copied..) => {
                    out += &format!(" |{}", usize::from(digit - b'0').saturating_sub(by));
                    copied += 3;
                }
                None => {}
            }
        }
        out += line.get(copied..).unwrap_or_default();
    }
    Ok(out)
}
