;; What the tables say of locales, and the members of Locale that know particular ones. Names are in English only.

(def ^:private table-value
  (memoize (fn [table key] (some->> (rt/table-row table key) (clojure.edn/read-string)))))

(defn- usual-locale [] (java.util.Locale/getDefault))

(def ^:private facts-by-locale-name
  ;; A country's row holds only what differs from its language's.
  (memoize (fn [^String locale-name]
             (let [tag (if (= "" locale-name) "und" (.replace locale-name "_" "-"))]
               (merge (table-value "locales" (first (.split tag "-")))
                      (or (table-value "locales" tag) (rt/absent (str "Formatting for the locale " locale-name))))))))

(defn- locale-fact [locale key]
  (key (facts-by-locale-name (str (demand java.util.Locale locale)))))

;;; Names and codes

(defn- check-english [locale]
  (when-not (= "en" (.getLanguage ^java.util.Locale (required locale)))
    (rt/absent (str "A display name for the locale " locale))))

(defn- display-parts
  "The names of the :language, :script and :country of locale, for those who read reader."
  [^java.util.Locale locale reader]
  (check-english reader)
  (let [title (fn [table code] (or (first (table-value table code)) code))]
    {:language (title "languages" (.getLanguage locale))
     :script   (or (table-value "scripts" (.getScript locale)) (.getScript locale))
     :country  (title "countries" (.getCountry locale))}))

(defn- display-name [^java.util.Locale locale reader]
  (when (or (.hasExtensions locale) (seq (.getVariant locale)))
    (rt/absent "The display name of a locale with a variant or an extension"))
  (let [[main & details] (filter seq ((juxt :language :script :country) (display-parts locale reader)))]
    (str main (when details (str " (" (joined ", " details) ")")))))

(defn- three-letter-code [table kind code]
  (or (second (table-value table code))
      (when (or (empty? code) (and (= "language" kind) (= 3 (count code)))) code)
      (throw (java.util.MissingResourceException. (str "Couldn't find 3-letter " kind " code for " code) nil nil))))

(defn- listed-codes [table listed?]
  (into-array String (filter #(and (= 2 (count %)) (listed? (table-value table %))) (rt/table-keys table))))

(def ^:private place-members
  (into {"getISOLanguages"  #(listed-codes "languages" peek)
         "getISOCountries"  #(listed-codes "countries" second)
         ".getISO3Language" #(three-letter-code "languages" "language" (.getLanguage %))
         ".getISO3Country"  #(three-letter-code "countries" "country" (.getCountry %))}
        (for [[title show] {"Language" (comp :language display-parts)
                            "Script"   (comp :script display-parts)
                            "Country"  (comp :country display-parts)
                            "Name"     display-name}]
          [(str ".getDisplay" title) (fn ([locale] (show locale (usual-locale))) ([locale reader] (show locale reader)))])))

;;; The default, and the usual ones

(def ^:private default-locale
  (delay (new-locale (System/getProperty "user.language" "") "" (System/getProperty "user.country" "") "" "")))

(defn- check-default-locale
  "The members that take no locale format as in English, so no other may become the default."
  [locale]
  (when-not (contains? #{"" "en" "en_US"} (str (required locale)))
    (rt/absent (str "A default locale of " locale))))

(def ^:private chosen-locale (atom nil))

(defmembers java.util.Locale
  :also place-members
  (new ([a] (locale-of a)) ([a b] (locale-of a b)) ([a b c] (locale-of a b c)))
  (of ([a] (locale-of a)) ([a b] (locale-of a b)) ([a b c] (locale-of a b c)))
  (forLanguageTag [tag] (locale-of-tag tag))
  (getDefault ([] (or @chosen-locale @default-locale)) ([_category] (or @chosen-locale @default-locale)))
  (setDefault [locale] (check-default-locale locale) (reset! chosen-locale locale) nil)
  (-PRIVATE_USE_EXTENSION [] \x)
  (-UNICODE_LOCALE_EXTENSION [] \u)
  (-ROOT [] (locale-of ""))
  (-ENGLISH [] (locale-of "en"))
  (-FRENCH [] (locale-of "fr"))
  (-GERMAN [] (locale-of "de"))
  (-ITALIAN [] (locale-of "it"))
  (-JAPANESE [] (locale-of "ja"))
  (-KOREAN [] (locale-of "ko"))
  (-CHINESE [] (locale-of "zh"))
  (-SIMPLIFIED_CHINESE [] (locale-of "zh" "CN"))
  (-TRADITIONAL_CHINESE [] (locale-of "zh" "TW"))
  (-US [] (locale-of "en" "US"))
  (-UK [] (locale-of "en" "GB"))
  (-CANADA [] (locale-of "en" "CA"))
  (-CANADA_FRENCH [] (locale-of "fr" "CA"))
  (-FRANCE [] (locale-of "fr" "FR"))
  (-GERMANY [] (locale-of "de" "DE"))
  (-ITALY [] (locale-of "it" "IT"))
  (-JAPAN [] (locale-of "ja" "JP"))
  (-KOREA [] (locale-of "ko" "KR"))
  (-CHINA [] (locale-of "zh" "CN"))
  (-PRC [] (locale-of "zh" "CN"))
  (-TAIWAN [] (locale-of "zh" "TW")))
