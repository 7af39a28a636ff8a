;; Streams. The items of one are a map of a :source and the transducer :steps, so nothing runs before the end of the
;; pipeline asks, and then each item goes through every step before the next starts. A parallel stream runs so too.

(declare collector-parts gathering)

(def ^:private stream-kinds
  "For the interface of each kind of stream: what its items go through, the method of its operators and of its
  suppliers, and how to make an optional, an array and statistics of its items."
  (let [kind (fn [cast suffix optional array statistics]
               {:cast       cast
                :operator   (str "apply" suffix)
                :supplier   (str "get" suffix)
                :optional   #(if (nil? %) ((rt/member optional "empty" nil)) ((rt/member optional "of" nil) %))
                :array      array
                :statistics #((rt/member statistics "new" nil))})]
    {java.util.stream.Stream       (kind identity "" java.util.Optional object-array nil)
     java.util.stream.IntStream    (kind int "AsInt" java.util.OptionalInt int-array java.util.IntSummaryStatistics)
     java.util.stream.LongStream   (kind long "AsLong" java.util.OptionalLong long-array java.util.LongSummaryStatistics)
     java.util.stream.DoubleStream (kind double "AsDouble" java.util.OptionalDouble double-array
                                         java.util.DoubleSummaryStatistics)}))

(defn- giving-items
  "A function or operator that gives items for a stream of this kind, as a function."
  [kind f]
  (let [{:keys [cast operator]} (stream-kinds kind)]
    (comp cast (lambda-for operator f))))

(defn- stream-flow
  "The items of stream, which is then used up. A stream that Rust made holds just a source."
  [stream]
  (let [items (rt/take-stream stream)]
    (if (map? items) items {:source items :steps identity})))

(defn- pipeline-of [stream]
  (rt/stream-pipeline stream (atom {:closers [] :parallel? false})))

(defn- stream-through
  "The stream of this kind whose items are those of stream, through xform."
  [kind stream xform]
  (rt/new-stream kind (update (stream-flow stream) :steps comp xform) (pipeline-of stream)))

(defn- reduce-flow [f init {:keys [source steps]}]
  (transduce steps (completing f) init source))

(defn- reduce-stream [f init stream]
  (reduce-flow f init (stream-flow stream)))

(defn- flow-seq
  "The items as a seq that takes just one from the source at a time."
  [{:keys [source steps]}]
  (let [step (steps conj)]
    ((fn from [items]
       (lazy-seq
        (if-let [items (seq items)]
          (let [made (step [] (first items))]
            (if (reduced? made) (step @made) (concat made (from (rest items)))))
          (step []))))
     source)))

(defn- flattening
  "The transducer that gives the items of the stream that f makes of each input, and closes that stream."
  [f]
  (let [f (lambda-for "apply" f)]
    (fn [rf]
      (completing (fn [result input]
                    (if-some [inner (f input)]
                      (with-open [inner inner]
                        (reduce-stream #(let [result (rf %1 %2)] (cond-> result (reduced? result) reduced)) result inner))
                      result))
                  rf))))

(defn- dropping-repeats [rf]
  (let [seen (java.util.HashSet.)]
    ((filter #(.add seen %)) rf)))

(defn- multiplying
  "The transducer that gives what (f input consumer) passes to its consumer, through cast."
  [f cast]
  (let [f (lambda-for "accept" f)]
    (mapcat (fn [input]
              (let [made (java.util.ArrayList.)]
                (f input (reify
                           java.util.function.Consumer
                           java.util.function.IntConsumer
                           java.util.function.LongConsumer
                           java.util.function.DoubleConsumer
                           (accept [_ x] (.add made (cast x)))))
                made)))))

(defn- stream-count-argument [n]
  (if (neg? n) (throw (IllegalArgumentException. (str n))) n))

(defn- limited-stream [kind stream n]
  (if (zero? (stream-count-argument n))
    (do (stream-flow stream) (rt/new-stream kind nil (pipeline-of stream)))
    (stream-through kind stream (take n))))

(defn- sorted-stream [kind stream order]
  (let [flow (stream-flow stream)]
    (rt/new-stream kind (lazy-seq (sort order (reduce-flow conj [] flow))) (pipeline-of stream))))

(defn- joined-streams [kind one other]
  (let [flows [(stream-flow one) (stream-flow other)]]
    (-> (rt/new-stream kind (lazy-cat (flow-seq (flows 0)) (flow-seq (flows 1))) nil)
        (.onClose #(.close one))
        (.onClose #(.close other)))))

(defn- optional-item
  "The optional of the one item in box, or the empty one if box is nil."
  [kind box]
  ((:optional (stream-kinds kind)) (some-> box first required)))

(defn- first-item [kind stream]
  (optional-item kind (reduce-stream #(reduced [%2]) nil stream)))

(defn- combined-items [kind stream f]
  (optional-item kind (reduce-stream (fn [box x] [(if box (f (box 0) x) x)]) nil stream)))

(defn- any-item? [pred stream]
  (reduce-stream #(if (pred %2) (reduced true) %1) false stream))

(defn- each-item [stream action]
  (let [action (lambda-for "accept" action)]
    (reduce-stream #(do (action %2) %1) nil stream)))

(defn- collect-items [stream start add]
  (reduce-stream #(do (add %1 %2) %1) (start) stream))

(defn- stream-statistics [kind stream]
  (collect-items stream (:statistics (stream-kinds kind)) #(.accept %1 %2)))

(defmacro ^:private defstream
  "Gives the interface of a kind of stream the members that all kinds have, and these, which see it as kind.
  A builder of such streams has the interface builder."
  [interface builder & members]
  `(def ~interface
     (let [~'kind ~interface
           ~'cast (:cast (stream-kinds ~interface))]
       ~(member-map
         (concat
          `[(~'builder []
             (let [items# (java.util.ArrayList.)]
               (reify ~builder
                 (~'accept [~'_ x#] (.add items# (~'cast x#)))
                 (~'add [this# x#] (.accept this# x#) this#)
                 (~'build [~'_] (rt/new-stream ~interface items# nil)))))]
          '[(empty [] (rt/new-stream kind nil nil))
            (of [x] (rt/new-stream kind (if (stream-array? kind x) x [(cast x)]) nil))
            (concat [one other] (joined-streams kind one other))
            (generate [supplier]
              (let [supply (lambda-for (:supplier (stream-kinds kind)) supplier)]
                (rt/new-stream kind {:source (repeat nil) :steps (map (fn [_] (cast (supply))))} nil)))
            (iterate
              ([seed f] (rt/new-stream kind (iterate (giving-items kind f) (cast seed)) nil))
              ([seed pred f]
               (rt/new-stream kind {:source (iterate (giving-items kind f) (cast seed))
                                    :steps  (take-while (lambda-for "test" pred))}
                              nil)))
            (.map [stream f] (stream-through kind stream (map (giving-items kind f))))
            (.flatMap [stream f] (stream-through kind stream (flattening f)))
            (.mapMulti [stream f] (stream-through kind stream (multiplying f cast)))
            (.filter [stream pred] (stream-through kind stream (filter (lambda-for "test" pred))))
            (.takeWhile [stream pred] (stream-through kind stream (take-while (lambda-for "test" pred))))
            (.dropWhile [stream pred] (stream-through kind stream (drop-while (lambda-for "test" pred))))
            (.peek [stream action]
              (let [action (lambda-for "accept" action)]
                (stream-through kind stream (map #(doto % action)))))
            (.distinct [stream] (stream-through kind stream dropping-repeats))
            (.limit [stream n] (limited-stream kind stream n))
            (.skip [stream n] (stream-through kind stream (drop (stream-count-argument n))))
            (.forEach [stream action] (each-item stream action))
            (.forEachOrdered [stream action] (each-item stream action))
            (.count [stream] (reduce-stream (fn [n _] (inc n)) 0 stream))
            (.anyMatch [stream pred] (any-item? (lambda-for "test" pred) stream))
            (.noneMatch [stream pred] (not (any-item? (lambda-for "test" pred) stream)))
            (.allMatch [stream pred] (not (any-item? (complement (lambda-for "test" pred)) stream)))
            (.findFirst [stream] (first-item kind stream))
            (.findAny [stream] (first-item kind stream))]
          members)))))

(defn- stream-array?
  "Whether x is an array of the items of a kind of stream, rather than one item."
  [kind x]
  (instance? (class ((:array (stream-kinds kind)) 0)) x))

(defn- mapped-to [kind stream f]
  (stream-through kind stream (map (giving-items kind f))))

(defstream java.util.stream.Stream java.util.stream.Stream$Builder
  (ofNullable [x] (rt/new-stream kind (when (some? x) [x]) nil))
  (.gather [stream gatherer] (stream-through kind stream (gathering (required gatherer))))
  (.mapToInt [stream f] (mapped-to java.util.stream.IntStream stream f))
  (.mapToLong [stream f] (mapped-to java.util.stream.LongStream stream f))
  (.mapToDouble [stream f] (mapped-to java.util.stream.DoubleStream stream f))
  (.flatMapToInt [stream f] (stream-through java.util.stream.IntStream stream (flattening f)))
  (.flatMapToLong [stream f] (stream-through java.util.stream.LongStream stream (flattening f)))
  (.flatMapToDouble [stream f] (stream-through java.util.stream.DoubleStream stream (flattening f)))
  (.mapMultiToInt [stream f] (stream-through java.util.stream.IntStream stream (multiplying f int)))
  (.mapMultiToLong [stream f] (stream-through java.util.stream.LongStream stream (multiplying f long)))
  (.mapMultiToDouble [stream f] (stream-through java.util.stream.DoubleStream stream (multiplying f double)))
  (.sorted
    ([stream] (sorted-stream kind stream natural-comparison))
    ([stream order] (sorted-stream kind stream (required order))))
  (.min [stream order] (combined-items kind stream (lesser-by (required order))))
  (.max [stream order] (combined-items kind stream (greater-by (required order))))
  (.reduce
    ([stream f] (combined-items kind stream (lambda-for "apply" f)))
    ([stream init f] (reduce-stream (lambda-for "apply" f) init stream))
    ([stream init f _combine] (reduce-stream (lambda-for "apply" f) init stream)))
  (.collect
    ([stream collector]
     (let [[start add _ finish] (collector-parts collector)]
       (finish (collect-items stream start add))))
    ([stream start add _combine] (collect-items stream (lambda-for "get" start) (lambda-for "accept" add))))
  (.toList [stream] (java.util.Collections/unmodifiableList (reduce-stream conj [] stream)))
  (.toArray
    ([stream] (object-array (reduce-stream conj [] stream)))
    ([stream make]
     (let [items (reduce-stream conj [] stream)]
       (.toArray ^java.util.Collection items ((lambda-for "apply" make) (count items)))))))

(defmacro ^:private defnumber-stream
  "Like defstream, with the members that the streams of numbers have. Their iterators have the interface iterator,
  with the method next-method."
  [interface builder iterator next-method & members]
  `(defstream ~interface ~builder
     (~'.iterator [stream#]
      (let [items# (stream-iterator stream#)]
        (reify ~iterator
          (~'hasNext [~'_] (.hasNext items#))
          (~'next [~'_] (.next items#))
          (~next-method [~'_] (.next items#)))))
     ~@'[(.boxed [stream] (stream-through java.util.stream.Stream stream identity))
         (.mapToObj [stream f] (mapped-to java.util.stream.Stream stream f))
         (.sorted [stream] (sorted-stream kind stream natural-comparison))
         (.min [stream] (combined-items kind stream (comp cast min)))
         (.max [stream] (combined-items kind stream (comp cast max)))
         (.summaryStatistics [stream] (stream-statistics kind stream))
         (.average [stream]
           (let [statistics (stream-statistics kind stream)]
             (optional-item java.util.stream.DoubleStream
                            (when (pos? (.getCount statistics)) [(.getAverage statistics)]))))
         (.reduce
           ([stream f] (combined-items kind stream (giving-items kind f)))
           ([stream init f] (reduce-stream (giving-items kind f) (cast init) stream)))
         (.collect [stream start add _combine] (collect-items stream (lambda-for "get" start) (lambda-for "accept" add)))
         (.toArray [stream] ((:array (stream-kinds kind)) (reduce-stream conj [] stream)))]
     ~@members))

(defn- stream-iterator [stream]
  (.iterator ^Iterable (flow-seq (stream-flow stream))))

(defn- range-stream [kind cast start end]
  (rt/new-stream kind {:source (range start end) :steps (map cast)} nil))

(defnumber-stream java.util.stream.IntStream java.util.stream.IntStream$Builder
  java.util.PrimitiveIterator$OfInt nextInt
  (range [start end] (range-stream kind cast start end))
  (rangeClosed [start end] (range-stream kind cast start (inc end)))
  (.mapToLong [stream f] (mapped-to java.util.stream.LongStream stream f))
  (.mapToDouble [stream f] (mapped-to java.util.stream.DoubleStream stream f))
  (.asLongStream [stream] (mapped-to java.util.stream.LongStream stream identity))
  (.asDoubleStream [stream] (mapped-to java.util.stream.DoubleStream stream identity))
  (.sum [stream] (unchecked-int (reduce-stream add-wrapping 0 stream))))

(defnumber-stream java.util.stream.LongStream java.util.stream.LongStream$Builder
  java.util.PrimitiveIterator$OfLong nextLong
  (range [start end] (range-stream kind cast start end))
  (rangeClosed [start end] (range-stream kind cast start (inc' end)))
  (.mapToInt [stream f] (mapped-to java.util.stream.IntStream stream f))
  (.mapToDouble [stream f] (mapped-to java.util.stream.DoubleStream stream f))
  (.asDoubleStream [stream] (mapped-to java.util.stream.DoubleStream stream identity))
  (.sum [stream] (reduce-stream add-wrapping 0 stream)))

(defnumber-stream java.util.stream.DoubleStream java.util.stream.DoubleStream$Builder
  java.util.PrimitiveIterator$OfDouble nextDouble
  (.mapToInt [stream f] (mapped-to java.util.stream.IntStream stream f))
  (.mapToLong [stream f] (mapped-to java.util.stream.LongStream stream f))
  (.sum [stream] (value-of-sum (reduce-stream add-to-sum empty-sum stream))))

(defn- close-pipeline
  "Runs every handler once. What the first to fail throws is thrown, and suppresses the rest."
  [pipeline]
  (let [[{:keys [closers]}] (swap-vals! pipeline assoc :closers [])
        [failure & others]  (into [] (keep #(try (%) nil (catch Throwable failure failure))) closers)]
    (when failure
      (doseq [other others :when (not (identical? failure other))] (.addSuppressed failure other))
      (throw failure))))

(defn- spliterator-over
  "A Spliterator that never splits. size is nil if it is unknown."
  [^java.util.Iterator items size characteristics]
  (reify java.util.Spliterator
    (tryAdvance [_ action] (and (.hasNext items) (do ((lambda-for "accept" action) (.next items)) true)))
    (trySplit [_] nil)
    (estimateSize [_] (or size Long/MAX_VALUE))
    (characteristics [_]
      (cond-> characteristics size (bit-or java.util.Spliterator/SIZED java.util.Spliterator/SUBSIZED)))))

(defmembers java.util.Spliterator
  (-DISTINCT [] (int 0x1))
  (-SORTED [] (int 0x4))
  (-ORDERED [] (int 0x10))
  (-SIZED [] (int 0x40))
  (-NONNULL [] (int 0x100))
  (-IMMUTABLE [] (int 0x400))
  (-CONCURRENT [] (int 0x1000))
  (-SUBSIZED [] (int 0x4000))
  (.forEachRemaining [items action] (while (.tryAdvance items action)))
  (.hasCharacteristics [items wanted] (= wanted (bit-and wanted (.characteristics items))))
  (.getExactSizeIfKnown [items] (if (.hasCharacteristics items java.util.Spliterator/SIZED) (.estimateSize items) -1)))

(defmembers java.util.stream.BaseStream
  (.iterator [stream] (stream-iterator stream))
  (.spliterator [stream] (spliterator-over (stream-iterator stream) nil java.util.Spliterator/ORDERED))
  (.isParallel [stream] (:parallel? @(pipeline-of stream)))
  (.parallel [stream] (swap! (pipeline-of stream) assoc :parallel? true) stream)
  (.sequential [stream] (swap! (pipeline-of stream) assoc :parallel? false) stream)
  (.unordered [stream] stream)
  (.onClose [stream action] (swap! (pipeline-of stream) update :closers conj (lambda-for "run" action)) stream)
  (.close [stream] (rt/drop-stream stream) (close-pipeline (pipeline-of stream))))

(defmembers java.lang.Iterable
  (.spliterator [items]
    (spliterator-over (.iterator items)
                      (when (instance? java.util.Collection items) (count items))
                      (if (instance? java.util.SequencedCollection items) java.util.Spliterator/ORDERED 0))))

(defn- spliterator-seq [items]
  (lazy-seq
   (let [item (volatile! nil)]
     (when (.tryAdvance items (as-java-consumer #(vreset! item %)))
       (cons @item (spliterator-seq items))))))

(defmembers java.util.Spliterators
  (emptySpliterator [] (.spliterator ^Iterable []))
  (spliteratorUnknownSize [items characteristics] (spliterator-over items nil characteristics))
  (spliterator
    ([coll characteristics] (spliterator-over (.iterator ^Iterable (sequence coll)) (count coll) characteristics))
    ([items size characteristics] (spliterator-over items size characteristics)))
  (iterator [items] (.iterator ^Iterable (spliterator-seq items))))

(defn- spliterator-stream [kind items parallel?]
  (cond-> (rt/new-stream kind items nil) parallel? .parallel))

(defmembers java.util.stream.StreamSupport
  :also (into {} (for [[key kind] {"stream"     java.util.stream.Stream     "intStream"    java.util.stream.IntStream
                                   "longStream" java.util.stream.LongStream "doubleStream" java.util.stream.DoubleStream}]
                   [key (fn ([items parallel?] (spliterator-stream kind (spliterator-seq (required items)) parallel?))
                            ([supplier _characteristics parallel?]
                             (spliterator-stream kind (lazy-seq (spliterator-seq ((lambda-for "get" supplier)))) parallel?)))])))
