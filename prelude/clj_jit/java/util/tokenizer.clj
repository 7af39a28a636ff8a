;; StringTokenizer.

(defn- token-span
  "[start end] of the first token of text from position on, or nil. With marks?, each delimiter is a token too."
  [^String text position ^String delimiters marks?]
  (let [after      (fn [^long at] (+ at (Character/charCount (.codePointAt text at))))
        delimiter? (fn [^long at] (>= (.indexOf delimiters (.codePointAt text at)) 0))
        pass       (fn [at wanted]
                     (if (and (< at (.length text)) (= wanted (delimiter? at))) (recur (after at) wanted) at))
        start      (if marks? position (pass position true))]
    (when (< start (.length text))
      [start (if (delimiter? start) (after start) (pass start false))])))

(defclass java.util.StringTokenizer [text position delimiters marks?]
  (new ([text] (java.util.StringTokenizer. text " \t\n\r\f"))
       ([text delimiters] (java.util.StringTokenizer. text delimiters false))
       ([text delimiters marks?] (new java.util.StringTokenizer (required text) (volatile! 0) (volatile! delimiters) marks?)))
  (.hasMoreTokens [_] (some? (token-span text @position @delimiters marks?)))
  (.hasMoreElements [this] (.hasMoreTokens this))
  (.nextToken ([_]
               (let [[start end] (or (token-span text @position @delimiters marks?) (throw (java.util.NoSuchElementException.)))]
                 (subs text start (vreset! position end))))
              ([this others] (vreset! delimiters others) (.nextToken this)))
  (.nextElement [this] (.nextToken this))
  (.countTokens [_]
    (loop [at @position n 0]
      (if-let [[_ end] (token-span text at @delimiters marks?)] (recur end (inc n)) n))))
