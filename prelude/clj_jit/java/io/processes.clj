;; ProcessHandle, from /proc, and the cold members of Process.

(defn- process-file
  "The text of a file about the process pid, or nil if that has gone."
  [pid file-name]
  (when-not (.exists (java.io.File. "/proc/self"))
    (rt/absent "Looking at processes on a system with no /proc"))
  (try (slurp (str "/proc/" pid "/" file-name)) (catch java.io.IOException _ nil)))

(defn- process-status
  "The :state and :parent of the process pid, and when it :started, which tells it from a later one with its number."
  [pid]
  (when-let [^String line (not-empty (process-file pid "stat"))]
    (let [fields (vec (.split (subs line (+ 2 (.lastIndexOf line ")"))) " "))]
      {:state (fields 0) :parent (parse-long (fields 1)) :started (fields 19)})))

(defn- optional [x]
  (java.util.Optional/ofNullable x))

(defn- when-done
  "A CompletableFuture of result once (wait) has returned."
  [wait result]
  (supply (new-completable ()) #(do (wait) result) #(Thread/startVirtualThread %)))

(defhidden ProcessInfo [pid] [java.lang.ProcessHandle$Info]
  (command [_] (optional (try (str (java.nio.file.Files/readSymbolicLink (.toPath (java.io.File. (str "/proc/" pid "/exe")))))
                              (catch java.io.IOException _ nil))))
  (arguments [_] (optional (some->> (some-> (process-file pid "cmdline") (.split "\u0000") next) (into-array String))))
  (commandLine [this]
    (optional (some-> (.orElse (.command this) nil) (cons (.orElse (.arguments this) nil)) (->> (interpose " ") (apply str)))))
  (user [_] (optional (when (process-status pid) (.getName (.owner (file-status (str "/proc/" pid) true)))))))

(declare handle-of)

(defn- all-handles []
  (keep #(some-> (parse-long %) handle-of) (sort (.list (java.io.File. "/proc")))))

(defn- handles-by-parent []
  (group-by #(:parent (process-status (.pid %))) (all-handles)))

(defn- end-process [handle force?]
  (when (= (rt/own-pid) (.pid handle))
    (throw (IllegalStateException. "destroy of current process not allowed")))
  (and (.isAlive handle) (rt/end-process (.pid handle) force?)))

(defhidden LocalProcess [number started] [java.lang.ProcessHandle]
  (pid [_] number)
  (isAlive [_] (or (= number (rt/own-pid)) (and (some? started) (= started (:started (process-status number))))))
  (parent [_] (optional (some-> (process-status number) :parent handle-of)))
  (children [_] (.stream (vec (get (handles-by-parent) number))))
  (descendants [this] (let [by-parent (handles-by-parent)] (.stream (vec (rest (tree-seq any? #(by-parent (.pid %)) this))))))
  (info [_] (ProcessInfo. number))
  (supportsNormalTermination [_] true)
  (destroy [this] (end-process this false))
  (destroyForcibly [this] (end-process this true))
  (onExit [this]
    (when (= number (rt/own-pid))
      (throw (IllegalStateException. "onExit for current process not allowed")))
    (when-done #(while (.isAlive this) (Thread/sleep 20)) this))
  (compareTo [_ other] (compare number (.pid other)))
  (equals [_ other] (and (instance? LocalProcess other) (= number (.pid other))))
  (hashCode [_] (.hashCode number))
  (toString [_] (str number)))

(defn- handle-of [pid]
  (some->> (process-status pid) :started (LocalProcess. pid)))

(defmembers java.lang.ProcessHandle
  (current [] (LocalProcess. (rt/own-pid) nil))
  (of [pid] (optional (handle-of pid)))
  (allProcesses [] (.stream (vec (all-handles)))))

(def ^:private process-wrappers
  "A weak map from a process to the readers and the writer that it has given out, so that each stream has just one."
  (delay (java.util.WeakHashMap.)))

(defn- wrapper-of [process key make]
  (locking process-wrappers
    (let [wrappers (or (.get @process-wrappers process) {})]
      (or (wrappers key) (doto (make) (->> (assoc wrappers key) (.put @process-wrappers process)))))))

(defn- process-reader [process key stream charset]
  (wrapper-of process key #(java.io.BufferedReader. (java.io.InputStreamReader. stream charset))))

(defn- process-writer [process charset]
  (wrapper-of process :in #(java.io.BufferedWriter. (java.io.OutputStreamWriter. (.getOutputStream process) charset))))

(defmembers java.lang.Process
  (.toHandle [this] (or (when (.isAlive this) (handle-of (.pid this))) (LocalProcess. (.pid this) nil)))
  (.children [this] (.children (.toHandle this)))
  (.descendants [this] (.descendants (.toHandle this)))
  (.info [this] (.info (.toHandle this)))
  (.supportsNormalTermination [_] true)
  (.onExit [this] (when-done #(.waitFor this) this))
  (.waitFor [this duration] (.waitFor this (.toNanos duration) java.util.concurrent.TimeUnit/NANOSECONDS))
  (.inputReader ([this] (.inputReader this "UTF-8")) ([this charset] (process-reader this :out (.getInputStream this) charset)))
  (.errorReader ([this] (.errorReader this "UTF-8")) ([this charset] (process-reader this :err (.getErrorStream this) charset)))
  (.outputWriter ([this] (process-writer this "UTF-8")) ([this charset] (process-writer this charset))))

(defn- execute-command [command variables folder]
  (let [builder (.directory (ProcessBuilder. (vec (if (string? command) (re-seq #"\S+" command) command))) folder)]
    (when variables
      (.clear (.environment builder))
      (doseq [[_ variable value] (keep #(re-matches #"(?s)([^=]+)=(.*)" %) variables)]
        (.put (.environment builder) variable value)))
    (.start builder)))
