;; Maps that are types of their own: struct maps, which keep some keys present and first, and beans.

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

(def ^{:doc "The class of what bean returns. getters maps each key to a function that reads it."}
  rt/Bean
  (rt/type clojure.core.Bean [getters]
    clojure.lang.IPersistentMap
    (count [_] (count getters))
    (seq [this] (seq (map #(find this %) (keys getters))))
    (containsKey [_ k] (contains? getters k))
    (entryAt [_ k] (when-let [getter (getters k)] (clojure.lang.MapEntry. k (getter))))
    (valAt [this k] (get this k nil))
    (valAt [_ k not-found] (if-let [getter (getters k)] (getter) not-found))
    (assoc [this k v] (assoc (into {} this) k v))
    (cons [this x] (conj (into {} this) x))
    (without [this k] (dissoc (into {} this) k))
    (equiv [this other] (= (into {} this) other))
    (iterator [this] (.iterator (or (seq this) ())))
    clojure.lang.MapEquivalence
    java.util.Map
    (size [_] (count getters))
    (get [this k] (get this k nil))
    clojure.lang.IFn
    (invoke [this k] (get this k nil))
    (invoke [this k not-found] (get this k not-found))
    (applyTo [this args] (apply get this args))
    clojure.lang.IHashEq
    (hasheq [this] (hash (into {} this)))
    Object
    (hashCode [this] (.hashCode (into {} this)))
    (equals [this other] (.equals (into {} this) other))
    (toString [this] (pr-str this))))

(def rt/getters
  "[property function] for each JavaBean property of a class, in order."
  (let [getter (fn [member] (some-> (rt/property-key member) (vector (rt/member nil (:key member) nil))))]
    (rt/kept-for-listed #(sort-by first (keep getter (rt/public-members %))))))

(defn bean
  "Returns a map of the JavaBean properties of x, such as :host for getHost. Each is read when it is looked up."
  [x]
  (new clojure.core.Bean (into {} (for [[property getter] (rt/getters (.getClass x))] [property (partial getter x)]))))
