(ns generator.threaded
  "Makes a program with threads from a seed. It prints the same however they interleave, and throws if
  two of them disagree."
  (:require [clojure.walk :as walk]
            [generator.program :as program]
            [generator.random :refer [below chance? pick several]]
            [generator.threaded-grammar :as grammar]))

(def ^:private round (with-meta 'round {:sort :num}))

(defn- plain
  "A small expression of the plain grammar over the locals in `scope`."
  [scope]
  (program/expression (pick [:num :num :any :vec :map :seq])
                      {:functions [] :scope scope :flavour :long}
                      (pick [0 1 1 1 2 3])))

(defn- capturing
  "A `let` of some fresh objects around `(body uses)`, where `uses` are forms that use them up."
  [body]
  (let [locals (several 1 4 #(program/fresh-local :capture))]
    (list 'let (into [] (mapcat (fn [local] [local (pick grammar/captures)])) locals)
          (body (mapv #(list 'count %) locals)))))

(declare parcel)

(defn- fill [template size uses]
  (walk/postwalk (fn [form]
                   (case form
                     ?parcel (parcel (dec size))
                     ?contents (conj uses (parcel (dec size)))
                     ?value (list 'settled (plain [round]))
                     ?disturbance (pick grammar/quick-disturbances)
                     (if-let [choices (grammar/tokens form)] (pick choices) form)))
                 template))

(defn- parcel [size]
  (let [template (pick (if (pos? size) grammar/parcels grammar/leaves))
        form (if (some #{'?contents} (tree-seq coll? seq template))
               (capturing #(fill template size %))
               (fill template size nil))]
    (cond-> form (coll? form) (vary-meta assoc :sort :parcel))))

(defn- thunks [templates low high]
  (several low high #(list 'fn [] (fill (pick templates) 0 nil))))

(defn- version
  "A function that makes a new closure for `subject` at each call. It may outlive its namespace."
  []
  (let [n (program/fresh-local :num)
        closure (list 'let ['round 1] (capturing #(list 'fn [n] (conj % (plain [n])))))]
    (if (chance? 12)
      (list 'def 'version (list 'orphan ''(def table (atom [1])) ''(defn entry [] (peek @table))
                                (list 'quote (list 'fn [] '(entry) closure))))
      (list 'defn 'version [] closure))))

(defn- race []
  ['(def board nil)
   (list 'prn (list 'race (fill '?board 0 nil) (several 1 (pick [1 1 2]) #(fill '?start 0 nil)) (pick [6 12 24])
                    (fill '?pause 0 nil)
                    (list 'fn [round] (parcel (pick [1 1 2 2 3])))
                    (thunks grammar/disturbances 0 2)))])

(defn- blocked
  "A function that loses its var, and perhaps its namespace, while a thread waits in it."
  []
  (let [body #(list 'let ['before (parcel (below 2))] '(pass) (conj % 'before (parcel 0)))]
    [(if (chance? 50)
       (list 'defn 'waiter '[pass] (list 'let [round 2] (body [])))
       (list 'def 'waiter (list 'let [round 2] (capturing #(list 'fn '[pass] (body %))))))
     (list 'prn (list 'while-blocked (fill '?start 0 nil) (fill '(?gate) 0 nil) '(fn [pass] (waiter pass))
                      (into (thunks grammar/evictions 1 2) (thunks grammar/disturbances 0 1))))]))

(defn generate [seed]
  (program/from-seed seed
    #(-> [(version) '(def subject (version)) '(def hoard (new-hoard))]
         (into (if (chance? 80) (race) (blocked)))
         (conj '(remove-ns (ns-name *ns*))))))
