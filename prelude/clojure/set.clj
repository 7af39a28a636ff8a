(ns clojure.set
  "Set algebra, and relational algebra on sets of maps.")

;; The operations walk the smaller operand, so the result has the type of the other.

(defn- fold-from
  "Reduces sets with f, starting from the one that (pick count sets...) chooses."
  [pick f sets]
  (let [start (apply pick count sets)]
    (reduce f start (remove #(identical? start %) sets))))

(defn union
  "Returns a set of the items that are in any of the sets."
  ([] #{})
  ([s1] s1)
  ([s1 s2] (if (< (count s1) (count s2)) (into s2 s1) (into s1 s2)))
  ([s1 s2 & sets] (fold-from max-key into (conj sets s2 s1))))

(defn select
  "Returns the set of the items of xset for which pred is truthy."
  [pred xset]
  (reduce (fn [kept x] (if (pred x) kept (disj kept x))) xset xset))

(defn intersection
  "Returns a set of the items that are in all of the sets."
  ([s1] s1)
  ([s1 s2]
   (if (< (count s2) (count s1))
     (select #(contains? s1 %) s2)
     (select #(contains? s2 %) s1)))
  ([s1 s2 & sets] (fold-from min-key intersection (conj sets s2 s1))))

(defn difference
  "Returns s1 without the items that are in any of the other sets."
  ([s1] s1)
  ([s1 s2]
   (if (< (count s1) (count s2))
     (select #(not (contains? s2 %)) s1)
     (reduce disj s1 s2)))
  ([s1 s2 & sets] (reduce difference (difference s1 s2) sets)))

(defn subset?
  "Returns true if every item of set1 is in set2."
  [set1 set2]
  (and (<= (count set1) (count set2))
       (every? #(contains? set2 %) set1)))

(defn superset?
  "Returns true if every item of set2 is in set1."
  [set1 set2]
  (subset? set2 set1))

(defn map-invert
  "Returns a map from each value of m to its key."
  [m]
  (reduce-kv (fn [inverse k v] (assoc inverse v k)) {} m))

(defn rename-keys
  "Returns map with each of its keys that is in kmap replaced by its value there."
  [map kmap]
  (reduce (fn [renamed [old new]]
            (if-let [entry (find map old)] (assoc renamed new (val entry)) renamed))
          (reduce dissoc map (keys kmap))
          kmap))

(defn- map-rows
  "The set of (f row) for each row of xrel, with its metadata."
  [f xrel]
  (with-meta (into #{} (map f) xrel) (meta xrel)))

(defn project
  "Returns the set of the maps in xrel, each cut down to the keys ks."
  [xrel ks]
  (map-rows #(select-keys % ks) xrel))

(defn rename
  "Returns the set of the maps in xrel, each passed through rename-keys with kmap."
  [xrel kmap]
  (map-rows #(rename-keys % kmap) xrel))

(defn index
  "Returns a map from each distinct (select-keys row ks) to the set of the rows of xrel that give it."
  [xrel ks]
  (reduce (fn [groups row] (update groups (select-keys row ks) (fnil conj #{}) row)) {} xrel))

(defn- join-indexed
  "Merges each row of probing into the rows of indexed that it matches. pairing maps the keys to
  compare in the former to those in the latter."
  [indexed probing pairing]
  (let [groups (index indexed (vals pairing))]
    (set (for [row   probing
               match (get groups (rename-keys (select-keys row (keys pairing)) pairing))]
           (merge match row)))))

(defn join
  "Returns the set of the merges of a map in xrel and a map in yrel that agree on their common keys.
  With km, they must instead agree under each of its keys in xrel and that key's value in yrel."
  ([xrel yrel]
   (if (and (seq xrel) (seq yrel))
     (let [common (intersection (set (keys (first xrel))) (set (keys (first yrel))))]
       (join xrel yrel (zipmap common common)))
     #{}))
  ([xrel yrel km]
   (if (<= (count xrel) (count yrel))
     (join-indexed xrel yrel (map-invert km))
     (join-indexed yrel xrel km))))
