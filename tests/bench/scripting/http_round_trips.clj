;; A client and a server in one process, one request after another.
(require '[babashka.http-client :as http] '[org.httpkit.server :as server])

(defn handler [{:keys [query-string body]}]
  {:status 200 :headers {"Content-Type" "text/plain"} :body (str query-string (some-> body slurp))})

(defn run []
  (let [stop (server/run-server handler {:ip "127.0.0.1" :port 0})
        url  (str "http://127.0.0.1:" (:local-port (meta stop)))]
    (try
      (reduce + (for [n (range 2000)] (count (:body (http/post url {:query-params {:n n} :body "some text"})))))
      (finally (stop)))))

(prn (run))
