;; Two go blocks pass a number back and forth over unbuffered channels.
(require '[clojure.core.async :refer [<! <!! >! chan close! go-loop]])

(defn run []
  (let [ping (chan) pong (chan)]
    (go-loop []
      (when-some [n (<! ping)]
        (>! pong (inc n))
        (recur)))
    (<!! (go-loop [n 0]
           (if (< n 50000)
             (do (>! ping n) (recur (<! pong)))
             (do (close! ping) n))))))

(prn (run))
