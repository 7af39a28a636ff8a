//! The nREPL server, through a socket.

mod common;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use common::{CLJ_JIT, Sandbox};

struct Server {
    sandbox: Sandbox,
    process: Child,
    port: u16,
}

impl Server {
    fn start() -> Server {
        let sandbox = Sandbox::new();
        let mut process =
            sandbox.command(CLJ_JIT, &["-cp", "src", "nrepl"]).stdout(Stdio::piped()).spawn().unwrap();
        let banner = BufReader::new(process.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let port = std::fs::read_to_string(sandbox.path(".nrepl-port")).unwrap().parse().unwrap();
        assert_eq!(
            banner,
            format!("nREPL server started on port {port} on host 127.0.0.1 - nrepl://127.0.0.1:{port}")
        );
        Server { sandbox, process, port }
    }

    fn connect(&self) -> Client {
        let stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Client { stream, session: None, unread: String::new() }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// It keeps replies as bencode, so that tests see just what an editor would.
struct Client {
    stream: TcpStream,
    session: Option<String>,
    unread: String,
}

fn text(text: &str) -> String {
    format!("{}:{text}", text.len())
}

fn field(key: &str, value: &str) -> String {
    text(key) + &text(value)
}

impl Client {
    /// A value that starts with `=` is bencode already.
    fn send(&mut self, fields: &[(&str, &str)]) {
        let fields = fields.iter().copied().chain(self.session.as_deref().map(|id| ("session", id)));
        let encode = |(key, value): (&str, &str)| {
            value.strip_prefix('=').map_or_else(|| field(key, value), |raw| text(key) + raw)
        };
        write!(self.stream, "d{}e", fields.map(encode).collect::<String>()).unwrap();
    }

    fn until(&mut self, end: &str) -> String {
        while !self.unread.contains(end) {
            let mut bytes = [0; 1 << 16];
            let length = self.stream.read(&mut bytes).unwrap();
            assert_ne!(length, 0, "closed after {}", self.unread);
            self.unread += std::str::from_utf8(&bytes[..length]).unwrap();
        }
        let rest = self.unread.split_off(self.unread.find(end).unwrap() + end.len());
        std::mem::replace(&mut self.unread, rest)
    }

    fn ask(&mut self, fields: &[(&str, &str)]) -> String {
        self.send(fields);
        self.until("4:donee")
    }

    #[track_caller]
    fn expect(&mut self, request: &[(&str, &str)], wanted: &[(&str, &str)]) {
        let replies = self.ask(request);
        wanted.iter().for_each(|(key, value)| {
            assert!(replies.contains(&field(key, value)), "no {key} {value} in {replies}")
        });
    }

    #[track_caller]
    fn evaluates(&mut self, code: &str, value: &str) {
        self.expect(&[("op", "eval"), ("code", code)], &[("value", value)]);
    }

    fn cloned(mut self) -> Client {
        let reply = self.ask(&[("op", "clone")]);
        self.session = Some(reply.split_once("11:new-session32:").unwrap().1[..32].into());
        self
    }
}

#[test]
fn eval_streams_output_and_ends_with_done_alone() {
    let server = Server::start();
    let replies = server.connect().ask(&[
        ("op", "eval"),
        ("id", "7"),
        ("code", "(print 1) (binding [*out* *err*] (print 2)) :é"),
    ]);
    let expected = "d2:id1:73:out1:1ed2:id1:72:ns4:user5:value3:niled3:err1:22:id1:7e\
                    d2:id1:72:ns4:user5:value3:niled2:id1:72:ns4:user5:value3::éed2:id1:76:statusl4:donee";
    assert_eq!(replies, expected);
}

#[test]
fn sessions_keep_their_own_bindings_and_a_clone_starts_from_them() {
    let server = Server::start();
    let (mut one, mut other) = (server.connect().cloned(), server.connect().cloned());
    one.evaluates("(ns mine) (set! *print-length* 2) (range)", "(0 1 ...)");
    other.evaluates("[*1 *print-length* (str *ns*)]", "[nil nil \"user\"]");
    one.expect(&[("op", "eval"), ("ns", "user"), ("code", "(str *ns*)")], &[("value", "\"user\"")]);
    assert!(other.ask(&[("op", "ls-sessions")]).contains(one.session.as_ref().unwrap()));
    let mut copy = one.cloned();
    copy.evaluates("[*1 (str *ns*)]", "[\"user\" \"mine\"]");
    assert!(copy.ask(&[("op", "close")]).contains("session-closed"));
    assert!(copy.ask(&[("op", "eval"), ("code", "1")]).contains("unknown-session"));
}

#[test]
fn errors_name_the_editors_file_and_line() {
    let server = Server::start();
    let mut client = server.connect().cloned();
    let replies =
        client.ask(&[("op", "eval"), ("code", "(/ 1 0) :after"), ("file", "src/a.clj"), ("line", "=i40e")]);
    for wanted in
        ["src/a.clj:40:1", "eval-error", &field("ex", "class java.lang.ArithmeticException"), ":after"]
    {
        assert!(replies.contains(wanted), "{replies}");
    }
    client.evaluates(
        "(boolean (re-find #\"Divide\" (with-out-str (clojure.stacktrace/print-cause-trace *e))))",
        "true",
    );
    client.evaluates("(apply require clojure.main/repl-requires)", "nil");
    assert!(client.ask(&[("op", "eval"), ("ns", "absent"), ("code", "1")]).contains("namespace-not-found"));
    assert!(client.ask(&[("op", "dance")]).contains("unknown-op"));
}

#[test]
fn code_from_no_file_keeps_its_source() {
    let server = Server::start();
    let mut client = server.connect();
    client.evaluates("(defn f []\n  1)", "#'user/f");
    client.expect(&[("op", "eval"), ("code", "(source f)")], &[("out", "(defn f []\n  1)\n")]);
}

#[test]
fn a_loaded_file_can_be_asked_about() {
    let server = Server::start();
    let mut client = server.connect().cloned();
    let file = "(ns shop)\n(defn total \"Adds up.\" ([xs]) ([xs tax] :taxed))";
    client.expect(
        &[("op", "load-file"), ("file", file), ("file-path", "shop.clj")],
        &[("value", "#'shop/total"), ("ns", "user")],
    );
    client.expect(
        &[("op", "completions"), ("prefix", "shop/to")],
        &[("candidate", "shop/total"), ("type", "function")],
    );
    client.expect(&[("op", "complete"), ("symbol", ":tax"), ("ns", "shop")], &[("candidate", ":taxed")]);
    client.expect(
        &[("op", "lookup"), ("sym", "total"), ("ns", "shop")],
        &[("doc", "Adds up."), ("file", "shop.clj")],
    );
    client.expect(&[("op", "info"), ("sym", "shop/total")], &[("arglists-str", "[xs]\n[xs tax]")]);
    assert!(client.ask(&[("op", "eldoc"), ("sym", "shop/total")]).contains("5:eldocll2:xsel2:xs3:taxee"));
    assert!(client.ask(&[("op", "ns-list")]).contains("4:shop"));
    assert!(client.ask(&[("op", "classpath")]).contains("/src"));
    client.send(&[("op", "describe")]);
    assert!(client.until("5:minori12e").contains("7:clojured11:incrementali"));
}

#[test]
fn a_result_is_pretty_printed_on_request() {
    let server = Server::start();
    let options = [
        ("nrepl.middleware.print/print", "cider.nrepl.pprint/pprint"),
        ("nrepl.middleware.print/options", "=d12:right-margini8ee"),
    ];
    server.connect().expect(
        &[&[("op", "eval"), ("code", "[:aaaa :bbbb]")], &options[..]].concat(),
        &[("value", "[:aaaa\n :bbbb]")],
    );
}

#[test]
fn an_endless_result_stops_at_the_quota_or_the_length() {
    let server = Server::start();
    let (mut client, endless) = (server.connect(), [("op", "eval"), ("code", "(range)")]);
    for printer in ["nrepl.util.print/pr", "cider.nrepl.pprint/pprint"] {
        let asked = [&endless[..], &[("nrepl.middleware.print/print", printer)]].concat();
        let replies = client.ask(&[&asked[..], &[("nrepl.middleware.print/quota", "=i2e")]].concat());
        assert!(replies.contains(&field("value", "(0")) && replies.contains("print/truncated"), "{replies}");
        let options = [("nrepl.middleware.print/options", "=d6:lengthi2ee")];
        client.expect(&[&asked[..], &options].concat(), &[("value", "(0 1 ...)")]);
    }
    client.expect(&[("op", "eval"), ("code", "(map print [1])")], &[("out", "1"), ("value", "(nil)")]);
}

#[test]
fn a_lookup_finds_files_special_forms_and_namespaces() {
    let server = Server::start();
    server.sandbox.write("src/shop.clj", "(ns shop \"Sells.\") (def open true)");
    let mut client = server.connect();
    client.evaluates("(require '[shop :as s])", "nil");
    let path = server.sandbox.path("src/shop.clj").canonicalize().unwrap();
    client.expect(&[("op", "lookup"), ("sym", "s/open")], &[("file", &format!("file:{}", path.display()))]);
    client.expect(&[("op", "info"), ("sym", "s")], &[("name", "shop"), ("doc", "Sells.")]);
    client.expect(&[("op", "lookup"), ("sym", "if")], &[("forms-str", "(if test then else?)")]);
}

#[test]
fn input_is_asked_for_and_an_interrupt_stops_any_evaluation() {
    let server = Server::start();
    let mut client = server.connect().cloned();
    client.send(&[("op", "eval"), ("code", "(read-line)")]);
    client.until("need-input");
    client.send(&[("op", "stdin"), ("stdin", "typed\n")]);
    client.until("\"typed\"");
    client.send(&[("op", "eval"), ("code", ":settled")]);
    client.until(":settled");
    for endless in ["(loop [] (recur))", "@(promise)", "(read-line)"] {
        client.send(&[
            ("op", "eval"),
            ("id", "slow"),
            ("code", &format!("(do (println :started) {endless})")),
        ]);
        client.until(":started");
        client.send(&[("op", "interrupt"), ("interrupt-id", "other")]);
        client.until("interrupt-id-mismatch");
        client.send(&[("op", "interrupt"), ("interrupt-id", "slow")]);
        client.until("11:interrupted");
    }
    client.send(&[("op", "eval"), ("code", "(* 6 7)")]);
    client.until(&field("value", "42"));
}

#[test]
fn a_web_request_is_dropped_before_its_body_runs() {
    let server = Server::start();
    let mut browser = server.connect();
    write!(
        browser.stream,
        "POST / HTTP/1.1\r\n\r\nd{}{}e",
        field("op", "eval"),
        field("code", "(def posted 1)")
    )
    .unwrap();
    assert!(matches!(browser.stream.read(&mut [0; 16]), Ok(0)) || browser.stream.write_all(b"x").is_err());
    server.connect().evaluates("(resolve 'posted)", "nil");
}

#[test]
fn the_port_file_goes_when_the_server_does() {
    let mut server = Server::start();
    assert!(
        std::process::Command::new("kill").arg(server.process.id().to_string()).status().unwrap().success()
    );
    server.process.wait().unwrap();
    assert!(!server.sandbox.path(".nrepl-port").exists());
}

/// A server with a small project, and a session that has loaded its tests.
fn with_project() -> (Server, Client) {
    let server = Server::start();
    server
        .sandbox
        .write("src/shop.clj", "(ns shop)\n(defn double-sum [a b]\n  (* 2 (+ a b)))\n(defn fail [] (/ 1 0))");
    let tests = "(ns shop-test (:require [clojure.test :refer :all] shop))
                 (deftest good (is (= 6 (shop/double-sum 1 2))))
                 (deftest bad (is (= {:a 1 :b 2} {:a 1 :b 3})))
                 (deftest ugly (is (shop/fail)))";
    server.sandbox.write("src/shop_test.clj", tests);
    let mut client = server.connect().cloned();
    client.evaluates("(require 'shop-test)", "nil");
    (server, client)
}

#[track_caller]
fn has_all(replies: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(replies.contains(part), "no {part} in {replies}"));
}

#[test]
fn a_test_run_prints_to_the_request_that_started_it() {
    let (server, _) = with_project();
    let replies =
        server.connect().cloned().ask(&[("op", "eval"), ("code", "(clojure.test/run-tests 'shop-test)")]);
    has_all(&replies, &["FAIL in (bad)", "1 failures, 1 errors."]);
}

#[test]
fn tests_give_results_differences_and_traces() {
    let (_server, mut client) = with_project();
    for operation in ["test-var-query", "cider/test-var-query"] {
        let replies =
            client.ask(&[("op", operation), ("var-query", "=d8:ns-queryd7:exactlyl9:shop-testeee")]);
        has_all(
            &replies,
            &["5:errori1e4:faili1e2:nsi1e4:passi1e4:testi3e", "5:diffs", "7:{:b 2}\n7:{:b 3}\n"],
        );
    }
    let trace = [("op", "test-stacktrace"), ("ns", "shop-test"), ("var", "ugly"), ("index", "=i0e")];
    client.expect(&trace, &[("message", "Divide by zero"), ("var", "shop/fail")]);
    has_all(&client.ask(&[("op", "retest")]), &["4:passi0e4:testi2e"]);
    let one = client.ask(&[
        ("op", "test-var-query"),
        ("var-query", "=d8:ns-queryd7:exactlyl9:shop-testee6:search4:good5:test?4:truee"),
    ]);
    has_all(&one, &["4:passi1e4:testi1e"]);
}

#[test]
fn errors_macros_and_values_can_be_looked_into() {
    let (_server, mut client) = with_project();
    client.ask(&[("op", "eval"), ("code", "(shop/fail)")]);
    client.expect(
        &[("op", "analyze-last-stacktrace")],
        &[("class", "java.lang.ArithmeticException"), ("fn", "fail")],
    );
    client.expect(&[("op", "macroexpand"), ("code", "(when a b)")], &[("expansion", "(if a (do b))")]);
    has_all(
        &client.ask(&[("op", "eval"), ("inspect", "true"), ("code", "{:a [7 8]}")]),
        &[r#"(:value "[7 8]" 2)"#],
    );
    has_all(&client.ask(&[("op", "inspect-push"), ("idx", "=i2e")]), &[r#""1. " (:value "8" 2)"#]);
    has_all(&client.ask(&[("op", "inspect-pop")]), &[r#"(:value ":a" 1)"#]);
}

#[test]
fn names_are_found_traced_removed_and_refreshed() {
    let (server, mut client) = with_project();
    client.expect(&[("op", "apropos"), ("query", "double-s")], &[("name", "shop/double-sum")]);
    has_all(&client.ask(&[("op", "ns-vars"), ("ns", "shop")]), &["l10:double-sum4:faile"]);
    client.expect(
        &[("op", "toggle-trace-var"), ("ns", "shop"), ("sym", "double-sum")],
        &[("var-status", "traced")],
    );
    has_all(
        &client.ask(&[("op", "eval"), ("code", "(shop/double-sum 1 2)")]),
        &["(shop/double-sum 1 2)", "→ 6"],
    );
    client.ask(&[("op", "undef"), ("ns", "shop"), ("sym", "fail")]);
    client.evaluates("(resolve 'shop/fail)", "nil");
    has_all(&client.ask(&[("op", "refresh")]), &["9:reloadingl4:shop9:shop-teste", "2:ok"]);
    server.sandbox.write("src/shop_test.clj", "(ns shop-test) (def fresh 1)");
    has_all(&client.ask(&[("op", "refresh")]), &["9:reloadingl9:shop-teste"]);
    client.evaluates("[shop-test/fresh (resolve 'shop-test/good)]", "[1 nil]");
}

#[test]
fn a_definition_has_a_url_that_opens() {
    let (_server, mut client) = with_project();
    for (name, start) in [
        ("shop/double-sum", "(defn double-sum"),
        ("clojure.set/union", "(defn union"),
        ("first", "(defn first"),
    ] {
        let reply = client.ask(&[("op", "info"), ("ns", "user"), ("symbol", name)]);
        let (length, rest) = reply.split_once("4:file").unwrap().1.split_once(':').unwrap();
        let path = rest[..length.parse().unwrap()].strip_prefix("file:").unwrap();
        let line: usize = reply.split_once("4:linei").unwrap().1.split_once('e').unwrap().0.parse().unwrap();
        assert!(std::fs::read_to_string(path).unwrap().lines().nth(line - 1).unwrap().starts_with(start));
        client.evaluates("(require 'clojure.set)", "nil");
    }
}

#[test]
fn the_debugger_steps_evaluates_and_goes_on() {
    let server = Server::start();
    let (mut client, mut debugger) = (server.connect().cloned(), server.connect().cloned());
    debugger.send(&[("op", "init-debugger")]);
    debugger.ask(&[("op", "describe")]);
    client.evaluates("#dbg\n(defn f [a] (* 2 (inc a)))", "#'user/f");
    client.send(&[("op", "eval"), ("code", "(f 10)")]);
    for (value, answer) in [("10", ":next"), ("11", "{:response :eval :code (- a)}"), ("-10", ":continue")] {
        let question = debugger.until("need-debug-input");
        has_all(&question, &[&field("debug-value", value), "6:localsll1:a2:10ee"]);
        let key = &question.split_once("3:key36:").unwrap().1[..36];
        debugger.send(&[("op", "debug-input"), ("key", key), ("input", answer)]);
    }
    has_all(&client.until("4:donee"), &[&field("value", "22")]);
}

#[test]
fn output_from_a_future_arrives_and_a_child_process_does_not_delay_an_interrupt() {
    let server = Server::start();
    let mut client = server.connect().cloned();
    client.evaluates("(def go (promise)) (future @go (println :late)) (require 'clojure.java.shell) 1", "1");
    client.send(&[
        ("op", "eval"),
        ("id", "9"),
        ("code", r#"(do (go 1) (clojure.java.shell/sh "sleep" "90"))"#),
    ]);
    client.until(":late");
    client.send(&[("op", "interrupt"), ("interrupt-id", "9")]);
    client.until("interrupted");
}

#[test]
fn a_pprint_of_zero_means_no() {
    let server = Server::start();
    let request = [("op", "eval"), ("pprint", "=i0e"), ("code", "(repeat 40 :a)")];
    server.connect().expect(&request, &[("value", &format!("({})", [":a"; 40].join(" ")))]);
}
