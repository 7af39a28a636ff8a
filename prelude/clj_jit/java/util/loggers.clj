;; The loggers of java.util.logging, with the JDK's default configuration: the root writes INFO and above to System/err.

(declare logger-named)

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
  (-global [] (logger-named "global"))
  (getLogger [label] (logger-named (required label)))
  (getGlobal [] (logger-named "global"))
  (getAnonymousLogger [] (new java.util.logging.Logger nil (new-logger-state)))
  (.getName [_] label)
  (.setParent [_ parent] (swap! state assoc :parent (required parent)))
  (.getParent [_]
    (when (not= "" label)
      (let [dots (keep-indexed #(when (= \. %2) %1) label)]
        (or (:parent @state) (some #(@known-loggers (subs label 0 %)) (reverse dots)) (logger-named "")))))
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
