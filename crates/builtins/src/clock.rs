//! The clock behind `time`.

use std::sync::LazyLock;
use std::time::Instant;

use clj_runtime::builtins;

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// Returns the nanoseconds since some fixed moment.
    "nano-time" {
        fn() -> i64 {
            static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
            ORIGIN.elapsed().as_nanos() as i64
        }
    }
}
