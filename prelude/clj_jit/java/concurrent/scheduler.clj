;; ScheduledThreadPoolExecutor. Its tasks wait in one DelayQueue, by their times and then in order of arrival. While one
;; is left to run, up to as many takers as the core size run on an ordinary pool, each taking tasks as they fall due.
;; The queue's heap is the monitor of the whole state, which is a volatile of the number of :takers, the number of the
;; :last task, and the policies.

(defn- timetable [scheduler]
  (.-heap (.getQueue scheduler)))

(defn- policy [scheduler key]
  (get @(.-settings scheduler) key))

(defn- change-settings [scheduler f & args]
  (announce (timetable scheduler) #(vreset! (.-settings scheduler) (apply f @(.-settings scheduler) args))))

;; outcome is a FutureTask. A periodic task has a round to run instead, during which runner holds the thread.
(defhidden ScheduledTask [scheduler number due outcome round runner] [java.util.concurrent.RunnableScheduledFuture]
  (run [this] (if round (round this) (.run outcome)))
  (isPeriodic [_] (some? round))
  (getDelay [_ unit] (.convert unit (nanos-until @due) java.util.concurrent.TimeUnit/NANOSECONDS))
  (compareTo [this other]
    (if (instance? ScheduledTask other)
      (compare [@due @number] [@(.-due other) @(.-number other)])
      (apply compare (map #(.getDelay % java.util.concurrent.TimeUnit/NANOSECONDS) [this other]))))
  (get [_] (.get outcome))
  (get [_ time unit] (.get outcome time unit))
  (isDone [_] (.isDone outcome))
  (isCancelled [_] (.isCancelled outcome))
  (cancel [this interrupt?]
    (let [cancelled? (.cancel outcome interrupt?)]
      (when cancelled?
        (locking runner (when interrupt? (some-> @runner .interrupt)))
        (if (policy scheduler :remove-on-cancel?)
          (.remove scheduler this)
          (change-settings scheduler identity)))
      cancelled?)))

(defn- next-due
  "The next task for a taker, or nil once it has been dismissed. Cancelled tasks alone keep none waiting."
  [scheduler]
  (let [heap       (timetable scheduler)
        cancelled? #(some-> (.peek heap) .isCancelled)
        surplus?   #(> (policy scheduler :takers) (max 1 (.getCorePoolSize scheduler)))]
    (locking heap
      (loop []
        (while (cancelled?) (.poll heap))
        (if (or (.isEmpty heap) (surplus?))
          (do (change-settings scheduler update :takers dec) nil)
          (or (try (await-due heap nil #(or (.isEmpty heap) (cancelled?))) (catch InterruptedException _ nil))
              (recur)))))))

(defn- take-tasks [scheduler]
  (when-let [task (next-due scheduler)]
    (when-not (policy scheduler :stopped?)
      (Thread/interrupted))
    (change-settings scheduler update :active inc)
    (.run task)
    (change-settings scheduler #(-> % (update :active dec) (update :completed inc)))
    (recur scheduler)))

(defn- may-run?
  "Whether task is still to run, going by the scheduler's policies for after a shutdown."
  [scheduler task]
  (cond
    (not (.isShutdown scheduler)) true
    (policy scheduler :stopped?)  false
    (.isPeriodic task)            (policy scheduler :repeat-after-shutdown?)
    :else                         (or (policy scheduler :run-after-shutdown?) (<= @(.-due task) (System/nanoTime)))))

(defn- enqueue
  "Puts task in the timetable, whose lock the caller has."
  [scheduler task]
  (vreset! (.-number task) (:last (change-settings scheduler update :last inc)))
  (.add (timetable scheduler) task)
  (when (and (< (policy scheduler :takers) (max 1 (.getCorePoolSize scheduler))) (not (.isShutdown scheduler)))
    (.execute (.-pool scheduler) #(take-tasks scheduler))
    (change-settings scheduler update :takers inc)))

(defn- schedule [scheduler callable nanos round]
  (let [task (ScheduledTask. scheduler (volatile! 0) (volatile! (instant-after nanos)) (task-of callable) round (volatile! nil))]
    (when-not (locking (timetable scheduler)
                (when-not (.isShutdown scheduler) (enqueue scheduler task) true))
      (.rejectedExecution (.getRejectedExecutionHandler scheduler) task scheduler))
    task))

(defn- schedule-series
  "Schedules action to run after nanos, and again at (next-time last-time period) until it is cancelled or throws."
  [scheduler ^Runnable action nanos period next-time]
  (required action)
  (when-not (pos? period)
    (throw (IllegalArgumentException.)))
  (let [failure (volatile! nil)
        round   (fn [task]
                  (let [runner (.-runner task)]
                    (vreset! runner (Thread/currentThread))
                    (try
                      (when-not (.isDone task) (.run action))
                      (catch Throwable thrown
                        (vreset! failure thrown)
                        (.run (.-outcome task)))
                      (finally (locking runner (vreset! runner nil)))))
                  (locking (timetable scheduler)
                    (cond
                      (.isDone task)            nil
                      (may-run? scheduler task) (do (vswap! (.-due task) next-time period) (enqueue scheduler task))
                      :else                     (.cancel task false))))]
    (schedule scheduler #(throw @failure) nanos round)))

(defn- drop-unwanted [scheduler]
  (locking (timetable scheduler)
    (doseq [task (copy-of (.getQueue scheduler)) :when (or (.isCancelled task) (not (may-run? scheduler task)))]
      (.remove scheduler task)
      (.cancel task false))))

(defn- set-policy [scheduler key value]
  (change-settings scheduler assoc key value)
  (when (.isShutdown scheduler)
    (drop-unwanted scheduler)))

(declare new-scheduler)

(defservice java.util.concurrent.ScheduledThreadPoolExecutor [tasks settings]
  [(.isShutdown) (.isTerminated) (.awaitTermination time unit) (.getCorePoolSize) (.setCorePoolSize size)
   (.getMaximumPoolSize) (.setMaximumPoolSize size) (.getPoolSize) (.getLargestPoolSize) (.prestartCoreThread)
   (.getThreadFactory) (.setThreadFactory factory) (.getRejectedExecutionHandler) (.setRejectedExecutionHandler handler)
   (.getKeepAliveTime unit) (.setKeepAliveTime time unit) (.allowsCoreThreadTimeOut) (.allowCoreThreadTimeOut allow?)]
  (new [core & more] (new-scheduler core more))
  (.schedule ([this ^Callable task ^long delay ^java.util.concurrent.TimeUnit unit] (schedule this task (nanos-of delay unit) nil))
             ([this ^Runnable task ^long delay ^java.util.concurrent.TimeUnit unit]
              (schedule this (callable-of task nil) (nanos-of delay unit) nil)))
  (.scheduleAtFixedRate [this task delay period unit]
    (schedule-series this task (nanos-of delay unit) (nanos-of period unit) #(+ %1 (min %2 century-nanos))))
  (.scheduleWithFixedDelay [this task delay pause unit]
    (schedule-series this task (nanos-of delay unit) (nanos-of pause unit) #(instant-after %2)))
  (.execute [this task] (schedule this (callable-of task nil) 0 nil))
  (.getQueue [_] tasks)
  (.getActiveCount [this] (policy this :active))
  (.getCompletedTaskCount [this] (policy this :completed))
  (.shutdown [this]
    (locking (timetable this) (.shutdown pool))
    (drop-unwanted this))
  (.shutdownNow [this]
    (locking (timetable this)
      (let [waiting (copy-of tasks)]
        (change-settings this assoc :stopped? true)
        (.clear tasks)
        (.shutdownNow pool)
        waiting)))
  (.getRemoveOnCancelPolicy [this] (policy this :remove-on-cancel?))
  (.setRemoveOnCancelPolicy [this value] (set-policy this :remove-on-cancel? value))
  (.getExecuteExistingDelayedTasksAfterShutdownPolicy [this] (policy this :run-after-shutdown?))
  (.setExecuteExistingDelayedTasksAfterShutdownPolicy [this value] (set-policy this :run-after-shutdown? value))
  (.getContinueExistingPeriodicTasksAfterShutdownPolicy [this] (policy this :repeat-after-shutdown?))
  (.setContinueExistingPeriodicTasksAfterShutdownPolicy [this value] (set-policy this :repeat-after-shutdown? value)))

(defn- new-scheduler [core arguments]
  (let [pool (rt/thread-pool core Integer/MAX_VALUE 10 java.util.concurrent.TimeUnit/MILLISECONDS
                             (java.util.concurrent.LinkedBlockingQueue.))]
    (new java.util.concurrent.ScheduledThreadPoolExecutor
         (with-factory-and-handler pool arguments)
         (java.util.concurrent.DelayQueue.)
         (volatile! {:takers 0 :last 0 :active 0 :completed 0
                     :run-after-shutdown? true :repeat-after-shutdown? false :remove-on-cancel? false}))))
