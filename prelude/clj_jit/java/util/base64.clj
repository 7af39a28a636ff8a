;; The streams of Base64.

(defn- take-groups
  "Takes from pending, and returns, as many bytes as make whole groups of this size."
  [^java.io.ByteArrayOutputStream pending size]
  (let [bytes (.toByteArray pending)
        whole (- (count bytes) (rem (count bytes) size))]
    (doto pending .reset (.write bytes whole (- (count bytes) whole)))
    (java.util.Arrays/copyOf bytes (int whole))))

(defn- base64-line-writer
  "A function that writes bytes to out encoded, and goes on with the line that its last call left."
  [encoder ^java.io.OutputStream out]
  (let [[width separator] (rt/base64-lines encoder)
        per-line          (if (some-> width pos?) (* 3 (quot width 4)) Long/MAX_VALUE)
        room              (volatile! per-line)]
    (fn [^bytes bytes]
      (loop [start 0]
        (when (< start (count bytes))
          (when (zero? @room)
            (.write out ^bytes separator)
            (vreset! room per-line))
          (let [n (min @room (- (count bytes) start))]
            (.write out ^bytes (.encode encoder (java.util.Arrays/copyOfRange bytes (int start) (int (+ start n)))))
            (vswap! room - n)
            (recur (long (+ start n)))))))))

(defn- encoding-stream [encoder ^java.io.OutputStream out]
  (let [pending (java.io.ByteArrayOutputStream.)
        write   (base64-line-writer encoder out)
        open?   (atom true)]
    (output-stream java.io.OutputStream
      (fn [bytes start n]
        (when-not @open?
          (io-failure "Stream is closed"))
        (.write pending bytes start n)
        (write (take-groups pending 3)))
      (flush [_] (.flush out))
      (close [_]
        (when (compare-and-set! open? true false)
          (with-open [_ out] (write (.toByteArray pending))))))))

(defn- decoded-pieces
  "A lazy seq of streams of the bytes that in holds encoded. It ends at the first padding."
  [decoder ^java.io.InputStream in pending]
  (lazy-seq
   (let [buffer (byte-array 8192)
         got    (.read in buffer)
         text   (cond-> (String. buffer 0 (max 0 got) "ISO-8859-1")
                  (rt/base64-lines decoder) (.replaceAll "(?<!=)[^A-Za-z0-9+/=]" ""))
         text   (str pending text)
         padded (re-find #"^(?:[^=]{4})*+(?:[^=]{2}==|[^=]{3}=)" text)
         whole  (cond padded (count padded) (neg? got) (count text) :else (- (count text) (rem (count text) 4)))]
     (cons (try (java.io.ByteArrayInputStream. (.decode decoder ^String (subs text 0 whole)))
                (catch IllegalArgumentException fault (io-failure (ex-message fault))))
           (when-not (or padded (neg? got)) (decoded-pieces decoder in (subs text whole)))))))

(defn- decoding-stream [decoder ^java.io.InputStream in]
  (let [decoded (in-sequence (decoded-pieces decoder in ""))]
    (input-stream java.io.InputStream #(.read decoded %1 %2 %3)
      (close [_] (.close in)))))

(defmembers java.util.Base64$Encoder
  (.wrap [encoder out] (encoding-stream encoder (required out))))

(defmembers java.util.Base64$Decoder
  (.wrap [decoder in] (decoding-stream decoder (required in))))
