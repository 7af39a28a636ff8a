;; DateTimeFormatter, whose settings are a map, and the standard formatters.

(def ^:private standard-decimals {:zero \0 :plus \+ :minus \- :point \.})

(defclass java.time.format.DecimalStyle [symbols]
  (-STANDARD [] (new DecimalStyle standard-decimals))
  (ofDefaultLocale [] (java.time.format.DecimalStyle/of (usual-locale)))
  (of [locale]
    (let [{:keys [zeroDigit minusSign decimalSeparator]} (locale-fact locale :number-symbols)]
      (new DecimalStyle {:zero zeroDigit :plus \+ :minus minusSign :point decimalSeparator})))
  (.getZeroDigit [_] (:zero symbols))
  (.getPositiveSign [_] (:plus symbols))
  (.getNegativeSign [_] (:minus symbols))
  (.getDecimalSeparator [_] (:point symbols))
  (.withZeroDigit [_ c] (new DecimalStyle (assoc symbols :zero (char c))))
  (.withPositiveSign [_ c] (new DecimalStyle (assoc symbols :plus (char c))))
  (.withNegativeSign [_ c] (new DecimalStyle (assoc symbols :minus (char c))))
  (.withDecimalSeparator [_ c] (new DecimalStyle (assoc symbols :point (char c))))
  (.equals [_ other] (and (instance? DecimalStyle other) (= symbols (.-symbols other))))
  (.hashCode [_] (reduce + (map int (vals symbols))))
  (.toString [_] (str "DecimalStyle[" (apply str (map symbols [:zero :plus :minus :point])) "]")))

(defrepresentation java.time.format.DateTimeFormatter [whole settings]
  (.toString [_] (apply str (map :text (:parts settings)))))

(defn- formatter-of [parts settings]
  (new DateTimeFormatter (sequence-part parts false)
       (merge {:parts parts :locale (usual-locale) :decimals standard-decimals :style :smart} settings)))

(defn- formatter-parts [formatter] (:parts (.-settings (demand DateTimeFormatter formatter))))

(defn- with-setting [formatter key value]
  (new DateTimeFormatter (.-whole formatter) (assoc (.-settings formatter) key value)))

(defn- in-formatter-zone [t zone]
  (let [offset (supported-value t :offset-seconds)]
    (cond
      (= zone (ask t :zone-id))            t
      (supported-value t :instant-seconds) (same-instant :zoned (moment-from :instant t) zone)
      (and offset (fixed-rules? (zone-rules zone)) (not= offset (wall-offset-at (zone-rules zone) 0)))
      (refuse-time "Unable to apply override zone '" zone
                   "' because the temporal object being formatted has a different offset"
                   " but does not represent an instant: " t)
      :else t)))

(defn- format-temporal [formatter t]
  (let [{:keys [zone locale decimals chronology]} (.-settings formatter)
        t   (demand java.time.temporal.TemporalAccessor t)
        out (StringBuilder.)]
    (print-part (.-whole formatter)
                {:t (if zone (in-formatter-zone t zone) t) :zone zone :locale locale :decimals decimals
                 :chronology chronology}
                out)
    (str out)))

(defn- parse-from
  "The state after parsing text from an index, or else the index of the fault."
  [formatter text at]
  (let [{:keys [locale decimals]} (.-settings formatter)]
    (when-not (<= 0 at (count text)) (throw (IndexOutOfBoundsException.)))
    (parse-part (.-whole formatter) {:at (long at) :fields {} :locale locale :decimals decimals} text)))

(defn- refuse-text [text detail index cause]
  (throw (time-parse-exception (str "Text '" (if (> (count text) 64) (str (subs text 0 64) "...") text)
                                    "' could not be parsed" detail)
                               text index cause)))

(defn- parse-temporal
  "Applies f to what text resolves to: all of it, or as much as fits from a ParsePosition on."
  [formatter text position f]
  (let [{:keys [style zone kept-fields]} (.-settings formatter)
        text (str (demand CharSequence text))]
    (when position (when-not (<= 0 (.getIndex position) (count text)) (throw (IndexOutOfBoundsException.))))
    (try (let [state (parse-from formatter text (if position (.getIndex position) 0))]
           (cond
             (not (map? state)) (do (some-> position (.setErrorIndex state))
                                    (refuse-text text (str " at index " state) state nil))
             position           (.setIndex position (:at state))
             (< (:at state) (count text)) (refuse-text text (str ", unparsed text found at index " (:at state))
                                                       (:at state) nil))
           (f (resolve-parsed (cond-> (assoc (dissoc state :at :locale :decimals) :style style)
                                (and zone (not (:zone state))) (assoc :zone zone)
                                kept-fields                    (update :fields select-keys
                                                                       (keep #(some-> % field-or-key) kept-fields))))))
         (catch java.time.format.DateTimeParseException failure (throw failure))
         (catch UnsupportedOperationException failure (throw failure))
         (catch RuntimeException cause (refuse-text text (str ": " (or (ex-message cause) "null")) 0 cause)))))

;;; The standard formatters

(defn- strict-formatter
  "A formatter of ISO 8601. Each step is a pattern, a parsing mode, a formatter or a part."
  [chronology? & steps]
  (formatter-of (:parts (closed-draft (reduce (fn [draft step]
                                                (cond
                                                  (string? step)  (add-pattern draft step)
                                                  (keyword? step) (add-part draft (parsing-modes step))
                                                  (map? step)     (add-part draft step)
                                                  :else
                                                  (add-part draft (sequence-part (formatter-parts step) false))))
                                              empty-draft steps)))
                {:style :strict :chronology (when chronology? iso-chronology)}))

(def ^:private iso-local-date (apply strict-formatter true iso-date-parts))
(def ^:private iso-local-time (strict-formatter false "HH:mm[:ss[" (fraction-part :nano-of-second 0 9 true)))
(def ^:private iso-offset-time (strict-formatter false :any-case iso-local-time offset-id-part))
(def ^:private iso-local-date-time (strict-formatter true :any-case iso-local-date "'T'" iso-local-time))
(def ^:private iso-offset-date-time
  (strict-formatter true :any-case iso-local-date-time :lenient offset-id-part :strict))
(def ^:private iso-zoned-date-time (strict-formatter true iso-offset-date-time "['['" :exact-case (region-part) "']'"))
(def ^:private iso-instant (strict-formatter false :any-case (instant-part -2)))
(def ^:private iso-offset-date (strict-formatter true :any-case iso-local-date offset-id-part))
(def ^:private iso-date (strict-formatter true :any-case iso-local-date "[" offset-id-part))
(def ^:private iso-time (strict-formatter false :any-case iso-local-time "[" offset-id-part))
(def ^:private iso-date-time
  (strict-formatter true iso-local-date-time "[" offset-id-part "['['" :exact-case (region-part) "']'"))
(def ^:private iso-ordinal-date (strict-formatter true :any-case (first iso-date-parts) "-DDD[" offset-id-part))

(def ^:private iso-week-date
  (strict-formatter true :any-case (number-part iso-week-year 4 10 :exceeds-pad) "'-W'"
                    (number-part iso-week 2 2 :not-negative) "-"
                    (number-part :day-of-week 1 1 :not-negative) "[" offset-id-part))

(def ^:private basic-iso-date
  (strict-formatter true :any-case (number-part :year 4 4 :not-negative) "MMdd[" :lenient
                    (offset-part "+HHMMss" "Z") :strict))

(def ^:private rfc-1123-date-time
  (let [english #(name-part % (text-style :full)
                            (fn [field _ _] (names-of-values field (text-style :short) java.util.Locale/US)))]
    (-> (strict-formatter true :any-case :lenient "[" (english :day-of-week) "', ']"
                          (number-part :day-of-month 1 2 :not-negative) " "
                          (english :month-of-year) " " (number-part :year 4 4 :not-negative) " HH:mm[:ss] "
                          (offset-part "+HHMM" "GMT"))
        (with-setting :style :smart))))

(def ^:private partial-formatters
  (update-vals {:year       [:lenient (number-part :year 1 10 :normal)]
                :year-month [(first iso-date-parts) "-MM"]
                :month-day  ["'--'MM-dd"]}
               #(with-setting (apply strict-formatter false %) :style :smart)))

(defn- parse-moment [kind text formatter]
  (parse-temporal (or formatter
                      (case kind
                        :date             iso-local-date
                        :time             iso-local-time
                        :date-time        iso-local-date-time
                        :offset-time      iso-offset-time
                        :offset-date-time iso-offset-date-time
                        :zoned            iso-zoned-date-time
                        :instant          iso-instant
                        (partial-formatters kind)))
                  text nil #(moment-from kind %)))

(defn- parsed-query [f]
  (reify java.time.temporal.TemporalQuery
    (queryFrom [_ t] (f (when (instance? Parsed t) (.-parsed t))))))

(defn- styled-formatter [date-style time-style]
  (formatter-of [(styled-part date-style time-style)] {:chronology iso-chronology}))

(declare ^:private classic-format)

(defmembers java.time.format.DateTimeFormatter
  (-ISO_LOCAL_DATE [] iso-local-date)
  (-ISO_OFFSET_DATE [] iso-offset-date)
  (-ISO_DATE [] iso-date)
  (-ISO_LOCAL_TIME [] iso-local-time)
  (-ISO_OFFSET_TIME [] iso-offset-time)
  (-ISO_TIME [] iso-time)
  (-ISO_LOCAL_DATE_TIME [] iso-local-date-time)
  (-ISO_OFFSET_DATE_TIME [] iso-offset-date-time)
  (-ISO_ZONED_DATE_TIME [] iso-zoned-date-time)
  (-ISO_DATE_TIME [] iso-date-time)
  (-ISO_ORDINAL_DATE [] iso-ordinal-date)
  (-ISO_WEEK_DATE [] iso-week-date)
  (-ISO_INSTANT [] iso-instant)
  (-BASIC_ISO_DATE [] basic-iso-date)
  (-RFC_1123_DATE_TIME [] rfc-1123-date-time)
  (ofPattern ([pattern] (java.time.format.DateTimeFormatter/ofPattern pattern (usual-locale)))
             ([pattern locale]
              (formatter-of (:parts (closed-draft (add-pattern empty-draft pattern)))
                            {:locale (demand java.util.Locale locale)})))
  (ofLocalizedDate [style] (styled-formatter (demand FormatStyle style) nil))
  (ofLocalizedTime [style] (styled-formatter nil (demand FormatStyle style)))
  (ofLocalizedDateTime ([style] (styled-formatter (demand FormatStyle style) style))
                       ([date-style time-style]
                        (styled-formatter (demand FormatStyle date-style) (demand FormatStyle time-style))))
  (parsedExcessDays [] (parsed-query #(period-of 0 0 (:excess-days % 0))))
  (parsedLeapSecond [] (parsed-query #(:leap? % false)))
  (.getLocale [f] (:locale (.-settings f)))
  (.getZone [f] (:zone (.-settings f)))
  (.getChronology [f] (:chronology (.-settings f)))
  (.getDecimalStyle [f] (new DecimalStyle (:decimals (.-settings f))))
  (.getResolverStyle [f] ((by-enum-key resolver-styles) (:style (.-settings f))))
  (.getResolverFields [f] (:kept-fields (.-settings f)))
  (.withLocale [f locale] (with-setting f :locale (demand java.util.Locale locale)))
  (.localizedBy [f locale] (-> f (.withLocale locale) (.withDecimalStyle (java.time.format.DecimalStyle/of locale))
                               (.withChronology iso-chronology)))
  (.withZone [f zone] (with-setting f :zone (cast java.time.ZoneId zone)))
  (.withChronology [f chronology] (with-setting f :chronology (cast IsoChronology chronology)))
  (.withDecimalStyle [f style] (with-setting f :decimals (.-symbols (demand DecimalStyle style))))
  (.withResolverStyle [f style] (with-setting f :style (.-key (demand ResolverStyle style))))
  (.withResolverFields [f fields]
    (with-setting f :kept-fields (when fields (java.util.Collections/unmodifiableSet (set fields)))))
  (.format [f t] (format-temporal f t))
  (.formatTo [f t out] (.append out (format-temporal f t)) nil)
  (.parse ([f text] (parse-temporal f text nil identity))
          ([f text how]
           (if (instance? java.text.ParsePosition how)
             (parse-temporal f text how identity)
             (parse-temporal f text nil #(.query % how)))))
  (.parseBest [f text queries]
    (when (< (count queries) 2) (refuse-argument "At least two queries must be specified"))
    (parse-temporal f text nil
                    (fn [t]
                      (first (or (some #(try [(.query t %)] (catch RuntimeException _ nil)) queries)
                                 (refuse-time "Unable to convert parsed text using any of the specified queries"))))))
  (.parseUnresolved [f text position]
    (let [state (parse-from f (str text) (.getIndex position))]
      (if (map? state) (do (.setIndex position (:at state)) (new Parsed state)) (.setErrorIndex position state))))
  (.toFormat ([f] (classic-format f nil))
             ([f query] (classic-format f query))))
