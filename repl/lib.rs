//! Clojure inside a Rust program.
//!
//! ```
//! let greeting = clj_jit::run(|clojure| {
//!     clojure.register("host/shout", |_, args| match args {
//!         [text] => Ok(text.as_str()?.to_uppercase().into()),
//!         _ => Err(clj_jit::Error::new("shout takes one string")),
//!     })?;
//!     clojure.eval(r#"(defn greet [who] (str "Hello, " (host/shout who)))"#)?;
//!     Ok(clojure.call("user/greet", ["Rust".into()])?.as_str()?.to_owned())
//! })?;
//! assert_eq!(greeting, "Hello, RUST");
//! # Ok::<(), clj_jit::Error>(())
//! ```
//!
//! Clojure needs a large stack whose limit it knows, so [`run`] gives it a thread of its own. A [`Value`]
//! stays on that thread. Namespaces belong to the process, so every `run` sees the same ones.

mod embedding;

pub use embedding::{Clojure, Error, Result, Value, run, start};
