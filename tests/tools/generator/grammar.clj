(ns generator.grammar
  "The expressions that programs are made of, as templates by the sort of their value.

  In a template:
    ?num, ?vec...     is an expression of that sort, and ?same one of the sort that was asked for
    ?small, ?key...   is one of the `tokens`
    num1, vec2...     is a fresh local of that sort; own1, own2... are ones that no hole can see
    (with [num1] x)   is x, whose holes may use those locals

  Every loop is bounded, and no function, transducer, array or exception is a value of sort :any, as it would
  print with its address.")

(def edge-longs
  [4611686018427387903 4611686018427387904 -4611686018427387904 -4611686018427387905
   9223372036854775807 9223372036854775806 -9223372036854775808 2305843009213693952
   2147483647 2147483648 -2147483648 4294967296 3037000500 9007199254740993])

(def edge-doubles
  [0.0 -0.0 ##NaN ##Inf ##-Inf 4.9E-324 1.7976931348623157E308 1.0E-300 1.0E300 1.0E-77 1.0E77
   4.611686018427388E18 9.223372036854776E18 -9.223372036854776E18 9.007199254740992E15])

(def small-longs [0 1 1 2 2 3 4 5 7 10 63 64 100 -1 -2 -7])

(def small-doubles [0.5 1.0 1.5 2.0 -2.25 0.1 3.0 100.75 -1.0])

(def tokens
  {'?small [0 1 2 3 4]
   '?index [0 0 0 1 1 2]
   '?key [:x :x :y :y :z]
   '?arithmetic '[+ + + - - * * +' -' *' min max unchecked-add unchecked-subtract unchecked-multiply]
   '?offset '[+ + - unchecked-add]
   '?bounding '[min max quot rem mod bit-and bit-xor bit-shift-left bit-shift-right unsigned-bit-shift-right]
   '?division '[quot rem mod /]
   '?bitwise '[bit-and bit-or bit-xor bit-shift-left bit-shift-right unsigned-bit-shift-right]
   '?unary '[inc inc dec dec - inc' dec' abs unchecked-inc unchecked-dec unchecked-negate
             long double double int unchecked-long unchecked-int num]
   '?narrowing '[int int short byte unchecked-int unchecked-short unchecked-byte]
   '?on-ints '[unchecked-add-int unchecked-subtract-int unchecked-multiply-int]
   '?letter [\a \a \b \x \: \é \newline]
   '?many [3 63 64 65 100]
   '?kind '[Long Number String Point clojure.lang.IPersistentVector java.util.List java.util.Map]
   '?order '[< < <= > >= == = not=]
   '?sign '[zero? pos? neg?]
   '?predicate '[nil? some? not number? int? double? record? boolean
                 vector? map? set? seq? list? coll? sequential? keyword? symbol? string? fn?]
   '?class '[ArithmeticException ArithmeticException ClassCastException NullPointerException
             IndexOutOfBoundsException IllegalArgumentException clojure.lang.ExceptionInfo
             RuntimeException Exception Exception]})

(def simplest
  "What the shrinker puts in place of an expression."
  '{:num 1, :bool true, :any nil, :vec [1 2], :seq (list 1), :map {:x 1, :y 2}, :rec (->Point 1 2), :fn identity
    :xform (map identity)})

(def control
  "Templates of every sort."
  '[(if ?bool ?same ?same)
    (if ?bool ?same ?same)
    (if ?any ?same ?same)
    (cond ?bool ?same ?bool ?same :else ?same)
    (if ((fn [any1] (with [any1] (or (and ?bool any1) (when ?bool ?any)))) ?any) ?same ?same)
    (if (let [own1 (fn [num1] (with [num1] (if ?bool ?num (and ?bool ?any))))] (own1 ?num)) ?same ?same)
    (if ?bool (throw (ex-info "thrown" {:x ?num})) ?same)
    (do (note ?any) ?same)
    (let [num1 ?num] (with [num1] ?same))
    (let [num1 ?num num2 (with [num1] ?num)] (with [num1 num2] ?same))
    (let [same1 ?same] (note (with [same1] ?any)) same1)
    (let [vec1 ?vec] (with [vec1] ?same))
    (let [rec1 ?rec] (with [rec1] ?same))
    (let [map1 ?map] (with [map1] ?same))
    (let [seq1 ?seq] (with [seq1] ?same))
    (let [fn1 ?fn] (with [fn1] ?same))
    (let [bool1 ?bool] (with [bool1] ?same))
    (if-let [any1 ?any] (with [any1] ?same) ?same)
    (let [[num1 num2] ?vec] (with [num1 num2] ?same))
    (let [[num1 & seq1 :as vec1] ?vec] (with [num1 seq1 vec1] ?same))
    (let [[[num1 num2] rec1] [?vec ?rec]] (with [num1 num2 rec1] ?same))
    (let [{num1 :x num2 :y :as rec1} ?rec] (with [num1 num2 rec1] ?same))
    (let [{num1 :x num2 :z :or {num2 ?small}} ?map] (with [num1 num2] ?same))
    (let [own1 (fn [num1] (with [num1] ?same))] (if ?bool (own1 ?num) (own1 ?num)))
    ((fn [num1 & seq1] (with [num1 seq1] ?same)) ?num ?num ?num)
    ((fn [& [num1 num2 & seq1]] (with [num1 num2 seq1] ?same)) ?num ?num)
    ((fn [num1 & {num2 :x :or {num2 ?small} :as map1}] (with [num1 num2 map1] ?same)) ?num ?key ?num ?key ?num)
    ((fn [& own1] (apply (fn [num1 & seq1] (with [num1 seq1] ?same)) own1)) ?num ?num)
    ((fn own1 ([] (own1 ?num)) ([num1] (with [num1] ?same))))
    (apply (fn [num1 num2 & _] (with [num1 num2] ?same)) ?vec)
    (letfn [(own1 [own3 same1] (if (pos? own3) (own2 (dec own3) (with [same1] ?same)) same1))
            (own2 [own3 same1] (own1 own3 (with [same1] ?same)))]
      (own1 ?small ?same))
    (loop [num1 0 same1 ?same]
      (if (< num1 ?small) (recur (inc num1) (with [num1 same1] ?same)) same1))
    (loop [own1 0 num1 ?num num2 ?num]
      (if (< own1 ?small) (recur (inc own1) num2 (with [num1 num2] ?num)) (with [num1 num2] ?same)))
    (loop [own1 0 rec1 ?rec rec2 ?rec]
      (if (< own1 ?small) (recur (inc own1) (with [rec1 rec2] ?rec) rec1) (with [rec1 rec2] ?same)))
    (loop [own1 0 [num1 num2] [?num ?num]]
      (if (< own1 ?small) (recur (inc own1) (with [num1 num2] [?num ?num])) (with [num1 num2] ?same)))
    (loop [own1 (seq (take 4 ?seq)) same1 ?same]
      (if own1 (let [num1 (first own1)] (recur (next own1) (with [num1 same1] ?same))) same1))
    (reduce (fn [same1 num1] (with [same1 num1] ?same)) ?same (take 4 ?seq))
    (reduce (fn [same1 num1] (with [same1 num1] (if ?bool (reduced ?same) ?same))) ?same [?num ?num ?num])
    (try ?same (catch ?class own1 (note (class-name own1)) ?same))
    (try ?same (catch ?class _ ?same) (catch Exception _ ?same))
    (try ?same (finally (note ?any)))
    (try ?same (catch ?class _ ?same) (finally (note ?num)))
    (case ?num 0 ?same (1 2) ?same 4611686018427387904 ?same ?same)
    (case (long ?num) (0 2 4) ?same (1 3 -1) ?same ?same)
    (case ?any :x ?same nil ?same ("a" [1 2] 1) ?same ?same)
    (let [own1 (volatile! ?same)]
      (dotimes [num1 ?small] (vswap! own1 (fn [same1] (with [num1 same1] ?same))))
      @own1)
    (let [own1 (volatile! ?num)]
      (try (vreset! own1 ?num) (vreset! own1 ?num) (catch Exception _ nil))
      (let [num1 @own1] (with [num1] ?same)))
    (let [own1 (atom ?same) same1 @own1]
      (swap! own1 (fn [same2] (with [same2] ?same)))
      (if ?bool same1 @own1))
    (let [own1 (delay ?same)] (if ?bool @own1 ?same))
    (binding [*level* ?num] ?same)
    (case (nth (str ?letter ?num) ?index) \a ?same (\1 \- \é) ?same ?same)
    (case ?any \a ?same \b ?same ?same)
    (let [{num1 :x {num2 :x} :y} (assoc ?map :y ?map)] (with [num1 num2] ?same))
    (let [map1 table vec1 (:z map1)]
      (when ?bool (renew-table))
      (with [map1 vec1] ?same))
    (reduce (fn [same1 num1] (if (== num1 ?many) (with [same1 num1] (reduced ?same)) same1)) ?same (range ?many))
    (run-with (reify Job (run-with [_ num1] (with [num1] ?same))) ?num)])

(def templates
  '{:num [(?arithmetic ?num ?num) (?arithmetic ?num ?num) (?arithmetic ?num ?num) (?arithmetic ?num ?num)
          (?arithmetic ?num ?num) (?arithmetic ?num ?small) (+ ?num ?num ?num)
          (?unary ?num) (?unary ?num) (?unary ?num)
          (?division ?num ?num)
          (?bitwise (long ?num) (long ?num))
          (Math/sqrt (double ?num))
          (?fn ?num) (?fn ?num)
          (:x ?rec) (:y ?rec) (?key ?rec ?num) (get ?map ?key ?num) (area ?rec) (.-x (->Point ?num ?num))
          (nth ?vec ?index) (nth ?vec ?small ?num) (?vec ?index) (peek ?vec) (count ?vec)
          (or (first ?seq) ?num) (count ?seq) (reduce + ?seq) (transduce (map ?fn) + ?vec)
          (compare ?num ?num)
          (long (nth (str ?num) ?small \?)) (long (.charAt (str ?key "é") ?small)) (.length (str ?num))
          (let [own1 (long-array 3)]
            (aset own1 ?index (long ?num))
            (dotimes [num1 ?small] (aset own1 num1 (long (let [num2 (aget own1 0)] (with [num1 num2] ?num)))))
            (aget own1 ?index))
          (let [own1 (double-array [?num ?num])]
            (aset own1 ?index (double ?num))
            (areduce own1 own2 own3 0.0 (+ own3 (aget own1 own2))))
          (let [own1 (int-array 3)] (aset own1 ?index (int ?num)) (+ (aget own1 ?index) (alength own1)))
          (let [own1 (long-array [1 2 3 4]) own2 (long-array ?small) own3 (dec ?index)]
            (loop [num1 ?index]
              (when (< num1 ?small)
                (aset own1 (?offset num1 own3) (long (let [num2 (aget own1 num1)] (with [num1 num2] ?num))))
                (when ?bool (aset own2 num1 (aget own1 (?offset ?index num1))))
                (recur (inc num1))))
            (hash [(vec own1) (vec own2)]))
          (let [own1 (double-array ?vec) own2 (long ?num)]
            (loop [own3 ?index own4 0.0]
              (if (>= own3 (alength own1)) own4 (recur (inc own3) (+ own4 (aget own1 (?offset own3 own2)))))))
          (let [num1 (long ?num) num2 (long ?num)]
            (if (?order num1 num2) (?arithmetic num1 ?small) (?arithmetic (?bounding num1 num2) num2)))
          (?arithmetic (?bounding (long ?num) ?small) (?bounding (long ?num) (long ?num)))
          (element (if ?bool (long-array [?small ?small]) (double-array ?vec)) ?index)
          (+ *level* ?num)
          (?narrowing ?num) (?on-ints (unchecked-int ?num) (?narrowing ?num)) (int (char ?num))
          (loop [own1 0 num1 (int ?num)] (if (< own1 ?small) (recur (inc own1) (int (with [num1] ?num))) num1))
          (let [own1 (short-array 3)] (aset own1 ?index (short ?num)) (+ (aget own1 ?index) (aget own1 0)))
          (.indexOf (str ?num ?letter) (int ?letter)) (Character/digit ?letter (int 16))
          (let [own1 (java.util.ArrayList. (vec ?vec))] (.add own1 ?num) (+ (.size own1) (.get own1 ?index)))
          (size-of (case ?small 0 (java.util.HashSet. (vec ?vec)) 1 (java.util.LinkedList.) 2 ?map ?vec))
          (let [own1 (java.io.PushbackReader. (java.io.StringReader. (str ?letter ?num))) num1 (.read own1)]
            (when (with [num1] ?bool) (.unread own1 num1))
            (+ num1 (.read own1) (.read own1)))
          (let [own1 (->Tally ?num 0)] (run-with own1 ?num) (run-with own1 ?num))
          (run-with (->Wrapper (if ?bool (->Wrapper ?small) (->Tally ?num 1))) ?num)
          (let [own1 (.iterator ?vec)] (.next own1) (if (.hasNext own1) (.next own1) 0))
          (run-with (if ?bool (->Tally ?num 1) (case ?small 0 nil 1 ?vec ?small)) ?num)
          (get (zipmap (range 12) (repeat ?num)) ?any 0) (directory ?any 0) (get directory (long ?num) 1)
          (:x table) (get table ?key ?num) (weigh ?any)
          (reduce (fn [num1 num2] (unchecked-add num2 (?fn num1))) (range ?small ?many))
          (transduce ?xform (completing digest) 0 (into [?num] (range ?many)))
          (reduce (fn [own1 num1] (note num1) (if (= num1 ?many) (reduced own1) (digest own1 num1))) 0 ?pipeline)
          (let [fn1 (memoize (fn [num1] (note num1) (with [num1] ?num)))]
            (transduce (map fn1) (completing digest) 0 (concat (range 12) ?vec (range 12))))]
    :pipeline [(map (fn [num1] (note num1) (with [num1] ?num)) ?pipeline) (map ?fn (range 150))
               (filter (fn [num1] (note num1) (or (even? (hash num1)) (with [num1] ?bool))) ?pipeline)
               (take (+ 70 ?small) ?pipeline) (take-while (fn [num1] (note num1) (not= num1 ?many)) ?pipeline)
               (concat (range 70) ?seq (apply list (range 40)))]
    :bool [(?order ?num ?num) (?order ?num ?num) (?order ?num ?num) (?order ?num ?num ?num) (?sign ?num)
           (even? (long ?num)) (?predicate ?any) (not ?bool) (and ?bool ?bool) (or ?bool ?bool)
           (= ?any ?any) (instance? Point ?rec) (contains? ?map ?key) (empty? ?seq)
           (instance? ?kind ?any) (satisfies? Job ?any) (= ?letter (nth (str ?letter ?num) ?index))
           (?order (?narrowing ?num) (?narrowing ?num))]
    :any [?num ?num ?num ?bool ?vec ?seq ?map ?rec ?key nil "a"
          [?any ?any] (when ?bool ?any) (and ?any ?any) (or ?any ?any) (?key ?any) (str ?num)
          (let [vec1 ?vec] (with [vec1] [(conj vec1 ?num) (assoc vec1 0 ?num) vec1]))
          (let [map1 ?map] (with [map1] [(assoc map1 ?key ?num) map1 (dissoc map1 ?key)]))
          (let [rec1 ?rec] (with [rec1] [rec1 (assoc rec1 ?key ?num) (dissoc rec1 ?key)]))
          (let [own1 [?num ?num] own2 (if ?bool own1 ?vec)] [own2 (identical? own1 own2)])
          (let [own1 (object-array 2)] (aset own1 ?index (identity ?any)) [(aget own1 ?index) (vec own1)])
          (let [own1 (atom (into [] (range 33))) own2 (when ?bool @own1)]
            (swap! own1 conj ?any)
            (try (swap! own1 assoc ?num ?any) (catch Exception _ nil))
            [own2 @own1])
          (let [own1 (atom {:x ?map :y (zipmap (range 12) (repeat ?vec)) :z ?rec}) own2 (when ?bool @own1)]
            (try (swap! own1 update-in [:y ?small ?index] (fn [num1] (note @own1) (with [num1] ?num)))
                 (swap! own1 assoc-in [?key ?key] ?any)
                 (swap! own1 update ?key conj ?any)
                 (catch Exception _ nil))
            [own2 @own1])
          (class-name (?narrowing ?num))
          (#{:x 1 nil \a} ?any) ({:x 1 "a" 2} ?any) (vec (wide-set ?any ?any)) (vec (wide-map ?num ?any))
          (let [map1 (zipmap (range ?small 8) (repeat ?any))] [(vec (merge ?map map1)) map1])
          (let [own1 (vec (range 40)) own2 (assoc own1 (+ 28 ?small) ?any)] [(assoc own2 0 ?any) own2 own1])
          (let [own1 (StringBuilder.)]
            (dotimes [num1 ?small] (.append own1 (char ?letter)) (.append own1 (str (with [num1] ?num))))
            (str (.append own1 (.length own1))))
          (meta (with-meta ?vec {:x ?num}))]
    :vec [[?num ?num] [?num ?num] [?num ?num ?num] (vector ?num ?num)
          (conj ?vec ?num) (assoc ?vec ?index ?num) (update ?vec ?index ?fn) (pop (conj ?vec ?num))
          (mapv ?fn ?vec) (into ?vec (take 3) ?seq) (subvec (conj ?vec ?num) 1)
          (into [?num] (range 33)) (into [?num] ?xform ?seq) (into [?num] (comp ?xform (take 3)) (range ?many))
          (persistent! (assoc! (conj! (transient (into [] ?vec)) ?num) ?index ?num))]
    :seq [(seq ?vec) (list ?num ?num) (range ?small) (cons ?num ?seq) (rest ?seq) (next ?seq) (seq ?seq) (next ?vec)
          (map ?fn ?seq) (map (fn [num1] (note num1) (with [num1] ?num)) ?vec)
          (filter (fn [num1] (note num1) (with [num1] ?bool)) ?seq)
          (rest (rest (cons ?num (cons ?num (lazy-seq ?seq)))))
          (lazy-seq (note ?small) ?seq) (concat ?seq ?seq) (take ?small (iterate ?fn ?num))
          (sequence ?xform ?seq) (seq (eduction ?xform ?vec))
          (for [num1 (take 3 ?seq) :when (with [num1] ?bool)] (with [num1] ?num))]
    :map [{:x ?num :y ?num} {:x ?num} (assoc ?map ?key ?num) (dissoc ?map ?key) (update ?map :x ?fn)
          (update (update {:x ?vec :y ?num} :x conj ?num) :x peek) (merge ?map ?map) (into {} ?rec)]
    :rec [(->Point ?num ?num) (->Point ?num ?num) (Point. ?num ?num) (->Flipped ?num ?num)
          (->Typed ?num ?num) (assoc ?rec ?key ?num) (update ?rec :x ?fn) (map->Point ?map)
          (scale ?rec ?num)]
    :fn [(fn [num1] (with [num1] ?num)) (fn [num1] (with [num1] ?num)) (fn [num1] (with [num1] ?num))
         (let [num1 ?num] (fn [num2] (?arithmetic num1 num2)))
         (comp ?fn ?fn) (partial ?arithmetic ?num) (constantly ?num) ?unary]
    :xform [(map ?fn) (map ?fn) (filter (fn [num1] (note num1) (with [num1] ?bool))) (comp ?xform ?xform)
            (take ?small) (drop ?small) (dedupe) (mapcat (fn [num1] (with [num1] [?num ?num])))
            (take-while (fn [num1] (with [num1] ?bool))) (comp (partition-all 2) (map peek))]})

(def support
  "The namespace that every program refers to."
  '[(ns support)
    (def ^:dynamic *level* 0)
    (defprotocol Shape (area [shape]) (scale [shape factor]))
    (defrecord Point [x y] Shape (area [_] (* x y)) (scale [_ k] (Point. (* x k) (* y k))))
    (defrecord Flipped [y x] Shape (area [_] (- x y)) (scale [this k] (assoc this :x k)))
    (defrecord Typed [^long x ^double y] Shape (area [_] (+ x y)) (scale [this _] this))
    (extend-protocol Shape clojure.lang.PersistentArrayMap (area [m] (count m)) (scale [m _] m))
    (defprotocol Job (run-with [job x]))
    (deftype Tally [^:volatile-mutable sum ^:volatile-mutable runs]
      Job (run-with [_ x] (set! runs (inc runs)) (set! sum (+ sum (* runs x)))))
    (deftype Wrapper [job] Job (run-with [_ x] (inc (run-with job x))))
    (extend-protocol Job nil (run-with [_ x] x) Number (run-with [n x] (- n x)) java.util.List (run-with [v _] (count v)))
    (defmulti weigh class)
    (defmethod weigh Number [n] n)
    (defmethod weigh java.util.Map [m] (count m))
    (defmethod weigh :default [_] 0)
    (defn wide-set [a b] #{a b :y 2 7 33})
    (defn wide-map [k v] {k 0 1 v 2 2 3 3 4 4 :a 5 :b 6 :c 7 :d 8})
    (defn size-of [coll] (.size coll))
    ;; Each root is a fresh copy, so threads may renew it in any order.
    (def table {:x 1 :z [2 3]})
    (def directory (into {} (map-indexed (fn [i k] [k i])) (concat (range 12) [:x "a" nil 1.5 [1 2] 4611686018427387904])))
    (defn renew-table [] (alter-var-root (var table) (fn [{:keys [x z]}] {:x x :z (mapv identity z)})) nil)
    (defn element [array i] (nth array i))
    (defn class-name [x] (.getName (class x)))
    (defn digest [sum x] (unchecked-add (unchecked-multiply (long sum) 31) (long (hash x))))
    (def effects (volatile! 0))
    (defn note [x] (let [h (hash x)] (vswap! effects digest h) nil))
    ;; Without the flush, a crash would be blamed on an earlier program.
    (defn end-program [] (println "-- end") (flush))
    (defn show [thunk]
      (vreset! effects 0)
      (println (try (pr-str (thunk)) (catch Exception e (class-name e))) @effects))
    (defn show-calls [f & argument-lists]
      (doseq [arguments argument-lists] (show (fn [] (apply f arguments)))))])
