(ns hostile.subjects
  "What the sweep calls. A subject has a :name, a :group that shares a process, the :samples that it
  takes, perhaps the class of its :target, and a :form of the call for any argument forms."
  (:require [clojure.string :as str]
            [hostile.samples :as samples]))

(def ^:private left-out
  "These start or end processes, reach outside the folder, or take away what the sweep itself needs."
  #{"clojure.java.shell" "clojure.java.process" "clj-jit.native"
    "java.lang.Process" "java.lang.ProcessBuilder" "java.lang.Runtime"
    "java.lang.System/exit" "clojure.main/main" "clojure.java.io/make-parents" "clojure.core/shutdown-agents"
    "clojure.core/pop-thread-bindings" "clojure.core/push-thread-bindings" "clojure.lang.Var/popThreadBindings"
    "clojure.lang.Var/pushThreadBindings"})

(defn- syntax
  "Code is compiled and never run."
  [group operator]
  {:name (str operator) :group group :samples samples/code
   :form (fn [arguments] `(do (eval (list '~'fn* '~'[a] (list '~operator ~@arguments))) nil))})

(defn- special-forms []
  (map #(syntax "special-forms" %)
       '[def if do let* loop* recur fn* letfn* quote var throw try new set! . case* deftype* reify*
         monitor-enter monitor-exit clojure.core/import*]))

(defn- vars [namespace]
  (require (symbol namespace))
  (for [[_ var] (sort-by key (ns-publics (symbol namespace)))
        :when (ifn? @var)]
    (if (:macro (meta var))
      (syntax namespace (symbol var))
      {:name (str (symbol var)) :group namespace :samples samples/values :form #(cons (symbol var) %)})))

(defn- member [[class-name member-name]]
  (let [instance? (str/starts-with? member-name ".")
        operator (if instance? (symbol member-name) (symbol class-name (str/replace member-name #"^-" "")))]
    {:name (str class-name "/" member-name) :group class-name :samples (into samples/values samples/host-objects)
     :target (when instance? (resolve (symbol class-name)))
     :form #(cons operator %)}))

(defn groups []
  (->> (concat ["special-forms"] (clj-jit.rt/bundled-namespaces) (map first (clj-jit.rt/host-members)))
       distinct
       (remove left-out)))

(defn in-group [group]
  (->> (cond
         (= group "special-forms") (special-forms)
         (some #{group} (clj-jit.rt/bundled-namespaces)) (vars group)
         :else (map member (distinct (filter #(= group (first %)) (clj-jit.rt/host-members)))))
       (remove (comp left-out :name))))
