;; Lazy functions that transform, select and combine items, with their transducers.
;;
;; Those that pass chunks on do so exactly where the JVM does, since programs can see how much is
;; realised.

(defmacro rt/rechunk
  "A new chunk. For each item x and its index i in the chunk items, body gives the next state of out."
  [[out i x] items & body]
  `(let [items# ~items
         size#  (count items#)]
     (loop [~out (rt/new-chunk size#) ~i 0]
       (if (< ~i size#)
         (recur (let [~x (nth items# ~i)] ~@body) (unchecked-inc ~i))
         ~out))))

(defmacro rt/chunked-stage
  "A stage that is lazily when it is not fused. When it is, step gives the next state of out for each item x of coll,
  and may use (emit out item) for that."
  [coll [emit out x] step lazily]
  `(rt/stage ~lazily [on-item# on-chunk# acc#]
             (rt/pour ~coll
                      (rt/specialised (fn [~out ~x] (let [~emit on-item#] ~step)))
                      (rt/specialised (fn [acc# items#]
                                        (let [~emit (fn [chunk# item#] (rt/add-to-chunk chunk# item#))]
                                          (on-chunk# acc# (rt/rechunk [~out i# ~x] items# ~step)))))
                      acc#)))

(defmacro rt/in-step
  "A lazy seq that ends with the shortest of the locals colls. Until then it is head and then tail.
  In both, items name the first items. In tail, colls name the remainders."
  [colls items head tail]
  (let [rebound (fn [names f] (reduce into [] (rt/map-forms (fn [i] [(nth names i) (list f (nth colls i))])
                                                             (range (count colls)))))]
    `(lazy-seq
      (let ~(rebound colls `seq)
        (when (and ~@colls)
          (let ~(rebound items `first)
            (cons ~head (let ~(rebound colls `rest) ~tail))))))))

(defn rt/seqs-if-all
  "A vector of the seq of each of colls, or nil as soon as one is empty."
  [colls]
  (reduce (fn [seqs coll] (if-let [s (seq coll)] (conj seqs s) (reduced nil))) [] colls))

(defn rt/map-many
  "map over any number of collections."
  [f colls]
  (lazy-seq
   (when-let [seqs (rt/seqs-if-all colls)]
     (cons (apply f (rt/map-forms first seqs)) (rt/map-many f (rt/map-forms rest seqs))))))

(defn map
  "Returns a lazy seq of f applied to the first items of the collections, then to the second ones,
  and so on until one runs out. With no collection, returns a transducer."
  ([f]
   (fn [rf]
     (rt/specialised
      (fn
        ([] (rf))
        ([result] (rf result))
        ([result x] (rf result (f x)))
        ([result x & xs] (rf result (apply f x xs)))))))
  ([f coll]
   (rt/chunked-stage
    coll [emit out x] (emit out (f x))
    (when-let [s (seq coll)]
      (if (chunked-seq? s)
        (chunk-cons (rt/rechunk [out i x] (chunk-first s) (rt/add-to-chunk out (f x)))
                    (map f (chunk-rest s)))
        (cons (f (first s)) (map f (rest s)))))))
  ([f c1 c2] (rt/in-step [c1 c2] [x y] (f x y) (map f c1 c2)))
  ([f c1 c2 c3] (rt/in-step [c1 c2 c3] [x y z] (f x y z) (map f c1 c2 c3)))
  ([f c1 c2 c3 & colls] (rt/map-many f (list* c1 c2 c3 colls))))

(defn mapv
  "Like map, but returns a vector at once."
  ([f coll] (reduce (fn [results x] (conj results (f x))) [] coll))
  ([f c1 c2]
   (loop [results [] s1 (seq c1) s2 (seq c2)]
     (if (and s1 s2)
       (recur (conj results (f (first s1) (first s2))) (next s1) (next s2))
       results)))
  ([f c1 c2 & colls] (into [] (apply map f c1 c2 colls))))

(defn mapcat
  "Returns the concatenation of the collections that map gives for f. With no collection, returns
  a transducer."
  ([f] (comp (map f) cat))
  ([f coll] (apply concat (map f coll)))
  ([f coll & colls] (apply concat (apply map f coll colls))))

(defn filter
  "Returns a lazy seq of the items of coll for which pred is truthy. With no collection, returns a
  transducer."
  ([pred]
   (fn [rf] (rt/step rf [result x] (if (pred x) (rf result x) result))))
  ([pred coll]
   (rt/chunked-stage
    coll [emit out x] (if (pred x) (emit out x) out)
    (loop [s (seq coll)]
      (cond
        (nil? s)         nil
        (chunked-seq? s) (chunk-cons (rt/rechunk [out i x] (chunk-first s) (if (pred x) (rt/add-to-chunk out x) out))
                                     (filter pred (chunk-rest s)))
        :else            (let [x (first s)]
                           (if (pred x) (cons x (filter pred (rest s))) (recur (next s)))))))))

(defn remove
  "Returns a lazy seq of the items of coll for which pred is nil or false. With no collection,
  returns a transducer."
  ([pred]
   (fn [rf] (rt/step rf [result x] (if (pred x) result (rf result x)))))
  ([pred coll] (filter (rt/specialised #(not (pred %))) coll)))

(defn rt/keep-from
  "A lazy seq of each (f index item) that is not identical to omitted, counting from start."
  [f omitted start coll]
  (lazy-seq
   (loop [start start s (seq coll)]
     (cond
       (nil? s)         nil
       (chunked-seq? s) (let [items (chunk-first s)]
                          (chunk-cons (rt/rechunk [out i x] items
                                        (let [y (f (+ start i) x)]
                                          (if (identical? y omitted) out (rt/add-to-chunk out y))))
                                      (rt/keep-from f omitted (+ start (count items)) (chunk-rest s))))
       :else            (let [y (f start (first s))]
                          (if (identical? y omitted)
                            (recur (inc start) (next s))
                            (cons y (rt/keep-from f omitted (inc start) (rest s)))))))))

(defn keep
  "Returns a lazy seq of the results of f on the items of coll, without those that are nil. With
  no collection, returns a transducer."
  ([f]
   (fn [rf] (rt/step rf [result x] (if-some [y (f x)] (rf result y) result))))
  ([f coll] (rt/keep-from (rt/specialised (fn [_ x] (f x))) nil 0 coll)))

(defn map-indexed
  "Returns a lazy seq of (f index item) for the items of coll, counting from 0. With no collection,
  returns a transducer."
  ([f]
   (fn [rf]
     (let [index (volatile! -1)]
       (rt/step rf [result x] (rf result (f (vswap! index inc) x))))))
  ([f coll] (rt/keep-from f ::rt/nothing 0 coll)))

(defn keep-indexed
  "Like map-indexed, but leaves out the results that are nil."
  ([f]
   (fn [rf]
     (let [index (volatile! -1)]
       (rt/step rf [result x] (if-some [y (f (vswap! index inc) x)] (rf result y) result)))))
  ([f coll] (rt/keep-from f nil 0 coll)))

(defn replace
  "Returns coll with each item that is a key of smap replaced by its value: a vector for a vector,
  else a lazy seq. With no collection, returns a transducer."
  ([smap] (map #(if-let [entry (find smap %)] (val entry) %)))
  ([smap coll]
   (if (vector? coll)
     (into (empty coll) (replace smap) coll)
     (map #(if-let [entry (find smap %)] (val entry) %) coll))))

(defn rt/unseen
  "A lazy seq of the first occurrences in coll of the items that are not in the set seen."
  [seen coll]
  (lazy-seq
   (loop [s (seq coll)]
     (when s
       (let [x (first s)]
         (if (contains? seen x)
           (recur (next s))
           (cons x (rt/unseen (conj seen x) (rest s)))))))))

(defn distinct
  "Returns a lazy seq of the items of coll without repeats. With no collection, returns a transducer."
  ([]
   (fn [rf]
     (let [seen (volatile! (transient #{}))]
       (rt/step rf [result x]
         (if (contains? (deref seen) x)
           result
           (do (vswap! seen conj! x) (rf result x)))))))
  ([coll] (rt/unseen #{} coll)))

(defn distinct?
  "Returns true if no two of the arguments are equal."
  ([x] true)
  ([x y] (not= x y))
  ([x y & more]
   (boolean (reduce (fn [seen item] (if (contains? seen item) (reduced nil) (conj seen item)))
                    #{}
                    (list* x y more)))))

(defn dedupe
  "Returns a lazy seq of the items of coll without those equal to the one before. With no
  collection, returns a transducer."
  ([]
   (fn [rf]
     (let [previous (volatile! ::rt/nothing)]
       (rt/step rf [result x]
         (let [repeated? (= (deref previous) x)]
           (vreset! previous x)
           (if repeated? result (rf result x)))))))
  ([coll] (sequence (dedupe) coll)))

(defn interleave
  "Returns a lazy seq of the first item of each collection, then the second of each, and so on
  until one runs out."
  ([] ())
  ([c1] (lazy-seq c1))
  ([c1 c2] (rt/in-step [c1 c2] [x y] x (cons y (interleave c1 c2))))
  ([c1 c2 & colls]
   (lazy-seq
    (when-let [seqs (rt/seqs-if-all (list* c1 c2 colls))]
      (concat (apply list (mapv first seqs)) (apply interleave (mapv rest seqs)))))))

(defn interpose
  "Returns a lazy seq of the items of coll with sep between them. With no collection, returns a
  transducer."
  ([sep]
   (fn [rf]
     (let [started? (volatile! false)]
       (rt/step rf [result x]
         (let [result (if (deref started?) (rf result sep) (do (vreset! started? true) result))]
           (if (reduced? result) result (rf result x)))))))
  ([sep coll] (lazy-seq (next (interleave (repeat sep) coll)))))

(defn reductions
  "Returns a lazy seq of the results that reduce goes through, from its starting value to its last."
  ([f coll]
   (lazy-seq
    (if-let [s (seq coll)]
      (reductions f (first s) (rest s))
      (list (f)))))
  ([f init coll]
   (if (reduced? init)
     (list (deref init))
     (cons init (lazy-seq (when-let [s (seq coll)] (reductions f (f init (first s)) (rest s))))))))

(defn tree-seq
  "Returns a lazy seq of the nodes of a tree, each before its descendants. (children node) gives
  the children of each node for which branch? is truthy."
  [branch? children root]
  (lazy-seq
   (cons root (when (branch? root) (mapcat #(tree-seq branch? children %) (children root))))))

(defn flatten
  "Returns a lazy seq of everything that is not sequential inside x, at any depth of sequential
  collections. It is empty if x itself is not one."
  [x]
  (remove sequential? (rest (tree-seq sequential? seq x))))

(defn xml-seq
  "Returns a lazy seq of the elements and strings in an XML tree, in document order."
  [root]
  (tree-seq #(not (string? %)) #(seq (:content %)) root))

(defn repeatedly
  "Returns a lazy seq of the results of calling f with no arguments, n times or for ever."
  ([f] (lazy-seq (cons (f) (repeatedly f))))
  ([n f] (lazy-seq (when (pos? n) (cons (f) (repeatedly (dec n) f))))))

(defn re-seq
  "Returns a lazy seq of the successive matches of re in s, each as re-groups gives it, or nil."
  [re s]
  (let [matcher (re-matcher re s)]
    ((fn matches []
       (when-let [match (re-find matcher)]
         (cons match (lazy-seq (matches))))))))
