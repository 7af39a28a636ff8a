;; URL's cold members, and its connections. One has its url, a volatile of its settings, and a delay of its response: a
;; map of the :headers, as pairs, and a function to :open the contents. That of HTTP has a :status and a :reason too.

(defn- url-file-path [^java.net.URL url]
  (java.net.URLDecoder/decode (.replace (.getPath url) "+" "%2B") "UTF-8"))

(defhidden FileConnection [url settings response] [java.net.URLConnection])

(defhidden JarConnection [url settings response] [java.net.JarURLConnection])

(defhidden HttpConnection [url settings response] [java.net.HttpURLConnection])

(defhidden HttpsConnection [url settings response] [javax.net.ssl.HttpsURLConnection])

(defn- setting [connection key]
  (get @(.-settings connection) key))

(defn- set-setting [connection key value]
  (vswap! (.-settings connection) assoc key value)
  nil)

(defn- check-unconnected [connection]
  (when (realized? (.-response connection))
    (throw (IllegalStateException. "Already connected"))))

(defn- set-before-connecting [connection key value]
  (check-unconnected connection)
  (set-setting connection key value))

(defn- time-limit [millis]
  (if (neg? millis) (throw (IllegalArgumentException. "timeouts can't be negative")) (boxed-int millis)))

(defn- named-header? [wanted [header]]
  (.equalsIgnoreCase ^String header wanted))

(defn- header-value [headers wanted]
  (second (last (filter #(named-header? wanted %) headers))))

(defn- header-map [headers]
  (let [by-name (java.util.TreeMap. String/CASE_INSENSITIVE_ORDER)]
    (doseq [[header text] headers]
      (.put by-name header (conj (or (.get by-name header) []) text)))
    (java.util.Collections/unmodifiableMap by-name)))

;;; Files and jars

(defn- http-date [millis]
  (.format (java.time.format.DateTimeFormatter/ofPattern "EEE, dd MMM yyyy HH:mm:ss 'GMT'" java.util.Locale/US)
           (.atZone (java.time.Instant/ofEpochMilli millis) java.time.ZoneOffset/UTC)))

(defn- local-response [url size ^java.io.File file]
  {:headers [["content-length" (str size)] ["last-modified" (http-date (.lastModified file))]]
   :open    (memoize #(rt/open-local-url url))})

(defn- file-response [url]
  (let [file (java.io.File. (url-file-path url))]
    (when-not (.exists file)
      (throw (java.io.FileNotFoundException. (str file " (No such file or directory)"))))
    (local-response url (.length file) file)))

(defn- jar-url-parts
  "The URL of the jar, and the name of the entry or nil."
  [url]
  (let [[_ jar entry] (or (re-matches #"jar:(.*?)!/([^#]*).*" (str url)) (throw (java.net.MalformedURLException. "no !/ in spec")))]
    [(java.net.URL. jar) (not-empty (subs (url-file-path (java.net.URL. (str "file:/" entry))) 1))]))

(defn- jar-response [url]
  (let [[jar-url entry-name] (jar-url-parts url)
        file                 (java.io.File. (url-file-path jar-url))
        entry                (with-open [jar (java.util.jar.JarFile. file)] (some->> entry-name (.getJarEntry jar)))]
    (when (and entry-name (nil? entry))
      (throw (java.io.FileNotFoundException. (str "JAR entry " entry-name " not found in jar file " file))))
    (assoc (local-response url (if entry (.getSize entry) (.length file)) file) :entry entry :file file)))

(defmembers java.net.JarURLConnection
  (.getJarFileURL [this] (first (jar-url-parts (.-url this))))
  (.getEntryName [this] (second (jar-url-parts (.-url this))))
  (.getJarEntry [this] (:entry @(.-response this)))
  (.getJarFile [this] (java.util.jar.JarFile. (:file @(.-response this))))
  (.getManifest [this] (with-open [jar (.getJarFile this)] (.getManifest jar)))
  (.getMainAttributes [this] (some-> (.getManifest this) .getMainAttributes)))

;;; HTTP

(def ^:private most-redirects 20)

(defn- redirected
  "The request that a response sends on to, or nil. As on the JVM, none leads to another protocol, and no
  credentials go to another server."
  [{:keys [url method] :as request} status headers]
  (when-let [target (when (and (:follows? request) (#{301 302 303 307 308} status))
                      (some->> (header-value headers "location") (java.net.URL. url)))]
    (let [private? (fn [header] (some #(named-header? % header) ["authorization" "proxy-authorization" "cookie"]))]
      (when (= (.getProtocol url) (.getProtocol target))
        (cond-> (assoc request :url target)
          (and (= "POST" method) (< status 307))          (assoc :method "GET" :body nil :headers [])
          (not= (.getAuthority url) (.getAuthority target)) (update :headers #(remove private? %)))))))

(defn- socket-timeout [e]
  (java.net.SocketTimeoutException.
   (if (instance? java.net.http.HttpConnectTimeoutException e) "Connect timed out" "Read timed out")))

(defn- http-response [{:keys [url method headers body connect-millis read-millis] :as request} redirects-left]
  (let [sent    (cond-> (vec headers)
                  (and body (= "POST" method) (not (header-value headers "content-type")))
                  (conj ["Content-Type" "application/x-www-form-urlencoded"]))
        address (str (.getProtocol url) "://" (.getHost url) (when-not (neg? (.getPort url)) (str ":" (.getPort url))) (.getFile url))
        [status reason headers stream] (try
                                         (rt/http-exchange method address (map #(apply rt/map-entry %) sent) (some-> body .toByteArray)
                                                           {:connect-timeout connect-millis :timeout read-millis :read-timeout read-millis})
                                         (catch java.net.http.HttpTimeoutException e (throw (socket-timeout e))))]
    (if-let [further (redirected request status headers)]
      (do (.close stream)
          (when (zero? redirects-left)
            (throw (java.net.ProtocolException. (str "Server redirected too many times (" most-redirects ")"))))
          (recur further (dec redirects-left)))
      {:url url :status status :reason reason :headers headers :stream stream
       :open (fn []
               (cond
                 (< status 400)      stream
                 (#{404 410} status) (throw (java.io.FileNotFoundException. (str url)))
                 :else               (io-failure (str "Server returned HTTP response code: " status " for URL: " url))))})))

(defn- response-so-far
  "The response if it has come, or nil."
  [connection]
  (when (realized? (.-response connection))
    (try @(.-response connection) (catch java.io.IOException _ nil))))

(defmembers java.net.HttpURLConnection
  :also (into {} (for [[start titles] {200 '[OK CREATED ACCEPTED NOT_AUTHORITATIVE NO_CONTENT RESET PARTIAL]
                                       300 '[MULT_CHOICE MOVED_PERM MOVED_TEMP SEE_OTHER NOT_MODIFIED USE_PROXY]
                                       400 '[BAD_REQUEST UNAUTHORIZED PAYMENT_REQUIRED FORBIDDEN NOT_FOUND BAD_METHOD
                                             NOT_ACCEPTABLE PROXY_AUTH CLIENT_TIMEOUT CONFLICT GONE LENGTH_REQUIRED
                                             PRECON_FAILED ENTITY_TOO_LARGE REQ_TOO_LONG UNSUPPORTED_TYPE]
                                       500 '[INTERNAL_ERROR NOT_IMPLEMENTED BAD_GATEWAY UNAVAILABLE GATEWAY_TIMEOUT VERSION]}
                       [offset title] (map-indexed vector titles)]
                   [(str "-HTTP_" title) #(boxed-int (+ start offset))]))
  (.getRequestMethod [this] (setting this :method))
  (.setRequestMethod [this method]
    (when-not (#{"GET" "POST" "HEAD" "OPTIONS" "PUT" "DELETE" "TRACE"} method)
      (throw (java.net.ProtocolException. (str "Invalid HTTP method: " method))))
    (set-before-connecting this :method method))
  (.getInstanceFollowRedirects [this] (setting this :follows?))
  (.setInstanceFollowRedirects [this follows?] (set-setting this :follows? follows?))
  ;; The request is sent whole, once the response is asked for.
  (.setChunkedStreamingMode [this _size] (check-unconnected this))
  (.setFixedLengthStreamingMode [this _size] (check-unconnected this))
  (.connect [this] (when-not (setting this :output?) @(.-response this) nil))
  (.getOutputStream [this]
    (when-not (setting this :output?)
      (throw (java.net.ProtocolException. "cannot write to a URLConnection if doOutput=false - call setDoOutput(true)")))
    (when (realized? (.-response this))
      (throw (java.net.ProtocolException. "Cannot write output after reading input.")))
    (:body (vswap! (.-settings this) #(-> % (update :method (fn [method] ({"GET" "POST"} method method)))
                                          (update :body (fn [body] (or body (java.io.ByteArrayOutputStream.))))))))
  (.getResponseCode [this] (:status @(.-response this)))
  (.getResponseMessage [this] (:reason @(.-response this)))
  (.getErrorStream [this] (let [{:keys [status stream]} (response-so-far this)] (when (some-> status (>= 400)) stream)))
  (.usingProxy [_] false)
  (.disconnect [this] (some-> (response-so-far this) :stream .close)))

;;; What all have

(defn- response-headers [connection]
  (try (:headers @(.-response connection)) (catch java.io.IOException _ nil)))

(defn- parsed-header [connection header parse fallback]
  (or (try (some-> (.getHeaderField connection header) parse) (catch RuntimeException _ nil)) fallback))

(defn- http-date-millis [text]
  (.toEpochMilli (java.time.Instant/from (.parse java.time.format.DateTimeFormatter/RFC_1123_DATE_TIME text))))

(defmembers java.net.URLConnection
  (.getURL [this] (:url (response-so-far this) (.-url this)))
  (.connect [this] @(.-response this) nil)
  (.getInputStream [this] ((:open @(.-response this))))
  (.getOutputStream [_] (throw (java.net.UnknownServiceException. "protocol doesn't support output")))
  (.getDoInput [this] (setting this :input?))
  (.setDoInput [this input?] (set-before-connecting this :input? input?))
  (.getDoOutput [this] (setting this :output?))
  (.setDoOutput [this output?] (set-before-connecting this :output? output?))
  (.getUseCaches [this] (setting this :caches?))
  (.setUseCaches [this caches?] (set-before-connecting this :caches? caches?))
  (.getConnectTimeout [this] (setting this :connect-millis))
  (.setConnectTimeout [this millis] (set-setting this :connect-millis (time-limit millis)))
  (.getReadTimeout [this] (setting this :read-millis))
  (.setReadTimeout [this millis] (set-setting this :read-millis (time-limit millis)))
  (.getRequestProperty [this header] (header-value (setting this :headers) header))
  (.getRequestProperties [this] (check-unconnected this) (header-map (setting this :headers)))
  (.addRequestProperty [this header text]
    (set-before-connecting this :headers (conj (setting this :headers) [(required header) (str text)])))
  (.setRequestProperty [this header text]
    (set-before-connecting this :headers (filterv #(not (named-header? header %)) (setting this :headers)))
    (.addRequestProperty this header text))
  (.getHeaderFields [this] (header-map (response-headers this)))
  (.getHeaderField [this header]
    (if (number? header) (rt/absent "A header by its position") (header-value (response-headers this) header)))
  (.getHeaderFieldInt [this header fallback] (boxed-int (parsed-header this header #(Integer/parseInt %) fallback)))
  (.getHeaderFieldLong [this header fallback] (parsed-header this header parse-long fallback))
  (.getHeaderFieldDate [this header fallback] (parsed-header this header http-date-millis fallback))
  (.getContentLength [this] (.getHeaderFieldInt this "content-length" -1))
  (.getContentLengthLong [this] (.getHeaderFieldLong this "content-length" -1))
  (.getContentType [this]
    (if (instance? java.net.HttpURLConnection this)
      (.getHeaderField this "content-type")
      (or (content-type-among known-content-types (.getPath (.getURL this))) (rt/absent "The content type of this file"))))
  (guessContentTypeFromName [file-name] (content-type-among known-content-types file-name))
  (getFileNameMap [] (reify java.net.FileNameMap (getContentTypeFor [_ file-name] (content-type-among known-content-types file-name))))
  (.getContentEncoding [this] (.getHeaderField this "content-encoding"))
  (.getDate [this] (.getHeaderFieldDate this "date" 0))
  (.getExpiration [this] (.getHeaderFieldDate this "expires" 0))
  (.getLastModified [this] (.getHeaderFieldDate this "last-modified" 0)))

(defn- url-connection [^java.net.URL url]
  (let [settings (volatile! {:url url :method "GET" :headers [] :follows? true :input? true :output? false :caches? true
                             :connect-millis (boxed-int 0) :read-millis (boxed-int 0)})
        fetched  (delay (http-response @settings most-redirects))]
    (case (.getProtocol url)
      "file"  (FileConnection. url settings (delay (file-response url)))
      "jar"   (JarConnection. url settings (delay (jar-response url)))
      "http"  (HttpConnection. url settings fetched)
      "https" (HttpsConnection. url settings fetched)
      (rt/absent (str "A connection to " url)))))

(defmembers java.net.URL
  (new ([protocol-or-context host-or-spec file-or-handler]
        (cond
          (string? protocol-or-context) (java.net.URL. protocol-or-context host-or-spec -1 file-or-handler)
          file-or-handler               (rt/absent "A URLStreamHandler")
          :else                         (java.net.URL. protocol-or-context host-or-spec)))
       ([protocol host port file]
        (let [host (if (re-find #"^[^\[].*:" (str host)) (str "[" host "]") host)]
          (java.net.URL. (str protocol ":" (when (seq host) (str "//" host (when-not (= -1 port) (str ":" port)))) file)))))
  (of [uri handler] (if handler (rt/absent "A URLStreamHandler") (.toURL ^java.net.URI uri)))
  (.sameFile [url other] (= (first (.split (str url) "#")) (first (.split (str other) "#"))))
  (.getDefaultPort [url] (boxed-int ({"http" 80 "https" 443 "ftp" 21} (.getProtocol url) -1)))
  (.openConnection [url] (url-connection url))
  (.openStream [url]
    (if (#{"http" "https"} (.getProtocol url)) (.getInputStream (url-connection url)) (rt/open-local-url url))))
