;; Graphs as maps of sets: breadth-first search with a queue, topological layers, PageRank and triangles.

(require '[clojure.set :as set])

(defn random-graph [seed n]
  (->> (iterate #(rem (* % 48271) 2147483647) seed)
       (map #(mod % n))
       (partition 2)
       (take (* 6 n))
       (remove #(apply = %))
       (reduce (fn [graph [a b]] (update graph (min a b) conj (max a b))) (zipmap (range n) (repeat #{})))))

(defn reversed [graph]
  (reduce (fn [result [from to]] (update result to conj from))
          (update-vals graph empty)
          (for [[from targets] graph, to targets] [from to])))

(defn distances [graph start]
  (loop [queue (conj clojure.lang.PersistentQueue/EMPTY start), known {start 0}]
    (if-let [node (peek queue)]
      (let [fresh (remove known (graph node))]
        (recur (into (pop queue) fresh) (into known (map #(vector % (inc (known node)))) fresh)))
      known)))

(defn layers [graph]
  (lazy-seq
   (when (seq graph)
     (let [ready (set (for [[node targets] graph :when (empty? targets)] node))]
       (cons ready (layers (update-vals (apply dissoc graph ready) #(set/difference % ready))))))))

(defn spread-rank [graph ranks]
  (into {} (for [[node neighbours] graph]
             [node (+ 150 (reduce + (map #(quot (* 85 (ranks %)) (* 100 (count (graph %)))) neighbours)))])))

(defn triangles [graph]
  (reduce + (for [[_ targets] graph, next targets] (count (set/intersection targets (graph next))))))

(defn run []
  (let [directed (random-graph 1736 4000)
        both     (merge-with set/union directed (reversed directed))]
    [(reduce + (mapcat #(vals (distances both %)) (range 10)))
     (count (layers directed))
     (apply max (vals (nth (iterate (partial spread-rank both) (update-vals both (constantly 1000))) 10)))
     (triangles directed)]))

(prn (run))
