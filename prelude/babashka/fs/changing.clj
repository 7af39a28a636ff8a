;; Making, reading, writing, copying and deleting.

(defn- file-attributes [{:keys [posix-file-permissions]}]
  (into-array FileAttribute (some-> posix-file-permissions as-permissions PosixFilePermissions/asFileAttribute vector)))

(defn create-dir
  "Makes the folder dir, whose parent must exist, and returns it. The option is :posix-file-permissions."
  ([dir] (create-dir dir nil))
  ([dir opts] (Files/createDirectory (as-path dir) (file-attributes opts))))

(defn create-dirs
  "Like create-dir, but it makes missing parents too, and dir may exist."
  ([dir] (create-dirs dir nil))
  ([dir opts]
   (when-not (directory? dir)
     (Files/createDirectories (as-path dir) (file-attributes opts)))
   (as-path dir)))

(defn create-file
  "Makes an empty file where there is none, and returns it. The option is :posix-file-permissions."
  ([file] (create-file file nil))
  ([file opts] (Files/createFile (as-path file) (file-attributes opts))))

(defn create-sym-link
  "Makes link a symbolic link to target-path, and returns it."
  [link target-path]
  (Files/createSymbolicLink (as-path link) (as-path target-path) (file-attributes nil)))

(defn create-link
  "Makes link another name for existing-file, and returns it."
  [link existing-file]
  (Files/createLink (as-path link) (as-path existing-file)))

(defn- temp-parent [opts]
  (as-path (or (:dir opts) (:path opts) (temp-dir))))

(defn create-temp-dir
  "Makes a folder with a new name that only its owner can use, and returns it. The options are :dir to make it in,
  :prefix and :posix-file-permissions."
  ([] (create-temp-dir nil))
  ([opts] (Files/createTempDirectory (temp-parent opts) (str (or (:prefix opts) (random-uuid))) (file-attributes opts))))

(defn create-temp-file
  "Like create-temp-dir, for an empty file. It also takes a :suffix."
  ([] (create-temp-file nil))
  ([opts]
   (Files/createTempFile (temp-parent opts) (str (or (:prefix opts) (random-uuid))) (str (or (:suffix opts) (random-uuid)))
                         (file-attributes opts))))

(defn touch
  "Sets when path was last written to :time, or to now, and returns it. It makes an empty file if there is none."
  ([path] (touch path nil))
  ([path opts]
   (let [time (as-file-time (or (:time opts) (java.time.Instant/now)))]
     (when-not (exists? path opts)
       (.close (java.io.FileOutputStream. (file path) true)))
     (set-last-modified-time path time opts))))

(defn- as-charset [charset]
  (if (instance? java.nio.charset.Charset charset) charset (java.nio.charset.Charset/forName (or charset "UTF-8"))))

(defn read-all-bytes "Returns what file holds, as a byte array." [file] (Files/readAllBytes (as-path file)))

(defn read-all-lines
  "Returns a vector of the lines of file. The option is :charset, by default UTF-8."
  ([file] (read-all-lines file nil))
  ([file opts] (vec (Files/readAllLines (as-path file) (as-charset (:charset opts))))))

(defn- open-options [opts]
  (into-array OpenOption
              (for [[option on?] (merge {:create true :write true :truncate-existing (not (:append opts))} (dissoc opts :charset))
                    :when        on?]
                (if (keyword? option)
                  (StandardOpenOption/valueOf (.toUpperCase (.replace (name option) "-" "_")))
                  option))))

(defn write-bytes
  "Writes a byte array to file, and returns file. It makes or empties the file, unless opts turn off :create or
  :truncate-existing, or turn on :append or another StandardOpenOption."
  ([file bytes] (write-bytes file bytes nil))
  ([file bytes opts] (Files/write (as-path file) ^bytes bytes (open-options opts))))

(defn write-lines
  "Like write-bytes, for a sequence of strings, each of which becomes a line. It also takes a :charset."
  ([file lines] (write-lines file lines nil))
  ([file lines opts]
   (with-open [writer (Files/newBufferedWriter (as-path file) (as-charset (:charset opts)) (open-options opts))]
     (run! #(.write writer (str % "\n")) lines))
   (as-path file)))

(defn update-file
  "Replaces the text of file with (apply f text xs), and returns that. A map with a :charset may come before f."
  {:arglists '([file f & xs] [file opts f & xs])}
  [path & args]
  (let [[opts f & xs] (if (map? (first args)) args (cons nil args))
        encoding      (str (as-charset (:charset opts)))
        text          (apply f (slurp (file path) :encoding encoding) xs)]
    (spit (file path) text :encoding encoding)
    text))

(defn- copy-options [{:keys [replace-existing copy-attributes atomic-move nofollow-links]}]
  (into-array CopyOption (cond-> []
                           replace-existing (conj StandardCopyOption/REPLACE_EXISTING)
                           copy-attributes  (conj StandardCopyOption/COPY_ATTRIBUTES)
                           atomic-move      (conj StandardCopyOption/ATOMIC_MOVE)
                           nofollow-links   (conj LinkOption/NOFOLLOW_LINKS))))

(defn copy
  "Copies source-file to target-path, or into it if that is a folder, and returns the copy. The source may also be an
  InputStream. The options are :replace-existing, :copy-attributes and :nofollow-links."
  ([source-file target-path] (copy source-file target-path nil))
  ([source-file target-path opts]
   (if (instance? java.io.InputStream source-file)
     (do (Files/copy ^java.io.InputStream source-file (as-path target-path) (copy-options opts))
         (as-path target-path))
     (Files/copy (as-path source-file)
                 (if (directory? target-path) (path target-path (file-name source-file)) (as-path target-path))
                 (copy-options opts)))))

(defn copy-tree
  "Copies all that is in source-dir to target-dir, which it makes if need be, and returns the real path of
  source-dir. The options are copy's and create-dirs'."
  ([source-dir target-dir] (copy-tree source-dir target-dir nil))
  ([source-dir target-dir opts]
   (let [from   (canonicalize source-dir opts)
         to     (canonicalize target-dir opts)
         refuse #(throw (IllegalArgumentException. (apply str %&)))
         twin   #(path to (relativize from %))]
     (cond
       (not (directory? source-dir opts))                                  (refuse "Not a directory: " source-dir)
       (and (exists? target-dir opts) (not (directory? target-dir opts))) (refuse "Not a directory: " target-dir)
       (and (not= from to) (starts-with? to from))                         (refuse "Cannot copy src directory: " source-dir
                                                                                   ", under itself to dest: " target-dir))
     (create-dirs to opts)
     (when (not= from to)
       (walk-file-tree from {:pre-visit-dir     (fn [dir _] (create-dirs (twin dir)) :continue)
                             :visit-file        (fn [file _] (Files/copy ^Path file ^Path (twin file) (copy-options opts)) :continue)
                             ;; A folder that cannot be written gets its permissions once it is full.
                             :post-visit-dir    (fn [dir _]
                                                  (when (not= dir from)
                                                    (set-posix-file-permissions (twin dir) (posix-file-permissions dir)))
                                                  (when (:copy-attributes opts)
                                                    (set-last-modified-time (twin dir) (last-modified-time dir)))
                                                  :continue)
                             :visit-file-failed (fn [_ failure] (throw failure))}))
     from)))

(defn move
  "Moves source-path to target-path, or into it if that is a folder, and returns its new path. It follows no link.
  The options are :replace-existing and :atomic-move."
  ([source-path target-path] (move source-path target-path nil))
  ([source-path target-path opts]
   (Files/move (as-path source-path)
               (if (directory? target-path {:nofollow-links true}) (path target-path (file-name source-path)) (as-path target-path))
               (copy-options (select-keys opts [:replace-existing :atomic-move])))))

(defn delete "Deletes a file, link or empty folder, or throws." [path] (Files/delete (as-path path)))

(defn delete-if-exists
  "Like delete, but returns whether there was anything at path."
  [path]
  (Files/deleteIfExists (as-path path)))

(defn delete-on-exit "Has path deleted when the program ends, and returns it." [path] (.deleteOnExit (file path)) path)

(defn delete-tree
  "Deletes root-path, if it exists, and all that is in it. It follows no link. With :force it first gives itself the
  permissions that it needs."
  ([root-path] (delete-tree root-path nil))
  ([root-path {:keys [force] :as opts}]
   (when (exists? root-path {:nofollow-links true})
     (when (directory? root-path {:nofollow-links true})
       (when force
         (set-posix-file-permissions root-path (into (set (str->posix "rwx------")) (posix-file-permissions root-path))))
       (run! #(delete-tree % opts) (list-dir root-path)))
     (delete root-path)
     (as-path root-path))))

(defmacro with-temp-dir
  "Evaluates body with temp-dir bound to (create-temp-dir opts), and then deletes that unless opts has :keep."
  {:arglists '([[temp-dir] & body] [[temp-dir opts] & body])}
  [[temp-dir opts & more :as binding] & body]
  (when (or more (not (vector? binding)) (not (symbol? temp-dir)))
    (throw (IllegalArgumentException. "with-temp-dir needs a vector of a name and, optionally, options")))
  `(let [opts# ~opts
         dir#  (create-temp-dir opts#)]
     (try
       (let [~temp-dir dir#] ~@body)
       (finally
         (when-not (:keep opts#) (delete-tree dir# {:force true}))))))
