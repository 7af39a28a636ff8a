;; Struct maps: an ordinary map inside a type that keeps some keys present, and first.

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
