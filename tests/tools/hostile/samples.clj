(ns hostile.samples
  "The arguments of the sweep. They are forms, so that a report can show them and each call gets its
  own mutable objects. Every name of a file among them is relative."
  (:require [clojure.zip]))

(defrecord Pair [left right])

(deftype Opaque [field])

(defprotocol Shape (area [shape]))

(defmulti describe class)

(def ^:dynamic *spare* 1)

(def numbers
  '[0 1 -1 2 3 37 64 65536 2147483647 -2147483648 4611686018427387904 Long/MAX_VALUE Long/MIN_VALUE])

(def values
  (into numbers
        '[nil true -0.5 1e300 ##NaN ##-Inf (float 1.5) (int 3) (byte -128) 1/3 99999999999999999999N 1.5M 0M
          (biginteger -5) (biginteger 0) \a (char 0xD800) "" "a" "é😀%s$1\\" "-1" "~a~{~}" "UTF-8" :k :a/b 'a 'a/b
          #"(a)?" (re-matcher #"a" "a") (doto (re-matcher #"(a)(b)?" "éa") .find)
          [] [1 2 3] [[1 2] [3]] (subvec [1 2 3] 1) (vec (range 40)) (vector-of :int 1) () (list 1 "a")
          (map inc [1 2]) (range 3) (seq "aé") (seq [1 2]) (rseq [1 2]) (eduction (map inc) [1])
          {} {:k 1} (zipmap (range 9) (range 9)) #{1} #{{:k 1}} (sorted-map 1 2) (sorted-set 1 2) (first {1 2})
          clojure.lang.PersistentQueue/EMPTY (transient [1]) (transient {}) (doto (transient #{}) persistent!)
          (chunk-buffer 1) (chunk-first (seq [1 2])) (long-array 2) (object-array 2) (byte-array [97 -1])
          (char-array "a😀") (double-array 0) (into-array ["a"]) (make-array Long/TYPE 1 1)
          (atom 1) (volatile! 1) (delay 1) (reduced 1) (ref 1) (agent 1) (promise) vector + (map inc)
          String Long/TYPE (Object.) (ex-info "a" {}) (hostile.samples/->Pair 1 2) (hostile.samples/->Opaque 1)
          hostile.samples/Shape hostile.samples/describe #'hostile.samples/*spare* (create-ns 'spare)
          (clojure.zip/vector-zip [1 [2]]) (java.util.ArrayList. [1 2]) (java.util.HashMap. {1 2})
          (java.util.Date. Long/MIN_VALUE) (java.io.StringWriter.) (java.io.PushbackReader. (java.io.StringReader. "é 1"))]))

(def host-objects
  "With `values`, an instance of each class that has members."
  '[(StringBuilder. "a😀") (short 1) (java.util.UUID. 1 2) (java.util.Date. 0) (java.util.Random. 1)
    (java.math.MathContext. 2) java.math.RoundingMode/UP java.util.Locale/ROOT (StackTraceElement. "a" "b" "c" 1)
    (java.util.LinkedList. [1 2]) (java.util.ArrayDeque. [1]) (java.util.Stack.) (java.util.PriorityQueue. [2 1])
    (java.util.IdentityHashMap.) (java.util.WeakHashMap.) (java.util.LinkedHashSet. [1])
    (java.util.HashSet. [1]) (java.util.LinkedHashMap.) (java.util.TreeMap. {1 2}) (java.util.TreeSet. [1 2])
    (.subList (java.util.ArrayList. [1 2]) 1 2) (.keySet (java.util.HashMap. {1 2})) (.iterator [1])
    (.listIterator (java.util.ArrayList. [1])) (java.util.Collections/unmodifiableList [1]) (java.util.Optional/of 1)
    (java.util.StringTokenizer. "a é") (.stream [1 2]) (java.nio.ByteBuffer/allocate 9) (java.util.HexFormat/of)
    (java.util.Base64/getEncoder) (java.util.Base64/getDecoder) (java.security.MessageDigest/getInstance "MD5")
    (java.security.SecureRandom.) (java.util.concurrent.ThreadLocalRandom/current)
    java.nio.charset.StandardCharsets/UTF_16 (java.io.File. "a") (java.net.URI. "s://u@h:1/a?b#c") (java.net.URL. "file:a")
    (java.io.BufferedReader. (java.io.StringReader. "😀\na")) (java.io.LineNumberReader. (java.io.StringReader. "a"))
    (clojure.lang.LineNumberingPushbackReader. (java.io.StringReader. "a"))
    (java.io.ByteArrayInputStream. (byte-array 2)) (java.io.PushbackInputStream. (java.io.ByteArrayInputStream. (byte-array 2)))
    (java.io.ByteArrayOutputStream.) (java.io.PrintStream. (java.io.ByteArrayOutputStream.))
    (java.io.PrintWriter. (java.io.StringWriter.)) (java.io.BufferedWriter. (java.io.StringWriter.))
    (Thread.) (ThreadLocal.) (doto (future 1) deref) java.util.concurrent.TimeUnit/DAYS
    (doto (java.util.concurrent.Executors/newFixedThreadPool 1) .shutdown)
    (java.util.concurrent.atomic.AtomicLong. Long/MAX_VALUE) (java.util.concurrent.atomic.AtomicInteger. 1)
    (java.util.concurrent.atomic.AtomicBoolean.) (java.util.concurrent.atomic.AtomicReference.)
    (java.util.concurrent.ConcurrentHashMap. {1 2}) (java.util.concurrent.ConcurrentLinkedQueue.)
    (java.util.concurrent.LinkedBlockingQueue. [1]) (java.util.concurrent.ArrayBlockingQueue. 1)
    (java.util.concurrent.CountDownLatch. 0) (java.util.concurrent.Semaphore. 1) (java.util.concurrent.CyclicBarrier. 1)
    (java.util.concurrent.locks.ReentrantLock.)
    java.time.Instant/EPOCH (java.time.LocalDate/of 9999 12 30) (java.time.LocalTime/of 23 59)
    (java.time.LocalDateTime/of 2000 2 29 0 0) (java.time.OffsetDateTime/parse "2000-01-01T00:00+18:00")
    (java.time.ZonedDateTime/parse "2000-01-01T00:00Z") (java.time.Duration/ofSeconds Long/MAX_VALUE)
    (java.time.Duration/ofMillis -1) (java.time.Period/of 2147483647 1 -1) java.time.ZoneOffset/UTC
    (java.time.ZoneId/of "UTC") (java.util.TimeZone/getTimeZone "UTC") java.time.Month/MAY java.time.DayOfWeek/MONDAY
    java.time.temporal.ChronoUnit/DAYS java.time.temporal.ChronoUnit/NANOS java.time.temporal.ChronoUnit/YEARS
    java.time.format.DateTimeFormatter/ISO_INSTANT (java.text.SimpleDateFormat. "yyyy")
    (clojure.lang.Box. 1) (clojure.lang.LispReader$StringReader.) (StringBuffer. "é") (.toPath (java.io.File. "a"))
    (java.util.Properties.) (java.util.GregorianCalendar.) (java.sql.Timestamp. -1) (java.sql.Date. 0)
    (java.lang.ref.WeakReference. 1) (java.lang.ref.ReferenceQueue.) (java.util.Collections/enumeration [1])
    (.getContextClassLoader (Thread/currentThread)) (first (.getConstructors hostile.samples.Opaque))
    (java.util.zip.GZIPOutputStream. (java.io.ByteArrayOutputStream.))
    (tagged-literal 'a 1) (reader-conditional '(:a 1) false)])

(def code
  "The arguments of macros and special forms."
  (mapv #(list 'quote %)
        '[nil 1 -1 1.5 "a" :k :as :keys :let :when :default :>> a b & a/b .a a. String Object Object/new String/.length long/1
          ^long a ^String a ^{:tag 1} a ^:dynamic a ^:const a ^:unsynchronized-mutable a hostile.samples/Shape
          [] [a] [a 1] [a a] [a 1 a] [&] [& a] [a & b c] [[a] 1] [^double a] ^long [a] [a [1] :let] [{:keys [a] :or 1} 1] [1 1]
          [(a [])] [a b c d e f g h i j k l m n o p q r s t u v] {} {a 1} {:pre 1} #{a} () (a) (1) ([]) ([a] a) ([& a] (recur))
          (a [a]) (area [a] a) (toString [a] (recur)) (recur) (recur 1) (catch) (catch Exception a) (finally) (. a) (.-a a)
          (set! a 1) (throw nil) (fn []) (def a) (var a) (quote) (inc 1 2) (long nil)]))
