;; The cold members of Thread and TimeUnit, thread builders, and LockSupport. A virtual thread is a daemon like any other.

(def ^:private thread-notes
  "A weak map from a thread to an atom of what is seldom asked of it: its :priority, :virtual? and :permit to unpark."
  (delay (java.util.WeakHashMap.)))

(defn- notes-of [thread]
  (locking thread-notes
    (or (.get @thread-notes thread)
        (let [notes (atom {:priority 5})]
          (.put @thread-notes thread notes)
          notes))))

(defn- check-priority [priority]
  (when-not (<= 1 priority 10)
    (throw (IllegalArgumentException.))))

(defn- built-thread
  "The thread that a builder's settings describe. A :counter numbers the threads after their :name."
  [{:keys [name counter daemon? virtual? priority handler]} task]
  (let [thread (Thread. ^Runnable (required task))]
    (some->> (if counter (str name (dec (swap! counter inc))) (or name (when virtual? ""))) (.setName thread))
    (some->> (or virtual? daemon?) (.setDaemon thread))
    (some->> priority (.setPriority thread))
    (some->> handler (.setUncaughtExceptionHandler thread))
    (when virtual? (swap! (notes-of thread) assoc :virtual? true))
    thread))

(defn- thread-factory [settings]
  (reify java.util.concurrent.ThreadFactory
    (newThread [_ task] (built-thread settings task))))

(defn- configure [builder & settings]
  (vswap! (.-settings builder) merge (apply hash-map settings))
  builder)

(defhidden PlatformBuilder [settings] [java.lang.Thread$Builder$OfPlatform])

(defhidden VirtualBuilder [settings] [java.lang.Thread$Builder$OfVirtual])

(defmembers java.lang.Thread$Builder
  (.name ([this name] (configure this :name (required name) :counter nil))
         ([this prefix start] (configure this :name (required prefix) :counter (atom start))))
  (.uncaughtExceptionHandler [this handler] (configure this :handler (required handler)))
  (.unstarted [this task] (built-thread @(.-settings this) task))
  (.start [this task] (doto (.unstarted this task) .start))
  (.factory [this] (thread-factory (update @(.-settings this) :counter #(some-> % deref atom)))))

(defmembers java.lang.Thread$Builder$OfPlatform
  (.daemon ([this] (configure this :daemon? true)) ([this daemon?] (configure this :daemon? daemon?)))
  (.priority [this priority] (check-priority priority) (configure this :priority priority)))

(defn- platform-threads []
  (remove #(.isVirtual %) (rt/live-threads)))

(defn- enumerate-threads [array]
  (boxed-int (count (map-indexed #(aset array %1 %2) (take (count array) (platform-threads))))))

;; All threads are in one group.
(defclass java.lang.ThreadGroup []
  (.getName [_] "main")
  (.getParent [_] nil)
  (.getMaxPriority [_] 10)
  (.isDaemon [_] false)
  (.parentOf [_ group] (some? group))
  (.activeCount [_] (count (platform-threads)))
  (.activeGroupCount [_] 0)
  (.enumerate ([_ array] (enumerate-threads array)) ([_ array _recurse?] (enumerate-threads array)))
  (.toString [_] "java.lang.ThreadGroup[name=main,maxpri=10]"))

(def ^:private thread-group (delay (new java.lang.ThreadGroup)))

(defmembers java.lang.Thread
  (-MIN_PRIORITY [] (boxed-int 1))
  (-NORM_PRIORITY [] (boxed-int 5))
  (-MAX_PRIORITY [] (boxed-int 10))
  ;; Every thread has a stack of the same size.
  (new ([_group task thread-name] (Thread. ^Runnable task ^String thread-name))
       ([_group task thread-name _stack-size] (Thread. ^Runnable task ^String thread-name)))
  (.join [this millis nanos] (.join ^Thread this (long (if (pos? nanos) (inc millis) millis))))
  (.getThreadGroup [this] (when-not (= "TERMINATED" (str (.getState this))) @thread-group))
  (activeCount [] (boxed-int (count (platform-threads))))
  (enumerate [array] (enumerate-threads array))
  (getAllStackTraces [] (java.util.HashMap. ^java.util.Map (into {} (map (juxt identity #(.getStackTrace %))) (platform-threads))))
  (ofPlatform [] (PlatformBuilder. (volatile! {})))
  (ofVirtual [] (VirtualBuilder. (volatile! {:virtual? true})))
  (startVirtualThread [task] (doto (built-thread {:virtual? true} task) .start))
  (sleep [millis nanos] (.sleep java.util.concurrent.TimeUnit/NANOSECONDS (+ (* millis 1000000) nanos)))
  (.isVirtual [this] (:virtual? @(notes-of this) false))
  (.getPriority [this] (boxed-int (:priority @(notes-of this))))
  (.setPriority [this priority]
    (check-priority priority)
    (swap! (notes-of this) assoc :priority priority)
    nil))

(defn- park [nanos]
  (let [notes (notes-of (Thread/currentThread))]
    (try
      (await-truth notes nanos #(:permit (first (swap-vals! notes dissoc :permit))))
      (catch InterruptedException _ (.interrupt (Thread/currentThread))))
    nil))

(defn- park-until [millis]
  (park (nanos-of (- millis (System/currentTimeMillis)) java.util.concurrent.TimeUnit/MILLISECONDS)))

(defmembers java.util.concurrent.locks.LockSupport
  (park ([] (park nil)) ([_] (park nil)))
  (parkNanos ([nanos] (park nanos)) ([_ nanos] (park nanos)))
  (parkUntil ([millis] (park-until millis)) ([_ millis] (park-until millis)))
  (unpark [thread]
    (when-let [notes (some-> thread notes-of)]
      (announce notes #(swap! notes assoc :permit true))
      nil)))

(def ^:private chrono-unit-names ["NANOS" "MICROS" "MILLIS" "SECONDS" "MINUTES" "HOURS" "DAYS"])

(defmembers java.util.concurrent.TimeUnit
  (of [unit]
    (or (first (filter #(= unit (.toChronoUnit %)) (java.util.concurrent.TimeUnit/values)))
        (throw (IllegalArgumentException. (str "No TimeUnit equivalent for " (required unit))))))
  (.toChronoUnit [this] (java.time.temporal.ChronoUnit/valueOf (chrono-unit-names (.ordinal this))))
  (.timedWait [this monitor time] (when (pos? time) (await-notice monitor (nanos-of time this))))
  (.timedJoin [this thread time] (when (pos? time) (.join ^Thread thread (long (max 1 (.toMillis this time)))))))
