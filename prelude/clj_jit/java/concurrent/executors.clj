;; Executors, which makes the usual pools.

(defn- fixed-pool [size & factory]
  (with-factory-and-handler
    (rt/thread-pool size size 0 java.util.concurrent.TimeUnit/SECONDS (java.util.concurrent.LinkedBlockingQueue.))
    factory))

(defn- growing-pool
  "A pool with a thread for each task at hand. A thread waits this many seconds for another task."
  [seconds & factory]
  (with-factory-and-handler
    (rt/thread-pool 0 Integer/MAX_VALUE seconds java.util.concurrent.TimeUnit/SECONDS (java.util.concurrent.SynchronousQueue.))
    factory))

(defn- stealing-pool [size]
  (new-fork-join-pool size @default-worker-factory nil true false))

(defmembers java.util.concurrent.Executors
  (newFixedThreadPool ([size] (fixed-pool size)) ([size factory] (fixed-pool size factory)))
  (newSingleThreadExecutor ([] (fixed-pool 1)) ([factory] (fixed-pool 1 factory)))
  (newCachedThreadPool ([] (growing-pool 60)) ([factory] (growing-pool 60 factory)))
  (newThreadPerTaskExecutor [factory] (growing-pool 0 factory))
  (newVirtualThreadPerTaskExecutor [] (growing-pool 0 (thread-factory {:virtual? true})))
  (newScheduledThreadPool ([size] (new-scheduler size nil)) ([size factory] (new-scheduler size [factory])))
  (newSingleThreadScheduledExecutor ([] (new-scheduler 1 nil)) ([factory] (new-scheduler 1 [factory])))
  (newWorkStealingPool ([] (stealing-pool (rt/processors))) ([size] (stealing-pool size)))
  (defaultThreadFactory [] (default-thread-factory))
  (callable ([task] (callable-of task nil)) ([task result] (callable-of task result))))
