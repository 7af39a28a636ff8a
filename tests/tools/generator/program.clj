(ns generator.program
  "Makes a program, a vector of top-level forms, from a seed.

  Each expression that is a collection has its :sort and the locals in its :scope as metadata,
  for the shrinker."
  (:require [clojure.string :as str]
            [clojure.walk :as walk]
            [generator.grammar :as grammar]
            [generator.random :refer [below chance? pick several with-seed]]))

(def ^:private ^:dynamic *last-local* nil)

(defn fresh-local [sort]
  (with-meta (symbol (str (first (name sort)) (vswap! *last-local* inc))) {:sort sort}))

(defn- sort-of [form] (:sort (meta form)))

;;; Values

(defn- number [flavour]
  (case flavour
    :long (pick grammar/small-longs)
    :double (pick grammar/small-doubles)
    :edge (pick (pick [grammar/edge-longs grammar/edge-longs grammar/edge-doubles]))
    :mixed (number (pick [:long :long :long :long :long :double :double :edge]))
    :wild (if (chance? 25)
            (pick '[1/2 -7/3 5N 9223372036854775808N (int 3) (float 1.5) nil :x])
            (number (pick [:long :double :edge :edge])))))

(defn- value [sort flavour]
  (let [n #(number flavour)
        wild? (and (= flavour :wild) (chance? 50))]
    (case sort
      :num (n)
      :bool (chance? 50)
      :any (if wild? (pick [nil false :x "a"]) (value (pick [:num :num :vec :rec]) flavour))
      :vec (if wild? (pick [nil [] [(n)] (list 'list (n) (n))]) (several 2 3 n))
      :seq (if wild? (pick [nil [(n)] '(range 40)]) (list 'list (n) (n)))
      :map (if wild? (pick [nil {} (list '->Point (n) (n))]) {:x (n) :y (n)})
      :rec (if wild?
             (pick [nil {:x (n) :y (n)} (list '->Flipped (n) (n)) '(->Typed 3 0.5)])
             (list '->Point (n) (n)))
      :fn (if wild? (pick '[- double str [1 2]]) (pick '[inc dec (fn [n] (* n 2))]))
      :pipeline (pick '[(range 100) (map inc (apply list (range 100)))])
      :xform (pick '[(map inc) (filter some?) (take 2)]))))

;;; Expressions

(declare expression)

(defn- hole-sort [form asked]
  (when-let [[_ sort] (and (symbol? form) (re-matches #"\?(num|bool|any|vec|seq|map|rec|fn|xform|pipeline|same)" (name form)))]
    (if (= sort "same") asked (keyword sort))))

(defn- local-sort [form asked]
  (when-let [[_ sort] (and (symbol? form) (re-matches #"([a-z]+)\d" (name form)))]
    (if (= sort "same") asked (keyword sort))))

(defn- fill
  "The template with its locals named, and `size` shared among its holes."
  [template sort context size]
  (let [parts (tree-seq coll? seq template)
        locals (into {} (map (juxt identity #(fresh-local (local-sort % sort))))
                     (distinct (filter #(local-sort % sort) parts)))
        share (quot (* 2 size) (max 2 (count (filter #(hole-sort % sort) parts))))]
    (letfn [(visit [context form]
              (cond
                (and (seq? form) (= 'with (first form)))
                (visit (update context :scope into (map locals (second form))) (last form))
                (seq? form) (apply list (mapv #(visit context %) form))
                (vector? form) (mapv #(visit context %) form)
                (map? form) (into {} (map #(visit context (vec %))) form)
                (hole-sort form sort) (expression (hole-sort form sort) context (min (dec size) (below (inc share))))
                (grammar/tokens form) (pick (grammar/tokens form))
                :else (locals form form)))]
      (visit context template))))

(defn- fits? [sort asked]
  (or (= sort asked) (and (= asked :any) (not (#{:fn :xform} sort)))))

(defn- leaf [sort {:keys [scope flavour]}]
  (let [locals (filterv #(fits? (sort-of %) sort) scope)]
    (if (and (seq locals) (chance? 80))
      (pick (if (chance? 50) (vec (take-last 2 locals)) locals))
      (value sort flavour))))

(defn- call [{:keys [name parameters]} context size]
  (apply list name (mapv #(expression % context (quot size (inc (count parameters)))) parameters)))

(defn expression
  "An expression of `sort`. `context` has the :functions and the :scope that it may use, and the :flavour of its numbers."
  [sort context size]
  (let [callees (filterv #(fits? (:result %) sort) (:functions context))
        form (cond
               (< size 1) (leaf sort context)
               (and (seq callees) (chance? 25)) (call (pick callees) context size)
               (and (> size 2) (chance? 45)) (fill (pick grammar/control) sort context size)
               :else (fill (pick (grammar/templates sort)) sort context size))]
    (cond-> form (coll? form) (vary-meta assoc :sort sort :scope (:scope context)))))

;;; Functions and their callers

(defn- signature [index]
  {:name (symbol (str "fun" index))
   :parameters (into [:num] (several 0 2 #(pick [:num :num :num :rec :rec :vec :vec :map :seq :fn :xform :any])))
   :result (pick [:num :num :num :num :rec :vec :any :any :bool :seq :map])})

(defn- function-tail
  "The parameters and body of a function. Small ones are common, since only they are inlined."
  [{:keys [parameters result]} context]
  (let [locals (mapv fresh-local parameters)
        hinted #(cond-> % (and (= :num (sort-of %)) (chance? 8)) (vary-meta assoc :tag (pick '[long double])))]
    [(mapv hinted locals) (expression result (assoc context :scope locals) (pick [1 2 2 3 3 4 4 6 6 10 10 20 30]))]))

(defn- arguments [{:keys [parameters]} flavour]
  (mapv #(value % flavour) parameters))

(defn- calls
  "Calls with arguments of one flavour, which the optimiser comes to expect, and then with others."
  [function flavour]
  (let [expected (several 3 4 #(arguments function flavour))
        others (several 2 4 #(arguments function (pick [:long :double :mixed :edge :wild :wild])))]
    (apply list 'show-calls (:name function) (concat expected others (take 1 expected)))))

(defn- redefinition [function context]
  (let [earlier (update context :functions (partial into [] (take-while #(not= % function))))
        [parameters body] (function-tail function earlier)]
    ;; A JVM caller of a function with primitive hints depends on them, so those stay as they are.
    (with-meta (list 'alter-var-root (list 'var (:name function))
                     (list 'constantly (list 'fn (mapv #(with-meta %1 (meta %2)) parameters (:hints function)) body)))
      {:sort :any})))

(defn- long-loop
  "A loop in which, late on, a number changes its type and a var its function."
  [{:keys [functions flavour] :as context} rounds]
  (let [[i n r :as scope] (mapv fresh-local [:num :num :rec])
        late #(list '== i (- rounds 1 (below 12)))
        parts ['i i 'n n 'r r 'rounds rounds
               'first-n (number flavour) 'last-n (number :wild)
               'first-r (value :rec flavour) 'last-r (value :rec :wild)
               'next-r (pick [r (list '->Point n i) (list '->Point (list :y r) (list :x r))])
               'step (call (pick functions) (assoc context :scope scope) (below 8))
               'redefine (when (chance? 60) (redefinition (pick functions) context))
               'redefine? (late) 'change-n? (late) 'change-r? (late)]]
    (walk/postwalk-replace
     (apply hash-map parts)
     '(show (fn []
              (loop [i 0 n first-n r first-r sum 0]
                (if (< i rounds)
                  (let [result (try (hash step) (catch Exception e (class-name e)))]
                    (when redefine? redefine)
                    (recur (inc i) (if change-n? (identity last-n) n) (if change-r? last-r next-r)
                           (digest sum result)))
                  [n r sum])))))))

(defn from-seed
  "What `(make)` gives when its draws and the names of its locals start from `seed`."
  [seed make]
  (with-seed seed
    (binding [*last-local* (volatile! 0)]
      (make))))

(defn generate [seed]
  (from-seed seed
    (fn []
      (let [flavour (pick [:long :long :double])
            define (fn [context index]
                     (let [function (signature index)
                           [parameters body] (function-tail function context)]
                       (-> context
                           (update :functions conj (assoc function :hints parameters))
                           (update :forms conj (list 'defn (:name function) parameters body)))))
            start {:functions [] :forms [] :scope [] :flavour (pick [flavour :mixed])}
            {:keys [functions forms] :as context} (reduce define start (range (pick (pick [[1] [1 2] [2 3] [2 4 6]]))))
            context (assoc context :flavour flavour)]
        (cond-> forms
          (zero? (below 250)) (conj (long-loop (update context :functions subvec 0 1) 66000))
          :always (into (mapv #(calls % flavour) (if (chance? 70) (rseq functions) functions)))
          (chance? 15) (conj (long-loop context 20) (calls (peek functions) flavour)))))))

(defn text
  "The forms as source, one to a line, with no metadata but type hints, ^:dynamic and ^:volatile-mutable."
  [forms]
  (let [bare #(cond-> % (meta %) (vary-meta (fn [m] (not-empty (select-keys m [:tag :dynamic :volatile-mutable])))))]
    (binding [*print-meta* true]
      (str/join (mapv #(prn-str (walk/postwalk bare %)) forms)))))
