(ns babashka.process.pprint
  "Once this is loaded, pprint shows a process as a map, and does not wait for it."
  (:require [babashka.process]
            [clojure.pprint :as pprint]))

(defmethod pprint/simple-dispatch babashka.process.Process [process]
  (pprint/simple-dispatch (into {} process)))
