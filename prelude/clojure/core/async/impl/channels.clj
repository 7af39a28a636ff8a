(ns clojure.core.async.impl.channels
  "The channel that any number of parties put into and take from."
  (:require [clojure.core.async.impl.dispatch :as dispatch]
            [clojure.core.async.impl.handlers :as handlers]
            [clojure.core.async.impl.protocols :as impl]))

(deftype Box [value]
  clojure.lang.IDeref
  (deref [_] value))

(defn box
  "Returns a derefable of value."
  [value]
  (Box. value))

(def ^:private nobody clojure.lang.PersistentQueue/EMPTY)

(deftype Waiter [handler value])

(defn- joined
  "The queue of waiters with one more, if its handler will wait. Those that have lost interest go when it is full."
  [waiters handler value operations]
  (if (and (impl/blockable? handler) (impl/active? handler))
    (let [full?   #(>= (count %) impl/MAX-QUEUE-SIZE)
          waiters (if (full? waiters) (into nobody (filter #(impl/active? (.-handler ^Waiter %))) waiters) waiters)]
      (when (full? waiters)
        (throw (AssertionError.
                (str "Assert failed: No more than " impl/MAX-QUEUE-SIZE " pending " operations " are allowed on a single channel."
                     (when (= operations "puts") " Consider using a windowed buffer.")))))
      (conj waiters (Waiter. handler value)))
    waiters))

(defmacro ^:private tell
  "Gives outcome to callback, unless that is nil. A call that is this thread's to make waits in the local volatile due."
  [callback outcome]
  `(when-let [call# (some-> ~callback (dispatch/tell ~outcome))]
     (vswap! ~'due conj call#)))

(defmacro ^:private under-lock
  "Evaluates step with the channel locked and due as its last argument, and then makes the calls that are due."
  [channel step]
  `(let [due#    (volatile! [])
         result# (locking ~channel (~@step due#))]
     (run! #(%) @due#)
     result#))

(defmacro ^:private meet
  "Pairs handler with the first that it can of the waiters in the mutable field, and tells that one outcome.
  Yields the waiter, or nil."
  [field handler outcome]
  `(loop [passed# nil]
     (let [^Waiter waiter# (peek ~field)
           callback#       (if waiter# (handlers/claim-pair ~handler (.-handler waiter#)) :done)]
       (when-not (identical? callback# :done)
         (set! ~field (pop ~field)))
       (case callback#
         :stale (recur passed#)
         :same  (recur (conj (or passed# nobody) waiter#))
         (do (when passed# (set! ~field (into passed# ~field)))
             (when-not (identical? callback# :done)
               (tell callback# ~outcome)
               waiter#))))))

(defprotocol ^:private Steps
  "What a channel does with its lock held. Each adds to due the calls that must wait until it is let go."
  (put-now [channel value handler due])
  (take-now [channel handler due])
  (accept [channel value due] "Passes value to the buffer. A transducer that has had enough closes the channel.")
  (serve-takers [channel due] "Gives what the buffer has to those that wait for it.")
  (serve-putters [channel due] "Accepts the values of those that wait, while there is room.")
  (shut [channel due])
  (finish [channel due] "If the channel is closed and no put is left, gives out the last values, and then nil."))

;; States: open → closed, when puts that were waiting still count → finished, when only the buffer has anything.
(deftype ManyToManyChannel [buf add!
                            ^:unsynchronized-mutable takers ^:unsynchronized-mutable putters
                            ^:volatile-mutable state]
  impl/WritePort
  (put! [this value handler]
    (when (nil? value)
      (throw (IllegalArgumentException. "Can't put nil on channel")))
    (under-lock this (put-now this value handler)))

  impl/ReadPort
  (take! [this handler]
    (under-lock this (take-now this handler)))

  impl/Channel
  (closed? [_] (not (identical? state :open)))
  (close! [this] (under-lock this (shut this)) nil)

  Steps
  (put-now [this value handler due]
    (cond
      (not (identical? state :open))    (when (handlers/claim handler) (Box. false))
      (and buf (not (impl/full? buf)))  (when (handlers/claim handler)
                                          (accept this value due)
                                          (serve-takers this due)
                                          (finish this due)
                                          (Box. true))
      (meet takers handler value)       (Box. true)
      :else                             (do (set! putters (joined putters handler value "puts")) nil)))

  (take-now [this handler due]
    (if (and buf (pos? (count buf)))
      (when (handlers/claim handler)
        (let [value (impl/remove! buf)]
          (serve-putters this due)
          (finish this due)
          (Box. value)))
      (let [^Waiter putter (meet putters handler true)]
        (cond
          putter                    (Box. (.-value putter))
          (identical? state :open)  (do (set! takers (joined takers handler nil "takes")) nil)
          (handlers/claim handler)  (Box. nil)))))

  (accept [this value due]
    (when (reduced? (add! buf value))
      (set! state :closed)
      (doseq [^Waiter putter putters]
        (tell (handlers/claim (.-handler putter)) true))
      (set! putters nobody)))

  (serve-takers [_ due]
    (loop []
      (when-let [^Waiter taker (and (pos? (count buf)) (peek takers))]
        (set! takers (pop takers))
        (tell (handlers/claim (.-handler taker)) (impl/remove! buf))
        (recur))))

  (serve-putters [this due]
    (loop []
      (when-let [^Waiter putter (and (not (impl/full? buf)) (peek putters))]
        (set! putters (pop putters))
        (when-let [callback (handlers/claim (.-handler putter))]
          (accept this (.-value putter) due)
          (tell callback true))
        (recur))))

  (shut [this due]
    (when (identical? state :open)
      (set! state :closed)
      (finish this due)))

  (finish [this due]
    (when (identical? state :closed)
      (when (and buf (empty? putters))
        (set! state :finished)
        (add! buf)
        (serve-takers this due)
        (impl/close-buf! buf))
      (doseq [^Waiter taker takers]
        (tell (handlers/claim (.-handler taker)) nil))
      (set! takers nobody))))

(defn- guarded
  "The reducing function add!, with what ex-handler makes of an exception added in place of the value that caused it."
  [add! ex-handler]
  (let [recover (fn [buf e] (if-some [value ((or ex-handler dispatch/ex-handler) e)] (impl/add! buf value) buf))]
    (fn
      ([buf] (try (add! buf) (catch Throwable e (recover buf e))))
      ([buf value] (try (add! buf value) (catch Throwable e (recover buf e)))))))

(defn chan
  "Returns a channel with the buffer buf, or none, whose values pass through xform if there is one."
  ([buf] (chan buf nil nil))
  ([buf xform] (chan buf xform nil))
  ([buf xform ex-handler]
   (ManyToManyChannel. buf (if xform (guarded (xform impl/add!) ex-handler) impl/add!) nobody nobody :open)))
