;; Writes crates/jdk/classes.txt from the JVM that runs it. The format is described in crates/jdk/src/lib.rs.
;;   tests/tools/jvm-clojure tests/tools/jdk_classes.clj > crates/jdk/classes.txt
(require '[clojure.string :as str])
(import '[java.lang.module ModuleFinder ModuleReference]
        '[java.lang.reflect Constructor Executable Field Member Method Modifier]
        '[java.util.jar JarFile])

(def instantiable-modules
  "No class of another module has instances in clj-jit, so their instance members are left out."
  #{nil "java.base" "java.logging" "java.net.http" "java.sql" "java.xml"})

(defn class-at [path]
  (when-let [[_ stem] (re-matches #"(.*/.*)\.class" path)]
    (try (Class/forName (str/replace stem \/ \.) false (ClassLoader/getSystemClassLoader))
         (catch Throwable _ nil))))

(defn exported-classes [^ModuleReference module]
  (let [packages (set (for [export (.exports (.descriptor module)) :when (not (.isQualified export))]
                        (str/replace (.source export) \. \/)))]
    (with-open [reader (.open module)]
      (into [] (comp (filter #(packages (str/replace % #"/[^/]*$" ""))) (keep class-at))
            (stream-seq! (.list reader))))))

(defn clojure-classes []
  (with-open [jar (JarFile. (.. (class #'+) getProtectionDomain getCodeSource getLocation getPath))]
    (into [] (comp (map str) (filter #(re-find #"^clojure/(lang|java/api)/" %)) (keep class-at))
          (enumeration-seq (.entries jar)))))

(defn type-name [^Class c]
  (str/replace (.getName c) #"^java\.lang\.(?=[A-Z])" ""))

(defn member-line [^Member member]
  (let [static? (Modifier/isStatic (.getModifiers member))
        [key & types]
        (condp instance? member
          Constructor (list* "new" Void/TYPE (.getParameterTypes ^Constructor member))
          Field       [(str (if static? "-" ".-") (.getName member)) (.getType ^Field member)]
          Method      (list* (str (when-not static? ".") (.getName member))
                             (.getReturnType ^Method member) (.getParameterTypes ^Method member)))
        thrown  (when (instance? Executable member) (seq (.getExceptionTypes ^Executable member)))]
    (str/join " " (concat ["" key (Integer/toHexString (.getModifiers member))]
                          (map type-name types)
                          (when thrown (cons "!" (map type-name thrown)))))))

(defn member-lines [^Class c]
  (let [whole?    (or (.isInterface c) (contains? instantiable-modules (.getName (.getModule c))))
        listed?   (fn [^Member member]
                    (let [modifiers (.getModifiers member)]
                      (and (not (.isSynthetic member))
                           (or (Modifier/isPublic modifiers) (and whole? (Modifier/isProtected modifiers)))
                           (or whole? (Modifier/isStatic modifiers) (instance? Constructor member)))))
        lines     #(map member-line (filter listed? %))]
    ;; Fields stay in the order of their declarations, which is that of an enum's ordinals.
    (concat (lines (.getDeclaredFields c))
            (sort (lines (concat (.getDeclaredConstructors c) (.getDeclaredMethods c)))))))

(def default-imports (set (vals (ns-imports (create-ns 'empty)))))

(defn class-flags [^Class c]
  (cond-> (.getModifiers c) (default-imports c) (bit-or 0x8000)))

(let [public (filter #(Modifier/isPublic (.getModifiers ^Class %))
                     (concat (mapcat exported-classes (.findAll (ModuleFinder/ofSystem))) (clojure-classes)))]
  (doseq [^Class c (sort-by Class/.getName (into (set public) (mapcat supers) public))]
    (apply println (.getName c) (Integer/toHexString (class-flags c)) (map type-name (bases c)))
    (run! println (member-lines c))))
