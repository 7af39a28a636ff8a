;; ForkJoinPool, as a pool of daemons with one queue. A thread that joins a task which has not begun runs it itself,
;; and one that has to wait is replaced for that long, so neither can starve the pool.

(def ^:private own-pool "A ThreadLocal of the ForkJoinPool that a thread works for." (delay (ThreadLocal.)))

(def ^:private ^:dynamic *worker* "While a pool's factory is making a thread, what that is to run." nil)

(defn- while-replaced
  "Calls wait. If this thread works for a ForkJoinPool, that has one more thread meanwhile."
  [wait]
  (if-let [pool (some-> (.get @own-pool) .-pool)]
    (let [grow (fn [n] (locking pool (.setCorePoolSize pool (+ (.getCorePoolSize pool) n))))]
      (grow 1)
      (try (wait) (finally (grow -1))))
    (wait)))

(defn- fork-join-task [task]
  (cond
    (instance? java.util.concurrent.ForkJoinTask task) task
    (instance? Callable task)                          (rt/fork-join-task task)
    :else                                              (rt/fork-join-task (callable-of task nil))))

(defn- runnable-of
  "What runs task, which may be a proxy of a ForkJoinTask."
  [task]
  (or (when (instance? java.util.concurrent.ForkJoinTask task) (some-> (rt/base-cell task) deref)) task))

(def ^:private default-worker-factory
  (delay (reify java.util.concurrent.ForkJoinPool$ForkJoinWorkerThreadFactory
           (newThread [_ owner] (built-thread (.-naming owner) *worker*)))))

(def ^:private fork-join-count (atom 0))

(declare new-fork-join-pool common-pool)

(defservice java.util.concurrent.ForkJoinPool [size factory handler async? naming common?]
  [(.isShutdown) (.isTerminated) (.isTerminating) (.awaitTermination time unit) (.getPoolSize)]
  (new ([] (java.util.concurrent.ForkJoinPool. (rt/processors)))
       ([size] (new-fork-join-pool size @default-worker-factory nil false false))
       ([size factory handler async?] (new-fork-join-pool size factory handler async? false))
       ([size factory handler async? _core _most _runnable _saturate _keep-alive _unit]
        (new-fork-join-pool size factory handler async? false)))
  (-defaultForkJoinWorkerThreadFactory [] @default-worker-factory)
  (commonPool [] @common-pool)
  (getCommonPoolParallelism [] (.getParallelism @common-pool))
  (managedBlock [blocker] (while-replaced #(while (not (or (.isReleasable blocker) (.block blocker))))))
  (.execute [_ task] (.execute pool (runnable-of task)))
  (.submit ([this task] (let [task (fork-join-task (required task))] (.execute this task) task))
           ([this task result] (.submit this (callable-of task result))))
  (.invoke [this task] (outcome-of (.submit this task)) (.join task))
  (.shutdown [_] (when-not common? (.shutdown pool)))
  (.shutdownNow [_]
    (when-not common?
      (doseq [task (.shutdownNow pool) :when (future? task)] (.cancel task false)))
    (java.util.Collections/emptyList))
  (.close [_] (when-not common? (.close pool)))
  (.getParallelism [_] size)
  (.getFactory [_] factory)
  (.getUncaughtExceptionHandler [_] handler)
  (.getAsyncMode [_] async?)
  (.getActiveThreadCount [_] (.getActiveCount pool))
  (.isQuiescent [this] (and (not (.hasQueuedSubmissions this)) (zero? (.getActiveCount pool))))
  (.awaitQuiescence [this time unit]
    (let [end (instant-after (nanos-of time unit))]
      (while (and (not (.isQuiescent this)) (pos? (nanos-until end))) (Thread/sleep 1))
      (.isQuiescent this)))
  (.externalSubmit [this task] (.submit this task))
  (.lazySubmit [this task] (.submit this task))
  (.invokeAllUninterruptibly [this tasks] (doto (copy-of (mapv #(.submit this %) tasks)) (->> (run! outcome-of))))
  (.getQueuedSubmissionCount [_] (.size (.getQueue pool)))
  (.hasQueuedSubmissions [_] (not (.isEmpty (.getQueue pool)))))

(defn- new-fork-join-pool [size factory handler async? common?]
  (when-not (< 0 size 32768)
    (throw (IllegalArgumentException.)))
  (let [pool   (rt/thread-pool size Integer/MAX_VALUE 60 java.util.concurrent.TimeUnit/SECONDS
                               (java.util.concurrent.LinkedBlockingQueue.))
        prefix (if common? "ForkJoinPool.commonPool" (str "ForkJoinPool-" (swap! fork-join-count inc)))
        naming {:name (str prefix "-worker-") :counter (atom 1) :daemon? true :handler handler}
        owner  (new java.util.concurrent.ForkJoinPool pool size (required factory) handler async? naming common?)]
    (.allowCoreThreadTimeOut pool true)
    (.setThreadFactory pool (fn [^Runnable work]
                              (binding [*worker* #(do (.set @own-pool owner) (.run work))]
                                (.newThread factory owner))))
    owner))

(def ^:private common-pool
  (delay (new-fork-join-pool (max 2 (dec (rt/processors))) @default-worker-factory nil false true)))

(defn- finish-task
  "Runs task unless it has begun, waits for it, and returns its outcome."
  [task]
  ((runnable-of task))
  (if (.isDone task) (outcome-of task) (while-replaced #(outcome-of task))))

(defn- join-task [task]
  (let [[kind x] (finish-task task)]
    (case kind
      :value     x
      :failure   (throw x)
      :cancelled (throw (java.util.concurrent.CancellationException.)))))

(defn- join-all [tasks]
  (run! #(.fork %) (rest tasks))
  (run! join-task tasks))

(defmembers java.util.concurrent.ForkJoinTask
  (adapt ([task] (fork-join-task (required task))) ([task result] (rt/fork-join-task (callable-of task result))))
  (invokeAll ([tasks] (join-all tasks) (when (instance? java.util.Collection tasks) tasks)) ([a b] (join-all [a b])))
  (inForkJoinPool [] (some? (.get @own-pool)))
  (getPool [] (.get @own-pool))
  (.fork [this] (.execute (or (.get @own-pool) @common-pool) this) this)
  (.join [this] (join-task this))
  (.invoke [this] (join-task this))
  (.quietlyJoin [this] (finish-task this) nil)
  (.quietlyInvoke [this] (finish-task this) nil)
  (.getException [this] (when (.isDone this) (try (join-task this) nil (catch Throwable failure failure))))
  (.isCompletedNormally [this] (and (.isDone this) (= :value (first (outcome-of this)))))
  (.isCompletedAbnormally [this] (and (.isDone this) (not (.isCompletedNormally this)))))
