//! The Java classes that are written in Rust, one crate for each package. A program that names this crate has
//! them all: the linker gathers their declarations, and no crate outside this folder names one of them.

use clj_java_clojure as _;
use clj_java_concurrent as _;
use clj_java_io as _;
use clj_java_lang as _;
use clj_java_math as _;
use clj_java_net as _;
use clj_java_time as _;
use clj_java_util as _;
