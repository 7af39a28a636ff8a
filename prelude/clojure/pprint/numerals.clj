;; Numbers as cl-format spells them: in words, in Roman numerals, and with a fixed or moving point.

(def ^:private small-numbers
  ["zero" "one" "two" "three" "four" "five" "six" "seven" "eight" "nine" "ten" "eleven" "twelve" "thirteen"
   "fourteen" "fifteen" "sixteen" "seventeen" "eighteen" "nineteen"])

(def ^:private tens [nil nil "twenty" "thirty" "forty" "fifty" "sixty" "seventy" "eighty" "ninety"])

(def ^:private scales
  [nil "thousand" "million" "billion" "trillion" "quadrillion" "quintillion" "sextillion" "septillion" "octillion"
   "nonillion" "decillion" "undecillion" "duodecillion" "tredecillion" "quattuordecillion" "quindecillion"
   "sexdecillion" "septendecillion" "octodecillion" "novemdecillion" "vigintillion"])

(defn- grouped
  "The string digits with separator between groups of size, counted from the right."
  [digits size separator]
  (string/reverse (string/join separator (map string/join (partition-all size (reverse digits))))))

(defn- under-a-thousand
  [n]
  (let [after (fn [separator remainder] (when (pos? remainder) (str separator (under-a-thousand remainder))))]
    (cond
      (< n 20)  (small-numbers n)
      (< n 100) (str (tens (quot n 10)) (after "-" (rem n 10)))
      :else     (str (small-numbers (quot n 100)) " hundred" (after " " (rem n 100))))))

(defn- cardinal
  [n]
  (let [groups (map #(long (rem % 1000)) (take-while pos? (iterate #(quot % 1000) n)))]
    (cond
      (neg? n)                          (str "minus " (cardinal (-' n)))
      (zero? n)                         "zero"
      (> (count groups) (count scales)) (grouped (str n) 3 ",")
      :else (string/join ", " (reverse (for [[group scale] (map vector groups scales) :when (pos? group)]
                                         (str (under-a-thousand group) (some->> scale (str " ")))))))))

(defn- ordinal
  [n]
  (let [irregular {"one" "first" "two" "second" "three" "third" "five" "fifth" "eight" "eighth" "nine" "ninth"
                   "twelve" "twelfth"}]
    (string/replace (cardinal n) #"[a-z]+$" #(or (irregular %) (str (string/replace % #"y$" "ie") "th")))))

(defn- roman
  "n in Roman numerals; with old? set, without subtraction, as in IIII."
  [n old?]
  (if (< 0 n 4000)
    (let [numerals (cond->> [[1000 "M"] [900 "CM"] [500 "D"] [400 "CD"] [100 "C"] [90 "XC"] [50 "L"] [40 "XL"]
                             [10 "X"] [9 "IX"] [5 "V"] [4 "IV"] [1 "I"]]
                     old? (take-nth 2))]
      (second (reduce (fn [[n text] [value numeral]] [(rem n value) (apply str text (repeat (quot n value) numeral))])
                      [n ""]
                      numerals)))
    (str (when (neg? n) "-") (grouped (str (abs n)) 3 ","))))

;; The rest works on exact magnitudes, so that a double rounds as its shortest decimal form does.

(defn- power-of-ten [n] (if (neg? n) (/ (power-of-ten (- n))) (reduce *' 1 (repeat n 10))))

(defn- magnitude [x] (abs (rationalize (if (ratio? x) (double x) x))))

(defn- decimal-places
  "How many digits the magnitude m has after the point."
  [m]
  (count (take-while ratio? (iterate #(*' 10 %) m))))

(defn- exponent-of
  "The power of ten of the first digit of the magnitude m."
  [m]
  (if (zero? m)
    0
    (let [places (decimal-places m)]
      (- (count (str (bigint (*' m (power-of-ten places))))) places 1))))

(defn- pad-left [text width fill] (str (apply str (repeat (- (or width 0) (count text)) fill)) text))

(defn- rounded
  "The digits before and after the point of the magnitude m, rounded half up to places. Zero before
  the point is no digit."
  [m places]
  (let [scaled (bigint (+' (*' m (power-of-ten places)) 1/2))
        digits (pad-left (if (zero? scaled) "" (str scaled)) places \0)
        point  (- (count digits) places)]
    [(subs digits 0 point) (subs digits point)]))

(defn- sign-of [x plus?] (cond (neg? x) "-" plus? "+" :else ""))

(defn- in-field
  "A number from its parts, padded to width. The zero before a bare point goes in if there is room."
  [sign whole tail width overflow fill]
  (let [text (str sign whole tail)
        text (if (and (empty? whole) (or (nil? width) (< (count text) width))) (str sign "0" tail) text)]
    (if (and width overflow (> (count text) width))
      (pad-left "" width overflow)
      (pad-left text width (or fill \space)))))

(defn- fixed-point
  "x as ~F writes it."
  [x [width places scale overflow fill] plus?]
  (let [m                (*' (magnitude x) (power-of-ten (or scale 0)))
        sign             (sign-of x plus?)
        room             (when width (- width (count sign) (max 0 (inc (exponent-of m))) 1))
        [whole fraction] (rounded m (or places (min (max 1 (decimal-places m)) (max 0 (or room Long/MAX_VALUE)))))]
    (in-field sign whole (str "." fraction) width overflow fill)))

(defn- exponential
  "x as ~E writes it."
  [x [width places exponent-width scale overflow fill marker] plus?]
  (let [scale    (or scale 1)
        m        (magnitude x)
        sign     (sign-of x plus?)
        spell    (fn [exponent]
                   (let [mantissa (/ m (power-of-ten exponent))
                         suffix   (str (or marker \E) (sign-of exponent true) (pad-left (str (abs exponent)) exponent-width \0))
                         room     (if width (- width (count sign) (max 0 scale) 1 (count suffix)) Long/MAX_VALUE)
                         digits   (cond
                                    (nil? places) (max 1 (min (decimal-places mantissa) room))
                                    (pos? scale)  (max 0 (- (inc places) scale))
                                    :else         places)]
                     (conj (rounded mantissa digits) suffix)))
        exponent (if (zero? m) 0 (- (inc (exponent-of m)) scale))
        ;; Rounding may carry into one digit more, as 9.99 does into 10.0.
        [whole fraction suffix] (spell (if (> (count (first (spell exponent))) (max 0 scale)) (inc exponent) exponent))]
    (in-field sign whole (str "." fraction suffix) width overflow fill)))

(defn- general-float
  "x as ~G writes it: with a fixed point if it is of a middling size."
  [x [width places exponent-width _ overflow fill :as params] plus?]
  (let [m       (magnitude x)
        before  (if (zero? m) 0 (inc (exponent-of m)))
        padding (+ 2 (or exponent-width 2))
        places  (or places (max (inc (decimal-places (/ m (power-of-ten (exponent-of m))))) (min before 7)))]
    (if (<= 0 before places)
      (str (fixed-point x [(some-> width (- padding)) (- places before) 0 overflow fill] plus?) (spaces padding))
      (exponential x params plus?))))

(defn- money
  "x as ~$ writes it."
  [x [places whole-digits width fill] plus? sign-first?]
  (let [[whole fraction] (rounded (magnitude x) (or places 2))
        digits           (str (pad-left whole (or whole-digits 1) \0) "." fraction)
        sign             (sign-of x plus?)]
    (if sign-first?
      (str sign (pad-left digits (- (or width 0) (count sign)) (or fill \space)))
      (pad-left (str sign digits) width (or fill \space)))))
