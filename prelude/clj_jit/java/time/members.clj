;; The members of the dates and times. Those on TemporalAccessor serve each class that has them in Java.

(declare ^:private parse-moment)

(defn- adjust-by [t adjuster]
  (if (and (ifn? adjuster) (not (instance? java.time.temporal.TemporalAdjuster adjuster)))
    (adjuster t)
    (.adjustInto adjuster t)))

(defn- moment-with [t adjuster]
  (let [kind (when (moment? adjuster) (.-kind adjuster))]
    (cond
      (= kind (.-kind t))                    adjuster
      (not (has-field? t :epoch-day))        (adjust-by t adjuster)
      (= :date kind)                         (relocated t (.-day adjuster) (.-nano t))
      (not (has-field? t :nano-of-day))      (adjust-by t adjuster)
      (= :time kind)                         (relocated t (.-day t) (.-nano adjuster))
      (= :date-time kind)                    (relocated t (.-day adjuster) (.-nano adjuster))
      (and (= :instant kind) (.-offset t))   (same-instant (.-kind t) adjuster (or (.-zone t) (.-offset t)))
      (and (= :offset-date-time kind)
           (.-zone t))
      (zoned-from-local (.-day adjuster) (.-nano adjuster) (.-zone t) (.-offset adjuster))
      :else                                  (adjust-by t adjuster))))

(defn- moment-into [t target]
  (if (= :month-day (.-kind t))
    (let [moved (.with target (chrono-field :month-of-year) (moment-field t :month-of-year))
          field (chrono-field :day-of-month)]
      (.with moved field (min (moment-field t :day-of-month) (.getMaximum (.range moved field)))))
    (reduce #(.with %1 (chrono-field %2) (moment-field t %2))
            target
            (case (.-kind t)
              :instant          [:instant-seconds :nano-of-second]
              :date             [:epoch-day]
              :time             [:nano-of-day]
              :date-time        [:epoch-day :nano-of-day]
              :offset-time      [:nano-of-day :offset-seconds]
              :offset-date-time [:epoch-day :nano-of-day :offset-seconds]
              :year             [:year]
              :year-month       [:proleptic-month]))))

(defn- accessor-range [t field]
  (let [key (field-key field)]
    (cond
      (nil? key)                   (.rangeRefinedBy field t)
      (not (.isSupported t field)) (unsupported-field field)
      (not (moment? t))            (field-range key)
      (and (= :day-of-month key) (= :month-day (.-kind t)) (= 2 (month-of-day (.-day t)))) (value-range 1 28 29)
      :else                        (range-on-day key (.-day t)))))

(defn- accessor-int [t field]
  (let [range (.range t field)
        shown #(if (and (moment? t) (field-key field)) (str "'" field "'") field)]
    (cond
      (.isIntValue range)     (.checkValidIntValue range (.getLong t field) field)
      (instance? Instant t)   (unsupported-field field)
      (instance? YearMonth t) (outside-range range (.getLong t field) field)
      :else                   (refuse-temporal "Invalid field " (shown) " for get() method, use getLong() instead"))))

(defn- sequence-order
  "How two moments of one kind lie on the time line, or on the wall clock if they have no offset."
  [t other]
  (time-line-order t (demand (class t) other)))

(def ^:private field-and-unit-members
  (into {} (concat
            (for [[title key] {"Year" :year "MonthValue" :month-of-year "DayOfMonth" :day-of-month
                               "DayOfYear" :day-of-year
                               "Hour" :hour-of-day "Minute" :minute-of-hour "Second" :second-of-minute
                               "Nano" :nano-of-second}
                  member {(str ".get" title) (fn [t] (int (local-field key (.-day t) (.-nano t))))
                          (str ".with" (if (= :month-of-year key)
                                         "Month"
                                         title))
                          (fn [t value] (moment-with-field t key (int value)))}]
              member)
            (for [key  [:nanos :millis :seconds :minutes :hours :days :weeks :months :years]
                  :let [plus #(moment-plus %1 %2 key)]
                  member {(str ".plus" (chrono-unit key))  plus
                          (str ".minus" (chrono-unit key)) #(minus-through plus %1 %2)}]
              member))))

(defmembers java.time.temporal.TemporalAccessor
  :also field-and-unit-members
  (.isSupported [t what]
    (cond
      (field-key what) (has-field? t (field-key what))
      (unit-key what)  (has-unit? t (unit-key what))
      :else            (boolean (some-> what (.isSupportedBy t)))))
  (.range [t field] (accessor-range t field))
  (.get [t field] (accessor-int t field))
  (.getLong [t field] (if-let [key (field-key field)] (moment-field t key) (.getFrom field t)))
  (.query [t query] (answer-query t query))
  (.adjustInto [t target] (moment-into t target))
  (.with ([t adjuster] (if (moment? t) (moment-with t adjuster) (adjust-by t adjuster)))
         ([t field value]
          (if-let [key (field-key field)] (moment-with-field t key value) (.adjustInto field t (long value)))))
  (.plus ([t amount] (.addTo amount t))
         ([t amount unit] (if-let [key (unit-key unit)] (moment-plus t amount key) (.addTo unit t (long amount)))))
  (.minus ([t amount] (.subtractFrom amount t))
          ([t amount unit] (minus-through #(.plus %1 %2 unit) t amount)))
  (.until [t end unit]
    (let [end (moment-from (.-kind t) end)]
      (if-let [key (unit-key unit)] (moment-until t end key) (.between unit t end))))
  (.truncatedTo [t unit] (relocated t (.-day t) (- (.-nano t) (rem (.-nano t) (long (truncating-nanos unit))))))
  (.format [t formatter] (.format (demand java.time.format.DateTimeFormatter formatter) t))
  (.isBefore [t other] (neg? (sequence-order t other)))
  (.isAfter [t other] (pos? (sequence-order t other)))
  (.isEqual [t other] (zero? (sequence-order t other)))
  (.getChronology [_] iso-chronology)
  (.getMonth [t] (months-of-year (dec (month-of-day (.-day t)))))
  (.getDayOfWeek [t] (days-of-week (dec (weekday-of (.-day t)))))
  (.getOffset [t] (.-offset t))
  (.isLeapYear [t] (gregorian-leap? (year-of-day (.-day t))))
  (.lengthOfMonth [t] (int (days-in-month (year-of-day (.-day t)) (month-of-day (.-day t)))))
  (.lengthOfYear [t] (int (days-in-year (year-of-day (.-day t)))))
  (.toLocalDate [t] (as-kind :date t))
  (.toLocalTime [t] (as-kind :time t))
  (.toLocalDateTime [t] (as-kind :date-time t))
  (.toEpochSecond [t] (epoch-second t))
  (.toInstant [t] (same-instant :instant t utc-offset))
  (.withOffsetSameLocal [t offset] (moment (.-kind t) (.-day t) (.-nano t) offset nil))
  (.withOffsetSameInstant [t offset] (same-instant (.-kind t) t (demand ZoneOffset offset))))

(defn- moment-statics
  "The static members that all kinds have, and the fields that hold its least and its greatest moment."
  [kind & {:keys [limits? of-instant?]}]
  (let [limit (fn [day nano seconds] (fn [] (moment kind day nano (zone-offset seconds) nil)))]
    (cond-> {"from"  (fn [t] (moment-from kind t))
             "parse" (fn ([text] (parse-moment kind text nil))
                         ([text formatter]
                          (parse-moment kind text (demand java.time.format.DateTimeFormatter formatter))))
             "now"   (fn ([] (if (= :instant kind)
                               (present-instant)
                               (same-instant kind (present-instant) (system-zone))))
                         ([source]
                          (cond
                            (instance? java.time.ZoneId source) (same-instant kind (present-instant) source)
                            (= :instant kind)                   (.instant source)
                            :else                               (same-instant kind (.instant source)
                                                                              (.getZone source)))))}
      limits?     (assoc "-MIN" (limit -365243219162 0 64800) "-MAX" (limit 365241780471 (dec (nanos-per :day)) -64800))
      of-instant? (assoc "ofInstant" (fn [t zone] (same-instant kind (of-kind :instant t) zone))))))

(defn- month-number [month] (if (instance? Month month) (inc (.-ordinal month)) (int month)))

(defn- day-of [date] (.-day (of-kind :date date)))

(defn- nano-of [time] (.-nano (of-kind :time time)))

(defn- second-at [day nano offset] (epoch-second (moment :offset-date-time day nano offset nil)))

(defmembers java.time.Instant
  :also (moment-statics :instant)
  (-EPOCH [] (instant-at 0 0))
  (-MIN [] (instant-at (.-least (field-range :instant-seconds)) 0))
  (-MAX [] (instant-at (.-most (field-range :instant-seconds)) 999999999))
  (ofEpochSecond ([second] (instant-at second 0))
                 ([second nanos] (instant-at second (long nanos))))
  (ofEpochMilli [millis] (instant-of-millis (long millis)))
  (.getEpochSecond [t] (epoch-second t))
  (.toEpochMilli [t] (epoch-milli t))
  (.atZone [t zone] (same-instant :zoned t zone))
  (.atOffset [t offset] (same-instant :offset-date-time t (demand ZoneOffset offset)))
  (.until [t end] (duration-between t (of-kind :instant end))))

(defn- dates-until [start end step]
  (let [months (period-months step)
        days   (.-days step)
        sign   (Long/signum (+ months days))
        nth-day #(+ (months-later start (* % months)) (* % days))]
    (cond
      (neg? (* months days))        (refuse-argument "period months and days are of opposite sign")
      (zero? sign)                  (refuse-argument "step is zero")
      (neg? (* sign (- end start))) (refuse-argument (rt/date-text end) (if (neg? sign) " > " " < ")
                                                     (rt/date-text start))
      :else (.stream ^java.util.Collection (map #(moment :date % 0) (take-while #(pos? (* sign (- end %)))
                                                                                (map nth-day (iterate inc 0))))))))

(defn- start-of-day [day zone]
  (let [reading (local-reading (zone-rules zone) (* day 86400))]
    (if (empty? (valid-offsets reading)) (moment-at :zoned (reading 0) 0 zone) (zoned-from-local day 0 zone nil))))

(defmembers java.time.LocalDate
  :also (moment-statics :date :limits? true :of-instant? true)
  (-EPOCH [] (moment :date 0 0))
  (of [year month day] (moment :date (valid-day (int year) (month-number month) (int day)) 0))
  (ofYearDay [year day] (moment :date (valid-ordinal-day (int year) (int day)) 0))
  (ofEpochDay [day] (moment :date day 0))
  (.toEpochDay [t] (.-day t))
  (.getEra [t] (iso-eras (moment-field t :era)))
  (.until [t end] (period-between (.-day t) (.-day (moment-from :date end))))
  (.datesUntil ([t end] (dates-until (.-day t) (day-of end) (period-of 0 0 1)))
               ([t end step] (dates-until (.-day t) (day-of end) (demand Period step))))
  (.atStartOfDay ([t] (as-kind :date-time t))
                 ([t zone] (start-of-day (.-day t) zone)))
  (.atTime ([t time]
            (if (instance? OffsetTime time)
              (moment :offset-date-time (.-day t) (.-nano time) (.-offset time) nil)
              (moment :date-time (.-day t) (nano-of time))))
           ([t hour minute & finer] (moment :date-time (.-day t) (apply valid-nano hour minute finer))))
  (.toEpochSecond [t time offset] (second-at (.-day t) (nano-of time) offset)))

(defmembers java.time.LocalTime
  :also (moment-statics :time :limits? true :of-instant? true)
  (-MIDNIGHT [] (moment :time 0 0))
  (-NOON [] (moment :time 0 (valid-nano 12 0)))
  (of [hour minute & finer] (moment :time 0 (apply valid-nano hour minute finer)))
  (ofSecondOfDay [second] (moment :time 0 (* (valid-field :second-of-day second) (nanos-per :second))))
  (ofNanoOfDay [nano] (moment :time 0 (valid-field :nano-of-day nano)))
  (.toSecondOfDay [t] (int (local-second t)))
  (.toNanoOfDay [t] (.-nano t))
  (.atDate [t date] (moment :date-time (day-of date) (.-nano t)))
  (.atOffset [t offset] (moment :offset-time 0 (.-nano t) offset nil))
  (.toEpochSecond [t date offset] (second-at (day-of date) (.-nano t) offset)))

(defmembers java.time.LocalDateTime
  :also (moment-statics :date-time :limits? true :of-instant? true)
  (of ([date time] (moment :date-time (day-of date) (nano-of time)))
      ([year month day hour minute & finer]
       (moment :date-time (valid-day year (month-number month) day) (apply valid-nano hour minute finer))))
  (ofEpochSecond [second nano offset]
    (moment-at :date-time (long second) (valid-field :nano-of-second nano) (demand ZoneOffset offset)))
  (.atZone [t zone] (zoned-from-local (.-day t) (.-nano t) zone nil))
  (.atOffset [t offset] (moment :offset-date-time (.-day t) (.-nano t) offset nil))
  (.toEpochSecond [t offset] (second-at (.-day t) (.-nano t) offset))
  (.toInstant [t offset] (instant-at (second-at (.-day t) (.-nano t) offset) (nano-of-second t))))

(defmembers java.time.OffsetTime
  :also (moment-statics :offset-time :limits? true :of-instant? true)
  (of ([time offset] (moment :offset-time 0 (nano-of time) offset nil))
      ([hour minute second nano offset] (moment :offset-time 0 (valid-nano hour minute second nano) offset nil)))
  (.atDate [t date] (moment :offset-date-time (day-of date) (.-nano t) (.-offset t) nil))
  (.toEpochSecond [t date] (second-at (day-of date) (.-nano t) (.-offset t))))

(def ^:private time-line-comparator
  (reify java.util.Comparator
    (compare [_ a b] (sequence-order a b))))

(defmembers java.time.OffsetDateTime
  :also (moment-statics :offset-date-time :limits? true :of-instant? true)
  (of ([local offset] (.atOffset (of-kind :date-time local) offset))
      ([date time offset] (moment :offset-date-time (day-of date) (nano-of time) offset nil))
      ([year month day hour minute second nano offset]
       (moment :offset-date-time (valid-day year month day) (valid-nano hour minute second nano) offset nil)))
  (timeLineOrder [] time-line-comparator)
  (.atZoneSameInstant [t zone] (same-instant :zoned t zone))
  (.atZoneSimilarLocal [t zone] (zoned-from-local (.-day t) (.-nano t) zone (.-offset t)))
  (.toOffsetTime [t] (as-kind :offset-time t))
  (.toZonedDateTime [t] (same-instant :zoned t (.-offset t))))

(defn- strictly-zoned [local offset zone]
  (let [offsets (offsets-for (of-kind :date-time local) zone)]
    (cond
      (some #{(offset-seconds offset)} offsets) (moment :zoned (.-day local) (.-nano local) offset zone)
      (seq offsets) (refuse-time "ZoneOffset '" offset "' is not valid for LocalDateTime '" local
                                 "' in zone '" zone "'")
      :else (refuse-time "LocalDateTime '" local "' does not exist in zone '" zone
                         "' due to a gap in the local time-line, typically caused by daylight savings"))))

(defmembers java.time.ZonedDateTime
  :also (moment-statics :zoned)
  (of ([local zone] (.atZone (of-kind :date-time local) zone))
      ([date time zone] (zoned-from-local (day-of date) (nano-of time) zone nil))
      ([year month day hour minute second nano zone]
       (zoned-from-local (valid-day year month day) (valid-nano hour minute second nano) zone nil)))
  (ofLocal [local zone preferred] (zoned-from-local (.-day (of-kind :date-time local)) (.-nano local) zone preferred))
  (ofInstant ([t zone] (same-instant :zoned (of-kind :instant t) zone))
             ([local offset zone] (same-instant :zoned (.atOffset (of-kind :date-time local) offset) zone)))
  (ofStrict [local offset zone] (strictly-zoned local offset zone))
  (.getZone [t] (.-zone t))
  (.withZoneSameInstant [t zone] (same-instant :zoned t zone))
  (.withZoneSameLocal [t zone] (zoned-from-local (.-day t) (.-nano t) zone (.-offset t)))
  (.withFixedOffsetZone [t] (same-instant :zoned t (.-offset t)))
  (.withEarlierOffsetAtOverlap [t] (with-zone-offset t (first (offsets-for t (.-zone t)))))
  (.withLaterOffsetAtOverlap [t] (with-zone-offset t (peek (offsets-for t (.-zone t)))))
  (.toOffsetDateTime [t] (as-kind :offset-date-time t)))

(defn- day-in-year-of [year month-day]
  (nearest-day year (month-of-day (.-day (of-kind :month-day month-day))) (day-in-month (.-day month-day))))

(defn- fits-year? [month-day year] (or (gregorian-leap? year) (not= "--02-29" (str month-day))))

(defmembers java.time.Year
  :also (moment-statics :year)
  (-MIN_VALUE [] (int -999999999))
  (-MAX_VALUE [] (int 999999999))
  (of [year] (moment :year (valid-day (int year) 1 1) 0))
  (isLeap [year] (gregorian-leap? (long year)))
  (.getValue [t] (int (year-of-day (.-day t))))
  (.isLeap [t] (gregorian-leap? (.getValue t)))
  (.length [t] (int (days-in-year (.getValue t))))
  (.isValidMonthDay [t month-day] (and (some? month-day) (fits-year? (of-kind :month-day month-day) (.getValue t))))
  (.atDay [t day] (moment :date (valid-ordinal-day (.getValue t) (int day)) 0))
  (.atMonth [t month] (moment :year-month (valid-day (.getValue t) (month-number month) 1) 0))
  (.atMonthDay [t month-day] (moment :date (day-in-year-of (.getValue t) month-day) 0)))

(defmembers java.time.YearMonth
  :also (moment-statics :year-month)
  (of [year month] (moment :year-month (valid-day (int year) (month-number month) 1) 0))
  (.isValidDay [t day] (<= 1 (int day) (.lengthOfMonth t)))
  (.atDay [t day] (moment :date (day-with-field (.-day t) :day-of-month (int day)) 0))
  (.atEndOfMonth [t] (.atDay t (.lengthOfMonth t))))

(defn- month-day-of [month day]
  (let [month (java.time.Month/of (month-number month))]
    (when (> (valid-field :day-of-month day) (.maxLength month))
      (refuse-time "Illegal value for DayOfMonth field, value " day " is not valid for month " month))
    (moment :month-day (rt/gregorian-day 2000 (month-number month) day) 0)))

(defmembers java.time.MonthDay
  :also (moment-statics :month-day)
  (of [month day] (month-day-of month (int day)))
  (.with [t month] (moment-with-field t :month-of-year (month-number (demand Month month))))
  (.withDayOfMonth [t day] (month-day-of (.getMonth t) (int day)))
  (.isValidYear [t year] (fits-year? t (int year)))
  (.atYear [t year] (moment :date (day-in-year-of (int year) t) 0)))

(defmembers java.time.chrono.ChronoLocalDate
  (from [t] (moment-from :date t))
  (timeLineOrder [] time-line-comparator))

(defmembers java.time.chrono.ChronoLocalDateTime
  (from [t] (moment-from :date-time t))
  (timeLineOrder [] time-line-comparator))

(defmembers java.time.chrono.ChronoZonedDateTime
  (from [t] (moment-from :zoned t))
  (timeLineOrder [] time-line-comparator))

;;; Months, days of the week and eras

(defn- cycle-members
  "The members of an enum whose constants are the values of a field."
  [constants key]
  (let [c     (class (first constants))
        least (.-least (field-range key))
        value #(+ least (.-ordinal %))
        of    #(or (get constants (- (int %) least))
                   (refuse-time (if (= :era key) "Invalid era" (str "Invalid value for " (chrono-field key))) ": " %))
        plus  #(constants (mod (+' (.-ordinal %1) %2) (count constants)))]
    (merge (time-enum-members constants)
           (single-field-members key value)
           {"of"              of
            ".getValue"       #(int (value %))
            ".getDisplayName" (fn [this style locale] ((field-texts key style locale) (.-ordinal this)))}
           (when-not (= :era key)
             {"from"   (fn [t] (obtained c t #(of (.get % (chrono-field key)))))
              ".plus"  #(plus %1 (long %2))
              ".minus" #(plus %1 (-' (long %2)))}))))

(defmembers java.time.DayOfWeek :also (cycle-members days-of-week :day-of-week))

(defmembers java.time.chrono.IsoEra :also (cycle-members iso-eras :era))

(defmembers java.time.Month
  :also (cycle-members months-of-year :month-of-year)
  (.length [this leap?] (int (days-in-month (if leap? 2000 2001) (month-number this))))
  (.minLength [this] (.length this false))
  (.maxLength [this] (.length this true))
  (.firstDayOfYear [this leap?] (int (day-in-year (rt/gregorian-day (if leap? 2000 2001) (month-number this) 1))))
  (.firstMonthOfQuarter [this] (months-of-year (* 3 (quot (.-ordinal this) 3)))))

;;; Queries and adjusters

(defmembers java.time.temporal.TemporalQueries
  (zoneId [] (standard-queries :zone-id))
  (chronology [] (standard-queries :chronology))
  (precision [] (standard-queries :precision))
  (zone [] (standard-queries :zone))
  (offset [] (standard-queries :offset))
  (localDate [] (standard-queries :date))
  (localTime [] (standard-queries :time)))

(defn- adjuster [f]
  (reify java.time.temporal.TemporalAdjuster
    (adjustInto [_ t] (f t))))

(defn- at-first [t key] (.with t (chrono-field key) 1))

(defn- at-last [t key] (.with t (chrono-field key) (.getMaximum (.range t (chrono-field key)))))

(defn- toward-weekday
  "Moves t in a direction of 1 or -1 to a DayOfWeek, by at least this many days."
  [t weekday direction least]
  (let [ahead (* direction (- (.getValue weekday) (field-value t :day-of-week)))]
    (.plus t (* direction (+ least (mod (- ahead least) 7))) (chrono-unit :days))))

(defn- weekday-adjuster [weekday direction least]
  (demand DayOfWeek weekday)
  (adjuster #(toward-weekday % weekday direction least)))

(defn- weekday-in-month [ordinal weekday]
  (demand DayOfWeek weekday)
  (adjuster (fn [t]
              (let [[start direction] (if (neg? ordinal) [(at-last t :day-of-month) -1] [(at-first t :day-of-month) 1])
                    days (* direction (mod (* direction (- (.getValue weekday) (field-value start :day-of-week))) 7))]
                (.plus start (+ days (* 7 (- ordinal direction))) (chrono-unit :days))))))

(defmembers java.time.temporal.TemporalAdjusters
  (ofDateAdjuster [f] (adjuster #(.with % (.apply ^java.util.function.UnaryOperator f (moment-from :date %)))))
  (firstDayOfMonth [] (adjuster #(at-first % :day-of-month)))
  (lastDayOfMonth [] (adjuster #(at-last % :day-of-month)))
  (firstDayOfNextMonth [] (adjuster #(.plus (at-first % :day-of-month) 1 (chrono-unit :months))))
  (firstDayOfYear [] (adjuster #(at-first % :day-of-year)))
  (lastDayOfYear [] (adjuster #(at-last % :day-of-year)))
  (firstDayOfNextYear [] (adjuster #(.plus (at-first % :day-of-year) 1 (chrono-unit :years))))
  (firstInMonth [weekday] (weekday-in-month 1 weekday))
  (lastInMonth [weekday] (weekday-in-month -1 weekday))
  (dayOfWeekInMonth [ordinal weekday] (weekday-in-month (int ordinal) weekday))
  (next [weekday] (weekday-adjuster weekday 1 1))
  (nextOrSame [weekday] (weekday-adjuster weekday 1 0))
  (previous [weekday] (weekday-adjuster weekday -1 1))
  (previousOrSame [weekday] (weekday-adjuster weekday -1 0)))
