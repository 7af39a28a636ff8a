;; Zip files and jars. Those that need ZIP64, for more than 65,535 entries or 4 GB, are refused.

;;; The format. A layout is the names and sizes in bytes of the little-endian numbers that follow a signature.

(def ^:private entry-fields
  [[:version 2] [:flags 2] [:method 2] [:dos-time 4] [:crc 4] [:packed-size 4] [:size 4] [:name-size 2] [:extra-size 2]])

(def ^:private zip-records
  {:local      [0x04034b50 entry-fields]
   :descriptor [0x08074b50 [[:crc 4] [:packed-size 4] [:size 4]]]
   :central    [0x02014b50 (concat [[:made-by 2]] entry-fields
                                   [[:comment-size 2] [:disk 2] [:internal 2] [:external 4] [:offset 4]])]
   :end        [0x06054b50 [[:disk 4] [:entries-here 2] [:entries 2] [:central-size 4] [:offset 4] [:comment-size 2]]]})

(defn- refuse-zip64 []
  (rt/absent "ZIP64"))

(defn- read-little-endian [source size]
  (reduce #(+ (* 256 %1) (bit-and %2 255)) 0 (reverse (read-bytes source size))))

(defn- read-fields [source layout]
  (into {} (map (fn [[field size]] [field (read-little-endian source size)])) layout))

(defn- read-record
  "The fields of the record of this kind, or nil if another signature is next."
  [source kind]
  (let [[signature layout] (zip-records kind)]
    (when (= signature (read-little-endian source 4))
      (read-fields source layout))))

(defn- write-record [target kind fields & trailers]
  (let [[signature layout] (zip-records kind)]
    (.write target (byte-array (for [[n size] (cons [signature 4] (for [[field size] layout] [(or (fields field) 0) size]))
                                     :let [_ (when (>= n (bit-shift-left 1 (* 8 size))) (refuse-zip64))]
                                     i (range size)]
                                 (unchecked-byte (bit-shift-right n (* 8 i))))))
    (run! #(.write target ^bytes %) trailers)))

(defn- zip-text [^bytes bytes] (String. bytes "UTF-8"))

(defn- zip-bytes [text] (.getBytes (str text) "UTF-8"))

(defn- read-entry
  "The details of an entry, from its record of this kind and the texts after that."
  [source kind]
  (when-let [{:keys [flags name-size extra-size comment-size] :as fields} (read-record source kind)]
    (when (odd? flags)
      (zip-failure "encrypted ZIP entry not supported"))
    (when (some #{0xffffffff} (map fields [:size :packed-size :offset]))
      (refuse-zip64))
    (let [[entry-name extra comment] (mapv #(when (some-> % pos?) (read-bytes source %)) [name-size extra-size comment-size])]
      (assoc fields :name (str (some-> entry-name zip-text)) :extra extra :comment (some-> comment zip-text)))))

(defn- dos-time [^java.time.LocalDateTime time]
  (if (< (.getYear time) 1980)
    0x210000
    (reduce + (map bit-shift-left
                   [(min 127 (- (.getYear time) 1980)) (.getMonthValue time) (.getDayOfMonth time) (.getHour time)
                    (.getMinute time) (quot (.getSecond time) 2)]
                   [25 21 16 11 5 0]))))

(defn- from-dos-time [bits]
  (let [field (fn [shift size] (bit-and (bit-shift-right bits shift) (dec (bit-shift-left 1 size))))]
    (-> (java.time.LocalDateTime/of (+ 1980 (field 25 7)) 1 1 0 0)
        (.plusMonths (dec (field 21 4)))
        (.plusDays (dec (field 16 5)))
        (.plusSeconds (+ (* 3600 (field 11 5)) (* 60 (field 5 6)) (* 2 (field 0 5)))))))

;;; Entries, each a volatile of its details

(defrepresentation java.util.zip.ZipEntry [details]
  (.toString [_] (:name @details))
  (.hashCode [_] (.hashCode (:name @details))))

(defn- detail [entry key]
  (get @(.-details entry) key))

(defn- set-detail [entry key value]
  (vswap! (.-details entry) assoc key value)
  nil)

(defn- details-from [name-or-entry]
  (volatile! (if (string? name-or-entry) {:name name-or-entry} @(.-details name-or-entry))))

(defmembers java.util.zip.ZipEntry
  (new [name-or-entry] (new java.util.zip.ZipEntry (details-from name-or-entry)))
  (.clone [this] (clojure.lang.Reflector/invokeConstructor (class this) (object-array [this])))
  (-STORED [] (boxed-int 0))
  (-DEFLATED [] (boxed-int 8))
  (.getName [this] (detail this :name))
  (.isDirectory [this] (.endsWith ^String (detail this :name) "/"))
  (.getSize [this] (or (detail this :size) -1))
  (.setSize [this size] (set-detail this :size size))
  (.getCompressedSize [this] (or (detail this :packed-size) -1))
  (.setCompressedSize [this size] (set-detail this :packed-size size))
  (.getCrc [this] (or (detail this :crc) -1))
  (.setCrc [this crc] (set-detail this :crc crc))
  (.getMethod [this] (boxed-int (or (detail this :method) -1)))
  (.setMethod [this method]
    (if (#{0 8} method) (set-detail this :method method) (throw (IllegalArgumentException. "invalid compression method"))))
  (.getComment [this] (detail this :comment))
  (.setComment [this comment] (set-detail this :comment comment))
  (.getExtra [this] (detail this :extra))
  (.setExtra [this extra] (set-detail this :extra extra))
  (.getTimeLocal [this] (or (detail this :time) (some-> (detail this :dos-time) from-dos-time)))
  (.setTimeLocal [this time] (set-detail this :time time))
  (.getTime [this] (or (some-> (.getTimeLocal this) (.atZone (java.time.ZoneId/systemDefault)) .toInstant .toEpochMilli) -1))
  (.setTime [this millis]
    (.setTimeLocal this (java.time.LocalDateTime/ofInstant (java.time.Instant/ofEpochMilli millis) (java.time.ZoneId/systemDefault))))
  (.getLastModifiedTime [this] (when (.getTimeLocal this) (java.nio.file.attribute.FileTime/fromMillis (.getTime this))))
  (.setLastModifiedTime [this time] (.setTime this (.toMillis time)) this))

;;; Reading a stream

(defn- entry-reader
  "A function that reads, as InputStream does, the contents of an entry from source, which is at their start."
  [source {:keys [method packed-size]} inflater]
  (case (long method)
    8 #(inflate-from inflater source %1 %2 %3)
    0 (let [left (volatile! packed-size)]
        (fn [bytes start n]
          (if (zero? @left)
            -1
            (let [got (.read source bytes start (min n @left))]
              (when (neg? got) (zip-failure "unexpected EOF"))
              (vswap! left - got)
              got))))
    (zip-failure "invalid compression method")))

(defn- end-entry
  "Reads what follows the contents of entry, and checks them against it."
  [source entry inflater checksum]
  (let [{:keys [input start left]} @(.-progress inflater)]
    (.unread source input start left))
  (when (bit-test (detail entry :flags) 3)
    (let [[signature layout] (zip-records :descriptor)
          leading            (read-little-endian source 4)]
      (vswap! (.-details entry) merge
              (if (= signature leading) (read-fields source layout) (assoc (read-fields source (rest layout)) :crc leading)))))
  (when (not= (.getCrc entry) (.getValue checksum))
    (zip-failure (format "invalid entry CRC (expected 0x%x but got 0x%x)" (.getCrc entry) (.getValue checksum)))))

(defn- begin-entry
  "The next entry of source and a function that reads it, or nil."
  [source]
  (when-let [details (try (read-entry source :local) (catch java.io.EOFException _ nil))]
    (let [entry    (new java.util.zip.ZipEntry
                        (volatile! (cond-> details (bit-test (:flags details) 3) (dissoc :crc :size :packed-size))))
          inflater (raw-inflater)
          checksum (java.util.zip.CRC32.)
          read     (entry-reader source details inflater)
          ended    (delay (end-entry source entry inflater checksum))]
      [entry (fn [bytes start n]
               (let [got (read bytes start n)]
                 (if (neg? got) @ended (.update checksum bytes start got))
                 got))])))

(defn- check-zip-charset [charset]
  (when-not (= java.nio.charset.StandardCharsets/UTF_8 (required charset))
    (rt/absent "A zip file in another charset than UTF-8")))

(defmacro ^:private zip-input
  "Yields a stream of a class over the entries in stream. Its methods may call (next-entry this)."
  [class-name stream & methods]
  `(let [~'source (java.io.PushbackInputStream. ~stream 8192)
         ~@'[read       (volatile! nil)
             next-entry (fn [this]
                          (.closeEntry this)
                          (let [[entry reader] (begin-entry source)]
                            (vreset! read reader)
                            entry))]]
     (input-stream ~class-name
       ~@'[(fn [bytes start n]
             (let [got (if @read (@read bytes start n) -1)]
               (when (neg? got) (vreset! read nil))
               got))
           (closeEntry [this] (let [bytes (byte-array 8192)] (while (pos? (.read this bytes)))))
           (available [_] (if @read 1 0))
           (close [_] (.close source))]
       ~@methods)))

(defmembers java.util.zip.ZipInputStream
  (new ([stream] (zip-input java.util.zip.ZipInputStream stream (getNextEntry [this] (next-entry this))))
       ([stream charset] (check-zip-charset charset) (java.util.zip.ZipInputStream. stream))))

;;; Writing. The state is a volatile of the :entries that are done, the :open one and its :deflater and :checksum, the
;;; :names so far, the :level, :method and :comment, and whether it is :finished?.

(defn- entry-record [{:keys [name extra comment time] :as details}]
  (assoc details :dos-time (dos-time time) :made-by (:version details)
         :name-size (count (zip-bytes name)) :extra-size (count extra) :comment-size (count (zip-bytes comment))))

(defn- close-entry [target written state]
  (when-let [entry (:open @state)]
    (let [{:keys [deflater checksum data-start]} @state]
      (if deflater
        (do (finish-deflating deflater target)
            (vswap! (.-details entry) assoc :crc (.getValue checksum)
                    :size (.getBytesRead deflater) :packed-size (.getBytesWritten deflater))
            (write-record target :descriptor @(.-details entry)))
        (cond
          (not= (.getSize entry) (- @written data-start))
          (zip-failure (str "invalid entry size (expected " (.getSize entry) " but got " (- @written data-start) " bytes)"))

          (not= (.getCrc entry) (.getValue checksum))
          (zip-failure (format "invalid entry crc-32 (expected 0x%x but got 0x%x)" (.getCrc entry) (.getValue checksum)))))
      (vswap! state #(-> % (dissoc :open) (update :entries conj @(.-details entry)))))))

(defn- open-entry [target written state entry]
  (close-entry target written state)
  (let [{:keys [name size crc extra] :as given} @(.-details entry)
        method  (or (:method given) (:method @state))
        stored? (zero? method)
        details (assoc given :method method :offset @written :time (or (.getTimeLocal entry) (java.time.LocalDateTime/now))
                       :version (if stored? 10 20) :flags (if stored? 0x800 0x808) :packed-size (when stored? size))]
    (cond
      ((:names @state) name)             (zip-failure (str "duplicate entry: " name))
      (and stored? (not (and size crc))) (zip-failure "STORED entry missing size, compressed size, or crc-32"))
    (vreset! (.-details entry) details)
    (write-record target :local (cond-> (entry-record details) (not stored?) (dissoc :crc :size))
                  (zip-bytes name) (or extra (byte-array 0)))
    (vswap! state assoc :open entry :names (conj (:names @state) name) :data-start @written :checksum (java.util.zip.CRC32.)
            :deflater (when-not stored? (java.util.zip.Deflater. (:level @state) true)))))

(defn- finish-zip [target written state]
  (when-not (:finished? @state)
    (close-entry target written state)
    (let [{:keys [entries comment]} (vswap! state assoc :finished? true)
          offset                    @written]
      (doseq [{:keys [name extra comment] :as details} entries]
        (write-record target :central (entry-record details) (zip-bytes name) (or extra (byte-array 0)) (zip-bytes comment)))
      (write-record target :end {:entries (count entries) :entries-here (count entries) :central-size (- @written offset)
                                 :offset offset :comment-size (count (zip-bytes comment))}
                    (zip-bytes comment)))))

(defmacro ^:private zip-output [class-name stream]
  `(let [~'stream (required ~stream)
         ~@'[written (volatile! 0)
             target  (output-stream java.io.OutputStream #(do (.write stream %1 %2 %3) (vswap! written + %3)))
             state   (volatile! {:entries [] :names #{} :level -1 :method 8})]]
     (output-stream ~class-name
       ~@'[(fn [bytes start n]
             (let [{:keys [open deflater checksum]} @state]
               (when-not open (zip-failure "no current ZIP entry"))
               (if deflater (deflate-into deflater target bytes start n) (.write target bytes start n))
               (.update checksum bytes start n)))
           (putNextEntry [_ entry] (open-entry target written state entry))
           (closeEntry [_] (close-entry target written state))
           (setLevel [_ level] (vswap! state assoc :level level))
           (setMethod [_ method] (vswap! state assoc :method method))
           (setComment [_ comment] (vswap! state assoc :comment comment))
           (flush [_] (.flush stream))
           (finish [_] (finish-zip target written state))
           (close [this] (try (.finish this) (finally (.close stream))))])))

(defmembers java.util.zip.ZipOutputStream
  (new ([stream] (zip-output java.util.zip.ZipOutputStream stream))
       ([stream charset] (check-zip-charset charset) (java.util.zip.ZipOutputStream. stream)))
  (-STORED [] (boxed-int 0))
  (-DEFLATED [] (boxed-int 8)))

;;; Reading a file

(defn- stream-at [descriptor position]
  (let [position (volatile! position)]
    (java.io.BufferedInputStream.
     (input-stream java.io.InputStream
       (fn [bytes start n]
         (let [got (rt/read-descriptor descriptor bytes start n @position 0)]
           (vswap! position + (max 0 got))
           got))))))

(defn- read-archive
  "The :path, :descriptor and :comment of the zip file, the details of its :entries, and those :by-name."
  [file]
  (let [descriptor (.-descriptor (open-channel file nil nil))
        size       (rt/size-descriptor descriptor nil)
        tail-start (max 0 (- size 65557))
        tail       (.readAllBytes (stream-at descriptor tail-start))
        found      (.lastIndexOf (String. tail "ISO-8859-1") "PK\u0005\u0006" (int (- (count tail) 22)))
        _          (when (neg? found) (zip-failure (if (zero? size) "zip file is empty" "zip END header not found")))
        source     (java.io.ByteArrayInputStream. tail found (- (count tail) found))
        {:keys [entries central-size offset comment-size]} (read-record source :end)
        _          (when (or (= 0xffff entries) (= 0xffffffff offset)) (refuse-zip64))
        start      (- (+ tail-start found) central-size)
        _          (when (< start offset) (zip-failure "invalid END header (bad central directory size)"))
        central    (stream-at descriptor start)
        ;; A script may come before the archive, whose offsets do not count it.
        details    (mapv (fn [_] (update (or (read-entry central :central) (zip-failure "invalid CEN header (bad signature)"))
                                         :offset + (- start offset)))
                         (range entries))]
    {:path (str file) :descriptor descriptor :entries details :by-name (zipmap (map :name details) details)
     :comment (when (pos? comment-size) (zip-text (.readNBytes source comment-size)))}))

(defn- open-archive [zip]
  (let [archive (.-archive zip)]
    (if (rt/descriptor-open? (:descriptor archive)) archive (throw (IllegalStateException. "zip file closed")))))

(defn- entry-contents [zip entry]
  (let [{:keys [descriptor by-name]} (open-archive zip)]
    (when-let [details (by-name (.getName entry))]
      (let [source (stream-at descriptor (:offset details))
            {:keys [name-size extra-size]} (or (read-record source :local) (zip-failure "ZipFile invalid LOC header (bad signature)"))
            read   (entry-reader source details (raw-inflater))
            left   (volatile! (:size details))]
        (.skipNBytes source (+ name-size extra-size))
        (input-stream java.io.InputStream #(let [got (read %1 %2 %3)] (vswap! left - (max 0 got)) got)
          (available [_] (max 0 (min @left Integer/MAX_VALUE)))
          (close [_]))))))

(defn- all-entries [zip]
  (mapv (.-entry-of zip) (:entries (open-archive zip))))

(defrepresentation java.util.zip.ZipFile [archive entry-of])

(defmembers java.util.zip.ZipFile
  (new [file & options]
    (doseq [option options :when (not= 1 option)]
      (if (number? option) (rt/absent "A ZipFile in another mode than OPEN_READ") (check-zip-charset option)))
    (new java.util.zip.ZipFile (read-archive file) #(new java.util.zip.ZipEntry (volatile! %))))
  (-OPEN_READ [] (boxed-int 1))
  (.getName [this] (:path (.-archive this)))
  (.getComment [this] (:comment (open-archive this)))
  (.size [this] (boxed-int (count (:entries (open-archive this)))))
  (.entries [this] (java.util.Collections/enumeration (all-entries this)))
  (.stream [this] (.stream (all-entries this)))
  (.getEntry [this entry-name]
    (some-> (some (:by-name (open-archive this)) [(required entry-name) (str entry-name "/")]) ((.-entry-of this))))
  (.getInputStream [this entry] (entry-contents this entry))
  (.close [this] (rt/close-descriptor (:descriptor (.-archive this)))))
