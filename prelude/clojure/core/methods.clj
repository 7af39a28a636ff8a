;; The methods of a type: which are allowed, what they return, and how overloads are told apart.

(defn rt/protocol?
  "Whether x is the value of a defprotocol."
  [x]
  (and (map? x) (class? (:on-interface x))))

(defn rt/protocol-named
  "The protocol that sym names, or nil if it names a class."
  [sym]
  (let [meaning (resolve sym)]
    (cond
      (class? meaning)               nil
      (nil? meaning)                 (throw (RuntimeException. (str "Unable to resolve symbol: " sym " in this context")))
      (rt/protocol? (deref meaning)) (deref meaning)
      :else                          (throw (IllegalArgumentException. (str sym " is not a protocol"))))))

(defn rt/hinted-type
  "The class that the hint on form names, or nil."
  [form]
  (when-let [tag (:tag (meta form))]
    (rt/type-named tag)))

(defn rt/declare-signatures
  "Notes the methods of the interface with the full name, from its signatures (method [args...])."
  [full-name signatures]
  (swap! rt/interface-signatures assoc full-name
         (vec (for [[method params] signatures]
                [(munge (name method)) (rt/hinted-type method) (mapv #(or (rt/hinted-type %) Object) params)]))))

(defn rt/inherited-signatures
  "[result parameters] for each method of the classes that a method written (name [this args...] body) may override."
  [classes [method params]]
  (let [method (munge (name method))
        arity  (dec (count params))]
    (distinct (concat (mapcat #(rt/signatures % (str "." method) arity) (cons Object classes))
                      (for [c                       (mapcat #(cons % (supers %)) classes)
                            [own result parameters] (@rt/interface-signatures (rt/class-name c))
                            :when (and (= own method) (= arity (count parameters)))]
                        [result parameters])))))

(defn rt/check-methods
  "Rejects a method that none of the protocols and classes has. If the methods of one of the classes are not listed
  anywhere, any is let through."
  [protocols classes methods]
  (when (every? #(or (rt/listed? %) (@rt/interface-signatures (rt/class-name %))) classes)
    (let [declared (set (for [protocol protocols
                              signature (vals (:sigs protocol))
                              params (:arglists signature)]
                          [(munge (name (:name signature))) (count params)]))]
      (doseq [[method params :as form] methods
              :when (and (vector? params) (seq params))
              :when (not (or (declared [(munge (name method)) (count params)])
                             (seq (rt/inherited-signatures (cons clojure.lang.IObj classes) form))))]
        (throw (IllegalArgumentException. (str "Can't define method not in interfaces: " (munge (name method)))))))))

(defn rt/parameter-types
  "The types of the parameters of a method after the instance, going by their hints."
  [[_ params]]
  (mapv #(or (rt/hinted-type %) Object) (rest params)))

(defn rt/primitive-result
  "The symbol of the primitive type, or void, that a method of a type which extends the classes returns; or nil."
  [classes method]
  (let [signatures (rt/inherited-signatures classes method)
        exact      (filter #(= (second %) (rt/parameter-types method)) signatures)
        results    (distinct (map first (or (seq exact) signatures)))]
    (when (and (= 1 (count results)) (some-> ^Class (first results) .isPrimitive))
      (symbol (rt/class-name (first results))))))

(defn rt/method-arity
  "One arity of a method as fn* takes it. Unless result is nil, the value is converted to that primitive type.
  No method is variadic, so & is a parameter like any other."
  [result [_ params & body]]
  (let [plain          #(cond (= '& %) (gensym) (symbol? %) (with-meta (symbol (name %)) (meta %)) :else %)
        [names & body] (rt/expand-parameters (into (empty params) (map plain) params) [`(do ~@body)])]
    (cons (cond-> names result (vary-meta assoc :clj-jit/result result)) body)))

(defn rt/method-forms
  "The methods that end deftype* and reify* for a type that extends the classes, each with all its arities.
  Overloads with as many parameters become methods of their own, with their types after their names. The plain
  method then calls the one that suits its arguments."
  [classes methods]
  (doseq [[method params] methods :when (not (and (vector? params) (seq params)))]
    (throw (IllegalArgumentException. (str "Must supply at least one argument for 'this' in: " method))))
  (doseq [[[method] uses] (frequencies (map (juxt (comp munge name first) rt/parameter-types) methods)) :when (> uses 1)]
    (throw (ClassFormatError. (str "Duplicate method name \"" method "\""))))
  (let [arity  #(rt/method-arity (rt/primitive-result classes %) %)
        forms  (fn [[method definitions]]
                 (let [groups   (map #(vals (group-by rt/parameter-types %)) (vals (group-by #(count (second %)) definitions)))
                       choosing (fn [[_ params]]
                                  (let [[this & args] (map (fn [_] (gensym)) params)]
                                    `([~this ~@args] (. (identity ~this) ~method ~@args))))
                       typed    #(symbol (apply str method (mapcat (fn [c] [" " (rt/class-name c)]) (rt/parameter-types %))))]
                   (cons (cons method (for [[[one] & others] groups] (if others (choosing one) (arity one))))
                         (for [overloads groups :when (next overloads) [overload] overloads]
                           (list (typed overload) (arity overload))))))]
    (mapcat forms (group-by #(symbol (name (first %))) methods))))
