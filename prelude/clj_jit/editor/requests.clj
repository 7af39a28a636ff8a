(ns clj-jit.editor.requests
  "What the operations have in common."
  (:require [clojure.pprint :as pprint]))

(defn flag?
  "Returns whether a field of a request says yes. Editors send an empty list or zero for no."
  [field]
  (not (contains? #{nil [] 0 "false" ""} field)))

(defn home
  "Returns the namespace that request names, or else the current one."
  [request]
  (or (when (string? (:ns request)) (find-ns (symbol (:ns request)))) *ns*))

(defn brief
  "Returns value as text that ends, however large it is."
  [value]
  (binding [*print-length* 10 *print-level* 4]
    (pr-str value)))

(defn pretty
  "Returns value pretty-printed."
  [value]
  (binding [*print-length* (or *print-length* 1000)]
    (with-out-str (pprint/pprint value))))
