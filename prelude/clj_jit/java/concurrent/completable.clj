;; CompletableFuture. Its atom goes from a list of dependants, newest first, to a Completion for good. A dependant is a
;; function of the completion. It returns nil, or [future completion] for the next future to complete, so that a chain
;; of any length completes in a loop.

(defhidden Completion [value failure] [])

(defn- succeeded [value] (Completion. value nil))

(defn- failed [failure] (Completion. nil (required failure)))

(defn- failure-of [^Completion completion] (.-failure completion))

(defn- value-of [^Completion completion] (.-value completion))

(defn- as-completion-exception [failure]
  (if (instance? java.util.concurrent.CompletionException failure)
    failure
    (java.util.concurrent.CompletionException. ^Throwable failure)))

(defn- relayed
  "completion as a later stage has it."
  [completion]
  (if-let [failure (failure-of completion)] (failed (as-completion-exception failure)) completion))

(defn- completion-now [future]
  (let [state @(.-cell future)]
    (when (instance? Completion state) state)))

(defn- claim
  "Gives future its completion and returns its dependants, or returns nil if it has one."
  [future completion]
  (let [[before] (swap-vals! (.-cell future) #(if (list? %) completion %))]
    (when (list? before) before)))

(defn- tell-dependants [dependants completion]
  (loop [pending (map #(vector % completion) dependants)]
    (when-let [[[dependant completion] & later] (seq pending)]
      (recur (if-let [[future completion] (dependant completion)]
               (into later (map #(vector % completion)) (reverse (claim future completion)))
               later)))))

(defn- settle
  "Completes future unless it is complete, and returns whether it did."
  [future completion]
  (let [dependants (claim future completion)]
    (tell-dependants dependants completion)
    (some? dependants)))

(defn- depend
  "Has dependant called once future is complete, which may be now."
  [future dependant]
  (let [state (swap! (.-cell future) #(if (list? %) (conj % dependant) %))]
    (when-not (list? state)
      (tell-dependants [dependant] state))))

(defn- await-completion [future nanos]
  (or (completion-now future)
      (let [latch (java.util.concurrent.CountDownLatch. 1)
            open  (fn [_] (.countDown latch))]
        (depend future open)
        (try
          (while-replaced #(await-latch latch nanos))
          (finally (swap! (.-cell future) #(if (list? %) (apply list (remove #{open} %)) %))))
        (or (completion-now future) (throw (java.util.concurrent.TimeoutException.))))))

(defn- reported
  "The value of completion. Otherwise the method called how throws (wrap failure), unless it was cancelled."
  [completion how wrap]
  (let [failure (failure-of completion)]
    (cond
      (nil? failure) (value-of completion)

      (instance? java.util.concurrent.CancellationException failure)
      (throw (doto (java.util.concurrent.CancellationException. how) (.initCause failure)))

      :else (throw (wrap failure)))))

(defn- as-execution-exception [failure]
  (java.util.concurrent.ExecutionException.
   ^Throwable (or (when (instance? java.util.concurrent.CompletionException failure) (ex-cause failure)) failure)))

(declare new-completable)

(defn- attempt
  "What (step) gives for target: a completion, or a stage to follow. Returns what a dependant does."
  [target step]
  (let [result (try (step) (catch Throwable failure (relayed (failed failure))))]
    (if (instance? Completion result)
      [target result]
      (do (depend (.toCompletableFuture result) #(vector target (relayed %))) nil))))

(defn- attempt-on
  "Like attempt, on executor unless that is nil."
  [executor target step]
  (cond
    (completion-now target) nil
    (nil? executor)         (attempt target step)
    :else                   (do (.execute ^java.util.concurrent.Executor executor
                                          #(some->> (attempt-on nil target step) (apply settle)))
                                nil)))

(defn- stage
  "The future that follows source. (plan completion) gives the step that completes it, or nil to pass that on."
  [source executor plan]
  (let [target (new-completable ())]
    (depend (.toCompletableFuture source)
            (fn [completion]
              (if-let [step (plan completion)]
                (try (attempt-on executor target step) (catch Throwable refusal [target (relayed (failed refusal))]))
                [target (relayed completion)])))
    target))

(defn- on-value [step]
  (fn [completion] (when-not (failure-of completion) #(step (value-of completion)))))

(defn- on-failure [step]
  (fn [completion] (when-let [failure (failure-of completion)] #(step failure))))

(defn- all-of
  "The future of a vector of the values of stages once all are complete, or of the failure of the first that failed."
  [stages]
  (let [futures (mapv #(.toCompletableFuture (required %)) stages)
        left    (atom (count futures))
        target  (new-completable (if (empty? futures) (succeeded []) ()))]
    (doseq [future futures]
      (depend future (fn [_]
                       (when (zero? (swap! left dec))
                         (let [completions (map completion-now futures)]
                           [target (or (first (filter failure-of completions)) (succeeded (mapv value-of completions)))])))))
    target))

(defn- any-of [stages]
  (let [target (new-completable ())]
    (doseq [source stages]
      (depend (.toCompletableFuture (required source)) #(vector target (relayed %))))
    target))

(defn- applied [f] #(succeeded (.apply ^java.util.function.Function f %)))

(defn- accepted [f] #(succeeded (.accept ^java.util.function.Consumer f %)))

(defn- ran [f] (fn [_] (succeeded (.run ^Runnable f))))

(defn- composed [f] #(required (.apply ^java.util.function.Function f %)))

(defn- handled [f]
  (fn [completion]
    #(succeeded (.apply ^java.util.function.BiFunction f (value-of completion) (failure-of completion)))))

(defn- observed [f]
  (fn [completion]
    #(let [failure (failure-of completion)]
       (try
         (.accept ^java.util.function.BiConsumer f (value-of completion) failure)
         (catch Throwable own
           (cond (nil? failure) (throw own) (not (identical? own failure)) (.addSuppressed failure own))))
       (relayed completion))))

(defmacro ^:private defstages
  "Gives CompletionStage each method and its two Async forms, from its key, its parameters that end with the function
  f, the form of its source and that of its plan."
  [& methods]
  `(defmembers java.util.concurrent.CompletionStage
     ~@(for [[key params source plan] methods
             :let [arity (fn [extra executor] `([~'this ~@params ~@extra] (required ~'f) (stage ~source ~executor ~plan)))]
             member [(list key (arity nil nil))
                     (list (symbol (str key "Async")) (arity nil `(deref common-pool)) (arity '[executor] '(required executor)))]]
         member)))

(defstages
  (.thenApply [f] this (on-value (applied f)))
  (.thenAccept [f] this (on-value (accepted f)))
  (.thenRun [f] this (on-value (ran f)))
  (.thenCompose [f] this (on-value (composed f)))
  (.thenCombine [other f] (all-of [this other])
    (on-value (fn [[a b]] (succeeded (.apply ^java.util.function.BiFunction f a b)))))
  (.thenAcceptBoth [other f] (all-of [this other])
    (on-value (fn [[a b]] (succeeded (.accept ^java.util.function.BiConsumer f a b)))))
  (.runAfterBoth [other f] (all-of [this other]) (on-value (ran f)))
  (.applyToEither [other f] (any-of [this other]) (on-value (applied f)))
  (.acceptEither [other f] (any-of [this other]) (on-value (accepted f)))
  (.runAfterEither [other f] (any-of [this other]) (on-value (ran f)))
  (.exceptionally [f] this (on-failure (applied f)))
  (.exceptionallyCompose [f] this (on-failure (composed f)))
  (.handle [f] this (handled f))
  (.whenComplete [f] this (observed f)))

(def ^:private delay-scheduler
  (delay (doto (new-scheduler 1 [(thread-factory {:name "ForkJoinPool.commonPool-delayScheduler" :daemon? true})])
           (.setRemoveOnCancelPolicy true))))

(defn- after-delay [time unit action]
  (schedule @delay-scheduler action (nanos-of time unit) nil))

(defn- settle-late [future time unit completion]
  (let [timer (after-delay time unit #(settle future (completion)))]
    (depend future (fn [_] (.cancel timer false) nil))
    future))

(defn- supply [future supplier executor]
  (required supplier)
  (attempt-on (required executor) future #(succeeded (.get ^java.util.function.Supplier supplier)))
  future)

(defn- run-async [^Runnable task executor]
  (required task)
  (supply (new-completable ()) #(.run task) executor))

(defn- delayed-executor [time unit ^java.util.concurrent.Executor executor]
  (reify java.util.concurrent.Executor
    (execute [_ task] (after-delay time unit #(.execute executor task)))))

(defclass java.util.concurrent.CompletableFuture [cell]
  (new [] (new-completable ()))
  (completedFuture [value] (new-completable (succeeded value)))
  (completedStage [value] (new-completable (succeeded value)))
  (failedFuture [failure] (new-completable (failed failure)))
  (failedStage [failure] (new-completable (failed failure)))
  (supplyAsync ([supplier] (supply (new-completable ()) supplier @common-pool))
               ([supplier executor] (supply (new-completable ()) supplier executor)))
  (runAsync ([task] (run-async task @common-pool)) ([task executor] (run-async task executor)))
  (allOf [futures] (stage (all-of futures) nil (on-value (constantly (succeeded nil)))))
  (anyOf [futures] (any-of futures))
  (delayedExecutor ([time unit] (delayed-executor time unit @common-pool))
                   ([time unit executor] (delayed-executor time unit (required executor))))
  (.complete [this value] (settle this (succeeded value)))
  (.completeExceptionally [this failure] (settle this (failed failure)))
  (.completeAsync ([this supplier] (supply this supplier @common-pool))
                  ([this supplier executor] (supply this supplier executor)))
  (.completeOnTimeout [this value time unit] (settle-late this time unit #(succeeded value)))
  (.orTimeout [this time unit] (settle-late this time unit #(failed (java.util.concurrent.TimeoutException.))))
  (.cancel [this _] (or (settle this (failed (java.util.concurrent.CancellationException.))) (.isCancelled this)))
  (.obtrudeValue [this value] (or (.complete this value) (reset! cell (succeeded value))))
  (.obtrudeException [this failure] (or (.completeExceptionally this failure) (reset! cell (failed failure))))
  (.get ([this] (reported (await-completion this nil) "get" as-execution-exception))
        ([this time unit] (reported (await-completion this (nanos-of time unit)) "get" as-execution-exception)))
  (.join [this] (reported (uninterruptibly #(await-completion this nil)) "join" as-completion-exception))
  (.getNow [this absent] (if-let [completion (completion-now this)] (reported completion "getNow" as-completion-exception) absent))
  (.isDone [_] (not (list? @cell)))
  (.isCancelled [this] (instance? java.util.concurrent.CancellationException (some-> (completion-now this) failure-of)))
  (.isCompletedExceptionally [this] (some? (some-> (completion-now this) failure-of)))
  (.getNumberOfDependents [_] (let [state @cell] (if (list? state) (count state) 0)))
  (.toCompletableFuture [this] this)
  (.copy [this] (stage this nil (constantly nil)))
  (.minimalCompletionStage [this] (.copy this))
  (.newIncompleteFuture [_] (new-completable ()))
  (.defaultExecutor [_] @common-pool)
  (.toString [this]
    (let [state @cell]
      (str (identity-text this)
           (cond
             (= () state)       "[Not completed]"
             (list? state)      (str "[Not completed, " (count state) " dependents]")
             (failure-of state) (str "[Completed exceptionally: " (failure-of state) "]")
             :else              "[Completed normally]")))))

(defn- new-completable [state]
  (new java.util.concurrent.CompletableFuture (atom state)))
