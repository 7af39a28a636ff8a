//! The interactive REPL, driven through a pseudo-terminal.

mod common;

use common::{CLJ_JIT, Sandbox};
use rexpect::session::{PtySession, spawn_command};

struct Repl(PtySession);

impl Repl {
    fn start(sandbox: &Sandbox) -> Repl {
        let mut command = sandbox.command(CLJ_JIT, &[]);
        command.env("TERM", "xterm").env("NO_COLOR", "1");
        let mut repl = Repl(spawn_command(command, Some(60_000)).unwrap());
        repl.expect("user=> ");
        repl
    }

    #[track_caller]
    fn expect(&mut self, text: &str) {
        self.0.exp_string(text).unwrap();
    }

    fn press(&mut self, keys: &str) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
    }

    #[track_caller]
    fn ask(&mut self, form: &str, answer: &str) {
        self.press(&format!("{form}\r"));
        self.expect(&format!("{answer}\r\n"));
        self.expect("=> ");
    }
}

#[test]
fn it_remembers_results_and_errors() {
    let sandbox = Sandbox::new();
    let mut repl = Repl::start(&sandbox);
    repl.ask("(* 6\r7)", "42");
    repl.ask("(keyword \"b\")", ":b");
    repl.ask("(/ 1 0)", "^^^^^^^");
    repl.ask("[*1 *2 *3 (class *e)]", "[:b 42 nil java.lang.ArithmeticException]");
    repl.press("(ns other)\r");
    repl.expect("other=> ");
    repl.press("\x04");
    repl.0.exp_eof().unwrap();
}

#[test]
fn control_c_stops_a_loop_and_keeps_definitions() {
    let sandbox = Sandbox::new();
    let mut repl = Repl::start(&sandbox);
    repl.ask("(def kept 20)", "#'user/kept");
    let runaway_matches = [
        r#"(re-find #"(a+)+\1b" (.repeat "a" 99))"#,
        r#"(re-find #"(a{1,99}){1,99}\d" (.repeat "a" 9999999))"#,
    ];
    for endless in
        ["(loop [] (recur))", "(count (range))", "@(promise)", "(read-line)"].iter().chain(&runaway_matches)
    {
        repl.press(&format!("(do (println (* 11 11)) {endless})\r"));
        repl.expect("121");
        repl.press("\x03");
        repl.expect("interrupted");
        repl.expect("user=> ");
    }
    repl.ask("(inc kept)", "21");
    repl.press("(do (print (* 12 12)) (count (read-line)))\r");
    repl.expect("144");
    repl.ask("seven..", "7");
}

#[test]
fn other_signals_end_it() {
    let sandbox = Sandbox::new();
    let mut repl = Repl::start(&sandbox);
    repl.0.process_mut().signal(rexpect::process::Signal::SIGTERM).unwrap();
    repl.0.exp_eof().unwrap();
}

#[test]
fn tab_completes_and_a_call_shows_its_parameters() {
    let sandbox = Sandbox::new();
    let mut repl = Repl::start(&sandbox);
    repl.ask("(require '[clojure.string :as text]) :zebra-crossing", ":zebra-crossing");
    repl.ask("(text/upper-c\t (name :zebra-c\t))", "\"ZEBRA-CROSSING\"");
    repl.ask("(str (the-ns 'clojure.stri\t))", "\"clojure.string\"");
    repl.press("(frequenc\t ");
    repl.expect("; ([coll])");
}

#[test]
fn wide_and_endless_results_stay_readable() {
    let sandbox = Sandbox::new();
    let mut repl = Repl::start(&sandbox);
    repl.ask("(vec (repeat 3 (apply str (repeat 40 1))))", &format!("\r\n \"{}\"]", "1".repeat(40)));
    repl.ask("(range)", " 498 499 ...)\r\n;; Cut at 500 items. (pp) prints it all.");
    repl.ask("(range 60)", " 28\r\n 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54\r\n 55 56 57 58 59)");
    repl.ask("(repeat (range 300))", " 197 ...)\r\n ...)\r\n;; Cut at 500 items. (pp) prints it all.");
    repl.ask("(map inc [1 nil])", "(map inc [1 nil])\r\n  | ^^^^^^^^^^^^^^^^^");
    repl.press("(pprint (range))\r");
    repl.expect(" 1234\r\n");
    repl.press("\x03");
    repl.expect("user=> ");
    repl.ask("(doc inc)", "nil");
    repl.ask("(source second-not-there)", "Source not found\r\nnil");
}

#[test]
fn colours_follow_the_environment() {
    let typed = |no_color: &str, term: &str| {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(CLJ_JIT, &[]);
        command.env("TERM", term).env("NO_COLOR", no_color);
        let mut repl = Repl(spawn_command(command, Some(60_000)).unwrap());
        repl.expect("user=> ");
        repl.press("(keyword \"shown\") (typo :k)\r");
        repl.0.exp_string("-->").unwrap()
    };
    let coloured = typed("", "xterm");
    assert!(coloured.contains("\x1b[35m:k") && coloured.contains("\x1b[35m:shown"), "{coloured:?}");
    for plain in [typed("1", "xterm"), typed("", "dumb")] {
        assert!(plain.contains("Could not compile") && !plain.contains("\x1b[0m"), "{plain:?}");
    }
}

#[test]
fn history_lasts_across_runs() {
    let sandbox = Sandbox::new();
    Repl::start(&sandbox).ask("(* 111 3)", "333");
    Repl::start(&sandbox).ask("\x1b[A", "333");
}

#[test]
fn new_lines_are_lined_up() {
    let sandbox = Sandbox::new();
    let mut repl = Repl::start(&sandbox);
    repl.ask("(defn f [] (let [a 1\rb 2]\r(+ a\rb)))", "#'user/f");
    let (bindings, body, argument) = (" ".repeat(24), " ".repeat(20), " ".repeat(23));
    repl.ask("(source f)", &format!("[a 1\r\n{bindings}b 2]\r\n{body}(+ a\r\n{argument}b)))\r\nnil"));
    repl.ask("(* 100 2)", "200");
    // Up, Left and Enter, then more, and End.
    repl.ask("\x1b[A\x1b[D\r3\x05", "600");
    repl.ask("(def x 11)\x1b\r(* x x)", "#'user/x\r\n121");
}

#[test]
fn up_searches_by_what_is_typed() {
    let sandbox = Sandbox::new();
    let mut repl = Repl::start(&sandbox);
    for (form, answer) in [("(* 11 11)", "121"), ("(* 12 12)", "144"), ("(- 1000 1)", "999")] {
        repl.ask(form, answer);
    }
    repl.ask("(*\x1b[A\x1b[A", "121");
    repl.ask("\x1b[A\x1b[A", "999");
}

#[test]
fn tab_cycles_and_knows_locals_paths_and_the_class_path() {
    let sandbox =
        Sandbox::new().file("deps.edn", "{}").file("src/far/away_land.clj", "").file("notes.txt", "noted");
    let mut repl = Repl::start(&sandbox);
    repl.ask("(let [zebra-a 11 zebra-b 12] (* zeb\t zeb\t\t))", "132");
    repl.ask("(str 'far.aw\t)", "\"far.away-land\"");
    repl.ask("(slurp \"not\t\")", "\"noted\"");
}

#[test]
fn the_input_can_go_through_an_editor() {
    let sandbox = Sandbox::new().env("VISUAL", "").env("EDITOR", "sed -i s/inc/dec/");
    let mut repl = Repl::start(&sandbox);
    repl.press("(inc 1000)\x18\x05");
    repl.expect("(dec 1000)");
    repl.ask("", "999");
}

#[test]
fn other_threads_print_above_the_typed_text() {
    let sandbox = Sandbox::new();
    let mut repl = Repl::start(&sandbox);
    let when_told = r#"(while (not (.exists (java.io.File. "go"))) (Thread/sleep 10))"#;
    repl.ask(&format!("(do (future {when_told} (println (* 11 11))) (* 12 12))"), "144");
    repl.press("[1000 :end");
    repl.expect(":end");
    sandbox.write("go", "");
    repl.expect("121\r\n");
    repl.expect("user=> [1000 :end");
    repl.ask(" (inc 1)]", "[1000 :end 2]");
}

#[test]
fn the_tools_are_at_hand_in_any_namespace() {
    let sandbox = Sandbox::new();
    let mut repl = Repl::start(&sandbox);
    repl.ask(":help", "with its locals at hand");
    repl.ask("(ns other)", "nil");
    repl.ask("(doc clojure.string)", "changing strings.\r\nnil");
    repl.ask("(defn dir [x] (jit/break) (* x x))", "#'other/dir");
    repl.ask("(dir 11)", "x = 11");
    repl.ask("(* x 4)", "44");
    repl.ask(":continue", "121");
}
