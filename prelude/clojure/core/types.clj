;; deftype, defrecord, reify and their kin, over the special forms deftype* and reify*.

(defn rt/qualified-class-name
  "The full name of the class that is defined as short-name in the current namespace."
  [short-name]
  (str (namespace-munge *ns*) "." (name short-name)))

(defn rt/split-options
  "The map of the keyword options that start forms, and the forms after them."
  [forms]
  (loop [options {} [option value & more :as forms] forms]
    (if (keyword? option)
      (recur (assoc options option value) more)
      [options forms])))

(defn rt/implementations
  "Groups the forms of a type's body into [protocol-or-class methods] pairs."
  [specs]
  (when-let [[head & more] (seq specs)]
    (let [[methods later] (split-with seq? more)]
      (cons [head methods] (rt/implementations later)))))

(defn rt/type-options
  "Like rt/split-options, but throws for an option that no type takes."
  [forms]
  (let [[options :as parts] (rt/split-options forms)]
    (when-let [unknown (keys (dissoc options :load-ns :no-print))]
      (throw (IllegalArgumentException. (apply print-str "Unsupported option(s) -" unknown))))
    parts))

(defn rt/type-body
  "The interface vector, with those in implied, and then the methods for a body of specs."
  [specs implied]
  (let [groups  (rt/implementations specs)
        heads   (map first groups)
        methods (mapcat second groups)
        classes (filter class? (map resolve (concat heads implied)))]
    (rt/check-methods (keep rt/protocol-named heads) classes methods)
    (cons (into (mapv #(:on (rt/protocol-named %) %) heads) implied)
          (rt/method-forms classes methods))))

(defmacro reify
  "Yields an object that implements the protocols and interfaces named in the body, each followed by
  methods written (name [this args...] body). The methods close over the locals in scope."
  [& opts+specs]
  (let [object `(reify* ~@(rt/type-body (second (rt/split-options opts+specs)) nil))]
    (if-let [metadata (not-empty (dissoc (meta &form) :line :column :end-line :end-column :file :tag))]
      `(with-meta ~object ~metadata)
      object)))

(defn rt/check-fields
  "Rejects a field vector that the type called name cannot have."
  [name fields]
  (let [reserved '#{__hash __meta __hasheq __extmap}]
    (when-let [problem (cond
                         (not (vector? fields))
                         "No fields vector given."

                         (some reserved fields)
                         (str "The names in " reserved " cannot be used as field names for types or records.")

                         (not-every? symbol? fields)
                         (apply str "defrecord and deftype fields must be symbols, " *ns* "." name " had: "
                                (interpose ", " (remove symbol? fields))))]
      (throw (AssertionError. problem)))))

(defn rt/type-definition
  "The expansion of deftype or defrecord. factories are further definitions."
  [sort name fields opts+specs implied factories]
  (rt/check-fields name fields)
  (let [specs      (second (rt/type-options opts+specs))
        full-name  (symbol (rt/qualified-class-name name))
        positional (symbol (str "->" name))
        args       (mapv #(with-meta % nil) fields)
        wide?      (> (count args) 20)
        more       (gensym "more__")]
    `(do
       (declare ~positional ~@(map second factories))
       (rt/import *ns* (rt/class-name (deftype* ~full-name ~sort ~fields ~@(rt/type-body specs implied))))
       (defn ~positional
         ~(str "Returns a new " full-name " with these fields.")
         ~(if wide? (conj (subvec args 0 18) '& (conj (subvec args 18) :as more)) args)
         ~@(when wide?
             [`(when-not (= ~(- (count args) 18) (count ~more))
                 (throw (clojure.lang.ArityException. (+ 18 (count ~more)) ~(str *ns* "/" positional))))])
         (new ~full-name ~@args))
       ~@factories
       ~full-name)))

(defmacro deftype
  "Defines a class with the given fields, and the function ->name that makes one. The body is as for
  reify, and its methods see the fields as locals. They alone can read and set! a field that is
  marked :unsynchronized-mutable or :volatile-mutable."
  [name fields & opts+specs]
  (rt/type-definition :type name fields opts+specs ['clojure.lang.IType] nil))

(defmacro defrecord
  "Like deftype, but the instances are also immutable maps, with a key for each field and room for
  others. Also defines map->name, which makes one from a map."
  [name fields & opts+specs]
  (let [full-name (symbol (rt/qualified-class-name name))]
    (rt/type-definition :record name fields opts+specs
                        '[clojure.lang.IRecord clojure.lang.IHashEq clojure.lang.IObj clojure.lang.ILookup
                          clojure.lang.IPersistentMap java.util.Map java.io.Serializable]
                        [`(defn ~(symbol (str "map->" name))
                            ~(str "Returns a new " full-name " with the entries of m.")
                            [~'m]
                            (rt/create-record ~full-name ~'m))])))

(defn rt/interface-form
  "Makes the interface called name now, for the forms around this one to use, and returns the form
  that yields it."
  [name]
  (let [full-name (rt/qualified-class-name name)]
    (rt/new-interface full-name)
    `(rt/interface ~full-name)))

(defmacro definterface
  "Defines and imports an interface for deftype, defrecord and reify to implement. Each of sigs is
  (method [args...]), without the object itself."
  [name & sigs]
  (rt/declare-signatures (rt/qualified-class-name name) sigs)
  `(rt/import *ns* (rt/class-name ~(rt/interface-form name))))

(defn rt/named-type
  "The class that x is, or that it names as a hint would."
  [x]
  (or (when (class? x) x) (rt/type-named x) (throw (ClassNotFoundException. (str x)))))

(defmacro gen-interface
  "Defines an interface for deftype, reify and proxy to implement. The options are its full :name, the
  interfaces that it :extends, and its :methods, each as [name [parameter-types...] result-type]."
  [& options]
  (let [{:keys [name extends methods]} (apply hash-map options)
        full-name (str name)
        parents   (mapv rt/named-type extends)
        ;; A method may mention a class that is yet to be defined.
        type-of   #(if (class? %) % (or (rt/type-named %) Object))]
    (rt/new-interface-under full-name parents)
    (swap! rt/interface-signatures assoc full-name
           (vec (for [[method parameters result] methods]
                  [(str method) (type-of result) (mapv type-of parameters)])))
    `(rt/interface-under ~full-name ~(mapv #(symbol (rt/class-name %)) parents))))
