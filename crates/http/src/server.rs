//! A server: it accepts connections, hands their requests to a pool, and stops gracefully.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use clj_runtime::concurrent::Deadline;
use clj_runtime::heap::{Shared, lock, resting};
use clj_runtime::io::describe;
use clj_runtime::{
    Class, Object, Ref, Result, Trace, Value, builtins, classes, heap_type, keyword, map, number, throw,
};
use futures_util::future::{Either, select};
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::header::{
    CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, EXPECT, HeaderMap, HeaderValue, SERVER, UPGRADE,
};
use hyper::http::request::Parts;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::upgrade::OnUpgrade;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::{Notify, oneshot, watch};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;

use crate::channel::{Channel, Ending, Presence, Reply, Response};
use crate::network::{self, runtime, wait};
use crate::pool::Pool;
use crate::request::{Content, Ends, Limits, Refusal, ring_map};
use crate::socket::Conversation;
use crate::{fail, headers};

/// What a request's head may take beyond its longest line.
const HEAD_BYTES: usize = 64 << 10;
const BACKLOG: u32 = 4096;
/// How long to go without accepting, when the process has no descriptor to spare.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);
/// How long a refused body is read and dropped. Closing on unread data would make the client miss the refusal.
const DRAIN: Duration = Duration::from_secs(2);
/// How long a stop waits for interrupted handlers, and for the callbacks of the channels that it closed.
const LAST_CALL_MILLIS: i64 = 1000;

/// States, in order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Phase {
    Running,
    /// Requests that have begun may finish.
    Stopping,
    Stopped,
}

struct Service {
    handler: Shared,
    pool: Arc<Pool>,
    limits: Limits,
    name: Option<HeaderValue>,
    /// Each connection holds a receiver, so this also tells when all have ended.
    phase: watch::Sender<Phase>,
    lanes: Vec<Lane>,
}

struct Lane {
    runtime: &'static Handle,
    /// Tells of requests that were queued from this lane.
    arrivals: Notify,
}

async fn reached(phase: &mut watch::Receiver<Phase>, wanted: Phase) {
    let _ = phase.wait_for(|phase| *phase >= wanted).await;
}

fn refuse(channel: &Channel, Refusal(status, reason): Refusal) {
    let headers = [(CONTENT_TYPE, "text/plain"), (CONNECTION, "close")];
    let headers = HeaderMap::from_iter(headers.map(|(name, text)| (name, HeaderValue::from_static(text))));
    channel.respond(status, headers, reason.into());
}

fn adopt(stream: std::net::TcpStream, lane: usize) -> io::Result<(TcpStream, Arc<Ends>)> {
    stream.set_nodelay(true)?;
    let remote_address = stream.peer_addr()?.ip().to_canonical().to_string();
    let ends = Ends { remote_address, local: stream.local_addr()?, lane };
    Ok((TcpStream::from_std(stream)?, Arc::new(ends)))
}

impl Service {
    async fn accept(self: Arc<Self>, listener: TcpListener) {
        for (index, lane) in self.lanes.iter().enumerate().cycle() {
            match listener.accept().await.and_then(|(stream, _)| stream.into_std()) {
                Ok(stream) => {
                    drop(lane.runtime.spawn(self.clone().serve(stream, index, self.phase.subscribe())))
                }
                Err(_) => sleep(ACCEPT_PAUSE).await,
            }
        }
    }

    /// Runs after the connections that were ready, so that one call brings a worker for all their requests.
    async fn call_workers(self: Arc<Self>, lane: usize) {
        while *self.phase.borrow() < Phase::Stopped {
            self.lanes[lane].arrivals.notified().await;
            self.pool.call();
        }
    }

    async fn serve(
        self: Arc<Self>,
        stream: std::net::TcpStream,
        lane: usize,
        mut phase: watch::Receiver<Phase>,
    ) {
        let Ok((stream, ends)) = adopt(stream, lane) else { return };
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(self.limits.patience));
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(self.limits.patience)
            .max_buf_size(HEAD_BYTES.saturating_add(self.limits.line))
            .title_case_headers(true)
            // Most responses are small, and copying one costs less than a gathered write.
            .writev(false)
            .serve_connection(
                TokioIo::new(Box::pin(stream)),
                service_fn(|request| self.answer(request, &ends)),
            );
        let mut connection = pin!(connection.with_upgrades());
        if let Either::Left(_) = select(connection.as_mut(), pin!(reached(&mut phase, Phase::Stopping))).await
        {
            return;
        }
        connection.as_mut().graceful_shutdown();
        select(connection, pin!(reached(&mut phase, Phase::Stopped))).await;
    }

    /// The request is handled even if its client does not stay for the response.
    fn answer(
        self: &Arc<Self>,
        request: Request<Incoming>,
        ends: &Arc<Ends>,
    ) -> impl Future<Output = io::Result<Response>> + use<> {
        let (mut head, body) = request.into_parts();
        let is_head = head.method == Method::HEAD;
        let wants_socket =
            head.headers.get(UPGRADE).is_some_and(|to| to.as_bytes().eq_ignore_ascii_case(b"websocket"));
        let upgrade = head.extensions.remove::<OnUpgrade>().filter(|_| wants_socket);
        let (channel, reply) = Channel::of_request(self.pool.clone(), upgrade.is_some());
        let (busy, opening) = upgrade.is_some().then(oneshot::channel).unzip();
        let arrival = Arrival { head, ends: ends.clone(), channel: channel.clone(), _busy: busy };
        if body.is_end_stream() {
            match self.limits.check_head(&arrival.head, &body) {
                Ok(()) => self.hand_over(arrival, Content::default()),
                Err(refusal) => refuse(&channel, refusal),
            }
        } else {
            tokio::spawn(self.clone().receive(arrival, body));
        }
        let service = self.clone();
        let presence = Presence::until_answered(channel.clone());
        async move {
            let _presence = presence;
            let Reply(mut response, outlet) = reply.await.map_err(io::Error::other)?;
            if let Some(((outlet, upgrade), opening)) = outlet.zip(upgrade).zip(opening) {
                let conversation =
                    Conversation { channel, outlet, opening, most_bytes: service.limits.message };
                tokio::spawn(converse(conversation, upgrade, service.phase.subscribe()));
            }
            if !is_head && response.body().is_end_stream() {
                response.headers_mut().remove(CONTENT_LENGTH);
            }
            if let Some(name) = &service.name
                && let Ok(entry) = response.headers_mut().try_entry(SERVER)
            {
                let _full = entry.or_try_insert(name.clone());
            }
            Ok(response)
        }
    }

    async fn receive(self: Arc<Self>, arrival: Arrival, mut body: Incoming) {
        let refusal = match self.limits.check_head(&arrival.head, &body) {
            // This client has not sent its body, and reading would ask for it.
            Err(refusal) if arrival.head.headers.contains_key(EXPECT) => {
                return refuse(&arrival.channel, refusal);
            }
            Err(refusal) => refusal,
            Ok(()) => match Content::receive(&mut body, &self.limits).await {
                Ok(content) => return self.hand_over(arrival, content),
                Err(refusal) => refusal,
            },
        };
        refuse(&arrival.channel, refusal);
        let _ = timeout(DRAIN, async { while let Some(Ok(_)) = body.frame().await {} }).await;
    }

    fn hand_over(self: &Arc<Self>, arrival: Arrival, content: Content) {
        let service = self.clone();
        let channel = arrival.channel.clone();
        let lane = &self.lanes[arrival.ends.lane];
        if self.pool.offer(self.limits.waiting, move || service.handle(arrival, content)) {
            lane.arrivals.notify_one();
        } else {
            refuse(
                &channel,
                Refusal(StatusCode::SERVICE_UNAVAILABLE, "Too many requests are waiting".into()),
            );
        }
    }

    fn handle(&self, arrival: Arrival, content: Content) -> Result<()> {
        if *self.phase.borrow() == Phase::Stopped {
            return Ok(());
        }
        let request = ring_map(&arrival.head, content, &arrival.ends, arrival.channel.clone());
        let outcome = request.and_then(|request| self.handler.call([request]));
        outcome.map(drop).inspect_err(|_| {
            arrival.channel.end(Ending::Here);
        })
    }

    fn stop(&self, deadline: Deadline) -> Result<()> {
        let is_drained = wait(deadline, self.phase.closed())?.is_some() && self.pool.close(deadline)?;
        let cut_off = || {
            self.phase.send_replace(Phase::Stopped);
            self.lanes.iter().for_each(|lane| lane.arrivals.notify_one());
            wait(Deadline::NEVER, self.phase.closed()).map(drop)
        };
        if is_drained {
            return cut_off();
        }
        self.pool.interrupt_after(cut_off)?;
        self.pool.close(Deadline::after_millis(LAST_CALL_MILLIS)).map(drop)
    }
}

/// A request on its way to the handler.
struct Arrival {
    head: Parts,
    ends: Arc<Ends>,
    channel: Arc<Channel>,
    /// A WebSocket's messages wait until this is dropped.
    _busy: Option<oneshot::Sender<()>>,
}

async fn converse(conversation: Conversation, upgrade: OnUpgrade, mut phase: watch::Receiver<Phase>) {
    let channel = conversation.channel.clone();
    let _presence = Presence::until_closed(channel.clone());
    let Ok(connection) = upgrade.await else { return };
    let leaving = async {
        reached(&mut phase, Phase::Stopping).await;
        channel.finish(CloseCode::Away.into(), "");
        channel.end(Ending::Here);
        reached(&mut phase, Phase::Stopped).await;
    };
    select(pin!(conversation.hold(TokioIo::new(connection), Role::Server)), pin!(leaving)).await;
}

#[derive(Trace)]
#[trace(plain)]
struct Server {
    service: Arc<Service>,
    port: u16,
    /// `None` once it refuses connections.
    accepting: Mutex<Option<JoinHandle<()>>>,
}

heap_type!(Server);

impl Object for Server {
    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

fn bind(host: &str, port: i64) -> Result<TcpListener> {
    let port =
        u16::try_from(port).map_err(|_| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "port out of range:{port}"))?;
    let addresses = resting(|| std::net::ToSocketAddrs::to_socket_addrs(&(host, port)));
    let address = addresses.into_iter().flatten().min_by_key(SocketAddr::is_ipv6);
    let address = address.ok_or_else(|| fail!("java.net.UnknownHostException", host))?;
    let _entered = runtime()?.enter();
    listen(address).map_err(|error| fail!("java.net.BindException", describe(&error)))
}

fn positive(options: &Value, key: &Value) -> Result<usize> {
    let given = options.get(key)?.unwrap_or_default();
    let amount = if number::is_number(&given) { number::to_long(&given)? } else { 0 };
    let amount = usize::try_from(amount).ok().filter(|&amount| amount > 0);
    amount.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{key} must be a positive number, not {given}"))
}

#[builtins]
impl clj_jit::rt {
    /// Starts a server that calls handler with each Ring request, to be answered through its :async-channel. The
    /// options are :max-line, :max-body, :max-ws, :queue-size, :client-timeout, :thread, :worker-name-prefix and
    /// :server-header, of which only the last may be nil.
    fn start_http_server(handler: Value, host: &str, port: i64, options: &Value) -> Result<Value> {
        let patience = positive(options, keyword!("client-timeout"))?.min(u32::MAX as usize);
        let limits = Limits {
            line: positive(options, keyword!("max-line"))?,
            body: positive(options, keyword!("max-body"))?,
            message: positive(options, keyword!("max-ws"))?,
            waiting: positive(options, keyword!("queue-size"))?,
            patience: Duration::from_millis(patience as u64),
        };
        let name = options.get(keyword!("server-header"))?.unwrap_or_default();
        let name = headers::from_pairs(&map::from_distinct(&mut ["server".into(), name])?)?.remove(SERVER);
        let prefix = options.get(keyword!("worker-name-prefix"))?.unwrap_or_default().to_str()?;
        let most_workers = positive(options, keyword!("thread"))?;
        let listener = bind(host, port)?;
        let port = listener.local_addr().map_err(clj_runtime::io::io_error)?.port();
        let new_lane = |index| Ok(Lane { runtime: network::lane(index)?, arrivals: Notify::new() });
        let service = Arc::new(Service {
            lanes: (0..network::lanes()).map(new_lane).collect::<Result<_>>()?,
            handler: Shared::new(handler),
            pool: Pool::start(prefix.as_str(), most_workers)?,
            limits,
            name,
            phase: watch::Sender::new(Phase::Running),
        });
        for (index, lane) in service.lanes.iter().enumerate() {
            lane.runtime.spawn(service.clone().call_workers(index));
        }
        let accepting = Mutex::new(Some(runtime()?.spawn(service.clone().accept(listener))));
        Ok(Ref::new(Server { service, port, accepting }).into())
    }

    /// Returns the port of server.
    fn http_server_port(server: &Value) -> Result<i32> {
        Ok(server.expect::<Server>(&classes::OBJECT)?.port.into())
    }

    /// Frees the port of server, and closes its idle connections. Returns false if that was done before.
    fn close_http_server(server: &Value) -> Result<bool> {
        let server = server.expect::<Server>(&classes::OBJECT)?;
        let Some(accepting) = lock(&server.accepting).take() else { return Ok(false) };
        server.service.phase.send_replace(Phase::Stopping);
        accepting.abort();
        wait(Deadline::NEVER, accepting).map(|_| true)
    }

    /// Gives the requests of a closed server millis to finish. Then drops their connections, and interrupts them.
    fn drain_http_server(server: &Value, millis: i64) -> Result<()> {
        server.expect::<Server>(&classes::OBJECT)?.service.stop(Deadline::after_millis(millis))
    }
}
