(ns clojure.core.reducers
  "Transformations of a collection that take effect when it is reduced, and fold, which reduces in parallel."
  (:refer-clojure :exclude [reduce map mapcat filter remove take take-while drop flatten cat])
  (:require [clojure.core :as core]
            [clojure.core.protocols :as protocols]))

(defn reduce
  "Like clojure.core/reduce, but starts from (f) if there is no init, and reduces a map by key and value."
  ([f coll] (reduce f (f) coll))
  ([f init coll]
   (if (instance? java.util.Map coll) (reduce-kv f init coll) (core/reduce f init coll))))

(defprotocol CollFold
  "Collections that can be folded."
  (coll-fold [coll n combinef reducef] "Does what fold does."))

(def ^:private part-size 512)

(defn fold
  "Splits coll into parts of about n items, by default 512, reduces each with reducef from
  (combinef), possibly in parallel, and joins the results with combinef, by default reducef, which
  must be associative. Vectors and maps are split; other collections are one part."
  ([reducef coll] (coll-fold coll part-size reducef reducef))
  ([combinef reducef coll] (coll-fold coll part-size combinef reducef))
  ([n combinef reducef coll] (coll-fold coll n combinef reducef)))

(defmacro ^:private transformed
  "An object whose reduction by f is that of coll by (xf f), with further specs for reify."
  [coll xf & specs]
  `(reify
     protocols/CollReduce
     (~'coll-reduce [this# f#] (protocols/coll-reduce this# f# (f#)))
     (~'coll-reduce [_# f# init#] (core/reduce (~xf f#) init# ~coll))
     ~@specs))

(defn reducer
  "Returns a collection whose reduction by f is that of coll by (xf f)."
  [coll xf]
  (transformed coll xf))

(defn folder
  "Like reducer, and the result can also be folded."
  [coll xf]
  (transformed coll xf CollFold (coll-fold [_ size join f] (fold size join (xf f) coll))))

(defmacro ^:private step
  "A reducing function over rf for items, and for keys with values. In body, (with-input f args...)
  calls f on args and then the input, whichever it is."
  [rf acc body]
  (let [arity (fn [input]
                `([~acc ~@input]
                  ~(clojure.walk/postwalk #(if (and (seq? %) (= 'with-input (first %))) (concat (rest %) input) %) body)))]
    `(fn ([] (~rf)) ~(arity '[x]) ~(arity '[k v]))))

(defn map
  "Returns a foldable collection of the results of f on the items of coll; without coll, a function of it."
  ([f] #(map f %))
  ([f coll] (folder coll (fn [rf] (step rf acc (rf acc (with-input f)))))))

(defn mapcat
  "Like map, but f gives collections, whose items are concatenated."
  ([f] #(mapcat f %))
  ([f coll] (folder coll (fn [rf] (let [each (core/cat rf)] (step rf acc (each acc (with-input f))))))))

(defn filter
  "Returns a foldable collection of the items of coll that satisfy pred; without coll, a function of it."
  ([pred] #(filter pred %))
  ([pred coll] (folder coll (fn [rf] (step rf acc (if (with-input pred) (with-input rf acc) acc))))))

(defn remove
  "Like filter, for the items that do not satisfy pred."
  ([pred] #(remove pred %))
  ([pred coll] (filter (complement pred) coll)))

(defn flatten
  "Returns a foldable collection of what is not sequential inside coll, at any depth; without coll,
  a function of it."
  ([] flatten)
  ([coll] (mapcat #(if (sequential? %) (flatten %) [%]) coll)))

(defn take-while
  "Returns a reducible collection of the items of coll until one fails pred; without coll, a function of it."
  ([pred] #(take-while pred %))
  ([pred coll] (reducer coll (fn [rf] (step rf acc (if (with-input pred) (with-input rf acc) (reduced acc)))))))

(defn take
  "Returns a reducible collection of the first n items of coll; without coll, a function of it."
  ([n] #(take n %))
  ([n coll]
   (reducer coll (fn [rf]
                   (let [left (volatile! n)]
                     (step rf acc (if (neg? (vswap! left dec)) (reduced acc) (with-input rf acc))))))))

(defn drop
  "Returns a reducible collection of the items of coll after the first n; without coll, a function of it."
  ([n] #(drop n %))
  ([n coll]
   (reducer coll (fn [rf]
                   (let [left (volatile! n)]
                     (step rf acc (if (neg? (vswap! left dec)) (with-input rf acc) acc)))))))

(def ^:private ^:dynamic *forks-left* "How many more times a fold may halve its work between two threads." 4)

(defn- fork-join
  "(combinef (left) (right)), with the two computed in parallel if there are forks left."
  [combinef left right]
  (if (pos? *forks-left*)
    (binding [*forks-left* (dec *forks-left*)]
      (let [pending (future (try {:value (right)} (catch Throwable failure {:failure failure})))
            ours    (left)
            {:keys [value failure]} (deref pending)]
        (if failure (throw failure) (combinef ours value))))
    (combinef (left) (right))))

(deftype Cat [size left right]
  clojure.lang.Counted
  (count [_] size)
  clojure.lang.Seqable
  (seq [_] (seq (concat left right)))
  protocols/CollReduce
  (coll-reduce [this f] (core/reduce f (f) this))
  (coll-reduce [_ f init] (core/reduce (core/cat f) init [left right]))
  CollFold
  (coll-fold [_ n combinef reducef]
    (fork-join combinef #(coll-fold left n combinef reducef) #(coll-fold right n combinef reducef))))

(defn monoid
  "Returns a combining function that is op, with (ctor) as its identity."
  [op ctor]
  (fn combine
    ([left right] (op left right))
    ([] (ctor))))

(defn- joined
  [left right]
  (let [sizes (mapv count [left right])]
    (condp = 0
      (sizes 0) right
      (sizes 1) left
      (->Cat (apply + sizes) left right))))

(defn cat
  "A combining function that joins two counted collections in constant time. With no arguments it
  gives an empty one for append!; with ctor, a function like itself that calls ctor for that."
  ([] (new java.util.ArrayList))
  ([ctor] (monoid joined ctor))
  ([left right] (joined left right)))

(defn append!
  "Adds x to the host collection acc, and returns acc."
  [^java.util.Collection acc x]
  (.add acc x)
  acc)

(defn foldcat
  "Returns the items of coll as a collection, by (fold cat append! coll)."
  [coll]
  (coll-fold coll part-size cat append!))

(def pool
  "A delay of a ForkJoinPool. fold itself runs its parts as futures."
  (delay (java.util.concurrent.ForkJoinPool.)))

(defn fjtask
  "Returns a ForkJoinTask that calls f."
  [^Callable f]
  (java.util.concurrent.ForkJoinTask/adapt f))

(extend-protocol CollFold
  nil
  (coll-fold [_ _ combinef _] (combinef))

  Object
  (coll-fold [coll _ combinef reducef] (reduce reducef (combinef) coll))

  clojure.lang.IPersistentVector
  (coll-fold [v n combinef reducef]
    (if (<= (count v) (max n 1))
      (reduce reducef (combinef) v)
      (let [half (quot (count v) 2)]
        (fork-join combinef
                   #(coll-fold (subvec v 0 half) n combinef reducef)
                   #(coll-fold (subvec v half) n combinef reducef)))))

  clojure.lang.PersistentHashMap
  (coll-fold [m n combinef reducef]
    (coll-fold (vec m) n combinef (fn [acc entry] (reducef acc (key entry) (val entry))))))
