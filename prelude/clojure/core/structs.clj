;; Struct maps and vectors of primitives. Each is an ordinary collection inside a type that adds
;; its own rules.

(defmacro rt/type
  "Yields a new class, as deftype would define it but with its full name given."
  [full-name fields & specs]
  `(deftype* ~full-name :type ~fields ~@(rt/type-body specs nil)))

(def ^{:doc "The class of struct maps. entries always has every key of basis, a vector."}
  rt/StructMap
  (rt/type clojure.lang.PersistentStructMap [basis entries]
    clojure.lang.IPersistentMap
    (count [_] (count entries))
    (seq [_] (seq (concat (map #(find entries %) basis) (apply dissoc entries basis))))
    (containsKey [_ k] (contains? entries k))
    (entryAt [_ k] (find entries k))
    (valAt [_ k] (get entries k))
    (valAt [_ k not-found] (get entries k not-found))
    (assoc [_ k v] (new clojure.lang.PersistentStructMap basis (assoc entries k v)))
    (cons [_ x] (new clojure.lang.PersistentStructMap basis (conj entries x)))
    (without [_ k]
      (when (some #(= k %) basis)
        (throw (RuntimeException. "Can't remove struct key")))
      (new clojure.lang.PersistentStructMap basis (dissoc entries k)))
    (empty [_] (new clojure.lang.PersistentStructMap basis (zipmap basis (repeat nil))))
    (equiv [_ other] (= entries other))
    (iterator [this] (.iterator (seq this)))
    clojure.lang.MapEquivalence
    java.util.Map
    (size [_] (count entries))
    (get [_ k] (get entries k))
    clojure.lang.IObj
    (meta [_] (meta entries))
    (withMeta [_ m] (new clojure.lang.PersistentStructMap basis (with-meta entries m)))
    clojure.lang.IFn
    (invoke [_ k] (get entries k))
    (invoke [_ k not-found] (get entries k not-found))
    (applyTo [_ args] (apply entries args))
    clojure.lang.IHashEq
    (hasheq [_] (hash entries))
    Object
    (hashCode [_] (.hashCode entries))
    (equals [_ other] (.equals entries other))
    (toString [this] (pr-str this))))

(defn create-struct
  "Returns the basis of struct maps that always have these keys."
  [& keys]
  (when-not keys
    (throw (IllegalArgumentException. "Must supply keys")))
  (vec keys))

(defmacro defstruct
  "Defines name as (create-struct keys...)."
  [name & keys]
  `(def ~name (create-struct ~@keys)))

(defn struct
  "Returns a struct map with vals under the keys of the basis s, in order, and nil under the rest."
  [s & vals]
  (when (> (count vals) (count s))
    (throw (IllegalArgumentException. "Too many arguments to struct constructor")))
  (new clojure.lang.PersistentStructMap s (zipmap s (concat vals (repeat nil)))))

(defn struct-map
  "Returns a struct map of the basis s, with the alternating keys and values in inits."
  [s & inits]
  (into (struct s) (apply array-map inits)))

(defn accessor
  "Returns a function that gives the value under key in a struct map of the basis s."
  [s key]
  (when (not-any? #(= key %) s)
    (throw (IllegalArgumentException. "Not a key of struct")))
  (fn [m]
    (when-not (identical? s (.-basis (rt/expect rt/StructMap m)))
      (throw (RuntimeException. "Accessor/struct mismatch")))
    (get m key)))

(def ^{:doc "The class of what vector-of returns. Each of items has been through coerce."}
  rt/Vec
  (rt/type clojure.core.Vec [coerce items]
    clojure.lang.IPersistentVector
    (count [_] (count items))
    (length [_] (count items))
    (seq [_] (seq items))
    (rseq [_] (rseq items))
    (nth [_ i] (nth items i))
    (nth [_ i not-found] (nth items i not-found))
    (containsKey [_ k] (contains? items k))
    (entryAt [_ k] (find items k))
    (valAt [_ k] (get items k))
    (valAt [_ k not-found] (get items k not-found))
    (peek [_] (peek items))
    (pop [_] (new clojure.core.Vec coerce (pop items)))
    (cons [_ x] (new clojure.core.Vec coerce (conj items (coerce x))))
    (assoc [_ k x] (new clojure.core.Vec coerce (assoc items k (coerce x))))
    (assocN [this i x] (assoc this i x))
    (empty [_] (new clojure.core.Vec coerce []))
    (equiv [_ other] (= items other))
    java.util.List
    (size [_] (count items))
    (get [_ i] (nth items i))
    (iterator [_] (.iterator items))
    Comparable
    (compareTo [_ other] (compare items other))
    clojure.lang.IObj
    (meta [_] (meta items))
    (withMeta [_ m] (new clojure.core.Vec coerce (with-meta items m)))
    clojure.lang.IFn
    (invoke [_ i] (items i))
    (applyTo [_ args] (apply items args))
    clojure.lang.IHashEq
    (hasheq [_] (hash items))
    Object
    (hashCode [_] (.hashCode items))
    (equals [_ other] (.equals items other))))

(defn vector-of
  "Returns a vector of elements that converts all that is put in it to the primitive type t: :int,
  :long, :float, :double, :byte, :short, :char or :boolean."
  [t & elements]
  (let [coerce (case t
                 :int int :long long :float float :double double :byte byte :short short :char char :boolean boolean
                 (throw (IllegalArgumentException. (str "Unrecognized type " t))))]
    (new clojure.core.Vec coerce (mapv coerce elements))))
