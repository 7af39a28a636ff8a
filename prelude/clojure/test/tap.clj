(ns clojure.test.tap
  "Reports tests in the Test Anything Protocol. Wrap a run in with-tap-output."
  (:require [clojure.stacktrace :as stacktrace]
            [clojure.string :as string]
            [clojure.test :as test]))

(defn print-tap-plan
  "Prints the line that says that there are n assertions."
  [n]
  (println (str "1.." n)))

(defn print-tap-diagnostic
  "Prints each line of the string data as a comment."
  [data]
  (run! #(println (str "# " %)) (string/split data #"\n")))

(defn print-tap-pass
  "Prints the line of an assertion that passed."
  [msg]
  (println "ok" msg))

(defn print-tap-fail
  "Prints the line of an assertion that failed."
  [msg]
  (println "not ok" msg))

(defn print-diagnostics
  "Prints, as comments, the context and the message of the event data, what it expected and what it got."
  [{:keys [type message expected actual] :as data}]
  (let [got (if (and (not= :pass type) (instance? Throwable actual))
              (with-out-str (stacktrace/print-cause-trace actual test/*stack-trace-depth*))
              (pr-str actual))]
    (doseq [text [(when (seq test/*testing-contexts*) (test/testing-contexts-str))
                  message
                  (str "expected:" (pr-str expected))
                  (str "  actual:" got)]
            :when text]
      (print-tap-diagnostic text))))

(defmulti ^:dynamic tap-report
  "Takes the place of clojure.test/report."
  {:arglists '([data])}
  :type)

(defn- report-assertion
  [print-verdict event]
  (test/inc-report-counter (:type event))
  (test/with-test-out
    (print-verdict (test/testing-vars-str event))
    (print-diagnostics event)))

(defmethod tap-report :pass [event] (report-assertion print-tap-pass event))

(defmethod tap-report :fail [event] (report-assertion print-tap-fail event))

(defmethod tap-report :error [event] (report-assertion print-tap-fail event))

(defmethod tap-report :summary [event]
  (test/with-test-out (print-tap-plan (transduce (map event) + [:pass :fail :error]))))

(defmethod tap-report :default [event]
  (test/with-test-out (print-tap-diagnostic (pr-str event))))

(defmacro with-tap-output
  "Evaluates body, whose tests report in the Test Anything Protocol."
  [& body]
  `(with-bindings {#'test/report tap-report} ~@body))
