;; Multimethods. The runtime's MultiFn caches what rt/choose-method answers.

(def ^{:doc "An empty hash map. The JVM's tables start as one, which sets the order of their keys."}
  rt/no-entries
  clojure.lang.PersistentHashMap/EMPTY)

(defn rt/prefers?
  "Whether preferences put x or an ancestor before y or an ancestor."
  [preferences h x y]
  (or (contains? (get preferences x) y)
      (some #(rt/prefers? preferences h x %) (parents h y))
      (some #(rt/prefers? preferences h % y) (parents h x))))

(defn rt/choose-method
  "The method whose dispatch value best matches value, or else the default one, or nil."
  [{:keys [name default methods preferences]} h value]
  (let [dominates? (fn [x y] (or (rt/prefers? preferences h x y) (isa? h x y)))
        better     (fn [best match]
                     (cond
                       (dominates? match best) match
                       (dominates? best match) best
                       :else (throw (IllegalArgumentException.
                                     (str "Multiple methods in multimethod '" name "' match dispatch value: " value
                                          " -> " match " and " best ", and neither is preferred")))))
        matches    (filter #(isa? h value %) (keys methods))]
    (cond
      (contains? methods value) (get methods value)
      (seq matches)             (get methods (reduce better matches))
      :else                     (get methods default))))

(defn rt/new-multimethod
  "A multimethod without methods."
  [name dispatch {:keys [default hierarchy] :or {default :default hierarchy #'global-hierarchy}}]
  (let [tables {:name name :default default :hierarchy hierarchy :methods rt/no-entries :preferences rt/no-entries}]
    (rt/multifn name dispatch (atom tables) hierarchy rt/choose-method)))

(defmacro defmulti
  "Defines a multimethod, which passes its arguments to dispatch-fn and then to the method whose
  dispatch value the result isa?. The options are :default, the dispatch value of the method of last
  resort, and :hierarchy, a reference to one. A name that holds a multimethod is left as it is."
  {:arglists '([name docstring? attr-map? dispatch-fn & options])}
  [name & forms]
  (let [[doc forms]                       (if (string? (first forms)) [{:doc (first forms)} (next forms)] [nil forms])
        [attributes [dispatch & options]] (if (map? (first forms)) [(first forms) (next forms)] [nil forms])
        name                              (vary-meta name merge attributes doc)]
    (when (= 1 (count options))
      (throw (Exception. "The syntax for defmulti has changed. Example: (defmulti name dispatch-fn :default dispatch-value)")))
    (when-not (every? #{:default :hierarchy} (take-nth 2 options))
      (throw (IllegalArgumentException. "Only these options are valid: :default, :hierarchy")))
    `(when-not (instance? clojure.lang.MultiFn (rt/root (def ~name)))
       (def ~name (rt/new-multimethod '~(with-meta name nil) ~dispatch ~(apply hash-map options))))))

(defn rt/change-tables
  "Applies f and args to the tables of multifn, and returns multifn."
  [multifn f & args]
  (apply swap! (rt/method-tables multifn) f args)
  multifn)

(defn rt/add-method
  "Makes f the method of multifn for dispatch-val."
  [multifn dispatch-val f]
  (rt/change-tables multifn assoc-in [:methods dispatch-val] f))

(defmacro defmethod
  "Adds to multifn a method for dispatch-val, written as for fn, in place of any that it had."
  [multifn dispatch-val & fn-tail]
  `(rt/add-method ~multifn ~dispatch-val (fn ~@fn-tail)))

(defn remove-method
  "Removes the method for dispatch-val from multifn."
  [multifn dispatch-val]
  (rt/change-tables multifn update :methods dissoc dispatch-val))

(defn remove-all-methods
  "Removes all the methods and preferences of multifn."
  [multifn]
  (rt/change-tables multifn assoc :methods rt/no-entries :preferences rt/no-entries))

(defn prefer-method
  "Makes multifn take the method for dispatch-val-x where both it and that for dispatch-val-y match."
  [multifn dispatch-val-x dispatch-val-y]
  (let [{:keys [name preferences hierarchy]} (deref (rt/method-tables multifn))]
    (when (rt/prefers? preferences (deref hierarchy) dispatch-val-y dispatch-val-x)
      (throw (IllegalStateException. (str "Preference conflict in multimethod '" name "': " dispatch-val-y
                                          " is already preferred to " dispatch-val-x))))
    (rt/change-tables multifn update-in [:preferences dispatch-val-x] (fnil conj #{}) dispatch-val-y)))

(defn methods
  "Returns a map from the dispatch values of multifn to its methods."
  [multifn]
  (:methods (deref (rt/method-tables multifn))))

(defn prefers
  "Returns a map from dispatch values of multifn to the sets of those that they are preferred to."
  [multifn]
  (:preferences (deref (rt/method-tables multifn))))
