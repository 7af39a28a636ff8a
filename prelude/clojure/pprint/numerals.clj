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
    (-> (cardinal n)
        (string/replace #"[a-z]+$" #(or (irregular %) (str (string/replace % #"y$" "ie") "th")))
        (string/replace #"\d\d$" #(str % (or (when (not= \1 (first %)) ({\1 "st" \2 "nd" \3 "rd"} (second %))) "th"))))))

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

(defn- magnitude
  "That of x. A ratio is rounded to a double, or else by *math-context* if it is out of that range."
  [x]
  (abs (rationalize (cond
                      (not (ratio? x))                        x
                      (< 0.0 (abs (double x)) Double/MAX_VALUE) (double x)
                      :else                                   (bigdec x)))))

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

(defn- zeros [n] (pad-left "" n \0))

(defn- vanishes?
  "Whether the magnitude m has no digit even just after places, to be rounded by."
  [m places]
  (< m (power-of-ten (- (inc places)))))

(defn- rounded
  "The digits before and after the point of the magnitude m, rounded half up to places. Zero before
  the point is no digit, unless there would be none at all."
  [m places]
  (let [scaled (bigint (+' (*' m (power-of-ten places)) 1/2))
        digits (pad-left (if (zero? scaled) "" (str scaled)) places \0)
        point  (- (count digits) places)]
    [(if (empty? digits) "0" (subs digits 0 point)) (subs digits point)]))

(defn- sign-of [x plus?] (cond (neg? x) "-" plus? "+" :else ""))

(defn- in-field
  "A number from its parts, padded to width. A zero goes before a bare point if (zero-fits? width length-without-it)."
  [sign whole tail width overflow fill zero-fits?]
  (let [text (str sign whole tail)
        text (if (and (empty? whole) (or (nil? width) (zero-fits? width (count text)))) (str sign "0" tail) text)]
    (if (and width overflow (> (count text) width))
      (pad-left "" width overflow)
      (pad-left text width (or fill \space)))))

(defn- carries?
  "Whether rounding the magnitude m to places reaches the next power of ten."
  [m places]
  (>= (+' m (/ (power-of-ten (- places)) 2)) (power-of-ten (inc (exponent-of m)))))

(defn- rounded-to-fit
  "Like rounded, to the wanted places or to as many as fit in room columns. A carry takes the place of a last digit."
  [m whole-size wanted room]
  (let [places           (min wanted (max (if (zero? whole-size) 1 0) (- room whole-size 1)))
        [whole fraction] (rounded m places)]
    (cond
      (zero? m)                                                 [whole fraction]
      (vanishes? m places)                                      ["0" ""]
      (and (> (count whole) whole-size) (< room (+ (count whole) 1 places))) [whole (subs fraction (min 1 places))]
      (and (empty? whole) (<= (power-of-ten (- places)) m) (carries? m places)) [whole (subs fraction 0 (dec places))]
      :else                                                     [whole fraction])))

(defn- fixed-point
  "x as ~F writes it. As on the JVM, a scale moves the point even of zero."
  [x [width places scale overflow fill] plus?]
  (let [scale            (or scale 0)
        m                (*' (magnitude x) (power-of-ten scale))
        sign             (sign-of x plus?)
        whole-size       (max 0 (inc (if (zero? m) scale (exponent-of m))))
        wanted           (max 1 (if (zero? m) (- scale) (decimal-places m)))
        [whole fraction] (if (or places (nil? width))
                           (rounded m (or places wanted))
                           (rounded-to-fit m whole-size wanted (- width (count sign))))]
    (in-field sign (if (and (zero? m) (or (pos? scale) (nil? places))) (zeros whole-size) whole) (str "." fraction) width overflow fill >)))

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
                                    (nil? places) (max 0 (min (max 1 (decimal-places mantissa)) room))
                                    (pos? scale)  (max 0 (- (inc places) scale))
                                    :else         places)]
                     (conj (cond
                             (zero? m)                                [(zeros scale) (zeros (max digits (if (pos? scale) 0 1)))]
                             (and (<= scale 0) (zero? digits))        ["" (zeros (max 1 (- scale)))]
                             (< 0 digits (- scale))                   ["" (zeros (- scale))]
                             :else                                    (rounded mantissa digits))
                           suffix)))
        exponent (- (inc (exponent-of m)) scale)
        ;; Rounding may carry into one digit more, as 9.99 does into 10.0.
        [whole fraction suffix] (spell (if (> (count (first (spell exponent))) (max 0 scale)) (inc exponent) exponent))]
    (if (and overflow exponent-width (> (count suffix) (+ 2 exponent-width)))
      (pad-left "" width overflow)
      (in-field sign whole (str "." fraction suffix) width overflow fill not=))))

(defn- general-float
  "x as ~G writes it: with a fixed point if it is of a middling size."
  [x [width places exponent-width _ overflow fill :as params] plus?]
  (let [m       (magnitude x)
        before  (if (= 0.0 x) 0 (inc (exponent-of m)))
        padding (+ 2 (or exponent-width 2))
        places  (or places (max (inc (decimal-places (/ m (power-of-ten (exponent-of m))))) (min before 7)))]
    (if (<= 0 before places)
      (str (fixed-point x [(some-> width (- padding)) (- places before) 0 overflow fill] plus?) (spaces padding))
      (exponential x params plus?))))

(defn- money
  "x as ~$ writes it."
  [x [places whole-digits width fill] plus? sign-first?]
  (let [places           (or places 2)
        [whole fraction] (rounded (magnitude x) places)
        digits           (str (pad-left (if (vanishes? (magnitude x) places) "0" whole) (or whole-digits 1) \0) "." fraction)
        sign             (sign-of x plus?)]
    (if sign-first?
      (str sign (pad-left digits (- (or width 0) (count sign)) (or fill \space)))
      (pad-left (str sign digits) width (or fill \space)))))
