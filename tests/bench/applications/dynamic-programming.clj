;; Edit distance by rows, a knapsack table, and a memoised count of ways to give change.

(defn next-seed [seed]
  (rem (* seed 48271) 2147483647))

(defn random-word [seed n]
  (apply str (map #(nth "acgt" (mod (quot % 5) 4)) (take n (iterate next-seed seed)))))

(defn edit-distance [a b]
  (peek (reduce (fn [above x]
                  (reduce (fn [row [diagonal up y]]
                            (conj row (min (inc up) (inc (peek row)) (if (= x y) diagonal (inc diagonal)))))
                          [(inc (first above))]
                          (map vector above (rest above) b)))
                (vec (range (inc (count b))))
                a)))

(defn knapsack [items capacity]
  (peek (reduce (fn [best {:keys [weight worth]}]
                  (vec (map-indexed (fn [room without]
                                      (if (< room weight) without (max without (+ worth (best (- room weight))))))
                                    best)))
                (vec (repeat (inc capacity) 0))
                items)))

(defn ways-to-change [amount coins]
  (let [ways (memoize (fn [ways amount coins]
                        (cond
                          (zero? amount)                    1
                          (or (neg? amount) (empty? coins)) 0
                          :else (+ (ways ways amount (pop coins)) (ways ways (- amount (peek coins)) coins)))))]
    (ways ways amount coins)))

(defn run []
  [(edit-distance (random-word 5 700) (random-word 6 700))
   (knapsack (for [s (take 300 (iterate next-seed 9))] {:weight (inc (mod s 90)) :worth (mod s 1009)}) 4000)
   (reduce + (for [amount (range 900 940)] (ways-to-change amount [7 11 15 20 33 50 100])))])

(prn (run))
