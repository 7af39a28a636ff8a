(ns clj-jit.editor.instrument
  "Puts a stop around each call and each use of a local in a form. Macros are expanded first, so a stop is known by the
  coordinates that its form had in the source: the index at each level of nesting.")

(defn- marked [form coordinates]
  (let [inner  #(map-indexed (fn [index item] (marked item (conj coordinates index))) %)
        result (cond
                 (and (seq? form) (seq form)) (with-meta (apply list (inner form)) (meta form))
                 (vector? form)               (with-meta (vec (inner form)) (meta form))
                 (map? form)                  (reduce-kv #(assoc %1 %2 (marked %3 (conj coordinates (pr-str %2)))) form form)
                 :else                        form)]
    (if (or (symbol? form) (and (seq? form) (seq form))) (vary-meta result assoc ::at coordinates) result)))

(declare visit)

(defn- visit-all [scope forms]
  (mapv #(visit scope %) forms))

(defn- with-locals [scope locals]
  (update scope :env into (map (juxt identity identity)) locals))

(defn- visit-arity [{:keys [on-entry] :as scope} [parameters & body]]
  `(~parameters ~@(when on-entry [on-entry]) ~@(visit-all (with-locals (dissoc scope :on-entry) parameters) body)))

(defn- visit-bindings [scope [head bindings & body]]
  (let [[scope bindings] (reduce (fn [[scope done] [local init]] [(with-locals scope [local]) (conj done local (visit scope init))])
                                 [scope []]
                                 (partition 2 bindings))]
    `(~head ~bindings ~@(visit-all scope body))))

(defn- visit-call [scope [head & args :as form]]
  (let [v (when (and (symbol? head) (not (re-find #"^\.|\.$" (name head)))) (resolve (:env scope) head))]
    (cond
      (= v #'case)      `(case ~(visit scope (first args))
                           ~@(mapcat #(conj (pop %) (visit scope (peek %))) (partitionv-all 2 (rest args))))
      (:macro (meta v)) (let [expansion (apply v form (:env scope) args)]
                          (visit scope (cond-> expansion (seq? expansion) (vary-meta dissoc ::at))))
      :else             (cons (if (symbol? head) head (visit scope head)) (visit-all scope args)))))

(defn- visit-seq [scope [head & args :as form]]
  (let [keeping (fn [n scope] (concat (take n form) (visit-all scope (drop n form))))]
    (case head
      (quote var reify* deftype* case*) form
      (let* loop*)                      (visit-bindings scope form)
      letfn*                            (keeping 2 (with-locals scope (take-nth 2 (first args))))
      (def set! new)                    (keeping 2 scope)
      catch                             (keeping 3 (with-locals scope [(second args)]))
      .                                 (keeping 3 scope)
      fn*                               (let [[name arities] (split-with symbol? args)]
                                          `(~head ~@name ~@(map #(visit-arity (with-locals scope name) %)
                                                                (if (vector? (first arities)) [arities] arities))))
      (if (special-symbol? head) (keeping 1 scope) (visit-call scope form)))))

(defn- can-stop-after?
  "Whether a stop may follow form. None may follow a recur, and one after a definition would show nothing."
  [form]
  (letfn [(recurs? [form]
            (and (coll? form)
                 (not (and (seq? form) (#{'fn* 'loop* 'quote} (first form))))
                 (or (and (seq? form) (= 'recur (first form))) (some recurs? form))))]
    (not (or (recurs? form) (and (seq? form) (#{'def 'fn* 'quote 'var 'catch 'finally} (first form)))))))

(defn- visit [{:keys [stop env] :as scope} form]
  (let [at      (::at (meta form))
        visited (cond
                  (and (seq? form) (seq form)) (let [result (visit-seq scope form)]
                                                 (cond-> result (coll? result) (vary-meta #(merge (dissoc (meta form) ::at) %))))
                  (vector? form)               (with-meta (visit-all scope form) (meta form))
                  (map? form)                  (reduce-kv #(assoc %1 %2 (visit scope %3)) form form)
                  :else                        form)]
    (if (and at (if (symbol? form) (contains? env form) (can-stop-after? visited)))
      (stop at visited)
      visited)))

(defn with-stops
  "Returns form with (stop coordinates inner-form) in place of each form within it that is worth stopping after, and
  with on-entry first in its outermost functions. env has the locals around it."
  [env stop on-entry form]
  (visit {:env (or env {}) :stop stop :on-entry on-entry} (marked form [])))
