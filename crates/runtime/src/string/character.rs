//! Java's classes of character, where they are not Rust's.

/// `Character.isWhitespace`, which leaves out the spaces that do not break.
#[inline]
pub fn is_whitespace(c: char) -> bool {
    match c {
        '\t'..='\r' | '\x1c'..=' ' => true,
        '\0'..='\u{a0}' | '\u{2007}' | '\u{202f}' => false,
        _ => c.is_whitespace(),
    }
}
