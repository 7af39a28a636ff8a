;; proxy. Each instance has a map from method names to functions, which its methods call. If its class is not
;; abstract it also has a base: the instance of that class that has its state, and answers the other methods.

(defn rt/written-arities
  "[name count] for each number of arguments that a method of a proxy takes. A variadic arity stands for those that
  the classes declare, and for the small ones, since a protocol's are not listed."
  [classes [method & forms]]
  (for [[params] (rt/arities forms)
        :let [required (count (take-while #(not= '& %) params))]
        n (if (= required (count params)) [required] (range required 21))
        :when (or (< n (max 5 (inc required))) (seq (rt/inherited-signatures classes [method (range (inc n))])))]
    [(name method) n]))

(defn rt/abstract-arities
  "[name count] for each abstract method of the classes."
  [classes]
  (for [c classes {:keys [name flags parameters]} (rt/public-members c) :when (bit-test flags 10)]
    [name (count parameters)]))

(defn rt/as-int
  "x as an Integer if it is a Long."
  [x]
  (if (instance? Long x) (Integer/valueOf (int x)) x))

(defn rt/mapped-method
  "The method of reify* that calls the function which the volatile mappings has for it, or else the inherited one."
  [classes mappings [method n]]
  (let [args       (vec (repeatedly n gensym))
        signatures (map second (rt/inherited-signatures classes [method (cons 'this args)]))
        narrowed   (fn [index arg]
                     (let [types (set (map #(nth % index) signatures))]
                       (if (and (types Integer/TYPE) (not-any? types [Long/TYPE Object])) `(rt/as-int ~arg) arg)))]
    `(~(symbol method) [~'this ~@args]
      (if-let [f# (get (deref ~mappings) ~method)]
        (f# ~'this ~@(map-indexed narrowed args))
        ~(if (some #(seq (rt/signatures % (str "." method) n)) (remove rt/interface? (cons Object classes)))
           (rt/super-call (symbol method) args)
           `(throw (UnsupportedOperationException. ~method)))))))

(defn rt/remapped
  "mappings with changes, which may only be to the methods with these names."
  [mappings changes names]
  (doseq [[method f] changes :when (and f (not (contains? names method)))]
    (rt/absent (str "Adding the method " method " to a proxy that was made without it")))
  (merge mappings changes))

(defn rt/proxy-object
  "The form of a proxy of the classes that has no base yet. One with no methods fs has room for the abstract ones."
  [classes fs inherited]
  (let [mappings (gensym "mappings")
        arities  (distinct (if (seq fs)
                             (mapcat #(rt/written-arities classes %) fs)
                             (concat (rt/abstract-arities classes) [["toString" 0] ["hashCode" 0] ["equals" 1]])))
        names    (set (map first arities))
        function (fn [forms] `(fn ~@(for [[params & body] (rt/arities forms)] `([~'this ~@params] ~@body))))
        methods  (concat (map #(rt/mapped-method classes mappings %) arities)
                         (for [[arity [[method params & body]]] (group-by (fn [[method params]] [(name method) (count params)]) inherited)
                               :when (not-any? #{arity} arities)]
                           `(~method [~'this ~@params] ~@body))
                         [`(__getClojureFnMappings [~'this] (deref ~mappings))
                          `(__initClojureFnMappings [~'this m#] (vreset! ~mappings (rt/remapped nil m# ~names)))
                          `(__updateClojureFnMappings [~'this m#] (vswap! ~mappings rt/remapped m# ~names))])
        supers   (distinct (concat classes [clojure.lang.IProxy]))]
    `(let [~mappings (volatile! ~(into {} (for [[method written] (group-by (comp name first) fs)]
                                            [method (function (mapcat (comp rt/arities rest) written))])))]
       (reify* ~(with-meta (mapv #(symbol (rt/class-name %)) supers) {:proxy true})
               ~@(rt/method-forms supers methods)))))

(defn rt/superclass-among
  "The one of the classes that is not an interface, or Object."
  [classes]
  (or (first (remove rt/interface? classes)) Object))

(defmacro proxy
  "Yields an object of a class and interfaces, with methods written (name [args...] body) that see it
  as this. args go to the constructor. The class can be any built-in one that has instances, or one of the common
  abstract ones."
  [class-and-interfaces args & fs]
  (let [classes   (map #(or (:on-interface (rt/protocol-named %)) (resolve %)) class-and-interfaces)
        parent    (rt/superclass-among classes)
        defines?  (set (map (comp name first) fs))
        this      (gensym "proxy__")]
    `(let [~this ~(rt/proxy-object classes fs (rt/inherited-methods parent args defines?))]
       (vreset! (rt/base-cell ~this) ~(rt/proxy-base parent this args defines?))
       ~this)))

(defmacro proxy-super
  "In a method of a proxy, calls the method meth that its superclass has."
  [meth & args]
  (rt/super-call meth args))

(defn proxy-mappings
  "Returns the map from method names to the functions that carry them out for proxy."
  [proxy]
  (.__getClojureFnMappings proxy))

(defn init-proxy
  "Gives proxy a new map from method names to functions, which take it first. Returns proxy."
  [proxy mappings]
  (doto proxy (.__initClojureFnMappings mappings)))

(defn update-proxy
  "Like init-proxy, but keeps the functions that mappings does not name. nil restores the inherited method."
  [proxy mappings]
  (doto proxy (.__updateClojureFnMappings mappings)))

(defn proxy-call-with-super
  "Calls call while the proxy this has no function of its own for the method named meth."
  [call this meth]
  (let [own (proxy-mappings this)]
    (try
      (update-proxy this {meth nil})
      (call)
      (finally (init-proxy this own)))))

(def rt/proxy-classes
  "An atom of, for each class from get-proxy-class, the :classes that it was asked for and the :make of an instance."
  (atom {}))

(defn get-proxy-class
  "Returns the class of the proxies that construct-proxy makes for bases: at most one class, and interfaces."
  [& bases]
  (or (some (fn [[c {:keys [classes]}]] (when (= classes (set bases)) c)) @rt/proxy-classes)
      (let [make (eval `(fn [] ~(rt/proxy-object bases nil nil)))
            c    (class (make))]
        (swap! rt/proxy-classes assoc c {:classes (set bases) :make make})
        c)))

(defn construct-proxy
  "Returns an instance of c, which get-proxy-class gave. It has no methods of its own until init-proxy."
  [c & ctor-args]
  (let [{:keys [classes make]} (or (@rt/proxy-classes c) (rt/absent "construct-proxy of a class not from get-proxy-class"))
        parent (rt/superclass-among classes)
        object (make)]
    (when-not (rt/stateless? parent)
      (vreset! (rt/base-cell object) (apply (rt/member parent "new" nil) ctor-args)))
    object))

(defn proxy-name
  "Returns the name that the JVM gives a proxy class of super and interfaces in the current namespace."
  [super interfaces]
  (let [names (apply sorted-set (map rt/class-name interfaces))
        parts (concat [(str (namespace-munge *ns*) ".proxy") (rt/class-name super)]
                      (map #(re-find #"[^.]*$" %) names)
                      [(Integer/toHexString (hash names))])]
    (apply str (interpose "$" parts))))

(defn method-sig
  "Returns the name, the parameter types and the result type of the reflected method meth."
  [meth]
  [(.getName meth) (seq (.getParameterTypes meth)) (.getReturnType meth)])
