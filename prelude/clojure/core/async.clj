(ns clojure.core.async
  "Channels, and go blocks that wait on them without holding a thread."
  (:refer-clojure :exclude [into map merge partition partition-by reduce take transduce])
  (:require [clojure.core :as core]
            [clojure.core.async.impl.buffers :as buffers]
            [clojure.core.async.impl.channels :as channels]
            [clojure.core.async.impl.dispatch :as dispatch]
            [clojure.core.async.impl.go :as go]
            [clojure.core.async.impl.handlers :as handlers]
            [clojure.core.async.impl.protocols :as impl]
            [clojure.core.async.impl.tasks :as tasks]
            [clojure.core.async.impl.timers :as timers]))

;;; Channels

(defn buffer
  "Returns a buffer of size n. A put waits while it is full."
  [n]
  (assert (pos? n) "fixed buffers must have size > 0")
  (buffers/fixed-buffer n))

(defn dropping-buffer
  "Returns a buffer of size n. While it is full, a put succeeds and its value is dropped."
  [n]
  (buffers/dropping-buffer n))

(defn sliding-buffer
  "Returns a buffer of size n. While it is full, a put succeeds and the oldest value is dropped."
  [n]
  (buffers/sliding-buffer n))

(defn unblocking-buffer?
  "Returns true if no put ever waits for the buffer buff."
  [buff]
  (extends? impl/UnblockingBuffer (class buff)))

(defn chan
  "Returns a channel. buf-or-n is a buffer, the size of a fixed one, or nil for none. Values pass through the transducer
  xform, which needs a buffer. If that throws, what ex-handler returns for the exception is put instead, unless it is nil."
  ([] (channels/chan nil))
  ([buf-or-n] (chan buf-or-n nil nil))
  ([buf-or-n xform] (chan buf-or-n xform nil))
  ([buf-or-n xform ex-handler]
   (let [buf (if (number? buf-or-n) (when-not (zero? buf-or-n) (buffer buf-or-n)) buf-or-n)]
     (when xform (assert buf "buffer must be supplied when transducer is"))
     (channels/chan buf xform ex-handler))))

(defn promise-chan
  "Returns a channel that gives its first value to every taker, or nil if it is closed before it has one."
  ([] (promise-chan nil nil))
  ([xform] (promise-chan xform nil))
  ([xform ex-handler] (chan (buffers/promise-buffer) xform ex-handler)))

(defn timeout
  "Returns a channel that closes after msecs milliseconds."
  [msecs]
  (timers/timeout msecs))

(defn close!
  "Has chan refuse further puts. What it has, and the puts that are waiting, can still be taken; after those, takes give nil."
  [chan]
  (impl/close! chan))

;;; Putting and taking

(defn- outside-go [operation]
  (throw (AssertionError. (str "Assert failed: " operation " used not in (go ...) block\nnil"))))

(defn <!
  "In a go block, takes a value from port, and parks until there is one. Gives nil once port is closed and empty."
  [port]
  (outside-go "<!"))

(defn >!
  "In a go block, puts val, which is not nil, into port, and parks until it has room. Gives false if port is closed."
  [port val]
  (outside-go ">!"))

(defn <!!
  "Like <!, but blocks the calling thread. It is not for go blocks."
  [port]
  (let [outcome (promise)]
    @(or (impl/take! port (handlers/sole outcome)) outcome)))

(defn >!!
  "Like >!, but blocks the calling thread. It is not for go blocks."
  [port val]
  (let [outcome (promise)]
    @(or (impl/put! port val (handlers/sole outcome)) outcome)))

(defn- calling [callback on-caller?]
  (handlers/sole (if on-caller? (dispatch/on-caller callback) callback)))

(defn- call-back [callback outcome on-caller?]
  (if on-caller? (callback outcome) (dispatch/run #(callback outcome))))

(defn take!
  "Has fn1 called with a value from port, and returns nil. The call is made on the thread that completes the take,
  which may be this one, or on the pool of go blocks if on-caller? is false."
  ([port fn1] (take! port fn1 true))
  ([port fn1 on-caller?]
   (when-let [outcome (impl/take! port (calling fn1 on-caller?))]
     (call-back fn1 @outcome on-caller?)
     nil)))

(defn put!
  "Puts val into port without waiting, and returns false if port is closed. fn1 is called with the same once the put is
  done, on a thread chosen as for take!."
  ([port val] (put! port val identity true))
  ([port val fn1] (put! port val fn1 true))
  ([port val fn1 on-caller?]
   (if-let [outcome (impl/put! port val (calling fn1 on-caller?))]
     (do (call-back fn1 @outcome on-caller?) @outcome)
     true)))

(defn offer!
  "Puts val into port if that takes no wait. Returns true if it did, false if port is closed, and otherwise nil."
  [port val]
  (some-> (impl/put! port val (handlers/sole identity false)) deref))

(defn poll!
  "Takes a value from port if that takes no wait, and otherwise returns nil."
  [port]
  (some-> (impl/take! port (handlers/sole identity false)) deref))

;;; Choosing

(defn do-alts
  "Starts the choice that alts! makes. Returns a derefable of [outcome port] if it is made at once. Otherwise it returns
  nil, and fret is called with that later."
  [fret ports opts]
  (assert (seq ports) "alts must have at least one channel operation")
  (doseq [port ports :when (vector? port)]
    (assert (some? (second port)) "can't put nil on channel"))
  (let [choice  (handlers/choice fret (not (contains? opts :default)))
        attempt (fn [operation]
                  (let [port    (if (vector? operation) (first operation) operation)
                        handler (handlers/alternative choice port)]
                    (when-let [outcome (if (vector? operation)
                                         (impl/put! port (second operation) handler)
                                         (impl/take! port handler))]
                      (channels/box [@outcome port]))))]
    (or (some attempt (if (:priority opts) ports (shuffle ports)))
        (when (and (contains? opts :default) (handlers/claim choice))
          (channels/box [(:default opts) :default])))))

(defn alts!
  "In a go block, does exactly one of the operations in ports, and parks until one can be done. A channel stands for a
  take, and [channel value] for a put. Gives [outcome channel]. Among several that are ready it chooses at random, or
  with :priority true the first. With :default x it does not park, but gives [x :default]."
  [ports & {:as opts}]
  (outside-go "alts!"))

(defn alts!!
  "Like alts!, but blocks the calling thread. It is not for go blocks."
  [ports & {:as opts}]
  (let [outcome (promise)]
    @(or (do-alts outcome ports opts) outcome)))

(defn ioc-alts!
  "The step of a go block for alts!."
  [task continue ports & {:as opts}]
  (when-let [outcome (do-alts (tasks/resumption task continue) ports opts)]
    (continue @outcome)))

(defn do-alt
  "Returns the form of alt! or alt!! with these clauses, given the name of the function that chooses."
  [alts clauses]
  (assert (even? (count clauses)) "unbalanced clauses")
  (let [{options true branches false} (group-by (comp keyword? first) (partitionv 2 clauses))
        options  (core/into {} options)
        chosen   (gensym "chosen")
        ;; Each operation has a local for its port, and one for its value if it is a put.
        named    (fn [operation] (mapv (fn [form] [(gensym "operand") form]) (if (vector? operation) operation [operation])))
        branches (mapv (fn [[operations result]] [(mapv named (if (vector? operations) operations [operations])) result])
                       branches)
        every    (mapcat first branches)]
    `(let [~@(apply concat (apply concat every))
           ~chosen (~alts [~@(for [operands every] (if (next operands) (mapv first operands) (ffirst operands)))]
                          ~@(apply concat (cond-> options (contains? options :default) (assoc :default nil))))]
       (cond
         ~@(mapcat (fn [[operations result]]
                     [`(or ~@(for [[[port]] operations] `(identical? ~port (peek ~chosen))))
                      (if (and (seq? result) (vector? (first result)))
                        `(let [~(first result) ~chosen] ~@(rest result))
                        result)])
                   branches)
         :else ~(:default options)))))

(defmacro alt!
  "In a go block, does one operation as alts! does, and yields the result that goes with it. Each clause is a channel to
  take from, or a vector of operations, and then a result. That may be ([outcome channel] body...). The options
  :priority and :default are written as clauses too."
  [& clauses]
  (do-alt `alts! clauses))

(defmacro alt!!
  "Like alt!, but blocks the calling thread. It is not for go blocks."
  [& clauses]
  (do-alt `alts!! clauses))

;;; Processes

(defmacro go
  "Starts body on a pool of threads, and yields a channel that gets its value and then closes. <!, >!, alts! and alt! in
  body, but not in a function within it, park the block and free its thread. It should block in no other way."
  [& body]
  (go/block &env {#'<! `tasks/take-then #'>! `tasks/put-then #'alts! `ioc-alts!} body))

(defmacro go-loop
  "A go block whose body is a loop."
  [bindings & body]
  `(go (loop ~bindings ~@body)))

(defn thread-call
  "Calls f on another thread, with this one's bindings. Returns a channel that gets its value and then closes."
  ([f] (thread-call f :mixed))
  ([f workload]
   (let [result (chan 1)
         f      (bound-fn* f)]
     (dispatch/exec (fn [] (try (some->> (f) (>!! result)) (finally (close! result)))) workload)
     result)))

(defmacro thread
  "Evaluates body on another thread, which may block. Yields a channel that gets its value and then closes."
  [& body]
  `(thread-call (^:once fn* [] ~@body) :mixed))

(defmacro io-thread
  "Like thread, for a body that mostly waits for input and output."
  [& body]
  `(thread-call (^:once fn* [] ~@body) :io))

(load "async/operations" "async/broadcast" "async/deprecated")
