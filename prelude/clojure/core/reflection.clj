;; Classes, objects and exceptions as data, and facts about the language itself.

(defn type
  "Returns the :type in the metadata of x, or else its class."
  [x]
  (or (get (meta x) :type) (class x)))

(defn supers
  "Returns the set of all the superclasses and interfaces of class, or nil if it has none."
  [class]
  (not-empty (set (rest (tree-seq any? bases class)))))

(defn rt/field?
  "Whether a member is a field."
  [{:keys [^String key]}]
  (or (.startsWith key "-") (.startsWith key ".-")))

(defn rt/method?
  "Whether a member is a method."
  [member]
  (not (or (rt/field? member) (= "new" (:key member)))))

(def rt/interface-signatures
  "An atom of, for the name of each interface that a program has defined, its methods as [name result parameters]."
  (atom {}))

(defn rt/members-of
  "A map for each member that the class owner declares, and that works for its descendant c. An abstract method of an
  abstract class counts, since a program may define it."
  [c owner]
  (for [[^String key flags result parameters exceptions]
        (concat (rt/declared-members owner)
                (for [[method result parameters] (@rt/interface-signatures (rt/class-name owner))]
                  [(str "." method) 0x401 (or result Object) parameters []]))
        :when (or (and (bit-test flags 10) (bit-test (rt/class-flags c) 10))
                  (not (rt/listed? owner))
                  (rt/available? c key (count parameters)))
        :let [member {:owner owner :key key :flags flags :result result :parameters parameters :exceptions exceptions}]]
    (assoc member :name (subs key (count (take-while #{\. \-} key))))))

(defn rt/own-members
  "The members that the class c declares and that work."
  [c]
  (rt/members-of c c))

(defn rt/kept-for-listed
  "A function of a class that gives what f does, and asks f only once about each class of the JDK."
  [f]
  (let [kept (atom {})]
    (fn [c]
      (cond
        (not (rt/listed? c)) (f c)
        (contains? @kept c)  (@kept c)
        :else                ((swap! kept assoc c (f c)) c)))))

(defn rt/find-public-members
  "The public members of the class c that work, with those that it inherits and does not override."
  [c]
  (let [inherits? (fn [{:keys [owner ^String key] :as member}]
                    (cond
                      (identical? c owner)  true
                      (rt/interface? c)     (and (rt/interface? owner) (or (rt/field? member) (.startsWith key ".")))
                      (= "new" key)         false
                      :else                 (or (rt/field? member) (.startsWith key ".") (not (rt/interface? owner)))))
        members   (filter #(and (bit-test (:flags %) 0) (inherits? %)) (mapcat #(rt/members-of c %) (rt/search-order c)))
        nearest   (group-by (juxt :key :parameters) members)]
    (filterv #(identical? % (first (nearest [(:key %) (:parameters %)]))) members)))

(def rt/public-members
  "What rt/find-public-members gives for a class."
  (rt/kept-for-listed rt/find-public-members))

(defn rt/property-key
  "The keyword of the property that a member reads, if it is a getter."
  [{:keys [^String key result parameters]}]
  (when-let [prefix (and (empty? parameters)
                         (if (identical? Boolean/TYPE result) (re-find #"^\.(?:is|get)(?=.)" key) (re-find #"^\.get(?=.)" key)))]
    (let [property (subs key (count prefix))]
      (when-not (identical? Void/TYPE result)
        (keyword (if (re-find #"^\p{Lu}\p{Lu}" property)
                   property
                   (str (Character/toLowerCase (first property)) (subs property 1))))))))

(defn rt/describe-throwable
  "One entry of the :via of Throwable->map."
  [throwable]
  (into {:type (symbol (rt/class-name (class throwable)))}
        (filter second)
        [[:message (ex-message throwable)]
         [:data (ex-data throwable)]
         [:at (first (rt/trace throwable))]]))

(defn Throwable->map
  "Returns the exception o as data: :via describes it and each of its causes, and :trace, :cause
  and :data are the stack trace, message and ex-data of the innermost."
  [o]
  (let [chain (take-while some? (iterate ex-cause (rt/expect Throwable o)))
        root  (last chain)]
    (into {:via (mapv rt/describe-throwable chain) :trace (rt/trace root)}
          (filter second)
          [[:cause (ex-message root)]
           [:data (ex-data root)]
           [:phase (:clojure.error/phase (ex-data o))]])))

(defn StackTraceElement->vec
  "Returns [class method file line] for the stack trace element o."
  [o]
  [(symbol (.getClassName o)) (symbol (.getMethodName o)) (.getFileName o) (.getLineNumber o)])

(defn macroexpand
  "Applies macroexpand-1 to form until it is no longer a macro call. Its subforms stay as they are."
  [form]
  (let [expansion (macroexpand-1 form)]
    (if (identical? expansion form) form (recur expansion))))

(def ^{:doc "Has no value. The reader turns ~x outside a syntax-quote into (unquote x)."}
  unquote)

(def ^{:doc "Has no value. The reader turns ~@x outside a syntax-quote into (unquote-splicing x)."}
  unquote-splicing)

(def ^{:dynamic true
       :doc "The version of Clojure that is implemented, as :major, :minor, :incremental and :qualifier."}
  *clojure-version*
  {:major 1 :minor 12 :incremental 5 :qualifier nil})

(defn clojure-version
  "Returns *clojure-version* as a string."
  []
  (let [{:keys [major minor incremental qualifier]} *clojure-version*]
    (str major "." minor (some->> incremental (str ".")) (some->> qualifier (str "-")))))

(def ^{:dynamic true :doc "True while a REPL is running."}
  *repl*
  false)
