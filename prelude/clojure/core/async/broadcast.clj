;; One source for many channels, and many sources for one.

(in-ns 'clojure.core.async)

(defprotocol Mux
  "Something built around one channel."
  (muxch* [_] "Returns that channel."))

(defprotocol Mult
  "What mult returns."
  (tap* [m ch close?] "Does what tap does.")
  (untap* [m ch] "Does what untap does.")
  (untap-all* [m] "Does what untap-all does."))

(defn mult
  "Returns a mult, which gives each value of ch to all its taps, and takes the next when all have accepted it. With no
  tap, values are dropped. A tap that is closed is removed."
  [ch]
  (let [taps (atom {})]
    (go-loop []
      (if-some [value (<! ch)]
        (let [targets (vec (keys @taps))
              open    (<! (all-of #(put! %1 value %2) targets))]
          (swap! taps #(apply dissoc % (remove (zipmap targets open) targets)))
          (recur))
        (doseq [[target close?] @taps :when close?] (close! target))))
    (reify
      Mux
      (muxch* [_] ch)
      Mult
      (tap* [_ target close?] (swap! taps assoc target close?) nil)
      (untap* [_ target] (swap! taps dissoc target) nil)
      (untap-all* [_] (reset! taps {}) nil))))

(defn tap
  "Has mult copy its values into ch, and returns ch. That closes with the source unless close? is false."
  ([mult ch] (tap mult ch true))
  ([mult ch close?] (tap* mult ch close?) ch))

(defn untap
  "Has mult stop copying into ch."
  [mult ch]
  (untap* mult ch))

(defn untap-all
  "Has mult stop copying into any channel."
  [mult]
  (untap-all* mult))

(defprotocol Pub
  "What pub returns."
  (sub* [p v ch close?] "Does what sub does.")
  (unsub* [p v ch] "Does what unsub does.")
  (unsub-all* [p] [p v] "Does what unsub-all does."))

(defn pub
  "Returns a publication, which gives each value of ch to the subscribers of its topic, (topic-fn value), as a mult does.
  (buf-fn topic) gives a buffer for each topic, so that a slow one need not hold up the others."
  ([ch topic-fn] (pub ch topic-fn (constantly nil)))
  ([ch topic-fn buf-fn]
   (let [topics   (atom {})
         existing #(some-> (get @topics %) deref)]
     (go-loop []
       (if-some [value (<! ch)]
         (let [topic (topic-fn value)]
           (when-let [subscribers (existing topic)]
             (when-not (>! (muxch* subscribers) value)
               (swap! topics dissoc topic)))
           (recur))
         (run! #(close! (muxch* @%)) (vals @topics))))
     (reify
       Mux
       (muxch* [_] ch)
       Pub
       (sub* [_ topic target close?]
         (let [fresh (delay (mult (chan (buf-fn topic))))]
           (tap @(get (swap! topics update topic #(or % fresh)) topic) target close?)))
       (unsub* [_ topic target] (some-> (existing topic) (untap target)))
       (unsub-all* [_] (reset! topics {}))
       (unsub-all* [_ topic] (swap! topics dissoc topic))))))

(defn sub
  "Has the publication p put the values of topic into ch. That closes with the source unless close? is false."
  ([p topic ch] (sub p topic ch true))
  ([p topic ch close?] (sub* p topic ch close?)))

(defn unsub
  "Has the publication p stop putting the values of topic into ch."
  [p topic ch]
  (unsub* p topic ch))

(defn unsub-all
  "Removes the subscribers of topic from the publication p, or those of every topic."
  ([p] (unsub-all* p))
  ([p topic] (unsub-all* p topic)))

(defprotocol Mix
  "What mix returns."
  (admix* [m ch] "Does what admix does.")
  (unmix* [m ch] "Does what unmix does.")
  (unmix-all* [m] "Does what unmix-all does.")
  (toggle* [m state-map] "Does what toggle does.")
  (solo-mode* [m mode] "Does what solo-mode does."))

(defn- roles
  "A map from each input of a mix that is to be read, to whether its values are passed on."
  [{:keys [inputs mode]}]
  (let [any-solo? (some :solo (vals inputs))]
    (core/into {} (for [[input {:keys [solo mute pause]}] inputs
                        :when (or solo (not (or pause (and any-solo? (= mode :pause)))))]
                    [input (if any-solo? solo (not mute))]))))

(defn mix
  "Returns a mix, which moves the values of its inputs into out. An input may be muted, when its values are dropped, or
  paused, when it is not read. While any is solo, only those that are get through."
  [out]
  (let [settings (atom {:inputs {} :mode :mute})
        changes  (chan (sliding-buffer 1))
        change   (fn [& args] (apply swap! settings args) (put! changes true))]
    (go-loop [heard {}]
      (let [[value source] (alts! (cons changes (shuffle (vec (keys heard)))) :priority true)]
        (cond
          (= source changes)                       (recur (roles @settings))
          (nil? value)                             (recur (roles (swap! settings update :inputs dissoc source)))
          (or (not (heard source)) (>! out value)) (recur heard))))
    (reify
      Mux
      (muxch* [_] out)
      Mix
      (admix* [_ input] (change assoc-in [:inputs input] {}))
      (unmix* [_ input] (change update :inputs dissoc input))
      (unmix-all* [_] (change assoc :inputs {}))
      (toggle* [_ state-map] (change update :inputs #(merge-with core/merge % state-map)))
      (solo-mode* [_ mode]
        (assert (#{:mute :pause} mode) "mode must be one of: #{:mute :pause}")
        (change assoc :mode mode)))))

(defn admix
  "Makes ch an input of mix."
  [mix ch]
  (admix* mix ch))

(defn unmix
  "Removes the input ch from mix."
  [mix ch]
  (unmix* mix ch))

(defn unmix-all
  "Removes every input from mix."
  [mix]
  (unmix-all* mix))

(defn toggle
  "Changes inputs of mix, adding those that it lacks. state-map maps each to a map of :mute, :pause or :solo to a boolean."
  [mix state-map]
  (toggle* mix state-map))

(defn solo-mode
  "Says whether the other inputs of mix are muted or paused while one is solo. mode is :mute, as at first, or :pause."
  [mix mode]
  (solo-mode* mix mode))
