;; The cold readers and writers, and the cold members of the others.

(defn- written-text [x]
  (cond (number? x) (str (unchecked-char x)) (string? x) x :else (String. ^chars x)))

(defmacro ^:private character-writer
  "Yields a writer of a class, whose writes are (write text)."
  [class-name write & methods]
  `(let [~'write-text ~write]
     (extending ~class-name
       ~'(write ([_ x] (write-text (written-text x))) ([_ x start n] (write-text (subs (written-text x) start (+ start n)))))
       ~@methods)))

(defmembers java.io.CharArrayWriter
  (new ([_size] (java.io.CharArrayWriter.))
       ([] (let [text (StringBuilder.)]
             (character-writer java.io.CharArrayWriter #(.append text ^String %)
               (writeTo [_ target] (.write target (str text)))
               (toCharArray [_] (.toCharArray (str text)))
               (size [_] (.length text))
               (reset [_] (.setLength text 0))
               (toString [_] (str text))
               (flush [_])
               (close [_]))))))

(defmembers java.io.CharArrayReader
  (new [chars start n]
    (when-not (and (<= 0 start (count chars)) (<= 0 n))
      (throw (IllegalArgumentException.)))
    (java.io.CharArrayReader. (java.util.Arrays/copyOfRange ^chars chars (int start) (int (min (+ start n) (count chars)))))))

(defmembers java.io.FilterWriter
  (new [^java.io.Writer target]
    (required target)
    (character-writer java.io.FilterWriter #(.write target ^String %)
      (flush [_] (.flush target))
      (close [_] (.close target)))))

;; A pipe of characters is one of bytes, two for each.

(defn- read-piped-chars [source ^chars chars start n]
  (check-range chars start n)
  (loop [got 0]
    (if (and (< got n) (or (zero? got) (pos? (.available source))))
      (let [high (.read source)]
        (if (neg? high)
          -1
          (do (aset chars (+ start got) (char (+ (* 256 high) (.read source))))
              (recur (inc got)))))
      got)))

(defn- piped-reader [writer room]
  (let [source (piped-input nil (* 2 room))]
    (cond-> (extending java.io.PipedReader
              (pipedBytes [_] source)
              (connect [_ writer] (.connect source (.pipedBytes writer)))
              (read ([this] (let [one (char-array 1)] (if (pos? (.read this one 0 1)) (int (aget one 0)) -1)))
                    ([this chars] (.read this chars 0 (count chars)))
                    ([_ chars start n] (read-piped-chars source chars start n)))
              (ready [_] (pos? (.available source)))
              (close [_] (.close source)))
      writer (doto (.connect writer)))))

(defmembers java.io.PipedReader
  (new ([] (piped-reader nil 1024))
       ([writer-or-room] (if (number? writer-or-room) (piped-reader nil writer-or-room) (piped-reader (required writer-or-room) 1024)))
       ([writer room] (piped-reader (required writer) room))))

(defmembers java.io.PipedWriter
  (new ([] (let [target (java.io.PipedOutputStream.)]
             (character-writer java.io.PipedWriter #(.writeChars (java.io.DataOutputStream. target) %)
               (pipedBytes [_] target)
               (connect [this reader] (.connect reader this))
               (flush [_])
               (close [_] (.close target)))))
       ([reader] (doto (java.io.PipedWriter.) (.connect reader)))))

(defmembers java.io.Writer
  (nullWriter [] (character-writer java.io.Writer identity (flush [_]) (close [_]))))

(defmembers java.io.Reader
  (nullReader [] (java.io.StringReader. ""))
  (of [text] (java.io.StringReader. (str (required text))))
  (%fill [this ^java.nio.CharBuffer buffer]
    (let [chars (char-array (.remaining buffer))
          got   (.read this chars 0 (count chars))]
      (when (pos? got) (.put buffer chars 0 got))
      got))
  (.readAllLines [this] (.toList (.lines (.readAllAsString this)))))

(defn- print-in-locale [target locale template arguments]
  (.format target "%s" (object-array [(String/format locale template arguments)])))

(def ^:private printer-members
  {".format"     print-in-locale
   ".printf"     print-in-locale
   ".checkError" (fn [this] (try (.flush this) false (catch java.io.IOException _ true)))})

(defmembers java.io.PrintWriter :also printer-members)

(defmembers java.io.PrintStream
  :also printer-members
  (.writeBytes [this bytes] (.write this bytes 0 (count bytes))))
