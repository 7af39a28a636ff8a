;; Sudoku by constraint propagation over a vector of sets, and search on the cell with fewest candidates.

(def digits (set (range 1 10)))

(def units
  (concat (partition 9 (range 81))
          (apply map vector (partition 9 (range 81)))
          (for [top [0 3 6], left [0 3 6]]
            (for [row (range 3), col (range 3)] (+ (* 9 (+ top row)) left col)))))

(def units-of (mapv (fn [cell] (filterv #(some #{cell} %) (map vec units))) (range 81)))
(def peers (mapv (fn [cell] (vec (sort (disj (set (apply concat (units-of cell))) cell)))) (range 81)))

(defn while-possible [f board items]
  (reduce (fn [board item] (or (f board item) (reduced nil))) board items))

(declare eliminate)

(defn assign [board cell digit]
  (while-possible #(eliminate %1 cell %2) board (sort (disj (board cell) digit))))

(defn place-if-forced [board unit digit]
  (let [places (filter #(contains? (board %) digit) unit)]
    (cond
      (empty? places) nil
      (next places)   board
      :else           (assign board (first places) digit))))

(defn eliminate [board cell digit]
  (if-not (contains? (board cell) digit)
    board
    (let [board (update board cell disj digit)
          left  (board cell)
          board (case (count left)
                  0 nil
                  1 (while-possible #(eliminate %1 %2 (first left)) board (peers cell))
                  board)]
      (when board
        (while-possible #(place-if-forced %1 %2 digit) board (units-of cell))))))

(defn search [board]
  (when board
    (if-let [open (seq (filter #(> (count (board %)) 1) (range 81)))]
      (let [cell (apply min-key #(count (board %)) open)]
        (some #(search (assign board cell %)) (sort (board cell))))
      (mapv first board))))

(defn puzzle
  "A solved grid, relabelled by seed, with most of its cells blanked."
  [seed]
  (for [[cell roll] (map vector (range 81) (iterate #(rem (* % 48271) 2147483647) (* seed 7919)))
        :let [row (quot cell 9)]
        :when (< (mod roll 81) 26)]
    [cell (inc (mod (+ (* 3 row) (quot row 3) cell seed) 9))]))

(defn solve [clues]
  (search (while-possible (fn [board [cell digit]] (assign board cell digit)) (vec (repeat 81 digits)) clues)))

(defn run []
  (reduce (fn [acc digit] (mod (+ (* 31 acc) digit) 1000000007))
          0
          (mapcat (comp solve puzzle) (range 1 101))))

(prn (run))
