;; From the fields that were parsed to a date and a time. Each step takes and gives a map of the :fields that are left,
;; the :style of resolving, the :zone, and once they are known the :day, the :nano and the :excess-days.

(defn- settle-field
  "Adds the value of a field that follows from the field cause."
  [parsed cause key value]
  (let [earlier (get (:fields parsed) key value)]
    (when (not= earlier value)
      (let [field (as-field key)]
        (refuse-time "Conflict found: " field " " earlier " differs from " field " " value
                     (when cause (str " while resolving  " (as-field cause))))))
    (assoc-in parsed [:fields key] value)))

(defn- settle-day [parsed day]
  (when (not= day (:day parsed day))
    (refuse-time "Conflict found: Fields resolved to two different dates: " (rt/date-text (:day parsed)) " "
                 (rt/date-text day)))
  (assoc parsed :day (valid-field :epoch-day day)))

(defn- using-fields
  "If all the keys are there, takes them out and applies f to what is left and their values."
  [parsed keys f]
  (let [fields (:fields parsed)]
    (if (and (contains? fields (nth keys 0)) (every? #(contains? fields %) keys))
      (apply f (assoc parsed :fields (reduce dissoc fields keys)) (map fields keys))
      parsed)))

(defn- unless-lenient [parsed key value] (if (= :lenient (:style parsed)) value (valid-field key value)))

;;; Dates

(defn- resolve-era [{{:keys [era year year-of-era]} :fields :keys [style] :as parsed}]
  (cond
    (nil? year-of-era) (do (some->> era (valid-field :era)) parsed)
    (and (unless-lenient parsed :year-of-era year-of-era) (nil? era) (nil? year) (= :strict style)) parsed
    :else (settle-field (update parsed :fields dissoc :era :year-of-era) nil :year
                        (case (long (or era (if (pos? (or year 1)) 1 0)))
                          1 year-of-era
                          0 (- 1 year-of-era)
                          (refuse-time "Invalid value for era: " era)))))

(defn- calendar-day [{:keys [style]} year month day]
  (case style
    :lenient (+ (months-later (valid-day year 1 1) (dec month)) (dec day))
    :smart   (nearest-day (valid-field :year year) (valid-field :month-of-year month) (valid-field :day-of-month day))
    (valid-day year month day)))

(defn- resolve-aligned
  "Resolves a week, counted in sevens from the start of a month or a year, and a day in it."
  [parsed period week-key day-key]
  (using-fields parsed (conj period week-key day-key)
                (fn [parsed year & more]
                  (let [[month week day] (if (next period) more (cons 1 more))
                        start (calendar-day parsed year month 1)
                        week  (+ start (* 7 (dec (unless-lenient parsed week-key week))))
                        day   (dec (unless-lenient parsed day-key day))
                        found (if (= :day-of-week day-key)
                                (weekday-from (+ week (* 7 (div-down day 7))) (inc (mod day 7)))
                                (+ week day))]
                    (when (and (= :strict (:style parsed))
                               (not= (local-field (peek period) found 0) (local-field (peek period) start 0)))
                      (refuse-time "Strict mode rejected resolved date as it is in a different "
                                   (if (next period) "month" "year")))
                    (settle-day parsed found)))))

(def ^:private ways-to-a-day
  "Each takes the year, so only the first that applies has an effect."
  [#(using-fields % [:year :month-of-year :day-of-month]
                  (fn [left year month day] (settle-day left (calendar-day left year month day))))
   #(resolve-aligned % [:year :month-of-year] :aligned-week-of-month :aligned-day-of-week-in-month)
   #(resolve-aligned % [:year :month-of-year] :aligned-week-of-month :day-of-week)
   #(using-fields % [:year :day-of-year]
                  (fn [left year day]
                    (settle-day left (if (= :lenient (:style left))
                                       (calendar-day left year 1 day)
                                       (valid-ordinal-day year day)))))
   #(resolve-aligned % [:year] :aligned-week-of-year :aligned-day-of-week-in-year)
   #(resolve-aligned % [:year] :aligned-week-of-year :day-of-week)])

(defn- settle-months [parsed month]
  (unless-lenient parsed :proleptic-month month)
  (-> parsed
      (settle-field nil :month-of-year (inc (mod month 12)))
      (settle-field nil :year (div-down month 12))))

(defn- resolve-date [parsed]
  (if (contains? (:fields parsed) :epoch-day)
    (using-fields parsed [:epoch-day] settle-day)
    (reduce #(if (contains? (:fields %1) :year) (%2 %1) (reduced %1))
            (resolve-era (using-fields parsed [:proleptic-month] settle-months))
            ways-to-a-day)))

(defn- java-field-map [fields] (java.util.HashMap. ^java.util.Map (update-keys fields as-field)))

(defn- fields-of-java-map [values] (into {} (for [[field value] values] [(field-or-key field) (long value)])))

(defn- resolve-date-in-map [^java.util.Map values style]
  (let [{:keys [fields day]} (resolve-date {:fields (fields-of-java-map values) :style (.-key style)})]
    (doto values .clear (.putAll (java-field-map fields)))
    (when day (moment :date day 0))))

;;; Times

(defn- settle-nano [parsed nano excess-days]
  (when (not= nano (:nano parsed nano))
    (refuse-time "Conflict found: Fields resolved to different times: " (moment :time 0 (:nano parsed)) " "
                 (moment :time 0 nano)))
  (assoc parsed :nano nano :excess-days excess-days))

(defn- settle-clock [{:keys [style] :as parsed} hour minute second nano]
  (cond
    (= :lenient style)
    (let [total (+ (* hour (nanos-per :hour)) (* minute (nanos-per :minute)) (* second (nanos-per :second)) nano)]
      (settle-nano parsed (mod total (nanos-per :day)) (div-down total (nanos-per :day))))

    (and (valid-nano 0 minute 0 nano)
         (= :smart style)
         (= [24 0 0 0] [hour minute second nano]))
    (settle-nano parsed 0 1)
    :else (settle-nano parsed (valid-nano hour minute second nano) 0)))

(def ^:private clock-splits
  "For each field that counts through the day, the fields that it splits into, each with its length in that unit."
  [[:nano-of-day
    [[:hour-of-day 3600000000000] [:minute-of-hour 60000000000] [:second-of-minute 1000000000] [:nano-of-second 1]]]
   [:micro-of-day [[:second-of-day 1000000] [:micro-of-second 1]]]
   [:milli-of-day [[:second-of-day 1000] [:milli-of-second 1]]]
   [:second-of-day [[:hour-of-day 3600] [:minute-of-hour 60] [:second-of-minute 1]]]
   [:minute-of-day [[:hour-of-day 60] [:minute-of-hour 1]]]])

(defn- split-clock-field [parsed [key parts]]
  (using-fields parsed [key]
                (fn [parsed value]
                  (first (reduce (fn [[parsed left] [part length]]
                                   [(settle-field parsed key part (quot left length)) (rem left length)])
                                 [parsed (unless-lenient parsed key value)] parts)))))

(defn- resolve-clock-hour [parsed key plain-key most]
  (using-fields parsed [key]
                (fn [{:keys [style] :as parsed} hour]
                  (when (or (= :strict style) (and (= :smart style) (not (zero? hour)))) (valid-field key hour))
                  (settle-field parsed key plain-key (if (= most hour) 0 hour)))))

(defn- merge-fraction [parsed key length]
  (using-fields parsed [:nano-of-second key]
                (fn [left nano value]
                  (settle-field (assoc-in left [:fields :nano-of-second] (unless-lenient left :nano-of-second nano)) key
                                :nano-of-second
                                (+ (* (unless-lenient left key value) length) (rem nano length))))))

(defn- in-day-period? [[_ from until] minute] (or (= from minute) (and (<= from minute) (< minute until))))

(defn- resolve-day-period [{:keys [period fields] :as parsed}]
  (cond-> parsed
    period (using-fields [:hour-of-ampm]
                         (fn [parsed hour]
                           (let [minute (+ (* 60 (mod (unless-lenient parsed :hour-of-ampm hour) 12))
                                           (:minute-of-hour fields 0))]
                             (settle-field (dissoc parsed :period) :hour-of-ampm :hour-of-day
                                           (+ hour (if (in-day-period? period (+ minute 720)) 12 0))))))))

(def ^:private plain-clock-keys [:hour-of-day :minute-of-hour :second-of-minute :nano-of-second])

(def ^:private other-clock-keys (reduce disj clock-field-keys plain-clock-keys))

(defn- has-any-field? [parsed keys]
  (reduce-kv (fn [_ key _] (when (contains? keys key) (reduced true))) nil (:fields parsed)))

(defn- in-plain-clock-fields [parsed]
  (-> (resolve-clock-hour parsed :clock-hour-of-day :hour-of-day 24)
      (resolve-clock-hour :clock-hour-of-ampm :hour-of-ampm 12)
      (using-fields [:ampm-of-day :hour-of-ampm]
                    #(settle-field %1 :ampm-of-day :hour-of-day (+ (* 12 (unless-lenient %1 :ampm-of-day %2))
                                                                   (unless-lenient %1 :hour-of-ampm %3))))
      (as-> parsed (reduce split-clock-field parsed clock-splits))
      (merge-fraction :micro-of-second 1000)
      (merge-fraction :milli-of-second 1000000)
      resolve-day-period))

(defn- resolve-time [parsed]
  (-> (cond-> parsed (has-any-field? parsed other-clock-keys) in-plain-clock-fields)
      (using-fields plain-clock-keys settle-clock)))

(defn- assume-hour
  "With no hour, half of the day or a period of it stands for its middle."
  [{:keys [fields style] [_ from until :as period] :period :as parsed}]
  (cond
    (or (= :strict style) (:hour-of-day fields) (:minute-of-hour fields) (:second-of-minute fields)
        (:nano-of-second fields))
    parsed
    period (let [middle (quot (+ from until) 2)]
             (update parsed :fields assoc :hour-of-day (quot middle 60) :minute-of-hour (rem middle 60)))
    :else  (using-fields parsed [:ampm-of-day]
                         #(assoc-in %1 [:fields :hour-of-day] (+ 6 (* 12 (unless-lenient %1 :ampm-of-day %2)))))))

(defn- fraction-in-nanos [parsed]
  (let [scaled (fn [parsed key length]
                 (using-fields parsed [key] #(assoc-in %1 [:fields :nano-of-second] (* length %2))))]
    (-> (using-fields parsed [:milli-of-second :micro-of-second]
                      #(settle-field (assoc-in %1 [:fields :micro-of-second] %3) :milli-of-second :micro-of-second
                                     (+ (* 1000 %2) (rem %3 1000))))
        (scaled :milli-of-second 1000000)
        (scaled :micro-of-second 1000))))

(defn- complete-time
  "Takes the finer fields that are missing as zero."
  [parsed]
  (let [{{hour :hour-of-day minute :minute-of-hour second :second-of-minute nano :nano-of-second} :fields :as parsed}
        (assume-hour (cond-> parsed (has-any-field? parsed other-clock-keys) fraction-in-nanos))]
    (if (and hour (or minute (not second)) (or second (not nano)))
      (let [period (:period parsed)]
        (when (and period (not= :lenient (:style parsed)) (not (in-day-period? period (+ (* 60 hour) (or minute 0)))))
          (refuse-time "Conflict found: Resolved time " (rt/zero-padded hour 2) ":" (rt/zero-padded (or minute 0) 2)
                       " conflicts with " (first period)))
        (settle-clock (update parsed :fields #(reduce dissoc % plain-clock-keys))
                      hour (or minute 0) (or second 0) (or nano 0)))
      parsed)))

;;; The whole

(defn- resolved-moment [{:keys [day nano]}]
  (cond (and day nano) (moment :date-time day nano) day (moment :date day 0) nano (moment :time 0 nano)))

(defn- parsed-value [{:keys [fields day nano]} key]
  (or (get fields key)
      (when (or (and day (date-field-keys key)) (and nano (clock-field-keys key)))
        (local-field key (or day 0) (or nano 0)))))

(defrepresentation ^{:extends [java.time.temporal.TemporalAccessor]} java.time.format.Parsed [parsed]
  (.isSupported [this field]
    (and (some? field) (or (some? (parsed-value parsed (field-or-key field)))
                           (and (not (field-key field)) (.isSupportedBy field this)))))
  (.getLong [this field]
    (or (parsed-value parsed (field-or-key field))
        (if (field-key field) (unsupported-field field) (.getFrom field this))))
  (.query [this query]
    (let [{:keys [day nano zone fields]} parsed]
      (case (standard-query-keys query)
        :zone-id    zone
        :chronology (when (or (:style parsed) (:chronology parsed)) iso-chronology)
        :precision  nil
        :date       (when day (moment :date day 0))
        :time       (when nano (moment :time 0 nano))
        :offset     (or (some-> (:offset-seconds fields) zone-offset) (when (instance? ZoneOffset zone) zone))
        (apply-query query this))))
  (.toString [this]
    (str (java-field-map (:fields parsed)) "," (or (ask this :chronology) "null") (some->> (:zone parsed) (str ","))
         (some->> (resolved-moment parsed) (str " resolved to ")))))

(defn- resolve-instant [{{:keys [instant-seconds offset-seconds]} :fields :as parsed}]
  (if-let [zone (and instant-seconds (or (:zone parsed) (some-> offset-seconds zone-offset)))]
    (let [t (same-instant :zoned (instant-at instant-seconds 0) zone)]
      (-> (settle-day parsed (.-day t))
          (settle-field :instant-seconds :second-of-day (moment-field t :second-of-day))
          (settle-field :instant-seconds :offset-seconds (moment-field t :offset-seconds))))
    parsed))

(defn- resolve-other-field
  "What follows from asking a field that is no ChronoField to resolve itself, or nil if nothing does."
  [parsed field]
  (let [values (java-field-map (:fields parsed))
        t      (.resolve field values (new Parsed parsed) ((by-enum-key resolver-styles) (:style parsed)))
        left   (assoc parsed :fields (fields-of-java-map values))]
    (when (or t (not (contains? (:fields left) field)))
      (cond-> left
        (some-> t (ask :date))    (settle-day (field-value t :epoch-day))
        (some-> t (ask :time))    (settle-nano (field-value t :nano-of-day) 0)
        (some-> t (ask :zone-id)) (assoc :zone (ask t :zone-id))))))

(defn- resolve-fields [parsed]
  (let [standard #(-> % resolve-instant resolve-date resolve-time)]
    (loop [parsed (standard parsed) rounds 0]
      (when (= 50 rounds) (refuse-time "One of the parsed fields has an incorrectly implemented resolve method"))
      (if-let [further (some #(when-not (keyword? %) (resolve-other-field parsed %)) (keys (:fields parsed)))]
        (recur further (inc rounds))
        (if (zero? rounds) parsed (standard parsed))))))

(defn- cross-check
  "Drops the fields that follow from the date and the time, which must agree with them."
  [parsed]
  (let [known (when (pos? (count (:fields parsed))) (resolved-moment parsed))]
    (reduce-kv (fn [parsed key value]
                 (let [field (as-field key)]
                   (when (clock-field-keys key) (unless-lenient parsed key value))
                   (cond
                     (not (and known (.isSupported known field))) parsed
                     (== value (.getLong known field))            (update parsed :fields dissoc key)
                     :else (refuse-time "Conflict found: Field " field " " (.getLong known field) " differs from " field
                                        " " value
                                        " derived from " (as-kind (if (.isDateBased field) :date :time) known)))))
               parsed (:fields parsed))))

(defn- fill-in
  "Adds what follows once all is resolved: the day after 24:00, a second's fractions, and the instant."
  [{:keys [day nano zone zone-name excess-days fields] :or {excess-days 0} :as parsed}]
  (let [day    (when day (cond-> day nano (+ excess-days)))
        fine   (:nano-of-second fields 0)
        offset (some-> (:offset-seconds fields) zone-offset)
        zoned  (when (and day nano (or offset zone) (not (:instant-seconds fields)))
                 (cond-> (zoned-from-local day nano (or offset zone) nil)
                   ;; The name of standard time picks the later reading of an hour that comes twice.
                   (and zone-name (some #{zone-name} (take 2 (table-value "zone-names" (str zone)))))
                   .withLaterOffsetAtOverlap))]
    (cond-> parsed
      day   (assoc :day day :excess-days 0)
      zoned (assoc-in [:fields :instant-seconds] (epoch-second zoned))
      (and (not nano) (has-any-field? parsed #{:instant-seconds :second-of-day :second-of-minute}))
      (update :fields assoc :nano-of-second fine :micro-of-second (quot fine 1000) :milli-of-second
              (quot fine 1000000)))))

(defn- resolve-parsed [parsed]
  (let [parsed (resolve-fields parsed)]
    (new Parsed (fill-in (cross-check (cond-> parsed (not (:nano parsed)) complete-time))))))
