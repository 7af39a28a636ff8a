;; The concurrent queues: what follows from the members in Rust, and the queues that are not first in, first out.

(defn- seq-iterator
  "An iterator over items, whose remove calls discard with the last one."
  [items discard]
  (let [left (volatile! (seq items))
        last (volatile! nil)]
    (reify java.util.Iterator
      (hasNext [_] (some? @left))
      (next [_]
        (vreset! last (or @left (throw (java.util.NoSuchElementException.))))
        (vswap! left next)
        (first @last))
      (remove [_]
        (discard (first (or @last (throw (IllegalStateException.)))))
        (vreset! last nil)))))

(defn- or-no-element [item]
  (if (nil? item) (throw (java.util.NoSuchElementException.)) item))

(defn- remove-where [coll pred]
  (reduce #(or (.remove coll ^Object %2) %1) false (filterv pred coll)))

(defn- drain [queue target most]
  (when (identical? queue (required target))
    (throw (IllegalArgumentException.)))
  (loop [moved 0]
    (if-some [item (when (< moved most) (.poll queue))]
      (do (.add target item) (recur (inc moved)))
      (boxed-int moved))))

(defn- copy-of [coll]
  (java.util.ArrayList. ^java.util.Collection (vec (seq coll))))

(def ^:private queue-members
  "Those that follow from add, peek, remove and iterator."
  '[(.element [this] (or-no-element (.peek this)))
    (.contains [this item] (.contains (copy-of this) item))
    (.containsAll [this items] (.containsAll (copy-of this) items))
    (.toArray ([this] (.toArray (copy-of this))) ([this array] (.toArray (copy-of this) array)))
    (.addAll [this items]
      (when (identical? this (required items))
        (throw (IllegalArgumentException.)))
      (reduce #(.add this %2) false items))
    (.removeAll [this items] (required items) (remove-where this #(.contains items %)))
    (.retainAll [this items] (required items) (remove-where this #(not (.contains items %))))
    (.removeIf [this pred] (remove-where this #(.test ^java.util.function.Predicate pred %)))])

(def ^:private blocking-members
  '[(.drainTo ([this target] (drain this target Integer/MAX_VALUE)) ([this target most] (drain this target most)))])

(def ^:private deque-members
  '[(.addFirst [this item] (when-not (.offerFirst this item) (throw (IllegalStateException. "Deque full"))))
    (.addLast [this item] (.add this item) nil)
    (.push [this item] (.addFirst this item))
    (.pop [this] (.remove this))
    (.removeFirst [this] (.remove this))
    (.removeLast [this] (or-no-element (.pollLast this)))
    (.getFirst [this] (.element this))
    (.getLast [this] (or-no-element (.peekLast this)))
    (.peekFirst [this] (.peek this))
    (.removeFirstOccurrence [this item] (.remove this item))
    (.descendingIterator [this] (seq-iterator (rseq (rt/queued-items this)) #(.removeLastOccurrence this %)))])

(defmacro ^:private complete-queue
  "Gives a queue that is written in Rust the members in each of the vars that kits names, and further ones."
  [class-name kits & members]
  `(defmembers ~class-name
     ~'(.iterator [this] (seq-iterator (rt/queued-items this) #(.remove this %)))
     ~@(mapcat (comp deref resolve) kits)
     ~@members))

(complete-queue java.util.concurrent.LinkedBlockingQueue [queue-members blocking-members])

(complete-queue java.util.concurrent.ArrayBlockingQueue [queue-members blocking-members])

(complete-queue java.util.concurrent.ConcurrentLinkedQueue [queue-members])

(complete-queue java.util.concurrent.ConcurrentLinkedDeque [queue-members deque-members]
  (.offerFirst [this item] (rt/offer-first this item nil))
  (.offerLast [this item] (.offer this item))
  (.pollFirst [this] (.poll this))
  (.pollLast [this] (rt/poll-last this nil)))

(complete-queue java.util.concurrent.LinkedBlockingDeque [queue-members blocking-members deque-members]
  (.offerFirst ([this item] (rt/offer-first this item nil))
               ([this item time unit] (rt/offer-first this item (nanos-of time unit))))
  (.offerLast ([this item] (.offer this item)) ([this item time unit] (.offer this item time unit)))
  (.pollFirst ([this] (.poll this)) ([this time unit] (.poll this time unit)))
  (.pollLast ([this] (rt/poll-last this nil)) ([this time unit] (rt/poll-last this (nanos-of time unit))))
  (.putFirst [this item] (rt/offer-first this item Long/MAX_VALUE) nil)
  (.putLast [this item] (.put this item))
  (.takeFirst [this] (.take this))
  (.takeLast [this] (rt/poll-last this Long/MAX_VALUE)))

(defmacro ^:private defqueue
  "Defines a blocking queue from members, and from the functions (give queue item nanos) and (receive queue nanos)."
  [class-name fields give receive & members]
  `(defclass ~class-name ~fields
     (.offer ([~'this ~'item] (~give ~'this (required ~'item) 0))
             ([~'this ~'item ~'time ~'unit] (~give ~'this (required ~'item) (nanos-of ~'time ~'unit))))
     (.put [~'this ~'item] (~give ~'this (required ~'item) nil))
     (.poll ([~'this] (~receive ~'this 0))
            ([~'this ~'time ~'unit] (check-interrupt) (~receive ~'this (nanos-of ~'time ~'unit))))
     (.take [~'this] (check-interrupt) (~receive ~'this nil))
     ~@'[(.add [this item] (or (.offer this item) (throw (IllegalStateException. "Queue full"))))
         (.remove [this] (or-no-element (.poll this)))
         (.isEmpty [this] (zero? (.size this)))
         (.toString [this] (str (copy-of this)))]
     ~@queue-members
     ~@blocking-members
     ~@members))

;;; Queues over a PriorityQueue, which is also their monitor

(defn- heap-give [queue item _]
  (let [heap (.-heap queue)]
    (announce heap #(.add heap item))))

(defn- heap-receive [queue nanos]
  (let [heap (.-heap queue)]
    (first (await-truth heap nanos #(when-not (.isEmpty heap) [(.poll heap)])))))

(defn- await-due
  "Takes the head of heap once its delay has passed, or gives nil after nanos or when (give-up?). The caller has its lock."
  [heap nanos give-up?]
  (let [end (some-> nanos instant-after)]
    (loop []
      (let [delay (some-> (.peek heap) (.getDelay java.util.concurrent.TimeUnit/NANOSECONDS))
            left  (some-> end nanos-until)]
        (cond
          (and delay (<= delay 0))              (.poll heap)
          (or (and left (<= left 0)) (give-up?)) nil
          :else                                 (do (await-notice heap (if (and delay left) (min delay left) (or delay left)))
                                                    (recur)))))))

(defn- due-receive [queue nanos]
  (let [heap (.-heap queue)]
    (locking heap (await-due heap nanos (constantly false)))))

(defmacro ^:private defheap [class-name receive & members]
  `(defqueue ~class-name [~'heap ~'order ~'bound] heap-give ~receive
     ~@'[(.size [_] (locking heap (.size heap)))
         (.peek [_] (locking heap (.peek heap)))
         (.remove [_ item] (announce heap #(.remove heap item)))
         (.clear [_] (announce heap #(.clear heap)))
         (.remainingCapacity [_] bound)
         (.iterator [this] (seq-iterator (locking heap (vec (.toArray heap))) #(.remove this %)))]
     ~@members))

(defheap java.util.concurrent.PriorityBlockingQueue heap-receive
  (new ([] (java.util.concurrent.PriorityBlockingQueue. 11 nil))
       ([size-or-items]
        (let [heap (java.util.PriorityQueue. size-or-items)]
          (new java.util.concurrent.PriorityBlockingQueue heap nil Integer/MAX_VALUE)))
       ([size order]
        (new java.util.concurrent.PriorityBlockingQueue (java.util.PriorityQueue. size order) order Integer/MAX_VALUE)))
  (.comparator [_] order))

(defheap java.util.concurrent.DelayQueue due-receive
  (new ([] (new java.util.concurrent.DelayQueue (java.util.PriorityQueue.) nil Integer/MAX_VALUE))
       ([items] (doto (java.util.concurrent.DelayQueue.) (.addAll items)))))
