(ns clojure.core.rrb-vector
  "The API of the library core.rrb-vector, over ordinary vectors. The library itself reaches into the JVM's."
  (:refer-clojure :exclude [subvec vec vector vector-of])
  (:require [clojure.core :as core]))

(defn catvec
  "Returns a vector of the items of all the vectors. It takes time in proportion to those after the first."
  ([] [])
  ([v & more] (reduce #(if (empty? %1) %2 (into %1 %2)) v more)))

(defn subvec
  "Returns a vector of the items of v from start to before end, by default its end."
  ([v start] (core/subvec v start))
  ([v start end] (core/subvec v start end)))

(defn vector
  "Returns a vector of the items."
  [& items]
  (core/vec items))

(defn vec
  "Returns a vector of the items of coll."
  [coll]
  (if (vector? coll) coll (core/vec coll)))

(defn vector-of
  "Returns a vector of the items, as primitives of the type t, such as :int."
  [t & items]
  (apply core/vector-of t items))
