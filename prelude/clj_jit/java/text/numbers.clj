;; DecimalFormat and its symbols. An affix is a vector of strings, and of the keys of symbols.

(defsettings-class java.text.DecimalFormatSymbols {})

(defn- number-symbols [locale] (assoc (locale-fact locale :number-symbols) :locale locale))

(defn- symbols-object [symbols] (new DecimalFormatSymbols (volatile! symbols)))

(defn- keyed-properties [convert titles]
  (into {} (for [title titles] [title [(keyword (str (.toLowerCase (subs title 0 1)) (subs title 1))) convert]])))

(defn- currency-in [symbols]
  (currency-named (:internationalCurrencySymbol symbols)))

(defn- with-currency [symbols currency]
  (let [code (str (demand java.util.Currency currency))]
    (assoc symbols :internationalCurrencySymbol code :currencySymbol (currency-symbol code (:locale symbols)))))

(defmembers java.text.DecimalFormatSymbols
  :also (property-members
         (merge (keyed-properties char
                                  ["DecimalSeparator" "Digit" "GroupingSeparator" "MinusSign" "MonetaryDecimalSeparator"
                                   "MonetaryGroupingSeparator" "PatternSeparator" "PerMill" "Percent" "ZeroDigit"])
                (keyed-properties str ["CurrencySymbol" "ExponentSeparator" "Infinity"
                                       "InternationalCurrencySymbol" "NaN"])))
  (new ([] (symbols-object (number-symbols (usual-locale))))
       ([locale] (symbols-object (number-symbols locale))))
  (getInstance ([] (symbols-object (number-symbols (usual-locale))))
               ([locale] (symbols-object (number-symbols locale))))
  (.getCurrency [this] (currency-in (settings-of this)))
  (.setCurrency [this currency] (update-settings this with-currency currency))
  (.getLocale [this] (:locale (settings-of this))))

;;; Patterns

(def ^:private affix-marks
  {"%" :percent "‰" :perMill "-" :minusSign "¤" :currencySymbol "¤¤" :internationalCurrencySymbol})

(defn- read-affix [text]
  (vec (for [[token quoted] (re-seq #"(?s)''|'((?:''|[^'])*)'|¤¤?|." text)]
         (cond (= "''" token) "'" quoted (.replace ^String quoted "''" "'") :else (affix-marks token token)))))

(defn- affix-text [symbols affix] (apply str (map #(if (keyword? %) (symbols %) %) affix)))

(defn- split-number-pattern
  "The prefix, the number and the suffix of one side of a pattern. A digit that strays into the suffix still counts."
  [side malformed]
  (let [[_ prefix number suffix] (or (re-matches #"(?s)((?:'[^']*'|[^'#0,.])*+)([#0,.]*+(?:E0*+)?)((?:'[^']*'|[^'])*+)"
                                                 side)
                                     (malformed))
        tokens (re-seq #"(?s)'[^']*'|." suffix)
        digit? #{"#" "0" "," "."}]
    [prefix (apply str number (filter digit? tokens)) (apply str (remove digit? tokens))]))

(defn- read-digit-pattern [number pattern malformed]
  (when (re-find #"^[,.]*E|E(?!0)" number) (refuse-argument "Malformed exponential pattern \"" pattern "\""))
  (when (next (re-seq #"\." number)) (refuse-argument "Multiple decimal separators in pattern \"" pattern "\""))
  (let [[_ mantissa exponent]    (re-matches #"([^E]*)(?:E(0*).*)?" number)
        [_ whole point fraction] (or (re-matches #"([#,]*[0,]*)(?:(\.)(0*#*))?" mantissa) (malformed))
        digits   (.replace ^String whole "," "")
        zeros    #(count (filter #{\0} %))
        ;; With no zero at all, the digit next to the point is one.
        implied? (and point (zero? (zeros mantissa)) (seq (str digits fraction)))
        group    (when (.contains ^String whole ",") (- (count whole) (.lastIndexOf ^String whole ",") 1))]
    (when (or (= 0 group) (and (pos? (zeros digits)) (re-find #"0.*#" digits))) (malformed))
    {:least-whole    (if (and implied? (seq digits)) 1 (zeros digits))
     :most-whole     (if exponent (count digits) Integer/MAX_VALUE)
     :least-fraction (if (and implied? (empty? digits)) 1 (zeros fraction))
     :most-fraction  (count fraction)
     :grouping?      (some? group)
     :group          (or group 0)
     :point?         (boolean (and point (or (empty? digits) (empty? fraction))))
     :exponent       (some-> exponent count)}))

(defn- read-number-pattern [pattern]
  (let [malformed #(refuse-argument "Malformed pattern \"" pattern "\"")
        stray     #(refuse-argument "Unquoted special character ';' in pattern \"" pattern "\"")
        [_ positive negative more] (or (re-matches #"(?s)((?:'[^']*'|[^';])*+)(?:;((?:'[^']*'|[^';])*+)(;.*)?)?"
                                                   (demand String pattern))
                                       (malformed))
        [prefix number suffix]     (split-number-pattern positive malformed)
        _         (when (or more (and negative (empty? number))) (stray))
        affixes   (mapv read-affix [prefix suffix])
        other     (when (seq negative) (mapv read-affix (take-nth 2 (split-number-pattern negative malformed))))
        marks     (filter keyword? (apply concat affixes))
        scales    (keep {:percent 100 :perMill 1000} marks)]
    (when (next scales) (refuse-argument "Too many percent/per mille characters in pattern \"" pattern "\""))
    (merge (read-digit-pattern number pattern malformed)
           (when (empty? pattern) {:most-fraction Integer/MAX_VALUE :grouping? true :group 3})
           {:positive   affixes
            :negative   (if (and other (not= other affixes)) other (update affixes 0 #(into [:minusSign] %)))
            :multiplier (or (first scales) 1)
            :money?     (boolean (some #{:currencySymbol :internationalCurrencySymbol} marks))})))

(defn- affix-pattern [affix]
  (let [marks (zipmap (vals affix-marks) (keys affix-marks))]
    (apply str (for [run (partition-by keyword? affix)]
                 (if (keyword? (first run))
                   (apply str (map marks run))
                   (let [text (.replace ^String (apply str run) "'" "''")]
                     (if (re-find #"[0,.%‰#;¤-]" text) (str "'" text "'") text)))))))

(defn- number-pattern [{:keys [least-whole most-whole least-fraction most-fraction grouping? group point? exponent
                               positive negative]}]
  (let [places (if exponent most-whole (inc (max group least-whole)))
        number (str (apply str (for [place (range places 0 -1)]
                                 (str (when (and grouping? (pos? group) (< place places) (zero? (rem place group))) ",")
                                      (if (<= place least-whole) "0" "#"))))
                    (when (or point? (pos? most-fraction)) ".")
                    (.repeat "0" (min least-fraction 340))
                    (.repeat "#" (- (min most-fraction 340) (min least-fraction 340)))
                    (when exponent (str "E" (.repeat "0" exponent))))
        side   (fn [[prefix suffix]] (str (affix-pattern prefix) number (affix-pattern suffix)))]
    (str (side positive) (when (not= (side negative) (str "-" (side positive))) (str ";" (side negative))))))

(defn- translate-pattern
  "Replaces the characters of a pattern that are not quoted."
  [pattern replacements]
  (apply str
         (for [token (re-seq #"(?s)'[^']*'|." pattern)] (if (next token) token (replacements (first token) token)))))

(defn- localized-marks [symbols]
  (update-vals {\0 :zeroDigit \, :groupingSeparator \. :decimalSeparator \% :percent \‰ :perMill \# :digit
                \; :patternSeparator \- :minusSign}
               symbols))

;;; Formatting

(defn- separators [{:keys [money? symbols]}]
  (map symbols
       (if money? [:monetaryDecimalSeparator :monetaryGroupingSeparator] [:decimalSeparator :groupingSeparator])))

(defn- rounded-decimal
  "Rounds to a scale. A double keeps its shortest digits if they fit, and is otherwise rounded from its exact value."
  ^BigDecimal [n scale ^java.math.RoundingMode mode]
  (let [^BigDecimal short (.stripTrailingZeros (bigdec n))]
    (cond
      (<= (.scale short) scale) short
      ;; Whatever the mode, Java drops a double whose first digit is not even next to the last place.
      (and (double? n) (> (- (.scale short) (.precision short)) scale)) 0M
      :else
      (try (.stripTrailingZeros (.setScale (if (double? n) (BigDecimal. (double n)) short) (int scale) mode))
           (catch ArithmeticException _
             (throw (ArithmeticException.
                     "Rounding needed with the rounding mode being set to RoundingMode.UNNECESSARY")))))))

(defn- whole-and-fraction
  "The digits before the point, with no zeros at their start, and those after it."
  [^BigDecimal n]
  (let [[_ whole fraction] (re-matches #"0?(\d*)\.?(\d*)" (.toPlainString (.abs n)))]
    [whole fraction]))

(defn- end-padded [digits width] (str digits (.repeat "0" (max 0 (- width (count digits))))))

(defn- plain-digits [{:keys [least-whole most-whole least-fraction most-fraction rounding]} n]
  (let [[whole fraction] (whole-and-fraction (rounded-decimal n most-fraction rounding))
        whole            (rt/zero-padded (subs whole (max 0 (- (count whole) most-whole))) least-whole)]
    [(if (and (empty? whole) (empty? fraction) (zero? least-fraction)) "0" whole)
     (end-padded fraction least-fraction)]))

(defn- scientific-digits
  "If the digits before the point may vary in number, the exponent is a multiple of the most that there may be."
  [{:keys [least-whole most-whole most-fraction rounding]} n]
  (let [magnitude    #(if (zero? %) 0 (- (.precision ^BigDecimal %) (.scale ^BigDecimal %)))
        significant  (+ most-whole most-fraction)
        n            (rounded-decimal n (min Integer/MAX_VALUE (- significant (magnitude (bigdec n)))) rounding)
        engineering? (> most-whole (max 1 least-whole))
        least-whole  (if engineering? 1 least-whole)
        exponent     (cond
                       (zero? n) 0
                       engineering? (* most-whole (div-down (dec (magnitude n)) most-whole))
                       :else (- (magnitude n) least-whole))
        [whole fraction] (whole-and-fraction (.stripTrailingZeros (.movePointLeft n (int exponent))))
        whole        (rt/zero-padded whole least-whole)]
    [whole fraction exponent]))

(defn- grouped [digits size separator]
  (let [head (inc (mod (dec (count digits)) size))]
    (apply str (subs digits 0 (min head (count digits)))
           (mapcat #(cons separator %) (partition size (drop head digits))))))

(defn- number-pieces [{:keys [symbols multiplier grouping? group point? least-whole least-fraction] :as settings} x]
  (let [n (cond
            (or (decimal? x) (instance? BigInteger x)) (* (bigdec x) multiplier)
            (int? x)                                   (*' (long x) multiplier)
            (number? x)                                (* (double x) multiplier)
            (instance? Number x)                       (*' (.longValue ^Number x) multiplier)
            :else (refuse-argument "Cannot format given Object as a Number"))
        [prefix suffix] (map #(vector (affix-text symbols %)) (if (or (neg? n) (.equals (Double/valueOf -0.0) n))
                                                                (:negative settings)
                                                                (:positive settings)))
        [point comma]   (separators settings)
        local           #(in-digits (:zeroDigit symbols) %)]
    (cond
      (and (double? n) (NaN? n))      [[(:naN symbols) 0]]
      (and (double? n) (infinite? n)) [prefix [(:infinity symbols) 0] suffix]
      :else
      (let [[whole fraction exponent] ((if (:exponent settings) scientific-digits plain-digits) settings n)
            fraction (cond-> fraction exponent (end-padded (- (+ least-whole least-fraction) (count whole))))]
        [prefix
         [(cond-> (local whole) (and grouping? (pos? group) (not exponent)) (grouped group comma)) 0]
         [(when (or point? (seq fraction)) point)]
         [(local fraction) 1]
         [(when exponent
            (str (:exponentSeparator symbols) (when (neg? exponent) (:minusSign symbols))
                 (local (rt/zero-padded (abs exponent) (:exponent settings)))))]
         suffix]))))

;;; Parsing

(defn- scan-decimal
  "The BigDecimal at an index and where it ends, or nil."
  [{:keys [symbols grouping? integers?] :as settings} ^String text start]
  (let [[point comma] (separators settings)
        digit         #(when-let [c (char-at text %)]
                         (let [own (- (int c) (int (:zeroDigit symbols)))]
                           (first (filter (fn [d] (<= 0 d 9)) [own (Character/digit (char c) 10)]))))
        scan          (fn [at skip]
                        (loop [at at end at digits ""]
                          (cond
                            (digit at)                            (recur (inc at) (inc at) (str digits (digit at)))
                            (and skip (= skip (char-at text at))) (recur (inc at) end digits)
                            :else                                 [digits end at])))
        [whole end after] (scan start (when grouping? comma))
        [fraction end]    (if (and (not integers?) (= point (char-at text after))) (scan (inc after) nil) ["" end])
        mark              (+ end (count (:exponentSeparator symbols)))
        minus?            (= (:minusSign symbols) (char-at text mark))
        [power power-end] (when (.startsWith text (str (:exponentSeparator symbols)) (int end))
                            (scan (cond-> mark minus? inc) nil))]
    (when (seq (str whole fraction))
      [(BigDecimal. (str "0" whole "." fraction "E" (when minus? "-") (min 999999999 (bigint (str "0" power)))))
       (if (seq power) power-end end)])))

(defn- parsed-number [{:keys [multiplier decimals? integers?]} n negative?]
  (let [signed (if negative? (- n) n)
        whole? #(and (decimal? %) (< (- (.precision ^BigDecimal %) (.scale ^BigDecimal %)) 20)
                     (<= (.scale (.stripTrailingZeros ^BigDecimal %)) 0) (<= Long/MIN_VALUE % Long/MAX_VALUE))]
    (cond
      (double? n)                                 signed
      decimals?                                   (if (= 1 multiplier) signed (with-precision 34 (/ signed multiplier)))
      (and negative? (zero? n) (not integers?))   -0.0
      (and (whole? signed) (zero? (rem (long signed) multiplier))) (quot (long signed) multiplier)
      :else (let [x (/ (double signed) multiplier)]
              (if (and (not= 1 multiplier) (or integers? (== x (unchecked-long x)))) (unchecked-long x) x)))))

(defn- strictly-grouped? [{:keys [group grouping?] :as settings} digits]
  (let [[point comma] (separators settings)
        [head & more] (map count
                           (remove #{[comma]} (partition-by #{comma} (take-while #(not (#{point \E} %)) digits))))]
    (or (not grouping?)
        (and (<= (or head 0) group) (every? #{group} more) (= (count more) (count (filter #{comma} digits)))))))

(defn- read-formatted-number [{:keys [symbols strict?] :as settings} ^String text at]
  (let [has?    (fn [word at] (.startsWith text (str word) (int at)))
        longest (fn [sides place at]
                  (let [fitting (filter #(has? (% place) at) sides)]
                    (filter #(= (count (% place)) (apply max (map (fn [side] (count (side place))) fitting))) fitting)))
        sides   (longest (for [key [:positive :negative]]
                           (conj (mapv #(affix-text symbols %) (key settings)) key))
                         0 at)
        start   (+ at (count (ffirst sides)))
        [n end] (if (has? (:infinity symbols) start)
                  [##Inf (+ start (count (:infinity symbols)))]
                  (when (<= 0 start) (scan-decimal settings text start)))
        [[_ suffix key] & others] (when n (longest sides 1 end))]
    (cond
      (has? (:naN symbols) at)    [##NaN (+ at (count (:naN symbols)))]
      (or (empty? sides) (not n)) at
      (or (not key) others)       end
      (and strict?
           (not (and (= (count text) (+ end (count suffix))) (strictly-grouped? settings (subs text start end)))))
      end
      :else [(parsed-number settings n (= :negative key)) (+ end (count suffix))])))

;;; Members

(defsettings-class java.text.DecimalFormat {}
  (.toString [this] (format-description this (:locale (:symbols @state)) (number-pattern @state))))

(defn- decimal-format [pattern symbols]
  (new DecimalFormat
       (volatile! (assoc (read-number-pattern pattern) :symbols symbols :rounding java.math.RoundingMode/HALF_EVEN))))

(defn- standard-number-format [style locale]
  (cond-> (decimal-format ((locale-fact locale :number-patterns) ({:currency 1 :percent 2} style 0))
                          (number-symbols locale))
    (= :integer style) (doto (update-settings assoc :most-fraction 0 :integers? true))))

(def ^:private digit-count-members
  (into {} (for [[title least most] [["Integer" :least-whole :most-whole] ["Fraction" :least-fraction :most-fraction]]
                 [bound own other limit] [["Minimum" least most max] ["Maximum" most least min]]
                 member {(str ".get" bound title "Digits") #(int (own (settings-of %)))
                         (str ".set" bound title "Digits") (fn [this n]
                                                             (let [n (max 0 (long (int n)))]
                                                               (update-settings this #(-> % (assoc own n)
                                                                                          (update other limit n)))))}]
             member)))

(def ^:private affix-members
  (into {} (for [[title path] {"PositivePrefix" [:positive 0] "PositiveSuffix" [:positive 1]
                               "NegativePrefix" [:negative 0] "NegativeSuffix" [:negative 1]}
                 member {(str ".get" title) #(affix-text (:symbols (settings-of %)) (get-in (settings-of %) path))
                         (str ".set" title) #(update-settings %1 assoc-in path [(demand String %2)])}]
             member)))

(defmembers java.text.DecimalFormat
  :also (merge digit-count-members
               affix-members
               (property-members {"GroupingUsed" [:grouping? boolean] "ParseIntegerOnly" [:integers? boolean]
                                  "Strict" [:strict? boolean]
                                  "ParseBigDecimal" [:decimals? boolean] "DecimalSeparatorAlwaysShown" [:point? boolean]
                                  "Multiplier" [:multiplier int] "GroupingSize" [:group int]
                                  "RoundingMode" [:rounding #(demand java.math.RoundingMode %)]})
               (format-members #(number-pieces (settings-of %1) %2) #(read-formatted-number (settings-of %1) %2 %3)
                               #(str "Unparseable number: \"" % "\"")))
  (new ([] (standard-number-format :number (usual-locale)))
       ([pattern] (decimal-format pattern (number-symbols (usual-locale))))
       ([pattern symbols] (decimal-format pattern (settings-of (demand DecimalFormatSymbols symbols)))))
  (.setGroupingSize [this size]
    (if (<= 0 size 127)
      (update-settings this assoc :group (long size))
      (refuse-argument "newValue is out of valid range. value: " size)))
  (.getDecimalFormatSymbols [this] (symbols-object (:symbols (settings-of this))))
  (.setDecimalFormatSymbols [this symbols] (update-settings this assoc :symbols (settings-of symbols)))
  (.getCurrency [this] (currency-in (:symbols (settings-of this))))
  (.setCurrency [this currency] (update-settings this update :symbols with-currency currency))
  (.toPattern [this] (number-pattern (settings-of this)))
  (.applyPattern [this pattern] (update-settings this merge (read-number-pattern pattern)))
  (.toLocalizedPattern [this]
    (let [marks (localized-marks (:symbols (settings-of this)))]
      (translate-pattern (.toPattern this) (merge (zipmap (vals marks) (map #(str "'" % "'") (vals marks))) marks))))
  (.applyLocalizedPattern [this pattern]
    (let [marks (localized-marks (:symbols (settings-of this)))]
      (.applyPattern this (translate-pattern pattern (zipmap (vals marks) (keys marks)))))))

(defmembers java.text.NumberFormat
  :also (into (numbered-members 0 '[INTEGER_FIELD FRACTION_FIELD])
              (for [[title style] {"" :number "Number" :number "Integer" :integer "Currency" :currency
                                   "Percent" :percent}]
                [(str "get" title "Instance") (fn ([] (standard-number-format style (usual-locale)))
                                                  ([locale] (standard-number-format style locale)))])))
