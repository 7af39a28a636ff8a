;; Defining vars, binding them per thread and replacing their roots.

(defmacro defonce
  "Defines name as the value of expr, unless the var has a root already; expr is then not evaluated."
  [name expr]
  `(when-not (rt/has-root? (def ~name))
     (def ~name ~expr)))

(defmacro definline
  "Defines a function from a body that, like a macro's, returns the form to evaluate for its parameters."
  [name & decl]
  (let [[attributes [params template]] (split-with (complement vector?) decl)
        expander                       `(fn ~params ~template)]
    `(defn ~(vary-meta name assoc :inline expander) ~@attributes ~params
       ~(apply (eval expander) params))))

(defn rt/var-map
  "The form of a map from the var of each name in bindings to the value after it."
  [bindings]
  `(array-map ~@(mapcat (fn [[name value]] [`(var ~name) value]) (partition 2 bindings))))

(defmacro rt/with-frame
  "Evaluates body with the thread bindings in the map frame."
  [frame & body]
  `(let []
     (push-thread-bindings ~frame)
     (try ~@body (finally (pop-thread-bindings)))))

(defmacro binding
  "Evaluates body with each dynamic var bound, on this thread, to the value after it. All the
  values are computed before any var is bound."
  [bindings & body]
  (rt/check-bindings &form bindings)
  `(rt/with-frame ~(rt/var-map bindings) ~@body))

(defn with-bindings*
  "Calls f with args while each var in binding-map is bound, on this thread, to its value there."
  [binding-map f & args]
  (rt/with-frame binding-map (apply f args)))

(defmacro with-bindings
  "Evaluates body while each var in binding-map is bound, on this thread, to its value there."
  [binding-map & body]
  `(with-bindings* ~binding-map (fn [] ~@body)))

(defn bound-fn*
  "Returns a function that calls f with the thread bindings that are in effect now."
  [f]
  (let [frame (get-thread-bindings)]
    (fn [& args] (rt/with-frame frame (apply f args)))))

(defmacro bound-fn
  "Like fn, but the function runs with the thread bindings that were in effect where it was made."
  [& fntail]
  `(bound-fn* (fn ~@fntail)))

(defmacro with-local-vars
  "Evaluates body with each name bound to a new var, which holds the value after it on this thread.
  Use var-get and var-set on them."
  [name-vals-vec & body]
  (rt/check-bindings &form name-vals-vec)
  `(let [~@(mapcat (fn [name] [name `(rt/local-var)]) (take-nth 2 name-vals-vec))]
     (rt/with-frame (hash-map ~@name-vals-vec) ~@body)))

(defn thread-bound?
  "Returns true if this thread has a binding for each of vars."
  [& vars]
  (every? rt/thread-bound? vars))

(defn bound?
  "Returns true if each of vars has a root or a binding on this thread."
  [& vars]
  (every? #(or (rt/has-root? %) (rt/thread-bound? %)) vars))

(defn alter-var-root
  "Sets the root of the var v to (apply f root args), atomically, and returns the new root."
  [v f & args]
  (locking v
    (rt/bind-root v (apply f (rt/root v) args))))

(defn with-redefs-fn
  "Calls func while each var in binding-map has its value there as its root, for all threads, and
  then puts the old roots back."
  [binding-map func]
  (let [bind-roots (fn [roots] (doseq [[v root] roots] (.bindRoot ^clojure.lang.Var v root)))
        originals  (mapv (fn [[v]] [v (rt/root v)]) binding-map)]
    (try
      (bind-roots binding-map)
      (func)
      (finally (bind-roots originals)))))

(defmacro with-redefs
  "Evaluates body while each var has the value after it as its root, for all threads, and then puts
  the old roots back."
  [bindings & body]
  `(with-redefs-fn ~(rt/var-map bindings) (fn [] ~@body)))

(defn test
  "Calls the function under :test in the metadata of the var v. Returns :ok, or :no-test if there is none."
  [v]
  (if-let [check (:test (meta v))]
    (do (check) :ok)
    :no-test))

(defmacro with-precision
  "Evaluates exprs with BigDecimal arithmetic rounded to precision digits. They may start with
  :rounding and the name of a mode, by default HALF_UP."
  [precision & exprs]
  (let [[_ mode & body] (if (= :rounding (first exprs)) exprs (list* :rounding 'HALF_UP exprs))]
    `(binding [*math-context* (rt/math-context ~precision ~(name mode))] ~@body)))
