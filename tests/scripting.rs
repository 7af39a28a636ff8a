//! What the scripting libraries promise beyond the originals: files as people save them, places in errors, and limits.

mod common;

use common::Sandbox;

const PRELUDE: &str = r#"
    (require '[babashka.fs :as fs] '[babashka.process :as p] '[cheshire.core :as json] '[clj-yaml.core :as yaml]
             '[clojure.data.csv :as csv] '[clojure.java.io :as io] '[clojure.string :as str])
    (defmacro failure [form] `(println (try ~form "no failure" (catch Exception e# (ex-message e#)))))
    (defn times [n text] (str/join (repeat n text)))"#;

fn run_with(options: &[&str], script: &str) -> String {
    let sandbox = Sandbox::new().file("s.clj", format!("{PRELUDE}\n{script}"));
    sandbox.run(&[options, &["s.clj"]].concat()).output().into()
}

fn check(script: &str, expected: &[&str]) {
    assert_eq!(run_with(&[], script).lines().collect::<Vec<_>>(), expected);
}

#[test]
fn a_byte_order_mark_crlf_and_no_final_newline_change_no_data() {
    let script = r#"
        (doseq [[parse clean] [[json/parse-stream-strict "{\"a\":\n [1]}\n"] [json/parse-stream "[1,\n2]\n"]
                               [json/parsed-seq "1\n{}\n"] [csv/read-csv "\"a\",b\n\n1,\"2\"\n"]
                               [yaml/parse-stream "a:\n  - 1\nb: |-\n  x\n  y\n"]]]
          (prn (set (for [mark ["" "\uFEFF"] ending ["\n" "\r\n"] trim [identity str/trim-newline]]
                      (do (spit "f" (str mark (trim (str/replace clean "\n" ending))))
                          (parse (io/reader "f")))))))"#;
    let rows = r#"#{(["a" "b"] [""] ["1" "2"])}"#;
    check(script, &[r#"#{{"a" [1]}}"#, "#{(1 2)}", "#{(1 {})}", rows, r#"#{{:a (1), :b "x\ny"}}"#]);
}

#[test]
fn a_parse_error_gives_its_line_and_column_however_far_in() {
    let script = r#"
        (defn from-file [text] (spit "f" text) (io/reader "f"))
        (failure (dorun (json/parse-stream (from-file (str "[" (times 50000 "\"é\",\r\n") "\"é\" x]")))))
        (failure (dorun (json/parsed-seq (from-file (str (times 50000 "[\"é\"]\n") (times 50 "\"🚀\" ") "x")))))
        (failure (json/parse-string "{\"a\": [1,\n"))
        (failure (dorun (csv/read-csv (from-file (str (times 50000 "é,b\r\n") "é,\"b\"c")))))
        (failure (dorun (csv/read-csv "a\nb,\"c\nd")))
        (failure (yaml/parse-stream (from-file (str (times 50000 "- é\r\n") "- é: b: c"))))
        (failure (yaml/parse-string "a: 1\nb: 2\na: 3" :allow-duplicate-keys false))"#;
    check(
        script,
        &[
            "Invalid JSON: expected `,` or `]` at line 50001, column 5",
            "Invalid JSON: expected value at line 50001, column 251",
            "Invalid JSON: unexpected end of input at line 2, column 1",
            "CSV error (unexpected character: c) at line 50001, column 6",
            "CSV error (unexpected end of file) in the quotes that open at line 2, column 3",
            "Invalid YAML: mapping values are not allowed in this context at line 50001, column 7",
            "found duplicate key a at line 3, column 1",
        ],
    );
}

#[test]
fn json_has_limits_on_nesting_and_digits() {
    let script = r#"
        (def deepest (str (times 1000 "[") (times 1000 "]")))
        (println (= deepest (json/generate-string (json/parse-string-strict deepest))))
        (failure (json/parse-string-strict (str "[" deepest "]")))
        (failure (json/generate-string [(json/parse-string-strict deepest)]))
        (println (count (str (json/parse-string (times 4300 "7")))))
        (failure (json/parse-string (times 4301 "7")))"#;
    check(
        script,
        &[
            "true",
            "Invalid JSON: nested more than 1000 deep at line 1, column 1001",
            "Cannot write JSON that is nested more than 1000 deep",
            "4300",
            "Invalid JSON: a number has more than 4300 digits at line 1, column 4302",
        ],
    );
}

#[test]
fn yaml_has_limits_on_nesting_aliases_and_size() {
    let script = r#"
        (defn nested [n] (str (times n "[") (times n "]")))
        (failure (yaml/parse-string (nested 50)))
        (failure (yaml/parse-string (nested 51)))
        (failure (yaml/parse-string (nested 51) :nesting-depth-limit 51))
        (failure (yaml/generate-string (nth (iterate vector 1) 1001)))
        (failure (yaml/parse-string (apply str "- &a0 [x]\n" (for [n (range 24)] (format "- &a%d [*a%d, *a%d]\n" (inc n) n n)))))
        (failure (yaml/parse-string "&a [*a]"))
        (failure (yaml/parse-string "a: 123456789" :code-point-limit 10))
        (println (count (yaml/parse-string (times 30000 "--- 1\n") :code-point-limit 10 :load-all true)))"#;
    check(
        script,
        &[
            "no failure",
            "Nesting Depth exceeded max 50 (:nesting-depth-limit) at line 1, column 51",
            "no failure",
            "Cannot write YAML that is nested more than 1000 deep",
            "YAML aliases expand to more than 5000000 nodes and characters at line 21, column 9",
            "Recursive YAML is not supported: an alias is inside what it stands for at line 1, column 5",
            "The incoming YAML document exceeds the limit: 10 code points (:code-point-limit) at line 1, column 13",
            "30000",
        ],
    );
}

#[test]
fn no_yaml_tag_makes_an_object() {
    let script = r#"
        (failure (yaml/parse-string "!!java.io.File x"))
        (failure (yaml/parse-string "!!java.io.File x" :unsafe true))
        (prn (yaml/parse-string "!!java.io.File x" :unknown-tag-fn identity))"#;
    check(
        script,
        &[
            "Global tag is not allowed: tag:yaml.org,2002:java.io.File at line 1, column 1",
            "No YAML tag makes an object here, even with :unsafe. Use :unknown-tag-fn",
            r#"{:tag "tag:yaml.org,2002:java.io.File", :value "x"}"#,
        ],
    );
}

#[test]
fn unzip_stays_in_its_folder() {
    let script = r#"
        (run! fs/create-dirs ["in" "beside"])
        (fs/create-sym-link "in/link" "../beside")
        (fs/create-sym-link "in/dangling" "../beside/new")
        (doseq [entry ["../beside/f" "a/../../beside/f" (str (fs/absolutize "beside/f")) "link/f" "link/d/" "dangling"
                       "../in2/f" "." "a/../fine"]]
          (with-open [zip (java.util.zip.ZipOutputStream. (io/output-stream "z.zip"))]
            (.putNextEntry zip (java.util.zip.ZipEntry. entry)))
          (print (try (fs/unzip "z.zip" "in" {:replace-existing true}) "ok " (catch java.util.zip.ZipException _ "no "))))
        (prn (fs/list-dir "beside") (fs/exists? "in2") (fs/exists? "in/fine"))"#;
    check(script, &["no no no no no no no no ok [] false true"]);
}

#[test]
fn inputs_larger_than_the_heap_stream() {
    let script = r#"
        (def padding (times 1000 "x"))
        (defn items [] (map (fn [n] [n padding]) (range 50000)))
        (defn round-trip [write read]
          (with-open [w (io/writer "f")] (write w))
          (with-open [r (io/reader "f")] (println (count (read r)))))
        (round-trip #(json/generate-stream (items) %) json/parse-stream)
        (round-trip #(doseq [item (items)] (json/generate-stream item %)) json/parsed-seq)
        (round-trip #(csv/write-csv % (items)) csv/read-csv)
        (round-trip #(doseq [[n] (items)] (.write % (str "--- [" n ", " padding "]\n"))) #(yaml/parse-stream % :load-all true))
        (fs/zip "f.zip" "f")
        (fs/unzip "f.zip" "out")
        (fs/gunzip (fs/gzip "out/f") "again")
        (println (= (fs/size "f") (fs/size "again/f")))"#;
    assert_eq!(run_with(&["--max-heap", "20MB"], script), "50000\n".repeat(4) + "true\n");
}

#[test]
fn exec_replaces_the_process() {
    let script = r#"
        (failure (p/exec "./absent"))
        (print "before ")
        (p/exec {:arg0 "named" :extra-env {:OWN (.pid (java.lang.ProcessHandle/current))}} "sh -c" "echo $0 $(($$ - OWN))")
        (println "after")"#;
    check(script, &["Cannot resolve program: ./absent", "before named 0"]);
}

#[test]
fn what_is_not_supported_says_so() {
    let script = r#"
        (failure (json/generate-smile {}))
        (failure (cheshire.factory/make-json-factory {:allow-comments true}))
        (failure (csv/read-csv "a" :separator \§))
        (failure (yaml/generate-string [(Object.)]))
        (failure (p/sh {:out :strnig} "true"))"#;
    check(
        script,
        &[
            "The built-in cheshire has only JSON, and no SMILE",
            "The built-in cheshire does not support :allow-comments",
            "A CSV separator and quote must be two ASCII characters that end no line, not 167 and 34",
            "Cannot write an instance of java.lang.Object as YAML",
            ":out cannot be :strnig",
        ],
    );
}

#[test]
fn yaml_with_indented_dashes_reads_back_the_same() {
    let script = r#"
        (def data {:a [" lead\nb\n" ["- x\n\n  y" {:b [[1] " c\nd"]}]] :e "f\n"})
        (prn (set (for [indent [2 4] dashes (range indent) added? [false true]
                        :let [options {:flow-style :block :indent indent :indicator-indent dashes :indent-with-indicator added?}]]
                    (= data (yaml/parse-string (yaml/generate-string data :dumper-options options))))))"#;
    check(script, &["#{true}"]);
}

#[test]
fn a_glob_that_follows_links_stops_at_a_loop() {
    let script = r#"
        (fs/create-dirs "a/b")
        (spit "a/b/f" "")
        (fs/create-sym-link "a/b/up" "..")
        (prn (sort (map str (fs/glob "a" "**" {:follow-links true}))))"#;
    check(script, &[r#"("a/b" "a/b/f")"#]);
}

#[test]
fn a_real_path_may_keep_its_links() {
    let script = r#"
        (fs/create-dirs "a/b")
        (fs/create-sym-link "l" "a/b")
        (prn (for [path ["./l/." "l/.." "a/b/.."]]
               (subs (str (fs/real-path path {:nofollow-links true})) (count (str (fs/real-path "."))))))
        (prn (try (fs/real-path "absent/.." {:nofollow-links true}) (catch java.nio.file.NoSuchFileException _ :absent)))"#;
    check(script, &[r#"("/l" "/l/.." "/a")"#, ":absent"]);
}
