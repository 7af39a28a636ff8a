(ns clj-jit.test-runner
  "Chooses tests, runs them, and shows where and how they fail."
  (:require [clj-jit.editor.reloading :as reloading]
            [clj-jit.editor.sources :as sources]
            [clojure.java.io :as io]
            [clojure.string :as str]
            [clojure.test :as test]
            [clojure.test.junit :as junit]))

;;; Choosing

(defn- chosen-tests
  "The tests that options ask for, by namespace, each in the order of its source."
  [{:keys [namespaces vars include exclude]} homes]
  (let [has?    (fn [v names]
                  (some #(get (merge (meta (:ns (meta v))) (meta v)) (keyword (str/replace % #"^:" ""))) names))
        named?  (fn [v] (or (every? empty? [namespaces vars])
                            (some #{(str (:ns (meta v)))} namespaces)
                            (some #{(str (symbol v))} vars)))
        wanted? #(and (:test (meta %)) (named? %) (or (empty? include) (has? % include)) (not (has? % exclude)))]
    (for [home  (sort-by ns-name homes)
          :when (not (re-find #"^clj-jit\." (str home)))
          :when (not (some-> (sources/namespace-file (ns-name home)) rt/built-in-file?))
          :let  [tests (sort-by (comp :line meta) (filter wanted? (vals (ns-interns home))))]
          :when (seq tests)]
      [home tests])))

(defn- check-names [{:keys [namespaces vars]}]
  (doseq [missing (concat (remove (comp find-ns symbol) namespaces) (remove (comp :test meta resolve symbol) vars))]
    (throw (IllegalArgumentException. (str "No tests were found called " missing)))))

;;; Showing a failure

(defn- differences
  "The places where two values differ: each path, with a vector of what either has there, which may be nothing."
  [path expected actual]
  (let [both?  #(and (% expected) (% actual))
        within (fn [ks expected actual]
                 (mapcat (fn [k]
                           (let [[a b :as found] (map #(vec (vals (select-keys % [k]))) [expected actual])]
                             (if (every? seq found) (differences (conj path k) (a 0) (b 0)) [[(conj path k) a b]])))
                         ks))]
    (cond
      (= expected actual) nil
      (both? map?)        (or (seq (within (distinct (concat (keys expected) (keys actual))) expected actual))
                              [[path [expected] [actual]]])
      (both? set?)        (concat (for [x expected :when (not (contains? actual x))] [path [x] []])
                                  (for [x actual :when (not (contains? expected x))] [path [] [x]]))
      (both? sequential?) (within (range (max (count expected) (count actual))) (vec expected) (vec actual))
      :else               [[path [expected] [actual]]])))

(def ^:private max-differences 20)

(defn- print-differences [{:keys [actual]}]
  (let [[negation call] (when (seq? actual) actual)
        [head a b]      (when (seq? call) call)]
    (when (and (= '[not =] [negation head]) (coll? a) (coll? b))
      (let [[shown more] (split-at max-differences (differences [] a b))]
        (doseq [[path expected actual] shown]
          (apply println "    diff:" (pr-str path) (concat (map #(str "-" (pr-str %)) expected) (map #(str "+" (pr-str %)) actual))))
        (when (seq more) (println "    diff: and" (count more) "more"))))))

(defn- print-place
  "Prints the line of the test that event is from, and marks the assertion there."
  [{:keys [file line actual]}]
  (let [source (:file (meta (first test/*testing-vars*)))
        own?   #(and % source (str/ends-with? source %))
        line   (if (own? file)
                 line
                 (when (instance? Throwable actual) (some (fn [[_ _ file line]] (when (own? file) line)) (rt/trace actual))))]
    (when-let [text (and line (some-> (sources/url source) slurp str/split-lines (nth (dec line) nil)))]
      (let [[_ before form] (or (re-find #"(.*?)(\((?:[\w.-]+/)?(?:is|are)\b.*)" text) (re-find #"(\s*)(.*)" text))
            depths          (reductions + (map #({\( 1 \) -1} % 0) form))
            gutter          (str/replace (str line) #"." " ")]
        (println (str gutter "--> " source ":" line))
        (println line "|" text)
        (println gutter "|" (str (str/replace before #"\S" " ") (.repeat "^" (min (count form) (inc (count (take-while pos? depths)))))))))))

;;; Running

(defn- run-chosen [chosen {:keys [fail-fast? vars include exclude]} also-report]
  (let [usual  test/report
        run-it test/test-var
        failed (atom false)
        go-on? #(not (and fail-fast? @failed))
        report (fn [{:keys [type] :as event}]
                 (usual event)
                 (also-report event)
                 (when (#{:fail :error} type)
                   (reset! failed true)
                   (test/with-test-out (print-differences event) (print-place event))))]
    (binding [test/report report test/test-var #(when (go-on?) (run-it %))
              test/*report-counters* (ref test/*initial-report-counters*)]
      (doseq [[home tests] chosen :while (go-on?)
              :let [hook (when (every? empty? [vars include exclude]) (get (ns-interns home) 'test-ns-hook))]]
        (test/do-report {:type :begin-test-ns :ns home})
        (if hook (hook) (test/test-vars tests))
        (test/do-report {:type :end-test-ns :ns home}))
      (test/successful? (doto (assoc @test/*report-counters* :type :summary) test/do-report)))))

(defn- run-reporting [chosen {:keys [junit] :as options}]
  (if-not junit
    (run-chosen chosen options (fn [_]))
    (with-open [file (io/writer (doto (io/file junit) io/make-parents))]
      (let [usual {#'test/report test/report #'test/*test-out* test/*test-out*}]
        (binding [test/*test-out* file]
          (junit/with-junit-output
            (with-bindings usual
              (run-chosen chosen options #(binding [test/*test-out* file test/*report-counters* nil] (junit/junit-report %))))))))))

(defn run
  "Loads the tests with the function :load, runs those that options choose, and returns whether they passed."
  [{:keys [folders load] :as options}]
  (load)
  (check-names options)
  (if-let [chosen (seq (chosen-tests options (all-ns)))]
    (run-reporting chosen options)
    (throw (IllegalArgumentException. (str "No tests were found in " (str/join ", " folders))))))

(defn watch
  "Does what run does, and then again for the namespaces that each change of a file bears on. Exceptions go to :report."
  [{:keys [report] :as options}]
  (let [stamps  (fn [] (mapv (juxt str #(.lastModified %) #(.length %)) (sources/project-files)))
        attempt (fn [f] (try (f) true (catch Exception e (report e) false)))
        rerun   #(some-> (seq (chosen-tests options (map find-ns (reloading/reload-changed (fn [_]) (fn [_])))))
                         (run-reporting options))]
    (loop [seen (stamps) loaded? (attempt #(do (reloading/assume-loaded) (run options)))]
      (println "\nWatching for changes. Ctrl-C leaves.")
      (let [now (first (drop-while #{seen} (repeatedly #(do (Thread/sleep 200) (stamps)))))]
        (when-not loaded? (reloading/forget))
        (attempt rerun)
        (recur now true)))))
