;; StampedLock. Its state is a volatile, which is also its monitor, of whether it is :written?, how many :readers it
;; has, and a :version that each writer raises. A stamp is that version, with its mode in the last two bits.

(def ^:private stamp-modes [nil :write :read :optimistic])

(defn- stamp-mode [stamp]
  (stamp-modes (bit-and stamp 3)))

(defn- stamp-for [state mode]
  (+ (* 4 (:version @state)) (.indexOf ^java.util.List stamp-modes mode)))

(defn- stamp-in-force
  "The mode of stamp, if no writer has come since it was given and its lock is still held."
  [state stamp]
  (let [{:keys [version written? readers]} @state
        mode (stamp-mode stamp)]
    (when (and (= version (quot stamp 4)) (case mode :write written? :read (pos? readers) (not written?)))
      mode)))

(defn- take-stamp
  "A stamp of this mode, or nil if that would have to wait."
  [state mode]
  (let [{:keys [written? readers]} @state]
    (when-not (or written? (and (= :write mode) (pos? readers)))
      (vswap! state #(case mode
                       :write (-> % (assoc :written? true) (update :version inc))
                       :read  (update % :readers inc)
                       %))
      (stamp-for state mode))))

(defn- try-stamp [state mode]
  (or (locking state (take-stamp state mode)) 0))

(defn- await-stamp [state mode nanos]
  (check-interrupt)
  (or (await-truth state nanos #(take-stamp state mode)) 0))

(defn- release-stamp
  "Lets go of one hold of this mode. Returns whether there was any."
  [state mode]
  (announce state #(let [{:keys [written? readers]} @state]
                     (some? (case mode
                              :write (when written? (vswap! state assoc :written? false))
                              :read  (when (pos? readers) (vswap! state update :readers dec))
                              nil)))))

(defn- unlock-stamp [state stamp mode]
  (locking state
    (when-not (and (= mode (stamp-in-force state stamp)) (release-stamp state mode))
      (throw (IllegalMonitorStateException.)))))

(defn- convert-stamp
  "Exchanges stamp for one of the mode wanted. Gives 0, and keeps what it holds, if that would have to wait."
  [state stamp wanted]
  (locking state
    (let [mode (stamp-in-force state stamp)]
      (cond
        (nil? mode)                                                    0
        (= mode wanted)                                                stamp
        (and (= [:read :write] [mode wanted]) (< 1 (:readers @state))) 0
        :else (do (release-stamp state mode) (try-stamp state wanted))))))

(defn- stamped-view [state mode]
  (reify java.util.concurrent.locks.Lock
    (lock [_] (uninterruptibly #(await-stamp state mode nil)))
    (lockInterruptibly [_] (await-stamp state mode nil))
    (tryLock [_] (pos? (try-stamp state mode)))
    (tryLock [_ time unit] (pos? (await-stamp state mode (nanos-of time unit))))
    (unlock [_] (when-not (release-stamp state mode) (throw (IllegalMonitorStateException.))))
    (newCondition [_] (throw (UnsupportedOperationException.)))))

(defclass java.util.concurrent.locks.StampedLock [state]
  (new [] (new java.util.concurrent.locks.StampedLock (volatile! {:version 1 :written? false :readers 0})))
  (isWriteLockStamp [stamp] (= :write (stamp-mode stamp)))
  (isReadLockStamp [stamp] (= :read (stamp-mode stamp)))
  (isOptimisticReadStamp [stamp] (= :optimistic (stamp-mode stamp)))
  (isLockStamp [stamp] (contains? #{:write :read} (stamp-mode stamp)))
  (.writeLock [_] (uninterruptibly #(await-stamp state :write nil)))
  (.readLock [_] (uninterruptibly #(await-stamp state :read nil)))
  (.writeLockInterruptibly [_] (await-stamp state :write nil))
  (.readLockInterruptibly [_] (await-stamp state :read nil))
  (.tryWriteLock ([_] (try-stamp state :write)) ([_ time unit] (await-stamp state :write (nanos-of time unit))))
  (.tryReadLock ([_] (try-stamp state :read)) ([_ time unit] (await-stamp state :read (nanos-of time unit))))
  (.tryOptimisticRead [_] (try-stamp state :optimistic))
  (.validate [_ stamp]
    (locking state
      (and (= (:version @state) (quot stamp 4)) (= (:written? @state) (= :write (stamp-mode stamp))))))
  (.unlockWrite [_ stamp] (unlock-stamp state stamp :write))
  (.unlockRead [_ stamp] (unlock-stamp state stamp :read))
  (.unlock [_ stamp] (unlock-stamp state stamp (stamp-mode stamp)))
  (.tryUnlockWrite [_] (release-stamp state :write))
  (.tryUnlockRead [_] (release-stamp state :read))
  (.tryConvertToWriteLock [_ stamp] (convert-stamp state stamp :write))
  (.tryConvertToReadLock [_ stamp] (convert-stamp state stamp :read))
  (.tryConvertToOptimisticRead [_ stamp] (convert-stamp state stamp :optimistic))
  (.isWriteLocked [_] (:written? @state))
  (.isReadLocked [_] (pos? (:readers @state)))
  (.getReadLockCount [_] (:readers @state))
  (.asWriteLock [_] (stamped-view state :write))
  (.asReadLock [_] (stamped-view state :read))
  (.asReadWriteLock [this]
    (reify java.util.concurrent.locks.ReadWriteLock
      (readLock [_] (.asReadLock this))
      (writeLock [_] (.asWriteLock this))))
  (.toString [this]
    (let [{:keys [written? readers]} @state]
      (str (identity-text this)
           (cond written? "[Write-locked]" (pos? readers) (str "[Read-locks:" readers "]") :else "[Unlocked]")))))
