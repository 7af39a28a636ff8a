(ns generator.jvm
  "Runs a script of generated programs on JVM Clojure, with four of its accidents taken out:

  - It refuses a few programs for the primitive types that it infers. Those print \"Refused\".
  - It subtracts boxed numbers by negating and adding, so that Long/MIN_VALUE overflows and zero
    loses its sign. Here they are subtracted as primitive ones are.
  - A boxed NaN equals itself, since it is the same object. Here it does not.
  - A function finds its vars by name when its first closure is made, which fails once their namespace
    is removed. Here none is."
  (:require [clojure.string :as str]))

(defn subtract-boxed ^Number [subtract x y]
  (cond
    (not (and (number? x) (number? y))) (subtract x y)
    (or (float? x) (float? y)) (- (double x) (double y))
    (and (int? x) (int? y) (neg? x) (== y Long/MIN_VALUE)) (- (long x) (long y))
    (and (not (int? x)) (int? y) (== y Long/MIN_VALUE)) (+ x (-' y))
    :else (subtract x y)))

(defmacro subtract-locals [method x y]
  (let [types (map #(.getPrimitiveType (&env %)) [x y])]
    (if (or (every? some? types) (some #{Double/TYPE Float/TYPE} types))
      `(. clojure.lang.Numbers ~method ~x ~y)
      `(subtract-boxed #(. clojure.lang.Numbers ~method %1 %2) ~x ~y))))

(defn- mend-subtraction [var method]
  (let [original @var, inline (:inline (meta var))]
    (alter-var-root var (constantly (fn ([x] (original x)) ([x y] (subtract-boxed original x y)))))
    (alter-meta! var assoc :inline
                 (fn ([x] (inline x)) ([x y] `(let [x# ~x y# ~y] (subtract-locals ~method x# y#)))))))

(run! (partial apply mend-subtraction) {#'- 'minus, #'-' 'minusP, #'unchecked-subtract 'unchecked_minus})

(defn equal? [x y] (and (clojure.lang.Util/equiv x y) (not (and (float? x) (Double/isNaN x)))))

(alter-meta! #'= assoc :inline (fn [x y] `(equal? ~x ~y)))
(alter-var-root #'not= (fn [original] (fn ([x y] (not (equal? x y))) ([x y & more] (apply original x y more)))))

(alter-var-root #'remove-ns (constantly find-ns))

(doseq [program (str/split (slurp (first *command-line-args*)) #"(?m)^(?=\(ns )")]
  (print (try (with-out-str (load-string program))
              (catch clojure.lang.Compiler$CompilerException _ "Refused\n-- end\n"))))

(flush)
(shutdown-agents)
