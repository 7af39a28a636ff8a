;; Files that are read and written anywhere: RandomAccessFile and FileChannel, over one descriptor.

(defn- not-negative [n]
  (if (neg? n) (throw (IllegalArgumentException.)) n))

(defn- open-descriptor [channel]
  (let [descriptor (.-descriptor channel)]
    (if (rt/descriptor-open? descriptor) descriptor (throw (java.nio.channels.ClosedChannelException.)))))

(defn- readable [channel]
  (let [descriptor (open-descriptor channel)]
    (if (.-reads? channel) descriptor (throw (java.nio.channels.NonReadableChannelException.)))))

(defn- writable [channel]
  (let [descriptor (open-descriptor channel)]
    (if (.-writes? channel) descriptor (throw (java.nio.channels.NonWritableChannelException.)))))

(defn- read-buffer [channel buffer position]
  (let [bytes (byte-array (.remaining buffer))
        got   (rt/read-descriptor (readable channel) bytes 0 (count bytes) position 0)]
    (when (pos? got) (.put buffer bytes 0 got))
    got))

(defn- read-buffers
  "Fills each in turn, and returns how much that took, or -1 at the end."
  [channel buffers]
  (let [counts (mapv #(read-buffer channel % nil) (filter #(.hasRemaining %) buffers))]
    (if (some-> (first counts) neg?) -1 (reduce + (filter pos? counts)))))

(defn- drain-buffer [make-array buffer]
  (let [array (make-array (.remaining buffer))]
    (.get buffer array)
    array))

(defn- remaining-bytes [buffer]
  (drain-buffer byte-array buffer))

(defn- write-buffer [channel buffer position]
  (let [descriptor (writable channel)
        bytes      (remaining-bytes buffer)]
    (rt/write-descriptor descriptor bytes 0 (count bytes) position)
    (count bytes)))

(defn- pump
  "Moves at most n bytes through a buffer, by (read buffer done) and (write buffer done). Returns how many."
  [n read write]
  (loop [done 0]
    (let [buffer (java.nio.ByteBuffer/allocate (min 65536 (- n done)))]
      (if (and (< done n) (pos? (read buffer done)))
        (recur (long (+ done (write (.flip buffer) done))))
        done))))

(defhidden WholeFileLock [owner shared? held] [java.nio.channels.FileLock]
  (channel [_] owner)
  (acquiredBy [_] owner)
  (isShared [_] shared?)
  (position [_] 0)
  (size [_] Long/MAX_VALUE)
  (isValid [_] (and @held (.isOpen owner)))
  (release [_] (when (first (reset-vals! held false)) (rt/unlock-descriptor (open-descriptor owner))))
  (close [this] (.release this)))

(defn- try-lock-file [channel position size shared?]
  (when-not (and (zero? position) (#{0 Long/MAX_VALUE} size))
    (rt/absent "A lock on part of a file"))
  (when (rt/lock-descriptor ((if shared? readable writable) channel) shared?)
    (WholeFileLock. channel shared? (atom true))))

(defn- lock-file [channel position size shared?]
  (or (try-lock-file channel position size shared?)
      (do (Thread/sleep 10) (recur channel position size shared?))))

(declare open-channel)

(defclass java.nio.channels.FileChannel [descriptor reads? writes?]
  (open ([path options] (open-channel path options nil)) ([path options attributes] (open-channel path options attributes)))
  (.read ([this buffer] (if (instance? java.nio.ByteBuffer buffer)
                          (boxed-int (read-buffer this buffer nil))
                          (read-buffers this buffer)))
         ([this buffer position] (read-buffer this buffer (not-negative position))))
  (.write ([this buffer] (if (instance? java.nio.ByteBuffer buffer)
                           (boxed-int (write-buffer this buffer nil))
                           (reduce + (map #(write-buffer this % nil) buffer))))
          ([this buffer position] (write-buffer this buffer (not-negative position))))
  (.position ([this] (rt/seek-descriptor (open-descriptor this) nil))
             ([this position] (rt/seek-descriptor (open-descriptor this) (not-negative position)) this))
  (.size [this] (rt/size-descriptor (open-descriptor this) nil))
  (.truncate [this size]
    (rt/size-descriptor (writable this) (min (not-negative size) (.size this)))
    (.position this (min size (.position this))))
  (.force [this _metadata?] (rt/sync-descriptor (open-descriptor this)))
  (.transferTo [this position n target]
    (pump n #(read-buffer this %1 (+ position %2)) (fn [buffer _] (.write target buffer))))
  (.transferFrom [this source position n]
    (pump n (fn [buffer _] (.read source buffer)) #(write-buffer this %1 (+ position %2))))
  (.tryLock ([this] (try-lock-file this 0 0 false)) ([this position size shared?] (try-lock-file this position size shared?)))
  (.lock ([this] (lock-file this 0 0 false)) ([this position size shared?] (lock-file this position size shared?)))
  (.isOpen [_] (rt/descriptor-open? descriptor))
  (.close [_] (rt/close-descriptor descriptor)))

(defn- open-channel [path options attributes]
  (let [has?    (set (map str options))
        writes? (or (has? "WRITE") (has? "APPEND"))]
    (new java.nio.channels.FileChannel (rt/open-channel path (object-array (seq options)) attributes)
         (or (has? "READ") (not writes?)) writes?)))

(defn- channel-input [channel]
  (input-stream java.io.InputStream #(.read channel (java.nio.ByteBuffer/wrap %1 %2 %3))
    (available [_]
      (if (instance? java.nio.channels.SeekableByteChannel channel)
        (min Integer/MAX_VALUE (max 0 (- (.size channel) (.position channel))))
        0))
    (close [_] (.close channel))))

(defn- channel-output [channel]
  (output-stream java.io.OutputStream
    #(let [buffer (java.nio.ByteBuffer/wrap %1 %2 %3)] (while (.hasRemaining buffer) (.write channel buffer)))
    (close [_] (.close channel))))

(defrepresentation java.io.FileDescriptor [input output channel])

(defn- file-descriptor
  "A descriptor with streams to read and write, and a channel. Each may be nil."
  [input output channel]
  (new java.io.FileDescriptor input output channel))

(defclass java.io.RandomAccessFile [descriptor channel writes-through?]
  (new [file mode]
    (when-not (#{"r" "rw" "rws" "rwd"} mode)
      (throw (IllegalArgumentException.
              (str "Illegal mode \"" mode "\" must be one of \"r\", \"rw\", \"rws\", or \"rwd\""))))
    (let [descriptor (rt/open-random-access file (not= "r" mode))]
      (new java.io.RandomAccessFile descriptor (new java.nio.channels.FileChannel descriptor true (not= "r" mode))
           (= 3 (count mode)))))
  (.read ([this] (read-one this))
         ([this bytes] (.read this bytes 0 (count bytes)))
         ([_ bytes start n] (rt/read-descriptor descriptor bytes start n nil 0)))
  (.write ([this x] (let [bytes (if (number? x) (low-byte x) x)] (.write this bytes 0 (count bytes))))
          ([_ bytes start n]
           (rt/write-descriptor descriptor bytes start n nil)
           (when writes-through? (rt/sync-descriptor descriptor))))
  (.readLine [this] (read-latin-line this (fn [_] (.seek this (dec (.getFilePointer this))))))
  (.skipBytes [this n]
    (let [skipped (max 0 (min n (- (.length this) (.getFilePointer this))))]
      (.seek this (+ (.getFilePointer this) skipped))
      skipped))
  (.getFilePointer [_] (rt/seek-descriptor descriptor nil))
  (.seek [_ position] (if (neg? position) (io-failure "Negative seek offset") (rt/seek-descriptor descriptor position)))
  (.length [_] (rt/size-descriptor descriptor nil))
  (.setLength [this size] (rt/size-descriptor descriptor size) (.seek this (min size (.getFilePointer this))))
  (.getChannel [_] channel)
  (.getFD [_] (file-descriptor (channel-input channel) (channel-output channel) channel))
  (.close [_] (rt/close-descriptor descriptor)))

(defmembers java.nio.channels.Channels
  (newInputStream [channel] (channel-input channel))
  (newOutputStream [channel] (channel-output channel))
  (newReader ([channel charset] (java.nio.channels.Channels/newReader channel (.newDecoder (charset-of charset)) -1))
             ([channel decoder _size] (java.io.InputStreamReader. (channel-input channel) decoder)))
  (newWriter ([channel charset] (java.nio.channels.Channels/newWriter channel (.newEncoder (charset-of charset)) -1))
             ([channel encoder _size] (java.io.OutputStreamWriter. (channel-output channel) encoder)))
  (newChannel [stream]
    (let [open? (atom true)]
      (if (instance? java.io.InputStream stream)
        (reify java.nio.channels.ReadableByteChannel
          (read [_ buffer]
            (let [bytes (byte-array (.remaining buffer))
                  got   (.read stream bytes)]
              (when (pos? got) (.put buffer bytes 0 got))
              got))
          (isOpen [_] @open?)
          (close [_] (reset! open? false) (.close stream)))
        (reify java.nio.channels.WritableByteChannel
          (write [_ buffer]
            (let [bytes (remaining-bytes buffer)]
              (.write stream bytes)
              (count bytes)))
          (isOpen [_] @open?)
          (close [_] (reset! open? false) (.close stream)))))))
