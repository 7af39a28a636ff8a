;; What all enums have, and their sets and maps. Those are a TreeSet or TreeMap, whose guard holds the enum's class.

(defn- constants-of [^Class c]
  (or (.getEnumConstants c) (throw (ClassCastException. (str c " not an enum")))))

(defmembers java.lang.Enum
  (valueOf [^Class c constant]
    (when-not (.isEnum c)
      (throw (IllegalArgumentException. (str (.getName c) " is not an enum class"))))
    ((rt/member c "valueOf" nil) (required constant)))
  (.getDeclaringClass [this] (class this)))

(defn- enum-guard [c]
  (constants-of c)
  (volatile! c))

(defn- constant-of [guard x]
  (cast @guard (required x)))

(declare enum-set enum-map)

(defguarded java.util.EnumSet {}
  (noneOf [c] (enum-set c nil))
  (allOf [c] (enum-set c (constants-of c)))
  (of [x & more] (enum-set (class (required x)) (cons x (mapcat #(if (some-> % class .isArray) % [%]) more))))
  (range [from to]
    (when (pos? (compare from to))
      (throw (IllegalArgumentException. (str from " > " to))))
    (enum-set (class from) (filter #(<= (.ordinal from) (.ordinal %) (.ordinal to)) (constants-of (class from)))))
  (copyOf [items]
    (cond
      (instance? java.util.EnumSet items) (.clone items)
      (empty? items)                      (throw (IllegalArgumentException. "Collection is empty"))
      :else                               (enum-set (class (first items)) items)))
  (complementOf [items]
    (let [c @(.-guard items)]
      (enum-set c (remove #(.contains items %) (constants-of c)))))
  (.add [_ x] (.add inner (constant-of guard x)))
  (.addAll [this items] (boolean (seq (filterv #(.add this %) items))))
  (.contains [_ x] (and (instance? @guard x) (.contains inner x)))
  (.containsAll [this items] (every? #(.contains this %) items))
  (.remove [this x] (and (.contains this x) (.remove inner x)))
  (.clone [_] (enum-set @guard inner)))

(defn- enum-set [c items]
  (doto (new java.util.EnumSet (java.util.TreeSet.) (enum-guard c))
    (.addAll (vec items))))

(defguarded java.util.EnumMap {:wrap (fn [view _guard] view)}
  (new [source]
    (cond
      (class? source)                      (enum-map source {})
      (instance? java.util.EnumMap source) (.clone source)
      (empty? source)                      (throw (IllegalArgumentException. "Specified map is empty"))
      :else                                (enum-map (class (first (keys source))) source)))
  (.put [_ k v] (.put inner (constant-of guard k) v))
  (.putAll [this entries] (doseq [[k v] entries] (.put this k v)))
  (.containsKey [_ k] (and (instance? @guard k) (.containsKey inner k)))
  (.get [this k] (.getOrDefault this k nil))
  (.getOrDefault [this k fallback] (if (.containsKey this k) (.get inner k) fallback))
  (.remove ([this k] (when (.containsKey this k) (.remove inner k)))
           ([this k v] (and (.containsKey this k) (.remove inner k v))))
  (.clone [_] (enum-map @guard inner)))

(defn- enum-map [c entries]
  (doto (new java.util.EnumMap (java.util.TreeMap.) (enum-guard c))
    (.putAll entries)))
