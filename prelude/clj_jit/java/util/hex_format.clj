;; HexFormat.

(defn- hex-digit? [c]
  (and (< (int c) 128) (not (neg? (Character/digit (int c) 16)))))

(defn- hex-digit-value [c]
  (if (hex-digit? c)
    (Character/digit (int c) 16)
    (throw (NumberFormatException. (str "not a hexadecimal digit: \"" (char (bit-and (int c) 0xffff)) "\" = " (int c))))))

(defn- hex-value [text most]
  (when (< most (count text))
    (throw (IllegalArgumentException. (str "string length greater than " most ": " (count text)))))
  (reduce #(bit-or (bit-shift-left %1 4) (hex-digit-value %2)) 0 (str text)))

(defn- hex-digit-at
  "The digit of n that stands for this power of sixteen."
  [upper? n power]
  (.charAt (if upper? "0123456789ABCDEF" "0123456789abcdef") (bit-and (bit-shift-right (long n) (* 4 power)) 15)))

(defn- hex-digits [upper? n length]
  (apply str (map #(hex-digit-at upper? n %) (range (dec length) -1 -1))))

(defn- format-hex [{:keys [delimiter prefix suffix upper?]} bytes]
  (joined delimiter (for [b bytes] (str prefix (hex-digit-at upper? b 1) (hex-digit-at upper? b 0) suffix))))

(defn- parse-hex [{:keys [delimiter prefix suffix]} text]
  (let [stride (+ 2 (count (str prefix suffix delimiter)))
        padded (str text delimiter)
        expect (fn [literal at]
                 (let [found (subs padded at (+ at (count literal)))]
                   (when (not= literal found)
                     (throw (IllegalArgumentException.
                             (format "found: \"%s\", expected: \"%s\", index: %d ch: %d"
                                     found literal at (int (first found))))))))]
    (when (and (seq text) (pos? (mod (count padded) stride)))
      (throw (IllegalArgumentException.
              (if (= 2 stride)
                (str "string length not even: " (count text))
                "extra or missing delimiters or values consisting of prefix, two hexadecimal digits, and suffix"))))
    (byte-array (for [at (range 0 (count text) stride)
                      :let [digits (+ at (count prefix))]]
                  (do (expect prefix at)
                      (expect suffix (+ digits 2))
                      (expect delimiter (+ digits 2 (count suffix)))
                      (hex-value (subs padded digits (+ digits 2)) 2))))))

(def ^:private plain-hex {:delimiter "" :prefix "" :suffix "" :upper? false})

(defclass java.util.HexFormat [style]
  (of [] (new java.util.HexFormat plain-hex))
  (ofDelimiter [text] (new java.util.HexFormat (assoc plain-hex :delimiter (required text))))
  (isHexDigit [c] (hex-digit? c))
  (fromHexDigit [c] (hex-digit-value c))
  (fromHexDigits
    ([text] (unchecked-int (hex-value text 8)))
    ([text start end] (unchecked-int (hex-value (text-between text start end) 8))))
  (fromHexDigitsToLong
    ([text] (hex-value text 16))
    ([text start end] (hex-value (text-between text start end) 16)))
  (.withDelimiter [_ text] (new java.util.HexFormat (assoc style :delimiter (required text))))
  (.withPrefix [_ text] (new java.util.HexFormat (assoc style :prefix (required text))))
  (.withSuffix [_ text] (new java.util.HexFormat (assoc style :suffix (required text))))
  (.withUpperCase [_] (new java.util.HexFormat (assoc style :upper? true)))
  (.withLowerCase [_] (new java.util.HexFormat (assoc style :upper? false)))
  (.delimiter [_] (:delimiter style))
  (.prefix [_] (:prefix style))
  (.suffix [_] (:suffix style))
  (.isUpperCase [_] (:upper? style))
  (.formatHex
    ([_ bytes] (format-hex style (required bytes)))
    ([_ out bytes] (doto out (.append (format-hex style (required bytes)))))
    ([_ bytes start end] (format-hex style (array-part bytes start (- end start))))
    ([this out bytes start end] (doto out (.append (.formatHex this bytes start end)))))
  (.parseHex
    ([_ text] (parse-hex style (str (required text))))
    ([_ text start end] (parse-hex style (text-between text start end))))
  (.toLowHexDigit [_ n] (hex-digit-at (:upper? style) n 0))
  (.toHighHexDigit [_ n] (hex-digit-at (:upper? style) n 1))
  (.toHexDigits
    ([_ n] (hex-digits (:upper? style) (cond-> n (char? n) int) ({Byte 2 Short 4 Character 4 Integer 8} (class n) 16)))
    ([_ n-or-out length-or-byte]
     (cond
       (not (number? n-or-out)) (doto n-or-out (.append (hex-digits (:upper? style) length-or-byte 2)))
       (<= 0 length-or-byte 16) (hex-digits (:upper? style) n-or-out length-or-byte)
       :else                    (throw (IllegalArgumentException. (str "number of digits: " length-or-byte))))))
  (.equals [this other] (and (identical? (class this) (class other)) (= style (.-style other))))
  (.hashCode [_]
    (java.util.Objects/hash (object-array (map style [:delimiter :prefix :suffix :upper?]))))
  (.toString [_]
    (apply format "uppercase: %s, delimiter: \"%s\", prefix: \"%s\", suffix: \"%s\""
           (map style [:upper? :delimiter :prefix :suffix]))))
