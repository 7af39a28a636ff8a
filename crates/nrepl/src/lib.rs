//! An nREPL server. It alone knows bencode and the protocol's operations.
//!
//! One thread reads each connection and answers what needs no evaluation. Each session has a thread
//! of its own, which holds its bindings and evaluates its requests in order.

pub mod bencode;
mod connection;
mod evaluation;
mod lookup;
mod operations;
mod printing;
mod session;
mod tools;

use std::net::{SocketAddr, TcpListener};
use std::sync::OnceLock;

use clj_runtime::{Result, context, heap, io, process, throw};

/// The file by which editors find a server that runs in their project.
const PORT_FILE: &str = ".nrepl-port";

static PORT: OnceLock<String> = OnceLock::new();

/// Leaves the file alone if another server has written it since.
fn remove_port_file() {
    if std::fs::read_to_string(PORT_FILE).ok().as_ref() == PORT.get() {
        let _already_gone = std::fs::remove_file(PORT_FILE);
    }
}

/// Serves at `address` until the process is told to end. The engine must be started.
pub fn serve(address: SocketAddr) -> Result<()> {
    let failure = |error: &dyn std::error::Error| throw!(IO_EXCEPTION, "Cannot serve at {address}: {error}");
    let listener = TcpListener::bind(address).map_err(|error| failure(&error))?;
    let address = listener.local_addr().map_err(|error| failure(&error))?;
    clj_engine::session::provide_tools()?;
    // Editors call them without requiring them.
    ["clojure.stacktrace", "clojure.test"].into_iter().try_for_each(clj_engine::session::require_lib)?;
    process::before_exit(remove_port_file);
    if let Err(error) = std::fs::write(PORT_FILE, PORT.get_or_init(|| address.port().to_string())) {
        io::write_err(&format!("Cannot write {PORT_FILE}: {error}\n"))?;
    }
    // Editors wait for a line of just this form.
    io::write_out(&format!(
        "nREPL server started on port {} on host {} - nrepl://{address}\n",
        address.port(),
        address.ip()
    ))?;
    io::flush_standard_streams();
    for (stream, _) in std::iter::repeat_with(|| heap::resting(|| listener.accept())).flatten() {
        // Without a thread the connection closes, which tells its client.
        let _detached = context::spawn(|| connection::serve(stream));
    }
    Ok(())
}
