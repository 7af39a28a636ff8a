;; What the classes for dates, times and text formats share: arithmetic, enums, failures, and the texts of locales.

(defmacro ^:private nanos-per
  "The nanoseconds in a :milli, :second, :minute, :hour or :day, as a literal."
  [unit]
  ({:milli 1000000 :second 1000000000 :minute 60000000000 :hour 3600000000000 :day 86400000000000} unit))

(defn- div-down ^long [^long n ^long divisor] (Math/floorDiv n divisor))

(defn- exact-long [n]
  (if (<= Long/MIN_VALUE n Long/MAX_VALUE) (long n) (throw (ArithmeticException. "long overflow"))))

(defn- exact-int [n] (Math/toIntExact (long n)))

(defn- without-end-zeros [^String digits]
  (loop [end (count digits)]
    (if (and (pos? end) (= \0 (.charAt digits (dec end)))) (recur (dec end)) (subs digits 0 end))))

(defn- refuse-time [& words] (throw (java.time.DateTimeException. ^String (apply str words))))

(defn- refuse-temporal [& words]
  (throw (java.time.temporal.UnsupportedTemporalTypeException. ^String (apply str words))))

(defn- time-parse-exception [message text index cause]
  (rt/detailed-exception java.time.format.DateTimeParseException message cause {:text (str text) :index (int index)}))

(defmembers java.time.format.DateTimeParseException
  (new ([message text index] (time-parse-exception message text index nil))
       ([message text index cause] (time-parse-exception message text index cause)))
  (.getParsedString [this] (:text (rt/exception-details this)))
  (.getErrorIndex [this] (:index (rt/exception-details this))))

;;; Enums

(defmacro ^:private deftime-enum
  "Defines an enum, and the var constants as the vector of them. Each has its name as a keyword in its field key. With
  titled?, its text is its name in camel case."
  [class-name constants titled? names]
  (let [words #(.split (.toLowerCase (name %)) "_")
        title #(apply str (for [word (words %)]
                            (if (= "ampm" word) "AmPm" (str (.toUpperCase (subs word 0 1)) (subs word 1)))))]
    `(do (defrepresentation ~class-name ~'[name ordinal key text]
           ~@'[(.toString [_] text)
               (.getDeclaringClass [this] (class this))
               (.compareTo [this other] (- ordinal (.-ordinal (demand (class this) other))))])
         (def ~(vary-meta constants assoc :private true)
           ~(vec (for [[ordinal constant] (map-indexed vector names)]
                   `(new ~class-name ~(name constant) (int ~ordinal)
                         ~(keyword (apply str (interpose "-" (words constant))))
                         ~(if titled? (title constant) (name constant)))))))))

(defn- by-enum-key [constants] (into {} (for [constant constants] [(.-key constant) constant])))

(defn- time-enum-members [constants]
  (let [c (class (first constants))]
    (into {"values"  (fn [] (into-array c constants))
           "valueOf" (fn [wanted]
                       (or (first (filter #(= (demand String wanted) (.-name %)) constants))
                           (refuse-argument "No enum constant "
                                            (.replace ^String (rt/class-name c) "$" ".") "." wanted)))}
          (for [constant constants] [(str "-" (.-name constant)) (fn [] constant)]))))

(defn- numbered-members
  "Static int fields with these names, numbered from start."
  [start names]
  (into {} (map-indexed (fn [index field] [(str "-" field) (fn [] (int (+ start index)))]) names)))

(deftime-enum java.time.format.TextStyle text-styles false
              [FULL FULL_STANDALONE SHORT SHORT_STANDALONE NARROW NARROW_STANDALONE])
(deftime-enum java.time.format.FormatStyle format-styles false [FULL LONG MEDIUM SHORT])
(deftime-enum java.time.format.ResolverStyle resolver-styles false [STRICT SMART LENIENT])
(deftime-enum java.time.format.SignStyle sign-styles false [NORMAL ALWAYS NEVER NOT_NEGATIVE EXCEEDS_PAD])

(def ^:private text-style (by-enum-key text-styles))

(defmembers java.time.format.FormatStyle :also (time-enum-members format-styles))
(defmembers java.time.format.ResolverStyle :also (time-enum-members resolver-styles))
(defmembers java.time.format.SignStyle :also (time-enum-members sign-styles))

(defmembers java.time.format.TextStyle
  :also (time-enum-members text-styles)
  (.isStandalone [this] (odd? (.-ordinal this)))
  (.asStandalone [this] (text-styles (bit-or (.-ordinal this) 1)))
  (.asNormal [this] (text-styles (bit-and-not (.-ordinal this) 1))))

;;; Texts

(defn- in-text-style
  "The entry for a TextStyle in a fact that has one for each."
  [entries style]
  (let [ordinal (.-ordinal (demand TextStyle style))]
    (or (entries ordinal) (entries (dec ordinal)))))

(defn- localized-pattern
  "The pattern for a date, a time or both, in styles numbered from full to short."
  [{:keys [date time both]} date-style time-style]
  (if (and date-style time-style)
    (-> ^String (get-in both [date-style time-style])
        (.replace "{1}" (str (date date-style)))
        (.replace "{0}" (str (time time-style))))
    (if date-style (date date-style) (time time-style))))

(defn- zone-names-in
  "The names of the zone with this id, or nil: long and short, for standard time, for daylight time and for either."
  [locale id]
  (when-let [english (table-value "zone-names" id)]
    (or ((locale-fact locale :zone-names) id)
        (if (locale-fact locale :other-zones?)
          english
          (rt/absent (str "The name of " id " in the locale \"" locale "\""))))))

;;; Days

(defn- year-of-day ^long [^long day] (rt/gregorian-part day 0))
(defn- month-of-day ^long [^long day] (rt/gregorian-part day 1))
(defn- day-in-month ^long [^long day] (rt/gregorian-part day 2))
(defn- day-in-year ^long [^long day] (inc (- day (rt/gregorian-day (year-of-day day) 1 1))))

(defn- weekday-of
  "From 1 for Monday to 7."
  ^long [^long day]
  (inc (Math/floorMod (+ day 3) 7)))

(defn- weekday-from ^long [^long day ^long weekday] (+ day (Math/floorMod (- weekday (weekday-of day)) 7)))
(defn- weekday-until ^long [^long day ^long weekday] (weekday-from (- day 6) weekday))

(defn- first-week-start
  "Where week one starts in a month or year that starts on day, if weeks start on weekday and need this many days."
  ^long [^long day ^long weekday ^long least-days]
  (weekday-until (+ day least-days -1) weekday))

(defn- days-in-month ^long [^long year ^long month]
  (- (rt/gregorian-day year (inc month) 1) (rt/gregorian-day year month 1)))

(defn- gregorian-leap? [^long year]
  (and (zero? (rem year 4)) (or (not (zero? (rem year 100))) (zero? (rem year 400)))))

(defn- days-in-year ^long [^long year] (if (gregorian-leap? year) 366 365))

(defn- folded-hash [n] (Long/hashCode (long n)))
