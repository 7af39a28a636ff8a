;; The dates and times of java.time are all moments: a kind, a day since 1970 and a nanosecond of that day, on the
;; wall clock of an offset and a zone if the kind has them. So each operation is written once. An Instant is in UTC. A
;; Year or a YearMonth is its first day, and a MonthDay is its day in 2000, a leap year.

(declare ^:private moment-text ^:private moment-hash ^:private moment-order)

(defmacro ^:private defmoments [& kinds+classes]
  (let [pairs (partition 2 kinds+classes)]
    `(do ~@(for [[_ class-name] pairs]
             `(defrepresentation ~class-name ~'[kind ^long day ^long nano offset zone]
                ~@'[(.toString [this] (moment-text this))
                    (.hashCode [this] (moment-hash this))
                    (.compareTo [this other] (moment-order this (demand (class this) other)))
                    (.equals [this other]
                      (and (identical? (class this) (class other)) (== day (.-day other)) (== nano (.-nano other))
                           (= offset (.-offset other)) (= zone (.-zone other))))]))
         (defn- ~'moment? [~'x] (or ~@(for [[_ class-name] pairs] `(instance? ~class-name ~'x))))
         (def ~(with-meta 'moment-classes {:private true}) ~(into {} (map vec pairs)))
         (defn- ~'unchecked-moment ~'[kind day nano offset zone]
           (case ~'kind
             ~@(mapcat (fn [[kind class-name]] [kind `(new ~class-name ~@'[kind day nano offset zone])]) pairs))))))

(defmoments
  :date             java.time.LocalDate
  :instant          java.time.Instant
  :date-time        java.time.LocalDateTime
  :zoned            java.time.ZonedDateTime
  :time             java.time.LocalTime
  :offset-date-time java.time.OffsetDateTime
  :offset-time      java.time.OffsetTime
  :year             java.time.Year
  :year-month       java.time.YearMonth
  :month-day        java.time.MonthDay)

(def ^:private kind-facts
  "The fields and the units that each kind supports, and the least of those units."
  (let [units       #(set (map unit-key (subvec chrono-units %1 %2)))
        all-fields  (set (keys field-facts))
        year-fields #{:year :year-of-era :era}]
    (update-vals
     {:date             [date-field-keys (units 7 15) :days]
      :instant          [#{:instant-seconds :nano-of-second :micro-of-second :milli-of-second} (units 0 8) :nanos]
      :date-time        [(into date-field-keys clock-field-keys) (units 0 15) :nanos]
      :zoned            [all-fields (units 0 15) :nanos]
      :time             [clock-field-keys (units 0 7) :nanos]
      :offset-date-time [all-fields (units 0 15) :nanos]
      :offset-time      [(conj clock-field-keys :offset-seconds) (units 0 7) :nanos]
      :year             [year-fields (units 10 15) :years]
      :year-month       [(conj year-fields :month-of-year :proleptic-month) (units 9 15) :months]
      :month-day        [#{:month-of-year :day-of-month} #{} nil]}
     #(zipmap [:fields :units :precision] %))))

(defn- moment
  "The moment of a kind, which keeps only the parts that it has."
  ([kind day nano] (moment kind day nano nil nil))
  ([kind day nano offset zone]
   (case kind
     :instant          (if (<= -365243219528 day 365241780837)
                         (unchecked-moment kind day nano nil nil)
                         (refuse-time "Instant exceeds minimum or maximum instant"))
     :time             (unchecked-moment kind 0 nano nil nil)
     :offset-time      (unchecked-moment kind 0 nano (demand ZoneOffset offset) nil)
     :date             (unchecked-moment kind (valid-field :epoch-day day) 0 nil nil)
     :date-time        (unchecked-moment kind (valid-field :epoch-day day) nano nil nil)
     :offset-date-time (unchecked-moment kind (valid-field :epoch-day day) nano (demand ZoneOffset offset) nil)
     :zoned            (unchecked-moment kind (valid-field :epoch-day day) nano offset zone)
     :year             (unchecked-moment kind (rt/gregorian-day (year-of-day day) 1 1) 0 nil nil)
     :year-month       (unchecked-moment kind (inc (- day (day-in-month day))) 0 nil nil)
     :month-day        (unchecked-moment kind
                                         (rt/gregorian-day 2000 (month-of-day day) (day-in-month day)) 0 nil nil))))

(defn- as-kind [kind t] (moment kind (.-day t) (.-nano t) (.-offset t) (.-zone t)))

(defn- of-kind [kind x] (demand (moment-classes kind) x))

(defn- local-second ^long [t] (+ (* 86400 (long (.-day t))) (quot (long (.-nano t)) (nanos-per :second))))

(defn- epoch-second ^long [t] (- (local-second t) (if-let [offset (.-offset t)] (long (.-seconds offset)) 0)))

(defn- nano-of-second ^long [t] (rem (long (.-nano t)) (nanos-per :second)))

(defn- moment-at
  "The moment of a kind that the clocks of a zone show at a second since 1970 and a nanosecond of that second."
  [kind second nano zone]
  (let [offset (zone-offset-at zone second)
        local  (+ (long second) (long (.-seconds offset)))]
    (moment kind (div-down local 86400) (+ (* (Math/floorMod local 86400) (nanos-per :second)) nano) offset zone)))

(defn- instant-at [second nanos]
  (moment-at :instant (+ (long second) (div-down nanos (nanos-per :second)))
             (mod nanos (nanos-per :second)) utc-offset))

(defn- instant-of-millis [millis] (instant-at (div-down millis 1000) (* (mod millis 1000) (nanos-per :milli))))

(defn- epoch-milli [t] (exact-long (+' (*' 1000 (epoch-second t)) (quot (nano-of-second t) (nanos-per :milli)))))

(defn- same-instant [kind t zone] (moment-at kind (epoch-second t) (nano-of-second t) zone))

(defn- zoned-from-local
  "A time in a gap moves later by the gap's length. One in an overlap has the preferred offset if it can, or else the
  earlier one."
  [day nano zone preferred]
  (if (instance? ZoneOffset zone)
    (moment :zoned day nano zone zone)
    (let [local   (+ (* 86400 (valid-field :epoch-day day)) (quot nano (nanos-per :second)))
          reading (local-reading (zone-rules zone) local)
          offsets (valid-offsets reading)]
      (if (empty? offsets)
        (moment-at :zoned (- local (reading 1)) (rem nano (nanos-per :second)) zone)
        (moment :zoned day nano (if (and preferred (= (.-seconds preferred) (peek offsets)))
                                  preferred
                                  (zone-offset (offsets 0)))
                zone)))))

(defn- offsets-for [t zone] (valid-offsets (local-reading (zone-rules zone) (local-second t))))

(defn- relocated
  "The moment like t with another reading of the wall clock."
  [t day nano]
  (if-let [zone (.-zone t)]
    (zoned-from-local day nano zone (.-offset t))
    (moment (.-kind t) day nano (.-offset t) nil)))

(defn- with-zone-offset [t seconds]
  (if (and (.-zone t) (not-any? #{seconds} (offsets-for t (.-zone t))))
    t
    (moment (.-kind t) (.-day t) (.-nano t) (zone-offset seconds) (.-zone t))))

;;; Fields and units

(defn- has-field? [t key] (contains? (:fields (kind-facts (.-kind t))) key))

(defn- has-unit? [t key] (contains? (:units (kind-facts (.-kind t))) key))

(defn- unsupported-field [field] (refuse-temporal "Unsupported field: " field))

(defn- unsupported-unit [unit] (refuse-temporal "Unsupported unit: " unit))

(defn- moment-field [t key]
  (when-not (has-field? t key) (unsupported-field (chrono-field key)))
  (case key
    :instant-seconds (epoch-second t)
    :offset-seconds  (.-seconds (.-offset t))
    (local-field key (.-day t) (.-nano t))))

(defn- moment-with-field [t key value]
  (let [value (if (= :instant-seconds key) (long value) (valid-field key value))]
    (cond
      (not (has-field? t key))   (unsupported-field (chrono-field key))
      (= :instant-seconds key)   (moment-at (.-kind t) value (nano-of-second t) (or (.-zone t) (.-offset t) utc-offset))
      (= :offset-seconds key)    (with-zone-offset t value)
      (clock-field-keys key)     (relocated t (.-day t) (nano-with-field (.-nano t) key value))
      :else                      (relocated t (day-with-field (.-day t) key value) (.-nano t)))))

(defn- later-by
  "Adds amount times a length that divides a day. A time with a zone moves along the time line."
  [t ^long amount ^long length]
  (let [per-day (quot (nanos-per :day) length)
        nano    (+ (long (.-nano t)) (* (Math/floorMod amount per-day) length))
        day     (+ (long (.-day t)) (div-down amount per-day) (quot nano (nanos-per :day)))
        moved   (moment (.-kind t) day (rem nano (nanos-per :day)) (.-offset t) (.-zone t))]
    (if (.-zone t) (same-instant :zoned moved (.-zone t)) moved)))

(defn- moment-plus [t amount key]
  (let [amount (long amount) length (unit-nanos key) days (unit-days key) months (unit-months key)]
    (when (and (= :instant (.-kind t)) (has-unit? t key))
      ;; Too many seconds are an overflow, before they are out of range.
      (exact-long (+' (epoch-second t) (*' amount (quot (or length (nanos-per :day)) (nanos-per :second))))))
    (cond
      (not (has-unit? t key)) (unsupported-unit (chrono-unit key))
      length                  (later-by t amount length)
      days                    (relocated t (+ (.-day t) (* amount days)) (.-nano t))
      (= :years key)          (relocated t (nearest-day (unchecked-add (year-of-day (.-day t)) amount)
                                                        (month-of-day (.-day t)) (day-in-month (.-day t)))
                                         (.-nano t))
      (= :months key)         (relocated t (months-later (.-day t) amount) (.-nano t))
      months                  (moment-plus t (* amount (quot months 12)) :years)
      :else                   (moment-with-field t :era (+ (moment-field t :era) amount)))))

(defn- minus-through
  "Subtracts by way of (plus t amount), though the least long has no negation."
  [plus t amount]
  (if (= Long/MIN_VALUE amount) (plus (plus t Long/MAX_VALUE) 1) (plus t (- (long amount)))))

(defn- nanos-between [start end]
  (+' (*' (- (epoch-second end) (epoch-second start)) (nanos-per :second))
      (- (nano-of-second end) (nano-of-second start))))

(defn- moment-until
  "How many whole units there are from start to end, which is of the same kind."
  [start end key]
  (if-let [length (and (or (has-unit? start key) (unsupported-unit (chrono-unit key))) (unit-nanos key))]
    (exact-long (quot (nanos-between start end) length))
    (let [end   (if-let [zone (or (.-zone start) (.-offset start))] (same-instant :date-time end zone) end)
          from  (.-day start)
          to    (cond
                  (and (> (.-day end) from) (< (.-nano end) (.-nano start))) (dec (.-day end))
                  (and (< (.-day end) from) (> (.-nano end) (.-nano start))) (inc (.-day end))
                  :else                                                      (.-day end))]
      (cond
        (unit-days key)   (quot (- to from) (unit-days key))
        (unit-months key) (quot (whole-months from to) (unit-months key))
        :else             (- (local-field :era to 0) (local-field :era from 0))))))

;;; Order and text

(defn- time-line-order [a b]
  (let [order (compare (epoch-second a) (epoch-second b))]
    (if (zero? order) (- (nano-of-second a) (nano-of-second b)) order)))

(defn- local-order
  "Dates differ by their years, or else their months, or else their days."
  [a b]
  (let [from (long (.-day a)) to (long (.-day b))]
    (if (== from to)
      (compare (.-nano a) (.-nano b))
      (loop [part 0]
        (let [difference (- (rt/gregorian-part from part) (rt/gregorian-part to part))]
          (if (zero? difference) (recur (inc part)) difference))))))

(defn- moment-order [a b]
  (let [kind  (.-kind a)
        order (cond
                (#{:instant :zoned} kind)         (time-line-order a b)
                (= (.-offset a) (.-offset b))     (local-order a b)
                (= :offset-time kind)             (Long/signum (time-line-order a b))
                :else                             (time-line-order a b))
        order (if (zero? order) (local-order a b) order)]
    (if (and (zero? order) (.-zone a)) (compare (str (.-zone a)) (str (.-zone b))) order)))

(defn- moment-hash [t]
  (let [year  (year-of-day (.-day t))
        month (month-of-day (.-day t))
        day   (day-in-month (.-day t))
        date  (bit-xor (bit-and year -2048) (+ (bit-shift-left year 11) (bit-shift-left month 6) day))
        time  (bit-xor (folded-hash (.-nano t)) (if (.-offset t) (.-seconds (.-offset t)) 0))]
    (case (.-kind t)
      :instant             (+ (folded-hash (epoch-second t)) (* 51 (nano-of-second t)))
      :year                year
      :year-month          (bit-xor year (bit-shift-left month 27))
      :month-day           (+ (bit-shift-left month 6) day)
      (:time :offset-time) time
      :zoned               (bit-xor date time (Integer/rotateLeft (.hashCode (.-zone t)) 3))
      (bit-xor date time))))

(defn- moment-text [t]
  (let [kind (.-kind t)
        date #(rt/date-text (.-day t))
        time #(rt/clock-text (.-nano t) (= :instant kind))]
    (case kind
      :date                (date)
      :year                (str (year-of-day (.-day t)))
      :year-month          (clojure.string/replace (date) #"^\+|-01$" "")
      :month-day           (str "-" (subs (date) 4))
      (:time :offset-time) (str (time) (.-offset t))
      :instant             (str (date) "T" (time) "Z")
      (str (date) "T" (time) (.-offset t) (when (instance? ZoneRegion (.-zone t)) (str "[" (.-zone t) "]"))))))

;;; Any TemporalAccessor

(declare ^:private iso-chronology)

(defn- supported-value
  "The value of a field of any accessor, or nil if it does not have it."
  [t key]
  (if (moment? t)
    (when (has-field? t key) (moment-field t key))
    (when (.isSupported t (chrono-field key)) (.getLong t (chrono-field key)))))

(defn- field-value [t key]
  (if (moment? t) (moment-field t key) (.getLong t (chrono-field key))))

(declare ^:private standard-queries)

(defn- ask [t query-key] (.query t (standard-queries query-key)))

(def ^:private standard-queries
  (let [query   (fn [title answer]
                  (reify java.time.temporal.TemporalQuery
                    (queryFrom [_ t] (answer t))
                    (toString [_] title)))]
    {:zone-id    (query "ZoneId" #(ask % :zone-id))
     :chronology (query "Chronology" #(ask % :chronology))
     :precision  (query "Precision" #(ask % :precision))
     :zone       (query "Zone" #(or (ask % :zone-id) (ask % :offset)))
     :offset     (query "ZoneOffset" #(some-> (supported-value % :offset-seconds) zone-offset))
     :date       (query "LocalDate" #(when-let [day (supported-value % :epoch-day)] (moment :date day 0)))
     :time       (query "LocalTime" #(when-let [nano (supported-value % :nano-of-day)]
                                       (moment :time 0 (valid-field :nano-of-day nano))))}))

(def ^:private standard-query-keys (zipmap (vals standard-queries) (keys standard-queries)))

(defn- apply-query [query t]
  (if (and (ifn? query) (not (instance? java.time.temporal.TemporalQuery query))) (query t) (.queryFrom query t)))

(defn- answer-query [t query]
  (case (standard-query-keys query)
    :zone-id    (when (moment? t) (.-zone t))
    :chronology (when (if (moment? t) (or (has-field? t :year) (has-field? t :month-of-year)) (instance? Month t))
                  iso-chronology)
    :precision  (chrono-unit (if (moment? t)
                               (:precision (kind-facts (.-kind t)))
                               ({Month :months DayOfWeek :days IsoEra :eras} (class t))))
    (apply-query query t)))

(defn- unobtainable [c t cause]
  (throw (java.time.DateTimeException.
          (str "Unable to obtain " (.getSimpleName ^Class c) " from TemporalAccessor: " t " of type "
               (rt/class-name (class t)))
          ^Throwable cause)))

(defn- obtained
  "What (f t) makes of the accessor t, as an instance of the class c."
  [c t f]
  (if (instance? c (demand java.time.temporal.TemporalAccessor t))
    t
    (or (try (f t) (catch java.time.DateTimeException cause (unobtainable c t cause)))
        (unobtainable c t nil))))

(defn- zone-from [t] (or (ask t :zone) (unobtainable java.time.ZoneId t nil)))

(defn- offset-from [t] (or (ask t :offset) (unobtainable ZoneOffset t nil)))

(defn- moment-from [kind t]
  (let [part #(.get t (chrono-field %))
        day  #(.-day (moment-from :date t))
        nano #(.-nano (moment-from :time t))]
    (obtained (moment-classes kind) t
              (fn [t]
                (case kind
                  (:date :time)     (ask t kind)
                  :date-time        (moment kind (day) (nano))
                  :instant          (instant-at (field-value t :instant-seconds) (part :nano-of-second))
                  :offset-time      (moment kind 0 (nano) (offset-from t) nil)
                  :offset-date-time (let [offset (offset-from t)]
                                      (if (and (ask t :date) (ask t :time))
                                        (moment kind (day) (nano) offset nil)
                                        (same-instant kind (moment-from :instant t) offset)))
                  :zoned            (let [zone (zone-from t)]
                                      (if-let [second (supported-value t :instant-seconds)]
                                        (moment-at kind second (part :nano-of-second) zone)
                                        (zoned-from-local (day) (nano) zone nil)))
                  :year             (moment kind (valid-day (part :year) 1 1) 0)
                  :year-month       (moment kind (valid-day (part :year) (part :month-of-year) 1) 0)
                  :month-day        (java.time.MonthDay/of (part :month-of-year) (part :day-of-month)))))))
