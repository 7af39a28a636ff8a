;; Loop variables are unboxed by inference, and parameters by their hints.
(defn mean-square [^long n]
  (loop [i 0 sum 0.0]
    (if (< i n)
      (recur (inc i) (+ sum (* i i)))
      (/ sum n))))

;; The last use of m moves it, so assoc may update it in place.
(defn count-visit [m k]
  (assoc m k (inc (get m k 0))))

;; The capture is borrowed, and the handler keeps x alive.
(defn or-else [f]
  (fn [x] (try (f x) (catch Exception _ x))))
