;; The parts of a DateTimeFormatter. A part is a map with its description under :text, and two functions:
;;
;;   (print part subject out)  appends to a StringBuilder, and is false if an optional section lacks a field. The
;;                             subject has the accessor under :t, with :zone, :locale, :decimals and :optional?.
;;   (parse part state text)   gives the next state, or else the index of the fault. A state has the index :at and the
;;                             :fields so far, with :zone, :locale, :decimals, :lenient? and :any-case?.
;;
;; A field is a ChronoField's keyword, another TemporalField, or a function from a locale to one.

(defn- print-part [part subject out] ((:print part) part subject out))

(defn- parse-part [part state text] ((:parse part) part state text))

(defn- as-field [field] (if (keyword? field) (chrono-field field) field))

(defn- field-or-key [field] (or (field-key field) (demand java.time.temporal.TemporalField field)))

(defn- field-of-part [{:keys [field]} context] (if (fn? field) (field (:locale context)) field))

(defn- printed-value [field {:keys [t optional?]}]
  (cond
    (keyword? field)                            (if optional? (supported-value t field) (field-value t field))
    (or (not optional?) (.isSupported t field)) (.getLong t field)))

(defn- printed-answer [answer title {:keys [t optional?]}]
  (or answer (when-not optional? (refuse-time "Unable to extract " title " from temporal " t))))

(defn- with-parsed-field
  "The state at end with the value of a field, unless that conflicts with what came before start."
  [state field value start end]
  (let [fields (:fields state)]
    (if (== value (get fields field value)) (assoc state :at end :fields (assoc fields field value)) start)))

(defn- char-at [^String text ^long index] (when (< index (.length text)) (.charAt text index)))

(defn- spelled-at? [state ^String text at ^String word]
  (if (:any-case? state)
    (.regionMatches text true (int at) word 0 (.length word))
    (.startsWith text word (int at))))

(defn- longest-spelled
  "The first of the longest [word meaning] entries that text has at an index."
  [state text at entries]
  (reduce (fn [best [word :as entry]]
            (if (and (> (count word) (count (first best))) (spelled-at? state text at word)) entry best))
          nil entries))

(defn- digits-end
  "Where the digits at start end, going no further than limit."
  [^String text start limit zero]
  (let [limit (Math/min (long limit) (long (.length text))) zero (long (int zero))]
    (loop [at (long start)]
      (if (and (< at limit) (<= 0 (- (long (int (.charAt text at))) zero) 9)) (recur (inc at)) at))))

(defn- digits-value [^String text start end zero]
  (loop [at (long start) value (num 0)]
    (if (< at (long end)) (recur (inc at) (+' (*' value 10) (- (int (.charAt text at)) (int zero)))) value)))

(defn- in-digits ^String [zero digits]
  (if (= \0 zero) digits (apply str (map #(if (<= 48 (int %) 57) (char (+ (int zero) (- (int %) 48))) %) digits))))

;;; Structure

(defn- sequence-part [parts optional?]
  {:text  (str (if optional? "[" "(") (apply str (map :text parts)) (if optional? "]" ")"))
   :print (fn [_ subject ^StringBuilder out]
            (let [start (.length out) subject (cond-> subject optional? (assoc :optional? true))]
              (when-not (reduce #(or (print-part %2 subject out) (reduced false)) true parts)
                (.setLength out start))
              true))
   :parse (fn [_ state text]
            (let [end (reduce #(let [state (parse-part %2 %1 text)]
                                 (if (map? state) state (reduced state)))
                              state parts)]
              (if (and optional? (not (map? end))) state end)))})

(defn- literal-part [^String literal]
  {:text  (if (= "'" literal) "''" (str "'" (.replace literal "'" "''") "'"))
   :print (fn [_ _ ^StringBuilder out] (.append out literal))
   :parse (fn [_ {:keys [at] :as state} text]
            (cond
              (spelled-at? state text at literal) (assoc state :at (+ at (count literal)))
              ;; Locales differ in the space that they put before AM.
              (and (:lenient? state) (= 1 (count literal))
                   (re-matches #"\p{Zs}{2}" (str literal (char-at text at))))
              (assoc state :at (inc at))
              :else at))})

(defn- silent-part [title change]
  {:text title :print (fn [_ _ _] true) :parse (fn [_ state _] (change state))})

(defn- padded-part [part width pad]
  {:text  (str "Pad(" (:text part) "," width (when (not= \space pad) (str ",'" pad "'")) ")")
   :print (fn [_ subject ^StringBuilder out]
            (let [start (.length out)]
              (when (print-part part subject out)
                (let [length (- (.length out) start)]
                  (when (> length width)
                    (refuse-time "Cannot print as output of " length " characters exceeds pad width of " width))
                  (.insert out start (.repeat (str pad) (- width length)))))))
   :parse (fn [_ {:keys [at lenient?] :as state} text]
            (let [end (min (+ at width) (count text))]
              (if (or (= at end) (and (not lenient?) (< end (+ at width))))
                at
                (let [start (or (first (remove #(spelled-at? state text % (str pad)) (range at end))) end)
                      state (parse-part part (assoc state :at start) (subs text 0 end))]
                  (if (or lenient? (= end (:at state))) state (+ at start))))))})

(defn- chosen-part
  "The part that (choose locale) gives."
  [title choose]
  {:text  title
   :print (fn [_ subject out] (print-part (choose (:locale subject)) subject out))
   :parse (fn [_ state text] (parse-part (choose (:locale state)) state text))})

;;; Numbers. One that others follow with nothing between leaves them :reserved digits, and those are :fixed?.

(defn- power-of-ten [n] (reduce *' (repeat n 10)))

(defn- print-number [{:keys [least most sign base] :as part} {:keys [decimals] :as subject} ^StringBuilder out]
  (let [field (field-of-part part subject)]
    (when-let [value (printed-value field subject)]
      (let [value  (if base
                     (rem (abs value) (power-of-ten (if (< -1 (- value base) (power-of-ten least)) least most)))
                     value)
            digits (if (neg? value) (subs (str value) 1) (str value))
            refuse #(refuse-time "Field " (as-field field) " cannot be printed as the value " value %)]
        (when (> (count digits) most) (refuse (str " exceeds the maximum print width of " most)))
        (cond
          (neg? value) (case sign
                         :not-negative (refuse " cannot be negative according to the SignStyle")
                         :never        nil
                         (.append out (str (:minus decimals))))
          (or (= :always sign)
              (and (= :exceeds-pad sign) (> (count digits) least)))
          (.append out (str (:plus decimals))))
        (.append out (in-digits (:zero decimals) (rt/zero-padded digits least)))))))

(defn- exact-width? [{:keys [least most sign fixed? reserved]}]
  (or fixed? (and reserved (= least most) (= :not-negative sign))))

(defn- parse-number [{:keys [least most sign base reserved] :as part} {:keys [at decimals lenient?] :as state} text]
  (let [mark      (char-at text at)
        plus?     (= mark (:plus decimals))
        minus?    (= mark (:minus decimals))
        start     (if (or plus? minus?) (inc at) at)
        exact?    (or (not lenient?) (and (not base) (exact-width? part)))
        fewest    (if exact? least 1)
        available (- (digits-end text start (+ start (if exact? most 9) (or reserved 0)) (:zero decimals)) start)
        width     (max fewest (- available (or reserved 0)))]
    (cond
      (and (or plus? minus?)
           (not (case sign :normal (or minus? lenient?) (:always :exceeds-pad) true (and lenient? (not= least most)))))
      at
      (and (= :always sign) (not lenient?) (= at start)) at
      (< available fewest) start
      :else
      (let [value         (cond-> (digits-value text start (+ start width) (:zero decimals)) minus? -')
            [value width] (if (<= Long/MIN_VALUE value Long/MAX_VALUE)
                            [(long value) width]
                            [(long (quot value 10)) (dec width)])]
        (cond
          (and minus? (zero? value) (not lenient?))                                   at
          (and (= :exceeds-pad sign) (not lenient?) (not minus?) (not= plus? (> width least))) at
          :else (with-parsed-field state (field-of-part part state)
                  (if (and base (= width least) (not minus?))
                    (let [span  (power-of-ten least)
                          value ((if (pos? base) + -) (- base (rem base span)) value)]
                      (if (< value base) (+ value span) value))
                    value)
                  start (+ start width)))))))

(defn- number-part [field least most sign]
  {:field field :least least :most most :sign sign :print print-number :parse parse-number
   :text  (str "Value(" (as-field field)
               (cond
                 (= [1 19 :normal] [least most sign])      nil
                 (and (= least most) (= :not-negative sign)) (str "," least)
                 :else (str "," least "," most "," ((by-enum-key sign-styles) sign)))
               ")")})

(defn- reduced-part
  "A number that shows only its last digits, counting from base."
  [field least most base base-text]
  (assoc (number-part field least most :not-negative)
         :base base :text (str "ReducedValue(" (as-field field) "," least "," most "," base-text ")")))

(defn- fraction-part [field least most point?]
  (let [range  (.range (as-field field))
        lowest (.getMinimum range)
        span   (inc (-' (.getMaximum range) lowest))]
    (cond-> {:text  (str "Fraction(" (as-field field) "," least "," most (when point? ",DecimalPoint") ")")
             :print (fn [_ {:keys [decimals] :as subject} ^StringBuilder out]
                      (when-let [value (printed-value field subject)]
                        (let [part   (- (.checkValidValue range value (as-field field)) lowest)
                              nine   (rt/zero-padded (quot (*' part 1000000000) span) 9)
                              digits (subs nine 0 (min most (max least (count (without-end-zeros nine)))))]
                          (when (and point? (seq digits)) (.append out (str (:point decimals))))
                          (.append out (in-digits (:zero decimals) digits)))))
             :parse (fn [part {:keys [at decimals lenient?] :as state} text]
                      (let [exact? (or (not lenient?) (:fixed? part))
                            fewest (if exact? least 0)
                            start  (if point? (inc at) at)
                            end    (digits-end text start (+ start (if exact? most 9)) (:zero decimals))]
                        (cond
                          (or (= at (count text))
                              (and point? (not= (:point decimals) (char-at text at))))
                          (if (pos? fewest) at state)
                          (< (- end start) fewest) start
                          :else (let [share (quot (*' (digits-value text start end (:zero decimals)) span)
                                                  (power-of-ten (- end start)))]
                                  (with-parsed-field state field (+ lowest (long share)) start end)))))}
      (and (= least most) (not point?)) (assoc :least least :most most :sign :not-negative))))

;;; Names

(defn- names-of-values
  "A map from the values of a field to their names."
  [field style locale]
  (when-let [names (field-texts (if (identical? quarter-of-year field) :quarter-of-year field) style locale)]
    (zipmap (iterate inc (.getMinimum (.range (as-field field)))) names)))

(defn- name-part
  "A field by the names that (names field style locale) gives its values, or else as a number."
  [field style names]
  (let [number (number-part field 1 19 :normal)
        names  (memoize #(into (sorted-map-by >) (names field %1 %2)))]
    {:text  (str "Text(" (as-field field) (when (not= :full (.-key style)) (str "," style)) ")")
     :print (fn [_ subject ^StringBuilder out]
              (when-let [value (printed-value field subject)]
                (if-let [word ((names style (:locale subject)) value)]
                  (.append out (str word))
                  (print-part number subject out))))
     :parse (fn [_ {:keys [at lenient? locale] :as state} text]
              (let [entries (concat (for [style (if lenient? text-styles [style]) [value word] (names style locale)]
                                      [word value])
                                    (when (and lenient? (= :era field)) [["BCE" 0] ["CE" 1]]))]
                (if-let [[word value] (longest-spelled state text at entries)]
                  (with-parsed-field state field (long value) at (+ at (count word)))
                  (if (or lenient? (empty? entries)) (parse-part number state text) at))))}))

(defn- day-periods
  "[name from until] for each period of the day, in minutes. A moment such as noon is within the period after it."
  [style locale]
  (let [starts (in-text-style (locale-fact locale :day-periods) style)]
    (for [[[from title] [until]] (partition 2 1 [[1440]] starts)]
      [title (if (= 1 (rem from 60)) (dec from) from) (if (= until (inc from)) from until)])))

(defn- day-period-part [style]
  {:text  (str "DayPeriod(" style ")")
   :print (fn [_ subject ^StringBuilder out]
            (when-let [hour (printed-value :hour-of-day subject)]
              (let [minute (+ (* 60 hour) (or (supported-value (:t subject) :minute-of-hour) 0))
                    starts (in-text-style (locale-fact (:locale subject) :day-periods) style)]
                (.append out (str (second (last (take-while #(<= (first %) minute) starts))))))))
   :parse (fn [_ {:keys [at lenient? locale] :as state} text]
            (if-let [[word :as period] (longest-spelled state text at (mapcat #(day-periods % locale)
                                                                              (if lenient? text-styles [style])))]
              (assoc state :at (+ at (count word)) :period period)
              at))})

(defn- chronology-part [named?]
  (let [title #(if named? (locale-fact (:locale %) :calendar-name) "ISO")]
    {:text  "Chronology()"
     :print (fn [_ subject ^StringBuilder out]
              (when (printed-answer (or (:chronology subject) (ask (:t subject) :chronology)) "Chronology" subject)
                (.append out (str (title subject)))))
     :parse (fn [_ {:keys [at] :as state} text]
              (if (spelled-at? state text at (title state)) (assoc state :at (+ at (count (title state)))) at))}))

;;; Offsets and zones

(defn- read-offset-numbers
  "[end hours minutes seconds] for the digits of an offset, or nil. minutes and seconds are :always, :maybe or nil."
  [text start {:keys [two-digit-hours? colon? minutes seconds]}]
  (let [run        (- (digits-end text start (+ start (cond colon? 2 seconds 6 minutes 4 :else 2)) \0) start)
        hour-width (if two-digit-hours? 2 (if (odd? run) 1 2))
        pair       (fn [at]
                     (let [start (if colon? (inc at) at) end (+ start 2)]
                       (when (and (or (not colon?) (= \: (char-at text at))) (= end (digits-end text start end \0))
                                  (<= (digits-value text start end \0) 59))
                         [end (digits-value text start end \0)])))]
    (when (>= run hour-width)
      (let [hours-end         (+ start hour-width)
            hours             (digits-value text start hours-end \0)
            [minutes-end mm]  (when minutes (pair hours-end))
            [seconds-end ss]  (when (and seconds mm) (pair minutes-end))]
        (when (and (<= hours 59) (or mm (not= :always minutes)) (or ss (not= :always seconds)))
          [(or seconds-end minutes-end hours-end) hours (or mm 0) (or ss 0)])))))

(defn- offset-part [pattern ^String zero-text]
  (when-not (re-matches #"\+HH?(mm|MM|:mm|:MM|MMss|MMSS|mmss|:MM:ss|:MM:SS|:mm:ss)?" (demand String pattern))
    (refuse-argument "Invalid zone offset pattern: " pattern))
  (let [has?   #(.contains ^String pattern %)
        layout {:two-digit-hours? (has? "HH") :colon? (has? ":")
                :minutes (cond (has? "MM") :always (has? "mm") :maybe)
                :seconds (cond (has? "SS") :always (has? "ss") :maybe)}]
    {:text  (str "Offset(" pattern ",'" (.replace zero-text "'" "''") "')")
     :print (fn [_ subject ^StringBuilder out]
              (when-let [total (printed-value :offset-seconds subject)]
                (let [[hours minutes seconds] (map #(rem (quot (abs total) %) 60) [3600 60 1])
                      seconds (when (case (:seconds layout) :always true :maybe (pos? seconds) false) seconds)
                      minutes (when (case (:minutes layout) :always true :maybe (or seconds (pos? minutes)) false)
                                minutes)]
                  (.append out (if (zero? (+ hours (or minutes 0) (or seconds 0)))
                                 zero-text
                                 (str (if (neg? total) "-" "+")
                                      (rt/zero-padded hours (if (:two-digit-hours? layout) 2 1))
                                      (apply str (for [n [minutes seconds] :when n]
                                                   (str (when (:colon? layout) ":") (rt/zero-padded n 2))))))))))
     :parse (fn [_ {:keys [at lenient?] :as state} text]
              (let [sign   ({\+ 1 \- -1} (char-at text at))
                    colon? (or (:colon? layout)
                               (and (not (:minutes layout))
                                    (some #(= \: (char-at text (+ at %))) (if (:two-digit-hours? layout) [3] [2 3]))))
                    layout (cond-> layout lenient? (assoc :minutes :maybe :seconds :maybe :colon? colon?))
                    [end hours minutes seconds] (when sign (read-offset-numbers text (inc at) layout))
                    found  #(with-parsed-field state :offset-seconds %1 at %2)]
                (cond
                  (and (seq zero-text) (spelled-at? state text at zero-text)) (found 0 (+ at (count zero-text)))
                  (and end (> hours 23)) (refuse-time "Value out of range: Hour[0-23], Minute[0-59], Second[0-59]")
                  end                    (found (* sign (+ (* 3600 hours) (* 60 minutes) seconds)) end)
                  (empty? zero-text)     (found 0 at)
                  :else                  at)))}))

(def ^:private offset-id-part (offset-part "+HH:MM:ss" "Z"))

(defn- gmt-offset-part [style]
  (let [numbers (offset-part (if (= :full (.-key style)) "+HH:MM:ss" "+H:mm:ss") "")]
    {:text  (str "LocalizedOffset(" style ")")
     :print (fn [_ subject ^StringBuilder out]
              (when (printed-value :offset-seconds subject)
                (print-part numbers subject (.append out (str (locale-fact (:locale subject) :gmt))))))
     :parse (fn [_ {:keys [at locale] :as state} text]
              (let [gmt   (locale-fact locale :gmt)
                    start (+ at (count gmt))
                    end   (when (spelled-at? state text at gmt)
                            (parse-part numbers (assoc state :at start :lenient? false) text))]
                (if (and (map? end) (or (> (:at end) start) (not (#{\+ \-} (char-at text start)))))
                  (assoc end :lenient? (:lenient? state))
                  at)))}))

(def ^:private zone-id-entries (mapv #(vector % %) (rt/table-keys "zones")))

(defn- parse-zone
  "Reads an offset, which may follow UTC or GMT, or else the id of a region or one of the names, as [name id]."
  [{:keys [at] :as state} text names]
  (let [[prefix]  (longest-spelled state text at [["UTC"] ["UT"] ["GMT"]])
        start     (+ at (count prefix))
        signed?   (#{\+ \-} (char-at text start))
        offset    (when signed? (try (let [end (parse-part offset-id-part (assoc state :at start :fields {}) text)]
                                       (when (map? end) [(zone-offset (:offset-seconds (:fields end))) (:at end)]))
                                     (catch java.time.DateTimeException _ :invalid)))
        found     #(assoc state :zone %1 :at %2)]
    (cond
      (vector? offset) (found (prefixed-zone (or prefix "") (offset 0)) (offset 1))
      (or offset (and signed? (not prefix))) at
      (and (= "GMT" prefix) (= \0 (char-at text start))) (found (zone-named "GMT0") (inc start))
      prefix (found (zone-named prefix) start)
      :else (if-let [[word id] (longest-spelled state text at (concat names zone-id-entries))]
              (assoc (found (zone-named id) (+ at (count word))) :zone-name word)
              (if (spelled-at? state text at "Z") (found utc-offset (inc at)) at)))))

(defn- subject-zone [subject] (or (:zone subject) (ask (:t subject) :zone-id)))

(defn- zone-id-part
  "A zone by its id, where (zone-of subject) gives it."
  [title query-title zone-of]
  {:text  title
   :print (fn [_ subject ^StringBuilder out]
            (some->> (printed-answer (zone-of subject) query-title subject) str (.append out)))
   :parse (fn [_ state text] (parse-zone state text nil))})

(defn- season-of [t zone]
  (let [instant (or (supported-value t :instant-seconds)
                    (let [day (supported-value t :epoch-day) nano (supported-value t :nano-of-day)]
                      (when (and day nano) (epoch-second (zoned-from-local day nano zone nil)))))]
    (cond (nil? instant) :either (zero? (daylight-saving-at (zone-rules zone) instant)) :standard :else :daylight)))

(defn- unread-zone-names [locale] (rt/absent (str "Reading the names of most zones in the locale \"" locale "\"")))

(defn- zone-name-part [style preferred generic?]
  (let [long?  (< (.-ordinal style) 2)
        places (if long? [0 2 4] [1 3 5])
        own    (fn [locale ids]
                 (for [id ids :let [names (zone-names-in locale id)] :when names place places] [(names place) id]))
        names  (memoize (fn [locale]
                          (vec (concat (own locale (map str preferred))
                                       (when (locale-fact locale :other-zones?)
                                         (table-value "zone-readings" (if long? "long" "short")))
                                       (own locale (keys (locale-fact locale :zone-names)))))))]
    {:text  (str "ZoneText(" style ")")
     :print (fn [_ {:keys [t locale] :as subject} ^StringBuilder out]
              (when-let [zone (printed-answer (subject-zone subject) "ZoneId" subject)]
                (.append out (str (zone-display-name zone (if generic? :either (season-of t zone)) style locale)))))
     :parse (fn [_ {:keys [locale] :as state} text]
              (let [end (parse-zone state text (names locale))]
                (if (or (map? end) (locale-fact locale :other-zones?))
                  end
                  (unread-zone-names locale))))}))

;;; Instants

(def ^:private iso-date-parts
  [(number-part :year 4 10 :exceeds-pad) (literal-part "-") (number-part :month-of-year 2 2 :not-negative)
   (literal-part "-")
   (number-part :day-of-month 2 2 :not-negative)])

(defn- instant-part
  "An instant with this many digits of its second: -1 for as many as it needs, and -2 for those in threes."
  [digits]
  (let [two    #(number-part % 2 2 :not-negative)
        layout (sequence-part (conj iso-date-parts (literal-part "T") (two :hour-of-day) (literal-part ":")
                                    (two :minute-of-hour)
                                    (literal-part ":") (two :second-of-minute)
                                    (fraction-part :nano-of-second (max digits 0)
                                                   (if (neg? digits) 9 (max digits 1)) true)
                                    offset-id-part)
                              false)]
    {:text  "Instant()"
     :print (fn [_ subject ^StringBuilder out]
              (when-let [second (printed-value :instant-seconds subject)]
                (let [nano (valid-field :nano-of-second (or (supported-value (:t subject) :nano-of-second) 0))
                      nine (rt/zero-padded nano 9)
                      part (case (long digits) -2 nil -1 (without-end-zeros nine) (subs nine 0 digits))
                      t    (instant-at second (if part 0 nano))]
                  (.append out (str (rt/date-text (.-day t)) "T" (rt/clock-text (.-nano t) true)
                                    (when (seq part) (str "." part)) "Z")))))
     :parse (fn [_ {:keys [at] :as state} text]
              (let [end (parse-part layout (assoc state :fields {}) text)
                    {:keys [year month-of-year day-of-month hour-of-day minute-of-hour second-of-minute nano-of-second
                            offset-seconds]
                     :or   {nano-of-second 0}}
                    (:fields end)
                    clock  [hour-of-day minute-of-hour second-of-minute]
                    leap?  (= [23 59 60] clock)
                    second (when (map? end)
                             ;; An instant's years go one beyond a date's, so they are taken in cycles of 400.
                             (try (+ (* 86400 (+ (valid-day (rem year 400) month-of-year day-of-month)
                                                 (* 146097 (quot year 400))))
                                     (cond leap?                                        86399
                                           (and (= [24 0 0] clock) (zero? nano-of-second)) 86400
                                           :else (quot (valid-nano hour-of-day minute-of-hour second-of-minute)
                                                       (nanos-per :second)))
                                     (- (.-seconds (zone-offset offset-seconds))))
                                  (catch java.time.DateTimeException _ nil)))
                    state  (when second (with-parsed-field (cond-> state leap? (assoc :leap? true)) :instant-seconds
                                                           second at (:at end)))]
                (cond
                  (not (map? end)) end
                  (map? state)     (with-parsed-field state :nano-of-second nano-of-second at (:at end))
                  :else            at)))}))
