//! HTTP and WebSockets, for `babashka.http-client`, `org.httpkit.server` and `URLConnection`.
//!
//! A few threads, started at first use, serve every socket. They evaluate nothing: handlers and callbacks run in a
//! [`pool`], and a thread that evaluates waits for the network only in [`network::wait`].

mod body;
mod channel;
mod client;
mod headers;
mod network;
mod pipe;
mod pool;
mod request;
mod server;
mod socket;

use clj_runtime::classes::OBJECT;

clj_runtime::classes! {
    ASYNC_CHANNEL = "org.httpkit.server.AsyncChannel": OBJECT;
}

/// Throws an exception of the JDK's class with this name.
macro_rules! fail {
    ($class:literal, $message:expr) => {
        clj_runtime::error::throw_new(
            clj_runtime::Class::of(const { clj_runtime::class::entry_named($class) }),
            $message.into(),
        )
    };
}
use fail;
