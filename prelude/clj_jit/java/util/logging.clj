;; java.util.logging, with the JDK's default configuration: the root logger writes INFO and above to System/err.

(declare standard-levels logger-named)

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

(defbean java.util.logging.LogRecord [state]
  [Level Message LoggerName Parameters Thrown SourceClassName SourceMethodName Instant]
  (new [level message]
    (new java.util.logging.LogRecord (atom {:Level (required level) :Message message :Instant (java.time.Instant/now)})))
  (.getMillis [_] (inst-ms (:Instant @state))))

(defn- log-record-text [record]
  (let [{:keys [Level Message LoggerName Parameters Thrown SourceClassName SourceMethodName Instant]} @(.-state record)
        time    (.atZone Instant (java.time.ZoneId/systemDefault))
        message (if (and (seq Parameters) (re-find #"\{\d" (str Message)))
                  (java.text.MessageFormat/format Message Parameters)
                  (String/valueOf ^Object Message))
        trace   (java.io.StringWriter.)]
    (when Thrown
      (with-open [out (java.io.PrintWriter. trace)]
        (.printStackTrace Thrown out)
        (.println out)))
    (str (.format time (java.time.format.DateTimeFormatter/ofPattern "MMM dd, yyyy h:mm:ss a "))
         (if SourceClassName (joined " " (keep identity [SourceClassName SourceMethodName])) LoggerName)
         "\n" Level ": " message "\n" trace)))

(defn- filter-passes? [state record]
  (or (nil? (:Filter @state)) ((lambda-for "isLoggable" (:Filter @state)) record)))

(defbean java.util.logging.ConsoleHandler [state] [Level Filter]
  (new [] (new java.util.logging.ConsoleHandler (atom {:Level (standard-levels "INFO")})))
  (.isLoggable [_ record] (boolean (and (level-passes? (.getLevel record) (:Level @state)) (filter-passes? state record))))
  (.publish [this record] (when (.isLoggable this record) (doto System/err (.print (log-record-text record)) .flush)))
  (.flush [_] (.flush System/err))
  (.close [_] (.flush System/err)))

(def ^:private known-loggers (atom {}))

(defn- logger-lineage
  "logger and its ancestors, which are the loggers whose names start its own."
  [logger]
  (take-while some? (iterate #(.getParent %) logger)))

(defn- log-message
  "message may be a supplier. detail is an exception, an array of parameters, one parameter or nil."
  [logger level source message detail]
  (cond
    (instance? Throwable message) (recur logger level source detail message)

    (.isLoggable logger level)
    (let [record (new-log-record level (if (or (nil? message) (string? message)) message ((lambda-for "get" message))))]
      (swap! (.-state record) assoc
             :LoggerName (.getName logger) :SourceClassName (first source) :SourceMethodName (second source)
             :Thrown (when (instance? Throwable detail) detail)
             :Parameters (when-not (or (nil? detail) (instance? Throwable detail))
                           (if (instance? Object/1 detail) detail (object-array [detail]))))
      (.log logger record))))

(defn- log-at [logger label message]
  (log-message logger (standard-levels label) nil message nil))

(defn- log-call [logger class-name method message detail]
  (log-message logger (standard-levels "FINER") [class-name method] message detail))

(defn- new-logger-state []
  (atom {:UseParentHandlers true :handlers []}))

(defbean java.util.logging.Logger [label state] [Level Filter UseParentHandlers]
  (-GLOBAL_LOGGER_NAME [] "global")
  (getLogger [label] (logger-named (required label)))
  (getGlobal [] (logger-named "global"))
  (getAnonymousLogger [] (new java.util.logging.Logger nil (new-logger-state)))
  (.getName [_] label)
  (.getParent [_]
    (when (not= "" label)
      (let [dots (keep-indexed #(when (= \. %2) %1) label)]
        (or (some #(@known-loggers (subs label 0 %)) (reverse dots)) (logger-named "")))))
  (.getHandlers [_] (into-array java.util.logging.Handler (:handlers @state)))
  (.addHandler [_ handler] (swap! state update :handlers conj (required handler)))
  (.removeHandler [_ handler] (swap! state update :handlers #(filterv (partial not= handler) %)))
  (.isLoggable [this level]
    (level-passes? level (or (some #(.getLevel %) (logger-lineage this)) (standard-levels "INFO"))))
  (.log
    ([this record]
     (when (and (.isLoggable this (.getLevel record)) (filter-passes? state record))
       (let [[passing [stopping]] (split-with #(.getUseParentHandlers %) (logger-lineage this))]
         (doseq [logger (concat passing (some-> stopping list)) handler (.getHandlers logger)]
           (.publish handler record)))))
    ([this level message] (log-message this level nil message nil))
    ([this level message detail] (log-message this level nil message detail)))
  (.logp
    ([this level class-name method message] (log-message this level [class-name method] message nil))
    ([this level class-name method message detail] (log-message this level [class-name method] message detail)))
  (.entering
    ([this class-name method] (.entering this class-name method (object-array 0)))
    ([this class-name method detail]
     (let [places (if (instance? Object/1 detail) (count detail) 1)]
       (log-call this class-name method (apply str "ENTRY" (map #(str " {" % "}") (range places))) (when (pos? places) detail)))))
  (.exiting ([this class-name method] (log-call this class-name method "RETURN" nil))
            ([this class-name method result] (log-call this class-name method "RETURN {0}" (object-array [result]))))
  (.throwing [this class-name method thrown] (log-call this class-name method "THROW" thrown))
  (.severe [this message] (log-at this "SEVERE" message))
  (.warning [this message] (log-at this "WARNING" message))
  (.info [this message] (log-at this "INFO" message))
  (.config [this message] (log-at this "CONFIG" message))
  (.fine [this message] (log-at this "FINE" message))
  (.finer [this message] (log-at this "FINER" message))
  (.finest [this message] (log-at this "FINEST" message)))

(defn- logger-named [label]
  (let [state (new-logger-state)]
    (when (= "" label)
      (swap! state assoc :Level (standard-levels "INFO")
             :handlers [((rt/member java.util.logging.ConsoleHandler "new" nil))]))
    (get (swap! known-loggers update label #(or % (new java.util.logging.Logger label state))) label)))
