;; What the classes of every package share.

(defn- required
  "x, which Java does not allow to be nil."
  [x]
  (if (nil? x) (throw (NullPointerException.)) x))

(defn- demand
  "Returns x, which must be an instance of the class c."
  [c x]
  (if (nil? x) (throw (NullPointerException.)) (cast c x)))

(defn- refuse-argument [& words] (throw (IllegalArgumentException. ^String (apply str words))))

(defn- boxed-int [n]
  (Integer/valueOf (int n)))

(defn- joined [separator items]
  (clojure.string/join separator items))

(defn- charset-of [charset-or-name]
  (cond-> charset-or-name (string? charset-or-name) java.nio.charset.Charset/forName))

(defn- lambda-for
  "An argument that Java types as a functional interface with this method, as a function."
  [method f]
  (if (ifn? (required f)) f (partial (rt/member nil (str "." method) nil) f)))

(defn- identity-text
  "What Object's toString gives for x."
  [x]
  (str (rt/class-name (class x)) "@" (Integer/toHexString (System/identityHashCode x))))

(defmacro ^:private defhidden
  "Defines a type that Java has no public name for, under a class or interfaces. (Name. fields...) makes an instance."
  [short-name fields interfaces & methods]
  `(def ~(with-meta (symbol (str short-name "-type")) {:private true})
     (deftype* ~(symbol (rt/qualified-class-name short-name)) :type ~fields ~(with-meta interfaces {:proxy true})
               ~@(rt/method-forms (map resolve interfaces) methods))))
