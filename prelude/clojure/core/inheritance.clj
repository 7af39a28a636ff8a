;; What a proxy has from its superclass: methods that follow from its own, and a base that holds its state.

(defn rt/methods-that-call
  "For each [method count] of arities, a method whose body is what (answer method args) gives."
  [answer arities]
  (for [[method n] arities :let [args (vec (repeatedly n gensym))]]
    (list method args (answer method args))))

(defn rt/methods-answered-by
  "The same, where each calls the same method of the form stand-in."
  [stand-in arities]
  (rt/methods-that-call (fn [method args] `(. ~stand-in ~method ~@args)) arities))

(defn rt/seq-methods
  "The methods that a proxy of ASeq inherits, which follow from its first and next."
  [metadata]
  (let [plain `(cons (first ~'this) (lazy-seq (map identity (next ~'this))))]
    [`(seq [] ~'this)
     `(more [] (or (next ~'this) ()))
     `(cons [x#] (cons x# ~'this))
     `(empty [] ())
     `(count [] (count ~plain))
     `(size [] (count ~plain))
     `(meta [] ~metadata)
     `(equiv [other#] (= ~plain other#))
     `(equals [other#] (. ~plain ~'equals other#))
     `(hasheq [] (hash ~plain))
     `(hashCode [] (. ~plain ~'hashCode))
     `(iterator [] (. ~plain ~'iterator))
     `(toString [] (pr-str ~plain))]))

(defn rt/map-methods
  "The methods that a proxy of APersistentMap inherits, which follow from its valAt, assoc, count and seq."
  []
  (let [plain `(into {} (seq ~'this))]
    [`(invoke [key#] (. ~'this ~'valAt key#))
     `(invoke [key# default#] (. ~'this ~'valAt key# default#))
     `(get [key#] (. ~'this ~'valAt key#))
     `(cons [entries#] (reduce-kv assoc ~'this (conj {} entries#)))
     `(size [] (count ~'this))
     `(isEmpty [] (zero? (count ~'this)))
     `(equiv [other#] (= ~plain other#))
     `(hasheq [] (hash ~plain))
     `(toString [] (pr-str ~plain))
     `(equals [other#] (. ~plain ~'equals other#))
     `(containsValue [value#] (. ~plain ~'containsValue value#))
     `(hashCode [] (. ~plain ~'hashCode))
     `(entrySet [] (. ~plain ~'entrySet))
     `(keySet [] (. ~plain ~'keySet))
     `(values [] (. ~plain ~'values))]))

(defn rt/vector-methods
  "The methods that a proxy of APersistentVector inherits, which follow from its count and nth."
  []
  (let [plain `(mapv (fn [i#] (. ~'this ~'nth (int i#))) (range (. ~'this ~'count)))]
    (concat [`(length [] (. ~'this ~'count))
             `(invoke [index#] (. ~'this ~'nth index#))
             `(nth [index# default#] (if (< -1 index# (. ~'this ~'count)) (. ~'this ~'nth index#) default#))]
            (rt/methods-answered-by plain '[[seq 0] [rseq 0] [peek 0] [valAt 1] [valAt 2] [containsKey 1] [entryAt 1]
                                            [assoc 2] [equiv 1] [hasheq 0]]))))

(defn rt/entry-methods
  "The methods that a proxy of AMapEntry inherits, which follow from its key and val."
  []
  (rt/methods-answered-by `[(. ~'this ~'key) (. ~'this ~'val)] '[[count 0] [nth 1] [cons 1] [assocN 2] [pop 0]]))

(defn rt/function-methods
  "The method by which a proxy of AFunction is a comparator, as any function is."
  []
  [`(~'compare [a# b#] (. ^java.util.Comparator (fn [x# y#] (~'this x# y#)) ~'compare a# b#))])

(defn rt/variadic-methods
  "The methods by which a proxy of RestFn passes each call to its doInvoke."
  []
  (let [apply-to (fn [args]
                   `(let [required#       (. ~'this ~'getRequiredArity)
                          [fixed# extra#] (split-at required# ~args)]
                      (if (< (count fixed#) required#)
                        (throw (clojure.lang.ArityException. (count fixed#) (rt/class-name (class ~'this))))
                        (apply (get (proxy-mappings ~'this) "doInvoke") ~'this (conj (vec fixed#) (seq extra#))))))]
    (cons `(applyTo [~'args] ~(apply-to 'args))
          (for [n (range 20) :let [args (vec (repeatedly n gensym))]]
            `(invoke ~args (. ~'this ~'applyTo (seq ~args)))))))

(defn rt/reference-methods
  "The method by which a proxy of ARef calls the watches that its base keeps."
  []
  [`(notifyWatches [old# new#] (doseq [[key# watch#] (. ~'this ~'getWatches)] (watch# key# ~'this old# new#)))])

(defn rt/queue-methods
  "The methods that a proxy of AbstractQueue inherits, which follow from its offer, poll and peek."
  []
  [`(add [x#] (or (. ~'this ~'offer x#) (throw (IllegalStateException. "Queue full"))))
   `(addAll [xs#] (reduce (fn [_# x#] (. ~'this ~'add x#)) false xs#))
   `(remove [] (if-some [x# (. ~'this ~'poll)] x# (throw (java.util.NoSuchElementException.))))
   `(element [] (if-some [x# (. ~'this ~'peek)] x# (throw (java.util.NoSuchElementException.))))
   `(clear [] (while (some? (. ~'this ~'poll))))])

(defn rt/filter-methods
  "The method by which a proxy of FilterOutputStream writes many bytes, one at a time."
  []
  [`(write [bytes# start# n#] (run! (fn [b#] (. ~'this ~'write (int b#))) (take n# (drop start# bytes#))))])

(def ^{:doc "For each abstract collection of java.util, the form of a plain one with the items of its proxy."}
  rt/abstract-collections
  {java.util.AbstractCollection `(java.util.ArrayList. (vec (iterator-seq (. ~'this ~'iterator))))
   java.util.AbstractQueue      `(java.util.ArrayList. (vec (iterator-seq (. ~'this ~'iterator))))
   java.util.AbstractList       `(java.util.ArrayList. (mapv (fn [i#] (. ~'this ~'get (int i#))) (range (. ~'this ~'size))))
   java.util.AbstractSet        `(java.util.LinkedHashSet. (vec (iterator-seq (. ~'this ~'iterator))))
   java.util.AbstractMap        `(java.util.LinkedHashMap. (apply array-map (mapcat (juxt key val) (. ~'this ~'entrySet))))})

(defn rt/arities-that-rust-calls
  "[method count] for each method of the class c that the runtime looks for on a proxy itself, and not on its base."
  [c]
  (filter (fn [[method n]] (seq (rt/signatures c (str "." method) n)))
          '[[size 0] [isEmpty 0] [iterator 0] [toArray 0] [contains 1] [containsAll 1] [get 1] [indexOf 1] [lastIndexOf 1]
            [containsKey 1] [containsValue 1] [getOrDefault 2] [keySet 0] [values 0] [entrySet 0] [toString 0] [hashCode 0]
            [equals 1] [compareTo 1] [get 0] [run 0] [execute 1] [beforeExecute 2] [afterExecute 2] [terminated 0]
            [addWatch 2] [removeWatch 1] [getValidator 0] [setValidator 1] [meta 0] [alterMeta 2] [resetMeta 1]]))

(defn rt/super-call
  "The form that calls the method which the proxy called this inherits."
  [method args]
  `(. ~'this ~(with-meta method {:clj-jit/inherited true}) ~@args))

(defn rt/evicting-methods
  "The methods by which a proxy of LinkedHashMap asks removeEldestEntry about each entry that it gains."
  []
  (cons `(putAll [entries#] (run! (fn [entry#] (. ~'this ~'put (key entry#) (val entry#))) entries#))
        (for [[method n] '[[put 2] [putIfAbsent 2] [computeIfAbsent 2] [compute 2] [merge 3]]
              :let [args (vec (repeatedly n gensym))]]
          `(~method ~args
            (let [before# (. ~'this ~'size)
                  result# ~(rt/super-call method args)
                  eldest# (when (> (. ~'this ~'size) before#) (. (. (. ~'this ~'entrySet) ~'iterator) ~'next))]
              (when (and eldest# (. ~'this ~'removeEldestEntry eldest#))
                (. ~'this ~'remove (key eldest#)))
              result#)))))

(defn rt/finishing-methods
  "The methods by which a proxy of FutureTask calls its done."
  []
  [`(run [] (when-not (. ~'this ~'isDone)
              ~(rt/super-call 'run nil)
              (when (and (. ~'this ~'isDone) (not (. ~'this ~'isCancelled))) (. ~'this ~'done))))
   `(cancel [~'interrupt?] (and ~(rt/super-call 'cancel ['interrupt?]) (do (. ~'this ~'done) true)))])

(defn rt/stateless?
  "Whether a proxy of the class c needs no base."
  [c]
  (or (contains? rt/abstract-collections c)
      (contains? #{Object clojure.lang.AFn clojure.lang.AFunction clojure.lang.RestFn clojure.lang.ASeq
                   clojure.lang.APersistentMap clojure.lang.APersistentVector clojure.lang.AMapEntry
                   java.io.Reader java.io.Writer java.io.InputStream java.io.OutputStream
                   java.nio.file.SimpleFileVisitor java.time.Clock java.util.concurrent.AbstractExecutorService
                   java.util.logging.Formatter org.xml.sax.helpers.DefaultHandler}
                 c)))

(defn rt/derived-methods
  "The methods of the class c that must call those of its proxy."
  [c args defines?]
  (condp #(rt/extends? %2 %1) c
    clojure.lang.ASeq               (rt/seq-methods (first args))
    clojure.lang.APersistentMap     (rt/map-methods)
    clojure.lang.AMapEntry          (concat (rt/entry-methods) (rt/vector-methods))
    clojure.lang.APersistentVector  (rt/vector-methods)
    clojure.lang.RestFn             (concat (rt/variadic-methods) (rt/function-methods))
    clojure.lang.AFunction          (rt/function-methods)
    clojure.lang.ARef               (rt/reference-methods)
    java.io.FilterOutputStream      (when (= java.io.FilterOutputStream c) (rt/filter-methods))
    java.util.AbstractQueue         (when (= java.util.AbstractQueue c) (rt/queue-methods))
    java.util.LinkedHashMap         (when (defines? "removeEldestEntry") (rt/evicting-methods))
    java.util.concurrent.FutureTask (when (defines? "done") (rt/finishing-methods))
    nil))

(defn rt/inherited-methods
  "The methods that a proxy of the class c needs beside those that it defines. Of two alike, the first counts."
  [c args defines?]
  (let [called (rt/arities-that-rust-calls c)
        plain  (if (rt/extends? c clojure.lang.APersistentVector) `(into [] (seq ~'this)) (rt/abstract-collections c))]
    (concat (rt/derived-methods c args defines?)
            (cond
              plain                   (rt/methods-answered-by plain called)
              (not (rt/stateless? c)) (rt/methods-that-call rt/super-call called)))))

(defn rt/unheeded-method
  "The name of a protected method of the class c that a proxy defines, and that nothing here would call; or nil."
  [c defines?]
  (let [heeded   (into '#{"clone" "finalize" "initialValue" "compute" "removeEldestEntry"}
                       ({java.util.concurrent.FutureTask         ["done"]
                         java.util.concurrent.ThreadPoolExecutor ["beforeExecute" "afterExecute" "terminated"]}
                        c))
        declared (for [owner (cons c (supers c)) [^String key flags] (rt/declared-members owner)] [(subs key 1) flags])
        public   (set (for [[method flags] declared :when (bit-test flags 0)] method))]
    (some (fn [[method]] (when (and (defines? method) (not (public method)) (not (heeded method))) method)) declared)))

(defn rt/proxy-base
  "The form that makes the base of the proxy called this, which defines the methods with these names. For a class that
  cannot be extended it throws, so that the rest of a library still loads."
  [c this args defines?]
  (let [construct `(new ~(symbol (rt/class-name c)) ~@args)
        unheeded  (delay (rt/unheeded-method c defines?))]
    (cond
      (rt/stateless? c)
      nil

      @unheeded
      `(rt/absent ~(str "A proxy of " (rt/class-name c) " that defines " @unheeded))

      (and (= ThreadLocal c) (defines? "initialValue"))
      `(ThreadLocal/withInitial (fn [] (. ~this ~'initialValue)))

      (and (= InheritableThreadLocal c) (defines? "initialValue"))
      `(rt/inheritable-local (fn [] (. ~this ~'initialValue)))

      (and (= Thread c) (defines? "run"))
      `(rt/thread-running ~this ~(vec args))

      (#{java.util.concurrent.RecursiveTask java.util.concurrent.RecursiveAction} c)
      `(rt/fork-join-task (fn [] (. ~this ~'compute)))

      (= java.util.concurrent.ThreadPoolExecutor c)
      `(rt/pool-under ~this ~construct)

      (= clojure.lang.ARef c)
      `(atom nil :meta ~(first args))

      (or (not (bit-test (rt/class-flags c) 10)) (rt/available? c "new" (count args)))
      construct

      :else
      `(rt/absent ~(str "A proxy of " (rt/class-name c))))))

(defn rt/thread-running
  "The Thread that the constructor makes of args, but with proxy for its task."
  [proxy args]
  (if-let [thread-name (first (filter string? args))]
    (Thread. ^Runnable proxy ^String thread-name)
    (Thread. ^Runnable proxy)))
