;; Work on other threads: futures, locks, transactions, agents and taps.

(defmacro future
  "Evaluates body on another thread, with this thread's bindings. Yields a future: deref waits for the value."
  [& body]
  `(future-call ~(rt/thunk body)))

(defn future-done?
  "Returns true if the future has finished, failed or been cancelled."
  [f]
  (.isDone f))

(defn future-cancel
  "Cancels the future and interrupts its thread, unless it is done. Returns true if it did."
  [f]
  (.cancel f true))

(defn future-cancelled?
  "Returns true if the future was cancelled."
  [f]
  (.isCancelled f))

(defn rt/in-turn
  "The values of futures, a lazy seq of which ahead is a later part. Each step starts one more."
  [futures ahead]
  (lazy-seq
   (if-let [ahead (seq ahead)]
     (cons @(first futures) (rt/in-turn (rest futures) (rest ahead)))
     (map deref futures))))

(defn pmap
  "Like map, but the calls of f run in parallel, a few ahead of the item being asked for.
  It pays only when each call costs more than handing it to a thread."
  ([f coll]
   (let [futures (map #(future (f %)) coll)]
     (rt/in-turn futures (drop (+ 2 (rt/processors)) futures))))
  ([f coll & colls]
   (pmap #(apply f %) (apply map vector coll colls))))

(defn pcalls
  "Calls the functions in parallel, as pmap does, and returns a lazy seq of the results."
  [& fns]
  (pmap #(%) fns))

(defmacro pvalues
  "Evaluates the expressions in parallel, as pmap does, and yields a lazy seq of the values."
  [& exprs]
  `(pcalls ~@(map (fn [expr] `(fn [] ~expr)) exprs)))

(defmacro sync
  "Like dosync. flags is ignored."
  [flags & body]
  `(rt/transact (fn [] ~@body)))

(defmacro dosync
  "Evaluates body in a transaction: its changes to refs happen all at once or not at all. body is
  evaluated again if another transaction gets in its way, so it should have no other effects."
  [& body]
  `(sync nil ~@body))

(defmacro io!
  "Evaluates body, but throws in a transaction. A string before body is the message."
  [& body]
  (let [[message & body] (if (string? (first body)) body (cons "I/O in transaction" body))]
    `(if (rt/in-transaction?)
       (throw (IllegalStateException. ~message))
       (do ~@body))))

(defn rt/after-actions
  "Returns a latch that opens when the agents have done all that was sent to them so far."
  [agents]
  (when *agent*
    (throw (Exception. "Can't await in agent action")))
  (let [latch (java.util.concurrent.CountDownLatch. (count agents))]
    (doseq [a agents]
      (send a (fn [state] (.countDown latch) state)))
    latch))

(defn await
  "Waits until the agents have done all that this thread has sent them. It never returns if one fails."
  [& agents]
  (io! "await in transaction" (.await (rt/after-actions agents))))

(defn await-for
  "Like await, but gives up after timeout-ms. Returns false if it did."
  [timeout-ms & agents]
  (io! "await-for in transaction"
    (.await (rt/after-actions agents) timeout-ms java.util.concurrent.TimeUnit/MILLISECONDS)))

(defn await1
  "Like await for the one agent a, which it returns."
  [a]
  (doto a await))

(defn agent-errors
  "Returns a list of the agent's error, or nil. Prefer agent-error."
  {:deprecated "1.2"}
  [a]
  (some-> (agent-error a) list))

(defn clear-agent-errors
  "Restarts a failed agent with the state that it has. Prefer restart-agent."
  {:deprecated "1.2"}
  [a]
  (restart-agent a @a))

(defn rt/fill-queue
  "Moves items of the seq that is an agent's state into queue until that is full, and returns the rest.
  Each is boxed in a vector; nil ends up as an empty one, and an error as itself."
  [items queue]
  (let [step (if (instance? Throwable items) items (try (seq items) (catch Throwable e e)))]
    (cond
      (not (.offer queue (cond (seq? step) [(first step)] (nil? step) [] :else step))) step
      (seq? step) (recur (rest step) queue))))

(defn seque
  "Returns the items of s as a lazy seq, which another thread computes up to n items ahead.
  n is 100 unless given, and may be a BlockingQueue to use."
  ([s] (seque 100 s))
  ([n-or-q s]
   (let [queue (if (number? n-or-q) (java.util.concurrent.LinkedBlockingQueue. n-or-q) n-or-q)
         producer (agent (lazy-seq s))]
     ((fn drain []
        (send-off producer rt/fill-queue queue)
        (lazy-seq
         (release-pending-sends)
         (let [box (.take queue)]
           (if (vector? box)
             (when (seq box) (cons (first box) (drain)))
             (throw box)))))))))

(def ^:private tapset "An atom of the functions that add-tap was given." (atom #{}))

(def rt/tap-queue
  "A delay of the queue of tapped values, each in a vector. Forcing it starts the thread that empties it."
  (delay
   (let [queue (java.util.concurrent.ArrayBlockingQueue. 1024)
         tell (fn [[x]] (doseq [tap @tapset] (try (tap x) (catch Throwable _))))]
     (doto (Thread. #(while true (tell (.take queue))) "clojure.core/tap-loop")
       (.setDaemon true)
       (.start))
     queue)))

(defn add-tap
  "Has f called, on another thread, with each value given to tap>."
  [f]
  (swap! tapset conj f)
  nil)

(defn remove-tap
  "Undoes add-tap."
  [f]
  (swap! tapset disj f)
  nil)

(defn tap>
  "Sends x to the taps without waiting. Returns false if they are too far behind, and x is dropped."
  [x]
  (.offer @rt/tap-queue [x]))
