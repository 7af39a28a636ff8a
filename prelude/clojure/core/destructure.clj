;; Destructuring patterns and pre- and postconditions: the slow paths of let, loop and fn.
;; The bind functions each append plain bindings to the vector out.

(declare rt/bind)

(defn rt/bind-after-items
  "Binds the :as that may end a vector pattern."
  [out parts whole]
  (cond
    (nil? parts)          out
    (= :as (first parts)) (rt/bind out (second parts) whole)
    :else                 (throw (Exception. "Unsupported binding form, only :as can follow & parameter"))))

(defn rt/bind-by-index
  "Binds a vector pattern that has no &."
  [out pattern whole]
  (loop [out out parts (seq pattern) i 0]
    (if (and parts (not= :as (first parts)))
      (recur (rt/bind out (first parts) `(nth ~whole ~i nil)) (next parts) (inc i))
      (rt/bind-after-items out parts whole))))

(defn rt/bind-by-walking
  "Binds a vector pattern that has an &, so its value need only be seqable."
  [out pattern whole]
  (let [s (gensym "seq__") item (gensym "first__")]
    (loop [out (conj out s `(seq ~whole)) parts (seq pattern)]
      (cond
        (= '& (first parts))  (rt/bind-after-items (rt/bind out (second parts) s) (next (next parts)) whole)
        (= :as (first parts)) (rt/bind-after-items out parts whole)
        :else                 (recur (rt/bind (conj out item `(first ~s) s `(next ~s)) (first parts) item)
                                     (next parts))))))

(defn rt/bind-vector
  "Binds a vector pattern."
  [out pattern value]
  (let [whole (gensym "vec__")
        bind  (if (some #(= '& %) pattern) rt/bind-by-walking rt/bind-by-index)]
    (bind (conj out whole value) pattern whole)))

(defn rt/shorthand-key
  "The form of the key that local stands for in a list under directive: :keys, :syms or :strs."
  [directive local]
  (let [space (or (namespace directive) (namespace local))
        kind  (name directive)]
    (cond
      (= kind "keys") (keyword space (name local))
      (= kind "syms") (list 'quote (symbol space (name local)))
      (= kind "strs") (str local)
      :else           (throw (Exception. (str "Unsupported binding key: " directive))))))

(defn rt/bind-key
  "Binds target to what the map named whole has under the key k."
  [out target whole k defaults]
  (let [target (if (ident? target) (with-meta (symbol nil (name target)) (meta target)) target)]
    (rt/bind out target (if (contains? defaults target)
                          `(get ~whole ~k ~(get defaults target))
                          `(get ~whole ~k)))))

(defn rt/bind-map
  "Binds a map pattern: :as, then the spelt-out entries, then the shorthands."
  [out pattern value]
  (let [whole    (gensym "map__")
        defaults (:or pattern)
        entries  (dissoc pattern :as :or)
        out      (conj out whole `(rt/as-map ~value))
        out      (if (:as pattern) (conj out (:as pattern) whole) out)
        out      (reduce-kv (fn [out target k]
                              (if (keyword? target) out (rt/bind-key out target whole k defaults)))
                            out
                            entries)]
    (reduce-kv (fn [out directive locals]
                 (if (keyword? directive)
                   (reduce #(rt/bind-key %1 %2 whole (rt/shorthand-key directive %2) defaults) out locals)
                   out))
               out
               entries)))

(defn rt/bind
  "Binds any pattern to the form value."
  [out pattern value]
  (cond
    (symbol? pattern) (conj out pattern value)
    (vector? pattern) (rt/bind-vector out pattern value)
    (map? pattern)    (rt/bind-map out pattern value)
    :else             (throw (Exception. (str "Unsupported binding form: " pattern)))))

(defn destructure
  "Returns a binding vector that has the effect of bindings and binds only plain names."
  [bindings]
  (loop [out [] forms (seq bindings)]
    (if forms
      (recur (rt/bind out (first forms) (second forms)) (next (next forms)))
      out)))

(defn rt/expand-loop
  "The expansion of a loop that has patterns. Those before the last are also taken apart ahead of
  the loop, since the initial values after them may use their names."
  [bindings body]
  (loop [before [] state [] inside [] forms (seq bindings)]
    (if forms
      (let [pattern (first forms)
            plain?  (symbol? pattern)
            local   (if plain? pattern (gensym "loop__"))
            before  (conj before local (second forms))
            forms   (next (next forms))]
        (recur (if (or plain? (nil? forms)) before (conj before pattern local))
               (conj state local local)
               (if plain? inside (conj inside pattern local))
               forms))
      `(let ~before (loop* ~state (let ~inside ~@body))))))

(defn rt/with-conditions
  "The forms of body between the assertions of a :pre and :post map."
  [conditions body]
  (let [assertions (fn [tests] (rt/map-forms (fn [test] `(assert ~test)) tests))]
    (concat (assertions (:pre conditions))
            (if-let [post (:post conditions)]
              [`(let [~'% (do ~@body)] ~@(assertions post) ~'%)]
              body))))

(defn rt/expand-parameters
  "An arity for fn* from one that may have patterns and conditions."
  [params body]
  (let [body (if (and (map? (first body)) (next body))
               (rt/with-conditions (first body) (next body))
               (rt/with-conditions (meta params) body))]
    (loop [names (empty params) bindings [] params (seq params)]
      (cond
        (nil? params)            (cons names (if (seq bindings) [`(let ~bindings ~@body)] body))
        (symbol? (first params)) (recur (conj names (first params)) bindings (next params))
        :else                    (let [local (gensym "p__")]
                                   (recur (conj names local) (conj bindings (first params) local) (next params)))))))
