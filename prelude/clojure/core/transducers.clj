;; What transducers are made of, and the processes that run them lazily. A seq function's own
;; transducer is beside its other arities.

(defmacro rt/step
  "A reducing function that leaves its start and completion to rf, and has body as its step."
  [rf params & body]
  `(rt/specialised (fn ([] (~rf)) ([result#] (~rf result#)) (~params ~@body))))

(defn completing
  "Returns a reducing function with the steps of f and with cf, by default identity, as its completion."
  ([f] (completing f identity))
  ([f cf] (rt/specialised (fn ([] (f)) ([result] (cf result)) ([result x] (f result x))))))

(defn cat
  "A transducer that passes on the items of each input, which must be a collection."
  [rf]
  ;; The inner reduce takes off one wrapper; the second stops the outer process.
  (let [inner (rt/specialised (fn [result x]
                                (let [result (rf result x)]
                                  (if (reduced? result) (reduced result) result))))]
    (rt/step rf [result coll] (reduce inner result coll))))

(defn halt-when
  "Returns a transducer that ends the process at the first input that satisfies pred. The outcome
  is then that input, or (retf completed-result input) if there is a retf."
  ([pred] (halt-when pred nil))
  ([pred retf]
   (let [outcome (if retf (fn [rf result x] (retf (rf result) x)) (fn [_ _ x] x))
         halted  (fn [result] (when (map? result) (find result ::halt)))]
     (fn [rf]
       (rt/specialised
        (fn
          ([] (rf))
          ([result] (if-let [entry (halted result)] (val entry) (rf result)))
          ([result x] (if-not (pred x) (rf result x) (reduced {::halt (outcome rf result x)})))))))))

(defn rt/feed
  "Steps rf, which fills buffer, through source until there are wanted outputs. Returns what is
  left of source, or nil once rf has been completed."
  [rf buffer wanted source]
  (if (and source (< (count buffer) wanted))
    (let [s (seq source)]
      (if (and s (not (reduced? (rf nil (first s)))))
        (recur rf buffer wanted (rest s))
        (do (rf nil) nil)))
    source))

(defn rt/buffered-seq
  "The outputs in buffer and those still to come, in chunks. Like the JVM's iterator, it stays one
  output ahead."
  [rf buffer source]
  (when (pos? (count buffer))
    (lazy-seq
     (let [source (rt/feed rf buffer 33 source)
           items  (chunk-first (seq (rt/buffer-take! buffer 32)))]
       (chunk-cons items (rt/buffered-seq rf buffer source))))))

(declare map)

(defn sequence
  "Returns coll as a seq, () if it is empty. With xform, returns a lazy seq of its outputs for the
  items of coll; with several collections, each step takes one item from each."
  ([coll] (if (seq? coll) coll (or (seq coll) ())))
  ([xform coll]
   (let [buffer (rt/buffer)
         rf     (xform (fn ([] nil) ([result] result) ([result x] (rt/buffer-add! buffer x) result)))]
     (or (rt/buffered-seq rf buffer (rt/feed rf buffer 1 (or coll ()))) ())))
  ([xform coll & colls]
   (let [spread (fn [rf] (rt/step rf [result inputs] (apply rf result inputs)))]
     (sequence (comp spread xform) (apply map vector coll colls)))))

(defn ->Eduction
  "Returns the eduction of coll through the one transducer xform."
  [xform coll]
  (rt/eduction #(sequence xform coll)
               (fn [f init] (transduce xform (completing f) init coll))))

(defn eduction
  "Takes transducers and then a collection. Returns a reducible, seqable view that runs the
  collection through them anew each time it is used."
  {:arglists '([xform* coll])}
  [& xforms]
  (->Eduction (apply comp (butlast xforms)) (last xforms)))

(defn iteration
  "Returns a reducible, seqable view of a paged source. It calls (step initk), and as long as
  (somef page) holds yields (vf page) and calls step with (kf page), unless that is nil. By default
  somef is some?, and vf and kf are identity."
  [step & {:keys [somef vf kf initk] :or {somef some? vf identity kf identity}}]
  (letfn [(from [page]
            (when (somef page)
              (cons (vf page) (when-some [k (kf page)] (lazy-seq (from (step k)))))))
          (fold [f acc page]
            (if (somef page)
              (let [acc (f acc (vf page))]
                (if (reduced? acc)
                  (deref acc)
                  (if-some [k (kf page)] (recur f acc (step k)) acc)))
              acc))]
    (rt/iteration #(from (step initk)) (fn [f init] (fold f init (step initk))))))
