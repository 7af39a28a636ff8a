;; The streams of java.io that are cold. The runtime takes any proxy for a stream, so each of these is one.

(defmacro ^:private extending
  "Yields a proxy of a class, with no base. Its methods take it first, and may have several arities."
  [class-name & methods]
  `(reify* ~(with-meta [class-name] {:proxy true})
           ~@(rt/method-forms [(resolve class-name)]
                              (for [[method & forms] methods arity (rt/arities forms)] (cons method arity)))))

(defn- read-one [source]
  (let [one (byte-array 1)]
    (if (pos? (.read source one 0 1)) (bit-and (aget one 0) 255) -1)))

(defn- check-range [array start n]
  (when-not (<= 0 start (+ start n) (count (required array)))
    (throw (IndexOutOfBoundsException.
            (str "Range [" start ", " start " + " n ") out of bounds for length " (count array))))))

(defn- low-byte [n]
  (byte-array [(unchecked-byte n)]))

(defmacro ^:private input-stream
  "Yields an input stream of a class, whose reads are (read bytes start n) for a range that is not empty."
  [class-name read & methods]
  `(let [~'read-range ~read]
     (extending ~class-name
       ~'(read ([this] (read-one this))
               ([this bytes] (.read this bytes 0 (count bytes)))
               ([_ bytes start n] (check-range bytes start n) (if (zero? n) 0 (read-range bytes start n))))
       ~@methods)))

(defmacro ^:private output-stream
  "Yields an output stream of a class, whose writes are (write bytes start n)."
  [class-name write & methods]
  `(let [~'write-range ~write]
     (extending ~class-name
       ~'(write ([_ x] (if (number? x) (write-range (low-byte x) 0 1) (write-range x 0 (count x))))
                ([_ bytes start n] (check-range bytes start n) (write-range bytes start n)))
       ~@methods)))

(defn- io-failure [^String message]
  (throw (java.io.IOException. message)))

;;; Data

(defn- read-fully [source bytes start n]
  (check-range bytes start n)
  (when (pos? n)
    (let [got (.read source bytes start n)]
      (when (neg? got)
        (throw (java.io.EOFException.)))
      (recur source bytes (+ start got) (- n got)))))

(defn- read-bytes [source n]
  (let [bytes (byte-array n)]
    (read-fully source bytes 0 n)
    bytes))

(defn- read-unsigned [source size]
  (let [^bytes bytes (read-bytes source size)]
    (areduce bytes i n 0 (bit-or (bit-shift-left n 8) (bit-and (aget bytes i) 255)))))

(defn- write-big-endian [target size n]
  (let [bytes (byte-array size)]
    (dotimes [i size]
      (aset bytes i (unchecked-byte (bit-shift-right (long n) (* 8 (- size i 1))))))
    (.write target bytes 0 size)))

(defn- modified-utf-8
  "The bytes of the character c. Each half of a surrogate pair is encoded on its own, and zero takes two bytes."
  [c]
  (let [unit (int c)
        tail #(bit-or 0x80 (bit-and (bit-shift-right unit %) 0x3f))]
    (cond
      (< 0 unit 0x80) [unit]
      (< unit 0x800)  [(bit-or 0xc0 (bit-shift-right unit 6)) (tail 0)]
      :else           [(bit-or 0xe0 (bit-shift-right unit 12)) (tail 6) (tail 0)])))

(defn- read-utf [source]
  (let [bytes (mapv #(bit-and % 255) (read-bytes source (.readUnsignedShort source)))
        text  (StringBuilder.)]
    (loop [at 0]
      (if-let [lead (get bytes at)]
        (let [[size mask] (condp > lead 0x80 [1 0x7f] 0xc0 nil 0xe0 [2 0x1f] 0xf0 [3 0x0f] nil)
              tails       (when size (map #(get bytes (+ at %) 0) (range 1 size)))]
          (when-not (and size (every? #(<= 0x80 % 0xbf) tails))
            (throw (java.io.UTFDataFormatException. (str "malformed input around byte " at))))
          (.append text (char (reduce #(bit-or (bit-shift-left %1 6) (bit-and %2 0x3f)) (bit-and lead mask) tails)))
          (recur (long (+ at size))))
        (str text)))))

(defn- read-latin-line
  "The next line of source, a byte to a character. (step-back byte) undoes a look past a carriage return."
  [source step-back]
  (loop [line nil]
    (let [unit (.read source)]
      (case (long unit)
        -1 (some-> line str)
        10 (str line)
        13 (let [following (.read source)]
             (when-not (#{-1 10} following) (step-back following))
             (str line))
        (recur (.append ^StringBuilder (or line (StringBuilder.)) (char unit)))))))

(defmembers java.io.DataInput
  (.readFully ([this bytes] (read-fully this bytes 0 (count bytes))) ([this bytes start n] (read-fully this bytes start n)))
  (.readBoolean [this] (pos? (read-unsigned this 1)))
  (.readByte [this] (Byte/valueOf (unchecked-byte (read-unsigned this 1))))
  (.readUnsignedByte [this] (boxed-int (read-unsigned this 1)))
  (.readShort [this] (Short/valueOf (unchecked-short (read-unsigned this 2))))
  (.readUnsignedShort [this] (boxed-int (read-unsigned this 2)))
  (.readChar [this] (char (read-unsigned this 2)))
  (.readInt [this] (boxed-int (unchecked-int (read-unsigned this 4))))
  (.readLong [this] (read-unsigned this 8))
  (.readFloat [this] (Float/intBitsToFloat (.readInt this)))
  (.readDouble [this] (Double/longBitsToDouble (.readLong this)))
  (.readUTF [this] (read-utf this)))

(defmembers java.io.DataInputStream
  (readUTF [source] (read-utf source))
  (.skipBytes [this n] (boxed-int (.skip this n)))
  (.readLine [this] (read-latin-line this #(.unread (java.io.PushbackInputStream. this) %))))

(defmembers java.io.DataOutput
  (.writeBoolean [this x] (write-big-endian this 1 (if x 1 0)))
  (.writeByte [this n] (write-big-endian this 1 n))
  (.writeShort [this n] (write-big-endian this 2 n))
  (.writeChar [this c] (write-big-endian this 2 (int c)))
  (.writeInt [this n] (write-big-endian this 4 (int n)))
  (.writeLong [this n] (write-big-endian this 8 n))
  (.writeFloat [this x] (.writeInt this (Float/floatToIntBits x)))
  (.writeDouble [this x] (.writeLong this (Double/doubleToLongBits x)))
  (.writeBytes [this text] (run! #(.writeByte this (int %)) text))
  (.writeChars [this text] (run! #(.writeChar this %) text))
  (.writeUTF [this text]
    (let [bytes (byte-array (map unchecked-byte (mapcat modified-utf-8 (required text))))]
      (when (> (count bytes) 65535)
        (throw (java.io.UTFDataFormatException. (str "encoded string too long: " (count bytes) " bytes"))))
      (.writeShort this (count bytes))
      (.write this bytes 0 (count bytes)))))

(defmembers java.io.DataOutputStream
  (new [^java.io.OutputStream target]
    (let [written (volatile! 0)]
      (output-stream java.io.DataOutputStream
        (fn [bytes start n] (.write target bytes start n) (vswap! written + n))
        (size [_] (min @written Integer/MAX_VALUE))
        (flush [_] (.flush target))
        (close [_] (try (.flush target) (finally (.close target))))))))

;;; Pipes. Their two ends share a volatile, which is also their monitor, of the bytes that are :waiting and the
;;; :room for them, and whether the pipe is :connected?, :ended? by its writer or :abandoned?.

(defn- connect-pipe [in out]
  (let [pipe (.sharedPipe (required in))
        slot (.pipeSlot (required out))]
    (when (or (:connected? @pipe) @slot)
      (io-failure "Already connected"))
    (vswap! pipe assoc :connected? true)
    (vreset! slot pipe)))

(defn- check-pipe [pipe & closed-by]
  (cond
    (not (some-> pipe deref :connected?)) (io-failure "Pipe not connected")
    (some @pipe closed-by)                (io-failure "Pipe closed")))

(defn- await-pipe [pipe attempt]
  (try
    (await-truth pipe nil attempt)
    (catch InterruptedException _ (throw (java.io.InterruptedIOException.)))))

(defn- read-pipe [pipe bytes start n]
  (await-pipe pipe (fn []
                     (check-pipe pipe :abandoned?)
                     (let [{:keys [^java.io.ByteArrayOutputStream waiting ended?]} @pipe
                           held (.toByteArray waiting)
                           size (min n (count held))]
                       (if (pos? size)
                         (announce pipe #(do (System/arraycopy held 0 bytes start size)
                                             (.reset waiting)
                                             (.write waiting held size (- (count held) size))
                                             size))
                         (when ended? -1))))))

(defn- write-pipe [pipe bytes start n]
  (check-pipe pipe :abandoned? :ended?)
  (when (pos? n)
    (let [size (await-pipe pipe (fn []
                                  (check-pipe pipe :abandoned? :ended?)
                                  (let [{:keys [^java.io.ByteArrayOutputStream waiting room]} @pipe
                                        size (min n (- room (.size waiting)))]
                                    (when (pos? size)
                                      (announce pipe #(do (.write waiting bytes start size) size))))))]
      (when (< size n)
        (recur pipe bytes (+ start size) (- n size))))))

(defn- piped-input [out room]
  (when-not (pos? room)
    (throw (IllegalArgumentException. "Pipe Size <= 0")))
  (let [pipe (volatile! {:waiting (java.io.ByteArrayOutputStream.) :room room})]
    (cond-> (input-stream java.io.PipedInputStream #(read-pipe pipe %1 %2 %3)
              (sharedPipe [_] pipe)
              (connect [this out] (connect-pipe this out))
              (available [_] (.size (:waiting @pipe)))
              (close [_] (announce pipe #(vswap! pipe assoc :abandoned? true))))
      out (doto (.connect out)))))

(defmembers java.io.PipedInputStream
  (new ([] (piped-input nil 1024))
       ([out-or-room] (if (number? out-or-room) (piped-input nil out-or-room) (piped-input (required out-or-room) 1024)))
       ([out room] (piped-input (required out) room))))

(defmembers java.io.PipedOutputStream
  (new ([] (let [slot (volatile! nil)]
             (output-stream java.io.PipedOutputStream #(write-pipe @slot %1 %2 %3)
               (pipeSlot [_] slot)
               (connect [this in] (connect-pipe in this))
               (flush [_])
               (close [_] (when-let [pipe @slot] (announce pipe #(vswap! pipe assoc :ended? true)))))))
       ([in] (doto (java.io.PipedOutputStream.) (.connect in)))))

;;; Streams in sequence, and the console

(defn- in-sequence [streams]
  (let [left (volatile! streams)]
    (input-stream java.io.SequenceInputStream
      (fn [bytes start n]
        (if-let [[source] (seq @left)]
          (let [got (.read (required source) bytes start n)]
            (if (pos? got) got (do (.close source) (vswap! left rest) (recur bytes start n))))
          -1))
      (available [_] (or (some-> (first @left) .available) 0))
      (close [_] (run! #(.close %) @left) (vreset! left nil)))))

(defn- one-by-one [enumeration]
  (lazy-seq (when (.hasMoreElements enumeration) (cons (.nextElement enumeration) (one-by-one enumeration)))))

(defmembers java.io.SequenceInputStream
  (new ([streams] (in-sequence (one-by-one streams))) ([a b] (in-sequence (list a b)))))

(defn- read-unseen
  "Reads a line from the terminal while it does not echo."
  [console]
  (let [stty #(.waitFor (.start (.inheritIO (ProcessBuilder. ["stty" %]))))]
    (stty "-echo")
    (try
      (some-> (.readLine console) .toCharArray)
      (finally (stty "echo") (.println (.writer console))))))

(def ^:private terminal (delay {:reader (.getRawRoot #'*in*) :writer (java.io.PrintWriter. (.getRawRoot #'*out*) true)}))

(defmembers java.io.Console
  (.reader [_] (:reader @terminal))
  (.writer [_] (:writer @terminal))
  (.charset [_] java.nio.charset.StandardCharsets/UTF_8)
  (.isTerminal [_] true)
  (.flush [this] (.flush (.writer this)))
  (.printf [this template arguments] (.format this template arguments))
  (.format [this template arguments] (.print (.writer this) (apply format template arguments)) (.flush this) this)
  (.readLine ([this] (.readLine (.reader this))) ([this template arguments] (.readLine (.format this template arguments))))
  (.readPassword ([this] (read-unseen this)) ([this template arguments] (read-unseen (.format this template arguments)))))
