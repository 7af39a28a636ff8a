(ns clojure.core.async.impl.tasks
  "Runs go blocks. Their code is a chain of steps, each of which returns the next as a function of no arguments, or
  nil when the block has parked or ended. A parked block is only a function that a channel holds."
  (:require [clojure.core.async.impl.buffers :as buffers]
            [clojure.core.async.impl.channels :as channels]
            [clojure.core.async.impl.dispatch :as dispatch]
            [clojure.core.async.impl.handlers :as handlers]
            [clojure.core.async.impl.protocols :as impl]))

(defprotocol Running
  "What a go block keeps while it is parked, beside its next step."
  (catcher [task] "Returns the function that goes on with an exception, as its innermost try says, or nil.")
  (catch-with! [task f] "Makes f its catcher.")
  (frames [task] "Returns a vector of the maps of bindings that it has pushed.")
  (set-frames! [task frames] "Replaces its frames."))

(deftype Task [result bindings ^:volatile-mutable on-exception ^:volatile-mutable pushed]
  Running
  (catcher [_] on-exception)
  (catch-with! [_ f] (set! on-exception f))
  (frames [_] pushed)
  (set-frames! [_ frames] (set! pushed frames)))

(defn push-bindings
  "push-thread-bindings, for a block that may go on on another thread."
  [task bindings]
  (push-thread-bindings bindings)
  (set-frames! task (conj (frames task) bindings)))

(defn pop-bindings
  "pop-thread-bindings, for a block that may go on on another thread."
  [task]
  (pop-thread-bindings)
  (set-frames! task (pop (frames task))))

(defn- run-steps [^Task task step]
  (rt/call-with-bindings
   (.-bindings task)
   (fn []
     (run! push-thread-bindings (frames task))
     (loop [step step]
       (when step
         (recur (try (step)
                     (catch Throwable e
                       (if-let [on-exception (catcher task)]
                         (fn [] (on-exception e))
                         (do (impl/close! (.-result task)) (throw e)))))))))))

(defn end
  "Gives value as the result of task."
  [^Task task value]
  (when (some? value)
    (impl/put! (.-result task) value (handlers/sole identity)))
  (impl/close! (.-result task)))

(defn start
  "Starts the block whose first step is (body task), and returns the channel of its result."
  [body]
  (let [task (Task. (channels/chan (buffers/slot)) (rt/capture-bindings) nil [])]
    (dispatch/run (fn [] (run-steps task (fn [] (body task)))))
    (.-result task)))

(defn resumption
  "Returns the callback that has task go on with continue."
  [task continue]
  ;; The block may have used set! on its bindings.
  (when-let [innermost (peek (frames task))]
    (set-frames! task (conj (pop (frames task)) (into {} (map (juxt key (comp deref key))) innermost))))
  (fn [outcome] (run-steps task (fn [] (continue outcome)))))

(defn take-then
  "The step for <!."
  [task continue port]
  (when-let [outcome (impl/take! port (handlers/sole (resumption task continue)))]
    (continue @outcome)))

(defn put-then
  "The step for >!."
  [task continue port value]
  (when-let [outcome (impl/put! port value (handlers/sole (resumption task continue)))]
    (continue @outcome)))
