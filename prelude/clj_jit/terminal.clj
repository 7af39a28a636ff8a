(ns clj-jit.terminal
  "How the terminal shows a result."
  (:require [clojure.pprint :as pprint]))

(defn- abbreviate
  "Returns x with ... for the items that come after the volatile allowance has run out."
  [x allowance]
  (if-not (and (coll? x) (not (:type (meta x))) (or (seq? x) (.startsWith (.getName (class x)) "clojure.lang.") (record? x)))
    x
    (let [shorten #(abbreviate % allowance)
          items   (loop [items (seq x) kept []]
                    (cond
                      (nil? items)                   kept
                      (neg? (vswap! allowance dec))  (conj kept (if (map? x) '[... ...] '...))
                      :else (recur (next items) (conj kept (if (map? x) (mapv shorten (first items)) (shorten (first items)))))))]
      (cond
        (not (neg? @allowance)) x
        (map? x)                (apply array-map (mapcat identity items))
        (set? x)                (into (sorted-set-by #(compare (.indexOf items %1) (.indexOf items %2))) items)
        (vector? x)             items
        :else                   (seq items)))))

(defn- lay-out
  "Pretty-prints x, with its type if it is a record. A collection of scalars fills its lines."
  [x]
  (let [[prefix suffix] (cond (vector? x) ["[" "]"] (set? x) ["#{" "}"] (seq? x) ["(" ")"])
        items           (when prefix (cond->> (seq x) *print-length* (take (inc *print-length*))))]
    (if (and (nthnext items 2) (not-any? coll? items) (not *print-meta*))
      (pprint/pprint-logical-block :prefix prefix :suffix suffix
        (loop [[item & more] items]
          (when (and (not (pprint/write-out item)) more)
            (print " ")
            (pprint/pprint-newline :fill)
            (recur more))))
      (do (when (record? x) (print (str "#" (.getName (class x)))))
          (pprint/simple-dispatch x)))))

(defn result-text
  "Returns the text of value for a terminal of this width, and whether it was cut at limit items. *print-length*, if it
  is set, takes the place of the limit."
  [value width limit]
  (let [allowance (volatile! limit)
        shown     (if *print-length* value (abbreviate value allowance))]
    ;; What abbreviate cannot look into may be endless too.
    (binding [*print-length* (or *print-length* (inc limit))]
      (let [line (prn-str shown)]
        [(if (and (> (count line) (inc width)) (coll? shown))
           (with-out-str (pprint/write shown :dispatch lay-out :right-margin width :miser-width nil :pretty true) (newline))
           line)
         (neg? @allowance)]))))
