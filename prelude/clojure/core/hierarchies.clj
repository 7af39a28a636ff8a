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

(defn derive
  "Makes parent a parent of tag. Returns the new hierarchy if given h, and otherwise changes the
  global one, whose keywords and symbols must have namespaces."
  ([tag parent]
   (assert (namespace parent))
   (assert (or (class? tag) (and (instance? clojure.lang.Named tag) (namespace tag))))
   (alter-var-root #'global-hierarchy derive tag parent)
   nil)
  ([h tag parent]
   (assert (not= tag parent))
   (assert (or (class? tag) (instance? clojure.lang.Named tag)))
   (assert (instance? clojure.lang.Named parent))
   (let [{:keys [parents ancestors descendants]} h
         above (cons parent (ancestors parent))
         below (cons tag (descendants tag))]
     (cond
       (contains? (parents tag) parent)   h
       (contains? (ancestors tag) parent) (throw (Exception. (print-str tag "already has" parent "as ancestor")))
       (contains? (ancestors parent) tag) (throw (Exception. (print-str "Cyclic derivation:" parent "has" tag
                                                                        "as ancestor")))
       :else                              {:parents     (rt/relate parents [tag] [parent])
                                           :ancestors   (rt/relate ancestors below above)
                                           :descendants (rt/relate descendants above below)}))))

(defn underive
  "Undoes a derive. Returns the new hierarchy if given h, and otherwise changes the global one."
  ([tag parent]
   (alter-var-root #'global-hierarchy underive tag parent)
   nil)
  ([h tag parent]
   (if (contains? (get (:parents h) tag) parent)
     (reduce (fn [rebuilt [child its-parent]] (derive rebuilt child its-parent))
             (make-hierarchy)
             (for [[child its-parents] (update (:parents h) tag disj parent)
                   its-parent          its-parents]
               [child its-parent]))
     h)))
