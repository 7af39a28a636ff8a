;; The operations that core.async marks as deprecated, mostly for transducers.

(in-ns 'clojure.core.async)

(defn- through
  "Returns a channel with the buffer buf-or-n that gets the values of ch, as xform changes them."
  [xform ch buf-or-n]
  (pipe (pipe ch (chan 1 xform)) (chan buf-or-n)))

(defn- in-front-of
  "Returns a channel like ch, whose puts are done by (put value handler)."
  [ch put]
  (reify
    impl/Channel
    (close! [_] (impl/close! ch))
    (closed? [_] (impl/closed? ch))
    impl/ReadPort
    (take! [_ handler] (impl/take! ch handler))
    impl/WritePort
    (put! [_ value handler] (put value handler))))

(defn map<
  "Returns a channel that gets f of each value of ch."
  {:deprecated "0.1.319"}
  [f ch]
  (through (core/map f) ch nil))

(defn map>
  "Returns a channel that puts f of each value into ch."
  {:deprecated "0.1.319"}
  [f ch]
  (in-front-of ch #(impl/put! ch (f %1) %2)))

(defn filter<
  "Returns a channel that gets the values of ch for which p is truthy."
  {:deprecated "0.1.319"}
  ([p ch] (filter< p ch nil))
  ([p ch buf-or-n] (through (filter p) ch buf-or-n)))

(defn filter>
  "Returns a channel that puts into ch the values for which p is truthy."
  {:deprecated "0.1.319"}
  [p ch]
  (in-front-of ch #(if (p %1) (impl/put! ch %1 %2) (channels/box (not (impl/closed? ch))))))

(defn remove<
  "Like filter<, for the values for which p is not truthy."
  {:deprecated "0.1.319"}
  ([p ch] (remove< p ch nil))
  ([p ch buf-or-n] (filter< (complement p) ch buf-or-n)))

(defn remove>
  "Like filter>, for the values for which p is not truthy."
  {:deprecated "0.1.319"}
  [p ch]
  (filter> (complement p) ch))

(defn mapcat<
  "Returns a channel that gets the items of f of each value of in."
  {:deprecated "0.1.319"}
  ([f in] (mapcat< f in nil))
  ([f in buf-or-n] (through (mapcat f) in buf-or-n)))

(defn mapcat>
  "Returns a channel that puts the items of f of each value into out."
  {:deprecated "0.1.319"}
  ([f out] (mapcat> f out nil))
  ([f out buf-or-n]
   (let [in (chan buf-or-n)]
     (pipe (pipe in (chan 1 (mapcat f))) out)
     in)))

(defn unique
  "Returns a channel that gets the values of ch, without those that repeat the one before."
  {:deprecated "0.1.319"}
  ([ch] (unique ch nil))
  ([ch buf-or-n] (through (dedupe) ch buf-or-n)))

(defn partition
  "Returns a channel that gets vectors of n values of ch. The last may be shorter."
  {:deprecated "0.1.319"}
  ([n ch] (partition n ch nil))
  ([n ch buf-or-n] (through (partition-all n) ch buf-or-n)))

(defn partition-by
  "Returns a channel that gets vectors of the runs of values of ch for which f gives the same."
  {:deprecated "0.1.319"}
  ([f ch] (partition-by f ch nil))
  ([f ch buf-or-n] (through (core/partition-by f) ch buf-or-n)))

(defn onto-chan
  "Does what onto-chan! does."
  {:deprecated "1.2"}
  ([ch coll] (onto-chan! ch coll true))
  ([ch coll close?] (onto-chan! ch coll close?)))

(defn to-chan
  "Does what to-chan! does."
  {:deprecated "1.2"}
  [coll]
  (to-chan! coll))
