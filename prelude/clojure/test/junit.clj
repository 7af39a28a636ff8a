(ns clojure.test.junit
  "Reports tests as JUnit's XML. Wrap a run in with-junit-output."
  (:require [clojure.stacktrace :as stacktrace]
            [clojure.string :as string]
            [clojure.test :as test]))

(def ^{:dynamic true :doc "The vars being tested, innermost first."} *var-context*)

(def ^{:dynamic true :doc "How many elements are open."} *depth*)

;;; Writing XML

(defn- escaped [text] (string/escape text {\< "&lt;" \> "&gt;" \& "&amp;" \' "&apos;" \" "&quot;"}))

(defn indent
  "Prints the blanks that start a line at this depth."
  []
  (print (.repeat "    " *depth*)))

(defn start-element
  "Opens an element, with the map attrs as its attributes. If pretty, the tag has a line to itself."
  [tag pretty & [attrs]]
  (when pretty (indent))
  (let [attributes (for [[key value] attrs] (str " " (name key) "=\"" (escaped value) "\""))]
    ((if pretty println print) (str "<" tag (string/join attributes) ">")))
  (set! *depth* (inc *depth*)))

(defn element-content
  "Prints the string content, escaped."
  [content]
  (print (escaped content)))

(defn finish-element
  "Closes an element. If pretty, the tag has a line to itself."
  [tag pretty]
  (set! *depth* (dec *depth*))
  (when pretty (indent))
  ((if pretty println print) (str "</" tag ">")))

;;; JUnit's elements

(defn test-name
  "Returns the name of the test that is the first of vars, after those that it runs within."
  [vars]
  (string/join "." (into () (map (comp :name meta)) vars)))

(defn package-class
  "Returns the parts of name before and after its last dot. The first is nil if there is none."
  [name]
  (subvec (re-matches #"(?s)(?:(.*)\.)?(.*)" name) 1))

(defn suite-attrs
  "Returns the attributes of a suite."
  [package classname]
  (cond-> {:name classname} package (assoc :package package)))

(defn start-suite
  "Opens the element of the namespace called name."
  [name]
  (start-element 'testsuite true (apply suite-attrs (package-class name))))

(defn finish-suite
  "Closes the element of a namespace."
  []
  (finish-element 'testsuite true))

(defn start-case
  "Opens the element of a test."
  [name classname]
  (start-element 'testcase true (array-map :name name :classname classname)))

(defn finish-case
  "Closes the element of a test."
  []
  (finish-element 'testcase true))

(def ^:private ^:dynamic *event* "The failure or error that is being reported." nil)

(defn message-el
  "Prints the element tag for an assertion that did not pass, from its message and two strings."
  [tag message expected-str actual-str]
  (indent)
  (start-element tag false (when message {:message message}))
  (element-content (str (some-> message (str "\n"))
                        "expected: " expected-str "\n  actual: " actual-str
                        "\n      at: " (:file *event*) ":" (:line *event*)))
  (finish-element tag false)
  (newline))

(defn failure-el
  "Prints the element of a failure."
  [message expected actual]
  (apply message-el 'failure message (map pr-str [expected actual])))

(defn error-el
  "Prints the element of an error, with a stack trace if actual is an exception."
  [message expected actual]
  (let [got (if (instance? Throwable actual)
              (with-out-str (stacktrace/print-cause-trace actual test/*stack-trace-depth*))
              (prn actual))]
    (message-el 'error message (pr-str expected) got)))

;;; Events

(defmulti ^:dynamic junit-report
  "Takes the place of clojure.test/report."
  {:arglists '([m])}
  :type)

(defn- report-problem
  [print-element {:keys [type message expected actual] :as event}]
  (test/inc-report-counter type)
  (binding [*event* event]
    (test/with-test-out (print-element message expected actual))))

(defmethod junit-report :default [_])

(defmethod junit-report :pass [_] (test/inc-report-counter :pass))

(defmethod junit-report :fail [event] (report-problem failure-el event))

(defmethod junit-report :error [event] (report-problem error-el event))

(defmethod junit-report :begin-test-ns [{home :ns}] (test/with-test-out (start-suite (str home))))

(defmethod junit-report :end-test-ns [_] (test/with-test-out (finish-suite)))

(defmethod junit-report :begin-test-var [{v :var}]
  (test/with-test-out (start-case (test-name (cons v *var-context*)) (str (:ns (meta v))))))

(defmethod junit-report :end-test-var [_] (test/with-test-out (finish-case)))

(defn- as-document
  [run]
  (let [line #(test/with-test-out (println %))]
    (line "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>")
    (let [result (with-bindings* {#'test/report junit-report #'*var-context* () #'*depth* 1} run)]
      (line "</testsuites>")
      result)))

(defmacro with-junit-output
  "Evaluates body, whose tests report as one document of JUnit's XML."
  [& body]
  `(#'as-document (fn [] ~@body)))
