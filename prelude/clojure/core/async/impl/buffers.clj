(ns clojure.core.async.impl.buffers
  "The buffers that come with core.async."
  (:require [clojure.core.async.impl.protocols :as impl])
  (:import (java.util ArrayDeque)))

(defmacro ^:private defbuffer
  "Defines a type of buffer that keeps its values in the deque items, and has the size n."
  [type-name full? add & markers]
  `(deftype ~type-name [~(with-meta 'items {:tag 'ArrayDeque}) ~(with-meta 'n {:tag 'long})]
     ~@markers
     impl/Buffer
     (~'full? [~'_] ~full?)
     (~'remove! [~'_] (.removeFirst ~'items))
     (~'add!* [this# ~'item] ~add this#)
     (~'close-buf! [~'_] nil)
     clojure.lang.Counted
     (~'count [~'_] (.size ~'items))))

;; A transducer may add several values in one step, so a fixed buffer takes more than its size.
(defbuffer FixedBuffer (>= (.size items) n) (.addLast items item))

(defbuffer DroppingBuffer false (when (< (.size items) n) (.addLast items item)) impl/UnblockingBuffer)

(defbuffer SlidingBuffer false (do (.addLast items item) (when (> (.size items) n) (.pollFirst items))) impl/UnblockingBuffer)

(deftype PromiseBuffer [^:unsynchronized-mutable value ^:unsynchronized-mutable settled?]
  impl/UnblockingBuffer
  impl/Buffer
  (full? [_] false)
  (remove! [_] value)
  (add!* [this item]
    (when-not settled?
      (set! value item)
      (set! settled? true))
    this)
  (close-buf! [_] (set! settled? true) nil)
  clojure.lang.Counted
  (count [_] (if settled? 1 0)))

(deftype Slot [^:unsynchronized-mutable value]
  impl/Buffer
  (full? [_] (some? value))
  (remove! [_] (let [taken value] (set! value nil) taken))
  (add!* [this item] (set! value item) this)
  (close-buf! [_] nil)
  clojure.lang.Counted
  (count [_] (if (some? value) 1 0)))

(defn slot
  "Returns a buffer for one value, which is smaller than a fixed one but takes no transducer."
  []
  (Slot. nil))

(defn fixed-buffer
  "Returns a buffer that is full with n values."
  [n]
  (FixedBuffer. (ArrayDeque.) n))

(defn dropping-buffer
  "Returns a buffer that ignores new values while it has n."
  [n]
  (DroppingBuffer. (ArrayDeque.) n))

(defn sliding-buffer
  "Returns a buffer that keeps the latest n values."
  [n]
  (SlidingBuffer. (ArrayDeque.) n))

(defn promise-buffer
  "Returns a buffer that keeps its first value for ever, and gives it to every taker."
  []
  (PromiseBuffer. nil false))
