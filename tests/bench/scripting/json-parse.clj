;; Parses JSON with cheshire: one document with keyword keys, a lazy array of wide objects, and a value on each line.
(require '[cheshire.core :as json] '[clojure.string :as str])

(def orders
  (vec (for [i (range 4000)]
         {:id i :customer {:name (str "Customer " i) :city (["Zürich" "Oslo" "Lima"] (mod i 3)) :vip (even? i)}
          :note (when (odd? i) "left at the \"back\" door\n")
          :lines (vec (for [j (range (inc (mod i 5)))] {:sku (str "sku-" (* i j)) :count j :price (* 0.37 (+ i j))}))})))

(def events
  (vec (for [i (range 2000)]
         (into {"id" (str "event-" i) "tags" ["build" "linux"]} (for [field (range 12)] [(str "field_" field) (* i field)])))))

(def document (json/generate-string {:orders orders}))
(def array (json/generate-string events {:pretty true}))
(def lines (str/join "\n" (map json/generate-string orders)))

(defn run []
  (reduce + (for [_ (range 10)]
              (+ (transduce (map (comp count :lines)) + (:orders (json/parse-string document true)))
                 (transduce (map #(get % "field_7")) + (json/parse-string array))
                 (transduce (map :id) + (json/parsed-seq (java.io.BufferedReader. (java.io.StringReader. lines)) true))))))

(prn (run))
