;; Web server logs: formatting lines, parsing them with a regex, then grouping, percentiles and sessions.

(require '[clojure.string :as str])

(defn next-seed [seed]
  (rem (* seed 48271) 2147483647))

(defn pick [options n]
  (nth options (mod n (count options))))

(defn log-line [second seed]
  (format "10.0.%d.%d [%02d:%02d:%02d] \"%s /%s/%d?page=%d&sort=%s\" %d %dms"
          (mod seed 7) (mod seed 41)
          (quot second 3600) (mod (quot second 60) 60) (mod second 60)
          (pick ["GET" "GET" "GET" "POST" "DELETE"] (quot seed 3))
          (pick ["users" "orders" "items" "search" "carts" "reviews"] (quot seed 17))
          (mod seed 5000) (mod seed 9) (pick ["asc" "desc"] (quot seed 5))
          (pick [200 200 200 200 301 404 500] (quot seed 101))
          (mod (quot seed 13) 900)))

(defn parse-query [query]
  (into {} (for [pair (str/split query #"&") :let [[k v] (str/split pair #"=")]] [(keyword k) v])))

(defn parse-line [line]
  (when-let [[_ address h m s method path query status millis]
             (re-matches #"(\S+) \[(\d+):(\d+):(\d+)\] \"(\w+) ([^?]+)\?(\S*)\" (\d+) (\d+)ms" line)]
    {:address  address
     :time     (reduce #(+ (* 60 %1) (Long/parseLong %2)) 0 [h m s])
     :method   (keyword (str/lower-case method))
     :resource (second (str/split path #"/"))
     :query    (parse-query query)
     :status   (parse-long status)
     :millis   (parse-long millis)}))

(defn summarise [requests]
  (let [times (vec (sort (map :millis requests)))]
    {:count  (count requests)
     :errors (count (filter #(>= (:status %) 500) requests))
     :p95    (nth times (int (* 0.95 (count times))))
     :pages  (count (distinct (map #(get-in % [:query :page]) requests)))}))

(defn session-count [requests]
  (->> (map :time requests)
       (partition 2 1)
       (filter (fn [[before after]] (> (- after before) 300)))
       count
       inc))

(defn run []
  (let [text     (str/join "\n" (map log-line (range 40000) (iterate next-seed 404)))
        requests (keep parse-line (str/split-lines text))
        by-route (update-vals (group-by (juxt :method :resource) requests) summarise)]
    [(->> by-route (sort-by (juxt (comp - :errors val) key)) (take 2) (mapv key))
     (apply merge-with + (map #(select-keys % [:count :p95 :pages]) (vals by-route)))
     (transduce (map session-count) + (vals (group-by :address requests)))]))

(prn (run))
