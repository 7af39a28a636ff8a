//! The whole process's memory stays in step with what a program is given and keeps.

#![cfg(target_os = "linux")]

mod common;

use common::Sandbox;

/// The most megabytes that were resident while `forms` were piped in. It leaves out the pages of files, since how many
/// of those are mapped depends on the kernel's cache.
fn peak_megabytes(sandbox: Sandbox, forms: &str) -> u64 {
    let report = r#"(apply - (map (comp parse-long second) (re-seq #"(?:VmHWM|RssFile):\s*(\d+)" (slurp "/proc/self/status"))))"#;
    let run = sandbox.input(format!("{forms}\n{report}")).run(&[]);
    run.output().lines().last().unwrap().parse::<u64>().unwrap() / 1000
}

#[test]
fn a_hundred_thousand_piped_forms_that_redefine_a_function_stay_under_150_megabytes() {
    let round = |n| format!("(defn f [x] [(+ x {n}) \"{n:>200}\"])\n(count (f 1))\n");
    // The second half runs beside an idle pool.
    let half = |start: usize| (start..start + 25_000).map(round).collect::<String>();
    let peak = peak_megabytes(Sandbox::new(), &[half(0), "@(future 1)\n".into(), half(25_000)].concat());
    assert!(peak < 150, "{peak} MB");
}

#[test]
fn ten_times_the_input_takes_no_more_than_fifteen_times_the_memory() {
    let idle = peak_megabytes(Sandbox::new(), "");
    // The smaller inputs need many megabytes, since the idle figure varies by one or two.
    let works = [
        ("(count (read-string (slurp \"input\")))", "[", "{:id ¤ :name \"n¤\"} ", "]", 100_000),
        ("(count (pr-str (read-string (slurp \"input\"))))", "[", "[¤ ¤.5 :k] ", "]", 100_000),
        ("(load-file \"input\")", "", "(defn f¤ [x] (if (pos? x) [x ¤] (str x)))\n", "", 1000),
        ("(count ((load-file \"input\") 1))", "(fn [x] [", "(if (< x ¤) (inc x) (str x)) ", "])", 300),
        (
            "((load-file \"input\") 1)",
            "(fn [x] ",
            "(try (str (x ¤) x) (catch Exception e (str e x))) ",
            ")",
            1500,
        ),
    ];
    for (work, start, item, end, usual) in works {
        let growth = |count: usize| {
            let items: String = (0..count).map(|n| item.replace('¤', &n.to_string())).collect();
            peak_megabytes(Sandbox::new().file("input", [start, &items, end].concat()), work)
                .saturating_sub(idle)
                .max(1)
        };
        let (small, large) = (growth(usual), growth(usual * 10));
        assert!(large <= small * 15, "{work}: {small} MB, then {large} MB");
    }
}
