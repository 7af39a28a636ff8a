;; Macros that pass a value through a series of forms.

(defn rt/thread
  "x passed through forms. (insert call x) puts it into one of them."
  [insert x forms]
  (reduce (fn [x form]
            (if (seq? form)
              (with-meta (apply list (insert form x)) (meta form))
              (list form x)))
          x
          forms))

(defmacro ->
  "Makes x the first argument of the first form, that the first argument of the second, and so on.
  A form that is not a list is called with it."
  [x & forms]
  (rt/thread (fn [call x] (list* (first call) x (next call))) x forms))

(defmacro ->>
  "Like ->, but each value becomes the last argument."
  [x & forms]
  (rt/thread (fn [call x] (concat call [x])) x forms))

(defmacro as->
  "Binds name to expr, then to each of forms in turn, and yields the last."
  [expr name & forms]
  `(let [~name ~expr ~@(mapcat #(list name %) (butlast forms))]
     ~(if forms (last forms) name)))

(defn rt/thread-when
  "The expansion of cond-> or cond->>, by the arrow macro."
  [arrow expr clauses]
  (assert (even? (count clauses)))
  (let [x (gensym)]
    `(as-> ~expr ~x ~@(map (fn [[test form]] `(if ~test (~arrow ~x ~form) ~x)) (partition 2 clauses)))))

(defmacro cond->
  "Takes pairs of a test and a form, and passes expr as -> does through each form whose test is truthy."
  [expr & clauses]
  (rt/thread-when `-> expr clauses))

(defmacro cond->>
  "Takes pairs of a test and a form, and passes expr as ->> does through each form whose test is truthy."
  [expr & clauses]
  (rt/thread-when `->> expr clauses))

(defn rt/thread-some
  "The expansion of some-> or some->>, by the arrow macro."
  [arrow expr forms]
  (let [x (gensym)]
    `(as-> ~expr ~x ~@(map (fn [form] `(if (nil? ~x) nil (~arrow ~x ~form))) forms))))

(defmacro some->
  "Like ->, but yields nil as soon as a value is nil."
  [expr & forms]
  (rt/thread-some `-> expr forms))

(defmacro some->>
  "Like ->>, but yields nil as soon as a value is nil."
  [expr & forms]
  (rt/thread-some `->> expr forms))

(defmacro doto
  "Evaluates x, then each form with that value as its first argument, and yields the value."
  [x & forms]
  (let [value (gensym)]
    `(let [~value ~x]
       ~@(map (fn [form] `(-> ~value ~form)) forms)
       ~value)))

(defmacro ..
  "Accesses the first member on x, the second on the result, and so on."
  ([x form] `(. ~x ~form))
  ([x form & more] `(.. (. ~x ~form) ~@more)))

(defmacro memfn
  "Yields a function of an object and args that calls the object's method name."
  [name & args]
  (let [target (with-meta (gensym "target") (meta name))]
    `(fn [~target ~@args] (. ~target (~name ~@args)))))
