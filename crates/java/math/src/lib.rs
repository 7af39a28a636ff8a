//! `java.math`, and the big numbers of `clojure.lang`.

mod big_decimal;
mod big_integer;
mod roots;
