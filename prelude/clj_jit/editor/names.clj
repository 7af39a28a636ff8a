(ns clj-jit.editor.names
  "Finding, browsing and removing names, and expanding macros."
  (:require [clj-jit.editor.requests :refer [flag? home]]
            [clj-jit.editor.sources :as sources]
            [clojure.pprint :as pprint]
            [clojure.string :as str]
            [clojure.walk :as walk]))

(defn query-namespaces
  "Returns the namespaces that an ns-query describes. It loads those that it names, or the project's if it asks."
  [{:keys [exactly project? load-project-ns? include-regexps exclude-regexps]}]
  (let [project  (delay (keys (sources/project-namespaces)))
        matches? (fn [patterns name] (some #(re-find (re-pattern %) (str name)) patterns))]
    (when (flag? load-project-ns?) (run! require @project))
    (run! #(when-not (find-ns %) (require %)) (map symbol exactly))
    (for [name  (cond (seq exactly) (map symbol exactly) (flag? project?) (sort @project) :else (map ns-name (all-ns)))
          :when (and (find-ns name)
                     (or (empty? include-regexps) (matches? include-regexps name))
                     (not (matches? exclude-regexps name)))]
      (find-ns name))))

(defn query-vars
  "Returns the vars that a var-query describes."
  [{:keys [ns-query exactly private? test? search search-property include-meta-key exclude-meta-key]}]
  (let [has-any? (fn [v ks] (some #(get (meta v) (keyword %)) ks))
        text     #(if (= search-property "doc") (str (:doc (meta %))) (str (symbol %)))]
    (filter #(and (or (not (flag? test?)) (:test (meta %)))
                  (or (empty? include-meta-key) (has-any? % include-meta-key))
                  (not (has-any? % exclude-meta-key))
                  (or (nil? search) (re-find (re-pattern search) (text %))))
            (if (seq exactly)
              (keep (comp requiring-resolve symbol) exactly)
              (mapcat #(vals (sort-by key ((if (flag? private?) ns-interns ns-publics) %))) (query-namespaces ns-query))))))

(defn- kind [v]
  (let [{:keys [macro arglists]} (meta v)]
    (cond macro :macro arglists :function :else :variable)))

(defn- apropos [{:keys [query search-ns docs? privates? case-sensitive? exclude-regexps var-query]}]
  (try
    {:apropos-matches
     (mapv (fn [v]
             (let [doc (or (:doc (meta v)) "(not documented)")]
               {:name (symbol v) :type (kind v) :doc (if (flag? docs?) doc (re-find #"(?s).*?(?:\.(?=\s)|$)" doc))}))
           (query-vars (or var-query
                           {:ns-query        {:exactly         (when search-ns [search-ns])
                                              :exclude-regexps (cons "^clj-jit\\.(rt|java|editor)" exclude-regexps)}
                            :private?        privates?
                            :search          (str (when-not (flag? case-sensitive?) "(?i)") query)
                            :search-property (when (flag? docs?) "doc")})))}
    (catch java.util.regex.PatternSyntaxException e
      {:status [:apropos-regexp-error] :error-msg (ex-message e)})))

(defn- own-vars [request]
  (query-vars (assoc (:var-query request) :ns-query {:exactly [(:ns request)]})))

(defn- described [v]
  (update-vals (select-keys (meta v) [:arglists :doc :macro :private :deprecated :test]) #(if (fn? %) "true" (pr-str %))))

(defn- undefine [namespace name]
  (let [target (ns-resolve namespace name)]
    (cond
      (simple-symbol? name) (do (ns-unmap namespace name) (ns-unalias namespace name))
      (var? target)         (ns-unmap (:ns (meta target)) (:name (meta target))))))

(defn- tidied
  "The shortest name for symbol in the current namespace."
  [qualified]
  (let [plain   (symbol (name qualified))
        aliases (into {} (for [[alias target] (ns-aliases *ns*)] [(str target) (str alias)]))]
    (cond
      (= qualified (some-> (get (ns-map *ns*) plain) (#(when (var? %) (symbol %))))) plain
      (aliases (namespace qualified))                                               (symbol (aliases (namespace qualified)) (name qualified))
      :else                                                                         qualified)))

(defn- expansion [{:keys [code expander display-namespaces print-meta] :as request}]
  (binding [*ns* (home request) *print-meta* (flag? print-meta)]
    (let [expand (case expander "macroexpand" macroexpand "macroexpand-all" walk/macroexpand-all macroexpand-1)
          rename (case display-namespaces "none" (comp symbol name) "tidy" tidied identity)
          form   (walk/postwalk #(if (qualified-symbol? %) (rename %) %) (expand (read-string {:read-cond :allow} code)))]
      {:expansion (str/trimr (with-out-str (pprint/write form :dispatch pprint/code-dispatch)))})))

(def operations
  "The operations, by name."
  {"apropos"           apropos
   "macroexpand"       #(try (expansion %) (catch Exception e ((:reply %) {:status [:macroexpand-error]}) (throw e)))
   "ns-load-all"       (fn [_] {:loaded-ns (map ns-name (query-namespaces {:project? true :load-project-ns? true}))})
   "ns-path"           (fn [request]
                         (let [url (some-> (sources/namespace-file (:ns request)) sources/url)] {:path url :url url}))
   "ns-vars"           (fn [request] {:ns-vars (map (comp :name meta) (own-vars request))})
   "ns-vars-with-meta" (fn [request] {:ns-vars-with-meta (into {} (map (juxt (comp :name meta) described)) (own-vars request))})
   "resource"          (fn [request] {:resource-path (some-> (clojure.java.io/resource (:name request)) .getPath)})
   "undef"             (fn [request] (undefine (home request) (symbol (:sym request))) nil)
   "undef-all"         (fn [request]
                         (let [namespace (the-ns (symbol (:ns request)))]
                           (run! #(ns-unmap namespace %) (keys (ns-interns namespace)))
                           (run! #(ns-unalias namespace %) (keys (ns-aliases namespace)))))})
