(ns ^:no-doc clj-jit.http
  "What babashka.http-client and its WebSockets share: sending a request by the settings of a client."
  (:require [babashka.http-client.interceptors :as interceptors]
            [clojure.string :as str])
  (:import (java.io File FileInputStream IOException InputStream)
           (java.net URI)
           (java.util.concurrent CompletableFuture)))

(defn header-name
  "Returns the key of a header as a string in lower case."
  [k]
  (str/lower-case (if (keyword? k) (name k) (str k))))

(defn normal-headers
  "Returns headers by their names in lower case. Of two spellings of one name, a keyword wins."
  [headers]
  (into {} (map (fn [[k value]] [(header-name k) value])) (sort-by (comp keyword? key) headers)))

(defn address
  "Returns the URL to ask for uri, which must have a host and a key of schemes. Its scheme is the value of that key."
  [^URI uri schemes]
  (let [scheme (schemes (some-> (.getScheme uri) str/lower-case))
        server (some-> (.getRawAuthority uri) (str/replace #".*@" ""))]
    (when-not (and scheme server)
      (throw (IllegalArgumentException. (if scheme (str "unsupported URI " uri) (str "invalid URI scheme " (.getScheme uri))))))
    (str scheme "://" server (.getRawPath uri) (some->> (.getRawQuery uri) (str "?")))))

(defn transport
  "Returns the options for the network that the settings of a client give."
  [{:keys [connect-timeout ssl-context] {:keys [host port]} :proxy}]
  {:connect-timeout connect-timeout
   :insecure        (:insecure ssl-context)
   :proxy           (when host (str "http://" (if (re-find #"^[^\[].*:" host) (str "[" host "]") host) ":" port))})

(defn in-background
  "Returns a CompletableFuture of calling f, on the :executor in the settings of a client if there is one."
  [{:keys [executor]} f]
  (CompletableFuture/supplyAsync (reify java.util.function.Supplier (get [_] (f)))
                                 (or executor clojure.lang.Agent/soloExecutor)))

(defn- body-file [body]
  (cond
    (instance? File body)               body
    (instance? java.nio.file.Path body) (.toFile ^java.nio.file.Path body)))

(defn- response-headers [lines]
  (update-vals (group-by first lines) #(if (next %) (mapv second %) (second (first %)))))

(defn- exchange [{:keys [method uri headers body]} options]
  (let [url     (address uri {"http" "http" "https" "https"})
        file    ^File (body-file body)
        _       (when-not (or file (nil? body) (string? body) (bytes? body) (instance? InputStream body))
                  (throw (ex-info (str "A :body cannot be a " (.getName (class body))) {:body body})))
        headers (cond-> headers
                  (not (instance? InputStream body)) (dissoc "content-length")
                  (some-> file .isFile)              (assoc "content-length" (.length file)))
        [status _ lines stream] (rt/http-exchange method url headers (if file (FileInputStream. file) body) options)]
    {:status status :body stream :version :http1.1 :headers (response-headers lines) :uri uri}))

(def ^:private most-requests
  "How many requests one chain of redirects may make. The response to the last is returned as it is."
  5)

(defn- origin [^URI uri]
  (let [scheme (some-> (.getScheme uri) str/lower-case)]
    [scheme (some-> (or (.getHost uri) (.getRawAuthority uri)) str/lower-case)
     (if (neg? (.getPort uri)) ({"http" 80 "https" 443} scheme) (.getPort uri))]))

(defn- redirect-target [^URI uri location]
  (try
    (let [base (if (empty? (.getRawPath uri)) (.resolve uri "/") uri)]
      (.resolve base (str (when (str/starts-with? location "?") (.getRawPath base)) location)))
    (catch IllegalArgumentException e (throw (IOException. "The server redirected to an invalid address" e)))))

(defn- redirected
  "The request that response sends on to, or nil."
  [{:keys [method uri] :as request} {:keys [status] {:strs [location]} :headers} policy]
  (when (and (#{:normal :always} policy) (#{301 302 303 307 308} status) (string? location))
    (let [target    (redirect-target uri location)
          [from to] (map (comp first origin) [uri target])]
      (when (or (= "https" to) (and (= "http" to) (or (= "http" from) (= :always policy))))
        (cond-> (assoc request :uri target)
          (if (= 303 status) (not= "HEAD" method) (and (= "POST" method) (< status 303)))
          (-> (assoc :method "GET" :body nil) (update :headers dissoc "content-type" "content-length"))

          (not= (origin uri) (origin target))
          (-> (dissoc :authenticator) (update :headers dissoc "authorization" "proxy-authorization" "cookie" "host")))))))

(defn- authenticated
  "The request that answers a response's demand for a password, or nil."
  [{:keys [authenticator] :as request} {:keys [status headers]}]
  (when (and authenticator (= 401 status) (re-find #"(?i)\bbasic\b" (str (headers "www-authenticate"))))
    (-> ((:request interceptors/basic-auth) (assoc request :basic-auth authenticator))
        (update :headers normal-headers)
        (dissoc :authenticator))))

(defn send-request
  "Sends request, which has passed its interceptors, and returns the response with a stream for its body."
  [settings {:keys [method timeout] :as request}]
  (let [options (assoc (transport settings) :timeout timeout)]
    (loop [request (assoc (select-keys request [:uri :body])
                          :method (str/upper-case (name (or method :get)))
                          :headers (normal-headers (:headers request))
                          :authenticator (:authenticator settings))
           made    1]
      (let [response (exchange request options)
            further  (when (< made most-requests)
                       (or (redirected request response (:follow-redirects settings)) (authenticated request response)))]
        (when further
          (.close ^InputStream (:body response))
          (when (instance? InputStream (:body further))
            (throw (IOException. (str "Status " (:status response) " asks for the body again, but a stream can be sent only once")))))
        (if further (recur further (inc made)) response)))))
