//! Input as people really save it, and output that cannot always be written.

mod common;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use common::{CLJ_JIT, Sandbox};

const CLEAN: &str =
    "#!/bin/clj-jit\n; note\n(def größe \"a\né😀\")\n(prn größe (count größe) (:line (meta '(x))))\n:end\n";
const PRINTED: &str = "\"a\\né😀\" 5 5\n";

fn ways_of_saving() -> [String; 7] {
    let windows = CLEAN.replace('\n', "\r\n");
    [
        CLEAN.into(),
        format!("\u{feff}{CLEAN}"),
        format!("\u{feff}{windows}"),
        windows,
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(' ', "\t"),
        CLEAN.trim_end().into(),
    ]
}

#[test]
fn marks_line_ends_and_tabs_change_nothing() {
    for source in ways_of_saving() {
        let sandbox = Sandbox::new().file("s.clj", &source).input(source.clone());
        assert_eq!(sandbox.run(&["s.clj"]).output(), PRINTED, "{source:?}");
        assert_eq!(sandbox.run(&["-"]).output(), PRINTED, "{source:?}");
        assert_eq!(
            sandbox.run(&["-cp", ".", "-e", "(do (load \"/s\") nil)"]).output(),
            PRINTED,
            "{source:?}"
        );
        assert_eq!(sandbox.run(&[]).output(), format!("#'user/größe\n{PRINTED}nil\n:end\n"), "{source:?}");
    }
}

#[test]
fn an_empty_source_does_nothing() {
    for source in ["", "\u{feff}", "\r\n", "; note"] {
        let sandbox = Sandbox::new().file("s.clj", source).input(source);
        for arguments in [&["s.clj"][..], &["-"], &[]] {
            assert_eq!(sandbox.run(arguments).output(), "", "{source:?}");
        }
    }
}

#[test]
fn names_may_have_spaces_and_any_letters_in_the_c_locale() {
    let sandbox = Sandbox::new()
        .env("LC_ALL", "C")
        .file(
            "my src/größe/日本.clj",
            "(ns größe.日本) (defn -main [path] (spit path \"é\") (prn path (slurp path)))",
        )
        .file("my src/é s.clj", CLEAN);
    assert_eq!(sandbox.run(&["my src/é s.clj"]).output(), PRINTED);
    assert_eq!(sandbox.run(&["-cp", "my src", "-m", "größe.日本", "ü x"]).output(), "\"ü x\" \"é\"\n");
    assert_eq!(std::fs::read_to_string(sandbox.path("ü x")).unwrap(), "é");
}

#[test]
fn piped_source_that_is_not_utf8_is_refused_form_by_form() {
    let sandbox = Sandbox::new().input(*b"1\n(println \"caf\xe9\")\n2 ; \xe9\n3");
    let run = sandbox.run(&[]);
    assert_eq!(run.stdout, "1\n2\n3\n");
    for place in ["line 2, column 14", "line 3, column 5"] {
        assert!(run.error().contains(&format!("Standard input is not UTF-8 text, from {place}")), "{run:?}");
    }
    assert!(sandbox.run(&["-"]).error().contains("not UTF-8 text, from line 2, column 14"));
    assert_eq!(Sandbox::new().input("(count \"\u{fffd}\")").run(&[]).output(), "1\n");
}

#[test]
fn utf16_is_not_guessed() {
    let source: Vec<u8> = "\u{feff}(prn 1)\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sandbox = Sandbox::new().file("s.clj", &source).input(source);
    for arguments in [&["s.clj"][..], &["-cp", ".", "-e", "(require 's)"], &[]] {
        let run = sandbox.run(arguments);
        assert!(run.error().contains("is not UTF-8 text, from line 1, column 1"), "{run:?}");
    }
}

#[test]
fn a_stray_delimiter_on_a_pipe_is_reported_and_the_next_form_runs() {
    let run = Sandbox::new().input("(inc 1)) (inc 2)\n]\n(inc 3)").run(&[]);
    assert_eq!(run.stdout, "2\n3\n4\n");
    assert_eq!(run.error().matches("Unmatched delimiter").count(), 2, "{run:?}");
}

#[test]
fn a_piped_form_that_cannot_be_read_is_all_that_is_skipped() {
    let run = Sandbox::new().input("(do 1x\n(prn :inner)) 1\n(let [a (inc 1] (prn :inner))\n2").run(&[]);
    assert_eq!(run.stdout, "1\n2\n");
    assert!(run.error().contains("Invalid number: 1x") && run.error().contains("Unmatched delimiter: ]"));
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_the_cause() {
    let sandbox = Sandbox::new().file("latin1.clj", b"(println \"caf\xe9\")");
    assert!(sandbox.run(&["absent.clj"]).error().contains("absent.clj (No such file or directory)"));
    let run = sandbox.run(&["latin1.clj"]);
    assert!(run.error().contains("latin1.clj is not UTF-8 text, from line 1, column 14"), "{run:?}");
}

#[test]
fn a_busy_program_still_shows_what_it_has_printed() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(CLJ_JIT, &["-e", "(run! println (range 100)) (loop [] (recur))"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let last = BufReader::new(child.stdout.take().unwrap()).lines().nth(99);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(last.unwrap().unwrap(), "99");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(CLJ_JIT, &["-e", "(run! println (range))"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "0");
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    for program in [
        "(println 1)",
        "(print 1)",
        "(print 1) (System/exit 0)",
        "(print 1) (Thread/sleep 1) (read-line)",
        "(run! println (range))",
        "(spit \"/dev/full\" 1)",
    ] {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(CLJ_JIT, &["-e", program]);
        let output = command.stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{program}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("No space left on device"), "{program}");
    }
}

#[test]
fn output_is_flushed_on_every_way_out() {
    let expected = (0..100).map(|n| format!("{n}\n")).collect::<String>() + "last";
    for (ending, status) in [
        ("nil", 0),
        ("(System/exit 3)", 3),
        ("(.exit (Runtime/getRuntime) 4)", 4),
        ("@(future (System/exit 5))", 5),
        ("(/ 1 0)", 1),
        ("((fn down [] (inc (down))))", 1),
        (")", 1),
    ] {
        let run = Sandbox::new().run(&["-e", &format!("(run! println (range 100)) (print 'last) {ending}")]);
        assert_eq!((run.status, &run.stdout), (Some(status), &expected), "{ending}");
    }
}

#[test]
fn edn_never_evaluates() {
    let script = r##"
        (defrecord R [a])
        (doseq [text ["#=(println 1)" "#java.io.File[\"a\"]" "#user.R{:a 1}" "#(println 1)" "`a" "@a" "#'a" "#\"a\""]]
          (print (try (binding [*read-eval* true] (clojure.edn/read-string text)) (catch RuntimeException _ '-))))
        (prn (clojure.edn/read-string "(println 1)"))"##;
    assert_eq!(Sandbox::new().file("s.clj", script).run(&["s.clj"]).output(), "--------(println 1)\n");
}

#[test]
fn sh_passes_arguments_without_a_shell() {
    let script = r#"
        (require 'clojure.java.shell)
        (print (:out (clojure.java.shell/sh "printf" "[%s]" "a b" "$HOME" "*" "; echo" "`echo`" "'\"" "")))"#;
    let run = Sandbox::new().file("s.clj", script).run(&["s.clj"]);
    assert_eq!(run.output(), "[a b][$HOME][*][; echo][`echo`]['\"][]");
}

#[test]
fn standard_input_is_ready_while_it_has_lines() {
    let script =
        "(prn (.available System/in)) (while (.ready *in*) (prn (read-line) (.available System/in)))";
    let run = Sandbox::new().input("one\ntwo\n").run(&["-e", script]);
    assert_eq!(run.output(), "8\n\"one\" 4\n\"two\" 0\n");
}

#[test]
fn a_resource_cannot_climb_out_of_the_class_path() {
    let script = r#"
        (require '[clojure.java.io :as io])
        (def loader (clojure.lang.RT/baseLoader))
        (doseq [name ["public/../inside" "../src/inside" "link" "public/../link" "public/../../outside" "../outside"
                      (str "/" (.getAbsolutePath (io/file "outside")))]
                :let [file (str name ".clj")]]
          (prn (some? (io/resource file)) (some? (.getResource loader file)) (some? (.getResourceAsStream loader file))
               (try (load (str "/" name)) true (catch java.io.FileNotFoundException _ false))))"#;
    let sandbox = Sandbox::new()
        .file("s.clj", script)
        .file("outside.clj", "")
        .file("src/inside.clj", "")
        .file("src/public/page", "");
    std::os::unix::fs::symlink("../outside.clj", sandbox.path("src/link.clj")).unwrap();
    let expected = "true true true true\n".repeat(3) + &"false false false false\n".repeat(4);
    assert_eq!(sandbox.run(&["-cp", "src", "s.clj"]).output(), expected);
}

#[test]
fn a_move_to_another_device_keeps_what_it_moves_and_is_not_atomic() {
    let script = r#"
        (import '(java.io File) '(java.nio.file CopyOption Files StandardCopyOption))
        (defn away [name] (File. (first *command-line-args*) name))
        (defn move [name & options]
          (try (Files/move (.toPath (File. name)) (.toPath (away name)) (into-array CopyOption options))
               :moved
               (catch java.io.IOException e (.getSimpleName (class e)))))
        (.setLastModified (File. "file") 1000000)
        (prn (move "file" StandardCopyOption/ATOMIC_MOVE) (move "full") (seq (.list (away ""))))
        (prn (move "link") (Files/isSymbolicLink (.toPath (away "link"))))
        (prn (move "file") (slurp (away "file")) (.lastModified (away "file")) (.exists (File. "file")))"#;
    let sandbox = Sandbox::new().file("s.clj", script).file("file", "text").file("full/file", "");
    std::os::unix::fs::symlink("file", sandbox.path("link")).unwrap();
    let device = |path: &std::path::Path| std::os::unix::fs::MetadataExt::dev(&path.metadata().unwrap());
    let away = ["/dev/shm", env!("CARGO_TARGET_TMPDIR")]
        .into_iter()
        .filter_map(|folder| tempfile::tempdir_in(folder).ok())
        .find(|folder| device(folder.path()) != device(&sandbox.path("file")))
        .expect("this test needs a second file system, such as /dev/shm");
    assert_eq!(
        sandbox.run(&["s.clj", away.path().to_str().unwrap()]).output(),
        "\"AtomicMoveNotSupportedException\" \"DirectoryNotEmptyException\" nil\n:moved true\n:moved \"text\" 1000000 false\n"
    );
}

#[test]
fn closing_does_not_wait_for_a_thread_that_is_blocked_reading() {
    let script = r#"
        (doseq [wrap [identity clojure.java.io/reader]]
          (let [child  (.start (ProcessBuilder. ["cat"]))
                source (wrap (.getInputStream child))
                reader (future (try (.read source) (catch java.io.IOException _ -1)))]
            (Thread/sleep 50)
            (.close source)
            (prn :closed)
            (.close (.getOutputStream child))
            (prn @reader)))"#;
    let script = format!("(require 'clojure.java.io) {script}");
    assert_eq!(Sandbox::new().run(&["-e", &script]).output(), ":closed\n-1\n:closed\n-1\n");
}
