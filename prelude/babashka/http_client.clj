(ns babashka.http-client
  "Makes HTTP requests."
  (:refer-clojure :exclude [get])
  (:require [babashka.http-client.interceptors :as interceptors]
            [clj-jit.http :as http])
  (:import (java.util.concurrent CompletableFuture CompletionException Executor Executors)))

;;; Clients

(defn- unsupported [what]
  (throw (UnsupportedOperationException. (str "babashka.http-client does not support " what))))

(defn- option-map [option value]
  (if (or (nil? value) (map? value)) value (unsupported (str "a " (.getName (class value)) " as " option))))

(defn ->Authenticator
  "Returns a client's :authenticator for a map of :user and :pass, which it sends when a server asks for them."
  [opts]
  (option-map :authenticator opts))

(defn ->ProxySelector
  "Returns a client's :proxy for a map of :host and :port."
  [opts]
  (option-map :proxy opts))

(defn ->SSLContext
  "Returns a client's :ssl-context for a map. With :insecure true it accepts any certificate. Key stores and trust
  stores throw: name other authorities with the variable SSL_CERT_FILE."
  [opts]
  (when-let [store (some #{:key-store :trust-store} (keys (option-map :ssl-context opts)))]
    (unsupported (str store ". SSL_CERT_FILE names other authorities")))
  opts)

(defn ->SSLParameters
  "Throws unless opts is nil, since ciphers and protocols cannot be chosen."
  [opts]
  (when opts (unsupported :ssl-parameters)))

(defn ->CookieHandler
  "Throws unless opts is nil, since a client keeps no cookies. Send them in a Cookie header."
  [opts]
  (when opts (unsupported :cookie-handler)))

(defn ->Executor
  "Returns opts if it is an Executor, or else a pool of its :threads, or nil if it names none."
  [opts]
  (cond
    (instance? Executor opts) opts
    (pos-int? (:threads opts)) (Executors/newFixedThreadPool (:threads opts))))

(def default-client-opts
  "The options of the client that serves a request with no :client."
  {:follow-redirects :normal
   :request          {:headers {:accept "*/*" :accept-encoding ["gzip" "deflate"] :user-agent "babashka.http-client/0.4.23"}}})

(defn client
  "Returns a :client for requests. It has none of default-client-opts unless opts does. Options:

    :follow-redirects  :never, :always, or :normal for all but those from https to http
    :connect-timeout   in milliseconds
    :request           defaults for its requests
    :proxy             a map of :host and :port, in place of the proxy that the environment names
    :authenticator     see ->Authenticator
    :ssl-context       see ->SSLContext
    :executor          runs its :async requests; see ->Executor"
  [opts]
  (->CookieHandler (:cookie-handler opts))
  (->SSLParameters (:ssl-parameters opts))
  (when-not (contains? #{nil false :never :normal :always} (:follow-redirects opts))
    (throw (IllegalArgumentException. ":follow-redirects must be :never, :normal or :always")))
  {:client  (-> (select-keys opts [:follow-redirects :connect-timeout])
                (assoc :proxy (->ProxySelector (:proxy opts))
                       :authenticator (->Authenticator (:authenticator opts))
                       :ssl-context (->SSLContext (:ssl-context opts))
                       :executor (->Executor (:executor opts))))
   :request (:request opts)
   :type    ::client})

(def ^:private default-client (delay (client default-client-opts)))

;;; Requests

(defn- with-defaults [defaults {:keys [headers] :as opts}]
  (let [given    (into #{} (map http/header-name) (keys headers))
        defaults (cond-> defaults
                   (:headers defaults) (update :headers #(into {} (remove (comp given http/header-name key)) %)))]
    (merge-with #(if (and (map? %1) (or (map? %2) (nil? %2))) (merge %1 %2) %2) defaults opts)))

(defn- pass-through [chain stage message]
  (reduce #(%2 %1) message (keep stage chain)))

(defn- failure-map [request e]
  (let [cause (if (instance? CompletionException e) (ex-cause e) e)]
    {:ex e :ex-cause cause :ex-data (ex-data cause) :ex-message (ex-message cause) :request request}))

(defn- with-callbacks [^CompletableFuture response {:keys [async-then async-catch] :as request}]
  (cond-> response
    async-then  (.thenApply (reify java.util.function.Function (apply [_ result] (async-then result))))
    async-catch (.exceptionally (reify java.util.function.Function (apply [_ e] (async-catch (failure-map request e)))))))

(defn request
  "Sends a request, and returns a map of the response's :status, :headers, :body and final :uri, and the :request.
  Throws an ex-info of that map for an exceptional status, unless :throw is false. Options:

    :uri              a string, a URI, or a map of :scheme, :host, :port, :path and :query
    :method           a keyword, by default :get
    :headers          a map by strings or keywords. A collection repeats its header
    :query-params     a map to add to the URI
    :body             a string, bytes, a file, a path or an input stream
    :form-params      a map to send as a form
    :multipart        parts to send; see babashka.http-client.interceptors/multipart
    :basic-auth       [user password], or a map of :user and :pass
    :oauth-token      a bearer token
    :accept           :json, to ask for that
    :as               the body's form: :string (the default), :bytes, or a :stream that the caller closes
    :decompress-body  false, to leave gzip or deflate as it came
    :timeout          milliseconds to wait for the response's headers
    :async            true, to get a CompletableFuture of the response
    :async-then       a function of that response, whose result takes its place
    :async-catch      the same for a failure, given a map of :ex, :ex-cause, :ex-data, :ex-message and :request
    :client           what client returns, or a function from a request to a response
    :interceptors     in place of the default ones"
  [opts]
  (let [chosen   (or (:client opts) @default-client)
        settings (:client chosen chosen)
        request  (with-defaults (:request chosen) opts)
        chain    (or (:interceptors request) interceptors/default-interceptors)
        request  (pass-through chain :request request)
        send     (if (map? settings) #(http/send-request settings %) settings)
        respond  #(pass-through (reverse chain) :response (assoc (send request) :request request))]
    (if (:async request)
      (with-callbacks (http/in-background settings respond) request)
      (respond))))

(defmacro ^:private defverb [verb]
  (let [method (keyword verb)]
    `(defn ~verb
       ~(str "Sends a " (.toUpperCase (name verb)) " request to uri. The options and the result are those of request.")
       ([~'uri] (~verb ~'uri nil))
       ([~'uri ~'opts] (request (assoc ~'opts :uri ~'uri :method ~method))))))

(defverb get)
(defverb head)
(defverb post)
(defverb put)
(defverb patch)
(defverb delete)
