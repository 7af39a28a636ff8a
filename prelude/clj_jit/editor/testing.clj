(ns clj-jit.editor.testing
  "Runs tests for an editor, and gives their results as data."
  (:require [clj-jit.editor.errors :as errors]
            [clj-jit.editor.names :as names]
            [clj-jit.editor.requests :refer [flag? pretty]]
            [clojure.data :as data]
            [clojure.test :as test]))

(def ^:private latest "The assertions of the last run, by namespace and var." (atom {}))

(defn- comparison
  "For a failed (= expected actual...), the values and how they differ."
  [{:keys [type actual]}]
  (let [[negation call] (when (seq? actual) actual)
        [head wanted & found] (when (seq? call) call)]
    (when (and (= [:fail 'not '=] [type negation head]) found)
      {:expected (pretty wanted)
       :actual   (pretty (if (next found) found (first found)))
       :diffs    (when (every? coll? (cons wanted found))
                   (for [value found] [(pretty value) (map pretty (take 2 (data/diff wanted value)))]))})))

(defn- described [{:keys [type message expected actual file line] :as event} [home name] index]
  (merge {:type type :ns home :var name :index index :message (str message) :file file :line line
          :context (when (seq test/*testing-contexts*) (test/testing-contexts-str))}
         (case type
           :pass  nil
           :fail  (merge {:expected (pretty expected) :actual (pretty actual)} (comparison event))
           :error {:expected (pretty expected) :error actual})))

(defn- timing [start]
  (let [ms (quot (- (System/nanoTime) start) 1000000)]
    {:ms ms :humanized (str "Completed in " ms " ms")}))

(defn- run [vars fail-fast?]
  (let [results (atom {})
        times   (atom {})
        failed? (fn [] (some #(not= :pass (:type %)) (mapcat #(apply concat (vals %)) (vals @results))))
        run-one test/test-var
        start   (System/nanoTime)
        by-home (sort-by key (group-by (comp ns-name :ns meta) vars))]
    (doseq [[home vars] by-home :while (not (and fail-fast? (failed?)))]
      (let [began  (System/nanoTime)
            report (fn [event]
                     (when (#{:pass :fail :error} (:type event))
                       (let [place [home (:name (meta (last test/*testing-vars*)) 'fixture)]]
                         (swap! results update-in place #(conj (or % []) (described event place (count %)))))))]
        (binding [test/report report test/test-var #(when-not (and fail-fast? (failed?)) (run-one %)) *ns* (the-ns home)]
          (try (test/test-vars vars)
               (catch Throwable e (report {:type :error :message "Uncaught exception in a fixture" :actual e}))))
        (swap! times assoc home (timing began))))
    (reset! latest @results)
    (let [counts (frequencies (map :type (mapcat #(apply concat (vals %)) (vals @results))))]
      {:results         @results
       :summary         (merge {:ns (count @times) :var (reduce + (map count (vals @results))) :test (reduce + (vals counts))
                                :pass 0 :fail 0 :error 0}
                               counts)
       :testing-ns      (ffirst by-home)
       :elapsed-time    (timing start)
       :ns-elapsed-time @times})))

(defn- run-query [{:keys [fail-fast include exclude]} query]
  (run (names/query-vars (merge {:include-meta-key include :exclude-meta-key exclude} query {:test? true :private? true}))
       (flag? fail-fast)))

(defn- run-namespace [{:keys [ns tests] :as request}]
  (if (or (find-ns (symbol ns)) (try (require (symbol ns)) true (catch java.io.FileNotFoundException _ false)))
    (run-query request {:ns-query {:exactly [ns]} :exactly (map #(str ns "/" %) tests)})
    {:status [:namespace-not-found]}))

(defn- rerun [request]
  (run (for [[home vars] @latest [name assertions] vars
             :when (some #(not= :pass (:type %)) assertions)
             :let  [v (some-> (find-ns home) (ns-resolve name))]
             :when v]
         v)
       (flag? (:fail-fast request))))

(def operations
  "The operations, by name."
  {"retest"          rerun
   "test"            run-namespace
   "test-all"        #(run-query % {:ns-query {:project? (:load? %) :load-project-ns? (:load? %)}})
   "test-stacktrace" (fn [{:keys [ns var index] :as request}]
                       (errors/send-causes request (get-in @latest [(symbol ns) (symbol var) index :error])))
   "test-var-query"  #(run-query % (:var-query %))})
