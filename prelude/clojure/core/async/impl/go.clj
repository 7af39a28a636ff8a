(ns clojure.core.async.impl.go
  "Turns the body of a go block into steps. What follows an operation that may park becomes a function of its outcome.
  A form that cannot park is left whole, and the result is ordinary code for the compiler."
  (:require [clojure.core.async.impl.tasks :as tasks]))

;;; Expanding macros, so that every operation shows as (::park step-function args...)

(declare expand)

(defn- like [original form]
  (if (instance? clojure.lang.IObj form) (vary-meta form #(merge (meta original) %)) form))

(defn- expand-all [scope forms]
  (mapv #(expand scope %) forms))

(defn- with-local [scope local]
  (assoc-in scope [:env local] local))

(defn- expand-bindings [scope [head bindings & body]]
  (let [[scope bindings] (reduce (fn [[scope done] [local init]] [(with-local scope local) (conj done local (expand scope init))])
                                 [scope []]
                                 (partition 2 bindings))]
    `(~head ~bindings ~@(expand-all scope body))))

(defn- clause? [head form]
  (and (seq? form) (= head (first form))))

(defn- expand-in-try [scope form]
  (cond
    (clause? 'catch form)   (let [[_ class local & body] form] `(catch ~class ~local ~@(expand-all (with-local scope local) body)))
    (clause? 'finally form) `(finally ~@(expand-all scope (rest form)))
    :else                   (expand scope form)))

(defn- map-results
  "The clauses of a case, with f applied to each result."
  [f clauses]
  (mapcat (fn [clause] (conj (pop clause) (f (peek clause)))) (partitionv-all 2 clauses)))

(defn- named-var [{:keys [env]} head]
  (when (and (symbol? head) (not (re-find #"^\.|\.$" (name head))))
    (let [found (resolve env head)]
      (when (var? found) found))))

(defn- expand-call [scope [head & args :as form]]
  (let [v (named-var scope head)]
    (cond
      (contains? (:steps scope) v) `(::park ~((:steps scope) v) ~@(expand-all scope args))
      (= v #'push-thread-bindings) `(tasks/push-bindings ~(:task scope) ~@(expand-all scope args))
      (= v #'pop-thread-bindings)  `(tasks/pop-bindings ~(:task scope))
      (= v #'case)                 `(case ~(expand scope (first args)) ~@(map-results #(expand scope %) (rest args)))
      (:macro (meta v))            (expand scope (like form (apply v form (:env scope) args)))
      :else                        (seq (expand-all scope form)))))

(defn- expand-seq [scope [head & args :as form]]
  (case head
    (quote var fn* reify* deftype* case*) form
    (let* loop*)                          (expand-bindings scope form)
    letfn*                                `(letfn* ~(first args)
                                                   ~@(expand-all (reduce with-local scope (take-nth 2 (first args))) (rest args)))
    try                                   `(try ~@(map #(expand-in-try scope %) args))
    .                                     (let [[target member & more] args]
                                            `(. ~(expand scope target)
                                                ~@(if (seq? member)
                                                    (cons (first member) (expand-all scope (rest member)))
                                                    (cons member (expand-all scope more)))))
    (if (special-symbol? head) `(~head ~@(expand-all scope args)) (expand-call scope form))))

(defn- parts
  "The forms that a call or a literal collection evaluates, in order."
  [form]
  (if (map? form) (mapcat identity form) (seq form)))

(defn- rebuilt [form parts]
  (like form (cond
               (map? form)    (apply array-map parts)
               (vector? form) (vec parts)
               (set? form)    (set parts)
               :else          (apply list parts))))

(defn- expand [scope form]
  (cond
    (or (not (coll? form)) (record? form) (empty? form)) form
    (seq? form)                                          (like form (expand-seq scope form))
    :else                                                (rebuilt form (expand-all scope (parts form)))))

;;; Passing continuations. A context has the :task, the local :then that holds the continuation, and the local :again
;;; that holds the innermost loop.

(defn- parks? [form]
  (and (coll? form) (not (clause? 'quote form)) (or (clause? ::park form) (some parks? form))))

(defn- recurs? [form]
  (when (seq? form)
    (let [[head & args] form]
      (case head
        recur             true
        (do let* letfn*)  (recurs? (last args))
        if                (some recurs? (rest args))
        clojure.core/case (some (comp recurs? last) (partition-all 2 (rest args)))
        false))))

(declare steps)

(defn- then
  "Evaluates form, and then rest with local bound to its value. The continuation is made first, so that no local of
  form can hide one of its own."
  [context form local rest]
  (if (parks? form)
    (let [continue (gensym "then")]
      `(let [~continue (fn [value#] (let [~local value#] ~rest))]
         ~(steps (assoc context :then continue) form)))
    `(let [~local ~form] ~rest)))

(defn- with-values
  "Evaluates forms in order, up to the last that may park. Then it is what finish makes of the forms of their values."
  [context forms finish]
  (let [[before [form & after]] (split-with (complement coll?) forms)]
    (if (some parks? (cons form after))
      (let [local (with-meta (gensym "value") (select-keys (meta form) [:tag]))]
        (then context form local (with-values context after #(finish (concat before [local] %)))))
      (finish forms))))

(defn- steps-of-body [context body]
  (if (next body)
    (then context (first body) (gensym "_") (steps-of-body context (next body)))
    (steps context (first body))))

(defn- steps-of-bindings [context bindings rest]
  (reduce (fn [rest [local init]] (then context init local rest)) rest (reverse (partition 2 bindings))))

(defn- steps-of-loop [context bindings body]
  (let [again  (gensym "again")
        locals (take-nth 2 bindings)
        values (mapv (fn [_] (gensym "value")) locals)]
    (steps-of-bindings context bindings
                       `((fn ~again ~values
                           (let [~@(interleave locals values)] ~(steps-of-body (assoc context :again again) body)))
                         ~@locals))))

(defn- steps-of-guarded
  "Evaluates form. Then it is on-value with value bound to the result, or on-exception with exception bound."
  [{:keys [task] :as context} form [value on-value] [exception on-exception]]
  (let [outer   (gensym "outer")
        leaving (fn [rest] `(do (tasks/catch-with! ~task ~outer) ~rest))]
    `(let [~outer (tasks/catcher ~task)]
       (tasks/catch-with! ~task (fn [~exception] ~(leaving on-exception)))
       ~(then context form value (leaving on-value)))))

(defn- steps-of-try [{continue :then :as context} clauses]
  (let [[value exception cleanup after] (map gensym '[value exception cleanup after])
        [body catches] (split-with #(not (clause? 'catch %)) clauses)]
    (cond
      (clause? 'finally (last clauses))
      `(let [~cleanup (fn [~after] ~(steps-of-body (assoc context :then after) (rest (last clauses))))]
         ~(steps-of-guarded context `(try ~@(butlast clauses))
                            [value `(~cleanup (fn [_#] (~continue ~value)))]
                            [exception `(~cleanup (fn [_#] (throw ~exception)))]))

      (seq catches)
      (steps-of-guarded context `(do ~@body)
                        [value `(~continue ~value)]
                        [exception `(cond ~@(mapcat (fn [[_ class local & body]]
                                                      [`(instance? ~class ~exception)
                                                       `(let [~(vary-meta local assoc :tag class) ~exception]
                                                          ~(steps-of-body context body))])
                                                    catches)
                                          :else (throw ~exception))])

      :else (steps-of-body context body))))

(defn- steps
  "The form that evaluates form and passes its value to the continuation."
  [{:keys [task again] continue :then :as context} form]
  (let [[head & args] (when (seq? form) form)
        tested        (fn [branch] (with-values context [(first args)] #(branch (first %))))]
    (if (or (parks? form) (recurs? form))
      (case head
        ::park            (with-values context (rest args) (fn [values] (like form `(~(first args) ~task ~continue ~@values))))
        do                (steps-of-body context args)
        let*              (steps-of-bindings context (first args) (steps-of-body context (rest args)))
        loop*             (steps-of-loop context (first args) (rest args))
        letfn*            `(letfn* ~(first args) ~(steps-of-body context (rest args)))
        if                (tested (fn [test] `(if ~test ~(steps context (second args)) ~(steps context (nth args 2 nil)))))
        clojure.core/case (tested (fn [key] `(case ~key ~@(map-results #(steps context %) (rest args)))))
        try               (steps-of-try context args)
        set!              (with-values context (rest args) (fn [[value]] `(~continue (set! ~(first args) ~value))))
        ;; A new round is a step of its own, so that the stack does not grow.
        recur             (with-values context args
                            (fn [values]
                              (let [locals (map (fn [_] (gensym "next")) values)]
                                `(let [~@(interleave locals values)] (fn [] (~again ~@locals))))))
        (with-values context (parts form) (fn [values] `(~continue ~(rebuilt form values)))))
      `(~continue ~form))))

(defn block
  "Returns the form that starts body as a go block. env has the locals around it, and step-functions maps the var of
  each operation that may park to the name of its function of a task, a continuation and the arguments."
  [env step-functions body]
  (let [context {:task (gensym "task") :then (gensym "then")}]
    `(tasks/start (fn [~(:task context)]
                    (let [~(:then context) (fn [value#] (tasks/end ~(:task context) value#))]
                      ~(steps context (expand {:env env :steps step-functions :task (:task context)} `(do ~@body))))))))
