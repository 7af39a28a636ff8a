(ns clojure.core.async.impl.dispatch
  "The threads behind core.async. They are daemons, so a program does not wait for them at its end."
  (:import (java.util.concurrent Executor Executors ThreadFactory)))

(defn daemons
  "Returns a factory of daemon threads, which are named by prefix and a number."
  [prefix]
  (let [made (atom 0)]
    (reify ThreadFactory
      (newThread [_ task]
        (doto (Thread. ^Runnable task (str prefix (swap! made inc))) (.setDaemon true))))))

(def ^:private dispatchers
  (delay (Executors/newFixedThreadPool (or (some-> (System/getProperty "clojure.core.async.pool-size") parse-long)
                                           (max 8 (.availableProcessors (Runtime/getRuntime))))
                                       (daemons "async-dispatch-"))))

(def ^:private blockers (delay (Executors/newCachedThreadPool (daemons "async-mixed-"))))

(defn ex-handler
  "Gives the exception e to this thread's handler for uncaught ones. Returns nil."
  [e]
  (let [thread (Thread/currentThread)]
    (.uncaughtException (.getUncaughtExceptionHandler thread) thread e)
    nil))

(defn run
  "Has task, which should not block, run on one of the threads that go blocks share."
  [^Runnable task]
  (.execute ^Executor @dispatchers task))

(defn exec
  "Has task run on a thread of its own, whatever its workload."
  [^Runnable task _workload]
  (.execute ^Executor @blockers task))

(deftype OnCaller [f]
  clojure.lang.IFn
  (invoke [_ outcome] (f outcome)))

(defn on-caller
  "Returns a callback like f, which is to run on the thread that completes its operation."
  [f]
  (OnCaller. f))

(defn tell
  "Has callback called with outcome. A promise is delivered at once, since that runs none of the program's code.
  For a callback from on-caller it only returns a function that does the call. Otherwise it returns nil."
  [callback outcome]
  (cond
    (instance? OnCaller callback)              (fn [] (try (callback outcome) (catch Throwable e (ex-handler e))))
    (instance? clojure.lang.IPending callback) (do (deliver callback outcome) nil)
    :else                                      (run (fn [] (callback outcome)))))
