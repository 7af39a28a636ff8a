(ns generator.shrink
  "Makes a failing program smaller, in ways that keep it well formed."
  (:require [generator.grammar :as grammar]))

(defn- parts [form] (tree-seq coll? seq form))

(defn- without [items index]
  (into (subvec items 0 index) (subvec items (inc index))))

(defn- replacements
  "The simplest expression of `form`'s sort, and its parts of that sort that need none of its bindings."
  [form]
  (when-let [{:keys [sort scope]} (when (and (coll? form) (:sort (meta form))) (meta form))]
    (let [stands-alone? (fn [part]
                          (let [inner (if (symbol? part) [part] (:scope (meta part)))]
                            (not-any? (set (remove (set scope) inner)) (parts part))))
          fits? #(when-let [own (:sort (meta %))] (or (= own sort) (and (= sort :any) (not= own :fn))))]
      (->> (rest (parts form))
           (filter #(and (fits? %) (stands-alone? %)))
           (cons (grammar/simplest sort))
           (remove #(= % form))
           distinct))))

(defn- variants
  "Each form that differs from `form` by one simplification, the boldest first."
  [form]
  (when (coll? form)
    (let [items (vec form)
          rebuild #(with-meta (cond (seq? form) (apply list %) (map? form) (into {} %) :else %) (meta form))]
      (concat (replacements form)
              (when (= 'show-calls (first items))
                (map #(rebuild (without items %)) (range (dec (count items)) 1 -1)))
              (for [index (range (count items))
                    variant (variants (items index))]
                (rebuild (assoc items index variant)))))))

(defn- smaller-programs [program]
  (let [needed? (fn [index]
                  (let [[head name] (program index)]
                    (and ('#{def defn} head) (some #{name} (parts (without program index))))))]
    (concat (map #(without program %) (remove needed? (reverse (range (count program)))))
            (variants program))))

(defn shrink
  "`first-failing` takes some programs and gives the index of the first that still fails, or nil."
  [program first-failing]
  (loop [program program, skipped 0, progress? false]
    (let [candidates (into [] (comp (drop skipped) (take 12)) (smaller-programs program))]
      (if (empty? candidates)
        (if progress? (recur program 0 false) program)
        (if-let [index (first-failing candidates)]
          (recur (candidates index) (+ skipped index) true)
          (recur program (+ skipped (count candidates)) progress?))))))
