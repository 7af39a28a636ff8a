;; Offsets, zones and the rules that lead from one to the other. Here an offset is a number of seconds, and a change
;; of offset is [epoch-second before after].

(defn- offset-id [seconds]
  (let [size (abs seconds)]
    (if (zero? seconds)
      "Z"
      (str (if (neg? seconds) "-" "+") (rt/zero-padded (quot size 3600) 2) ":"
           (rt/zero-padded (rem (quot size 60) 60) 2)
           (when (pos? (rem size 60)) (str ":" (rt/zero-padded (rem size 60) 2)))))))

(defrepresentation java.time.ZoneOffset [^long seconds]
  (.toString [_] (offset-id seconds))
  (.hashCode [_] seconds)
  (.equals [_ other] (and (instance? ZoneOffset other) (= seconds (.-seconds other))))
  (.compareTo [_ other] (- (.-seconds (demand ZoneOffset other)) seconds)))

(defrepresentation ^{:extends [java.time.ZoneId]} java.time.ZoneRegion [id rules]
  (.toString [_] id)
  (.hashCode [_] (.hashCode ^String id))
  (.equals [_ other] (and (instance? ZoneRegion other) (= id (.-id other)))))

;; wall and standard are each a history: a vector of offsets, and an array of the times at which all but the first
;; begin. After the last of those, the rules in yearly apply. Each is a vector as yearly-change takes it. The array
;; by-year remembers what they come to in the years that programs mostly ask about.
(defrepresentation java.time.zone.ZoneRules [wall standard yearly by-year]
  (.toString [_] (str "ZoneRules[currentStandardOffset=" (offset-id (peek (:offsets standard))) "]"))
  (.hashCode [_] (hash [(:offsets wall) yearly]))
  (.equals [this other]
    (let [parts #(vector (update (.-wall %) :times vec) (update (.-standard %) :times vec) (.-yearly %))]
      (and (instance? ZoneRules other) (= (parts this) (parts other))))))

(def ^:private utc-offset (new ZoneOffset 0))

(defn- zone-offset [seconds]
  (cond
    (zero? seconds)           utc-offset
    (<= -64800 seconds 64800) (new ZoneOffset seconds)
    :else                     (refuse-time "Zone offset not in valid range: -18:00 to +18:00")))

(defn- offset-seconds [offset] (.-seconds (demand ZoneOffset offset)))

(defn- offset-history
  "The history for a first offset, followed for each change by the seconds since the one before and the new offset."
  [steps]
  {:offsets (vec (take-nth 2 steps)) :times (long-array (rest (reductions + 0 (take-nth 2 (rest steps)))))})

(def ^:private ^:const first-remembered-year 1980)

(defn- rules-of [wall standard yearly]
  (new ZoneRules wall standard yearly (object-array (if (seq yearly) 128 0))))

(defn- fixed-rules [seconds]
  (let [history {:offsets [seconds] :times (long-array 0)}]
    (rules-of history history [])))

(def ^:private rules-by-id (atom {}))

(defn- region-rules
  "The rules of the zone with this id, or nil."
  [id]
  (or (@rules-by-id id)
      (when-let [{:keys [wall standard yearly] :as row} (some-> (rt/table-row "zones" id) clojure.edn/read-string)]
        (let [rules (if (string? row)
                      (region-rules row)
                      (rules-of (offset-history wall) (offset-history standard) yearly))]
          ((swap! rules-by-id assoc id rules) id)))))

(defn- zone-rules [zone]
  (if (instance? ZoneOffset zone) (fixed-rules (.-seconds zone)) (.-rules (demand java.time.ZoneId zone))))

(defn- changes-until
  "How many of the changes in a history have happened at a second."
  ^long [history ^long second]
  (let [^longs times (:times history)]
    (loop [low 0 high (alength times)]
      (if (< low high)
        (let [middle (quot (+ low high) 2)]
          (if (<= (aget times middle) second) (recur (inc middle) high) (recur low middle)))
        low))))

(defn- listed-change [{:keys [^longs times offsets]} index]
  (when (< -1 index (alength times))
    [(aget times index) (offsets index) (offsets (inc index))]))

(defn- yearly-change
  "The change that a rule makes in a year. A negative day counts from the month's end; clock says whether the time
  is in UTC (0), on the wall (1) or standard (2)."
  [[month day weekday time clock standard before after] year]
  (let [anchor (if (neg? day) (rt/gregorian-day year (inc month) (inc day)) (rt/gregorian-day year month day))
        day    (cond
                 (nil? weekday) anchor
                 (neg? day) (weekday-until anchor weekday)
                 :else (weekday-from anchor weekday))]
    [(- (+ (* day 86400) time) (case (long clock) 0 0 1 before 2 standard)) before after]))

(defn- yearly-changes-around [rules ^long second]
  (let [year           (year-of-day (div-down second 86400))
        ^objects known (.-by-year rules)
        place          (- year first-remembered-year)
        work-out       #(vec (for [year [(dec year) year (inc year)] rule (.-yearly rules)] (yearly-change rule year)))]
    (if (< -1 place (alength known))
      (or (aget known place) (aset known place (work-out)))
      (work-out))))

(defn- change-after [rules second]
  (let [wall (.-wall rules)]
    (or (listed-change wall (changes-until wall second))
        (when (pos? (count (.-yearly rules)))
          (reduce #(when (> (nth %2 0) second) (reduced %2)) nil (yearly-changes-around rules second))))))

(defn- change-until
  "The last change at or before a second, or nil."
  [rules second]
  (let [wall   (.-wall rules)
        passed (changes-until wall second)
        listed (listed-change wall (dec passed))]
    (if (and listed (= passed (dec (count (:offsets wall)))) (pos? (count (.-yearly rules))))
      (reduce #(if (< (nth %1 0) (nth %2 0) (inc second)) %2 %1) listed (yearly-changes-around rules second))
      listed)))

(defn- wall-offset-at [rules second]
  (if-let [change (change-until rules second)] (nth change 2) (nth (:offsets (.-wall rules)) 0)))

(defn- standard-offset-at [rules second]
  (let [standard (.-standard rules)]
    ((:offsets standard) (changes-until standard second))))

(defn- zone-offset-at [zone second]
  (if (instance? ZoneOffset zone) zone (zone-offset (wall-offset-at (zone-rules zone) second))))

(defn- local-reading
  "The offset at a second on the wall clock. If that is skipped or comes twice, the change that causes it."
  [rules local]
  (loop [second (- local 64801)]
    (let [[at before after :as change] (change-after rules second)]
      (cond
        (nil? change)                      (wall-offset-at rules second)
        (< local (+ at (min before after))) before
        (< local (+ at (max before after))) change
        :else                              (recur (long at))))))

(defn- valid-offsets [reading]
  (if (vector? reading)
    (let [[_ before after] reading] (if (< before after) [] [before after]))
    [reading]))

(defn- fixed-rules? [rules]
  (let [[wall & later] (:offsets (.-wall rules))]
    (and (nil? later) (= [wall] (:offsets (.-standard rules))) (empty? (.-yearly rules)))))

;;; Names of zones

(defn- offset-of-parts [hours minutes seconds]
  (let [within (fn [what value most]
                 (when-not (<= (- most) value most)
                   (refuse-time "Zone offset " what " not in valid range: value " value " is not in the range -"
                                most " to " most)))]
    (within "hours" hours 18)
    (cond
      (and (pos? hours) (or (neg? minutes) (neg? seconds)))
      (refuse-time "Zone offset minutes and seconds must be positive because hours is positive")

      (and (neg? hours) (or (pos? minutes) (pos? seconds)))
      (refuse-time "Zone offset minutes and seconds must be negative because hours is negative")

      (neg? (* minutes seconds))
      (refuse-time "Zone offset minutes and seconds must have the same sign"))
    (within "minutes" minutes 59)
    (within "seconds" seconds 59)
    (zone-offset (+ (* 3600 hours) (* 60 minutes) seconds))))

(defn- offset-named [id]
  (let [invalid #(refuse-time "Invalid ID for ZoneOffset, " % ": " id)
        colon?  (#{6 9} (count (demand String id)))
        starts  ({2 [1] 3 [1] 5 [1 3] 6 [1 4] 7 [1 3 5] 9 [1 4 7]} (count id))
        number  (fn [start]
                  (let [digits (subs id start (min (count id) (+ start 2)))]
                    (cond
                      (and colon? (> start 1) (not= \: (nth id (dec start)))) (invalid "colon not found when expected")
                      (every? #(<= 48 (int %) 57) digits)                     (parse-long digits)
                      :else (invalid "non numeric characters found"))))]
    (cond
      (= "Z" id)    utc-offset
      (nil? starts) (invalid "invalid format")
      :else (let [parts (mapv number starts)
                  sign  (or ({\+ 1 \- -1} (first id)) (invalid "plus/minus not found when expected"))]
              (apply offset-of-parts (map #(* sign (get parts % 0)) (range 3)))))))

(defn- prefixed-zone [prefix offset]
  (let [seconds (offset-seconds offset)]
    (cond
      (= "" (demand String prefix)) offset
      (#{"UTC" "GMT" "UT"} prefix)    (new ZoneRegion (str prefix (when-not (zero? seconds) offset))
                                           (fixed-rules seconds))
      :else (refuse-argument "prefix should be GMT, UTC or UT, is: " prefix))))

(defn- offset-within [id offset]
  (try (offset-named offset)
       (catch java.time.DateTimeException cause
         (throw (java.time.DateTimeException. (str "Invalid ID for offset-based ZoneId: " id) cause)))))

(def ^:private known-regions (atom {}))

(defn- zone-named [^String id]
  (or (@known-regions (demand String id))
      (let [[_ prefix offset] (re-matches #"(?s)(UTC|GMT|UT)([+-].*)?" id)]
        (cond
          (or (<= (count id) 1) (#{\+ \-} (first id))) (offset-named id)
          offset (prefixed-zone prefix (offset-within id offset))
          prefix (prefixed-zone prefix utc-offset)
          (not (re-matches #"[A-Za-z][\w~/.+-]+" id))
          (refuse-time "Invalid ID for region-based ZoneId, invalid format: " id)
          :else (let [rules (or (region-rules id)
                                (throw (java.time.zone.ZoneRulesException. (str "Unknown time-zone ID: " id))))]
                  ((swap! known-regions assoc id (new ZoneRegion id rules)) id))))))
