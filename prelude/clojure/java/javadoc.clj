(ns clojure.java.javadoc
  "Opens the documentation of a Java class in a browser."
  (:require [clojure.java.browse :as browse]
            [clojure.java.io :as io]
            [clojure.string :as string]))

(def ^:dynamic *feeling-lucky-url*
  "The search to which the path of a class's page is added, when no other place has it."
  "http://www.google.com/search?btnI=I%27m%20Feeling%20Lucky&q=allinurl:")

(def ^:dynamic *feeling-lucky* "Whether to use that search." true)

(def ^:dynamic *core-java-api* "Where the JDK's documentation is." "http://docs.oracle.com/javase/8/docs/api/")

(def ^:dynamic *local-javadocs* "A ref of the folders to look in first." (ref ()))

(def ^:dynamic *remote-javadocs*
  "A ref of a map from the start of a class's name to the URL of its documentation."
  (ref (into (sorted-map)
             (for [prefix ["java." "javax." "org.ietf.jgss." "org.omg." "org.w3c.dom." "org.xml.sax."]]
               [prefix *core-java-api*]))))

(defn add-local-javadoc
  "Adds the folder path to those that are looked in."
  [path]
  (dosync (alter *local-javadocs* conj path)))

(defn add-remote-javadoc
  "Says that the classes whose names start with package-prefix are documented at url."
  [package-prefix url]
  (dosync (alter *remote-javadocs* assoc package-prefix url)))

(defn- javadoc-url
  [class-name]
  (let [page (str (string/replace class-name "." "/") ".html")]
    (first (concat (for [folder @*local-javadocs* :let [file (io/file folder page)] :when (.exists file)]
                     (str (.toURI file)))
                   (for [[prefix url] @*remote-javadocs* :when (string/starts-with? class-name prefix)]
                     (str url page))
                   (when *feeling-lucky* [(str *feeling-lucky-url* page)])))))

(defn javadoc
  "Shows the documentation of a class, or of an object's class, in a browser."
  [class-or-object]
  (let [c (cond-> class-or-object (not (class? class-or-object)) class)]
    (if-let [url (javadoc-url (.getName c))]
      (browse/browse-url url)
      (println "Could not find Javadoc for" c))))
