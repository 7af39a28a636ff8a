(ns babashka.http-client.interceptors
  "The steps that a request and its response pass through. Each is a map of a :name, and a function under :request
  or :response or both."
  (:require [clojure.java.io :as io]
            [clojure.string :as str])
  (:import (java.io ByteArrayInputStream File InputStream PushbackInputStream Reader SequenceInputStream)
           (java.net URI URLEncoder)
           (java.util.zip GZIPInputStream Inflater InflaterInputStream)))

(defn- key-text [k]
  (if (keyword? k) (subs (str k) 1) (str k)))

(defn- header-key
  "The key under which request has a header, however that is spelt."
  [request header]
  (some #(when (.equalsIgnoreCase ^String header (key-text %)) %) (keys (:headers request))))

(defn- with-header [request header value]
  (update request :headers #(-> % (dissoc (header-key request (name header))) (assoc header value))))

(defn- utf-8 ^bytes [^String text]
  (.getBytes text "UTF-8"))

;;; The address

(def request-method
  "Takes a request's :request-method for its :method, if it has none."
  {:name    ::request-method
   :request (fn [{:keys [method request-method] :as request}]
              (cond-> request (and request-method (not method)) (assoc :method request-method)))})

(defn- ->uri [uri]
  (cond
    (instance? URI uri) uri
    (map? uri)          (let [{:keys [scheme user host port path query fragment]} uri]
                          (URI. (some-> scheme name) user host (int (or port -1)) path query fragment))
    (some? uri)         (URI/create (str uri))
    :else               (throw (IllegalArgumentException. "A request needs a :uri"))))

(def construct-uri
  "Makes a java.net.URI of a request's :uri or :url: a string, or a map of :scheme, :host, :port, :path and :query."
  {:name    ::construct-uri
   :request (fn [request] (assoc request :uri (->uri (or (:uri request) (:url request)))))})

(defn- form-encoded [params]
  (let [encode #(URLEncoder/encode ^String % "UTF-8")]
    (str/join "&" (for [[k value] params
                        item      (if (and (coll? value) (not (map? value))) value [value])]
                    (str (encode (key-text k)) "=" (encode (str item)))))))

(defn uri-with-query
  "Returns uri with new-query, which is encoded already, after any query that it has."
  [^URI uri new-query]
  (URI. (str (.getScheme uri) "://" (.getRawAuthority uri) (.getRawPath uri)
             "?" (some-> (.getRawQuery uri) (str "&")) new-query
             (some->> (.getRawFragment uri) (str "#")))))

(def query-params
  "Adds a request's :query-params to its :uri. A collection repeats its key."
  {:name    ::query-params
   :request (fn [{:keys [query-params] :as request}]
              (cond-> request (seq query-params) (update :uri uri-with-query (form-encoded query-params))))})

;;; Headers

(def accept-header
  "Asks for JSON if a request has :accept :json."
  {:name    ::accept-header
   :request (fn [{:keys [accept] :as request}]
              (case accept
                nil   request
                :json (with-header request :accept "application/json")
                (throw (IllegalArgumentException. (str ":accept can only be :json, not " (pr-str accept))))))})

(def basic-auth
  "Sends a request's :basic-auth, which is [user password] or a map of :user and :pass."
  {:name    ::basic-auth
   :request (fn [{credentials :basic-auth :as request}]
              (if-let [[user password] (if (map? credentials) ((juxt :user :pass) credentials) credentials)]
                (with-header request :authorization
                  (str "Basic " (.encodeToString (java.util.Base64/getEncoder) (utf-8 (str user ":" password)))))
                request))})

(def oauth-token
  "Sends a request's :oauth-token as a bearer token."
  {:name    ::oauth-token
   :request (fn [{token :oauth-token :as request}]
              (cond-> request token (with-header :authorization (str "Bearer " token))))})

;;; Bodies of requests

(def form-params
  "Makes a request's :form-params its body, as a browser would send a form."
  {:name    ::form-params
   :request (fn [{params :form-params :as request}]
              (cond-> request
                params (assoc :body (form-encoded params))
                (and params (not (header-key request "content-type")))
                (with-header :content-type "application/x-www-form-urlencoded")))})

(def ^:private types-by-extension
  {"css" "text/css" "csv" "text/csv" "gif" "image/gif" "gz" "application/gzip" "htm" "text/html" "html" "text/html"
   "jpeg" "image/jpeg" "jpg" "image/jpeg" "js" "text/javascript" "json" "application/json" "md" "text/markdown"
   "mp3" "audio/mpeg" "mp4" "video/mp4" "pdf" "application/pdf" "png" "image/png" "svg" "image/svg+xml"
   "txt" "text/plain" "webp" "image/webp" "xml" "application/xml" "zip" "application/zip"})

(defn- quoted
  "Escapes as browsers do, so that a name cannot end its header."
  [text]
  (str \" (str/escape (key-text text) {\" "%22" \return "%0D" \newline "%0A"}) \"))

(defn- part-head [{:keys [part-name content file-name content-type] field :name}]
  (let [own-name     (when (instance? File content) (.getName ^File content))
        content-type (or content-type
                         (when (string? content) "text/plain; charset=UTF-8")
                         (some->> own-name (re-find #"(?<=\.)[^.]+$") str/lower-case types-by-extension)
                         "application/octet-stream")]
    (when (re-find #"[\r\n]" content-type)
      (throw (IllegalArgumentException. "The :content-type of a part has a line break")))
    (str "Content-Disposition: form-data; name=" (quoted (or part-name field))
         (some->> (or file-name own-name) quoted (str "; filename="))
         "\r\nContent-Type: " content-type
         "\r\nContent-Transfer-Encoding: " (if (string? content) "8bit" "binary") "\r\n\r\n")))

(defn- multipart-body [parts boundary]
  (let [pieces (conj (into [] (mapcat #(vector (str "--" boundary "\r\n" (part-head %)) (:content %) "\r\n")) parts)
                     (str "--" boundary "--\r\n"))]
    (SequenceInputStream. (java.util.Collections/enumeration (mapv #(io/input-stream (cond-> % (string? %) utf-8)) pieces)))))

(def multipart
  "Makes a request's :multipart its body. Each part is a map of a :name and a :content, which is a string or what
  clojure.java.io/input-stream takes, and may have a :part-name, a :file-name and a :content-type."
  {:name    ::multipart
   :request (fn [{parts :multipart :as request}]
              (if parts
                (let [boundary (str "babashka_http_client_Boundary" (random-uuid))]
                  (-> (dissoc request :multipart)
                      (assoc :body (multipart-body parts boundary))
                      (with-header "content-type" (str "multipart/form-data; boundary=" boundary))))
                request))})

;;; Responses

(defn- inflater
  "Within the prelude, new with one argument would set the one field that this class has."
  [raw?]
  (clojure.lang.Reflector/invokeConstructor Inflater (object-array [raw?])))

(defn- decompressed
  "An empty body stays so, whatever its headers say. Servers send deflate both with zlib's header and without."
  [body encoding]
  (let [in    (PushbackInputStream. (io/input-stream body))
        start (.read in)]
    (when-not (neg? start) (.unread in start))
    (cond
      (neg? start)           in
      (= "deflate" encoding) (InflaterInputStream. in (inflater (not= 8 (bit-and start 15))))
      :else                  (GZIPInputStream. in))))

(def decompress-body
  "Undoes a response's gzip or deflate encoding, unless its request has :decompress-body false."
  {:name     ::decompress
   :response (fn [{:keys [request headers body] :as response}]
               (let [encoding (#{"gzip" "deflate"} (some-> (get headers "content-encoding") str str/lower-case))]
                 (cond-> response
                   (and encoding body (not (false? (:decompress-body request)))) (update :body decompressed encoding))))})

(defn- decoded [body as]
  (case as
    :stream (if (string? body) (ByteArrayInputStream. (utf-8 body)) body)
    :string (if (or (instance? InputStream body) (instance? Reader body) (bytes? body)) (slurp body) body)
    :bytes  (cond
              (instance? InputStream body) (with-open [^InputStream in body] (.readAllBytes in))
              (string? body)               (utf-8 body)
              :else                        body)
    (throw (IllegalArgumentException. (str ":as must be :string, :bytes or :stream, not " (pr-str as))))))

(def decode-body
  "Gives a response's :body the form that its request has under :as: :string, which is the default, :bytes or :stream."
  {:name     ::decode-body
   :response (fn [response] (update response :body decoded (or (:as (:request response)) :string)))})

(def unexceptional-statuses
  "The statuses for which a request does not throw."
  #{200 201 202 203 204 205 206 207 300 301 302 303 304 307})

(def throw-on-exceptional-status-code
  "Throws an ex-info of a response whose status is exceptional, unless its request has :throw false."
  {:name     ::throw-on-exceptional-status-code
   :response (fn [{:keys [status request] :as response}]
               (when-not (or (nil? status) (unexceptional-statuses status) (false? (:throw request)))
                 (throw (ex-info (str "Exceptional status code: " status) response)))
               response)})

(def default-interceptors
  "Those of a request that has no :interceptors. It passes through them in order, and its response in reverse."
  [throw-on-exceptional-status-code request-method construct-uri accept-header basic-auth oauth-token query-params
   form-params multipart decode-body decompress-body])
