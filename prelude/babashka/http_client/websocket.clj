(ns babashka.http-client.websocket
  "Talks to a server over a WebSocket."
  (:require [babashka.http-client.interceptors :as interceptors]
            [clj-jit.http :as http]
            [clojure.string :as str])
  (:import (java.io IOException)
           (java.nio ByteBuffer)
           (java.util.concurrent CompletableFuture)))

(defn- payload [data]
  (cond
    (instance? CharSequence data) (str data)
    (bytes? data)                 data
    (instance? ByteBuffer data)   (let [bytes (byte-array (.remaining ^ByteBuffer data))] (.get ^ByteBuffer data bytes) bytes)
    :else (throw (IllegalArgumentException. "A WebSocket sends text, bytes or a ByteBuffer"))))

(defn- outcome [ws sent?]
  (if sent? (CompletableFuture/completedFuture ws) (CompletableFuture/failedFuture (IOException. "Output closed"))))

(defn- send-part
  "Keeps the parts of a message in the atom unsent until the last is there."
  [channel unsent data last?]
  (let [[earlier] (swap-vals! unsent #(if last? [] (conj % data)))
        parts     (conj earlier data)]
    (or (not last?)
        (rt/channel-send channel :message (cond
                                            (empty? earlier) data
                                            (string? data)   (str/join parts)
                                            :else            (byte-array (apply concat parts)))))))

(defn- socket [channel subprotocol]
  (let [unsent   (atom [])
        closing? (atom false)
        closed?  #(= :closed (rt/channel-state channel))]
    (reify java.net.http.WebSocket
      (sendText [ws data last?] (outcome ws (send-part channel unsent (payload data) last?)))
      (sendBinary [ws data last?] (outcome ws (send-part channel unsent (payload data) last?)))
      (sendPing [ws data] (outcome ws (rt/channel-send channel :ping (payload data))))
      (sendPong [ws data] (outcome ws (rt/channel-send channel :pong (payload data))))
      (sendClose [ws code reason]
        (let [sent? (and (not @closing?) (rt/channel-finish channel code reason))]
          (reset! closing? true)
          (outcome ws sent?)))
      ;; Messages are delivered without being asked for.
      (request [_ _count])
      (getSubprotocol [_] subprotocol)
      (isOutputClosed [_] (or @closing? (closed?)))
      (isInputClosed [_] (closed?))
      (abort [_] (rt/channel-end channel)))))

(defn- attach
  "Has the callbacks told of what comes over channel. One that throws ends the socket."
  [ws channel {:keys [on-open on-message on-ping on-pong on-close on-error]}]
  (let [guarded #(fn [& arguments]
                   (try (apply % arguments) (catch Throwable e (rt/channel-end channel) (when on-error (on-error ws e)))))
        wrapped #(if (bytes? %) (ByteBuffer/wrap %) %)]
    (when on-message (rt/channel-listen channel :message (guarded #(on-message ws (wrapped %) true))))
    (when on-ping (rt/channel-listen channel :ping (guarded #(on-ping ws (wrapped %)))))
    (when on-pong (rt/channel-listen channel :pong (guarded #(on-pong ws (wrapped %)))))
    (when on-close
      (rt/channel-listen channel :close (guarded #(when-not (= :here %1) (on-close ws (if (= :lost %1) 1006 %1) %2)))))
    (when on-open ((guarded on-open) ws))
    ws))

(defn websocket
  "Connects to :uri, whose scheme is ws or wss, and returns a java.net.http.WebSocket; with :async true, a
  CompletableFuture of it. Other options are :headers, :subprotocols, :connect-timeout in milliseconds, a :client,
  and callbacks, which run one at a time and take the socket first:

    :on-open     it is connected
    :on-message  a string or a ByteBuffer, and true, since a message always comes whole
    :on-ping     a ByteBuffer
    :on-pong     a ByteBuffer
    :on-close    the code and the reason. The code is 1006 if the connection was lost
    :on-error    what another callback threw"
  [{:keys [client headers subprotocols connect-timeout async] :as opts}]
  (let [url     (http/address (:uri ((:request interceptors/construct-uri) opts)) {"ws" "http" "wss" "https"})
        headers (cond-> (http/normal-headers headers)
                  (seq subprotocols) (assoc "sec-websocket-protocol" (str/join ", " subprotocols)))
        options (assoc (http/transport (:client client)) :timeout connect-timeout)
        connect #(rt/open-websocket url headers options (fn [channel subprotocol] (attach (socket channel subprotocol) channel opts)))]
    (if async (http/in-background (:client client) connect) (connect))))

(defn- buffer [data]
  (let [data (payload data)]
    (ByteBuffer/wrap (if (string? data) (.getBytes ^String data "UTF-8") data))))

(defn send!
  "Sends data: a CharSequence as text, and bytes or a ByteBuffer as binary. With :last false, the next send goes on
  with the same message. Returns a CompletableFuture of ws."
  ([ws data] (send! ws data nil))
  ([^java.net.http.WebSocket ws data {last? :last :or {last? true}}]
   (if (instance? CharSequence data) (.sendText ws data (boolean last?)) (.sendBinary ws (buffer data) (boolean last?)))))

(defn ping!
  "Sends a ping with data, of at most 125 bytes. Returns a CompletableFuture of ws."
  [^java.net.http.WebSocket ws data]
  (.sendPing ws (buffer data)))

(defn pong!
  "Sends a pong with data, of at most 125 bytes. Returns a CompletableFuture of ws."
  [^java.net.http.WebSocket ws data]
  (.sendPong ws (buffer data)))

(defn close!
  "Tells the server that ws is closing, with status-code or 1000. Returns a CompletableFuture of ws."
  ([ws] (close! ws 1000 ""))
  ([^java.net.http.WebSocket ws status-code reason] (.sendClose ws status-code reason)))

(defn abort!
  "Drops the connection of ws without a word to the server."
  [^java.net.http.WebSocket ws]
  (.abort ws))
