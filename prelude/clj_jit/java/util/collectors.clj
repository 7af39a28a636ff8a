;; Collector and Collectors.

(defn- collector-of
  "The Collector that starts with (start), changes that by (add container item), and ends with (finish container).
  (combine a b) gives a container with the items of both."
  [start add combine finish & characteristics]
  (reify java.util.stream.Collector
    (supplier [_] (reify java.util.function.Supplier (get [_] (start))))
    (accumulator [_] (as-java-bi-consumer add))
    (combiner [_] (as-java-operator combine))
    (finisher [_] (as-java-function finish))
    (characteristics [_]
      (set (cond-> characteristics
             (= identity finish) (conj java.util.stream.Collector$Characteristics/IDENTITY_FINISH))))))

(defn- collector-parts
  "The first four arguments of collector-of, for any Collector."
  [collector]
  (mapv lambda-for
        ["get" "accept" "apply" "apply"]
        [(.supplier collector) (.accumulator collector) (.combiner collector) (.finisher collector)]))

(defn- collector-with
  "Like collector, but with (change part) for the part at this index of collector-parts."
  [collector index change]
  (apply collector-of (update (collector-parts collector) index change)))

(defn- collector-adding-through [collector xform]
  (collector-with collector 1 #(xform (fn [container item] (% container item) container))))

(defn- collector-then [collector f]
  (collector-with collector 3 #(comp f %)))

(defn- collector-into [start]
  (collector-of start #(.add %1 %2) #(doto %1 (.addAll %2)) identity))

(defn- collector-folding
  "The Collector of (finish (reduce f init items)), where combine joins two such results."
  [init f combine finish]
  (collector-of #(volatile! init) #(vswap! %1 f %2) #(doto %1 (vswap! combine @%2)) (comp finish deref)))

(defn- collector-choosing [f]
  (let [choose #(cond (nil? %1) %2 (nil? %2) %1 :else (f %1 %2))]
    (collector-folding nil choose choose java.util.Optional/ofNullable)))

(defn- collector-of-statistics [kind f finish]
  (let [f (giving-items kind f)]
    (collector-of (:statistics (stream-kinds kind)) #(.accept %1 (f %2)) #(doto %1 (.combine %2)) finish)))

(defn- merging-maps [merge-values]
  (fn [ours theirs]
    (doseq [[k v] theirs] (.merge ours k v merge-values))
    ours))

(defn- collector-to-map [key-fn value-fn merge-values start]
  (let [key-fn   (lambda-for "apply" key-fn)
        value-fn (lambda-for "apply" value-fn)
        put      (fn [table k v]
                   (.merge table k v (or merge-values
                                         #(throw (IllegalStateException.
                                                  (str "Duplicate key " k
                                                       " (attempted merging values " %1 " and " %2 ")"))))))]
    (collector-of (lambda-for "get" start)
                  #(put %1 (key-fn %2) (value-fn %2))
                  #(do (doseq [[k v] %2] (put %1 k v)) %1)
                  identity)))

(defn- collector-grouping [key-fn start downstream]
  (let [key-fn                            (lambda-for "apply" key-fn)
        [start-group add combine finish] (collector-parts downstream)
        key-of                            #(java.util.Objects/requireNonNull (key-fn %)
                                                                             "element cannot be mapped to a null key")]
    (collector-of (lambda-for "get" start)
                  #(add (.computeIfAbsent %1 (key-of %2) (fn [_] (start-group))) %2)
                  (merging-maps combine)
                  #(doto % (.replaceAll (fn [_ group] (finish group)))))))

(defn- collector-pairing
  "The Collector that runs two others, and ends with (finish a b). (route add-a add-b a b item) adds an item."
  [one other route finish]
  (let [[starts adds combines finishes] (map vector (collector-parts one) (collector-parts other))]
    (collector-of (apply juxt starts)
                  (fn [[a b] item] (route (adds 0) (adds 1) a b item))
                  #(mapv (fn [combine a b] (combine a b)) combines %1 %2)
                  #(apply finish (map (fn [f container] (f container)) finishes %)))))

(defn- collector-partitioning [pred downstream]
  (let [pred (lambda-for "test" pred)]
    (collector-pairing downstream downstream
                       (fn [add _ failing passing item] (add (if (pred item) passing failing) item))
                       #(java.util.Collections/unmodifiableMap (array-map false %1 true %2)))))

(defn- collector-joining [delimiter prefix suffix]
  (collector-of #((rt/member java.util.StringJoiner "new" nil) delimiter prefix suffix) #(.add %1 %2) #(.merge %1 %2) str))

(defn- list-collector []
  (collector-into java.util.ArrayList/new))

(defmembers java.util.stream.Collector
  (of
    ([start add combine characteristics] (java.util.stream.Collector/of start add combine identity characteristics))
    ([start add combine finish characteristics]
     (apply collector-of (concat (map lambda-for ["get" "accept" "apply" "apply"] [start add combine finish])
                                 characteristics)))))

(defmembers java.util.stream.Collectors
  (toList [] (list-collector))
  (toSet [] (collector-into java.util.HashSet/new))
  (toCollection [start] (collector-into (lambda-for "get" start)))
  (toUnmodifiableList [] (collector-then (list-collector) java.util.List/copyOf))
  (toUnmodifiableSet [] (collector-then (list-collector) java.util.Set/copyOf))
  (toMap
    ([k v] (collector-to-map k v nil java.util.HashMap/new))
    ([k v merge-values] (collector-to-map k v merge-values java.util.HashMap/new))
    ([k v merge-values start] (collector-to-map k v merge-values start)))
  (toConcurrentMap
    ([k v] (collector-to-map k v nil java.util.concurrent.ConcurrentHashMap/new))
    ([k v merge-values] (collector-to-map k v merge-values java.util.concurrent.ConcurrentHashMap/new))
    ([k v merge-values start] (collector-to-map k v merge-values start)))
  (toUnmodifiableMap
    ([k v] (collector-then (collector-to-map k v nil java.util.HashMap/new) java.util.Map/copyOf))
    ([k v merge-values] (collector-then (collector-to-map k v merge-values java.util.HashMap/new) java.util.Map/copyOf)))
  (groupingBy
    ([f] (collector-grouping f java.util.HashMap/new (list-collector)))
    ([f downstream] (collector-grouping f java.util.HashMap/new downstream))
    ([f start downstream] (collector-grouping f start downstream)))
  (groupingByConcurrent
    ([f] (collector-grouping f java.util.concurrent.ConcurrentHashMap/new (list-collector)))
    ([f downstream] (collector-grouping f java.util.concurrent.ConcurrentHashMap/new downstream))
    ([f start downstream] (collector-grouping f start downstream)))
  (partitioningBy
    ([pred] (collector-partitioning pred (list-collector)))
    ([pred downstream] (collector-partitioning pred downstream)))
  (teeing [one other f]
    (collector-pairing one other (fn [add-a add-b a b item] (add-a a item) (add-b b item)) (lambda-for "apply" f)))
  (joining
    ([] (collector-joining "" "" ""))
    ([delimiter] (collector-joining delimiter "" ""))
    ([delimiter prefix suffix] (collector-joining delimiter prefix suffix)))
  (mapping [f downstream] (collector-adding-through downstream (map (lambda-for "apply" f))))
  (filtering [pred downstream] (collector-adding-through downstream (filter (lambda-for "test" pred))))
  (flatMapping [f downstream] (collector-adding-through downstream (flattening f)))
  (collectingAndThen [collector f] (collector-then collector (lambda-for "apply" f)))
  (counting [] (collector-folding 0 (fn [n _] (inc n)) + identity))
  (minBy [order] (collector-choosing (lesser-by order)))
  (maxBy [order] (collector-choosing (greater-by order)))
  (reducing
    ([f] (collector-choosing (lambda-for "apply" f)))
    ([init f] (let [f (lambda-for "apply" f)] (collector-folding init f f identity)))
    ([init mapper f] (java.util.stream.Collectors/mapping mapper (java.util.stream.Collectors/reducing init f))))
  (summarizingInt [f] (collector-of-statistics java.util.stream.IntStream f identity))
  (summarizingLong [f] (collector-of-statistics java.util.stream.LongStream f identity))
  (summarizingDouble [f] (collector-of-statistics java.util.stream.DoubleStream f identity))
  (summingInt [f] (collector-of-statistics java.util.stream.IntStream f #(unchecked-int (.getSum %))))
  (summingLong [f] (collector-of-statistics java.util.stream.LongStream f #(.getSum %)))
  (summingDouble [f] (collector-of-statistics java.util.stream.DoubleStream f #(.getSum %)))
  (averagingInt [f] (collector-of-statistics java.util.stream.IntStream f #(.getAverage %)))
  (averagingLong [f] (collector-of-statistics java.util.stream.LongStream f #(.getAverage %)))
  (averagingDouble [f] (collector-of-statistics java.util.stream.DoubleStream f #(.getAverage %))))
