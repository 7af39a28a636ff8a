;; The macros over volatiles, delays and monitors.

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
