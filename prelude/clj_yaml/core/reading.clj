;; From the parser's nodes to data. rt/yaml-document says what a node is.

(def ^:private standard-prefix "tag:yaml.org,2002:")

(def ^:private standard-types
  (into {} (for [type [:str :null :bool :int :float :timestamp :binary :merge :seq :map :set :omap :pairs]]
             [(str standard-prefix (name type)) type])))

(defn- placed [problem [_ _ _ line column]]
  (str problem " at line " (inc line) ", column " (inc column)))

(defn- cannot-read [problem node]
  (throw (org.yaml.snakeyaml.constructor.ConstructorException. (placed problem node))))

(defn- node-type
  "The keyword for the type of a node, or nil if its tag is not one of YAML's own."
  [[kind content tag]]
  (if (or (nil? tag) (= "!" tag))
    (case kind :plain (implied-type content) :quoted :str :sequence :seq :mapping :map)
    (standard-types tag)))

(declare construct)

(defn- construct-key [node {:keys [key-fn keywords] :or {keywords true} :as opts}]
  (let [k (construct node opts)]
    (cond
      key-fn                     (key-fn {:key k})
      (and keywords (string? k)) (keyword k)
      :else                      k)))

(defn- merged-mappings [[kind content :as node]]
  (for [source (if (= :sequence kind) content [node])]
    (if (= :mapping (first source)) source (cannot-read "<< needs a mapping or a sequence of them" source))))

(defn- construct-map
  "A key of its own wins over a merged one, and a merged one over those that are merged later."
  [nodes opts]
  (loop [result (ordered-map) own #{} index 0]
    (if (= index (count nodes))
      result
      (let [key-node   (nodes index)
            value-node (nodes (inc index))]
        (if (and (= "<<" (key-node 1)) (= :merge (node-type key-node)))
          (recur (reduce (fn [result [k v]] (if (contains? result k) result (assoc result k v)))
                         result
                         (mapcat #(construct-map (% 1) opts) (merged-mappings value-node)))
                 own
                 (+ index 2))
          (let [k (construct-key key-node opts)]
            (when (contains? own (unmark k))
              (throw (org.yaml.snakeyaml.constructor.DuplicateKeyException. (placed (str "found duplicate key " (key-node 1)) key-node))))
            (recur (assoc result k (construct value-node opts))
                   (cond-> own (false? (:allow-duplicate-keys opts)) (conj (unmark k)))
                   (+ index 2))))))))

(defn- pair-of [[kind content :as node]]
  (if (and (= :mapping kind) (= 2 (count content))) content (cannot-read "expected a mapping with one key" node)))

(defn- construct-unknown [[kind content ^String tag & place :as node] {:keys [unknown-tag-fn] :as opts}]
  (cond
    unknown-tag-fn                    (unknown-tag-fn {:tag   tag
                                                       :value (if (string? content)
                                                                content
                                                                (construct (into [kind content nil] place) opts))})
    (.startsWith tag standard-prefix) (cannot-read (str "Global tag is not allowed: " tag) node)
    :else                             (cannot-read (str "could not determine a constructor for the tag " tag) node)))

(defn- construct-known [type [kind content :as node] opts]
  (let [wrong #(cannot-read (str (if (string? content) (pr-str content) (str "A " (name kind))) " is not a !!" (name type)) node)]
    (case kind
      :mapping  (case type
                  :map (construct-map content opts)
                  :set (ordered-set (map #(construct % opts) (take-nth 2 content)))
                  (wrong))
      :sequence (case type
                  :seq   (doall (map #(construct % opts) content))
                  :omap  (construct-map (into [] (mapcat pair-of) content) opts)
                  :pairs (doall (for [item content] (mapv #(construct % opts) (pair-of item))))
                  (wrong))
      (let [value (read-scalar type content)]
        (if (and (nil? value) (not= :null type)) (wrong) value)))))

(defn- construct [node opts]
  (let [value (if-let [type (node-type node)] (construct-known type node opts) (construct-unknown node opts))]
    (if (:mark opts)
      (let [place (fn [[line column index]] {:line line :index index :column column})]
        (mark (place (subvec node 3)) (place (subvec node 6)) value))
      value)))

(defn- documents [parser opts]
  (lazy-seq
   (when-let [root (rt/yaml-document parser false)]
     (cons (construct root opts) (documents parser opts)))))
