;; Listing, walking and searching.

(defn- visit-result [answer]
  (case answer
    :continue      FileVisitResult/CONTINUE
    :skip-subtree  FileVisitResult/SKIP_SUBTREE
    :skip-siblings FileVisitResult/SKIP_SIBLINGS
    :terminate     FileVisitResult/TERMINATE
    (if (instance? FileVisitResult answer)
      answer
      (throw (Exception. (str "Expected: one of :continue, :skip-subtree, :skip-siblings, :terminate, but got "
                              (pr-str answer)))))))

(defn walk-file-tree
  "Visits path and all that is within it, and returns path. Each visitor is optional, and returns :continue,
  :skip-subtree, :skip-siblings or :terminate:
    :pre-visit-dir, :visit-file          are given a path and its attributes
    :post-visit-dir, :visit-file-failed  are given a path, and an exception or nil
  It goes no deeper than :max-depth, and follows links only with :follow-links."
  [path {:keys [pre-visit-dir post-visit-dir visit-file visit-file-failed follow-links max-depth]}]
  (let [ask (fn [visitor path detail] (visit-result (if visitor (visitor path detail) :continue)))]
    (Files/walkFileTree (as-path path)
                        (if follow-links #{FileVisitOption/FOLLOW_LINKS} #{})
                        (or max-depth Integer/MAX_VALUE)
                        (reify FileVisitor
                          (preVisitDirectory [_ dir attributes] (ask pre-visit-dir dir attributes))
                          (postVisitDirectory [_ dir failure] (ask post-visit-dir dir failure))
                          (visitFile [_ file attributes] (ask visit-file file attributes))
                          (visitFileFailed [_ file failure] (ask visit-file-failed file failure))))))

(defn- matcher [pattern]
  (let [matcher (.getPathMatcher (FileSystems/getDefault) pattern)]
    #(.matches matcher %)))

(defn list-dir
  "Returns a vector of the paths in dir, or of those whose names match a glob, or that satisfy a function."
  ([dir]
   (let [dir (as-path dir)]
     ;; File starts up sooner, but only Files says why it has failed.
     (if-let [names (.list (.toFile dir))]
       (mapv #(.resolve dir ^String %) names)
       (vec (.toArray (Files/list dir))))))
  ([dir glob-or-accept]
   (filterv (if (string? glob-or-accept)
              (comp (matcher (str "glob:" glob-or-accept)) #(.getFileName ^Path %))
              glob-or-accept)
            (list-dir dir))))

(defn list-dirs
  "Returns what list-dir finds in each of dirs, as one seq."
  [dirs glob-or-accept]
  (mapcat #(list-dir % glob-or-accept) dirs))

(defn match
  "Returns a vector of the paths in root-dir that, relative to it, match pattern, which starts with glob: or regex:.
  The options are :recursive, without which it finds no folder, :max-depth, :hidden to include names that start with a
  dot, and :follow-links."
  ([root-dir pattern] (match root-dir pattern nil))
  ([root-dir pattern {:keys [hidden follow-links max-depth recursive]}]
   (let [base     (normalize (absolutize root-dir))
         shown    (if (absolute? root-dir) base (relativize (absolutize "") base))
         matches? (matcher pattern)
         links    (link-options {:nofollow-links (not follow-links)})
         ;; above has the real paths of the folders around dir, if a link could lead back to one.
         search   (fn search [found ^Path dir depth above]
                    (reduce (fn [found ^String entry-name]
                              (let [inside  (.resolve dir entry-name)
                                    entry   (.resolve ^Path base inside)
                                    folder? (and (> depth 1) (Files/isDirectory entry links))
                                    real    (when (and folder? follow-links) (real-path entry))]
                                (if (or (and (not hidden) (.startsWith entry-name "."))
                                        (and folder? (or (not recursive) (and real (some #{real} above)))))
                                  found
                                  (cond-> found
                                    (matches? inside) (conj (.resolve ^Path shown inside))
                                    folder?           (search inside (dec depth) (conj above real))))))
                            found
                            (.list (.toFile (.resolve ^Path base dir)))))
         depth    (or max-depth Integer/MAX_VALUE)]
     (if (and (pos? depth) (Files/isDirectory base links))
       (search [] (as-path "") depth [(when follow-links (real-path base))])
       []))))

(defn glob
  "Like match, for a glob such as \"src/**.{clj,cljc}\". It is :recursive if it has ** or a slash, and finds :hidden
  paths if it starts with a dot, unless opts say otherwise."
  ([root-dir pattern] (glob root-dir pattern nil))
  ([root-dir ^String pattern opts]
   (match root-dir (str "glob:" pattern)
          (merge {:recursive (or (.contains pattern "**") (.contains pattern "/")) :hidden (.startsWith pattern ".")} opts))))

(defn- files-within [path-or-paths]
  (if (or (nil? path-or-paths) (coll? path-or-paths))
    (mapcat files-within path-or-paths)
    (filter regular-file? (tree-seq directory? list-dir (as-path path-or-paths)))))

(defn modified-since
  "Returns a seq of the files in path-set that were written after every file in anchor-path. Each of those is a file, a
  folder or a collection of them."
  [anchor-path path-set]
  (let [newest (last (sort (map last-modified-time (files-within anchor-path))))]
    (filter #(pos? (compare (last-modified-time %) newest)) (files-within path-set))))

(defn which-all
  "Returns a vector of every executable file called program in the folders :paths, by default those of PATH. A program
  with a folder in its name is not searched for."
  ([program] (which-all program nil))
  ([program {:keys [paths]}]
   (filterv #(and (executable? %) (not (directory? %)))
            (if (parent program) [(as-path program)] (map #(path % program) (or paths (exec-paths)))))))

(defn which
  "Returns the first path that which-all finds, or nil."
  ([program] (which program nil))
  ([program opts] (first (which-all program opts))))
