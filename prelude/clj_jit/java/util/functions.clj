;; The interfaces of java.util.function, and Comparator.

(defn- as-java-function [f]
  (reify java.util.function.UnaryOperator (apply [_ x] (f x))))

(defn- as-java-operator [f]
  (reify java.util.function.BinaryOperator (apply [_ x y] (f x y))))

(defn- as-java-predicate [pred]
  (reify java.util.function.Predicate (test [_ x] (boolean (pred x)))))

(defn- as-java-bi-predicate [pred]
  (reify java.util.function.BiPredicate (test [_ x y] (boolean (pred x y)))))

(defn- as-java-consumer [f]
  (reify java.util.function.Consumer (accept [_ x] (f x))))

(defn- as-java-bi-consumer [f]
  (reify java.util.function.BiConsumer (accept [_ x y] (f x y))))

(defmembers java.util.function.Function
  (identity [] (as-java-function identity))
  (.andThen [f g] (as-java-function (comp (lambda-for "apply" g) (lambda-for "apply" f))))
  (.compose [f g] (as-java-function (comp (lambda-for "apply" f) (lambda-for "apply" g)))))

(defmembers java.util.function.UnaryOperator
  (identity [] (as-java-function identity)))

(defmembers java.util.function.BiFunction
  (.andThen [f g] (as-java-operator (comp (lambda-for "apply" g) (lambda-for "apply" f)))))

(defn- lesser-by [^java.util.Comparator order]
  (fn [x y] (if (pos? (.compare order x y)) y x)))

(defn- greater-by [^java.util.Comparator order]
  (fn [x y] (if (neg? (.compare order x y)) y x)))

(defmembers java.util.function.BinaryOperator
  (minBy [order] (as-java-operator (lesser-by (required order))))
  (maxBy [order] (as-java-operator (greater-by (required order)))))

(defn- both-pass [p q]
  (let [p (lambda-for "test" p) q (lambda-for "test" q)]
    (fn [& args] (and (apply p args) (apply q args)))))

(defn- either-passes [p q]
  (let [p (lambda-for "test" p) q (lambda-for "test" q)]
    (fn [& args] (or (apply p args) (apply q args)))))

(defmembers java.util.function.Predicate
  (isEqual [x] (as-java-predicate #(java.util.Objects/equals x %)))
  (not [p] (as-java-predicate (complement (lambda-for "test" p))))
  (.negate [p] (as-java-predicate (complement (lambda-for "test" p))))
  (.and [p q] (as-java-predicate (both-pass p q)))
  (.or [p q] (as-java-predicate (either-passes p q))))

(defmembers java.util.function.BiPredicate
  (.negate [p] (as-java-bi-predicate (complement (lambda-for "test" p))))
  (.and [p q] (as-java-bi-predicate (both-pass p q)))
  (.or [p q] (as-java-bi-predicate (either-passes p q))))

(defmembers java.util.function.Consumer
  (.andThen [f g] (as-java-consumer (juxt (lambda-for "accept" f) (lambda-for "accept" g)))))

(defmembers java.util.function.BiConsumer
  (.andThen [f g] (as-java-bi-consumer (juxt (lambda-for "accept" f) (lambda-for "accept" g)))))

(defmacro ^:private defprimitive-functions
  "Gives members to the predicate, the consumer and the operator of the primitive type with this title."
  [title]
  (let [interface #(symbol (str "java.util.function." title %))
        method    (str "applyAs" title)
        predicate (fn [f] `(let [f# ~f] (reify ~(interface "Predicate") (~'test [~'_ x#] (boolean (f# x#))))))
        operator  (fn [f] `(let [f# ~f] (reify ~(interface "UnaryOperator") (~(symbol method) [~'_ x#] (f# x#)))))]
    `(do (defmembers ~(interface "Predicate")
           (.negate ~'[p] ~(predicate '(complement (lambda-for "test" p))))
           (.and ~'[p q] ~(predicate '(both-pass p q)))
           (.or ~'[p q] ~(predicate '(either-passes p q))))
         (defmembers ~(interface "Consumer")
           (.andThen [f# g#]
             (let [both# (juxt (lambda-for "accept" f#) (lambda-for "accept" g#))]
               (reify ~(interface "Consumer") (~'accept [~'_ x#] (both# x#))))))
         (defmembers ~(interface "UnaryOperator")
           (~'identity [] ~(operator `identity))
           (.andThen ~'[f g] ~(operator `(comp (lambda-for ~method ~'g) (lambda-for ~method ~'f))))
           (.compose ~'[f g] ~(operator `(comp (lambda-for ~method ~'f) (lambda-for ~method ~'g))))))))

(defprimitive-functions "Int")

(defprimitive-functions "Long")

(defprimitive-functions "Double")

(defn- natural-comparison [^Comparable x y]
  (.compareTo x y))

(defn- order-by-key [key-fn ^java.util.Comparator order]
  (required order)
  (fn [x y] (.compare order (key-fn x) (key-fn y))))

(defn- order-by-number [method cast f]
  (order-by-key (comp cast (lambda-for method f)) natural-comparison))

(defn- order-then [^java.util.Comparator order ^java.util.Comparator tie-break]
  (fn [x y]
    (let [result (.compare order x y)]
      (if (zero? result) (.compare tie-break x y) result))))

(defn- order-with-nil
  "nil-side is -1 to put nil first, and 1 to put it last."
  [nil-side ^java.util.Comparator order]
  (fn [x y]
    (cond
      (nil? x) (if (nil? y) 0 nil-side)
      (nil? y) (- nil-side)
      order    (.compare order x y)
      :else    0)))

(defmembers java.util.Comparator
  (comparing
    ([f] (order-by-key (lambda-for "apply" f) natural-comparison))
    ([f order] (order-by-key (lambda-for "apply" f) order)))
  (comparingInt [f] (order-by-number "applyAsInt" int f))
  (comparingLong [f] (order-by-number "applyAsLong" long f))
  (comparingDouble [f] (order-by-number "applyAsDouble" double f))
  (nullsFirst [order] (order-with-nil -1 order))
  (nullsLast [order] (order-with-nil 1 order))
  (.thenComparing
    ([order next]
     (order-then order (if (instance? java.util.Comparator next) next (java.util.Comparator/comparing next))))
    ([order f key-order] (order-then order (java.util.Comparator/comparing f key-order))))
  (.thenComparingInt [order f] (order-then order (java.util.Comparator/comparingInt f)))
  (.thenComparingLong [order f] (order-then order (java.util.Comparator/comparingLong f)))
  (.thenComparingDouble [order f] (order-then order (java.util.Comparator/comparingDouble f))))

(defmembers java.util.Map$Entry
  (comparingByKey ([] (order-by-key key natural-comparison)) ([order] (order-by-key key order)))
  (comparingByValue ([] (order-by-key val natural-comparison)) ([order] (order-by-key val order))))
