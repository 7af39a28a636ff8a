;; The members of the atomics that follow from those in Rust, the atomic arrays, and the adders.

(defn- exchange
  "Sets cell to value if it has expected, and returns what it had. same? compares as it does."
  [cell same? expected value]
  (let [old (.get cell)]
    (if (and (same? old expected) (not (.compareAndSet cell expected value)))
      (recur cell same? expected value)
      old)))

(defn- accumulate
  "Replaces the value of cell by (step value), and returns the old one."
  [cell step]
  (let [old (.get cell)]
    (if (.compareAndSet cell old (step old)) old (recur cell step))))

(defmacro ^:private defatomic
  "Gives an atomic class the accesses with a weaker order, for which the strongest will do, and further members."
  [class-name same? & members]
  `(defmembers ~class-name
     ~@(for [key '[.getPlain .getOpaque .getAcquire]] (list key '[this] '(.get this)))
     ~@(for [key '[.lazySet .setPlain .setOpaque .setRelease]] (list key '[this value] '(.set this value)))
     ~@(for [order ["" "Plain" "Volatile" "Acquire" "Release"]]
         (list (symbol (str ".weakCompareAndSet" order)) '[this expected value] '(.compareAndSet this expected value)))
     ~@(for [order ["" "Acquire" "Release"]]
         (list (symbol (str ".compareAndExchange" order)) '[this expected value] (list 'exchange 'this same? 'expected 'value)))
     ~@members))

(defatomic java.util.concurrent.atomic.AtomicBoolean =)

(defatomic java.util.concurrent.atomic.AtomicReference identical?
  (.getAndAccumulate [this x f] (accumulate this #(.apply ^java.util.function.BinaryOperator f % x))))

(defatomic java.util.concurrent.atomic.AtomicLong ==
  (.getAndAccumulate [this x f] (accumulate this #(.applyAsLong ^java.util.function.LongBinaryOperator f % x))))

(defatomic java.util.concurrent.atomic.AtomicInteger ==
  (.getAndAccumulate [this x f] (accumulate this #(.applyAsInt ^java.util.function.IntBinaryOperator f % x))))

(defmacro ^:private deftagged
  "Defines a reference whose atom holds it with a tag, which has these methods to read it and to change it."
  [class-name cast read-tag attempt-tag]
  `(defclass ~class-name [~'pair]
     (~'new [~'x ~'tag] (new ~class-name (atom [~'x (~cast ~'tag)])))
     (.getReference [~'_] (first (deref ~'pair)))
     (~read-tag [~'_] (second (deref ~'pair)))
     (.get [~'_ ~'holder] (let [[x# tag#] (deref ~'pair)] (aset ~'holder 0 tag#) x#))
     (.set [~'_ ~'x ~'tag] (reset! ~'pair [~'x (~cast ~'tag)]))
     (~attempt-tag ~'[this x tag] ~'(.compareAndSet this x x (second @pair) tag))
     (.weakCompareAndSet ~'[this x y old tag] ~'(.compareAndSet this x y old tag))
     (.compareAndSet [~'_ ~'x ~'y ~'old ~'tag]
       (let [[held# held-tag# :as seen#] (deref ~'pair)]
         (and (identical? held# ~'x) (= held-tag# ~'old) (compare-and-set! ~'pair seen# [~'y (~cast ~'tag)]))))))

(deftagged java.util.concurrent.atomic.AtomicMarkableReference boolean .isMarked .attemptMark)

(deftagged java.util.concurrent.atomic.AtomicStampedReference boxed-int .getStamp .attemptStamp)

(defn- cell-at [cells index]
  (if (< -1 index (count cells))
    (nth cells index)
    (throw (ArrayIndexOutOfBoundsException. (str "Index " index " out of bounds for length " (count cells))))))

(defmacro ^:private defatomic-array
  "Defines an array as a vector of atomics of cell-class, whose methods it has with an index first."
  [class-name cell-class zero]
  `(defclass ~class-name [~'cells ~'size]
     (~'new [~'source]
       (let [~'cells (mapv (fn [~'x] (new ~cell-class ~'x)) (if (number? ~'source) (repeat ~'source ~zero) ~'source))]
         (new ~class-name ~'cells (count ~'cells))))
     ~@(for [[key _ _ parameters] (rt/declared-members (resolve class-name))
             :when (and (.startsWith key ".") (seq parameters))
             :let [args (take (dec (count parameters)) '[x y])]]
         `(~(symbol key) [~'_ ~'index ~@args] (~(symbol key) (cell-at ~'cells ~'index) ~@args)))
     ~'(.length [_] size)
     ~'(.toString [_] (str "[" (apply str (interpose ", " cells)) "]"))))

(defatomic-array java.util.concurrent.atomic.AtomicReferenceArray java.util.concurrent.atomic.AtomicReference nil)

(defatomic-array java.util.concurrent.atomic.AtomicLongArray java.util.concurrent.atomic.AtomicLong 0)

(defatomic-array java.util.concurrent.atomic.AtomicIntegerArray java.util.concurrent.atomic.AtomicInteger 0)

(defmacro ^:private deftally
  "Defines a number whose atom, total, goes back to zero at a reset."
  [class-name fields & members]
  `(defclass ~class-name [~'total ~'zero ~@fields]
     ~@'[(.reset [_] (reset! total zero))
         (.longValue [_] (unchecked-long @total))
         (.intValue [_] (unchecked-int @total))
         (.shortValue [_] (unchecked-short @total))
         (.byteValue [_] (unchecked-byte @total))
         (.floatValue [_] (unchecked-float @total))
         (.doubleValue [_] (double @total))
         (.toString [_] (str @total))]
     ~@members))

(deftally java.util.concurrent.atomic.DoubleAdder []
  (new [] (new java.util.concurrent.atomic.DoubleAdder (atom 0.0) 0.0))
  (.add [_ n] (swap! total + (double n)))
  (.sum [_] @total)
  (.sumThenReset [_] (first (reset-vals! total zero))))

(deftally java.util.concurrent.atomic.DoubleAccumulator [f]
  (new [f zero] (new java.util.concurrent.atomic.DoubleAccumulator (atom (double zero)) (double zero) f))
  (.accumulate [_ n] (swap! total #(double ((lambda-for "applyAsDouble" f) % (double n)))))
  (.get [_] @total)
  (.getThenReset [_] (first (reset-vals! total zero))))

(deftally java.util.concurrent.atomic.LongAccumulator [f]
  (new [f zero] (new java.util.concurrent.atomic.LongAccumulator (atom zero) zero f))
  (.accumulate [_ n] (swap! total #(.applyAsLong ^java.util.function.LongBinaryOperator f % n)))
  (.get [_] @total)
  (.getThenReset [_] (first (reset-vals! total zero))))
