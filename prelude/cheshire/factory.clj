(ns cheshire.factory
  "Options that change what JSON is accepted, and how it is written.")

(def default-date-format "The SimpleDateFormat pattern by which a date is written, in UTC." "yyyy-MM-dd'T'HH:mm:ss'Z'")

(def default-factory-options
  "The options of make-json-factory, with their defaults."
  {:auto-close-source            false
   :allow-comments               false
   :allow-unquoted-field-names   false
   :allow-single-quotes          false
   :allow-unquoted-control-chars true
   :allow-backslash-escaping     false
   :allow-numeric-leading-zeros  false
   :allow-non-numeric-numbers    false
   :intern-field-names           false
   :canonicalize-field-names     false
   :quote-field-names            true
   :strict-duplicate-detection   false})

(defn make-json-factory
  "Returns a value for *json-factory*. These options work: :allow-unquoted-control-chars, :allow-non-numeric-numbers,
  :strict-duplicate-detection and :quote-field-names. Asking for any other syntax throws."
  [opts]
  (doseq [option [:auto-close-source :allow-comments :allow-unquoted-field-names :allow-single-quotes
                  :allow-backslash-escaping :allow-numeric-leading-zeros]
          :when  (get opts option)]
    (throw (UnsupportedOperationException. (str "The built-in cheshire does not support " option))))
  (merge default-factory-options opts))

(def json-factory "The factory that is used while *json-factory* is nil." default-factory-options)

(def ^:dynamic *json-factory* "A result of make-json-factory by which to parse and generate, or nil." nil)
