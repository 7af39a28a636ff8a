;; The cold members of Files, Path and File: attributes, walks and globs.

(defn- glob-failure [problem glob]
  (throw (java.util.regex.PatternSyntaxException. problem glob (dec (count glob)))))

(defn- glob-class
  "The regex for the inside of a glob's brackets."
  [^String inside]
  (let [negated? (.startsWith inside "!")]
    (str "[[^/]&&[" (when negated? "^") (.replaceAll (subs inside (if negated? 1 0)) "[\\\\\\[&^]" "\\\\$0") "]]")))

(defn- glob-pattern [glob]
  (loop [regex "" in-group? false [[token escaped inside] & more] (re-seq #"(?s)\\(.)|\[([^\]]+)\]|\*\*|." glob)]
    (case token
      nil  (if in-group? (glob-failure "Missing '}" glob) (re-pattern regex))
      "\\" (glob-failure "No character to escape" glob)
      "["  (glob-failure "Missing ']" glob)
      "{"  (if in-group? (glob-failure "Cannot nest groups" glob) (recur (str regex "(?:") true more))
      "}"  (recur (str regex (if in-group? ")" "\\}")) false more)
      (recur (str regex (case token
                          "**" ".*"
                          "*"  "[^/]*"
                          "?"  "[^/]"
                          ","  (if in-group? "|" ",")
                          (if inside (glob-class inside) (java.util.regex.Pattern/quote (or escaped token)))))
             in-group?
             more))))

(defn- path-matcher [text]
  (let [[_ syntax source] (or (re-matches #"(?s)([^:]+):(.*)" text) (throw (IllegalArgumentException.)))
        pattern           (case (.toLowerCase syntax)
                            "glob"  (glob-pattern source)
                            "regex" (re-pattern source)
                            (throw (UnsupportedOperationException. (str "Syntax '" syntax "' not recognized"))))]
    (reify java.nio.file.PathMatcher
      (matches [_ path] (some? (re-matches pattern (str path)))))))

(defhidden LocalFileSystem [] [java.nio.file.FileSystem]
  (getPath [_ first more] (java.nio.file.Paths/get first more))
  (getPathMatcher [_ text] (path-matcher text))
  (getSeparator [_] "/")
  (getRootDirectories [_] [(.toPath (java.io.File. "/"))])
  (supportedFileAttributeViews [_] #{"basic" "posix" "unix" "owner"})
  (isOpen [_] true)
  (isReadOnly [_] false)
  (close [_] (throw (UnsupportedOperationException.))))

(def ^:private local-file-system (delay (LocalFileSystem.)))

(defmembers java.nio.file.FileSystems
  (getDefault [] @local-file-system))

(defmembers java.nio.file.Path
  (.getFileSystem [_] @local-file-system)
  (.iterator [this] (.iterator (mapv #(.getName this %) (range (.getNameCount this)))))
  (.resolve [this first more] (reduce #(.resolve %1 %2) (.resolve this first) more)))

(defn- paths-in [folder]
  (vec (.toArray (java.nio.file.Files/list folder))))

(defn- directory-stream [folder accept?]
  (let [paths (paths-in folder)
        state (atom :new)]
    (reify java.nio.file.DirectoryStream
      (iterator [_]
        (when-not (compare-and-set! state :new :used)
          (throw (IllegalStateException. (if (= :closed @state) "Directory stream is closed" "Iterator already obtained"))))
        (.iterator (lazy-seq (filter accept? paths))))
      (close [_] (reset! state :closed)))))

(defn- visit
  "Shows visitor path and what is within depth of it, and returns the name of the last FileVisitResult. above has the
  keys of the folders around it."
  [visitor path depth follow? above]
  (let [said    #(str (required %))
        trying  (fn [read] (try (read) (catch java.io.IOException failure failure)))
        failed? #(instance? Throwable %)
        status  (let [found (trying #(file-status path follow?))]
                  (if (and follow? (failed? found)) (trying #(file-status path false)) found))
        inside  (when (and (not (failed? status)) (.isDirectory status) (pos? depth))
                  (if (above (.fileKey status))
                    (java.nio.file.FileSystemLoopException. (str path))
                    (trying #(paths-in path))))]
    (cond
      (some failed? [status inside]) (said (.visitFileFailed visitor path (or inside status)))
      (nil? inside)                  (said (.visitFile visitor path status))
      :else
      (let [before (said (.preVisitDirectory visitor path status))
            child  #(visit visitor % (dec depth) follow? (conj above (.fileKey status)))]
        (cond
          (not= "CONTINUE" before)                                          before
          (= "TERMINATE" (some (comp #{"TERMINATE" "SKIP_SIBLINGS"} child) inside)) "TERMINATE"
          :else                                                             (said (.postVisitDirectory visitor path nil)))))))

(defn- follows-in-walk? [options]
  (boolean (some #{java.nio.file.FileVisitOption/FOLLOW_LINKS} options)))

(defn- walk-tree [start options depth visitor]
  (visit visitor start (not-negative depth) (follows-in-walk? options) #{})
  start)

(defmembers java.nio.file.SimpleFileVisitor
  (.preVisitDirectory [_ _ _] java.nio.file.FileVisitResult/CONTINUE)
  (.visitFile [_ _ _] java.nio.file.FileVisitResult/CONTINUE)
  (.visitFileFailed [_ _ failure] (throw failure))
  (.postVisitDirectory [_ _ failure] (if failure (throw failure) java.nio.file.FileVisitResult/CONTINUE)))

(defn- first-difference [a b]
  (with-open [a (java.nio.file.Files/newInputStream a nil)
              b (java.nio.file.Files/newInputStream b nil)]
    (loop [position 0]
      (let [[left right] (map #(.readNBytes % 65536) [a b])]
        (cond
          (not (java.util.Arrays/equals ^bytes left ^bytes right)) (+ position (count (take-while true? (map = left right))))
          (zero? (count left))                                     -1
          :else                                                    (recur (+ position (count left))))))))

(defmembers java.nio.file.Files
  (getLastModifiedTime [path options] (.lastModifiedTime (file-status path (follows-links? options))))
  (setLastModifiedTime [path time] (set-attribute path "lastModifiedTime" (required time) nil))
  (getPosixFilePermissions [path options] (.permissions (file-status path (follows-links? options))))
  (setPosixFilePermissions [path permissions] (set-attribute path "permissions" permissions nil))
  (getOwner [path options] (.owner (file-status path (follows-links? options))))
  (getAttribute [path text options] (val (first (read-attributes path text options))))
  (setAttribute [path text value options] (set-attribute path text value options))
  (readAttributes [path kind options]
    (cond
      (string? kind)                (read-attributes path kind options)
      (rt/extends? FileStatus kind) (file-status path (follows-links? options))
      :else                         (throw (UnsupportedOperationException.))))
  (getFileAttributeView [path c options] (attribute-view path c options))
  (probeContentType [path] (some #(content-type-among % (str path)) [system-content-types known-content-types]))
  (isHidden [path] (.startsWith (str (.getFileName path)) "."))
  (mismatch [a b] (first-difference a b))
  (newByteChannel ([path options] (open-channel path options nil))
                  ([path options attributes] (open-channel path options attributes)))
  (newDirectoryStream
   ([folder] (directory-stream folder any?))
   ([folder glob-or-filter]
    (directory-stream folder (if (string? glob-or-filter)
                               (let [matcher (path-matcher (str "glob:" glob-or-filter))] #(.matches matcher (.getFileName %)))
                               #(.accept ^java.nio.file.DirectoryStream$Filter glob-or-filter %)))))
  (walkFileTree ([start visitor] (walk-tree start nil Integer/MAX_VALUE visitor))
                ([start options depth visitor] (walk-tree start options depth visitor)))
  (find [start depth ^java.util.function.BiPredicate matcher options]
    (.filter (java.nio.file.Files/walk start depth options) #(.test matcher % (file-status % (follows-in-walk? options))))))

(defn- set-file-permission [^java.io.File file permission on? owner-only?]
  (let [path    (.toPath file)
        changed (for [whose (if owner-only? ["OWNER_"] ["OWNER_" "GROUP_" "OTHERS_"])]
                  (java.nio.file.attribute.PosixFilePermission/valueOf (str whose permission)))]
    (try
      (let [before (set (java.nio.file.Files/getPosixFilePermissions path (make-array java.nio.file.LinkOption 0)))]
        (java.nio.file.Files/setPosixFilePermissions path (apply (if on? conj disj) before changed))
        true)
      (catch java.io.IOException _ false))))

(defmembers java.io.File
  (listRoots [] (into-array [(java.io.File. "/")]))
  (.setReadable [file on? owner-only?] (set-file-permission file "READ" on? owner-only?))
  (.setWritable [file on? owner-only?] (set-file-permission file "WRITE" on? owner-only?))
  (.setExecutable [file on? owner-only?] (set-file-permission file "EXECUTE" on? owner-only?))
  (.setReadOnly [file] (set-file-permission file "WRITE" false false))
  (.toURL [file] (java.net.URL. (str "file:" (.getAbsolutePath file) (when (.isDirectory file) "/")))))
