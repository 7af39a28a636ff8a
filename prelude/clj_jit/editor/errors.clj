(ns clj-jit.editor.errors
  "Exceptions, as an editor shows them."
  (:require [clj-jit.editor.requests :refer [pretty]]
            [clj-jit.editor.sources :as sources]
            [clojure.string :as str]))

(defn- describe-frame [^StackTraceElement element]
  (let [[home & names] (map #(clojure.lang.Compiler/demunge %) (str/split (.getClassName element) #"\$"))
        owner          (when names (some-> (find-ns (symbol home)) (ns-resolve (symbol (first names)))))
        file           (or (:file (meta owner)) (sources/namespace-file home))
        url            (some-> file sources/url)]
    {:name     (str (.getClassName element) "/" (.getMethodName element))
     :class    (.getClassName element)
     :method   (.getMethodName element)
     :file     (.getFileName element)
     :file-url (when (and url (str/ends-with? url (str "/" (.getFileName element)))) url)
     :line     (.getLineNumber element)
     :type     :clj
     :ns       (when names home)
     :fn       (some->> names (str/join "/"))
     :var      (when names (str home "/" (first names)))
     :flags    (cond-> [:clj]
                 (nil? url)                              (conj :repl)
                 (and url (not (rt/built-in-file? file))) (conj :project))}))

(defn- describe [^Throwable e]
  (let [{:clojure.error/keys [phase source line column] :as data} (ex-data e)]
    {:class      (.getName (class e))
     :message    (ex-message e)
     :data       (when (and data (not phase)) (str/trimr (pretty data)))
     :phase      phase
     :file       source
     :file-url   (some-> source sources/url)
     :path       source
     :line       line
     :column     column
     :stacktrace (map describe-frame (.getStackTrace e))}))

(defn chain
  "Returns e and its causes."
  [e]
  (take 64 (take-while some? (iterate ex-cause e))))

(defn causes
  "Returns a description of e and of each of its causes."
  [e]
  (mapv describe (chain e)))

(defn send-causes
  "Answers a request with a message for e and for each of its causes, or says that there is no exception."
  [{:keys [reply]} e]
  (if e (run! reply (causes e)) {:status [:no-error]}))

(def operations
  "The operations, by name."
  {"analyze-last-stacktrace" #(send-causes % *e)
   "stacktrace"              #(send-causes % *e)})
