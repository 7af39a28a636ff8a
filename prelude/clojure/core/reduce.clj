;; Reduction, and the eager functions that are one reduction each.
;;
;; The accumulator moves from step to step, so conj and assoc update it in place and only a collection
;; of a user type needs a transient.

(defn ensure-reduced
  "Returns x if it is reduced already, and otherwise (reduced x)."
  [x]
  (if (reduced? x) x (reduced x)))

(defn unreduced
  "Returns the value inside x if it is reduced, and otherwise x."
  [x]
  (if (reduced? x) (deref x) x))

(defmacro rt/reducing-chunk
  "Reduces the chunk items from acc, and leaves a reduced result wrapped."
  [f acc items]
  `(let [items# ~items
         size#  (count items#)]
     (loop [acc# ~acc i# 0]
       (if (< i# size#)
         (let [acc# (~f acc# (nth items# i#))]
           (if (reduced? acc#) acc# (recur acc# (unchecked-inc i#))))
         acc#))))

(defmacro rt/reducing-seq
  "Reduces the seq or nil in the local s from the local acc, a chunk at a time where it has chunks.
  Once the form leaves? is truthy, the form leaving does the rest. The local steps counts the items."
  [f acc s steps leaves? leaving]
  `(loop [~acc ~acc ~s ~s ~steps 0]
     (cond
       (nil? ~s)         ~acc
       ~leaves?          ~leaving
       (chunked-seq? ~s) (let [items# (chunk-first ~s)
                               size#  (count items#)
                               acc#   (rt/reducing-chunk ~f ~acc items#)]
                           (if (reduced? acc#) (deref acc#) (recur acc# (chunk-next ~s) (unchecked-add ~steps size#))))
       :else             (let [acc# (~f ~acc (first ~s))]
                           (if (reduced? acc#) (deref acc#) (recur acc# (next ~s) (unchecked-inc ~steps)))))))

;; A stage is a lazy seq whose thunk can also feed its items straight to a reduction, which it does if nothing else
;; can ask for them. So a pipeline becomes one loop that makes no seq. Chunks stay whole, so that the program's
;; functions are called in the same order.

(defmacro rt/stage
  "A lazy seq of the value of lazily. Its other way is the form fused, which gives the result of passing its items
  to the functions on-item and on-chunk, from acc."
  [lazily on-item-on-chunk-acc fused]
  `(rt/lazy-seq (~(with-meta 'fn* {:once true}) ([] ~lazily) (~on-item-on-chunk-acc ~fused))))

(defn rt/by-items
  "The function that passes the items of a chunk to on-item."
  [on-item]
  (rt/specialised (fn [acc items] (rt/reducing-chunk on-item acc items))))

(defn rt/pour
  "Reduces coll from acc, by on-chunk where it has chunks and by on-item elsewhere. Leaves a reduced result wrapped."
  [coll on-item on-chunk acc]
  (if (rt/stage? coll)
    ((rt/thunk-of coll) on-item on-chunk acc)
    ((rt/specialised (fn [acc s]
                       (loop [acc acc s s]
                         (cond
                           (nil? s)         acc
                           (chunked-seq? s) (let [acc (on-chunk acc (chunk-first s))]
                                              (if (reduced? acc) acc (recur acc (chunk-next s))))
                           :else            (let [acc (on-item acc (first s))]
                                              (if (reduced? acc) acc (recur acc (next s))))))))
     acc (seq coll))))

(defn rt/reduce-pipeline
  "Reduces a seq whose first item or chunk is followed by a stage."
  [f acc s]
  (let [on-chunk (rt/by-items f)
        chunked? (chunked-seq? s)
        acc      (if chunked? (on-chunk acc (chunk-first s)) (f acc (first s)))]
    (unreduced (if (reduced? acc) acc (rt/pour (if chunked? (chunk-rest s) (rest s)) f on-chunk acc)))))

;; A long reduction runs in a closure over f. That has a variant for each f, which inlines it.

(defn rt/reduce-long-seq
  "Reduces a seq that has many items."
  [f acc s]
  ((rt/specialised (fn [acc s] (rt/reducing-seq f acc s steps false nil))) acc s))

(defn rt/reduce-long-range
  "Reduces a range of longs that has many items."
  [f acc numbers]
  ((rt/specialised (fn [acc ^long start ^long step ^long size]
                     (loop [acc acc x start left size]
                       (if (pos? left)
                         (let [acc (f acc x)]
                           (if (reduced? acc) (deref acc) (recur acc (unchecked-add x step) (unchecked-dec left))))
                         acc))))
   acc (first numbers) (unchecked-subtract (nth numbers 1) (first numbers)) (count numbers)))

(defn rt/reduce-seq
  "Reduces a seq or nil."
  [f acc s]
  (rt/reducing-seq f acc s steps (>= steps 64)
                   (if (rt/before-stage? s) (rt/reduce-pipeline f acc s) (rt/reduce-long-seq f acc s))))

(defn rt/reduce-long-run
  "Reduces a long range or vector."
  [f acc coll]
  (if (instance? clojure.lang.LongRange coll)
    (rt/reduce-long-range f acc coll)
    (rt/reduce-long-seq f acc (seq coll))))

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
     (if (rt/long-run? coll) (rt/reduce-long-run f (first coll) (next coll)) (rt/reduce f coll))
     (if-let [method (when-not (seq? coll) (rt/extended :reduce coll))]
       (method coll f)
       (if-let [s (seq coll)]
         (rt/reduce-seq f (first s) (next s))
         (f)))))
  ([f val coll]
   (if (rt/self-reducing? coll)
     (if (rt/long-run? coll) (rt/reduce-long-run f val coll) (rt/reduce f val coll))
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

(defn rt/into-transient
  "into for a collection of a user type that has a transient."
  ([to from] (with-meta (persistent! (reduce conj! (transient to) from)) (meta to)))
  ([to xform from]
   (let [metadata (meta to)
         step     (fn ([held] (with-meta (persistent! held) metadata)) ([held x] (conj! held x)))]
     (transduce xform step (transient to) from))))

(defn into
  "Returns to with every item of from added by conj, after passing through xform if there is one."
  ([] [])
  ([to] to)
  ([to from] (if (rt/has-own-transient? to) (rt/into-transient to from) (reduce conj to from)))
  ([to xform from]
   (if (rt/has-own-transient? to) (rt/into-transient to xform from) (transduce xform conj to from))))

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
