(ns clojure.java.io
  "Opens streams on whatever can have them: paths, files, URLs, arrays and other streams."
  (:import (java.io BufferedInputStream BufferedOutputStream BufferedReader BufferedWriter
                    ByteArrayInputStream CharArrayReader File FileInputStream FileOutputStream
                    IOException InputStream InputStreamReader OutputStream OutputStreamWriter
                    Reader StringReader Writer)
           (java.net MalformedURLException URI URL)))

(defprotocol Coercions
  "Things that name a resource."
  (as-file [x] "Returns x as a File.")
  (as-url [x] "Returns x as a URL."))

(extend-protocol Coercions
  nil
  (as-file [_] nil)
  (as-url [_] nil)

  String
  (as-file [path] (File. path))
  (as-url [text] (URL. text))

  File
  (as-file [file] file)
  (as-url [file] (.toURL (.toURI file)))

  URL
  (as-file [url]
    (when-not (= "file" (.getProtocol url))
      (throw (IllegalArgumentException. (str "Not a file: " url))))
    (File. url))
  (as-url [url] url)

  URI
  (as-file [uri] (as-file (as-url uri)))
  (as-url [uri] (.toURL uri)))

(defprotocol IOFactory
  "Things that buffered streams can be opened on. opts is a map that may have :append and :encoding.
  Programs call reader, writer, input-stream and output-stream instead."
  (make-reader [x opts] "Opens a BufferedReader.")
  (make-writer [x opts] "Opens a BufferedWriter.")
  (make-input-stream [x opts] "Opens a BufferedInputStream.")
  (make-output-stream [x opts] "Opens a BufferedOutputStream."))

(defn reader
  "Opens a BufferedReader on x: a path, File, URL, array, InputStream or Reader. The option is :encoding."
  [x & {:as opts}]
  (make-reader x opts))

(defn writer
  "Opens a BufferedWriter on x: a path, File, URL, OutputStream or Writer. The options are :append and :encoding."
  [x & {:as opts}]
  (make-writer x opts))

(defn input-stream
  "Opens a BufferedInputStream on x: a path, File, URL, byte array or InputStream."
  [x & {:as opts}]
  (make-input-stream x opts))

(defn output-stream
  "Opens a BufferedOutputStream on x: a path, File, URL or OutputStream. The option is :append."
  [x & {:as opts}]
  (make-output-stream x opts))

(defn- encoding [opts]
  (or (:encoding opts) "UTF-8"))

(defn- refuse [what]
  (fn [x _]
    (throw (IllegalArgumentException. (str "Cannot open <" (pr-str x) "> as " what ".")))))

(def default-streams-impl
  "The IOFactory methods to start from: they make readers and writers out of the byte streams."
  {:make-reader        (fn [x opts] (make-reader (make-input-stream x opts) opts))
   :make-writer        (fn [x opts] (make-writer (make-output-stream x opts) opts))
   :make-input-stream  (refuse "an InputStream")
   :make-output-stream (refuse "an OutputStream")})

(defn- opens [type & {:as methods}]
  (extend type IOFactory (merge default-streams-impl methods)))

(defn- opens-as
  "Makes instances of type open as whatever coerce turns them into."
  [type coerce]
  (opens type
         :make-input-stream #(make-input-stream (coerce %1) %2)
         :make-output-stream #(make-output-stream (coerce %1) %2)))

(opens Object)
(opens nil :make-reader (refuse "a Reader") :make-writer (refuse "a Writer"))

(opens Reader :make-reader (fn [x _] (if (instance? BufferedReader x) x (BufferedReader. x))))
(opens Writer :make-writer (fn [x _] (if (instance? BufferedWriter x) x (BufferedWriter. x))))

(opens InputStream
       :make-input-stream (fn [x _] (if (instance? BufferedInputStream x) x (BufferedInputStream. x)))
       :make-reader (fn [x opts] (BufferedReader. (InputStreamReader. x (encoding opts)))))

(opens OutputStream
       :make-output-stream (fn [x _] (if (instance? BufferedOutputStream x) x (BufferedOutputStream. x)))
       :make-writer (fn [x opts] (BufferedWriter. (OutputStreamWriter. x (encoding opts)))))

(opens File
       :make-input-stream (fn [x _] (BufferedInputStream. (FileInputStream. x)))
       :make-output-stream (fn [x opts] (BufferedOutputStream. (FileOutputStream. x (boolean (:append opts))))))

(opens URL
       :make-input-stream (fn [x _] (BufferedInputStream. (.openStream x)))
       :make-output-stream (fn [x opts]
                             (when-not (= "file" (.getProtocol x))
                               (throw (IllegalArgumentException. (str "Can not write to non-file URL <" x ">"))))
                             (make-output-stream (as-file x) opts)))

(opens java.net.Socket
       :make-input-stream (fn [x _] (BufferedInputStream. (.getInputStream x)))
       :make-output-stream (fn [x _] (BufferedOutputStream. (.getOutputStream x))))

(opens-as URI as-url)
(opens-as String #(try (URL. %) (catch MalformedURLException _ (File. %))))
(opens byte/1 :make-input-stream (fn [x _] (BufferedInputStream. (ByteArrayInputStream. x))))
(opens char/1 :make-reader (fn [x _] (BufferedReader. (CharArrayReader. x))))

(defn- transfer
  "Moves all of a Reader or InputStream to a Writer or OutputStream, and leaves both open."
  [from to opts]
  (cond
    (instance? Writer to)   (.transferTo (reader from opts) to)
    (instance? Reader from) (let [to (writer to opts)] (.transferTo from to) (.flush to))
    :else                   (.transferTo (input-stream from) to)))

(defmulti ^:private do-copy
  "Carries out copy. Libraries add methods for their own pairs of types."
  {:arglists '([input output opts])}
  (fn [input output _] [(type input) (type output)]))

(defmethod do-copy :default [input output opts]
  (cond
    (instance? File input)   (with-open [from (FileInputStream. input)] (do-copy from output opts))
    (instance? File output)  (with-open [to (FileOutputStream. output)] (do-copy input to opts))
    (string? input)          (transfer (StringReader. input) output opts)
    (instance? char/1 input) (transfer (CharArrayReader. input) output opts)
    :else                    (transfer input output opts))
  nil)

(defn copy
  "Copies input to output, and closes only what it opened itself. input is an InputStream, Reader, File,
  array or string of content; output is an OutputStream, Writer or File. The option is :encoding."
  [input output & {:as opts}]
  (do-copy input output opts))

(defn as-relative-path
  "Returns the path of x, anything that as-file takes. Throws if it is absolute."
  [x]
  (let [file (as-file x)]
    (when (.isAbsolute file)
      (throw (IllegalArgumentException. (str file " is not a relative path"))))
    (.getPath file)))

(defn file
  "Returns a File. Each argument after the first is a relative path within those before it."
  ([arg] (as-file arg))
  ([parent child] (File. (as-file parent) (as-relative-path child)))
  ([parent child & more] (reduce file (file parent child) more)))

(defn delete-file
  "Deletes the file f and returns true. If it cannot, it returns silently when that is truthy, and else throws."
  [f & [silently]]
  (or (.delete (file f))
      silently
      (throw (IOException. (str "Couldn't delete " f)))))

(defn make-parents
  "Creates the directories that the file with these path parts would be in. Returns true if it made any."
  [f & more]
  (some-> (apply file f more) .getParentFile .mkdirs))

(defn resource
  "Returns the URL of the file called n on the class path, or nil. There is only one loader."
  ([n] (first (rt/resources n)))
  ([n loader] (resource n)))
