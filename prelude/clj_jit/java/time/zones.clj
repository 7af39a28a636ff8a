;; The members of zones, their rules and clocks.

(declare ^:private system-zone)

(defn- gmt-name
  "The name of a zone that has none but its offset."
  [seconds]
  (str "GMT" (if (zero? seconds) "+00:00" (offset-id seconds))))

(defn- zone-display-name
  "The name of a zone for :standard time, :daylight time or :either."
  [zone season style locale]
  (let [place (+ ({:standard 0 :daylight 2 :either 4} season) (if (< (.-ordinal (demand TextStyle style)) 2) 0 1))]
    (if-let [names (and (not= :narrow (.-key style)) (zone-names-in locale (str zone)))]
      (names place)
      (str zone))))

(defmembers java.time.ZoneId
  (-SHORT_IDS [] (java.util.Collections/unmodifiableMap (table-value "zone-readings" "abbreviations")))
  (of ([id] (zone-named id))
      ([id aliases] (zone-named (or (.get ^java.util.Map aliases (demand String id)) id))))
  (ofOffset [prefix offset] (prefixed-zone prefix offset))
  (from [t] (zone-from t))
  (systemDefault [] (system-zone))
  (getAvailableZoneIds [] (java.util.HashSet. ^java.util.Collection (rt/table-keys "zones")))
  (.getId [this] (str this))
  (.getRules [this] (zone-rules this))
  (.getDisplayName [this style locale] (zone-display-name this :either style locale))
  (.normalized [this] (if (fixed-rules? (zone-rules this)) (zone-offset-at this 0) this)))

(defn- single-field-members
  "The members of an accessor that has only one field."
  [key value-of]
  {".isSupported" (fn [this field]
                    (if (field-key field) (= key (field-key field)) (boolean (some-> field (.isSupportedBy this)))))
   ".getLong"     (fn [this field]
                    (condp = (field-key field)
                      key (long (value-of this))
                      nil (.getFrom field this)
                      (unsupported-field field)))
   ".adjustInto"  (fn [this t] (.with t (chrono-field key) (long (value-of this))))})

(defmembers java.time.ZoneOffset
  :also (single-field-members :offset-seconds offset-seconds)
  (-UTC [] utc-offset)
  (-MIN [] (zone-offset -64800))
  (-MAX [] (zone-offset 64800))
  (of ([id] (offset-named id))
      ([id aliases] (java.time.ZoneId/of id aliases)))
  (ofHours [hours] (offset-of-parts (int hours) 0 0))
  (ofHoursMinutes [hours minutes] (offset-of-parts (int hours) (int minutes) 0))
  (ofHoursMinutesSeconds [hours minutes seconds] (offset-of-parts (int hours) (int minutes) (int seconds)))
  (ofTotalSeconds [seconds] (zone-offset (int seconds)))
  (from [t] (offset-from t))
  (.getTotalSeconds [this] (int (.-seconds this))))

;;; Rules

(declare ^:private duration-of-nanos ^:private duration-nanos)

(defn- read-only-list [items]
  (java.util.Collections/unmodifiableList (java.util.ArrayList. ^java.util.Collection (vec items))))

(defrepresentation java.time.zone.ZoneOffsetTransition [at before after]
  (.toEpochSecond [_] at)
  (.getInstant [_] (instant-at at 0))
  (.getOffsetBefore [_] (zone-offset before))
  (.getOffsetAfter [_] (zone-offset after))
  (.getDateTimeBefore [_] (moment-at :date-time at 0 (zone-offset before)))
  (.getDateTimeAfter [_] (moment-at :date-time at 0 (zone-offset after)))
  (.getDuration [_] (duration-of-nanos (* (- after before) (nanos-per :second))))
  (.isGap [_] (< before after))
  (.isOverlap [_] (> before after))
  (.isValidOffset [_ offset] (boolean (some #{(offset-seconds offset)} (valid-offsets [at before after]))))
  (.compareTo [_ other] (compare at (.-at (demand ZoneOffsetTransition other))))
  (.equals [_ other]
    (and (instance? ZoneOffsetTransition other) (= [at before after] [(.-at other) (.-before other) (.-after other)])))
  (.hashCode [this] (bit-xor (.hashCode (.getDateTimeBefore this)) before (Integer/rotateLeft (int after) 16)))
  (.toString [this]
    (str "Transition[" (if (< before after) "Gap" "Overlap") " at " (.getDateTimeBefore this) (offset-id before) " to "
         (offset-id after) "]")))

(defn- as-transition [change]
  (when (vector? change) (new ZoneOffsetTransition (change 0) (change 1) (change 2))))

(defmembers java.time.zone.ZoneOffsetTransition
  (of [local before after]
    (cond
      (= (offset-seconds before) (offset-seconds after)) (refuse-argument "Offsets must not be equal")
      (pos? (nano-of-second (of-kind :date-time local))) (refuse-argument "Nano-of-second must be zero")
      :else (as-transition [(- (local-second local) (.-seconds before)) (.-seconds before) (.-seconds after)]))))

(deftime-enum java.time.zone.ZoneOffsetTransitionRule$TimeDefinition time-definitions false [UTC WALL STANDARD])

(defmembers java.time.zone.ZoneOffsetTransitionRule$TimeDefinition
  :also (time-enum-members time-definitions)
  (.createDateTime [this local standard wall]
    (let [own (case (.-key this) :utc utc-offset :wall wall :standard standard)]
      (moment-plus local (- (offset-seconds wall) (offset-seconds own)) :seconds))))

(defclass java.time.zone.ZoneOffsetTransitionRule [rule]
  (of [month day weekday time end-of-day? clock standard before after]
    (cond
      (or (zero? day) (not (<= -28 day 31)))
      (refuse-argument "Day of month indicator must be between -28 and 31 inclusive excluding zero")
      (and end-of-day? (pos? (.-nano time))) (refuse-argument "Time must be midnight when end of day flag is true")
      (pos? (nano-of-second time))           (refuse-argument "Time's nano-of-second must be zero")
      :else (new ZoneOffsetTransitionRule
                 (into [(.getValue month) day (some-> weekday .getValue) (if end-of-day? 86400 (local-second time))
                        (.-ordinal clock)]
                       (map offset-seconds [standard before after])))))
  (.getMonth [_] (months-of-year (dec (rule 0))))
  (.getDayOfMonthIndicator [_] (rule 1))
  (.getDayOfWeek [_] (some-> (rule 2) dec days-of-week))
  (.getLocalTime [_] (moment-at :time (rule 3) 0 utc-offset))
  (.isMidnightEndOfDay [_] (= 86400 (rule 3)))
  (.getTimeDefinition [_] (time-definitions (rule 4)))
  (.getStandardOffset [_] (zone-offset (rule 5)))
  (.getOffsetBefore [_] (zone-offset (rule 6)))
  (.getOffsetAfter [_] (zone-offset (rule 7)))
  (.createTransition [_ year] (as-transition (yearly-change rule (valid-field :year year))))
  (.equals [_ other] (and (instance? ZoneOffsetTransitionRule other) (= rule (.-rule other))))
  (.hashCode [_] (hash rule))
  (.toString [this]
    (let [[_ day weekday time _ standard before after] rule month (.getMonth this)]
      (str "TransitionRule[" (if (< before after) "Gap " "Overlap ") (offset-id before) " to " (offset-id after) ", "
           (.getDayOfWeek this)
           (cond
             (nil? weekday) (str month " " day)
             (= -1 day)     (str " on or before last day of " month)
             (neg? day)     (str " on or before last day minus " (- -1 day) " of " month)
             :else          (str " on or after " month " " day))
           " at " (if (= 86400 time) "24:00" (.getLocalTime this)) " " (.getTimeDefinition this)
           ", standard offset " (offset-id standard) "]"))))

(defn- daylight-saving-at [rules second] (- (wall-offset-at rules second) (standard-offset-at rules second)))

(defmembers java.time.zone.ZoneRules
  (of ([offset] (fixed-rules (offset-seconds offset)))
      ([standard wall standard-changes wall-changes yearly]
       (let [history (fn [offset changes]
                       {:offsets (into [(offset-seconds offset)] (map #(.-after %)) changes)
                        :times   (long-array (map #(.-at %) changes))})]
         (rules-of (history wall wall-changes) (history standard standard-changes) (mapv #(.-rule %) yearly)))))
  (.isFixedOffset [this] (fixed-rules? this))
  (.getOffset [this t]
    (zone-offset (cond
                   (and (nil? t) (fixed-rules? this)) (wall-offset-at this 0)
                   (instance? Instant t)              (wall-offset-at this (epoch-second t))
                   :else (let [reading (local-reading this (local-second (of-kind :date-time t)))]
                           (if (vector? reading) (reading 1) reading)))))
  (.getValidOffsets [this t]
    (read-only-list (map zone-offset (valid-offsets (local-reading this (local-second (of-kind :date-time t)))))))
  (.isValidOffset [this t offset] (.contains (.getValidOffsets this t) offset))
  (.getTransition [this t] (as-transition (local-reading this (local-second (of-kind :date-time t)))))
  (.getStandardOffset [this t] (zone-offset (standard-offset-at this (epoch-second (of-kind :instant t)))))
  (.getDaylightSavings [this t]
    (duration-of-nanos (* (daylight-saving-at this (epoch-second (of-kind :instant t))) (nanos-per :second))))
  (.isDaylightSavings [this t] (not (zero? (daylight-saving-at this (epoch-second (of-kind :instant t))))))
  (.nextTransition [this t] (as-transition (change-after this (epoch-second (of-kind :instant t)))))
  (.previousTransition [this t]
    (as-transition (change-until this (- (epoch-second (of-kind :instant t)) (if (zero? (nano-of-second t)) 1 0)))))
  (.getTransitions [this]
    (read-only-list (take-while some? (map #(as-transition (listed-change (.-wall this) %)) (range)))))
  (.getTransitionRules [this] (read-only-list (map #(new ZoneOffsetTransitionRule %) (.-yearly this)))))

;;; Clocks

(defn- present-instant [] (instant-at 0 (rt/epoch-nanos)))

(defmacro ^:private defclock
  "Defines a clock that is equal to another with the same fields."
  [short-name fields & methods]
  (let [class-name (symbol (str "java.time.Clock$" short-name))]
    `(defrepresentation ~(with-meta class-name {:extends '[java.time.Clock java.io.Serializable]}) ~fields
       (~'.toString [~'_] (str ~(str short-name "[") ~@(interpose "," fields) "]"))
       (~'.equals [this# ~'other]
        (and (identical? (class this#) (class ~'other))
             ~@(for [field fields] `(= ~field (. ~'other ~(symbol (str "-" field)))))))
       (~'.hashCode [~'_] (bit-xor 0 ~@(for [field fields] `(. ~field ~'hashCode))))
       ~@methods)))

(defclock SystemClock [zone]
  (.getZone [_] zone)
  (.withZone [this other] (if (= zone other) this (new Clock$SystemClock (demand java.time.ZoneId other))))
  (.instant [_] (present-instant)))

(defclock FixedClock [time zone]
  (.getZone [_] zone)
  (.withZone [_ other] (new Clock$FixedClock time (demand java.time.ZoneId other)))
  (.instant [_] time))

(defclock OffsetClock [base shift]
  (.getZone [_] (.getZone base))
  (.withZone [_ other] (new Clock$OffsetClock (.withZone base other) shift))
  (.instant [_] (.plus (.instant base) shift)))

(defclock TickClock [base tick]
  (.getZone [_] (.getZone base))
  (.withZone [_ other] (new Clock$TickClock (.withZone base other) tick))
  (.instant [_]
    (let [now (.instant base)]
      (moment-plus now (- (mod (nanos-between (instant-at 0 0) now) (duration-nanos tick))) :nanos))))

(defclock SourceClock [source zone]
  (.getZone [_] zone)
  (.withZone [_ other] (new Clock$SourceClock source (demand java.time.ZoneId other)))
  (.instant [_] (.instant source)))

(defn- system-clock [zone] (new Clock$SystemClock (demand java.time.ZoneId zone)))

(defn- offset-clock [clock shift]
  (if (zero? (duration-nanos shift)) clock (new Clock$OffsetClock (demand java.time.Clock clock) shift)))

(defn- ticking-clock [clock tick]
  (let [nanos (exact-long (duration-nanos tick))]
    (cond
      (neg? nanos) (refuse-argument "Tick duration must not be negative")
      (<= nanos 1) clock
      (or (zero? (rem nanos (nanos-per :milli))) (zero? (rem (nanos-per :second) nanos)))
      (new Clock$TickClock (demand java.time.Clock clock) tick)
      :else (refuse-argument "Invalid tick duration"))))

(defmembers java.time.Clock
  (systemUTC [] (system-clock utc-offset))
  (systemDefaultZone [] (system-clock (system-zone)))
  (system [zone] (system-clock zone))
  (fixed [time zone] (new Clock$FixedClock (of-kind :instant time) (demand java.time.ZoneId zone)))
  (offset [clock shift] (offset-clock clock shift))
  (tick [clock tick] (ticking-clock clock tick))
  (tickMillis [zone] (ticking-clock (system-clock zone) (duration-of-nanos (nanos-per :milli))))
  (tickSeconds [zone] (ticking-clock (system-clock zone) (duration-of-nanos (nanos-per :second))))
  (tickMinutes [zone] (ticking-clock (system-clock zone) (duration-of-nanos (nanos-per :minute)))))

(defmembers java.time.InstantSource
  (system [] (system-clock utc-offset))
  (fixed [time] (new Clock$FixedClock (of-kind :instant time) utc-offset))
  (offset [source shift] (offset-clock (.withZone source utc-offset) shift))
  (tick [source tick] (ticking-clock (.withZone source utc-offset) tick))
  (.millis [this] (epoch-milli (.instant this)))
  (.withZone [this zone] (new Clock$SourceClock this (demand java.time.ZoneId zone))))
