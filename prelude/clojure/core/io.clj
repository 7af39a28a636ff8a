;; Redirecting, timing and closing.

(defn printf
  "Prints what format gives for fmt and args."
  [fmt & args]
  (print (apply format fmt args)))

(defmacro with-out-str
  "Evaluates body and yields, as a string, what it printed to *out*."
  [& body]
  `(let [writer# (rt/string-writer)]
     (binding [*out* writer#] ~@body)
     (str writer#)))

(defmacro with-in-str
  "Evaluates body with *in* reading from the string s."
  [s & body]
  `(binding [*in* (rt/string-reader ~s)] ~@body))

(defmacro with-open
  "Like let with plain names, but calls the close method of each value, last first, however body ends."
  [bindings & body]
  (rt/check-bindings &form bindings)
  (reduce (fn [body [name resource]]
            (when-not (symbol? name)
              (throw (IllegalArgumentException. "with-open only allows Symbols in bindings")))
            `(let [~name ~resource]
               (try ~body (finally (. ~name ~'close)))))
          `(do ~@body)
          (reverse (partition 2 bindings))))

(defn rt/report-time
  "Prints the time since start, a reading of System/nanoTime."
  [start]
  (prn (str "Elapsed time: " (/ (double (- (System/nanoTime) start)) 1e6) " msecs")))

(defmacro time
  "Evaluates expr, prints how long that took, and yields its value."
  [expr]
  `(let [start# (System/nanoTime) value# ~expr]
     (rt/report-time start#)
     value#))
