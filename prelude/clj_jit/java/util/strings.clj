;; The cold members of String and Character, and StringJoiner.

(defn- text-lines [^String text]
  (iterator-seq (.iterator (.lines text))))

(defn- margin-of [^String line]
  (- (count line) (count (.stripLeading line))))

(defn- indented [text n]
  (apply str (for [line (text-lines text)]
               (str (.repeat " " (max n 0)) (subs line (min (margin-of line) (max (- (long n)) 0))) "\n"))))

(defn- without-margin
  "The last line counts towards the margin even if it is blank."
  [^String text]
  (let [lines  (.split text "\r\n|\r|\n" -1)
        margin (apply min (map margin-of (cons (last lines) (remove String/.isBlank lines))))]
    (joined "\n" (for [^String line lines] (if (.isBlank line) "" (.stripTrailing (subs line margin)))))))

(defn- escaped-text [^String escape]
  (let [c (first escape)]
    (or ({\b "\b" \f "\f" \n "\n" \r "\r" \s " " \t "\t" \' "'" \" "\"" \\ "\\" \newline "" \return ""} c)
        (if (and c (<= (int \0) (int c) (int \7)))
          (str (char (Long/parseLong escape 8)))
          (throw (IllegalArgumentException. (format "Invalid escape sequence: \\%s \\\\u%04X" (str c) (int (or c 0)))))))))

(defn- split-keeping-delimiters [pattern text limit]
  (let [text    (str text)
        matcher (re-matcher pattern text)]
    (loop [parts [] start 0]
      (cond
        (not (and (or (not (pos? limit)) (< (quot (count parts) 2) (dec limit))) (.find matcher)))
        (into-array String (cond->> (conj parts (subs text start))
                             (and (zero? limit) (seq parts)) (#(reverse (drop-while empty? (rseq %))))))

        (zero? (.end matcher)) (recur parts start)
        :else                  (recur (conj parts (subs text start (.start matcher)) (.group matcher))
                                      (long (.end matcher)))))))

(defmembers java.lang.String
  (copyValueOf [chars start n] (String/valueOf chars start n))
  (%format [locale template arguments] (format-in-locale locale template arguments))
  (.getBytes [text start end ^bytes target at]
    (let [bytes (byte-array (map (comp unchecked-byte int) (subs text start end)))]
      (System/arraycopy bytes 0 target at (count bytes))))
  (.transform [text f] ((lambda-for "apply" f) text))
  (.indent [text n] (indented text n))
  (.stripIndent [text] (without-margin text))
  (.translateEscapes [text]
    (.replaceAll (re-matcher #"(?s)\\([0-3][0-7]{0,2}|[4-7][0-7]?|\r\n|.|\z)" text)
                 #(java.util.regex.Matcher/quoteReplacement (escaped-text (.group % 1)))))
  (.indexOf [text target from to]
    (let [index (.indexOf (subs text from to) target)]
      (int (if (neg? index) index (+ from index)))))
  (.splitWithDelimiters [text regex limit] (split-keeping-delimiters (re-pattern regex) text limit)))

(defmembers java.nio.CharBuffer
  (.isEmpty [text] (not (.hasRemaining text))))

(defmembers java.lang.CharSequence
  (compare [a b] (.compareTo (.toString ^Object a) (.toString ^Object b))))

(defn- code-point-ending
  "The code point that ends before index, in the characters from start on."
  [chars index start]
  (let [unit (aget chars (dec index))]
    (java.util.Objects/checkFromToIndex start (dec index) (count chars))
    (if (and (< start (dec index)) (Character/isSurrogatePair (nth chars (- index 2)) unit))
      (Character/toCodePoint (nth chars (- index 2)) unit)
      (int unit))))

(defn- text-between [chars start end]
  (java.util.Objects/checkFromToIndex start end (count chars))
  (if (instance? CharSequence chars) (str (.subSequence chars start end)) (String/valueOf chars start (- end start))))

(defn- count-code-points [^String text]
  (.codePointCount text 0 (count text)))

(defmembers java.lang.Character
  (codePointAt [chars index limit]
    (java.util.Objects/checkFromToIndex (inc index) limit (count chars))
    (.codePointAt (String/valueOf chars index (min 2 (- limit index))) 0))
  (codePointBefore
    ([chars index]
     (if (instance? CharSequence chars) (.codePointBefore (str chars) index) (code-point-ending chars index 0)))
    ([chars index start] (code-point-ending chars index start)))
  (codePointCount [chars start end-or-count]
    (count-code-points (text-between chars start (cond-> end-or-count (not (instance? CharSequence chars)) (+ start)))))
  (offsetByCodePoints
    ([text index n] (.offsetByCodePoints (str text) index n))
    ([chars start length index n]
     (int (+ start (.offsetByCodePoints ^String (text-between chars start (+ start length)) (- index start) n)))))
  (toChars [code target at]
    (let [units (Character/toChars code)]
      (System/arraycopy units 0 target at (count units))
      (int (count units)))))

(defclass java.util.StringJoiner [delimiter prefix suffix ^java.util.List parts empty-text]
  (new
    ([delimiter] (new java.util.StringJoiner (str (required delimiter)) "" "" (java.util.ArrayList.) (volatile! nil)))
    ([delimiter prefix suffix]
     (let [[delimiter prefix suffix] (map (comp str required) [delimiter prefix suffix])]
       (new java.util.StringJoiner delimiter prefix suffix (java.util.ArrayList.) (volatile! nil)))))
  (.add [this text] (.add parts (if (nil? text) "null" (str text))) this)
  (.setEmptyValue [this text] (vreset! empty-text (str (required text))) this)
  (.merge [this other]
    (when (seq (.-parts other))
      (.add parts (joined (.-delimiter other) (.-parts other))))
    this)
  (.length [this] (count (str this)))
  (.toString [_] (or (when (.isEmpty parts) @empty-text) (str prefix (joined delimiter parts) suffix))))
