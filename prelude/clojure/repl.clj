(ns clojure.repl
  "Looking up documentation, source and errors at the REPL."
  (:require [clojure.string :as string]))

;; Tools reach for special-doc-map, special-doc and print-doc by these names.
(def ^:private special-doc-map
  '{.       {:forms [(.method object args*) (. object method args*) (Class/member args*)]
             :doc   "Calls a method, or reads a field, of an object or a class."}
    def     {:forms [(def symbol doc-string? init?)]
             :doc   "Interns a var in the current namespace, with the value of init as its root."}
    do      {:forms [(do exprs*)] :doc "Evaluates exprs in order, and yields the value of the last, or nil."}
    if      {:forms [(if test then else?)] :doc "Evaluates then unless test is nil or false, and otherwise else."}
    new     {:forms [(Class. args*) (new Class args*)] :doc "Makes an instance of a class."}
    quote   {:forms [(quote form)] :doc "Yields form unevaluated. 'form is short for it."}
    recur   {:forms [(recur exprs*)]
             :doc   "Jumps to the start of the nearest loop or function, with new values for its bindings."}
    set!    {:forms [(set! var-symbol expr) (set! field expr)]
             :doc   "Sets this thread's binding of a dynamic var, or a mutable field."}
    throw   {:forms [(throw expr)] :doc "Throws the exception that expr yields."}
    try     {:forms [(try expr* (catch Class name expr*) * (finally expr*) ?)]
             :doc   "Evaluates the exprs. The first catch whose class matches handles an exception, and\n  finally runs in any case."}
    var     {:forms [(var symbol)] :doc "Yields the var that symbol names, not its value. #'symbol is short for it."}})

(defn- special-doc
  [sym]
  (let [sym ('{catch try finally try} sym sym)]
    (some-> (special-doc-map sym) (assoc :name sym :special-form true))))

(defn- namespace-entry
  [n]
  (assoc (meta n) :name (ns-name n)))

(defn- print-spec
  "Prints the spec of the var or keyword called spec-name, if clojure.spec.alpha is loaded and has one."
  [spec-name]
  (when-let [spec (some-> (resolve 'clojure.spec.alpha/get-spec) (apply [spec-name]))]
    (let [described (comp pr-str (resolve 'clojure.spec.alpha/describe))]
      (println "Spec")
      (if (keyword? spec-name)
        (println " " (described spec))
        (doseq [role [:args :ret :fn] :when (get spec role)]
          (println " " (str (name role) ":") (described (get spec role))))))))

(defn- print-doc
  [{:keys [ns name forms arglists special-form macro doc]}]
  (println "-------------------------")
  (println (str (some-> ns ns-name (str "/")) name))
  (doseq [form forms]
    (println " " (pr-str form)))
  (some-> arglists prn)
  (cond
    special-form (println "Special Form")
    macro        (println "Macro"))
  (some->> doc (println " "))
  (when (or ns (keyword? name))
    (print-spec (if ns (symbol (str ns) (str name)) name))))

(defn- entry-of-no-var
  [sym]
  (or (special-doc sym) (some-> (find-ns sym) namespace-entry)))

(defn- print-doc-of
  [sym]
  (let [sym ('{& fn} sym sym)]
    (some-> (if (keyword? sym) {:name sym} (or (entry-of-no-var sym) (meta (resolve sym)))) print-doc)))

(defn- documented-namespaces
  "Every namespace but that of the library's own primitives."
  []
  (remove #(= 'clj-jit.rt (ns-name %)) (all-ns)))

(defmacro doc
  "Prints the documentation of the var, namespace, special form or spec called name."
  [name]
  `(#'print-doc-of '~name))

(defn find-doc
  "Prints the documentation of everything whose name or docstring has a match for the regex or string."
  [re-string-or-pattern]
  (let [pattern (re-pattern re-string-or-pattern)
        entries (concat (mapcat #(sort-by :name (map meta (vals (ns-interns %)))) (documented-namespaces))
                        (map namespace-entry (documented-namespaces))
                        (map special-doc (keys special-doc-map)))]
    (doseq [{:keys [doc name] :as entry} entries
            :when (and doc (or (re-find pattern doc) (re-find pattern (str name))))]
      (print-doc entry))))

(defn apropos
  "Returns the sorted, qualified symbols of the public vars whose names contain the string or match the regex."
  [str-or-pattern]
  (let [matches? (if (instance? java.util.regex.Pattern str-or-pattern)
                   #(re-find str-or-pattern %)
                   #(string/includes? % (str str-or-pattern)))]
    (sort (for [n (documented-namespaces) [sym v] (ns-publics n) :when (matches? (name sym))]
            (symbol v)))))

(defn dir-fn
  "Returns the sorted names of the public vars of ns, which may be an alias."
  [ns]
  (sort (keys (ns-publics (get (ns-aliases *ns*) ns ns)))))

(defmacro dir
  "Prints the sorted names of the public vars of the namespace or alias nsname."
  [nsname]
  `(run! println (dir-fn '~nsname)))

(defn source-fn
  "Returns the text that defined the var called x, or nil if it has none."
  [x]
  (let [found (resolve x)]
    (when (var? found) (rt/source-text found))))

(defmacro source
  "Prints the text that defined the var called n, if it has one."
  [n]
  `(println (or (source-fn '~n) "Source not found")))

(defn demunge
  "Returns the Clojure spelling of a function's class name."
  [fn-name]
  (clojure.lang.Compiler/demunge fn-name))

(defn root-cause
  "Returns the last exception in the chain of causes that starts at t."
  [t]
  (if-let [cause (ex-cause t)] (recur cause) t))

(defn- frame-text
  [[class-name method file line]]
  (let [clojure? (re-find #"\.cljc?$|^NO_SOURCE" (str file))]
    (str (if clojure? (demunge (str class-name)) (str class-name "." method)) " (" file ":" line ")")))

(defn stack-element-str
  "Returns the stack trace element el as text, with a Clojure function's name as it is written."
  [el]
  (frame-text (StackTraceElement->vec el)))

(defn pst
  "Prints to *err* an exception and its causes, each with depth lines of its trace, by default 12.
  Without one, it prints the root cause of *e."
  ([] (pst 12))
  ([e-or-depth]
   (if (instance? Throwable e-or-depth)
     (pst e-or-depth 12)
     (some-> *e root-cause (pst e-or-depth))))
  ([e depth]
   (binding [*out* *err*]
     (println (str (.getSimpleName (class e)) " " (ex-message e) (some->> (ex-data e) pr-str (str " "))))
     (doseq [frame (take depth (rt/trace e))]
       (println (str \tab (frame-text frame))))
     (when-let [cause (ex-cause e)]
       (println "Caused by:")
       (pst cause depth)))))

(defn thread-stopper
  "Returns a function of a message that would stop thread, by default this one. As on the JDK, no thread can be
  stopped, so the function throws."
  ([] (thread-stopper (Thread/currentThread)))
  ([thread] (fn [_] (throw (UnsupportedOperationException.)))))

(defn set-break-handler!
  "Throws. Ctrl-C already interrupts an evaluation at the REPL, and a program cannot take it over."
  ([] (set-break-handler! (thread-stopper)))
  ([f] (rt/absent "clojure.repl/set-break-handler!")))
