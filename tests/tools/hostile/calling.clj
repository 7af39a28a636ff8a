(ns hostile.calling
  "The process that makes the calls. It prints each subject's name before calling it. At a fault it
  says what happened on standard error, and exits with 1."
  (:require [generator.random :refer [below chance? pick several with-seed]]
            [hostile.samples :as samples]
            [hostile.subjects :as subjects]))

(def ^:private patience-ms 30000)

(def ^:private current
  "A function that gives the form being run."
  (volatile! nil))

(def ^:private calls-made (volatile! 0))

(defn- fail [call problem]
  (.println System/err (str (binding [*print-length* nil *print-level* nil *print-meta* true] (pr-str (call))) " " problem))
  (System/exit 1))

(defn- watch
  "Interrupts a call that waits, as it has every right to, and gives up on one that never ends."
  [caller]
  (loop [seen nil, since 0]
    (Thread/sleep 1)
    (let [call @current, now (System/currentTimeMillis)]
      (cond
        (not (and call (identical? call seen))) (recur call now)
        (> (- now since) patience-ms) (fail call "does not end")
        :else (do (.interrupt caller) (recur seen since))))))

(def ^:private maker (memoize #(eval (list 'fn [] %))))

(defn- attempt
  "Calls `f` on fresh `arguments` and prints its result. Gives what it threw, if anything."
  [{:keys [form trace?]} f arguments]
  (let [values (mapv #((maker %)) arguments)
        call #(form arguments)]
    (when trace? (.println System/err (pr-str (call))))
    (vswap! calls-made inc)
    (vreset! current call)
    (let [thrown (try (pr-str (apply f values)) nil (catch Throwable thrown thrown))]
      (vreset! current nil)
      (Thread/interrupted)
      (when-let [panic (some #(when (instance? InternalError %) %) (take 20 (iterate ex-cause thrown)))]
        (fail call (ex-message panic)))
      thrown)))

(defn- compiled
  "The call as a program would write it, which the compiler may inline. Nil if it refuses it."
  [{:keys [form]} total]
  (let [parameters (mapv #(symbol (str "p" %)) (range total))]
    (try (eval `(fn [[~@parameters]] ~(form parameters)))
         (catch Exception _ nil))))

(defn- wrong-count? [thrown]
  (or (instance? clojure.lang.ArityException thrown)
      (some->> thrown ex-message (re-find #"^No matching (method \S+ found taking|field found)"))))

(defn- sweep
  "Makes every call that `choices` allows for each place, or else `calls` random ones. Those stay
  close to the last call that was accepted, since few long lists get past the checks of their types."
  [call choices calls]
  (if (<= (reduce *' (map count choices)) calls)
    (run! call (reduce (fn [lists choice] (for [start lists, item choice] (conj start item))) [[]] choices))
    (let [draw #(pick (if (and (chance? 40) (some #{0} (take 1 %))) samples/numbers %))]
      (loop [left calls, accepted nil]
        (when (pos? left)
          (let [place (below (count choices))
                arguments (if (and accepted (chance? 70))
                            (assoc accepted place (draw (choices place)))
                            (mapv draw choices))]
            (recur (dec left) (if (call arguments) accepted arguments))))))))

(def ^:private instances
  (memoize (fn [class] (filterv #(instance? class ((maker %))) (into samples/values samples/host-objects)))))

(defn- check [{:keys [samples target] :as subject} calls]
  (let [targets (some-> target instances)
        ;; Compiling costs as much as a hundred calls.
        calls (if (= samples samples/code) (inc (quot calls 20)) calls)]
    (if (and target (empty? targets))
      (println "No sample is a" (.getName target))
      (doseq [total [0 1 2 3 4 5 6 7 21]
              :let [f (compiled subject total)
                    choices (cond-> (vec (repeat total samples)) (and target (pos? total)) (assoc 0 targets))
                    call #(attempt subject (fn [& values] (f values)) %)]
              :when (and f (not-every? #(wrong-count? (call (mapv % choices))) [first peek]))]
        (sweep call choices (if (< total 4) calls (inc (quot calls (* total total)))))))))

(defn -main [group start calls seed & [trace?]]
  (let [caller (Thread/currentThread)]
    (.start (Thread. #(watch caller))))
  (doseq [subject (drop (parse-long start) (subjects/in-group group))]
    (println "Calling" (:name subject))
    (flush)
    (binding [*print-length* 4, *print-level* 4, *ns* (create-ns (gensym))
              *err* (java.io.StringWriter.)]
      (refer-clojure)
      (let [said (with-out-str (with-seed (parse-long seed) (check (assoc subject :trace? trace?) (parse-long calls))))]
        (some->> said (re-find #"^No sample.*") println))))
  (println "Made" @calls-made)
  (System/exit 0))
