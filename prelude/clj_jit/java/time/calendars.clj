;; The ISO chronology, and the fields that follow from the day: quarters, weeks and Julian days.

(declare ^:private resolve-date-in-map)

(defn- proleptic-year [era year]
  (if (instance? IsoEra era)
    (if (= :ce (.-key era)) year (- 1 year))
    (throw (ClassCastException. "Era must be IsoEra"))))

(defclass java.time.chrono.IsoChronology []
  (-INSTANCE [] iso-chronology)
  (.getId [_] "ISO")
  (.toString [_] "ISO")
  (.getCalendarType [_] "iso8601")
  (.getDisplayName [_ _ locale] (locale-fact locale :calendar-name))
  (.isIsoBased [_] true)
  (.compareTo [_ other] (compare "ISO" (.getId other)))
  (.date ([_ t] (moment-from :date t))
         ([_ year month day] (java.time.LocalDate/of year month day))
         ([_ era year month day] (java.time.LocalDate/of (proleptic-year era year) month day)))
  (.dateYearDay ([_ year day] (java.time.LocalDate/ofYearDay year day))
                ([_ era year day] (java.time.LocalDate/ofYearDay (proleptic-year era year) day)))
  (.dateEpochDay [_ day] (moment :date day 0))
  (.dateNow ([_] (java.time.LocalDate/now))
            ([_ source] (java.time.LocalDate/now source)))
  (.localDateTime [_ t] (moment-from :date-time t))
  (.zonedDateTime ([_ t] (moment-from :zoned t))
                  ([_ t zone] (same-instant :zoned (of-kind :instant t) zone)))
  (.epochSecond ([_ year month day hour minute second offset]
                 (second-at (valid-day year month day) (valid-nano hour minute second) offset))
                ([this era year month day hour minute second offset]
                 (.epochSecond this (proleptic-year era year) month day hour minute second offset)))
  (.isLeapYear [_ year] (gregorian-leap? (long year)))
  (.prolepticYear [_ era year] (proleptic-year era year))
  (.eraOf [_ value] (java.time.chrono.IsoEra/of value))
  (.eras [_] (read-only-list iso-eras))
  (.range [_ field] (.range field))
  (.period [_ years months days] (period-of years months days))
  (.resolveDate [_ values style] (resolve-date-in-map values style)))

(def ^:private iso-chronology (new IsoChronology))

(defmembers java.time.chrono.Chronology
  (from [t] (or (ask t :chronology) iso-chronology))
  (of [id]
    (cond
      (#{"ISO" "iso8601"} (demand String id)) iso-chronology
      (re-matches #"Hijrah.*|islamic.*|[Jj]apanese|Minguo|roc|ThaiBuddhist|buddhist" id)
      (rt/absent (str "The chronology " id))
      :else (refuse-time "Unknown chronology: " id)))
  (ofLocale [locale] (if (.contains (str locale) "ca-") (rt/absent (str "The chronology of " locale)) iso-chronology)))

;;; Derived fields

(defn- derived-field
  "A field that follows from the day. (value day) gives it, (moved day value) the day where it has another, and
  (refined day) its range there. resolve takes the field and the arguments of its method. (day-of t) finds the day."
  [{:keys [title unit within range value moved refined resolve display-name day-of]
    :or {day-of #(supported-value % :epoch-day)}}]
  (reify java.time.temporal.TemporalField
    (toString [_] title)
    (getDisplayName [_ locale] (if display-name (locale-fact locale display-name) title))
    (getBaseUnit [_] unit)
    (getRangeUnit [_] within)
    (range [_] range)
    (isDateBased [_] true)
    (isTimeBased [_] false)
    (isSupportedBy [_ t] (some? (day-of t)))
    (getFrom [_ t] (value (or (day-of t) (unsupported-field title))))
    (rangeRefinedBy [_ t]
      (let [day (or (day-of t) (unsupported-field title))]
        (if refined (refined day) range)))
    (adjustInto [this t new-value]
      (let [day (or (day-of t) (unsupported-field title))]
        (.with t (chrono-field :epoch-day) (moved day (.checkValidValue range new-value this)))))
    (resolve [this values _ style]
      (when resolve (some-> (resolve this values (.-key style)) (as-> day (moment :date day 0)))))))

(defn- consuming
  "If the Java map has all the fields, takes them out and applies f to their values."
  [^java.util.Map values fields f]
  (when (every? #(.containsKey values %) fields)
    (apply f (mapv #(.remove values %) fields))))

(defn- in-field-range [field value style]
  (if (= :lenient style) value (.checkValidValue (.range field) value field)))

(defn- derived-unit [title seconds plus between]
  (reify java.time.temporal.TemporalUnit
    (toString [_] title)
    (getDuration [_] (new Duration seconds 0))
    (isDurationEstimated [_] true)
    (isDateBased [_] true)
    (isTimeBased [_] false)
    (isSupportedBy [_ t] (some? (supported-value t :epoch-day)))
    (addTo [_ t amount] (plus t amount))
    (between [this start end] (if (identical? (class start) (class end)) (between start end) (.until start end this)))))

;;; Weeks. A rule is the weekday on which they start, and the least days that the first of a year or month has.

(defn- week-one [[weekday least-days] year month] (first-week-start (rt/gregorian-day year month 1) weekday least-days))

(defn- week-year [rule day]
  (let [year (year-of-day day)]
    (cond (< day (week-one rule year 1)) (dec year) (< day (week-one rule (inc year) 1)) year :else (inc year))))

(defn- week-number [start day] (inc (div-down (- day start) 7)))

(defn- week-of-week-year [rule day] (week-number (week-one rule (week-year rule day) 1) day))

(defn- weeks-in-year [rule year] (quot (- (week-one rule (inc year) 1) (week-one rule year 1)) 7))

(defn- in-week-year [rule day year]
  (+ (week-one rule year 1)
     (* 7 (dec (min (week-of-week-year rule day) (weeks-in-year rule year))))
     (mod (- (weekday-of day) (first rule)) 7)))

(defn- week-field
  "A field that counts weeks, where (start day) is the first day of week one."
  [facts start]
  (derived-field (assoc facts
                        :unit  (chrono-unit :weeks)
                        :value #(week-number (start %) %)
                        :moved #(+ %1 (* 7 (- %2 (week-number (start %1) %1)))))))

(defn- day-of-week-date [start rule week weekday style]
  (let [weekday (in-field-range (chrono-field :day-of-week) weekday style)]
    (+ start (* 7 (+ (dec week) (div-down (dec weekday) 7))) (mod (- weekday (first rule)) 7))))

(declare ^:private iso-week-year)

(def ^:private iso-weeks [1 4])

(def ^:private week-based-years
  (derived-unit "WeekBasedYears" 31556952
                #(.with %1 iso-week-year (+ (.getLong %1 iso-week-year) %2))
                #(- (.getLong %2 iso-week-year) (.getLong %1 iso-week-year))))

(defn- week-year-field [rule title]
  (derived-field {:title title :unit week-based-years :within (chrono-unit :forever) :range (field-range :year)
                  :value #(week-year rule %) :moved #(in-week-year rule %1 %2)}))

(defn- week-of-week-year-field
  "With exact?, even smart parsing refuses a week 53 that a year lacks."
  [rule title year-field exact?]
  (let [weeks    #(value-range 1 (weeks-in-year rule %))
        resolved (fn [field style year week weekday]
                   (in-field-range year-field year :strict)
                   (when (or (= :strict style) (and exact? (= :smart style)))
                     (.checkValidValue (weeks year) week field))
                   (day-of-week-date (week-one rule year 1) rule (in-field-range field week style) weekday style))]
    (week-field {:title title :within week-based-years :range (value-range 1 52 53) :display-name :week-name
                 :refined #(weeks (week-year rule %))
                 :resolve (fn [field values style]
                            (consuming values [year-field field (chrono-field :day-of-week)]
                                       (partial resolved field style)))}
                #(week-one rule (week-year rule %) 1))))

(def ^:private iso-week-year (week-year-field iso-weeks "WeekBasedYear"))

(def ^:private iso-week
  (week-of-week-year-field iso-weeks "WeekOfWeekBasedYear" iso-week-year false))

(defn- week-fields-title [[weekday least-days]] (str "WeekFields[" (days-of-week (dec weekday)) "," least-days "]"))

(defn- local-weekday-field [[weekday :as rule]]
  (let [value #(inc (mod (- (weekday-of %) weekday) 7))]
    (derived-field {:title (str "DayOfWeek[" (week-fields-title rule) "]") :unit (chrono-unit :days)
                    :within (chrono-unit :weeks)
                    :range (value-range 1 7) :value value :moved #(+ %1 (- %2 (value %1)))
                    ;; Any day with the right weekday will do for a DayOfWeek.
                    :day-of #(or (supported-value % :epoch-day)
                                 (some->> (supported-value % :day-of-week) (weekday-from 0)))
                    :resolve (fn [field ^java.util.Map values _]
                               (let [local (in-field-range field (.remove values field) :strict)]
                                 (.put values (chrono-field :day-of-week) (inc (mod (+ weekday local -2) 7)))
                                 nil))})))

(defn- week-of-period-field
  "The field for the week of the :months or of the :years."
  [rule within]
  (let [months?  (= :months within)
        bounds   (fn [day]
                   (let [year (year-of-day day) month (if months? (month-of-day day) 1)]
                     [(rt/gregorian-day year month 1) (rt/gregorian-day year (+ month (unit-months within)) 0)]))
        start    #(first-week-start (first (bounds %)) (rule 0) (rule 1))
        resolved (fn [field style year month week weekday]
                   (let [first-day (if (= :lenient style)
                                     (rt/gregorian-day (valid-field :year year) month 1)
                                     (valid-day year month 1))
                         day       (day-of-week-date (start first-day) rule
                                                     (in-field-range field week style) weekday style)]
                     (if (and (= :strict style) (not= (bounds day) (bounds first-day)))
                       (refuse-time "Strict mode rejected resolved date as it is in a different "
                                    (if months? "month" "year"))
                       day)))]
    (week-field {:title   (str (if months? "WeekOfMonth[" "WeekOfYear[") (week-fields-title rule) "]")
                 :within  (chrono-unit within)
                 :range   (if months? (new ValueRange 0 1 4 6) (new ValueRange 0 1 52 54))
                 :display-name (when-not months? :week-name)
                 :refined (fn [day] (apply value-range (map #(week-number (start day) %) (bounds day))))
                 :resolve (fn [field values style]
                            (let [[year month weekday] (map chrono-field [:year :month-of-year :day-of-week])]
                              (if months?
                                (consuming values [year month field weekday] (partial resolved field style))
                                (consuming values [year field weekday] #(resolved field style %1 1 %2 %3)))))}
                start)))

(defrepresentation java.time.temporal.WeekFields
                   [rule dayOfWeek weekOfMonth weekOfYear weekOfWeekBasedYear weekBasedYear]
  (.getFirstDayOfWeek [_] (days-of-week (dec (rule 0))))
  (.getMinimalDaysInFirstWeek [_] (rule 1))
  (.hashCode [_] (+ (* 7 (dec (rule 0))) (rule 1)))
  (.equals [_ other] (and (instance? WeekFields other) (= rule (.-rule other))))
  (.toString [_] (week-fields-title rule)))

(def ^:private week-fields-by-rule
  "One for each rule, since fields are told apart by identity."
  (update-vals (group-by identity (for [weekday (range 1 8) least-days (range 1 8)] [weekday least-days]))
               (fn [[rule]]
                 (delay
                   (let [titled #(str % "[" (week-fields-title rule) "]")
                         year   (week-year-field rule (titled "WeekBasedYear"))]
                     (new WeekFields rule (local-weekday-field rule) (week-of-period-field rule :months)
                          (week-of-period-field rule :years)
                          (week-of-week-year-field rule (titled "WeekOfWeekBasedYear") year true) year))))))

(defn- week-fields [rule] @(or (week-fields-by-rule rule) (refuse-argument "Minimal number of days is invalid")))

(defmembers java.time.temporal.WeekFields
  (-ISO [] (week-fields iso-weeks))
  (-SUNDAY_START [] (week-fields [7 1]))
  (-WEEK_BASED_YEARS [] week-based-years)
  (of ([locale] (week-fields (locale-fact locale :week)))
      ([weekday least-days] (week-fields [(long (.getValue (demand DayOfWeek weekday))) (long least-days)]))))

;;; Quarters and Julian days

(def ^:private quarter-years
  (derived-unit "QuarterYears" 7889238
                #(-> %1 (.plus (quot %2 4) (chrono-unit :years)) (.plus (* 3 (rem %2 4)) (chrono-unit :months)))
                #(quot (.until %1 %2 (chrono-unit :months)) 3)))

(defn- quarter-of-month [month] (quot (+ month 2) 3))

(defn- quarter-start [year quarter] (rt/gregorian-day year (- (* 3 quarter) 2) 1))

(def ^:private quarter-of-year
  (let [month #(or (supported-value % :month-of-year) (unsupported-field "QuarterOfYear"))
        range (value-range 1 4)]
    (reify java.time.temporal.TemporalField
      (toString [_] "QuarterOfYear")
      (getBaseUnit [_] quarter-years)
      (getRangeUnit [_] (chrono-unit :years))
      (range [_] range)
      (isDateBased [_] true)
      (isTimeBased [_] false)
      (isSupportedBy [_ t] (some? (supported-value t :month-of-year)))
      (getFrom [_ t] (quarter-of-month (month t)))
      (rangeRefinedBy [_ t] (and (month t) range))
      (adjustInto [this t value]
        (.with t (chrono-field :month-of-year)
               (+ (month t) (* 3 (- (.checkValidValue range value this) (quarter-of-month (month t))))))))))

(def ^:private day-of-quarter
  (let [start  #(quarter-start (year-of-day %) (quarter-of-month (month-of-day %)))
        length #(value-range 1 (- (months-later (start %) 3) (start %)))]
    (derived-field
     {:title "DayOfQuarter" :unit (chrono-unit :days) :within quarter-years :range (value-range 1 90 92)
      :value #(inc (- % (start %))) :moved #(+ (start %1) (dec %2)) :refined length
      :resolve (fn [field values style]
                 (consuming values [(chrono-field :year) quarter-of-year field]
                            (fn [year quarter day]
                              (let [first-day (quarter-start (valid-field :year year)
                                                             (in-field-range quarter-of-year quarter style))]
                                (when (= :strict style) (.checkValidValue (length first-day) day field))
                                (+ first-day (dec (in-field-range field day style)))))))})))

(defmembers java.time.temporal.IsoFields
  (-DAY_OF_QUARTER [] day-of-quarter)
  (-QUARTER_OF_YEAR [] quarter-of-year)
  (-WEEK_OF_WEEK_BASED_YEAR [] iso-week)
  (-WEEK_BASED_YEAR [] iso-week-year)
  (-WEEK_BASED_YEARS [] week-based-years)
  (-QUARTER_YEARS [] quarter-years))

(def ^:private day-counts
  (into {} (for [[title in-1970] {"JulianDay" 2440588 "ModifiedJulianDay" 40587 "RataDie" 719163}]
             [title (derived-field {:title title :unit (chrono-unit :days) :within (chrono-unit :forever)
                                    :range (value-range (+ -365243219162 in-1970) (+ 365241780471 in-1970))
                                    :value #(+ % in-1970) :moved #(- %2 in-1970)
                                    :resolve (fn [field values style]
                                               (consuming values [field]
                                                          #(- (in-field-range field % style) in-1970)))})])))

(defmembers java.time.temporal.JulianFields
  (-JULIAN_DAY [] (day-counts "JulianDay"))
  (-MODIFIED_JULIAN_DAY [] (day-counts "ModifiedJulianDay"))
  (-RATA_DIE [] (day-counts "RataDie")))
