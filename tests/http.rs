//! What is ours in the HTTP client and server: limits, safe defaults, proxies and TLS. Every server is on loopback.

mod common;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;

use common::Sandbox;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

const TOOLS: &str = r#"
    (require '[org.httpkit.server :as server] '[babashka.http-client :as http] '[babashka.http-client.websocket :as ws]
             '[clojure.java.io :as io] '[clojure.string :as str])
    (defn serve [handler & {:as options}]
      (server/run-server handler (merge {:port 0 :legacy-return-value? false :error-logger (fn [_ _])} options)))
    (defn url [server & path] (apply str "http://127.0.0.1:" (server/server-port server) path))
    (defn status [& request] (:status (apply http/request [(assoc (apply hash-map request) :throw false)])))
    (defn connect [server text]
      (doto (java.net.Socket. "127.0.0.1" (server/server-port server)) (-> .getOutputStream (.write (.getBytes text)))))
    (defn first-line [socket] (.readLine (io/reader socket)))
    (defn zeros [chunks] (repeatedly chunks #(byte-array 65536)))
    (defn drain [in] (with-open [in in] (.transferTo in (java.io.OutputStream/nullOutputStream))))
    (defmacro failure [form] `(try ~form (catch Exception e# (symbol (.getSimpleName (class e#))))))"#;

#[track_caller]
fn check_in(sandbox: Sandbox, script: &str, expected: &str) {
    let sandbox = sandbox.file("test.clj", format!("{TOOLS}\n{script}\n(flush) (System/exit 0)"));
    assert_eq!(sandbox.run(&["test.clj"]).output().trim_end(), expected);
}

#[track_caller]
fn check(script: &str, expected: &str) {
    check_in(Sandbox::new(), script, expected);
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_listens_on_one_loopback_address_unless_told_otherwise() {
    let script = r#"
        (defn reaches [server host] (failure (:body (http/get (str "http://" host ":" (server/server-port server))))))
        (let [usual (serve (constantly {:body "hi"}))
              other (serve (constantly {:body "hi"}) :ip "127.0.0.2" :port (server/server-port usual))]
          (server/server-stop! other)
          (prn (reaches usual "127.0.0.1") (reaches usual "127.0.0.2")
               (failure (serve identity :port (server/server-port usual)))))"#;
    check(script, r#""hi" ConnectException BindException"#);
}

#[test]
fn a_request_past_a_limit_is_refused() {
    let script = r#"
        (def s (serve (constantly {}) :max-body 1000 :max-line 100))
        (defn text [n] (apply str (repeat n "x")))
        (prn (status :uri (url s) :method :post :body (text 1000))
             (status :uri (url s) :method :post :body (text 1001))
             (status :uri (url s) :method :post :body (io/input-stream (byte-array 5000)))
             (status :uri (url s "/" (text 100)))
             (status :uri (url s) :headers {"a" (text 100)})
             (status :uri (url s) :headers (zipmap (map #(str "h" %) (range 101)) (repeat "v"))))
        (println (first-line (connect s "POST / HTTP/1.1\r\nContent-Length: 99999999999\r\nExpect: 100-continue\r\n\r\n")))
        (println (first-line (connect s "not HTTP\r\n\r\n")))"#;
    check(script, "200 413 413 414 431 431\nHTTP/1.1 413 Payload Too Large\nHTTP/1.1 400 Bad Request");
}

#[test]
fn a_client_that_stalls_is_dropped() {
    let script = r#"
        (def gave-up (promise))
        (defn flood [ch] (while (server/send! ch (byte-array 65536) false)) (deliver gave-up :gave-up))
        (def s (serve #(server/as-channel % {:on-open flood}) :client-timeout 1000))
        (def stalled (mapv #(connect s %) ["GET / HTT" "PUT / HTTP/1.1\r\nContent-Length: 9\r\n\r\nhalf" "GET / HTTP/1.1\r\n\r\n"]))
        (prn (first-line (stalled 0)) (first-line (stalled 1)) @gave-up (count stalled))"#;
    check(script, r#"nil "HTTP/1.1 408 Request Timeout" :gave-up 3"#);
}

#[test]
fn requests_past_the_queue_are_turned_away() {
    let script = r#"
        (def entered (promise))
        (def gate (promise))
        (def s (serve (fn [_] (deliver entered true) @gate {}) :thread 1 :queue-size 1))
        (def running (future (status :uri (url s))))
        @entered
        (def others (doall (repeatedly 2 #(future (doto (status :uri (url s)) gate)))))
        (prn @running (sort (map deref others)))"#;
    check(script, "200 (200 503)");
}

#[test]
fn handlers_that_block_do_not_hold_up_others() {
    let script = r#"
        (def all-here (java.util.concurrent.CountDownLatch. 100))
        (def s (serve (fn [_] (.countDown all-here) (.await all-here) {})))
        (prn (frequencies (map (comp :status deref) (doall (repeatedly 100 #(http/get (url s) {:async true}))))))"#;
    check(script, "{200 100}");
}

#[test]
fn a_header_cannot_carry_a_line_break() {
    let script = r#"
        (def s (serve (fn [{:keys [uri body]}] (if body {:body body} {:headers {"X-Note" "a\r\nX-More: b"}}))))
        (let [{:keys [status headers body]} (http/get (url s) {:throw false})] (prn status (headers "x-more") body))
        (prn (failure (http/get (url s) {:headers {"a" "b\nc"}})) (failure (http/get (url s) {:headers {"a\nb" "c"}}))
             (failure (http/get (url s) {:oauth-token "a\rb"}))
             (failure (http/post (url s) {:multipart [{:name "a" :content "" :content-type "a\nb"}]})))
        (println (re-find #"name=.*" (:body (http/post (url s) {:multipart [{:name "a\"\r\nb" :content ""}]}))))"#;
    let refusals = ["IllegalArgumentException"; 4].join(" ");
    check(script, &format!("500 nil \"Internal Server Error\"\n{refusals}\nname=\"a%22%0D%0Ab\""));
}

#[test]
fn credentials_follow_a_redirect_only_to_the_same_server() {
    let script = r#"
        (defn handler [{:keys [query-string headers]}]
          (if query-string
            {:status 302 :headers {"Location" query-string}}
            {:body (pr-str (map headers ["authorization" "cookie" "x-plain"]))}))
        (def here (serve handler))
        (doseq [target [(url here) (url (serve handler)) (str/replace (url here) "127.0.0.1" "localhost")]]
          (println (:body (http/get (url here "/?" target) {:oauth-token "t" :headers {"Cookie" "c" :x-plain "p"}}))))
        (prn (status :uri (url here "/?file:/test.clj")))"#;
    check(script, "(\"Bearer t\" \"c\" \"p\")\n(nil nil \"p\")\n(nil nil \"p\")\n302");
}

#[test]
fn a_body_that_fails_is_never_taken_for_whole() {
    let script = r#"
        (defn handler [{:keys [uri]}]
          (case uri
            "/midway"  {:body (concat ["a"] (lazy-seq (throw (Exception.))))}
            "/missing" {:body (io/file "missing")}
            "/again"   {:status 307 :headers {"Location" "/"}}
            {}))
        (def s (serve handler))
        (def broken (proxy [java.io.InputStream] [] (read [& _] (throw (ArithmeticException.)))))
        (prn (failure (http/get (url s "/midway"))) (status :uri (url s "/missing")) (failure (http/put (url s) {:body broken}))
             (failure (http/put (url s "/again") {:body (io/input-stream (byte-array 1))})))"#;
    check(script, "IOException 500 ArithmeticException IOException");
}

#[test]
#[cfg(target_os = "linux")]
fn large_bodies_stream_in_little_memory() {
    let script = r#"
        (def s (serve (fn [{:keys [body]}] {:body (if body (str (drain body)) (zeros 4800))}) :max-body 1000000000))
        (println (:body (http/post (url s) {:body (:body (http/get (url s) {:as :stream}))})))
        (prn (< (parse-long (second (re-find #"VmHWM:\s*(\d+)" (slurp "/proc/self/status")))) 150000))"#;
    check(script, "314572800\ntrue");
}

#[test]
fn one_connection_serves_many_requests() {
    let script = r#"
        (def s (serve (fn [{:keys [uri]}] {:body uri})))
        (prn (re-seq #"(?<=\r\n\r\n)/."
                     (slurp (connect s "GET /a HTTP/1.1\r\n\r\nGET /b HTTP/1.1\r\n\r\nGET /c HTTP/1.1\r\nConnection: close\r\n\r\n"))))"#;
    check(script, r#"("/a" "/b" "/c")"#);
}

#[test]
fn a_channel_hears_that_its_client_has_gone() {
    let script = r#"
        (doseq [begin [identity #(server/send! % "part" false)]]
          (let [opened (promise)
                closed (promise)
                s      (serve #(server/as-channel % {:on-open (fn [ch] (begin ch) (deliver opened ch)) :on-close (fn [_ why] (closed why))}))]
            (with-open [_ (connect s "GET / HTTP/1.1\r\n\r\n")] @opened)
            (prn @closed (server/send! @opened "late"))))"#;
    check(script, ":client-close false\n:client-close false");
}

#[test]
fn a_websocket_is_closed_by_a_message_past_the_limit_and_by_a_stop() {
    let script = r#"
        (doseq [act [(fn [_ socket] (ws/send! socket (byte-array 101))) (fn [s _] (server/server-stop! s {:timeout 60000}))]]
          (let [[here there] [(promise) (promise)]
                s            (serve #(server/as-channel % {:on-close (fn [_ why] (there why))}) :max-ws 100)]
            (act s (ws/websocket {:uri (str/replace (url s) "http" "ws") :on-close (fn [_ code _] (here code))}))
            (prn @here @there)))
        (prn (failure (ws/websocket {:uri (str/replace (url (serve (constantly {}))) "http" "ws")})))"#;
    check(script, "1009 :message-too-big\n1001 :server-close\nWebSocketHandshakeException");
}

#[test]
fn a_stop_interrupts_what_outlasts_it() {
    let script = r#"
        (def entered (promise))
        (def ended (promise))
        (def s (serve (fn [_] (entered true) (ended (failure @(promise))) {})))
        (def response (future (failure (http/get (url s)))))
        @entered
        (prn @(server/server-stop! s {:timeout 10}) @ended @response (server/server-status s))"#;
    check(script, "true InterruptedException IOException :stopped");
}

#[test]
fn a_program_ends_when_its_server_has_stopped() {
    let script = r#"(def s (serve (constantly {:body "served"})))
        (doto (Thread. #(do (println (slurp (url s))) (server/server-stop! s))) (.setDaemon true) .start)"#;
    let sandbox = Sandbox::new().file("test.clj", format!("{TOOLS}\n{script}"));
    assert_eq!(sandbox.run(&["test.clj"]).output(), "served\n");
}

#[test]
fn a_request_that_waits_lets_go_of_its_vars_and_can_be_interrupted() {
    let script = r#"
        (def entered (promise))
        (def s (serve (fn [{:keys [uri]}] (if (= "/" uri) {:body (str @(resolve 'user/kept))} (do (entered true) @(promise))))))
        (def kept (vec (range 3)))
        (println (slurp (url s)))
        (let [main (Thread/currentThread)] (future @entered (.interrupt main)))
        (prn (failure (http/get (url s "/held"))))"#;
    check(script, "[0 1 2]\nInterruptedException");
}

#[test]
fn what_is_not_supported_or_not_valid_says_so() {
    let script = r#"
        (prn (distinct [(failure (http/client {:cookie-handler {}})) (failure (http/client {:ssl-context {:trust-store "a"}}))
                        (failure (http/client {:ssl-parameters {}})) (failure (serve identity :proxy-protocol :enable))]))
        (prn (distinct [(failure (http/get "file:/test.clj")) (failure (http/get "no scheme")) (failure (http/request {}))
                        (failure (serve identity :port 65536)) (failure (serve identity :max-body -1))]))"#;
    check(script, "(UnsupportedOperationException)\n(IllegalArgumentException)");
}

/// Answers with the request's first line.
fn echo(stream: impl std::io::Read + Write) -> std::io::Result<()> {
    let mut stream = BufReader::new(stream);
    let head: Vec<_> =
        (&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let line = head.first().cloned().unwrap_or_default();
    write!(
        stream.get_mut(),
        "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{line}",
        line.len()
    )?;
    stream.get_mut().flush()
}

fn listen(serve: impl Fn(std::net::TcpStream) -> std::io::Result<()> + Send + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || listener.incoming().flatten().for_each(|stream| drop(serve(stream))));
    port
}

/// The settings of a server called `name`, and a sandbox in which its authority is the system's only one.
fn certified(name: &str) -> (Arc<ServerConfig>, Sandbox) {
    let (config, roots) = common::certified(name);
    let sandbox = Sandbox::new().file("roots/all.pem", roots);
    (config, sandbox.env("SSL_CERT_FILE", "roots/all.pem").env("SSL_CERT_DIR", "roots"))
}

fn echo_securely(config: &Arc<ServerConfig>, stream: std::net::TcpStream) -> std::io::Result<()> {
    echo(StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream))
}

#[test]
#[cfg(target_os = "linux")]
fn a_certificate_needs_a_trusted_authority_and_the_right_name() {
    let (config, trusting) = certified("localhost");
    let port = listen(move |stream| echo_securely(&config, stream));
    let script = format!(
        r#"(prn (failure (:body (http/get "https://localhost:{port}/a"))) (failure (slurp "https://localhost:{port}/b"))
                (failure (http/get "https://127.0.0.1:{port}"))
                (:status (http/get "https://127.0.0.1:{port}" {{:client (http/client {{:ssl-context {{:insecure true}}}})}})))"#
    );
    check_in(trusting, &script, r#""GET /a HTTP/1.1" "GET /b HTTP/1.1" SSLHandshakeException 200"#);
    let (_, doubting) = certified("localhost");
    doubting.write("roots/all.pem", common::certified("Another").1);
    check_in(doubting, &script, "SSLHandshakeException SSLHandshakeException SSLHandshakeException 200");
}

#[test]
#[cfg(target_os = "linux")]
fn the_environment_names_proxies_for_all_but_loopback() {
    let (config, sandbox) = certified("site.test");
    let plain = listen(echo);
    let tunnel = listen(move |mut stream| {
        let head: Vec<_> = BufReader::new(&stream)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        assert_eq!(head[0], "CONNECT site.test:443 HTTP/1.1");
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        echo_securely(&config, stream)
    });
    let sandbox = sandbox.env("http_proxy", &format!("http://127.0.0.1:{plain}"));
    let sandbox = sandbox.env("HTTPS_PROXY", &format!("http://127.0.0.1:{tunnel}"));
    let script = format!(
        r#"(def own (http/client {{:proxy {{:host "127.0.0.1" :port {plain}}}}}))
           (println (:body (http/get "http://site.test/a")))
           (println (slurp "https://site.test/b"))
           (println (slurp "http://127.0.0.1:{plain}/c"))
           (println (:body (http/get "http://127.0.0.1:{tunnel}/d" {{:client own}})))"#
    );
    let lines = ["http://site.test/a", "/b", "/c", &format!("http://127.0.0.1:{tunnel}/d")];
    check_in(sandbox, &script, &lines.map(|target| format!("GET {target} HTTP/1.1")).join("\n"));
}
