;; From data to the emitter's nodes. rt/yaml-text says what a node is.

(def ^:private most-depth 1000)

(defn- cannot-write [problem]
  (throw (org.yaml.snakeyaml.error.YAMLException. problem)))

(defn- string-node [^String text]
  [(cond
     (.contains text "\n")           :literal
     (not= :str (implied-type text)) :quoted
     ;; Other parsers take 08 for a number.
     (and (.startsWith text "0") (re-matches #"[\d_]+" text)) :quoted
     :else                           :plain)
   text])

(defn- number-text [n]
  (cond
    (ratio? n)       (str (double n))
    (not (float? n)) (str n)
    (NaN? n)         ".NaN"
    (infinite? n)    (if (pos? n) ".inf" "-.inf")
    :else            (str n)))

(defn- within-flow
  "A time has colons, which need quotes within brackets, and so a tag."
  [[kind text :as node]]
  (if (= :timestamp kind) [:quoted text (str standard-prefix "timestamp")] node))

(defn- collection-node [block flow children style]
  (if (or (= :flow style) (and (= :auto style) (every? (comp #{:plain :quoted :timestamp} first) children)))
    [flow (mapv within-flow children)]
    [block children]))

(defn- node [x style depth]
  (let [children (fn [items]
                   (when (= depth most-depth)
                     (cannot-write (str "Cannot write YAML that is nested more than " most-depth " deep")))
                   (mapv #(node % style (inc depth)) items))]
    (cond
      (string? x)                               (string-node x)
      (nil? x)                                  [:plain "null"]
      (keyword? x)                              (string-node (str (symbol x)))
      (boolean? x)                              [:plain (str x)]
      (number? x)                               [:plain (number-text x)]
      (marked? x)                               (recur (unmark x) style depth)
      (or (map? x) (instance? java.util.Map x)) (collection-node :block-mapping :flow-mapping (children (mapcat (juxt key val) x)) style)
      (or (coll? x) (instance? java.util.Collection x)) (collection-node :block-sequence :flow-sequence (children x) style)
      (inst? x)                                 [:timestamp (str (java.time.Instant/ofEpochMilli (inst-ms x)))]
      (or (symbol? x) (char? x) (uuid? x))      (string-node (str x))
      (bytes? x)                                [:literal (.encodeToString (java.util.Base64/getEncoder) ^bytes x) (str standard-prefix "binary")]
      :else                                     (cannot-write (str "Cannot write an instance of " (.getName (class x)) " as YAML")))))
