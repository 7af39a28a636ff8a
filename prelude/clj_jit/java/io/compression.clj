;; Checksums, Deflater and Inflater, and the streams over those.

(defmacro ^:private defchecksum [class-name start step]
  `(defclass ~class-name [~'sum]
     (~'new [] (new ~class-name (volatile! ~start)))
     (.update ~'([this x] (let [bytes (cond (number? x) (low-byte x) (bytes? x) x :else (remaining-bytes x))]
                            (.update this bytes 0 (count bytes))))
              (~'[_ bytes start n] (vswap! ~'sum ~step ~'bytes ~'start ~'n)))
     (.getValue [~'_] (deref ~'sum))
     (.reset [~'_] (vreset! ~'sum ~start))))

(defchecksum java.util.zip.CRC32 0 rt/crc32)

(defchecksum java.util.zip.Adler32 1 rt/adler32)

;; A Deflater or an Inflater is a volatile of its :level and whether it is :raw?; its :codec once it has begun; its
;; :input, with the :start and number :left of that; the totals :read and :written; and :finishing? and :finished?.

(defn- fresh-codec [{:keys [level raw?]}]
  {:level level :raw? raw? :input (byte-array 0) :start 0 :left 0 :read 0 :written 0})

(defn- run-codec
  "Fills some of a range of the array output, and returns how much."
  [state output start n flush]
  (check-range output start n)
  (loop [filled 0]
    (let [{:keys [codec level raw? input left finishing? finished?] from :start} @state
          codec              (or codec (rt/new-codec level raw?))
          [used made ended?] (when-not finished? (rt/run-codec codec input from left (- n filled) (if finishing? 4 flush)))
          size               (count made)]
      (when made
        (System/arraycopy made 0 output (+ start filled) size)
        (vswap! state #(merge-with + (assoc % :codec codec :finished? ended?)
                                   {:start used :left (- used) :read used :written size})))
      (if (and made (pos? (+ used size)) (< (+ filled size) n))
        (recur (+ filled size))
        (+ filled size)))))

(defn- run-codec-into
  "The same for all of an array, or for what is left of a buffer."
  [state output flush]
  (if (bytes? output)
    (run-codec state output 0 (count output) flush)
    (let [bytes (byte-array (.remaining output))
          made  (run-codec-into state bytes flush)]
      (.put output bytes 0 made)
      made)))

(defmacro ^:private defcodec [class-name & members]
  `(defclass ~class-name [~'progress]
     ~@'[(.setInput ([this bytes] (let [bytes (if (bytes? bytes) bytes (remaining-bytes bytes))]
                                    (.setInput this bytes 0 (count bytes))))
                    ([_ bytes start n] (check-range bytes start n) (vswap! progress assoc :input bytes :start start :left n)))
         (.needsInput [_] (zero? (:left @progress)))
         (.finished [_] (boolean (:finished? @progress)))
         (.getBytesRead [_] (:read @progress))
         (.getBytesWritten [_] (:written @progress))
         (.getTotalIn [_] (unchecked-int (:read @progress)))
         (.getTotalOut [_] (unchecked-int (:written @progress)))
         (.reset [_] (vswap! progress fresh-codec))
         (.end [_] (vswap! progress assoc :codec nil :finished? true))
         (.close [this] (.end this))]
     ~@members))

(defcodec java.util.zip.Deflater
  (new ([] (java.util.zip.Deflater. -1 false))
       ([level] (java.util.zip.Deflater. level false))
       ([level raw?] (new java.util.zip.Deflater (volatile! (fresh-codec {:level level :raw? raw?})))))
  (-DEFLATED [] (boxed-int 8))
  (-NO_COMPRESSION [] (boxed-int 0))
  (-BEST_SPEED [] (boxed-int 1))
  (-BEST_COMPRESSION [] (boxed-int 9))
  (-DEFAULT_COMPRESSION [] (boxed-int -1))
  (-NO_FLUSH [] (boxed-int 0))
  (-SYNC_FLUSH [] (boxed-int 2))
  (-FULL_FLUSH [] (boxed-int 3))
  (.setLevel [_ level]
    (when-not (<= -1 level 9)
      (throw (IllegalArgumentException. "invalid compression level")))
    (vswap! progress assoc :level level))
  (-DEFAULT_STRATEGY [] (boxed-int 0))
  (.setStrategy [_ strategy] (when-not (zero? strategy) (rt/absent "A strategy of compression other than the default")))
  (.finish [_] (vswap! progress assoc :finishing? true))
  (.deflate ([_ output] (run-codec-into progress output 0))
            ([_ output flush] (run-codec-into progress output flush))
            ([_ output start n] (run-codec progress output start n 0))
            ([_ output start n flush] (run-codec progress output start n flush))))

(defcodec java.util.zip.Inflater
  (new ([] (new java.util.zip.Inflater (volatile! (fresh-codec nil))))
       ([raw?] (new java.util.zip.Inflater (volatile! (fresh-codec {:raw? raw?})))))
  (.getRemaining [_] (:left @progress))
  (.needsDictionary [_] false)
  (.inflate ([_ output] (run-codec-into progress output 0))
            ([_ output start n] (run-codec progress output start n 0))))

(defn- raw-inflater []
  (new java.util.zip.Inflater (volatile! (fresh-codec {:raw? true}))))

(defn- zip-failure [^String message]
  (throw (java.util.zip.ZipException. message)))

(defn- inflate-from
  "Reads as InputStream does, through inflater from source."
  [inflater source bytes start n]
  (let [made (try (.inflate inflater bytes start n) (catch java.util.zip.DataFormatException e (zip-failure (ex-message e))))]
    (cond
      (pos? made)          made
      (.finished inflater) -1
      :else                (let [more (byte-array 8192)
                                 got  (.read source more 0 8192)]
                             (when (neg? got)
                               (throw (java.io.EOFException. "Unexpected end of ZLIB input stream")))
                             (.setInput inflater more 0 got)
                             (recur inflater source bytes start n)))))

(defn- inflating [source inflater]
  (input-stream java.util.zip.InflaterInputStream #(inflate-from inflater source %1 %2 %3)
    (available [_] (if (.finished inflater) 0 1))
    (close [_] (.close source))))

(defmembers java.util.zip.InflaterInputStream
  (new ([source] (inflating (required source) (java.util.zip.Inflater.)))
       ([source inflater] (inflating (required source) (required inflater)))
       ([source inflater _size] (inflating (required source) (required inflater)))))

(defn- drain-deflater [deflater target flush]
  (let [bytes (byte-array 8192)]
    (loop []
      (let [made (.deflate deflater bytes 0 8192 flush)]
        (when (pos? made)
          (.write target bytes 0 made)
          (recur))))))

(defn- deflate-into [deflater target bytes start n]
  (when (.finished deflater)
    (io-failure "write beyond end of stream"))
  (.setInput deflater bytes start n)
  (drain-deflater deflater target 0))

(defn- finish-deflating [deflater target]
  (drain-deflater (doto deflater .finish) target 0))

(defn- deflating [target arguments]
  (let [deflater (or (first (filter #(instance? java.util.zip.Deflater %) arguments)) (java.util.zip.Deflater.))]
    (output-stream java.util.zip.DeflaterOutputStream #(deflate-into deflater target %1 %2 %3)
      (flush [_] (when (true? (last arguments)) (drain-deflater deflater target 2)) (.flush target))
      (finish [_] (finish-deflating deflater target))
      (close [this] (.finish this) (.close target)))))

(defmembers java.util.zip.DeflaterOutputStream
  (new [target & arguments] (deflating (required target) arguments)))

(defmembers java.util.zip.CheckedInputStream
  (new [source checksum]
    (input-stream java.util.zip.CheckedInputStream
      (fn [bytes start n]
        (let [got (.read source bytes start n)]
          (when (pos? got) (.update checksum bytes start got))
          got))
      (getChecksum [_] checksum)
      (available [_] (.available source))
      (close [_] (.close source)))))

(defmembers java.util.zip.CheckedOutputStream
  (new [target checksum]
    (output-stream java.util.zip.CheckedOutputStream #(do (.write target %1 %2 %3) (.update checksum %1 %2 %3))
      (getChecksum [_] checksum)
      (flush [_] (.flush target))
      (close [_] (.close target)))))
