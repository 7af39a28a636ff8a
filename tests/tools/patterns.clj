;; Prints what seeded regular expressions match in seeded texts, to compare with the JVM:
;;   diff <(clj-jit tests/tools/patterns.clj SEED COUNT) <(tests/tools/jvm-clojure tests/tools/patterns.clj SEED COUNT)

(def random (java.util.Random. (parse-long (first *command-line-args*))))

(defn below [n] (.nextInt ^java.util.Random random (int n)))

(defn pick [options] (nth options (below (count options))))

(def characters ["a" "a" "a" "b" "b" "c" "A" " " "é" "." "." "[ab]" "[^a]" "\\w" "\\s" "\\W" "\\n" "\\R"])
(def anchors ["^" "$" "$" "\\b" "\\B" "\\A" "\\z" "\\Z"])
(def backtracking-atoms ["\\1" "\\1" "\\2" "\\G"])
(def plain-groups ["(" "(" "(?:"])
(def backtracking-groups ["(?=" "(?!" "(?<=" "(?<!" "(?>"])

(declare alternatives)

;; A look-behind gets no unbounded repeats, since the JVM's sum of their lengths overflows.
(defn quantifier [{:keys [plain? behind?]}]
  (str (pick (into ["?" "{2}" "{0,2}" "{1,3}" "{0}"] (when-not behind? ["*" "*" "*" "+" "+" "{2,}"])))
       (pick (if plain? ["" "" "?"] ["" "" "" "?" "?" "+"]))))

(defn group [{:keys [plain?] :as setting}]
  (let [opening (pick (if (or plain? (pos? (below 3))) plain-groups backtracking-groups))
        inside (cond-> (update setting :depth dec) (.startsWith ^String opening "(?<") (assoc :behind? true))]
    (str opening (alternatives inside) ")")))

(defn piece [{:keys [plain? depth] :as setting}]
  (let [roll (below 20)]
    (str (cond (and (< roll 7) (pos? depth)) (group setting)
               (< roll 17) (pick characters)
               (or plain? (< roll 19)) (pick anchors)
               :else (pick backtracking-atoms))
         (when (< (below 5) 2) (quantifier setting)))))

(defn several [counts make] (vec (repeatedly (pick counts) make)))

(defn alternatives [setting]
  (apply str (interpose "|" (several [1 1 1 2 2 3] (fn [] (apply str (several [0 1 1 1 2 2 2 3 3] #(piece setting))))))))

(defn text []
  (let [alphabet (pick ["ab" "aab " "abc" "aabA \n" "ab\r\né\u0301É"])]
    (apply str (several (range 9) #(pick alphabet)))))

(defn spans [^java.util.regex.Matcher m]
  (mapv (fn [group] [(.start m (int group)) (.end m (int group))]) (range (inc (.groupCount m)))))

(defn outcome [pattern text]
  (let [each (re-matcher pattern text)
        whole (re-matcher pattern text)]
    [(loop [found []] (if (.find each) (recur (conj found (spans each))) found))
     (when (.matches whole) (spans whole))]))

(dotimes [_ (parse-long (second *command-line-args*))]
  (let [source (str (pick ["" "" "" "" "(?m)" "(?s)" "(?i)" "(?iu)" "(?md)" "(?U)"])
                    (alternatives {:plain? (zero? (below 2)) :depth (pick [1 1 2 2 3])}))
        texts (several [4] text)]
    (if-let [pattern (try (re-pattern source) (catch IllegalArgumentException _ nil))]
      (doseq [text texts] (prn source text (outcome pattern text)))
      (prn source :refused))))
