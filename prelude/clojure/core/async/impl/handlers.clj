(ns clojure.core.async.impl.handlers
  "The parties to puts and takes, and how they are committed."
  (:require [clojure.core.async.impl.protocols :as impl])
  (:import (java.util.concurrent.atomic AtomicLong)
           (java.util.concurrent.locks Lock ReentrantLock)))

(deftype Sole [callback waits?]
  Lock
  (lock [_])
  (unlock [_])
  impl/Handler
  (active? [_] true)
  (blockable? [_] waits?)
  (lock-id [_] 0)
  (commit [_] callback))

(defn sole
  "Returns the handler of one operation, whose outcome goes to callback."
  ([callback] (Sole. callback true))
  ([callback waits?] (Sole. callback waits?)))

;; The callback goes once it is committed, so the operations that lost keep nothing of the program alive.
(deftype Choice [^Lock mutex id waits? ^:volatile-mutable callback]
  Lock
  (lock [_] (.lock mutex))
  (unlock [_] (.unlock mutex))
  impl/Handler
  (active? [_] (some? callback))
  (blockable? [_] waits?)
  (lock-id [_] id)
  (commit [_] (let [chosen callback] (set! callback nil) chosen)))

(def ^:private choices (AtomicLong.))

(defn choice
  "Returns the handler behind several operations, of which only one is to happen."
  [callback waits?]
  (Choice. (ReentrantLock.) (.incrementAndGet ^AtomicLong choices) waits? callback))

(deftype Alternative [^Choice choice port]
  Lock
  (lock [_] (.lock choice))
  (unlock [_] (.unlock choice))
  impl/Handler
  (active? [_] (impl/active? choice))
  (blockable? [_] (impl/blockable? choice))
  (lock-id [_] (impl/lock-id choice))
  (commit [_] (let [callback (impl/commit choice)] (fn [outcome] (callback [outcome port])))))

(defn alternative
  "Returns the handler of the operation on port among those of choice. Its callback gets [outcome port]."
  [choice port]
  (Alternative. choice port))

(defmacro ^:private holding [handler & body]
  `(let [^Lock lock# ~handler]
     (.lock lock#)
     (try ~@body (finally (.unlock lock#)))))

(defn claim
  "Commits handler and returns its callback, unless it is no longer active."
  [handler]
  (holding handler (when (impl/active? handler) (impl/commit handler))))

(defn claim-pair
  "Commits both handlers, and returns the callback of waiting. Otherwise it commits neither, and returns :stale if waiting
  is not active, :done if arriving is not, or :same if they are alternatives to each other."
  [arriving waiting]
  (let [own (impl/lock-id arriving) other (impl/lock-id waiting)]
    (holding (if (< own other) arriving waiting)
      (holding (if (< own other) waiting arriving)
        (cond
          (not (impl/active? arriving))    :done
          (not (impl/active? waiting))     :stale
          (and (== own other) (pos? own))  :same
          :else                            (do (impl/commit arriving) (impl/commit waiting)))))))
