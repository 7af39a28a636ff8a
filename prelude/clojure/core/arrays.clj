;; Loops over arrays, typed stores, and vectors of one primitive type.

(defmacro areduce
  "Loops over the array a with idx bound to each index and ret to the result so far, which starts as
  init. expr gives the next result, and the last is returned."
  [a idx ret init expr]
  `(let [length# (alength ~a)]
     (loop [~idx 0, ~ret ~init]
       (if (< ~idx length#)
         (recur (unchecked-inc ~idx) ~expr)
         ~ret))))

(defmacro amap
  "Returns a copy of the array a with each element set to expr, in which idx is bound to the index and
  ret to the copy."
  [a idx ret expr]
  `(let [~ret (aclone ~a)]
     (dotimes [~idx (alength ~ret)]
       (aset ~ret ~idx ~expr))
     ~ret))

(defn rt/store-converted
  "Stores (convert val) at the indices, where val is the last of them, and returns val."
  [convert array indices-and-val]
  (let [val (last indices-and-val)]
    (apply aset array (conj (pop (vec indices-and-val)) (convert val)))
    val))

(defmacro rt/def-typed-store [convert]
  `(defn ~(symbol (str "aset-" convert))
     ~(str "Stores (" convert " val) in array at idx, and returns val. Further indices reach into arrays of arrays.")
     (~'[array idx val] (aset ~'array ~'idx (~convert ~'val)) ~'val)
     (~'[array idx idx2 & idxv] (rt/store-converted ~convert ~'array (list* ~'idx ~'idx2 ~'idxv)))))

(rt/def-typed-store long)
(rt/def-typed-store int)
(rt/def-typed-store short)
(rt/def-typed-store byte)
(rt/def-typed-store double)
(rt/def-typed-store float)
(rt/def-typed-store char)
(rt/def-typed-store boolean)

(defn vector-of
  "Returns a vector of the elements that converts all it is given to the primitive type t: one of :long,
  :int, :short, :byte, :double, :float, :char and :boolean."
  [t & elements]
  (let [convert (or (get {:long long, :int int, :short short, :byte byte,
                          :double double, :float float, :char char, :boolean boolean}
                         t)
                    (throw (IllegalArgumentException. (str "Unrecognized type " t))))]
    (reduce conj (rt/typed-vector convert) elements)))
