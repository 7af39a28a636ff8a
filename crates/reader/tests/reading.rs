//! What only the Rust interface shows: positions, unfinished input and the stack limit.

use std::sync::Once;

use clj_reader::{CurrentNamespace, Position, ReadError, ReadOptions, Reader};
use clj_runtime::{Namespace, Value, classes, context};

/// Each test has a thread of its own, but vars belong to the first that uses them until it starts another.
fn share_vars() {
    static SHARING: Once = Once::new();
    SHARING.call_once(|| {
        Namespace::core();
        context::spawn(|| ()).unwrap().join().unwrap();
    });
}

fn reader(source: &str) -> Reader<'_> {
    share_vars();
    Reader::new(source, &CurrentNamespace, ReadOptions { conditionals: true, ..ReadOptions::default() })
}

/// Each form with where it starts and its metadata.
fn outline(source: &str) -> Vec<String> {
    let mut reader = reader(source);
    let describe =
        |form: Value, at: Position| format!("{}:{} {form} {}", at.line, at.column, form.meta().unwrap());
    std::iter::from_fn(|| reader.read().unwrap().map(|form| describe(form, reader.start()))).collect()
}

fn error(source: &str) -> ReadError {
    reader(source).read().unwrap_err()
}

#[test]
fn forms_know_where_they_start() {
    assert_eq!(
        outline("#!/bin/sh\n; note\n #_skipped (a)\n\"😀\" ^:m (b) [c]"),
        [
            "3:12 (a) {:line 3, :column 12}",
            "4:1 😀 null",
            "4:6 (b) {:line 4, :column 6, :m true}",
            "4:14 [c] null",
        ]
    );
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let clean = "(a) ; note\n(b \"two\nlines\" #\"x\ny\" \\\n)\n(c)\n";
    assert_eq!(outline(&format!("\u{feff}{}", clean.replace('\n', "\r\n"))), outline(clean));
}

#[test]
fn the_offset_is_just_past_the_form() {
    let mut reader = reader(" 12[é] tail");
    let offsets = [(); 3].map(|()| reader.read().map(|_| reader.offset()).unwrap());
    assert_eq!(offsets, [3, 7, 12]);
}

#[test]
fn only_an_early_end_is_incomplete() {
    for source in ["(a [b", "\"a", "#\"a", "'", "^:m", "#_", "#?(:clj", "\\", "#inst", "`(~"] {
        assert!(error(source).is_incomplete(), "{source}");
    }
    for source in ["(a]", "{1}", "1x", "(\\nope", "#<"] {
        assert!(!error(source).is_incomplete(), "{source}");
    }
}

#[test]
fn errors_say_what_and_where() {
    assert_eq!(error("(a\n (b").to_string(), "EOF while reading, starting at line 2");
    let unmatched = error("\n  (1 ]");
    assert_eq!(unmatched.to_string(), "Unmatched delimiter: ]");
    assert_eq!(unmatched.position, Position { line: 2, column: 7 });
}

#[test]
fn endless_nesting_overflows_the_stack_safely() {
    let overflows = || error(&"[".repeat(20_000_000)).cause.is_instance(&classes::STACK_OVERFLOW_ERROR);
    assert!(context::spawn(overflows).unwrap().join().unwrap());
}

#[test]
fn no_short_text_causes_a_panic() {
    let alphabet: Vec<char> = "#^'`~@%()[]{}\"\\:/_?=uo1.é😀\r ".chars().collect();
    for seed in 0..60_000i64 {
        let pick = |n: i64| alphabet[clj_runtime::murmur::hash_long(seed << 4 | n) as usize % alphabet.len()];
        let source: String = (0..1 + seed % 7).map(pick).collect();
        let mut reader = reader(&source);
        let _ = reader.read();
        assert!(source.is_char_boundary(reader.offset()));
    }
}
