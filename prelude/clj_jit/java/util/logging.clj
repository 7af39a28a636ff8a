;; The levels, records, formatters and handlers of java.util.logging.

(declare standard-levels)

(defclass java.util.logging.Level [label rank]
  (-OFF [] (standard-levels "OFF"))
  (-SEVERE [] (standard-levels "SEVERE"))
  (-WARNING [] (standard-levels "WARNING"))
  (-INFO [] (standard-levels "INFO"))
  (-CONFIG [] (standard-levels "CONFIG"))
  (-FINE [] (standard-levels "FINE"))
  (-FINER [] (standard-levels "FINER"))
  (-FINEST [] (standard-levels "FINEST"))
  (-ALL [] (standard-levels "ALL"))
  (parse [text]
    (or (standard-levels text)
        (when-let [rank (parse-long text)]
          (or (first (filter #(= rank (.intValue %)) (vals standard-levels))) (new java.util.logging.Level text rank)))
        (throw (IllegalArgumentException. (str "Bad level \"" text "\"")))))
  (.getName [_] label)
  (.getLocalizedName [_] label)
  (.toString [_] label)
  (.intValue [_] rank)
  (.hashCode [_] rank)
  (.equals [this other] (and (identical? (class this) (class other)) (= rank (.-rank other)))))

(def ^:private standard-levels
  (into {} (for [[label rank] {"OFF" Integer/MAX_VALUE "SEVERE" 1000 "WARNING" 900 "INFO" 800 "CONFIG" 700
                               "FINE" 500 "FINER" 400 "FINEST" 300 "ALL" Integer/MIN_VALUE}]
             [label (new java.util.logging.Level label rank)])))

(defn- level-passes? [level threshold]
  (and (<= (.intValue threshold) (.intValue level)) (not= threshold (standard-levels "OFF"))))

(defmacro ^:private defbean
  "Like defclass, for a class whose last field is an atom of a map. It gets a getter and a setter for each of
  properties, which are kept under their names as keywords."
  [class-name fields properties & members]
  `(defclass ~class-name ~fields
     ~@(for [property properties
             accessor [`(~(symbol (str ".get" property)) [~'_] (~(keyword property) @~(peek fields)))
                       `(~(symbol (str ".set" property)) [~'_ ~'value]
                         (swap! ~(peek fields) assoc ~(keyword property) ~'value))]]
         accessor)
     ~@members))

(defn- new-log-record [level message]
  ((rt/member java.util.logging.LogRecord "new" nil) level message))

(def ^:private log-record-count (atom -1))

(defbean java.util.logging.LogRecord [state]
  [Level Message LoggerName Parameters Thrown SourceClassName SourceMethodName Instant SequenceNumber LongThreadID]
  (new [level message]
    (new java.util.logging.LogRecord
         (atom {:Level (required level) :Message message :Instant (java.time.Instant/now)
                :SequenceNumber (swap! log-record-count inc) :LongThreadID (.threadId (Thread/currentThread))})))
  (.getThreadID [this] (unchecked-int (.getLongThreadID this)))
  (.setMillis [this millis] (.setInstant this (java.time.Instant/ofEpochMilli millis)))
  (.getMillis [_] (inst-ms (:Instant @state))))

;;; Formatters

(defn- log-message-text [record]
  (let [message (.getMessage record) parameters (.getParameters record)]
    (or (when (and (seq parameters) (re-find #"\{\d" (str message)))
          (try (java.text.MessageFormat/format message parameters) (catch IllegalArgumentException _ nil)))
        message)))

(defmembers java.util.logging.Formatter
  (.formatMessage [_ record] (log-message-text record))
  (.getHead [_ _handler] "")
  (.getTail [_ _handler] ""))

(defn- log-trace-text [thrown]
  (let [trace (java.io.StringWriter.)]
    (when thrown
      (with-open [out (java.io.PrintWriter. trace)]
        (.println out)
        (.printStackTrace thrown out)))
    (str trace)))

(defclass java.util.logging.SimpleFormatter [template]
  (new [] (new java.util.logging.SimpleFormatter
               (System/getProperty "java.util.logging.SimpleFormatter.format"
                                   "%1$tb %1$td, %1$tY %1$tl:%1$tM:%1$tS %1$Tp %2$s%n%4$s: %5$s%6$s%n")))
  (.format [_ record]
    (let [{:keys [Level LoggerName Thrown SourceClassName SourceMethodName Instant]} @(.-state record)]
      (format template (.atZone Instant (java.time.ZoneId/systemDefault))
              (if SourceClassName (joined " " (keep identity [SourceClassName SourceMethodName])) LoggerName)
              LoggerName Level (log-message-text record) (log-trace-text Thrown)))))

;;; Handlers. Each has an atom of its settings, which is also its monitor.

(defn- filter-passes? [state record]
  (or (nil? (:Filter @state)) ((lambda-for "isLoggable" (:Filter @state)) record)))

(defrepresentation java.util.logging.Handler [state])

(defn- handler-setting [key]
  {(str ".get" (name key)) #(key @(.-state %))
   (str ".set" (name key)) #(do (swap! (.-state %1) assoc key (cond-> %2 (#{:Level :Formatter} key) required)) nil)})

(defmembers java.util.logging.Handler
  :also (into {} (map handler-setting) [:Level :Filter :Formatter :Encoding])
  (new [] (new java.util.logging.Handler (atom {:Level (standard-levels "ALL")})))
  (.isLoggable [this record]
    (boolean (and record (level-passes? (.getLevel record) (.getLevel this)) (filter-passes? (.-state this) record)))))

(defn- stream-settings [level out formatter]
  (atom {:Level (standard-levels level) :out out :Formatter formatter}))

(defn- simple-formatter []
  ((rt/member java.util.logging.SimpleFormatter "new" nil)))

(defn- write-log
  "Writes what (text formatter) gives to the stream of handler, after the formatter's head if it is the first."
  [handler text]
  (let [state (.-state handler)]
    (locking state
      (let [[{:keys [^java.io.OutputStream out begun? Formatter Encoding]}] (swap-vals! state assoc :begun? true)
            formatter (or Formatter (rt/absent "XMLFormatter, the default of a FileHandler,"))]
        (some-> out (.write (.getBytes (str (when-not begun? (.getHead formatter handler)) (text formatter))
                                       ^String (or Encoding "UTF-8"))))))))

(defn- publish-log [handler record]
  (when (.isLoggable handler record)
    (write-log handler #(.format % record))))

(defn- flush-log [handler]
  (some-> (:out @(.-state handler)) .flush))

(defn- close-log [handler]
  (when-let [out (:out @(.-state handler))]
    (with-open [out out]
      (write-log handler #(.getTail % handler))
      (swap! (.-state handler) dissoc :out))))

(defclass java.util.logging.StreamHandler [state]
  (new ([] (new java.util.logging.StreamHandler (stream-settings "INFO" nil (simple-formatter))))
       ([out formatter] (new java.util.logging.StreamHandler (stream-settings "INFO" (required out) (required formatter)))))
  (.publish [this record] (publish-log this record))
  (.flush [this] (flush-log this))
  (.close [this] (close-log this)))

(defclass java.util.logging.ConsoleHandler [state]
  (new [] (new java.util.logging.ConsoleHandler (stream-settings "INFO" System/err (simple-formatter))))
  (.publish [this record] (publish-log this record) (flush-log this))
  (.flush [this] (flush-log this))
  (.close [this] (flush-log this)))

(defn- log-file-settings [pattern append?]
  (let [path (clojure.string/replace pattern #"%[thgu%]" {"%t" (System/getProperty "java.io.tmpdir")
                                                          "%h" (System/getProperty "user.home")
                                                          "%g" "0" "%u" "0" "%%" "%"})]
    (stream-settings "ALL" (java.io.FileOutputStream. ^String path (boolean append?)) nil)))

(defclass java.util.logging.FileHandler [state]
  (new ([pattern] (new java.util.logging.FileHandler (log-file-settings pattern false)))
       ([pattern append?] (new java.util.logging.FileHandler (log-file-settings pattern append?))))
  (.publish [this record] (publish-log this record))
  (.flush [this] (flush-log this))
  (.close [this] (close-log this)))
