;; SAX, which tells a handler of each event.

(defn- attribute-part
  "The :qualified name, :uri, :local name or :value of the attribute of event at index, or nil."
  [event index part]
  (when-let [[qualified value] (get (:attributes event) index)]
    (let [[uri local] (xml-name event qualified false)]
      (case part :qualified qualified :uri uri :local local :value value))))

(defn- attribute-index [event pred]
  (or (first (filter pred (range (count (:attributes event))))) -1))

(defhidden SaxAttributes [event] [org.xml.sax.Attributes]
  (getLength [_] (count (:attributes event)))
  (getQName [_ index] (attribute-part event index :qualified))
  (getURI [_ index] (attribute-part event index :uri))
  (getLocalName [_ index] (attribute-part event index :local))
  (getIndex [_ qualified] (attribute-index event #(= qualified (attribute-part event % :qualified))))
  (getIndex [this uri local] (attribute-index event #(= [uri local] [(.getURI this %) (.getLocalName this %)])))
  (getValue [this key] (attribute-part event (if (string? key) (.getIndex this key) key) :value))
  (getValue [this uri local] (attribute-part event (.getIndex this uri local) :value))
  (getType [this key] (when (.getValue this key) "CDATA")))

(defclass org.xml.sax.InputSource [parts]
  (new ([] (new org.xml.sax.InputSource (volatile! {})))
       ([source] (new org.xml.sax.InputSource
                      (volatile! {(condp instance? source java.io.Reader :reader java.io.InputStream :stream :system-id) source}))))
  (.getCharacterStream [_] (:reader @parts))
  (.setCharacterStream [_ reader] (vswap! parts assoc :reader reader))
  (.getByteStream [_] (:stream @parts))
  (.setByteStream [_ stream] (vswap! parts assoc :stream stream))
  (.getSystemId [_] (:system-id @parts))
  (.setSystemId [_ id] (vswap! parts assoc :system-id id))
  (.getEncoding [_] (:encoding @parts))
  (.setEncoding [_ encoding] (vswap! parts assoc :encoding encoding)))

(defn- sax-events [source encoding]
  (condp instance? source
    org.xml.sax.InputSource (let [{:keys [reader stream system-id encoding]} @(.-parts source)]
                              (recur (or reader stream system-id) encoding))
    java.io.File            (recur (java.io.FileInputStream. source) encoding)
    String                  (recur (if (re-find #"^\w+:" source) (.openStream (java.net.URL. source)) (java.io.File. source))
                                   encoding)
    (xml-events (required source) encoding)))

(defn- tell-handler [handler {:keys [kind text scope declared] :as event}]
  (let [[uri local] (if (and scope (#{:start :end} kind)) (xml-name event text true) ["" ""])]
    (case kind
      :start         (do (doseq [[prefix uri] declared] (.startPrefixMapping handler prefix uri))
                         (.startElement handler uri local text (SaxAttributes. event)))
      :end           (do (.endElement handler uri local text)
                         (doseq [[prefix] declared] (.endPrefixMapping handler prefix)))
      (:text :cdata) (.characters handler (.toCharArray text) (boxed-int 0) (boxed-int (count text)))
      :instruction   (let [[target data] (instruction-parts text)] (.processingInstruction handler target data))
      :error         (throw (org.xml.sax.SAXParseException. text))
      nil)))

(def ^:private doctype-refusal "http://apache.org/xml/features/disallow-doctype-decl")

(defn- parse-sax [{:keys [namespaces?] :as features} source handler]
  (.startDocument handler)
  (doseq [event (cond-> (sax-events source nil) namespaces? in-namespaces)]
    (tell-handler handler (if (and (= :doctype (:kind event)) (features doctype-refusal))
                            {:kind :error :text (str "DOCTYPE is disallowed when the feature \"" doctype-refusal "\" set to true.")}
                            event)))
  (.endDocument handler))

(defn- set-feature [features feature on?]
  (when (and on? (re-find #"external|validation|xinclude" feature))
    (rt/absent (str "The XML feature " feature)))
  (vswap! features assoc (if (= "http://xml.org/sax/features/namespaces" feature) :namespaces? feature) on?))

(defhidden SaxReader [features] [org.xml.sax.XMLReader]
  (setFeature [_ feature on?] (set-feature features feature on?))
  (getContentHandler [_] (:handler @features))
  (setContentHandler [_ handler] (vswap! features assoc :handler handler))
  (parse [_ source] (parse-sax @features source (:handler @features))))

(defhidden SaxParser [features] [javax.xml.parsers.SAXParser]
  (getXMLReader [_] (SaxReader. features))
  (isNamespaceAware [_] (boolean (:namespaces? @features)))
  (isValidating [_] false)
  (parse [_ source handler] (parse-sax @features source handler)))

(defhidden SaxParserFactory [features] [javax.xml.parsers.SAXParserFactory]
  (newSAXParser [_] (SaxParser. (volatile! @features)))
  (isNamespaceAware [_] (boolean (:namespaces? @features)))
  (setNamespaceAware [_ on?] (vswap! features assoc :namespaces? on?))
  (setValidating [_ on?] (set-feature features "validation" on?))
  (setXIncludeAware [_ on?] (set-feature features "xinclude" on?))
  (setFeature [_ feature on?] (set-feature features feature on?)))

(defmembers javax.xml.parsers.SAXParserFactory
  (newInstance [] (SaxParserFactory. (volatile! {})))
  (newDefaultInstance [] (SaxParserFactory. (volatile! {})))
  (newNSInstance [] (SaxParserFactory. (volatile! {:namespaces? true}))))

(defmembers org.xml.sax.helpers.DefaultHandler
  (.startDocument [_])
  (.endDocument [_])
  (.startPrefixMapping [_ _ _])
  (.endPrefixMapping [_ _])
  (.startElement [_ _ _ _ _])
  (.endElement [_ _ _ _])
  (.characters [_ _ _ _])
  (.processingInstruction [_ _ _]))
