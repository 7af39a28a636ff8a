;; Runs on the JVM. Prints calls and their outcomes as lines of JSON: group, member, source, outcome.
(require '[clojure.edn :as edn] '[clojure.string :as str])
(import '(java.lang.reflect Constructor Executable Field Method Modifier))

(def folder (first *command-line-args*))
(def seed (parse-long (second *command-line-args*)))
(def wanted (re-pattern (nth *command-line-args* 2)))
(load-file (str folder "/show.clj"))
(def samples (edn/read-string (slurp (str folder "/samples.edn"))))
(def by-type (update-keys (merge (:arguments samples) (:swept samples)) str))

(defn json [text]
  (str \" (str/join (map #(if (and (<= 32 (int %) 126) (not (#{\" \\} %))) % (format "\\u%04x" (int %))) text)) \"))

(defn emit [group member source result] (println (str "[" (str/join "," (map json [group member source result])) "]")))

(defn pick [^java.util.Random random items] (nth items (.nextInt random (count items))))

(def unusable-outcome
  "A failure, or a zoned time so early that editions of the time zone database disagree on it."
  #"^(throws|refuses) |\b0\d{3}-\S*\[")

(defn record!
  "Prints up to two calls that return the same value twice, and then one that throws."
  [group member sources]
  (let [results (map (juxt identity outcome) (apply list (distinct sources)))
        values (take 2 (filter (fn [[source result]]
                                    (and (not (re-find unusable-outcome result)) (= result (outcome source))))
                                  results))
        thrown (when (seq values) (take 1 (filter #(str/starts-with? (second %) "throws ") (take 6 results))))]
    (doseq [[source result] (concat values thrown)] (emit group member source result))))

(def unswept-member
  #"(?i)^(wait|notify.*|getClass|now|.*random.*|shuffle|probablePrime|getAvailable.*|availableCharsets|describeConstable|resolveConstantDesc|spliterator|parallel.*|.*Async|delayedExecutor|defaultExecutor|newIncompleteFuture|minimalCompletionStage|completedStage|toRealPath|getFileSystem|toURL|getProvider|getChronology|getRules|checked.*|allocateDirect|alignmentOffset|alignedSlice|TYPE|SHORT_IDS|getDeclaringClass|get2DigitYearStart|aliases|toIdentityString|setDefault)$")

(def shows-identity? (memoize #(re-find #"@[0-9a-f]{4,}" (outcome %))))

(defn argument [random class-name ^Class type]
  (let [own (when (and (#{String CharSequence} type) (.nextBoolean random) (not= class-name "java.lang.String"))
              (seq (remove shows-identity? (map #(str "(str " % ")") (by-type class-name)))))]
    (some->> (or own (seq (by-type (.getName type)))) (pick random))))

(defn call [random class-name ^Executable member]
  (let [args (mapv #(argument random class-name %) (.getParameterTypes member))
        tail (str/join (map #(str " " %) args))]
    (when (every? some? args)
      (cond
        (instance? Constructor member) (str "(" class-name "." tail ")")
        (Modifier/isStatic (.getModifiers member)) (str "(" class-name "/" (.getName member) tail ")")
        (seq (by-type class-name))
        (str "(let [^" class-name " it (identity " (pick random (by-type class-name)) ")] "
             "[(." (.getName member) " it" tail ")" (when-not (str/includes? class-name ".stream.") " it") "])")))))

(defn sweep-class [class-name]
  (let [type (Class/forName class-name)
        internal? (fn [^Method m]
                    (and (#{"hashCode" "toString"} (.getName m))
                         (or (#{Object Enum java.math.MathContext} (.getDeclaringClass m))
                             (and (= java.util.EnumSet type) (= "hashCode" (.getName m)))
                             (re-find opaque-class class-name))))
        members (concat (remove internal? (.getMethods type))
                        (when-not (re-find #"Random|util.Date|CompletableFuture" class-name) (.getConstructors type)))]
    (doseq [^Executable member (sort-by str members)
            :let [short (if (instance? Constructor member) "new" (.getName member))
                  name (str short "(" (str/join "," (map #(.getSimpleName %) (.getParameterTypes member))) ")")
                  random (java.util.Random. (hash [seed class-name name]))]
            :when (not (or (re-find unswept-member short) (.isAnnotationPresent member Deprecated)
                           (and (.isSynthetic member) (not= type StringBuilder))))]
      (record! class-name name (keep identity (repeatedly 12 #(call random class-name member)))))
    (doseq [^Field field (.getFields type)
            :when (not (or (re-find unswept-member (.getName field)) (.isAnnotationPresent field Deprecated) (= type Character)))]
      (record! class-name (.getName field) [(str class-name "/" (.getName field))]))))

(doseq [class-name (sort (map str (keys (:swept samples)))) :when (re-find wanted class-name)] (sweep-class class-name))
(shutdown-agents)
