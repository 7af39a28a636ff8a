;; Rendering pages from nested vectors: optional attributes, escaping, keyword arguments and string building.

(require '[clojure.string :as str])

(defn next-seed [seed]
  (rem (* seed 48271) 2147483647))

(defn escape [value]
  (str/escape (str value) {\< "&lt;" \> "&gt;" \& "&amp;" \" "&quot;"}))

(defn render-attributes [attributes]
  (apply str (for [[k v] (sort-by key attributes) :when v]
               (str " " (name k) "=\"" (escape (if (coll? v) (str/join " " (map name v)) v)) "\""))))

(defn render [node]
  (cond
    (vector? node) (let [[tag & body]          node
                         [attributes children] (if (map? (first body)) [(first body) (rest body)] [nil body])]
                     (if (fn? tag)
                       (render (apply tag body))
                       (str "<" (name tag) (render-attributes attributes) ">"
                            (render children)
                            "</" (name tag) ">")))
    (seq? node)    (apply str (map render node))
    (nil? node)    ""
    :else          (escape node)))

(defn link [text & {:keys [to style] :or {style :plain}}]
  [:a {:href (str "/products/" to) :class [:link style]} text])

(defn product-row [index {:keys [id title cents stock tags]}]
  [:tr (merge {:id (str "row-" id)} (when (odd? index) {:class [:striped]}))
   [:td [link title :to id]]
   [:td {:align "right"} (quot cents 100) "." (mod cents 100)]
   [:td (if (pos? stock) (str stock " left") [:em "sold out"])]
   [:td (interpose ", " (for [tag tags] [link (str/capitalize (name tag)) :to (name tag) :style :tag]))]])

(defn page [number products]
  [:html
   [:head [:title "Page " number]]
   [:body [:h1 "Nuts & bolts"] [:table (map-indexed product-row products)]]])

(defn product [seed]
  {:id    (mod seed 100000)
   :title (str "Bolt <M" (mod seed 24) "> \"zinc\" & washer")
   :cents (mod seed 9999)
   :stock (mod seed 5)
   :tags  (take (mod seed 4) (drop (mod seed 3) [:steel :metric :bulk :outdoor :sale]))})

(defn run []
  (->> (iterate next-seed 80)
       (map product)
       (partition 40)
       (take 300)
       (map-indexed (comp render page))
       (reduce (fn [acc html] (mod (+ (* 31 acc) (hash html)) 1000000007)) 0)))

(prn (run))
