;; Timer, over a scheduler of one thread. A task's progress is an atom of its :state, which goes from :new to :scheduled
;; to :done or :cancelled, the :time in milliseconds at which it last fell due, and the :future of its next run.

(defrepresentation java.util.TimerTask [progress])

(defmembers java.util.TimerTask
  (new [] (new java.util.TimerTask (atom {:state :new :time 0})))
  (.%progress [this] (.-progress this))
  (.scheduledExecutionTime [this] (:time @(.-progress this)))
  (.cancel [this]
    (let [[{:keys [state future]}] (swap-vals! (.-progress this) assoc :state :cancelled)]
      (some-> future (.cancel false))
      (= :scheduled state))))

(defn- run-timer-task
  "Has scheduler run task at time. Unless next-time is nil, it then runs again at (next-time time)."
  [scheduler task time next-time]
  (let [progress (.%progress task)
        begin    #(cond-> % (= :scheduled (:state %)) (assoc :time time :state (if next-time :scheduled :done)))
        run      (fn []
                   (when (and (not (.isShutdown scheduler)) (= :scheduled (:state (first (swap-vals! progress begin)))))
                     (when next-time
                       (run-timer-task scheduler task (next-time time) next-time))
                     (try (.run task)
                          (catch Throwable thrown
                            ;; As on the JVM, a task that throws ends its timer.
                            (.shutdown scheduler)
                            (.start (Thread. #(throw thrown) (.getName (Thread/currentThread))))))))
        wait     (- time (System/currentTimeMillis))]
    (locking progress
      (swap! progress assoc :future (.schedule scheduler ^Runnable run wait java.util.concurrent.TimeUnit/MILLISECONDS)))))

(defn- start-timer-task [scheduler task delay-or-date period next-time]
  (let [time (cond
               (instance? java.util.Date delay-or-date) (.getTime delay-or-date)
               (neg? delay-or-date) (throw (IllegalArgumentException. "Negative delay."))
               :else (+ (System/currentTimeMillis) (min delay-or-date (quot Long/MAX_VALUE 4))))]
    (cond
      (and period (not (pos? period))) (throw (IllegalArgumentException. "Non-positive period."))
      (.isShutdown scheduler)          (throw (IllegalStateException. "Timer already cancelled.")))
    (let [[before] (swap-vals! (.%progress task) update :state #(if (= :new %) :scheduled %))]
      (when-not (= :new (:state before))
        (throw (IllegalStateException. "Task already scheduled or cancelled"))))
    (run-timer-task scheduler task time next-time)))

(def ^:private timers-made (atom -1))

(defrepresentation java.util.Timer [scheduler]
  (.schedule ([_ task start] (start-timer-task scheduler task start nil nil))
             ([_ task start period]
              (start-timer-task scheduler task start period (fn [_] (+ (System/currentTimeMillis) period)))))
  (.scheduleAtFixedRate [_ task start period] (start-timer-task scheduler task start period #(+ % period)))
  (.purge [_] (count (filterv #(and (.isCancelled %) (.remove scheduler %)) (copy-of (.getQueue scheduler)))))
  (.cancel [_] (.shutdown scheduler)))

(defn- new-timer [thread-name daemon?]
  (let [factory (thread-factory {:name (or thread-name (str "Timer-" (swap! timers-made inc))) :daemon? daemon?})]
    (new java.util.Timer (doto (new-scheduler 1 [factory])
                           (.setExecuteExistingDelayedTasksAfterShutdownPolicy false)))))

(defmembers java.util.Timer
  (new ([] (new-timer nil false))
       ([name-or-daemon?] (if (boolean? name-or-daemon?) (new-timer nil name-or-daemon?) (new-timer name-or-daemon? false)))
       ([thread-name daemon?] (new-timer (required thread-name) daemon?))))
