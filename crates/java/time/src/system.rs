//! The machine's clock and time zone.

use std::{env, fs};

use clj_runtime::builtins;

/// The name of a zone, from that name or from the path of its file.
fn zone_in(path: &str) -> String {
    let name = path.trim().trim_start_matches(':');
    let name = name.rsplit_once("zoneinfo/").map_or(name, |(_, name)| name);
    name.trim_start_matches("posix/").into()
}

#[builtins]
impl clj_jit::rt {
    /// The nanoseconds since 1970.
    fn epoch_nanos() -> i64 {
        jiff::Timestamp::now().as_nanosecond() as i64
    }

    /// What the machine calls its time zone, or nil. It needs no zone database.
    fn system_zone_name() -> Option<String> {
        let chosen = env::var("TZ").ok().filter(|name| !name.is_empty());
        let linked = || fs::read_link("/etc/localtime").ok()?.to_str().map(String::from);
        let noted = || fs::read_to_string("/etc/timezone").ok();
        chosen.or_else(linked).or_else(noted).as_deref().map(zone_in)
    }
}
