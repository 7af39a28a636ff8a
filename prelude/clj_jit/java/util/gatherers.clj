;; Gatherer and Gatherers. A gatherer is a transducer in other words, and the built-in ones are made from such.

(defn- gathering
  "The transducer that does what gatherer does."
  [gatherer]
  (fn [rf]
    (let [state      ((lambda-for "get" (.initializer gatherer)))
          integrate  (lambda-for "integrate" (.integrator gatherer))
          so-far     (volatile! nil)
          rejecting? (volatile! false)
          downstream (reify java.util.stream.Gatherer$Downstream
                       (isRejecting [_] @rejecting?)
                       (push [_ item]
                         (when-not @rejecting?
                           (let [result (rf @so-far item)]
                             (vreset! so-far (unreduced result))
                             (vreset! rejecting? (reduced? result))))
                         (not @rejecting?)))]
      (fn
        ([] (rf))
        ([result]
         (vreset! so-far result)
         ((lambda-for "accept" (.finisher gatherer)) state downstream)
         (rf @so-far))
        ([result item]
         (vreset! so-far result)
         (if (and (integrate state item downstream) (not @rejecting?)) @so-far (reduced @so-far)))))))

(defn- gatherer-of [start integrator finish]
  (let [start (lambda-for "get" start) integrate (lambda-for "integrate" integrator) finish (lambda-for "accept" finish)]
    (reify java.util.stream.Gatherer
      (initializer [_] (reify java.util.function.Supplier (get [_] (start))))
      (integrator [_]
        (reify java.util.stream.Gatherer$Integrator
          (integrate [_ state item downstream] (boolean (integrate state item downstream)))))
      (finisher [_] (as-java-bi-consumer finish)))))

(defn- gatherer-through
  "The gatherer that does what xform does. Its state is a reducing function, whose result is the downstream."
  [xform]
  (gatherer-of #(xform (completing (fn [downstream item] (cond-> downstream (not (.push downstream item)) reduced))))
               (fn [rf item downstream] (not (reduced? (rf downstream item))))
               (fn [rf downstream] (rf downstream))))

(defn- do-nothing [& _])

(defmembers java.util.stream.Gatherer
  (of ([integrator] (gatherer-of do-nothing integrator do-nothing))
      ([integrator finish] (gatherer-of do-nothing integrator finish))
      ([start integrator _combine finish] (gatherer-of start integrator finish)))
  (ofSequential ([integrator] (gatherer-of do-nothing integrator do-nothing))
                ([a b] (if (instance? java.util.stream.Gatherer$Integrator a)
                         (gatherer-of do-nothing a b)
                         (gatherer-of a b do-nothing)))
                ([start integrator finish] (gatherer-of start integrator finish)))
  (.initializer [_] (reify java.util.function.Supplier (get [_])))
  (.finisher [_] (as-java-bi-consumer do-nothing))
  (.andThen [this other] (gatherer-through (comp (gathering this) (gathering (required other))))))

(defmembers java.util.stream.Gatherer$Integrator
  (of [integrator] integrator)
  (ofGreedy [integrator] integrator))

(defn- window-size [n]
  (if (pos? n) n (refuse-argument "'windowSize' must be greater than zero")))

(defn- sliding-windows
  "The transducer that gives each run of n items, or all the items if there are fewer."
  [n]
  (fn [rf]
    (let [window (volatile! [])]
      (completing (fn [result item]
                    (vswap! window #(conj (if (= n (count %)) (into [] (rest %)) %) item))
                    (cond-> result (= n (count @window)) (rf @window)))
                  (fn [result] (rf (unreduced (cond-> result (< 0 (count @window) n) (rf @window)))))))))

(defn- accumulating
  "The transducer that folds its items by f from (start), and gives each result if each?, or else the last."
  [start f each?]
  (let [start (lambda-for "get" start) f (lambda-for "apply" f)]
    (fn [rf]
      (let [total (volatile! (start))]
        (completing (fn [result item] (vswap! total f item) (cond-> result each? (rf @total)))
                    (fn [result] (rf (unreduced (cond-> result (not each?) (rf @total))))))))))

(defmembers java.util.stream.Gatherers
  (windowFixed [n] (gatherer-through (comp (partition-all (window-size n)) (map java.util.Collections/unmodifiableList))))
  (windowSliding [n] (gatherer-through (comp (sliding-windows (window-size n)) (map java.util.Collections/unmodifiableList))))
  (fold [start f] (gatherer-through (accumulating start f false)))
  (scan [start f] (gatherer-through (accumulating start f true))))
