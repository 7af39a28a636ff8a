;; Classes and exceptions as data, and facts about the language itself.

(defn type
  "Returns the :type in the metadata of x, or else its class."
  [x]
  (or (get (meta x) :type) (class x)))

(defn supers
  "Returns the set of all the superclasses and interfaces of class, or nil if it has none."
  [class]
  (not-empty (set (rest (tree-seq any? bases class)))))

(defn rt/describe-throwable
  "One entry of the :via of Throwable->map."
  [throwable]
  (into {:type (symbol (rt/class-name (class throwable)))}
        (filter second)
        [[:message (ex-message throwable)]
         [:data (ex-data throwable)]
         [:at (first (rt/trace throwable))]]))

(defn Throwable->map
  "Returns the exception o as data: :via describes it and each of its causes, and :trace, :cause
  and :data are the stack trace, message and ex-data of the innermost."
  [o]
  (let [chain (take-while some? (iterate ex-cause (rt/expect Throwable o)))
        root  (last chain)]
    (into {:via (mapv rt/describe-throwable chain) :trace (rt/trace root)}
          (filter second)
          [[:cause (ex-message root)]
           [:data (ex-data root)]
           [:phase (:clojure.error/phase (ex-data o))]])))

(defn macroexpand
  "Applies macroexpand-1 to form until it is no longer a macro call. Its subforms stay as they are."
  [form]
  (let [expansion (macroexpand-1 form)]
    (if (identical? expansion form) form (recur expansion))))

(def ^{:doc "Has no value. The reader turns ~x outside a syntax-quote into (unquote x)."}
  unquote)

(def ^{:doc "Has no value. The reader turns ~@x outside a syntax-quote into (unquote-splicing x)."}
  unquote-splicing)

(def ^{:dynamic true
       :doc "The version of Clojure that is implemented, as :major, :minor, :incremental and :qualifier."}
  *clojure-version*
  {:major 1 :minor 12 :incremental 5 :qualifier nil})

(defn clojure-version
  "Returns *clojure-version* as a string."
  []
  (let [{:keys [major minor incremental qualifier]} *clojure-version*]
    (str major "." minor (some->> incremental (str ".")) (some->> qualifier (str "-")))))

(def ^{:dynamic true :doc "True while a REPL is running."}
  *repl*
  false)

(def ^{:dynamic true :doc "Accepted for compatibility. Nothing is compiled to class files, so it stays false."}
  *compile-files*
  false)

(def ^{:dynamic true :doc "Accepted for compatibility. Nothing is compiled to class files."}
  *compile-path*
  "classes")

(def ^{:dynamic true :doc "Accepted for compatibility. The compiler takes no options from it."}
  *compiler-options*
  nil)

(def ^{:dynamic true :doc "Accepted for compatibility. *file* names the source being loaded."}
  *source-path*
  "NO_SOURCE_FILE")

(defn StackTraceElement->vec
  "Returns [class method file line] for the stack trace element o."
  [o]
  [(symbol (.getClassName o)) (symbol (.getMethodName o)) (.getFileName o) (.getLineNumber o)])
