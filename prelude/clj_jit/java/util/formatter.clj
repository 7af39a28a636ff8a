;; String/format in a locale, and Formatter, which does that into an Appendable.

(defn- localized-name
  "The name of the month, weekday or half of the day of x, which is found by its place among the English ones."
  [locale ^String specifier x]
  (let [[_ flags t letter] (re-matches #"%(.*)([tT])(.)" specifier)
        names   (fn [locale]
                  (let [symbols (java.text.DateFormatSymbols/getInstance locale)]
                    (case letter
                      "B"       (vec (.getMonths symbols))
                      ("b" "h") (vec (.getShortMonths symbols))
                      "A"       (vec (.getWeekdays symbols))
                      "a"       (vec (.getShortWeekdays symbols))
                      "p"       (mapv #(.toLowerCase ^String % locale) (.getAmPmStrings symbols)))))
        english (format (str "%t" letter) x)
        text    (get (zipmap (names java.util.Locale/US) (names locale)) english english)]
    (format (str "%" flags "s") (if (= "T" t) (.toUpperCase ^String text locale) text))))

(defn- localized-conversion
  "What the specifier, which has no index, makes of x in locale."
  [locale ^String specifier x]
  (let [symbols (java.text.DecimalFormatSymbols/getInstance locale)
        marks   {\. (.getDecimalSeparator symbols) \, (.getGroupingSeparator symbols)}]
    (condp re-find specifier
      #"[tT][BbhAap]$"    (localized-name locale specifier x)
      #"[tT][Zrc]$"       (rt/absent (str "The conversion " specifier " for the locale " locale))
      #"[^tT][dfeEgG]$"   (apply str (replace marks (format specifier x)))
      #"[^tT]S$"          (.toUpperCase ^String (format (.replace specifier \S \s) x) locale)
      (format specifier x))))

(defn- format-in-locale [locale template arguments]
  ;; This throws for any fault of the template.
  (apply format template arguments)
  (let [arguments (vec arguments)
        step      (fn [[text next-index last-index] [whole index flags conversion]]
                    (if (or (nil? conversion) (re-find #"[%n]$" conversion))
                      [(str text (format whole)) next-index last-index]
                      (let [given (cond (.contains ^String flags "<") last-index index (dec (parse-long index)))
                            used  (or given next-index)]
                        [(str text (localized-conversion locale (str "%" (.replace ^String flags "<" "") conversion) (get arguments used)))
                         (if given next-index (inc next-index))
                         used])))]
    (first (reduce step ["" 0 nil] (re-seq #"%(?:(\d+)\$)?([-#+ 0,(<]*)([\d.]*[tT]?[a-zA-Z%])|[^%]+" template)))))

(defn- open-target [formatter]
  (or @(.-target formatter) (throw (java.util.FormatterClosedException.))))

(defrepresentation java.util.Formatter [target own-locale]
  (.out [this] (open-target this))
  (.locale [this] (open-target this) own-locale)
  (.format ([this template arguments] (.format this own-locale template arguments))
           ([this locale template arguments] (.append (open-target this) (String/format locale template arguments)) this))
  (.flush [this] (when (instance? java.io.Flushable (open-target this)) (.flush @target)))
  (.close [_]
    (when (instance? java.io.Closeable @target) (.close @target))
    (vreset! target nil))
  (.toString [this] (str (open-target this))))

(defn- formatter-to [target charset locale]
  (let [writer #(java.io.BufferedWriter. (java.io.OutputStreamWriter. % (or charset "UTF-8")))
        target (cond
                 (nil? target)                           (StringBuilder.)
                 (instance? Appendable target)           target
                 (instance? java.io.OutputStream target) (writer target)
                 :else                                   (writer (java.io.FileOutputStream. target)))]
    (new java.util.Formatter (volatile! target) locale)))

(defmembers java.util.Formatter
  (new ([] (formatter-to nil nil (usual-locale)))
       ([x] (if (instance? java.util.Locale x) (formatter-to nil nil x) (formatter-to x nil (usual-locale))))
       ([target x] (if (string? x) (formatter-to target x (usual-locale)) (formatter-to target nil x)))
       ([target charset locale] (formatter-to target charset locale))))
