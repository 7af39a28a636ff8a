;; Runs a parsed format. A cursor passes from directive to directive: the :args, the :position of
;; the next one, and :exit once ~^ has asked to stop.

(declare run-directives)

(defn- cursor-over [args] {:args (vec args) :position 0})

(defn- arguments-left [{:keys [args position]}] (subvec args position))

(defn- take-argument
  "The next argument, and the cursor after it."
  [{:keys [args position] :as cursor}]
  (when (>= position (count args))
    (throw (Exception. "Not enough arguments for format definition")))
  [(args position) (assoc cursor :position (inc position))])

(defn- move-to
  [cursor position]
  (assoc cursor :position (max 0 (min position (count (:args cursor))))))

(defn- fill-params
  "The directive with values for its V and # parameters, and the cursor after those that it took."
  [directive cursor]
  (reduce (fn [[directive cursor] param]
            (let [[value cursor] (case param
                                   :next-argument  (take-argument cursor)
                                   :arguments-left [(count (arguments-left cursor)) cursor]
                                   [param cursor])]
              [(update directive :params conj value) cursor]))
          [(assoc directive :params []) cursor]
          (:params directive)))

(defn- emit
  [text]
  (print text)
  (vreset! (:last *document*) (str text)))

(defn- written-column
  "The column as directives see it. As on the JVM, the blanks that end the last write do not count yet."
  []
  (let [text (deref (:last *document*))]
    (max 0 (- (current-column) (- (count text) (count (string/trimr text)))))))

(def ^:dynamic ^:private *captured?* "Whether the output is a piece whose place in its line is not yet known." false)

(defn- captured
  "The text that directives write, and the cursor after them."
  [directives cursor]
  (let [after (volatile! nil)
        text  (with-out-str (binding [*captured?* true] (write-new-document *out* 0 #(vreset! after (run-directives directives cursor)))))]
    [text (deref after)]))

;;; Directives that spell one argument

(defn- round-up [n step] (if (pos? n) (* step (quot (+ n step -1) step)) 0))

(defn- padded
  [text {[width step minimum fill] :params at? :at?}]
  (let [minimum (or minimum 0)
        size    (+ minimum (round-up (- (or width 0) (count text) minimum) (or step 1)))
        padding (pad-left "" size (or fill \space))]
    (if at? (str padding text) (str text padding))))

(defn- integer-text
  [x base [width fill separator group-size] {:keys [colon? at?]}]
  (pad-left (if (and (number? x) (not (ratio? x)) (== x x) (not (infinite? x)) (== x (bigint x)))
              (let [digits (in-base base (abs (bigint x)))]
                (str (sign-of x at?) (if colon? (grouped digits (or group-size 3) (or separator \,)) digits)))
              (print-str x))
            width
            (or fill \space)))

(defn- character-text
  [c {:keys [colon? at?]}]
  (cond
    colon? (or ({\backspace "Backspace" \tab "Tab" \newline "Newline" \return "Return" \space "Space"} c)
               (if (< (int c) 32) (str "Control-" (char (+ 64 (int c)))) (str c)))
    at?    (pr-str c)
    :else  (print-str c)))

(defn- argument-text
  "x as the directive spells it."
  [x {:keys [name params colon? at?] :as directive}]
  (case name
    \A (padded (or (rational-text x) (print-str x)) directive)
    \S (padded (or (rational-text x) (pr-str x)) directive)
    \D (integer-text x 10 params directive)
    \B (integer-text x 2 params directive)
    \O (integer-text x 8 params directive)
    \X (integer-text x 16 params directive)
    \R (cond
         (first params) (integer-text x (first params) (rest params) directive)
         at?            (roman x colon?)
         colon?         (ordinal x)
         :else          (cardinal x))
    \P (if (= 1 x) (if at? "y" "") (if at? "ies" "s"))
    \C (character-text x directive)
    \F (fixed-point x params at?)
    \E (exponential x params at?)
    \G (general-float x params at?)
    \$ (money x params at? colon?)))

;;; Directives that arrange others

(defn- run-tab
  [{[target step] :params at? :at?}]
  (let [column (written-column) target (or target 1) step (or step 1)]
    (emit (spaces (cond
                    at?               (+ target (if (pos? step) (mod (- (+ column target)) step) 0))
                    (< column target) (- target column)
                    (zero? step)      0
                    :else             (- step (rem (- column target) step)))))))

(defn- run-case-conversion
  [{:keys [clauses colon? at?]} cursor]
  (let [[text cursor] (captured (first clauses) cursor)
        lower         (string/lower-case text)]
    (emit (cond
            (and colon? at?) (string/upper-case text)
            colon?           (string/replace lower #"(?<!\w)\w" string/upper-case)
            at?              (string/replace-first lower #"\p{L}" string/upper-case)
            :else            lower))
    cursor))

(defn- run-choice
  [{:keys [clauses separators params colon? at?]} cursor]
  (let [[x after] (if (first params) [(first params) cursor] (take-argument cursor))]
    (cond
      colon? (run-directives (get clauses (if x 1 0)) after)
      at?    (if x (run-directives (first clauses) cursor) after)
      :else  (run-directives (get clauses x (when (:colon? (peek separators)) (peek clauses))) after))))

(defn- repeat-body
  "Runs body over the arguments at items, or with colon? over each of them as a list."
  [{[limit] :params :keys [colon? closer]} body items]
  (loop [items items rounds 0]
    (if (or (and limit (>= rounds limit))
            (and (empty? (arguments-left items)) (or (pos? rounds) (not (:colon? closer)))))
      items
      (let [after (if colon?
                    (let [[sublist after] (if (seq (arguments-left items)) (take-argument items) [nil items])
                          inner           (assoc (cursor-over sublist) :last? (empty? (arguments-left after)))]
                      (cond-> after (= :all (:exit (run-directives body inner))) (assoc :exit :all)))
                    (run-directives body items))]
        (cond
          (:exit after)
          (dissoc after :exit)

          (and (nil? limit) (= (:position after) (:position items)) (seq (arguments-left after)))
          (throw (RuntimeException. "%{ construct not consuming any arguments: Infinite loop!"))

          :else
          (recur after (inc rounds)))))))

(defn- run-iteration
  [{[clause] :clauses at? :at? :as directive} cursor]
  (let [[body cursor] (if (seq clause) [clause cursor] (update (take-argument cursor) 0 parse-format))]
    (if at?
      (repeat-body directive body cursor)
      (let [[items cursor] (take-argument cursor)]
        (repeat-body directive body (cursor-over items))
        cursor))))

(defn- justified
  "texts spread over a field, with gaps between them and at the ends that the directive asks for."
  [texts {[width step minimum fill] :params :keys [colon? at?]}]
  (let [before? (or colon? (and (not at?) (<= (count texts) 1)))
        pieces  (concat (when before? [""]) (or (seq texts) [""]) (when at? [""]))
        gaps    (dec (count pieces))
        used    (reduce + (map count texts))
        width   (or width 0)
        spare   (- (+ width (round-up (- (+ used (* gaps (or minimum 0))) width) (or step 1))) used)
        gap-at  (fn [i] (pad-left "" (+ (quot spare gaps) (if (< i (rem spare gaps)) 1 0)) (or fill \space)))]
    (apply str (first pieces) (interleave (map gap-at (range gaps)) (rest pieces)))))

(defn- run-justification
  [{:keys [clauses separators] :as directive} cursor]
  (let [wraps?          (:colon? (first separators))
        [prefix cursor] (if wraps? (captured (first clauses) cursor) [nil cursor])
        [{[slack line-width] :params} cursor] (fill-params (when wraps? (first separators)) cursor)
        [texts cursor]  (reduce (fn [[texts cursor] clause]
                                  (let [[text after] (captured clause cursor)]
                                    (if (:exit after) (reduced [texts (dissoc after :exit)]) [(conj texts text) after])))
                                [[] (dissoc cursor :exit)]
                                (if wraps? (rest clauses) clauses))
        field           (justified texts directive)]
    (when (and wraps? (> (+ (written-column) (count field) (or slack 0)) (or line-width *print-right-margin* 72)))
      (emit prefix))
    (emit field)
    cursor))

(defn- run-logical-block
  [{:keys [clauses separators colon? at?]} cursor]
  (let [[prefix body suffix] (if (next clauses) clauses (cons nil clauses))
        text                 (fn [clause default] (if clause (string/join clause) (when colon? default)))
        [items after]        (if at? [(arguments-left cursor) (move-to cursor Long/MAX_VALUE)] (take-argument cursor))]
    (write-block {(if (:at? (first separators)) :per-line-prefix :prefix) (text prefix "(") :suffix (text suffix ")")}
                 #(do (emit "") (run-directives body (cursor-over items))))
    (emit "")
    after))

(defn- run-exit
  [{[a b c] :params colon? :colon?} cursor]
  (if (cond c (<= a b c) b (= a b) a (= 0 a) colon? (:last? cursor) :else (empty? (arguments-left cursor)))
    (assoc cursor :exit (if colon? :all :round))
    cursor))

(defn- run-indirect
  [{:keys [at?]} cursor]
  (let [[format-in cursor] (take-argument cursor)
        directives         (parse-format format-in)]
    (if at?
      (dissoc (run-directives directives cursor) :exit)
      (let [[args cursor] (take-argument cursor)]
        (run-directives directives (cursor-over args))
        cursor))))

(defn- run-write
  [{:keys [colon? at?]} cursor]
  (let [[x cursor] (take-argument cursor)
        full?      (binding [*print-pretty* (or colon? *print-pretty*)
                             *print-length* (when-not at? *print-length*)
                             *print-level*  (when-not at? *print-level*)]
                     (write-out x))]
    (emit "")
    (cond-> cursor full? (assoc :exit :round))))

(defn- run-directive
  "Carries out a directive, and returns the cursor after it."
  [{[n] :params :keys [name colon? at? closer] :as directive} {:keys [position] :as cursor}]
  (let [repeated (fn [c times] (emit (pad-left "" times c)) cursor)]
    (case name
      \% (repeated \newline (or n 1))
      \| (repeated \formfeed (or n 1))
      \~ (repeated \~ (or n 1))
      \& (repeated \newline (- (or n 1) (if (and (not *captured?*) (zero? (written-column))) 1 0)))
      \T (do (run-tab directive) cursor)
      \_ (do (pprint-newline (if colon? (if at? :mandatory :fill) (if at? :miser :linear))) cursor)
      \I (do (pprint-indent (if colon? :current :block) (or n 0)) cursor)
      \* (move-to cursor (cond at? (or n 0) colon? (- position (or n 1)) :else (+ position (or n 1))))
      \? (run-indirect directive cursor)
      \( (run-case-conversion directive cursor)
      \[ (run-choice directive cursor)
      \{ (run-iteration directive cursor)
      \< (if (:colon? closer) (run-logical-block directive cursor) (run-justification directive cursor))
      \^ (run-exit directive cursor)
      \W (run-write directive cursor)
      (let [[x cursor] (take-argument (if (and (= \P name) colon?) (move-to cursor (dec position)) cursor))]
        (emit (argument-text x directive))
        (when (= \C name) (emit ""))
        cursor))))

(defn- run-directives
  [directives cursor]
  (reduce (fn [cursor directive]
            (let [cursor (if (string? directive)
                           (do (emit directive) cursor)
                           (apply run-directive (fill-params directive cursor)))]
              (if (:exit cursor) (reduced cursor) cursor)))
          cursor
          directives))

(defn cl-format
  "Formats args as Common Lisp's format does with the control string format-in. writer is a writer,
  true for *out*, or nil to return a string."
  [writer format-in & args]
  (let [directives (parse-format format-in)]
    (binding [*out* (case writer true *out* (nil false) (rt/string-writer) writer)]
      (write-document #(do (emit "") (run-directives directives (cursor-over args))))
      (when-not writer (str *out*)))))

(defmacro formatter
  "Yields a function of a writer and arguments that does what cl-format does with format-in, which is
  parsed once."
  [format-in]
  `(let [directives# (#'parse-format ~format-in)]
     (fn [writer# & args#] (apply cl-format writer# directives# args#))))

(defmacro formatter-out
  "Like formatter, but the function takes no writer and writes to *out*, as a dispatch function should."
  [format-in]
  `(partial (formatter ~format-in) true))
