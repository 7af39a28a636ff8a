;; The cold members of java.util.regex.

(defmembers java.util.regex.Pattern
  (.asPredicate [pattern] (as-java-predicate #(.find (re-matcher pattern %))))
  (.asMatchPredicate [pattern] (as-java-predicate #(.matches (re-matcher pattern %))))
  (.splitAsStream [pattern text] (rt/new-stream java.util.stream.Stream (.split pattern text) nil))
  (.splitWithDelimiters [pattern text limit] (split-keeping-delimiters pattern text limit)))

(defn- later-matches [^java.util.regex.Matcher matcher]
  (lazy-seq
   (when (.find matcher)
     (cons (.toMatchResult matcher) (later-matches matcher)))))

(defmembers java.util.regex.Matcher
  (.namedGroups [matcher] (.namedGroups (.pattern matcher)))
  (.results [matcher] (rt/new-stream java.util.stream.Stream (later-matches matcher) nil)))
