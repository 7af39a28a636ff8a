;; Eager functions that walk to a position in a seq.

(defn ffirst
  "Returns the first item of the first item of x."
  [x]
  (first (first x)))

(defn nfirst
  "Returns next of the first item of x."
  [x]
  (next (first x)))

(defn fnext
  "Returns the second item of x."
  [x]
  (first (next x)))

(defn nnext
  "Returns the seq of the items of x after the second, or nil."
  [x]
  (next (next x)))

(defn empty?
  "Returns true if coll has no items."
  [coll]
  (if (counted? coll) (zero? (count coll)) (nil? (seq coll))))

(defn not-empty
  "Returns coll if it has items, and otherwise nil."
  [coll]
  (when (seq coll) coll))

(defn last
  "Returns the last item of coll, or nil, by walking all of it."
  [coll]
  (loop [item nil s (seq coll)]
    (if s (recur (first s) (next s)) item)))

(defn butlast
  "Returns a seq of all the items of coll but the last, or nil if there are none."
  [coll]
  (when-let [s (seq coll)]
    (seq (pop (into [] s)))))

(defn nthrest
  "Returns the items of coll after the first n, or coll itself if n is not positive."
  [coll n]
  (if (pos? n) (or (nthnext coll n) ()) coll))

(defn take-last
  "Returns a seq of the last n items of coll, or nil if there are none."
  [n coll]
  (loop [s (seq coll) scout (nthnext s n)]
    (if scout (recur (next s) (next scout)) s)))

(defn bounded-count
  "Returns the count of coll if it knows it, and otherwise counts no more than n of its items."
  [n coll]
  (if (counted? coll)
    (count coll)
    (reduce (fn [seen tail] (if (and tail (< seen n)) (inc seen) (reduced seen)))
            0
            (iterate next (seq coll)))))

(defn dorun
  "Walks coll, or n steps of it, for the effects of realising it, and keeps nothing. Returns nil."
  ([coll]
   (loop [s (seq coll)]
     (when s (recur (if (chunked-seq? s) (chunk-next s) (next s))))))
  ([n coll]
   (nthnext coll n)
   nil))

(defn doall
  "Realises coll, or n steps of it, and returns it."
  ([coll] (dorun coll) coll)
  ([n coll] (dorun n coll) coll))
