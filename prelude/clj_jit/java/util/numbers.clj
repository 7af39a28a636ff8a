;; The cold members of the classes of numbers, and the streams of a Random.

(defn- numeric-property [decode property otherwise]
  (or (try (some-> property System/getProperty decode) (catch NumberFormatException _ nil))
      otherwise))

(defmembers java.lang.Integer
  (getInteger
    ([property] (numeric-property Integer/decode property nil))
    ([property otherwise] (numeric-property Integer/decode property (some-> otherwise int))))
  (parseInt [text start end radix] (Integer/parseInt (text-between text start end) radix))
  (parseUnsignedInt [text start end radix] (Integer/parseUnsignedInt (text-between text start end) radix)))

(defmembers java.lang.Long
  (getLong
    ([property] (numeric-property Long/decode property nil))
    ([property otherwise] (numeric-property Long/decode property (some-> otherwise long))))
  (parseLong [text start end radix] (Long/parseLong (text-between text start end) radix))
  (parseUnsignedLong [text start end radix] (Long/parseUnsignedLong (text-between text start end) radix)))

(defn- array-part [array start n]
  (java.util.Objects/checkFromIndexSize start n (alength array))
  (java.util.Arrays/copyOfRange array start (+ start n)))

(defn- random-prime [bits random]
  (when (< bits 2)
    (throw (ArithmeticException. "bitLength < 2")))
  (let [word      #(Integer/toUnsignedLong (.nextInt random))
        top       (.shiftLeft BigInteger/ONE (dec bits))
        candidate #(let [drawn (reduce (fn [n word] (+' (*' n 0x100000000) word))
                                       0 (repeatedly (Math/ceilDiv (long bits) 32) word))]
                     (cond-> (.or (.mod (biginteger drawn) top) top) (< 2 bits) (.setBit 0)))]
    (first (filter #(.isProbablePrime ^BigInteger % 100) (repeatedly candidate)))))

(defmembers java.math.BigInteger
  (new
    ([a b c]
     (cond
       (number? a)             (random-prime a c)
       (zero? (alength a))     (BigInteger. a)
       (seq (array-part a b c)) (BigInteger. (array-part a b c))
       :else                   BigInteger/ZERO))
    ([sign bytes start n] (BigInteger. sign (array-part bytes start n))))
  (probablePrime [bits random] (random-prime bits random))
  (.parallelMultiply [n other] (.multiply n other))
  (.sqrtAndRemainder [^BigInteger n]
    (let [root (.sqrt n)]
      (into-array BigInteger [root (.subtract n (.multiply root root))]))))

(defn- engineering-text
  "Like the ordinary text of x, but any exponent is a multiple of three."
  [^BigDecimal x]
  (let [exponent (- (.precision x) (.scale x) 1)
        exponent (- exponent (mod exponent (if (zero? x) -3 3)))]
    (if (.contains (str x) "E")
      (str (.toPlainString (.scaleByPowerOfTen x (- exponent))) (when-not (zero? exponent) (format "E%+d" exponent)))
      (str x))))

(defn- whole-quotient-and-rest [^BigDecimal x divisor context]
  (let [whole (.divideToIntegralValue x divisor context)]
    [whole (.subtract x (.multiply whole divisor))]))

(defmembers java.math.BigDecimal
  (new
    ([a b c] (if (number? a) (.round (BigDecimal. a b) c) (BigDecimal. (String/valueOf a b c))))
    ([chars start n context] (BigDecimal. (String/valueOf chars start n) context)))
  (.plus ([x] x) ([x context] (.round x context)))
  (.abs [x context] (.round (.abs x) context))
  (.negate [x context] (.round (.negate x) context))
  (.remainder [x divisor context] (second (whole-quotient-and-rest x divisor context)))
  (.divideAndRemainder [x divisor context] (into-array BigDecimal (whole-quotient-and-rest x divisor context)))
  (.toEngineeringString [x] (engineering-text x)))

(defmembers java.math.RoundingMode
  (values [] (into-array java.math.RoundingMode (map java.math.RoundingMode/valueOf (range 8))))
  (.name [mode] (str mode))
  (.compareTo [mode other] (int (- (.ordinal mode) (.ordinal other)))))

(defn- drawn-stream
  "A stream of n results of draw, or an endless one. bounds are nothing, or an origin and a bound for draw."
  [kind draw random n & bounds]
  (when (some-> n neg?)
    (throw (IllegalArgumentException. "size must be non-negative")))
  (when-not (or (nil? bounds) (apply < bounds))
    (throw (IllegalArgumentException. "bound must be greater than origin")))
  (rt/new-stream kind {:source (if n (repeat n bounds) (repeat bounds)) :steps (map #(apply draw random %))} nil))

(defn- stream-of-draws
  "The member that gives a stream of this kind, of what the method with this key draws."
  [kind key]
  (let [stream (partial drawn-stream kind (rt/member nil key nil))]
    (fn
      ([random] (stream random nil))
      ([random n] (stream random n))
      ([random origin bound] (stream random nil origin bound))
      ([random n origin bound] (stream random n origin bound)))))

(def ^:private random-streams
  {".ints"         (stream-of-draws java.util.stream.IntStream ".nextInt")
   ".longs"        (stream-of-draws java.util.stream.LongStream ".nextLong")
   ".doubles"      (stream-of-draws java.util.stream.DoubleStream ".nextDouble")
   ".isDeprecated" (fn [_] false)})

(defmembers java.util.Random :also random-streams)
