;; SimpleDateFormat and its symbols. A pattern is a vector of strings and of [letter count].

(defsettings-class java.text.DateFormatSymbols {})

(def ^:private date-symbols
  "The names are indexed by the values of Calendar's fields."
  (memoize
   (fn [locale]
     (let [texts    #(field-texts %1 (text-style %2) locale)
           months   #(conj (texts :month-of-year %) "")
           weekdays #(let [names (texts :day-of-week %)] (into ["" (peek names)] (pop names)))]
       {:locale locale :eras (locale-fact locale :legacy-eras) :ampm (locale-fact locale :legacy-ampm)
        :letters (locale-fact locale :pattern-letters)
        :months (months :full) :short-months (months :short) :weekdays (weekdays :full)
        :short-weekdays (weekdays :short)}))))

(defn- date-symbols-object [symbols] (new DateFormatSymbols (volatile! symbols)))

(defmembers java.text.DateFormatSymbols
  :also (into (property-members {"LocalPatternChars" [:letters str]})
              (for [[title key] {"Eras" :eras "AmPmStrings" :ampm "Months" :months "ShortMonths" :short-months
                                 "Weekdays" :weekdays "ShortWeekdays" :short-weekdays}
                    member {(str ".get" title) #(into-array String (key (settings-of %)))
                            (str ".set" title) #(update-settings %1 assoc key (vec (seq %2)))}]
                member))
  (new ([] (date-symbols-object (date-symbols (usual-locale))))
       ([locale] (date-symbols-object (date-symbols locale))))
  (getInstance ([] (date-symbols-object (date-symbols (usual-locale))))
               ([locale] (date-symbols-object (date-symbols locale)))))

(def ^:private date-letters
  "In the order of DateFormat's numbers for fields."
  "GyMdkHmsSEDFwWahKzZYuXL")

(defn- date-letter-field [letter]
  (.indexOf ^String date-letters (str (get {\Z \z \X \z \Y \y \u \E \L \M} letter letter))))

(def ^:private date-letter-keys
  {\G :era \y :year \Y :week-year \M :month \L :month \w :week-of-year \W :week-of-month \d :day-of-month
   \D :day-of-year \E :day-of-week \u :day-of-week \F :day-of-week-in-month \a :am-pm \k :hour-of-day \H :hour-of-day
   \h :hour \K :hour \m :minute \s :second \S :millisecond})

(defn- read-date-pattern [pattern]
  (demand String pattern)
  (loop [tokens [] at 0]
    (let [c (char-at pattern at)]
      (cond
        (nil? c) tokens
        (and (= \' c) (= \' (char-at pattern (inc at)))) (recur (conj tokens "'") (+ at 2))
        (= \' c) (let [end (or (quotation-end pattern at) (refuse-argument "Unterminated quote"))]
                   (recur (conj tokens (quoted-text pattern at end)) (long end)))
        (not (ascii-letter? c)) (recur (conj tokens (str c)) (inc at))
        :else (let [n (- (run-end pattern at) at)]
                (when-not (.contains ^String date-letters (str c))
                  (refuse-argument "Illegal pattern character '" c "'"))
                (when (and (= \X c) (> n 3)) (refuse-argument "invalid ISO 8601 format: length=" n))
                (recur (conj tokens [c n]) (long (+ at n))))))))

(defn- month-names
  "The long and the short ones. A month stands alone if it is asked to, or if the pattern has nothing else."
  [{:keys [symbols own-symbols? tokens]} letter]
  (if (or (= \L letter) (and (not own-symbols?) (every? #(or (string? %) (= \M (first %))) tokens)))
    (for [style [:full-standalone :short-standalone]] (field-texts :month-of-year (text-style style) (:locale symbols)))
    [(:months symbols) (:short-months symbols)]))

(defn- date-token-text [{:keys [symbols] :as settings} calendar [_ _ standard saving :as clock] [letter n]]
  (let [key     (date-letter-keys letter)
        value   (case key
                  nil (quot (+ standard saving) 60000)
                  :week-year (calendar-week-year calendar)
                  (calendar-field calendar clock key))
        number  #(str (when (neg? %) "-") (rt/zero-padded (abs %) n))
        offset  #(str (if (neg? value) "-" "+") (rt/zero-padded (quot (abs value) 60) 2)
                      (when % (str % (rt/zero-padded (rem (abs value) 60) 2))))]
    (case letter
      \G      ((:eras symbols) value)
      (\y \Y) (number (if (= 2 n) (rem value 100) value))
      (\M \L) (if (< n 3) (number (inc value)) ((nth (month-names settings letter) (if (= 3 n) 1 0)) value))
      \E      (((if (< n 4) :short-weekdays :weekdays) symbols) value)
      \u      (number (from-monday value))
      \a      ((:ampm symbols) value)
      \k      (number (if (zero? value) 24 value))
      \h      (number (if (zero? value) 12 value))
      \z      (time-zone-name (:zone calendar) (not (zero? saving)) (>= n 4) (:locale symbols))
      \Z      (offset "")
      \X      (if (zero? (+ standard saving)) "Z" (offset ([nil "" ":"] (dec n))))
      (number value))))

(defn- date-pieces [{:keys [tokens calendar] :as settings} x]
  (let [timed (calendar-at (calendar-of calendar)
                           (cond
                             (instance? java.util.Date x) (.getTime ^java.util.Date x)
                             (number? x)                  (.longValue ^Number x)
                             :else                        (refuse-argument "Cannot format given Object as a Date")))
        clock (wall-clock timed)]
    (change-calendar calendar (constantly timed))
    (mapv #(if (string? %) [%] [(date-token-text settings timed clock %) (date-letter-field (first %))]) tokens)))

;;; Parsing. Each reader gives [end & fields], where a field is [key value], or else the index of the fault.

(defn- numeric-token? [token]
  (and (vector? token) (let [[letter n] token] (if (#{\M \L} letter) (< n 3) (not (#{\G \E \a \z \Z \X} letter))))))

(defn- read-date-name [text at key lists]
  (if-let [[word value] (some #(longest-spelled {:any-case? true} text at (map vector % (range))) lists)]
    [(+ at (count word)) [key value]]
    at))

(defn- read-date-offset
  "Reads an offset where the text at an index starts with a match of pattern, which has a sign, hours and minutes."
  [text at pattern]
  (let [[whole sign hours minutes] (re-find pattern (subs text at))
        [hours minutes]            (map #(parse-long (or % "0")) [hours minutes])]
    (if (and whole (< hours 24) (< minutes 60))
      [(+ at (count whole)) [:zone-offset (* (if (= "-" sign) -60000 60000) (+ (* 60 hours) minutes))] [:dst-offset 0]]
      at)))

(defn- spelled-zone-name
  "[name daylight? zone] if the text at an index has one of the names of a TimeZone."
  [text at locale zone]
  (when (:named (settings-of zone))
    (first (for [daylight? [false true]
                 long?     [true false]
                 :let      [word (time-zone-name zone daylight? long? locale)]
                 :when     (spelled-at? {:any-case? true} text at word)]
             [word daylight? zone]))))

(defn- find-zone-name
  "A name is looked for in the format's own zone, then in the default one, then in all."
  [text at locale own-zone]
  (let [spelled #(spelled-zone-name text at locale %)]
    (or (spelled own-zone)
        (spelled (.clone (default-time-zone)))
        (if (locale-fact locale :other-zones?)
          (when-let [[_ id] (longest-spelled {:any-case? true} text at (table-value "zone-readings" "legacy"))]
            (spelled (time-zone-named id)))
          (or (some (comp spelled time-zone-named) (keys (locale-fact locale :zone-names)))
              (unread-zone-names locale))))))

(defn- read-date-zone [{{:keys [locale]} :symbols :keys [calendar]} text at]
  (cond
    (#{\+ \-} (char-at text at))                  (read-date-offset text at #"^([+-])(\d\d)(\d\d)")
    (spelled-at? {:any-case? true} text at "GMT") (read-date-offset text at #"^...(?:([+-])(\d\d?):(\d\d)|(?![+-]))")
    :else
    (if-let [[word daylight? zone] (find-zone-name text at locale (.getTimeZone calendar))]
      (let [saving   (if daylight? (daylight-saving zone) 0)
            telling? (not= (time-zone-name zone false true locale) (time-zone-name zone true true locale))]
        (.setTimeZone calendar zone)
        (cond-> [(+ at (count word))] (and telling? (= daylight? (pos? saving))) (conj [:dst-offset saving])))
      at)))

(defn- read-date-digits [{:keys [calendar century]} text at [letter n] limit]
  (let [start (if (= \- (char-at text at)) (inc at) at)
        end   (digits-end text start limit \0)
        value (unchecked-int (cond-> (digits-value text start end \0) (> start at) -'))
        key   (date-letter-keys letter)
        clock (fn [most]
                (if (or (.isLenient calendar) (<= 1 value most)) [end [key (if (== most value) 0 value)]] end))]
    (if (or (= start end) (> limit (count text)))
      at
      (case letter
        (\y \Y) (if (and (<= n 2) (= 2 (- end at)) (= start at))
                  (let [first-year (calendar-value (local-calendar @century) :year)]
                    [end [key (year-from first-year value)]
                     [:first-year? (== first-year (year-from first-year value))]])
                  [end [key value]])
        (\M \L) [end [key (dec value)]]
        \u      [end [key (if (<= 1 value 7) (from-sunday value) value)]]
        \k      (clock 24)
        \h      (clock 12)
        [end [key value]]))))

(defn- read-date-token [{:keys [symbols calendar] :as settings} text start token following]
  (if (string? token)
    (reduce (fn [[at] c]
              (let [end (parse-part (literal-part (str c)) {:at at :lenient? (.isLenient calendar)} text)]
                (if (map? end) [(:at end)] (reduced at))))
            [start] token)
    (let [[letter n] token
          at         (first (remove #(#{\space \tab} (char-at text %)) (iterate inc start)))]
      (cond
        (>= at (count text))   start
        (numeric-token? token) (read-date-digits settings text at token
                                                 (if (numeric-token? following) (+ start n) (count text)))
        :else (case letter
                \G      (read-date-name text start :era [(:eras symbols)])
                \a      (read-date-name text start :am-pm [(:ampm symbols)])
                \E      (read-date-name text start :day-of-week [(:weekdays symbols) (:short-weekdays symbols)])
                (\M \L) (read-date-name text start :month (month-names settings letter))
                (\z \Z) (read-date-zone settings text at)
                \X      (read-date-offset text at
                                          ([#"^(?:Z|([+-])(\d\d))" #"^(?:Z|([+-])(\d\d)(\d\d))"
                                            #"^(?:Z|([+-])(\d\d):(\d\d))"] (dec n))))))))

(defn- calendar-of-fields
  "The calendar with just these fields, and years-later added to the year. A week's year counts if it comes last."
  [calendar fields years-later]
  (let [year-key (last (filter #{:year :week-year} (map first fields)))
        values   (cond-> (into {} fields) year-key (update year-key + years-later))
        keys     (filter calendar-limits (map first fields))
        calendar (calendar-set-all (assoc calendar :time nil :fields {}) keys (map values keys))]
    (if (= :week-year year-key)
      (calendar-on-week-date calendar (long (:week-year values)) (long (:week-of-year values 1))
                             (:day-of-week values (from-sunday (first (:week calendar)))))
      (calendar-with-time calendar))))

(defn- read-formatted-date [{:keys [tokens calendar century] :as settings} text start]
  (let [outcome (reduce (fn [[at & fields] [token following]]
                          (let [outcome (read-date-token settings text at token following)]
                            (if (vector? outcome)
                              (into (into [(first outcome)] fields) (rest outcome))
                              (reduced outcome))))
                        [start] (partition-all 2 1 tokens))]
    (if-let [[end & fields] (when (vector? outcome) outcome)]
      (try (let [read  #(calendar-of-fields (calendar-of calendar) fields %)
                 found (if (and (:first-year? (into {} fields)) (< (:time (read 0)) @century)) (read 100) (read 0))]
             (change-calendar calendar (constantly found))
             [(rt/new-date java.util.Date (:time found)) end])
           (catch IllegalArgumentException _ end))
      outcome)))

;;; Members

(defn- date-format-identity [{:keys [pattern symbols calendar]}]
  [pattern symbols (select-keys (calendar-of calendar) [:zone :week :lenient?])])

(defsettings-class java.text.SimpleDateFormat
                   {:identity-of date-format-identity :copy (fn [settings] (update settings :calendar #(.clone %)))}
  (.toString [this] (format-description this (:locale (:symbols @state)) (:pattern @state))))

(defn- with-date-pattern [settings pattern] (assoc settings :pattern pattern :tokens (read-date-pattern pattern)))

(defn- simple-date-format [pattern locale]
  (new SimpleDateFormat
       (volatile! (with-date-pattern {:symbols (date-symbols locale)
                                      :calendar (calendar-object (present-calendar locale))
                                      :century (let [now (System/currentTimeMillis)] (delay (century-start now)))}
                    pattern))))

(defn- styled-date-format [date-style time-style locale]
  (doseq [[style what] [[time-style "time"] [date-style "date"]] :when (and style (not (<= 0 style 3)))]
    (refuse-argument "Illegal " what " style " style))
  (simple-date-format (localized-pattern (locale-fact locale :legacy-patterns) date-style time-style) locale))

(defn- translate-date-letters [pattern from to]
  (translate-pattern pattern (fn [c token]
                               (cond
                                 (not (ascii-letter? c))          token
                                 (.contains ^String from token) (get to (.indexOf ^String from ^String token) token)
                                 :else (refuse-argument "Illegal pattern  character '" c "'")))))

(defn- format-calendar [format] (:calendar (settings-of format)))

(defmembers java.text.SimpleDateFormat
  :also (merge (property-members {"Calendar" [:calendar identity]})
               (format-members #(date-pieces (settings-of %1) %2) #(read-formatted-date (settings-of %1) %2 %3)
                               #(str "Unparseable date: \"" % "\"")))
  (new ([] (styled-date-format 3 3 (usual-locale)))
       ([pattern] (simple-date-format pattern (usual-locale)))
       ([pattern locale-or-symbols]
        (if (instance? DateFormatSymbols locale-or-symbols)
          (doto (simple-date-format pattern (usual-locale)) (.setDateFormatSymbols locale-or-symbols))
          (simple-date-format pattern locale-or-symbols))))
  (.toPattern [this] (:pattern (settings-of this)))
  (.applyPattern [this pattern] (update-settings this with-date-pattern pattern))
  (.toLocalizedPattern [this]
    (translate-date-letters (.toPattern this) date-letters (:letters (:symbols (settings-of this)))))
  (.applyLocalizedPattern [this pattern]
    (.applyPattern this (translate-date-letters pattern (:letters (:symbols (settings-of this))) date-letters)))
  (.getDateFormatSymbols [this] (date-symbols-object (:symbols (settings-of this))))
  (.setDateFormatSymbols [this symbols] (update-settings this assoc :symbols (settings-of symbols) :own-symbols? true))
  (.get2DigitYearStart [this] (rt/new-date java.util.Date @(:century (settings-of this))))
  (.set2DigitYearStart [this date] (let [start (.getTime date)] (update-settings this assoc :century (delay start))))
  (.getNumberFormat [this]
    (doto (standard-number-format :integer (:locale (:symbols (settings-of this)))) (.setGroupingUsed false)))
  (.getTimeZone [this] (.getTimeZone (format-calendar this)))
  (.setTimeZone [this zone] (.setTimeZone (format-calendar this) zone))
  (.isLenient [this] (.isLenient (format-calendar this)))
  (.setLenient [this lenient?] (.setLenient (format-calendar this) lenient?)))

(defmembers java.text.DateFormat
  :also (merge (numbered-members 0 '[FULL LONG MEDIUM SHORT])
               (numbered-members 2 '[DEFAULT])
               (numbered-members 0 (map #(str % "_FIELD")
                                        '[ERA YEAR MONTH DATE HOUR_OF_DAY1 HOUR_OF_DAY0 MINUTE SECOND MILLISECOND
                                          DAY_OF_WEEK DAY_OF_YEAR DAY_OF_WEEK_IN_MONTH WEEK_OF_YEAR WEEK_OF_MONTH AM_PM
                                          HOUR1 HOUR0 TIMEZONE])))
  (getInstance [] (styled-date-format 3 3 (usual-locale)))
  (getDateInstance [& [style locale]] (styled-date-format (or style 2) nil (or locale (usual-locale))))
  (getTimeInstance [& [style locale]] (styled-date-format nil (or style 2) (or locale (usual-locale))))
  (getDateTimeInstance [& [date-style time-style locale]]
    (styled-date-format (or date-style 2) (or time-style 2) (or locale (usual-locale)))))
