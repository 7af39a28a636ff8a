(ns clojure.inspector
  "Views data as a tree or a table. There is no Swing, so the functions that make windows and their models throw.")

(defn atom?
  "Returns true if x is not a collection."
  [x]
  (not (coll? x)))

(defn collection-tag
  "Returns how x is viewed: as an :entry, a :seq, a :seqable or an :atom."
  [x]
  (condp #(some (fn [c] (instance? c %2)) %1) x
    [java.util.Map$Entry]         :entry
    [java.util.Map java.util.Set] :seqable
    [clojure.lang.Sequential]     :seq
    [clojure.lang.Seqable]        :seqable
    :atom))

(defmulti is-leaf "Returns true if node has no children." {:arglists '([node])} collection-tag)

(defmulti get-child "Returns the child of parent at index." {:arglists '([parent index])} (fn [x _] (collection-tag x)))

(defmulti get-child-count "Returns how many children parent has." {:arglists '([parent])} collection-tag)

(defn- contents [node] (if (= :entry (collection-tag node)) (val node) node))

(defmethod is-leaf :default [node] (= :atom (collection-tag (contents node))))

(defmethod get-child :default [parent index] (nth (seq (contents parent)) index))

(defmethod get-child-count :default [parent] (count (contents parent)))

(defmulti list-provider
  "Returns the :nrows of x as a table, and the functions :get-label and :get-value of a row's index."
  {:arglists '([x])}
  class)

(defmethod list-provider :default [x]
  (let [rows (condp instance? x
               java.util.Map  (vec (sort-by key x))
               java.util.List (vec (map-indexed vector x))
               [[(.getName (class x)) x]])]
    {:nrows (count rows) :get-value #(second (rows %)) :get-label #(first (rows %))}))

(defn- no-swing [] (rt/absent "Swing"))

(defmulti table-model "Throws." {:arglists '([x])} class)

(defmethod table-model :default [_] (no-swing))

(defn tree-model "Throws." [data] (no-swing))

(defn old-table-model "Throws." [data] (no-swing))

(defn list-model "Throws." [provider] (no-swing))

(defn inspect "Throws." [x] (no-swing))

(defn inspect-tree "Throws." [data] (no-swing))

(defn inspect-table "Throws." [data] (no-swing))
