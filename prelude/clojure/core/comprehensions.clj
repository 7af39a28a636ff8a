;; for and doseq. The body appears once in either expansion.
;;
;; Each level of a for becomes a function of one item, which a shared driver maps over that level's
;; collection. Where a modifier turns the item down, the function gives ::rt/skip or ::rt/stop.

(defn rt/comprehension-levels
  "Groups a binding vector into [pattern coll modifiers], one for each collection."
  [bindings]
  (loop [levels [] pairs (partition 2 bindings)]
    (if-let [[[pattern coll] & more] (seq pairs)]
      (let [[modifiers later] (split-with #(keyword? (first %)) more)]
        (recur (conj levels [pattern coll modifiers]) later))
      levels)))

(defn rt/with-modifiers
  "The form body inside modifiers. A :when that fails leads to the form skip, and a :while to stop."
  [macro modifiers body skip stop]
  (reduce (fn [body [modifier form]]
            (case modifier
              :let   `(let ~form ~body)
              :when  `(if ~form ~body ~skip)
              :while `(if ~form ~body ~stop)
              (throw (IllegalArgumentException. (str "Invalid '" macro "' keyword " modifier)))))
          body
          (reverse modifiers)))

(declare rt/for-innermost)

(defn rt/for-chunk
  "rt/for-innermost of a chunked seq."
  [f s]
  (let [items (chunk-first s) size (count items)]
    (loop [out (rt/new-chunk size) i 0]
      (if (< i size)
        (let [y (f (nth items i))]
          (cond
            (identical? y ::rt/skip) (recur out (unchecked-inc i))
            (identical? y ::rt/stop) (chunk-cons out nil)
            :else                    (recur (rt/add-to-chunk out y) (unchecked-inc i))))
        (chunk-cons out (rt/for-innermost f (chunk-rest s)))))))

(defn rt/for-innermost
  "A lazy seq of the results of f on coll, which keeps its chunks."
  [f coll]
  (lazy-seq
   (loop [s (seq coll)]
     (cond
       (nil? s)         nil
       (chunked-seq? s) (rt/for-chunk f s)
       :else            (let [y (f (first s))]
                          (cond
                            (identical? y ::rt/skip) (recur (next s))
                            (identical? y ::rt/stop) nil
                            :else                    (cons y (rt/for-innermost f (rest s)))))))))

(defn rt/for-outer
  "A lazy seq of the items of the results of f on coll, taken one at a time."
  [f coll]
  (lazy-seq
   (loop [s (seq coll)]
     (when s
       (let [inner (f (first s))]
         (when-not (identical? inner ::rt/stop)
           (if-let [items (when-not (identical? inner ::rt/skip) (seq inner))]
             (concat items (rt/for-outer f (rest s)))
             (recur (next s)))))))))

(defmacro for
  "Yields a lazy seq of the values of body-expr for each combination of items, the rightmost
  collection varying fastest. seq-exprs holds pairs of a pattern and a collection, each followed by
  any of :let [bindings], :when test, which skips an item, and :while test, which ends that collection."
  [seq-exprs body-expr]
  (rt/check-bindings &form seq-exprs)
  (when (or (empty? seq-exprs) (keyword? (first seq-exprs)))
    (rt/misuse &form "a pattern and a collection first in binding vector"))
  (let [level  (fn [driver body [pattern coll modifiers]]
                 `(~driver (fn [item#]
                             (let [~pattern item#]
                               ~(rt/with-modifiers 'for modifiers body ::rt/skip ::rt/stop)))
                           ~coll))
        levels (rt/comprehension-levels seq-exprs)]
    (reduce #(level `rt/for-outer %1 %2)
            (level `rt/for-innermost body-expr (peek levels))
            (reverse (pop levels)))))

(defmacro doseq
  "Evaluates body for its effects, with the bindings and modifiers of for, and holds on to no item.
  Yields nil."
  [seq-exprs & body]
  (rt/check-bindings &form seq-exprs)
  (let [[leading pairs] (split-with #(keyword? (first %)) (partition 2 seq-exprs))
        level           (fn [body [pattern coll modifiers]]
                          (let [s (gensym "seq__") again `(recur (next ~s))]
                            `(loop [~s (seq ~coll)]
                               (when ~s
                                 (let [~pattern (first ~s)]
                                   ~(rt/with-modifiers 'doseq modifiers `(do ~body ~again) again nil))))))
        levels          (rt/comprehension-levels (apply concat pairs))]
    (rt/with-modifiers 'doseq leading (reduce level `(do ~@body) (reverse levels)) nil nil)))
