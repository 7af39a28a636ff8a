;; Lazy functions that cut a seq by position or by content, with their transducers.

(defn rt/pour-items
  "rt/pour, for a stage that passes no chunks on."
  [coll on-item acc]
  (rt/pour coll on-item (rt/by-items on-item) acc))

(defn take
  "Returns a lazy seq of the first n items of coll, or of all if there are fewer. With no
  collection, returns a transducer."
  ([n]
   (fn [rf]
     (let [wanted (volatile! n)]
       (rt/step rf [result x]
         (let [due?   (pos? (deref wanted))
               more?  (pos? (vswap! wanted dec))
               result (if due? (rf result x) result)]
           (if more? result (ensure-reduced result)))))))
  ([n coll]
   (rt/stage (when (pos? n)
               (when-let [s (seq coll)]
                 (cons (first s) (take (dec n) (rest s)))))
             [on-item _ acc]
             (if (pos? n) (rt/pour-items coll ((take n) on-item) acc) acc))))

(defn take-while
  "Returns a lazy seq of the items of coll before the first for which pred is nil or false. With no
  collection, returns a transducer."
  ([pred]
   (fn [rf] (rt/step rf [result x] (if (pred x) (rf result x) (reduced result)))))
  ([pred coll]
   (rt/stage (when-let [s (seq coll)]
               (let [x (first s)]
                 (when (pred x) (cons x (take-while pred (rest s))))))
             [on-item _ acc]
             (rt/pour-items coll ((take-while pred) on-item) acc))))

(defn drop
  "Returns a lazy seq of the items of coll after the first n. With no collection, returns a transducer."
  ([n]
   (fn [rf]
     (let [unwanted (volatile! n)]
       (rt/step rf [result x]
         (if (pos? (deref unwanted))
           (do (vswap! unwanted dec) result)
           (rf result x))))))
  ([n coll]
   (if (instance? clojure.lang.IDrop coll)
     (or (nthnext coll n) ())
     (lazy-seq (nthnext coll n)))))

(defn drop-while
  "Returns a lazy seq of the items of coll from the first for which pred is nil or false. With no
  collection, returns a transducer."
  ([pred]
   (fn [rf]
     (let [dropping? (volatile! true)]
       (rt/step rf [result x]
         (if (and (deref dropping?) (vreset! dropping? (pred x)))
           result
           (rf result x))))))
  ([pred coll]
   (lazy-seq
    (loop [s (seq coll)]
      (if (and s (pred (first s))) (recur (next s)) s)))))

(defn drop-last
  "Returns a lazy seq of all the items of coll but the last n, by default 1."
  ([coll] (drop-last 1 coll))
  ([n coll] (map (fn [x _] x) coll (drop n coll))))

(defn take-nth
  "Returns a lazy seq of the first item of coll and every nth after it. With no collection, returns
  a transducer."
  ([n]
   (fn [rf]
     (let [index (volatile! -1)]
       (rt/step rf [result x] (if (zero? (rem (vswap! index inc) n)) (rf result x) result)))))
  ([n coll]
   (lazy-seq
    (when-let [s (seq coll)]
      (cons (first s) (take-nth n (drop n s)))))))

(defn replicate
  "Returns a lazy seq of n times x. Use repeat instead."
  {:deprecated "1.3"}
  [n x]
  (take n (repeat x)))

(defn split-at
  "Returns [(take n coll) (drop n coll)]."
  [n coll]
  [(take n coll) (drop n coll)])

(defn splitv-at
  "Like split-at, but the first part is a vector."
  [n coll]
  [(into [] (take n) coll) (drop n coll)])

(defn split-with
  "Returns [(take-while pred coll) (drop-while pred coll)]."
  [pred coll]
  [(take-while pred coll) (drop-while pred coll)])

(defn rt/partition
  "A lazy seq of (shape part) for the parts of n items that start step apart. A short part ends it,
  and is kept as (shape (complete part)) if there is a function complete."
  [shape n step complete coll]
  (lazy-seq
   (when-let [s (seq coll)]
     (let [part (rt/take-now n s)]
       (cond
         (= n (count part)) (cons (shape part) (rt/partition shape n step complete (nthrest s step)))
         complete           (list (shape (complete part))))))))

(defn partition
  "Returns a lazy seq of seqs of n items each, which start step apart, by default n. A last part
  that is too short is dropped, unless there is a pad, whose items then fill it as far as they go."
  ([n coll] (rt/partition identity n n nil coll))
  ([n step coll] (rt/partition identity n step nil coll))
  ([n step pad coll] (rt/partition identity n step #(take n (concat % pad)) coll)))

(defn partitionv
  "Like partition, but the parts are vectors."
  ([n coll] (rt/partition vec n n nil coll))
  ([n step coll] (rt/partition vec n step nil coll))
  ([n step pad coll] (rt/partition vec n step #(take n (concat % pad)) coll)))

(defmacro rt/buffering-step
  "Like rt/step, but its completion first passes on what is left in buffer, as a vector."
  [rf buffer params & body]
  `(fn
     ([] (~rf))
     ([result#]
      (~rf (if (pos? (count ~buffer)) (unreduced (~rf result# (rt/buffer-take! ~buffer))) result#)))
     (~params ~@body)))

(defn partition-all
  "Like partition, but keeps the short parts at the end. With no collection, returns a transducer,
  whose parts are vectors."
  ([n]
   (let [n (long n)]
     (fn [rf]
       (let [part (rt/buffer)]
         (rt/buffering-step rf part [result x]
           (if (== n (rt/buffer-add! part x)) (rf result (rt/buffer-take! part)) result))))))
  ([n coll] (partition-all n n coll))
  ([n step coll]
   (lazy-seq
    (when-let [s (seq coll)]
      (cons (rt/take-now n s) (partition-all n step (nthrest s step)))))))

(defn partitionv-all
  "Like partition-all, but the parts are vectors."
  ([n] (partition-all n))
  ([n coll] (partitionv-all n n coll))
  ([n step coll]
   (lazy-seq
    (when-let [s (seq coll)]
      (cons (vec (rt/take-now n s)) (partitionv-all n step (drop step s)))))))

(defn partition-by
  "Returns a lazy seq of the runs of items of coll for which f gives equal results. With no
  collection, returns a transducer, whose runs are vectors."
  ([f]
   (fn [rf]
     (let [run (rt/buffer) mark (volatile! ::rt/nothing)]
       (rt/buffering-step rf run [result x]
         (let [previous (deref mark)
               current  (vreset! mark (f x))
               result   (if (or (identical? previous ::rt/nothing) (= current previous))
                          result
                          (rf result (rt/buffer-take! run)))]
           (when-not (reduced? result) (rt/buffer-add! run x))
           result)))))
  ([f coll]
   (lazy-seq
    (when-let [s (seq coll)]
      (let [mark (f (first s))
            run  (cons (first s) (take-while #(= mark (f %)) (next s)))]
        (cons run (partition-by f (lazy-seq (nthnext s (count run))))))))))
