(ns clojure.java.basis.impl
  "Where clojure.java.basis keeps its maps."
  (:require [clojure.edn :as edn]))

(def init-basis
  "A delay of the map in the file that the property clojure.basis names, or of nil."
  (delay (let [path (System/getProperty "clojure.basis")]
           (when (and path (.exists (java.io.File. path)))
             (edn/read-string {:default tagged-literal} (slurp path))))))

(def the-basis "A delay of an atom of the basis as it is now." (delay (atom @init-basis)))

(defn update-basis!
  "Makes (apply f basis args) the current basis."
  [f & args]
  (swap! @the-basis #(apply f % args)))
