;; A compiler from expressions to stack code, and a machine whose whole state is one immutable map.

(defmulti emit (fn [form] (cond (seq? form) (first form) (symbol? form) :variable :else :constant)))

(defmethod emit :constant [n] [[:push n]])
(defmethod emit :variable [v] [[:load (keyword v)]])
(defmethod emit 'set [[_ v value]] (conj (emit value) [:store (keyword v)]))
(defmethod emit 'do [[_ & forms]] (vec (mapcat emit forms)))
(defmethod emit 'print [[_ value]] (conj (emit value) [:print]))
(defmethod emit :default [[op a b]] (vec (concat (emit a) (emit b) [[:apply (keyword op)]])))

(defmethod emit 'if [[_ test then else]]
  (let [then (emit then), else (emit else)]
    (vec (concat (emit test) [[:unless (inc (count then))]] then [[:jump (count else)]] else))))

(defmethod emit 'while [[_ test & body]]
  (let [test (emit test), body (mapcat emit body)]
    (vec (concat test [[:unless (inc (count body))]] body [[:jump (- (+ (count test) (count body) 2))]]))))

(def operations {:+ + :* * :quot quot :rem rem :< < := =})

(defn step [{:keys [stack variables] :as machine} [op argument]]
  (let [machine (update machine :counter inc)]
    (case op
      :push   (update machine :stack conj argument)
      :load   (update machine :stack conj (get variables argument))
      :store  (-> machine (assoc-in [:variables argument] (peek stack)) (update :stack pop))
      :apply  (let [[b a & below] stack]
                (assoc machine :stack (conj (or below ()) ((operations argument) a b))))
      :jump   (update machine :counter + argument)
      :unless (cond-> (update machine :stack pop)
                (not (peek stack)) (update :counter + argument))
      :print  (-> machine (update :output conj (peek stack)) (update :stack pop)))))

(defn execute [code]
  (loop [machine {:counter 0 :stack () :variables {} :output []}]
    (if-let [instruction (get code (:counter machine))]
      (recur (step machine instruction))
      (:output machine))))

(def longest-collatz
  '(do (set start 1)
       (set best 0)
       (while (< start 1500)
         (set n start)
         (set steps 0)
         (while (< 1 n)
           (if (= (rem n 2) 0) (set n (quot n 2)) (set n (+ (* 3 n) 1)))
           (set steps (+ steps 1)))
         (if (< best steps) (do (set best steps) (print start)) (do))
         (set start (+ start 1)))))

(defn run []
  (execute (emit longest-collatz)))

(prn (run))
