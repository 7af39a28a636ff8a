(ns clj-yaml.core
  "Parses and generates YAML. No tag makes an object or runs code.")

(defrecord Marked [start end unmark])

(defn mark "Returns marked with the places where it starts and ends, as :mark gives each value." [start end marked]
  (Marked. start end marked))

(defn marked? "Returns true if m is a result of mark." [m] (instance? Marked m))
(defn unmark "Returns the value that m marks, or m itself if it is not marked." [m] (if (marked? m) (:unmark m) m))

(rt/load-resource "clj_yaml/core/ordered")
(rt/load-resource "clj_yaml/core/scalars")
(rt/load-resource "clj_yaml/core/reading")
(rt/load-resource "clj_yaml/core/writing")

(defn parse-stream
  "Returns the data of the one YAML document in reader. Maps and sets keep their order. The options are:
    :keywords                     false to leave keys as strings
    :key-fn                       makes each key, from a map of its :key
    :load-all                     true for a lazy seq of every document
    :unknown-tag-fn               makes the data for a tag that is not YAML's own, from a map of its :tag and :value
    :mark                         true to have each value marked with its place
    :allow-duplicate-keys         false to throw at a key that comes twice
    :max-aliases-for-collections  by default 50
    :nesting-depth-limit          by default 50
    :code-point-limit             the most characters in a document, by default 3,145,728"
  [reader & {:keys [load-all unsafe nesting-depth-limit max-aliases-for-collections code-point-limit] :as opts}]
  (when unsafe
    (throw (UnsupportedOperationException. "No YAML tag makes an object here, even with :unsafe. Use :unknown-tag-fn")))
  (let [parser (rt/yaml-parser reader (or nesting-depth-limit 50) (or max-aliases-for-collections 50) (or code-point-limit 3145728))]
    (if load-all
      (documents parser opts)
      (some-> (rt/yaml-document parser true) (construct opts)))))

(defn parse-string
  "Like parse-stream, for the YAML in a string."
  [yaml-string & {:as opts}]
  (parse-stream yaml-string opts))

(defn generate-string
  "Returns the YAML of data. :dumper-options is a map of:
    :flow-style             :block, :flow, or :auto (the default) for brackets around collections of just scalars
    :indent                 from 2 (the default) to 9
    :indicator-indent       how far each dash is indented, which is less than :indent
    :indent-with-indicator  true to add :indicator-indent to :indent for the items of a sequence"
  [data & {{:keys [flow-style indent indicator-indent indent-with-indicator]} :dumper-options}]
  (let [indent (or indent 2)
        dashes (or indicator-indent 0)]
    (when-not (contains? #{nil :auto :block :flow} flow-style)
      (cannot-write (str ":flow-style must be :auto, :block or :flow, not " (pr-str flow-style))))
    (when-not (and (<= 1 indent 9) (<= 0 dashes (if indent-with-indicator 9 (dec indent))))
      (cannot-write ":indent must be from 1 to 9, and :indicator-indent less than it"))
    (rt/yaml-text (node data (or flow-style :auto) 0) indent dashes indent-with-indicator)))

(defn generate-stream
  "Writes the YAML of data to writer, and flushes it. The options are generate-string's."
  [^java.io.Writer writer data & {:as opts}]
  (.write writer ^String (generate-string data opts))
  (.flush writer))
