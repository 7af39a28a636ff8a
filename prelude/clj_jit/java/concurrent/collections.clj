;; Concurrent collections that are an ordinary one under a lock. No change disturbs their iterators: those of the
;; copy-on-write ones walk a copy, and those of the sorted ones look up each next item.

(defmacro ^:private defguarded
  "Defines a class with the fields inner and guard. Each method that members leave out is that of inner, under the lock
  of guard, and (wrap result guard) is applied to those that give a view. With no-nils?, they refuse nil."
  [class-name {:keys [wrap no-nils?]} & members]
  (let [c        (resolve class-name)
        written  (set (for [[key & forms] members [params] (rt/arities forms)] [(name key) (count params)]))
        declared (for [owner (disj (conj (supers c) c) Object)
                       [key flags result parameters] (rt/declared-members owner)
                       :when (and (.startsWith key ".") (not (.startsWith key ".-")) (bit-test flags 0))
                       :when (not (written [key (inc (count parameters))]))]
                   [key (count parameters) (some #(rt/extends? result %) [java.util.Collection java.util.Map])])
        method   (fn [[[key arity] overloads]]
                   (let [args (take arity '[a b c d])
                         call `(locking ~'guard (~(symbol key) ~'inner ~@args))]
                     `(~(symbol key) [~'_ ~@args]
                       ~@(when (and no-nils? (not (#{".equals" ".getOrDefault"} key))) (map #(list `required %) args))
                       ~(if (some peek overloads) (list wrap call 'guard) call))))]
    `(defclass ~class-name [~'inner ~'guard]
       ~@(map method (sort-by key (group-by pop (concat declared [[".toString" 0 nil]]))))
       ~@members)))

(defn- copy-under [guard coll]
  (locking guard (copy-of coll)))

(defn- frozen-list [guard coll]
  (java.util.Collections/unmodifiableList (copy-under guard coll)))

(declare guarded-list guarded-view)

(defguarded java.util.concurrent.CopyOnWriteArrayList {:wrap guarded-list}
  (new ([] (guarded-list (java.util.ArrayList.) (Object.)))
       ([items] (guarded-list (copy-of (required items)) (Object.))))
  (.remove ([_ ^int index] (locking guard (.remove ^java.util.List inner (int index))))
           ([_ ^Object item] (locking guard (.remove ^java.util.List inner ^Object item))))
  (.indexOf ([_ item] (locking guard (.indexOf inner item)))
            ([_ item from]
             (locking guard
               (let [found (.indexOf (.subList inner (min from (.size inner)) (.size inner)) item)]
                 (if (neg? found) found (+ from found))))))
  (.lastIndexOf ([_ item] (locking guard (.lastIndexOf inner item)))
                ([_ item from] (locking guard (.lastIndexOf (.subList inner 0 (max 0 (inc from))) item))))
  (.addIfAbsent [_ item] (locking guard (and (not (.contains inner item)) (.add inner item))))
  (.addAllAbsent [this items] (locking guard (count (filterv #(.addIfAbsent this %) items))))
  (.clone [_] (guarded-list (copy-under guard inner) (Object.)))
  (.iterator [_] (.iterator (frozen-list guard inner)))
  (.listIterator ([_] (.listIterator (frozen-list guard inner)))
                 ([_ index] (.listIterator (frozen-list guard inner) index)))
  (.forEach [_ action] (.forEach (copy-under guard inner) action))
  (.stream [_] (.stream (copy-under guard inner))))

(defn- guarded-list [inner guard]
  (new java.util.concurrent.CopyOnWriteArrayList inner guard))

(defguarded java.util.concurrent.CopyOnWriteArraySet {:wrap guarded-view}
  (new ([] (new java.util.concurrent.CopyOnWriteArraySet (java.util.LinkedHashSet.) (Object.)))
       ([items] (doto (java.util.concurrent.CopyOnWriteArraySet.) (.addAll items))))
  (.iterator [_] (.iterator (frozen-list guard inner)))
  (.forEach [_ action] (.forEach (copy-under guard inner) action))
  (.stream [_] (.stream (copy-under guard inner))))

(defn- stepping
  "The lazy seq of (start) and then each successor up to a nil. Each is asked for under the lock of guard."
  [guard start successor]
  (lazy-seq (take-while some? (iterate #(locking guard (successor %)) (locking guard (start))))))

(defn- items-under [guard ^java.util.NavigableSet items]
  (stepping guard #(when-not (.isEmpty items) (.first items)) #(.higher items %)))

(defn- entries-under [guard ^java.util.NavigableMap m]
  (stepping guard #(.firstEntry m) #(.higherEntry m (key %))))

(defguarded java.util.concurrent.ConcurrentSkipListSet {:wrap guarded-view :no-nils? true}
  (new ([] (guarded-view (java.util.TreeSet.) (Object.)))
       ([order-or-items] (guarded-view (java.util.TreeSet. order-or-items) (Object.))))
  (.clone [_] (guarded-view (locking guard (.clone inner)) (Object.)))
  (.iterator [this] (seq-iterator (items-under guard inner) #(.remove this %)))
  (.descendingIterator [this] (.iterator (.descendingSet this)))
  (.forEach [_ action] (run! (lambda-for "accept" action) (items-under guard inner)))
  (.stream [_] (rt/new-stream java.util.stream.Stream (items-under guard inner) nil)))

(defn- remove-by-iterator
  "Removes up to most items of coll for which pred is truthy. Returns whether there were any."
  [coll pred most]
  (let [items (.iterator coll)]
    (loop [removed 0]
      (cond
        (not (and (< removed most) (.hasNext items))) (pos? removed)
        (pred (.next items))                          (do (.remove items) (recur (inc removed)))
        :else                                         (recur removed)))))

(defn- part-iterator
  "An iterator over the part of each entry of a map under guard."
  [^java.util.Map m guard part]
  (let [entries (seq-iterator (entries-under guard m) #(locking guard (.remove m (key %))))]
    (reify java.util.Iterator
      (hasNext [_] (.hasNext entries))
      (next [_] (part (.next entries)))
      (remove [_] (.remove entries)))))

(defmacro ^:private defmap-part
  "Defines a view of the map inner under guard, whose items are what part gives for each entry."
  [class-name interface & methods]
  `(defhidden ~class-name ~'[^java.util.Map inner guard part] [~interface]
     ~@'[(iterator [_] (part-iterator inner guard part))
         (size [_] (locking guard (.size inner)))
         (isEmpty [_] (locking guard (.isEmpty inner)))
         (clear [_] (locking guard (.clear inner)))
         (containsAll [this items] (every? #(.contains this %) items))
         (removeAll [this items] (remove-by-iterator this #(.contains items %) ##Inf))
         (retainAll [this items] (remove-by-iterator this #(not (.contains items %)) ##Inf))
         (removeIf [this pred] (remove-by-iterator this #(.test ^java.util.function.Predicate pred %) ##Inf))
         (toArray [this] (.toArray (copy-of this)))
         (toString [this] (str (copy-of this)))]
     ~@methods))

(defmap-part SkipListValues java.util.Collection
  (contains [_ value] (locking guard (.containsValue inner (required value))))
  (remove [this value] (remove-by-iterator this #(.equals ^Object % value) 1)))

(defmap-part SkipListEntries java.util.Set
  (contains [_ entry] (locking guard (.contains (.entrySet inner) entry)))
  (remove [_ entry] (locking guard (.remove (.entrySet inner) entry)))
  (equals [this other] (and (instance? java.util.Set other) (= (count this) (count other)) (.containsAll this other)))
  (hashCode [_] (locking guard (.hashCode inner))))

(defguarded java.util.concurrent.ConcurrentSkipListMap {:wrap guarded-view :no-nils? true}
  (new ([] (guarded-view (java.util.TreeMap.) (Object.)))
       ([order-or-entries] (guarded-view (java.util.TreeMap. order-or-entries) (Object.))))
  (.clone [_] (guarded-view (locking guard (.clone inner)) (Object.)))
  (.keySet [this] (.navigableKeySet this))
  (.values [_] (SkipListValues. inner guard val))
  (.entrySet [_] (SkipListEntries. inner guard identity))
  (.forEach [_ action]
    (run! #(.accept ^java.util.function.BiConsumer action (key %) (val %)) (entries-under guard inner))))

(defn- guarded-view [inner guard]
  (if (instance? java.util.Map inner)
    (new java.util.concurrent.ConcurrentSkipListMap inner guard)
    (new java.util.concurrent.ConcurrentSkipListSet inner guard)))

;;; The cold members of ConcurrentHashMap. Its bulk operations run on the calling thread.

(defn- keys-of [m] (map key (seq m)))

(defclass java.util.concurrent.ConcurrentHashMap$KeySetView [^java.util.Map backing mapped]
  (.getMap [_] backing)
  (.getMappedValue [_] mapped)
  (.size [_] (.size backing))
  (.isEmpty [_] (.isEmpty backing))
  (.contains [_ item] (.containsKey backing item))
  (.add [_ item] (nil? (.putIfAbsent backing item mapped)))
  (.remove [_ item] (some? (.remove backing item)))
  (.clear [_] (.clear backing))
  (.iterator [_] (.iterator (.keySet backing)))
  (.containsAll [this items] (every? #(.contains this %) items))
  (.addAll [this items] (reduce #(or (.add this %2) %1) false items))
  (.removeAll [this items] (reduce #(or (.remove this %2) %1) false items))
  (.retainAll [this items] (remove-where this #(not (.contains items %))))
  (.removeIf [this pred] (remove-where this #(.test ^java.util.function.Predicate pred %)))
  (.toArray ([this] (.toArray (copy-of this))) ([this array] (.toArray (copy-of this) array)))
  (.equals [this other] (and (instance? java.util.Set other) (= (count this) (count other)) (.containsAll this other)))
  (.hashCode [_] (.hashCode (set (keys-of backing))))
  (.toString [this] (str (copy-of this))))

(defn- key-set-view [m mapped]
  (new java.util.concurrent.ConcurrentHashMap$KeySetView m (required mapped)))

(defn- transformed
  "The results other than nil of the function f on each part of the map m: its :keys, :values, :entries or :pairs."
  [m parts f]
  (keep (case parts
          :keys    #(.apply ^java.util.function.Function f (key %))
          :values  #(.apply ^java.util.function.Function f (val %))
          :entries #(.apply ^java.util.function.Function f %)
          :pairs   #(.apply ^java.util.function.BiFunction f (key %) (val %)))
        (seq m)))

(defn- consume [items ^java.util.function.Consumer action]
  (run! #(.accept action %) items))

(defn- combined [items ^java.util.function.BiFunction f]
  (when (seq items) (reduce #(.apply f %1 %2) items)))

(defn- primitive-reducers
  "ConcurrentHashMap's reductions to an int, a long or a double, as members."
  []
  (into {} (for [[many parts] {"" seq "Keys" keys "Values" vals "Entries" seq}
                 [kind cast]  {"Int" int "Long" long "Double" double}
                 :let [method (str "applyAs" kind)]]
             [(str ".reduce" many "To" kind)
              (fn [m _threshold f start join]
                (let [f (lambda-for method f)]
                  (cast (reduce (lambda-for method join) start (map (if (empty? many) #(f (key %) (val %)) f) (parts m))))))])))

(defn- sized-hash-map [capacity load-factor]
  (when-not (and (<= 0 capacity) (pos? load-factor))
    (throw (IllegalArgumentException.)))
  (java.util.concurrent.ConcurrentHashMap.))

(defmacro ^:private defbulk
  "Gives ConcurrentHashMap members, and a forEach, a search and a reduce for its keys, its values and its entries."
  [& members]
  `(defmembers java.util.concurrent.ConcurrentHashMap
     :also (primitive-reducers)
     ~@(for [[one many parts] [["Key" "Keys" :keys] ["Value" "Values" :values] ["Entry" "Entries" :entries]]
             :let [all (list 'transformed 'this parts 'identity) some (list 'transformed 'this parts 'f)]
             member [(list (symbol (str ".forEach" one))
                           (list '[this _ action] (list 'consume all 'action))
                           (list '[this _ f action] (list 'consume some 'action)))
                     (list (symbol (str ".search" many)) '[this _ f] (list 'first some))
                     (list (symbol (str ".reduce" many))
                           (list '[this _ join] (list 'combined all 'join))
                           (list '[this _ f join] (list 'combined some 'join)))]]
         member)
     ~@members))

(defbulk
  (new ([capacity load-factor] (sized-hash-map capacity load-factor))
       ([capacity load-factor threads] (sized-hash-map capacity (min load-factor threads))))
  (newKeySet ([] (key-set-view (sized-hash-map 0 1) true)) ([capacity] (key-set-view (sized-hash-map capacity 1) true)))
  (.keySet [this mapped] (key-set-view this mapped))
  (.keys [this] (java.util.Collections/enumeration (vec (keys-of this))))
  (.elements [this] (java.util.Collections/enumeration (mapv val (seq this))))
  (.contains [this value] (.containsValue this (required value)))
  (.mappingCount [this] (long (count this)))
  (.replaceAll [this ^java.util.function.BiFunction f]
    (run! (fn [k] (.computeIfPresent this k #(required (.apply f %1 %2)))) (keys-of this)))
  (.forEach ([this _ action] (.forEach this action)) ([this _ f action] (consume (transformed this :pairs f) action)))
  (.search [this _ f] (first (transformed this :pairs f)))
  (.reduce [this _ f join] (combined (transformed this :pairs f) join)))
