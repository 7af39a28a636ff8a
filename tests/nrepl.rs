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
    client.expect(&[("op", "lookup"), ("sym", "s/open")], &[("file", path.to_str().unwrap())]);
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
