//! The manual's list of classes is made from the declarations.

mod common;

use std::path::Path;

use common::Sandbox;

const HEADING: &str = "| Package | Classes |\n| --- | --- |\n";

const LISTER: &str = r#"
(require '[clojure.string :as str])
(doseq [[package names] (into (sorted-map) (group-by first (map #(rest (re-matches #"(.*)\.(.*)" %)) (clj-jit.rt/host-classes))))]
  (println (str "| `" package "` | " (str/join " " (map #(str "`" (second %) "`") names)) " |")))
"#;

#[test]
fn the_manual_lists_every_class() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/classes.md");
    let manual = std::fs::read_to_string(&path).unwrap();
    let table = Sandbox::new().run(&["-e", LISTER]).stdout;
    let current = [manual.split(HEADING).next().unwrap(), HEADING, &table].concat();
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        std::fs::write(path, current).unwrap();
    } else {
        assert!(manual == current, "docs/classes.md is out of date: run this test with UPDATE_MANUAL=1");
    }
}
