;; Where one thread hands an item to another: SynchronousQueue, Exchanger and LinkedTransferQueue.

;;; A queue with no room. Each thread that waits has a volatile in a line: of its item, or of ::empty for none yet.

(defn- meet
  "Swaps contents with the first in the line others, or waits in the line own for one to do that. Returns what it got,
  or contents after nanos."
  [queue ^java.util.ArrayDeque own ^java.util.ArrayDeque others contents nanos]
  (locking queue
    (if-let [other (.poll others)]
      (let [theirs @other]
        (announce queue #(vreset! other contents))
        theirs)
      (let [place (volatile! contents)
            met?  #(not (identical? contents @place))]
        (.add own place)
        (try
          (await-truth queue nanos met?)
          (catch InterruptedException interruption
            (if (met?) (.interrupt (Thread/currentThread)) (throw interruption)))
          (finally (when-not (met?) (.remove own place))))
        @place))))

(defn- direct-give [queue item nanos]
  (identical? ::empty (meet queue (.-givers queue) (.-takers queue) item nanos)))

(defn- direct-receive [queue nanos]
  (let [item (meet queue (.-takers queue) (.-givers queue) ::empty nanos)]
    (when-not (identical? ::empty item) item)))

(defqueue java.util.concurrent.SynchronousQueue [givers takers] direct-give direct-receive
  (new ([] (new java.util.concurrent.SynchronousQueue (java.util.ArrayDeque.) (java.util.ArrayDeque.)))
       ([_fair?] (java.util.concurrent.SynchronousQueue.)))
  (.size [_] 0)
  (.peek [_] nil)
  (.remove [_ _] false)
  (.clear [_])
  (.remainingCapacity [_] 0)
  (.iterator [_] (seq-iterator nil nil)))

(defn- exchange-item [line item nanos]
  (check-interrupt)
  (let [own   (volatile! item)
        other (meet line line line own nanos)]
    (if (identical? own other) (throw (java.util.concurrent.TimeoutException.)) @other)))

(defclass java.util.concurrent.Exchanger [line]
  (new [] (new java.util.concurrent.Exchanger (java.util.ArrayDeque.)))
  (.exchange ([_ item] (exchange-item line item nil))
             ([_ item time unit] (exchange-item line item (nanos-of time unit)))))

;;; A queue whose givers may wait. Each item is in a volatile, which its taker empties. The line is also the monitor.

(defn- transfer-give [queue item _]
  (let [line (.-line queue)]
    (announce line #(.add line (volatile! item)))))

(defn- transfer-receive [queue nanos]
  (let [line (.-line queue) takers (.-takers queue)]
    (locking line
      (vswap! takers inc)
      (when-let [place (try (await-truth line nanos #(.poll line)) (finally (vswap! takers dec)))]
        (let [item @place]
          (announce line #(vreset! place nil))
          item)))))

(defn- transfer-item
  "Adds item, and says whether a taker came for it within nanos. If none did, it is withdrawn."
  [^java.util.ArrayDeque line item nanos]
  (let [place (volatile! (required item))]
    (announce line #(.add line place))
    (try
      (await-truth line nanos #(nil? @place))
      (catch InterruptedException interruption
        (if (locking line (.remove line place)) (throw interruption) (.interrupt (Thread/currentThread)))))
    (not (locking line (.remove line place)))))

(defn- withdraw-places [^java.util.ArrayDeque line places]
  (announce line #(run! (fn [place] (.remove line place) (vreset! place nil)) places)))

(defqueue java.util.concurrent.LinkedTransferQueue [^java.util.ArrayDeque line takers] transfer-give transfer-receive
  (new ([] (new java.util.concurrent.LinkedTransferQueue (java.util.ArrayDeque.) (volatile! 0)))
       ([items] (doto (java.util.concurrent.LinkedTransferQueue.) (.addAll items))))
  (.transfer [_ item] (transfer-item line item nil))
  (.tryTransfer ([this item] (required item) (locking line (and (.hasWaitingConsumer this) (.offer this item))))
                ([this item time unit] (or (.tryTransfer this item) (transfer-item line item (nanos-of time unit)))))
  (.getWaitingConsumerCount [_] (locking line (max 0 (- @takers (.size line)))))
  (.hasWaitingConsumer [this] (pos? (.getWaitingConsumerCount this)))
  (.size [_] (locking line (.size line)))
  (.peek [_] (locking line (some-> (.peek line) deref)))
  (.remove [_ item]
    (locking line
      (let [found (into [] (comp (filter #(.equals ^Object @% item)) (take 1)) line)]
        (withdraw-places line found)
        (some? (seq found)))))
  (.clear [_] (locking line (withdraw-places line (vec line))))
  (.remainingCapacity [_] Integer/MAX_VALUE)
  (.iterator [this] (seq-iterator (locking line (mapv deref line)) #(.remove this %))))
