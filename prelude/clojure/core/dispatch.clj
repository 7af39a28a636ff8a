;; Choosing a branch by a value.

(defn rt/no-matching-clause
  "The exception for a value that no clause takes."
  [value]
  (IllegalArgumentException. (str "No matching clause: " value)))

(defn rt/check-distinct-constants
  "Rejects a case that lists a constant twice."
  [constants]
  (reduce (fn [seen constant]
            (when (contains? seen constant)
              (throw (IllegalArgumentException. (str "Duplicate case test constant: " constant))))
            (conj seen constant))
          #{}
          constants))

(defmacro case
  "Takes pairs of an unevaluated constant, or a list of alternatives, and a result. Evaluates the
  result whose constant equals the value of e, without trying them in turn. A last form on its own
  is the default; without one, no match throws an IllegalArgumentException."
  [e & clauses]
  (let [value    (gensym "case__")
        default  (if (odd? (count clauses)) (last clauses) `(throw (rt/no-matching-clause ~value)))
        branches (mapcat (fn [[test result]] (map #(vector % result) (if (seq? test) test [test])))
                         (partition 2 clauses))]
    (rt/check-distinct-constants (map first branches))
    `(let [~value ~e]
       (case* ~value 0 0 ~default ~(apply sorted-map (interleave (range) branches)) :sparse :hash-equiv nil))))

(defmacro condp
  "Takes pairs of a test and a result, and evaluates the result of the first for which
  (pred test expr) is truthy. A clause written test :>> f yields f of what pred returned. A last
  form on its own is the default; without one, no match throws an IllegalArgumentException."
  [pred expr & clauses]
  (let [matches (gensym "pred__")
        value   (gensym "expr__")
        expand  (fn expand [[test result f :as clauses]]
                  (cond
                    (nil? clauses)        `(throw (rt/no-matching-clause ~value))
                    (nil? (next clauses)) test
                    (= :>> result)        `(if-let [found# (~matches ~test ~value)]
                                             (~f found#)
                                             ~(expand (nthnext clauses 3)))
                    :else                 `(if (~matches ~test ~value) ~result ~(expand (nnext clauses)))))]
    `(let [~matches ~pred ~value ~expr]
       ~(expand clauses))))
