;; Parses a format string into a vector of strings and directives. A directive has its character
;; (:name), :params, :colon? and :at?. One that opens a bracket also has its :clauses, the
;; :separators between them, and its :closer.

(def ^:private directive-pattern
  #"(?s)~((?:[+-]?\d+|'.|[vV#])?(?:,(?:[+-]?\d+|'.|[vV#])?)*)([:@]*)(.?)")

(def ^:private closers {\( \) \[ \] \{ \} \< \>})

(defn- format-error
  [message text offset]
  (throw (RuntimeException. (str message "\n" text "\n" (spaces offset) "^\n"))))

(defn- parse-params
  [text]
  (for [[_ param] (when (seq text) (re-seq #"(?s)('.|[^,]*)," (str text ",")))]
    (case param
      ""        nil
      ("v" "V") :next-argument
      "#"       :arguments-left
      (if (= \' (first param)) (second param) (parse-long param)))))

(defn- tokenise
  "The strings and directives of text, in order."
  [text]
  (loop [tokens [] offset 0]
    (if-let [tilde (string/index-of text "~" offset)]
      (let [[whole params flags letter] (re-find directive-pattern (subs text tilde))
            end       (+ tilde (count whole))
            directive {:name (first (string/upper-case letter)) :params (vec (parse-params params))
                       :colon? (string/includes? flags ":") :at? (string/includes? flags "@") :offset (dec end)}
            tokens    (cond-> tokens (< offset tilde) (conj (subs text offset tilde)))]
        (cond
          (empty? letter)
          (format-error "Format string ended in the middle of a directive" text end)

          (not (string/index-of "ASDBOXRPCFEG$%&|~T*?()[]{}<>;^W_I\n" (:name directive)))
          (format-error (str "Directive \"" letter "\" is undefined") text (dec end))

          (= "\n" letter)
          (recur (cond-> tokens (:at? directive) (conj "\n"))
                 (if (:colon? directive) end (long (+ end (count (re-find #"^[ \t]*" (subs text end)))))))

          :else
          (recur (conj tokens directive) end)))
      (cond-> tokens (< offset (count text)) (conj (subs text offset))))))

(defn- parse-bracket
  "Gathers the clauses of the directive opener, or of the whole format if that has no :name.
  Returns it and the tokens after its end."
  [text opener tokens]
  (loop [bracket (assoc opener :clauses [] :separators []) clause [] [token & more] tokens]
    (let [letter (:name token)]
      (cond
        (= (closers (:name opener)) (if token (or letter :text) nil))
        [(assoc (update bracket :clauses conj clause) :closer token) more]

        (nil? token)
        (format-error "No closing bracket found." text (:offset opener))

        (and (= \; letter) (#{\[ \<} (:name opener)))
        (recur (-> bracket (update :clauses conj clause) (update :separators conj token)) [] more)

        (closers letter)
        (let [[inner more] (parse-bracket text token more)]
          (recur bracket (conj clause inner) more))

        (#{\; \) \] \} \>} letter)
        (format-error (str "Directive \"" letter "\" has no bracket to belong to") text (:offset token))

        :else
        (recur bracket (conj clause token) more)))))

(defn- parse-format
  [format-in]
  (if (string? format-in)
    (first (:clauses (first (parse-bracket format-in {} (tokenise format-in)))))
    format-in))
