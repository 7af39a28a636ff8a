;; The fields and units of the ISO calendar. Within the prelude a ChronoField or a ChronoUnit is known by its keyword.

(deftime-enum java.time.temporal.ChronoUnit chrono-units true
  [NANOS MICROS MILLIS SECONDS MINUTES HOURS HALF_DAYS DAYS WEEKS MONTHS YEARS DECADES CENTURIES
   MILLENNIA ERAS FOREVER])

(deftime-enum java.time.temporal.ChronoField chrono-fields true
  [NANO_OF_SECOND NANO_OF_DAY MICRO_OF_SECOND MICRO_OF_DAY MILLI_OF_SECOND MILLI_OF_DAY SECOND_OF_MINUTE SECOND_OF_DAY
   MINUTE_OF_HOUR MINUTE_OF_DAY HOUR_OF_AMPM CLOCK_HOUR_OF_AMPM HOUR_OF_DAY CLOCK_HOUR_OF_DAY AMPM_OF_DAY DAY_OF_WEEK
   ALIGNED_DAY_OF_WEEK_IN_MONTH ALIGNED_DAY_OF_WEEK_IN_YEAR DAY_OF_MONTH DAY_OF_YEAR EPOCH_DAY ALIGNED_WEEK_OF_MONTH
   ALIGNED_WEEK_OF_YEAR MONTH_OF_YEAR PROLEPTIC_MONTH YEAR_OF_ERA YEAR ERA INSTANT_SECONDS OFFSET_SECONDS])

(deftime-enum java.time.Month months-of-year false
  [JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER])

(deftime-enum java.time.DayOfWeek days-of-week false [MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY])

(deftime-enum java.time.chrono.IsoEra iso-eras false [BCE CE])

(def ^:private chrono-unit (by-enum-key chrono-units))
(def ^:private chrono-field (by-enum-key chrono-fields))

(defn- unit-key [unit] (when (instance? ChronoUnit unit) (.-key unit)))
(defn- field-key [field] (when (instance? ChronoField field) (.-key field)))

(def ^:private unit-nanos
  {:nanos 1 :micros 1000 :millis (nanos-per :milli) :seconds (nanos-per :second) :minutes (nanos-per :minute)
   :hours (nanos-per :hour) :half-days (* 12 (nanos-per :hour))})

(def ^:private unit-days {:days 1 :weeks 7})

(def ^:private unit-months {:months 1 :years 12 :decades 120 :centuries 1200 :millennia 12000})

;;; Ranges

(defn- outside-range [range value field]
  (if field
    (refuse-time "Invalid value for " field " (valid values " range "): " value)
    (refuse-time "Invalid value (valid values " range "): " value)))

(defrepresentation java.time.temporal.ValueRange [^long least ^long greatest-least ^long least-most ^long most]
  (.getMinimum [_] least)
  (.getLargestMinimum [_] greatest-least)
  (.getSmallestMaximum [_] least-most)
  (.getMaximum [_] most)
  (.isFixed [_] (and (= least greatest-least) (= least-most most)))
  (.isIntValue [_] (and (<= Integer/MIN_VALUE least) (<= most Integer/MAX_VALUE)))
  (.isValidValue [_ value] (<= least (long value) most))
  (.isValidIntValue [this value] (and (.isIntValue this) (.isValidValue this value)))
  (.checkValidValue [this value field] (if (.isValidValue this value) value (outside-range this value field)))
  (.checkValidIntValue [this value field] (if (.isValidIntValue this value) value (outside-range this value field)))
  (.equals [this other] (and (instance? ValueRange other) (= (str this) (str other))))
  (.hashCode [_]
    (folded-hash (reduce unchecked-add least [(bit-shift-left greatest-least 16) (bit-shift-right greatest-least 48)
                                              (bit-shift-left least-most 32) (bit-shift-right least-most 32)
                                              (bit-shift-left most 48) (bit-shift-right most 16)])))
  (.toString [_]
    (str least (when (not= least greatest-least) (str "/" greatest-least)) " - "
         least-most (when (not= least-most most) (str "/" most)))))

(defn- value-range
  ([least most] (new ValueRange least least most most))
  ([least least-most most] (new ValueRange least least least-most most)))

(defn- checked-range [least greatest-least least-most most]
  (cond
    (> least greatest-least) (refuse-argument "Smallest minimum value must be less than largest minimum value")
    (> least-most most)      (refuse-argument "Smallest maximum value must be less than largest maximum value")
    (> greatest-least most)  (refuse-argument "Largest minimum value must be less than largest maximum value")
    (> least least-most)     (refuse-argument "Smallest minimum value must be less than smallest maximum value")
    :else                    (new ValueRange least greatest-least least-most most)))

(defmembers java.time.temporal.ValueRange
  (of ([least most]
       (if (> least most) (refuse-argument "Minimum value must be less than maximum value") (value-range least most)))
      ([least least-most most]
       (if (> least least-most)
         (refuse-argument "Minimum value must be less than smallest maximum value")
         (checked-range least least least-most most)))
      ([least greatest-least least-most most] (checked-range least greatest-least least-most most))))

;;; Fields

(def ^:private field-facts
  "For each field, the unit that it counts, the unit that it counts within, and its range."
  (update-vals
   {:nano-of-second               [:nanos :seconds 0 999999999]
    :nano-of-day                  [:nanos :days 0 86399999999999]
    :micro-of-second              [:micros :seconds 0 999999]
    :micro-of-day                 [:micros :days 0 86399999999]
    :milli-of-second              [:millis :seconds 0 999]
    :milli-of-day                 [:millis :days 0 86399999]
    :second-of-minute             [:seconds :minutes 0 59]
    :second-of-day                [:seconds :days 0 86399]
    :minute-of-hour               [:minutes :hours 0 59]
    :minute-of-day                [:minutes :days 0 1439]
    :hour-of-ampm                 [:hours :half-days 0 11]
    :clock-hour-of-ampm           [:hours :half-days 1 12]
    :hour-of-day                  [:hours :days 0 23]
    :clock-hour-of-day            [:hours :days 1 24]
    :ampm-of-day                  [:half-days :days 0 1]
    :day-of-week                  [:days :weeks 1 7]
    :aligned-day-of-week-in-month [:days :weeks 1 7]
    :aligned-day-of-week-in-year  [:days :weeks 1 7]
    :day-of-month                 [:days :months 1 28 31]
    :day-of-year                  [:days :years 1 365 366]
    :epoch-day                    [:days :forever -365243219162 365241780471]
    :aligned-week-of-month        [:weeks :months 1 4 5]
    :aligned-week-of-year         [:weeks :years 1 53]
    :month-of-year                [:months :years 1 12]
    :proleptic-month              [:months :forever -11999999988 11999999999]
    :year-of-era                  [:years :eras 1 999999999 1000000000]
    :year                         [:years :forever -999999999 999999999]
    :era                          [:eras :forever 0 1]
    :instant-seconds              [:seconds :forever -31557014167219200 31556889864403199]
    :offset-seconds               [:seconds :forever -64800 64800]}
   (fn [[unit within & bounds]] {:unit unit :within within :range (apply value-range bounds)})))

(def ^:private clock-field-keys (set (map #(.-key %) (subvec chrono-fields 0 15))))
(def ^:private date-field-keys (set (map #(.-key %) (subvec chrono-fields 15 28))))

(defn- field-range [key] (:range (field-facts key)))

(defn- valid-field
  "Returns value as a long, if the field may have it."
  ^long [key value]
  (let [range (field-range key) value (long value)]
    (if (<= (.-least range) value (.-most range)) value (outside-range range value (chrono-field key)))))

(defn- local-field
  "The value of a field at a nanosecond of a day."
  ^long [key ^long day ^long nano]
  (case key
    :nano-of-second               (rem nano (nanos-per :second))
    :nano-of-day                  nano
    :micro-of-second              (rem (quot nano 1000) 1000000)
    :micro-of-day                 (quot nano 1000)
    :milli-of-second              (rem (quot nano (nanos-per :milli)) 1000)
    :milli-of-day                 (quot nano (nanos-per :milli))
    :second-of-minute             (rem (quot nano (nanos-per :second)) 60)
    :second-of-day                (quot nano (nanos-per :second))
    :minute-of-hour               (rem (quot nano (nanos-per :minute)) 60)
    :minute-of-day                (quot nano (nanos-per :minute))
    :hour-of-ampm                 (rem (quot nano (nanos-per :hour)) 12)
    :clock-hour-of-ampm           (inc (rem (+ (quot nano (nanos-per :hour)) 11) 12))
    :hour-of-day                  (quot nano (nanos-per :hour))
    :clock-hour-of-day            (inc (rem (+ (quot nano (nanos-per :hour)) 23) 24))
    :ampm-of-day                  (quot nano (* 12 (nanos-per :hour)))
    :day-of-week                  (weekday-of day)
    :aligned-day-of-week-in-month (inc (rem (dec (day-in-month day)) 7))
    :aligned-day-of-week-in-year  (inc (rem (dec (day-in-year day)) 7))
    :day-of-month                 (day-in-month day)
    :day-of-year                  (day-in-year day)
    :epoch-day                    day
    :aligned-week-of-month        (inc (quot (dec (day-in-month day)) 7))
    :aligned-week-of-year         (inc (quot (dec (day-in-year day)) 7))
    :month-of-year                (month-of-day day)
    :proleptic-month              (+ (* 12 (year-of-day day)) (dec (month-of-day day)))
    :year-of-era                  (let [year (year-of-day day)] (if (pos? year) year (- 1 year)))
    :year                         (year-of-day day)
    :era                          (if (pos? (year-of-day day)) 1 0)))

(defn- valid-day
  "The days from 1970 to a date that must exist."
  [year month day]
  (let [year (valid-field :year year) month (valid-field :month-of-year month) day (valid-field :day-of-month day)]
    (cond
      (<= day (days-in-month year month)) (rt/gregorian-day year month day)
      (= 29 day) (refuse-time "Invalid date 'February 29' as '" year "' is not a leap year")
      :else      (refuse-time "Invalid date '" (months-of-year (dec month)) " " day "'"))))

(defn- valid-ordinal-day [year day]
  (let [year (valid-field :year year) day (valid-field :day-of-year day)]
    (if (<= day (days-in-year year))
      (rt/gregorian-day year 1 day)
      (refuse-time "Invalid date 'DayOfYear 366' as '" year "' is not a leap year"))))

(defn- nearest-day
  "The days from 1970 to a date, or to the end of its month if that is too short."
  [year month day]
  (rt/gregorian-day (valid-field :year year) month (min day (days-in-month year month))))

(defn- months-later [day months]
  (let [month (unchecked-add (local-field :proleptic-month day 0) (long months))]
    (nearest-day (div-down month 12) (inc (mod month 12)) (day-in-month day))))

(defn- whole-months
  "How many months fit from one day to another."
  [start end]
  (let [place #(+ (* 32 (local-field :proleptic-month % 0)) (day-in-month %))]
    (quot (- (place end) (place start)) 32)))

(defn- valid-nano
  ([hour minute] (valid-nano hour minute 0 0))
  ([hour minute second] (valid-nano hour minute second 0))
  ([hour minute second nano]
   (+ (* (valid-field :hour-of-day hour) (nanos-per :hour))
      (* (valid-field :minute-of-hour minute) (nanos-per :minute))
      (* (valid-field :second-of-minute second) (nanos-per :second))
      (valid-field :nano-of-second nano))))

(defn- day-with-field [day key value]
  (let [year      (year-of-day day)
        month     (month-of-day day)
        change    (- value (local-field key day 0))
        with-year #(nearest-day % month (day-in-month day))]
    (case key
      :day-of-month (valid-day year month value)
      :day-of-year  (valid-ordinal-day year value)
      :year         (with-year value)
      :year-of-era  (with-year (if (pos? year) value (- 1 value)))
      :era          (if (zero? change) day (with-year (- 1 year)))
      (if-let [days (unit-days (:unit (field-facts key)))]
        (+ day (* days change))
        (months-later day change)))))

(defn- nano-with-field [nano key value]
  (let [length (unit-nanos (:unit (field-facts key)))
        moved  #(+ nano (* length (- %2 (local-field %1 0 nano))))]
    (case key
      :clock-hour-of-ampm (moved :hour-of-ampm (rem value 12))
      :clock-hour-of-day  (moved :hour-of-day (rem value 24))
      (:micro-of-second :micro-of-day :milli-of-second :milli-of-day) (- (moved key value) (rem nano length))
      (moved key value))))

(defn- range-on-day [key day]
  (let [length (days-in-month (year-of-day day) (month-of-day day))]
    (case key
      :day-of-month          (value-range 1 length)
      :day-of-year           (value-range 1 (days-in-year (year-of-day day)))
      :aligned-week-of-month (value-range 1 (if (= 28 length) 4 5))
      :year-of-era           (value-range 1 (if (pos? (year-of-day day)) 999999999 1000000000))
      (field-range key))))

(defn- field-texts
  "The names of the values of a field, from its least value on, or nil if it has none."
  [key style locale]
  (when (#{:era :quarter-of-year :month-of-year :day-of-week :ampm-of-day} key)
    (in-text-style (locale-fact locale key) style)))

(defmembers java.time.temporal.ChronoField
  :also (time-enum-members chrono-fields)
  (.getBaseUnit [this] (chrono-unit (:unit (field-facts (.-key this)))))
  (.getRangeUnit [this] (chrono-unit (:within (field-facts (.-key this)))))
  (.range [this] (field-range (.-key this)))
  (.isDateBased [this] (contains? date-field-keys (.-key this)))
  (.isTimeBased [this] (contains? clock-field-keys (.-key this)))
  (.checkValidValue [this value] (valid-field (.-key this) value))
  (.checkValidIntValue [this value] (.checkValidIntValue (field-range (.-key this)) value this))
  (.getDisplayName [this locale] (get (locale-fact locale :field-names) (str this) (str this)))
  (.isSupportedBy [this t] (.isSupported t this))
  (.rangeRefinedBy [this t] (.range t this))
  (.getFrom [this t] (.getLong t this))
  (.adjustInto [this t value] (.with t this value)))

(defmembers java.time.temporal.TemporalField
  (.getDisplayName [this _] (str this))
  (.resolve [_ _ _ _] nil))
