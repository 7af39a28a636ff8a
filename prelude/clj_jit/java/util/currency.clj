;; Currency.

(declare currency-named)

(defn- currency-of-locale [^java.util.Locale locale]
  (let [[_ three-letters code] (table-value "countries" (.getCountry locale))]
    (when-not (or three-letters (seq code))
      (refuse-argument "The country of the input locale: \"" locale "\" is not a valid ISO 3166 country code"))
    (some-> (not-empty code) currency-named)))

(defn- currency-symbol [code locale]
  (get (locale-fact locale :money-symbols) code code))

(defclass java.util.Currency [code title number digits]
  (getInstance [code-or-locale]
    (if (string? (required code-or-locale)) (currency-named code-or-locale) (currency-of-locale code-or-locale)))
  (getAvailableCurrencies [] (java.util.HashSet. ^java.util.Collection (map currency-named (rt/table-keys "currencies"))))
  (availableCurrencies [] (.stream (mapv currency-named (rt/table-keys "currencies"))))
  (.getCurrencyCode [_] code)
  (.getNumericCode [_] number)
  (.getNumericCodeAsString [_] (format "%03d" number))
  (.getDefaultFractionDigits [_] digits)
  (.getSymbol ([_] (currency-symbol code (usual-locale))) ([_ locale] (currency-symbol code locale)))
  (.getDisplayName ([_] title) ([_ reader] (check-english reader) title))
  (.toString [_] code))

(def ^:private known-currencies (atom {}))

(defn- currency-named
  "The one instance for code."
  [code]
  (let [[title number digits] (table-value "currencies" code)]
    (when-not title
      (refuse-argument "The input currency code: \"" code "\" "
                       (if (= 3 (count code)) "is not a valid ISO 4217 code" "must have a length of 3 characters")))
    (get (swap! known-currencies update code #(or % (new java.util.Currency code title number digits))) code)))
