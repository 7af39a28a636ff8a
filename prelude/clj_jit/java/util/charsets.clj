;; ByteOrder, and the coders of a Charset.

(defmacro ^:private defsingletons
  "Defines a class whose only instances are its static fields with these names."
  [class-name & names]
  (let [instances (symbol (str class-name "-instances"))]
    `(do (declare ~instances)
         (defclass ~class-name [~'label]
           (~'.toString [~'_] ~'label)
           ~@(for [constant (filter symbol? names)]
               `(~(symbol (str "-" constant)) [] (~instances ~(name constant))))
           ~@(remove symbol? names))
         (def ~instances ~(into {} (for [constant (filter symbol? names)]
                                     [(name constant) `(new ~class-name ~(name constant))]))))))

(defsingletons java.nio.ByteOrder BIG_ENDIAN LITTLE_ENDIAN
  (nativeOrder [] (.order (java.nio.IntBuffer/allocate 0))))

(defsingletons java.nio.charset.CodingErrorAction IGNORE REPLACE REPORT)

(declare coder-underflow coder-overflow)

(defclass java.nio.charset.CoderResult [kind size]
  (-UNDERFLOW [] coder-underflow)
  (-OVERFLOW [] coder-overflow)
  (malformedForLength [n] (new java.nio.charset.CoderResult "MALFORMED" n))
  (unmappableForLength [n] (new java.nio.charset.CoderResult "UNMAPPABLE" n))
  (.isUnderflow [_] (= "UNDERFLOW" kind))
  (.isOverflow [_] (= "OVERFLOW" kind))
  (.isMalformed [_] (= "MALFORMED" kind))
  (.isUnmappable [_] (= "UNMAPPABLE" kind))
  (.isError [_] (some? size))
  (.length [_] (or size (throw (UnsupportedOperationException.))))
  (.toString [_] (cond-> kind size (str "[" size "]")))
  (.throwException [_]
    (throw (case kind
             "UNDERFLOW"  (java.nio.BufferUnderflowException.)
             "OVERFLOW"   (java.nio.BufferOverflowException.)
             "MALFORMED"  (java.nio.charset.MalformedInputException. (str "Input length = " size))
             "UNMAPPABLE" (java.nio.charset.UnmappableCharacterException. (str "Input length = " size))))))

(def ^:private coder-underflow (new java.nio.charset.CoderResult "UNDERFLOW" nil))
(def ^:private coder-overflow (new java.nio.charset.CoderResult "OVERFLOW" nil))

(defn- buffer-ahead
  "An array of the next n elements of buffer, which stays where it is."
  [make-array buffer n]
  (let [array (make-array n)]
    (.get buffer (.position buffer) array)
    array))

(defn- decoding-step
  "For the next character in the buffer in: how many bytes it takes, and its text or else a CoderResult."
  [charset in last?]
  (let [runs  (map #(buffer-ahead byte-array in %) (range 1 (inc (min 4 (.remaining in)))))
        bytes (or (first (remove #(rt/cut-short? charset %) runs)) (when last? (last runs)))]
    (when bytes
      (if-let [n (rt/malformed-length charset bytes)]
        [n (java.nio.charset.CoderResult/malformedForLength n)]
        [(count bytes) (String. ^bytes bytes charset)]))))

(defn- encoding-step
  "The same for a buffer of characters."
  [charset in last?]
  (let [[unit following] (buffer-ahead char-array in (min 2 (.remaining in)))
        text             (if (some->> following (Character/isSurrogatePair unit)) (str unit following) (str unit))]
    (cond
      (and (Character/isHighSurrogate unit) (not following) (not last?)) nil
      (rt/encodable? charset text) [(count text) (.getBytes text charset)]
      (rt/encodable? "UTF-8" text) [(count text) (java.nio.charset.CoderResult/unmappableForLength (count text))]
      :else                        [1 (java.nio.charset.CoderResult/malformedForLength 1)])))

(defn- run-coder
  "Moves what step makes of the buffer in to the buffer out, and returns the CoderResult that stopped it."
  [step charset {:keys [malformed unmappable replacement] :as settings} in out last?]
  (when (= "UTF-16" (str charset))
    (rt/absent "A coder for UTF-16 with a byte order mark"))
  (if-let [[n made] (when (.hasRemaining in) (step charset in last?))]
    (let [action (when (instance? java.nio.charset.CoderResult made) (str (if (.isMalformed made) malformed unmappable)))
          output (case action "REPLACE" replacement "IGNORE" nil made)]
      (cond
        (= "REPORT" action)                 made
        (< (.remaining out) (count output)) coder-overflow
        :else                               (do (some->> output (.put out))
                                                (.position in (+ (.position in) n))
                                                (recur step charset settings in out last?))))
    coder-underflow))

(defn- code-whole [step charset settings in out]
  (let [result (run-coder step charset settings in out true)]
    (if (.isUnderflow result) (.flip out) (.throwException result))))

(defn- most-bytes-per-char [charset]
  (case (str charset)
    ("UTF-16" "GB18030") 4
    ("UTF-8" "EUC-JP")   3
    (if (rt/encodable? charset "一") 2 1)))

(defmacro ^:private defcoder [class-name & members]
  `(defclass ~class-name ~'[encoding settings]
     ~@'[(.charset [_] encoding)
         (.reset [this] this)
         (.flush [_ _out] coder-underflow)
         (.replacement [_] (:replacement @settings))
         (.replaceWith [this replacement] (vswap! settings assoc :replacement (required replacement)) this)
         (.malformedInputAction [_] (:malformed @settings))
         (.onMalformedInput [this action] (vswap! settings assoc :malformed (required action)) this)
         (.unmappableCharacterAction [_] (:unmappable @settings))
         (.onUnmappableCharacter [this action] (vswap! settings assoc :unmappable (required action)) this)]
     ~@members))

(defcoder java.nio.charset.CharsetDecoder
  (.maxCharsPerByte [_] (if (= "GB18030" (str encoding)) 2 1))
  (.isAutoDetecting [_] false)
  (.decode
    ([_ in]
     (let [bytes (buffer-ahead byte-array in (.remaining in))]
       (if (rt/malformed-length encoding bytes)
         (code-whole decoding-step encoding @settings in (java.nio.CharBuffer/allocate (count bytes)))
         (.decode encoding in))))
    ([_ in out last?] (run-coder decoding-step encoding @settings in out last?))))

(defcoder java.nio.charset.CharsetEncoder
  (.maxBytesPerChar [_] (most-bytes-per-char encoding))
  (.canEncode [_ text] (rt/encodable? encoding (str text)))
  (.encode
    ([_ in]
     (if (rt/encodable? encoding (str in))
       (.encode encoding in)
       (code-whole encoding-step encoding @settings in
                   (java.nio.ByteBuffer/allocate (* (most-bytes-per-char encoding) (.remaining in))))))
    ([_ in out last?] (run-coder encoding-step encoding @settings in out last?))))

(defn- coder-settings [replacement]
  (volatile! {:malformed   java.nio.charset.CodingErrorAction/REPORT
              :unmappable  java.nio.charset.CodingErrorAction/REPORT
              :replacement replacement}))

(defn- stream-coding
  "The entry of the charset of a coder for a stream, and whether that reports all that it cannot code."
  [coder]
  (let [unicode? (.startsWith (str (.charset coder)) "UTF")
        actions  (set (map str (cons (.malformedInputAction coder) (when-not unicode? [(.unmappableCharacterAction coder)]))))
        fresh    (if (instance? java.nio.charset.CharsetDecoder coder) (.newDecoder (.charset coder)) (.newEncoder (.charset coder)))]
    (when-not (or (= #{"REPORT"} actions) (and (= #{"REPLACE"} actions) (= (seq (.replacement fresh)) (seq (.replacement coder)))))
      (rt/absent "A stream whose coder neither reports nor replaces every error in the usual way"))
    (clojure.lang.MapEntry. (.charset coder) (= #{"REPORT"} actions))))

(defmembers java.nio.charset.Charset
  (%coding [coder] (stream-coding (required coder)))
  (availableCharsets []
    (java.util.Collections/unmodifiableSortedMap
     (doto (java.util.TreeMap. String/CASE_INSENSITIVE_ORDER) (.putAll (zipmap (map str (rt/charsets)) (rt/charsets))))))
  (.displayName ([charset] (str charset)) ([charset _locale] (str charset)))
  (.isRegistered [charset] (not (.startsWith (str charset) "x-")))
  (.canEncode [_] true)
  (.contains [charset other]
    (or (= charset other) (= "US-ASCII" (str other)) (some? (re-find #"^UTF|GB18030" (str charset)))))
  (.newDecoder [charset] (new java.nio.charset.CharsetDecoder charset (coder-settings "\ufffd")))
  (.newEncoder [charset]
    (new java.nio.charset.CharsetEncoder charset
         (coder-settings (.getBytes (if (.startsWith (str charset) "UTF-16") "\ufffd" "?") charset))))
  (.decode [charset bytes]
    (java.nio.CharBuffer/wrap (.toCharArray (String. ^bytes (remaining-bytes bytes) charset))))
  (.encode [charset text]
    (java.nio.ByteBuffer/wrap
     (.getBytes ^String (if (string? text) text (String/valueOf (drain-buffer char-array text))) charset))))
