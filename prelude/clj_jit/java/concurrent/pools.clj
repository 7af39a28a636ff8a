;; The cold members of futures, executor services and ThreadPoolExecutor, and its policies.

(defn- outcome-of
  "[:value x], [:failure exception] or [:cancelled] for a future that is done."
  [^java.util.concurrent.Future future]
  (try
    [:value (uninterruptibly #(.get future))]
    (catch java.util.concurrent.ExecutionException e [:failure (ex-cause e)])
    (catch java.util.concurrent.CancellationException _ [:cancelled])))

(defn- outcome-now [future wanted]
  (let [[kind x] (when (.isDone future) (outcome-of future))]
    (if (= wanted kind)
      x
      (throw (IllegalStateException. (case kind
                                       nil        "Task has not completed"
                                       :value     "Task completed with a result"
                                       :failure   "Task completed with exception"
                                       :cancelled "Task was cancelled"))))))

(defmembers java.util.concurrent.Future
  (.resultNow [this] (outcome-now this :value))
  (.exceptionNow [this] (outcome-now this :failure))
  (.state [this]
    (java.util.concurrent.Future$State/valueOf
     (if (.isDone this) ({:value "SUCCESS" :failure "FAILED" :cancelled "CANCELLED"} (first (outcome-of this))) "RUNNING")))
  ;; No Java member has this key. It is how deref waits for a future that is not written in Rust.
  ("deref within" [this millis late]
    (try
      (.get this millis java.util.concurrent.TimeUnit/MILLISECONDS)
      (catch java.util.concurrent.TimeoutException _ late))))

(defmembers java.util.concurrent.FutureTask
  (.done [_] nil))

(defn- callable-of [^Runnable task result]
  (required task)
  (reify Callable (call [_] (.run task) result)))

(defn- task-of [callable]
  (java.util.concurrent.FutureTask. ^Callable callable))

(defn- run-reporting
  "Has executor run the FutureTask task, and then add it to the queue finished. Returns task."
  [executor finished task]
  (.execute executor (fn [] (.run task) (.add finished task)))
  task)

(defn- with-tasks
  "Starts the callables, and calls use with their futures and a function that waits for the next to finish, or gives nil
  after nanos. Those that are left are then cancelled."
  [executor callables nanos use]
  (let [end      (instant-after (or nanos Long/MAX_VALUE))
        finished (java.util.concurrent.LinkedBlockingQueue.)
        tasks    (mapv task-of (required callables))]
    (try
      (run! #(run-reporting executor finished %) tasks)
      (use tasks #(.poll finished (nanos-until end) java.util.concurrent.TimeUnit/NANOSECONDS))
      (finally (run! #(.cancel % true) tasks)))))

(defn- invoke-all [executor callables nanos]
  (with-tasks executor callables nanos
    (fn [tasks await-next]
      (dorun (take-while some? (repeatedly (count tasks) await-next)))
      (copy-of tasks))))

(defn- invoke-any [executor callables nanos]
  (with-tasks executor callables nanos
    (fn [tasks await-next]
      (when (empty? tasks)
        (throw (IllegalArgumentException. "tasks is empty")))
      (loop [left (count tasks)]
        (let [task (or (await-next) (throw (java.util.concurrent.TimeoutException.)))]
          (if (or (= 1 left) (= :value (first (outcome-of task)))) (.get task) (recur (dec left))))))))

(defmembers java.util.concurrent.AbstractExecutorService
  (.invokeAll ([this tasks] (invoke-all this tasks nil))
              ([this tasks time unit] (invoke-all this tasks (nanos-of time unit))))
  (.invokeAny ([this tasks] (invoke-any this tasks nil))
              ([this tasks time unit] (invoke-any this tasks (nanos-of time unit)))))

(defmembers java.util.concurrent.ExecutorService
  (.close [this]
    (.shutdown this)
    (uninterruptibly #(try
                        (while (not (.awaitTermination this 1 java.util.concurrent.TimeUnit/DAYS)))
                        (catch InterruptedException interruption
                          (.shutdownNow this)
                          (throw interruption))))))

(defclass java.util.concurrent.ExecutorCompletionService [executor finished started]
  (new ([executor] (java.util.concurrent.ExecutorCompletionService. executor (java.util.concurrent.LinkedBlockingQueue.)))
       ([executor queue]
        (new java.util.concurrent.ExecutorCompletionService (required executor) (required queue) #(run-reporting executor queue %))))
  (.submit ([_ callable] (started (task-of callable)))
           ([_ task result] (started (task-of (callable-of task result)))))
  (.take [_] (.take finished))
  (.poll ([_] (.poll finished)) ([_ time unit] (.poll finished time unit))))

(defmacro ^:private defpolicy [class-name & body]
  `(defclass ~class-name []
     (~'new [] (new ~class-name))
     (.rejectedExecution [~'_ ~'task ~'pool] ~@body)))

(defpolicy java.util.concurrent.ThreadPoolExecutor$AbortPolicy
  (throw (java.util.concurrent.RejectedExecutionException. (str "Task " task " rejected from " pool))))

(defpolicy java.util.concurrent.ThreadPoolExecutor$CallerRunsPolicy
  (when-not (.isShutdown pool) (.run ^Runnable task)))

(defpolicy java.util.concurrent.ThreadPoolExecutor$DiscardPolicy)

(defpolicy java.util.concurrent.ThreadPoolExecutor$DiscardOldestPolicy
  (when-not (.isShutdown pool)
    (.poll (.getQueue pool))
    (.execute pool task)))

(defn- default-thread-factory []
  (thread-factory {:name (rt/next-pool-prefix) :counter (atom 1) :daemon? false}))

(defn- with-factory-and-handler
  "Gives pool the factory and the handler among the last arguments of its constructor, or else the default ones."
  [pool arguments]
  (let [{[handler] true [factory] false} (group-by #(instance? java.util.concurrent.RejectedExecutionHandler %)
                                                   (map required arguments))
        [factory handler]                (if (next arguments) arguments [factory handler])]
    (doto pool
      (.setThreadFactory (or factory (default-thread-factory)))
      (.setRejectedExecutionHandler (or handler (java.util.concurrent.ThreadPoolExecutor$AbortPolicy.))))))

(defmembers java.util.concurrent.ThreadPoolExecutor
  (new [core most keep-alive unit queue & more] (with-factory-and-handler (rt/thread-pool core most keep-alive unit queue) more))
  (.beforeExecute [_ _thread _task] nil)
  (.afterExecute [_ _task _failure] nil)
  (.terminated [_] nil)
  (.isTerminating [this] (and (.isShutdown this) (not (.isTerminated this))))
  (.getTaskCount [this] (+ (.getCompletedTaskCount this) (.getActiveCount this) (.size (.getQueue this))))
  (.prestartAllCoreThreads [this] (boxed-int (count (take-while true? (repeatedly #(.prestartCoreThread this))))))
  (.remove [this task] (.remove (.getQueue this) task))
  (.purge [this]
    (remove-where (.getQueue this) #(and (future? %) (.isCancelled %)))
    nil))

(defmacro ^:private defservice
  "Defines an executor service whose field pool is a ThreadPoolExecutor, to which it passes the methods in delegated."
  [class-name fields delegated & members]
  `(defclass ~class-name [~'pool ~@fields]
     ~@(for [[key & args] delegated] `(~key [~'_ ~@args] (~key ~'pool ~@args)))
     ~@members))
