;; The types of YAML 1.1's scalars, by which clj-yaml reads a plain one.

(def ^:private words
  (into {"" :null "~" :null "<<" :merge}
        (for [[type & spellings] [[:null "null" "Null" "NULL"]
                                  [:bool "true" "True" "TRUE" "yes" "Yes" "YES" "on" "On" "ON"]
                                  [:bool "false" "False" "FALSE" "no" "No" "NO" "off" "Off" "OFF"]]
              spelling           spellings]
          [spelling type])))

(def ^:private integer-pattern
  #"[-+]?(?:0|[1-9][\d_]*(?::[0-5]?\d)*|0_*[0-7][0-7_]*|0x_*\p{XDigit}[\p{XDigit}_]*|0b_*[01][01_]*)")

(def ^:private float-pattern
  #"[-+]?(?:(?:\d[\d_]*\.[\d_]*|\._*\d[\d_]*)(?:[eE][-+]?\d+)?|\d[\d_]*[eE][-+]?\d+|\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|\.(?:inf|Inf|INF))|\.(?:nan|NaN|NAN)")

(def ^:private timestamp-pattern
  #"(\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(?:Z|([-+])(\d\d?)(?::(\d\d))?))?)?")

(defn- implied-type [^String text]
  (or (words text)
      (when (and (<= (count text) 1024) (<= (int \+) (int (.charAt text 0)) (int \9)))
        (cond
          (re-matches integer-pattern text)                               :int
          (re-matches float-pattern text)                                 :float
          (and (<= 10 (count text)) (re-matches timestamp-pattern text)) :timestamp))
      :str))

(defn- signed
  "What parse makes of text without its sign and underscores, with that sign."
  [^String text parse]
  (let [magnitude (parse (.replace (cond-> text (#{\+ \-} (first text)) (subs 1)) "_" ""))]
    (if (= \- (first text)) (- magnitude) magnitude)))

(defn- in-sixties [parse ^String digits]
  (reduce #(+ (* 60 %1) %2) (map parse (.split digits ":"))))

(defn- read-integer [text]
  (or (when (and (seq text) (<= (int \1) (int (first text)) (int \9))) (parse-long text))
      (let [n (signed text (fn [^String digits]
                             (cond
                               (.startsWith digits "0x") (BigInteger. (subs digits 2) 16)
                               (.startsWith digits "0b") (BigInteger. (subs digits 2) 2)
                               (.startsWith digits "0")  (BigInteger. digits 8)
                               :else                     (in-sixties #(BigInteger. ^String %) digits))))]
        (if (<= Long/MIN_VALUE n Long/MAX_VALUE) (long n) (biginteger n)))))

(defn- read-float [text]
  (signed text #(case (.toLowerCase ^String %)
                  ".inf" ##Inf
                  ".nan" ##NaN
                  (in-sixties Double/parseDouble %))))

(defn- read-timestamp
  "A field past its range carries into the next, as in clj-yaml."
  [text]
  (when-let [[_ year month day hour minute second fraction sign zone-hours zone-minutes] (re-matches timestamp-pattern text)]
    (let [n       #(if % (parse-long %) 0)
          days    (+ (.toEpochDay (.plusMonths (java.time.LocalDate/of (n year) 1 1) (dec (n month)))) (dec (n day)))
          zone    (* (if (= "-" sign) -1 1) (+ (* 60 (n zone-hours)) (n zone-minutes)))
          seconds (+ (* 86400 days) (* 3600 (n hour)) (* 60 (- (n minute) zone)) (n second))]
      (java.util.Date. (+ (* 1000 seconds) (Math/round (* 1000 (parse-double (str "0." fraction "0")))))))))

(defn- read-scalar
  "The value of text as type, or nil if it is not one."
  [type ^String text]
  (try
    (case type
      (:str :merge) text
      :null         nil
      :bool         ({"true" true "yes" true "on" true "false" false "no" false "off" false} (.toLowerCase text))
      :int          (read-integer text)
      :float        (read-float text)
      :timestamp    (read-timestamp text)
      :binary       (.decode (java.util.Base64/getDecoder) (.replaceAll text "\\s" ""))
      nil)
    (catch IllegalArgumentException _ nil)))
