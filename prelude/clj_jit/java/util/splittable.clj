;; SplittableRandom is SplitMix64 (Steele, Lea and Flood, 2014): a counter with an odd step, whose bits are mixed.

(def ^:private golden-step (unchecked-long 0x9e3779b97f4a7c15))

(defn- fold-bits ^long [^long z ^long shift]
  (bit-xor z (unsigned-bit-shift-right z shift)))

(defmacro ^:private mix-bits
  "Folds z by the shift and multiplies it by the factor, for each pair of them."
  [z & shifts+factors]
  (reduce (fn [z [shift factor]] `(unchecked-multiply (long (fold-bits ~z ~shift)) ~(unchecked-long factor)))
          z
          (partition 2 shifts+factors)))

(defn- step-from
  "An odd step, whose bits change often enough to mix well."
  [z]
  (let [odd (bit-or 1 (fold-bits (mix-bits z 33 0xff51afd7ed558ccd 33 0xc4ceb9fe1a85ec53) 33))]
    (if (< (Long/bitCount (fold-bits odd 1)) 24) (bit-xor odd (unchecked-long 0xaaaaaaaaaaaaaaaa)) odd)))

(defn- advance-counter [counter step]
  (vreset! counter (unchecked-add (long @counter) (long step))))

(defn- drawn-between
  "A number from origin up to bound, by rejection from (draw), which gives width bits."
  [origin bound width draw]
  (when-not (< origin bound)
    (throw (IllegalArgumentException. "bound must be greater than origin")))
  (let [size (-' bound origin)
        half (*' 2 (bit-shift-left 1 (- width 2)))]
    (loop []
      (let [drawn    (long (draw))
            positive (unsigned-bit-shift-right (bit-shift-left drawn (- 64 width)) (- 65 width))]
        (cond
          (= 1 (Long/bitCount (unchecked-long size))) (unchecked-add (long origin) (bit-and drawn (unchecked-long (dec' size))))
          (> size half)                               (if (and (<= origin drawn) (< drawn bound)) drawn (recur))
          (<= (+' (- positive (rem positive size)) size) half) (long (+ origin (rem positive size)))
          :else                                       (recur))))))

(defn- positive-bound [bound]
  (if (pos? bound) bound (throw (IllegalArgumentException. "bound must be positive"))))

(defrepresentation java.util.SplittableRandom [counter step]
  (.split [this] (new java.util.SplittableRandom (volatile! (.nextLong this)) (step-from (advance-counter counter step))))
  (.nextLong ([_] (fold-bits (mix-bits (advance-counter counter step) 30 0xbf58476d1ce4e5b9 27 0x94d049bb133111eb) 31))
             ([this bound] (.nextLong this 0 (positive-bound bound)))
             ([this origin bound] (drawn-between origin bound 64 #(.nextLong this))))
  (.nextInt ([_] (bit-shift-right (mix-bits (advance-counter counter step) 33 0x62a9d9ed799705f5 28 0xcb24d0a5c88c35b3) 32))
            ([this bound] (.nextInt this 0 (positive-bound bound)))
            ([this origin bound] (drawn-between origin bound 32 #(.nextInt this))))
  (.nextBytes [this bytes]
    (doseq [start (range 0 (count bytes) 8) :let [drawn (.nextLong this)] i (range (min 8 (- (count bytes) start)))]
      (aset ^bytes bytes (+ start i) (unchecked-byte (bit-shift-right drawn (* 8 i))))))
  (.nextBoolean [this] (neg? (.nextInt this)))
  (.nextFloat ([this] (float (Math/scalb (double (bit-and 0xffffff (bit-shift-right (.nextInt this) 8))) -24)))
              ([this bound] (.nextFloat this 0.0 (positive-bound bound)))
              ([this origin bound]
               (when-not (< origin bound)
                 (throw (IllegalArgumentException. "bound must be greater than origin")))
               (let [origin (float origin) bound (float bound)]
                 (min (float (+ origin (float (* (.nextFloat this) (float (- bound origin)))))) (Math/nextDown bound)))))
  (.nextDouble ([this] (Math/scalb (double (unsigned-bit-shift-right (.nextLong this) 11)) -53))
               ([this bound] (.nextDouble this 0.0 (positive-bound bound)))
               ([this origin bound]
                (when-not (< origin bound)
                  (throw (IllegalArgumentException. "bound must be greater than origin")))
                (min (+ origin (* (.nextDouble this) (- bound origin))) (Math/nextDown (double bound))))))

(defmembers java.util.SplittableRandom
  :also random-streams
  (new ([] (java.util.SplittableRandom. (.nextLong (java.util.Random.))))
       ([seed] (new java.util.SplittableRandom (volatile! seed) golden-step))))
