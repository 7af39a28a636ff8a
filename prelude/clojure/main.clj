(ns clojure.main
  "A REPL and a command line that programs can embed, and the wording of their errors."
  (:refer-clojure :exclude [with-bindings])
  (:require [clojure.repl :as repl]
            [clojure.string :as string]))

(def ^{:arglists '([fn-name])} demunge "Returns the Clojure spelling of a function's class name." repl/demunge)

(def ^{:arglists '([t])} root-cause "Returns the last exception in the chain of causes of t." repl/root-cause)

(def ^{:arglists '([el])} stack-element-str "Returns the stack trace element el as text." repl/stack-element-str)

(def repl-requires
  "The libspecs that a REPL requires when it starts."
  '[[clojure.repl :refer (source apropos dir pst doc find-doc)]
    [clojure.java.javadoc :refer (javadoc)]
    [clojure.pprint :refer (pp pprint)]
    [clojure.repl.deps :refer (add-libs add-lib sync-deps)]])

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
  (let [{:keys [type message data]} (last via)
        spec                   (when (:clojure.spec.alpha/problems data) data)
        caller                 (:clojure.spec.test.alpha/caller spec)
        located                (:data (first via))
        [function _ file line] (first (remove #(re-find #"^clojure\.|^clj_jit\." (str (first %))) trace))
        known                  (fn [m] (into {} (filter (comp some? val)) m))]
    (merge (known #:clojure.error{:class type :cause message :phase phase :spec spec})
           (if (#{:execution :read-eval-result :print-eval-result} phase)
             (known #:clojure.error{:symbol (or (:clojure.spec.alpha/fn spec) (some-> function str demunge symbol))
                                    :source (:file caller file)
                                    :line   (:line caller line)})
             (let [path (:clojure.error/source located)]
               (known (assoc located
                             :clojure.error/source (some-> path (string/split #"/") peek)
                             :clojure.error/path path)))))))

(defn- explanation
  "The lines in which clojure.spec.alpha words the problems of the explain-data spec."
  [spec]
  (with-out-str ((requiring-resolve 'clojure.spec.alpha/explain-out)
                 (update spec :clojure.spec.alpha/problems (partial map #(dissoc % :in))))))

(defn ex-str
  "Returns the two lines that report an error, from what ex-triage gives for it."
  [{:clojure.error/keys [phase source path line column symbol class cause spec]}]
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
           (if spec
             (str "Execution error - invalid arguments to " subject "at " place)
             (str "Execution error" kind " at " subject place)))
         ".\n"
         (if spec (explanation spec) (println-str (if (nil? cause) "null" cause))))))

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

(defn skip-if-eol
  "Passes over a line ending if one is next in the pushback reader s. Returns :line-start if so,
  :stream-end if nothing is left, and otherwise :body."
  [s]
  (let [skip  (fn [wanted]
                (let [unit (.read s)]
                  (cond
                    (neg? unit)           :stream-end
                    (= unit (int wanted)) :line-start
                    :else                 (do (.unread s unit) :body))))
        found (skip \return)]
    (case found
      :line-start (do (skip \newline) found)
      :body       (skip \newline)
      found)))

(defn skip-whitespace
  "Passes over blanks, commas and a comment in the pushback reader s, but no further than the end of
  the line. Returns where that leaves it, as skip-if-eol does."
  [s]
  (let [place (skip-if-eol s)]
    (if (= :body place)
      (let [unit (.read s)]
        (cond
          (= unit (int \;))                                           (do (.readLine s) :line-start)
          (or (= unit (int \,)) (Character/isWhitespace (char unit))) (recur s)
          :else                                                       (do (.unread s unit) :body)))
      place)))

(defn renumbering-read
  "Reads a form from reader with opts. If its metadata gives a :line, the forms inside it are numbered from there.
  line-number is the line of a form that has none."
  [opts reader line-number]
  (let [first-line  (.getLineNumber reader)
        [form text] (read+string opts reader)
        line        (:line (meta form) first-line)
        again       (clojure.lang.LineNumberingPushbackReader. (java.io.StringReader. text))]
    (.setLineNumber again (if (= line first-line) line-number line))
    (if (coll? form) (read opts again) form)))

(defn repl-read
  "Reads a form from *in*, and the line ending if one follows at once. Returns request-prompt instead
  if the line has no more forms, and request-exit if the input has none."
  [request-prompt request-exit]
  (case (skip-whitespace *in*)
    :line-start request-prompt
    :stream-end request-exit
    :body       (let [form (read {:read-cond :allow} *in*)]
                  (skip-if-eol *in*)
                  form)))

(defn- at-line-start?
  "Whether *in* is at the start of a line, or cannot tell."
  []
  (or (not (instance? clojure.lang.LineNumberingPushbackReader *in*)) (.atLineStart *in*)))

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
      :or   {init #() need-prompt at-line-start? prompt repl-prompt flush flush read repl-read eval eval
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
        (loop [prompt? true]
          (when prompt?
            (prompt)
            (flush))
          (when-not (identical? (guarded round) request-exit)
            (recur (need-prompt))))))))

(defn report-error
  "Prints the report of the exception t to *err*, and its full data to :target. That is \"file\" (the default) for
  a temporary file, \"stderr\" or \"none\"."
  [t & {:keys [target] :or {target "file"}}]
  (let [data    (Throwable->map t)
        triage  (ex-triage data)
        message (ex-str triage)
        full    (binding [*print-namespace-maps* false]
                  (with-out-str ((requiring-resolve 'clojure.pprint/pprint)
                                 {::message message ::triage triage ::trace data})))
        file    (when (= "file" target)
                  (try (doto (java.io.File/createTempFile "clojure-" ".edn") (spit full))
                       (catch java.io.IOException _ nil)))]
    (binding [*out* *err*]
      (cond
        file                 (println (str message "\nFull report at:\n" file))
        (not= "none" target) (println (str full "\n" message))))))

(def ^:private usage
  "Arguments: [option...] [action] [argument...]

Options, carried out in order:
  -i, --init PATH      load a file, or a resource if PATH starts with @
  -e, --eval TEXT      evaluate forms, and print each value that is not nil
  --report TARGET      where the data of an uncaught error goes: file, stderr or none

Actions:
  -m, --main NAMESPACE call its -main with the arguments
  -r, --repl           run a REPL, as happens with no arguments at all
  PATH                 run a script, or standard input if PATH is -
  -h, -?, --help       print this")

(defn- evaluate-text
  [text]
  (let [reader (clojure.lang.LineNumberingPushbackReader. (java.io.StringReader. text))]
    (loop []
      (let [form (with-read-known (read reader false reader))]
        (when-not (identical? form reader)
          (some-> (eval form) prn)
          (recur))))))

(def ^:private option-kinds {"-i" :init "--init" :init "-e" :eval "--eval" :eval "--report" :report})

(defn- carry-out
  "Carries out options, which are [kind value] pairs, and then the action that words start with."
  [options [action & arguments :as words]]
  (let [main?   (#{"-m" "--main"} action)
        prepare (fn []
                  (in-ns 'user)
                  (refer-clojure)
                  (set! *command-line-args* (if main? (next arguments) arguments))
                  (doseq [[kind value] options]
                    (case kind :init (load-script value) :eval (evaluate-text value) :report nil)))]
    (cond
      (#{"-h" "-?" "--help"} action)
      (println usage)

      (or (#{"-r" "--repl"} action) (and (empty? words) (empty? options)))
      (do (when (not-any? #(= :eval (first %)) options)
            (println "Clojure" (clojure-version)))
          (repl :init #(do (prepare) (apply require repl-requires)))
          (newline)
          (flush)
          (System/exit 0))

      :else
      (with-bindings
        (prepare)
        (cond
          main?          (apply (requiring-resolve (symbol (first arguments) "-main")) (rest arguments))
          (= "-" action) (load-reader *in*)
          action         (load-script action))))))

(defn main
  "Does what the JVM's clojure.main does with the command line args; --help lists them. An error that nothing catches
  is reported, and ends the process."
  [& args]
  (let [options (vec (for [[flag value] (partition-all 2 args) :while (option-kinds flag)] [(option-kinds flag) value]))]
    (try
      (carry-out options (drop (* 2 (count options)) args))
      (catch Throwable failure
        (report-error failure :target (or (:report (into {} options)) (System/getProperty "clojure.main.report" "file")))
        (System/exit 1))
      (finally (flush)))))
