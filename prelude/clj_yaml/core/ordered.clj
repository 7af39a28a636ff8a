;; A map and a set that keep the order in which their keys came, at any size.

;; places maps each key to its index in entries, where a removed one leaves nil.
(deftype OrderedMap [places entries metadata]
  clojure.lang.IPersistentMap
  (count [_] (count places))
  (seq [_] (seq (remove nil? entries)))
  (empty [_] (OrderedMap. {} [] metadata))
  (containsKey [_ k] (contains? places k))
  (entryAt [_ k] (some-> (places k) entries))
  (valAt [this k] (.valAt this k nil))
  (valAt [_ k otherwise] (if-let [place (places k)] (val (entries place)) otherwise))
  (assoc [_ k v]
    (let [place (places k (count entries))]
      (OrderedMap. (assoc places k place) (assoc entries place (clojure.lang.MapEntry/create k v)) metadata)))
  (assocEx [this k v] (if (contains? places k) (throw (RuntimeException. "Key already present")) (assoc this k v)))
  (without [this k]
    (if-let [place (places k)]
      (let [smaller (OrderedMap. (dissoc places k) (assoc entries place nil) metadata)]
        (if (> (count entries) (* 2 (count places))) (into (empty this) smaller) smaller))
      this))
  (cons [this x]
    (if (vector? x)
      (if (= 2 (count x)) (assoc this (x 0) (x 1)) (throw (IllegalArgumentException. "Vector arg to map conj must be a pair")))
      (reduce #(assoc %1 (key %2) (val %2)) this (if (instance? java.util.Map$Entry x) [x] x))))
  (equiv [this other] (= (into {} this) other))
  (iterator [this] (.iterator ^Iterable (sequence (seq this))))
  clojure.lang.MapEquivalence
  clojure.lang.IHashEq
  (hasheq [this] (hash-unordered-coll this))
  clojure.lang.Reversible
  (rseq [_] (seq (remove nil? (rseq entries))))
  clojure.lang.IObj
  (meta [_] metadata)
  (withMeta [_ m] (OrderedMap. places entries m))
  clojure.lang.IFn
  (invoke [this k] (.valAt this k nil))
  (invoke [this k otherwise] (.valAt this k otherwise))
  (applyTo [this args] (apply get this args))
  java.util.Map
  (size [_] (count places))
  (isEmpty [_] (empty? places))
  (get [this k] (.valAt this k nil))
  (containsValue [this v] (boolean (some #(= v %) (vals this))))
  (keySet [this] (java.util.LinkedHashSet. ^java.util.Collection (vec (keys this))))
  (values [this] (vec (vals this)))
  (entrySet [this] (java.util.LinkedHashSet. ^java.util.Collection (vec this)))
  Object
  (equals [this other] (.equals ^Object (into {} this) other))
  (hashCode [this] (.hashCode ^Object (into {} this)))
  (toString [this] (pr-str this)))

(deftype OrderedSet [members metadata]
  clojure.lang.IPersistentSet
  (count [_] (count members))
  (seq [_] (keys members))
  (empty [_] (OrderedSet. (empty members) metadata))
  (contains [_ x] (contains? members x))
  (get [_ x] (members x))
  (cons [this x] (if (contains? members x) this (OrderedSet. (assoc members x x) metadata)))
  (disjoin [_ x] (OrderedSet. (dissoc members x) metadata))
  (equiv [this other] (= (into #{} this) other))
  clojure.lang.IHashEq
  (hasheq [this] (hash-unordered-coll this))
  clojure.lang.IObj
  (meta [_] metadata)
  (withMeta [_ m] (OrderedSet. members m))
  clojure.lang.IFn
  (invoke [_ x] (members x))
  (applyTo [_ args] (apply get members args))
  java.util.Set
  (size [_] (count members))
  (isEmpty [_] (empty? members))
  (containsAll [_ xs] (every? #(contains? members %) xs))
  (iterator [_] (.iterator ^Iterable (sequence (keys members))))
  (toArray [_] (object-array (keys members)))
  Object
  (equals [this other] (.equals ^Object (into #{} this) other))
  (hashCode [this] (.hashCode ^Object (into #{} this)))
  (toString [this] (pr-str this)))

(run! #(alter-meta! % assoc :private true) [#'->OrderedMap #'->OrderedSet])

(defn- ordered-map []
  (OrderedMap. {} [] nil))

(defn- ordered-set [items]
  (into (OrderedSet. (ordered-map) nil) items))
