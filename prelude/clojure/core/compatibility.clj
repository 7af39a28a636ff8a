;; The public vars of clojure.core that belong to the JVM's insides. Those that need class files throw.

(defn -reset-methods
  "Makes the functions of protocol look for their implementations again."
  [protocol]
  (rt/forget-implementations))

(defmacro gen-class
  "Does nothing, as on the JVM when no class files are being written."
  [& options])

(def ^{:dynamic true :doc "Accepted for compatibility. Nothing is compiled to class files, so it stays false."}
  *compile-files*
  false)

(def ^{:dynamic true :doc "Accepted for compatibility. Nothing is compiled to class files."}
  *compile-path*
  "classes")

(def ^{:dynamic true :doc "Accepted for compatibility. The compiler takes no options from it."}
  *compiler-options*
  nil)

(def ^{:dynamic true :doc "Accepted for compatibility. *file* names the source being loaded."}
  *source-path*
  "NO_SOURCE_FILE")

(def ^{:dynamic true :doc "Accepted for compatibility. There is one class loader."}
  *use-context-classloader*
  true)

(def ^{:doc "Accepted for compatibility. An unresolved symbol is always an error."}
  *allow-unresolved-vars*
  false)

(def ^{:doc "Accepted for compatibility. Functions have no class loader."}
  *fn-loader*
  nil)

(def ^{:doc "Accepted for compatibility. Vectors of primitives have no nodes that a program can see."}
  EMPTY-NODE
  nil)

(def ^{:doc "A map from the name of each primitive type to the Java expression of its class."}
  primitives-classnames
  '{float "Float/TYPE" int "Integer/TYPE" long "Long/TYPE" boolean "Boolean/TYPE" char "Character/TYPE"
    double "Double/TYPE" byte "Byte/TYPE" short "Short/TYPE"})

(defn compile
  "Throws, since nothing is compiled to class files."
  [lib]
  (rt/absent "clojure.core/compile"))

(defn add-classpath
  "Puts the folder or jar at url, a file: URL or its text, at the end of the class path."
  {:deprecated "1.1"}
  [url]
  (println "WARNING: add-classpath is deprecated")
  (.addURL (clojure.lang.RT/baseLoader) (java.net.URL. (str url))))

(defn -cache-protocol-fn
  "Throws, since the functions of a protocol keep their own caches."
  [pf x c interf]
  (rt/absent "clojure.core/-cache-protocol-fn"))

(defn ->ArrayChunk
  "Throws. Use vector-of."
  [am arr off end]
  (rt/absent "clojure.core/->ArrayChunk"))

(defn ->Vec
  "Throws. Use vector-of."
  [am cnt shift root tail _meta]
  (rt/absent "clojure.core/->Vec"))

(defn ->VecNode
  "Throws. Use vector-of."
  [edit arr]
  (rt/absent "clojure.core/->VecNode"))

(defn ->VecSeq
  "Throws. Use vector-of."
  [am vec anode i offset _meta]
  (rt/absent "clojure.core/->VecSeq"))

(defn resultset-seq
  "Returns a lazy seq of the rows of the java.sql.ResultSet rs, as struct maps keyed by lower-case column labels."
  [rs]
  (let [description (.getMetaData rs)
        columns     (map int (range 1 (inc (.getColumnCount description))))
        labels      (map #(keyword (.toLowerCase (.getColumnLabel description %))) columns)]
    (when-not (apply distinct? labels)
      (throw (Exception. "ResultSet must have unique column labels")))
    (let [row (apply create-struct labels)]
      (seq (take-while some? (repeatedly (fn [] (when (.next rs) (apply struct row (mapv #(.getObject rs %) columns))))))))))
