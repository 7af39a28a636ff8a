//! The code cache: hits, staleness, and every way that its files can go wrong.

mod common;

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use common::{CLJ_JIT, Sandbox};

const PROGRAM: &str = "(defn triple [x] (* 3 x)) (println (triple 14))";

fn sandbox() -> Sandbox {
    Sandbox::new().file("s.clj", PROGRAM)
}

/// Runs `script`, checks what it prints, and gives the cache's hits and misses.
#[track_caller]
fn lookups(sandbox: &Sandbox, script: &str, expected: &str) -> (usize, usize) {
    let run = sandbox.run(&["--timings", script]);
    assert_eq!((run.status, run.stdout.as_str()), (Some(0), expected), "{run:?}");
    let mut counts = run.stderr.lines().last().unwrap().split(' ').filter_map(|word| word.parse().ok());
    (counts.next().unwrap(), counts.next().unwrap())
}

fn batches(sandbox: &Sandbox) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(sandbox.path("cache")).into_iter().flatten();
    files.filter(|file| file.file_type().is_file()).map(|file| file.into_path()).collect()
}

#[test]
fn a_second_run_compiles_nothing_and_an_edit_only_what_changed() {
    let sandbox = sandbox();
    assert_eq!(lookups(&sandbox, "s.clj", "42\n"), (0, 2));
    assert_eq!(lookups(&sandbox, "s.clj", "42\n"), (2, 0));
    sandbox.write("s.clj", format!("\n\n{}", PROGRAM.replace("* 3", "* 4")));
    assert_eq!(lookups(&sandbox, "s.clj", "56\n"), (1, 1));
    assert_eq!(fs::metadata(sandbox.path("cache")).unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn cached_code_takes_its_constants_and_lines_from_this_run() {
    let sandbox = Sandbox::new().file("s.clj", "(defn f [] (throw (Exception. \"old\"))) (f)");
    assert!(sandbox.run(&["s.clj"]).error().contains("old\n --> s.clj:1:"));
    sandbox.write("s.clj", "\n(defn f [] (throw (Exception. \"new\"))) (f)");
    let run = sandbox.run(&["--timings", "s.clj"]);
    assert!(
        run.error().contains("new\n --> s.clj:2:") && run.error().contains("2 hits, 0 misses"),
        "{run:?}"
    );
}

#[test]
fn an_impure_macro_never_runs_stale_code() {
    let source = "(defmacro m [x] (list (symbol (first *command-line-args*)) x 2)) (defn f [x] (m x)) (println (f 10))";
    let sandbox = Sandbox::new().file("s.clj", source);
    for (operator, expected) in [("+", "12\n"), ("-", "8\n"), ("quot", "5\n"), ("+", "12\n")] {
        assert_eq!(sandbox.run(&["s.clj", operator]).output(), expected);
    }
}

#[test]
fn gensyms_do_not_disturb_the_key() {
    let source = "(dotimes [_ (count *command-line-args*)] (gensym)) (println (for [[a] [[1]]] (or a 2)))";
    let sandbox = Sandbox::new().file("s.clj", source);
    sandbox.run(&["s.clj", "a", "b"]).output();
    assert_eq!(lookups(&sandbox, "s.clj", "(1)\n").1, 0);
}

#[test]
fn a_damaged_truncated_or_foreign_batch_is_replaced_silently() {
    let other = Sandbox::new().file("s.clj", PROGRAM);
    other.run(&["s.clj"]).output();
    let foreign = fs::read(&batches(&other)[0]).unwrap();
    type Fault<'a> = &'a dyn Fn(&mut Vec<u8>);
    let faults: [Fault; 5] = [
        &|bytes| *bytes.iter_mut().nth_back(40).unwrap() ^= 1,
        &|bytes| bytes.truncate(bytes.len() / 2),
        &|bytes| bytes.clear(),
        &|bytes| *bytes = b"written by something else entirely".to_vec(),
        &|bytes| bytes.clone_from(&foreign),
    ];
    let sandbox = sandbox();
    sandbox.run(&["s.clj"]).output();
    let [batch] = &batches(&sandbox)[..] else { panic!("one file has one batch") };
    for fault in faults {
        let mut bytes = fs::read(batch).unwrap();
        fault(&mut bytes);
        fs::write(batch, bytes).unwrap();
        assert_eq!(lookups(&sandbox, "s.clj", "42\n"), (0, 2));
        assert_eq!(lookups(&sandbox, "s.clj", "42\n"), (2, 0));
    }
}

#[test]
fn a_folder_that_others_can_write_to_is_not_used() {
    let sandbox = sandbox();
    sandbox.run(&["s.clj"]).output();
    let target_folder = batches(&sandbox)[0].parent().unwrap().to_owned();
    for folder in [sandbox.path("cache"), target_folder] {
        for mode in [0o770, 0o707] {
            fs::set_permissions(&folder, Permissions::from_mode(mode)).unwrap();
            assert_eq!(lookups(&sandbox, "s.clj", "42\n"), (0, 2));
        }
        fs::set_permissions(&folder, Permissions::from_mode(0o700)).unwrap();
    }
    assert_eq!(lookups(&sandbox, "s.clj", "42\n"), (2, 0));
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_speed() {
    let blocked = sandbox().file("cache", "a file where the folder should be");
    assert_eq!(blocked.run(&["s.clj"]).output(), "42\n");

    // A limit of zero on file sizes fails every write as a full disk does, even for root.
    let full = sandbox();
    let limited = ["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" s.clj", CLJ_JIT];
    let output = full.command("sh", &limited).output().unwrap();
    assert_eq!(
        (output.status.code(), &output.stdout[..], &output.stderr[..]),
        (Some(0), &b"42\n"[..], &b""[..])
    );
    assert_eq!(batches(&full), Vec::<PathBuf>::new());
}

#[test]
fn no_cache_leaves_it_alone() {
    let sandbox = sandbox();
    assert_eq!(sandbox.run(&["--no-cache", "s.clj"]).output(), "42\n");
    assert!(!sandbox.path("cache").exists());
}

#[test]
fn many_processes_share_it() {
    let sandbox = sandbox();
    let spawn = |_| sandbox.command(CLJ_JIT, &["s.clj"]).stdout(Stdio::piped()).spawn().unwrap();
    for child in (0..16).map(spawn).collect::<Vec<_>>() {
        assert_eq!(child.wait_with_output().unwrap().stdout, b"42\n");
    }
    assert_eq!(batches(&sandbox).len(), 1);
    assert_eq!(lookups(&sandbox, "s.clj", "42\n"), (2, 0));
}

#[test]
fn the_oldest_batches_go_when_it_is_too_large() {
    let sandbox = sandbox().file("t.clj", PROGRAM);
    sandbox.run(&["s.clj"]).output();
    let folder = batches(&sandbox)[0].parent().unwrap().to_owned();
    for (name, age) in [("older", 200), ("old", 100)] {
        let file = File::create(folder.join(name)).unwrap();
        file.set_len(100 << 20).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
    }
    sandbox.run(&["t.clj"]).output();
    assert!(folder.join("old").exists() && !folder.join("older").exists());
    assert_eq!(lookups(&sandbox, "s.clj", "42\n"), (2, 0));
}
