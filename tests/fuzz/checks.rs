//! What must hold of each parser for any bytes. The fuzz targets and `tests/parsers.rs` share these.
//! Each check panics at a fault, and otherwise says whether the parser accepted its input.

use clj_engine::stored::{self, Batch};
use clj_nrepl::bencode;
use clj_reader::{CurrentNamespace, ReadOptions, Reader, Resolver};
use clj_runtime::regex::{self, Pattern, Search};
use clj_runtime::{Result, Str, Thrown, Value, equality, print};

/// Answers as for ordinary source, but fails if it is asked to run code.
struct NoEvaluation;

impl Resolver for NoEvaluation {
    fn evaluate(&self, form: Value) -> Result<Value> {
        panic!("EDN evaluated {form}")
    }
}

fn caught<T>(outcome: Result<T>) -> Option<T> {
    outcome.map_err(Thrown::take).ok()
}

/// The forms of `text` before its first error.
pub fn read_all(text: &str, edn: bool) -> Vec<Value> {
    let resolver: &dyn Resolver = if edn { &NoEvaluation } else { &CurrentNamespace };
    let mut reader =
        Reader::new(text, resolver, ReadOptions { edn, conditionals: !edn, ..ReadOptions::default() });
    std::iter::from_fn(|| {
        let (before, form) = (reader.offset(), reader.read().ok().flatten());
        assert!(text.get(reader.span()).is_some(), "the span is not a part of the text");
        form.inspect(|_| assert!(reader.offset() > before, "a form came from no text"))
    })
    .collect()
}

fn printed(value: &Value) -> String {
    print::pr_str(value).expect("what was read can be printed")
}

/// Printing `value` and reading that gives an equal value.
pub fn reads_back(value: &Value, edn: bool) {
    let text = printed(value);
    // The space keeps a name that starts with U+FEFF from looking like a byte-order mark.
    let [again] = &read_all(&format!(" {text}"), edn)[..] else { panic!("{text} does not read as one form") };
    let is_never_equal = text.contains("##NaN") || text.contains("#\"");
    assert!(is_never_equal || equality::equiv(value, again).unwrap(), "{text} reads as {}", printed(again));
}

fn forms(text: &str, edn: bool) -> bool {
    let forms = read_all(text, edn);
    // Giving a name a namespace can make one that has no spelling, such as `:user/1` for `::1`.
    if !text.contains("::") && !text.contains("#:") && !text.contains('`') {
        // As on the JVM, a date outside the years 1 to 9999 prints as one of the year 1, 2 or 10000.
        let has_spelling =
            |form: &&Value| !["#inst \"000", "#inst \"10000"].iter().any(|year| printed(form).contains(year));
        forms.iter().filter(has_spelling).for_each(|form| reads_back(form, edn));
    }
    // The names that `#(`, `x#` and syntax-quote make up differ each time.
    if !text.contains(['\r', '#', '`']) {
        let as_text = |forms: &[Value]| forms.iter().map(printed).collect::<Vec<_>>();
        assert_eq!(as_text(&read_all(&text.replace('\n', "\r\n"), edn)), as_text(&forms));
    }
    !forms.is_empty()
}

/// Whether `text` has a number of so many digits, which as a size would only make a check slow.
fn has_digits(text: &str, count: usize) -> bool {
    text.as_bytes().windows(count).any(|run| run.iter().all(u8::is_ascii_digit))
}

/// Clojure source.
pub fn reader(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    // Each level of syntax-quote multiplies a form's size.
    text.matches('`').count() < 4 && forms(&text, false)
}

/// EDN.
pub fn edn(bytes: &[u8]) -> bool {
    forms(&String::from_utf8_lossy(bytes), true)
}

/// A template of `format`, with one argument of each sort in turn.
pub fn format(bytes: &[u8]) -> bool {
    const ARGUMENTS: &str = r#"nil true 0 -9223372036854775808 -99999999999999999999N 0.0 -1.5e-7 1.7976931348623157e308
        4.9e-324 ##NaN ##-Inf 0M -9.995M 1e40M 1/3 \é "😀 text" #inst "0001-01-01""#;
    let template = String::from_utf8_lossy(bytes);
    let format =
        |template: &str, arguments: &[Value]| caught(clj_runtime::format::format(template, arguments));
    let literal = format(&template.replace('%', "%%"), &[]).expect("doubled signs are text");
    assert_eq!(literal.as_str(), Str::new(&template).as_str());
    let formats =
        |argument: Value| format(&template, &[argument.clone(), argument.clone(), argument]).is_some();
    let arguments = read_all(ARGUMENTS, true).into_iter().chain([Value::int(i32::MIN), Value::int(0x1f600)]);
    !has_digits(&template, 5) && arguments.map(formats).filter(|&worked| worked).count() > 0
}

/// A pattern, then optionally a NUL and a text to search, and another and a replacement.
pub fn regex(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let mut parts = text.split('\0');
    let [source, subject, replacement] =
        ["", "aé😀\r\nAb 1", "$0"].map(|default| parts.next().unwrap_or(default));
    let search =
        |source: &str, subject: &str| Ok(Search::new(&Pattern::new(Str::new(source), 0)?, Str::new(subject)));
    let quoted = search(&regex::quote(subject), subject).and_then(|mut search| search.matches());
    assert_eq!(caught(quoted), Some(true), "a quoted text matches itself");
    // Counted repetition multiplies the size of an engine, and backtracking is exponential in it and the text.
    let repeats_a_group = has_digits(source, 2) && source.matches(['{', '(']).count() > 1;
    if source.contains('{') && (repeats_a_group || has_digits(source, 3)) {
        return caught(search(source, "")).is_some();
    }
    let subject: String = subject.chars().take(10).collect();
    let Some(mut search) = caught(search(source, &subject)) else { return false };
    let mut end = 0;
    while caught(search.find()) == Some(true) {
        let found = search.span(0).unwrap().unwrap();
        assert!(end <= found.start && found.start <= found.end, "matches are out of order");
        end = found.end;
        search.groups().unwrap();
    }
    caught(search.matches());
    caught(search.replace_with(true, replacement));
    true
}

/// An nREPL message.
pub fn bencode(bytes: &[u8]) -> bool {
    let Ok(message) = bencode::read_message(bytes) else { return false };
    let mut encoded = Vec::new();
    bencode::Item::Dictionary(message.clone()).encode(&mut encoded);
    assert_eq!(bencode::read_message(&encoded[..]).unwrap(), message);
    assert!(bencode::read_message(&encoded[..encoded.len() - 1]).is_err());
    true
}

/// Stored code: the seal on an image or a batch of the cache, and the batch that is under it.
pub fn artifact(bytes: &[u8]) -> bool {
    let mut sealed = stored::seal(bytes);
    assert_eq!(stored::unseal(&sealed), Some(bytes));
    let is_accepted = Batch::decode(&sealed).is_some_and(|batch| {
        assert!(Batch::decode(&batch.encode()).is_some_and(|again| again == batch));
        batch.entries.iter().filter_map(|(_, entry)| stored::decode_artifact(entry)).count() > 0
    });
    let place = bytes.iter().map(|&byte| usize::from(byte)).sum::<usize>() % sealed.len();
    assert_eq!(stored::unseal(&sealed[..place]), None);
    sealed[place] ^= 1;
    assert_eq!(stored::unseal(&sealed), None);
    is_accepted
}
