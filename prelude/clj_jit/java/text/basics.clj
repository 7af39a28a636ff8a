;; What the formats of java.text share. A class that can be changed keeps a map of its settings in a volatile.

(defmacro ^:private defsettings-class
  "Defines a class whose instances are equal if (identity-of settings) is, and are cloned with (copy settings)."
  [class-name {:keys [identity-of copy hash-of] :or {identity-of `identity copy `identity hash-of `hash}} & methods]
  `(defrepresentation ~class-name [~'state]
     (~'.clone [~'_] (new ~class-name (volatile! (~copy @~'state))))
     (~'.hashCode [~'_] (~hash-of (~identity-of @~'state)))
     (~'.equals [this# ~'other] (and (identical? (class this#) (class ~'other))
                                     (= (~identity-of @~'state) (~identity-of @(. ~'other ~'-state)))))
     ~@methods))

(defn- settings-of [object] @(.-state object))

(defn- update-settings [object f & args]
  (vreset! (.-state object) (apply f (settings-of object) args))
  nil)

(defn- property-members
  "A getter and a setter for each entry of a name and [key convert]. convert is applied both ways."
  [properties]
  (into {} (for [[title [key convert]] properties
                 member {(str (if (= boolean convert) ".is" ".get") title) #(convert (key (settings-of %)))
                         (str ".set" title) #(update-settings %1 assoc key (convert %2))}]
             member)))

(defn- format-description [object locale pattern]
  (str (.getSimpleName (class object)) " [locale: \"" (locale-fact locale :title) "\", pattern: \"" pattern "\"]\n"))

(defsettings-class java.text.ParsePosition {:hash-of #(unchecked-int (bit-or (bit-shift-left (:error %) 16) (:index %)))}
  (.toString [_] (str "java.text.ParsePosition[index=" (:index @state) ",errorIndex=" (:error @state) "]")))

(defmembers java.text.ParsePosition
  :also (property-members {"Index" [:index int] "ErrorIndex" [:error int]})
  (new [index] (new ParsePosition (volatile! {:index (int index) :error -1}))))

(defn- position-at [index] (new ParsePosition (volatile! {:index index :error -1})))

(defsettings-class java.text.FieldPosition {}
  (.toString [_]
    (let [{:keys [field begin end]} @state]
      (str "java.text.FieldPosition[field=" field ",attribute=null,beginIndex=" begin ",endIndex=" end "]"))))

(defn- field-position [field] (new FieldPosition (volatile! {:field field :begin 0 :end 0})))

(defmembers java.text.FieldPosition
  :also (property-members {"BeginIndex" [:begin int] "EndIndex" [:end int]})
  (new [field] (field-position (int field)))
  (.getField [this] (:field (settings-of this)))
  (.getFieldAttribute [_] nil))

(defn- text-parse-exception [message index]
  (rt/detailed-exception java.text.ParseException message nil {:index (int index)}))

(defmembers java.text.ParseException
  (new [message index] (text-parse-exception message index))
  (.getErrorOffset [this] (:index (rt/exception-details this))))

(defn- parse-or-throw
  "What (read position) gives from the start of a text. It has failed if it leaves the position there."
  [read message]
  (let [position (position-at 0) result (read position)]
    (if (zero? (.getIndex position)) (throw (text-parse-exception message (.getErrorIndex position))) result)))

(defn- format-members
  "The members of a Format. (pieces format x) gives its text as [text field] pairs. (read format text index) gives
  [value end], or else the index of the fault. (complaint text) says that text cannot be parsed."
  [pieces read complaint]
  (let [parse (fn [this text position]
                (let [outcome (read this (demand String text) (long (.getIndex position)))]
                  (if (vector? outcome)
                    (do (.setIndex position (outcome 1)) (outcome 0))
                    (.setErrorIndex position outcome))))]
    {".format"      (fn ([this x] (apply str (map first (pieces this x))))
                        ([this x out position]
                         (some-> position (update-settings assoc :begin 0 :end 0))
                         (doseq [[text field] (pieces this x) :let [start (.length out)]]
                           (.append out (str text))
                           (when (and position field (== field (.getField position)) (zero? (.getEndIndex position)))
                             (update-settings position assoc :begin start :end (.length out))))
                         out))
     ".parse"       (fn ([this text] (parse-or-throw #(parse this text %) (complaint text)))
                        ([this text position] (parse this text position)))
     ".parseObject" (fn ([this text] (parse-or-throw #(parse this text %) "Format.parseObject(String) failed"))
                        ([this text position] (parse this text position)))}))

(defmembers java.text.Format
  (.format [this x] (str (.format this x (StringBuffer.) (field-position 0))))
  (.parseObject [this text] (parse-or-throw #(.parseObject this text %) "Format.parseObject(String) failed")))

(defn- classic-format [formatter query]
  (let [resolved #(cond-> % query (.query query))]
    (reify* ^:proxy [java.text.Format]
      (format ([_ t] (if (instance? java.time.temporal.TemporalAccessor t)
                       (format-temporal formatter t)
                       (refuse-argument "Format target must implement TemporalAccessor")))
              ([this t out _] (.append out (.format this t))))
      (parseObject ([_ text]
                    (try (parse-temporal formatter text nil resolved)
                         (catch java.time.format.DateTimeParseException failure
                           (throw (text-parse-exception (ex-message failure) (.getErrorIndex failure))))))
                   ([_ text position]
                    (try (parse-temporal formatter text position resolved)
                         (catch java.time.format.DateTimeParseException failure
                           (.setErrorIndex position (.getErrorIndex failure)))))))))
