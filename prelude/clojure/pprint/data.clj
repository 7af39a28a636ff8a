;; The entry points, and how data is laid out.

(def ^:dynamic *print-pretty* "When false, write prints as pr does." true)

(def ^:dynamic *print-suppress-namespaces* "When true, symbols print without their namespaces." nil)

(def ^:dynamic *print-radix* "When true, integers and ratios print with a mark of their base." nil)

(def ^:dynamic *print-base* "The base that integers and ratios print in." 10)

(defmulti simple-dispatch
  "The function that lays out data, by its type."
  {:arglists '([object])}
  type)

(def ^:dynamic *print-pprint-dispatch* "The function that pretty printing calls to write each value." simple-dispatch)

(defn set-pprint-dispatch
  "Makes function the root value of *print-pprint-dispatch*."
  [function]
  (alter-var-root #'*print-pprint-dispatch* (constantly function))
  nil)

(defmacro with-pprint-dispatch
  "Evaluates body with *print-pprint-dispatch* bound to function."
  [function & body]
  `(binding [*print-pprint-dispatch* ~function] ~@body))

(defn- in-base
  "The digits of the integer n in base, after a minus sign if it is negative."
  [base n]
  (cond
    (== base 10) (str n)
    (neg? n)     (str "-" (in-base base (-' n)))
    :else        (str (when (>= n base) (in-base base (quot n base)))
                      (nth "0123456789abcdefghijklmnopqrstuvwxyz" (rem n base)))))

(defn- rational-text
  "An integer or ratio as *print-base* and *print-radix* ask, or nil for anything else."
  [x]
  (let [base *print-base*
        mark (when *print-radix* (get {2 "#b" 8 "#o" 16 "#x"} base (str "#" base "r")))]
    (cond
      (ratio? x)         (str mark (in-base base (numerator x)) "/" (in-base base (denominator x)))
      (not (integer? x)) nil
      (== base 10)       (str x (when mark "."))
      :else              (str mark (in-base base x)))))

(defn- write-plainly
  [x]
  (if-let [text (when (or *print-radix* (not= 10 *print-base*)) (rational-text x))]
    (print text)
    (pr x)))

(defn write-out
  "Writes object to *out* as part of what is being pretty printed, or ... if its block has reached
  *print-length*. Returns true in the latter case."
  [object]
  (let [full? (boolean (and *items-written* *print-length* (>= *items-written* *print-length*)))]
    (cond
      (not *print-pretty*) (write-plainly object)
      full?                (print "...")
      :else                (do (when *items-written* (set! *items-written* (inc *items-written*)))
                               (*print-pprint-dispatch* object)))
    full?))

(defn pprint
  "Prints object to writer, by default *out*, in lines that fit *print-right-margin*, and ends the line."
  ([object] (pprint object *out*))
  ([object writer]
   (binding [*out* writer *print-pretty* true]
     (write-document (fn [] (write-out object) (fresh-line)))
     (rt/end-line writer))))

(defmacro pp
  "Pretty prints the REPL's last value."
  []
  `(pprint *1))

(defn write
  "Prints object with the options in force, without ending the line. :stream is a writer, true for
  *out*, or nil to return a string. :base, :dispatch, :length, :level, :miser-width, :pretty, :radix,
  :readably, :right-margin and :suppress-namespaces each bind the var of that name."
  [object & {:keys [stream] :or {stream true} :as options}]
  (let [settings {:base #'*print-base* :dispatch #'*print-pprint-dispatch* :length #'*print-length*
                  :level #'*print-level* :miser-width #'*print-miser-width* :pretty #'*print-pretty*
                  :radix #'*print-radix* :readably #'*print-readably* :right-margin #'*print-right-margin*
                  :suppress-namespaces #'*print-suppress-namespaces*}
        writer   (case stream true *out* nil (rt/string-writer) stream)]
    (with-bindings (into {#'*out* writer} (for [[k v] options :when (settings k)] [(settings k) v]))
      (write-document #(write-out object)))
    (when (nil? stream) (str writer))))

(defn- gap
  "Writes a space at which the line may break."
  ([] (gap :linear))
  ([kind] (print " ") (pprint-newline kind)))

(defn- write-items
  "Writes each of items with write-item, and calls separate between them."
  [items write-item separate]
  (loop [items (seq items) written 0]
    (when items
      (when (pos? written) (separate))
      (if (and *print-length* (>= written *print-length*))
        (print "...")
        (do (write-item (first items))
            (recur (next items) (inc written)))))))

(defn- comma
  ([] (comma :linear))
  ([kind] (print ",") (gap kind)))

(defn- write-metadata
  [x]
  (when-let [metadata (and *print-meta* (not-empty (meta x)))]
    (print "^")
    (write-out (if (= [:tag] (keys metadata)) (:tag metadata) metadata))
    (gap)))

(defn- write-collection
  [prefix suffix items]
  (pprint-logical-block :prefix prefix :suffix suffix
    (write-items items write-out gap)))

(defn- write-reader-form
  "Writes form with its reader character and returns true, if it has one."
  [form]
  (when-let [mark (and (= 2 (bounded-count 3 form))
                       ('{quote "'" var "#'" clojure.core/deref "@" clojure.core/unquote "~"} (first form)))]
    (print mark)
    (write-out (second form))
    true))

(defn- shared-namespace
  "The namespace to write in front of the map m instead of on each key, or nil."
  [m]
  (let [spaces (map #(when (ident? %) (namespace %)) (keys m))]
    (when (and *print-namespace-maps* (seq spaces) (not (record? m)) (apply = spaces))
      (first spaces))))

(defn- write-map
  [m]
  (let [space (shared-namespace m)
        bare  (fn [k] (cond (nil? space) k (keyword? k) (keyword (name k)) :else (symbol (name k))))
        entry (fn [[k v]]
                (pprint-logical-block
                  (write-out (bare k))
                  (gap)
                  (set! *items-written* 0)
                  (write-out v)))]
    (pprint-logical-block :prefix (str (when space (str "#:" space)) "{") :suffix "}"
      (write-items m entry comma))))

(defn- write-reference
  [reference]
  (let [class-name (peek (string/split (rt/class-name (class reference)) #"\."))
        label      (condp re-find class-name #"^core\$future" "Future" #"^core\$promise" "Promise" class-name)
        prefix     (format "#<%s@%x%s: " label (System/identityHashCode reference)
                           (if (and (instance? clojure.lang.Agent reference) (agent-error reference)) " FAILED" ""))
        pending?   (and (instance? clojure.lang.IPending reference) (not (realized? reference)))]
    (pprint-logical-block :prefix prefix :suffix ">"
      (pprint-indent :block (- 2 (count prefix)))
      (pprint-newline :linear)
      (write-out (cond
                   (not pending?)      (deref reference)
                   (future? reference) :pending
                   :else               :not-delivered)))))

(defn- write-symbol
  [sym]
  (if *print-suppress-namespaces* (print (name sym)) (pr sym)))

(defn- write-other
  [x]
  (cond
    (:type (meta x))                         (pr x)
    (= \[ (first (rt/class-name (class x)))) (pprint-logical-block :prefix "[" :suffix "]" (write-items x write-out #(comma :fill)))
    :else                                    (write-plainly x)))

(defn- with-metadata
  [write-value]
  (fn [x] (write-metadata x) (write-value x)))

;; Libraries reach for these by name, to lay out their own collections.
(def ^:private pprint-simple-list (with-metadata #(write-collection "(" ")" %)))
(def ^:private pprint-list (with-metadata #(or (write-reader-form %) (write-collection "(" ")" %))))
(def ^:private pprint-vector (with-metadata #(write-collection "[" "]" %)))
(def ^:private pprint-set (with-metadata #(write-collection "#{" "}" %)))
(def ^:private pprint-map (with-metadata write-map))
(def ^:private use-method rt/add-method)

(doseq [[dispatch-value method]
        {clojure.lang.ISeq              pprint-list
         clojure.lang.IPersistentVector pprint-vector
         clojure.lang.IPersistentSet    pprint-set
         clojure.lang.IPersistentMap    pprint-map
         clojure.lang.PersistentQueue   (with-metadata #(write-collection "<-(" ")-<" %))
         clojure.lang.Var               pr
         clojure.lang.IDeref            write-reference
         clojure.lang.Symbol            write-symbol
         nil                            pr
         :default                       write-other}]
  (use-method simple-dispatch dispatch-value method))

(defn print-table
  "Prints the maps in rows as a table, with a column for each of ks, by default the keys of the first."
  ([rows] (print-table (keys (first rows)) rows))
  ([ks rows]
   (when (seq rows)
     (let [cells  (for [row rows] (map #(str (get row %)) ks))
           widths (apply map #(apply max (map count %&)) (map str ks) cells)
           line   (fn [texts] (str "| " (string/join " | " (map #(str (spaces (- %2 (count %1))) %1) texts widths)) " |"))]
       (println)
       (println (line (map str ks)))
       (println (str "|-" (string/join "-+-" (map #(apply str (repeat % \-)) widths)) "-|"))
       (run! (comp println line) cells)))))
