;; The cold members of the collections, and of Collections, Arrays and Objects.

(defn- capacity-for
  "The capacity of a hash table that holds n things without growing."
  [things n]
  (when (neg? n)
    (throw (IllegalArgumentException. (str "Negative number of " things ": " n))))
  (min Integer/MAX_VALUE (long (Math/ceil (/ n 0.75)))))

(defmembers java.util.HashMap
  (newHashMap [n] (java.util.HashMap. (capacity-for "mappings" n))))

(defmembers java.util.LinkedHashMap
  (newLinkedHashMap [n] (java.util.LinkedHashMap. (capacity-for "mappings" n))))

(defmembers java.util.WeakHashMap
  (newWeakHashMap [n] (java.util.WeakHashMap. (capacity-for "mappings" n))))

(defmembers java.util.HashSet
  (newHashSet [n] (java.util.HashSet. (capacity-for "elements" n))))

(defmembers java.util.LinkedHashSet
  (newLinkedHashSet [n] (java.util.LinkedHashSet. (capacity-for "elements" n))))

(defmembers java.util.Enumeration
  (.asIterator [items]
    (reify java.util.Iterator
      (hasNext [_] (.hasMoreElements items))
      (next [_] (.nextElement items)))))

(defmembers java.util.Hashtable
  (.contains [table value] (.containsValue table (required value)))
  (.keys [table] (java.util.Collections/enumeration (.keySet table)))
  (.elements [table] (java.util.Collections/enumeration (.values table))))

(defn- vector-index
  "index, if it is that of an item of items or up to beyond past the last."
  [items index beyond]
  (if (< -1 index (+ (count items) beyond))
    (int index)
    (throw (ArrayIndexOutOfBoundsException. (str index " >= " (count items))))))

(defn- index-among [^java.util.List items x indices]
  (int (or (first (filter #(java.util.Objects/equals x (.get items %)) indices)) -1)))

(defmembers java.util.Vector
  (.addElement [items x] (.add items x) nil)
  (.elementAt [items index] (.get items (vector-index items index 0)))
  (.setElementAt [items x index] (.set items (vector-index items index 0) x) nil)
  (.insertElementAt [items x index] (.add items (vector-index items index 1) x))
  (.removeElementAt [^java.util.List items index] (.remove items (int (vector-index items index 0))) nil)
  (.removeElement [^java.util.Collection items x] (.remove items x))
  (.removeAllElements [items] (.clear items))
  (.firstElement [items] (.getFirst items))
  (.lastElement [items] (.getLast items))
  (.elements [items] (java.util.Collections/enumeration items))
  (.copyInto [items array] (System/arraycopy (.toArray items) 0 array 0 (count items)))
  (.indexOf [items x from] (index-among items x (range from (count items))))
  (.lastIndexOf [items x from] (index-among items x (range from -1 -1)))
  (.setSize [items size]
    (if (< (vector-index items size Integer/MAX_VALUE) (count items))
      (.clear (.subList items size (count items)))
      (.addAll items (repeat (- size (count items)) nil)))
    nil))

(defmembers java.util.Stack
  (.search [items x]
    (let [index (.lastIndexOf items x)]
      (int (if (neg? index) -1 (- (count items) index))))))

(defn- index-of-run
  "The first of the possible indices, in the order that arrange gives them, at which items has those of run."
  [items run arrange]
  (let [items  (vec items)
        run    (vec run)
        run-at #(.equals ^Object run (subvec items % (+ % (count run))))]
    (int (or (first (filter run-at (arrange (range (inc (- (count items) (count run))))))) -1))))

(defn- set-over-map [^java.util.Map table]
  (when-not (.isEmpty table)
    (throw (IllegalArgumentException. "Map is non-empty")))
  (let [^java.util.Set members (.keySet table)]
    (reify java.util.Set
      (add [_ x] (nil? (.put table x true)))
      (addAll [this xs] (reduce #(or (.add this %2) %1) false xs))
      (remove [_ x] (some? (.remove table x)))
      (contains [_ x] (.containsKey table x))
      (size [_] (.size table))
      (clear [_] (.clear table))
      (iterator [_] (.iterator members))
      (equals [this other] (or (identical? this other) (.equals members other)))
      (hashCode [_] (.hashCode members))
      (toString [_] (str members)))))

(defn- queue-over-deque [^java.util.Deque items]
  (reify java.util.Queue
    (add [_ x] (.addFirst items x) true)
    (addAll [this xs] (reduce #(.add this %2) false xs))
    (offer [_ x] (.offerFirst items x))
    (poll [_] (.pollFirst items))
    (remove [_] (.removeFirst items))
    (peek [_] (.peekFirst items))
    (element [_] (.getFirst items))
    (size [_] (.size items))
    (iterator [_] (.iterator items))
    (toString [_] (str items))))

(defmembers java.util.Collections
  (emptyEnumeration [] (java.util.Collections/enumeration []))
  (emptyListIterator [] (.listIterator (java.util.Collections/emptyList)))
  (emptySortedSet [] (java.util.Collections/unmodifiableSortedSet (java.util.TreeSet.)))
  (emptyNavigableSet [] (java.util.Collections/unmodifiableSortedSet (java.util.TreeSet.)))
  (emptySortedMap [] (java.util.Collections/unmodifiableSortedMap (java.util.TreeMap.)))
  (emptyNavigableMap [] (java.util.Collections/unmodifiableSortedMap (java.util.TreeMap.)))
  (newSetFromMap [table] (set-over-map table))
  (asLifoQueue [items] (queue-over-deque (required items)))
  (indexOfSubList [items run] (index-of-run items run identity))
  (lastIndexOfSubList [items run] (index-of-run items run reverse))
  (copy [target source]
    (when (< (count target) (count source))
      (throw (IndexOutOfBoundsException. "Source does not fit in dest")))
    (dorun (map-indexed #(.set target %1 %2) (vec source))))
  (replaceAll [items old new]
    (let [places (keep-indexed #(when (java.util.Objects/equals old %2) %1) (vec items))]
      (run! #(.set items % new) places)
      (some? (seq places)))))

(defn- array-difference
  "The first index at which two vectors differ by order, or at which just one ends; or nil."
  [xs ys ^java.util.Comparator order]
  (let [shared (min (count xs) (count ys))]
    (or (first (remove #(zero? (.compare order (xs %) (ys %))) (range shared)))
        (when (not= (count xs) (count ys)) shared))))

(defn- order-of-equality [x y]
  (if (java.util.Objects/equals x y) 0 1))

(defn- mismatch-of [xs ys order]
  (int (or (array-difference xs ys order) -1)))

(defn- comparison-of [xs ys ^java.util.Comparator order]
  (let [index (array-difference xs ys order)]
    (int (if (and index (< index (min (count xs) (count ys))))
           (.compare order (xs index) (ys index))
           (- (count xs) (count ys))))))

(defn- whole-array [array]
  (rt/array-range array 0 (alength array)))

(defn- compare-arrays [a b order]
  (int (.compare ^java.util.Comparator (order-with-nil -1 #(comparison-of (whole-array %1) (whole-array %2) order)) a b)))

(defn- unsigned-comparison [x y]
  (condp instance? x
    Byte  (Byte/compareUnsigned x y)
    Short (Short/compareUnsigned x y)
    (Long/compareUnsigned x y)))

(def ^:private element-order (order-with-nil -1 natural-comparison))

(defn- element-lambda
  "f as a function, where Java has it give an element of array."
  [array f]
  (let [component (.getComponentType (class array))
        narrow    ({Integer/TYPE boxed-int} component identity)]
    (comp narrow (lambda-for ({Integer/TYPE "applyAsInt" Long/TYPE "applyAsLong" Double/TYPE "applyAsDouble"} component "apply") f))))

(defn- set-elements [array f]
  (let [f (element-lambda array f)]
    (dotimes [index (alength array)]
      (java.lang.reflect.Array/set array index (f index)))))

(defn- accumulate-elements [array from to f]
  (dorun (map #(java.lang.reflect.Array/set array %1 %2)
              (range from to)
              (some->> (seq (rt/array-range array from to)) (reductions (element-lambda array f))))))

(defn- copy-as [array-class source]
  (into-array (.getComponentType ^Class array-class) source))

(defmembers java.util.Arrays
  (equals
    ([a b order] (zero? (compare-arrays a b (required order))))
    ([a from to b start end]
     (nil? (array-difference (rt/array-range a from to) (rt/array-range b start end) order-of-equality)))
    ([a from to b start end order]
     (nil? (array-difference (rt/array-range a from to) (rt/array-range b start end) order))))
  (mismatch
    ([a b] (mismatch-of (whole-array a) (whole-array b) order-of-equality))
    ([a b order] (mismatch-of (whole-array a) (whole-array b) order))
    ([a from to b start end] (mismatch-of (rt/array-range a from to) (rt/array-range b start end) order-of-equality))
    ([a from to b start end order] (mismatch-of (rt/array-range a from to) (rt/array-range b start end) order)))
  (compare
    ([a b] (compare-arrays a b element-order))
    ([a b order] (compare-arrays a b (required order)))
    ([a from to b start end] (comparison-of (rt/array-range a from to) (rt/array-range b start end) element-order))
    ([a from to b start end order] (comparison-of (rt/array-range a from to) (rt/array-range b start end) order)))
  (compareUnsigned
    ([a b] (compare-arrays a b unsigned-comparison))
    ([a from to b start end]
     (comparison-of (rt/array-range a from to) (rt/array-range b start end) unsigned-comparison)))
  (copyOf [array length array-class] (copy-as array-class (java.util.Arrays/copyOf array length)))
  (copyOfRange [array from to array-class] (copy-as array-class (java.util.Arrays/copyOfRange array from to)))
  (setAll [array f] (set-elements array f))
  (parallelSetAll [array f] (set-elements array f))
  (parallelPrefix ([array f] (accumulate-elements array 0 (count array) f)) ([array from to f] (accumulate-elements array from to f)))
  (parallelSort
    ([array] (java.util.Arrays/sort array))
    ([array order] (java.util.Arrays/sort array order))
    ([array from to] (java.util.Arrays/sort array from to))
    ([array from to order] (java.util.Arrays/sort array from to order)))
  (spliterator [array] (.spliterator ^Iterable (whole-array array))))

(defn- within-bounds [start end length describe]
  (if (<= 0 start end length)
    start
    (throw (IndexOutOfBoundsException. (str (describe) " out of bounds for length " length)))))

(defmembers java.util.Objects
  (toString [x otherwise] (if (nil? x) otherwise (.toString ^Object x)))
  (toIdentityString [x] (identity-text (required x)))
  (deepEquals [x y] (java.util.Arrays/deepEquals (object-array [x]) (object-array [y])))
  (compare [x y order] (int (if (identical? x y) 0 (.compare ^java.util.Comparator order x y))))
  (requireNonNullElse [x otherwise] (if (nil? x) (java.util.Objects/requireNonNull otherwise "defaultObj") x))
  (requireNonNullElseGet [x supplier]
    (if (nil? x) (java.util.Objects/requireNonNull ((lambda-for "get" supplier)) "supplier.get()") x))
  (checkIndex [index length] (within-bounds index (inc' index) length #(str "Index " index)))
  (checkFromToIndex [from to length] (within-bounds from to length #(str "Range [" from ", " to ")")))
  (checkFromIndexSize [from size length]
    (within-bounds from (+' from size) length #(str "Range [" from ", " from " + " size ")"))))
