;; ChoiceFormat and MessageFormat.

(defn- unquoted-characters
  "Each character of a pattern as [c quoted?], where quotes go and two of them stand for one."
  [pattern]
  (loop [found [] at 0 quoted? false]
    (let [c (char-at pattern at)]
      (cond
        (nil? c)                           found
        (not= \' c)                        (recur (conj found [c quoted?]) (inc at) quoted?)
        (= \' (char-at pattern (inc at)))  (recur (conj found [c true]) (+ at 2) quoted?)
        :else                              (recur found (inc at) (not quoted?))))))

(defn- read-choices
  "A vector of [limit text], in ascending order."
  [pattern]
  (let [mark?   (fn [marks] (fn [[c quoted?]] (and (not quoted?) (marks c))))
        text    #(apply str (map first %))
        choices (vec (for [choice (partition-by (mark? #{\|}) (unquoted-characters (demand String pattern)))
                           :let   [[limit [[relation] & words]] (split-with (complement (mark? #{\# \< \≤})) choice)]
                           :when  relation]
                       (let [number (case (text limit)
                                      ""   (refuse-argument "Each interval must contain a number before a format")
                                      "∞"  ##Inf
                                      "-∞" ##-Inf
                                      (Double/parseDouble (text limit)))]
                         [(if (and (= \< relation) (not (infinite? number)))
                            (Math/nextUp (double number))
                            number)
                          (text words)])))]
    (when-not (or (empty? choices) (apply < (map first choices)))
      (refuse-argument "Incorrect order of intervals, must be in ascending order"))
    choices))

(defn- choice-pattern [choices]
  (let [roughness #(abs (Math/IEEEremainder % 1.0))]
    (joined "|"
            (for [[limit text] choices :let [below (Math/nextDown (double limit)) text (.replace (str text) "'" "''")]]
              (str (cond
                     (infinite? limit)                       (if (pos? limit) "∞<" "-∞<")
                     (< (roughness limit) (roughness below)) (str limit "#")
                     :else                                   (str below "<"))
                   (if (re-find #"[<#≤|]" text) (str "'" text "'") text))))))

(defsettings-class java.text.ChoiceFormat {}
  (.toString [_] (str "ChoiceFormat [pattern: \"" (choice-pattern (:choices @state)) "\"]\n")))

(defn- choice-format [choices] (new ChoiceFormat (volatile! {:choices choices})))

(defn- paired-choices [limits texts]
  (if (= (count limits) (count texts))
    (mapv vector limits texts)
    (refuse-argument "Input arrays must be of the same length.")))

(defn- choice-pieces [this n]
  (when-not (number? n) (refuse-argument "Cannot format given Object as a Number"))
  (let [choices (:choices (settings-of this))]
    [[(second (or (last (take-while #(>= (double n) (first %)) choices)) (nth choices 0)))]]))

(defn- read-choice [this text at]
  (if-let [[word limit] (longest-spelled {} text at (map reverse (:choices (settings-of this))))]
    [limit (+ at (count word))]
    at))

(defmembers java.text.ChoiceFormat
  :also (format-members choice-pieces read-choice #(str "Unparseable number: \"" % "\""))
  (new ([pattern] (choice-format (read-choices pattern)))
       ([limits texts] (choice-format (paired-choices limits texts))))
  (nextDouble ([x] (Math/nextUp (double x)))
              ([x up?] (if up? (Math/nextUp (double x)) (Math/nextDown (double x)))))
  (previousDouble [x] (Math/nextDown (double x)))
  (.applyPattern [this pattern] (update-settings this assoc :choices (read-choices pattern)))
  (.toPattern [this] (choice-pattern (:choices (settings-of this))))
  (.setChoices [this limits texts] (update-settings this assoc :choices (paired-choices limits texts)))
  (.getLimits [this] (double-array (map first (:choices (settings-of this)))))
  (.getFormats [this] (into-array String (map second (:choices (settings-of this))))))

;;; A message is a vector of :texts, and one of the :slots between them, each with an argument's :index and any :format.

(def ^:private message-styles
  {"number" {"" :number "integer" :integer "currency" :currency "percent" :percent}
   "date"   {"" 2 "full" 0 "long" 1 "medium" 2 "short" 3}
   "time"   {"" 2 "full" 0 "long" 1 "medium" 2 "short" 3}})

(defn- slot-format [^String type ^String style locale]
  (let [kind     (.toLowerCase (.trim type))
        standard (get-in message-styles [kind (.toLowerCase (.trim style))])]
    (case kind
      ""       nil
      "number" (if standard (standard-number-format standard locale) (decimal-format style (number-symbols locale)))
      "date"   (if standard (styled-date-format standard nil locale) (simple-date-format style locale))
      "time"   (if standard (styled-date-format nil standard locale) (simple-date-format style locale))
      "choice" (try (choice-format (read-choices style))
                    (catch IllegalArgumentException cause
                      (throw (IllegalArgumentException. (str "Choice Pattern incorrect: " style) cause))))
      (if (re-matches #"list|dtf_.*|iso_.*|basic_iso_date|rfc_1123_date_time" kind)
        (rt/absent (str "MessageFormat's type " type))
        (refuse-argument "unknown format type: " type)))))

(defn- read-slot [text locale]
  (let [[index type style] (.split ^String text "," 3)
        number             (or (parse-long index) (refuse-argument "can't parse argument number: " index))]
    (cond
      (neg? number)     (refuse-argument "negative argument number: " number)
      (>= number 10000) (refuse-argument number " exceeds the ArgumentIndex implementation limit")
      :else             {:index number :format (slot-format (or type "") (or style "") locale)})))

(defn- slot-end
  "The index of the brace that closes the one at an index."
  [pattern start]
  (loop [at (inc start) depth 0 quoted? false]
    (let [c (or (char-at pattern at) (refuse-argument "Unmatched braces in the pattern."))]
      (cond
        (= \' c)                     (recur (inc at) depth (not quoted?))
        quoted?                      (recur (inc at) depth true)
        (and (= \} c) (zero? depth)) at
        :else                        (recur (inc at) (+ depth (case c \{ 1 \} -1 0)) false)))))

(defn- read-message [pattern locale]
  (demand String pattern)
  (loop [texts [] slots [] text "" at 0 quoted? false]
    (let [c (char-at pattern at)]
      (cond
        (nil? c)                                        {:texts (conj texts text) :slots slots :locale locale}
        (and (= \' c) (= \' (char-at pattern (inc at)))) (recur texts slots (str text c) (+ at 2) quoted?)
        (= \' c)                                        (recur texts slots text (inc at) (not quoted?))
        (or quoted? (not= \{ c))                        (recur texts slots (str text c) (inc at) quoted?)
        :else (let [end (long (slot-end pattern at))]
                (recur (conj texts text) (conj slots (read-slot (subs pattern (inc at) end) locale)) ""
                       (inc end) false))))))

(defn- quoting-braces [text] (.replaceAll (str text) "[{}]+" "'$0'"))

(defn- slot-pattern [{:keys [index format]} locale]
  (let [standard (for [type ["number" "date" "time"] style ["" "integer" "currency" "percent" "short" "long" "full"]
                       :when (and (get-in message-styles [type style]) (= format (slot-format type style locale)))]
                   (str "," type (when (seq style) ",") style))
        type     ({DecimalFormat "number" SimpleDateFormat "date" ChoiceFormat "choice"} (class format))]
    (str "{" index (when type (or (first standard) (str "," type "," (quoting-braces (.toPattern format))))) "}")))

(defn- message-pattern [{:keys [texts slots locale]}]
  (apply str (interleave (map #(.replaceAll (.replace ^String % "'" "''") "\\{+" "'$0'") texts)
                         (concat (map #(slot-pattern % locale) slots) [nil]))))

(defn- message-text [{:keys [texts slots locale]} arguments]
  (let [slot-text (fn [{:keys [index format]}]
                    (let [x (nth arguments index nil)]
                      (cond
                        (>= index (count arguments))   (str "{" index "}")
                        (nil? x)                       "null"
                        (instance? ChoiceFormat format) (let [text (.format format x)]
                                                          (if (.contains ^String text "{")
                                                            (message-text (read-message text locale) arguments)
                                                            text))
                        format                         (.format format x)
                        (number? x)                    (.format (standard-number-format :number locale) x)
                        (instance? java.util.Date x)   (.format (styled-date-format 3 3 locale) x)
                        :else                          (str x))))]
    (apply str (first texts) (interleave (map slot-text slots) (rest texts)))))

(defn- read-message-arguments [{:keys [texts slots]} ^String text start]
  (let [arguments (object-array (inc (reduce max -1 (map :index slots))))]
    (loop [at start [literal & texts] texts [{:keys [index format] :as slot} & slots] slots]
      (let [from (+ at (count literal))]
        (cond
          (not (.startsWith text (str literal) (int at))) at
          (nil? slot) [arguments from]
          format (let [position (position-at from) value (.parseObject format text position)]
                   (if (== from (.getIndex position))
                     from
                     (do (aset arguments index value) (recur (long (.getIndex position)) texts slots))))
          :else (let [end (if (empty? (first texts)) (count text) (.indexOf text (str (first texts)) (int from)))]
                  (if (neg? end)
                    from
                    (do (when (not= (subs text from end) (str "{" index "}"))
                          (aset arguments index (subs text from end)))
                        (recur (long end) texts slots)))))))))

(defsettings-class java.text.MessageFormat
                   {:copy (fn [message]
                            (update message :slots (partial mapv #(update % :format (fn [f] (some-> f .clone))))))}
  (.toString [this] (format-description this (:locale @state) (message-pattern @state))))

(defn- set-slot-formats
  "Gives each slot the format that (choose place slot) gives in a vector, if any."
  [this choose]
  (update-settings this update :slots
                   #(vec (map-indexed (fn [place slot]
                                        (if-let [[format] (choose place slot)] (assoc slot :format format) slot))
                                      %))))

(defn- argument-array [x] (when x (demand (class (object-array 0)) x)))

(defmembers java.text.MessageFormat
  :also (merge (property-members {"Locale" [:locale identity]})
               (format-members (fn [this arguments] [[(message-text (settings-of this) (argument-array arguments))]])
                               #(read-message-arguments (settings-of %1) %2 %3)
                               (constantly "MessageFormat parse error!")))
  (new ([pattern] (new MessageFormat (volatile! (read-message pattern (usual-locale)))))
       ([pattern locale] (new MessageFormat (volatile! (read-message pattern locale)))))
  (format [pattern arguments] (message-text (read-message pattern (usual-locale)) (argument-array arguments)))
  (.applyPattern [this pattern] (update-settings this #(read-message pattern (:locale %))))
  (.toPattern [this] (message-pattern (settings-of this)))
  (.getFormats [this] (into-array java.text.Format (map :format (:slots (settings-of this)))))
  (.getFormatsByArgumentIndex [this]
    (let [formats (into {} (map (juxt :index :format)) (:slots (settings-of this)))]
      (into-array java.text.Format (map formats (range (inc (reduce max -1 (keys formats))))))))
  (.setFormat [this place format]
    (when-not (contains? (:slots (settings-of this)) place)
      (throw (ArrayIndexOutOfBoundsException. (str "Array index out of range: " place))))
    (update-settings this assoc-in [:slots place :format] format))
  (.setFormats [this formats]
    (set-slot-formats this (fn [place _] (when (< place (count formats)) [(nth formats place)]))))
  (.setFormatByArgumentIndex [this index format] (set-slot-formats this #(when (== index (:index %2)) [format])))
  (.setFormatsByArgumentIndex [this formats]
    (set-slot-formats this #(when (< (:index %2) (count formats)) [(nth formats (:index %2))]))))
