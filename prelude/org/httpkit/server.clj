(ns org.httpkit.server
  "Serves HTTP and WebSockets with Ring handlers."
  (:import (java.io ByteArrayInputStream File FileInputStream InputStream)
           (java.nio ByteBuffer)
           (java.util.concurrent ExecutorService LinkedBlockingQueue ThreadPoolExecutor TimeUnit)
           (org.httpkit.server AsyncChannel)))

;;; Bodies

(defn- whole-body
  "The string or the bytes of a body that is all in memory, or nil for one that streams."
  [body]
  (cond
    (string? body)                        body
    (nil? body)                           ""
    (bytes? body)                         body
    (instance? ByteArrayInputStream body) (.readAllBytes ^InputStream body)
    (instance? ByteBuffer body)           (let [bytes (byte-array (.remaining ^ByteBuffer body))]
                                            (.get (.duplicate ^ByteBuffer body) bytes)
                                            bytes)
    (and (or (vector? body) (list? body)) (not-any? bytes? body)) (apply str body)
    (or (instance? InputStream body) (instance? File body) (sequential? body)) nil
    :else (throw (IllegalArgumentException. (str "A body cannot be a " (.getName (class body)))))))

(defn- send-part
  "Sends more of a body that has begun. Returns false once the client has gone."
  [ch body]
  (if-let [whole (whole-body body)]
    (rt/channel-send ch :message whole)
    (cond
      (sequential? body)    (every? #(rt/channel-send ch :message (if (bytes? %) % (str %))) body)
      (instance? File body) (recur ch (FileInputStream. ^File body))
      :else                 (with-open [^InputStream in body] (rt/channel-send-all ch in)))))

(defn- close-channel [ch]
  (if (= :unanswered (rt/channel-state ch))
    (rt/channel-respond ch 200 nil nil)
    (do (rt/channel-finish ch 1000 "")
        (rt/channel-end ch))))

(defn- send-rest
  "If a part fails the connection is dropped, so that the client cannot take the body for whole."
  [ch body close?]
  (let [sent? (try (send-part ch body) (catch Throwable e (rt/channel-end ch) (throw e)))]
    (when close? (close-channel ch))
    sent?))

(defn- stated-length [headers]
  (some (fn [[header value]] (when (.equalsIgnoreCase "content-length" (name header)) (parse-long (str value)))) headers))

(defn- send-streamed [ch status headers body close?]
  (let [length (when close? (if (instance? File body) (.length ^File body) (stated-length headers)))
        ;; A file that is missing, or a seq that fails at once, can still be answered with an error.
        source (cond (instance? File body) (FileInputStream. ^File body) (sequential? body) (seq body) :else body)
        stream (when (instance? InputStream source) source)]
    (try
      (rt/channel-begin ch status headers (or length -1))
      (catch Throwable e (some-> ^InputStream stream .close) (throw e)))
    (send-rest ch source close?)))

(defn- send-response [ch {:keys [status headers body]} close?]
  (if-let [whole (and close? (whole-body body))]
    (rt/channel-respond ch (or status 200) headers whole)
    (send-streamed ch (or status 200) headers body close?)))

(defn- socket-message [data]
  (if (instance? InputStream data)
    (with-open [^InputStream in data] (.readAllBytes in))
    (or (whole-body data) (throw (IllegalArgumentException. "A WebSocket message is a string, bytes or an input stream")))))

(def ^:private unstated-headers {"Content-Type" "text/html; charset=utf-8"})

(defn- send-data [ch data close?]
  (let [response (if (map? data) data {:body data})]
    (case (rt/channel-state ch)
      :unanswered (send-response ch (update response :headers #(or % unstated-headers)) close?)
      :streaming  (send-rest ch (:body response) close?)
      :socket     (send-rest ch (socket-message (:body response)) close?)
      :closed     false)))

;;; Channels

(defn- print-error [message ^Throwable e]
  (binding [*out* *err*]
    (println (str message ": " e))
    (run! #(println "\tat" (str %)) (take 20 (.getStackTrace e)))))

(def ^:private error-logger
  "That of the server whose handler this thread last ran."
  (ThreadLocal.))

(defn- listen [ch event callback]
  (let [log (or (.get ^ThreadLocal error-logger) print-error)]
    (rt/channel-listen ch event (fn [& arguments]
                                  (try (apply callback arguments) (catch Throwable e (log (str "on " (name event)) e)))))))

(def ^:private close-statuses
  {:here :server-close :lost :client-close 1000 :normal 1001 :going-away 1002 :protocol-error 1003 :unsupported
   1005 :no-status-received 1007 :invalid-payload-data 1008 :policy-violation 1009 :message-too-big
   1010 :mandatory-extension 1011 :internal-server-error})

(defprotocol Channel
  "The way to answer a request later or in parts, or to talk over its WebSocket."
  (open? [ch] "Returns true until ch is closed, by either side.")
  (websocket? [ch] "Returns true if ch is a WebSocket.")
  (close [ch] "Ends the response or the WebSocket, after all that was sent. Returns false if it was closed already.")
  (send! [ch data] [ch data close-after-send?]
    "Sends data, which is a response map or just a body, and returns false if ch is closed. Only the first send has a
  status and headers; with no headers it is HTML. Then closes ch if close-after-send?, which defaults to true unless it is
  a WebSocket. There a string goes as text, and bytes or a stream as binary. It waits while the client is more than
  1 MiB behind.")
  (on-receive [ch callback] "Has callback called with each WebSocket message in turn, as a string or bytes.")
  (on-ping [ch callback] "Has callback called with the bytes of each WebSocket ping. The pong is sent for it.")
  (on-close [ch callback]
    "Has callback called once when ch closes: with :server-close, :client-close if the connection was lost, or what
  a WebSocket's code stands for, such as :normal or :going-away."))

(extend-type AsyncChannel
  Channel
  (open? [ch] (not= :closed (rt/channel-state ch)))
  (websocket? [ch] (rt/websocket-channel? ch))
  (close [ch] (close-channel ch))
  (send! ([ch data] (send-data ch data (not (rt/websocket-channel? ch))))
         ([ch data close-after-send?] (send-data ch data close-after-send?)))
  (on-receive [ch callback] (listen ch :message callback))
  (on-ping [ch callback] (listen ch :ping callback))
  (on-close [ch callback] (listen ch :close (fn [cause _reason] (callback (close-statuses cause :unknown))))))

(defn sec-websocket-accept
  "Returns the Sec-WebSocket-Accept header that answers a Sec-WebSocket-Key."
  [sec-websocket-key]
  (rt/websocket-accept-key sec-websocket-key))

(def ^{:deprecated "2.4.0" :arglists '([sec-websocket-key])} accept
  "An older name of sec-websocket-accept."
  sec-websocket-accept)

(defn websocket-handshake-check
  "Returns the Sec-WebSocket-Accept header for ring-req, or nil if it has no key."
  [ring-req]
  (some-> (get-in ring-req [:headers "sec-websocket-key"]) sec-websocket-accept))

(defn send-checked-websocket-handshake!
  "Makes ch a WebSocket, answering with what websocket-handshake-check returned."
  [ch sec-ws-accept]
  (rt/channel-upgrade ch {"Upgrade" "websocket" "Connection" "Upgrade" "Sec-WebSocket-Accept" sec-ws-accept}))

(defn send-websocket-handshake!
  "Makes ch a WebSocket and returns true, if ring-req asks for one properly."
  [ch ring-req]
  (some->> (websocket-handshake-check ring-req) (send-checked-websocket-handshake! ch)))

(defn as-channel
  "Returns a response that leaves ring-req to be answered through its channel, which becomes a WebSocket if the
  request asks for one. Each option is a function that takes the channel first:

    :init                called before anything is sent
    :on-open             called once send! may be
    :on-receive          called with each WebSocket message
    :on-ping             called with the bytes of each WebSocket ping
    :on-close            called with a status; see on-close
    :on-handshake-error  called for a faulty WebSocket request, in place of answering 400"
  [ring-req {:keys [init on-open on-handshake-error] :as callbacks}]
  (let [ch (:async-channel ring-req)]
    (when init (init ch))
    (doseq [[option attach] {:on-close on-close :on-receive on-receive :on-ping on-ping}
            :let            [callback (get callbacks option)]
            :when           callback]
      (attach ch #(callback ch %)))
    (cond
      (or (not (:websocket? ring-req)) (send-websocket-handshake! ch ring-req)) (when on-open (on-open ch))
      on-handshake-error (on-handshake-error ch)
      :else              (send! ch {:status 400 :headers {"Content-Type" "text/plain"} :body "Bad Sec-WebSocket-Key header"} true))
    {:body ch}))

(defmacro with-channel
  "Evaluates body with ch-name bound to the open channel of ring-req, and returns as as-channel does."
  {:deprecated "2.4.0"}
  [ring-req ch-name & body]
  `(as-channel ~ring-req {:on-open (fn [~ch-name] ~@body)}))

;;; Handling requests

(defn- respond [ch response]
  (cond
    (nil? response)                           (rt/channel-respond ch 404 nil nil)
    (not (map? response))                     (throw (IllegalArgumentException. (str "A response is a map, not a " (.getName (class response)))))
    (instance? AsyncChannel (:body response)) nil
    (:ring.websocket/listener response)       (throw (UnsupportedOperationException. "Use as-channel in place of a Ring WebSocket listener"))
    :else                                     (send-response ch response true)))

(defn- fail
  "The client is not told why, since an exception's message may hold secrets."
  [{:keys [async-channel request-method uri]} log e]
  (try
    (log (str (.toUpperCase (name request-method)) " " uri) e)
    (finally
      (when-not (rt/channel-respond async-channel 500 {"Content-Type" "text/plain"} "Internal Server Error")
        (rt/channel-end async-channel)))))

(defn- responder
  "The function that a worker calls with each request."
  [handler {:keys [ring-async? worker-pool] :as options}]
  (let [log    (or (:error-logger options) print-error)
        handle (fn [request]
                 (.set ^ThreadLocal error-logger log)
                 (try
                   (if ring-async?
                     (handler request
                              #(try (respond (:async-channel request) %) (catch Throwable e (fail request log e)))
                              #(fail request log %))
                     (respond (:async-channel request) (handler request)))
                   (catch Throwable e (fail request log e))))]
    (if worker-pool
      (fn [request]
        (try
          (let [task (.submit ^ExecutorService (force worker-pool) ^Callable #(handle request))]
            (try @task (finally (future-cancel task))))
          (catch java.util.concurrent.RejectedExecutionException _
            (rt/channel-respond (:async-channel request) 503 {"Content-Type" "text/plain"} "Too many requests are waiting"))))
      handle)))

(defn new-worker
  "Returns a map whose :pool suits run-server's :worker-pool. It has up to :n-max-threads threads, whose names
  start with :prefix, and holds up to :queue-size waiting requests."
  [{:keys [n-min-threads n-max-threads queue-size prefix] :or {prefix "http-kit-server-worker-"}}]
  (let [cores   (.availableProcessors (Runtime/getRuntime))
        threads (or n-max-threads n-min-threads (* 2 cores))
        waiting (or queue-size 20480)
        made    (atom 0)
        factory (reify java.util.concurrent.ThreadFactory
                  (newThread [_ task] (doto (Thread. ^Runnable task (str prefix (swap! made inc))) (.setDaemon true))))]
    {:type :fixed :n-cores cores :n-min-threads threads :n-max-threads threads :queue-size waiting
     :pool (ThreadPoolExecutor. (int threads) (int threads) 0 TimeUnit/MILLISECONDS (LinkedBlockingQueue. (int waiting)) factory)}))

;;; Servers

(defprotocol IHttpServer
  "A server that run-server has started."
  (server-port [http-server] "Returns the port on which http-server listens.")
  (server-status [http-server] "Returns :running, :stopping or :stopped.")
  (-server-stop! [http-server opts] "Does the work of server-stop!."))

;; grace is a promise of the milliseconds that a stop allows, and stopped one that it is over.
(deftype HttpServer [listener grace stopped]
  IHttpServer
  (server-port [_] (rt/http-server-port listener))
  (server-status [_] (cond (realized? stopped) :stopped (realized? grace) :stopping :else :running))
  (-server-stop! [_ {:keys [timeout]}]
    (let [millis (long (or timeout 100))]
      (when (rt/close-http-server listener)
        (deliver grace millis)
        stopped))))

(alter-meta! #'->HttpServer assoc :private true)

(defn server-stop!
  "Frees the port at once, and gives the requests under way :timeout milliseconds (100) before it interrupts them.
  Returns a promise that the server has stopped, or nil if it was told to before."
  ([http-server] (-server-stop! http-server nil))
  ([http-server opts] (-server-stop! http-server opts)))

(defn server-join
  "Waits until server has stopped."
  [^HttpServer server]
  @(.-stopped server)
  nil)

(def ^:private defaults
  {:ip "127.0.0.1" :port 8090 :max-body (* 8 1024 1024) :max-ws (* 4 1024 1024) :max-line 8192 :client-timeout 30000
   :thread 1024 :queue-size 20480 :worker-name-prefix "http-kit-server-worker-" :legacy-return-value? true})

(defn- check-supported [{:keys [proxy-protocol] :as options}]
  (when-let [option (or (some #(when (get options %) %) [:address-finder :channel-factory])
                        (when (#{:enable :optional} proxy-protocol) :proxy-protocol))]
    (throw (UnsupportedOperationException. (str "run-server does not support " option)))))

(defn run-server
  "Starts a server that answers each request with what the Ring handler returns. The program goes on until it is
  stopped. Returns a function that stops it, which takes a :timeout as server-stop! does and has the :local-port in
  its metadata. With :legacy-return-value? false, returns the server instead. Other options:

    :ip              the address to listen on. The default, 127.0.0.1, admits only this machine
    :port            8090, or 0 for any that is free
    :max-body        bytes in a request's body: 8 MiB
    :max-line        bytes in its URI, and in each header: 8192
    :max-ws          bytes in a WebSocket message: 4 MiB
    :client-timeout  milliseconds for which a client may stall: 30000
    :thread          handlers that may run at once: 1024
    :queue-size      requests that may wait for one: 20480
    :worker-pool     an ExecutorService, or a delay of one, to run handlers on
    :ring-async?     if true, handler takes a request, a respond function and a raise function
    :server-header   the Server header, or nil for none
    :error-logger    a function of a message and an exception, in place of printing to *err*"
  [handler & [options]]
  (check-supported options)
  (let [options  (into (assoc defaults :server-header (get options :server-header "http-kit")) (remove (comp nil? val)) options)
        listener (rt/start-http-server (responder handler options) (:ip options) (:port options) options)
        grace    (promise)
        stopped  (promise)
        server   (HttpServer. listener grace stopped)]
    (doto (Thread. #(try (rt/drain-http-server listener @grace) (finally (deliver stopped true))) "server-loop")
      (.setDaemon false)
      .start)
    (if (:legacy-return-value? options)
      (with-meta (fn stop-server [& {:as opts}] (some-> (server-stop! server opts) deref) nil)
        {:local-port (server-port server) :server server})
      server)))
