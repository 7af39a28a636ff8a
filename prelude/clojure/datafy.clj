(ns clojure.datafy
  "Turning objects into data, and following that data to other objects."
  (:require [clojure.core.protocols :as protocols]))

(defn datafy
  "Returns x as data. If that is a different value, its metadata has x under ::obj and the name of
  x's class under ::class."
  [x]
  (let [data (protocols/datafy x)]
    (if (and (not (identical? data x)) (instance? clojure.lang.IObj data))
      (vary-meta data assoc ::obj x ::class (symbol (rt/class-name (class x))))
      data)))

(defn nav
  "Returns what v, found under the key or index k in coll, stands for."
  [coll k v]
  (protocols/nav coll k v))

(extend-protocol protocols/Datafiable
  Throwable
  (datafy [throwable] (Throwable->map throwable))

  clojure.lang.IRef
  (datafy [reference] (with-meta [(deref reference)] (meta reference)))

  clojure.lang.Namespace
  (datafy [n]
    (let [sorted #(into (sorted-map) (% n))]
      (with-meta {:name (ns-name n) :publics (sorted ns-publics) :imports (sorted ns-imports) :interns (sorted ns-interns)}
        (meta n))))

  Class
  (datafy [c]
    (let [described ((requiring-resolve 'clojure.reflect/reflect) c)]
      (assoc described
             :name (symbol (rt/class-name c))
             :members (into (sorted-map) (group-by :name (:members described)))))))
