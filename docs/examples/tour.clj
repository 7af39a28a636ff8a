;; A short tour. Run it with: cargo run --release -- docs/examples/tour.clj
(ns tour
  (:require [clojure.string :as str]))

(println "== Persistent data")
(def stock {:apples 3 :pears 0})
(prn (update stock :apples + 9) stock)

(println "\n== Lazy seqs and transducers")
(defn prime? [n]
  (not-any? #(zero? (rem n %)) (take-while #(<= (* % %) n) (iterate inc 2))))
(prn (take 10 (filter prime? (iterate inc 2))))
(prn (into [] (comp (map str/upper-case) (partition-all 2)) (str/split "to be or not to be" #" ")))

(println "\n== Macros")
(defmacro show [form]
  `(println '~form "=>" ~form))
(show (reduce *' (range 1 26)))
(show (+ 1/3 1/6))

(println "\n== Compiled callers see a redefinition at once")
(defn greeting [] "Hello")
(defn greet [who] (println (str (greeting) ", " who)))
(greet "world")
(defn greeting [] "Goodbye")
(greet "world")

(println "\n== Errors are values with data")
(try
  (throw (ex-info "Out of pears" (select-keys stock [:pears])))
  (catch Exception e
    (prn (ex-message e) (ex-data e))))

(println "\n== Native code, with no hints")
(defn fib [n]
  (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
(time (println "fib(32) =" (fib 32)))
