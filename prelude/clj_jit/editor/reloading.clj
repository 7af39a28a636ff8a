(ns clj-jit.editor.reloading
  "Loads the project's changed namespaces afresh, with those that depend on them."
  (:require [clj-jit.editor.errors :as errors]
            [clj-jit.editor.sources :as sources]))

(def ^:private loaded "The text that each namespace had when it was last refreshed." (atom {}))

(defn- libraries
  "The names in one libspec or prefix list."
  [spec]
  (cond
    (symbol? spec)                                          [spec]
    (not (sequential? spec))                                nil
    (or (nil? (second spec)) (keyword? (second spec)))      (when-not (= :as-alias (second spec)) [(first spec)])
    :else                                                   (map #(symbol (str (first spec) "." %)) (mapcat libraries (rest spec)))))

(defn- in-order
  "The names in the map needs, each after those that it needs."
  [needs]
  (letfn [(visit [[order seen :as state] name]
            (if (or (seen name) (not (contains? needs name)))
              state
              (update (reduce visit [order (conj seen name)] (needs name)) 0 conj name)))]
    (first (reduce visit [[] #{}] (sort (keys needs))))))

(defn- outdated
  "The namespaces of project that have changed or need one that has, in the order to load them."
  [project texts]
  (let [needs (update-vals project (fn [{:keys [form]}]
                                     (for [clause form :when (and (seq? clause) (#{:require :use} (first clause)))
                                           name   (mapcat libraries (rest clause))]
                                       name)))]
    (reduce (fn [stale name]
              (cond-> stale (or (not= (texts name) (@loaded name)) (some (set stale) (needs name))) (conj name)))
            []
            (in-order needs))))

(defn- call-hook [{:keys [reply] :as request} hook]
  (when-let [name (request hook)]
    (let [status #(vector (str % "-" (clojure.core/name hook)))]
      (reply {:status (status "invoking") hook name})
      (if-let [f (resolve (symbol name))]
        (do (f) (reply {:status (status "invoked") hook name}))
        (reply {:status [:invoked-not-resolved]})))))

(defn- project [] (dissoc (sources/project-namespaces) 'user))

(defn- texts-of [project] (update-vals project (comp slurp :file)))

(defn assume-loaded
  "Takes the files as they are now to be loaded."
  []
  (reset! loaded (texts-of (project))))

(defn forget
  "Takes every file to have changed."
  []
  (swap! loaded update-vals (constantly nil))
  nil)

(defn reload-changed
  "Loads afresh the namespaces that have changed or need one that has, and returns their names. It first calls on-start
  with those, and then on-each with each."
  [on-start on-each]
  (let [project (project)
        texts   (texts-of project)
        stale   (outdated project texts)]
    (on-start stale)
    (doseq [name (concat (remove project (keys @loaded)) (reverse stale))]
      (remove-ns name)
      (dosync (alter @#'clojure.core/*loaded-libs* disj name))
      (swap! loaded dissoc name))
    (doseq [name stale]
      (on-each name)
      (require name :reload)
      (swap! loaded assoc name (texts name)))
    stale))

(defn- refresh [{:keys [reply] :as request}]
  (let [current (volatile! nil)]
    (try
      (call-hook request :before)
      (reload-changed #(reply {:reloading %}) #(vreset! current %))
      (set! *ns* (or (find-ns (ns-name *ns*)) (the-ns 'user)))
      (reply {:status [:ok]})
      (call-hook request :after)
      (catch Exception e
        (set! *e e)
        {:status [:error] :error-ns @current :error (errors/causes e)}))))

(def operations
  "The operations, by name."
  (into {} (for [stem               ["refresh" "cider.clj-reload/reload"]
                 [ending operation] {"" refresh "-all" #(do (forget) (refresh %)) "-clear" (fn [_] (forget))}]
             [(str stem ending) operation])))
