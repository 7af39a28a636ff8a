;; A recursive-descent JSON parser that returns [value position] pairs, and the writer that feeds it.

(require '[clojure.string :as str])

(defn next-seed [seed]
  (rem (* seed 48271) 2147483647))

(defn random-value [seed depth]
  (let [seeds (take (inc (mod (quot seed 11) 6)) (rest (iterate next-seed (inc seed))))]
    (case (if (zero? depth) (mod seed 4) (+ 2 (mod seed 4)))
      0 (mod seed 100000)
      1 (nth [true false nil] (mod (quot seed 4) 3))
      2 (str "item \"" (mod seed 977) "\"")
      3 (/ (mod seed 4000) 8.0)
      4 (mapv #(random-value % (dec depth)) seeds)
      5 (into {} (for [s seeds] [(keyword (str "k" (mod s 40))) (random-value s (dec depth))])))))

(defn write [value]
  (cond
    (map? value)    (str "{" (str/join ", " (for [[k v] value] (str (write (name k)) ": " (write v)))) "}")
    (vector? value) (str "[" (str/join ", " (map write value)) "]")
    (string? value) (str \" (str/replace value "\"" "\\\"") \")
    (nil? value)    "null"
    :else           (str value)))

(declare parse-value)

(defn skip-spaces [text at]
  (if (#{\space \newline \tab} (get text at)) (recur text (inc at)) at))

(defn parse-string [text at]
  (loop [at (inc at), chars []]
    (let [c (nth text at)]
      (case c
        \" [(apply str chars) (inc at)]
        \\ (recur (+ at 2) (conj chars (nth text (inc at))))
        (recur (inc at) (conj chars c))))))

(defn parse-number [^String text start]
  (let [end   (loop [at start]
                (let [c (.charAt text at)]
                  (if (or (Character/isDigit c) (= c \.) (= c \-)) (recur (inc at)) at)))
        token (subs text start end)]
    [(if (str/includes? token ".") (parse-double token) (parse-long token)) end]))

(defn parse-items [text at closer parse-item items]
  (let [at (skip-spaces text at)]
    (condp = (nth text at)
      closer [items (inc at)]
      \,     (recur text (inc at) closer parse-item items)
      (let [[item at] (parse-item text at)]
        (recur text at closer parse-item (conj items item))))))

(defn parse-member [text at]
  (let [[k at] (parse-string text at)
        [v at] (parse-value text (inc (skip-spaces text at)))]
    [[(keyword k) v] at]))

(defn parse-value [text at]
  (let [at (skip-spaces text at)]
    (case (nth text at)
      \{ (parse-items text (inc at) \} parse-member {})
      \[ (parse-items text (inc at) \] parse-value [])
      \" (parse-string text at)
      \t [true (+ at 4)]
      \f [false (+ at 5)]
      \n [nil (+ at 4)]
      (parse-number text at))))

(defn run []
  (reduce (fn [[size intact] seed]
            (let [value (mapv #(random-value (+ seed %) 4) (range 8))
                  text  (write value)]
              [(+ size (count text)) (cond-> intact (= value (first (parse-value text 0))) inc)]))
          [0 0]
          (take 1200 (iterate next-seed 77))))

(prn (run))
