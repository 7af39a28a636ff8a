;; The macros that define things, built from special forms and builtins alone.
;;
;; Each is defined once. It expands plain names by itself and hands patterns and conditions to
;; destructure.clj, which is therefore written without them. Syntax-quote needs concat, which
;; comes next.

(def rt/expand-parameters)
(def rt/expand-loop)
(def destructure)

(def ^{:doc "Rejects a call to one of the macros that the JVM checks against a spec."}
  rt/malformed
  (fn* [macro problem]
    (throw (ex-info (str "Call to clojure.core/" macro " did not conform to spec.")
                    {:clj-jit/problem problem}))))

(def ^{:doc "The vector of (f form) for each of forms."}
  rt/map-forms
  (fn* [f forms]
    (loop* [done [] forms (seq forms)]
      (if forms
        (recur (conj done (f (first forms))) (next forms))
        done))))

(def ^{:doc "Whether forms has a symbol first, and at each place that advance reaches from there."}
  rt/names-only?
  (fn* [advance forms]
    (if forms
      (if (symbol? (first forms)) (recur advance (advance forms)) false)
      true)))

(def ^{:doc "The ([params] body...) lists of a function that is written with one arity or several."}
  rt/arities
  (fn* [forms]
    (if (vector? (first forms)) [forms] (vec forms))))

(def ^{:doc "Returns arities if there are some and each starts with a vector."}
  rt/check-arities
  (fn* [macro arities]
    (if (seq arities)
      (rt/map-forms (fn* [arity]
                      (if (if (seq? arity) (vector? (first arity)) false)
                        arity
                        (rt/malformed macro (str "expected a parameter vector, found " (pr-str arity)))))
                    arities)
      (rt/malformed macro "the parameter vector is missing"))))

(def ^{:doc "One arity of fn as fn* takes it."}
  rt/expand-arity
  (fn* [arity]
    (let* [params (first arity)]
      (if (if (map? (second arity)) true (get (meta params) :pre (get (meta params) :post)))
        (rt/expand-parameters params (next arity))
        (if (rt/names-only? next (seq params))
          arity
          (rt/expand-parameters params (next arity)))))))

(def ^{:macro true
       :arglists '([name? [params*] exprs*] [name? ([params*] exprs*) +])
       :doc "Makes a function of one or several arities, which can call itself by name. Parameters may
  be destructuring patterns, and the one after & takes the remaining arguments. A body may start
  with a map of :pre and :post conditions; the latter see the result as %."}
  fn
  (fn* [&form &env & forms]
    (let* [name    (if (symbol? (first forms)) (first forms))
           arities (rt/check-arities 'fn (rt/arities (if name (next forms) forms)))
           arities (seq (rt/map-forms rt/expand-arity arities))]
      (with-meta (cons 'fn* (if name (cons name arities) arities)) (meta &form)))))

(def ^{:doc "The def form for a call to defn or defmacro. It passes each arity through adapt."}
  rt/definition
  (fn* [macro name forms attributes adapt]
    (let* [attributes (if (string? (first forms)) (assoc attributes :doc (first forms)) attributes)
           forms      (if (string? (first forms)) (next forms) forms)
           attributes (if (map? (first forms)) (conj attributes (first forms)) attributes)
           arities    (rt/arities (if (map? (first forms)) (next forms) forms))
           attributes (if (map? (peek arities)) (conj attributes (peek arities)) attributes)
           arities    (rt/check-arities macro (if (map? (peek arities)) (pop arities) arities))
           arglists   (list 'quote (apply list (rt/map-forms first arities)))]
      (if (symbol? name)
        (list 'def
              (with-meta name (conj {} (meta name) {:arglists arglists} attributes))
              (cons 'clojure.core/fn (rt/map-forms adapt arities)))
        (rt/malformed macro "the name must be a symbol")))))

(def ^{:macro true
       :arglists '([name doc-string? attr-map? [params*] prepost-map? body]
                   [name doc-string? attr-map? ([params*] prepost-map? body) + attr-map?])
       :doc "Defines name as a function, written as for fn. The docstring, the attribute maps and the
  parameter lists become the var's metadata."}
  defn
  (fn* [&form &env name & forms]
    (rt/definition 'defn name forms {} (fn* [arity] arity))))

(defn rt/with-macro-parameters
  "Puts &form and &env in front of an arity's parameters."
  [arity]
  (cons (with-meta (apply vector '&form '&env (first arity)) (meta (first arity)))
        (next arity)))

(def ^{:macro true
       :arglists '([name doc-string? attr-map? [params*] body]
                   [name doc-string? attr-map? ([params*] body) + attr-map?])
       :doc "Like defn, but defines a macro: the compiler calls it with unevaluated forms and compiles
  what it returns. The body sees the whole call as &form and the locals in scope as &env."}
  defmacro
  (fn* [&form &env name & forms]
    (rt/definition 'defmacro name forms {:macro true} rt/with-macro-parameters)))

(defmacro defn-
  "Like defn, but the var is private to its namespace."
  [name & decls]
  (rt/definition 'defn- name decls {:private true} (fn [arity] arity)))

(defmacro declare
  "Interns each name without giving it a value, so that code can mention it before its definition."
  [& names]
  (cons 'do (rt/map-forms (fn [name] (list 'def (with-meta name (assoc (meta name) :declared true))))
                          names)))

(defn rt/bindings-problem
  "What keeps bindings from being a vector of pairs, or nil."
  [bindings]
  (if (vector? bindings)
    (if (odd? (count bindings)) "an even number of forms in binding vector")
    "a vector for its binding"))

(defn rt/misuse
  "Rejects the macro call form for want of requirement."
  [form requirement]
  (throw (IllegalArgumentException.
          (str (first form) " requires " requirement " in " *ns* ":" (:line (meta form))))))

(defn rt/check-bindings
  "Rejects the macro call form unless bindings is a vector of pairs."
  [form bindings]
  (let* [problem (rt/bindings-problem bindings)]
    (if problem (rt/misuse form problem))))

(defn rt/binds-names-only?
  "Whether a binding vector has no patterns."
  [bindings]
  (rt/names-only? (fn [forms] (next (next forms))) (seq bindings)))

(defmacro let
  "Evaluates body with each name or destructuring pattern bound to the value after it. A binding
  can use those before it."
  [bindings & body]
  (let* [problem (rt/bindings-problem bindings)]
    (if problem (rt/malformed 'let (str "let requires " problem))))
  (cons 'let* (cons (if (rt/binds-names-only? bindings) bindings (destructure bindings)) body)))

(defmacro loop
  "Like let, and also the target of recur, which runs body again with new values for the bindings."
  [bindings & body]
  (rt/check-bindings &form bindings)
  (if (rt/binds-names-only? bindings)
    (cons 'loop* (cons bindings body))
    (rt/expand-loop bindings body)))
