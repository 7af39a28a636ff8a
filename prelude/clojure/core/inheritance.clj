;; What a proxy has from its superclass: methods that follow from its own, and a base that holds its state.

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

(defn rt/filter-methods
  "The method by which a proxy of FilterOutputStream writes many bytes, one at a time."
  []
  [`(write [bytes# start# n#] (run! (fn [b#] (. ~'this ~'write (int b#))) (take n# (drop start# bytes#))))])

(def ^{:doc "For each abstract collection of java.util, the form of a plain one with the items of its proxy."}
  rt/abstract-collections
  {java.util.AbstractCollection `(java.util.ArrayList. (vec (iterator-seq (. ~'this ~'iterator))))
   java.util.AbstractList       `(java.util.ArrayList. (mapv (fn [i#] (. ~'this ~'get (int i#))) (range (. ~'this ~'size))))
   java.util.AbstractSet        `(java.util.LinkedHashSet. (vec (iterator-seq (. ~'this ~'iterator))))
   java.util.AbstractMap        `(java.util.LinkedHashMap. (apply array-map (mapcat (juxt key val) (. ~'this ~'entrySet))))})

(defn rt/concrete-collection?
  "Whether the class c is a collection of java.util that has instances."
  [c]
  (and (some #(rt/extends? c %) [java.util.Collection java.util.Map])
       (not (bit-test (rt/class-flags c) 10))
       (.startsWith ^String (rt/class-name c) "java.util.")))

(defn rt/reading-methods
  "The methods that read a collection of the class c, each of which is what (answer method args) gives."
  [c answer]
  (for [[method n] '[[size 0] [isEmpty 0] [iterator 0] [toArray 0] [contains 1] [containsAll 1] [get 1] [indexOf 1]
                     [lastIndexOf 1] [containsKey 1] [containsValue 1] [getOrDefault 2] [keySet 0] [values 0] [entrySet 0]
                     [toString 0] [hashCode 0] [equals 1]]
        :when (seq (rt/signatures c (str "." method) n))
        :let [args (vec (repeatedly n gensym))]]
    (list method args (answer method args))))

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

(defn rt/inherited-methods
  "The methods that a proxy of the class c needs beside those that it defines, since its base cannot answer for them."
  [c args defines?]
  (cond
    (= clojure.lang.ASeq c)           (rt/seq-methods (first args))
    (= clojure.lang.APersistentMap c) (rt/map-methods)
    (= java.io.FilterOutputStream c)  (rt/filter-methods)
    (rt/abstract-collections c)       (rt/reading-methods c (fn [method args] `(. ~(rt/abstract-collections c) ~method ~@args)))
    (rt/concrete-collection? c)       (concat (rt/reading-methods c rt/super-call)
                                              (when (defines? "removeEldestEntry") (rt/evicting-methods)))))

(defn rt/stateless?
  "Whether a proxy of the class c needs no base."
  [c]
  (or (contains? rt/abstract-collections c)
      (contains? #{Object clojure.lang.AFn clojure.lang.ASeq clojure.lang.APersistentMap java.io.Reader java.io.Writer
                   java.io.InputStream java.io.OutputStream java.nio.file.SimpleFileVisitor java.time.Clock
                   java.util.concurrent.AbstractExecutorService java.util.logging.Formatter org.xml.sax.helpers.DefaultHandler}
                 c)))

(defn rt/proxy-base
  "The form that makes the base of the proxy called this, which defines the methods with these names. For a class that
  cannot be extended it throws, so that the rest of a library still loads."
  [c this args defines?]
  (cond
    (rt/stateless? c)
    nil

    (and (= ThreadLocal c) (defines? "initialValue"))
    `(ThreadLocal/withInitial (fn [] (. ~this ~'initialValue)))

    (and (= InheritableThreadLocal c) (defines? "childValue"))
    `(rt/absent "A proxy that defines childValue")

    (and (= InheritableThreadLocal c) (defines? "initialValue"))
    `(rt/inheritable-local (fn [] (. ~this ~'initialValue)))

    (and (= Thread c) (defines? "run"))
    `(Thread. ~this ~@args)

    (#{java.util.concurrent.RecursiveTask java.util.concurrent.RecursiveAction} c)
    `(rt/fork-join-task (fn [] (. ~this ~'compute)))

    (or (rt/concrete-collection? c)
        (some #(rt/extends? c %) [ThreadLocal Thread Throwable java.util.TimerTask java.util.logging.Handler
                                  java.io.Reader java.io.Writer java.io.InputStream java.io.OutputStream]))
    `(new ~(symbol (rt/class-name c)) ~@args)

    :else
    `(rt/absent ~(str "A proxy of " (rt/class-name c)))))
