;; Duration and Period. A duration is worked on as a number of nanoseconds, which may be a big one.

(defn- duration-text [seconds nano]
  (let [total     (+' (*' seconds (nanos-per :second)) nano)
        hours     (quot total (nanos-per :hour))
        minutes   (rem (quot total (nanos-per :minute)) 60)
        remainder (long (rem total (nanos-per :minute)))
        fraction  (without-end-zeros (rt/zero-padded (rem (abs remainder) (nanos-per :second)) 9))]
    (str "PT" (when-not (zero? hours) (str hours "H")) (when-not (zero? minutes) (str minutes "M"))
         (when (or (zero? total) (not (zero? remainder)))
           (str (when (neg? remainder) "-") (quot (abs remainder) (nanos-per :second))
                (when (seq fraction) ".") fraction "S")))))

(defrepresentation java.time.Duration [^long seconds ^long nano]
  (.toString [_] (duration-text seconds nano))
  (.hashCode [_] (+ (folded-hash seconds) (* 51 nano)))
  (.equals [_ other] (and (instance? Duration other) (== seconds (.-seconds other)) (== nano (.-nano other))))
  (.compareTo [_ other]
    (if (== seconds (.-seconds (demand Duration other))) (- nano (.-nano other)) (compare seconds (.-seconds other)))))

(defn- duration-nanos [d] (+' (*' (.-seconds (demand Duration d)) (nanos-per :second)) (.-nano d)))

(defn- duration-of-nanos [total]
  (let [nano (mod total (nanos-per :second))]
    (new Duration (exact-long (quot (-' total nano) (nanos-per :second))) (long nano))))

(defn- exact-unit-nanos [unit]
  (cond
    (= :days (unit-key unit))   (nanos-per :day)
    (.isDurationEstimated unit) (refuse-temporal "Unit must not have an estimated duration")
    :else                       (or (unit-nanos (unit-key unit)) (duration-nanos (.getDuration unit)))))

(defn- duration-plus [d amount length] (duration-of-nanos (+' (duration-nanos d) (*' (long amount) length))))

(defn- truncating-nanos
  "The length of a unit to which a time may be cut."
  [unit]
  (let [length (duration-nanos (.getDuration unit))]
    (cond
      (> length (nanos-per :day))          (refuse-temporal "Unit is too large to be used for truncation")
      (pos? (rem (nanos-per :day) length)) (refuse-temporal "Unit must divide into a standard day without remainder")
      :else                                length)))

(def ^:private duration-syntax
  #"(?i)([-+]?)P(?:([-+]?\d+)D)?(T(?:([-+]?\d+)H)?(?:([-+]?\d+)M)?(?:([-+]?\d+)(?:[.,](\d{0,9}))?S)?)?")

(defn- read-duration [text]
  (let [[_ sign days t hours minutes seconds fraction]
        (re-matches duration-syntax (str (demand CharSequence text)))
        refuse #(throw (time-parse-exception (str "Text cannot be parsed to a Duration" %) text 0 nil))
        part   (fn [digits what length]
                 (let [amount (if digits (bigint digits) 0)]
                   (if (<= Long/MIN_VALUE (* amount length) Long/MAX_VALUE)
                     (* amount length)
                     (refuse (str ": " what)))))]
    (when (or (= 1 (count t)) (not (or days hours minutes seconds))) (refuse nil))
    (let [whole (+ (part days "days" 86400) (part hours "hours" 3600) (part minutes "minutes" 60)
                   (part seconds "seconds" 1))
          nanos (* (parse-long (subs (str fraction "000000000") 0 9)) (if (= \- (first seconds)) -1 1))]
      (try (duration-of-nanos (*' (+' (*' whole (nanos-per :second)) nanos) (if (= "-" sign) -1 1)))
           (catch ArithmeticException _ (refuse ": overflow"))))))

(defn- duration-between [start end]
  (if (moment? start)
    (let [end (moment-from (.-kind start) end)]
      (if (has-unit? start :seconds)
        (duration-of-nanos (nanos-between start end))
        (unsupported-unit (chrono-unit :seconds))))
    (duration-of-nanos (.until start end (chrono-unit :nanos)))))

(defn- shifted-by-parts
  "Applies (shift t amount unit) for each amount that is not zero, given with its unit's key."
  [shift t parts]
  (reduce (fn [t [amount key]] (if (zero? amount) t (shift t (long amount) (chrono-unit key))))
          (demand java.time.temporal.Temporal t) parts))

(defn- duration-parts [d] [[(.-seconds d) :seconds] [(.-nano d) :nanos]])

(def ^:private duration-unit-members
  (into {} (for [[unit length] {"Days" (nanos-per :day) "Hours" (nanos-per :hour) "Minutes" (nanos-per :minute)
                                "Seconds" (nanos-per :second) "Millis" (nanos-per :milli) "Nanos" 1}
                 member {(str "of" unit)     (fn [amount] (duration-of-nanos (*' (long amount) length)))
                         (str ".plus" unit)  (fn [d amount] (duration-plus d amount length))
                         (str ".minus" unit) (fn [d amount] (duration-plus d amount (- length)))}]
             member)))

(defmembers java.time.Duration
  :also duration-unit-members
  (-ZERO [] (new Duration 0 0))
  (of [amount unit] (duration-of-nanos (*' (long amount) (exact-unit-nanos unit))))
  (ofSeconds ([seconds] (new Duration (long seconds) 0))
             ([seconds nanos] (duration-plus (new Duration (long seconds) 0) nanos 1)))
  (from [amount]
    (duration-of-nanos (reduce +' (for [unit (.getUnits amount)] (*' (.get amount unit) (exact-unit-nanos unit))))))
  (parse [text] (read-duration text))
  (between [start end] (duration-between start end))
  (.getSeconds [d] (.-seconds d))
  (.getNano [d] (int (.-nano d)))
  (.get [d unit] (case (unit-key unit) :seconds (.-seconds d) :nanos (.-nano d) (unsupported-unit unit)))
  (.getUnits [_] (read-only-list (map chrono-unit [:seconds :nanos])))
  (.isZero [d] (zero? (duration-nanos d)))
  (.isNegative [d] (neg? (.-seconds d)))
  (.isPositive [d] (pos? (duration-nanos d)))
  (.withSeconds [d seconds] (new Duration (long seconds) (.-nano d)))
  (.withNanos [d nano] (new Duration (.-seconds d) (valid-field :nano-of-second nano)))
  (.plus ([d other] (duration-plus d 1 (duration-nanos other)))
         ([d amount unit] (duration-plus d amount (exact-unit-nanos unit))))
  (.minus ([d other] (duration-plus d -1 (duration-nanos other)))
          ([d amount unit] (duration-plus d amount (-' (exact-unit-nanos unit)))))
  (.multipliedBy [d factor] (duration-of-nanos (*' (duration-nanos d) (long factor))))
  (.dividedBy [d divisor]
    (cond
      (instance? Duration divisor) (exact-long (quot (bigint (duration-nanos d)) (duration-nanos divisor)))
      (zero? (long divisor))       (throw (ArithmeticException. "Cannot divide by zero"))
      :else                        (duration-of-nanos (quot (bigint (duration-nanos d)) (long divisor)))))
  (.negated [d] (duration-of-nanos (-' (duration-nanos d))))
  (.abs [d] (if (neg? (.-seconds d)) (.negated d) d))
  (.truncatedTo [d unit] (duration-of-nanos (-' (duration-nanos d) (rem (duration-nanos d) (truncating-nanos unit)))))
  (.addTo [d t] (shifted-by-parts #(.plus %1 %2 %3) t (duration-parts d)))
  (.subtractFrom [d t] (shifted-by-parts #(.minus %1 %2 %3) t (duration-parts d)))
  (.toDays [d] (quot (.-seconds d) 86400))
  (.toHours [d] (quot (.-seconds d) 3600))
  (.toMinutes [d] (quot (.-seconds d) 60))
  (.toSeconds [d] (.-seconds d))
  (.toMillis [d] (exact-long (quot (duration-nanos d) (nanos-per :milli))))
  (.toNanos [d] (exact-long (duration-nanos d)))
  (.toDaysPart [d] (.toDays d))
  (.toHoursPart [d] (int (rem (.toHours d) 24)))
  (.toMinutesPart [d] (int (rem (.toMinutes d) 60)))
  (.toSecondsPart [d] (int (rem (.-seconds d) 60)))
  (.toMillisPart [d] (int (quot (.-nano d) (nanos-per :milli))))
  (.toNanosPart [d] (int (.-nano d))))

(defmembers java.time.temporal.ChronoUnit
  :also (time-enum-members chrono-units)
  (.getDuration [this]
    (let [key (.-key this) month 2629746]
      (cond
        (unit-nanos key)  (duration-of-nanos (unit-nanos key))
        (unit-days key)   (new Duration (* 86400 (unit-days key)) 0)
        (unit-months key) (new Duration (* month (unit-months key)) 0)
        (= :eras key)     (new Duration (* month 12 1000000000) 0)
        :else             (new Duration Long/MAX_VALUE 999999999))))
  (.isTimeBased [this] (contains? unit-nanos (.-key this)))
  (.isDurationEstimated [this] (not (.isTimeBased this)))
  (.isDateBased [this] (not (or (.isTimeBased this) (= :forever (.-key this)))))
  (.isSupportedBy [this t] (.isSupported t this))
  (.addTo [this t amount] (.plus t amount this))
  (.between [this start end] (.until start end this)))

(defmembers java.time.temporal.TemporalUnit
  (.isSupportedBy [this t]
    (case (when (moment? t) (.-kind t))
      :time               (.isTimeBased this)
      :date               (.isDateBased this)
      (:date-time :zoned) true
      (boolean (some #(try (.plus t % this) (catch RuntimeException _ nil)) [1 -1])))))

;;; Period

(defrepresentation java.time.Period [^long years ^long months ^long days]
  (.hashCode [_] (+ years (Integer/rotateLeft (int months) 8) (Integer/rotateLeft (int days) 16)))
  (.equals [_ other]
    (and (instance? Period other) (= [years months days] [(.-years other) (.-months other) (.-days other)])))
  (.toString [_]
    (if (= 0 years months days)
      "P0D"
      (apply str "P" (for [[amount unit] [[years "Y"] [months "M"] [days "D"]] :when (not (zero? amount))]
                       (str amount unit))))))

(defn- period-of [years months days] (new Period (exact-int years) (exact-int months) (exact-int days)))

(defn- period-months [p] (+ (* 12 (.-years p)) (.-months p)))

(defn- period-from [amount]
  (if (instance? Period amount)
    amount
    (let [parts (into {} (for [unit (.getUnits amount)]
                           (if (#{:years :months :days} (unit-key unit))
                             [(unit-key unit) (.get amount unit)]
                             (refuse-time "Unit must be Years, Months or Days, but was " unit))))]
      (period-of (:years parts 0) (:months parts 0) (:days parts 0)))))

(defn- period-plus [p sign years months days]
  (period-of (+ (.-years p) (* sign (long years))) (+ (.-months p) (* sign (long months)))
             (+ (.-days p) (* sign (long days)))))

(defn- period-between [start end]
  (let [months (whole-months start end)
        days   (- (day-in-month end) (day-in-month start))]
    (period-of (quot months 12) (rem months 12)
               (cond
                 (and (< start end) (neg? days)) (- end (months-later start months))
                 (and (> start end) (pos? days)) (- days (days-in-month (year-of-day end) (month-of-day end)))
                 :else                           days))))

(defn- read-period [text]
  (let [[_ sign & parts] (re-matches #"(?i)([-+]?)P(?:([-+]?\d+)Y)?(?:([-+]?\d+)M)?(?:([-+]?\d+)W)?(?:([-+]?\d+)D)?"
                                     (str (demand CharSequence text)))
        refuse #(throw (time-parse-exception "Text cannot be parsed to a Period" text 0 %))
        number #(try (* (if (= "-" sign) -1 1) (Integer/parseInt (or % "0")))
                     (catch NumberFormatException cause (refuse cause)))]
    (when (not-any? some? parts) (refuse nil))
    (let [[years months weeks days] (map number parts)]
      (period-of years months (+ days (* 7 weeks))))))

(defn- period-parts [p]
  [(if (zero? (.-months p)) [(.-years p) :years] [(period-months p) :months]) [(.-days p) :days]])

(defmembers java.time.Period
  (-ZERO [] (period-of 0 0 0))
  (of [years months days] (period-of years months days))
  (ofYears [years] (period-of years 0 0))
  (ofMonths [months] (period-of 0 months 0))
  (ofWeeks [weeks] (period-of 0 0 (* 7 (int weeks))))
  (ofDays [days] (period-of 0 0 days))
  (from [amount] (period-from amount))
  (parse [text] (read-period text))
  (between [start end] (period-between (.-day (of-kind :date start)) (.-day (of-kind :date end))))
  (.getYears [p] (int (.-years p)))
  (.getMonths [p] (int (.-months p)))
  (.getDays [p] (int (.-days p)))
  (.get [p unit]
    (case (unit-key unit) :years (.-years p) :months (.-months p) :days (.-days p) (unsupported-unit unit)))
  (.getUnits [_] (read-only-list (map chrono-unit [:years :months :days])))
  (.getChronology [_] iso-chronology)
  (.isZero [p] (= 0 (.-years p) (.-months p) (.-days p)))
  (.isNegative [p] (neg? (min (.-years p) (.-months p) (.-days p))))
  (.withYears [p years] (period-of years (.-months p) (.-days p)))
  (.withMonths [p months] (period-of (.-years p) months (.-days p)))
  (.withDays [p days] (period-of (.-years p) (.-months p) days))
  (.plus [p amount] (let [q (period-from amount)] (period-plus p 1 (.-years q) (.-months q) (.-days q))))
  (.minus [p amount] (let [q (period-from amount)] (period-plus p -1 (.-years q) (.-months q) (.-days q))))
  (.plusYears [p years] (period-plus p 1 years 0 0))
  (.plusMonths [p months] (period-plus p 1 0 months 0))
  (.plusDays [p days] (period-plus p 1 0 0 days))
  (.minusYears [p years] (period-plus p -1 years 0 0))
  (.minusMonths [p months] (period-plus p -1 0 months 0))
  (.minusDays [p days] (period-plus p -1 0 0 days))
  (.multipliedBy [p factor] (period-plus (period-of 0 0 0) (int factor) (.-years p) (.-months p) (.-days p)))
  (.negated [p] (.multipliedBy p -1))
  (.normalized [p] (period-of (quot (period-months p) 12) (rem (period-months p) 12) (.-days p)))
  (.toTotalMonths [p] (period-months p))
  (.addTo [p t] (shifted-by-parts #(.plus %1 %2 %3) t (period-parts p)))
  (.subtractFrom [p t] (shifted-by-parts #(.minus %1 %2 %3) t (period-parts p))))

(defmembers java.time.chrono.ChronoPeriod
  (between [start end] (.until start end)))
