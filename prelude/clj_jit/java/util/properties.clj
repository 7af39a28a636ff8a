;; The cold members of Properties: its listing, and its XML form.

(defn- store-properties-xml [^java.util.Properties properties ^java.io.OutputStream out comment charset]
  (let [charset (charset-of charset)
        escaped #(xml-escaped %1 %2 charset)]
    (doto (java.io.OutputStreamWriter. out charset)
      (.write (str "<?xml version=\"1.0\" encoding=\"" charset "\"?>\n"
                   "<!DOCTYPE properties SYSTEM \"http://java.sun.com/dtd/properties.dtd\">\n<properties>\n"
                   (when (seq comment) (str "<comment>" (escaped comment false) "</comment>\n"))
                   (apply str (for [[key value] properties]
                                (str "<entry key=\"" (escaped (cast String key) true) "\">"
                                     (escaped (cast String value) false) "</entry>\n")))
                   "</properties>\n"))
      .flush)
    nil))

(defn- load-properties-xml [^java.util.Properties properties in]
  (let [refuse #(throw (java.util.InvalidPropertiesFormatException. ^String %))]
    (reduce (fn [[key value :as entry] {:keys [kind text attributes]}]
              (case kind
                :error         (refuse text)
                :start         (case text
                                 "entry"                  [(or (get (into {} attributes) "key")
                                                               (refuse "Attribute \"key\" is required"))
                                                           ""]
                                 ("properties" "comment") nil
                                 (refuse (str "Element type \"" text "\" must be declared.")))
                (:text :cdata) (when entry [key (str value text)])
                :end           (when entry (.put properties key value) nil)
                entry))
            nil
            (with-open [in in] (vec (xml-events (required in) nil))))))

(defmembers java.util.Properties
  (.storeToXML ([this out comment] (store-properties-xml this out comment "UTF-8"))
               ([this out comment charset] (store-properties-xml this out comment (required charset))))
  (.loadFromXML [this in] (load-properties-xml this in))
  (.save [this ^java.io.OutputStream out comment] (try (.store ^java.util.Properties this out comment) (catch java.io.IOException _)))
  (.list [this out]
    (.println out "-- listing properties --")
    (doseq [property (enumeration-seq (.propertyNames this)) :let [value (.getProperty this property)]]
      (.println out (str property "=" (if (< 40 (count value)) (str (subs value 0 37) "...") value))))))
