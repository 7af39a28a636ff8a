;; Reads a table with clojure.data.csv, from a string and from bytes, and totals a column.
(require '[clojure.data.csv :as csv] '[clojure.java.io :as io])

(def text
  (with-out-str
    (csv/write-csv *out* (for [i (range 100000)]
                           [i (str "r" (mod i 17)) (str "product " (mod (* i 31) 500)) (mod (* i 7) 90)
                            (if (zero? (mod i 9)) "late, and \"damaged\"" "délivré")]))))

(def encoded (.getBytes ^String text "UTF-8"))

(defn units [rows]
  (transduce (map #(parse-long (nth % 3))) + rows))

(defn run []
  (+ (units (csv/read-csv text))
     (with-open [reader (io/reader encoded)] (units (csv/read-csv reader)))))

(prn (run))
