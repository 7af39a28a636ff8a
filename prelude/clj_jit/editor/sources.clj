(ns clj-jit.editor.sources
  "Where an editor can open the source of something."
  (:require [clojure.java.io :as io]
            [clojure.string :as str])
  (:import (java.io File)
           (java.nio.file Files)
           (java.nio.file.attribute FileAttribute)))

(def ^:private folder
  (delay (doto (.toFile (Files/createTempDirectory "clj-jit-sources" (make-array FileAttribute 0))) .deleteOnExit)))

(def ^:private write-out
  "The built-in library is in no file, so each of its sources is written to one that lasts as long as this process."
  (memoize (fn [file text]
             (doto (reduce #(doto (io/file (doto %1 .mkdir) %2) .deleteOnExit) @folder (str/split file #"/"))
               (spit text)))))

(defn url
  "Returns the URL of a source file as text, or nil if there is none."
  [file]
  (let [plain (io/file file)]
    (some-> (or (some->> (rt/built-in-source file) (write-out file) io/as-url)
                (when-not (.isAbsolute plain) (io/resource file))
                (when (.isFile plain) (io/as-url (.getAbsoluteFile plain))))
            str)))

(defn namespace-file
  "Returns the name of the source file of the namespace called name, or nil."
  [name]
  (let [stem (-> (str name) (str/replace "." "/") (str/replace "-" "_"))]
    (or (first (filter url [(str stem ".clj") (str stem ".cljc")]))
        (some->> (find-ns (symbol name)) ns-interns vals (keep (comp :file meta)) (filter url) first))))

(defn- outline
  "A file that describes a var which has no source, such as a function written in Rust."
  [{:keys [ns name doc arglists]}]
  (write-out (str "outlines/" (munge (str ns)) "/" (munge (str name)) ".clj")
             (str "(defn " name "\n  \"" (str/escape (str doc) {\" "\\\"" \\ "\\\\"}) "\"\n  ;; It has no source in Clojure."
                  (str/join (for [parameters arglists] (str "\n  (" parameters ")"))) ")\n")))

(defn with-file
  "Returns the description of a var, a namespace or a special form, with a place to open if there is any."
  [{:keys [file ns name] :as entry}]
  (if-let [found (cond
                   (or file (nil? name))  nil
                   ns                     (str (outline entry))
                   (find-ns (symbol name)) (namespace-file name))]
    (assoc entry :file found :line 1)
    entry))

(defn project-files
  "Returns the Clojure files in the folders of the class path."
  []
  (for [root       (str/split (System/getProperty "java.class.path") #":")
        :when      (not (str/blank? root))
        ^File file (file-seq (io/file root))
        :when      (and (.isFile file) (re-find #"^[^.].*\.cljc?$" (.getName file)))]
    file))

(defn declaration
  "Returns the ns form that a file starts with, or nil."
  [file]
  (with-open [in (java.io.PushbackReader. (io/reader file))]
    (let [form (try (binding [*read-eval* false] (read {:read-cond :allow :eof nil} in)) (catch Exception _ nil))]
      (when (and (seq? form) (= 'ns (first form))) form))))

(defn project-namespaces
  "Returns a map from the name of each namespace that require would find in those folders to its :file and its :form."
  []
  (into {} (for [file (project-files)
                 :let [form (declaration file) own (some-> form second namespace-file)]
                 :when (and own (str/ends-with? (str file) own) (not (rt/built-in-file? own)))]
             [(second form) {:file file :form form}])))
