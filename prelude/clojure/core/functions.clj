;; Functions that make and combine functions.

(defn identity
  "Returns x."
  [x]
  x)

(defn any?
  "Returns true, whatever x is."
  [x]
  true)

(defn constantly
  "Returns a function that ignores its arguments and returns x."
  [x]
  (fn ([] x) ([_] x) ([_ _] x) ([_ _ & _] x)))

(defmacro rt/passing
  "A function of any arguments whose body is form. In form, (pass f leading...) calls f with the
  leading values and then those arguments. Up to three of them need no seq."
  [form]
  (let [fill  (fn fill [form call]
                (cond
                  (vector? form)         (rt/map-forms #(fill % call) form)
                  (not (seq? form))      form
                  (= 'pass (first form)) (call (next form))
                  :else                  (apply list (rt/map-forms #(fill % call) form))))
        fixed (fn [params] (list params (fill form #(concat % params))))]
    `(fn ~@(rt/map-forms fixed '[[] [x] [x y] [x y z]])
       (~'[x y z & more] ~(fill form #(concat [`apply] % '[x y z more]))))))

(defn complement
  "Returns a function that gives true where f gives nil or false, and false elsewhere."
  [f]
  (rt/passing (not (pass f))))

(defn comp
  "Returns the composition of the functions: the rightmost takes the arguments, and each other the
  result of the one to its right."
  ([] identity)
  ([f] f)
  ([f g] (rt/passing (f (pass g))))
  ([f g & fs] (reduce comp (comp f g) fs)))

(defn partial
  "Returns a function that calls f with the arguments given here followed by its own."
  ([f] f)
  ([f a] (rt/passing (pass f a)))
  ([f a b] (rt/passing (pass f a b)))
  ([f a b c] (rt/passing (pass f a b c)))
  ([f a b c & more] (fn [& args] (apply f a b c (concat more args)))))

(defn juxt
  "Returns a function that calls each of the functions with its arguments, and gives a vector of
  the results."
  ([f] (rt/passing [(pass f)]))
  ([f g] (rt/passing [(pass f) (pass g)]))
  ([f g h] (rt/passing [(pass f) (pass g) (pass h)]))
  ([f g h & fs]
   (let [fs (list* f g h fs)]
     (rt/passing (reduce (fn [results f] (conj results (pass f))) [] fs)))))

(defmacro rt/or-default
  "The local x, or default if it is nil."
  [x default]
  `(if (nil? ~x) ~default ~x))

(defn fnil
  "Returns a function like f that takes x, y and z in place of a nil first, second and third argument."
  ([f x]
   (fn
     ([a] (f (rt/or-default a x)))
     ([a b] (f (rt/or-default a x) b))
     ([a b c] (f (rt/or-default a x) b c))
     ([a b c & more] (apply f (rt/or-default a x) b c more))))
  ([f x y] (fnil f x y nil))
  ([f x y z]
   (fn
     ([a b] (f (rt/or-default a x) (rt/or-default b y)))
     ([a b c] (f (rt/or-default a x) (rt/or-default b y) (rt/or-default c z)))
     ([a b c & more] (apply f (rt/or-default a x) (rt/or-default b y) (rt/or-default c z) more)))))

(defn rt/try-predicates
  "Asks each predicate about each argument, under every? or some, in the JVM's order: all the
  predicates about the first three arguments, then about the others."
  [quantifier preds args]
  (let [[x y z & more] args
        groups         (if more [[x y z] more] [args])]
    (quantifier (fn [group] (quantifier #(quantifier % group) preds)) groups)))

(defn rt/of-every-argument
  "The function that every-pred gives, where (all x) asks each of preds about x."
  [preds all]
  (fn
    ([] true)
    ([x] (if (all x) true false))
    ([x & more] (rt/try-predicates every? preds (cons x more)))))

(defn every-pred
  "Returns a function that gives true if all the predicates are truthy for all its arguments."
  ([p] (rt/of-every-argument [p] p))
  ([p q] (rt/of-every-argument [p q] (rt/specialised #(and (p %) (q %)))))
  ([p q r] (rt/of-every-argument [p q r] (rt/specialised #(and (p %) (q %) (r %)))))
  ([p q r & ps]
   (let [preds (apply vector p q r ps)]
     (rt/of-every-argument preds (reduce (fn [before pred] (rt/specialised #(and (before %) (pred %)))) preds)))))

(defn rt/first-finding
  "What some-fn gives for a vector of up to three arguments. With up to three predicates too it behaves like or,
  which ends with the last result."
  [preds args]
  (if (> (count preds) 3)
    (rt/try-predicates some preds args)
    (reduce (fn [_ pred]
              (let [result (reduce #(if-let [found (pred %2)] (reduced found) %1) nil (pop args))
                    result (or result (pred (peek args)))]
                (if result (reduced result) result)))
            nil
            preds)))

(defn rt/of-some-argument
  "The function that some-fn gives, where (any x) asks each of preds about x."
  [preds any]
  (fn
    ([] nil)
    ([x] (any x))
    ([x y] (rt/first-finding preds [x y]))
    ([x y z] (rt/first-finding preds [x y z]))
    ([x y z & more] (rt/try-predicates some preds (list* x y z more)))))

(defn some-fn
  "Returns a function that gives the first truthy result of any of the predicates on any of its
  arguments, and otherwise nil or false."
  ([p] (rt/of-some-argument [p] p))
  ([p q] (rt/of-some-argument [p q] (rt/specialised #(or (p %) (q %)))))
  ([p q r] (rt/of-some-argument [p q r] (rt/specialised #(or (p %) (q %) (r %)))))
  ([p q r & ps]
   (let [preds (apply vector p q r ps)]
     (rt/of-some-argument preds (reduce (fn [before pred] (rt/specialised #(or (before %) (pred %) nil))) preds)))))

(defn memoize
  "Returns a function like f that remembers its result for each list of arguments."
  [f]
  (let [results (rt/memo)]
    (fn [& args]
      (let [known (rt/recall results args)]
        (if (identical? known results) (rt/remember! results args (apply f args)) known)))))

(defn trampoline
  "Calls f with args, then calls the result with none for as long as it is a function, and returns
  the first that is not. Mutual recursion written so takes no stack."
  ([f]
   (let [result (f)]
     (if (fn? result) (recur result) result)))
  ([f & args] (trampoline #(apply f args))))

(defn comparator
  "Returns a function that gives -1, 0 or 1 for two values, from pred, which says if one goes before another."
  [pred]
  (fn [x y]
    (cond (pred x y) -1 (pred y x) 1 :else 0)))

(defn rt/best-by
  "The item with the best (k item). Between the first two a key must beat the other to win;
  a later one wins if it matches the best so far."
  [beats? matches? k x y more]
  (let [kx (k x) ky (k y) x-wins? (beats? kx ky)]
    (loop [best (if x-wins? x y) best-key (if x-wins? kx ky) s more]
      (if s
        (let [item (first s) item-key (k item)]
          (if (matches? item-key best-key)
            (recur item item-key (next s))
            (recur best best-key (next s))))
        best))))

(defn max-key
  "Returns the x for which the number (k x) is greatest; the last one if there is a tie."
  ([k x] x)
  ([k x y] (if (> (k x) (k y)) x y))
  ([k x y & more] (rt/best-by > >= k x y more)))

(defn min-key
  "Returns the x for which the number (k x) is least; the last one if there is a tie."
  ([k x] x)
  ([k x y] (if (< (k x) (k y)) x y))
  ([k x y & more] (rt/best-by < <= k x y more)))

(defn vary-meta
  "Returns obj with (apply f (meta obj) args) as its metadata."
  [obj f & args]
  (with-meta obj (apply f (meta obj) args)))
