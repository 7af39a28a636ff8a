;; What a file is, its permissions and its times.

(defn exists?
  "Returns true if there is anything at path, and false if that is no path."
  ([path] (exists? path nil))
  ([path opts]
   (try (and (some? path) (Files/exists (as-path path) (link-options opts)))
        (catch IllegalArgumentException _ false))))

(defn directory?
  "Returns true if path is a folder."
  ([path] (directory? path nil))
  ([path opts] (Files/isDirectory (as-path path) (link-options opts))))

(defn regular-file?
  "Returns true if path is an ordinary file."
  ([path] (regular-file? path nil))
  ([path opts] (Files/isRegularFile (as-path path) (link-options opts))))

(defn sym-link? "Returns true if path is a symbolic link." [path] (Files/isSymbolicLink (as-path path)))
(defn hidden? "Returns true if the name of path starts with a dot." [path] (.startsWith ^String (file-name path) "."))
(defn readable? "Returns true if this process may read path." [path] (Files/isReadable (as-path path)))
(defn writable? "Returns true if this process may write path." [path] (Files/isWritable (as-path path)))
(defn executable? "Returns true if this process may run path." [path] (Files/isExecutable (as-path path)))
(defn size "Returns how many bytes path has." [path] (Files/size (as-path path)))

(defn same-file?
  "Returns true if both paths lead to one file."
  [this-path other-path]
  (Files/isSameFile (as-path this-path) (as-path other-path)))

(defn read-link
  "Returns the path that a symbolic link holds, which need not exist."
  [sym-link-path]
  (Files/readSymbolicLink (as-path sym-link-path)))

(defn owner
  "Returns the user who owns path, whose str is their name."
  ([path] (owner path nil))
  ([path opts] (Files/getOwner (as-path path) (link-options opts))))

(defn str->posix "Returns the set of PosixFilePermissions for a string like \"rwxr-x---\"." [s] (PosixFilePermissions/fromString s))
(defn posix->str "Returns a string like \"rwxr-x---\" for a set of PosixFilePermissions." [p] (PosixFilePermissions/toString p))

(defn- as-permissions [x]
  (if (string? x) (str->posix x) x))

(defn posix-file-permissions
  "Returns the set of PosixFilePermissions of path."
  ([path] (posix-file-permissions path nil))
  ([path opts] (Files/getPosixFilePermissions (as-path path) (link-options opts))))

(defn set-posix-file-permissions
  "Gives path just these permissions, as a string like \"rwxr-x---\" or a set, and returns it."
  [path posix-file-permissions]
  (Files/setPosixFilePermissions (as-path path) (as-permissions posix-file-permissions)))

(defn get-attribute
  "Returns the attribute of path that has a name like \"basic:size\"."
  ([path attribute] (get-attribute path attribute nil))
  ([path attribute opts] (Files/getAttribute (as-path path) attribute (link-options opts))))

(defn set-attribute
  "Sets the attribute of path that has a name like \"basic:lastAccessTime\", and returns path."
  ([path attribute value] (set-attribute path attribute value nil))
  ([path attribute value opts] (Files/setAttribute (as-path path) attribute value (link-options opts))))

(defn read-attributes*
  "Returns a Java map of the attributes of path that a string like \"posix:*\" names, or an instance of the class
  attributes."
  ([path attributes] (read-attributes* path attributes nil))
  ([path attributes opts] (Files/readAttributes (as-path path) attributes (link-options opts))))

(defn read-attributes
  "Returns a map of the attributes of path that a string like \"posix:*\" names. :key-fn makes its keys, by default
  keywords."
  ([path attributes] (read-attributes path attributes nil))
  ([path attributes opts] (update-keys (into {} (read-attributes* path attributes opts)) (or (:key-fn opts) keyword))))

(defn file-time->instant "Returns the Instant of a FileTime." [^FileTime ft] (.toInstant ft))
(defn file-time->millis "Returns the milliseconds since 1970 of a FileTime." [^FileTime ft] (.toMillis ft))
(defn instant->file-time "Returns the FileTime of an Instant." [instant] (FileTime/from instant))
(defn millis->file-time "Returns the FileTime for milliseconds since 1970." [millis] (FileTime/fromMillis millis))

(defn- as-file-time [time]
  (cond
    (int? time)                        (millis->file-time time)
    (instance? java.time.Instant time) (instant->file-time time)
    (instance? FileTime time)          time
    :else                              (throw (ex-info (str "Not milliseconds, an Instant or a FileTime: " (pr-str time)) {}))))

(defn last-modified-time
  "Returns the FileTime at which path was last written."
  ([path] (last-modified-time path nil))
  ([path opts] (Files/getLastModifiedTime (as-path path) (link-options opts))))

(defn set-last-modified-time
  "Sets when path was last written, as milliseconds, an Instant or a FileTime, and returns path."
  ([path time] (set-last-modified-time path time nil))
  ([path time opts] (set-attribute path "basic:lastModifiedTime" (as-file-time time) opts)))

(defn creation-time
  "Returns the FileTime at which path was made."
  ([path] (creation-time path nil))
  ([path opts] (get-attribute path "basic:creationTime" opts)))

(defn set-creation-time
  "Like set-last-modified-time, for when path was made. Linux ignores it."
  ([path time] (set-creation-time path time nil))
  ([path time opts] (set-attribute path "basic:creationTime" (as-file-time time) opts)))
