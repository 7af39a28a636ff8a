;; The references, names and functions of clojure.lang. Most members are a function of clojure.core under another name.

(defmembers clojure.lang.IAtom
  (.reset [this value] (reset! this value))
  (.compareAndSet [this old new] (compare-and-set! this old new))
  (.swap ([this f] (swap! this f)) ([this f x] (swap! this f x)) ([this f x y] (swap! this f x y))
         ([this f x y args] (apply swap! this f x y args))))

(defmembers clojure.lang.IAtom2
  (.resetVals [this value] (reset-vals! this value))
  (.swapVals ([this f] (swap-vals! this f)) ([this f x] (swap-vals! this f x)) ([this f x y] (swap-vals! this f x y))
             ([this f x y args] (apply swap-vals! this f x y args))))

(defmembers clojure.lang.IRef
  (.addWatch [this key f] (add-watch this key f))
  (.removeWatch [this key] (remove-watch this key))
  (.getValidator [this] (get-validator this))
  (.setValidator [this f] (set-validator! this f)))

(defmembers clojure.lang.IReference
  (.resetMeta [this meta] (reset-meta! this meta))
  (.alterMeta [this f args] (apply alter-meta! this f args)))

(defmembers clojure.lang.IBlockingDeref
  (.deref [this millis fallback] (deref this millis fallback)))

(defmembers clojure.lang.IDeref
  (.get [this] @this)
  (.getAsBoolean [this] (boolean @this))
  (.getAsInt [this] (Integer/valueOf (int @this)))
  (.getAsLong [this] (long @this))
  (.getAsDouble [this] (double @this)))

;; A hint makes a function any functional interface. These are the methods that IFn does not have for that.
(defmembers clojure.lang.Fn
  (.get [f] (f))
  (.getAsBoolean [f] (boolean (f)))
  (.getAsInt [f] (Integer/valueOf (int (f))))
  (.getAsLong [f] (long (f)))
  (.getAsDouble [f] (double (f)))
  (.applyAsInt [f & args] (Integer/valueOf (int (apply f args))))
  (.applyAsLong [f & args] (long (apply f args)))
  (.applyAsDouble [f & args] (double (apply f args)))
  (.execute [f task] (f task) nil)
  (.newThread [f task] (f task)))

;; Dispatch does not use these, but libraries that wrap the functions of a protocol look for them and pass them along.
(defclass clojure.lang.MethodImplCache [sym protocol methodk]
  (new [sym protocol methodk] (new clojure.lang.MethodImplCache sym protocol methodk))
  (.fnFor [_ c] (get (rt/extension protocol c) methodk)))

(def ^:private method-caches (delay (java.util.WeakHashMap.)))

(defn- protocol-cache
  "A cache for f if it is the function of a protocol, whose class is named after its var."
  [f]
  (when-let [[_ home method] (re-matches #"([^$]+)(?:\$.*)?\$([^$]+?)(?:__\d+)?" (rt/class-name (class f)))]
    (let [[home method] (map #(symbol (clojure.lang.Compiler/demunge %)) [home method])
          v             (some-> (find-ns home) (ns-resolve method))]
      (when-let [protocol (and (var? v) (identical? f @v) (:protocol (meta v)))]
        (new clojure.lang.MethodImplCache (symbol v) @protocol (keyword method))))))

(defmembers clojure.lang.AFunction
  (.-__methodImplCache ([f] (or (locking method-caches (.get @method-caches f)) (protocol-cache f)))
                       ([f cache] (locking method-caches (.put @method-caches f cache)) cache)))

(defmembers clojure.lang.RestFn
  (.getRequiredArity [f]
    (boxed-int (some #(when (= "doInvoke" (:name %)) (dec (count (:parameters %)))) (rt/own-members (class f))))))

(defmembers clojure.lang.Atom
  (new ([value] (atom value)) ([value metadata] (atom value :meta metadata))))

(defmembers clojure.lang.Volatile
  (new [value] (volatile! value))
  (.reset [this value] (vreset! this value)))

(defmembers clojure.lang.Reduced
  (new [value] (reduced value)))

(defmembers clojure.lang.Delay
  (force [value] (force value)))

(defmembers clojure.lang.Ref
  (new ([value] (ref value)) ([value metadata] (ref value :meta metadata)))
  (.set [this value] (ref-set this value))
  (.getHistoryCount [this] (ref-history-count this))
  (.alter [this f args] (apply alter this f args))
  (.commute [this f args] (apply commute this f args))
  (.touch [this] (ensure this) nil)
  (.getMinHistory [this] (boxed-int (ref-min-history this)))
  (.getMaxHistory [this] (boxed-int (ref-max-history this)))
  (.setMinHistory [this n] (ref-min-history this n))
  (.setMaxHistory [this n] (ref-max-history this n)))

(defmembers clojure.lang.LockingTransaction
  (runInTransaction [f] (dosync (.call ^Callable f))))

(defmembers clojure.lang.Agent
  (.getError [this] (agent-error this))
  (.getErrorHandler [this] (error-handler this))
  (.getErrorMode [this] (error-mode this))
  (new ([value] (agent value)) ([value metadata] (agent value :meta metadata)))
  (releasePendingSends [] (boxed-int (release-pending-sends)))
  (shutdown [] (shutdown-agents))
  (.dispatch [this f args executor] (apply send-via executor this f args))
  (.restart [this value clear?] (restart-agent this value :clear-actions clear?))
  (.setErrorHandler [this f] (set-error-handler! this f))
  (.setErrorMode [this mode] (set-error-mode! this mode)))

(defmembers clojure.lang.Named
  (.getName [this] (name this))
  (.getNamespace [this] (namespace this)))

(defmembers clojure.lang.Keyword
  (intern ([name] (keyword name)) ([qualifier name] (keyword qualifier name)))
  (find ([name] (find-keyword name)) ([qualifier name] (find-keyword qualifier name))))

(defmembers clojure.lang.Symbol
  (intern ([name] (symbol name)) ([qualifier name] (symbol qualifier name)))
  (create ([name] (symbol name)) ([qualifier name] (symbol qualifier name))))

(defmembers clojure.lang.Settable
  (.doSet [this value] (var-set this value))
  (.doReset [this value] (.bindRoot ^clojure.lang.Var this value) value))

(defmembers clojure.lang.Var
  (find [name] (find-var name))
  (intern ([home name] (intern (if (symbol? home) (create-ns home) home) name))
          ([home name root] (intern home name root))
          ([home name root replace?]
           (let [v (intern home name)]
             (if (or replace? (not (.hasRoot ^clojure.lang.Var v))) (intern home name root) v))))
  (internPrivate [home name] (intern (create-ns (symbol home)) (with-meta (symbol name) {:private true})))
  (pushThreadBindings [bindings] (push-thread-bindings bindings))
  (popThreadBindings [] (pop-thread-bindings))
  (getThreadBindings [] (get-thread-bindings))
  (getThreadBindingFrame [] (get-thread-bindings))
  (cloneThreadBindingFrame [] (get-thread-bindings))
  (.set [this value] (var-set this value))
  (.isBound [this] (bound? this))
  (.alterRoot [this f args] (apply alter-var-root this f args))
  (.commuteRoot [this f] (alter-var-root this f) nil)
  (.alter [this f args] (var-set this (apply f @this args)) this)
  (.fn [this] @this)
  (.getTag [this] (:tag (meta this)))
  (.setTag [this tag] (alter-meta! this assoc :tag tag) nil))

(defmembers clojure.lang.Namespace
  (all [] (all-ns))
  (find [name] (find-ns name))
  (findOrCreate [name] (create-ns name))
  (remove [name] (remove-ns name))
  (.intern [this name] (intern this name))
  (.getAliases [this] (ns-aliases this))
  (.getMappings [this] (ns-map this))
  (.unmap [this name] (ns-unmap this name))
  (.removeAlias [this name] (ns-unalias this name)))

(defmembers clojure.lang.MultiFn
  (.getPreferTable [this] (prefers this))
  (.preferMethod [this x y] (prefer-method this x y))
  (.reset [this] (remove-all-methods this))
  (.getMethod [this key] (get-method this key))
  (.getMethodTable [this] (methods this))
  (.removeMethod [this key] (remove-method this key))
  (.addMethod [this key method] (rt/add-method this key method))
  (new [name dispatch default hierarchy] (rt/new-multimethod (symbol name) dispatch {:default default :hierarchy hierarchy}))
  (.-defaultDispatchVal [this] (:default @(rt/method-tables this)))
  (.-hierarchy [this] (:hierarchy @(rt/method-tables this))))
