;; Lazy seqs and their concatenation, which syntax-quote expands to.

(defn rt/thunk
  "The form of a function that runs body once, and gives up its captures as it does."
  [body]
  (cons (with-meta 'fn* {:once true}) (cons [] body)))

(defmacro lazy-seq
  "Returns a seq of the items in the value of body, which is evaluated when they are first needed
  and not again."
  [& body]
  (list 'clj-jit.rt/lazy-seq (rt/thunk body)))

(defn rt/concat-all
  "The items of coll, then those of each collection in the seq colls."
  [coll colls]
  (lazy-seq
   (loop [coll coll colls colls]
     (if colls
       (let [s (seq coll)]
         (if s
           (if (chunked-seq? s)
             (chunk-cons (chunk-first s) (rt/concat-all (chunk-rest s) colls))
             (cons (first s) (rt/concat-all (rest s) colls)))
           (recur (first colls) (next colls))))
       coll))))

(defn concat
  "Returns a lazy seq of the items of each collection in turn."
  ([] (lazy-seq nil))
  ([x] (lazy-seq x))
  ([x y] (rt/concat-all x (cons y nil)))
  ([x y & zs] (rt/concat-all x (cons y zs))))

(defmacro lazy-cat
  "Like concat, but evaluates each expression only when its items are needed."
  [& colls]
  `(concat ~@(rt/map-forms (fn [coll] `(lazy-seq ~coll)) colls)))

(defn list*
  "Returns a seq of the leading arguments followed by the items of the last."
  ([args] (seq args))
  ([a args] (cons a args))
  ([a b args] (cons a (cons b args)))
  ([a b c args] (cons a (cons b (cons c args))))
  ([a b c d & more] (cons a (cons b (cons c (apply list* d more))))))
