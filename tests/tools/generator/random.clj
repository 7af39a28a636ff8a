(ns generator.random
  "SplitMix64, so that a seed means the same program on every Clojure.")

(def ^:dynamic *state* nil)

(defmacro with-seed [seed & body]
  `(binding [*state* (volatile! ~seed)] ~@body))

(defn- mix [z shift factor]
  (unchecked-multiply (bit-xor (long z) (unsigned-bit-shift-right z shift)) (long factor)))

(defn below [n]
  (-> (vswap! *state* #(unchecked-add (long %) -7046029254386353131))
      (mix 30 -4658895280553007687)
      (mix 27 -7723592293110705685)
      (unsigned-bit-shift-right 33)
      (mod n)))

(defn chance? [percent] (< (below 100) percent))

(defn pick [choices] (nth choices (below (count choices))))

(defn several
  "From `low` to `high` results of `f`, made at once because laziness would reorder the draws."
  [low high f]
  (mapv (fn [_] (f)) (range (+ low (below (inc (- high low)))))))
