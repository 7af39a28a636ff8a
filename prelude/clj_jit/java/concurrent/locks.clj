;; Conditions, read-write locks and barriers.

(defn- check-owner [lock]
  (when-not (.isHeldByCurrentThread lock)
    (throw (IllegalMonitorStateException.))))

(defn- await-signal
  "Lets go of lock until (wait latch) returns, where a signal opens the latch. Returns whether one came."
  [lock ^java.util.ArrayDeque waiters wait]
  (check-owner lock)
  (let [holds (.getHoldCount lock)
        latch (java.util.concurrent.CountDownLatch. 1)]
    (.add waiters latch)
    (dotimes [_ holds] (.unlock lock))
    (let [interruption (try (wait latch) nil (catch InterruptedException e e))]
      (dotimes [_ holds] (.lock lock))
      (cond
        ;; A signal that has chosen this thread must not be lost to an interrupt.
        (zero? (.getCount latch)) (do (when interruption (.interrupt (Thread/currentThread))) true)
        interruption              (do (.remove waiters latch) (throw interruption))
        :else                     (do (.remove waiters latch) false)))))

(defclass java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject [owner ^java.util.ArrayDeque waiters]
  (.await ([_] (await-signal owner waiters #(await-latch % nil)))
          ([_ time unit] (await-signal owner waiters #(await-latch % (nanos-of time unit)))))
  (.awaitNanos [_ nanos]
    (let [end (instant-after nanos)]
      (await-signal owner waiters #(await-latch % nanos))
      (nanos-until end)))
  (.awaitUntil [this date]
    (.await this (- (inst-ms date) (System/currentTimeMillis)) java.util.concurrent.TimeUnit/MILLISECONDS))
  (.awaitUninterruptibly [_] (await-signal owner waiters (fn [latch] (uninterruptibly #(await-latch latch nil)))))
  (.signal [_]
    (check-owner owner)
    (some-> (.poll waiters) .countDown))
  (.signalAll [this]
    (check-owner owner)
    (while (not (.isEmpty waiters)) (.signal this))))

(defn- new-condition [lock]
  (new java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject lock (java.util.ArrayDeque.)))

(defn- count-waiters [lock condition]
  (when-not (identical? lock (.-owner condition))
    (refuse-argument "Not owner"))
  (check-owner lock)
  (.size (.-waiters condition)))

(defmembers java.util.concurrent.locks.ReentrantLock
  (.newCondition [this] (new-condition this))
  (.lockInterruptibly [this] (while (not (.tryLock this 10 java.util.concurrent.TimeUnit/MILLISECONDS))))
  (.hasWaiters [this condition] (pos? (.getWaitQueueLength this condition)))
  (.getWaitQueueLength [this condition] (count-waiters this condition)))

(defmembers java.util.concurrent.Semaphore
  (.acquireUninterruptibly ([this] (uninterruptibly #(.acquire this)))
                           ([this permits] (uninterruptibly #(.acquire this permits)))))

;; The two halves of a read-write lock share a volatile, which is also their monitor. It has for :read and for :write
;; a map from each thread to how many times it holds that half, and under :queued a set for each of the threads that wait.

(defn- holds-of [holds half]
  (get-in @holds [half (Thread/currentThread)] 0))

(defn- take-half
  "Takes half if it is free for this thread. With polite?, a new reader lets queued writers go first."
  [holds half polite?]
  (let [{:keys [read write queued]} @holds
        thread (Thread/currentThread)]
    (when (or (contains? write thread)
              (and (empty? write)
                   (if (= :write half) (empty? read) (or (not polite?) (empty? (:write queued)) (contains? read thread)))))
      (vswap! holds update-in [half thread] (fnil inc 0)))))

(defn- await-half [holds half nanos]
  (check-interrupt)
  (let [queue (fn [step] (announce holds #(vswap! holds update-in [:queued half] step (Thread/currentThread))))]
    (some? (or (locking holds (take-half holds half true))
               (try
                 (queue conj)
                 (await-truth holds nanos #(take-half holds half true))
                 (finally (queue disj)))))))

(defn- release-half [holds half]
  (announce holds #(case (long (holds-of holds half))
                     0 (throw (IllegalMonitorStateException.))
                     1 (vswap! holds update half dissoc (Thread/currentThread))
                     (vswap! holds update-in [half (Thread/currentThread)] dec))))

(defmacro ^:private defhalf [class-name half & members]
  `(defclass ~class-name [~'holds]
     ~@(for [member '[(.lock [_] (uninterruptibly #(await-half holds half nil)))
                      (.lockInterruptibly [_] (await-half holds half nil))
                      (.tryLock ([_] (some? (locking holds (take-half holds half false))))
                                ([_ time unit] (await-half holds half (nanos-of time unit))))
                      (.unlock [_] (release-half holds half))]]
         (cons (first member) (for [[params & body] (rt/arities (rest member))] `(~params (let [~'half ~half] ~@body)))))
     ~@members))

(defhalf java.util.concurrent.locks.ReentrantReadWriteLock$ReadLock :read
  (.newCondition [_] (throw (UnsupportedOperationException.))))

(defhalf java.util.concurrent.locks.ReentrantReadWriteLock$WriteLock :write
  (.newCondition [this] (new-condition this))
  (.getHoldCount [_] (holds-of holds :write))
  (.isHeldByCurrentThread [_] (pos? (holds-of holds :write))))

(defclass java.util.concurrent.locks.ReentrantReadWriteLock [holds reading writing fair?]
  (new ([] (java.util.concurrent.locks.ReentrantReadWriteLock. false))
       ([fair?]
        (let [holds (volatile! {:read {} :write {} :queued {:read #{} :write #{}}})]
          (new java.util.concurrent.locks.ReentrantReadWriteLock holds
               (new java.util.concurrent.locks.ReentrantReadWriteLock$ReadLock holds)
               (new java.util.concurrent.locks.ReentrantReadWriteLock$WriteLock holds)
               fair?))))
  (.readLock [_] reading)
  (.writeLock [_] writing)
  (.isFair [_] fair?)
  (.isWriteLocked [_] (boolean (seq (:write @holds))))
  (.isWriteLockedByCurrentThread [_] (pos? (holds-of holds :write)))
  (.getWriteHoldCount [_] (holds-of holds :write))
  (.getReadHoldCount [_] (holds-of holds :read))
  (.getQueueLength [_] (transduce (map count) + (vals (:queued @holds))))
  (.hasQueuedThreads [this] (pos? (.getQueueLength this)))
  (.hasQueuedThread [_ thread] (boolean (some #(% (required thread)) (vals (:queued @holds)))))
  (.hasWaiters [this condition] (pos? (.getWaitQueueLength this condition)))
  (.getWaitQueueLength [_ condition] (count-waiters writing condition))
  (.getReadLockCount [_] (reduce + (vals (:read @holds)))))

;; A round of a barrier is a volatile of how many have arrived, until it becomes :tripped or :broken.

(defn- await-round [^Object barrier current parties action nanos]
  (locking barrier
    (let [round   @current
          end     (fn [how] (announce barrier #(vreset! round how)))
          broken  #(throw (java.util.concurrent.BrokenBarrierException.))
          to-come (if (= :broken @round) (broken) (- parties (vswap! round inc)))]
      (try
        (check-interrupt)
        (if (zero? to-come)
          (do (some-> ^Runnable action .run)
              (vreset! current (volatile! 0))
              (end :tripped))
          (or (await-truth barrier nanos #(keyword? @round))
              (throw (java.util.concurrent.TimeoutException.))))
        (catch Throwable failure
          (when (number? @round) (end :broken))
          (throw failure)))
      (if (= :broken @round) (broken) to-come))))

(defclass java.util.concurrent.CyclicBarrier [current size action]
  (new ([parties] (java.util.concurrent.CyclicBarrier. parties nil))
       ([parties action]
        (when-not (pos? parties)
          (throw (IllegalArgumentException.)))
        (new java.util.concurrent.CyclicBarrier (volatile! (volatile! 0)) parties action)))
  (.await ([this] (await-round this current size action nil))
          ([this time unit] (await-round this current size action (nanos-of time unit))))
  (.getParties [_] size)
  (.getNumberWaiting [_] (let [state @@current] (if (number? state) state 0)))
  (.isBroken [_] (= :broken @@current))
  (.reset [this] (announce this #(do (vreset! @current :broken) (vreset! current (volatile! 0))))))
