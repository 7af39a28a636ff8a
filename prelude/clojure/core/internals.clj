;; Private vars of clojure.core that libraries are known to reach for.

(defn- binding-conveyor-fn
  "Returns a function that calls f with the bindings that are in effect now."
  [f]
  (bound-fn* f))

(defn- preserving-reduced
  "Returns a reducing function like rf, whose reduced results survive an inner reduce."
  [rf]
  (fn [acc x]
    (let [result (rf acc x)]
      (cond-> result (reduced? result) reduced))))

(defn- pr-on
  "Prints x to the writer w as pr would."
  [x w]
  ((if *print-dup* print-dup print-method) x w)
  nil)

(defn- print-sequential
  "Writes items to w by (print-one item w), with separator between them and within begin and end."
  [begin print-one separator end items w]
  (binding [*print-level* (when-not *print-dup* (some-> *print-level* dec))]
    (if (some-> *print-level* neg?)
      (rt/write w "#")
      (let [[shown more] (if (and *print-length* (not *print-dup*)) (split-at *print-length* items) [items])
            steps        (concat (for [item shown] #(print-one item w)) (when (seq more) [#(rt/write w "...")]))]
        (rt/write w begin)
        (run! #(%) (interpose #(rt/write w separator) steps))
        (rt/write w end)))))

(defn- reduce1
  "Like reduce, but takes no notice of reduced."
  ([f coll] (if-let [[x & more] (seq coll)] (reduce1 f x more) (f)))
  ([f init coll] (first (reduce (fn [[acc] x] [(f acc x)]) [init] coll))))

(defn- into1
  "Like into."
  [to from]
  (into to from))

(defn- spread
  "Returns a seq of the items of arglist, with those of its last one in place of it."
  [arglist]
  (when arglist (apply list* arglist)))

(defmacro ^:private assert-args
  "In a macro, throws unless each test holds. pairs are tests, each with what the macro requires in words."
  [& pairs]
  `(do ~@(for [[test requirement] (partition 2 pairs)]
           `(or ~test
                (throw (IllegalArgumentException.
                        (format "%s requires %s in %s:%s" (first ~'&form) ~requirement *ns* (:line (meta ~'&form)))))))))

(defn- assert-valid-fdecl
  "Throws unless fdecl is one or more arities, each a list that starts with a vector."
  [fdecl]
  (when-let [problem (if (empty? fdecl)
                       "Parameter declaration missing"
                       (some #(let [params (if (seq? %) (first %) %)]
                                (when-not (and (seq? %) (vector? params))
                                  (str "Parameter declaration \"" params "\" should be a vector")))
                             fdecl))]
    (throw (IllegalArgumentException. problem))))

(defn- sigs
  "Returns the :arglists of a function with the arities fdecl."
  [fdecl]
  (assert-valid-fdecl fdecl)
  (seq (for [[params conditions & body] fdecl]
         (cond-> params
           (= '&form (first params))    (subvec 2)
           (and body (map? conditions)) (vary-meta merge conditions)))))

(defn- maybe-destructured
  "Returns the arity with these params and body, with any destructuring moved into the body."
  [params body]
  (rt/expand-parameters params body))

(defn- parse-opts
  "Returns the map of the keyword options that start s, and what follows them."
  [s]
  (rt/split-options s))

(defn- parse-impls
  "Returns a map from each protocol or class in the body specs to its methods."
  [specs]
  (into {} (rt/implementations specs)))

(defn- parse-opts+specs
  "Returns the interfaces, the methods and the options that the body of a type has."
  [opts+specs]
  (let [[options specs] (rt/type-options opts+specs)
        groups          (rt/implementations specs)]
    [(into [] (comp (map first) (remove #(= Object (resolve %))) (map #(:on (rt/protocol-named %) %))) groups)
     (for [[_ methods] groups [method params & body] methods] (cons method (maybe-destructured params body)))
     options]))

(defn- validate-fields
  "Throws unless the type called name can have these fields."
  [fields name]
  (rt/check-fields name fields))

(defn- imap-cons
  "Returns the map this with the entry, pair or entries o, by its own assoc."
  [this o]
  (reduce-kv assoc this (conj {} o)))

(defn- protocol?
  "Returns the interface of maybe-p, if it is a protocol."
  [maybe-p]
  (:on-interface maybe-p))

(defn- implements?
  "Returns true if the class atype implements protocol in its own body."
  [protocol atype]
  (and atype (rt/extends? atype (:on-interface protocol))))

(defn- super-chain
  "Returns the class c and all its ancestors, with repeats."
  [c]
  (when c (tree-seq any? bases c)))

(defn- the-class
  "Returns the class that x is or names."
  [x]
  (rt/named-type x))

(defn- check-valid-options
  "Throws if the map options has other keys than valid-keys."
  [options & valid-keys]
  (when (seq (apply dissoc options valid-keys))
    (throw (IllegalArgumentException. (apply str "Only these options are valid: " (interpose ", " valid-keys))))))

(defn- setup-reference
  "Gives the reference r the :meta and :validator among options, and returns it."
  [r options]
  (let [{:keys [meta validator]} options]
    (some->> meta (reset-meta! r))
    (some->> validator (set-validator! r))
    r))

(defn- deref-future
  "Like deref, for a java.util.concurrent.Future."
  ([fut] (deref fut))
  ([fut timeout-ms timeout-val] (deref fut timeout-ms timeout-val)))

(defn- libspec?
  "Returns true if x, an argument of require, names one lib rather than a prefix."
  [x]
  (or (symbol? x) (and (vector? x) ((some-fn nil? keyword?) (second x)))))

(defn- root-resource
  "Returns the path of the source of lib on the class path, without an extension."
  [lib]
  (apply str \/ (replace {\. \/} (namespace-munge (name lib)))))

(defn- root-directory
  "Returns the path of the folder of that source."
  [lib]
  (second (re-find #"(.*)/" (root-resource lib))))

(defn- load-one
  "Loads lib, whether or not it is loaded."
  [lib _need-ns _require]
  (rt/ensure-lib lib true))

(defn- load-lib
  "Requires lib, which is under prefix unless that is nil, with the options of a libspec."
  [prefix lib & options]
  (rt/require-lib (symbol (str (some-> prefix (str ".")) lib)) (apply hash-map options)))

(defn- load-libs
  "Like require."
  [& args]
  (apply require args))

(defn- serialized-require
  "Like require, in one thread at a time."
  [& args]
  (locking #'require (apply require args)))

(defn- data-reader-urls
  "Returns the URLs of the class path's data_readers files."
  []
  (mapcat rt/resources ["data_readers.clj" "data_readers.cljc"]))

(defn- load-data-readers
  "Adds the tags in those files to the root of *data-readers*."
  []
  (run! (comp rt/add-data-readers slurp) (data-reader-urls)))

(def ^:private system-newline "What ends a line." "\n")

(defn- print-meta
  "Writes the metadata of o to w, if it is to be printed."
  [o w]
  (when-let [metadata (and (or *print-dup* (and *print-meta* *print-readably*)) (not-empty (meta o)))]
    (rt/write w "^")
    (pr-on (if (= [:tag] (keys metadata)) (:tag metadata) metadata) w)
    (rt/write w " ")))

(defn- print-prefix-map
  "Writes prefix and then the entries kvs as a map to w, each key and value by (print-one x w)."
  [prefix kvs print-one w]
  (let [print-entry (fn [[k v] w] (print-one k w) (rt/write w " ") (print-one v w))]
    (print-sequential (str prefix "{") print-entry ", " "}" kvs w)))

(defn- print-map
  "Like print-prefix-map, with no prefix."
  [m print-one w]
  (print-prefix-map nil m print-one w))

(defn- strip-ns
  "Returns the keyword or symbol named without its namespace."
  [named]
  ((if (symbol? named) symbol keyword) nil (name named)))

(defn- lift-ns
  "Returns the namespace that all the keys of m share, and its entries without that, if it is to be printed so."
  [m]
  (let [[space & others] (distinct (map #(when (ident? %) (namespace %)) (keys m)))]
    (when (and *print-namespace-maps* space (not others))
      [space (mapv (fn [[k v]] [(strip-ns k) v]) m)])))

(defn- print-tagged-object
  "Writes o to w as an #object that is described by rep."
  [o rep w]
  (print-meta o w)
  (rt/write w (format "#object[%s 0x%x " (rt/class-name (class o)) (System/identityHashCode o)))
  (print-method rep w)
  (rt/write w "]"))

(defn- print-object
  "Writes o to w as an #object that is described by its text."
  [o w]
  (print-tagged-object o (str o) w))
