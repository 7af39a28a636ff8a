;; Symbolic differentiation, simplified to a fixed point by pattern-matching rules and clojure.walk.

(require '[clojure.walk :as walk])

(defn next-seed [seed]
  (rem (* seed 48271) 2147483647))

(defn match [pattern form bindings]
  (cond
    (nil? bindings)    nil
    (keyword? pattern) (if (contains? bindings pattern)
                         (when (= form (bindings pattern)) bindings)
                         (assoc bindings pattern form))
    (seq? pattern)     (when (and (seq? form) (= (count pattern) (count form)))
                         (reduce (fn [bindings [p f]] (match p f bindings)) bindings (map vector pattern form)))
    (= pattern form)   bindings))

(def rules
  (partition 2 '[(+ 0 :a) :a, (+ :a 0) :a, (* 1 :a) :a, (* :a 1) :a, (* 0 :a) 0, (* :a 0) 0
                 (+ :a :a) (* 2 :a), (+ (* :a :b) (* :a :c)) (* :a (+ :b :c))]))

(defn fold-constants [form]
  (when (and (seq? form) (every? number? (rest form)))
    (some-> ({'+ + '* *} (first form)) (apply (rest form)) (mod 97))))

(defn rewrite [form]
  (or (fold-constants form)
      (some (fn [[pattern result]] (some-> (match pattern form {}) (walk/postwalk-replace result))) rules)
      form))

(defn simplify [form]
  (let [simpler (walk/postwalk rewrite form)]
    (if (= simpler form) form (recur simpler))))

(defn derivative [form]
  (if (seq? form)
    (let [[op a b] form]
      (case op
        +   (list '+ (derivative a) (derivative b))
        *   (list '+ (list '* (derivative a) b) (list '* a (derivative b)))
        sin (list '* (list 'cos a) (derivative a))
        cos (list '* (list '* -1 (list 'sin a)) (derivative a))))
    (if (= form 'x) 1 0)))

(defn random-form [seed depth]
  (let [left (next-seed seed), right (next-seed (inc left))]
    (cond
      (zero? depth)        (nth ['x 'x 'y 2 3] (mod seed 5))
      (zero? (mod seed 6)) (list 'sin (random-form left (dec depth)))
      :else                (list (nth '[+ *] (mod (quot seed 6) 2))
                                 (random-form left (dec depth))
                                 (random-form right (dec depth))))))

(defn run []
  (let [results (for [seed (take 120 (iterate next-seed 1665))]
                  (-> (random-form seed 5) derivative simplify derivative simplify))]
    (into (sorted-map) (frequencies (filter symbol? (flatten results))))))

(prn (run))
