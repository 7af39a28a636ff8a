;; StreamTokenizer. Its state is a volatile of the token's :ttype, :sval and :nval, the :line, its options, and under
;; :roles a vector of the set of roles of each of the first 256 characters. All later ones are letters.

(defn- roles-of [state unit]
  (if (neg? unit) #{} (get (:roles @state) unit #{:word})))

(defn- change-roles [state low high change]
  (vswap! state update :roles #(reduce (fn [roles unit] (update roles unit change)) % (range (max 0 low) (min 256 (inc high))))))

(defn- accept-unit
  "Takes the next unit of source and returns it, if pred is truthy of it. The end is -1."
  [^java.io.PushbackReader source pred]
  (let [unit (.read source)]
    (if (pred unit) unit (when-not (neg? unit) (.unread source unit) nil))))

(defn- accept-text
  "start, and as many more units as pred is truthy of."
  [source start pred]
  (let [text (StringBuilder. (str start))]
    (while (some->> (accept-unit source #(and (not (neg? %)) (pred %))) char (.append text)))
    (str text)))

(defn- unit-in? [characters unit]
  (and (not (neg? unit)) (<= 0 (.indexOf ^String characters (int unit)))))

(defn- end-line [source state unit]
  (when (= 13 unit) (accept-unit source #{10}))
  (vswap! state update :line inc))

(defn- scan-number
  "The token that starts with a digit, a point or a minus sign. A sign alone is an ordinary character."
  [source unit]
  (let [digit?   #(<= 48 % 57)
        whole    (when-not (= 46 unit) (accept-text source (when (digit? unit) (char unit)) digit?))
        fraction (when (or (= 46 unit) (accept-unit source #{46})) (accept-text source nil digit?))
        digits   (reduce #(+ (* 10.0 %1) (- (int %2) 48)) 0.0 (str whole fraction))]
    (if (and (empty? whole) (nil? fraction))
      {:ttype unit}
      {:ttype -2 :nval (cond-> (/ digits (reduce * 1.0 (repeat (count fraction) 10.0))) (= 45 unit) -)})))

(defn- scan-escape [source]
  (let [octal? #(<= 48 % 55)
        unit   (accept-unit source any?)]
    (if (octal? unit)
      (let [more (take-while some? (repeatedly (if (<= unit 51) 2 1) #(accept-unit source octal?)))]
        (char (reduce #(+ (* 8 %1) (- %2 48)) 0 (cons unit more))))
      (let [c (unchecked-char unit)]
        ({\a \u0007 \b \backspace \f \formfeed \n \newline \r \return \t \tab \v \u000b} c c)))))

(defn- scan-quoted [source mark]
  (loop [text ""]
    (let [text (accept-text source text #(not (or (= mark %) (unit-in? "\\\r\n" %))))]
      (if (= 92 (accept-unit source #(or (= mark %) (= 92 %))))
        (recur (str text (scan-escape source)))
        {:ttype mark :sval text}))))

(defn- skip-block-comment [source state]
  (let [unit (accept-unit source any?)]
    (when (unit-in? "\r\n" unit) (end-line source state unit))
    (when-not (or (neg? unit) (and (= 42 unit) (accept-unit source #{47})))
      (recur source state))))

(defn- scan-token [source state]
  (let [{:keys [lines? lower? block-comments? line-comments?]} @state
        unit      (long (accept-unit source any?))
        roles     (roles-of state unit)
        skip-line #(accept-text source nil (fn [unit] (not (unit-in? "\r\n" unit))))]
    (or (cond
          (:space roles)  (when (unit-in? "\r\n" unit)
                            (end-line source state unit)
                            (when lines? {:ttype 10}))
          (:digit roles)  (scan-number source unit)
          (:word roles)   {:ttype -3
                           :sval  (cond-> (accept-text source (char unit) #(some (roles-of state %) [:word :digit]))
                                    lower? clojure.string/lower-case)}
          (:quote roles)  (scan-quoted source unit)

          (and (= 47 unit) block-comments? (accept-unit source #{42}))
          (skip-block-comment source state)

          (or (and (= 47 unit) line-comments? (accept-unit source #{47})) (:comment roles))
          (do (skip-line) nil)

          :else {:ttype unit})
        (recur source state))))

(defrepresentation java.io.StreamTokenizer [source state]
  (.nextToken [_]
    (when-not (:again? @state)
      (let [token (scan-token source state)]
        (vswap! state merge {:sval nil} token)))
    (:ttype (vswap! state dissoc :again?)))
  (.pushBack [_] (when (not= -4 (:ttype @state)) (vswap! state assoc :again? true)))
  (.lineno [_] (:line @state))
  (.resetSyntax [_] (change-roles state 0 255 empty))
  (.ordinaryChar [_ unit] (change-roles state unit unit empty))
  (.ordinaryChars [_ low high] (change-roles state low high empty))
  (.wordChars [_ low high] (change-roles state low high #(conj % :word)))
  (.whitespaceChars [_ low high] (change-roles state low high (constantly #{:space})))
  (.commentChar [_ unit] (change-roles state unit unit (constantly #{:comment})))
  (.quoteChar [_ unit] (change-roles state unit unit (constantly #{:quote})))
  (.parseNumbers [_] (doseq [[low high] [[45 46] [48 57]]] (change-roles state low high #(conj % :digit))))
  (.eolIsSignificant [_ on?] (vswap! state assoc :lines? on?))
  (.lowerCaseMode [_ on?] (vswap! state assoc :lower? on?))
  (.slashStarComments [_ on?] (vswap! state assoc :block-comments? on?))
  (.slashSlashComments [_ on?] (vswap! state assoc :line-comments? on?))
  (.toString [_]
    (let [{:keys [ttype sval nval line]} @state]
      (str "Token[" (or sval ({-1 "EOF" 10 "EOL" -2 (str "n=" nval) -4 "NOTHING"} ttype) (str "'" (char ttype) "'"))
           "], line " line))))

(defmembers java.io.StreamTokenizer
  (-TT_EOF [] (boxed-int -1))
  (-TT_EOL [] (boxed-int 10))
  (-TT_NUMBER [] (boxed-int -2))
  (-TT_WORD [] (boxed-int -3))
  (new [source]
    (let [reader (if (instance? java.io.InputStream source) (java.io.InputStreamReader. source "ISO-8859-1") source)]
      (doto (new java.io.StreamTokenizer (java.io.PushbackReader. (required reader))
                 (volatile! {:roles (vec (repeat 256 #{})) :ttype -4 :nval 0.0 :line 1}))
        (.wordChars 65 90)
        (.wordChars 97 122)
        (.wordChars 160 255)
        (.whitespaceChars 0 32)
        (.commentChar 47)
        (.quoteChar 34)
        (.quoteChar 39)
        .parseNumbers)))
  (.-ttype [this] (boxed-int (:ttype @(.-state this))))
  (.-sval [this] (:sval @(.-state this)))
  (.-nval [this] (:nval @(.-state this))))
