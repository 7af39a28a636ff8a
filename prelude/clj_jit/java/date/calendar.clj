;; GregorianCalendar. Its state is a map of its :zone, its :week rule, :lenient?, the :cutover from the Julian calendar
;; and the :time in milliseconds. Setting a field takes the time away and leaves the :fields, each by its key as
;; [value stamp]. A stamp of zero marks what was computed; of the others, the latest decide how the time follows.

(def ^:private calendar-keys
  [:era :year :month :week-of-year :week-of-month :day-of-month :day-of-year :day-of-week :day-of-week-in-month :am-pm
   :hour :hour-of-day :minute :second :millisecond :zone-offset :dst-offset])

(def ^:private calendar-limits
  "For each field its least value, the least of its maximums, and its greatest value."
  (zipmap calendar-keys
          [[0 1 1] [1 292269054 292278994] [0 11 11] [1 50 53] [0 3 6] [1 28 31] [1 355 366] [1 7 7] [1 3 6] [0 1 1]
           [0 11 11] [0 23 23] [0 59 59] [0 59 59] [0 999 999] [-46800000 50400000 50400000] [0 1200000 7200000]]))

(def ^:private calendar-clock-millis
  {:am-pm 43200000 :hour 3600000 :hour-of-day 3600000 :minute 60000 :second 1000 :millisecond 1})

(defn- calendar-key [index]
  (or (get calendar-keys (long index))
      (throw (ArrayIndexOutOfBoundsException. (str "Index " index " out of bounds for length 17")))))

(defn- calendar-field-name [key] (.toUpperCase (.replace (name key) "-" "_")))

(defn- from-sunday [weekday] (inc (mod weekday 7)))
(defn- from-monday [weekday] (inc (mod (- weekday 2) 7)))

(defn- blank-calendar [zone week] {:zone zone :week week :lenient? true :cutover -12219292800000 :fields {}})

(defn- calendar-at [calendar millis] (assoc calendar :time (long millis) :fields nil))

;;; Days, in whichever calendar is in force

(defn- mixed-day [{:keys [cutover]} year month day]
  (let [gregorian (rt/gregorian-day year month day)]
    (if (>= gregorian (div-down cutover 86400000)) gregorian (rt/julian-day year month day))))

(defn- mixed-part [{:keys [cutover]} day part]
  (if (>= day (div-down cutover 86400000)) (rt/gregorian-part day part) (rt/julian-part day part)))

(defn- period-start
  "The first day of the month or of the year that day is in, or of the one that many later."
  [calendar period day later]
  (let [year (mixed-part calendar day 0)]
    (if (= :month period)
      (mixed-day calendar year (+ (mixed-part calendar day 1) later) 1)
      (mixed-day calendar (+ year later) 1 1))))

(defn- first-week-from [{[weekday least-days] :week} day] (first-week-start day weekday least-days))

(defn- week-year-shift
  "Whether day is in a week of the year before (-1), of its own (0) or of the next (1)."
  [calendar day]
  (let [start #(first-week-from calendar (period-start calendar :year day %))]
    (cond (< day (start 0)) -1 (< day (start 1)) 0 :else 1)))

(defn- clock-at
  "The day and its millisecond at a time, followed by the standard offset and the daylight saving that give them."
  [time standard saving]
  (let [millis (+ (mod time 86400000) standard saving)]
    [(+ (div-down time 86400000) (div-down millis 86400000)) (mod millis 86400000) standard saving]))

(defn- wall-clock [{:keys [time zone]}] (apply clock-at time (time-zone-offsets zone time)))

(defn- calendar-field [calendar [day millis standard saving] key]
  (case key
    :era                  (if (pos? (mixed-part calendar day 0)) 1 0)
    :year                 (let [year (mixed-part calendar day 0)] (if (pos? year) year (- 1 year)))
    :month                (dec (mixed-part calendar day 1))
    :week-of-year
    (week-number (first-week-from calendar (period-start calendar :year day (week-year-shift calendar day))) day)
    :week-of-month        (week-number (first-week-from calendar (period-start calendar :month day 0)) day)
    :day-of-month         (mixed-part calendar day 2)
    :day-of-year          (inc (- day (period-start calendar :year day 0)))
    :day-of-week          (from-sunday (weekday-of day))
    :day-of-week-in-month (week-number (period-start calendar :month day 0) day)
    :am-pm                (quot millis 43200000)
    :hour                 (rem (quot millis 3600000) 12)
    :hour-of-day          (quot millis 3600000)
    :minute               (rem (quot millis 60000) 60)
    :second               (rem (quot millis 1000) 60)
    :millisecond          (rem millis 1000)
    :zone-offset          standard
    :dst-offset           saving))

(defn- calendar-value [calendar key] (calendar-field calendar (wall-clock calendar) key))

(defn- calendar-week-year [calendar]
  (let [[day] (wall-clock calendar)] (+ (mixed-part calendar day 0) (week-year-shift calendar day))))

;;; From fields to a time

(defn- calendar-fields [calendar]
  (or (:fields calendar)
      (let [clock (wall-clock calendar)]
        (into {} (for [key calendar-keys] [key [(calendar-field calendar clock key) 0]])))))

(defn- calendar-set [calendar key value]
  (let [stamp (inc (:stamp calendar 0))]
    (assoc calendar :time nil :stamp stamp :fields (assoc (calendar-fields calendar) key [(long value) stamp]))))

(defn- calendar-set-all [calendar keys values]
  (reduce (fn [calendar [key value]] (calendar-set calendar key value)) calendar (map vector keys values)))

(defn- deciding-day-field
  "The field that says which day is meant, where (stamp key) is -1 for one that is not set."
  [stamp]
  (let [weeks   [:week-of-month :day-of-week-in-month :week-of-year]
        paired  #(if (or (neg? (stamp %)) (neg? (stamp :day-of-week))) -1 (max (stamp %) (stamp :day-of-week)))
        whole   (concat [[:day-of-month (stamp :day-of-month) 0]] (for [key weeks] [key (paired key) (stamp key)])
                        [[:day-of-year (stamp :day-of-year) 0]])
        partial (for [key weeks]
                  [key (max (stamp key) (if (= :day-of-week-in-month key) (stamp :day-of-week) -1)) (stamp key)])
        latest  (fn [ways]
                  (reduce #(if (pos? (compare (subvec %2 1) (subvec %1 1))) %2 %1) [nil -1 Long/MAX_VALUE] ways))]
    (or (first (latest whole)) (first (latest partial)) :day-of-month)))

(defn- day-from-fields [calendar value stamp]
  (let [year    (case (long (value :era 1))
                  1 (value :year 1970)
                  0 (- 1 (value :year 1970))
                  (refuse-argument "Invalid era"))
        month   (inc (value :month 0))
        start   #(mixed-day calendar year % 1)
        weekday (from-monday (value :day-of-week (from-sunday (first (:week calendar)))))
        key     (deciding-day-field stamp)
        n       (value key 1)]
    (case key
      :day-of-month         (mixed-day calendar year month n)
      :day-of-year          (+ (start 1) (dec n))
      :week-of-month        (weekday-from (+ (first-week-from calendar (start month)) (* 7 (dec n))) weekday)
      :week-of-year         (weekday-from (+ (first-week-from calendar (start 1)) (* 7 (dec n))) weekday)
      :day-of-week-in-month (weekday-from (if (neg? n)
                                            (+ (start (inc month)) (* 7 n))
                                            (+ (start month) (* 7 (dec n))))
                                          weekday))))

(defn- time-from-fields [{:keys [fields zone] :as calendar}]
  (let [value  (fn [key default] (get (fields key) 0 default))
        stamp  #(get (fields %) 1 -1)
        halves (if (or (neg? (stamp :hour-of-day)) (not-any? neg? (map stamp [:hour :am-pm])))
                 (max (stamp :hour) (stamp :am-pm))
                 -1)
        clock  (into [:minute :second :millisecond] (if (> halves (stamp :hour-of-day)) [:hour :am-pm] [:hour-of-day]))
        local  (unchecked-add (unchecked-multiply 86400000 (long (day-from-fields calendar value stamp)))
                              (long (reduce #(+ %1 (* (calendar-clock-millis %2) (value %2 0))) 0 clock)))
        offsets (map (fn [key own] (if (pos? (stamp key)) (value key 0) own)) [:zone-offset :dst-offset]
                     (time-zone-offsets-on-wall zone local))]
    (unchecked-subtract local (long (apply + offsets)))))

(defn- calendar-with-time
  "The calendar with its time worked out. Unless it is lenient, each field that was set must come out as it was."
  [{:keys [time fields lenient?] :as calendar}]
  (if time
    calendar
    (let [given (when-not lenient?
                  (for [key calendar-keys :let [[value stamp] (fields key)] :when (some-> stamp pos?)] [key value]))]
      (doseq [[key value] given :let [[least _ most] (calendar-limits key)]]
        (when-not (<= least value most) (refuse-argument (calendar-field-name key))))
      (let [result                (calendar-at calendar (time-from-fields calendar))
            [_ _ standard saving] (when (seq given) (wall-clock result))
            offsets               (into {:zone-offset standard :dst-offset saving} given)
            clock                 #(clock-at (:time result) (:zone-offset offsets) (:dst-offset offsets))]
        (doseq [[key value] given :let [found (calendar-field result (clock) key)]]
          (when (not= value found) (refuse-argument (calendar-field-name key) ": " value " -> " found)))
        result))))

(defn- calendar-on-date
  "Sets a year, where zero is 1 BC, a month from 1 and a day."
  [calendar year month day]
  (calendar-set-all calendar [:era :year :month :day-of-month]
                    [(if (pos? year) 1 0) (if (pos? year) year (- 1 year)) (dec month) day]))

(defn- calendar-on-day [calendar day] (apply calendar-on-date calendar (map #(mixed-part calendar day %) (range 3))))

(defn- calendar-on-week-date [calendar year week weekday]
  (let [start  (+ (first-week-from calendar (mixed-day calendar year 1 1)) (* 7 (dec week)))
        result (-> (update calendar :fields #(some-> % (dissoc :week-of-year :day-of-week)))
                   (calendar-on-day (weekday-from start (from-monday weekday)))
                   calendar-with-time)]
    (when-not (or (:lenient? calendar)
                  (= [year week] [(calendar-week-year result) (calendar-value result :week-of-year)]))
      (throw (IllegalArgumentException.)))
    result))

;;; Arithmetic

(defn- calendar-in-month
  "Moves to a month of a year, where zero is 1 BC, and to its last day if it is too short."
  [calendar year month]
  (let [[year month] [(+ year (div-down month 12)) (mod month 12)]
        last-day     (mixed-part calendar (dec (mixed-day calendar year (+ month 2) 1)) 2)]
    (calendar-on-date calendar year (inc month) (min last-day (calendar-value calendar :day-of-month)))))

(defn- calendar-days-later
  "Keeps the time on the wall clock, unless the change of offset would then lead to another day."
  [{:keys [time] :as calendar} days]
  (let [[day _ & offsets]      (wall-clock calendar)
        moved                  (calendar-at calendar (unchecked-add (long time) (* days 86400000)))
        [_ _ & moved-offsets]  (wall-clock moved)
        adjusted               (calendar-at calendar (+ (:time moved) (- (apply + offsets) (apply + moved-offsets))))]
    (if (= (+ day days) (first (wall-clock adjusted))) adjusted moved)))

(defn- calendar-add [{:keys [time] :as calendar} key amount]
  (let [[day] (wall-clock calendar)
        year  (mixed-part calendar day 0)
        month (dec (mixed-part calendar day 1))]
    (case key
      :era   (calendar-set calendar :era (max 0 (min 1 (+ (calendar-value calendar :era) amount))))
      :year  (calendar-in-month calendar (+ year amount) month)
      :month (calendar-in-month calendar year (+ month amount))
      (:week-of-year :week-of-month :day-of-week-in-month) (calendar-days-later calendar (* 7 amount))
      (:day-of-month :day-of-year :day-of-week)            (calendar-days-later calendar amount)
      :am-pm (let [halves (+ amount (calendar-value calendar :am-pm))]
               (calendar-with-time (calendar-set (calendar-days-later calendar (div-down halves 2)) :am-pm
                                                 (mod halves 2))))
      (calendar-at calendar (unchecked-add (long time) (* amount (calendar-clock-millis key)))))))

(defn- calendar-bounds
  "The least and the greatest value that a field can have, given the larger ones."
  [calendar key]
  (let [[day]    (wall-clock calendar)
        start    #(period-start calendar %1 day %2)
        last-day #(calendar-field calendar [(dec (start % 1))] key)]
    [(first (calendar-limits key))
     (case key
       (:day-of-month :week-of-month) (last-day :month)
       :day-of-year                   (last-day :year)
       :day-of-week-in-month          (week-number (start :month 0)
                                                   (weekday-until (dec (start :month 1)) (weekday-of day)))
       :week-of-year                  (quot (- (first-week-from calendar (start :year 1))
                                               (first-week-from calendar (start :year 0)))
                                            7)
       (peek (calendar-limits key)))]))

(defn- calendar-roll [calendar key amount]
  (let [[day]        (wall-clock calendar)
        value        (calendar-value calendar key)
        [least most] (calendar-bounds calendar key)
        rolled       #(+ %1 (mod (+ (- value %1) amount) (inc (- %2 %1))))
        within       (fn [period] [(period-start calendar period day 0) (dec (period-start calendar period day 1))])
        on-day       #(calendar-on-day calendar %)]
    (case key
      :month         (calendar-in-month calendar (mixed-part calendar day 0) (rolled 0 11))
      :day-of-week   (let [place (mod (- (weekday-of day) (first (:week calendar))) 7)]
                       (on-day (+ day (- (mod (+ place amount) 7) place))))
      :week-of-month (let [[start end] (within :month)]
                       (on-day (max start (min end (+ day (* 7 (- (rolled 1 most) value)))))))
      :week-of-year  (let [[start end] (within :year)
                           week-one    (weekday-from (first-week-from calendar start) (weekday-of day))
                           days        (if (pos? (week-year-shift calendar day))
                                         (range week-one (inc day) 7)
                                         (filter #(<= start % end) (take most (iterate #(+ % 7) week-one))))
                           found       (nth days (mod (+ (quot (- day (first days)) 7) amount) (count days)))]
                       (on-day (if (< found start) (+ found 7) found)))
      (:hour :hour-of-day) (let [moved (calendar-add calendar key (- (rolled least most) value))]
                             (if (= (rolled least most) (calendar-value moved key))
                               moved
                               (calendar-set calendar key (rolled least most))))
      (calendar-set calendar key (rolled least most)))))

;;; Members

(defn- calendar-object [calendar] (rt/new-calendar (volatile! calendar)))

(defn- calendar-of [object] @(rt/calendar-state object))

(defn- change-calendar [object f & args]
  (vreset! (rt/calendar-state object) (apply f (calendar-of object) args))
  nil)

(defn- timed-calendar [object] (vreset! (rt/calendar-state object) (calendar-with-time (calendar-of object))))

(defn- lenient-time [object] (:time (calendar-with-time (assoc (calendar-of object) :lenient? true))))

(defn- present-calendar
  "A calendar at the present time, for any of a TimeZone and a Locale."
  [& zone+locale]
  (let [chosen (fn [c] (first (filter #(instance? c (demand Object %)) zone+locale)))]
    (calendar-at (blank-calendar (or (chosen java.util.TimeZone) (.clone (default-time-zone)))
                                 (locale-fact (or (chosen java.util.Locale) (usual-locale)) :week))
                 (System/currentTimeMillis))))

(def ^:private date-and-clock-keys [:year :month :day-of-month :hour-of-day :minute :second])

(defn- calendar-shift [object f field amount]
  (when-not (zero? (int amount))
    (when-not (<= 0 field 14) (throw (IllegalArgumentException.)))
    (timed-calendar object)
    (change-calendar object f (calendar-key field) (long amount))))

(defn- calendar-names
  "A map from the values of a field to their names in a style of Calendar, or nil."
  [field style locale]
  (when-not (and (<= 0 field 16) (#{1 2 4} (bit-and-not style 0x8000))) (throw (IllegalArgumentException.)))
  (let [size  ({1 :short 2 :full 4 :narrow} (bit-and-not style 0x8000))
        named #(names-of-values %1 (cond-> (text-style size) %2 .asStandalone) locale)]
    (case (calendar-key field)
      :month       (update-keys (named :month-of-year (> style 4)) dec)
      :day-of-week (update-keys (named :day-of-week (> style 4)) from-sunday)
      :era         (if (< style 4) (zipmap [0 1] (locale-fact locale :legacy-eras)) (named :era false))
      :am-pm       (if (= :narrow size) (named :ampm-of-day false) (zipmap [0 1] (locale-fact locale :legacy-ampm)))
      nil)))

(defmembers java.util.Calendar
  :also (merge (numbered-members 0 (map calendar-field-name (conj calendar-keys :field-count)))
               (numbered-members 5 '[DATE])
               (numbered-members 1 (cons 'SUNDAY (take 6 days-of-week)))
               (numbered-members 0 (conj months-of-year 'UNDECIMBER))
               (numbered-members 0 '[AM PM])
               (numbered-members 0 '[ALL_STYLES SHORT LONG])
               (numbered-members 1 '[SHORT_FORMAT LONG_FORMAT])
               (numbered-members 4 '[NARROW_FORMAT])
               (numbered-members 0x8001 '[SHORT_STANDALONE LONG_STANDALONE])
               (numbered-members 0x8004 '[NARROW_STANDALONE]))
  (getInstance [& zone+locale] (calendar-object (apply present-calendar zone+locale)))
  (.getCalendarType [_] "gregory")
  (.clone [c] (calendar-object (update (calendar-of c) :zone #(.clone %))))
  (.get [c field] (int (calendar-value (timed-calendar c) (calendar-key field))))
  (.set ([c field value] (change-calendar c calendar-set (calendar-key field) (int value)))
        ([c year month day & clock]
         (change-calendar c calendar-set-all date-and-clock-keys (list* year month day clock))))
  (.isSet [c field] (contains? (calendar-fields (calendar-of c)) (calendar-key field)))
  (.clear ([c] (change-calendar c assoc :time nil :fields {}))
          ([c field]
           (change-calendar c #(assoc % :time nil :fields (dissoc (calendar-fields %) (calendar-key field))))))
  (.add [c field amount] (calendar-shift c calendar-add field amount))
  (.roll [c field amount] (calendar-shift c calendar-roll field (case amount true 1 false -1 amount)))
  (.getTimeInMillis [c] (:time (timed-calendar c)))
  (.setTimeInMillis [c millis] (change-calendar c calendar-at millis))
  (.getTime [c] (rt/new-date java.util.Date (.getTimeInMillis c)))
  (.setTime [c date] (change-calendar c calendar-at (.getTime date)))
  (.toInstant [c] (instant-of-millis (.getTimeInMillis c)))
  (.getTimeZone [c] (:zone (calendar-of c)))
  (.setTimeZone [c zone] (change-calendar c assoc :zone zone))
  (.isLenient [c] (:lenient? (calendar-of c)))
  (.setLenient [c lenient?] (change-calendar c assoc :lenient? (boolean lenient?)))
  (.getFirstDayOfWeek [c] (int (from-sunday (first (:week (calendar-of c))))))
  (.setFirstDayOfWeek [c weekday] (change-calendar c assoc-in [:week 0] (from-monday weekday)))
  (.getMinimalDaysInFirstWeek [c] (int (second (:week (calendar-of c)))))
  (.setMinimalDaysInFirstWeek [c days] (change-calendar c assoc-in [:week 1] (long days)))
  (.isWeekDateSupported [_] true)
  (.getWeekYear [c] (int (calendar-week-year (timed-calendar c))))
  (.getWeeksInWeekYear [c]
    (let [calendar (timed-calendar c)
          start #(first-week-from calendar (mixed-day calendar (+ (calendar-week-year calendar) %) 1 1))]
      (int (quot (- (start 1) (start 0)) 7))))
  (.setWeekDate [c year week weekday]
    (when-not (<= 1 weekday 7) (refuse-argument "invalid dayOfWeek: " weekday))
    (change-calendar c calendar-on-week-date (long year) (long week) weekday))
  (.getMinimum [_ field] (int (first (calendar-limits (calendar-key field)))))
  (.getGreatestMinimum [c field] (.getMinimum c field))
  (.getActualMinimum [c field] (.getMinimum c field))
  (.getLeastMaximum [_ field] (int (second (calendar-limits (calendar-key field)))))
  (.getMaximum [_ field] (int (peek (calendar-limits (calendar-key field)))))
  (.getActualMaximum [c field]
    (int (second (calendar-bounds (calendar-at (calendar-of c) (lenient-time c)) (calendar-key field)))))
  (.before [c other] (and (instance? java.util.Calendar other) (neg? (.compareTo c other))))
  (.after [c other] (and (instance? java.util.Calendar other) (pos? (.compareTo c other))))
  (.getDisplayName [c field style locale] (get (calendar-names field style locale) (long (.get c field))))
  (.getDisplayNames [_ field style locale]
    (when-let [names (seq (for [style (if (zero? style) [1 2] [style]) [value word] (calendar-names field style locale)]
                            [word (int value)]))]
      (java.util.HashMap. ^java.util.Map (into {} names)))))

(defn- calendar-identity [c]
  (assoc (select-keys (calendar-of c) [:zone :week :lenient? :cutover]) :time (lenient-time c)))

(defmembers java.util.GregorianCalendar
  :also (numbered-members 0 '[BC AD])
  (new ([] (calendar-object (present-calendar)))
       ([zone-or-locale] (calendar-object (present-calendar zone-or-locale)))
       ([zone locale] (calendar-object (present-calendar zone locale)))
       ([year month day & clock]
        (let [hour (long (or (first clock) 0))]
          (-> (assoc (present-calendar) :time nil :fields {:am-pm [(quot hour 12) 0] :hour [(rem hour 12) 0]})
              (calendar-set-all date-and-clock-keys (concat [year month day] clock [0 0 0]))
              calendar-object))))
  (from [t]
    (-> (blank-calendar (time-zone-for (.-zone (of-kind :zoned t))) iso-weeks)
        (assoc :cutover Long/MIN_VALUE)
        (calendar-at (epoch-milli t))
        calendar-object))
  (.toZonedDateTime [c] (same-instant :zoned (.toInstant c) (.toZoneId (.getTimeZone c))))
  (.getGregorianChange [c] (rt/new-date java.util.Date (:cutover (calendar-of c))))
  (.setGregorianChange [c date] (timed-calendar c) (change-calendar c assoc :cutover (.getTime date)))
  (.isLeapYear [c year] (== 29 (mixed-part (calendar-of c) (dec (mixed-day (calendar-of c) year 3 1)) 2)))
  (.equals [c other]
    (and (instance? java.util.GregorianCalendar other) (= (calendar-identity c) (calendar-identity other))))
  (.hashCode [c] (int (hash (calendar-identity c))))
  (.compareTo [c other] (int (compare (lenient-time c) (lenient-time (demand java.util.Calendar other)))))
  (.toString [c]
    (let [{:keys [time lenient? zone] :as calendar} (calendar-of c) fields (calendar-fields calendar)]
      (str "java.util.GregorianCalendar[time=" (or time "?") ",areFieldsSet=" (some? time)
           ",areAllFieldsSet=" (= 17 (count fields)) ",lenient=" lenient? ",zone=" zone
           ",firstDayOfWeek=" (.getFirstDayOfWeek c) ",minimalDaysInFirstWeek=" (.getMinimalDaysInFirstWeek c)
           (apply str (for [key calendar-keys] (str "," (calendar-field-name key) "=" (get (fields key) 0 "?"))))
           "]")))
  (%literal [c]
    (let [offset (format "%tz" c)]
      (format "#inst \"%tFT%<tT.%<tL%s:%s\"" c (subs offset 0 3) (subs offset 3)))))
