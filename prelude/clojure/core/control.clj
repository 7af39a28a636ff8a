;; Conditionals, simple loops and assertions.

(defmacro comment
  "Ignores body and yields nil."
  [& body])

(defmacro when
  "Evaluates body if test is truthy, and otherwise yields nil."
  [test & body]
  (list 'if test (cons 'do body)))

(defmacro when-not
  "Evaluates body if test is nil or false, and otherwise yields nil."
  [test & body]
  (list 'if test nil (cons 'do body)))

(defmacro if-not
  "Like if, with the branches the other way round."
  ([test then] `(if-not ~test ~then nil))
  ([test then else] `(if (not ~test) ~then ~else)))

(defmacro cond
  "Takes pairs of a test and an expression, and evaluates the expression after the first truthy
  test. Yields nil if there is none."
  [& clauses]
  (when clauses
    (when-not (next clauses)
      (throw (IllegalArgumentException. "cond requires an even number of forms")))
    (list 'if (first clauses) (second clauses) (cons `cond (next (next clauses))))))

(defmacro and
  "Evaluates the forms in order until one is nil or false, and yields the last value it got.
  (and) is true."
  ([] true)
  ([x] x)
  ([x & more] `(let [and# ~x] (if and# (and ~@more) and#))))

(defmacro or
  "Evaluates the forms in order until one is truthy, and yields the last value it got. (or) is nil."
  ([] nil)
  ([x] x)
  ([x & more] `(let [or# ~x] (if or# or# (or ~@more)))))

(defn rt/single-binding-problem
  "What keeps bindings from being a vector of one pair, or nil."
  [bindings]
  (cond
    (not (vector? bindings))  "a vector for its binding"
    (not= 2 (count bindings)) "exactly 2 forms in binding vector"))

(defn rt/check-single-binding
  "Rejects the macro call form unless bindings is a vector of one pair."
  [form bindings]
  (let [problem (rt/single-binding-problem bindings)]
    (when problem (rt/misuse form problem))))

(defn rt/conditional-binding
  "The form that makes the one binding for then alone, if the form (test value) holds of its value."
  [bindings test then else]
  (let [value (gensym "value__")]
    `(let [~value ~(nth bindings 1)]
       (if ~(test value)
         (let [~(nth bindings 0) ~value] ~@then)
         ~else))))

(defn rt/if-truthy
  "The expansion of if-let and when-let."
  [macro bindings then else]
  (let [problem (rt/single-binding-problem bindings)]
    (when problem (rt/malformed macro (str macro " requires " problem))))
  (rt/conditional-binding bindings (fn [value] value) then else))

(defn rt/if-not-nil
  "The expansion of if-some and when-some."
  [form bindings then else]
  (rt/check-single-binding form bindings)
  (rt/conditional-binding bindings (fn [value] `(some? ~value)) then else))

(defmacro if-let
  "With bindings [pattern test], evaluates then with the pattern bound if test is truthy, and
  otherwise else without it."
  ([bindings then] (rt/if-truthy 'if-let bindings [then] nil))
  ([bindings then else] (rt/if-truthy 'if-let bindings [then] else)))

(defmacro when-let
  "With bindings [pattern test], evaluates body with the pattern bound if test is truthy."
  [bindings & body]
  (rt/if-truthy 'when-let bindings body nil))

(defmacro if-some
  "Like if-let, but only nil leads to else."
  ([bindings then] (rt/if-not-nil &form bindings [then] nil))
  ([bindings then else] (rt/if-not-nil &form bindings [then] else)))

(defmacro when-some
  "Like when-let, but only nil skips body."
  [bindings & body]
  (rt/if-not-nil &form bindings body nil))

(defmacro when-first
  "With bindings [pattern coll], evaluates body with the pattern bound to the first item of coll,
  if it has one."
  [bindings & body]
  (rt/check-single-binding &form bindings)
  `(when-let [s# (seq ~(nth bindings 1))]
     (let [~(nth bindings 0) (first s#)] ~@body)))

(defmacro while
  "Evaluates body again and again as long as test is truthy. Yields nil."
  [test & body]
  `(loop [] (when ~test ~@body (recur))))

(defmacro dotimes
  "With bindings [name n], evaluates body with name bound to each integer from 0 below n."
  [bindings & body]
  (rt/check-single-binding &form bindings)
  (let [i (nth bindings 0)]
    `(let [n# (long ~(nth bindings 1))]
       (loop [~i 0]
         (when (< ~i n#)
           ~@body
           (recur (unchecked-inc ~i)))))))

(defmacro letfn
  "Evaluates body with local functions, each written (name [params] body), that can all call one
  another."
  [fnspecs & body]
  `(letfn* ~(vec (apply concat (rt/map-forms (fn [spec] [(first spec) (cons `fn spec)]) fnspecs)))
           ~@body))

(defn rt/assertion-error
  "The error for an assertion of form that failed."
  ([form] (AssertionError. (str "Assert failed: " (pr-str form))))
  ([form message] (AssertionError. (str "Assert failed: " message "\n" (pr-str form)))))

(defn rt/insist
  "Throws as a failed assert of the form claim does, unless holds?."
  [holds? claim]
  (when-not holds?
    (throw (AssertionError. (str "Assert failed: " claim)))))

(defmacro assert
  "Throws an AssertionError unless x is truthy. Compiles to nothing while *assert* is false."
  ([x] (when *assert* `(when-not ~x (throw (rt/assertion-error '~x)))))
  ([x message] (when *assert* `(when-not ~x (throw (rt/assertion-error '~x ~message))))))
