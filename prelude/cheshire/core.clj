(ns cheshire.core
  "Parses and generates JSON."
  (:require [cheshire.factory :as factory]
            [cheshire.generate :as generate]
            [cheshire.parse :as parse]))

;;; Generating

(def default-pretty-print-options
  "The options of create-pretty-printer, with their defaults."
  {:indentation                  "  "
   :line-break                   "\n"
   :indent-arrays?               false
   :indent-objects?              true
   :before-array-values          nil
   :after-array-values           nil
   :object-field-value-separator nil})

(defn create-pretty-printer
  "Returns a value for the option :pretty, from any of the default-pretty-print-options. :indentation is a string
  or a number of spaces."
  [options]
  (update (merge default-pretty-print-options options) :indentation
          #(cond
             (string? %)  %
             (nat-int? %) (.repeat " " %)
             :else        (throw (IllegalArgumentException. (str ":indentation must be a string or a count, not " (pr-str %)))))))

(defn- new-core [writer {:keys [pretty] :as opts}]
  (#'generate/new-core writer (cond
                                (map? pretty)  (assoc opts :pretty (create-pretty-printer pretty))
                                (true? pretty) (assoc opts :pretty default-pretty-print-options)
                                pretty         (dissoc opts :pretty)
                                :else          opts)))

(defn generate-string
  "Returns the JSON of obj. The options are:
    :pretty            true, or a result of create-pretty-printer
    :key-fn            makes the name of each key that is a keyword
    :date-format       the SimpleDateFormat pattern for dates, which are in UTC
    :escape-non-ascii  true to write only ASCII
    :ex                what to throw for a value that has no JSON"
  ([obj] (generate-string obj nil))
  ([obj opt-map]
   (let [core (new-core nil opt-map)]
     (rt/json-write core :value obj)
     (rt/json-drain core))))

(defn- finish [core ^java.io.Writer writer]
  (rt/json-drain core)
  (.flush writer)
  writer)

(defn generate-stream
  "Writes the JSON of obj to writer as it is made, flushes writer and returns it. The options are generate-string's."
  ([obj writer] (generate-stream obj writer nil))
  ([obj writer opt-map]
   (let [core (new-core (java.util.Objects/requireNonNull writer) opt-map)]
     (rt/json-write core :value obj)
     (finish core writer))))

(def ^:dynamic *generator* "The generator that write uses, within with-writer." nil)
(def ^:dynamic *opt-map* "The options of the innermost with-writer." nil)

(defn create-generator
  "Returns a generator that writes to writer, by the options in *opt-map*."
  [writer]
  (generate/->Generator (new-core writer *opt-map*) writer (:date-format *opt-map*)))

(defmacro with-writer
  "Evaluates body with write sending JSON to writer, by generate-string's options. Flushes writer and returns it."
  [[writer opt-map] & body]
  `(let [writer# ~writer]
     (binding [*opt-map* ~opt-map]
       (binding [*generator* (create-generator writer#)]
         ~@body
         (.flush *generator*)
         writer#))))

(defn- write-part [core obj wholeness]
  (let [[begin contents end] (if (map? obj) [:begin-object :entries :end-object] [:begin-array :items :end-array])
        inner                (when (= :start-inner wholeness) (last obj))]
    (when (#{:start :start-inner} wholeness)
      (rt/json-write core begin nil))
    (rt/json-write core contents (if inner (butlast obj) obj))
    (when inner
      (if (map? obj)
        (do (rt/json-write core :key (cond-> (key inner) (keyword? (key inner)) ((or (:key-fn *opt-map*) symbol))))
            (if (coll? (val inner)) (write-part core (val inner) :start) (rt/json-write core :value (val inner))))
        (if (coll? inner) (write-part core inner :start) (rt/json-write core :value inner))))
    (when (= :end wholeness)
      (rt/json-write core end nil))))

(defn write
  "Writes obj, within with-writer. For a collection, wholeness says which brackets to write: :all (the default),
  :start, :end, :bare for neither, or :start-inner to leave its last value open too."
  ([obj] (write obj nil))
  ([obj wholeness]
   (let [core (#'generate/core-of (or *generator* (throw (IllegalStateException. "write must be within with-writer"))))]
     (if (and (#{:start :start-inner :bare :end} wholeness) (coll? obj))
       (write-part core obj wholeness)
       (rt/json-write core :value obj)))))

;;; Parsing

(defn- parser [source key-fn array-coerce-fn]
  (some-> source (rt/json-parser key-fn array-coerce-fn parse/*use-bigdecimals?*
                                 (or factory/*json-factory* factory/json-factory))))

(defn- whole-value [parser]
  (when (some-> parser rt/json-peek)
    (rt/json-value parser)))

(defn- items [parser n within?]
  (lazy-seq
   (let [part (rt/json-items parser n within?)]
     (if (< (count part) n) (seq part) (concat part (items parser n true))))))

(defn- lazy-value [parser]
  (case (some-> parser rt/json-peek)
    :array (items parser (max 1 parse/*chunk-size*) false)
    :value (rt/json-value parser)
    nil))

(defn parse-string
  "Returns the first JSON value in string, or nil if there is none. A top-level array is a lazy seq, and others are
  vectors. Keys are strings, or keywords if key-fn is true, or else what key-fn makes of them. array-coerce-fn is given
  the key of each array, and returns the empty collection that it goes into."
  ([string] (parse-string string nil nil))
  ([string key-fn] (parse-string string key-fn nil))
  ([string key-fn array-coerce-fn] (lazy-value (parser string key-fn array-coerce-fn))))

(defn parse-string-strict
  "Like parse-string, but a top-level array is parsed at once, to a vector."
  ([string] (parse-string-strict string nil nil))
  ([string key-fn] (parse-string-strict string key-fn nil))
  ([string key-fn array-coerce-fn] (whole-value (parser string key-fn array-coerce-fn))))

(defn parse-stream
  "Like parse-string, for the next value of the reader rdr, which must stay open while a top-level array is used."
  ([rdr] (parse-stream rdr nil nil))
  ([rdr key-fn] (parse-stream rdr key-fn nil))
  ([rdr key-fn array-coerce-fn] (lazy-value (parser rdr key-fn array-coerce-fn))))

(defn parse-stream-strict
  "Like parse-stream, but a top-level array is parsed at once, to a vector."
  ([rdr] (parse-stream-strict rdr nil nil))
  ([rdr key-fn] (parse-stream-strict rdr key-fn nil))
  ([rdr key-fn array-coerce-fn] (whole-value (parser rdr key-fn array-coerce-fn))))

(defn- values [parser]
  (lazy-seq
   (when (some-> parser rt/json-peek)
     (cons (rt/json-value parser) (values parser)))))

(defn parsed-seq
  "Returns a lazy seq of all the JSON values in reader, as in a file with one on each line. The functions are as for
  parse-string."
  ([reader] (parsed-seq reader nil nil))
  ([reader key-fn] (parsed-seq reader key-fn nil))
  ([reader key-fn array-coerce-fn] (values (parser reader key-fn array-coerce-fn))))

;;; Other names

(def ^{:arglists '([obj] [obj opt-map])} encode "Another name for generate-string." generate-string)

(def ^{:arglists '([obj writer] [obj writer opt-map])} encode-stream "Another name for generate-stream." generate-stream)

(def ^{:arglists '([string] [string key-fn] [string key-fn array-coerce-fn])} decode
  "Another name for parse-string."
  parse-string)

(def ^{:arglists '([string] [string key-fn] [string key-fn array-coerce-fn])} decode-strict
  "Another name for parse-string-strict."
  parse-string-strict)

(def ^{:arglists '([rdr] [rdr key-fn] [rdr key-fn array-coerce-fn])} decode-stream
  "Another name for parse-stream."
  parse-stream)

;;; Binary formats. Libraries that mention these still load.

(defn- binary [format-name]
  (throw (UnsupportedOperationException. (str "The built-in cheshire has only JSON, and no " format-name))))

(defn generate-smile "Throws, since SMILE is not supported." [& _] (binary "SMILE"))
(defn encode-smile "Throws, since SMILE is not supported." [& _] (binary "SMILE"))
(defn parse-smile "Throws, since SMILE is not supported." [& _] (binary "SMILE"))
(defn decode-smile "Throws, since SMILE is not supported." [& _] (binary "SMILE"))
(defn parsed-smile-seq "Throws, since SMILE is not supported." [& _] (binary "SMILE"))
(defn generate-cbor "Throws, since CBOR is not supported." [& _] (binary "CBOR"))
(defn parse-cbor "Throws, since CBOR is not supported." [& _] (binary "CBOR"))
