;; The members of java.util.Date and its subclasses that need a time zone, and format's %t conversions. The keys that
;; start with % are what the runtime asks for.

(defn- local-calendar [millis] (calendar-at (blank-calendar (default-time-zone) [7 1]) millis))

(defn- millis-of-fields
  "The time for a year since 1900, a month from zero, a day and any of an hour, a minute and a second."
  [zone year & more]
  (time-from-fields (calendar-set-all (blank-calendar zone [7 1]) date-and-clock-keys
                                      (cons (+ 1900 (int year)) (map int more)))))

(defn- local-date-of [c & fields] (rt/new-date c (apply millis-of-fields (default-time-zone) fields)))

(defn- date-field [date key] (calendar-value (local-calendar (.getTime date)) key))

(def ^:private american-zones
  {"gmt" 0 "ut" 0 "utc" 0 "est" -300 "edt" -240 "cst" -360 "cdt" -300 "mst" -420 "mdt" -360 "pst" -480 "pdt" -420})

(defn- read-date-word [{:keys [hour month] :as found} ^String word]
  (let [place (fn [names] (first (keep-indexed #(when (.startsWith (.toLowerCase (str %2)) word) %1) names)))]
    (cond
      (< (count word) 2)                       nil
      (#{"am" "pm"} word)                      (when (<= 1 (or hour 0) 12)
                                                 (assoc found :hour (+ (rem hour 12) (if (= "pm" word) 12 0))))
      (american-zones word)                    (assoc found :offset (american-zones word))
      (place months-of-year)                   (when-not month (assoc found :month (place months-of-year)))
      (place days-of-week)                     found)))

(defn- read-date-number
  "What a number means depends on the mark before it, on the character after it, and on what is still missing."
  [{:keys [year month day hour minute second offset] :as found} sign n after]
  (let [ends? (or (nil? after) (<= (int after) 32) (#{\, \-} after))]
    (cond
      (and sign (or (= "+" sign) year))
      (when (#{nil 0} offset)
        (assoc found :offset (* (if (= "+" sign) 1 -1) (if (< n 24) (* 60 n) (+ (rem n 100) (* 60 (quot n 100)))))))

      (>= n 70)                     (when (and (not year) (or (and ends? (not= \- after)) (= \/ after)))
                                      (assoc found :year n))
      (= \: after)                  (cond (not hour) (assoc found :hour n) (not minute) (assoc found :minute n))
      (= \/ after)                  (cond (not month) (assoc found :month (dec n)) (not day) (assoc found :day n))
      (not ends?)                   nil
      (and hour (not minute))       (assoc found :minute n)
      (and minute (not second))     (assoc found :second n)
      (not day)                     (assoc found :day n)
      (and (not year) month)        (assoc found :year n))))

(defn- century-start
  "The time from which years of two digits count: 80 years before now."
  [now]
  (:time (calendar-with-time (calendar-add (local-calendar now) :year -80))))

(defn- year-from [start two-digits] (+ start (mod (- two-digits start) 100)))

(defn- read-loose-date [text]
  (let [text   (.toLowerCase (.replaceAll (str text) "\\([^)]*\\)?" " "))
        tokens (re-seq #"([+-])?\s*(\d{1,9})(?=(.?))|([a-z]+)|[^\s,/:+-]" text)
        {:keys [year month day hour minute second offset] :or {hour 0 minute 0 second 0}}
        (reduce (fn [found [_ sign digits after word]]
                  (or (cond
                        word (read-date-word found word)
                        digits (read-date-number found sign (parse-long digits) (first after)))
                      (reduced nil)))
                {} tokens)]
    (when-not (and year month day) (throw (IllegalArgumentException.)))
    (let [first-year #(calendar-value (local-calendar (century-start (System/currentTimeMillis))) :year)
          year       (if (< year 100) (year-from (first-year) year) year)]
      (millis-of-fields (if offset (time-zone-named "UTC") (default-time-zone)) (- year 1900) month day hour
                        (- minute (or offset 0)) second))))

;;; %t

(def ^:private composite-conversions {\R "H:M" \T "H:M:S" \D "m/d/y" \F "Y-m-d" \c "a b d T Z Y" \r "I:M:S P"})

(defn- time-conversion
  "The text of a conversion, where (value key) gives a ChronoField, :zone-name or :epoch-milli."
  [letter value]
  (let [locale (usual-locale)
        two    #(rt/zero-padded (value %) 2)
        named  #((names-of-values %1 (text-style %2) locale) (value %1))
        ampm   #((locale-fact locale :legacy-ampm) (value :ampm-of-day))]
    (case letter
      \H (two :hour-of-day)
      \k (value :hour-of-day)
      \I (two :clock-hour-of-ampm)
      \l (value :clock-hour-of-ampm)
      \M (two :minute-of-hour)
      \S (two :second-of-minute)
      \L (rt/zero-padded (value :milli-of-second) 3)
      \N (rt/zero-padded (value :nano-of-second) 9)
      \p (.toLowerCase ^String (ampm))
      \P (.toUpperCase ^String (ampm))
      \z (let [minutes (quot (abs (value :offset-seconds)) 60)]
           (str (if (neg? (value :offset-seconds)) "-" "+")
                (rt/zero-padded (+ (* 100 (quot minutes 60)) (rem minutes 60)) 4)))
      \Z (value :zone-name)
      \s (value :instant-seconds)
      \Q (value :epoch-milli)
      \B (named :month-of-year :full)
      (\b \h) (named :month-of-year :short)
      \A (named :day-of-week :full)
      \a (named :day-of-week :short)
      \C (rt/zero-padded (quot (value :year-of-era) 100) 2)
      \Y (rt/zero-padded (value :year-of-era) 4)
      \y (rt/zero-padded (rem (value :year-of-era) 100) 2)
      \j (rt/zero-padded (value :day-of-year) 3)
      \m (two :month-of-year)
      \d (two :day-of-month)
      \e (value :day-of-month)
      (if-let [layout (composite-conversions letter)] (apply str (map #(time-conversion % value) layout)) letter))))

(defn- calendar-reader [{:keys [time zone] :as calendar}]
  (let [[day millis standard saving :as clock] (wall-clock calendar)]
    #(case %
       :zone-name       (time-zone-name zone (not (zero? saving)) false (usual-locale))
       :epoch-milli     time
       :instant-seconds (quot time 1000)
       :offset-seconds  (quot (+ standard saving) 1000)
       :year-of-era     (calendar-field calendar clock :year)
       :month-of-year   (mixed-part calendar day 1)
       (:day-of-month :day-of-year) (calendar-field calendar clock %)
       (local-field % day (* millis (nanos-per :milli))))))

(defn- accessor-reader [t]
  #(case %
     :zone-name   (let [zone (zone-from t) second (supported-value t :instant-seconds)]
                    (if (and second (instance? ZoneRegion zone))
                      (time-zone-name (time-zone-for zone) (not (zero? (daylight-saving-at (zone-rules zone) second)))
                                      false (usual-locale))
                      (str zone)))
     :epoch-milli (+ (* 1000 (field-value t :instant-seconds)) (field-value t :milli-of-second))
     (field-value t %)))

(defn- format-time-argument
  "The text of a %t conversion, or nil if it does not apply to x."
  [letter x]
  (some-> (cond
            (instance? Long x)               (time-conversion letter (calendar-reader (local-calendar x)))
            (instance? java.util.Date x)     (time-conversion letter (calendar-reader (local-calendar (.getTime x))))
            (instance? java.util.Calendar x)
            (time-conversion letter (calendar-reader (calendar-at (calendar-of x) (lenient-time x))))
            (instance? java.time.temporal.TemporalAccessor x)
            (try (if (= \F letter)
                   (rt/date-text (rt/gregorian-day (field-value x :year) (field-value x :month-of-year)
                                                (field-value x :day-of-month)))
                   (time-conversion letter (accessor-reader x)))
                 (catch java.time.DateTimeException _ nil)))
          str))

;;; Members

(defn- set-date-field
  "A Timestamp keeps what it has beyond the millisecond."
  [date key value]
  (let [nanos (when (instance? java.sql.Timestamp date) (.getNanos date))]
    (.setTime date (time-from-fields (calendar-set (local-calendar (.getTime date)) key value)))
    (some->> nanos (.setNanos date))))

(def ^:private date-field-members
  (into {} (for [[title key origin] [["Year" :year 1900] ["Month" :month 0] ["Date" :day-of-month 0]
                                     ["Hours" :hour-of-day 0] ["Minutes" :minute 0] ["Seconds" :second 0]]
                 member {(str ".get" title) (fn [date] (int (- (date-field date key) origin)))
                         (str ".set" title) (fn [date value] (set-date-field date key (+ origin (int value))))}]
             member)))

(defmembers java.util.Date
  :also date-field-members
  (new [year month day & clock] (apply local-date-of java.util.Date year month day clock))
  (from [t]
    (rt/new-date java.util.Date (try (epoch-milli (of-kind :instant t))
                                     (catch ArithmeticException cause (throw (IllegalArgumentException. cause))))))
  (parse [text] (read-loose-date text))
  (UTC [year month day hour minute second] (millis-of-fields (time-zone-named "UTC") year month day hour minute second))
  (.toInstant [date] (instant-of-millis (.getTime date)))
  (.getDay [date] (int (dec (date-field date :day-of-week))))
  (.getTimezoneOffset [date] (int (quot (.getOffset (default-time-zone) (.getTime date)) -60000)))
  (.toLocaleString [date] (.format (java.text.DateFormat/getDateTimeInstance) date))
  (.toGMTString [date]
    (.format (doto (java.text.SimpleDateFormat. "d MMM y HH:mm:ss 'GMT'" java.util.Locale/US)
               (.setTimeZone (time-zone-named "UTC")))
             date))
  (%read [text] (rt/new-date java.util.Date (read-loose-date text)))
  (%offset [millis] (.getOffset (default-time-zone) millis))
  (%zone-name [millis]
    (time-zone-name (default-time-zone) (not (zero? (second (time-zone-offsets (default-time-zone) millis)))) false
                    java.util.Locale/US))
  (%t [letter x] (format-time-argument letter x)))

(defn- refusing-members
  "The members that a subclass in java.sql takes away, since it has only a date or only a time."
  [keys]
  (into {".toInstant" (fn [_] (throw (UnsupportedOperationException.)))}
        (for [key keys] [key (fn [& _] (throw (IllegalArgumentException.)))])))

(defn- sql-fields
  "The numbers in the groups of a regular expression that text must match."
  [pattern text message]
  (map #(some-> % parse-long)
       (rest (or (some->> text (re-matches pattern)) (throw (IllegalArgumentException. ^String message))))))

(defn- sql-value [c [year month & more]] (apply local-date-of c (- year 1900) (dec month) more))

(defn- moment-numbers [t keys] (map #(moment-field t %) keys))

(defn- local-day [date]
  (valid-day (date-field date :year) (inc (date-field date :month)) (date-field date :day-of-month)))

(defn- local-nano [date nano]
  (valid-nano (date-field date :hour-of-day) (date-field date :minute) (date-field date :second) nano))

(defmembers java.sql.Date
  :also (refusing-members [".getHours" ".getMinutes" ".getSeconds" ".setHours" ".setMinutes" ".setSeconds"])
  (new ([millis] (rt/new-date java.sql.Date millis))
       ([year month day] (local-date-of java.sql.Date year month day)))
  (valueOf [x]
    (sql-value java.sql.Date (if (instance? LocalDate x)
                               (moment-numbers x [:year :month-of-year :day-of-month])
                               (sql-fields #"(\d{4})-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01])" x nil))))
  (.toLocalDate [date] (moment :date (local-day date) 0))
  (.toString [date] (format "%tF" date)))

(defmembers java.sql.Time
  :also (refusing-members [".getYear" ".getMonth" ".getDay" ".getDate" ".setYear" ".setMonth" ".setDate"])
  (new ([millis] (rt/new-date java.sql.Time millis))
       ([hour minute second] (local-date-of java.sql.Time 70 0 1 hour minute second)))
  (valueOf [x]
    (apply local-date-of java.sql.Time 70 0 1 (if (instance? LocalTime x)
                                                (moment-numbers x [:hour-of-day :minute-of-hour :second-of-minute])
                                                (sql-fields #"(\d{1,9}):(\d{1,9}):(\d{1,9})" x nil))))
  (.toLocalTime [time] (moment :time 0 (local-nano time 0)))
  (.toString [time] (format "%tT" time)))

(defn- with-nanos [timestamp nanos] (doto timestamp (.setNanos nanos)))

(defn- read-timestamp [text]
  (let [[_ whole fraction] (re-matches #"(?s)(.*?)(?:\.(\d{1,9}))?"
                                       (.trim ^String (or text (refuse-argument "null string"))))]
    (with-nanos (sql-value java.sql.Timestamp
                           (sql-fields #"(\d{4})-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01]) (\d{1,9}):(\d{1,9}):(\d{1,9})"
                                       whole
                                       "Timestamp format must be yyyy-mm-dd hh:mm:ss[.fffffffff]"))
      (parse-long (subs (str fraction "000000000") 0 9)))))

(defmembers java.sql.Timestamp
  (new ([millis] (rt/new-date java.sql.Timestamp millis))
       ([year month day hour minute second nanos]
        (with-nanos (local-date-of java.sql.Timestamp year month day hour minute second) nanos)))
  (from [t] (with-nanos (rt/new-date java.sql.Timestamp (.getTime (java.util.Date/from t))) (nano-of-second t)))
  (valueOf [x]
    (if (instance? LocalDateTime x)
      (with-nanos (sql-value java.sql.Timestamp
                             (moment-numbers x [:year :month-of-year :day-of-month :hour-of-day :minute-of-hour
                                                :second-of-minute]))
        (nano-of-second x))
      (read-timestamp x)))
  (.toInstant [time] (instant-at (div-down (.getTime time) 1000) (.getNanos time)))
  (.toLocalDateTime [time] (moment :date-time (local-day time) (local-nano time (.getNanos time))))
  (.toString [time]
    (format "%tF %<tT.%s" time (or (not-empty (without-end-zeros (rt/zero-padded (.getNanos time) 9))) "0"))))
