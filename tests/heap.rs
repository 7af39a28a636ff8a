//! Under the checking allocator, repeating a workload leaves the number of live objects flat.

mod common;

use common::Sandbox;

/// Rounds that fill caches and link code, then rounds that must add nothing.
const HARNESS: &str = "
    (defn growth [] (let [before (clj-jit.rt/live-objects)] (dotimes [i 64] (workload i)) (- (clj-jit.rt/live-objects) before)))
    (growth)
    (print (growth))";

fn growth(workload: &str) -> i64 {
    let script = format!("(defn workload [i] {workload}) {HARNESS}");
    Sandbox::new()
        .env("CLJ_JIT_CHECK_HEAP", "1")
        .file("s.clj", script)
        .run(&["s.clj"])
        .output()
        .parse()
        .unwrap()
}

#[test]
fn the_count_sees_what_is_kept() {
    assert!(growth("(defonce kept (atom ())) (swap! kept conj [i])") >= 64);
}

#[test]
fn collections_and_seqs_are_freed() {
    let workload = "(let [m (into {} (map (fn [k] [(str k) #{k [k]}])) (range 100))]
                      (->> (vals (dissoc m \"3\")) (mapcat seq) (partition 2) (group-by count) pr-str))";
    assert_eq!(growth(workload), 0);
}

#[test]
fn closures_and_boxed_numbers_are_freed() {
    let workload = "(letfn [(ping [n] (if (pos? n) #(pong (dec n)) [i])) (pong [n] #(ping n))] (trampoline ping 9))
                    ((fn self [n] (when (pos? n) (self (dec n)))) 3)
                    (apply (fn [a b c d e f g h & more] [a h more]) (map str (range 12)))
                    (loop [x 1e300 n (- Long/MAX_VALUE 9)] (if (< x 1e303) (recur (identity (* x 10)) (identity (inc n))) (mod n 7)))";
    assert_eq!(growth(workload), 0);
}

#[test]
fn throwing_paths_release_what_is_live() {
    let workload = "(doseq [fail [#(/ % 0) #(+ % Long/MAX_VALUE 1) #(nth [%] 5) #(throw (ex-info \"m\" {:i %})) #(inc (str %))
                                  #(hash-set %2) #(let [a [%] b [%]] #{a b}) #((fn down [v] (conj (down [v]) v)) (case % 0 1 (/ 1 0)))]]
                      (try (let [held (str i) v (vec (range 40))]
                             (try [held (doall (map (fn [x] [x (fail i)]) v)) v]
                                  (catch IllegalStateException _ held)
                                  (finally (str held))))
                           (catch Throwable e (ex-message e))))";
    assert_eq!(growth(workload), 0);
}

#[test]
fn evaluated_and_replaced_code_is_freed() {
    assert_eq!(
        growth(
            "(eval `(do (defn ~'f [] [~i ~(str i)]) (~'f))) (try (eval '(let [x [1]] typo)) (catch Exception _))"
        ),
        0
    );
}
