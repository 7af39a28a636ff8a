;; print-method and print-dup. The printer is Rust, and asks rt/custom-printer about each value only
;; once print-method has been changed, or while *print-dup* is set.

(def ^{:doc "A map from characters to their escapes in a string literal."}
  char-escape-string
  {\newline "\\n" \tab "\\t" \return "\\r" \" "\\\"" \\ "\\\\" \formfeed "\\f" \backspace "\\b"})

(def ^{:doc "A map from characters to their names in a character literal."}
  char-name-string
  {\newline "newline" \tab "tab" \space "space" \backspace "backspace" \formfeed "formfeed" \return "return"})

(defn print-simple
  "Writes (str o) to the writer w."
  [o w]
  (rt/write w (str o)))

(defn print-ctor
  "Writes to w a form that the reader evaluates as a call to the constructor of the class of o.
  (print-args o w) writes the arguments."
  [o print-args w]
  (rt/write w (str "#=(" (rt/class-name (class o)) ". "))
  (print-args o w)
  (rt/write w ")"))

(defn rt/printing-multimethod
  "A multimethod with the given methods. Where a class has several of the interfaces in ranked, the
  earliest wins."
  [name dispatch methods ranked]
  (let [preferences (zipmap ranked (map set (iterate rest (rest ranked))))]
    (rt/change-tables (rt/new-multimethod name dispatch nil) assoc :methods methods :preferences preferences)))

(defn rt/print-dispatch
  "The dispatch value of print-method."
  [x _]
  (let [tag (get (meta x) :type)]
    (if (keyword? tag) tag (class x))))

(declare print-method)

(defn rt/print-untagged
  "Prints a value whose :type has no method."
  [x w]
  (print-method (vary-meta x dissoc :type) w))

(def ^{:arglists '([x writer])
       :doc "The multimethod that pr and print use to write x, by its :type metadata or else its class."}
  print-method
  (let [ranked  [clojure.lang.IRecord clojure.lang.ISeq clojure.lang.IPersistentMap clojure.lang.IPersistentVector
                 clojure.lang.IPersistentSet java.util.Map java.util.RandomAccess java.util.List java.util.Set]
        native  (into ranked [nil Object Boolean Character Class Double Float Number String Throwable BigDecimal
                              clojure.lang.BigInt clojure.lang.Keyword clojure.lang.Symbol clojure.lang.Var
                              clojure.lang.IDeref clojure.lang.TaggedLiteral clojure.lang.ReaderConditional
                              clojure.core.Eduction java.util.Date java.util.UUID java.util.regex.Pattern
                              StackTraceElement])
        methods (assoc (zipmap native (repeat rt/print-natively)) :default rt/print-untagged)
        multifn (rt/printing-multimethod 'print-method rt/print-dispatch methods ranked)]
    (add-watch (rt/method-tables multifn) ::rt/printer (fn [_ _ _ _] (rt/consult-print-methods)))
    multifn))

(defn rt/print-by-factory
  "Prints a collection as a call of the create method of its class on the literal (plain x)."
  [plain]
  (fn [x w]
    (when (seq (meta x))
      (rt/write w (str "^" (pr-str (meta x)) " ")))
    (rt/write w (str "#=(" (rt/class-name (class x)) "/create "))
    (rt/print-natively (with-meta (plain x) nil) w)
    (rt/write w ")")))

(def ^{:dynamic true :doc "When true, *print-dup* prints a record with its keys."}
  *verbose-defrecords*
  false)

(defn rt/duplicate-record
  "Prints a record as #name[value, ...], unless *verbose-defrecords* is set."
  [record w]
  (if *verbose-defrecords*
    (rt/print-natively record w)
    (rt/write w (str "#" (rt/class-name (class record)) "[" (apply str (interpose ", " (map pr-str (vals record)))) "]"))))

(declare print-dup)

(def ^{:arglists '([x writer])
       :doc "The multimethod that writes x, by its class, so that it reads back as the same type. pr uses
  it while *print-dup* is true."}
  print-dup
  (let [ranked [clojure.lang.IRecord clojure.lang.ISeq clojure.lang.IPersistentMap clojure.lang.IPersistentCollection
                java.util.Map java.util.Collection]
        native [nil Boolean Character Double Long String BigDecimal clojure.lang.BigInt clojure.lang.Ratio
                clojure.lang.Keyword clojure.lang.Symbol clojure.lang.ISeq clojure.lang.PersistentVector
                clojure.lang.PersistentHashMap clojure.lang.PersistentHashSet
                java.util.Date java.util.UUID java.util.regex.Pattern]]
    (rt/printing-multimethod
     'print-dup
     (fn [x _] (class x))
     (into {clojure.lang.IRecord               rt/duplicate-record
            clojure.lang.IPersistentMap        (rt/print-by-factory identity)
            clojure.lang.IPersistentCollection (rt/print-by-factory #(into [] %))
            java.util.Collection               (fn [c w] (print-ctor c #(print-dup (into [] %1) %2) w))
            java.util.Map                      (fn [m w] (print-ctor m #(print-dup (into {} %1) %2) w))
            clojure.lang.Var                   (fn [v w] (rt/write w (str "#=(var " (symbol v) ")")))
            clojure.lang.Namespace             (fn [n w] (rt/write w (str "#=(find-ns " n ")")))
            clojure.lang.Fn                    (fn [f w] (print-ctor f (fn [_ _]) w))
            Class                              (fn [c w] (rt/write w (str "#=" (rt/class-name c))))
            Number                             (fn [n w] (print-ctor n #(rt/print-natively (str %1) %2) w))}
           (zipmap native (repeat rt/print-natively)))
     ranked)))

(defn rt/custom-printer
  "The function of x and a writer that prints x, or nil if the printer can do so by itself."
  [x]
  (let [method (if *print-dup*
                 (or (get-method print-dup (class x)) print-dup)
                 (get-method print-method (rt/print-dispatch x nil)))]
    (when-not (identical? method rt/print-natively) method)))
