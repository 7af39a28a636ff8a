;; Processes that move values from channel to channel.

(in-ns 'clojure.core.async)

(defn pipe
  "Moves the values of from into to, and returns to. It stops when to closes. When from does, it closes to unless close? is false."
  ([from to] (pipe from to true))
  ([from to close?]
   (go-loop []
     (if-some [value (<! from)]
       (when (>! to value) (recur))
       (when close? (close! to))))
   to))

(defn- in-order
  "Calls (start value results done) for each value of from, with up to n under way. start is to fill and close the channel
  results, and then call done. Moves all the results to to, in the order of their values."
  [n to from close? make-results start]
  (assert (pos? n))
  (let [turns   (chan n)
        batches (chan n)]
    (go-loop []
      (if-some [value (<! from)]
        (let [results (make-results)]
          (when (and (>! turns true) (>! batches results))
            (start value results #(poll! turns))
            (recur)))
        (close! batches)))
    (go-loop []
      (if-some [results (<! batches)]
        (do (loop []
              (when-some [result (<! results)]
                (when (>! to result) (recur))))
            (recur))
        (when close? (close! to))))))

(defn- transducing [n to xf from close? ex-handler workload]
  (in-order n to from close? #(chan 1 xf ex-handler)
            (fn [value results done]
              (dispatch/exec #(try (put! results value) (finally (close! results) (done))) workload))))

(defn pipeline
  "Passes each value of from through the transducer xf by itself, n at a time, and puts the results into to in order.
  It closes to after them unless close? is false. ex-handler is as for chan."
  ([n to xf from] (pipeline n to xf from true nil))
  ([n to xf from close?] (pipeline n to xf from close? nil))
  ([n to xf from close? ex-handler] (transducing n to xf from close? ex-handler :compute)))

(defn pipeline-blocking
  "Like pipeline, for a transducer that blocks."
  ([n to xf from] (pipeline-blocking n to xf from true nil))
  ([n to xf from close?] (pipeline-blocking n to xf from close? nil))
  ([n to xf from close? ex-handler] (transducing n to xf from close? ex-handler :io)))

(defn pipeline-async
  "Like pipeline, but calls (af value channel), which returns at once, and later puts its results into channel and closes it."
  ([n to af from] (pipeline-async n to af from true))
  ([n to af from close?]
   (in-order n to from close? #(chan 1)
             (fn [value results done]
               (let [given (chan 1)]
                 (af value given)
                 (go-loop []
                   (if-some [result (<! given)]
                     (do (>! results result) (recur))
                     (do (close! results) (done)))))))))

(defn split
  "Returns two channels, with the values of ch for which p is truthy and with the others. They close when ch does."
  ([p ch] (split p ch nil nil))
  ([p ch t-buf-or-n f-buf-or-n]
   (let [passed (chan t-buf-or-n) failed (chan f-buf-or-n)]
     (go-loop []
       (if-some [value (<! ch)]
         (when (>! (if (p value) passed failed) value) (recur))
         (run! close! [passed failed])))
     [passed failed])))

(defn reduce
  "Returns a channel that gets the result of reducing the values of ch with f, from init."
  [f init ch]
  (go-loop [result init]
    (if-some [value (<! ch)]
      (let [result (f result value)]
        (if (reduced? result) @result (recur result)))
      result)))

(defn transduce
  "Like reduce with (xform f), whose completion the result passes through."
  [xform f init ch]
  (let [step (xform f)]
    (go (step (<! (reduce step init ch))))))

(defn into
  "Returns a channel that gets coll with all the values of ch added."
  [coll ch]
  (reduce conj coll ch))

(defn onto-chan!
  "Puts the items of coll into ch, and then closes it unless close? is false. Returns a channel that closes after that.
  Realising coll should not block."
  ([ch coll] (onto-chan! ch coll true))
  ([ch coll close?]
   (go-loop [items (seq coll)]
     (if (and items (>! ch (first items)))
       (recur (next items))
       (when close? (close! ch))))))

(defn onto-chan!!
  "Like onto-chan!, for a collection that may block."
  ([ch coll] (onto-chan!! ch coll true))
  ([ch coll close?]
   (thread (every? #(>!! ch %) coll)
           (when close? (close! ch)))))

(defn- filled [fill coll]
  (let [size (min 100 (bounded-count 100 coll))
        ch   (chan (when (pos? size) size))]
    (if (pos? size) (fill ch coll) (close! ch))
    ch))

(defn to-chan!
  "Returns a channel that gets the items of coll, and then closes. Realising coll should not block."
  [coll]
  (filled onto-chan! coll))

(defn to-chan!!
  "Like to-chan!, for a collection that may block."
  [coll]
  (filled onto-chan!! coll))

(defn take
  "Returns a channel that gets up to n values of ch, and then closes."
  ([n ch] (take n ch nil))
  ([n ch buf-or-n]
   (let [out (chan buf-or-n)]
     (go-loop [left n]
       (if-some [value (when (pos? left) (<! ch))]
         (do (>! out value) (recur (dec left)))
         (close! out)))
     out)))

(defn merge
  "Returns a channel that gets the values of all the channels chs, and closes when they all have."
  ([chs] (merge chs nil))
  ([chs buf-or-n]
   (let [out (chan buf-or-n)]
     (go-loop [open (vec chs)]
       (if (seq open)
         (let [[value source] (alts! open)]
           (when (some? value) (>! out value))
           (recur (if (some? value) open (filterv #(not= source %) open))))
         (close! out)))
     out)))

(defn- all-of
  "Returns a channel that gets the outcomes of (start item callback) for all the items, as a vector."
  [start items]
  (let [out      (chan 1)
        outcomes (atom {})
        size     (count items)]
    (when (zero? size) (put! out []))
    (doseq [[index item] (map-indexed vector items)]
      (start item (fn [outcome]
                    (let [known (swap! outcomes assoc index outcome)]
                      (when (= size (count known)) (put! out (mapv known (range size))))))))
    out))

(defn map
  "Returns a channel that gets f of the first values of the channels chs, then of the second ones, and so on. It closes
  when any of them does."
  ([f chs] (map f chs nil))
  ([f chs buf-or-n]
   (let [out (chan buf-or-n) chs (vec chs)]
     (go-loop []
       (let [values (<! (all-of take! chs))]
         (if (and (seq values) (every? some? values))
           (do (>! out (apply f values)) (recur))
           (close! out))))
     out)))
