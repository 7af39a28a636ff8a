;; Parser combinators: closures over seqs of characters, evaluating arithmetic as they go.

(defn next-seed [seed]
  (rem (* seed 48271) 2147483647))

(defn satisfying [accepts?]
  (fn [input]
    (when-let [[c & more] (seq input)]
      (when (accepts? c) {:value c :input more}))))

(defn one-of [chars] (satisfying (set chars)))

(defn fmap [f parser]
  (fn [input] (some-> (parser input) (update :value f))))

(defn in-order [& parsers]
  (fn [input]
    (reduce (fn [{:keys [value input]} parser]
              (if-let [result (parser input)]
                (assoc result :value (conj value (:value result)))
                (reduced nil)))
            {:value [] :input input}
            parsers)))

(defn either [& parsers]
  (fn [input] (some #(% input) parsers)))

(defn many [parser]
  (fn [input]
    (loop [values [], input input]
      (if-let [result (parser input)]
        (recur (conj values (:value result)) (:input result))
        {:value values :input input}))))

(defn token [parser]
  (fmap first (in-order parser (many (one-of " ")))))

(def operators {\+ + \- - \* *})

(defn chain [operand symbols]
  (fmap (fn [[start steps]]
          (reduce (fn [total [op n]] (mod ((operators op) total n) 1000003)) start steps))
        (in-order operand (many (in-order (token (one-of symbols)) operand)))))

(declare expression)

(def digit (fmap #(- (int %) (int \0)) (one-of "0123456789")))
(def number (token (fmap (fn [[d ds]] (reduce #(+ (* 10 %1) %2) d ds)) (in-order digit (many digit)))))
(def group (fmap second (in-order (token (one-of "(")) #(expression %) (token (one-of ")")))))
(def expression (chain (chain (either number group) "*") "+-"))

(defn random-expression [seed depth]
  (if (or (zero? depth) (zero? (mod seed 7)))
    (str (mod seed 10000))
    (let [left (next-seed seed), right (next-seed (inc left))]
      (str "(" (random-expression left (dec depth)) " " (nth "+-*" (mod seed 3)) " "
           (random-expression right (dec depth)) ")"))))

(defn run []
  (->> (iterate next-seed 31)
       (take 900)
       (map #(:value (expression (random-expression % 7))))
       (reduce (fn [acc x] (mod (+ (* 31 acc) x) 1000000007)) 0)))

(prn (run))
