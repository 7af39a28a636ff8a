;; Writes JSON with cheshire: one document, wide objects with a pretty printer, and many small strings.
(require '[cheshire.core :as json])

(def orders
  (vec (for [i (range 4000)]
         {:id i :customer {:name (str "Customer " i) :city (["Zürich" "Oslo" "Lima"] (mod i 3)) :vip (even? i)}
          :note (when (odd? i) "left at the \"back\" door\n")
          :lines (vec (for [j (range (inc (mod i 5)))] {:sku (str "sku-" (* i j)) :count j :price (* 0.37 (+ i j))}))})))

(def events
  (vec (for [i (range 2000)]
         (into {"id" (str "event-" i) "tags" ["build" "linux"]} (for [field (range 12)] [(str "field_" field) (* i field)])))))

(defn run []
  (reduce + (for [_ (range 10)]
              (+ (count (json/generate-string {:orders orders}))
                 (count (json/generate-string events {:pretty true}))
                 (transduce (map (comp count json/generate-string)) + orders)))))

(prn (run))
