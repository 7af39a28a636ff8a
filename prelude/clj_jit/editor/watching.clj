(ns clj-jit.editor.watching
  "Shows an editor the calls of functions, and what any thread prints."
  (:require [clj-jit.editor.requests :refer [brief home]]))

(def ^:private ^:dynamic *depth* 0)

(defn- tracer [v f]
  (with-meta (fn [& args]
               (let [margin (apply str (repeat *depth* "│ "))]
                 (println (str margin (brief (cons (symbol v) args))))
                 (let [result (binding [*depth* (inc *depth*)] (apply f args))]
                   (println (str margin "└─→ " (brief result)))
                   result)))
             {::original f}))

(defn- traceable? [v]
  (and (not (:macro (meta v))) (fn? @v)))

(defn- traced? [v]
  (and (traceable? v) (contains? (meta @v) ::original)))

(defn- set-traced [v on?]
  (when (and (traceable? v) (not= on? (traced? v)))
    (alter-var-root v #(if on? (tracer v %) (::original (meta %))))))

(defn- toggle
  "Traces the vars unless any is traced, and then none. Returns what it did."
  [vars]
  (let [on? (not-any? traced? vars)]
    (run! #(set-traced % on?) vars)
    (if on? :traced :untraced)))

(defn- toggle-var [request]
  (let [v (ns-resolve (home request) (symbol (:sym request)))]
    {:var-name v :var-status (cond (not (var? v)) :not-found (traceable? v) (toggle [v]) :else :not-traceable)}))

(defn- toggle-namespace [request]
  {:ns-status (if-let [namespace (find-ns (symbol (:ns request)))] (toggle (vals (ns-interns namespace))) :not-found)})

(def ^:private subscribers "The function that answers each session which wants all output." (atom {}))

(defn- tee [^java.io.Writer original field]
  (java.io.PrintWriter.
   (PrintWriter-on (fn [text]
                     (doto original (.write ^String text) .flush)
                     (run! #(% {field text}) (vals @subscribers)))
                   nil)
   true))

(def ^:private teed
  (delay (alter-var-root #'*out* tee :out) (alter-var-root #'*err* tee :err)))

(def operations
  "The operations, by name."
  {"out-subscribe"    (fn [{:keys [session reply]}] @teed (swap! subscribers assoc session reply) {:out-subscribe session})
   "out-unsubscribe"  (fn [{:keys [session]}] (swap! subscribers dissoc session) {:out-unsubscribe session})
   "toggle-trace-ns"  toggle-namespace
   "toggle-trace-var" toggle-var})
