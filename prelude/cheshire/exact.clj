(ns cheshire.exact
  "Parses a string that must hold one JSON value and nothing else."
  (:require [cheshire.core :as core]))

(defn parse-string-strict
  "Like cheshire.core/parse-string-strict, but throws IllegalArgumentException if text follows the value."
  ([string] (parse-string-strict string nil nil))
  ([string key-fn] (parse-string-strict string key-fn nil))
  ([string key-fn array-coerce-fn]
   (when-let [parser (#'core/parser string key-fn array-coerce-fn)]
     (let [value (#'core/whole-value parser)]
       (rt/json-finish parser)
       value))))

(defn parse-string
  "Like cheshire.core/parse-string, but throws IllegalArgumentException if text follows the value, and so is not lazy."
  ([string] (parse-string string nil nil))
  ([string key-fn] (parse-string string key-fn nil))
  ([string key-fn array-coerce-fn]
   (when-let [parser (#'core/parser string key-fn array-coerce-fn)]
     (let [value (#'core/lazy-value parser)]
       (when (seq? value) (dorun value))
       (rt/json-finish parser)
       value))))

(def ^{:arglists '([string] [string key-fn] [string key-fn array-coerce-fn])} decode
  "Another name for parse-string."
  parse-string)

(def ^{:arglists '([string] [string key-fn] [string key-fn array-coerce-fn])} decode-strict
  "Another name for parse-string-strict."
  parse-string-strict)
