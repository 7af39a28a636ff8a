;; Class loaders. There is one, and what is added to it goes at the end of the class path.

(defmembers java.lang.ClassLoader
  (getSystemResource [path] (first (rt/resources path)))
  (getSystemResources [path] (java.util.Collections/enumeration (vec (rt/resources path))))
  (getSystemResourceAsStream [path] (some-> (first (rt/resources path)) .openStream))
  (.getResource [_ path] (ClassLoader/getSystemResource path))
  (.resources [_ path] (rt/new-stream java.util.stream.Stream (rt/resources path) nil))
  (.getResources [_ path] (ClassLoader/getSystemResources path))
  (.getResourceAsStream [_ path] (ClassLoader/getSystemResourceAsStream path)))

(def ^:private added-urls (atom []))

(defmembers java.net.URLClassLoader
  (.findResource [_ path] (ClassLoader/getSystemResource path))
  (.findResources [_ path] (ClassLoader/getSystemResources path))
  (.getURLs [_] (into-array java.net.URL @added-urls)))

(defmembers clojure.lang.DynamicClassLoader
  (new ([] (clojure.lang.RT/baseLoader)) ([_parent] (clojure.lang.RT/baseLoader)))
  (.addURL [_ ^java.net.URL url]
    (when-not (= "file" (.getProtocol url))
      (rt/absent (str "Adding " url " to the class path")))
    (rt/add-class-path (url-file-path url))
    (swap! added-urls #(if (some #{url} %) % (conj % url)))
    nil))
