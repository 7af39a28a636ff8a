;; Jars, which are zip files with a manifest.

(def ^:private manifest-name "META-INF/MANIFEST.MF")

(defclass java.util.jar.JarEntry [details]
  (new [name-or-entry] (new java.util.jar.JarEntry (details-from name-or-entry)))
  (.getRealName [this] (.getName this))
  (.toString [this] (.getName this))
  (.hashCode [this] (.hashCode (.getName this))))

;;; Attributes

(defrepresentation java.util.jar.Attributes$Name [text folded]
  (.toString [_] text)
  (.hashCode [_] (.hashCode folded))
  (.equals [this other] (and (identical? (class this) (class other)) (= folded (.-folded other)))))

(defn- manifest-key [^String text]
  (when-not (re-matches #"[\w-]{1,70}" text)
    (throw (IllegalArgumentException. text)))
  (new java.util.jar.Attributes$Name text (.toLowerCase text)))

(defmembers java.util.jar.Attributes$Name
  :also (into {} (for [text ["Manifest-Version" "Signature-Version" "Content-Type" "Class-Path" "Main-Class" "Sealed"
                             "Extension-List" "Extension-Name" "Implementation-Title" "Implementation-Version"
                             "Implementation-Vendor" "Specification-Title" "Specification-Version" "Specification-Vendor"
                             "Multi-Release"]]
                   [(str "-" (.replace (.toUpperCase ^String text) "-" "_")) #(manifest-key text)]))
  (new [text] (manifest-key text)))

(defclass java.util.jar.Attributes [^java.util.Map entries]
  (new ([] (new java.util.jar.Attributes (java.util.LinkedHashMap.)))
       ([size-or-attributes] (new java.util.jar.Attributes (java.util.LinkedHashMap. size-or-attributes))))
  (.getValue [_ attribute] (.get entries (if (string? attribute) (manifest-key attribute) attribute)))
  (.putValue [_ attribute value] (.put entries (manifest-key attribute) value))
  (.get [_ attribute] (.get entries attribute))
  (.put [_ attribute value] (.put entries (cast java.util.jar.Attributes$Name attribute) (cast String value)))
  (.putAll [this others] (doseq [[attribute value] (cast java.util.jar.Attributes others)] (.put this attribute value)))
  (.remove [_ attribute] (.remove entries attribute))
  (.containsKey [_ attribute] (.containsKey entries attribute))
  (.containsValue [_ value] (.containsValue entries value))
  (.keySet [_] (.keySet entries))
  (.values [_] (.values entries))
  (.entrySet [_] (.entrySet entries))
  (.size [_] (.size entries))
  (.isEmpty [_] (.isEmpty entries))
  (.clear [_] (.clear entries))
  (.clone [_] (new java.util.jar.Attributes (java.util.LinkedHashMap. entries)))
  (.equals [_ other] (.equals entries other))
  (.hashCode [_] (.hashCode entries)))

(defn- new-attributes []
  (new java.util.jar.Attributes (java.util.LinkedHashMap.)))

;;; Manifests

(defn- read-manifest
  "Adds what stream holds to manifest. A long line may be broken within a character, so lines are joined as bytes."
  [manifest stream]
  (let [joined-bytes      (.replaceAll (String. (.readAllBytes stream) "ISO-8859-1") "\r?\n " "")
        text              (String. (.getBytes joined-bytes "ISO-8859-1") "UTF-8")
        [main & sections] (for [section (.split text "(\r?\n){2,}")] (map rest (re-seq #"(?m)^([\w-]+): (.*)$" section)))
        add               (fn [attributes pairs] (doseq [[attribute value] pairs] (.putValue attributes attribute value)))]
    (add (.getMainAttributes manifest) main)
    (doseq [[[_ section] & pairs] sections :when section]
      (add (.computeIfAbsent (.getEntries manifest) section (fn [_] (new-attributes))) pairs))))

(defn- write-manifest-section
  "Writes each pair as lines of at most 72 bytes, and then an empty line."
  [stream pairs]
  (doseq [[attribute value] pairs
          :let [[start more] (split-at 72 (.getBytes (str attribute ": " value) "UTF-8"))]
          line (cons start (map #(cons 32 %) (partition-all 71 more)))]
    (.write stream (byte-array (concat line [13 10]))))
  (.write stream (byte-array [13 10])))

(defn- write-manifest
  "The main attributes start with the version, and are left out if there is none."
  [main sections stream]
  (let [version (first (filter #(.containsKey main %) (map manifest-key ["Manifest-Version" "Signature-Version"])))]
    (write-manifest-section stream (when version (cons [version (.get main version)] (remove #(= version (key %)) main))))
    (doseq [[section attributes] sections]
      (write-manifest-section stream (cons ["Name" section] attributes)))
    (.flush stream)))

(defclass java.util.jar.Manifest [main sections]
  (new ([] (new java.util.jar.Manifest (new-attributes) (java.util.LinkedHashMap.)))
       ([source]
        (if (instance? java.util.jar.Manifest source)
          (.clone source)
          (doto (new java.util.jar.Manifest (new-attributes) (java.util.LinkedHashMap.)) (read-manifest source)))))
  (.getMainAttributes [_] main)
  (.getEntries [_] sections)
  (.getAttributes [_ section] (.get sections section))
  (.read [this stream] (read-manifest this stream))
  (.write [_ stream] (write-manifest main sections stream))
  (.clear [_] (.clear main) (.clear sections))
  (.clone [_] (new java.util.jar.Manifest (.clone main) (java.util.LinkedHashMap. ^java.util.Map sections)))
  (.equals [this other]
    (and (identical? (class this) (class other)) (.equals main (.-main other)) (.equals sections (.-sections other))))
  (.hashCode [_] (unchecked-add-int (.hashCode main) (.hashCode sections))))

;;; Files

(defclass java.util.jar.JarFile [archive entry-of]
  (new [file & _verify] (new java.util.jar.JarFile (read-archive file) #(new java.util.jar.JarEntry (volatile! %))))
  (-MANIFEST_NAME [] manifest-name)
  (.getManifest [this]
    (some->> (.getEntry this manifest-name) (.getInputStream this) (java.util.jar.Manifest.)))
  (.getJarEntry [this entry-name] (.getEntry this entry-name)))

(defn- jar-input
  "The manifest is taken from the start of the stream, where only its folder may come before it."
  [stream]
  (let [manifest (volatile! nil)
        ahead    (volatile! nil)
        jar      (zip-input java.util.jar.JarInputStream stream
                   (getManifest [_] @manifest)
                   (getNextJarEntry [this] (.getNextEntry this))
                   (getNextEntry [this]
                     (or (when-let [entry @ahead] (vreset! ahead nil) entry)
                         (some->> (next-entry this) .-details (new java.util.jar.JarEntry)))))
        named?   #(.equalsIgnoreCase ^String %2 (str %1))
        entry    (let [entry (.getNextEntry jar)] (if (named? entry "META-INF/") (.getNextEntry jar) entry))]
    (if (named? entry manifest-name) (vreset! manifest (java.util.jar.Manifest. jar)) (vreset! ahead entry))
    jar))

(defmembers java.util.jar.JarInputStream
  (new ([stream] (jar-input stream)) ([stream _verify?] (jar-input stream))))

(defn- jar-output [stream]
  (zip-output java.util.jar.JarOutputStream stream))

(defmembers java.util.jar.JarOutputStream
  (new ([stream] (jar-output stream))
       ([stream manifest]
        (let [jar (jar-output stream)]
          (.putNextEntry jar (new java.util.zip.ZipEntry (details-from manifest-name)))
          (.write (required manifest) jar)
          (doto jar .closeEntry)))))
