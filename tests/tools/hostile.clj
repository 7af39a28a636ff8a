(ns hostile
  "Calls every public function, macro, special form and host member with wrong types, extreme numbers
  and wrong arities. Each call must give a value or an exception: never a panic, a signal or a hang.

    clj-jit -cp tests/tools -m hostile [OPTION VALUE]...

    --binary PATH   the clj-jit to test (by default, the one on the PATH)
    --calls N       how many calls of each arity (1000)
    --seed N        chooses among them (0)
    --only REGEX    which namespaces and classes (all)

  The calls are made in a temporary folder. Exits with 1 if any fails."
  (:require [clojure.java.io :as io]
            [clojure.java.shell :refer [sh]]
            [clojure.string :as str]
            [hostile.subjects :as subjects]))

(def ^:private tools (.getParent (.getAbsoluteFile (io/file (io/resource "hostile.clj")))))

(def ^:private calls-made (atom 0))

(defn- call-from [{:keys [binary folder calls seed]} group start & more]
  (apply sh "env" (str "TMPDIR=" folder) binary "--max-heap" "200m" "--error-format" "edn" "--no-cache" "-cp" tools "-m" "hostile.calling"
         group (str start) calls seed (concat more [:dir folder])))

(defn- failures
  "A description of each subject of `group` that fails, from number `start` on."
  [options group start]
  (let [{:keys [exit out err]} (call-from options group start)
        called (re-seq #"(?m)^Calling .*" out)
        last-lines #(str/join "\n  " (take-last 4 (str/split-lines %)))]
    (swap! calls-made + (or (some-> (re-find #"(?m)^Made (\d+)" out) second parse-long) 0))
    (concat
     (distinct (re-seq #"(?m)^No sample.*" out))
     (cond
       (zero? exit) (re-seq #"panicked at .*\n.*" err)
       (empty? called) [(str group " was never called: " err)]
       :else
       (let [index (+ start (dec (count called)))
             ;; A signal leaves no word of the call, so it is made again with each one announced.
             words (if (= 1 exit) err (:err (call-from options group index "trace")))]
         (cons (str (last called) " ended with status " exit ":\n  " (last-lines words))
               (lazy-seq (failures options group (inc index)))))))))

(defn -main [& arguments]
  (let [folder (str/trim (:out (sh "mktemp" "-d")))
        options (into {:binary "clj-jit" :calls "1000" :seed "0" :only "" :folder folder}
                      (map (fn [[option value]] [(keyword (subs option 2)) value]))
                      (partition 2 arguments))
        options (update options :binary #(if (str/includes? % "/") (.getAbsolutePath (io/file %)) %))
        groups (filter #(re-find (re-pattern (:only options)) %) (subjects/groups))
        failed (try
                 (count (for [group groups, failure (failures options group 0)] (println failure)))
                 (finally (run! io/delete-file (reverse (file-seq (io/file folder))))))]
    (println (count (mapcat subjects/in-group groups)) "subjects," @calls-made "calls," failed "failed")
    (System/exit (min failed 1))))
