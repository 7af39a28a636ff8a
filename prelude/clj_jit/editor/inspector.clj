(ns clj-jit.editor.inspector
  "Pages that show one value, and lead to its parts. A page is a list that Emacs reads."
  (:require [clj-jit.editor.errors :as errors]
            [clj-jit.editor.requests :refer [brief flag? home pretty]]
            [clojure.datafy :refer [datafy]]
            [clojure.string :as str]))

;; A view has the :value, its :page, the :parts that the page leads to, and the :parent view with its :index there.
(def ^:private views "By session." (atom {}))

(defn- rows
  "The contents of a value, each as a label, which may be a part, and a part."
  [value]
  (cond
    (instance? java.util.Map value)       (for [[k v] value] [[{:part k} " = "] v])
    (string? value)                       nil
    (instance? clojure.lang.IRef value)   [[["Value: "] @value]]
    (seqable? value)                      (map-indexed (fn [index item] [[(str index ". ")] item]) value)
    (not (identical? value (datafy value))) (rows (datafy value))))

(defn- section [title rows]
  (when (seq rows)
    (concat [:newline (str "--- " title ":") :newline] (mapcat (fn [[label part]] `["  " ~@label {:part ~part} :newline]) rows))))

(defn- layout [{:keys [value page size]}]
  (let [ahead (take (inc size) (drop (* page size) (rows value)))
        more? (> (count ahead) size)]
    {:more?    more?
     :elements (concat ["Class: " {:part (class value)} :newline]
                       (cond
                         (and (some? value) (counted? value)) [(str "Count: " (count value)) :newline]
                         (empty? ahead)                       [(str "Value: " (brief value)) :newline])
                       (section "Meta Information" (rows (meta value)))
                       (section "Contents" (take size ahead))
                       (when (or more? (pos? page))
                         [:newline (str "--- Page " (inc page) (when more? ", of more")) :newline]))}))

(defn- quoted [text]
  (str \" (str/escape text {\" "\\\"" \\ "\\\\"}) \"))

(defn- show [request view]
  (let [{:keys [elements more?]} (layout view)
        add (fn [[texts parts] element]
              (cond
                (map? element)    [(conj texts (str "(:value " (quoted (brief (:part element))) " " (count parts) ")"))
                                   (conj parts (:part element))]
                (string? element) [(conj texts (quoted element)) parts]
                :else             [(conj texts "(:newline)") parts]))
        [texts parts] (reduce add [[] []] elements)]
    (swap! views assoc (:session request) (assoc view :parts parts :more? more?))
    (str "(" (str/join " " texts) ")")))

(defn start
  "Makes value the one that the session of request inspects, and returns its page."
  [request value]
  (show request {:value value :page 0 :size (:page-size request 32)}))

(defn- entered [view index]
  (if (contains? (:parts view) index)
    {:value (nth (:parts view) index) :page 0 :size (:size view) :parent view :index index}
    view))

(defn- sibling [{:keys [parent index] :as view} step]
  (let [other (when parent (+ index (* step (if (instance? java.util.Map (:value parent)) 2 1))))]
    (if (and other (pos? other) (contains? (:parts parent) other)) (entered parent other) view)))

(defn- on-view
  "The operation that shows what (change view request) makes of the session's view."
  [change]
  (fn [request]
    {:value (show request (change (get @views (:session request) {:page 0 :size 32}) request))}))

(defn- last-exception [{:keys [index] :as request}]
  (let [e (nth (errors/chain *e) index nil)]
    {:value (start request (if (flag? (:ex-data request)) (ex-data e) e))}))

(def operations
  "The operations, by name."
  {"inspect-def-current-value"   (on-view (fn [view request] (intern (home request) (symbol (:var-name request)) (:value view)) view))
   "inspect-last-exception"      last-exception
   "inspect-next-page"           (on-view (fn [view _] (cond-> view (:more? view) (update :page inc))))
   "inspect-next-sibling"        (on-view (fn [view _] (sibling view 1)))
   "inspect-pop"                 (on-view (fn [view _] (:parent view view)))
   "inspect-prev-page"           (on-view (fn [view _] (update view :page #(max 0 (dec %)))))
   "inspect-previous-sibling"    (on-view (fn [view _] (sibling view -1)))
   "inspect-print-current-value" (fn [request] {:value (pretty (get-in @views [(:session request) :value]))})
   "inspect-push"                (on-view (fn [view request] (entered view (:idx request))))
   "inspect-refresh"             (on-view (fn [view {:keys [page-size]}] (cond-> view page-size (assoc :size page-size :page 0))))
   "inspect-tap-current-value"   (on-view (fn [view _] (tap> (:value view)) view))
   "inspect-tap-indexed"         (on-view (fn [view request] (tap> (get (:parts view) (:idx request))) view))})
