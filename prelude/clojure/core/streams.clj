;; Java's enumerations and streams as seqs and reducible sources.

(defn enumeration-seq
  "Returns a lazy seq of what the java.util.Enumeration e has left, or nil if that is nothing."
  [e]
  (when (.hasMoreElements e)
    (cons (.nextElement e) (lazy-seq (enumeration-seq e)))))

(defn rt/stream-items
  "A lazy seq that takes the items of stream one at a time."
  [stream]
  (let [iterator (.iterator stream)]
    ((fn step []
       (lazy-seq
        (when (.hasNext iterator)
          (cons (.next iterator) (step))))))))

(defn stream-seq!
  "Returns a seq of the items of a java.util.stream.Stream, which is used up."
  [stream]
  (iterator-seq (.iterator stream)))

(defn stream-reduce!
  "Reduces the items of the stream s with f, as reduce does. The stream is used up."
  ([f s] (reduce f (rt/stream-items s)))
  ([f init s] (reduce f init (rt/stream-items s))))

(defn stream-transduce!
  "Reduces the items of stream with f through xform, as transduce does. The stream is used up."
  ([xform f stream] (transduce xform f (rt/stream-items stream)))
  ([xform f init stream] (transduce xform f init (rt/stream-items stream))))

(defn stream-into!
  "Returns to with the items of stream added, through xform if there is one. The stream is used up."
  ([to stream] (into to (rt/stream-items stream)))
  ([to xform stream] (into to xform (rt/stream-items stream))))
