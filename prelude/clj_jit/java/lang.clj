;; The members of Class that look things up, the typed ones of Array, and Package.

(defn- as-methods [members]
  (for [member (filter rt/method? members)] (new java.lang.reflect.Method member)))

(defn- as-fields [members]
  (for [member (filter rt/field? members)] (new java.lang.reflect.Field member)))

(defn- as-constructors [members]
  (for [member members :when (= "new" (:key member))] (new java.lang.reflect.Constructor member)))

(defn- no-such-method [c method-name types]
  (NoSuchMethodException. (str (rt/class-name c) "." method-name "(" (joined "," (map #(some-> % rt/class-name) types)) ")")))

(defn- taking [types members]
  (filter #(= (vec types) (:parameters %)) members))

(defn- called [member-name members]
  (filter #(= member-name (:name %)) members))

(defn- find-method [c members method-name types]
  (or (first (as-methods (taking types (called method-name members))))
      (throw (no-such-method c method-name types))))

(defn- find-constructor [c members types]
  (or (first (as-constructors (taking types members)))
      (throw (no-such-method c "<init>" types))))

(defn- find-field [members field-name]
  (or (first (as-fields (called field-name members)))
      (throw (NoSuchFieldException. field-name))))

(def ^:private primitive-descriptors
  {"boolean" "Z" "byte" "B" "char" "C" "short" "S" "int" "I" "long" "J" "float" "F" "double" "D" "void" "V"})

(defn- type-descriptor [^Class c]
  (let [path (.replace ^String (rt/class-name c) "." "/")]
    (if (.isArray c) path (primitive-descriptors path (str "L" path ";")))))

(defn- outer-class
  "The class in which c is declared, or nil. What Clojure compiles is in none, whatever its name."
  [c]
  (when (rt/listed? c)
    (some-> (re-matches #"(.*)\$[^$]*" (rt/class-name c)) second rt/type-named)))

(defn- resource-of-class
  "The resource at path, which starts from the package of c unless it starts with a slash."
  [^Class c ^String path]
  (let [folder (.replace (.getPackageName c) "." "/")]
    (first (rt/resources (cond (.startsWith path "/") (subs path 1) (empty? folder) path :else (str folder "/" path))))))

;; No class comes from a jar's manifest, so no package has a title, version or vendor.
(defclass java.lang.Package [package-name]
  (.getName [_] package-name)
  (.getImplementationTitle [_] nil)
  (.getImplementationVendor [_] nil)
  (.getImplementationVersion [_] nil)
  (.toString [_] (str "package " package-name))
  (.hashCode [_] (.hashCode ^String package-name))
  (.equals [this other] (and (identical? (class this) (class other)) (= package-name (.getName other)))))

(defmembers java.lang.Class
  (forPrimitiveName [type-name] (when (primitive-descriptors type-name) (rt/type-named type-name)))
  (.descriptorString [c] (type-descriptor c))
  (.asSubclass [c parent] (if (.isAssignableFrom ^Class parent c) c (throw (ClassCastException. (str c)))))
  (.isAnnotation [c] (has-flag? (rt/class-flags c) 0x2000))
  (.isSynthetic [c] (has-flag? (rt/class-flags c) 0x1000))
  (.isRecord [c] (= java.lang.Record (.getSuperclass ^Class c)))
  (.isMemberClass [c] (some? (outer-class c)))
  (.getDeclaringClass [c] (outer-class c))
  (.getEnclosingClass [c] (outer-class c))
  (.getPackage [c] (when-not (or (.isArray ^Class c) (.isPrimitive ^Class c)) (new java.lang.Package (.getPackageName ^Class c))))
  (.isAnonymousClass [_] false)
  (.isLocalClass [_] false)
  (.isHidden [_] false)
  (.desiredAssertionStatus [_] false)
  (.getResource [c path] (resource-of-class c path))
  (.getResourceAsStream [c path] (some-> (resource-of-class c path) .openStream))
  (.getMethods [c] (into-array java.lang.reflect.Method (as-methods (rt/public-members c))))
  (.getDeclaredMethods [c] (into-array java.lang.reflect.Method (as-methods (rt/own-members c))))
  (.getMethod [c method-name types] (find-method c (rt/public-members c) method-name types))
  (.getDeclaredMethod [c method-name types] (find-method c (rt/own-members c) method-name types))
  (.getFields [c] (into-array java.lang.reflect.Field (as-fields (rt/public-members c))))
  (.getDeclaredFields [c] (into-array java.lang.reflect.Field (as-fields (rt/own-members c))))
  (.getField [c field-name] (find-field (rt/public-members c) field-name))
  (.getDeclaredField [c field-name] (find-field (rt/own-members c) field-name))
  (.getConstructors [c] (into-array java.lang.reflect.Constructor (as-constructors (rt/public-members c))))
  (.getDeclaredConstructors [c] (into-array java.lang.reflect.Constructor (as-constructors (rt/own-members c))))
  (.getConstructor [c types] (find-constructor c (rt/public-members c) types))
  (.getDeclaredConstructor [c types] (find-constructor c (rt/own-members c) types))
  (.getEnumConstants [c] (when (.isEnum ^Class c) ((rt/member c "values" nil))))
  (.getModifiers [c] (rt/class-flags c))
  (.newInstance [c] ((rt/member c "new" nil)))
  (.cast [c x] (cast c x)))

(defn- widened-element
  "The element of an array of a primitive type, as the type c."
  [c array index]
  (when-not (.isPrimitive (.getComponentType (class array)))
    (throw (IllegalArgumentException. "Argument is not an array of primitive type")))
  (argument-for c (java.lang.reflect.Array/get array index)))

(defn- store-widened [array index x]
  (java.lang.reflect.Array/set array index (argument-for (.getComponentType (class array)) x)))

(defmembers java.lang.reflect.Array
  (getBoolean [array index] (widened-element Boolean/TYPE array index))
  (getByte [array index] (widened-element Byte/TYPE array index))
  (getChar [array index] (widened-element Character/TYPE array index))
  (getShort [array index] (widened-element Short/TYPE array index))
  (getInt [array index] (widened-element Integer/TYPE array index))
  (getLong [array index] (widened-element Long/TYPE array index))
  (getFloat [array index] (widened-element Float/TYPE array index))
  (getDouble [array index] (widened-element Double/TYPE array index))
  (setBoolean [array index x] (store-widened array index (boolean x)))
  (setByte [array index x] (store-widened array index (byte x)))
  (setChar [array index x] (store-widened array index (char x)))
  (setShort [array index x] (store-widened array index (short x)))
  (setInt [array index x] (store-widened array index (int x)))
  (setLong [array index x] (store-widened array index (long x)))
  (setFloat [array index x] (store-widened array index (float x)))
  (setDouble [array index x] (store-widened array index (double x))))
