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
    for endless in ["(loop [] (recur))", "(count (range))", "@(promise)", "(read-line)"] {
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
    repl.ask("(range)", "199\r\n ...)");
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
        repl.press("(typo :k)\r");
        repl.0.exp_string("-->").unwrap()
    };
    assert!(typed("", "xterm").contains("\x1b[35m:k"));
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
