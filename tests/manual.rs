//! Runs the examples in `README.md` and `docs/`, each page in an empty folder, and follows their links.
//!
//! | Block | Check |
//! | --- | --- |
//! | `clojure` | Goes to the page's one REPL. A result follows `;=>`, or the lines of a `user=>` prompt |
//! | `clojure` that starts with `;; path` | Is saved as that file |
//! | `console` | Each `$` command runs in a shell, and prints the lines that follow it |
//! | `rust` | Is part of the example that Cargo runs |
//!
//! In an expected output, `…` stands for any text.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::{CLJ_JIT, Sandbox};
use libtest_mimic::{Arguments, Failed, Trial};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Printed after each example, to tell their outputs apart.
const SEPARATOR: &str = ":end-of-example";

struct Example {
    input: String,
    output: String,
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// An input goes on past its prompt's line while a bracket is open.
fn transcript(block: &str, prompt: &str) -> Vec<Example> {
    let example = |text: &str| {
        let is_whole = |&end: &usize| text[..end].matches('(').count() <= text[..end].matches(')').count();
        let end = text.match_indices('\n').map(|(end, _)| end).find(is_whole).unwrap_or(text.len());
        Example { input: text[..end].into(), output: text[end..].trim().into() }
    };
    format!("\n{block}").split(&format!("\n{prompt}")).skip(1).map(example).collect()
}

/// Forms with no result after them need only succeed.
fn annotated(block: &str) -> Vec<Example> {
    let mut examples = vec![Example { input: String::new(), output: "…".into() }];
    for line in block.lines() {
        let (code, result) =
            line.split_once(";=>").map_or((line, None), |(code, result)| (code, Some(result)));
        if code.starts_with(|first: char| !first.is_whitespace()) {
            examples.push(Example { input: String::new(), output: "…".into() });
        }
        let last = examples.last_mut().unwrap();
        last.input += &format!("{code}\n");
        last.output = result.map_or(last.output.clone(), |result| result.trim().into());
    }
    examples
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else { return pattern == text };
    let Some(text) = text.strip_prefix(start) else { return false };
    (0..=text.len()).filter_map(|skipped| text.get(skipped..)).any(|text| fits(rest, text))
}

fn check(Example { input, output }: &Example, printed: &str) -> Result<(), Failed> {
    if fits(output, printed.trim()) {
        return Ok(());
    }
    Err(format!("{input}\nexpected:\n{output}\nactual:\n{printed}").into())
}

/// What `command` prints on both streams.
fn shell(sandbox: &Sandbox, command: &str) -> String {
    sandbox.run_program("sh", &["-c", &format!("exec 2>&1\n{command}")]).stdout
}

fn check_at_repl(sandbox: &Sandbox, examples: &[Example]) -> Result<(), Failed> {
    // An example that shows no output would otherwise pass with an error.
    let end = format!("\n(do (when *e (println \"failed\")) (set! *e nil) {SEPARATOR})\n");
    sandbox.write(".input", examples.iter().map(|example| example.input.clone() + &end).collect::<String>());
    let printed = shell(sandbox, "clj-jit < .input");
    let outputs: Vec<_> = printed.split(&format!("{SEPARATOR}\n")).collect();
    if outputs.len() != examples.len() + 1 {
        return Err(format!("the REPL lost its place:\n{printed}").into());
    }
    examples.iter().zip(outputs).try_for_each(|(example, printed)| match printed.strip_suffix("failed\n") {
        Some(report) if example.output == "…" => Err(format!("{}\n{report}", example.input).into()),
        report => check(example, report.unwrap_or(printed)),
    })
}

fn check_examples(page: &str) -> Result<(), Failed> {
    let path = format!("{}:{}", Path::new(CLJ_JIT).parent().unwrap().display(), std::env::var("PATH")?);
    let (sandbox, mut at_repl) = (Sandbox::new().env("PATH", &path), Vec::new());
    std::os::unix::fs::symlink(Path::new(ROOT).join("docs"), sandbox.path("docs"))?;
    for (language, block) in blocks(page) {
        let file =
            block.lines().next().and_then(|line| line.strip_prefix(";; ")).filter(|name| !name.contains(' '));
        match (language, file) {
            ("clojure", Some(name)) => sandbox.write(name, block),
            ("clojure", _) if block.starts_with("user=> ") => at_repl.extend(transcript(block, "user=> ")),
            ("clojure", _) => at_repl.extend(annotated(block)),
            ("console", _) => transcript(block, "$ ")
                .iter()
                .try_for_each(|line| check(line, &shell(&sandbox, &line.input)))?,
            ("rust", _) if !include_str!("../docs/examples/embed.rs").contains(block) => {
                return Err(format!("this is not in docs/examples/embed.rs:\n{block}").into());
            }
            _ => {}
        }
    }
    check_at_repl(&sandbox, &at_repl)
}

fn has_heading(page: &str, anchor: &str) -> bool {
    let anchor_of = |heading: &str| {
        let kept = heading.trim().replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
        kept.to_lowercase().replace(' ', "-")
    };
    page.lines().filter(|line| line.starts_with('#')).any(|line| anchor_of(line.trim_matches('#')) == anchor)
}

fn check_links(path: &Path) -> Result<(), Failed> {
    let page = fs::read_to_string(path)?;
    let prose: String = page.split('`').step_by(2).collect();
    let links = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    for link in links.filter(|link| !link.contains("://")) {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { path.into() } else { path.with_file_name(file) };
        if !target.exists() || !anchor.is_empty() && !has_heading(&fs::read_to_string(target)?, anchor) {
            return Err(format!("{link} leads nowhere").into());
        }
    }
    Ok(())
}

fn main() {
    let lacks_zig = common::zig_is_missing().inspect(|advice| eprintln!("{advice}")).is_some();
    let files =
        [PathBuf::from(ROOT), Path::new(ROOT).join("docs")].map(|folder| fs::read_dir(folder).unwrap());
    let files = files.into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut trials = Vec::new();
    for path in files.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        let (name, page) =
            (path.strip_prefix(ROOT).unwrap().display().to_string(), fs::read_to_string(&path).unwrap());
        if blocks(&page).any(|(language, _)| ["clojure", "console", "rust"].contains(&language)) {
            let is_ignored = lacks_zig && blocks(&page).any(|(_, block)| block.contains("(defnz "));
            let examples = Trial::test(format!("examples in {name}"), move || check_examples(&page));
            trials.push(examples.with_ignored_flag(is_ignored));
        }
        trials.push(Trial::test(format!("links in {name}"), move || check_links(&path)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
