(ns clojure.repl.deps
  "Adds libraries to a running program. One that is on the class path already keeps its version.")

(defn add-libs
  "Fetches the libraries in lib-coords, a map as under :deps in deps.edn, and adds them to the class path. Returns a
  vector of their names, or nil if nothing was new."
  [lib-coords]
  (when (rt/add-dependencies nil (binding [*print-length* nil *print-level* nil] (pr-str {:deps lib-coords})))
    (vec (sort (keys lib-coords)))))

(defn add-lib
  "Does what add-libs does, for one library. Without coord it is the latest release."
  ([lib] (add-lib lib {:mvn/version "RELEASE"}))
  ([lib coord] (add-libs {lib coord})))

(defn sync-deps
  "Adds the libraries of deps.edn that are not on the class path yet, with those of the option :aliases. Returns nil."
  [& {:keys [aliases]}]
  (rt/add-dependencies (map #(subs (str %) 1) aliases) "{}")
  nil)
