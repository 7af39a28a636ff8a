(ns clojure.test
  "Unit tests. Write assertions with is and are, group them with deftest and testing, and run them
  with run-tests. Extend assert-expr to add kinds of assertion, and report to change the output."
  (:require [clojure.stacktrace :as stacktrace]
            [clojure.string :as string]
            [clojure.template :as template]))

(def ^:dynamic *load-tests* "When false, the macros that define tests define nothing." true)

(def ^:dynamic *stack-trace-depth* "How many elements of a stack trace to report, or nil for all." nil)

(def ^:dynamic *report-counters* "During a run, a ref of the counts so far." nil)

(def ^:dynamic *initial-report-counters* "The counts that a run starts from." {:test 0 :pass 0 :fail 0 :error 0})

(def ^:dynamic *testing-vars* "The vars being tested, innermost first." ())

(def ^:dynamic *testing-contexts* "The strings of the enclosing testing forms, innermost first." ())

(def ^:dynamic *test-out* "The writer that reports go to." *out*)

;;; Reporting

(defmacro with-test-out
  "Evaluates body with *out* bound to *test-out*."
  [& body]
  `(binding [*out* *test-out*] ~@body))

(defn file-position
  "Returns [file line] of the call that is n deep in the stack, where 0 is this function."
  {:deprecated "1.2"}
  [n]
  (subvec (nth (rt/trace) n) 2))

(defn testing-vars-str
  "Returns the names of the vars being tested, and the file and line in the report m."
  [m]
  (str (reverse (map (comp :name meta) *testing-vars*)) " (" (:file m) ":" (:line m) ")"))

(defn testing-contexts-str
  "Returns the strings of the enclosing testing forms, outermost first."
  []
  (string/join " " (reverse *testing-contexts*)))

(defn inc-report-counter
  "Adds one to the count called name, if a run is under way."
  [name]
  (when *report-counters*
    (dosync (commute *report-counters* update name (fnil inc 0)))))

(defmulti ^:dynamic report
  "Presents one event of a run: a map, by its :type."
  {:arglists '([m])}
  :type)

(defn- position-in
  "The :file and :line of the first call in trace."
  [trace]
  (let [[_ _ file line] (first trace)]
    {:file file :line line}))

(defn- callers
  "The calls under way, from the first that is outside this namespace."
  []
  (drop-while #(string/starts-with? (name (first %)) "clojure.test$") (rt/trace)))

(defn do-report
  "Passes m to report, with a :file and :line added if it is a failure or an error."
  [{:keys [type actual] :as m}]
  (report (cond
            (and (= :error type) (instance? Throwable actual)) (merge (position-in (rt/trace actual)) m)
            (#{:fail :error} type)                             (merge (position-in (callers)) m)
            :else                                              m)))

(defn- report-problem
  "Prints a failure or an error, all but its actual value."
  [heading m]
  (inc-report-counter (:type m))
  (println (str "\n" heading " in") (testing-vars-str m))
  (when (seq *testing-contexts*) (println (testing-contexts-str)))
  (some-> (:message m) println)
  (println "expected:" (pr-str (:expected m)))
  (print "  actual: "))

(defmethod report :default [m] (with-test-out (prn m)))

(defmethod report :pass [_] (inc-report-counter :pass))

(defmethod report :fail [m]
  (with-test-out
    (report-problem "FAIL" m)
    (prn (:actual m))))

(defmethod report :error [{:keys [actual] :as m}]
  (with-test-out
    (report-problem "ERROR" m)
    (if (instance? Throwable actual)
      (stacktrace/print-cause-trace actual *stack-trace-depth*)
      (prn actual))))

(defmethod report :summary [{:keys [test pass fail error]}]
  (with-test-out
    (println "\nRan" test "tests containing" (+ pass fail error) "assertions.")
    (println fail "failures," error "errors.")))

(defmethod report :begin-test-ns [m] (with-test-out (println "\nTesting" (ns-name (:ns m)))))

(doseq [silent [:end-test-ns :begin-test-var :end-test-var]]
  (defmethod report silent [_]))

;;; Assertions

(defn get-possibly-unbound-var
  "Returns the value of the var v."
  [v]
  (var-get v))

(defn function?
  "Returns true if x is a function, or a symbol that resolves to one that is not a macro."
  [x]
  (if (symbol? x)
    (when-let [v (resolve x)]
      (and (var? v) (fn? (var-get v)) (not (:macro (meta v)))))
    (fn? x)))

(defn- verdict
  "The form that reports the assertion form as passed or failed, by the form passed?."
  [passed? msg form actual]
  `(do-report {:type (if ~passed? :pass :fail) :message ~msg :expected '~form :actual ~actual}))

(defn assert-predicate
  "Returns the code that checks form, a function call, and reports the values of its arguments."
  [msg form]
  (let [[f & args] form
        [values result] [(gensym "values") (gensym "result")]
        call `(cons '~f ~values)]
    `(let [~values (list ~@args)
           ~result (apply ~f ~values)]
       ~(verdict result msg form `(if ~result ~call (list '~'not ~call)))
       ~result)))

(defn assert-any
  "Returns the code that checks any form, and reports its value."
  [msg form]
  (let [value (gensym "value")]
    `(let [~value ~form]
       ~(verdict value msg form value)
       ~value)))

(defmulti assert-expr
  "Returns the code that checks and reports form for is, by the first item of form."
  {:arglists '([msg form])}
  (fn [_ form]
    (cond (nil? form) :always-fail (seq? form) (first form) :else :default)))

(defmethod assert-expr :always-fail [msg _]
  `(do-report {:type :fail :message ~msg}))

(defmethod assert-expr :default [msg form]
  (if (and (sequential? form) (function? (first form)))
    (assert-predicate msg form)
    (assert-any msg form)))

(defmethod assert-expr 'instance? [msg [_ c x :as form]]
  (let [[object result] [(gensym "object") (gensym "result")]]
    `(let [class# ~c ~object ~x ~result (instance? class# ~object)]
       ~(verdict result msg form `(class ~object))
       ~result)))

(defn- assert-throws
  "The code that checks that body throws a c, for which the form (accept exception) holds."
  [msg form c body accept]
  (let [exception (gensym "exception")]
    `(try
       ~@body
       ~(verdict false msg form nil)
       (catch ~c ~exception
         ~(verdict (accept exception) msg form exception)
         ~exception))))

(defmethod assert-expr 'thrown? [msg [_ c & body :as form]]
  (assert-throws msg form c body (constantly true)))

(defmethod assert-expr 'thrown-with-msg? [msg [_ c re & body :as form]]
  (assert-throws msg form c body (fn [exception] `(re-find ~re (ex-message ~exception)))))

(defmacro try-expr
  "Checks form as is does, and reports any exception as an error."
  [msg form]
  `(try
     ~(assert-expr msg form)
     (catch Throwable failure#
       (do-report {:type :error :message ~msg :expected '~form :actual failure#}))))

(defmacro is
  "Reports whether form is truthy, with msg if there is one, and yields its value.
  (is (thrown? class body)) and (is (thrown-with-msg? class regex body)) expect an exception, and yield it."
  ([form] `(is ~form nil))
  ([form msg] `(try-expr ~msg ~form)))

(defmacro are
  "Asserts expr for each group of args, put in for the symbols in argv."
  [argv expr & args]
  (when-not (if (empty? argv) (empty? args) (and args (zero? (mod (count args) (count argv)))))
    (throw (IllegalArgumentException. "The number of args doesn't match are's argv.")))
  (when args
    `(template/do-template ~argv (is ~expr) ~@args)))

(defmacro testing
  "Evaluates body with string added to the context that its failures report."
  [string & body]
  `(binding [*testing-contexts* (conj *testing-contexts* ~string)] ~@body))

;;; Defining tests

(defn- test-function
  "The form of the function that a var has as its :test, or nil while tests are not being loaded."
  [body]
  (when *load-tests* (list* `fn [] body)))

(defmacro with-test
  "Evaluates definition, which yields a var, and makes body that var's test."
  [definition & body]
  (if-let [run (test-function body)]
    `(let [v# ~definition]
       (alter-meta! v# merge {:test ~run})
       v#)
    definition))

(defmacro set-test
  "Makes body the test of the existing var called name."
  [name & body]
  (when-let [run (test-function body)]
    `(alter-meta! #'~name merge {:test ~run})))

(defmacro deftest
  "Defines name as a test with body, and as a function of no arguments that runs it."
  [name & body]
  (when-let [run (test-function body)]
    (list 'def (with-meta name (merge (meta name) {:test run})) (list `fn [] (list `test-var (list 'var name))))))

(defmacro deftest-
  "Like deftest, but the var is private."
  [name & body]
  `(deftest ~(vary-meta name assoc :private true) ~@body))

(defmulti use-fixtures
  "Wraps :each test of the current namespace, or all of them :once, in fixtures: functions that take
  a function that runs what they wrap."
  {:arglists '([fixture-type & fixtures])}
  (fn [fixture-type & _] fixture-type))

(defmethod use-fixtures :each [_ & fixtures] (alter-meta! *ns* assoc ::each-fixtures fixtures))

(defmethod use-fixtures :once [_ & fixtures] (alter-meta! *ns* assoc ::once-fixtures fixtures))

(defn compose-fixtures
  "Returns a fixture that is f1 around f2."
  [f1 f2]
  (fn [run] (f1 #(f2 run))))

(defn join-fixtures
  "Returns a fixture that is all of fixtures, the first outermost."
  [fixtures]
  (reduce compose-fixtures (fn [run] (run)) fixtures))

;;; Running tests

(defn ^:dynamic test-var
  "Runs the test of the var v, if it has one, without fixtures."
  [v]
  (when-let [run (:test (meta v))]
    (binding [*testing-vars* (conj *testing-vars* v)]
      (do-report {:type :begin-test-var :var v})
      (inc-report-counter :test)
      (try
        (run)
        (catch Throwable failure
          (do-report {:type :error :message "Uncaught exception, not in assertion." :expected nil :actual failure})))
      (do-report {:type :end-test-var :var v}))))

(defn test-vars
  "Runs the tests of vars, with the fixtures of their namespaces."
  [vars]
  (doseq [[home its-vars] (group-by (comp :ns meta) vars)
          :let [[once each] (map #(join-fixtures (% (meta home))) [::once-fixtures ::each-fixtures])]]
    (once (fn []
            (doseq [v its-vars :when (:test (meta v))]
              (each #(test-var v)))))))

(defn test-all-vars
  "Runs the tests of all the vars in the namespace ns, with its fixtures."
  [ns]
  (test-vars (vals (ns-interns ns))))

(defn- counting-in
  "Calls run as the tests of the namespace home, and returns the counts."
  [home run]
  (binding [*report-counters* (ref *initial-report-counters*)]
    (do-report {:type :begin-test-ns :ns home})
    (run)
    (do-report {:type :end-test-ns :ns home})
    (deref *report-counters*)))

(defn test-ns
  "Runs the tests of the namespace ns, or its function test-ns-hook if it has one. Returns the counts."
  [ns]
  (let [home (the-ns ns)]
    (counting-in home (or (find-var (symbol (str home) "test-ns-hook")) #(test-all-vars home)))))

(defn- summarise
  [counts]
  (doto (assoc counts :type :summary) do-report))

(defn run-tests
  "Runs the tests of the namespaces, by default the current one, and reports and returns a summary."
  ([] (run-tests *ns*))
  ([& namespaces] (summarise (apply merge-with + (map test-ns namespaces)))))

(defn run-all-tests
  "Like run-tests for all the namespaces, or those whose names match re."
  ([] (apply run-tests (all-ns)))
  ([re] (apply run-tests (filter #(re-matches re (str %)) (all-ns)))))

(defn run-test-var
  "Runs the test of the var v, with fixtures, and reports and returns a summary."
  [v]
  (summarise (counting-in (:ns (meta v)) #(test-vars [v]))))

(defmacro run-test
  "Like run-test-var, for the test called test-symbol."
  [test-symbol]
  (let [v        (resolve test-symbol)
        complain (fn [& words] (binding [*out* *err*] (apply println words)))]
    (cond
      (nil? v)               (complain "Unable to resolve" test-symbol "to a test function.")
      (not (:test (meta v))) (complain test-symbol "is not a test.")
      :else                  `(run-test-var (var ~test-symbol)))))

(defn successful?
  "Returns true if summary has no failures and no errors."
  [summary]
  (and (zero? (:fail summary 0)) (zero? (:error summary 0))))
