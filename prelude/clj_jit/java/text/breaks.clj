;; BreakIterator. It finds all the :boundaries of its text at once, with :split, and is at the one at :place.

(def ^:private word-pattern
  "Words and numbers run together, and take in a single mark of punctuation between their letters or digits."
  (let [kana    "\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\u30fc"
        run     #(str "(?:" % "[\\p{Mn}\\p{Me}\\p{Cf}]*+)++")
        letters (run (str "[\\p{L}\\p{Mc}&&[^" kana "]]"))
        digits  (run "\\p{N}")
        word    (str letters "(?:[\\p{Pd}\\p{Pc}\\u2027\"'.]" letters ")*+")
        number  (str digits "(?:[\"',\\u066b.]" digits ")*+")
        tail    (str "(?:" number word ")*+(?:" number "[%&\\u00a2\\u066a\\u2030\\u2031]?)?")]
    (re-pattern (str "(?s)(?:" word "|[\\p{Sc}#.&&[^\\u00a2]](?=\\p{N})|(?=\\p{N}))" tail
                     "|(?=[\\p{Zs}\\t\\r\\n\\f\\u2028\\u2029])[\\p{Zs}\\t]*+\\r?[\\n\\f\\u2028\\u2029]?"
                     "|\\p{IsHan}++|[\\p{IsKatakana}\\u30fc]++|[\\p{IsHiragana}\\u30fc]++"
                     "|.[\\p{Mn}\\p{Me}\\p{Cf}]*+"))))

(def ^:private sentence-pattern
  "A period needs a space, a quote or a bracket after it,
  and does not count before a digit or one space and a small letter."
  (let [closing "[\\p{Pe}\\p{Pf}\"']"
        space   "[\\s\\p{Zs}\\u2028]"]
    (re-pattern (str "(?s)(?=.).*?(?:\\u2029|[!?\\u3002\\uff01\\uff1f](?:[!?.\\u3002\\uff01\\uff1f]|" closing ")*+"
                     space "*+\\u2029?"
                     "|[.\\uff0e](?:\\.|" closing ")*+"
                     "(?:" space "{2,}+(?!\\p{N})|" space
                     "++(?![\\p{Ll}\\p{N}.!?])|(?<=[\"'])(?=\\p{L})|\\p{Ps}*(?=\\p{Ps}\\p{L}))"
                     "|\\z)"))))

(defsettings-class java.text.BreakIterator {})

(defn- break-iterator [split] (new BreakIterator (volatile! {:split split :boundaries [0] :place 0})))

(defn- move-to-boundary
  "The boundary at a place, or -1 if there is none. Then it stays at the nearest."
  [this place]
  (let [boundaries (:boundaries (settings-of this))]
    (update-settings this assoc :place (max 0 (min place (dec (count boundaries)))))
    (int (get boundaries place -1))))

(defn- boundaries-before
  "How many boundaries are before an offset, and whether it is one."
  [this offset]
  (let [boundaries (:boundaries (settings-of this))]
    (when-not (<= 0 offset (peek boundaries)) (refuse-argument "offset out of bounds"))
    (loop [low 0 high (count boundaries)]
      (let [middle (quot (+ low high) 2)]
        (cond
          (= low high)                   [low (== offset (boundaries low))]
          (< (boundaries middle) offset) (recur (inc middle) high)
          :else                          (recur low middle))))))

(defmembers java.text.BreakIterator
  (-DONE [] (int -1))
  (getCharacterInstance [& _] (break-iterator rt/graphemes))
  (getWordInstance [& _] (break-iterator #(re-seq word-pattern %)))
  (getSentenceInstance [& _] (break-iterator #(re-seq sentence-pattern %)))
  (.setText [this text]
    (update-settings this #(assoc % :place 0 :boundaries
                                  (vec (reductions + 0 (map count ((:split %) (demand String text))))))))
  (.current [this] (move-to-boundary this (:place (settings-of this))))
  (.first [this] (move-to-boundary this 0))
  (.last [this] (move-to-boundary this (dec (count (:boundaries (settings-of this))))))
  (.next ([this] (.next this 1))
         ([this n] (move-to-boundary this (+ (:place (settings-of this)) n))))
  (.previous [this] (.next this -1))
  (.following [this offset]
    (let [[before on?] (boundaries-before this offset)] (move-to-boundary this (cond-> before on? inc))))
  (.preceding [this offset] (move-to-boundary this (dec (first (boundaries-before this offset)))))
  (.isBoundary [this offset] (let [[before on?] (boundaries-before this offset)] (move-to-boundary this before) on?)))
