;; The summary statistics of ints, longs and doubles.

(def ^:private empty-sum
  "A sum of doubles: the compensated total, its error, and the plain total, which alone survives an infinity."
  [0.0 0.0 0.0])

(defn- add-to-sum [[total error plain] x]
  (let [x       (double x)
        step    (- x error)
        further (+ total step)]
    [further (- (- further total) step) (+ plain x)]))

(defn- value-of-sum [[total error plain]]
  (let [value (- total error)]
    (if (and (NaN? value) (infinite? plain)) plain value)))

(defn- add-wrapping [^long x ^long y]
  (unchecked-add x y))

(defn- note-statistics [state add n sum low high]
  {:n (+ (:n state) n) :sum (add (:sum state) sum) :low (min (:low state) low) :high (max (:high state) high)})

(defmacro ^:private defstatistics
  "Defines a class of statistics of numbers that go through cast, and lie from least to most. Its sum starts as zero,
  grows by add and is read by total. conversion formats one number."
  [class-name cast least most zero add total conversion]
  `(defclass ~class-name [~'state]
     (~'new ([] (new ~class-name (volatile! {:n 0 :sum ~zero :low ~most :high ~least})))
            ([n# low# high# sum#]
             (cond
               (neg? n#)                      (refuse-argument "Negative count value")
               (and (pos? n#) (> low# high#)) (refuse-argument "Minimum greater than maximum"))
             (let [statistics# (new ~class-name (volatile! {:n 0 :sum ~zero :low ~most :high ~least}))]
               (when (pos? n#) (vswap! (.-state statistics#) note-statistics ~add n# sum# (~cast low#) (~cast high#)))
               statistics#)))
     (~'.accept [~'_ x#] (vswap! ~'state note-statistics ~add 1 (~cast x#) (~cast x#) (~cast x#)))
     (~'.combine [~'_ other#]
      (vswap! ~'state note-statistics ~add (.getCount other#) (.getSum other#) (.getMin other#) (.getMax other#)))
     (~'.getCount [~'_] (:n @~'state))
     (~'.getSum [~'_] (~total (:sum @~'state)))
     (~'.getMin [~'_] (:low @~'state))
     (~'.getMax [~'_] (:high @~'state))
     (~'.getAverage [this#] (if (zero? (.getCount this#)) 0.0 (/ (double (.getSum this#)) (.getCount this#))))
     (~'.toString [this#]
      (format ~(str (subs (name class-name) (count "java.util."))
                    "{count=%d, sum=" conversion ", min=" conversion ", average=%f, max=" conversion "}")
              (.getCount this#) (.getSum this#) (.getMin this#) (.getAverage this#) (.getMax this#)))))

(defstatistics java.util.IntSummaryStatistics int Integer/MIN_VALUE Integer/MAX_VALUE 0 add-wrapping identity "%d")
(defstatistics java.util.LongSummaryStatistics long Long/MIN_VALUE Long/MAX_VALUE 0 add-wrapping identity "%d")
(defstatistics java.util.DoubleSummaryStatistics double ##-Inf ##Inf empty-sum add-to-sum value-of-sum "%f")
