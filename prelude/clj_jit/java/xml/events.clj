;; XML as a lazy seq of events, from which SAX and StAX are made. An event has a :kind, its :text, and the :line, :column
;; and :offset of its end. A :start also has :attributes, as pairs. Malformed XML ends with an event of the kind :error.
;; Of a DTD, only the entities that it spells out are used. Nothing external is ever read.

(def ^:private most-expansions "As in the JDK, so that nested entities cannot fill the memory." 2500)

(def ^:private predefined-entities {"lt" "<" "gt" ">" "amp" "&" "apos" "'" "quot" "\""})

(defn- malformed-xml [& words]
  (throw (ex-info (apply str words) {::malformed true})))

(defn- xml-source-text
  "The text of a Reader, or of an InputStream in the encoding that it declares, unless one is given."
  [source encoding]
  (let [text (if (instance? java.io.Reader source)
               (slurp source)
               (let [bytes (with-open [source source] (.readAllBytes source))
                     start (String. ^bytes bytes 0 (int (min 200 (count bytes))) "ISO-8859-1")]
                 (String. ^bytes bytes ^String (or encoding
                                                   (when (re-find #"^(\xfe\xff|\xff\xfe|\x00<)" start) "UTF-16")
                                                   (when (re-find #"^<\x00" start) "UTF-16LE")
                                                   (second (re-find #"^<\?xml[^>]*encoding\s*=\s*[\"']([^\"']+)" start))
                                                   "UTF-8"))))]
    (.replaceAll ^String (if (.startsWith ^String text "\ufeff") (subs text 1) text) "\r\n?" "\n")))

(defn- referenced-character [reference]
  (when-let [[_ hex decimal] (re-matches #"#(?:x0*(\p{XDigit}{1,6})|0*(\d{1,7}))" reference)]
    (let [code (if hex (Long/parseLong hex 16) (parse-long decimal))]
      (if (or (#{9 10 13} code) (<= 0x20 code 0xd7ff) (<= 0xe000 code 0xfffd) (<= 0x10000 code 0x10ffff))
        (String. (Character/toChars code))
        (malformed-xml "Character reference \"&" reference "\" is an invalid XML character.")))))

(defn- replace-references [text replacement]
  (apply str (for [[whole reference] (re-seq #"&([^&;\s]+);|[^&]+|&" text)] (replacement whole reference))))

(defn- declared-entities
  "A map from each entity that the text of a DOCTYPE declares to its text, which is empty for an external one."
  [doctype]
  (into {} (reverse (for [[_ entity a b] (re-seq #"(?s)<!--.*?-->|<!ENTITY\s+([^\s%]+)\s+(?:\"([^\"]*)\"|'([^']*)'|SYSTEM|PUBLIC)" doctype)
                          :when entity]
                      [entity (replace-references (or a b "") #(or (some-> %2 referenced-character) %1))]))))

(defn- entity-text [{:keys [entities expansions]} entity]
  (when (> (vswap! expansions inc) most-expansions)
    (malformed-xml "The parser has encountered more than \"" most-expansions "\" entity expansions in this document"))
  (or (entities entity) (malformed-xml "The entity \"" entity "\" was referenced, but not declared.")))

(defn- attribute-text [state ^String raw]
  (when (.contains raw "<")
    (malformed-xml "The value of an attribute must not contain the '<' character."))
  (replace-references raw (fn [^String whole reference]
                            (cond
                              reference     (or (predefined-entities reference) (referenced-character reference)
                                                (attribute-text state (entity-text state reference)))
                              (= "&" whole) (malformed-xml "The entity name must immediately follow the '&' in the entity reference.")
                              :else         (.replaceAll whole "[\t\n]" " ")))))

(defn- check-xml-name [text]
  (when-not (re-matches #"[:_A-Za-z\u00c0-\x{effff}][-.:\w\u00b7-\x{effff}]*" text)
    (malformed-xml "The content of elements must consist of well-formed character data or markup.")))

(defn- start-event [state {tag :text :keys [attributes] :as event}]
  (run! check-xml-name (cons tag (map first attributes)))
  (when-let [[repeated] (first (filter #(< 1 (val %)) (frequencies (map first attributes))))]
    (malformed-xml "Attribute \"" repeated "\" was already specified for element \"" tag "\"."))
  (assoc event :kind :start :attributes (mapv (fn [[key raw]] [key (attribute-text state raw)]) attributes)))

(defn- xml-tokens [text]
  (map #(zipmap [:kind :text :attributes :line :column :offset] %) (rt/xml-tokens text)))

(defn- xml-step
  "For one token: its event or nil, the state after it, and the tokens that it stands for. The state has the :open tags,
  whether the root has :begun?, the :entities and the count of their :expansions."
  [{:keys [open begun?] :as state} {:keys [kind text] :as token}]
  (cond
    (= :error kind) (malformed-xml text)

    (#{:comment :instruction} kind) [token state]

    (and (empty? open) (= :text kind) (re-matches #"[ \t\n]*" text)) [nil state]

    (and (empty? open) begun?)
    (malformed-xml (if (= :text kind)
                     "Content is not allowed in trailing section."
                     "The markup in the document following the root element must be well-formed."))

    (if (empty? open) (#{:text :reference :cdata :end} kind) (#{:declaration :doctype} kind))
    (malformed-xml (if (empty? open)
                     "Content is not allowed in prolog."
                     "The content of elements must consist of well-formed character data or markup."))

    :else
    (case kind
      :doctype   [token (assoc state :entities (declared-entities text))]
      :start     [(start-event state token) (assoc state :open (conj open text) :begun? true)]
      :empty     [nil state [(assoc token :kind :start) (assoc token :kind :end)]]
      :end       (if (= text (peek open))
                   [token (update state :open pop)]
                   (malformed-xml "The element type \"" (peek open) "\" must be terminated by the matching end-tag \"</" (peek open) ">\"."))
      :reference (if-let [character (or (predefined-entities text) (referenced-character text))]
                   [(assoc token :kind :text :text character) state]
                   [nil state (map #(merge % (select-keys token [:line :column :offset])) (xml-tokens (entity-text state text)))])
      [token state])))

(defn- events-after [state tokens]
  (lazy-seq
   (let [token                  (first tokens)
         [event state inserted] (try
                                  (cond
                                    token                (xml-step state token)
                                    (seq (:open state))  (malformed-xml "XML document structures must start and end within the same entity.")
                                    (not (:begun? state)) (malformed-xml "Premature end of file."))
                                  (catch clojure.lang.ExceptionInfo e [(assoc token :kind :error :text (ex-message e))]))
         later                  (when state (events-after state (into (rest tokens) (reverse inserted))))]
     (if event (cons event later) later))))

(defn- xml-events [source encoding]
  (events-after {:open [] :entities {} :expansions (volatile! 0)} (xml-tokens (xml-source-text source encoding))))

;;; Namespaces

(def ^:private xml-namespace "http://www.w3.org/XML/1998/namespace")

(def ^:private xmlns-namespace "http://www.w3.org/2000/xmlns/")

(defn- split-xml-name [^String qualified]
  (let [colon (.indexOf qualified ":")]
    (if (pos? colon) [(subs qualified 0 colon) (subs qualified (inc colon))] ["" qualified])))

(defn- declared-prefix [[key _]]
  (let [[prefix local] (split-xml-name key)]
    (cond (= "xmlns" key) "" (= "xmlns" prefix) local)))

(defn- binding-fault [[prefix uri]]
  (when (or (= "xmlns" prefix) (= xmlns-namespace uri) (not= (= "xml" prefix) (= xml-namespace uri)) (and (seq prefix) (= "" uri)))
    (str "The prefix \"" prefix "\" cannot be bound to \"" uri "\".")))

(defn- with-namespaces
  "events, each with the :scope that maps prefixes to URIs. A tag's declarations move from its attributes to :declared."
  [events scopes]
  (lazy-seq
   (when-let [{:keys [kind text attributes] :as event} (first events)]
     (let [{:keys [scope declared] :as around} (peek scopes)]
       (case kind
         :start (let [declared   (vec (for [attribute attributes :let [prefix (declared-prefix attribute)] :when prefix]
                                        [prefix (second attribute)]))
                      own        {:scope (into scope declared) :declared declared}
                      attributes (filterv (complement declared-prefix) attributes)
                      unbound    (remove (:scope own) (map (comp first split-xml-name) (cons text (map first attributes))))]
                  (if-let [fault (or (some binding-fault declared)
                                     (some #(str "The prefix \"" % "\" for element \"" text "\" is not bound.") unbound))]
                    [(assoc event :kind :error :text fault)]
                    (cons (merge event own {:attributes attributes}) (with-namespaces (rest events) (conj scopes own)))))
         :end   (cons (merge event around) (with-namespaces (rest events) (pop scopes)))
         (cons (assoc event :scope scope) (with-namespaces (rest events) scopes)))))))

(defn- in-namespaces [events]
  (with-namespaces events [{:scope {"" "" "xml" xml-namespace}}]))

(defn- xml-name
  "[uri local prefix] for the name of a tag or an attribute in event. Without namespaces it is all local."
  [{:keys [scope]} qualified tag?]
  (let [[prefix local] (if scope (split-xml-name qualified) ["" qualified])]
    [(if (and scope (or tag? (seq prefix))) (scope prefix) "") local prefix]))

(defn- instruction-parts [text]
  (rest (re-matches #"(?s)(\S*)\s*(.*)" text)))

(defclass javax.xml.namespace.QName [uri local own-prefix text]
  (new ([local] (javax.xml.namespace.QName. "" local ""))
       ([uri local] (javax.xml.namespace.QName. uri local ""))
       ([uri local prefix]
        (doseq [[part value] [["local part" local] ["prefix" prefix]] :when (nil? value)]
          (throw (IllegalArgumentException. (str part " cannot be \"null\" when creating a QName"))))
        (new javax.xml.namespace.QName (str uri) local prefix (if (empty? uri) local (str "{" uri "}" local)))))
  (valueOf [text]
    (if-let [[_ uri local] (some->> text (re-matches #"(?s)(?:\{([^}]+)\}|(?!\{))(.*)"))]
      (javax.xml.namespace.QName. uri local "")
      (throw (IllegalArgumentException. (str "cannot create QName from \"" (or text "null") "\"")))))
  (.getNamespaceURI [_] uri)
  (.getLocalPart [_] local)
  (.getPrefix [_] own-prefix)
  (.equals [this other] (and (identical? (class this) (class other)) (= text (str other))))
  (.hashCode [_] (bit-xor (.hashCode uri) (.hashCode local)))
  (.toString [_] text))

(defmembers javax.xml.XMLConstants
  (-NULL_NS_URI [] "")
  (-DEFAULT_NS_PREFIX [] "")
  (-XML_NS_PREFIX [] "xml")
  (-XML_NS_URI [] xml-namespace)
  (-XMLNS_ATTRIBUTE [] "xmlns")
  (-XMLNS_ATTRIBUTE_NS_URI [] xmlns-namespace)
  (-FEATURE_SECURE_PROCESSING [] "http://javax.xml.XMLConstants/feature/secure-processing")
  (-ACCESS_EXTERNAL_DTD [] "http://javax.xml.XMLConstants/property/accessExternalDTD")
  (-ACCESS_EXTERNAL_SCHEMA [] "http://javax.xml.XMLConstants/property/accessExternalSchema"))
