;; Looking into namespaces, and the ns macro with the functions behind its clauses.

(defn rt/mappings-where
  "The part of (ns-map ns) whose names and meanings satisfy pred."
  [ns pred]
  (into {} (filter (fn [[name meaning]] (pred name meaning))) (ns-map ns)))

(defn ns-publics
  "Returns a map from names to the vars interned in ns that are not private."
  [ns]
  (into {} (remove #(rt/private? (val %))) (ns-interns ns)))

(defn ns-refers
  "Returns a map from names to the vars of other namespaces that ns refers to."
  [ns]
  (let [own (ns-interns ns)]
    (rt/mappings-where ns (fn [name meaning] (and (var? meaning) (not (contains? own name)))))))

(defn ns-imports
  "Returns a map from names to the classes that ns has imported."
  [ns]
  (rt/mappings-where ns (fn [_ meaning] (class? meaning))))

(defn resolve
  "Like ns-resolve in the current namespace."
  ([sym] (ns-resolve *ns* sym))
  ([env sym] (ns-resolve *ns* env sym)))

(defn rt/refer-var
  "Refers the public var called sym in the namespace source as local."
  [source sym local]
  (let [v (find-var (symbol (str source) (name sym)))]
    (when (or (nil? v) (rt/private? v))
      (throw (IllegalAccessError. (str sym (if v " is not public" " does not exist")))))
    (rt/refer *ns* local v)))

(defn refer
  "Makes the public vars of the namespace ns-sym usable by their plain names in the current one.
  The filters are :only names, :exclude names and :rename {name new-name}."
  [ns-sym & filters]
  (let [source                            (or (find-ns ns-sym) (throw (Exception. (str "No namespace: " ns-sym))))
        {:keys [only refer exclude rename]} (apply hash-map filters)
        listed                            (when (not= refer :all) (or refer only))
        lazily?                           (and (nil? listed) (= ns-sym 'clojure.core))]
    (when (and listed (not (sequential? listed)))
      (throw (Exception. ":only/:refer value must be a sequential collection of symbols")))
    (when lazily?
      (rt/refer-core *ns* (concat exclude (keys rename))))
    (doseq [sym (remove (set exclude) (or listed (keys (if lazily? rename (ns-publics source)))))]
      (rt/refer-var source sym (get rename sym sym)))))

(defmacro refer-clojure
  "Like (refer 'clojure.core filters...)."
  [& filters]
  `(refer '~'clojure.core ~@filters))

(defn rt/unquoted
  "form without the quote around it, if it has one."
  [form]
  (if (and (seq? form) (= 'quote (first form))) (second form) form))

(defmacro import
  "Makes classes usable by their simple names in the current namespace. Each argument is a full
  class name, or a list of a package and names in it."
  [& import-symbols-or-lists]
  `(do ~@(for [spec (map rt/unquoted import-symbols-or-lists)
               full-name (if (symbol? spec) [(str spec)] (map #(str (first spec) "." %) (rest spec)))]
           `(rt/import *ns* ~full-name))))

(def ^{:private true :dynamic true :doc "A ref of the names of the libs that require need not load again."}
  *loaded-libs*
  (ref (sorted-set)))

(defn rt/note-lib
  "Changes the loaded libs by conj or disj of lib."
  [change lib]
  (rt/transact (fn [] (commute *loaded-libs* change lib))))

(defn loaded-libs
  "Returns a sorted set of the names of the libs that have been loaded."
  []
  (deref *loaded-libs*))

(defn rt/ensure-lib
  "Loads lib if it is not loaded or reload? is set. A failure leaves no half-made namespace behind."
  [lib reload?]
  (when (or reload? (not (contains? (loaded-libs) lib)))
    (let [existed? (find-ns lib)]
      (try
        (rt/load-lib lib (or reload? (not existed?)))
        (catch Throwable failure
          (when-not existed?
            (remove-ns lib)
            (rt/note-lib disj lib))
          (throw failure))))
    (rt/note-lib conj lib)))

(def ^{:dynamic true :doc "During a :reload-all, an atom of the libs that it has reached."}
  rt/*reloaded*
  nil)

(defn rt/load-as-asked
  "Loads lib as its flags, and any :reload-all under way, require."
  [lib {:keys [reload reload-all]}]
  (binding [rt/*reloaded* (if reload-all (atom #{}) rt/*reloaded*)]
    (let [stale? (and rt/*reloaded* (not (contains? (first (swap-vals! rt/*reloaded* conj lib)) lib)))]
      (rt/ensure-lib lib (boolean (or reload stale?))))))

(defn rt/require-lib
  "Carries out one libspec, whose options include the flags of the whole call."
  [lib {:keys [as as-alias use reload reload-all] :as options}]
  (let [refer? (or use (:refer options))]
    (if (and as-alias (not (or as refer? reload reload-all)))
      (create-ns lib)
      (rt/load-as-asked lib options))
    (when (and (or as refer?) (not (find-ns lib)))
      (throw (Exception. (str "namespace '" lib "' not found"))))
    (doseq [short-name [as as-alias] :when short-name]
      (alias short-name lib))
    (when refer?
      (apply refer lib (apply concat (select-keys options [:refer :only :exclude :rename]))))))

(defn rt/libspecs
  "The [lib options] pairs in one argument of require: a name, a vector of a name and options, or a
  prefix followed by several of those."
  [spec]
  (cond
    (symbol? spec)
    [[spec {}]]

    (and (vector? spec) (or (nil? (second spec)) (keyword? (second spec))))
    [[(first spec) (apply hash-map (rest spec))]]

    :else
    (for [[lib options] (mapcat rt/libspecs (rest spec))]
      (if (some #{\.} (name lib))
        (throw (Exception. (str "Found lib name '" lib "' containing period with prefix '" (first spec)
                                "'.  lib names inside prefix lists must not contain periods")))
        [(symbol (str (first spec) "." lib)) options]))))

(defn require
  "Loads each lib that is not loaded yet. An argument is a lib's name, a vector of the name and
  options, or a list of a prefix and several of those. The options are :as alias, :as-alias alias,
  which does not load, and :refer with names or :all. The flag :reload loads the libs again, and
  :reload-all what they require as well."
  [& args]
  (let [flags (filter keyword? args)
        specs (remove keyword? args)]
    (when-let [unknown (seq (remove #{:as :as-alias :refer :reload :reload-all :require :use :verbose} flags))]
      (throw (Exception. (apply str "Unsupported option(s) supplied: " (interpose \, unknown)))))
    (when (empty? specs)
      (throw (Exception. "Nothing specified to load")))
    (doseq [spec specs [lib options] (rt/libspecs spec)]
      (rt/require-lib lib (merge (zipmap flags (repeat true)) options)))))

(defn use
  "Like require, and also refers each lib, with the filters of refer as further options."
  [& args]
  (apply require :use args))

(defn requiring-resolve
  "Resolves the qualified symbol sym, after requiring its namespace if that is needed."
  [sym]
  (when-not (qualified-symbol? sym)
    (throw (IllegalArgumentException. (str "Not a qualified symbol: " sym))))
  (or (resolve sym)
      (locking #'require
        (require (symbol (namespace sym)))
        (resolve sym))))

(defn load
  "Loads the source at each path, which has no extension. It is relative to the class path if it
  starts with a slash, and otherwise to the folder of the current namespace."
  [& paths]
  (let [folder (apply str (reverse (drop-while #(not= \/ %) (reverse (replace {\. \/ \- \_} (str *ns*))))))]
    (doseq [path paths]
      (rt/load-resource (if (= \/ (first path)) (subs path 1) (str folder path))))))

(defn rt/add-data-readers
  "Adds the tags in the text of a data_readers file to the root of *data-readers*. Their vars stay
  unbound until their namespaces are loaded. The file of a built program has a map for each library."
  [text]
  (let [maps    (read-string {:read-cond :allow} (str "[" text "\n]"))
        add     (fn [known tag function]
                  (let [v (intern (create-ns (symbol (namespace function))) (symbol (name function)))]
                    (when (not= v (get known tag v))
                      (throw (ex-info "Conflicting data-reader mapping" {:conflict tag :mappings known})))
                    (assoc known tag v)))]
    (doseq [readers maps]
      (when-not (and (map? readers) (every? symbol? (keys readers)) (every? qualified-symbol? (vals readers)))
        (throw (ex-info "Not a valid data-reader map" {:readers readers})))
      (alter-var-root #'*data-readers* #(reduce-kv add % readers)))))

(defmacro with-loading-context
  "Evaluates body. There are no class loaders to set up for it."
  [& body]
  `(let [] ~@body))

(defn rt/ns-clause
  "The call that carries out one clause of ns."
  [clause]
  (when-not (and (sequential? clause) (ident? (first clause)))
    (rt/malformed 'ns (str "expected a clause such as (:require ...), found " (pr-str clause))))
  (cons (symbol "clojure.core" (name (first clause)))
        (map #(list 'quote %) (rest clause))))

(defmacro ns
  "Makes name the current namespace, creating it if need be. Each of the clauses (:require ...),
  (:use ...), (:import ...), (:refer-clojure ...) and (:load ...) calls its namesake with the
  arguments quoted. Without :refer-clojure, all of clojure.core is referred."
  {:arglists '([name docstring? attr-map? references*])}
  [name & forms]
  (when-not (simple-symbol? name)
    (rt/malformed 'ns "the name must be a symbol without a namespace"))
  (let [[doc forms]        (if (string? (first forms)) [{:doc (first forms)} (next forms)] [nil forms])
        [attributes forms] (if (map? (first forms)) [(first forms) (next forms)] [nil forms])
        metadata           (merge (meta name) doc attributes)
        calls              (remove #(= `gen-class (first %)) (map rt/ns-clause forms))]
    `(do
       (in-ns '~name)
       ~@(when metadata [`(reset-meta! *ns* ~metadata)])
       ~@(when (not-any? #(= `refer-clojure (first %)) calls) [`(refer-clojure)])
       ~@calls
       (rt/note-lib conj '~name)
       nil)))

(defn namespace-munge
  "Returns the name of ns as a Java package would spell it."
  [ns]
  (apply str (replace {\- \_} (str ns))))
