//! How the process ends when it is told to, and what its children start with.

mod common;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use common::{CLJ_JIT, Sandbox};
use wait_timeout::ChildExt;

/// Only to end a test that hangs.
const PATIENCE: Duration = Duration::from_secs(300);

/// Whatever started the tests may have been ignoring signals.
const USUAL_SIGNALS: &str = "--default-signal";

/// Leaves work for the exit, and output without the end of its line.
const PREPARE: &str = r#"
    (let [state (atom {:saved "state"})]
      (.addShutdownHook (Runtime/getRuntime) (Thread. #(spit "saved" (:saved @state))))
      (spit "doomed" "")
      (.deleteOnExit (java.io.File. "doomed"))
      (print "last words")
      (spit "ready" ""))"#;

struct Running<'a> {
    sandbox: &'a Sandbox,
    process: Child,
    stdout: BufReader<ChildStdout>,
}

impl Running<'_> {
    /// Starts `program` through `env`, with `disposition` as its option.
    fn start<'a>(
        sandbox: &'a Sandbox,
        disposition: &str,
        program: impl AsRef<Path>,
        arguments: &[&str],
    ) -> Running<'a> {
        let mut command = sandbox.command("env", &[USUAL_SIGNALS, disposition]);
        command.arg(program.as_ref()).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        Running { sandbox, stdout: BufReader::new(process.stdout.take().unwrap()), process }
    }

    fn with<'a>(sandbox: &'a Sandbox, arguments: &[&str]) -> Running<'a> {
        Running::start(sandbox, USUAL_SIGNALS, CLJ_JIT, arguments)
    }

    fn send(&mut self, input: &str) {
        self.process.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
    }

    fn await_file(&mut self, name: &str) {
        let start = std::time::Instant::now();
        while !self.sandbox.path(name).exists() {
            assert!(self.process.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE, "no {name}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn signal(&mut self, name: &str) {
        self.await_file("ready");
        let kill = format!("kill -{name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Its status, and what it printed.
    fn end(mut self) -> (Option<i32>, String) {
        // Waiting would close its input, which may be what it is blocked on.
        let _input = self.process.stdin.take();
        let status = self.process.wait_timeout(PATIENCE).unwrap().expect("it is still running");
        let mut printed = String::new();
        self.stdout.read_to_string(&mut printed).unwrap();
        (status.code(), printed)
    }

    /// Signals a program that has run [`PREPARE`].
    #[track_caller]
    fn ends_in_order(mut self, signal: &str, expected: i32) {
        let sandbox = self.sandbox;
        self.signal(signal);
        let (status, printed) = self.end();
        assert_eq!(status, Some(expected));
        assert!(printed.contains("last words"), "{printed:?}");
        assert_eq!(fs::read_to_string(sandbox.path("saved")).unwrap(), "state");
        assert!(!sandbox.path("doomed").exists());
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn a_signal_runs_the_hooks_whatever_the_script_is_doing() {
    let activities = ["(loop [] (recur))", "(Thread/sleep 1000000)", "(read-line)", "@(promise)"];
    let signals = [("TERM", 143), ("INT", 130), ("HUP", 129)];
    for activity in activities {
        for (signal, status) in signals {
            let sandbox =
                Sandbox::new().env("CLJ_JIT_CHECK_HEAP", "1").file("s.clj", format!("{PREPARE} {activity}"));
            Running::with(&sandbox, &["s.clj"]).ends_in_order(signal, status);
        }
    }
}

#[test]
fn every_way_of_running_ends_in_order() {
    let sandbox = Sandbox::new();
    Running::with(&sandbox, &["-e", PREPARE, "-e", "(read-line)"]).ends_in_order("TERM", 143);

    let main = format!("(ns app) (defn -main [] {PREPARE} (read-line))");
    let sandbox = Sandbox::new().file("src/app.clj", &main);
    Running::with(&sandbox, &["-cp", "src", "-m", "app"]).ends_in_order("TERM", 143);

    let sandbox = Sandbox::new().file("src/app.clj", &main);
    assert_eq!(sandbox.run(&["-cp", "src", "build", "-m", "app", "-o", "built"]).status, Some(0));
    Running::start(&sandbox, USUAL_SIGNALS, sandbox.path("built"), &[]).ends_in_order("INT", 130);

    let sandbox = Sandbox::new();
    let mut piped = Running::with(&sandbox, &[]);
    piped.send(&format!("{PREPARE}\n"));
    piped.ends_in_order("HUP", 129);
}

#[test]
fn the_nrepl_server_ends_in_order() {
    let sandbox = Sandbox::new();
    let mut server = Running::with(&sandbox, &["nrepl"]);
    server.stdout.read_line(&mut String::new()).unwrap();
    let port: u16 = fs::read_to_string(sandbox.path(".nrepl-port")).unwrap().parse().unwrap();
    let mut client = std::net::TcpStream::connect(("127.0.0.1", port)).unwrap();
    let code = PREPARE.replace("(print ", "(.print System/out ");
    write!(client, "d4:code{}:{code}2:op4:evale", code.len()).unwrap();
    server.ends_in_order("TERM", 143);
    assert!(!sandbox.path(".nrepl-port").exists());
}

#[test]
fn a_script_without_hooks_loses_no_output() {
    let script = r#"(dotimes [i 1000] (println i)) (print "end") (spit "ready" "") (loop [] (recur))"#;
    let sandbox = Sandbox::new();
    let mut running = Running::with(&sandbox, &["-e", script]);
    running.signal("TERM");
    let lines: String = (0..1000).map(|line| format!("{line}\n")).collect();
    assert_eq!(running.end(), (Some(143), lines + "end"));
}

#[test]
fn a_signal_that_was_ignored_stays_so_and_children_inherit_that() {
    let script = r#"
        (spit "ready" "")
        (read-line)
        (print (:out (clojure.java.shell/sh "sh" "-c" "kill -HUP $$; echo alive")))"#;
    let sandbox = Sandbox::new().file("s.clj", format!("(require 'clojure.java.shell) {script}"));
    let mut running = Running::start(&sandbox, "--ignore-signal=HUP", CLJ_JIT, &["s.clj"]);
    running.signal("HUP");
    running.send("\n");
    assert_eq!(running.end(), (Some(0), "alive\n".into()));
}

#[test]
fn a_reader_that_has_stalled_does_not_keep_it_alive() {
    let script = r#"
        (.addShutdownHook (Runtime/getRuntime) (Thread. #(do (Thread/sleep 1) (spit "saved" ""))))
        (print (.repeat "x" 10000000))"#;
    let sandbox = Sandbox::new().file("s.clj", script).file("ready", "");
    let mut running = Running::with(&sandbox, &["s.clj"]);
    running.stdout.fill_buf().unwrap();
    running.signal("TERM");
    assert_eq!(running.end().0, Some(143));
    assert!(sandbox.path("saved").exists());
}

#[test]
fn a_signal_does_not_cut_the_hooks_short() {
    let hook = r#"#(do (spit "ready" "") (print (read-line)))"#;
    let script = format!("(.addShutdownHook (Runtime/getRuntime) (Thread. {hook})) (System/exit 7)");
    let sandbox = Sandbox::new().file("s.clj", script);
    let mut running = Running::with(&sandbox, &["s.clj"]);
    running.signal("TERM");
    running.send("finished\n");
    assert_eq!(running.end(), (Some(7), "finished".into()));
}

#[test]
fn a_hook_that_exits_neither_hangs_nor_stops_the_others() {
    let script = r#"
        (.addShutdownHook (Runtime/getRuntime) (Thread. #(System/exit 9)))
        (.addShutdownHook (Runtime/getRuntime) (Thread. #(do (Thread/sleep 100) (print "finished"))))
        (System/exit 7)"#;
    let run = Sandbox::new().file("s.clj", script).run(&["s.clj"]);
    assert_eq!((run.status, run.stdout.as_str()), (Some(7), "finished"));
}

#[test]
fn halt_flushes_and_does_nothing_else() {
    let sandbox = Sandbox::new();
    let run = sandbox.run(&["-e", PREPARE, "-e", "(.halt (Runtime/getRuntime) 6)"]);
    assert_eq!((run.status, run.stdout.as_str()), (Some(6), "last words"));
    assert!(sandbox.path("doomed").exists() && !sandbox.path("saved").exists());
}

#[test]
fn a_file_size_limit_is_an_exception_here_and_a_signal_in_children() {
    let script = r#"
        (require 'clojure.java.shell)
        (prn (try (spit "large" (.repeat "x" 100000)) (catch java.io.IOException e (ex-message e))))
        (prn (:exit (clojure.java.shell/sh "sh" "-c" "exec head -c 100000 /dev/zero > large")))"#;
    let sandbox = Sandbox::new().file("s.clj", script);
    // The limit is also too small for the cache.
    let limited = "ulimit -c 0; ulimit -f 1; exec \"$0\" s.clj";
    let run = sandbox.run_program("env", &[USUAL_SIGNALS, "sh", "-c", limited, CLJ_JIT]);
    assert_eq!(run.output(), "\"File too large\"\n153\n");
}

#[test]
fn children_have_the_huge_pages_that_the_parent_was_given() {
    let script = r#"
        (require 'clojure.java.shell)
        (defn setting [status] (re-find #"THP_enabled.*" status))
        (println (setting (:out (clojure.java.shell/sh "cat" "/proc/self/status"))))
        (println (setting (slurp "/proc/self/status")))"#;
    let sandbox = Sandbox::new().file("s.clj", script);
    let given = sandbox.run_program("grep", &["THP_enabled", "/proc/self/status"]);
    assert_eq!(sandbox.run(&["s.clj"]).output(), format!("{}THP_enabled:\t0\n", given.output()));
}
