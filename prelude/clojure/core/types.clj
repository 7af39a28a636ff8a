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

(defn rt/protocol?
  "Whether x is the value of a defprotocol."
  [x]
  (and (map? x) (class? (:on-interface x))))

(defn rt/protocol-named
  "The protocol that sym names, or nil if it names a class."
  [sym]
  (let [meaning (resolve sym)]
    (cond
      (class? meaning)               nil
      (nil? meaning)                 (throw (RuntimeException. (str "Unable to resolve symbol: " sym " in this context")))
      (rt/protocol? (deref meaning)) (deref meaning)
      :else                          (throw (IllegalArgumentException. (str sym " is not a protocol"))))))

(defn rt/check-methods
  "Rejects a method that none of the protocols declares. The methods of other interfaces are not
  listed anywhere, so a type that has one is let through."
  [heads methods]
  (when (every? #(or (rt/protocol-named %) (= Object (resolve %))) heads)
    (let [declared (into #{["toString" 1] ["hashCode" 1] ["equals" 2] ["finalize" 1] ["clone" 1] ["meta" 1] ["withMeta" 2]}
                         (for [protocol (keep rt/protocol-named heads)
                               signature (vals (:sigs protocol))
                               params (:arglists signature)]
                           [(munge (name (:name signature))) (count params)]))]
      (doseq [[method params] methods
              :when (not (declared [(munge (name method)) (count params)]))]
        (throw (IllegalArgumentException. (str "Can't define method not in interfaces: " (munge (name method)))))))))

(defn rt/method-arity
  "One arity of a method as fn* takes it."
  [[method params & body]]
  (when-not (and (vector? params) (seq params))
    (throw (IllegalArgumentException. (str "Must supply at least one argument for 'this' in: " method))))
  (rt/expand-parameters params [`(do ~@body)]))

(defn rt/method-forms
  "The methods that end deftype* and reify*, each with all its arities. Calls are told apart by
  their number of arguments alone, so the first overload for each number is the one kept."
  [methods]
  (for [[method overloads] (group-by #(symbol (name (first %))) methods)]
    (cons method (map (comp rt/method-arity first) (vals (group-by #(count (second %)) overloads))))))

(defn rt/type-body
  "The interface vector, with those in implied, and then the methods for a body of specs."
  [specs implied]
  (let [groups  (rt/implementations specs)
        heads   (map first groups)
        methods (mapcat second groups)]
    (rt/check-methods heads methods)
    (cons (into (mapv #(:on (rt/protocol-named %) %) heads) implied)
          (rt/method-forms methods))))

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
  (let [[options specs] (rt/split-options opts+specs)
        full-name       (symbol (rt/qualified-class-name name))
        positional      (symbol (str "->" name))
        args            (mapv #(with-meta % nil) fields)
        params          (if (> (count args) 20) (conj (subvec args 0 18) '& (subvec args 18)) args)]
    (when-let [unknown (keys (dissoc options :load-ns :no-print))]
      (throw (IllegalArgumentException. (apply print-str "Unsupported option(s) -" unknown))))
    `(do
       (declare ~positional ~@(map second factories))
       (rt/import *ns* (rt/class-name (deftype* ~full-name ~sort ~fields ~@(rt/type-body specs implied))))
       (defn ~positional
         ~(str "Returns a new " full-name " with these fields.")
         ~params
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
  `(rt/import *ns* (rt/class-name ~(rt/interface-form name))))

(defn rt/proxy-methods
  "The methods of reify for one of a proxy, whose arities leave this unsaid. A variadic arity stands
  for each number of arguments that a method of the classes it can extend may have."
  [[method & forms]]
  (for [[params & body] (sort-by #(.contains (first %) '&) (rt/arities forms))
        :let [required (count (take-while #(not= '& %) params))]
        args (if (= required (count params))
               [params]
               (for [n (range required 5)] (vec (repeatedly n gensym))))]
    `(~method [~'this ~@args] ~@(if (identical? args params) body [`(let [~params ~args] ~@body)]))))

(defn rt/seq-methods
  "The methods that a proxy of ASeq inherits, which follow from its first and next."
  [metadata]
  (let [plain `(cons (first ~'this) (lazy-seq (map identity (next ~'this))))]
    [`(seq [] ~'this)
     `(more [] (or (next ~'this) ()))
     `(cons [x#] (cons x# ~'this))
     `(empty [] ())
     `(count [] (count ~plain))
     `(size [] (count ~plain))
     `(meta [] ~metadata)
     `(equiv [other#] (= ~plain other#))
     `(equals [other#] (. ~plain ~'equals other#))
     `(hasheq [] (hash ~plain))
     `(hashCode [] (. ~plain ~'hashCode))
     `(iterator [] (. ~plain ~'iterator))
     `(toString [] (pr-str ~plain))]))

(defn rt/proxy-base
  "The form that makes the base of the proxy called this, or nil if the class c is abstract. For a
  class that cannot be extended it throws, so that the rest of a library still loads."
  [c this args methods]
  (let [defines? (set (map (comp name first) methods))]
    (cond
      (#{Object clojure.lang.AFn clojure.lang.ASeq
         java.io.Reader java.io.Writer java.io.InputStream java.io.OutputStream} c)
      nil

      (and (= ThreadLocal c) (defines? "initialValue"))
      `(ThreadLocal/withInitial (fn [] (. ~this ~'initialValue)))

      (and (= Thread c) (defines? "run"))
      `(Thread. ~this ~@args)

      (some #(rt/extends? c %)
            [ThreadLocal Thread Throwable java.io.Reader java.io.Writer java.io.InputStream java.io.OutputStream])
      `(new ~(symbol (rt/class-name c)) ~@args)

      :else
      `(rt/absent ~(str "A proxy of " (rt/class-name c))))))

(defmacro proxy
  "Yields an object of a class and interfaces, with methods written (name [args...] body) that see it
  as this. args go to the constructor. The class can be Object, AFn, ASeq, Thread, ThreadLocal, an
  exception, or one of the readers, writers and streams."
  [class-and-interfaces args & fs]
  (let [supers  (map #(or (:on-interface (rt/protocol-named %)) (resolve %)) class-and-interfaces)
        parent  (or (first (remove rt/interface? supers)) Object)
        methods (mapcat rt/proxy-methods (concat fs (when (= clojure.lang.ASeq parent) (rt/seq-methods (first args)))))
        this    (gensym "proxy__")
        base    (rt/proxy-base parent this args methods)]
    `(let [~this (reify* ~(with-meta (mapv #(symbol (rt/class-name %)) supers) {:proxy true})
                         ~@(rt/method-forms methods))]
       (vreset! (rt/base-cell ~this) ~base)
       ~this)))

(defmacro proxy-super
  "In a method of a proxy, calls the method meth that its superclass has."
  [meth & args]
  `(. ~'this ~(symbol (str meth "^super")) ~@args))
