;; Hierarchies: is-a relations between tags, which extend those between classes.

(defn make-hierarchy
  "Returns an empty hierarchy for derive, isa? and the like."
  []
  {:parents {} :descendants {} :ancestors {}})

(def ^:private ^{:doc "The hierarchy that is used where none is given."}
  global-hierarchy
  (make-hierarchy))

(defn parents
  "Returns the set of the direct parents of tag in h or the global hierarchy, or nil. Those of a
  class include its bases."
  ([tag] (parents global-hierarchy tag))
  ([h tag]
   (let [declared (get (:parents h) tag)]
     (not-empty (if (class? tag) (into (set (bases tag)) declared) declared)))))

(defn ancestors
  "Returns the set of all the ancestors of tag in h or the global hierarchy, or nil. Those of a
  class include its supers and their ancestors."
  ([tag] (ancestors global-hierarchy tag))
  ([h tag]
   (let [declared #(get (:ancestors h) %)]
     (not-empty (if (class? tag)
                  (into (set (supers tag)) (mapcat declared) (cons tag (supers tag)))
                  (declared tag))))))

(defn descendants
  "Returns the set of all the descendants of tag, which cannot be a class, in h or the global
  hierarchy, or nil."
  ([tag] (descendants global-hierarchy tag))
  ([h tag]
   (when (class? tag)
     (throw (UnsupportedOperationException. "Can't get descendants of classes")))
   (not-empty (get (:descendants h) tag))))

(defn isa?
  "Returns true if child equals parent or descends from it, as a class or in h or the global
  hierarchy. Vectors of the same length are compared item by item."
  ([child parent] (isa? global-hierarchy child parent))
  ([h child parent]
   (or (= child parent)
       (and (class? child) (identical? parent Object))
       (contains? (ancestors h child) parent)
       (and (vector? child)
            (vector? parent)
            (= (count child) (count parent))
            (every? true? (map #(isa? h %1 %2) child parent))))))

(defn rt/relate
  "The map relation with every tag in targets added to the set of each tag in sources."
  [relation sources targets]
  (reduce (fn [relation source] (update relation source (fnil into #{}) targets)) relation sources))

(defn rt/check-hierarchy
  "Rejects h unless it has these relations."
  [h relations]
  (when-not (every? #(ifn? (% h)) relations)
    (throw (NullPointerException. (str (pr-str h) " is not a hierarchy")))))

(defn rt/add-edge
  "The hierarchy h with parent as a new parent of tag, and all that follows from that."
  [h tag parent]
  (let [along (fn [relation start] (conj (get-in h [relation start] #{}) start))
        above (along :ancestors parent)
        below (along :descendants tag)]
    (when (above tag)
      (throw (Exception. (str "Cyclic derivation: " (print-str parent) " has " (print-str tag) " as ancestor"))))
    (when ((along :ancestors tag) parent)
      (throw (Exception. (str (print-str tag) " already has " (print-str parent) " as ancestor"))))
    {:parents     (rt/relate (:parents h) [tag] [parent])
     :ancestors   (rt/relate (:ancestors h) below above)
     :descendants (rt/relate (:descendants h) above below)}))

(defn derive
  "Makes parent a parent of tag. Returns the new hierarchy if given h, and otherwise changes the
  global one, whose keywords and symbols must have namespaces."
  ([tag parent]
   (rt/insist (namespace parent) "(namespace parent)")
   (rt/insist ((some-fn class? qualified-ident?) tag)
              "(or (class? tag) (and (instance? clojure.lang.Named tag) (namespace tag)))")
   (alter-var-root #'global-hierarchy #(derive % tag parent))
   nil)
  ([h tag parent]
   (let [named? #(instance? clojure.lang.Named %)]
     (rt/insist (not= tag parent) "(not= tag parent)")
     (rt/insist ((some-fn class? named?) tag) "(or (class? tag) (instance? clojure.lang.Named tag))")
     (rt/insist (named? parent) "(instance? clojure.lang.Named parent)"))
   (rt/check-hierarchy h [:parents :ancestors :descendants])
   (if (get-in h [:parents tag parent]) h (rt/add-edge h tag parent))))

(defn underive
  "Undoes a derive. Returns the new hierarchy if given h, and otherwise changes the global one."
  ([tag parent]
   (alter-var-root #'global-hierarchy underive tag parent)
   nil)
  ([h tag parent]
   (rt/check-hierarchy h [:parents])
   (if (contains? (get (:parents h) tag) parent)
     (reduce (fn [rebuilt [child its-parent]] (derive rebuilt child its-parent))
             (make-hierarchy)
             (for [[child its-parents] (update (:parents h) tag disj parent)
                   its-parent          its-parents]
               [child its-parent]))
     h)))
