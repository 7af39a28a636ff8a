(ns clojure.tools.deps.interop
  "Would call the tools of the Clojure CLI, which run on the JVM.")

(defn ^:dynamic invoke-tool
  "Throws."
  [opts]
  (rt/absent "clojure.tools.deps.interop/invoke-tool"))
