;; Puts a DateTimeFormatter's parts together. A draft has the :parts so far, the :outer draft if an optional section is
;; open, the :pad for the next part, and the index of the :leader among the numbers that end it.

(def ^:private empty-draft {:parts []})

(defn- add-part [{:keys [parts pad leader] :as draft} {:keys [least most sign] :as part}]
  (let [draft (dissoc draft :pad :leader)
        lead  #(assoc % :leader (count parts) :parts (conj (:parts %) part))]
    (cond
      pad          (update draft :parts conj (apply padded-part part pad))
      (not sign)   (update draft :parts conj part)
      (not leader) (lead draft)
      (and (= least most) (= :not-negative sign))
      (-> (update-in draft [:parts leader :reserved] (fnil + 0) most)
          (update :parts conj (assoc part :fixed? true))
          (assoc :leader leader))
      :else (lead (update-in draft [:parts leader] #(-> % (dissoc :reserved) (assoc :fixed? true)))))))

(defn- open-optional [draft] (assoc empty-draft :outer (dissoc draft :leader)))

(defn- close-optional [{:keys [outer parts]}]
  (cond
    (nil? outer)
    (throw (IllegalStateException. "Cannot call optionalEnd() as there was no previous call to optionalStart()"))
    (seq parts)  (add-part outer (sequence-part parts true))
    :else        outer))

(defn- closed-draft [draft] (if (:outer draft) (recur (close-optional draft)) draft))

(defn- pad-next [draft width pad]
  (when (< width 1) (refuse-argument "The pad width must be at least one but was " width))
  (-> draft (assoc :pad [width pad]) (dissoc :leader)))

(defn- week-part
  "A number whose field is the one that (select week-fields) gives for the locale."
  [title select part]
  (assoc part :field #(select (week-fields (locale-fact % :week))) :text (str "Localized(" title ")")))

(defn- region-part [] (zone-id-part "ZoneRegionId()" "ZoneRegionId"
                                    #(let [zone (subject-zone %)] (when-not (instance? ZoneOffset zone) zone))))

(def ^:private pattern-fields
  {\G :era \y :year-of-era \u :year \M :month-of-year \L :month-of-year \d :day-of-month \D :day-of-year
   \F :aligned-week-of-month \E :day-of-week \e :day-of-week \c :day-of-week \a :ampm-of-day \H :hour-of-day
   \k :clock-hour-of-day \K :hour-of-ampm \h :clock-hour-of-ampm \m :minute-of-hour \s :second-of-minute
   \S :nano-of-second \A :milli-of-day \n :nano-of-second \N :nano-of-day})

(defn- checked-widths [least most most-allowed]
  (cond
    (not (<= 1 least most-allowed)) (refuse-argument "The minimum width must be from 1 to " most-allowed
                                                     " inclusive but was " least)
    (not (<= 1 most most-allowed))  (refuse-argument "The maximum width must be from 1 to " most-allowed
                                                     " inclusive but was " most)
    (< most least) (refuse-argument "The maximum width must exceed or equal the minimum width but " most " < " least)))

(defn- checked-fraction [field least most point?]
  (cond
    (not (.isFixed (.range (as-field field)))) (refuse-argument "Field must have a fixed set of values: "
                                                                (as-field field))
    (not (<= 0 least 9)) (refuse-argument "Minimum width must be from 0 to 9 inclusive but was " least)
    (not (<= 1 most 9))  (refuse-argument "Maximum width must be from 1 to 9 inclusive but was " most)
    (< most least)       (refuse-argument "Maximum width must exceed or equal the minimum width but " most " < " least)
    :else                (fraction-part field least most point?)))

(defn- letter-part
  "The part for a pattern letter that is written n times."
  [letter n]
  (let [field    (case letter (\Q \q) quarter-of-year \g (day-counts "ModifiedJulianDay") (pattern-fields letter))
        too-many #(refuse-argument "Too many pattern letters: " letter)
        wrong    #(refuse-argument % letter)
        number   (fn [least most sign] (checked-widths least most 19) (number-part field least most sign))
        plain    #(case (long n) 1 (number 1 19 :normal) 2 (number 2 2 :not-negative) (too-many))
        style    #(text-style (case (long n) (1 2 3) :short 4 :full 5 :narrow (too-many)))
        named    #(name-part field (cond-> (style) (#{\L \q \c} letter) .asStandalone) names-of-values)
        year     #(if (= 2 n)
                    (reduced-part field 2 2 2000 "2000-01-01")
                    (number n 19 (if (< n 4) :normal :exceeds-pad)))
        by-week  (fn [title select most] (week-part (str title "," n) select (number n most :not-negative)))]
    (case letter
      (\G \E)          (named)
      (\u \y)          (year)
      (\M \L \Q \q)    (if (< n 3) (plain) (named))
      (\e \c)          (cond (= [\c 2] [letter n]) (refuse-argument "Invalid pattern \"cc\"")
                             (< n 3)               (by-week "DayOfWeek" #(.-dayOfWeek %) n)
                             :else                 (named))
      \a               (if (= 1 n) (named) (too-many))
      \F               (if (= 1 n) (plain) (too-many))
      (\d \h \H \k \K \m \s) (plain)
      \D               (cond (= 1 n) (plain) (<= n 3) (number n 3 :not-negative) :else (too-many))
      \g               (number n 19 :normal)
      \S               (checked-fraction field n n false)
      (\A \n \N)       (number n 19 :not-negative)
      \W               (if (= 1 n) (by-week "WeekOfMonth" #(.-weekOfMonth %) 1) (too-many))
      \w               (if (<= n 2) (by-week "WeekOfWeekBasedYear" #(.-weekOfWeekBasedYear %) 2) (too-many))
      \Y               (week-part (case (long n)
                                    1 "WeekBasedYear"
                                    2 "ReducedValue(WeekBasedYear,2,2,2000-01-01)"
                                    (str "WeekBasedYear," n ",19," (if (< n 4) "NORMAL" "EXCEEDS_PAD")))
                                  #(.-weekBasedYear %) (year))
      \B               (if (#{1 4 5} n) (day-period-part (style)) (wrong "Wrong number of pattern letters: "))
      \z               (if (<= n 4) (zone-name-part (style) nil false) (too-many))
      \v               (if (#{1 4} n) (zone-name-part (style) nil true) (wrong "Wrong number of pattern letters: "))
      \V               (if (= 2 n)
                         (zone-id-part "ZoneId()" "ZoneId" subject-zone)
                         (wrong "Pattern letter count must be 2: "))
      \O               (if (#{1 4} n) (gmt-offset-part (style)) (wrong "Pattern letter count must be 1 or 4: "))
      \Z               (case (long n)
                         (1 2 3) (offset-part "+HHMM" "+0000")
                         4 (gmt-offset-part (style))
                         5 offset-id-part
                         (too-many))
      (\X \x)          (offset-part (or (get ["+HHmm" "+HHMM" "+HH:MM" "+HHMMss" "+HH:MM:ss"] (dec n)) (too-many))
                                    (if (= \X letter) "Z" (["+00" "+0000" "+00:00" "+0000" "+00:00"] (dec n))))
      (wrong "Unknown pattern letter: "))))

(defn- ascii-letter? [c] (and (some? c) (<= 97 (bit-or (int c) 32) 122)))

(defn- run-end
  "Where the run of one character that starts at an index ends."
  [text at]
  (loop [end (inc at)]
    (if (= (char-at text at) (char-at text end)) (recur (inc end)) end)))

(defn- quotation-end
  "The index after the quote that closes the one at an index, or nil. Two quotes within stand for one."
  [^String pattern at]
  (let [close (.indexOf pattern "'" (int (inc at)))]
    (cond (neg? close) nil (= \' (char-at pattern (inc close))) (recur pattern (inc close)) :else (inc close))))

(defn- quoted-text [pattern at end]
  (if (= end (+ at 2)) "'" (.replace (subs pattern (inc at) (dec end)) "''" "'")))

(defn- add-pattern [draft pattern]
  (demand String pattern)
  (loop [draft draft at 0]
    (let [c (char-at pattern at)]
      (cond
        (nil? c) draft
        (ascii-letter? c) (let [end (long (run-end pattern at))]
                            (recur (cond
                                     (not= \p c)                           (add-part draft (letter-part c (- end at)))
                                     (ascii-letter? (char-at pattern end)) (pad-next draft (- end at) \space)
                                     :else
                                     (refuse-argument "Pad letter 'p' must be followed by valid pad pattern: " pattern))
                                   end))
        (= \' c) (let [end (or (quotation-end pattern at)
                               (refuse-argument "Pattern ends with an incomplete string literal: " pattern))]
                   (recur (add-part draft (literal-part (quoted-text pattern at end))) (long end)))
        :else (recur (case c
                       \[ (open-optional draft)
                       \] (if (:outer draft)
                            (close-optional draft)
                            (refuse-argument "Pattern invalid as it contains ] without previous ["))
                       (\{ \} \#) (refuse-argument "Pattern includes reserved character: '" c "'")
                       (add-part draft (literal-part (str c))))
                     (inc at))))))

(defn- draft-part [draft] (sequence-part (:parts (closed-draft draft)) false))

(defn- styled-pattern [date-style time-style locale]
  (when-not (or date-style time-style) (refuse-argument "Either the date or time style must be non-null"))
  (localized-pattern (locale-fact locale :patterns) (some-> date-style .-ordinal) (some-> time-style .-ordinal)))

(defn- styled-part [date-style time-style]
  (when-not (or date-style time-style) (refuse-argument "Either the date or time style must be non-null"))
  (chosen-part (str "Localized(" date-style "," time-style ")")
               (memoize #(draft-part (add-pattern empty-draft (styled-pattern date-style time-style %))))))

(def ^:private parsing-modes
  {:any-case   (silent-part "ParseCaseSensitive(false)" #(assoc % :any-case? true))
   :exact-case (silent-part "ParseCaseSensitive(true)" #(dissoc % :any-case?))
   :lenient    (silent-part "ParseStrict(false)" #(assoc % :lenient? true))
   :strict     (silent-part "ParseStrict(true)" #(dissoc % :lenient?))})

(declare ^:private formatter-of ^:private formatter-parts)

(defrepresentation java.time.format.DateTimeFormatterBuilder [draft])

(defn- revised [builder f & args]
  (vreset! (.-draft builder) (apply f @(.-draft builder) args))
  builder)

(defn- appended [builder part] (revised builder add-part part))

(defn- checked-reduced [field least most base]
  (let [field (field-or-key field)]
    (checked-widths least most 10)
    (cond
      (not (number? base)) (reduced-part field least most (long (.get base (as-field field))) base)
      (not (.isValidValue (.range (as-field field)) base))
      (refuse-argument "The base value must be within the range of the field")
      (> (+ base (power-of-ten most))
         Integer/MAX_VALUE)
      (refuse-time "Unable to add printer-parser as the range exceeds the capacity of an int")
      :else (reduced-part field least most (long base) base))))

(defmembers java.time.format.DateTimeFormatterBuilder
  (new [] (new DateTimeFormatterBuilder (volatile! empty-draft)))
  (getLocalizedDateTimePattern [date-style time-style _ locale] (styled-pattern date-style time-style locale))
  (.toFormatter ([b] (.toFormatter b (usual-locale)))
                ([b locale] (formatter-of (:parts @(.-draft (revised b closed-draft)))
                                          {:locale (demand java.util.Locale locale)})))
  (.parseCaseInsensitive [b] (appended b (parsing-modes :any-case)))
  (.parseCaseSensitive [b] (appended b (parsing-modes :exact-case)))
  (.parseLenient [b] (appended b (parsing-modes :lenient)))
  (.parseStrict [b] (appended b (parsing-modes :strict)))
  (.parseDefaulting [b field value]
    (appended b (silent-part (str "Default(" field "," value ")")
                             #(update-in % [:fields (field-or-key field)] (fnil identity (long value))))))
  (.optionalStart [b] (revised b open-optional))
  (.optionalEnd [b] (revised b close-optional))
  (.padNext ([b width] (revised b pad-next (long width) \space))
            ([b width pad] (revised b pad-next (long width) (char pad))))
  (.append [b formatter] (appended b (sequence-part (formatter-parts formatter) false)))
  (.appendOptional [b formatter] (appended b (sequence-part (formatter-parts formatter) true)))
  (.appendPattern [b pattern] (revised b add-pattern pattern))
  (.appendLiteral [b literal]
    (if (= "" literal) b (appended b (literal-part (if (char? literal) (str literal) (demand String literal))))))
  (.appendValue ([b field] (appended b (number-part (field-or-key field) 1 19 :normal)))
                ([b field width]
                 (when-not (<= 1 width 19) (refuse-argument "The width must be from 1 to 19 inclusive but was " width))
                 (appended b (number-part (field-or-key field) (long width) (long width) :not-negative)))
                ([b field least most sign]
                 (checked-widths least most 19)
                 (appended b (number-part (field-or-key field) (long least) (long most)
                                          (.-key (demand SignStyle sign))))))
  (.appendValueReduced [b field least most base] (appended b (checked-reduced field (long least) (long most) base)))
  (.appendFraction [b field least most point?]
    (appended b (checked-fraction (field-or-key field) (long least) (long most) point?)))
  (.appendText ([b field] (.appendText b field (text-style :full)))
               ([b field style-or-names]
                (appended b (if (instance? java.util.Map style-or-names)
                              (name-part (field-or-key field) (text-style :full) (constantly (into {} style-or-names)))
                              (name-part (field-or-key field) (demand TextStyle style-or-names) names-of-values)))))
  (.appendDayPeriodText [b style] (appended b (day-period-part (.asNormal style))))
  (.appendInstant ([b] (appended b (instant-part -2)))
                  ([b digits]
                   (when-not (<= -1 digits 9)
                     (refuse-argument "The fractional digits must be from -1 to 9 inclusive but was " digits))
                   (appended b (instant-part (long digits)))))
  (.appendOffsetId [b] (appended b offset-id-part))
  (.appendOffset [b pattern zero-text] (appended b (offset-part pattern zero-text)))
  (.appendLocalizedOffset [b style]
    (if (#{:full :short} (.-key style))
      (appended b (gmt-offset-part style))
      (refuse-argument "Style must be either full or short")))
  (.appendZoneId [b] (appended b (letter-part \V 2)))
  (.appendZoneRegionId [b] (appended b (region-part)))
  (.appendZoneOrOffsetId [b]
    (appended b (zone-id-part "ZoneOrOffsetId()" "Zone" #(or (subject-zone %) (ask (:t %) :offset)))))
  (.appendZoneText ([b style] (.appendZoneText b style #{}))
                   ([b style preferred] (appended b (zone-name-part style (vec preferred) false))))
  (.appendGenericZoneText ([b style] (.appendGenericZoneText b style #{}))
                          ([b style preferred] (appended b (zone-name-part style (vec preferred) true))))
  (.appendChronologyId [b] (appended b (chronology-part false)))
  (.appendChronologyText [b _] (appended b (chronology-part true)))
  (.appendLocalized [b date-style time-style] (appended b (styled-part date-style time-style))))
