;; java.util.TimeZone, and the default zone. Its state is its :id, the id of the zone that it is :named after, its
;; :rules, and the :shift in milliseconds by which a program has moved them. Its offsets are in milliseconds.

(declare ^:private time-zone-text)

(defrepresentation ^{:extends [java.util.TimeZone]} sun.util.calendar.ZoneInfo [state]
  (.toString [this] (time-zone-text this))
  (.hashCode [this] (.getRawOffset this))
  (.equals [this other]
    (and (instance? java.util.TimeZone other) (= (:id @state) (.getID other)) (.hasSameRules this other))))

(defrepresentation java.util.SimpleTimeZone [state]
  (.toString [this] (time-zone-text this))
  (.hashCode [this] (.getRawOffset this))
  (.equals [this other] (and (instance? SimpleTimeZone other) (= @state @(.-state other)))))

(defn- time-zone-of [id named rules] (new ZoneInfo (volatile! {:id id :named named :rules rules :shift 0})))

(defn- custom-time-zone [id]
  (when-let [[_ sign & parts] (or (re-matches #"GMT([+-])(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?)?" id)
                                  (re-matches #"GMT([+-])(\d\d?)([0-5]\d)()" id))]
    (let [[hours minutes seconds] (map #(or (some-> % parse-long) 0) parts)
          size (+ (* 3600 hours) (* 60 minutes) seconds)]
      (when (< hours 24)
        (time-zone-of (str "GMT" sign (subs (gmt-name size) 4)) nil (fixed-rules (if (= "-" sign) (- size) size)))))))

(defn- known-time-zone [id]
  (let [named (if (region-rules (demand String id)) id ((table-value "zone-readings" "abbreviations") id))]
    (if named (time-zone-of id named (region-rules named)) (custom-time-zone id))))

(defn- time-zone-named [id] (or (known-time-zone id) (known-time-zone "GMT")))

(defn- time-zone-for [zone]
  (let [[_ offset] (re-matches #"(?:UTC?)?([+-].*)" (str zone))]
    (time-zone-named (cond offset (str "GMT" offset) (#{"Z" "UT"} (str zone)) "UTC" :else (str zone)))))

(def ^:private chosen-time-zone (atom nil))

(defn- default-time-zone
  "As on the JVM, user.timezone is read once, and set if it was not."
  []
  (or @chosen-time-zone
      (let [zone (time-zone-named (or (not-empty (System/getProperty "user.timezone")) (rt/system-zone-name) "GMT"))]
        (System/setProperty "user.timezone" (.getID zone))
        (reset! chosen-time-zone zone))))

(defn- system-zone [] (.toZoneId (default-time-zone)))

(defn- raw-offset [zone]
  (let [{:keys [rules shift]} @(.-state zone)]
    (+ shift (* 1000 (peek (:offsets (.-standard rules)))))))

(def ^:private start-of-1900
  "A TimeZone knows no history before this second, and has its present standard offset there."
  -2208988800)

(defn- time-zone-offsets
  "The standard offset and the daylight saving at an instant."
  [zone millis]
  (let [{:keys [rules shift]} @(.-state zone) second (div-down millis 1000)]
    (if (< second start-of-1900)
      [(raw-offset zone) 0]
      (let [standard (standard-offset-at rules second)]
        [(+ shift (* 1000 standard)) (* 1000 (- (wall-offset-at rules second) standard))]))))

(defn- time-zone-offsets-on-wall
  "The same for a time on the wall clock. A skipped one has those from before, and a repeated one those from after."
  [zone local]
  (let [{:keys [rules shift]} @(.-state zone)
        second  (div-down (unchecked-subtract local shift) 1000)
        reading (local-reading rules second)]
    (time-zone-offsets zone (if (vector? reading)
                              (let [[at before after] reading] (* 1000 (if (< before after) (dec at) at)))
                              (unchecked-multiply 1000 (- second reading))))))

(defn- daylight-saving [zone]
  (reduce max 0 (for [[_ _ _ _ _ _ before after] (.-yearly (:rules @(.-state zone)))] (* 1000 (- after before)))))

(defn- time-zone-name [zone daylight? long? locale]
  (let [{:keys [id named]} @(.-state zone)]
    (cond
      (and named (region-rules named)) ((zone-names-in locale named) (+ (if daylight? 2 0) (if long? 0 1)))
      (re-matches #"GMT[+-].*" id)             id
      :else (gmt-name (* 60 (quot (+ (raw-offset zone) (if daylight? (daylight-saving zone) 0)) 60000))))))

(defn- time-zone-text [zone]
  (let [rules (:rules @(.-state zone))]
    (str (rt/class-name (class zone)) "[id=\"" (.getID zone) "\",offset=" (raw-offset zone) ",dstSavings="
         (daylight-saving zone)
         ",useDaylight=" (.useDaylightTime zone) ",transitions=" (count (:times (.-wall rules)))
         ",lastRule=" (or (last (.getTransitionRules rules)) "null") "]")))

(defn- time-zone-ids
  ([] (sort (concat (rt/table-keys "zones")
                    (remove #(rt/table-row "zones" %) (keys (table-value "zone-readings" "abbreviations"))))))
  ([offset] (filter #(== offset (raw-offset (time-zone-named %))) (time-zone-ids))))

(defmembers java.util.TimeZone
  :also (numbered-members 0 '[SHORT LONG])
  (getDefault [] (.clone (default-time-zone)))
  (setDefault [zone] (reset! chosen-time-zone (some-> zone .clone)) nil)
  (getTimeZone [id] (if (instance? java.time.ZoneId id) (time-zone-for id) (time-zone-named id)))
  (getAvailableIDs [& offset] (into-array String (apply time-zone-ids offset)))
  (availableIDs [& offset] (.stream ^java.util.Collection (apply time-zone-ids offset)))
  (.clone [zone] (let [state (volatile! @(.-state zone))]
                   (if (instance? SimpleTimeZone zone) (new SimpleTimeZone state) (new ZoneInfo state))))
  (.getID [zone] (:id @(.-state zone)))
  (.setID [zone id] (vswap! (.-state zone) assoc :id (demand String id) :named id) nil)
  (.toZoneId [zone] (let [{:keys [id named]} @(.-state zone)] (zone-named (or named id))))
  (.getRawOffset [zone] (int (raw-offset zone)))
  (.setRawOffset [zone offset] (vswap! (.-state zone) update :shift + (- offset (raw-offset zone))) nil)
  (.getOffset ([zone millis] (int (apply + (time-zone-offsets zone (long millis)))))
              ([zone era year month day _ millis]
               (let [day (valid-day (if (zero? era) (- 1 year) year) (inc month) day)]
                 (.getOffset zone (- (+ (* day 86400000) millis) (raw-offset zone))))))
  (.getDSTSavings [zone] (int (daylight-saving zone)))
  (.useDaylightTime [zone] (pos? (daylight-saving zone)))
  (.observesDaylightTime [zone]
    (let [rules (:rules @(.-state zone)) now (epoch-second (present-instant))]
      (->> (iterate #(first (change-after rules %)) now)
           (take-while some?)
           (take 3)
           (not-every? #(zero? (daylight-saving-at rules %))))))
  (.inDaylightTime [zone date] (not (zero? (second (time-zone-offsets zone (.getTime date))))))
  (.hasSameRules [zone other]
    (let [rules #(let [rules (:rules @(.-state %))] (when-not (fixed-rules? rules) rules))]
      (and (some? other) (= (raw-offset zone) (raw-offset other)) (= (rules zone) (rules other)))))
  (.getDisplayName ([zone] (time-zone-name zone false true (usual-locale)))
                   ([zone locale] (time-zone-name zone false true locale))
                   ([zone daylight? style] (.getDisplayName zone daylight? style (usual-locale)))
                   ([zone daylight? style locale]
                    (when-not (<= 0 style 1) (refuse-argument "Illegal style: " style))
                    (time-zone-name zone daylight? (== 1 style) locale))))

(defmembers java.util.SimpleTimeZone
  (new [offset id]
    (new SimpleTimeZone (volatile! {:id (demand String id) :named id :rules (fixed-rules 0) :shift (long offset)}))))
