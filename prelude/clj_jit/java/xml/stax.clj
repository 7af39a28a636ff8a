;; StAX: a cursor over events, and a writer of them.

(def ^:private event-numbers
  {:start 1 :end 2 :instruction 3 :text 4 :cdata 4 :comment 5 :declaration 7 :finish 8 :doctype 11})

(defmacro ^:private defnames [class-name constants & members]
  `(defmembers ~class-name
     ~@(for [[field value] constants] (list (symbol (str "-" field)) [] (if (number? value) (list 'boxed-int value) value)))
     ~@members))

(defnames javax.xml.stream.XMLStreamConstants
  {START_ELEMENT 1 END_ELEMENT 2 PROCESSING_INSTRUCTION 3 CHARACTERS 4 COMMENT 5 SPACE 6 START_DOCUMENT 7 END_DOCUMENT 8
   ENTITY_REFERENCE 9 ATTRIBUTE 10 DTD 11 CDATA 12 NAMESPACE 13 NOTATION_DECLARATION 14 ENTITY_DECLARATION 15})

(defn- stream-failure [^String message]
  (throw (javax.xml.stream.XMLStreamException. message)))

(defn- coalesced [events]
  (let [text? #(#{:text :cdata} (:kind %))]
    (lazy-seq
     (when-let [event (first events)]
       (if (text? event)
         (let [[texts later] (split-with text? events)]
           (cons (assoc (last texts) :text (apply str (map :text texts))) (coalesced later)))
         (cons event (coalesced (rest events))))))))

(defn- event-at
  "The event that reader is at, which must be of one of kinds."
  [reader & kinds]
  (let [event (first @(.-events reader))]
    (if (some #{(:kind event)} kinds)
      event
      (throw (IllegalStateException. (str "The method cannot be called at an event of type " (.getEventType reader)))))))

(defn- tag-name [reader]
  (let [event (event-at reader :start :end)]
    (xml-name event (:text event) true)))

(defn- attribute-name [reader index]
  (let [event (event-at reader :start)]
    ;; Even without namespaces, the JDK's cursor splits the name of an attribute.
    (xml-name (update event :scope #(or % {"xml" xml-namespace "xmlns" xmlns-namespace}))
              (first (nth (:attributes event) index))
              false)))

(defn- qualified-name [[uri local prefix]]
  (javax.xml.namespace.QName. uri local prefix))

(defn- pseudo-attribute [declaration key]
  (some->> (:text declaration) (re-find (re-pattern (str key "\\s*=\\s*[\"']([^\"']*)"))) second))

(defhidden XmlCursor [events declaration] [javax.xml.stream.XMLStreamReader]
  (getEventType [_] (event-numbers (:kind (first @events))))
  (hasNext [this] (not= 8 (.getEventType this)))
  (next [this]
    (let [{:keys [kind text line column]} (second @events)]
      (case kind
        nil    (throw (java.util.NoSuchElementException. "END_DOCUMENT reached: no more elements on the stream."))
        :error (stream-failure (str "ParseError at [row,col]:[" (or line 1) "," (or column 1) "]\nMessage: " text))
        (do (vswap! events rest) (.getEventType this)))))
  (nextTag [this]
    (let [number (.next this)]
      (cond
        (#{1 2} number)                          number
        (or (#{3 5} number) (.isWhiteSpace this)) (recur)
        :else                                    (stream-failure "expected start or end tag"))))
  (getElementText [this]
    (event-at this :start)
    (loop [text ""]
      (case (long (.next this))
        2     text
        4     (recur (str text (.getText this)))
        (3 5) (recur text)
        (stream-failure "elementGetText() function expects text only elment but START_ELEMENT was encountered."))))
  (isStartElement [this] (= 1 (.getEventType this)))
  (isEndElement [this] (= 2 (.getEventType this)))
  (isCharacters [this] (= 4 (.getEventType this)))
  (isWhiteSpace [this] (and (.isCharacters this) (some? (re-matches #"[ \t\r\n]*" (.getText this)))))
  (hasName [this] (<= (.getEventType this) 2))
  (hasText [this] (contains? #{4 5 11} (.getEventType this)))
  (getName [this] (qualified-name (tag-name this)))
  (getLocalName [this] (second (tag-name this)))
  (getPrefix [this] (when (.hasName this) (peek (tag-name this))))
  (getNamespaceURI [this] (when (.hasName this) (not-empty (first (tag-name this)))))
  (getNamespaceURI [this key]
    (not-empty (if (string? key) (get (:scope (first @events)) key) (second (nth (:declared (event-at this :start :end)) key)))))
  (getNamespaceCount [this] (count (:declared (event-at this :start :end))))
  (getNamespacePrefix [this index] (not-empty (first (nth (:declared (event-at this :start :end)) index))))
  (getAttributeCount [this] (count (:attributes (event-at this :start))))
  (getAttributeName [this index] (qualified-name (attribute-name this index)))
  (getAttributeNamespace [this index] (not-empty (first (attribute-name this index))))
  (getAttributeLocalName [this index] (second (attribute-name this index)))
  (getAttributePrefix [this index] (peek (attribute-name this index)))
  (getAttributeType [_ _] "CDATA")
  (getAttributeValue [this index] (attribute-part (event-at this :start) index :value))
  (getAttributeValue [this uri local]
    (let [event (event-at this :start)
          named #(and (= local (attribute-part event % :local)) (or (nil? uri) (= uri (attribute-part event % :uri))))]
      (attribute-part event (attribute-index event named) :value)))
  (getText [this]
    (let [{:keys [kind text]} (event-at this :text :cdata :comment :doctype)]
      (if (= :doctype kind) (str "<!DOCTYPE " text ">") text)))
  (getTextCharacters [this] (.toCharArray (.getText this)))
  (getTextStart [_] 0)
  (getTextLength [this] (count (.getText this)))
  (getPITarget [this] (first (instruction-parts (:text (event-at this :instruction)))))
  (getPIData [this] (second (instruction-parts (:text (event-at this :instruction)))))
  (getVersion [_] (pseudo-attribute declaration "version"))
  (getCharacterEncodingScheme [_] (pseudo-attribute declaration "encoding"))
  (isStandalone [_] (= "yes" (pseudo-attribute declaration "standalone")))
  (standaloneSet [_] (some? (pseudo-attribute declaration "standalone")))
  (getLocation [_]
    (let [{:keys [line column offset]} (first @events)]
      (reify javax.xml.stream.Location
        (getLineNumber [_] line)
        (getColumnNumber [_] column)
        (getCharacterOffset [_] offset)
        (getPublicId [_] nil)
        (getSystemId [_] nil))))
  (close [_]))

(defn- xml-cursor [properties source encoding]
  (let [events      (cond-> (xml-events source encoding)
                      (properties "javax.xml.stream.isNamespaceAware") in-namespaces
                      (properties "javax.xml.stream.isCoalescing")     coalesced)
        declared?   (= :declaration (:kind (first events)))
        declaration (if declared? (first events) {:kind :declaration :line 1 :column 1 :offset 0})]
    (XmlCursor. (volatile! (concat [declaration] (cond-> events declared? rest) [{:kind :finish :line -1 :column -1 :offset -1}]))
                declaration)))

(defhidden StaxInputFactory [properties] [javax.xml.stream.XMLInputFactory]
  (getProperty [_ property] (@properties property))
  (isPropertySupported [_ property] (contains? @properties property))
  (setProperty [_ property value]
    (when (= value ({"javax.xml.stream.isValidating" true "javax.xml.stream.isSupportingExternalEntities" true
                     "javax.xml.stream.isReplacingEntityReferences" false} property ::any))
      (rt/absent (str "Setting " property " to " value)))
    (vswap! properties assoc property value))
  (createXMLStreamReader [_ source] (xml-cursor @properties source nil))
  (createXMLStreamReader [_ a b] (if (string? a) (xml-cursor @properties b nil) (xml-cursor @properties a b))))

(defn- stax-input-factory []
  (StaxInputFactory. (volatile! {"javax.xml.stream.isNamespaceAware" true "javax.xml.stream.isCoalescing" false
                                 "javax.xml.stream.isValidating" false "javax.xml.stream.isSupportingExternalEntities" false
                                 "javax.xml.stream.isReplacingEntityReferences" true "javax.xml.stream.supportDTD" true})))

(defnames javax.xml.stream.XMLInputFactory
  {IS_NAMESPACE_AWARE "javax.xml.stream.isNamespaceAware" IS_VALIDATING "javax.xml.stream.isValidating"
   IS_COALESCING "javax.xml.stream.isCoalescing" SUPPORT_DTD "javax.xml.stream.supportDTD"
   IS_REPLACING_ENTITY_REFERENCES "javax.xml.stream.isReplacingEntityReferences"
   IS_SUPPORTING_EXTERNAL_ENTITIES "javax.xml.stream.isSupportingExternalEntities"
   REPORTER "javax.xml.stream.reporter" RESOLVER "javax.xml.stream.resolver" ALLOCATOR "javax.xml.stream.allocator"}
  (newInstance [] (stax-input-factory))
  (newFactory [] (stax-input-factory))
  (newDefaultFactory [] (stax-input-factory)))

;;; Writing. The state is a volatile of the :open tags, innermost last, and the :ending that the last start tag lacks.

(defn- xml-escaped
  "text with its markup, and what charset cannot encode, as references."
  [text in-attribute? ^java.nio.charset.Charset charset]
  (apply str (for [^String piece (re-seq #"(?s)[^<>&\"\P{ASCII}]+|." text)]
               (case piece
                 "<"  "&lt;"
                 ">"  "&gt;"
                 "&"  "&amp;"
                 "\"" (if in-attribute? "&quot;" piece)
                 (if (or (nil? charset) (= piece (String. (.getBytes piece charset) charset)))
                   piece
                   (str "&#x" (Integer/toHexString (.codePointAt piece 0)) ";"))))))

(defn- write-markup
  "Ends any start tag that is waiting for attributes, and writes texts."
  [writer & texts]
  (let [state (.-progress writer)]
    (.write (.-target writer) ^String (apply str (:ending @state) texts))
    (vswap! state dissoc :ending)))

(defn- prefixed [prefix local]
  (if (empty? prefix) local (str prefix ":" local)))

(defn- write-start-tag [writer prefix local empty?]
  (write-markup writer "<" (prefixed prefix local))
  (vswap! (.-progress writer) #(if empty? (assoc % :ending "/>") (-> % (assoc :ending ">") (update :open conj (prefixed prefix local))))))

(defn- write-attribute [writer key value]
  (when-not (:ending @(.-progress writer))
    (stream-failure "Attribute not associated with any element"))
  (.write (.-target writer) (str " " key "=\"" (xml-escaped (str value) true (.-charset writer)) "\"")))

(defn- bound-prefix [writer uri]
  (or (.getPrefix writer uri) (stream-failure (str "NamespaceURI " uri " has not been bound to any prefix"))))

(defhidden XmlWriter [target charset progress] [javax.xml.stream.XMLStreamWriter]
  (writeStartDocument [this] (write-markup this "<?xml version=\"1.0\" ?>"))
  (writeStartDocument [this version] (write-markup this "<?xml version=\"" version "\"?>"))
  (writeStartDocument [this encoding version]
    (when (and charset encoding (not= charset (java.nio.charset.Charset/forName encoding)))
      (stream-failure (str "Underlying stream encoding '" charset "' and input parameter for writeStartDocument() method '"
                           encoding "' do not match.")))
    (write-markup this "<?xml version=\"" (or (not-empty version) "1.0") (when (seq encoding) "\" encoding=\"") encoding "\"?>"))
  (writeEndDocument [this] (write-markup this) (while (seq (:open @progress)) (.writeEndElement this)))
  (writeStartElement [this local] (write-start-tag this nil local false))
  (writeStartElement [this uri local] (write-start-tag this (bound-prefix this uri) local false))
  (writeStartElement [this prefix local uri] (.setPrefix this prefix uri) (write-start-tag this prefix local false))
  (writeEmptyElement [this local] (write-start-tag this nil local true))
  (writeEmptyElement [this uri local] (write-start-tag this (bound-prefix this uri) local true))
  (writeEmptyElement [this prefix local uri] (.setPrefix this prefix uri) (write-start-tag this prefix local true))
  (writeEndElement [this]
    (write-markup this "</" (or (peek (:open @progress)) (stream-failure "No element was found to write")) ">")
    (vswap! progress update :open pop))
  (writeAttribute [this local value] (write-attribute this local value))
  (writeAttribute [this uri local value] (write-attribute this (prefixed (when (seq uri) (bound-prefix this uri)) local) value))
  (writeAttribute [this prefix _uri local value] (write-attribute this (prefixed prefix local) value))
  (writeNamespace [this prefix uri]
    (cond
      (contains? #{nil "" "xmlns"} prefix)     (.writeDefaultNamespace this uri)
      (not= ["xml" xml-namespace] [prefix uri]) (do (.setPrefix this prefix uri) (write-attribute this (str "xmlns:" prefix) uri))))
  (writeDefaultNamespace [this uri] (.setPrefix this "" uri) (write-attribute this "xmlns" uri))
  (writeCharacters [this text] (write-markup this (xml-escaped (str text) false charset)))
  (writeCharacters [this chars start n] (.writeCharacters this (String. ^chars chars (int start) (int n))))
  (writeCData [this text] (write-markup this "<![CDATA[" text "]]>"))
  (writeComment [this text] (write-markup this "<!--" text "-->"))
  (writeDTD [this text] (write-markup this text))
  (writeEntityRef [this entity] (write-markup this "&" entity ";"))
  (writeProcessingInstruction [this target-name] (write-markup this "<?" target-name "?>"))
  (writeProcessingInstruction [this target-name data] (write-markup this "<?" target-name " " data "?>"))
  (getPrefix [_ uri] (get-in @progress [:prefixes uri]))
  (setPrefix [_ prefix uri] (vswap! progress assoc-in [:prefixes uri] prefix))
  (setDefaultNamespace [this uri] (.setPrefix this "" uri))
  (flush [_] (.flush target))
  (close [_] (.flush target)))

(defn- encoding-of
  "The encoding that the writer or stream target ends up in, or nil if it takes any text or cannot say."
  [target encoding]
  (if (instance? java.io.OutputStreamWriter target) (.getEncoding target) encoding))

(defn- xml-writer [target encoding]
  (XmlWriter. (cond-> target (instance? java.io.OutputStream target) (java.io.OutputStreamWriter. (or encoding "UTF-8")))
              (some-> (encoding-of target encoding) java.nio.charset.Charset/forName)
              (volatile! {:open [] :prefixes {xml-namespace "xml"}})))

(defhidden StaxOutputFactory [] [javax.xml.stream.XMLOutputFactory]
  (setProperty [_ property value] (when value (rt/absent (str "Setting " property))))
  (createXMLStreamWriter [_ target] (xml-writer target nil))
  (createXMLStreamWriter [_ target encoding] (xml-writer target encoding)))

(defnames javax.xml.stream.XMLOutputFactory {IS_REPAIRING_NAMESPACES "javax.xml.stream.isRepairingNamespaces"}
  (newInstance [] (StaxOutputFactory.))
  (newFactory [] (StaxOutputFactory.))
  (newDefaultFactory [] (StaxOutputFactory.)))
