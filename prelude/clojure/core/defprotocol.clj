;; Protocols. A protocol is a map in a var, and each of its functions has a cache by class, which
;; rt/resolve-method fills.

(defn rt/preferred
  "Which of two ancestors of a class gives it its methods: a superclass rather than an interface, and
  otherwise the first, unless the second extends it."
  [a b]
  (if (and (rt/interface? a) (or (not (rt/interface? b)) (rt/extends? b a))) b a))

(defn rt/extension
  "The map of methods that protocol was extended with for the class c or nil, or else for its
  preferred ancestor. Object comes last."
  [protocol c]
  (let [impls (:impls protocol)]
    (or (get impls c)
        (when (and c impls)
          (let [extended (filterv #(and (impls %) (not (identical? % Object))) (rt/lineage c))]
            (impls (if (seq extended) (reduce rt/preferred extended) Object)))))))

(defn rt/implements?
  "Whether the class c or nil has protocol in its own definition."
  [protocol c]
  (and (some? c) (rt/extends? c (:on-interface protocol))))

(defn rt/inline-method
  "The function for a protocol method that the class c was defined with."
  [c {method :name :keys [arglists]}]
  (let [for-count #(rt/own-method c (name method) %)
        functions (map (comp for-count count) arglists)]
    (if (every? some? functions)
      (first functions)
      (fn [& args]
        (apply (or (for-count (count args))
                   (throw (AbstractMethodError. (str "Receiver class " (rt/class-name c)
                                                     " does not define an implementation of " method))))
               args)))))

(defn rt/resolve-method
  "The implementation for the class c or nil of the method with the key k in protocol."
  [protocol k c]
  (or (if (rt/implements? protocol c)
        (rt/inline-method c (get (:sigs protocol) k))
        (get (rt/extension protocol c) k))
      (throw (IllegalArgumentException.
              (str "No implementation of method: " k " of protocol: " (:var protocol)
                   " found for class: " (if c (rt/class-name c) "nil"))))))

(defn rt/dispatcher
  "The dispatch cache for the method with the key k of the protocol in the var v."
  [v k]
  (rt/protocol-method #(rt/resolve-method (deref v) k %)
                      (:on-interface (deref v))
                      (when (:extend-via-metadata (deref v))
                        (symbol (namespace (symbol v)) (name k)))))

(defn rt/signature
  "The entry of :sigs for one method of the protocol called protocol-name."
  [protocol-name [method & forms]]
  (let [[arglists [doc]] (split-with vector? forms)]
    (when (or (empty? arglists) (some empty? arglists))
      (throw (IllegalArgumentException.
              (str "Definition of function " method " in protocol " protocol-name " must take at least one arg."))))
    (merge {:tag nil} (meta method) {:name (with-meta method nil) :arglists (apply list arglists) :doc doc})))

(defn rt/protocol-function
  "The def form of the function for a signature of the protocol called protocol-name."
  [protocol-name {method :name :keys [arglists] :as signature}]
  (let [dispatcher (gensym "dispatcher__")
        arity      (fn [params]
                     (let [args (mapv (fn [_] (gensym "p__")) params)]
                       `(~args ((rt/implementation ~(first args) ~dispatcher) ~@args))))
        metadata   (assoc (dissoc signature :name) :arglists `'~arglists :protocol `(var ~protocol-name))]
    `(def ~(with-meta method metadata)
       (let [~dispatcher (rt/dispatcher (var ~protocol-name) ~(keyword method))]
         (fn ~method ~@(map arity arglists))))))

(defn rt/method-builders
  "A map from the var of each of the methods of the protocol in the var v to a function that makes its function anew."
  [v methods]
  (let [home (symbol (namespace (symbol v)))]
    (zipmap (map #(intern home %) methods)
            (for [method methods]
              (fn [_cache]
                (let [dispatcher (rt/dispatcher v (keyword method))]
                  (fn [x & args] (apply (rt/implementation x dispatcher) x args))))))))

(defmacro defprotocol
  "Defines a protocol and a function for each signature (name [this args...]+ doc?), which
  dispatches on the class of its first argument. With the option :extend-via-metadata true, a value
  can also carry an implementation in its metadata, under the function's qualified symbol.
  Defining it again keeps its extensions."
  {:arglists '([name doc-string? options* signatures*])}
  [name & forms]
  (let [[doc forms]     (if (string? (first forms)) [{:doc (first forms)} (next forms)] [nil forms])
        [options forms] (rt/split-options forms)
        [doc forms]     (if (string? (first forms)) [{:doc (first forms)} (next forms)] [doc forms])
        signatures      (map #(rt/signature name %) forms)
        ks              (map (comp keyword :name) signatures)
        interface       (rt/qualified-class-name (munge name))
        earlier         (resolve (symbol (str *ns*) (str name)))]
    (doseq [[method uses] (frequencies (map :name signatures)) :when (> uses 1)]
      (throw (IllegalArgumentException.
              (str "Function " method " in protocol " name " was redefined. Specify all arities in single definition."))))
    (rt/declare-signatures interface (for [{method :name :keys [arglists]} signatures params arglists]
                                       [method (map (constantly '_) (rest params))]))
    `(do
       (def ~(vary-meta name merge doc)
         ~(merge {:on `'~(symbol interface) :on-interface (rt/interface-form (munge name))}
                 doc
                 options
                 (when (and (var? earlier) (:impls (deref earlier))) {:impls `(:impls (deref (var ~name)))})
                 {:sigs `'~(not-empty (zipmap ks signatures)) :var `(var ~name) :method-map (zipmap ks ks)
                  :method-builders `(rt/method-builders (var ~name) '~(map :name signatures))}))
       ~@(map #(rt/protocol-function name %) signatures)
       '~name)))

(defn extend
  "Takes a class or nil, then pairs of a protocol and a map from method keywords to functions, and
  makes those the protocol's implementation for the class."
  [atype & proto+mmaps]
  (doseq [[protocol methods] (partition 2 proto+mmaps)]
    (when-not (rt/protocol? protocol)
      (throw (IllegalArgumentException. (str protocol " is not a protocol"))))
    (when (rt/implements? protocol atype)
      (throw (IllegalArgumentException. (str atype " already directly implements " (:on-interface protocol)
                                             " for protocol:" (:var protocol)))))
    (alter-var-root (:var protocol) assoc-in [:impls atype] methods)
    (rt/forget-implementations)))

(defn rt/method-map
  "The form of the map that extend takes, for methods written (name [params] body) or with several arities."
  [methods]
  (into {} (for [[method & forms] methods] [(keyword (name method)) `(fn ~@forms)])))

(defmacro extend-type
  "Like extend for the class t, with each protocol followed by methods written as for letfn."
  [t & specs]
  `(extend ~t ~@(mapcat (fn [[protocol methods]] [protocol (rt/method-map methods)]) (rt/implementations specs))))

(defmacro extend-protocol
  "Like extend-type, but for one protocol p and several classes, each followed by its methods."
  [p & specs]
  ;; The first form is a class even if it is a call, such as (Class/forName "[B").
  `(do ~@(for [[t methods] (rt/implementations specs)] `(extend-type ~t ~p ~@methods))))

(defn find-protocol-impl
  "Returns x if its class was defined with protocol, or else the map of methods that applies to it, or nil."
  [protocol x]
  (if (instance? (:on-interface protocol) x) x (rt/extension protocol (class x))))

(defn find-protocol-method
  "Returns what (find-protocol-impl protocol x) has under the keyword methodk."
  [protocol methodk x]
  (get (find-protocol-impl protocol x) methodk))

(defn satisfies?
  "Returns true if x implements protocol, by its own class or an ancestor."
  [protocol x]
  (boolean (find-protocol-impl protocol x)))

(defn extends?
  "Returns true if atype was defined with protocol, or is itself one of its extenders."
  [protocol atype]
  (or (rt/implements? protocol atype) (contains? (:impls protocol) atype)))

(defn extenders
  "Returns the classes that protocol has been extended to."
  [protocol]
  (keys (:impls protocol)))

(defprotocol Inst
  "Points in time."
  :impls {java.util.Date {:inst-ms* (fn [date] (.getTime date))}
          java.time.Instant {:inst-ms* (fn [instant] (.toEpochMilli instant))}}
  (inst-ms* [inst] "The method behind inst-ms."))

(defn inst-ms
  "Returns the milliseconds from the start of 1970, in UTC, to inst."
  [inst]
  (inst-ms* inst))

(defn inst?
  "Returns true if x is a point in time, such as #inst reads."
  [x]
  (satisfies? Inst x))
