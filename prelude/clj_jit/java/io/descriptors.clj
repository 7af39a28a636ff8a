;; FileDescriptor, and the channels of file streams. A stream that has been asked for its channel works through that
;; from then on, so the two have one position, and close together.

(def ^:private stream-channels "A weak map from a file stream to its channel." (delay (java.util.WeakHashMap.)))

(defn- adopt-stream [stream]
  (let [reads?     (instance? java.io.InputStream stream)
        descriptor (or (rt/descriptor-of-stream stream) (rt/absent "The channel of a stream over a FileDescriptor"))
        channel    (new java.nio.channels.FileChannel descriptor reads? (not reads?))]
    (rt/redirect-stream stream (if reads? (channel-input channel) (channel-output channel)))
    channel))

(defn- channel-of-stream [stream]
  (locking stream-channels
    (.computeIfAbsent ^java.util.Map @stream-channels stream adopt-stream)))

(defn- refuse-direction [_bytes _start _n]
  (io-failure "Bad file descriptor"))

(defmembers java.io.FileDescriptor
  (-in [] (file-descriptor (rt/standard-stream 0) nil nil))
  (-out [] (file-descriptor nil (rt/standard-stream 1) nil))
  (-err [] (file-descriptor nil (rt/standard-stream 2) nil))
  (%input [this] (or (.-input this) (input-stream java.io.InputStream refuse-direction)))
  (%output [this] (or (.-output this) (output-stream java.io.OutputStream refuse-direction)))
  (.valid [this] (if-let [channel (.-channel this)] (.isOpen channel) true))
  (.sync [this]
    (if (some-> (.-channel this) .isOpen)
      (.force (.-channel this) true)
      (throw (java.io.SyncFailedException. "sync failed")))))

(defmembers java.io.FileInputStream
  (.getChannel [this] (channel-of-stream this))
  (.getFD [this] (file-descriptor this nil (channel-of-stream this))))

(defmembers java.io.FileOutputStream
  (.getChannel [this] (channel-of-stream this))
  (.getFD [this] (file-descriptor nil this (channel-of-stream this))))
