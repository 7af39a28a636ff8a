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
    let workload =
        "(eval `(do (defn ~'f [] [~i ~(str i)]) (~'f))) (try (eval '(let [x [1]] typo)) (catch Exception _))";
    // Replaced functions go in batches, so the count swings, but by less than an object a round.
    assert!(growth(workload) < 64);
}

#[test]
fn cycles_are_freed() {
    let knots = [
        "(let [a (atom nil)] (reset! a {:self a}))",
        "(let [a (atom i)] (add-watch a :key (fn [& _] @a)))",
        "(let [v (volatile! nil)] (vreset! v [v]))",
        "(let [v (volatile! nil)] (dotimes [n 30000] (vreset! v (if (< n 29999) n [v]))))",
        "(let [r (ref nil)] (dosync (ref-set r r) (alter r vector)))",
        "(let [p (promise)] (deliver p #{p}))",
        "(let [p (promise) d (delay @p)] (deliver p d) @d)",
        "(let [p (promise) s (lazy-seq (cons i @p))] (deliver p s) (nth s 5))",
        "(let [a (object-array 1)] (aset a 0 a))",
        "(let [l (java.util.ArrayList.)] (.add l l))",
        "(let [q (java.util.concurrent.LinkedBlockingQueue.)] (.put q [q]))",
        "(let [m (java.util.HashMap.)] (.put m :self m))",
        "(let [b (clojure.lang.Box. nil)] (set! (.-val b) [b]))",
        "(let [t (transient {})] (assoc! t :self t))",
        "(let [e (Exception.)] (.initCause e (Exception. e)))",
        "(let [e (Exception.)] (.addSuppressed e (Exception. e)))",
        "(let [b (chunk-buffer 2)] (chunk-append b b))",
        "(let [t (Thread.)] (.setUncaughtExceptionHandler t (reify Thread$UncaughtExceptionHandler (uncaughtException [_ _ _] (str t)))))",
        "(let [p (promise) s (iterate (fn [_] @p) 0)] (deliver p s) (second s))",
        "(with-local-vars [v nil] (.bindRoot v [v]))",
        "(remove-ns 'app) (load-string \"(ns app) (defn f [] (ns-map *ns*)) (def all [f (f) *ns*])\")",
        "(defonce declared (eval '(deftype Node [^:unsynchronized-mutable link] clojure.lang.IFn (invoke [this] (set! link this)))))
         (((resolve '->Node) nil))",
        "(eval '((fn [] (loop [n 0] (when (< n 100000) (recur (inc n)))))))",
    ];
    for knot in knots {
        assert_eq!(growth(knot), 0, "{knot}");
    }
}

#[test]
fn cycles_that_outlive_a_young_collection_do_not_wait_for_the_heap_to_double() {
    let script = "
        (defn knot [] (let [v (volatile! nil)] (vreset! v [v (long-array 16)]) v))
        (defn used [] (- (.totalMemory (Runtime/getRuntime)) (.freeMemory (Runtime/getRuntime))))
        (def start (used))
        (print (< (apply max (for [_ (range 60)] (do (count (vec (repeatedly 5000 knot))) (- (used) start)))) 9000000))";
    assert_eq!(Sandbox::new().file("s.clj", script).run(&["s.clj"]).output(), "true");
}

#[test]
fn cycles_that_threads_shared_are_freed() {
    let workload = "(let [a (atom nil) thread (Thread. #(let [own (volatile! nil)] (vreset! own own) (reset! a [a (str i)])))]
                      (.start thread)
                      (.join thread))";
    assert_eq!(growth(workload), 0, "a thread that has been joined holds nothing");
    let through_a_future = "(defonce pool (doto (java.util.concurrent.Executors/newFixedThreadPool 1) set-agent-send-off-executor!))
                            (let [a (atom nil)] @(reset! a (future a)))";
    assert!(growth(through_a_future) < 8, "only the last future may still be held by its thread");
}

#[test]
fn a_cycle_in_use_is_kept_while_another_thread_collects() {
    let script = "
        (defn ring [] (let [a (atom nil) b (atom nil)] (reset! a [[b]]) (reset! b [[a]]) a))
        (def start (atom (ring)))
        (def walker (future (loop [at (first (reset-vals! start nil)) steps 0]
                              (if (< steps 300000) (recur (ffirst @at) (inc steps)) (class at)))))
        (while (not (realized? walker)) (ring) (clj-jit.rt/live-objects))
        (print @walker)";
    let run = Sandbox::new().env("CLJ_JIT_CHECK_HEAP", "1").file("s.clj", script).run(&["s.clj"]);
    assert_eq!(run.output(), "clojure.lang.Atom");
}

#[test]
fn a_full_heap_is_an_error_that_a_program_can_recover_from() {
    let script = "
        (doseq [hog [#(vec (range)) #(doall (map str (range))) #(long-array 50000000)
                     #(let [text (StringBuilder.)] (while true (.append text \"more\")))
                     #(deref (future (into #{} (range))))]]
          (println (try (hog) (catch Throwable e (class (or (ex-cause e) e))))))
        (dotimes [i 20000] (let [a (atom nil)] (reset! a [a (long-array 4000)])))
        (println (count (vec (range 1000000))))";
    let run = Sandbox::new().file("s.clj", script).run(&["--max-heap", "100m", "s.clj"]);
    assert_eq!(run.output(), "java.lang.OutOfMemoryError\n".repeat(5) + "1000000\n");
}

#[test]
fn a_handler_has_room_to_work_while_the_heap_is_still_full() {
    let script = "
        (def held (atom []))
        (dotimes [_ 3]
          (try (while true (swap! held conj (byte-array 10000)))
               (catch OutOfMemoryError _ (println (count (mapv str (range 20000)))) (reset! held []))))
        (try (while true (try (swap! held conj (byte-array 10000)) (catch OutOfMemoryError e (when (> (count @held) 10500) (throw e)))))
             (catch OutOfMemoryError _ (println (< (count (first (reset-vals! held nil))) 13000))))";
    let run = Sandbox::new().file("s.clj", script).run(&["--max-heap", "100m", "s.clj"]);
    assert_eq!(run.output(), "20000\n".repeat(3) + "true\n");
}
