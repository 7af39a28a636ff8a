(ns generate
  "Checks that generated programs print the same in every execution mode.

    clj-jit -cp tests/tools -m generate [OPTION]...

    --binary PATH   the clj-jit to test (by default, the one on the PATH)
    --seed N        the first seed (0)
    --count N       how many programs (100)
    --jvm PATH      also compare with this JVM Clojure, such as tests/tools/jvm-clojure
    --threads       make programs whose threads race with each other, the collector and redefinitions
    --shrink false  print a failing program as it is

  Exits with 1 if any program fails."
  (:require [clojure.java.io :as io]
            [clojure.java.shell :refer [sh]]
            [clojure.string :as str]
            [generator.grammar :as grammar]
            [generator.program :as program]
            [generator.shrink :refer [shrink]]
            [generator.threaded :as threaded]
            [generator.threaded-grammar :as threaded-grammar]))

(def ^:private plain {:generate program/generate :support grammar/support :batch-size 500})

(def ^:private with-threads
  "Batches are smaller, since the collector races best when it has little else to look at."
  {:generate threaded/generate :support (concat grammar/support threaded-grammar/support) :batch-size 150})

(def ^:private seconds-allowed "600")

(defn- modes
  "Each mode's name and command. The others are compared with the first, which also fills the cache."
  [{:keys [binary jvm folder]}]
  (let [clj-jit ["env" "CLJ_JIT_CHECK_HEAP=1" (str "CLJ_JIT_CACHE_DIR=" folder "/cache") binary]]
    (cond-> [[:plain clj-jit]
             [:eager (conj clj-jit "--optimise-eagerly")]
             [:cached clj-jit]]
      jvm (conj [:jvm [jvm (str (io/file (io/resource "generator/jvm.clj")))]]))))

(defn- script [support programs]
  (let [framed (fn [index forms]
                 (concat [(list 'ns (symbol (str "program" index)) '(:use support) '(:import support.Point))]
                         forms
                         ['(end-program)]))]
    (program/text (apply concat support (map-indexed framed programs)))))

(defn- outputs
  "The lines that each program prints. After one that ends the process, the rest start in a new one."
  [{:keys [folder support] :as options} command programs]
  (let [file (str folder "/programs.clj")
        _ (spit file (script support programs))
        {:keys [exit out err]} (apply sh "timeout" seconds-allowed (conj command file))
        sections (mapv str/split-lines (str/split out #"-- end\n" -1))
        finished (pop sections)]
    (if (zero? exit)
      finished
      (let [finished (vec (take (dec (count programs)) finished))
            remaining (drop (inc (count finished)) programs)]
        (concat finished
                [[(str "Ended with status " exit ": " (str/trim err))]]
                (when (seq remaining) (lazy-seq (outputs options command remaining))))))))

(def ^:private ^:dynamic *refused*
  "How many programs the JVM would not compile."
  (atom 0))

(defn- fault
  "How one program's output in `mode` is wrong, or nil."
  [expected mode actual]
  (let [ended? #(str/starts-with? (first %) "Ended with status")]
    (cond
      (ended? expected) {:mode :plain :actual (first expected)}
      (= ["Refused"] actual) (do (swap! *refused* inc) nil)
      (not= expected actual)
      (let [line (count (take-while true? (map = expected actual)))]
        {:mode mode :line (inc line) :plain (get expected line) :actual (get actual line)}))))

(defn- delete-tree [folder]
  (run! #(io/delete-file % :silently) (reverse (file-seq (io/file folder)))))

(defn- faults
  "For each program, its first fault or nil."
  [{:keys [folder] :as options} modes programs]
  (delete-tree (io/file folder "cache"))
  (let [[expected & others] (mapv #(doall (outputs options (second %) programs)) modes)]
    (apply map
           (fn [expected & actuals] (some identity (map #(fault expected (first %1) %2) (rest modes) actuals)))
           expected others)))

(defn- report [options seed forms {:keys [mode] :as found}]
  (let [needed (case mode :plain #{:plain :eager} #{:plain mode})
        check (partial faults options (filterv (comp needed first) (modes options)))
        first-failing (fn [programs] (first (keep-indexed #(when (= mode (:mode %2)) %1) (check programs))))
        small (if (= "false" (:shrink options)) forms (shrink forms first-failing))]
    (println ";; Seed" seed "fails:" (pr-str (or (first (check [small])) (assoc found :only-in-its-batch true))))
    (println (program/text small))))

(defn- failures
  "The seed, program and fault of each of `seeds` that fails."
  [options seeds]
  (let [options (update options :folder str "/from-" (first seeds))
        programs (mapv (:generate options) seeds)]
    (.mkdir (io/file (:folder options)))
    (try (filterv peek (map vector seeds programs (faults options (modes options) programs)))
         (finally (delete-tree (:folder options))))))

(defn- check-batches
  "Checks the batches of seeds side by side, reports their failures, and gives the number of those."
  [options batches]
  (let [found (into [] (mapcat deref) (mapv #(future (failures options %)) batches))]
    (binding [*refused* (atom 0)]
      (run! #(apply report options %) found))
    (count found)))

(defn- parse-options [[option & [value & others :as more]]]
  (cond
    (nil? option) {}
    (= "--threads" option) (merge with-threads (parse-options more))
    (and value (#{"--binary" "--seed" "--count" "--jvm" "--shrink"} option))
    (assoc (parse-options others) (keyword (subs option 2)) value)
    :else (throw (IllegalArgumentException. (str "Unknown option, or one without its value: " option)))))

(defn -main [& arguments]
  (let [given (merge plain {:binary "clj-jit" :seed "0" :count "100"} (parse-options arguments))
        ;; This throws if the binary is missing, which would otherwise make every program fail and be shrunk.
        _ (sh (:binary given) "--version")
        folder (str/trim (:out (sh "mktemp" "-d")))
        options (assoc given :folder folder)
        [start total] (map (comp parse-long options) [:seed :count])
        failed (try
                 (transduce (comp (partition-all (:batch-size options))
                                  (partition-all (.availableProcessors (Runtime/getRuntime)))
                                  (map #(check-batches options %)))
                            +
                            (range start (+ start total)))
                 (finally (delete-tree folder)))]
    (println total "programs," failed "failed")
    (when (:jvm options) (println @*refused* "of them were refused by the JVM, and not compared with it"))
    (System/exit (min failed 1))))
