;; A ray tracer on plain vectors of doubles and maps: shadows, reflection and a protocol for shapes.

(defn add [a b] (mapv + a b))
(defn subtract [[ax ay az] [bx by bz]] [(- ax bx) (- ay by) (- az bz)])
(defn scale [v k] (mapv #(* k %) v))
(defn dot [[ax ay az] [bx by bz]] (+ (* ax bx) (* ay by) (* az bz)))
(defn unit [v] (scale v (/ 1.0 (Math/sqrt (dot v v)))))

(defprotocol Surface
  (distance [surface ray])
  (normal [surface point]))

(defrecord Sphere [centre radius colour shine]
  Surface
  (distance [_ {:keys [origin direction]}]
    (let [offset       (subtract centre origin)
          along        (dot offset direction)
          discriminant (+ (- (* along along) (dot offset offset)) (* radius radius))]
      (when (pos? discriminant)
        (- along (Math/sqrt discriminant)))))
  (normal [_ point] (unit (subtract point centre))))

(defrecord Floor [height colour shine]
  Surface
  (distance [_ {[_ y] :origin, [_ dy] :direction}]
    (when (neg? dy) (/ (- height y) dy)))
  (normal [_ _] [0.0 1.0 0.0]))

(def scene
  (conj (vec (for [i (range 3), j (range 3)]
               (->Sphere [(- (* 2.2 i) 2.2) (* 0.3 j) (+ 6.0 (* 2.5 j))] 0.9 [(/ i 2.0) 0.5 (/ j 2.0)] 0.4)))
        (->Floor -1.0 [0.8 0.8 0.8] 0.2)))

(def lights [(unit [1.0 2.0 -1.0]) (unit [-2.0 1.0 -0.5])])

(defn hits [ray]
  (for [surface scene
        :let [d (distance surface ray)]
        :when (and d (> d 1e-6))]
    {:surface surface :distance d}))

(defn trace [{:keys [origin direction] :as ray} depth]
  (if-let [found (seq (hits ray))]
    (let [{:keys [surface distance]} (apply min-key :distance found)
          point   (add origin (scale direction distance))
          outward (normal surface point)
          light   (->> lights
                       (filter #(empty? (hits {:origin point :direction %})))
                       (map #(max 0.0 (dot outward %)))
                       (reduce + 0.1))
          bounce  {:origin point :direction (subtract direction (scale outward (* 2.0 (dot direction outward))))}]
      (cond-> (scale (:colour surface) light)
        (pos? depth) (add (scale (trace bounce (dec depth)) (:shine surface)))))
    [0.2 0.3 0.5]))

(defn run []
  (let [size 110]
    (reduce (fn [acc channel] (mod (+ (* 31 acc) (min 255 (long (* 255 channel)))) 1000000007))
            0
            (for [row (range size), col (range size)
                  :let [direction (unit [(- (/ (double col) size) 0.5) (- 0.4 (/ (double row) size)) 1.0])]
                  channel (trace {:origin [0.0 0.5 0.0] :direction direction} 3)]
              channel))))

(prn (run))
