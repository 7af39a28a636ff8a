//! The client: one exchange at a time, over pooled connections. The prelude follows redirects, by each API's rules.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use clj_runtime::concurrent::{Deadline, Thread};
use clj_runtime::heap::{Shared, blocking, lock};
use clj_runtime::io::{ByteInput, describe};
use clj_runtime::{Ref, Result, Thrown, Value, builtins, classes, keyword, number, throw, vector};
use hyper::header::{HeaderValue, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_PROTOCOL};
use reqwest::{Body, Client, Method, Proxy, Request, Response, StatusCode, Url, redirect};
use tokio::sync::oneshot;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::Role;

use crate::body::{Download, Piped, bytes_of, root_cause};
use crate::channel::{AsyncChannel, Channel, Presence};
use crate::network::{runtime, wait, within};
use crate::pipe::pipe;
use crate::pool::Pool;
use crate::socket::Conversation;
use crate::{fail, headers};

/// How many differently set clients keep their connections.
const KEPT_CLIENTS: usize = 16;
/// Less than most servers allow, so that a request seldom meets a connection as it closes.
const IDLE: Duration = Duration::from_secs(4);
const MESSAGE_BYTES: usize = 64 << 20;
const CALLBACK_THREADS: usize = 1024;

#[derive(Clone, PartialEq)]
enum Route {
    Direct,
    ByEnvironment,
    Through(String),
}

#[derive(Clone, Copy, PartialEq)]
enum Trust {
    /// For plain HTTP, which need not wait for the system's certificates to load, nor fail if there are none.
    Nobody,
    System,
    Anybody,
}

#[derive(Clone, PartialEq)]
struct Settings {
    route: Route,
    trust: Trust,
    connect_millis: i64,
}

fn option(options: &Value, key: &Value) -> Result<Option<Value>> {
    Ok(options.get(key)?.filter(Value::is_truthy))
}

fn millis(options: &Value, key: &Value) -> Result<i64> {
    option(options, key)?.map_or(Ok(0), |millis| number::to_long(&millis))
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn has_proxy_variable() -> bool {
    let names = ["http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"];
    names.iter().any(|name| std::env::var_os(name).is_some())
}

impl Settings {
    fn new(url: &Url, options: &Value) -> Result<Settings> {
        let route = match option(options, keyword!("proxy"))? {
            Some(proxy) => Route::Through(proxy.to_str()?.as_str().into()),
            None if is_loopback(url) || !has_proxy_variable() => Route::Direct,
            None => Route::ByEnvironment,
        };
        let trust = match option(options, keyword!("insecure"))? {
            Some(_) => Trust::Anybody,
            None if url.scheme() == "http" && route != Route::ByEnvironment => Trust::Nobody,
            None => Trust::System,
        };
        Ok(Settings { route, trust, connect_millis: millis(options, keyword!("connect-timeout"))? })
    }

    fn build(&self) -> reqwest::Result<Client> {
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, but builds minutes sooner than aws-lc"
        )]
        let _installed_before = rustls::crypto::ring::default_provider().install_default();
        let mut builder = Client::builder()
            .redirect(redirect::Policy::none())
            .pool_idle_timeout(IDLE)
            .http1_title_case_headers()
            .user_agent(concat!("clj-jit/", env!("CARGO_PKG_VERSION")));
        if self.connect_millis > 0 {
            builder = builder.connect_timeout(Duration::from_millis(self.connect_millis.unsigned_abs()));
        }
        builder = match &self.route {
            Route::Direct => builder.no_proxy(),
            Route::ByEnvironment => builder,
            Route::Through(proxy) => builder.proxy(Proxy::all(proxy)?),
        };
        match self.trust {
            Trust::Nobody => builder.tls_certs_only([]).build(),
            Trust::System => builder.build(),
            Trust::Anybody => builder.tls_danger_accept_invalid_certs(true).build(),
        }
    }

    fn client(self) -> reqwest::Result<Client> {
        static KEPT: Mutex<Vec<(Settings, Client)>> = Mutex::new(Vec::new());
        if let Some((_, client)) = lock(&KEPT).iter().find(|(settings, _)| *settings == self) {
            return Ok(client.clone());
        }
        let client = blocking(|| self.build())?;
        let mut kept = lock(&KEPT);
        kept.insert(0, (self, client.clone()));
        kept.truncate(KEPT_CLIENTS);
        Ok(client)
    }
}

fn failure(error: &reqwest::Error, host: &str) -> Thrown {
    let cause = root_cause(error);
    let system = cause.downcast_ref::<io::Error>();
    let message = system.map_or_else(|| cause.to_string(), describe);
    let mut chain = std::iter::successors(Some(error as &dyn Error), |&error| error.source());
    if cause.is::<rustls::Error>() {
        fail!("javax.net.ssl.SSLHandshakeException", message)
    } else if error.is_connect() && error.is_timeout() {
        fail!("java.net.http.HttpConnectTimeoutException", "HTTP connect timed out")
    } else if chain.any(|error| error.to_string() == "dns error") {
        // A failed look-up has no type or kind of its own.
        fail!("java.net.UnknownHostException", host)
    } else if error.is_connect() && system.is_some_and(|error| error.kind() != ErrorKind::UnexpectedEof) {
        fail!("java.net.ConnectException", message)
    } else {
        throw!(IO_EXCEPTION, "{message}")
    }
}

fn new_request(method: &str, url: &str, headers: &Value) -> Result<Request> {
    let method = Method::from_bytes(method.as_bytes())
        .map_err(|_| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Invalid method: {method:?}"))?;
    let url = Url::parse(url).map_err(|error| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Invalid URL: {error}"))?;
    let mut request = Request::new(method, url);
    *request.headers_mut() = headers::from_pairs(headers)?;
    Ok(request)
}

/// Where the thread that reads a body leaves what it threw.
type Fault = Arc<Mutex<Option<Shared>>>;

/// Another thread reads and closes `stream`, so a time limit holds while it waits, and a server may answer early.
fn upload(stream: &Value, fault: Fault) -> Result<Body> {
    let stream = Shared::new(ByteInput::of(stream)?);
    let (inlet, outlet) = pipe();
    Thread::new(Value::NIL, "http-upload".into(), true).start_with(move || {
        match inlet.send_all(&stream) {
            Ok(_) => drop(inlet.finish(None)),
            Err(thrown) => *lock(&fault) = Some(Shared::new(thrown.take())),
        }
        stream.close()
    })?;
    Ok(Body::wrap(Piped { outlet, _presence: None }))
}

fn send(request: Request, options: &Value, fault: &Fault) -> Result<Response> {
    let host = request.url().host_str().unwrap_or_default().to_owned();
    let client = Settings::new(request.url(), options)?.client().map_err(|error| failure(&error, &host))?;
    let deadline = within(millis(options, keyword!("timeout"))?);
    let response = wait(deadline, async { client.execute(request).await })?;
    response.ok_or_else(|| fail!("java.net.http.HttpTimeoutException", "request timed out"))?.map_err(
        |error| {
            let fault = lock(fault).take();
            fault.map_or_else(
                || failure(&error, &host),
                |thrown| clj_runtime::error::throw(thrown.into_inner()),
            )
        },
    )
}

fn callback_pool() -> Result<Arc<Pool>> {
    static POOL: Mutex<Option<Arc<Pool>>> = Mutex::new(None);
    let mut pool = clj_runtime::heap::lock_patiently(&POOL);
    match &*pool {
        Some(pool) => Ok(pool.clone()),
        None => Ok(pool.insert(Pool::start("websocket-", CALLBACK_THREADS)?).clone()),
    }
}

/// Sends the opening request of a WebSocket, and checks the answer.
fn shake_hands(mut request: Request, options: &Value) -> Result<Response> {
    let opening = request.url().as_str().into_client_request();
    let opening =
        opening.map_err(|error| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{error}"))?.into_parts().0.headers;
    let accept =
        opening.get(hyper::header::SEC_WEBSOCKET_KEY).map(HeaderValue::as_bytes).map(derive_accept_key);
    request.headers_mut().extend(opening);
    let response = send(request, options, &Fault::default())?;
    let accepted = response.headers().get(SEC_WEBSOCKET_ACCEPT).and_then(|key| key.to_str().ok());
    if response.status() == StatusCode::SWITCHING_PROTOCOLS && accepted == accept.as_deref() {
        return Ok(response);
    }
    let message = format!("The server did not agree to a WebSocket: status {}", response.status().as_u16());
    Err(fail!("java.net.http.WebSocketHandshakeException", message))
}

#[builtins]
impl clj_jit::rt {
    /// Sends a request, whose body is a string, bytes, an input stream or nil. Returns the response's
    /// [status reason headers stream], and follows no redirect. The options are :proxy, a URL; :insecure; and the
    /// milliseconds of :connect-timeout, of :timeout for the response's head, and of :read-timeout for its body.
    fn http_exchange(
        method: &str,
        url: &str,
        headers: &Value,
        body: &Value,
        options: &Value,
    ) -> Result<Value> {
        let mut request = new_request(method, url, headers)?;
        let fault = Fault::default();
        if body.as_str().is_some() || body.as_array().is_some() {
            *request.body_mut() = Some(bytes_of(body)?.into());
        } else if !body.is_nil() {
            *request.body_mut() = Some(upload(body, fault.clone())?);
        }
        // Many servers refuse these with no length.
        let is_empty = body.is_nil() || request.body().and_then(Body::as_bytes).is_some_and(<[u8]>::is_empty);
        if is_empty && matches!(method, "POST" | "PUT" | "PATCH") {
            let _full = request.headers_mut().try_insert(hyper::header::CONTENT_LENGTH, 0.into());
        }
        let response = send(request, options, &fault)?;
        let phrase = response.extensions().get::<hyper::ext::ReasonPhrase>();
        let reason =
            phrase.and_then(|it| str::from_utf8(it.as_bytes()).ok()).or(response.status().canonical_reason());
        Ok(vector::from_iter([
            Value::int(response.status().as_u16().into()),
            reason.into(),
            headers::to_pairs(response.headers()),
            ByteInput::new(
                &classes::INPUT_STREAM,
                Download::new(response, millis(options, keyword!("read-timeout"))?),
            )
            .into(),
        ]))
    }

    /// Opens a WebSocket at an http: or https: url, with the options of http-exchange. Calls open with its channel
    /// and its subprotocol before any message is delivered, and returns what that does.
    fn open_websocket(url: &str, headers: &Value, options: &Value, open: &Value) -> Result<Value> {
        let response = shake_hands(new_request("GET", url, headers)?, options)?;
        let subprotocol =
            response.headers().get(SEC_WEBSOCKET_PROTOCOL).map_or_else(|| "".into(), headers::text);
        let connection = wait(Deadline::NEVER, response.upgrade())?.and_then(|upgraded| upgraded.ok());
        let connection =
            connection.ok_or_else(|| throw!(IO_EXCEPTION, "The WebSocket closed as it opened"))?;
        let (inlet, outlet) = pipe();
        let channel = Channel::of_socket(callback_pool()?, inlet);
        let (_busy, opening) = oneshot::channel();
        let presence = Presence::until_closed(channel.clone());
        let conversation =
            Conversation { channel: channel.clone(), outlet, opening, most_bytes: MESSAGE_BYTES };
        runtime()?.spawn(async move {
            let _presence = presence;
            conversation.hold(connection, Role::Client).await;
        });
        open.call([Ref::new(AsyncChannel(channel)).into(), subprotocol])
    }
}
