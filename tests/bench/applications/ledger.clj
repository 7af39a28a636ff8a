;; Double-entry bookkeeping in BigDecimal: validation, posting to sorted maps, roll-ups and running balances.

(require '[clojure.set :as set] '[clojure.string :as str])

(defn next-seed [seed]
  (rem (* seed 48271) 2147483647))

(def accounts
  (vec (for [kind ["assets" "income" "expenses"], branch ["north" "south" "east"], n (range 8)]
         (str kind ":" branch ":" n))))

(def rates {:eur 1.00M :usd 0.92M :gbp 1.17M})

(defn random-entry [id seed]
  (let [amount  (* 0.01M (inc (mod seed 250000)))
        tax     (* amount 0.20M)
        account #(nth accounts (mod (quot seed %) (count accounts)))]
    {:id       id
     :month    (inc (mod (quot seed 19) 12))
     :currency (nth [:eur :usd :gbp] (mod (quot seed 7) 3))
     :tags     (cond-> #{} (even? seed) (conj :audited) (zero? (mod seed 5)) (conj :recurring))
     :postings [{:account (account 3) :amount amount}
                {:account (account 211) :amount tax}
                {:account (account 9973) :amount (- (if (zero? (mod seed 50)) amount (+ amount tax)))}]}))

(defn validate [{:keys [id postings] :as entry}]
  (let [difference (reduce + (map :amount postings))]
    (when-not (zero? difference)
      (throw (ex-info "Unbalanced entry" {:id id :difference difference})))
    entry))

(defn post [books {:keys [currency month postings]}]
  (reduce (fn [books {:keys [account amount]}]
            (update-in books [:balances account month] (fnil + 0M) (* amount (rates currency))))
          books
          postings))

(defn record [books entry]
  (try
    (post books (validate entry))
    (catch clojure.lang.ExceptionInfo e
      (update books :rejected conj (:id (ex-data e))))))

(defn roll-up [balances]
  (apply merge-with +
         (for [[account months] balances
               parent (reductions #(str %1 ":" %2) (str/split account #":"))]
           {parent (reduce + (vals months))})))

(defn peak-exposure [entries]
  (->> (sort-by (juxt :month :id) entries)
       (mapcat :postings)
       (filter #(str/starts-with? (:account %) "assets"))
       (map :amount)
       (reductions +)
       (apply max)))

(defn run []
  (let [entries (vec (map-indexed random-entry (take 50000 (iterate next-seed 1494))))
        books   (reduce record {:balances (sorted-map) :rejected #{}} entries)
        audited (into #{} (comp (filter (comp :audited :tags)) (map :id)) entries)]
    [(get (roll-up (:balances books)) "income:south")
     (count (set/intersection audited (:rejected books)))
     (peak-exposure (remove (comp (:rejected books) :id) entries))]))

(prn (run))
