;; What the concurrent classes share. A time limit is in nanoseconds, and nil is none.

(defn- nanos-of [amount unit]
  (.toNanos ^java.util.concurrent.TimeUnit unit (long amount)))

(def ^:private century-nanos 3155760000000000000)

(defn- instant-after
  "What System/nanoTime will be in nanos. A century is as good as any longer time, and cannot overflow."
  [nanos]
  (+ (System/nanoTime) (max 0 (min nanos century-nanos))))

(defn- nanos-until [instant]
  (- instant (System/nanoTime)))

(defn- check-interrupt []
  (when (Thread/interrupted)
    (throw (InterruptedException.))))

(defn- await-notice
  "Waits on the monitor, which this thread holds, for at most nanos."
  [^Object monitor nanos]
  (if nanos (.wait monitor (inc (quot (max 0 nanos) 1000000))) (.wait monitor)))

(defn- await-truth
  "Calls attempt under the lock of monitor after each notice, and returns its first truthy result; or nil after nanos."
  [monitor nanos attempt]
  (let [end (some-> nanos instant-after)]
    (locking monitor
      (loop []
        (or (attempt)
            (let [left (some-> end nanos-until)]
              (when (or (nil? left) (pos? left))
                (await-notice monitor left)
                (recur))))))))

(defn- announce
  "Calls change under the lock of monitor, has all that wait on it look again, and returns the result."
  [^Object monitor change]
  (locking monitor
    (.notifyAll monitor)
    (change)))

(defn- uninterruptibly
  "Calls wait until no interrupt cuts it short. The thread stays interrupted if it was."
  [wait]
  (loop [interrupted? false]
    (if-let [[result] (try [(wait)] (catch InterruptedException _ nil))]
      (do (when interrupted? (.interrupt (Thread/currentThread)))
          result)
      (recur true))))

(defn- await-latch
  "Whether latch opens within nanos."
  [^java.util.concurrent.CountDownLatch latch nanos]
  (if nanos
    (.await latch nanos java.util.concurrent.TimeUnit/NANOSECONDS)
    (do (.await latch) true)))
