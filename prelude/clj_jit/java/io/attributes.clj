;; java.nio.file.attribute.

(defclass java.nio.file.attribute.FileTime [^java.time.Instant instant]
  (from ([instant] (new java.nio.file.attribute.FileTime (required instant)))
        ([amount unit] (new java.nio.file.attribute.FileTime (.plus java.time.Instant/EPOCH amount (.toChronoUnit unit)))))
  (fromMillis [millis] (new java.nio.file.attribute.FileTime (java.time.Instant/ofEpochMilli millis)))
  (.toInstant [_] instant)
  (.toMillis [_] (.toEpochMilli instant))
  (.to [_ unit] (.convert unit (java.time.Duration/between java.time.Instant/EPOCH instant)))
  (.compareTo [_ other] (Long/signum (compare instant (.toInstant other))))
  (.equals [this other] (and (identical? (class this) (class other)) (= instant (.toInstant other))))
  (.hashCode [_] (.hashCode instant))
  (.toString [_] (.replaceFirst (.replace (str instant) "+" "") "(\\.\\d*[1-9])0+Z" "$1Z")))

(defn- file-time [nanos]
  (java.nio.file.attribute.FileTime/from (java.time.Instant/ofEpochSecond 0 nanos)))

(defn- file-nanos [time]
  (some-> time (.to java.util.concurrent.TimeUnit/NANOSECONDS)))

(defn- permissions-where
  "The set of the PosixFilePermissions whose ordinals satisfy pred."
  [pred]
  (java.util.LinkedHashSet. (filterv #(pred (.ordinal %)) (java.nio.file.attribute.PosixFilePermission/values))))

(defmembers java.nio.file.attribute.PosixFilePermissions
  (fromString [text]
    (when-not (re-matches #"([r-][w-][x-]){3}" text)
      (throw (IllegalArgumentException. "Invalid mode")))
    (permissions-where #(not= \- (nth text %))))
  (toString [permissions]
    (apply str (map #(if (.contains permissions %1) %2 \-) (java.nio.file.attribute.PosixFilePermission/values) (cycle "rwx"))))
  (asFileAttribute [permissions]
    (let [permissions (set permissions)]
      (reify java.nio.file.attribute.FileAttribute
        (name [_] "posix:permissions")
        (value [_] permissions)))))

(defn- account-name
  "The name that the file table, such as /etc/passwd, has for the number id; or else that number."
  [table id]
  (or (when (.canRead (java.io.File. table))
        (second (re-find (re-pattern (str "(?m)^([^:\\n]+):[^:\\n]*:" id ":")) (slurp table))))
      (str id)))

(defmacro ^:private defprincipal [short-name interface table]
  `(defhidden ~short-name [~'id] [~interface]
     (~'getName [~'_] (account-name ~table ~'id))
     ~@'[(toString [this] (.getName this))
         (hashCode [_] id)
         (equals [this other] (and (identical? (class this) (class other)) (= id (.-id other))))]))

(defprincipal FileOwner java.nio.file.attribute.UserPrincipal "/etc/passwd")

(defprincipal FileGroup java.nio.file.attribute.GroupPrincipal "/etc/group")

(defn- file-kind [mode]
  (case (bit-and mode 0170000) 0100000 :file 0040000 :folder 0120000 :link :other))

(defhidden FileStatus [mode length uid gid dev ino nlink modified accessed created] [java.nio.file.attribute.PosixFileAttributes]
  (size [_] length)
  (lastModifiedTime [_] (file-time modified))
  (lastAccessTime [_] (file-time accessed))
  (creationTime [_] (file-time created))
  (isRegularFile [_] (= :file (file-kind mode)))
  (isDirectory [_] (= :folder (file-kind mode)))
  (isSymbolicLink [_] (= :link (file-kind mode)))
  (isOther [_] (= :other (file-kind mode)))
  (fileKey [_] (format "(dev=%x,ino=%d)" dev ino))
  (owner [_] (FileOwner. uid))
  (group [_] (FileGroup. gid))
  (permissions [_] (permissions-where #(bit-test mode (- 8 %)))))

(defn- follows-links? [options]
  (not-any? #{java.nio.file.LinkOption/NOFOLLOW_LINKS} options))

(defn- file-status [path follow?]
  (let [[mode size uid gid dev ino nlink modified accessed created] (rt/file-status path follow?)]
    (FileStatus. mode size uid gid dev ino nlink modified accessed created)))

(def ^:private attribute-names
  "Those that each view has beyond the views before it."
  [["basic" ["size" "creationTime" "lastAccessTime" "lastModifiedTime" "fileKey" "isDirectory" "isRegularFile"
             "isSymbolicLink" "isOther"]]
   ["posix" ["permissions" "owner" "group"]]
   ["unix" ["mode" "uid" "gid" "nlink" "dev" "ino"]]])

(defn- view-and-names [^String text]
  (let [[_ view names] (re-matches #"(?s)(?:([^:]*):)?(.*)" text)]
    [(or view "basic") (.split ^String names ",")]))

(defn- read-attributes
  "A map of the attributes that text names, as in \"posix:size,owner\"."
  [path text options]
  (let [[view names]     (view-and-names text)
        [earlier [own]]  (split-with #(not= view (first %)) attribute-names)
        known            (cond
                           (= "owner" view) ["owner"]
                           own              (mapcat second (cons own earlier))
                           :else            (throw (UnsupportedOperationException. (str "View '" view "' not available"))))
        status           (file-status path (follows-links? options))
        value            (fn [attribute]
                           (when-not (some #{attribute} known)
                             (throw (IllegalArgumentException. (str "'" attribute "' not recognized"))))
                           (cond-> (clojure.lang.Reflector/invokeNoArgInstanceMember status attribute)
                             (#{"mode" "uid" "gid" "nlink"} attribute) boxed-int))]
    (java.util.HashMap. (into {} (map (juxt identity value)) (if (some #{"*"} names) known names)))))

(defn- set-attribute [path text value options]
  (case (first (second (view-and-names text)))
    "lastModifiedTime" (rt/set-file-times path (file-nanos value) nil (follows-links? options))
    "lastAccessTime"   (rt/set-file-times path nil (file-nanos value) (follows-links? options))
    ;; As on the JVM, Linux has no way to set it.
    "creationTime"     (file-status path (follows-links? options))
    "permissions"      (rt/set-file-permissions path value)
    (rt/absent (str "Setting the attribute " text)))
  path)

(defhidden FileView [path follow? view-name] [java.nio.file.attribute.PosixFileAttributeView]
  (name [_] view-name)
  (readAttributes [_] (file-status path follow?))
  (getOwner [this] (.owner (.readAttributes this)))
  (setPermissions [_ permissions] (rt/set-file-permissions path permissions))
  (setTimes [_ modified accessed _created] (rt/set-file-times path (file-nanos modified) (file-nanos accessed) follow?)))

(defn- attribute-view [path c options]
  (some->> ({java.nio.file.attribute.BasicFileAttributeView "basic"
             java.nio.file.attribute.PosixFileAttributeView "posix"
             java.nio.file.attribute.FileOwnerAttributeView "owner"} c)
           (FileView. path (follows-links? options))))
