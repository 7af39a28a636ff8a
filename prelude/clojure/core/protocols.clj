(ns clojure.core.protocols
  "The protocols through which a type takes over reduce, reduce-kv, datafy and nav.")

(defprotocol CollReduce
  "Collections that reduce themselves."
  (coll-reduce [coll f] [coll f val] "Does what reduce does."))

(defprotocol InternalReduce
  "Seqs that can reduce themselves faster than by first and next."
  (internal-reduce [seq f start] "Does what reduce does, from start."))

(defprotocol IKVReduce
  "Associative collections that reduce themselves by key and value."
  (kv-reduce [amap f init] "Does what reduce-kv does."))

(defprotocol Datafiable
  "Objects that can be described as data."
  :extend-via-metadata true
  (datafy [o] "Returns o as data; by default, o itself."))

(defprotocol Navigable
  "Collections whose values lead somewhere."
  :extend-via-metadata true
  (nav [coll k v] "Returns what v, found under k in coll, stands for; by default, v itself."))

(defn iterator-reduce!
  "Reduces what is left in the iterator iter, using it up."
  ([iter f] (if (.hasNext iter) (iterator-reduce! iter f (.next iter)) (f)))
  ([iter f val]
   (if (.hasNext iter)
     (let [result (f val (.next iter))]
       (if (reduced? result) (deref result) (recur iter f result)))
     val)))

(defn- reduce-natively
  ([coll f] (rt/reduce f coll))
  ([coll f val] (rt/reduce f val coll)))

(defn- reduce-kv-natively
  [amap f init]
  (rt/reduce-kv f init amap))

(doseq [c [nil Object]]
  (extend c
    CollReduce     {:coll-reduce reduce-natively}
    InternalReduce {:internal-reduce reduce-natively}
    IKVReduce      {:kv-reduce reduce-kv-natively}
    Datafiable     {:datafy identity}))

(extend Object Navigable {:nav (fn [_ _ v] v)})

(add-watch #'CollReduce ::extended (fn [_ _ _ _] (rt/consult-coll-reduce)))

(swap! rt/extension-points assoc :reduce (constantly coll-reduce) :reduce-kv (constantly kv-reduce))
