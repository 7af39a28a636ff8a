(ns babashka.process
  "Runs other programs. No shell takes part unless the command names one, so each argument arrives as it was given."
  (:require [babashka.fs :as fs]
            [clojure.java.io :as io])
  (:import (java.lang ProcessBuilder$Redirect)))

;; The records here have the names of two classes of java.lang.
(ns-unmap *ns* 'Process)
(ns-unmap *ns* 'ProcessBuilder)

;;; Commands

(defn tokenize
  "Returns a vector of the words in s. Single or double quotes keep white space within a word, and \\\" is a quote within
  double ones. Nothing else is special."
  [s]
  (loop [words [] word nil [[token single double] & more] (re-seq #"(?s)'((?:\\.|[^'])*)'?|\"((?:\\.|[^\"])*)\"?|\\.|\s+|." s)]
    (cond
      (nil? token)            (cond-> words word (conj word))
      single                  (recur (conj words (str word single)) nil more)
      double                  (recur words (not-empty (str word (.replace ^String double "\\\"" "\""))) more)
      (.isBlank ^String token) (recur (cond-> words word (conj word)) nil more)
      :else                   (recur words (str word token) more))))

(defn- started? [x]
  (and (map? x) (contains? x :proc)))

(defn- builder? [x]
  (and (map? x) (contains? x :pb)))

(defn parse-args
  "Returns the :prev process, :opts and :cmd in the arguments of process."
  [args]
  (let [[prev & args]   (if ((some-fn started? builder?) (first args)) args (cons nil args))
        [opts & args]   (cond
                          (or (map? (first args)) (nil? (first args))) args
                          (map? (last args))                          (cons (last args) (butlast args))
                          :else                                       (cons nil args))
        [program & more] (map str (if (sequential? (first args)) (concat (first args) (remove nil? (rest args))) args))]
    {:prev (or prev (:prev opts))
     :cmd  (cond
             (:cmd opts)                          (:cmd opts)
             (nil? program)                       []
             (fs/regular-file? (io/file program)) (into [program] more)
             :else                                (into (tokenize program) more))
     :opts opts}))

(defn default-program-resolver
  "Returns the :program of the map that it is given, which the system then looks for."
  [{:keys [program]}]
  program)

(def ^:dynamic *defaults*
  "The options that every process has unless it is given others."
  {:shutdown nil :escape identity :program-resolver default-program-resolver})

(def null-file "A delay of the file that discards what is written to it." (delay (io/file "/dev/null")))

(defn- command [cmd {:keys [escape program-resolver dir]}]
  (let [[program & args] (map (comp (or escape identity) str) (if (string? cmd) (tokenize cmd) cmd))]
    (when-not program
      (throw (IllegalArgumentException. "The command is empty")))
    (into [(str ((or program-resolver :program) {:program program :dir dir}))] args)))

(defn- variables [m]
  (into {} (for [[k v] m] [(if (keyword? k) (name k) (str k)) (str v)])))

;;; Streams

(defn- file-like? [x]
  (or (instance? java.io.File x) (instance? java.nio.file.Path x)))

(defn- output-redirect [choice file]
  (cond
    (= :inherit choice)                         ProcessBuilder$Redirect/INHERIT
    (= :discard choice)                         ProcessBuilder$Redirect/DISCARD
    (= :write choice)                           (ProcessBuilder$Redirect/to (fs/file file))
    (= :append choice)                          (ProcessBuilder$Redirect/appendTo (fs/file file))
    (or (string? choice) (file-like? choice))   (ProcessBuilder$Redirect/to (fs/file choice))
    (instance? ProcessBuilder$Redirect choice)  choice))

(defn- input-redirect [choice]
  (cond
    (= :inherit choice)                        ProcessBuilder$Redirect/INHERIT
    (file-like? choice)                        (ProcessBuilder$Redirect/from (fs/file choice))
    (instance? ProcessBuilder$Redirect choice) choice))

(defn- check-streams [opts]
  (let [outputs #{:pipe :inherit :discard :write :append :string :bytes}]
    (doseq [[option allowed] {:in #{:pipe :inherit} :out outputs :err (conj outputs :out)}
            :let             [choice (opts option)]
            :when            (and (keyword? choice) (not (allowed choice)))]
      (throw (IllegalArgumentException. (str option " cannot be " choice))))))

(defn- in-background
  "A future of (f), on a thread that does not keep the program running."
  [f]
  (let [task (java.util.concurrent.FutureTask. ^java.util.concurrent.Callable (bound-fn* f))]
    (doto (Thread. task) (.setDaemon true) .start)
    task))

(defn- relay
  "Copies the stream from to the stream to, passing each part on as soon as it comes."
  [^java.io.InputStream from ^java.io.OutputStream to]
  (let [buffer (byte-array 65536)]
    (loop []
      (let [n (.read from buffer)]
        (when (pos? n)
          (doto to (.write buffer 0 n) .flush)
          (recur))))))

(defn- feed
  "Sends source to a child's input, and closes that. A child may end without reading it all."
  [source ^java.io.OutputStream stdin encoding]
  (in-background
   #(try
      (with-open [stdin stdin]
        (if (instance? java.io.InputStream source)
          (relay source stdin)
          (io/copy source stdin :encoding encoding)))
      (catch Exception failure
        (when-not (#{"Broken pipe" "Stream closed"} (ex-message failure))
          (binding [*out* *err*] (println "Could not copy a process's :in:" (str failure))))))))

(defn- collect
  "The stream of a child's output, or a future of what choice makes of it."
  [^java.io.InputStream stream choice encoding]
  (cond
    (= :string choice)                      (in-background #(slurp stream :encoding encoding))
    (= :bytes choice)                       (in-background #(with-open [stream stream] (.readAllBytes stream)))
    (instance? java.io.OutputStream choice) (in-background #(do (relay stream choice) choice))
    (instance? java.io.Writer choice)       (in-background #(do (io/copy stream choice :encoding encoding) (.flush choice) choice))
    :else                                   stream))

;;; Processes

(defn- finished [{:keys [^java.lang.Process proc out err] :as process}]
  (let [result #(if (future? %) (deref %) %)]
    (assoc process :exit (.waitFor proc) :out (result out) :err (result err))))

(defrecord Process [proc exit in out err prev cmd]
  clojure.lang.IDeref
  (deref [this] (finished this))
  clojure.lang.IBlockingDeref
  (deref [this milliseconds otherwise]
    (if (.waitFor ^java.lang.Process proc milliseconds java.util.concurrent.TimeUnit/MILLISECONDS) (finished this) otherwise)))

;; Printing a process must not wait for it.
(defmethod print-method Process [process writer]
  (print-method (into {} process) writer))

(defrecord ProcessBuilder [pb opts prev])

(defn- builder [{:keys [prev cmd opts]}]
  (let [opts (merge *defaults* (when (:inherit opts) {:in :inherit :out :inherit :err :inherit}) opts)
        opts (cond-> opts (started? prev) (assoc :in (:out prev)))
        pb   (java.lang.ProcessBuilder. ^java.util.List (command cmd opts))
        {:keys [in out out-file err err-file dir env extra-env]} opts]
    (check-streams opts)
    (some->> dir fs/file (.directory pb))
    (when env (.clear (.environment pb)))
    (.putAll (.environment pb) (variables (concat env extra-env)))
    (some->> (input-redirect in) (.redirectInput pb))
    (some->> (output-redirect out out-file) (.redirectOutput pb))
    (some->> (output-redirect err err-file) (.redirectError pb))
    (.redirectErrorStream pb (= :out err))
    (ProcessBuilder. pb opts prev)))

(defn- announce [{:keys [^java.lang.ProcessBuilder pb opts]}]
  (when-let [f (:pre-start-fn opts)]
    (f {:cmd (vec (.command pb))})))

(defn- at-shutdown
  "Has (f) called if the program ends before the returned function is."
  [f]
  (let [hook (Thread. ^Runnable f)]
    (.addShutdownHook (Runtime/getRuntime) hook)
    #(try (.removeShutdownHook (Runtime/getRuntime) hook) (catch IllegalStateException _ false))))

(defn- attend
  "The record for proc, which pb has started, with its streams and hooks seen to."
  [{:keys [^java.lang.ProcessBuilder pb opts]} ^java.lang.Process proc prev]
  (let [{:keys [in in-enc out out-enc err err-enc shutdown exit-fn]} opts
        process (Process. proc nil (.getOutputStream proc)
                          (collect (.getInputStream proc) out (or out-enc "UTF-8"))
                          (collect (.getErrorStream proc) err (or err-enc "UTF-8"))
                          prev (vec (.command pb)))]
    (when (and in (not= :pipe in) (not (input-redirect in)))
      (if (future? in)
        (in-background #(feed (deref in) (:in process) (or in-enc "UTF-8")))
        (feed in (:in process) (or in-enc "UTF-8"))))
    (when shutdown
      (let [once   (delay (shutdown process))
            cancel (at-shutdown #(deref once))]
        (in-background #(do (.waitFor proc) (try @once (finally (cancel)))))))
    (when exit-fn
      (in-background #(exit-fn @process)))
    process))

(defn pb
  "Takes the arguments of process, and returns a builder for start or pipeline."
  [& args]
  (builder (parse-args args)))

(defn- chain
  "The processes or builders that feed x, and then x."
  [x]
  (vec (reverse (take-while some? (iterate :prev x)))))

(defn- start-together [builders]
  (run! announce builders)
  (reduce (fn [processes [builder proc]]
            ;; Scripts slurp the output of a pipeline, even if they have asked for a string.
            (conj processes (attend (update-in builder [:opts :out] #(when-not (keyword? %) %)) proc (peek processes))))
          []
          (map vector builders (java.lang.ProcessBuilder/startPipeline (mapv :pb builders)))))

(defn start
  "Starts the process that a result of pb describes, with any builders that feed it, and returns it."
  [pb]
  (if (builder? (:prev pb))
    (peek (start-together (chain pb)))
    (do (announce pb)
        (attend pb (.start ^java.lang.ProcessBuilder (:pb pb)) (:prev pb)))))

(defn process*
  "Like process, for a result of parse-args."
  [parsed]
  (start (builder parsed)))

(defn process
  "Starts a program, and returns a record of its :proc, :cmd, :prev, and the streams :in, :out and :err. deref waits
  for its end, and adds the :exit code. The first word is tokenized. A process to take input from, and then a map, may
  come before it:
    :in                    a string, bytes, a file, a stream, a reader or :inherit
    :out, :err             :string, :bytes, a file, a stream, a writer, :inherit or :discard; :write or :append,
                           with :out-file or :err-file; and for :err, :out
    :in-enc, :out-enc, :err-enc  their encodings
    :inherit               true to inherit all three by default
    :dir                   the folder to run in
    :env, :extra-env       maps of all the variables, or of more
    :cmd                   the words, none of which is tokenized
    :prev                  the process to take input from
    :escape                is applied to each word
    :pre-start-fn          is given a map of the :cmd, first
    :exit-fn               is given the process when it has ended
    :shutdown              is given the process when it or this program ends, as destroy-tree might be"
  {:arglists '([opts? & args])}
  [& args]
  (process* (parse-args args)))

(defn check
  "Waits for the end of proc, and returns it. If its exit code is not zero, it throws an ex-info whose message is the
  error output and whose data is the process."
  [proc]
  (let [{:keys [exit err] :as proc} @proc]
    (if (zero? exit)
      proc
      (throw (ex-info (cond
                        (string? err)                       err
                        (instance? java.io.InputStream err) (try (slurp err) (catch java.io.IOException _ ""))
                        :else                               "failed")
                      (assoc (into {} proc) :type ::error))))))

(defn alive? "Returns true if the process p has not ended." [p] (.isAlive ^java.lang.Process (:proc p)))

(defn destroy
  "Asks proc to end, with SIGTERM, and returns it."
  [proc]
  (.destroy ^java.lang.Process (:proc proc))
  proc)

(defn destroy-tree
  "Like destroy, for proc and every process that descends from it."
  [proc]
  (when (alive? proc)
    (let [handle (.toHandle ^java.lang.Process (:proc proc))]
      (run! #(.destroy ^java.lang.ProcessHandle %) (cons handle (vec (.toArray (.descendants handle)))))))
  proc)

(defn pipeline
  "Given a process, returns a vector of those that feed it and then itself. Given results of pb, starts them with
  the system's pipes between them, and returns a vector of the processes, whose :out is a stream."
  ([proc] (chain (if (builder? proc) (start proc) proc)))
  ([pb & pbs] (start-together (cons pb pbs))))

(defn sh
  "Like process, but waits for the end, and by default gives :out and :err as strings. It does not check the exit code."
  {:arglists '([opts? & args])}
  [& args]
  @(process* (update (parse-args args) :opts #(merge {:out :string :err :string} %))))

(defn shell
  "Like process, but waits for the end, and by default the program shares this one's streams and ends with it. It throws
  as check does, unless :continue is true. Despite its name, it starts no shell."
  {:arglists '([opts? & args])}
  [& args]
  (let [parsed (update (parse-args args) :opts #(merge {:inherit true :shutdown destroy-tree} %))
        proc   (process* parsed)]
    (if (:continue (:opts parsed)) @proc (check proc))))

(defn exec
  "Replaces this process with a program, so it returns only by throwing. It takes the :cmd, :env, :extra-env, :escape and
  :pre-start-fn of process, and :arg0 for the name that the program is told it has."
  {:arglists '([opts? & args])}
  [& args]
  (let [{:keys [^java.lang.ProcessBuilder pb opts] :as built} (apply pb args)
        [program & args]                                      (.command pb)
        found                                                 (or (fs/which program)
                                                                  (throw (java.io.IOException. (str "Cannot resolve program: " program))))]
    (.command pb ^java.util.List (into [(str found)] args))
    (announce built)
    (flush)
    (rt/exec (str found) (str (or (:arg0 opts) program)) args (into {} (.environment pb)))))

(defmacro $
  "Like process, with each word written bare. Only a lone string is tokenized. ~x is the value of x, and ~@xs those of
  xs. Options are a first map, or the form's metadata."
  {:arglists '([opts? & args])}
  [& args]
  (let [marked? #(and (seq? %2) (= %1 (first %2)))
        words   (for [arg args]
                  (cond
                    (marked? `unquote arg)             [(second arg)]
                    (marked? `unquote-splicing arg)    (second arg)
                    (symbol? arg)                      [(str arg)]
                    (and (string? arg) (= [arg] args)) (tokenize arg)
                    :else                              [arg]))]
    `(let [words#          (concat ~@words)
           [prev# & more#] (if (:proc (first words#)) words# (cons nil words#))
           [opts# & cmd#]  (if (map? (first more#)) more# (cons nil more#))]
       (process* {:prev prev# :cmd cmd# :opts (merge ~(dissoc (meta &form) :line :column) opts#)}))))
