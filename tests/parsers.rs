//! Seeded inputs for the checks that the fuzz targets also use.

#[path = "fuzz/checks.rs"]
mod checks;
mod common;

use clj_runtime::{Keyword, Symbol, Text, Value, list, map, set, vector};
use common::Sandbox;
use fastrand::Rng;
use libtest_mimic::{Arguments, Trial};

const ROUNDS: u64 = 4000;

/// Runs `check` on inputs from `make`. Some must be accepted and some refused, or little was tested.
fn holds(check: fn(&[u8]) -> bool, make: impl Fn(&mut Rng) -> Vec<u8>) {
    let accepts = |&seed: &u64| {
        let input = make(&mut Rng::with_seed(seed));
        std::panic::catch_unwind(|| check(&input)).unwrap_or_else(|_| panic!("on {}", input.escape_ascii()))
    };
    let accepted = (0..ROUNDS).filter(accepts).count() as u64;
    assert!((ROUNDS / 50..ROUNDS).contains(&accepted), "{accepted} were accepted");
}

/// Makes inputs from `start` and a few of the `pieces`, which a bar separates.
fn joining(start: &str, pieces: &str) -> impl Fn(&mut Rng) -> Vec<u8> {
    let pieces: Vec<_> = pieces.split('¦').collect();
    move |random| {
        let chosen = (0..random.usize(1..10)).map(|_| *random.choice(&pieces).unwrap());
        (start.to_owned() + &chosen.collect::<String>()).into()
    }
}

const SYNTAX: &str = concat!(
    "(¦)¦[¦]¦{¦}¦#{¦#(¦#_¦#?(¦#?@(¦#:a{¦#'¦#\"¦#=¦##Inf¦#inst \"2000¦#uuid¦^¦'¦`¦~¦~@¦@¦%¦&¦\"¦\\¦;¦ ¦ ¦ ¦\n¦\r¦",
    ":¦::¦/¦.¦-¦0¦1¦0x¦2r¦e9¦M¦N¦a¦é¦😀¦u00e9¦o7¦newline¦nil¦:clj¦\u{feff}"
);

fn the_reader_takes_any_text() {
    holds(checks::reader, joining("", SYNTAX));
}

fn the_edn_reader_takes_any_text() {
    holds(checks::edn, joining("", SYNTAX));
}

fn format_takes_any_template() {
    holds(
        checks::format,
        joining("%", "%¦-¦#¦+¦ ¦0¦,¦(¦<¦1$¦9$¦1¦20¦.¦.0¦.3¦s¦S¦d¦x¦o¦e¦f¦g¦a¦c¦b¦h¦n¦tY¦Tc¦ts¦é"),
    );
}

fn any_pattern_is_refused_or_searches() {
    let pieces = concat!(
        r"(¦)¦(?:¦(?<a>¦(?=¦(?<!¦(?>¦(?i)¦(?x)¦(?m)¦[¦[^¦]¦&&¦-¦|¦*¦+¦?¦{2}¦{1,¦}¦.¦^¦$¦\¦\b¦\w¦\R¦\Z¦\1¦\k<a>¦",
        r"\Q¦\E¦\p{L}¦\x41¦\uD83D¦a¦a¦é¦😀¦ ¦#"
    );
    holds(checks::regex, joining("", pieces));
}

fn bencode_takes_any_bytes() {
    holds(checks::bencode, joining("d", "e¦e¦e¦d¦l¦i¦i-1e¦1:a¦1:a¦2:é¦1:é¦0:¦-¦9¦:"));
}

fn a_batch_of_the_cache_may_be_changed_anywhere() {
    let sandbox = Sandbox::new().file("s.clj", "(defn f [x] (str (inc x))) (f 1)");
    sandbox.run(&["s.clj"]).output();
    let file = walkdir::WalkDir::new(sandbox.path("cache")).into_iter().flatten().last().unwrap();
    let batch = std::fs::read(file.path()).unwrap();
    holds(checks::artifact, |random| {
        let mut bytes = clj_engine::stored::unseal(&batch).unwrap().to_vec();
        for _ in 0..random.usize(..30) {
            let place = random.usize(..bytes.len());
            bytes[place] = random.u8(..);
        }
        bytes
    });
}

fn an_artifact_with_a_slot_out_of_range_is_refused() {
    // No code, and one import of a slot whose number takes `width` more bytes.
    let artifact = |width| [&[0, 1, 1][..], &vec![0xff; width], &[1, 0, 0, 0]].concat();
    assert!(clj_engine::stored::decode_artifact(&artifact(1)).is_some());
    assert!(clj_engine::stored::decode_artifact(&artifact(7)).is_none());
}

fn random_name(random: &mut Rng) -> String {
    let rest: Vec<_> = "a1-.*+!?<'#é😀".chars().collect();
    (0..random.usize(..4)).fold("é".into(), |name, _| format!("{name}{}", random.choice(&rest).unwrap()))
}

fn random_value(random: &mut Rng, depth: usize) -> Value {
    let namespace = random.bool().then(|| random_name(random));
    let items = |random: &mut Rng| {
        (0..random.usize(..12)).map(|_| random_value(random, depth - 1)).collect::<Vec<_>>()
    };
    let read = |text: String| checks::read_all(&text, true).remove(0);
    match random.u8(..if depth == 0 { 12 } else { 16 }) {
        0 => [Value::NIL, Value::TRUE, Value::FALSE][random.usize(..3)].clone(),
        1 => (random.i64(..) >> random.u8(..64)).into(),
        2 => f64::from_bits(random.u64(..)).into(),
        3 => read(format!("{}N", random.i128(..))),
        4 => read(format!("{}/{}", random.i128(..), random.u64(1..))),
        5 => read(format!("{}e{}M", random.i64(..), random.i8(..))),
        6 => read(format!("\\u{:04x}", random.u16(..0xd800) >> random.u8(..12))),
        7 => (0..random.usize(..9)).map(|_| random.u16(..) >> random.u8(..12)).collect::<Text>().into(),
        8 => Keyword::new(namespace.as_deref(), &random_name(random)).into(),
        9 => Symbol::new(namespace.as_deref(), &random_name(random)).into(),
        10 => {
            read(format!("#inst \"{:04}-03-04T05:06:07.{:03}Z\"", random.u16(1..10_000), random.u16(..1000)))
        }
        11 => read(format!("#uuid \"{:08x}-0000-4000-8000-{:012x}\"", random.u32(..), random.u32(..))),
        12 => list::from_vec(items(random)),
        13 => vector::from_iter(items(random)),
        14 => items(random).into_iter().try_fold(set::empty(), Value::conj).unwrap(),
        _ => items(random)
            .chunks_exact(2)
            .try_fold(map::empty(), |map, entry| map.assoc(entry[0].clone(), entry[1].clone()))
            .unwrap(),
    }
}

fn printing_then_reading_gives_an_equal_value() {
    for seed in 0..ROUNDS {
        let value = random_value(&mut Rng::with_seed(seed), 3);
        checks::reads_back(&value, false);
        checks::reads_back(&value, true);
    }
}

macro_rules! trials {
    ($($test:ident),* $(,)?) => { vec![$(Trial::test(stringify!($test), || { $test(); Ok(()) })),*] };
}

fn main() {
    let trials = trials![
        the_reader_takes_any_text,
        the_edn_reader_takes_any_text,
        format_takes_any_template,
        any_pattern_is_refused_or_searches,
        bencode_takes_any_bytes,
        a_batch_of_the_cache_may_be_changed_anywhere,
        an_artifact_with_a_slot_out_of_range_is_refused,
        printing_then_reading_gives_an_equal_value
    ];
    // The vars that reading and printing consult belong to one thread.
    libtest_mimic::run(&Arguments { test_threads: Some(1), ..Arguments::from_args() }, trials).exit();
}
