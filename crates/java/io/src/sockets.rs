//! The primitives of TCP sockets. An address is the text of an IP address. No socket blocks: [`Descriptor`] waits.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Shutdown, SocketAddr, ToSocketAddrs};
use std::os::fd::OwnedFd;

use clj_runtime::error::throw_new;
use clj_runtime::io::describe;
use clj_runtime::{Class, Ref, Result, Thrown, Value, array, builtins, number, throw, vector};
use rustix::event::PollFlags;
use socket2::{Domain, SockAddr, SockRef, Socket, Type};

use super::descriptor::Descriptor;
use super::{BIND_EXCEPTION, CONNECT_EXCEPTION, SOCKET_EXCEPTION};

fn failure(class: &'static Class) -> impl Fn(io::Error) -> Thrown {
    move |error| throw_new(class, describe(&error).into())
}

fn endpoint(address: &str, port: i32) -> Result<SockAddr> {
    let parts = address.parse().ok().zip(u16::try_from(port).ok());
    let endpoint = parts.map(|(address, port)| SocketAddr::new(address, port).into());
    endpoint.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Invalid address: {address}:{port}"))
}

fn octets(address: IpAddr) -> Value {
    match address.to_canonical() {
        IpAddr::V4(address) => array::from_bytes(&address.octets()),
        IpAddr::V6(address) => array::from_bytes(&address.octets()),
    }
}

fn adopt(socket: Socket) -> io::Result<Ref<Descriptor>> {
    socket.set_nonblocking(true).map(|()| Descriptor::new(File::from(OwnedFd::from(socket)), true))
}

/// Succeeds once a connection that was begun has been made.
fn check_connected(socket: &SockRef) -> io::Result<io::Result<()>> {
    match socket.take_error()? {
        Some(refusal) => Ok(Err(refusal)),
        None => socket.peer_addr().map(|_| Ok(())).map_err(|_| ErrorKind::WouldBlock.into()),
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns the bytes of each address that the name or the text of an address host stands for.
    fn host_addresses(host: &str) -> Value {
        let addresses = clj_runtime::heap::resting(|| (host, 0).to_socket_addrs());
        let mut found = Vec::from_iter(addresses.into_iter().flatten().map(|found| found.ip()));
        found.sort_by_key(IpAddr::is_ipv6);
        vector::from_iter(found.into_iter().map(octets))
    }

    /// Returns this machine's name.
    fn host_name() -> String {
        rustix::system::uname().nodename().to_string_lossy().into()
    }

    /// Returns a socket that can reach, or be bound to, addresses of the same family as address.
    fn new_socket(address: &str) -> Result<Ref<Descriptor>> {
        let domain = if address.contains(':') { Domain::IPV6 } else { Domain::IPV4 };
        Socket::new(domain, Type::STREAM, None).and_then(adopt).map_err(failure(&SOCKET_EXCEPTION))
    }

    /// Gives socket its own address and port.
    fn bind_socket(socket: &Value, address: &str, port: i32) -> Result<()> {
        SockRef::from(&*Descriptor::of(socket)?.file()?)
            .bind(&endpoint(address, port)?)
            .map_err(failure(&BIND_EXCEPTION))
    }

    /// Has socket take connections, of which backlog may wait.
    fn listen(socket: &Value, backlog: i32) -> Result<()> {
        Descriptor::of(socket)?.using(|socket| SockRef::from(socket).listen(backlog))
    }

    /// Returns the socket of the next connection, waiting for at most millis unless those are zero.
    fn accept(socket: &Value, millis: i32) -> Result<Ref<Descriptor>> {
        Descriptor::of(socket)?
            .when(PollFlags::IN, ("Accept", millis), |socket| adopt(SockRef::from(socket).accept()?.0))
    }

    /// Connects socket, waiting for at most millis unless those are zero.
    fn connect(socket: &Value, address: &str, port: i32, millis: i32) -> Result<()> {
        let socket = Descriptor::of(socket)?;
        let outcome = match SockRef::from(&*socket.file()?).connect(&endpoint(address, port)?) {
            Err(error) if error.raw_os_error() == Some(rustix::io::Errno::INPROGRESS.raw_os_error()) => {
                socket.when(PollFlags::OUT, ("Connect", millis), |socket| {
                    check_connected(&SockRef::from(socket))
                })?
            }
            outcome => outcome,
        };
        outcome.map_err(failure(&CONNECT_EXCEPTION))
    }

    /// Returns the bytes of the address, and the port, of this end of socket or of the other.
    fn socket_end(socket: &Value, is_local: bool) -> Result<Option<Value>> {
        let end = |socket: &File| {
            if is_local { SockRef::from(socket).local_addr() } else { SockRef::from(socket).peer_addr() }
        };
        let end = Descriptor::of(socket)?.using(end)?.as_socket();
        Ok(end.map(|end| vector::from_iter([octets(end.ip()), i64::from(end.port()).into()])))
    }

    /// Ends what socket reads, or else what it writes.
    fn shut_down_socket(socket: &Value, is_input: bool) -> Result<()> {
        let half = if is_input { Shutdown::Read } else { Shutdown::Write };
        Descriptor::of(socket)?.using(|socket| SockRef::from(socket).shutdown(half))
    }

    /// Sets the option of socket that the keyword names.
    fn set_socket_option(socket: &Value, option: &Value, value: &Value) -> Result<()> {
        let amount = if number::is_number(value) { number::to_int(value)? } else { 0 };
        Descriptor::of(socket)?.using(|socket| {
            let socket = SockRef::from(socket);
            match &*option.to_string() {
                ":no-delay" => socket.set_tcp_nodelay(value.is_truthy()),
                ":keep-alive" => socket.set_keepalive(value.is_truthy()),
                ":reuse-address" => socket.set_reuse_address(value.is_truthy()),
                ":receive-buffer" => socket.set_recv_buffer_size(amount as usize),
                ":send-buffer" => socket.set_send_buffer_size(amount as usize),
                ":linger" => {
                    socket.set_linger(u64::try_from(amount).ok().map(std::time::Duration::from_secs))
                }
                _ => Err(ErrorKind::Unsupported.into()),
            }
        })
    }
}
