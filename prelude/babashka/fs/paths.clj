;; Paths as names, and the well-known folders.

(defn- as-path ^Path [x]
  (cond
    (instance? Path x)         x
    (string? x)                (.toPath (File. ^String x))
    (instance? File x)         (.toPath ^File x)
    (instance? java.net.URI x) (.toPath (File. ^java.net.URI x))
    (instance? java.net.URL x) (recur (.toURI ^java.net.URL x))
    (nil? x)                   (throw (NullPointerException. "A path cannot be nil"))
    :else                      (throw (IllegalArgumentException. (str "Not a path: " (pr-str x))))))

(defn- link-options [opts]
  (into-array LinkOption (when (:nofollow-links opts) [LinkOption/NOFOLLOW_LINKS])))

(defn path
  "Returns a Path. Each further argument is resolved against those before it, and a nil parent is ignored."
  (^java.nio.file.Path [path] (as-path path))
  (^java.nio.file.Path [parent child] (if (nil? parent) (as-path child) (.resolve (as-path parent) (as-path child))))
  (^java.nio.file.Path [parent child & more] (reduce path (path parent child) more)))

(defn file
  "Like path, but returns a File."
  (^java.io.File [path] (some-> path as-path .toFile))
  (^java.io.File [parent & children] (.toFile ^Path (apply path parent children))))

(def file-separator "The string between the parts of a path." "/")
(def path-separator "The string between the paths of a list such as PATH." ":")

(defn windows? "Returns false, since clj-jit does not run on Windows." [] false)
(defn unixify "Returns path as a string with slashes." [path] (str (as-path path)))

(defn absolute? "Returns true if path starts at the root." [path] (.isAbsolute (as-path path)))
(defn relative? "Returns true if path does not start at the root." [path] (not (absolute? path)))
(defn absolutize "Returns path resolved against the working folder." [path] (.toAbsolutePath (as-path path)))
(defn normalize "Returns path without the . and .. that can be left out." [path] (.normalize (as-path path)))
(defn parent "Returns path without its last part, or nil if it has only one." [path] (.getParent (as-path path)))
(defn root "Returns the root if path is absolute, or else nil." [path] (.getRoot (as-path path)))
(defn file-name "Returns the last part of path, as a string." [path] (.getName (file path)))
(defn components "Returns a seq of the parts of path, each as a Path." [path] (seq (as-path path)))

(defn relativize
  "Returns the path that leads from base-path to other-path."
  [base-path other-path]
  (.relativize (as-path base-path) (as-path other-path)))

(defn starts-with?
  "Returns true if the first parts of this-path are those of other-path."
  [this-path other-path]
  (.startsWith (as-path this-path) (as-path other-path)))

(defn ends-with?
  "Returns true if the last parts of this-path are those of other-path."
  [this-path other-path]
  (.endsWith (as-path this-path) (as-path other-path)))

(defn real-path
  "Returns the absolute path, with no links in it, of path, which must exist."
  ([path] (real-path path nil))
  ([path opts] (.toRealPath (as-path path) (link-options opts))))

(defn canonicalize
  "Like real-path, but path need not exist."
  ([path] (canonicalize path nil))
  ([path opts] (if (:nofollow-links opts) (normalize (absolutize path)) (as-path (.getCanonicalPath (file path))))))

(defn split-ext
  "Returns [the rest of path, its extension], as strings. The extension is :ext, or else what follows the last dot of the
  file's name. It is nil if the name has none, or has nothing else."
  ([path] (split-ext path nil))
  ([path {:keys [ext]}]
   (let [text         (str path)
         ^String name (file-name path)
         suffix       (if ext (str "." ext) (subs name (max 0 (.lastIndexOf name "."))))]
     (if (and (.endsWith name suffix) (.endsWith text suffix) (< 0 (count suffix) (count name)))
       [(subs text 0 (- (count text) (count suffix))) (subs suffix 1)]
       [text nil]))))

(defn extension "Returns the extension of path without its dot, or nil." [path] (second (split-ext path)))

(defn strip-ext
  "Returns path as a string without its extension, or without the one given as :ext."
  ([path] (strip-ext path nil))
  ([path opts] (first (split-ext path opts))))

(defn cwd "Returns the working folder." [] (as-path (System/getProperty "user.dir")))
(defn temp-dir "Returns the system's folder for temporary files." [] (as-path (System/getProperty "java.io.tmpdir")))

(defn home
  "Returns the home folder, or the one beside it that is named after user."
  ([] (as-path (System/getProperty "user.home")))
  ([user] (if (empty? user) (home) (path (parent (home)) user))))

(defn expand-home
  "Returns path with a leading ~ or ~user replaced by that home folder."
  [path]
  (let [path       (as-path path)
        [top & in] (components path)]
    (if (.startsWith (str path) "~")
      (reduce #(.resolve ^Path %1 ^Path %2) (home (subs (str top) 1)) in)
      path)))

(defn split-paths
  "Returns a vector of the paths in a list such as PATH."
  [joined-paths]
  (mapv as-path (.split ^String joined-paths path-separator)))

(defn exec-paths "Returns a vector of the folders in PATH." [] (or (some-> (System/getenv "PATH") split-paths) []))

(defn- xdg-folder [variable default app]
  (let [chosen (System/getenv variable)
        folder (if (some-> chosen absolute?) (as-path chosen) (path (home) default))]
    (cond-> folder app (path app))))

(defn xdg-config-home
  "Returns XDG_CONFIG_HOME, or else ~/.config, or the folder for app within that."
  ([] (xdg-config-home nil))
  ([app] (xdg-folder "XDG_CONFIG_HOME" ".config" app)))

(defn xdg-cache-home
  "Returns XDG_CACHE_HOME, or else ~/.cache, or the folder for app within that."
  ([] (xdg-cache-home nil))
  ([app] (xdg-folder "XDG_CACHE_HOME" ".cache" app)))

(defn xdg-data-home
  "Returns XDG_DATA_HOME, or else ~/.local/share, or the folder for app within that."
  ([] (xdg-data-home nil))
  ([app] (xdg-folder "XDG_DATA_HOME" ".local/share" app)))

(defn xdg-state-home
  "Returns XDG_STATE_HOME, or else ~/.local/state, or the folder for app within that."
  ([] (xdg-state-home nil))
  ([app] (xdg-folder "XDG_STATE_HOME" ".local/state" app)))
