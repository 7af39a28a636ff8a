;; Sorted and random order.

(defn rt/bound
  "A predicate of the entries of the sorted collection sc: whether their key stands to key as test asks."
  [sc test key]
  (fn [entry] (test (rt/sorted-compare sc entry key) 0)))

(defn rt/seq-from-bound
  "The entries of sc, in either direction, from the first that is within the bound."
  [sc ascending? test key]
  (when-let [s (rt/sorted-seq-from sc key ascending?)]
    (if ((rt/bound sc test key) (first s)) s (next s))))

(defn rt/seq-between
  "The entries of sc, in either direction, from one bound to another."
  [sc ascending? from-test from-key to-test to-key]
  (when (rt/sorted-seq-from sc from-key ascending?)
    (take-while (rt/bound sc to-test to-key) (rt/seq-from-bound sc ascending? from-test from-key))))

(defn subseq
  "Returns the entries of the sorted collection sc, ascending, whose keys pass each test against
  its key. A test is one of <, <=, > and >=."
  ([sc test key]
   (if (or (identical? test >) (identical? test >=))
     (rt/seq-from-bound sc true test key)
     (take-while (rt/bound sc test key) (rt/sorted-seq sc true))))
  ([sc start-test start-key end-test end-key]
   (rt/seq-between sc true start-test start-key end-test end-key)))

(defn rsubseq
  "Like subseq, but descending."
  ([sc test key]
   (if (or (identical? test <) (identical? test <=))
     (rt/seq-from-bound sc false test key)
     (take-while (rt/bound sc test key) (rt/sorted-seq sc false))))
  ([sc start-test start-key end-test end-key]
   (rt/seq-between sc false end-test end-key start-test start-key)))

(defn rand-nth
  "Returns a random item of the sequential collection coll."
  [coll]
  (nth coll (rand-int (count coll))))

(defn random-sample
  "Returns a lazy seq that has each item of coll with probability prob. With no collection, returns
  a transducer."
  ([prob] (filter (fn [_] (< (rand) prob))))
  ([prob coll] (filter (fn [_] (< (rand) prob)) coll)))

(defn shuffle
  "Returns a vector of the items of coll in random order."
  [coll]
  ;; Fisher-Yates, inside out: each item takes a random place, whose occupant moves to the end.
  (reduce (fn [v x]
            (let [place (rand-int (inc (count v)))
                  moved (nth v place x)]
              (assoc (conj v moved) place x)))
          []
          (rt/expect java.util.Collection coll)))
