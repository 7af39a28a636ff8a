;; Line breaking. While a document is open, what is written to *out* is collected as tokens: strings,
;; and maps for the start and end of a block, a possible break and a change of indentation. Deciding a
;; break looks no further ahead than a line, so all but the last tokens can be written as they come.

(def ^:dynamic *print-right-margin* "The column that lines should stay short of, or nil for no limit." 72)

(def ^:dynamic *print-miser-width*
  "A block that starts within this many columns of the margin takes its :miser breaks. nil means never."
  40)

(def ^:dynamic ^:private *document*
  "The open document's :writer, :tokens, :column and :page, where it goes :out, and what a format directive wrote :last."
  nil)

(defn- spaces [n] (apply str (repeat n \space)))

(defn- column-after
  "The column after writing text at column."
  [column text]
  (if-let [newline-at (string/last-index-of text "\n")]
    (- (count text) newline-at 1)
    (+ column (count text))))

(defn- fits?
  "Whether the tokens from start fit in room columns, up to the end of their section. That is the
  next break of an enclosing block when reach is :block, or also of this block when it is :item."
  [tokens start room reach]
  (loop [i start room room depth 0 lowest 0]
    (let [token (nth tokens i nil)]
      (cond
        (<= room 0)     false
        (nil? token)    true
        (string? token) (or (string/includes? token "\n") (recur (inc i) (- room (count token)) depth lowest))
        :else           (case (:op token)
                          :open   (recur (inc i) (- room (count (:prefix token))) (inc depth) lowest)
                          :close  (recur (inc i) (- room (count (:suffix token))) (dec depth) (min lowest (dec depth)))
                          :indent (recur (inc i) room depth lowest)
                          :break  (or (and (== depth lowest) (case reach :item true :block (neg? depth) :all false))
                                      (recur (inc i) room depth lowest)))))))

(defn- break?
  "Whether to start a new line at the break before the token at start."
  [{:keys [column line blocks]} kind tokens start]
  (let [{:keys [start-column first-line item-line]} (peek blocks)
        margin     *print-right-margin*
        overflows? #(and margin (not (fits? tokens start (- margin column) %)))
        broken?    (> line first-line)
        cramped?   (and margin *print-miser-width* (>= start-column (- margin *print-miser-width*)))]
    (case kind
      :mandatory true
      :linear    (or broken? (overflows? :block))
      :miser     (if (overflows? :all) (and cramped? (or broken? (overflows? :block))) broken?)
      :fill      (and (overflows? :all)
                      (or (> line item-line) (overflows? :item) (and cramped? (or broken? (overflows? :block))))))))

(defn- put
  "Adds text to the page. Blanks at its end are held back, since a break would drop them."
  [{:keys [column blanks] :as page} text]
  (let [kept    (string/trimr text)
        kept    (if (string/includes? (subs text (count kept)) "\n") text kept)
        written (str blanks kept)]
    (-> page
        (update :parts conj written)
        (assoc :column (column-after column written) :blanks (subs text (count kept))))))

(defn- put-all
  "Adds text to the page, and holds nothing back."
  [page text]
  (put (put page text) ""))

(defn- change-block
  [page & kvs]
  (update page :blocks #(conj (pop %) (apply assoc (peek %) kvs))))

(defn- start-line
  [{:keys [line blocks] :as page}]
  (let [{:keys [indent line-prefix]} (peek blocks)]
    (-> (assoc page :blanks "" :line (inc line))
        (put-all (str "\n" line-prefix (spaces (- indent (count line-prefix)))))
        (change-block :item-line (inc line)))))

(defn- open-block
  [{:keys [line] :as page} {:keys [prefix line-prefix]}]
  (let [{:keys [column] :as page} (put-all page (str prefix))]
    (update page :blocks conj
            {:start-column column :indent column :first-line line :item-line line :line-prefix line-prefix})))

(defn- place
  "Adds the token at index i of tokens to the page."
  [tokens page i token]
  (if (string? token)
    (put page (string/replace token "\n" (str "\n" (:line-prefix (peek (:blocks page))))))
    (case (:op token)
      :open   (open-block page token)
      :close  (update (put-all page (str (:suffix token))) :blocks pop)
      :indent (let [{:keys [column blocks] :as page} (put page "")
                    base (if (= :block (:from token)) (:start-column (peek blocks)) column)]
                (change-block page :indent (+ base (:by token))))
      :break  (if (break? page (:kind token) tokens (inc i)) (start-line page) (put page "")))))

(defn- token-width
  [token]
  (count (if (string? token) token (or (:prefix token) (:suffix token)))))

(defn- decidable
  "How many of tokens have a whole line's text after them."
  [tokens]
  (loop [n (count tokens) room (or *print-right-margin* 0)]
    (if (and (pos? n) (pos? room))
      (recur (dec n) (- room (token-width (nth tokens (dec n)))))
      n)))

(defn- write-decided
  "Writes out those of the open document's tokens whose places are certain, which is all at its end."
  [at-end?]
  (let [{:keys [page out margin miser-width]} *document*]
    (binding [*print-right-margin* margin *print-miser-width* miser-width]
      (let [tokens (into (:undecided @page) (rt/buffer-take! (:tokens *document*)))
            n      (if at-end? (count tokens) (decidable tokens))
            placed (cond-> (reduce #(place tokens %1 %2 (nth tokens %2)) @page (range n)) at-end? (put ""))]
        (vreset! page (assoc placed :parts [] :undecided (into [] (subvec tokens n))))
        (rt/write out (string/join (:parts placed)))))))

(defn- in-document? [] (identical? *out* (:writer *document*)))

(defn- collect-text
  "Turns what has been written to the open document into a token."
  []
  (when-let [text (not-empty (rt/take-written (:writer *document*)))]
    (rt/buffer-add! (:tokens *document*) text)
    (vswap! (:column *document*) column-after text)))

(defn- add-token
  [token]
  (when (in-document?)
    (collect-text)
    (rt/buffer-add! (:tokens *document*) token)
    (vswap! (:column *document*) + (token-width token))
    (when (zero? (rem (vswap! (:marks *document*) inc) 256))
      (write-decided false)))
  nil)

(defn- current-column
  "The column that *out* is at, not counting breaks that are yet to be decided, or nil if it is unknown."
  []
  (cond
    (in-document?)                        (do (collect-text) (deref (:column *document*)))
    (instance? clojure.lang.IDeref *out*) (deref *out*)))

(defn- write-new-document
  "Lays out what (fill) writes, and writes that to out, which is at column."
  [out column fill]
  (let [page     {:parts [] :undecided [] :blanks "" :column column :line 0
                  :blocks [{:start-column 0 :indent 0 :first-line 0 :item-line 0}]}
        document {:writer (rt/string-writer) :tokens (rt/buffer) :marks (volatile! 0) :column (volatile! column)
                  :last (volatile! "") :page (volatile! page) :out out
                  :margin *print-right-margin* :miser-width *print-miser-width*}]
    (binding [*document* document *out* (:writer document)]
      (fill)
      (collect-text)
      (write-decided true))))

(defn- write-document
  "Calls fill within the document that is open on *out*, or else within a new one."
  [fill]
  (if (in-document?)
    (fill)
    (write-new-document *out* (or (current-column) 0) fill))
  nil)

(defn get-pretty-writer
  "Returns a writer to writer that keeps track of its column, for fresh-line and cl-format to use."
  [writer]
  (if (or (identical? writer (:writer *document*)) (instance? clojure.lang.IDeref writer))
    writer
    (let [column (volatile! 0)]
      (proxy [java.io.Writer clojure.lang.IDeref] []
        (deref [] (deref column))
        (flush [] (binding [*out* writer] (flush)))
        (close [] (.close writer))
        (write [x]
          (let [text (if (integer? x) (str (char x)) (apply str x))]
            (vswap! column column-after text)
            (rt/write writer text)))))))

(defn fresh-line
  "Starts a new line on *out*, unless it is known to be at the start of one."
  []
  (when-not (= 0 (current-column))
    (newline)))

(defn- check-choice
  [choice choices]
  (when-not (choices choice)
    (throw (IllegalArgumentException. (str "Bad argument: " choice ". It must be one of " choices)))))

(defn pprint-newline
  "Marks a place in the current block where the line may break. A :linear break is taken if the block
  does not fit, a :fill break if the next item does not, a :miser break like a linear one near the
  margin, and a :mandatory break always."
  [kind]
  (check-choice kind #{:linear :miser :fill :mandatory})
  (add-token {:op :break :kind kind}))

(defn pprint-indent
  "Indents the later lines of the current block by n columns from the start of the :block, or from
  the :current column."
  [relative-to n]
  (check-choice relative-to #{:block :current})
  (add-token {:op :indent :from relative-to :by n}))

(defn pprint-tab
  "Throws an UnsupportedOperationException, as it does on the JVM."
  [kind colnum colinc]
  (check-choice kind #{:line :section :line-relative :section-relative})
  (throw (UnsupportedOperationException. "pprint-tab is not yet implemented")))

(def ^:dynamic ^:private *depth* "How many blocks are open." 0)

(def ^:dynamic ^:private *items-written* "How many items the innermost block has written." nil)

(defn- level-exceeded
  "Whether a new block would be deeper than *print-level*."
  []
  (and *print-level* (>= *depth* *print-level*)))

(defn- write-block
  "Calls fill within a new block, or writes # if that would be too deep."
  [{:keys [prefix per-line-prefix suffix]} fill]
  (if (level-exceeded)
    (print "#")
    (write-document
     #(binding [*depth* (inc *depth*) *items-written* 0]
        (add-token {:op :open :prefix prefix :line-prefix per-line-prefix})
        (fill)
        (add-token {:op :close :suffix suffix})))))

(defmacro pprint-logical-block
  "Evaluates body as one block, whose breaks are decided together and whose lines are indented to its
  start. body may begin with the options :prefix, :per-line-prefix and :suffix, each a string."
  {:arglists '([options* body])}
  [& args]
  (let [[options body] (rt/split-options args)]
    `(#'write-block ~options (fn [] ~@body))))

(defmacro print-length-loop
  "Like loop, but writes ... and stops once it has gone round *print-length* times."
  [bindings & body]
  (let [rounds (gensym "rounds")]
    `(let [~rounds (volatile! 0)]
       (loop ~bindings
         (if (and *print-length* (> (vswap! ~rounds inc) *print-length*))
           (print "...")
           (do ~@body))))))
