(ns clojure.core.async.impl.protocols
  "What channels, the parties that wait on them and their buffers must do.")

(def ^:const MAX-QUEUE-SIZE "The most puts, or takes, that may wait on one channel." 1024)

(defprotocol ReadPort
  "Something to take from."
  (take! [port handler] "Returns a derefable of the value if the take is done at once. Otherwise handler waits, and it returns nil."))

(defprotocol WritePort
  "Something to put into."
  (put! [port val handler]
    "Returns a derefable of whether port was open if the put is done at once. Otherwise handler waits, and it returns nil."))

(defprotocol Channel
  "Something that can be closed."
  (close! [chan] "Has chan refuse further puts.")
  (closed? [chan] "Returns true once chan is closed."))

(defprotocol Handler
  "One party to a put or a take. It is also a Lock, which is held from asking whether it is active until it is committed."
  (active? [h] "Returns true while it still wants its operation.")
  (blockable? [h] "Returns true if it will wait.")
  (lock-id [h] "Returns a number that orders its lock among others, or 0 if it needs none.")
  (commit [h] "Settles on this operation, and returns the function to call with the outcome."))

(defprotocol Buffer
  "Where a channel keeps values. It is also counted. The channel's lock guards it."
  (full? [b] "Returns true if a put should wait.")
  (remove! [b] "Takes out the next value.")
  (add!* [b itm] "Adds itm, and returns b.")
  (close-buf! [b] "Tells b that its channel has closed."))

(defn add!
  "The reducing function that adds to a buffer."
  ([b] b)
  ([b itm]
   (assert (some? itm))
   (add!* b itm)))

(defprotocol Executor
  "Something that runs tasks."
  (exec [e runnable] "Has runnable run later."))

(defprotocol UnblockingBuffer
  "Marks a buffer that is never full.")
