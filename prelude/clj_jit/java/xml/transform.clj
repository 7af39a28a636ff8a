;; The Transformer that copies XML from a stream to a stream, and may indent it. There is no XSLT.

(defnames javax.xml.transform.OutputKeys
  {METHOD "method" VERSION "version" ENCODING "encoding" OMIT_XML_DECLARATION "omit-xml-declaration" INDENT "indent"
   STANDALONE "standalone" DOCTYPE_PUBLIC "doctype-public" DOCTYPE_SYSTEM "doctype-system" MEDIA_TYPE "media-type"
   CDATA_SECTION_ELEMENTS "cdata-section-elements"})

(defclass javax.xml.transform.stream.StreamSource [origin]
  (new [origin] (new javax.xml.transform.stream.StreamSource origin)))

(defclass javax.xml.transform.stream.StreamResult [destination]
  (new [destination] (new javax.xml.transform.stream.StreamResult destination))
  (.getWriter [_] (when (instance? java.io.Writer destination) destination))
  (.getOutputStream [_] (when (instance? java.io.OutputStream destination) destination)))

(defn- xml-tree
  "The events that are in no element. Each :start has those directly inside it as its :children."
  [events]
  (let [adopt (fn [open child] (conj (pop open) (update (peek open) :children conj child)))]
    (:children (peek (reduce (fn [open {:keys [kind text] :as event}]
                               (case kind
                                 :error                  (throw (javax.xml.transform.TransformerException. text))
                                 (:declaration :doctype) open
                                 :start                  (conj open (assoc event :children []))
                                 :end                    (adopt (pop open) (peek open))
                                 (adopt open event)))
                             [{:children []}]
                             events)))))

(defn- copy-node
  "Writes node. Unless step is nil, what is in an element goes on lines of its own after margin, unless it is just text."
  [writer {:keys [kind text attributes children]} margin step]
  (case kind
    :text        (.writeCharacters writer text)
    :cdata       (.writeCData writer text)
    :comment     (.writeComment writer text)
    :instruction (write-markup writer "<?" text "?>")
    :start       (let [text?   #(#{:text :cdata} (:kind %))
                       spread? (and step (not-every? text? children))]
                   (write-start-tag writer nil text (empty? children))
                   (doseq [[key value] (sort-by (complement declared-prefix) attributes)]
                     (write-attribute writer key value))
                   (doseq [run (partition-by #(or (boolean (text? %)) (Object.)) children)]
                     (when spread? (write-markup writer margin step))
                     (run! #(copy-node writer % (str margin step) step) run))
                   (when spread? (write-markup writer margin))
                   (if (empty? children) (write-markup writer) (.writeEndElement writer)))))

(defn- copy-xml [{:strs [indent encoding omit-xml-declaration] :or {encoding "UTF-8"} :as properties} source destination]
  (let [writer (xml-writer destination encoding)
        step   (when (= "yes" indent)
                 (.repeat " " (parse-long (properties "{http://xml.apache.org/xslt}indent-amount" "4"))))]
    (when-not (= "yes" omit-xml-declaration)
      (write-markup writer "<?xml version=\"1.0\" encoding=\"" encoding "\"?>" (when (and step (properties "doctype-public")) "\n")))
    (doseq [node (xml-tree (sax-events source nil))]
      (copy-node writer node "\n" step)
      (when step (write-markup writer "\n")))
    (.flush writer)))

(defhidden XmlCopier [properties] [javax.xml.transform.Transformer]
  (getOutputProperty [_ property] (@properties property))
  (setOutputProperty [_ property value]
    (when (or (#{"doctype-system" "standalone" "cdata-section-elements"} property) (and (= "method" property) (not= "xml" value)))
      (rt/absent (str "The output property " property "=" value)))
    (vswap! properties assoc property value))
  (transform [_ source result] (copy-xml @properties (.-origin source) (.-destination result))))

(defhidden XmlCopierFactory [] [javax.xml.transform.TransformerFactory]
  (newTransformer [_] (XmlCopier. (volatile! {}))))

(defmembers javax.xml.transform.TransformerFactory
  (newInstance [] (XmlCopierFactory.))
  (newDefaultInstance [] (XmlCopierFactory.)))
