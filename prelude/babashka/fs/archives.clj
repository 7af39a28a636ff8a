;; Zip and gzip.

(defn- input-stream ^java.io.InputStream [source]
  (cond
    (instance? java.io.InputStream source) source
    (instance? java.net.URL source)        (.openStream ^java.net.URL source)
    :else                                  (Files/newInputStream (as-path source) (make-array OpenOption 0))))

(defn- output-stream ^java.io.OutputStream [target]
  (java.io.BufferedOutputStream. (Files/newOutputStream (as-path target) (make-array OpenOption 0))))

(defn- entry-target
  "Where the entry with this name goes in folder. Throws if its name, or a link on the way, leads outside."
  [folder entry-name]
  (let [target (normalize (path folder entry-name))
        ;; What follows the last thing that exists will be made, and so holds no link.
        known  (first (filter #(exists? % {:nofollow-links true}) (iterate parent target)))]
    (if (and (exists? known) (starts-with? (real-path known) folder))
      target
      (throw (java.util.zip.ZipException. (str "The entry " (pr-str entry-name) " would be outside " folder))))))

(defn unzip
  "Extracts zip-file, a path or an InputStream, into target-dir, by default the working folder. It throws at an entry that
  would be outside. The options are :replace-existing, and :extract-fn, which is given the :name and :entry of each file
  and says whether it is wanted."
  ([zip-file] (unzip zip-file "."))
  ([zip-file target-dir] (unzip zip-file target-dir nil))
  ([zip-file target-dir {:keys [replace-existing extract-fn]}]
   (with-open [zip (java.util.zip.ZipInputStream. (input-stream zip-file))]
     (let [folder (real-path (create-dirs (or target-dir ".")))]
       (loop []
         (when-let [entry (.getNextEntry zip)]
           (cond
             (.isDirectory entry)
             (create-dirs (entry-target folder (.getName entry)))

             (or (nil? extract-fn) (extract-fn {:entry entry :name (.getName entry)}))
             (let [target (entry-target folder (.getName entry))]
               (when (= target folder)
                 (throw (java.util.zip.ZipException. (str "The entry " (pr-str (.getName entry)) " would replace " folder))))
               (create-dirs (parent target))
               (copy zip target {:replace-existing replace-existing})))
           (recur)))))))

(defn- zip-entry [entry-name source]
  ;; Within the prelude, new would fill this class's fields rather than call its constructor.
  (doto (clojure.lang.Reflector/invokeConstructor java.util.zip.ZipEntry (object-array [entry-name]))
    (.setLastModifiedTime (last-modified-time source))))

(defn zip
  "Writes zip-file with a relative path or a collection of them, and all that is in those that are folders. :root is a
  folder to leave out of the entries' names. Or else :path-fn makes each name from the path as a string."
  ([zip-file path-or-paths] (zip zip-file path-or-paths nil))
  ([zip-file path-or-paths {:keys [root path-fn]}]
   (let [paths      (mapv as-path (if (coll? path-or-paths) path-or-paths [path-or-paths]))
         prefix     (some-> root as-path (str "/"))
         entry-name (or path-fn #(if (and prefix (.startsWith ^String % prefix)) (subs % (count prefix)) %))]
     (assert (every? relative? paths) "All entries must be relative")
     (with-open [out (java.util.zip.ZipOutputStream. (output-stream zip-file))]
       (doseq [source (mapcat #(tree-seq directory? list-dir %) paths)
               :let   [folder? (directory? source)
                       named   (str (entry-name (str source (when folder? "/"))))]
               :when  (not (or (#{"" "/"} named) (same-file? source zip-file)))]
         (.putNextEntry out (zip-entry named source))
         (when-not folder?
           (Files/copy ^Path source out))
         (.closeEntry out))))))

(defn gzip
  "Compresses source-file, which stays, and returns the new file's path as a string. That is :out-file in :dir, by
  default the source's name with .gz, beside it."
  ([source-file] (gzip source-file nil))
  ([source-file {:keys [dir out-file]}]
   (let [target (path (or dir (parent source-file)) (or out-file (str (file-name source-file) ".gz")))]
     (some-> (parent target) create-dirs)
     (with-open [in  (java.io.FileInputStream. (file source-file))
                 out (java.util.zip.GZIPOutputStream. (output-stream target))]
       (.transferTo in out))
     (str target))))

(defn gunzip
  "Expands gz-file, which stays, to its name without .gz in target-dir, by default beside it. The option is
  :replace-existing."
  ([gz-file] (gunzip gz-file nil))
  ([gz-file target-dir] (gunzip gz-file target-dir nil))
  ([gz-file target-dir opts]
   (let [target (path (or target-dir (parent gz-file)) (strip-ext (file-name gz-file) {:ext "gz"}))]
     (with-open [compressed (input-stream gz-file)
                 in         (java.util.zip.GZIPInputStream. compressed)]
       (some-> (parent target) create-dirs)
       (copy in target (select-keys opts [:replace-existing]))))))
