;; Whole files and their lines. clojure.java.io does the opening, and is loaded when it is first needed.

(def rt/io-functions
  "An atom of the vars of clojure.java.io that have been needed, by name."
  (atom {}))

(defn rt/io-function
  "The var with this name. While one thread loads its namespace, the others wait rather than find it unbound."
  [sym]
  (or (@rt/io-functions sym)
      (locking rt/io-functions
        (require 'clojure.java.io)
        ((swap! rt/io-functions assoc sym (find-var sym)) sym))))

(defn slurp
  "Returns all the text of f, anything that clojure.java.io/reader opens with opts, and closes it."
  [f & opts]
  (with-open [reader (apply (rt/io-function 'clojure.java.io/reader) f opts)]
    (.readAllAsString reader)))

(defn spit
  "Writes (str content) to f, anything that clojure.java.io/writer opens with options, and closes it."
  [f content & options]
  (with-open [writer (apply (rt/io-function 'clojure.java.io/writer) f options)]
    (.write writer (str content))))

(defn line-seq
  "Returns the lines of a BufferedReader as a seq, of which all but the first are read lazily."
  [rdr]
  (when-some [line (.readLine rdr)]
    (cons line (lazy-seq (line-seq rdr)))))

(defn file-seq
  "Returns a lazy seq of the File dir and of all that is under it, each directory before its contents."
  [dir]
  (tree-seq #(.isDirectory %) #(seq (.listFiles %)) dir))

(defn PrintWriter-on
  "Returns a PrintWriter that hands its text to flush-fn at each flush, and calls close-fn, if any, when closed."
  ([flush-fn close-fn] (PrintWriter-on flush-fn close-fn false))
  ([flush-fn close-fn autoflush?]
   (let [pending (StringBuilder.)
         drain   (fn []
                   (when (pos? (.length pending))
                     (flush-fn (str pending))
                     (.setLength pending 0)))]
     (java.io.PrintWriter.
      (reify* ^:proxy [java.io.Writer]
        (write [_ text] (.append pending text) nil)
        (flush [_] (drain))
        (close [_] (drain) (when close-fn (close-fn)) nil))
      autoflush?))))

(def default-data-readers
  "The functions that read the tags which *data-readers* does not have."
  {'inst rt/read-instant 'uuid rt/read-uuid})

(defn uri?
  "Returns true if x is a java.net.URI."
  [x]
  (instance? java.net.URI x))

(defn load-reader
  "Evaluates each form that rdr has, and returns the value of the last."
  [rdr]
  (load-string (slurp rdr)))

(defn rt/resources
  "The URL of each resource on the class path that has this name."
  [path]
  (mapv #(apply rt/resource-url %) (rt/resource-places path)))

(defn rt/read-form
  "The next form in reader."
  [reader]
  (read reader))

(defn rt/input-lines
  "The lazy seq of the lines of *in*, without a byte-order mark."
  []
  (let [in (java.io.BufferedReader. *in*)]
    (lazy-seq
     (when-let [^String line (.readLine in)]
       (cons (if (.startsWith line "\uFEFF") (subs line 1) line) (lazy-seq (line-seq in)))))))
