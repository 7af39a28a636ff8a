(ns cheshire.generate
  "Custom JSON encoders. An encoder takes a value and a generator, and writes with the functions here or with the
  generator's methods, such as .writeString."
  (:require [cheshire.factory :as factory]))

(defprotocol JSONable
  "A type that has its own JSON. A record is written as a map unless this is extended to it from outside."
  (to-json [x generator] "Writes x to generator."))

;; Encoders name this in their hints.
(gen-interface :name com.fasterxml.jackson.core.JsonGenerator
               :methods [[writeString [Object] Object] [writeNumber [Object] Object] [writeBoolean [Object] Object]
                         [writeNull [] Object] [writeBinary [Object] Object] [writeObject [Object] Object]
                         [writeRaw [Object] Object] [writeRawValue [Object] Object] [writeFieldName [Object] Object]
                         [writeStartArray [] Object] [writeEndArray [] Object]
                         [writeStartObject [] Object] [writeEndObject [] Object]
                         [writeStringField [Object Object] Object] [writeNumberField [Object Object] Object]
                         [writeBooleanField [Object Object] Object] [writeNullField [Object] Object]
                         [writeObjectField [Object Object] Object]
                         [writeArrayFieldStart [Object] Object] [writeObjectFieldStart [Object] Object]
                         [flush [] Object] [close [] Object]])

(defn- write-number [core n]
  (cond
    (or (nil? n) (double? n))                                 (rt/json-write core :plain n)
    (ratio? n)                                                (rt/json-write core :plain (double n))
    (and (float? n) (not (Double/isFinite (double n))))       (rt/json-write core :plain (str n))
    :else                                                     (rt/json-write core :verbatim (str n))))

(defn- write-bytes [core bytes]
  (rt/json-write core :plain (.encodeToString (java.util.Base64/getEncoder) ^bytes bytes)))

(deftype Generator [core writer date-format]
  com.fasterxml.jackson.core.JsonGenerator
  (writeString [_ text] (rt/json-write core :plain (some-> text str)))
  (writeNumber [_ n] (write-number core n))
  (writeBoolean [_ x] (rt/json-write core :plain (boolean x)))
  (writeNull [_] (rt/json-write core :plain nil))
  (writeBinary [_ bytes] (write-bytes core bytes))
  (writeObject [_ x] (rt/json-write core :value x))
  (writeRaw [_ text] (rt/json-write core :raw (str text)))
  (writeRawValue [_ json] (rt/json-write core :verbatim json))
  (writeFieldName [_ field] (rt/json-write core :key field))
  (writeStartArray [_] (rt/json-write core :begin-array nil))
  (writeEndArray [_] (rt/json-write core :end-array nil))
  (writeStartObject [_] (rt/json-write core :begin-object nil))
  (writeEndObject [_] (rt/json-write core :end-object nil))
  (writeStringField [this field text] (.writeFieldName this field) (.writeString this text))
  (writeNumberField [this field n] (.writeFieldName this field) (.writeNumber this n))
  (writeBooleanField [this field x] (.writeFieldName this field) (.writeBoolean this x))
  (writeNullField [this field] (.writeFieldName this field) (.writeNull this))
  (writeObjectField [this field x] (.writeFieldName this field) (.writeObject this x))
  (writeArrayFieldStart [this field] (.writeFieldName this field) (.writeStartArray this))
  (writeObjectFieldStart [this field] (.writeFieldName this field) (.writeStartObject this))
  (flush [_] (when writer (rt/json-drain core) (.flush ^java.io.Writer writer)))
  (close [this] (.flush this) (some-> ^java.io.Writer writer .close)))

(defn- core-of [^Generator generator]
  (.-core generator))

(defn- date-text [date pattern]
  ;; Within the prelude, new would fill this class's fields rather than call its constructor.
  (let [formatter (clojure.lang.Reflector/invokeConstructor java.text.SimpleDateFormat
                                                            (object-array [(or pattern factory/default-date-format)]))]
    (.setTimeZone formatter (java.util.TimeZone/getTimeZone "UTC"))
    (.format formatter date)))

(defn- encode-other
  "Writes x, which has an encoder or is not Clojure's own data."
  [core writer {:keys [date-format ex]} x]
  (cond
    (contains? (:impls JSONable) (class x))              (to-json x (Generator. core writer date-format))
    (or (map? x) (instance? java.util.Map x))            (rt/json-write core :object x)
    (or (coll? x) (instance? java.util.List x)
        (instance? java.util.Set x))                     (rt/json-write core :array x)
    (number? x)                                          (write-number core x)
    (or (symbol? x) (char? x) (uuid? x))                 (rt/json-write core :plain (str x))
    (instance? java.util.Date x)                         (rt/json-write core :plain (date-text x date-format))
    (bytes? x)                                           (write-bytes core x)
    (satisfies? JSONable x)                              (to-json x (Generator. core writer date-format))
    :else (throw (or ex (com.fasterxml.jackson.core.JsonGenerationException.
                         (str "Cannot JSON encode object of class: " (class x) ": " x))))))

(defn- new-core
  "The Rust side of a generator for writer, or for a string if that is nil."
  [writer opts]
  (let [opts (if (false? (:quote-field-names factory/*json-factory*)) (assoc opts :quote-field-names false) opts)]
    (rt/json-generator writer opts (not-empty (:impls JSONable)) #(encode-other %1 writer opts %2))))

(defn add-encoder
  "Has instances of the class cls written by (encoder instance generator), even if they have JSON already."
  [cls encoder]
  (extend cls JSONable {:to-json encoder}))

(defn remove-encoder
  "Undoes add-encoder for the class cls."
  [cls]
  (alter-var-root #'JSONable update :impls dissoc cls)
  (rt/forget-implementations)
  nil)

(defn generate
  "Writes any value x to generator, by the options that generator was made with."
  [generator x _date-format _ex _key-fn]
  (rt/json-write (core-of generator) :value x))

(defn write-string "Writes the string s to generator." [generator s]
  (rt/json-write (core-of generator) :plain s))

(defn encode-nil "An encoder that writes null." [_ generator]
  (write-string generator nil))

(defn encode-str "An encoder that writes (str x) as a string." [x generator]
  (write-string generator (str x)))

(defn encode-number "An encoder that writes the number n." [n generator]
  (write-number (core-of generator) n))

(defn encode-long "An encoder that writes n as a long." [n generator]
  (encode-number (long n) generator))

(defn encode-int "An encoder that writes n as a whole number." [n generator]
  (encode-long n generator))

(defn encode-ratio "An encoder that writes n as a double." [n generator]
  (encode-number (double n) generator))

(defn encode-bool "An encoder that writes whether x is truthy." [x generator]
  (rt/json-write (core-of generator) :plain (boolean x)))

(defn encode-named "An encoder that writes a keyword or symbol as a string, with its namespace." [x generator]
  (encode-str (symbol x) generator))

(defn encode-symbol "An encoder that writes the symbol x as a string." [x generator]
  (encode-str x generator))

(def ^:dynamic *date-format* "The pattern for encode-date, or nil for the generator's :date-format." nil)

(defn encode-date "An encoder that writes a Date as a string, by *date-format*." [date ^Generator generator]
  (write-string generator (date-text date (or *date-format* (.-date-format generator)))))

(defn encode-seq "An encoder that writes the items of coll as an array." [coll generator]
  (rt/json-write (core-of generator) :array coll))

(defn encode-map "An encoder that writes the map m as an object." [m generator]
  (rt/json-write (core-of generator) :object m))
