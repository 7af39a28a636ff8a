;; Scanner. Its state is a map in a volatile: the text that has been read and the place in it, the reader until that
;; ends, and the settings. It reads only when it must, so that it works on a terminal.

(defn- scanner-state [state]
  (if (:closed? @state) (throw (IllegalStateException. "Scanner closed")) @state))

(defn- scan-more
  "Reads more text, and drops what has been passed. Returns false at the end of the input."
  [state]
  (let [{:keys [reader text at ended?]} (scanner-state state)
        chars (char-array (max 512 (- (count text) at)))
        n     (if ended? -1 (try (.read reader chars 0 (count chars))
                                 (catch java.io.IOException failure (vswap! state assoc :failure failure) -1)))]
    (if (neg? n)
      (vswap! state assoc :ended? true)
      (vswap! state assoc :text (str (subs text at) (String/valueOf chars 0 n)) :at 0))
    (not (neg? n))))

(defn- scan-matcher ^java.util.regex.Matcher [state pattern]
  (let [{:keys [text at]} (scanner-state state)]
    (.region (re-matcher (re-pattern pattern) text) at (count text))))

(defn- token-bounds
  "The start and end of the next token in the text, or nil if there is none."
  [state]
  (let [matcher (scan-matcher state (:delimiter @state))
        length  (.regionEnd matcher)
        start   (if (.lookingAt matcher) (.end matcher) (.regionStart matcher))
        ;; A delimiter of no length does not end a token that has none yet.
        end     (when (and (.find matcher start) (or (< start (.end matcher)) (.find matcher))) (.start matcher))]
    (cond
      (and end (< end length)) [start end]
      (scan-more state)        (recur state)
      (< start length)         [start length])))

(defn- peek-token
  "What (parse token) gives for the next token, if there is one."
  [state parse]
  (when-let [[start end] (token-bounds state)]
    (try (parse (subs (:text @state) start end)) (catch NumberFormatException _ nil))))

(defn- note-match [state start end]
  (let [text (:text @state)]
    (vswap! state assoc :at end :match (delay (doto (.region (re-matcher #"(?s).*" text) start end) .matches)))))

(defn- take-token [state parse]
  (let [[start end] (or (token-bounds state) (throw (java.util.NoSuchElementException.)))
        _           (vswap! state assoc :at start)
        value       (try (parse (subs (:text @state) start end))
                         (catch NumberFormatException fault
                           (throw (java.util.InputMismatchException. (ex-message fault)))))]
    (when (nil? value)
      (throw (java.util.InputMismatchException.)))
    (note-match state start end)
    value))

(defn- take-match [state ^java.util.regex.Matcher matcher]
  (vswap! state assoc :at (.end matcher) :match (delay matcher))
  (.group matcher))

(defn- line-matcher
  "The match of the rest of the line and its end, or nil if no text is left."
  [state]
  (let [matcher (doto (scan-matcher state #"(.*)(\r\n|[\n\r\u2028\u2029\u0085])?") .lookingAt)
        open?   (and (= (.end matcher) (.regionEnd matcher)) (contains? #{nil "\r"} (.group matcher 2)))]
    (if (and open? (scan-more state))
      (recur state)
      (when (seq (.group matcher)) matcher))))

(defn- scan-for
  "The text of the next match of pattern within horizon characters, if that is not nil. search finds it."
  [state pattern horizon search]
  (let [matcher (scan-matcher state pattern)
        limit   (some-> horizon (+ (.regionStart matcher)))
        whole?  (and limit (<= limit (.regionEnd matcher)))
        found?  (search (cond-> matcher whole? (.region (.regionStart matcher) limit)))]
    (if (and (not whole?) (not (and found? (< (.end matcher) (.regionEnd matcher)))) (scan-more state))
      (recur state pattern horizon search)
      (when found? (take-match state matcher)))))

(defn- checked-radix [radix]
  (if (<= 2 radix 36) (int radix) (throw (IllegalArgumentException. (str "radix:" radix)))))

(defn- integer-token
  "The function that reads a token as an integer by (parse digits radix). Commas may group the digits."
  [parse radix]
  (let [radix (checked-radix radix)]
    (fn [^String token]
      (when (and (re-matches #"[-+]?(?:\p{Alnum}+|[\p{Alnum}&&[^0]]\p{Alnum}{0,2}(?:,\p{Alnum}{3})+)" token)
                 (not-any? #(and (Character/isLetterOrDigit %) (neg? (Character/digit % radix))) token))
        (parse (.replace token "," "") radix)))))

(defn- decimal-token [parse]
  (fn [^String token]
    (when (re-matches #"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|[-+]?(?:NaN|Infinity|∞)"
                      token)
      (parse (-> token (.replace "," "") (.replace "∞" "Infinity"))))))

(defn- boolean-token [^String token]
  ({"true" true "false" false} (.toLowerCase token)))

(defn- matching-token [pattern]
  #(when (re-matches (re-pattern pattern) %) %))

(def ^:private scanner-settings {:delimiter #"\p{javaWhitespace}+" :radix 10 :locale nil})

(defn- scanner-reader [source charset]
  (condp instance? (required source)
    CharSequence                          (java.io.StringReader. (str source))
    java.io.File                          (recur (java.io.FileInputStream. ^java.io.File source) charset)
    java.nio.file.Path                    (recur (open-channel source nil nil) charset)
    java.nio.channels.ReadableByteChannel (recur (channel-input source) charset)
    java.io.InputStream                   (java.io.InputStreamReader. source (charset-of charset))
    java.io.Reader                        source
    (rt/absent (str "A Scanner of " (class source)))))

(defn- scanner-start [source charset]
  (volatile! (assoc scanner-settings :reader (scanner-reader source charset) :text "" :at 0)))

(defn- scanner-description
  "In the JVM's form. Between calls no input is awaited and no delimiter half skipped, and numbers are English ones."
  [{:keys [delimiter at match closed?]}]
  (apply str "java.util.Scanner"
         (for [[label value] (partition 2 ["delimiters" delimiter "position" at "match valid" (some? match)
                                           "need input" false "source closed" (some? closed?) "skipped" false
                                           "group separator" "\\x{2c}" "decimal separator" "\\x{2e}"
                                           "positive prefix" "" "negative prefix" "\\Q-\\E"
                                           "positive suffix" "" "negative suffix" ""
                                           "NaN string" "\\QNaN\\E" "infinity string" "\\Q∞\\E"])]
           (str "[" label "=" value "]"))))

(defmacro ^:private defscanner
  "Defines Scanner with these members, and a pair such as hasNextInt and nextInt for each entry of integers and of
  others, which go from the name of a type to the function that reads it."
  [integers others & members]
  `(defclass java.util.Scanner [~'state]
     ~@(for [[prefix use] {".hasNext" `(comp some? peek-token) ".next" `take-token}
             [type parse] (concat integers others)]
         (if (integers type)
           `(~(symbol (str prefix type))
             ([~'_] (~use ~'state (integer-token ~parse (:radix @~'state))))
             ([~'_ ~'radix] (~use ~'state (integer-token ~parse ~'radix))))
           `(~(symbol (str prefix type)) [~'_] (~use ~'state ~parse))))
     ~@members))

(defscanner
  {Byte Byte/parseByte Short Short/parseShort Int Integer/parseInt Long Long/parseLong BigInteger BigInteger/new}
  {Boolean boolean-token
   Float (decimal-token Float/parseFloat)
   Double (decimal-token Double/parseDouble)
   BigDecimal (decimal-token bigdec)}
  (new
    ([source] (new java.util.Scanner (scanner-start source "UTF-8")))
    ([source charset] (new java.util.Scanner (scanner-start source (required charset)))))
  (.hasNext
    ([_] (some? (token-bounds state)))
    ([_ pattern] (some? (peek-token state (matching-token pattern)))))
  (.next
    ([_] (take-token state identity))
    ([_ pattern]
     (let [token (take-token state (matching-token pattern))
           end   (:at @state)]
       (take-match state (doto (.region (re-matcher (re-pattern pattern) (:text @state))
                                        (- end (count token)) end) .matches)))))
  (.hasNextLine [_] (some? (line-matcher state)))
  (.nextLine [_]
    (let [matcher (or (line-matcher state) (throw (java.util.NoSuchElementException. "No line found")))]
      (take-match state matcher)
      (.group matcher 1)))
  (.findInLine [_ pattern]
    (when-let [line (some-> (line-matcher state) (.group 1) not-empty)]
      (scan-for state pattern (count line) #(.find %))))
  (.findWithinHorizon [_ pattern horizon]
    (when (neg? horizon)
      (throw (IllegalArgumentException. "horizon < 0")))
    (scan-for state pattern (when (pos? horizon) horizon) #(.find %)))
  (.skip [this pattern]
    (if (scan-for state pattern nil #(.lookingAt %)) this (throw (java.util.NoSuchElementException.))))
  (.match [_] (.toMatchResult (or (force (:match @state)) (throw (IllegalStateException. "No match result available")))))
  (.tokens [this]
    (.onClose (rt/new-stream java.util.stream.Stream
                             (take-while some? (repeatedly #(when (.hasNext this) (.next this)))) nil)
              #(.close this)))
  (.findAll [this pattern]
    (let [matches (fn matches [skip]
                    (lazy-seq
                     (when (scan-for state (str "(?s:.){" skip "}") nil #(.lookingAt %))
                       (when-let [found (scan-for state pattern nil #(.find %))]
                         (cons (.match this) (matches (if (empty? found) 1 0)))))))]
      (re-pattern pattern)
      (.onClose (rt/new-stream java.util.stream.Stream (matches 0) nil) #(.close this))))
  (.delimiter [_] (:delimiter @state))
  (.useDelimiter [this pattern] (vswap! state assoc :delimiter (re-pattern pattern)) this)
  (.radix [_] (:radix @state))
  (.useRadix [this radix] (vswap! state assoc :radix (checked-radix radix)) this)
  (.locale [_] (or (:locale @state) (java.util.Locale/getDefault)))
  (.useLocale [this locale]
    (when-not (contains? #{"" "en" "en_US" "en_GB"} (str (required locale)))
      (rt/absent (str "A Scanner for the locale " locale)))
    (vswap! state assoc :locale locale)
    this)
  (.reset [this] (vswap! state merge scanner-settings) this)
  (.toString [_] (scanner-description @state))
  (.ioException [_] (:failure @state))
  (.close [_] (.close (:reader (vswap! state assoc :closed? true)))))
