;; Runs on the JVM, in this folder, and writes the tables beside it by asking the JDK's public classes. What they
;; answer comes from the IANA time zone database and from Unicode's CLDR. A row is a key, a space and one EDN value.
(require '[clojure.string :as str])
(import '(java.text DateFormat DateFormatSymbols DecimalFormatSymbols NumberFormat SimpleDateFormat)
        '(java.time Instant LocalDate LocalTime ZonedDateTime ZoneId ZoneOffset)
        '(java.time.chrono IsoChronology)
        '(java.time.format DateTimeFormatter DateTimeFormatterBuilder FormatStyle TextStyle)
        '(java.time.temporal ChronoField IsoFields TemporalQueries WeekFields)
        '(java.util Currency Locale TimeZone))

(defn write-table [file rows]
  (spit file (str/join (for [[key value] (sort-by first rows)] (str key " " (pr-str value) "\n")))))

(defn seconds [^ZoneOffset offset] (.getTotalSeconds offset))

;;; Zones

(def zone-ids (sort (ZoneId/getAvailableZoneIds)))

(defn steps
  "The first offset, and then for each change the seconds since the one before and the new offset."
  [initial changes]
  (vec (cons initial (mapcat (fn [[at offset] before] [(- at before) offset]) changes (cons 0 (map first changes))))))

(defn standard-changes
  "The JDK does not list these, so they are found by halving each week in which the offset differs."
  [rules]
  (let [at     #(seconds (.getStandardOffset rules (Instant/ofEpochSecond %)))
        week   604800
        search (fn [low high]
                 (let [middle (quot (+ low high) 2)]
                   (cond (= high (inc low))       [high (at high)]
                         (= (at low) (at middle)) (recur middle high)
                         :else                    (recur low middle))))]
    (for [start (range -4200000000 4200000000 week) :when (not= (at start) (at (+ start week)))]
      (search start (+ start week)))))

(defn rules-of [rules]
  {:wall     (steps (seconds (.getOffset rules Instant/MIN))
                    (for [change (.getTransitions rules)] [(.toEpochSecond change) (seconds (.getOffsetAfter change))]))
   :standard (steps (seconds (.getStandardOffset rules Instant/MIN)) (standard-changes rules))
   :yearly   (vec (for [rule (.getTransitionRules rules)]
                    [(.getValue (.getMonth rule)) (.getDayOfMonthIndicator rule) (some-> (.getDayOfWeek rule) .getValue)
                     (if (.isMidnightEndOfDay rule) 86400 (.toSecondOfDay (.getLocalTime rule)))
                     (.ordinal (.getTimeDefinition rule)) (seconds (.getStandardOffset rule))
                     (seconds (.getOffsetBefore rule)) (seconds (.getOffsetAfter rule))]))})

(let [rules  #(.getRules (ZoneId/of %))
      owners (update-vals (group-by rules zone-ids) first)]
  (write-table "zones.txt" (for [id zone-ids :let [owner (owners (rules id))]]
                             [id (if (= id owner) (rules-of (rules id)) owner)])))

(defn zone-names
  "Long and short, for standard time, for daylight time and for either."
  [id locale]
  (-> (vec (for [daylight? [false true] style [TimeZone/LONG TimeZone/SHORT]]
             (.getDisplayName (TimeZone/getTimeZone id) daylight? style locale)))
      (into (for [style [TextStyle/FULL TextStyle/SHORT]] (.getDisplayName (ZoneId/of id) style locale)))))

(write-table "zone-names.txt" (for [id zone-ids] [id (zone-names id Locale/US)]))

(defn readings
  "For each name, the zone that `read` takes it for."
  [places read]
  (into (sorted-map)
        (for [name (distinct (for [id zone-ids place places] ((zone-names id Locale/US) place)))
              :when (not (re-find #"^GMT[+-]" name))
              :let [id (try (read name) (catch Exception _ nil))]
              :when id]
          [name id])))

(write-table
 "zone-readings.txt"
 (let [modern (fn [pattern]
                #(str (.query (.parse (DateTimeFormatter/ofPattern pattern Locale/US) %) (TemporalQueries/zoneId))))
       legacy #(let [format (doto (SimpleDateFormat. "z" Locale/US) (.setTimeZone (TimeZone/getTimeZone "GMT+01:23")))]
                 (.parse format %)
                 (.getID (.getTimeZone format)))]
   [["abbreviations" (into (sorted-map) ZoneId/SHORT_IDS)]
    ["legacy" (readings [0 1 2 3] legacy)]
    ["long" (readings [0 2 4] (modern "zzzz"))]
    ["short" (readings [1 3 5] (modern "z"))]]))

;;; Locales

(def locales
  (cons Locale/ROOT
        (map Locale/forLanguageTag
             (str/split "en en-US en-GB en-AU en-CA en-IE en-IN en-NZ en-SG en-ZA cs cs-CZ da da-DK de de-AT de-CH de-DE
                         es es-ES es-MX fi fi-FI fr fr-CA fr-FR it it-IT ja ja-JP ko ko-KR nb nb-NO nl nl-NL pl pl-PL
                         pt pt-BR pt-PT ru ru-RU sv sv-SE tr tr-TR uk uk-UA zh zh-CN zh-TW" #"\s+"))))

(defn by-style
  "What f gives for each TextStyle, with nil for a standalone one that is as the plain one."
  [f]
  (vec (mapcat (fn [[plain alone]] [plain (when (not= plain alone) alone)]) (partition 2 (map f (TextStyle/values))))))

(defn texts [locale field values]
  (by-style (fn [style]
              (let [formatter (.toFormatter (.appendText (DateTimeFormatterBuilder.) field style) locale)]
                (mapv #(.format formatter (.with (.atStartOfDay (LocalDate/of 2001 1 1)) field (long %))) values)))))

(defn day-periods
  "The minute of the day at which each period starts, and its name."
  [locale]
  (by-style (fn [style]
              (let [formatter (.toFormatter (.appendDayPeriodText (DateTimeFormatterBuilder.) style) locale)
                    named     (for [minute (range 1440)]
                                [minute (.format formatter (LocalTime/ofSecondOfDay (* 60 minute)))])]
                (mapv first (partition-by second named))))))

(defn patterns
  "Those for dates and for times, and how the two are joined, from full to short."
  [pattern]
  (let [styles (range 4)]
    {:date (mapv #(pattern % nil) styles)
     :time (mapv #(pattern nil %) styles)
     :both (vec (for [date styles]
                  (vec (for [time styles]
                         (-> (pattern date time)
                             (str/replace-first (pattern date nil) "{1}")
                             (str/replace-first (pattern nil time) "{0}"))))))}))

(def common-zones
  "Those whose names are kept for a locale that has its own name for most zones."
  ["UTC" "GMT" "Etc/UTC" "America/New_York" "America/Chicago" "America/Los_Angeles" "Europe/London" "Europe/Berlin"
   "Europe/Paris" "Asia/Shanghai" "Asia/Tokyo"])

(defn locale-facts [locale]
  (let [style   #(some->> % (aget (FormatStyle/values)))
        dates   (DateFormatSymbols. locale)
        numbers (DecimalFormatSymbols. locale)
        weeks   (WeekFields/of locale)
        renamed (remove #(= (zone-names % locale) (zone-names % Locale/US)) zone-ids)
        few?    (< (count renamed) 120)]
    {:title           (.getDisplayName locale Locale/ENGLISH)
     :era             (texts locale ChronoField/ERA [0 1])
     :quarter-of-year (texts locale IsoFields/QUARTER_OF_YEAR (range 1 5))
     :month-of-year   (texts locale ChronoField/MONTH_OF_YEAR (range 1 13))
     :day-of-week     (texts locale ChronoField/DAY_OF_WEEK (range 1 8))
     :ampm-of-day     (texts locale ChronoField/AMPM_OF_DAY [0 1])
     :day-periods     (day-periods locale)
     :field-names     (into (sorted-map)
                            (for [field (ChronoField/values) :when (not= (str field) (.getDisplayName field locale))]
                              [(str field) (.getDisplayName field locale)]))
     :week-name       (.getDisplayName IsoFields/WEEK_OF_WEEK_BASED_YEAR locale)
     :calendar-name   (.getDisplayName IsoChronology/INSTANCE TextStyle/FULL locale)
     :gmt             (.format (DateTimeFormatter/ofPattern "O" locale) ZoneOffset/UTC)
     :week            [(.getValue (.getFirstDayOfWeek weeks)) (.getMinimalDaysInFirstWeek weeks)]
     :patterns        (patterns #(DateTimeFormatterBuilder/getLocalizedDateTimePattern (style %1) (style %2)
                                                                                       IsoChronology/INSTANCE locale))
     :legacy-patterns (patterns #(.toPattern (cond (and %1 %2) (DateFormat/getDateTimeInstance %1 %2 locale)
                                                   %1          (DateFormat/getDateInstance %1 locale)
                                                   :else       (DateFormat/getTimeInstance %2 locale))))
     :legacy-eras     (vec (.getEras dates))
     :legacy-ampm     (vec (.getAmPmStrings dates))
     :pattern-letters (.getLocalPatternChars dates)
     :zone-names      (into (sorted-map) (for [id (if few? renamed common-zones)] [id (zone-names id locale)]))
     :other-zones?    few?
     :number-patterns (mapv #(.toPattern %)
                            [(NumberFormat/getNumberInstance locale) (NumberFormat/getCurrencyInstance locale)
                             (NumberFormat/getPercentInstance locale)])
     :money-symbols   (into (sorted-map) (for [currency (Currency/getAvailableCurrencies)
                                               :let [symbol (.getSymbol currency locale)]
                                               :when (not= symbol (str currency))]
                                           [(str currency) symbol]))
     :number-symbols  (into (sorted-map) (dissoc (bean numbers) :class :locale :currency))}))

(write-table "locales.txt"
             (for [locale locales
                   :let [language (Locale/of (.getLanguage locale))
                         base     (when (not= locale language) (locale-facts language))]]
               [(.toLanguageTag locale)
                (into (sorted-map) (remove (fn [[key fact]] (= fact (get base key))) (locale-facts locale)))]))

;;; Languages, countries and currencies, with their English names

(defn codes [alphabet length]
  (reduce (fn [starts _] (for [start starts letter alphabet] (str start letter))) [""] (range length)))

(def letters (map char (range (int \a) (inc (int \z)))))

(defn or-nil [f] (try (f) (catch RuntimeException _ nil)))

(write-table "languages.txt"
             (for [code (concat (codes letters 2) (codes letters 3))
                   :let [locale (Locale/of code) title (.getDisplayLanguage locale Locale/ENGLISH)]
                   :when (or (not= code title) (some #{code} (Locale/getISOLanguages)))]
               [code [title (or-nil #(.getISO3Language locale)) (boolean (some #{code} (Locale/getISOLanguages)))]]))

(write-table "scripts.txt"
             (for [code (map str/capitalize (codes letters 4))
                   :let [title (.getDisplayScript (Locale/forLanguageTag (str "und-" code)) Locale/ENGLISH)]
                   :when (not= code title)]
               [code title]))

(write-table "countries.txt"
             (for [code (concat (map str/upper-case (codes letters 2)) (codes (range 10) 3))
                   :let [locale (Locale/of "" code) title (.getDisplayCountry locale Locale/ENGLISH)]
                   :when (not= code title)]
               [code [title (or-nil #(.getISO3Country locale)) (or-nil #(str (Currency/getInstance locale)))]]))

(write-table "currencies.txt"
             (for [currency (Currency/getAvailableCurrencies)]
               [(str currency)
                [(.getDisplayName currency Locale/ENGLISH) (.getNumericCode currency) (.getDefaultFractionDigits currency)]]))
