(ns clojure.data
  "Finding what differs between two nested values."
  (:require [clojure.set :as set]))

(defprotocol EqualityPartition
  "The kinds of value that diff compares part by part."
  (equality-partition [x] "Returns :atom, :set, :sequential or :map."))

(defprotocol Diff
  "Values that can be compared with another of their partition."
  (diff-similar [a b] "Does what diff does."))

(defn- diff-whole
  [a b]
  (if (= a b) [nil nil a] [a b nil]))

(defn diff
  "Returns [only-in-a only-in-b in-both]. Maps are compared by key and sequential collections by
  index, recursively; sets by membership; and anything else as a whole."
  [a b]
  (if (and (not= a b) (= (equality-partition a) (equality-partition b)))
    (diff-similar a b)
    (diff-whole a b)))

(defn- diff-key
  "The three parts of the diff of a and b under k, each a map of k or nil."
  [a b k]
  (let [in-a?                (contains? a k)
        in-b?                (contains? b k)
        [only-a only-b both] (diff (get a k) (get b k))
        shared?              (and in-a? in-b? (or (some? both) (and (nil? (get a k)) (nil? (get b k)))))
        own                  (fn [present? part] (when (and present? (or (some? part) (not shared?))) {k part}))]
    [(own in-a? only-a) (own in-b? only-b) (when shared? {k both})]))

(defn- diff-keys
  [a b ks]
  (reduce (fn [parts k] (doall (map merge parts (diff-key a b k)))) [nil nil nil] ks))

(defn- diff-sequential
  [a b]
  (let [as-vector (fn [by-index] (when by-index (mapv by-index (range (inc (apply max (keys by-index)))))))]
    (mapv as-vector (diff-keys (vec a) (vec b) (range (max (count a) (count b)))))))

(defn- diff-sets
  [a b]
  (let [a (set a) b (set b)]
    (mapv not-empty [(set/difference a b) (set/difference b a) (set/intersection a b)])))

(defn- diff-maps
  [a b]
  (diff-keys a b (set/union (keys a) (keys b))))

(defn- array?
  [x]
  (= \[ (first (rt/class-name (class x)))))

(doseq [[c kind method] [[nil :atom diff-whole]
                         [java.util.Set :set diff-sets]
                         [java.util.List :sequential diff-sequential]
                         [java.util.Map :map diff-maps]]]
  (extend c EqualityPartition {:equality-partition (constantly kind)} Diff {:diff-similar method}))

(extend-type Object
  EqualityPartition
  (equality-partition [x] (if (array? x) :sequential :atom))
  Diff
  (diff-similar [a b] (if (array? a) (diff-sequential a b) (diff-whole a b))))
