(ns clojure.main
  "A REPL that programs can embed, and the wording of its errors."
  (:refer-clojure :exclude [with-bindings])
  (:require [clojure.repl :as repl]
            [clojure.string :as string]))

(def ^{:arglists '([fn-name])} demunge "Returns the Clojure spelling of a function's class name." repl/demunge)

(def ^{:arglists '([t])} root-cause "Returns the last exception in the chain of causes of t." repl/root-cause)

(def ^{:arglists '([el])} stack-element-str "Returns the stack trace element el as text." repl/stack-element-str)

(def repl-requires
  "The libspecs that a REPL requires when it starts."
  '[[clojure.repl :refer (source apropos dir pst doc find-doc)]
    [clojure.pprint :refer (pp pprint)]])

(defmacro with-bindings
  "Evaluates body with its own bindings of the vars that code at a REPL may set!."
  [& body]
  (let [inherited `[*ns* *warn-on-reflection* *math-context* *print-meta* *print-length* *print-level*
                    *data-readers* *default-data-reader-fn* *command-line-args* *unchecked-math* *assert*]]
    `(binding [~@(interleave inherited inherited) *print-namespace-maps* true *1 nil *2 nil *3 nil *e nil]
       ~@body)))

(defmacro with-read-known
  "Evaluates body with *read-eval* true if it is :unknown."
  [& body]
  `(binding [*read-eval* (or (= :unknown *read-eval*) *read-eval*)] ~@body))

(defn ex-triage
  "Returns the phase, place, class and cause of an error, under :clojure.error keys, from what
  Throwable->map gives for it."
  [{:keys [via trace phase] :or {phase :execution}}]
  (let [{:keys [type message]} (last via)
        located                (:data (first via))
        [function _ file line] (first (remove #(re-find #"^clojure\.|^clj_jit\." (str (first %))) trace))
        known                  (fn [m] (into {} (filter (comp some? val)) m))]
    (merge (known #:clojure.error{:class type :cause message :phase phase})
           (if (#{:execution :read-eval-result :print-eval-result} phase)
             (known #:clojure.error{:symbol (some-> function str demunge symbol) :source file :line line})
             (let [path (:clojure.error/source located)]
               (known (assoc located
                             :clojure.error/source (some-> path (string/split #"/") peek)
                             :clojure.error/path path)))))))

(defn ex-str
  "Returns the two lines that report an error, from what ex-triage gives for it."
  [{:clojure.error/keys [phase source path line column symbol class cause]}]
  (let [file    (or path source)
        place   (str "(" (if (or (nil? file) (string/starts-with? file "NO_SOURCE")) "REPL" file)
                     ":" (or line 1) (some->> column (str ":")) ")")
        simple  (some-> class name (string/split #"\.") peek)
        kind    (when-not (contains? #{nil "Exception" "RuntimeException"} simple) (str " (" simple ")"))
        subject (some-> symbol (str " "))]
    (str (case phase
           :read-source          (str "Syntax error reading source at " place)
           :macro-syntax-check   (str "Syntax error macroexpanding " subject "at " place)
           :macroexpansion       (str "Unexpected error" kind " macroexpanding " subject "at " place)
           :compile-syntax-check (str "Syntax error" kind " compiling " subject "at " place)
           :compilation          (str "Unexpected error" kind " compiling " subject "at " place)
           :read-eval-result     (str "Error reading eval result" kind " at " subject place)
           :print-eval-result    (str "Error printing return value" kind " at " subject place)
           (str "Execution error" kind " at " subject place))
         ".\n" (print-str (if (nil? cause) "null" cause)) "\n")))

(defn err->msg
  "Returns the two lines that report the exception e."
  [e]
  (ex-str (ex-triage (Throwable->map e))))

(defn repl-caught
  "Prints the report of the exception e to *err*."
  [e]
  (binding [*out* *err*]
    (print (err->msg e))
    (flush)))

(def ^{:arglists '([throwable])} repl-exception "Returns the root cause of throwable." root-cause)

(defn repl-prompt
  "Prints the name of the current namespace as a prompt."
  []
  (printf "%s=> " (ns-name *ns*)))

(defn repl-read
  "Reads a form from *in*, or returns request-exit at its end."
  [request-prompt request-exit]
  (read {:read-cond :allow :eof request-exit} *in*))

(defn load-script
  "Loads the file at path, which is on the class path if it starts with @."
  [path]
  (if-let [[_ resource] (re-matches #"@/?(.*?)(?:\.cljc?)?" path)]
    (load (str "/" resource))
    (load-file path)))

(defn repl
  "Reads, evaluates and prints until the input ends. The options replace its steps: :init, :prompt,
  :need-prompt and :flush take no arguments, :read is like repl-read, and :eval, :print and :caught
  take a form, a value and an exception."
  [& {:keys [init need-prompt prompt flush read eval print caught]
      :or   {init #() need-prompt (constantly true) prompt repl-prompt flush flush read repl-read eval eval
             print prn caught repl-caught}}]
  (let [[request-prompt request-exit] [(Object.) (Object.)]
        guarded (fn [step] (try (step) (catch Throwable failure (caught failure) (set! *e failure) nil)))
        round   (fn []
                  (let [form (with-read-known (read request-prompt request-exit))]
                    (if (or (identical? form request-prompt) (identical? form request-exit))
                      form
                      (let [value (eval form)]
                        (set! *3 *2)
                        (set! *2 *1)
                        (set! *1 value)
                        (print value)
                        nil))))]
    (with-bindings
      (binding [*repl* true]
        (guarded init)
        (loop [outcome request-prompt]
          (when-not (identical? outcome request-exit)
            (when (or (identical? outcome request-prompt) (need-prompt))
              (prompt)
              (flush))
            (recur (guarded round))))))))
