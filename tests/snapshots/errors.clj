(defn add [x y]
  (+ x yy-coordinate y))
(defn area [width height]
  (* width heigth))
(string/join [1 2])
(clojure.string/joim [1 2])
(defn broken (x) x)
(let [a] a)
(if)
(defmacro halve [n] (/ n 0))
(defn half [] (halve 4))
(defn add [x y] (+ x y))
(add 1)
(defn parse [row]
  (try (add row 1)
       (catch Exception e (throw (ex-info "Bad row" {:row row :rest (range)} e)))))
(mapv parse [1 nil])
(defn down [n] (inc (down n)))
(down 0)
(def total (reduce + [1 "2"]))
(println [1 2)
) :next-form-runs
(println "é" #{1 1})
(defn open [x]
  (let [y {:a (inc x)
