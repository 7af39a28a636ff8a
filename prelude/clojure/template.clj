(ns clojure.template
  "Repeating a form with different values put in for its symbols."
  (:require [clojure.walk :as walk]))

(defn apply-template
  "Returns expr with each symbol of the vector argv replaced by the item of values at its position."
  [argv expr values]
  (rt/insist (vector? argv) "(vector? argv)")
  (rt/insist (every? symbol? argv) "(every? symbol? argv)")
  (let [value-of (into {} (map vector argv values))]
    ((fn fill [form]
       (if (symbol? form) (value-of form form) (walk/walk fill identity form)))
     expr)))

(defmacro do-template
  "Evaluates expr once for each group of as many values as argv has symbols, with those put in for them."
  [argv expr & values]
  `(do ~@(for [group (when (seq argv) (partition (count argv) values))] (apply-template argv expr group))))
