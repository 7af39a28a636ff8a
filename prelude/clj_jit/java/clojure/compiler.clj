;; The parts of Clojure's compiler and readers that libraries reach into.

(defmembers clojure.lang.TaggedLiteral
  (create [tag form] (tagged-literal tag form)))

(defmembers clojure.lang.ReaderConditional
  (create [form splices] (reader-conditional form splices)))

(defn- with-ending
  "The options of read, with what the end of the input gives."
  [options throws? value]
  (if throws? (dissoc options :eof) (assoc options :eof value)))

(defmembers clojure.lang.LispReader
  (read ([reader options] (read (or options {}) reader))
        ([reader throws? value recursive?] (read reader throws? value recursive?))
        ([reader throws? value _recursive? options] (read (with-ending (or options {}) throws? value) reader)))
  (-OPT_EOF [] :eof)
  (-OPT_FEATURES [] :features)
  (-OPT_READ_COND [] :read-cond)
  (-COND_ALLOW [] :allow)
  (-COND_PRESERVE [] :preserve)
  (-EOFTHROW [] :eofthrow))

(defmembers clojure.lang.LispReader$ReaderException
  (.-line [this] (boxed-int (:clojure.error/line (ex-data this))))
  (.-column [this] (boxed-int (:clojure.error/column (ex-data this)))))

(defmembers clojure.lang.EdnReader
  (read ([reader options] ((requiring-resolve 'clojure.edn/read) options reader))
        ([reader throws? value _recursive? options] (clojure.lang.EdnReader/read reader (with-ending options throws? value))))
  (readString [text options] ((requiring-resolve 'clojure.edn/read-string) options text)))

(defn- load-forms
  "Like load-reader, but leaves *file* as it is."
  [reader]
  (let [reader (clojure.lang.LineNumberingPushbackReader. reader)]
    (binding [*ns* *ns* *warn-on-reflection* *warn-on-reflection* *unchecked-math* *unchecked-math* *data-readers* *data-readers*]
      (loop [value nil]
        (let [form (read {:eof reader :read-cond (when (.endsWith (str *file*) ".cljc") :allow)} reader)]
          (if (identical? form reader) value (recur (eval form))))))))

(def ^:private loader-var
  (delay (with-local-vars [loader nil]
           (doto loader (alter-var-root (constantly (clojure.lang.RT/baseLoader)))))))

(defmembers clojure.lang.Compiler
  (-LOADER [] @loader-var)
  (loadFile [name] (load-file name))
  (load ([reader] (load-reader reader))
        ([reader path file-name] (binding [*file* path *source-path* file-name] (load-forms reader))))
  (macroexpand1 [form] (macroexpand-1 form))
  (eval ([form] (eval form)) ([form _fresh-loader?] (eval form)))
  (isMacro [x] (let [v (if (symbol? x) (resolve x) x)] (when (and (var? v) (:macro (meta v))) v)))
  (maybeResolveIn [home name] (ns-resolve home name))
  (getCompilerOption [k] (get *compiler-options* k))
  (-COMPILER_OPTIONS [] #'*compiler-options*)
  (-COMPILE_FILES [] #'*compile-files*)
  (-COMPILE_PATH [] #'*compile-path*)
  (-SOURCE [] #'*source-path*)
  (-SOURCE_PATH [] #'*file*))

(defmembers clojure.lang.Compiler$CompilerException
  (.-source [this] (:clojure.error/source (ex-data this)))
  (.-line [this] (boxed-int (:clojure.error/line (ex-data this) 0))))
