(ns clojure.walk
  "Rebuilding nested data, with a function applied to each part.")

(defn- map-children
  "A collection of the type and metadata of form, holding (f child) for each child. Anything else is
  returned as it is."
  [f form]
  (cond
    (not (coll? form)) form
    (list? form)       (with-meta (apply list (map f form)) (meta form))
    (seq? form)        (with-meta (doall (map f form)) (meta form))
    (map-entry? form)  (rt/map-entry (f (key form)) (f (val form)))
    :else              (into (if (record? form) form (empty form)) (map f) form)))

(defn walk
  "Applies inner to each child of form, puts the results in a collection of the same type, and
  applies outer to that."
  [inner outer form]
  (outer (map-children inner form)))

(defn postwalk
  "Replaces each part of form with f of it, children before their parent."
  [f form]
  (f (map-children #(postwalk f %) form)))

(defn prewalk
  "Replaces each part of form with f of it, and then goes into the children of the result."
  [f form]
  (map-children #(prewalk f %) (f form)))

(defn- announce
  [form]
  (print "Walked: ")
  (prn form)
  form)

(defn postwalk-demo
  "Prints each part of form in the order in which postwalk meets it. Returns form."
  [form]
  (postwalk announce form))

(defn prewalk-demo
  "Prints each part of form in the order in which prewalk meets it. Returns form."
  [form]
  (prewalk announce form))

(defn- convert-keys
  "form with (convert k) in place of each key k that satisfies pred, in maps at any depth."
  [pred convert form]
  (let [add (fn [m k v] (assoc m (if (pred k) (convert k) k) v))]
    (postwalk #(if (map? %) (reduce-kv add {} %) %) form)))

(defn keywordize-keys
  "Turns the string keys of the maps in m, at any depth, into keywords."
  [m]
  (convert-keys string? keyword m))

(defn stringify-keys
  "Turns the keyword keys of the maps in m, at any depth, into their names."
  [m]
  (convert-keys keyword? name m))

(defn- substitution
  [smap]
  (fn [form] (if (contains? smap form) (smap form) form)))

(defn prewalk-replace
  "Replaces each part of form that is a key of smap with its value there, from the outside in."
  [smap form]
  (prewalk (substitution smap) form))

(defn postwalk-replace
  "Replaces each part of form that is a key of smap with its value there, from the inside out."
  [smap form]
  (postwalk (substitution smap) form))

(defn macroexpand-all
  "Expands the macro calls in form at every depth."
  [form]
  (prewalk #(if (seq? %) (macroexpand %) %) form))
