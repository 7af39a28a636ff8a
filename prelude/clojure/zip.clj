(ns clojure.zip
  "Moving about in a tree and editing it, without changing the original."
  (:refer-clojure :exclude [next remove replace]))

;; A loc is [node context], with the functions of its kind of tree as metadata. The context is nil
;; at the root and :end after a walk. Elsewhere it holds the siblings to the left (:l, a vector) and
;; right (:r), the ancestors (:pnodes), the parent's context (:ppath), and :changed? after an edit.

(defn zipper
  "Returns the loc of root. (branch? node) says whether a node can have children, (children node)
  gives a seq of them, and (make-node node children) a node like it with others."
  [branch? children make-node root]
  (vary-meta [root nil] assoc :zip/branch? branch? :zip/children children :zip/make-node make-node))

(defn- collection-zip
  "A zipper over the collections that satisfy kind?. (gather children) makes one, which keeps the old one's metadata."
  [kind? children gather root]
  (zipper kind? children #(-> %2 gather (with-meta (meta %1))) root))

(defn seq-zip
  "Returns a zipper over nested seqs."
  [root]
  (collection-zip seq? identity identity root))

(defn vector-zip
  "Returns a zipper over nested vectors."
  [root]
  (collection-zip vector? seq vec root))

(defn xml-zip
  "Returns a zipper over XML elements, which keep their children under :content."
  [root]
  (zipper #(not (string? %)) #(seq (:content %)) #(assoc %1 :content (some-> %2 vec)) root))

(defn- operation
  "The function of the tree of loc that has this key."
  [loc key]
  (get (meta loc) key))

(defn- context
  "The context of loc, or nil if loc is nil: a move that has failed leads nowhere further."
  [loc]
  (nth loc 1 nil))

(defn- at
  "A loc in the same tree as loc."
  [loc node context]
  (with-meta [node context] (meta loc)))

(defn node
  "Returns the node at loc."
  [loc]
  (loc 0))

(defn branch?
  "Returns whether the node at loc can have children."
  [loc]
  ((operation loc :zip/branch?) (node loc)))

(defn children
  "Returns a seq of the children of the node at loc, which must be a branch."
  [loc]
  (when-not (branch? loc)
    (throw (Exception. "called children on a leaf node")))
  ((operation loc :zip/children) (node loc)))

(defn make-node
  "Returns a node like node with the given children, for the kind of tree that loc is in."
  [loc node children]
  ((operation loc :zip/make-node) node children))

(defn path
  "Returns the nodes from the root down to the parent of loc."
  [loc]
  (:pnodes (loc 1)))

(defn lefts
  "Returns a seq of the siblings to the left of loc."
  [loc]
  (seq (:l (loc 1))))

(defn rights
  "Returns a seq of the siblings to the right of loc."
  [loc]
  (:r (loc 1)))

(defn end?
  "Returns true if loc is where a walk by next finishes."
  [loc]
  (= :end (loc 1)))

(defn down
  "Returns the loc of the first child of loc, or nil."
  [loc]
  (when-let [kids (when (branch? loc) (children loc))]
    (let [[child & others] kids]
      (at loc child {:l [] :pnodes (conj (or (path loc) []) (node loc)) :ppath (context loc) :r others}))))

(defn- rebuilt-parent
  "The loc of the parent of loc, given new children."
  [loc children]
  (at loc
      (make-node loc (peek (path loc)) children)
      (some-> (:ppath (context loc)) (assoc :changed? true))))

(defn up
  "Returns the loc of the parent of loc, or nil at the root."
  [loc]
  (let [{:keys [l r pnodes ppath changed?]} (context loc)]
    (cond
      (nil? pnodes) nil
      changed?      (rebuilt-parent loc (concat l (cons (node loc) r)))
      :else         (at loc (peek pnodes) ppath))))

(defn root
  "Returns the root node of the tree of loc, with all the edits made."
  [loc]
  (if-let [parent (up loc)] (recur parent) (node loc)))

(defn right
  "Returns the loc of the sibling to the right of loc, or nil."
  [loc]
  (when-let [[sibling & others] (:r (context loc))]
    (at loc sibling (-> (context loc) (update :l conj (node loc)) (assoc :r others)))))

(defn left
  "Returns the loc of the sibling to the left of loc, or nil."
  [loc]
  (when-let [siblings (not-empty (:l (context loc)))]
    (at loc (peek siblings) (assoc (context loc) :l (pop siblings) :r (cons (node loc) (rights loc))))))

(defn- furthest
  "The last loc that step leads to from loc."
  [step loc]
  (if-let [further (step loc)] (recur step further) loc))

(defn rightmost
  "Returns the loc of the last sibling of loc, which may be itself."
  [loc]
  (furthest right loc))

(defn leftmost
  "Returns the loc of the first sibling of loc, which may be itself."
  [loc]
  (furthest left loc))

(defn- last-descendant
  [loc]
  (furthest #(some-> (down %) rightmost) loc))

(defn next
  "Returns the loc after loc in depth-first order. After the last comes one that is end?, for ever."
  [loc]
  (or (when (end? loc) loc)
      (down loc)
      (loop [loc loc]
        (or (right loc)
            (if-let [parent (up loc)] (recur parent) [(node loc) :end])))))

(defn prev
  "Returns the loc before loc in depth-first order, or nil at the root."
  [loc]
  (if-let [sibling (left loc)] (last-descendant sibling) (up loc)))

(defn replace
  "Returns loc with node in place of its own."
  [loc node]
  (at loc node (assoc (context loc) :changed? true)))

(defn edit
  "Returns loc with (apply f its-node args) in place of its node."
  [loc f & args]
  (->> args (cons (node loc)) (apply f) (replace loc)))

(defn- change-siblings
  [loc side f]
  (when-not (context loc)
    (throw (Exception. "Insert at top")))
  (at loc (node loc) (assoc (update (context loc) side f) :changed? true)))

(defn insert-left
  "Returns loc with item as a new sibling just to its left."
  [loc item]
  (change-siblings loc :l #(conj % item)))

(defn insert-right
  "Returns loc with item as a new sibling just to its right."
  [loc item]
  (change-siblings loc :r #(cons item %)))

(defn- change-children
  [loc f]
  (edit loc #(make-node loc % (f (children loc)))))

(defn insert-child
  "Returns loc with item as a new first child."
  [loc item]
  (change-children loc #(cons item %)))

(defn append-child
  "Returns loc with item as a new last child."
  [loc item]
  (change-children loc #(concat % (list item))))

(defn remove
  "Removes the node at loc, and returns the loc that came before it in depth-first order."
  [loc]
  (when-not (context loc)
    (throw (Exception. "Remove at top")))
  (if-let [sibling (left loc)]
    (last-descendant (change-siblings sibling :r clojure.core/next))
    (rebuilt-parent loc (rights loc))))
