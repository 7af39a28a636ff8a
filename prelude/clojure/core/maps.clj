;; Building and updating maps and other associative collections.

(defmacro rt/updating
  "The collection in the local m with the value under the local k replaced by the result of body,
  which sees the old value as old. If nothing else holds m, it lets go of that value meanwhile, so
  that body can update it in place."
  [[old m k] & body]
  `(let [~old (get ~m ~k)
         ~m   (rt/vacate ~m ~k ~old)]
     (assoc ~m ~k (do ~@body))))

(defn update
  "Returns m with the value under k, nil if there is none, replaced by (f value args...)."
  ([m k f] (rt/updating [old m k] (f old)))
  ([m k f x] (rt/updating [old m k] (f old x)))
  ([m k f x y] (rt/updating [old m k] (f old x y)))
  ([m k f x y z] (rt/updating [old m k] (f old x y z)))
  ([m k f x y z & more] (rt/updating [old m k] (apply f old x y z more))))

(defn rt/path
  "The keys ks as a vector, which is walked with no allocation."
  [ks]
  (if (vector? ks) ks (into [] ks)))

(defn rt/update-path
  "update-in, from the key at depth in the vector path."
  [m path depth f]
  (let [k (nth path depth nil) deeper (inc depth)]
    (rt/updating [old m k]
      (if (< deeper (count path)) (rt/update-path old path deeper f) (f old)))))

(defn update-in
  "Like update, for the value at the path of keys ks in nested collections. Missing levels become maps."
  ([m ks f] (rt/update-path m (rt/path ks) 0 f))
  ([m ks f x] (update-in m ks #(f % x)))
  ([m ks f x y] (update-in m ks #(f % x y)))
  ([m ks f x y & more] (update-in m ks #(apply f % x y more))))

(defn rt/assoc-path
  "assoc-in, from the key at depth in the vector path."
  [m path depth v]
  (let [k (nth path depth nil) deeper (inc depth)]
    (if (< deeper (count path))
      (rt/updating [old m k] (rt/assoc-path old path deeper v))
      (assoc m k v))))

(defn assoc-in
  "Returns m with v at the path of keys ks in nested collections. Missing levels become maps."
  [m ks v]
  (rt/assoc-path m (rt/path ks) 0 v))

(defn rt/get-path
  "get-in, from the key at depth in the vector path. It is a recursion so that a known path unrolls."
  ([m path depth]
   (if (< depth (count path)) (rt/get-path (get m (nth path depth)) path (inc depth)) m))
  ([m path depth not-found]
   (if (< depth (count path))
     (let [found (get m (nth path depth) ::rt/nothing)]
       (if (identical? found ::rt/nothing) not-found (rt/get-path found path (inc depth) not-found)))
     m)))

(defn get-in
  "Returns the value at the path of keys ks in nested collections, or else not-found or nil."
  ([m ks] (rt/get-path m (rt/path ks) 0))
  ([m ks not-found] (rt/get-path m (rt/path ks) 0 not-found)))

(defn merge
  "Returns the first map with the entries of the others added; the last value for a key wins.
  Returns nil if all are nil."
  ([] nil)
  ([m] (or m nil))
  ([m1 m2] (when (or m1 m2) (conj (or m1 {}) m2)))
  ([m1 m2 & maps] (reduce merge (merge m1 m2) maps)))

(defn merge-with
  "Like merge, but a key that is there already gets (f old-value new-value)."
  [f & maps]
  (when (some identity maps)
    (let [add (fn [m k v] (if (contains? m k) (update m k f v) (assoc m k v)))]
      (reduce (fn [m other]
                (if (map? other)
                  (rt/reduce-kv add (or m {}) other)
                  (reduce #(add %1 (key %2) (val %2)) (or m {}) other)))
              maps))))

(defn select-keys
  "Returns a map of the entries of map whose keys are in keyseq, with its metadata."
  [map keyseq]
  (with-meta (reduce (fn [selected k] (conj selected (find map k))) {} keyseq) (meta map)))

(defn zipmap
  "Returns a map from each of keys to the item of vals at the same position."
  [keys vals]
  (loop [m {} ks (seq keys) vs (seq vals)]
    (if (and ks vs)
      (recur (assoc m (first ks) (first vs)) (next ks) (next vs))
      m)))

(defn update-vals
  "Returns a map with the keys and metadata of m, and (f v) in place of each value v."
  [m f]
  (let [start (if (instance? clojure.lang.IEditableCollection m) m {})]
    (with-meta (if (rt/has-own-transient? m)
                 (persistent! (reduce-kv (fn [result k v] (assoc! result k (f v))) (transient m) m))
                 (reduce-kv (fn [result k v] (assoc result k (f v))) start m))
               (meta m))))

(defn update-keys
  "Returns a map with the values and metadata of m, and (f k) in place of each key k."
  [m f]
  (with-meta (reduce-kv (fn [result k v] (assoc result (f k) v)) {} m) (meta m)))

(defn frequencies
  "Returns a map from each distinct item of coll to the number of times it occurs."
  [coll]
  (reduce (fn [counts x] (assoc counts x (inc (get counts x 0)))) {} coll))

(defn group-by
  "Returns a map from each result of f on the items of coll to a vector of the items that gave it, in order."
  [f coll]
  (reduce (fn [groups x]
            (let [k (f x)]
              (rt/updating [group groups k] (conj (or group []) x))))
          {}
          coll))
