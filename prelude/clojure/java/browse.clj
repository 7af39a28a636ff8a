(ns clojure.java.browse
  "Opens a web browser."
  (:require [clojure.java.process :as process]))

(def ^:dynamic *open-url-script*
  "An atom of the program that opens a URL. While it is :uninitialized, that is the system's own."
  (atom :uninitialized))

(defn browse-url
  "Shows url in a browser, without waiting for it. Returns true."
  [url]
  (let [chosen  @*open-url-script*
        program (cond
                  (string? chosen)                             chosen
                  (= "Mac OS X" (System/getProperty "os.name")) "open"
                  :else                                        "xdg-open")]
    (process/start {:out :discard :err :discard} program (str url))
    true))
