;; How code is laid out: each well-known form keeps its head on the first line and indents its body.

(def ^:dynamic ^:private *argument-names* "Inside #(...), a map from its parameters to %, %1 and so on." {})

(defn- write-each
  "Writes each of forms after a break of the given kind. Returns true if *print-length* has cut them short."
  [kind forms]
  (loop [forms (seq forms)]
    (when forms
      (gap kind)
      (or (write-out (first forms))
          (recur (next forms))))))

(defn- gap-after-head
  "Like (gap :miser). As on the JVM, its space stays even if the line breaks."
  []
  (print " ")
  (pprint-indent :block 1)
  (pprint-newline :miser))

(defn- write-pairs
  [forms]
  (write-items (partition-all 2 forms)
               (fn [[left & right]] (pprint-logical-block (write-out left) (write-each :miser right)))
               gap))

(defmacro ^:private in-parentheses
  "Writes the symbol head and then body, as a list whose later lines are indented under head."
  [head & body]
  `(pprint-logical-block :prefix "(" :suffix ")"
     (pprint-indent :block 1)
     (write-out ~head)
     ~@body))

(defn- write-call
  [form]
  (pprint-logical-block :prefix "(" :suffix ")"
    (pprint-indent :block 1)
    (write-items form write-out gap)))

(defn- write-with-subject
  "For def, -> and the like, which keep their first argument beside them."
  [[head & args]]
  (pprint-logical-block :prefix "(" :suffix ")"
    (write-out head)
    (write-each :miser (take 1 args))
    (write-each :linear (rest args))))

(defn- write-conditional
  [[head & args]]
  (in-parentheses head
    (write-each :miser (take 1 args))
    (write-each :linear (rest args))))

(defn- write-function
  [[head name & forms]]
  (let [[attributes forms] (split-with (some-fn string? map?) forms)
        params-inline?     (and (vector? (first forms)) (empty? attributes))]
    (in-parentheses head
      (gap-after-head)
      (or (write-out name)
          (write-each :linear attributes)
          (write-each (if params-inline? :miser :linear) (take 1 forms))
          (write-each :linear (rest forms))))))

(defn- write-binding-form
  [[head bindings & body :as form]]
  (if (vector? bindings)
    (in-parentheses head
      (gap-after-head)
      (pprint-logical-block :prefix "[" :suffix "]" (write-pairs bindings))
      (write-each :linear body))
    (write-call form)))

(defn- write-clauses
  "For cond and condp, which keep leading arguments beside them."
  [leading [head & args]]
  (in-parentheses head
    (write-each :miser (take leading args))
    (when-let [clauses (seq (drop leading args))]
      (gap)
      (write-pairs clauses))))

(defn- write-function-literal
  [[_ params body :as form]]
  (if (and (vector? params) (seq? body) (= 3 (count form)))
    (let [[fixed [_ more]] (split-with #(not= '& %) params)
          names            (if (= 1 (count params)) ["%"] (map #(str "%" (inc %)) (range)))]
      (binding [*argument-names* (assoc (zipmap fixed names) more "%&")]
        (pprint-logical-block :prefix "#(" :suffix ")" (write-items body write-out gap))))
    (write-call form)))

(defn- write-ns-clause
  "Writes a clause of ns, or a libspec in one, with its arguments aligned after its head."
  [form]
  (if (and (sequential? form) (next form))
    (pprint-logical-block :prefix (if (vector? form) "[" "(") :suffix (if (vector? form) "]" ")")
      (write-out (first form))
      (print " ")
      (pprint-indent :current 0)
      (cond
        (keyword? (first form))                           (write-items (rest form) write-ns-clause gap)
        (and (= 3 (count form)) (keyword? (second form))) (write-items (rest form) write-out #(print " "))
        :else                                             (write-items (rest form) write-out #(gap :fill))))
    (write-out form)))

(defn- write-ns
  [[head name & forms]]
  (in-parentheses head
    (write-each :miser [name])
    (doseq [form forms]
      (pprint-newline :mandatory)
      (if (string? form) (print (str \" form \")) (write-ns-clause form)))))

(def ^:private layouts
  "A map from the heads of forms, plain and qualified, to the functions that write them."
  (into {}
        (for [[layout heads] [[write-with-subject '[def defonce -> . .. locking struct struct-map]]
                              [write-conditional '[if if-not when when-not]]
                              [write-function '[defn defn- defmacro fn]]
                              [write-binding-form '[let loop binding with-local-vars with-open when-let if-let
                                                    doseq dotimes when-first]]
                              [#(write-clauses 0 %) '[cond]]
                              [#(write-clauses 2 %) '[condp]]
                              [write-function-literal '[fn*]]
                              [write-ns '[ns]]]
              head           heads
              spelling       [head (symbol "clojure.core" (name head))]]
          [spelling layout])))

(defmulti code-dispatch
  "The function that lays out code, by its type."
  {:arglists '([object])}
  type)

(defmethod code-dispatch clojure.lang.ISeq [form]
  (or (write-reader-form form)
      ((if (next form) (layouts (first form) write-call) write-call) form)))

(defmethod code-dispatch clojure.lang.Symbol [sym]
  (if-let [shorthand (*argument-names* sym)] (print shorthand) (write-symbol sym)))

(defmethod code-dispatch :default [x]
  (simple-dispatch x))
