//! The characters that a reader sees, for `BreakIterator`.

use clj_runtime::{Value, builtins, vector};
use unicode_segmentation::UnicodeSegmentation;

#[builtins]
impl clj_jit::rt {
    /// A vector of the extended grapheme clusters of text.
    fn graphemes(text: &str) -> Value {
        vector::from_iter(text.graphemes(true).map(Value::from))
    }
}
