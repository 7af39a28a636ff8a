;; Reduction, and the eager functions that are one reduction each.
;;
;; The accumulator moves from step to step, so conj and assoc update it in place and nothing here
;; needs a transient.

(defn ensure-reduced
  "Returns x if it is reduced already, and otherwise (reduced x)."
  [x]
  (if (reduced? x) x (reduced x)))

(defn unreduced
  "Returns the value inside x if it is reduced, and otherwise x."
  [x]
  (if (reduced? x) (deref x) x))

(defn rt/reduce-chunk
  "Reduces one chunk. A reduced result stays wrapped."
  [f acc items]
  (let [size (count items)]
    (loop [acc acc i 0]
      (if (< i size)
        (let [acc (f acc (nth items i))]
          (if (reduced? acc) acc (recur acc (unchecked-inc i))))
        acc))))

(defn rt/reduce-seq
  "Reduces a seq or nil, a chunk at a time where it has chunks."
  [f acc s]
  (cond
    (nil? s)         acc
    (chunked-seq? s) (let [acc (rt/reduce-chunk f acc (chunk-first s))]
                       (if (reduced? acc) (deref acc) (recur f acc (chunk-next s))))
    :else            (let [acc (f acc (first s))]
                       (if (reduced? acc) (deref acc) (recur f acc (next s))))))

(def ^{:doc "An atom of the functions that consult the protocols for reducing and for seq, under :reduce,
  :reduce-kv and :seq. Each appears when the namespace of its protocol is loaded."}
  rt/extension-points
  (atom {}))

(defn rt/extended
  "The function that a protocol offers for x at an extension point, or nil."
  [point x]
  (when-let [find-method (get (deref rt/extension-points) point)]
    (find-method x)))

(defn rt/seq-method
  "The function that gives a seq of x, which is not seqable by its class, or nil."
  [x]
  (rt/extended :seq x))

(defn reduce
  "Combines val and the first item of coll with f, then the result and the second item, and so on,
  stopping early at a result wrapped by reduced. Without val it starts from the first item, and
  returns (f) if coll is empty."
  ([f coll]
   (if (rt/self-reducing? coll)
     (rt/reduce f coll)
     (if-let [method (when-not (seq? coll) (rt/extended :reduce coll))]
       (method coll f)
       (if-let [s (seq coll)]
         (rt/reduce-seq f (first s) (next s))
         (f)))))
  ([f val coll]
   (if (rt/self-reducing? coll)
     (rt/reduce f val coll)
     (if-let [method (when-not (seq? coll) (rt/extended :reduce coll))]
       (method coll f val)
       (rt/reduce-seq f val (seq coll))))))

(defn reduce-kv
  "Like reduce over a map or vector, but calls f with the result so far, a key or index, and its value."
  [f init coll]
  (if-let [method (when-not (instance? clojure.lang.IKVReduce coll) (rt/extended :reduce-kv coll))]
    (method coll f init)
    (rt/reduce-kv f init coll)))

(defn transduce
  "Reduces coll with (xform f), starting from init or else (f), and passes the result through that
  function's completion arity."
  ([xform f coll] (transduce xform f (f) coll))
  ([xform f init coll]
   (let [rf (xform f)]
     (rf (reduce rf init coll)))))

(defn into
  "Returns to with every item of from added by conj, after passing through xform if there is one."
  ([] [])
  ([to] to)
  ([to from] (reduce conj to from))
  ([to xform from] (transduce xform conj to from)))

(defn run!
  "Calls proc on each item of coll for its effects. Returns nil."
  [proc coll]
  (reduce (fn [_ x] (proc x)) nil coll)
  nil)

(defn reverse
  "Returns a list of the items of coll, last first."
  [coll]
  (reduce conj () coll))

(defn filterv
  "Returns a vector of the items of coll for which pred is truthy."
  [pred coll]
  (reduce (fn [kept x] (if (pred x) (conj kept x) kept)) [] coll))

(defn every?
  "Returns true if pred is truthy for all the items of coll. Stops at the first for which it is not."
  [pred coll]
  (loop [s (seq coll)]
    (cond
      (nil? s)         true
      (pred (first s)) (recur (next s))
      :else            false)))

(defn some
  "Returns the first truthy result of pred on the items of coll, or nil."
  [pred coll]
  (loop [s (seq coll)]
    (when s
      (or (pred (first s)) (recur (next s))))))

(defn not-every?
  "Returns true if pred is nil or false for some item of coll."
  [pred coll]
  (not (every? pred coll)))

(defn not-any?
  "Returns true if pred is truthy for no item of coll."
  [pred coll]
  (not (some pred coll)))
