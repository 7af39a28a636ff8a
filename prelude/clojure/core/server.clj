(ns clojure.core.server
  "Serves REPLs, or any function of *in* and *out*, on sockets. A server listens on loopback unless told otherwise."
  (:require [clojure.edn :as edn]
            [clojure.java.io :as io]
            [clojure.main :as main])
  (:import (clojure.lang LineNumberingPushbackReader)
           (java.net InetAddress ServerSocket Socket SocketException)))

(def ^:dynamic *session* "While a client is being served, the name of its :server and its own, as :client." nil)

(def ^:private servers "An atom of the listening socket of each server, by name." (atom {}))

(defn- start-thread
  [thread-name daemon? ^Runnable f]
  (doto (Thread. f ^String thread-name) (.setDaemon (boolean daemon?)) .start))

(defn- as-function
  "f, or the var that it names, whose namespace is loaded if need be."
  [f]
  (if (symbol? f)
    (or (if (namespace f) (requiring-resolve f) (resolve f)) (throw (Exception. (str "can't resolve: " f))))
    f))

;;; Servers

(defn- check-options
  [{:keys [port] :as options}]
  (when-let [problem (or (some #(when-not (% options) (str "Missing required socket server property " %)) [:name :port :accept])
                         (when-not (and (integer? port) (<= 0 port 65535)) (str "Invalid socket server port: " port)))]
    (throw (ex-info problem options))))

(defn- serve
  [{:keys [name accept args bind-err] :or {bind-err true}} ^Socket socket client]
  (with-open [socket socket]
    (let [out (io/writer (.getOutputStream socket))]
      (binding [*in*      (LineNumberingPushbackReader. (io/reader (.getInputStream socket)))
                *out*     out
                *err*     (if bind-err out *err*)
                *session* {:server name :client client}]
        (try
          (apply (as-function accept) args)
          (catch SocketException _client-has-left))))))

(defn start-server
  "Starts a server, and returns its ServerSocket. Each client gets a thread, on which *in* and *out* are its connection.
    :name           what stop-server knows it by
    :port           the port to listen on, or 0 for any
    :accept         the qualified symbol of the function to call for each client
    :args           the arguments for that
    :address        the address to listen on, by default loopback
    :bind-err       false to keep *err* from the client
    :server-daemon  false if the server is to keep the process alive
    :client-daemon  the same for its clients"
  [{:keys [name port address server-daemon client-daemon] :or {server-daemon true client-daemon true} :as opts}]
  (check-options opts)
  (let [listener (ServerSocket. port 0 (InetAddress/getByName address))
        listen   (fn []
                   (loop [number 1]
                     (when-not (.isClosed listener)
                       (when-let [socket (try (.accept listener) (catch SocketException _ nil))]
                         (start-thread (str "Clojure Connection " name " " number) client-daemon
                                       #(serve opts socket (str number))))
                       (recur (inc number))))
                   (swap! servers #(cond-> % (identical? listener (% name)) (dissoc name))))]
    (swap! servers assoc name listener)
    (start-thread (str "Clojure Server " name) server-daemon listen)
    listener))

(defn stop-server
  "Stops the server called name, by default that of *session*. Returns true, or nil if there is none."
  ([] (stop-server (:server *session*)))
  ([name]
   (when-let [listener (get (first (swap-vals! servers dissoc name)) name)]
     (.close listener)
     true)))

(defn stop-servers
  "Stops every server."
  []
  (run! stop-server (keys @servers)))

(defn start-servers
  "Starts a server for each of system-props that is called clojure.server.NAME. Its value is the options, as EDN."
  [system-props]
  (doseq [[property options] system-props
          :let [[_ server-name] (re-matches #"clojure\.server\.([^.]+).*" property)]
          :when server-name]
    (start-server (merge {:name server-name} (edn/read-string options)))))

;;; The REPL for people

(defn repl-init
  "Moves to the namespace user, and requires what a REPL does."
  []
  (in-ns 'user)
  (run! require main/repl-requires))

(defn repl-read
  "Like clojure.main/repl-read, and :repl/quit ends the input."
  [request-prompt request-exit]
  (let [form (main/repl-read request-prompt request-exit)]
    (if (= :repl/quit form) request-exit form)))

(defn repl
  "Runs a REPL on *in* and *out*. It is meant as the :accept of a server."
  []
  (main/repl :read repl-read :init repl-init))

;;; The REPL for programs

(defn- failure-event
  [failure phase]
  {:tag :ret :val (assoc (Throwable->map failure) :phase phase) :ns (str *ns*)})

(defn- evaluation-event
  "Evaluates form, which was read from text. Returns what to say of that, or nil if it asks to quit."
  [form text]
  (try
    (let [start  (System/nanoTime)
          value  (eval form)
          millis (quot (- (System/nanoTime) start) 1000000)]
      (when-not (= :repl/quit value)
        (set! *3 *2)
        (set! *2 *1)
        (set! *1 value)
        {:tag :ret :val (cond-> value (instance? Throwable value) Throwable->map) :ns (str *ns*) :ms millis :form text}))
    (catch Throwable failure
      (set! *e failure)
      (assoc (failure-event failure (:clojure.error/phase (ex-data failure) :execution)) :form text :exception true))))

(defn- next-event
  "Reads and evaluates a form. Returns what to say of that, or nil at the end."
  [reader]
  (try
    (let [[form text] (read+string {:eof reader :read-cond :allow} reader)]
      (when-not (identical? form reader)
        (evaluation-event form text)))
    (catch SocketException _ nil)
    (catch Throwable failure
      (set! *e failure)
      (assoc (failure-event failure :read-source) :exception true))))

(defn prepl
  "Evaluates the forms of in-reader until it ends or one yields :repl/quit, and calls out-fn with a map for each event.
  A form's has the :tag :ret, its :val, :ns, :ms and :form, and :exception if :val is the data of one. The tags :out,
  :err and :tap have just a :val, and may come from any thread. :stdin is what the forms have as *in*."
  [in-reader out-fn & {:keys [stdin]}]
  (let [telling (fn [tag] #(out-fn {:tag tag :val %}))
        tap     (telling :tap)]
    (main/with-bindings
      (in-ns 'user)
      (binding [*in*  (or stdin in-reader)
                *out* (PrintWriter-on (telling :out) nil true)
                *err* (PrintWriter-on (telling :err) nil true)]
        (add-tap tap)
        (try
          (loop []
            (when-let [event (next-event in-reader)]
              (out-fn event)
              (recur)))
          (finally (remove-tap tap)))))))

(defn- converted
  "event with valf applied to its value, if it has a value rather than text. A failure of valf is one of phase."
  [{:keys [tag] :as event} valf phase describe]
  (if (#{:ret :tap} tag)
    (try
      (update event :val valf)
      (catch Throwable failure
        (assoc event :val (describe (:val (failure-event failure phase))) :exception true)))
    event))

(defn io-prepl
  "Runs prepl on *in*, and prints each event to *out* as a line. :valf, by default pr-str, is applied to the values.
  It is meant as the :accept of a server."
  [& {:keys [valf] :or {valf pr-str}}]
  (let [valf (as-function valf)
        out  *out*
        turn (Object.)]
    (prepl *in* (fn [event]
                  (binding [*out* out *print-readably* true *flush-on-newline* true]
                    (locking turn (prn (converted event valf :print-eval-result valf))))))))

(defn remote-prepl
  "Like prepl, but the forms go to the io-prepl at host and port. :readf, of a reader and a value for its end, reads
  each event, and :valf, by default read-string, its value."
  [host port in-reader out-fn & {:keys [valf readf] :or {valf read-string readf #(read %1 false %2)}}]
  (let [[valf readf] (map as-function [valf readf])
        socket       (Socket. ^String host (int (if (string? port) (parse-long port) port)))
        events       (LineNumberingPushbackReader. (io/reader (.getInputStream socket)))
        forms        (io/writer (.getOutputStream socket))
        listen       (fn []
                       (with-open [_ socket]
                         (doseq [event (repeatedly #(readf events events)) :while (not (identical? event events))]
                           (out-fn (converted event valf :read-eval-result identity)))))
        buffer       (char-array 1024)]
    (start-thread "clojure.core.server/remote-prepl" true listen)
    (try
      (doseq [size (repeatedly #(.read in-reader buffer)) :while (pos? size)]
        (doto forms (.write (String. buffer 0 (int size))) .flush))
      (finally
        (when-not (.isClosed socket)
          (.shutdownOutput socket))))))
