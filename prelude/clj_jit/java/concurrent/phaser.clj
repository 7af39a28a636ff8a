;; Phaser. Its state is a volatile, which is also its monitor, of the :phase, the :parties and how many have :arrived.
;; The phase of one that has ended is negative.

(defn- ended-phase [phase]
  (bit-or phase Integer/MIN_VALUE))

(defn- join-phaser [state n]
  (when (neg? n)
    (throw (IllegalArgumentException.)))
  (locking state
    (let [{:keys [phase parties]} @state]
      (when (< 65535 (+ parties n))
        (throw (IllegalStateException. "Attempt to register more than 65535 parties")))
      (when-not (neg? phase) (vswap! state update :parties + n))
      phase)))

(defn- arrive-at-phaser
  "Counts an arrival, and returns its phase. The last one starts the next phase, or ends the phaser if no party is left."
  [phaser state leaves?]
  (locking state
    (let [{:keys [phase parties arrived]} @state
          [parties arrived] (if leaves? [(dec parties) arrived] [parties (inc arrived)])
          following         (bit-and (inc phase) Integer/MAX_VALUE)]
      (cond
        (neg? phase)        nil
        (< parties arrived) (throw (IllegalStateException. (str "Attempted arrival of unregistered party for " phaser)))
        (< arrived parties) (vswap! state assoc :parties parties :arrived arrived)
        :else               (announce state #(vreset! state {:phase   (cond-> following (zero? parties) ended-phase)
                                                             :parties parties
                                                             :arrived 0})))
      phase)))

(defn- await-phase-after [state phase nanos]
  (or (when (neg? phase) phase)
      (await-truth state nanos #(let [now (:phase @state)] (when (not= phase now) now)))
      (throw (java.util.concurrent.TimeoutException.))))

(declare new-phaser)

(defclass java.util.concurrent.Phaser [state]
  (new ([] (new-phaser nil 0))
       ([parties-or-parent] (if (number? parties-or-parent) (new-phaser nil parties-or-parent) (new-phaser parties-or-parent 0)))
       ([parent parties] (new-phaser parent parties)))
  (.register [_] (join-phaser state 1))
  (.bulkRegister [_ n] (join-phaser state n))
  (.arrive [this] (arrive-at-phaser this state false))
  (.arriveAndDeregister [this] (arrive-at-phaser this state true))
  (.arriveAndAwaitAdvance [this] (.awaitAdvance this (.arrive this)))
  (.awaitAdvance [_ phase] (uninterruptibly #(await-phase-after state phase nil)))
  (.awaitAdvanceInterruptibly ([_ phase] (await-phase-after state phase nil))
                              ([_ phase time unit] (await-phase-after state phase (nanos-of time unit))))
  (.forceTermination [_] (announce state #(vswap! state update :phase ended-phase)))
  (.getPhase [_] (:phase @state))
  (.getRegisteredParties [_] (:parties @state))
  (.getArrivedParties [_] (:arrived @state))
  (.getUnarrivedParties [_] (let [{:keys [parties arrived]} @state] (- parties arrived)))
  (.getParent [_] nil)
  (.getRoot [this] this)
  (.isTerminated [_] (neg? (:phase @state)))
  (.toString [this]
    (let [{:keys [phase parties arrived]} @state]
      (str (identity-text this) "[phase = " phase " parties = " parties " arrived = " arrived "]"))))

(defn- new-phaser [parent parties]
  (cond
    parent                     (rt/absent "A Phaser with a parent")
    (not (<= 0 parties 65535)) (refuse-argument "Illegal number of parties")
    :else                      (new java.util.concurrent.Phaser (volatile! {:phase 0 :parties parties :arrived 0}))))
