;; The collections, seqs and iterators of clojure.lang, as far as their members are not in Rust.

(defmembers clojure.lang.Tuple
  (create [& items] (into [] items)))

(defmembers clojure.lang.Cons
  (new [metadata x more] (with-meta (clojure.lang.Cons. x more) metadata)))

(defmembers clojure.lang.PersistentList
  (new [x] (list x)))

(defmembers clojure.lang.PersistentVector
  (adopt [items] (vec items))
  (.chunkedSeq [this] (seq this)))

(defmembers clojure.lang.APersistentVector$SubVector
  (new [metadata v start end] (with-meta (subvec v start end) metadata)))

(defmembers clojure.lang.APersistentVector$RSeq
  (new [v index] (rseq (subvec v 0 (inc index))))
  (.index [this] (boxed-int (dec (count this)))))

(defmembers clojure.lang.PersistentArrayMap
  (new [metadata keyvals] (with-meta (apply array-map keyvals) metadata)))

(defmembers clojure.lang.PersistentHashMap
  (create [metadata keyvals] (with-meta (clojure.lang.PersistentHashMap/create keyvals) metadata)))

(defmembers clojure.lang.PersistentTreeMap
  (new ([] (sorted-map)) ([metadata comparator] (with-meta (sorted-map-by comparator) metadata)))
  (create [comparator keyvals] (apply sorted-map-by comparator keyvals))
  (.keys [this] (clojure.lang.RT/iter (keys this)))
  (.vals [this] (clojure.lang.RT/iter (vals this)))
  (.reverseIterator [this] (clojure.lang.RT/iter (rseq this)))
  (.min [this] (first this))
  (.max [this] (first (rseq this)))
  (.minKey [this] (ffirst this))
  (.maxKey [this] (ffirst (rseq this)))
  (.doCompare [this a b] (.compare ^java.util.Comparator (.comparator ^clojure.lang.Sorted this) a b)))

(defmembers clojure.lang.PersistentTreeSet
  (create [comparator items] (apply sorted-set-by comparator items)))

(defmembers clojure.lang.IDrop
  (.drop [this n] (seq (drop n this))))

(defmembers clojure.lang.ChunkBuffer
  (new [size] (chunk-buffer size))
  (.add [this item] (chunk-append this item))
  (.chunk [this] (chunk this)))

(defn- chunk-of [items]
  (let [buffer (chunk-buffer (count items))]
    (run! #(chunk-append buffer %) items)
    (chunk buffer)))

(defmembers clojure.lang.ArrayChunk
  (new ([items] (chunk-of items))
       ([items start] (chunk-of (drop start items)))
       ([items start end] (chunk-of (drop start (take end items)))))
  (.dropFirst [this]
    (when (zero? (count this))
      (throw (IllegalStateException. "dropFirst of empty chunk")))
    (chunk-of (map #(nth this %) (range 1 (count this)))))
  (.reduce [this f start]
    (loop [result start i 0]
      (if (or (reduced? result) (= i (count this))) result (recur (f result (nth this i)) (inc i))))))

(defmembers clojure.lang.ChunkedCons
  (new [items more] (chunk-cons items more)))

(defmembers clojure.lang.StringSeq
  (create [text] (seq text)))

(defmembers clojure.lang.Repeat
  (create ([x] (repeat x)) ([n x] (repeat n x))))

(defmembers clojure.lang.Cycle
  (create [items] (cycle items)))

(defmembers clojure.lang.Iterate
  (create [f x] (iterate f x)))

(defmembers clojure.lang.Range
  (create [& bounds] (apply range bounds)))

(defmembers clojure.lang.LongRange
  (create [& bounds] (apply range (map long bounds))))

(defmembers clojure.lang.EnumerationSeq
  (create [enumeration] (enumeration-seq enumeration)))

(defmembers clojure.lang.SeqEnumeration
  (new [items] (java.util.Collections/enumeration (or items ()))))

(defmembers clojure.lang.ArrayIter
  (create [& [items]] (clojure.lang.RT/iter (seq items)))
  (createFromObject [items] (clojure.lang.RT/iter (seq items))))

(defmembers clojure.lang.TransformerIterator
  (create [xform iterator] (clojure.lang.RT/iter (lazy-seq (sequence xform (iterator-seq iterator)))))
  (createMulti [xform iterators] (clojure.lang.RT/iter (lazy-seq (apply sequence xform (map iterator-seq iterators))))))
