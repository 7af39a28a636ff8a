;; Swapping atoms, and the macros over volatiles, delays and monitors.

(declare update update-in assoc-in)

(defmacro rt/at-path
  "Yields what the form change makes of the local path, which is where the function f stores if given key-or-keys
  first. It is nil unless f is at-key or at-keys."
  [[path f key-or-keys] [at-key at-keys] change]
  `(when-let [~path (cond (identical? ~f ~at-key) [~key-or-keys] (identical? ~f ~at-keys) ~key-or-keys)]
     ~change))

;; The old state must outlast f, which may throw or look at the atom. So a function would copy all that it changes.
;; Those that say where they store are done in two steps instead: the new value is computed, and then put in place.

(defn swap!
  "Sets the atom to (f its-value args...) and returns that. f is called again if the atom
  changed meanwhile, so it should have no effects."
  ([atom f] (rt/swap atom f))
  ([atom f x]
   (or (when (identical? f conj) (rt/conj-in-place atom x))
       (rt/swap atom f x)))
  ([atom f x y]
   (or (rt/at-path [path f x] [assoc assoc-in] (rt/assoc-in-place atom path y))
       (rt/at-path [path f x] [update update-in] (rt/update-in-place atom path y))
       (rt/swap atom f x y)))
  ([atom f x y & args]
   (or (rt/at-path [path f x] [update update-in] (rt/update-in-place atom path #(apply y % args)))
       (rt/swap atom f x y args))))

(defmacro vswap!
  "Sets the volatile vol to (f its-value args...), not atomically, and yields the new value."
  [vol f & args]
  `(let [vol# ~vol]
     (vreset! vol# (~f (deref vol#) ~@args))))

(defmacro delay
  "Yields a delay: body is evaluated at the first deref or force, and its outcome kept for later ones."
  [& body]
  `(rt/delay ~(rt/thunk body)))

(defmacro locking
  "Evaluates body while holding the lock of x. A thread may take a lock that it holds already."
  [x & body]
  `(let [lock# ~x]
     (rt/enter-monitor lock#)
     (try ~@body (finally (rt/exit-monitor lock#)))))
