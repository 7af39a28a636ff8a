(ns generator.threaded-grammar
  "What programs with threads are made of.

  A *parcel* is a value wrapped in things that threads can race on: lazy seqs, delays, futures, closures,
  cells, cycles and exceptions. `unwrap` gives the same value on any thread, at any time. A *disturbance*
  changes nothing that a program can print, since each version of a function does as the others do.

  In a template:
    ?parcel        is a parcel
    ?value         is an expression of the plain grammar, fully realised, or the class of what it throws
    ?contents      uses the template's captures, which are fresh objects, and ends with a parcel
    ?disturbance   is one of the `quick-disturbances`
    ?cell...       is one of the `tokens`
    round          is a small number")

(def tokens
  '{?cell [atom volatile! array-cell field-cell ref reference-cell]
    ?link [atom atom volatile! array-cell field-cell ref reference-cell promise-cell]
    ?board [(atom nil) (atom nil) (var board) (var board) (volatile! nil) (array-cell nil) (field-cell nil) (ref nil)]
    ?start [future-call future-call future-call thread-call]
    ?gate [promise-gate latch-gate queue-gate monitor-gate polling-gate]
    ?wide [wide-lazy-seq wide-delay]
    ?pause [nap nap hurry]
    ?name ["a" "b" "c"]})

(def captures
  '[[round] [round round] [round (str round)] {:x round :y 1} (list round 1) (->Point round 2) (hash-set round)])

(def leaves
  '[?value
    ?value
    round
    round
    (settled (subject round))
    (settled (subject round))
    (fresh-keyword ?name round)
    (get-in hoard [:items round])
    (last (for [_ (range 300)] (nth (deref (:cell hoard)) round)))
    (entangled (caught (fail round)) (caught (fail nil)))])

(def parcels
  '[(lazy-seq ?contents)
    (lazy-seq ?contents)
    (lazy-seq (cons round (lazy-seq ?contents)))
    (?wide ?parcel)
    (?wide ?parcel)
    (?wide ?parcel)
    [(?wide round) ?parcel (?wide round)]
    (map (fn [_] ?contents) (list 1 2))
    (delay ?contents)
    (delay ?contents)
    (fn [] ?contents)
    (future ?contents)
    (?cell ?parcel)
    (let [held (delay ?contents) weak (java.lang.ref.WeakReference. held)] (fn [] (when held (.get weak))))
    (ring ?parcel ?link)
    (ring ?parcel ?link ?link ?link)
    (knot (fn [self] (delay (when @self ?contents))))
    (knot (fn [self] (lazy-seq (when @self ?contents))))
    (caught (fail ?parcel))
    (delay (fail ?contents))
    (future (fail ?contents))
    (do ?disturbance ?parcel)
    [?parcel ?parcel]])

(def quick-disturbances
  "Those that a worker may make in every round."
  '[(alter-var-root (var subject) (constantly (version)))
    (with-redefs [subject (version)] (settled (subject 1)))
    (alter-var-root (var hoard) update :items (partial mapv vec))
    (swap! (:cell hoard) update 1 (partial into []))
    (drop-keywords 2)])

(def disturbances
  '[(dotimes [_ 20] (alter-var-root (var subject) (constantly (version))))
    (with-redefs [subject (version)] (System/gc))
    (dotimes [_ 20] ?disturbance)
    (def hoard (new-hoard))
    (eval '(defn subject [n] ((version) n)))
    (remove-ns (ns-name *ns*))
    (drop-keywords 40)
    (dotimes [_ 10] (ring nil ?link ?link))])

(def evictions
  "Ways to take `waiter` out of its var while a thread is blocked in it."
  '[(dotimes [n 40] (alter-var-root (var waiter) (constantly (fn [_] n))))
    (dotimes [n 40] (with-redefs [waiter (fn [_] n)] (waiter nil)))
    ((eval '(defn waiter [_] nil)) nil)
    (ns-unmap *ns* 'waiter)
    (remove-ns (ns-name *ns*))])

(def ^:private cells
  '[(defprotocol Cell (put! [cell x]) (look [cell]))
    (deftype Field [^:volatile-mutable item] Cell (put! [_ x] (set! item x)) (look [_] item))
    (deftype Slot [^objects array] Cell (put! [_ x] (aset array 0 x)) (look [_] (aget array 0)))
    (deftype Promised [promised] Cell (put! [_ x] (deliver promised x)) (look [_] @promised))
    (extend-protocol Cell
      clojure.lang.Atom (put! [cell x] (reset! cell x)) (look [cell] @cell)
      clojure.lang.Volatile (put! [cell x] (vreset! cell x)) (look [cell] @cell)
      clojure.lang.Ref (put! [cell x] (dosync (ref-set cell x))) (look [cell] @cell)
      clojure.lang.Var (put! [cell x] (alter-var-root cell (constantly x))) (look [cell] @cell)
      java.util.concurrent.atomic.AtomicReference (put! [cell x] (.set cell x)) (look [cell] (.get cell)))
    (defn field-cell [x] (Field. x))
    (defn array-cell [x] (Slot. (object-array [x])))
    (defn reference-cell [x] (java.util.concurrent.atomic.AtomicReference. x))
    (defn promise-cell [_] (Promised. (promise)))])

(def ^:private wrappers
  '[(defn insist [holds? complaint] (when-not holds? (throw (AssertionError. complaint))))
    (defmacro settled [form]
      (list 'try (list 'doto form 'hash) '(catch Exception e (class-name e))))
    (defmacro caught [form] (list 'try form '(catch clojure.lang.ExceptionInfo e e)))
    (defn new-hoard [] (let [items (mapv vector (range 40))] {:items items :cell (atom items)}))
    (defn fail [parcel] (throw (ex-info "failed" {:parcel parcel})))
    (defn entangled [a b] (.addSuppressed a b) (.addSuppressed b a) a)
    (defmacro with-many-captures [wrapper parcel]
      (let [locals (mapv (fn [n] (symbol (str "c" n))) (range 32))]
        (list 'let (vec (interleave locals (repeat [parcel])))
              (list wrapper (list 'do (mapv (fn [local] (list 'count local)) locals) [parcel])))))
    (defn wide-lazy-seq [parcel] (with-many-captures lazy-seq parcel))
    (defn wide-delay [parcel] (with-many-captures delay parcel))
    (defn knot [make] (let [self (atom nil)] (reset! self (make self))))
    (defprotocol Parcel (unwrap [parcel]))
    (defn ring [parcel & makers]
      (let [links (mapv (fn [make] (make nil)) makers) start (first links) size (count links)]
        (dotimes [n size] (put! (links n) [(links (mod (inc n) size)) parcel]))
        (reify Parcel
          (unwrap [_]
            (insist (identical? start (nth (iterate (fn [link] (first (look link))) start) size)) "a ring is broken")
            (unwrap (second (look start)))))))
    (defn fresh-keyword [prefix n]
      (let [text (str "fresh-" prefix n) table {(keyword text) n}]
        (reify Parcel
          (unwrap [_]
            (insist (identical? (key (first table)) (keyword text)) "two keywords have one name")
            [(name (key (first table))) ((keyword text) table)]))))
    (defn drop-keywords [n] (dotimes [_ n] (unwrap (fresh-keyword (gensym) 0))))
    (defn unwrap-failure [failure]
      (insist (some (fn [frame] (.contains frame "support$fail")) (mapv str (.getStackTrace failure)))
              "a trace lacks the function that threw")
      [(count (.getSuppressed failure)) (unwrap (:parcel (ex-data failure)))])
    (defn unwrap-pending [pending]
      (unwrap (try @pending
                   (catch clojure.lang.ExceptionInfo e e)
                   (catch java.util.concurrent.ExecutionException e (ex-cause e)))))
    (extend-protocol Parcel
      nil (unwrap [_] nil)
      Object (unwrap [x] x)
      Throwable (unwrap [e] (throw e))
      clojure.lang.ExceptionInfo (unwrap [failure] (unwrap-failure failure))
      clojure.lang.Sequential (unwrap [items] (mapv unwrap items))
      clojure.lang.Fn (unwrap [f] (unwrap (f)))
      clojure.lang.IDeref (unwrap [pending] (unwrap-pending pending))
      java.util.concurrent.atomic.AtomicReference (unwrap [cell] (unwrap (look cell)))
      Field (unwrap [cell] (unwrap (look cell)))
      Slot (unwrap [cell] (unwrap (look cell))))])

(def ^:private gates
  "A gate is a function that blocks, and one that lets it through."
  '[(defn nap [] (.sleep java.util.concurrent.TimeUnit/MICROSECONDS 10))
    (defn hurry [])
    (defn promise-gate [] (let [opened (promise)] [(fn [] @opened) (fn [] (deliver opened true))]))
    (defn latch-gate []
      (let [latch (java.util.concurrent.CountDownLatch. 1)] [(fn [] (.await latch)) (fn [] (.countDown latch))]))
    (defn queue-gate []
      (let [queue (java.util.concurrent.LinkedBlockingQueue.)] [(fn [] (.take queue)) (fn [] (.put queue 1))]))
    (defn monitor-gate []
      (let [opened (volatile! false)]
        [(fn [] (locking opened (while (not @opened) (.wait opened))))
         (fn [] (locking opened (vreset! opened true) (.notifyAll opened)))]))
    (defn polling-gate []
      (let [opened (volatile! false)] [(fn [] (while (not @opened) (nap))) (fn [] (vreset! opened true))]))])

(def ^:private scenes
  '[(defn thread-call [f]
      (let [task (delay (f))] (.start (Thread. (fn [] (try @task (catch Throwable _ nil))))) task))
    (defn orphan [& forms]
      (binding [*ns* (create-ns 'scratch)]
        (refer-clojure)
        (refer 'support)
        (.importClass *ns* Point)
        (try (last (mapv eval forms)) (finally (remove-ns 'scratch)))))
    (defn race [board starters rounds pause make disturbances]
      (let [hashes (vec (repeatedly 3 promise))
            check (fn [[round parcel]]
                    (when round
                      (let [found (hash (unwrap parcel))]
                        (deliver (hashes round) found)
                        (insist (= found @(hashes round)) "a parcel gave two values"))))
            disturbed (volatile! false)
            warm (promise)
            work (fn []
                   (loop [n 0]
                     (when (= n 3) (deliver warm true))
                     (let [round (mod n 3) posted [round (make round)]]
                       (check (look board))
                       (put! board posted)
                       (pause)
                       (check posted))
                     (cond (< n rounds) (recur (inc n))
                           (not @disturbed) (do (Thread/yield) (recur (inc n))))))
            workers (mapv (fn [start] (start (fn [] (try (work) (finally (deliver warm true)))))) starters)]
        (try (doseq [disturb disturbances] (disturb) (System/gc) (check (look board)))
             (finally (vreset! disturbed true)))
        @warm
        (while (not-every? realized? workers) (System/gc))
        (run! deref workers)
        (put! board nil)
        (mapv deref hashes)))
    (defn while-blocked [start [pass open] call disturbances]
      (let [arrived (promise)
            result (start (fn [] (try (call (fn [] (deliver arrived true) (pass))) (finally (deliver arrived true)))))]
        @arrived
        (try (doseq [disturb disturbances] (disturb) (System/gc))
             (finally (open)))
        (unwrap @result)))])

(def support
  "What these programs need in the namespace `support`, after the plain grammar's.

  `race` has each worker post parcels on a board and unwrap what it finds there, while the main thread
  makes the disturbances and collects cycles. `while-blocked` makes them while a call waits at a gate.
  `orphan` evaluates forms in a namespace that it then removes."
  (concat cells wrappers gates scenes))
