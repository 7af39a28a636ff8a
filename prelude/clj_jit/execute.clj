(ns clj-jit.execute
  "Calls the function that -X or -T names."
  (:require [clojure.edn :as edn]))

(defn- refuse [& words]
  (throw (IllegalArgumentException. (apply str words))))

(defn- read-word [word]
  (try (edn/read-string {:default tagged-literal} word)
       (catch RuntimeException _ (refuse "Cannot read the argument " word " as EDN"))))

(defn- function [{:keys [ns-default ns-aliases]} given]
  (let [home (if-let [qualifier (some-> (namespace given) symbol)] (get ns-aliases qualifier qualifier) ns-default)]
    (when-not home
      (refuse "The function " given " needs a namespace, or an alias with :ns-default"))
    (or (requiring-resolve (symbol (str home) (name given)))
        (refuse "The namespace " home " has no function " (name given)))))

(defn run
  "Given what each alias says and the words of the command line, all as EDN, calls the function with its map. The words
  are perhaps the function's name, then keys or vectors of keys with their values, and perhaps a map."
  [aliases words]
  (let [settings     (reduce (fn [all alias] (merge-with #(if (and (map? %1) (map? %2)) (merge %1 %2) %2) all alias))
                             {} (map read-word aliases))
        forms        (mapv read-word words)
        [forms more] (if (and (map? (peek forms)) (odd? (count (cond-> forms (symbol? (first forms)) rest))))
                       [(pop forms) (peek forms)]
                       [forms nil])
        named?       (and (odd? (count forms)) (symbol? (first forms)))
        pairs        (cond-> forms named? rest)
        given        (if named? (first forms) (:exec-fn settings))]
    (when-not (symbol? given)
      (refuse "No function is named, on the command line or as :exec-fn"))
    (when (odd? (count pairs))
      (refuse "The key " (pr-str (last pairs)) " has no value"))
    ((function settings given)
     (merge (reduce (fn [args [path value]] (assoc-in args (if (vector? path) path [path]) value))
                    (:exec-args settings) (partition 2 pairs))
            more))))
