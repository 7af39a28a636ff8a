;; Addresses, and TCP sockets. No name is ever looked up from an address.

(defn- address-text [octets]
  (apply str (if (= 4 (count octets))
               (interpose "." octets)
               (interpose ":" (for [[high low] (partition 2 octets)] (Integer/toHexString (+ (* 256 high) low)))))))

(defmacro ^:private defaddress [class-name]
  `(defclass ~class-name [~'octets ~'host]
     ~@'[(.toString [_] (str host "/" (address-text octets)))
         (.equals [this other] (and (identical? (class this) (class other)) (= octets (.-octets other))))
         (.hashCode [_] (reduce unchecked-add-int (for [word (partition 4 octets)]
                                                    (unchecked-int (reduce #(+ (* 256 %1) %2) word)))))]))

(defaddress java.net.Inet4Address)

(defaddress java.net.Inet6Address)

(defn- address-of [host bytes]
  (let [octets (mapv #(bit-and % 255) bytes)]
    (case (count octets)
      4  (new java.net.Inet4Address octets host)
      16 (new java.net.Inet6Address octets host)
      (throw (java.net.UnknownHostException. "addr is of illegal length")))))

(defn- loopback-address [] (address-of "localhost" [127 0 0 1]))

(defn- wildcard-address [] (address-of "0.0.0.0" [0 0 0 0]))

(defn- addresses-named [host]
  (if (empty? host)
    [(loopback-address)]
    (let [bare     (or (second (re-matches #"\[(.*)\]" host)) host)
          literal? (re-matches #"[\d.]+|.*:.*" bare)]
      (or (seq (distinct (map #(address-of (when-not literal? host) %) (rt/host-addresses bare))))
          (throw (java.net.UnknownHostException. (str host ": Name or service not known")))))))

(defn- address-matches?
  "Whether the text of address, with all its zeros, matches regex."
  [address regex]
  (some? (re-matches regex (.getHostAddress address))))

(defmembers java.net.InetAddress
  (getByName [host] (first (addresses-named host)))
  (getAllByName [host] (into-array java.net.InetAddress (addresses-named host)))
  (getByAddress ([bytes] (address-of nil bytes)) ([host bytes] (address-of host bytes)))
  (ofLiteral [text]
    (or (when (re-matches #"[\d.]+|.*:.*" text) (try (first (addresses-named text)) (catch java.net.UnknownHostException _)))
        (refuse-argument "Invalid IP address literal: " text)))
  (getLoopbackAddress [] (loopback-address))
  (getLocalHost [] (first (addresses-named (rt/host-name))))
  (.getAddress [this] (byte-array (map unchecked-byte (.-octets this))))
  (.getHostAddress [this] (address-text (.-octets this)))
  (.getHostName [this] (or (.-host this) (if (= (loopback-address) this) "localhost" (.getHostAddress this))))
  (.getCanonicalHostName [this] (.getHostName this))
  (.isLoopbackAddress [this] (address-matches? this #"127\..*|(0:){7}1"))
  (.isAnyLocalAddress [this] (every? zero? (.-octets this)))
  (.isMulticastAddress [this] (address-matches? this #"(22[4-9]|23\d)\..*|ff\w\w:.*"))
  (.isLinkLocalAddress [this] (address-matches? this #"169\.254\..*|fe[89ab]\w:.*"))
  (.isSiteLocalAddress [this] (address-matches? this #"(10|172\.(1[6-9]|2\d|3[01])|192\.168)\..*|fe[c-f]\w:.*")))

(defn- checked-port [port]
  (if (<= 0 port 65535) port (throw (IllegalArgumentException. (str "port out of range:" port)))))

(declare endpoint-at)

(defclass java.net.InetSocketAddress [address number unresolved-host]
  (new ([port] (endpoint-at nil port)) ([host port] (endpoint-at host port)))
  (createUnresolved [host port] (new java.net.InetSocketAddress nil (checked-port port) (required host)))
  (.getAddress [_] address)
  (.getPort [_] number)
  (.getHostName [_] (or unresolved-host (.getHostName address)))
  (.getHostString [_] (or unresolved-host (.-host address) (.getHostAddress address)))
  (.isUnresolved [_] (nil? address))
  (.equals [this other]
    (and (identical? (class this) (class other))
         (= [address number unresolved-host] [(.-address other) (.-number other) (.-unresolved-host other)])))
  (.hashCode [_] (unchecked-add-int (.hashCode (or address unresolved-host)) number))
  (.toString [_]
    (str (if address (.replaceFirst (str address) "/(.*:.*)" "/[$1]") (str unresolved-host "/<unresolved>")) ":" number)))

(defn- endpoint-at [host port]
  (let [address (cond
                  (nil? host)    (wildcard-address)
                  (string? host) (try (first (addresses-named host)) (catch java.net.UnknownHostException _ nil))
                  :else          host)]
    (new java.net.InetSocketAddress address (checked-port port) (when-not address host))))

;;; A socket is an atom of its :descriptor once it has an address, its :local and :remote ends, its :options, its
;;; :timeout, and whether it is :closed?, and :input-shut? or :output-shut?.

(defn- socket-failure [^String message]
  (throw (java.net.SocketException. message)))

(defn- open-state [socket]
  (let [state @(.-cell socket)]
    (if (:closed? state) (socket-failure "Socket is closed") state)))

(defn- note-socket [socket & changes]
  (apply swap! (.-cell socket) assoc changes)
  nil)

(defn- end-of [descriptor local?]
  (let [[bytes port] (rt/socket-end descriptor local?)]
    (endpoint-at (address-of nil bytes) port)))

(defn- with-descriptor
  "Calls (use descriptor address port) for socket and endpoint, making the descriptor if need be. Returns that."
  [socket endpoint use]
  (when (.isUnresolved endpoint)
    (throw (java.net.UnknownHostException. (.getHostName endpoint))))
  (let [{:keys [descriptor options]} (open-state socket)
        address                      (.getHostAddress (.getAddress endpoint))
        descriptor                   (or descriptor (rt/new-socket address))]
    (note-socket socket :descriptor descriptor)
    (run! #(apply rt/set-socket-option descriptor %) options)
    (use descriptor address (.getPort endpoint))
    descriptor))

(defn- bind-socket [socket endpoint]
  (when (:local (open-state socket))
    (socket-failure "Already bound"))
  (let [endpoint   (or endpoint (endpoint-at nil 0))
        descriptor (with-descriptor socket endpoint rt/bind-socket)]
    (note-socket socket :local (endpoint-at (.getAddress endpoint) (.getPort (end-of descriptor true))))
    descriptor))

(defn- set-option [socket option value]
  (some-> (:descriptor (open-state socket)) (rt/set-socket-option option value))
  (swap! (.-cell socket) assoc-in [:options option] value))

(defn- connected-descriptor [socket]
  (let [{:keys [remote descriptor]} (open-state socket)]
    (if remote descriptor (socket-failure "Socket is not connected"))))

(defn- closing-on-failure [socket action]
  (try (action socket) socket (catch Throwable failure (.close socket) (throw failure))))

(defmacro ^:private defsocket [class-name & members]
  `(defclass ~class-name [~'cell]
     ~@'[(.isClosed [_] (boolean (:closed? @cell)))
         (.isBound [_] (some? (:local @cell)))
         (.getLocalSocketAddress [_] (:local @cell))
         (.getLocalPort [_] (or (some-> (:local @cell) .getPort) -1))
         (.getSoTimeout [this] (:timeout (open-state this) 0))
         (.setSoTimeout [this millis] (open-state this) (note-socket this :timeout (not-negative millis)))
         (.getReuseAddress [this] (boolean (:reuse-address (:options (open-state this)))))
         (.setReuseAddress [this on?] (set-option this :reuse-address on?))
         (.setReceiveBufferSize [this size] (set-option this :receive-buffer size))
         (.close [_] (some-> (:descriptor (swap! cell assoc :closed? true)) rt/close-descriptor))]
     ~@members))

(declare socket-with)

(defsocket java.net.Socket
  (new ([] (socket-with {}))
       ([host port] (closing-on-failure (socket-with {}) #(.connect % (endpoint-at (or host "") port))))
       ([host port local-address local-port]
        (closing-on-failure (socket-with {}) #(doto % (.bind (endpoint-at local-address local-port))
                                                      (.connect (endpoint-at (or host "") port))))))
  (.bind [this endpoint] (bind-socket this endpoint))
  (.connect ([this endpoint] (.connect this endpoint 0))
            ([this endpoint millis]
             (when (:remote (open-state this))
               (socket-failure "Already connected"))
             (closing-on-failure this (fn [_]
                                        (let [descriptor (with-descriptor this endpoint #(rt/connect %1 %2 %3 millis))]
                                          (note-socket this :remote endpoint :local (end-of descriptor true)))))))
  (.getInputStream [this]
    (let [descriptor (connected-descriptor this)]
      (input-stream java.io.InputStream
        #(if (:input-shut? @cell) -1 (rt/read-descriptor descriptor %1 %2 %3 nil (:timeout @cell 0)))
        (available [_] (rt/waiting-bytes descriptor))
        (close [_] (.close this)))))
  (.getOutputStream [this]
    (let [descriptor (connected-descriptor this)]
      (output-stream java.io.OutputStream #(rt/write-descriptor descriptor %1 %2 %3 nil)
        (close [_] (.close this)))))
  (.shutdownInput [this] (rt/shut-down-socket (connected-descriptor this) true) (note-socket this :input-shut? true))
  (.shutdownOutput [this] (rt/shut-down-socket (connected-descriptor this) false) (note-socket this :output-shut? true))
  (.isInputShutdown [_] (boolean (:input-shut? @cell)))
  (.isOutputShutdown [_] (boolean (:output-shut? @cell)))
  (.isConnected [_] (some? (:remote @cell)))
  (.getRemoteSocketAddress [_] (:remote @cell))
  (.getInetAddress [_] (some-> (:remote @cell) .getAddress))
  (.getPort [_] (or (some-> (:remote @cell) .getPort) 0))
  (.getLocalAddress [_] (or (some-> (:local @cell) .getAddress) (wildcard-address)))
  (.getTcpNoDelay [this] (boolean (:no-delay (:options (open-state this)))))
  (.setTcpNoDelay [this on?] (set-option this :no-delay on?))
  (.getKeepAlive [this] (boolean (:keep-alive (:options (open-state this)))))
  (.setKeepAlive [this on?] (set-option this :keep-alive on?))
  (.getSoLinger [this] (:linger (:options (open-state this)) -1))
  (.setSoLinger [this on? seconds] (set-option this :linger (if on? seconds -1)))
  (.setSendBufferSize [this size] (set-option this :send-buffer size))
  (.toString [this]
    (if (.isConnected this)
      (str "Socket[addr=" (.getInetAddress this) ",port=" (.getPort this) ",localport=" (.getLocalPort this) "]")
      "Socket[unconnected]")))

(defn- socket-with [state]
  (new java.net.Socket (atom state)))

(declare listener-on)

(defsocket java.net.ServerSocket
  (new ([] (new java.net.ServerSocket (atom {:options {:reuse-address true}})))
       ([port] (listener-on port 0 nil))
       ([port backlog] (listener-on port backlog nil))
       ([port backlog address] (listener-on port backlog address)))
  (.bind ([this endpoint] (.bind this endpoint 0))
         ([this endpoint backlog] (rt/listen (bind-socket this endpoint) (if (pos? backlog) backlog 50))))
  (.accept [this]
    (let [{:keys [local descriptor timeout]} (open-state this)
          accepted (if local (rt/accept descriptor (or timeout 0)) (socket-failure "Socket is not bound yet"))]
      (socket-with {:descriptor accepted :local (end-of accepted true) :remote (end-of accepted false)})))
  (.getInetAddress [_] (some-> (:local @cell) .getAddress))
  (.toString [this]
    (if (.isBound this)
      (str "ServerSocket[addr=" (.getInetAddress this) ",localport=" (.getLocalPort this) "]")
      "ServerSocket[unbound]")))

(defn- listener-on [port backlog address]
  (closing-on-failure (java.net.ServerSocket.) #(.bind % (endpoint-at address port) backlog)))
