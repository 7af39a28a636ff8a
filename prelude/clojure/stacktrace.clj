(ns clojure.stacktrace
  "Printing exceptions with their stack traces.")

(defn root-cause
  "Returns the last exception in the chain of causes that starts at tr."
  [tr]
  (if-let [cause (ex-cause tr)] (recur cause) tr))

(defn- print-frame
  [[class-name method file line]]
  (let [[_ home function] (re-matches #"([A-Za-z0-9_.-]+)\$(\w+)__\d+" (str class-name))]
    (if (and home (= 'invoke method))
      (printf "%s/%s" home function)
      (printf "%s.%s" class-name method))
    (printf " (%s:%d)" (or file "") line)))

(defn print-trace-element
  "Prints the stack trace element e."
  [e]
  (print-frame (StackTraceElement->vec e)))

(defn print-throwable
  "Prints the class and message of tr, and its ex-data on a line of its own."
  [tr]
  (printf "%s: %s" (rt/class-name (class tr)) (ex-message tr))
  (when-let [data (ex-data tr)]
    (newline)
    (pr data)))

(defn print-stack-trace
  "Prints tr and its stack trace, or the first n elements of that, but not its causes."
  ([tr] (print-stack-trace tr nil))
  ([tr n]
   (let [[top & below] (rt/trace tr)]
     (print-throwable tr)
     (newline)
     (print " at ")
     (if top (print-frame top) (print "[empty stack trace]"))
     (newline)
     (doseq [element (if n (take (dec n) below) below)]
       (print "    ")
       (print-frame element)
       (newline)))))

(defn print-cause-trace
  "Like print-stack-trace, and goes on to each of the causes."
  ([tr] (print-cause-trace tr nil))
  ([tr n]
   (print-stack-trace tr n)
   (when-let [cause (ex-cause tr)]
     (print "Caused by: ")
     (recur cause n))))

(defn e
  "Prints a short trace of the root cause of the REPL's last exception."
  []
  (print-stack-trace (root-cause *e) 8))
