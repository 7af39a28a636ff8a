//! A Rust program whose pricing rule is Clojure. Run it with: cargo run --release --example embed

use clj_jit::{Error, Result};

const RULES: &str = "
    (defn total [basket]
      (let [sum (reduce + (map shop/price basket))]
        (if (> (count basket) 2) (* 0.5 sum) sum)))";

fn main() -> Result<()> {
    let total = clj_jit::run(|clojure| {
        clojure.register("shop/price", |_, args| match args {
            [item] if item.as_str()? == "pear" => Ok(3.into()),
            [_] => Ok(2.into()),
            _ => Err(Error::new("price takes one item")),
        })?;
        clojure.eval(RULES)?;
        let basket = ["pear", "fig", "plum"].into_iter().collect();
        clojure.call("user/total", [basket])?.to_f64()
    })?;
    assert_eq!(total, 3.5);
    println!("The total is {total}");
    Ok(())
}
