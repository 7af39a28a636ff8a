(ns clojure.core.async.impl.timers
  "Channels that close after a time."
  (:require [clojure.core.async.impl.channels :as channels]
            [clojure.core.async.impl.dispatch :as dispatch]
            [clojure.core.async.impl.protocols :as impl])
  (:import (java.util.concurrent Executors ScheduledExecutorService TimeUnit)))

(def ^:private clock (delay (Executors/newScheduledThreadPool 1 (dispatch/daemons "async-timer-"))))

(defn timeout
  "Returns a channel that closes after msecs milliseconds."
  [msecs]
  (let [channel (channels/chan nil)]
    (.schedule ^ScheduledExecutorService @clock ^Runnable (fn [] (impl/close! channel)) (long msecs) TimeUnit/MILLISECONDS)
    channel))
