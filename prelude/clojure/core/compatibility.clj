;; Private and undocumented vars of clojure.core that libraries are known to reach for.

(defn- binding-conveyor-fn
  "Returns a function that calls f with the bindings that are in effect now."
  [f]
  (bound-fn* f))

(defn- preserving-reduced
  "Returns a reducing function like rf, whose reduced results survive an inner reduce."
  [rf]
  (fn [acc x]
    (let [result (rf acc x)]
      (cond-> result (reduced? result) reduced))))

(defn- pr-on
  "Prints x to the writer w as pr would."
  [x w]
  ((if *print-dup* print-dup print-method) x w)
  nil)

(defn- print-sequential
  "Writes items to w by (print-one item w), with separator between them and within begin and end."
  [begin print-one separator end items w]
  (binding [*print-level* (when-not *print-dup* (some-> *print-level* dec))]
    (if (some-> *print-level* neg?)
      (rt/write w "#")
      (let [[shown more] (if (and *print-length* (not *print-dup*)) (split-at *print-length* items) [items])
            steps        (concat (for [item shown] #(print-one item w)) (when (seq more) [#(rt/write w "...")]))]
        (rt/write w begin)
        (run! #(%) (interpose #(rt/write w separator) steps))
        (rt/write w end)))))

(defn -reset-methods
  "Makes the functions of protocol look for their implementations again."
  [protocol]
  (rt/forget-implementations))

(defmacro gen-class
  "Does nothing, as on the JVM when no class files are being written."
  [& options])

(def ^{:dynamic true :doc "Accepted for compatibility. There is one class loader."}
  *use-context-classloader*
  true)
