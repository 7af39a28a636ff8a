(ns clj-jit.inspect
  "Tools for looking into a program: its compiled code, its time, and its locals while it runs.")

;;; Profiling

(defn- print-shares [heading total counts]
  (println heading)
  (doseq [[label n] (take 10 (sort-by (juxt (comp - val) key) counts))]
    (println (format "%7.1f%%  %s" (/ (* 100.0 n) total) label))))

(defn profile*
  "Does what profile does, for a function of no arguments."
  [f {:keys [svg]}]
  (let [outer           (count (.getStackTrace (Throwable.)))
        [value samples] (rt/sampled f (some-> svg str))
        total           (reduce + (map first samples))
        counted         (fn [labels]
                          (apply merge-with + {} (for [[n frames] samples label (distinct (labels frames))] {label n})))
        own?            (fn [[_ file]] (not (rt/built-in-file? file)))]
    (println total "samples")
    (when (pos? total)
      (print-shares "In the function itself:" total (counted #(map first (take 1 %))))
      (print-shares "With what it calls:" total (counted #(map first (filter own? (drop-last outer %)))))
      (print-shares "At your own lines:" total
                    (counted #(for [[function file line] (take 1 (filter own? %))] (str file ":" line "  " function)))))
    value))

(defmacro profile
  "Evaluates expr, prints the functions and lines where this thread spent its time, and yields the value. With the
  option :svg and a file's name, it draws a flame graph there too."
  [expr & {:as options}]
  `(profile* (fn [] ~expr) ~options))

;;; Timing

(defn- batch-nanos [f ^long calls]
  (let [start (System/nanoTime)]
    (dotimes [_ calls] (f))
    (- (System/nanoTime) start)))

(defn- duration [nanos]
  (let [[unit size] (or (first (filter #(>= nanos (second %)) [["s" 1e9] ["ms" 1e6] ["µs" 1e3]])) ["ns" 1.0])]
    (format "%.3g %s" (/ nanos size) unit)))

(defn bench*
  "Does what bench does, for a function of no arguments."
  [f]
  (let [calls   (loop [calls 1] (if (< (batch-nanos f calls) 2e7) (recur (* 2 calls)) calls))
        rounds  (fn [nanos least] (loop [times []]
                                    (if (and (>= (count times) least) (> (reduce + times) nanos))
                                      times
                                      (recur (conj times (batch-nanos f calls))))))
        _       (rounds 5e8 1)
        before  (rt/allocated-bytes)
        times   (mapv #(/ (double %) calls) (sort (rounds 1e9 5)))
        bytes   (quot (- (rt/allocated-bytes) before) (* calls (count times)))
        at      #(nth times (long (* % (dec (count times)))))]
    (println (str (duration (at 0.5)) " a call (" (duration (at 0.1)) " to " (duration (at 0.9)) "), " bytes " bytes allocated"))
    {:nanos (at 0.5) :fastest (first times) :slowest (peek times) :bytes bytes :calls (* calls (count times))}))

(defmacro bench
  "Warms expr up, evaluates it for about a second, and prints the median time, the range of the middle four fifths, and
  the bytes allocated each time. Yields a map of the figures."
  [expr]
  `(bench* (fn [] ~expr)))

;;; Stopping

(defn locals-form
  "Returns the form of a map from the names of the locals in env, a macro's &env, to their values."
  [env]
  (into {} (for [local (keys env) :when (not (re-find #"__\d" (name local)))]
             (let [plain (with-meta local nil)] [`'~plain plain]))))

(defn eval-with
  "Evaluates form where the keys of the map locals name its values."
  [locals form]
  ((eval `(fn [{:syms ~(vec (keys locals))}] ~form)) locals))

(defn break*
  "Does what break does, given a map of the locals and the namespace of the code."
  [locals home]
  (binding [*ns* home *print-length* (or *print-length* 50)]
    (let [callers (drop-while #(= "inspect.clj" (.getFileName %)) (.getStackTrace (Throwable.)))
          show    (fn []
                    (doseq [caller (take 8 callers)]
                      (println "  at" (clojure.lang.Compiler/demunge (.getClassName caller))
                               (str "(" (.getFileName caller) ":" (.getLineNumber caller) ")")))
                    (doseq [[local value] (sort-by key locals)] (println " " local "=" (pr-str value))))]
      (println "Stopped. :continue goes on, :quit gives up, and :where shows this again.")
      (show)
      (loop []
        (print "break=> ")
        (flush)
        (let [form (try (read {:eof :continue} *in*) (catch Exception e (ex-message e)))]
          (case form
            :continue nil
            :quit     (throw (ex-info "Stopped at a break" {}))
            :where    (do (show) (recur))
            (do (try (prn (eval-with locals form))
                     (catch Exception e (println (ex-message (last (take-while some? (iterate ex-cause e)))))))
                (recur))))))))

(defmacro break
  "Stops here, shows the callers and the locals, and evaluates forms from *in* with those locals until :continue. Yields nil."
  []
  `(break* ~(locals-form &env) (or (find-ns '~(ns-name *ns*)) *ns*)))
