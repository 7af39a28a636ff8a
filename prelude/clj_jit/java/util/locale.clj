;; Locale and its builder.

(declare new-locale)

(defn- matching-subtag? [pattern subtag]
  (some? (some->> subtag (re-matches pattern))))

(def ^:private language-subtag #"[a-zA-Z]{2,8}")
(def ^:private script-subtag #"[a-zA-Z]{4}")
(def ^:private country-subtag #"[a-zA-Z]{2}|\d{3}")
(def ^:private variant-subtag #"[a-zA-Z\d]{5,8}|\d[a-zA-Z\d]{3}")

(defn- locale-of-tag
  "The locale of as much of a BCP 47 tag as is well formed."
  [tag]
  (let [take-one            (fn [pattern subtags]
                              (if (matching-subtag? pattern (first subtags))
                                [(first subtags) (rest subtags)]
                                ["" subtags]))
        [language subtags]  (take-one language-subtag (.split ^String tag "-"))
        [script subtags]    (take-one script-subtag (when (seq language) subtags))
        [country subtags]   (take-one country-subtag subtags)
        [variants subtags]  (split-with #(matching-subtag? variant-subtag %) subtags)
        extensions          (re-find #"^[a-z\d](?:-[a-z\d]{1,8})+" (.toLowerCase (joined "-" subtags)))]
    (new-locale (if (.equalsIgnoreCase "und" language) "" language)
                script country (joined "_" variants) (str extensions))))

(defn- locale-of
  ([language] (locale-of language "" ""))
  ([language country] (locale-of language country ""))
  ([language country variant] (new-locale language "" country (required variant) "")))

(defn- extension-parts
  "A sorted map from the letter of each extension to its subtags. All that follows an x is private."
  [extensions]
  (into (sorted-map) (for [[_ private-subtags letter subtags] (re-seq #"x-(.*)|(\w)-(\w{2,}(?:-\w{2,})*)" extensions)]
                       (if letter [(first letter) subtags] [\x private-subtags]))))

(defn- unicode-keywords
  "A sorted map from each key in the u extension to its type."
  [extensions]
  (into (sorted-map) (for [[_ key type] (re-seq #"\b(\w\w)\b-?(\w{3,}(?:-\w{3,})*)?" (get (extension-parts extensions) \u ""))]
                       [key (str type)])))

(defn- sorted-key-set [items]
  (java.util.Collections/unmodifiableSet (java.util.TreeSet. ^java.util.Collection (vec items))))

(defrepresentation java.util.Locale [language script country variant extensions text]
  (.getLanguage [_] language)
  (.getScript [_] script)
  (.getCountry [_] country)
  (.getVariant [_] variant)
  (.hasExtensions [_] (not= "" extensions))
  (.getExtension [_ letter]
    (when-not (matching-subtag? #"[a-zA-Z\d]" (str letter))
      (refuse-argument "Ill-formed extension key: " letter))
    ((extension-parts extensions) (Character/toLowerCase (char letter))))
  (.getExtensionKeys [_] (sorted-key-set (keys (extension-parts extensions))))
  (.getUnicodeLocaleKeys [_] (sorted-key-set (keys (unicode-keywords extensions))))
  (.getUnicodeLocaleType [_ key]
    (when-not (matching-subtag? #"[a-zA-Z\d]{2}" (required key))
      (refuse-argument "Ill-formed Unicode locale key: " key))
    ((unicode-keywords extensions) (.toLowerCase ^String key)))
  (.getUnicodeLocaleAttributes [_]
    (sorted-key-set (take-while #(< 2 (count %)) (re-seq #"\w+" (get (extension-parts extensions) \u "")))))
  (.stripExtensions [_] (new-locale language script country variant ""))
  (.clone [this] this)
  (.toLanguageTag [_]
    (let [[variants private] (split-with #(matching-subtag? variant-subtag %) (re-seq #"[^_-]+" variant))]
      (joined "-" (filter seq `[~(if (matching-subtag? language-subtag language) language "und")
                                ~script
                                ~(when (matching-subtag? country-subtag country) country)
                                ~@variants
                                ~extensions
                                ~@(when (seq private) (cons "x-lvariant" private))]))))
  (.toString [_] text)
  (.hashCode [_] (.hashCode (.toLowerCase (str language script country variant extensions))))
  (.equals [this other]
    (and (identical? (class this) (class other))
         (= [language script country variant extensions]
            [(.-language other) (.-script other) (.-country other) (.-variant other) (.-extensions other)]))))

(defn- ascii-in-case [change text]
  (clojure.string/replace (required text) #"[A-Za-z]+" change))

(defn- locale-text [language script country variant extensions]
  (let [additions (joined "_" (filter seq [script extensions]))
        tail      (when (seq (str language country))
                    (filter seq [variant (when (seq additions) (str "#" additions))]))]
    (joined "_" (if (or (seq country) (seq tail)) (list* language country tail) [language]))))

(defn- new-locale [language script country variant extensions]
  (let [lower    (partial ascii-in-case clojure.string/lower-case)
        language (lower language)
        language ({"iw" "he" "ji" "yi" "in" "id"} language language)
        script   (clojure.string/capitalize script)
        country  (ascii-in-case clojure.string/upper-case country)]
    (new java.util.Locale language script country variant extensions
         (locale-text language script country variant extensions))))

(defn- checked-subtag [kind pattern subtag]
  (when-not (or (empty? subtag) (matching-subtag? pattern subtag))
    (throw (java.util.IllformedLocaleException. (str "Ill-formed " kind ": " subtag) 0)))
  (str subtag))

(defn- locale-parts [locale]
  {:language (.-language locale) :script (.-script locale) :country (.-country locale) :variant (.-variant locale)
   :extensions (.-extensions locale)})

(defclass java.util.Locale$Builder [parts]
  (new [] (new java.util.Locale$Builder (volatile! (locale-parts (locale-of "")))))
  (.setLanguage [this subtag] (vswap! parts assoc :language (checked-subtag "language" language-subtag subtag)) this)
  (.setScript [this subtag] (vswap! parts assoc :script (checked-subtag "script" script-subtag subtag)) this)
  (.setRegion [this subtag] (vswap! parts assoc :country (checked-subtag "region" country-subtag subtag)) this)
  (.setVariant [this subtags]
    (vswap! parts assoc :variant (joined "_" (map #(checked-subtag "variant" variant-subtag %) (.split (str subtags) "[-_]"))))
    this)
  (.setLocale [this locale] (vreset! parts (locale-parts (required locale))) this)
  (.setLanguageTag [this tag]
    (let [locale (locale-of-tag (str tag))]
      (when-not (or (empty? tag) (.equalsIgnoreCase ^String tag (.toLanguageTag locale)))
        (throw (java.util.IllformedLocaleException. (str "Invalid subtag: " tag) 0)))
      (.setLocale this locale)))
  (.clear [this] (.setLocale this (locale-of "")))
  (.clearExtensions [this] (vswap! parts assoc :extensions "") this)
  (.build [_] (apply new-locale (map @parts [:language :script :country :variant :extensions]))))
