(ns clj-jit.editor.debugger
  "CIDER's debugger. #break stops after one form, and #dbg after each form within one. A thread that stops asks the
  editor what to do, and waits for the answer."
  (:require [clj-jit.editor.errors :as errors]
            [clj-jit.editor.inspector :as inspector]
            [clj-jit.editor.instrument :as instrument]
            [clj-jit.editor.requests :refer [brief]]
            [clj-jit.inspect :as jit]
            [clojure.string :as str]))

(def ^:private editor "The request whose replies are the questions." (atom nil))

(def ^:private questions "The promise of an answer, by key." (atom {}))

(def ^:private ^ThreadLocal skipping
  "Which stops this thread passes: a map of the place of their form to a function of their coordinates."
  (ThreadLocal.))

(def ^:private commands [:continue :continue-all :next :in :out :here :eval :inspect :inspect-prompt :locals :inject :stacktrace :quit])

(defn- ask [message]
  (let [key (str (random-uuid)) answer (promise)]
    (swap! questions assoc key answer)
    (try
      ((:reply @editor) (assoc message :key key :status [:need-debug-input]))
      (let [text @answer] (when-not (str/blank? text) (read-string text)))
      (finally (swap! questions dissoc key)))))

(defn- within? [outer inner]
  (= outer (take (count outer) inner)))

(defn- before?
  "Whether the form at the coordinates a has its value before the one at b."
  [a b]
  (if-let [[x y] (first (remove #(apply = %) (map vector a b)))]
    (and (int? x) (int? y) (< x y))
    (> (count a) (count b))))

(defn enter
  "Has this thread stop again in the form at place, which it is starting afresh."
  [place]
  (.set skipping (dissoc (.get skipping) place)))

;; Each evaluation has an *out* of its own, which is how continue-all knows its end.
(defn- converse [place coordinates locals value]
  (let [skip #(.set skipping (assoc (.get skipping) %1 %2))]
    (loop [shown nil]
      (let [answer    (ask (merge place
                                  {:coor coordinates :input-type commands :debug-value (brief value) :original-ns (:ns place)
                                   :locals (for [[local value] (sort-by key locals)] [local (brief value)])}
                                  shown))
            evaluated (fn [prompt]
                        (let [form (if (and (map? answer) (contains? answer :code))
                                     (:code answer)
                                     (ask {:input-type :expression :prompt prompt}))]
                          (try {:value (jit/eval-with locals form)}
                               (catch Exception e
                                 ((:reply @editor) {:status [:eval-error] :causes (errors/causes e) :caught-msg (ex-message e)})))))
            page      (fn [value] {:inspect (inspector/start @editor value)})]
        (case (:response answer answer)
          (:next :in)     value
          :continue       (do (skip place (constantly true)) value)
          :continue-all   (let [out *out*] (skip :all (fn [_] (identical? out *out*))) value)
          :out            (let [parent (vec (butlast coordinates))] (skip place #(and (not= parent %) (within? parent %))) value)
          :here           (do (skip place #(before? % (:coord answer))) value)
          :eval           (recur (some->> (evaluated "Expression to evaluate: ") :value brief (hash-map :debug-value)))
          :inject         (if-let [result (evaluated "Expression to inject: ")] (:value result) (recur nil))
          :inspect        (recur (page value))
          :inspect-prompt (recur (some-> (evaluated "Inspect value: ") :value page))
          :locals         (recur (page locals))
          :stacktrace     (do ((:reply @editor) {:status [:stack] :causes (errors/causes (Exception. "The calls under way"))})
                              (recur nil))
          :quit           (throw (ex-info "The debugger was quit" {}))
          (recur nil))))))

(defn stop
  "Shows the editor value, as that of the form at these coordinates in the one at place. Returns the value to go on with."
  [place coordinates locals value]
  (let [skipped? #(when-let [skips? (get (.get skipping) %)] (skips? coordinates))]
    (if (or (nil? @editor) (skipped? :all) (skipped? place))
      value
      (binding [*ns* (or (find-ns (:ns place)) *ns*)]
        (converse place coordinates locals value)))))

(defmacro stopping
  "Evaluates form, and stops."
  [place coordinates form]
  `(stop '~place ~coordinates ~(jit/locals-form &env) ~form))

(defmacro stepping
  "Evaluates form, and stops after each form within it."
  [place form]
  `(do (enter '~place)
       ~(instrument/with-stops &env (fn [at form] `(stopping ~place ~at ~form)) `(enter '~place) form)))

(defn- place-of
  "Where the editor is to find form. It writes #dbg before a whole form itself, which puts the reader's lines out by one."
  [{:keys [code file file-path line column id]} form whole?]
  (let [file (or file-path (when code file))]
    (merge {:ns (ns-name *ns*) :original-id id}
           (cond
             whole?                       {:code code :file file :line line :column column}
             (and file (:line (meta form))) (assoc (select-keys (meta form) [:line :column]) :file file)
             :else                        {:code (pr-str form)}))))

(defn readers
  "Returns the functions for the tags #dbg and #break, in the code of request."
  [request]
  {'dbg   (fn [form] `(stepping ~(place-of request form (str/starts-with? (str (:code request)) "#dbg")) ~form))
   'break (fn [form] (let [place (place-of request form false)] `(do (enter '~place) (stopping ~place [] ~form))))})

(def operations
  "The operations, by name."
  {"init-debugger" (fn [request] (reset! editor request) nil)
   "debug-input"   (fn [{:keys [key input]}] (some-> (@questions key) (deliver input)) nil)})
