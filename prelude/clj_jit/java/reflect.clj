;; java.lang.reflect. A member's signature is the JDK's, and it is shown only if it works here.

(def ^:private modifier-words
  [[1 "public"] [4 "protected"] [2 "private"] [1024 "abstract"] [8 "static"] [16 "final"] [128 "transient"]
   [64 "volatile"] [32 "synchronized"] [256 "native"] [2048 "strictfp"] [512 "interface"]])

(defn- has-flag? [flags flag]
  (not (zero? (bit-and flags flag))))

(defn- modifier-text [flags]
  (joined " " (for [[flag word] modifier-words :when (has-flag? flags flag)] word)))

(defmembers java.lang.reflect.Modifier
  (-PUBLIC [] (int 1))
  (-PRIVATE [] (int 2))
  (-PROTECTED [] (int 4))
  (-STATIC [] (int 8))
  (-FINAL [] (int 16))
  (-SYNCHRONIZED [] (int 32))
  (-VOLATILE [] (int 64))
  (-TRANSIENT [] (int 128))
  (-NATIVE [] (int 256))
  (-INTERFACE [] (int 512))
  (-ABSTRACT [] (int 1024))
  (-STRICT [] (int 2048))
  (isPublic [flags] (has-flag? flags 1))
  (isPrivate [flags] (has-flag? flags 2))
  (isProtected [flags] (has-flag? flags 4))
  (isStatic [flags] (has-flag? flags 8))
  (isFinal [flags] (has-flag? flags 16))
  (isSynchronized [flags] (has-flag? flags 32))
  (isVolatile [flags] (has-flag? flags 64))
  (isTransient [flags] (has-flag? flags 128))
  (isNative [flags] (has-flag? flags 256))
  (isInterface [flags] (has-flag? flags 512))
  (isAbstract [flags] (has-flag? flags 1024))
  (isStrict [flags] (has-flag? flags 2048))
  (classModifiers [] (int 0xc1f))
  (interfaceModifiers [] (int 0xc0f))
  (constructorModifiers [] (int 0x7))
  (methodModifiers [] (int 0xd3f))
  (fieldModifiers [] (int 0xdf))
  (parameterModifiers [] (int 0x10))
  (toString [flags] (modifier-text flags)))

(defn- argument-for
  "The value that a parameter of the class c gets for x. A number may only be widened."
  [c x]
  (let [integers [Byte Short Integer Long Float Double]
        within   #(some #{(class x)} (take % integers))
        suited   (case (rt/class-name c)
                   "byte"    (when (within 1) [x])
                   "short"   (when (within 2) [(short x)])
                   "int"     (when (or (within 3) (char? x)) [(int x)])
                   "long"    (when (or (within 4) (char? x)) [(long x)])
                   "float"   (when (within 5) [(float x)])
                   "double"  (when (within 6) [(double x)])
                   "char"    (when (char? x) [x])
                   "boolean" (when (boolean? x) [x])
                   (when (or (nil? x) (instance? c x)) [x]))]
    (first (or suited (throw (IllegalArgumentException. "argument type mismatch"))))))

(defn- instance-for
  "The arguments that come before those of the parameters: target, unless the member is static."
  [{:keys [owner key]} target]
  (cond
    (not (.startsWith ^String key ".")) nil
    (nil? target)            (throw (NullPointerException.))
    (instance? owner target) [target]
    :else (throw (IllegalArgumentException.
                  (str "object of type " (rt/class-name (class target)) " is not an instance of " (rt/class-name owner))))))

(defn- invoke-member [{:keys [owner key parameters] :as member} target args]
  (let [instance (instance-for member target)]
    (when-not (= (count args) (count parameters))
      (throw (IllegalArgumentException. (str "wrong number of arguments: " (count args) " expected: " (count parameters)))))
    (let [args (into (vec instance) (map argument-for parameters args))]
      (try (apply (rt/member owner key parameters) args)
           (catch Throwable thrown
             (throw (java.lang.reflect.InvocationTargetException. thrown nil)))))))

(defn- member-text [{:keys [owner key flags result parameters exceptions] :as member}]
  (let [type-names #(joined "," (map Class/.getTypeName %))
        field?     (rt/field? member)
        default?   (and (rt/interface? owner) (not (has-flag? flags 0x408)))
        qualified  (cond-> (rt/class-name owner) (not= "new" key) (str "." (:name member)))]
    (joined " " (filter seq [(modifier-text (bit-and flags (if field? (java.lang.reflect.Modifier/fieldModifiers) (java.lang.reflect.Modifier/methodModifiers))))
                             (when default? "default")
                             (when-not (= "new" key) (.getTypeName ^Class result))
                             (cond-> qualified (not field?) (str "(" (type-names parameters) ")"))
                             (when (seq exceptions) (str "throws " (type-names exceptions)))]))))

(defn- can-access?
  "True, as every member that is shown works. Throws if target does not suit the member."
  [{:keys [owner key] :as member} target]
  (when-some [fault (cond
                      (not (.startsWith ^String key ".")) (when (some? target) (str "non-null object for " (member-text member)))
                      (nil? target)                       (str "null object for " (member-text member))
                      (not (instance? owner target))      (str "object is not an instance of " (rt/class-name owner)))]
    (throw (IllegalArgumentException. ^String fault)))
  true)

(defmacro ^:private defmember-class
  "Defines a class whose instances show one of the maps of rt/own-members, as the field member."
  [class-name & members]
  `(defclass ~class-name [~'member]
     ~@'[(.getDeclaringClass [_] (:owner member))
         (.getModifiers [_] (:flags member))
         (.isSynthetic [_] false)
         (.setAccessible [_ _] nil)
         (.trySetAccessible [_] true)
         (.canAccess [_ target] (can-access? member target))
         (.toString [_] (member-text member))
         (.hashCode [_] (hash member))
         (.equals [this other] (and (identical? (class this) (class other)) (= member (.-member other))))]
     ~@members))

(defmember-class java.lang.reflect.Method
  (.getName [_] (:name member))
  (.getReturnType [_] (:result member))
  (.getParameterTypes [_] (into-array Class (:parameters member)))
  (.getParameterCount [_] (count (:parameters member)))
  (.getExceptionTypes [_] (into-array Class (:exceptions member)))
  (.isVarArgs [_] (has-flag? (:flags member) 128))
  (.isBridge [_] false)
  (.isDefault [_] (and (rt/interface? (:owner member)) (not (has-flag? (:flags member) 0x408))))
  (.invoke [_ target args] (invoke-member member target args)))

(defmember-class java.lang.reflect.Constructor
  (.getName [_] (rt/class-name (:owner member)))
  (.getParameterTypes [_] (into-array Class (:parameters member)))
  (.getParameterCount [_] (count (:parameters member)))
  (.getExceptionTypes [_] (into-array Class (:exceptions member)))
  (.isVarArgs [_] (has-flag? (:flags member) 128))
  (.newInstance [_ args] (invoke-member member nil args)))

(defmember-class java.lang.reflect.Field
  (.getName [_] (:name member))
  (.getType [_] (:result member))
  (.isEnumConstant [_] (has-flag? (:flags member) 0x4000))
  (.get [_ target] (apply (rt/member (:owner member) (:key member) nil) (instance-for member target)))
  (.getBoolean [this target] (argument-for Boolean/TYPE (.get this target)))
  (.getByte [this target] (argument-for Byte/TYPE (.get this target)))
  (.getChar [this target] (argument-for Character/TYPE (.get this target)))
  (.getShort [this target] (argument-for Short/TYPE (.get this target)))
  (.getInt [this target] (argument-for Integer/TYPE (.get this target)))
  (.getLong [this target] (argument-for Long/TYPE (.get this target)))
  (.getFloat [this target] (argument-for Float/TYPE (.get this target)))
  (.getDouble [this target] (argument-for Double/TYPE (.get this target)))
  (.set [this target value]
    (when (has-flag? (:flags member) 16)
      (throw (IllegalAccessException. (str "Can not set final field " this))))
    (apply (rt/member (:owner member) (:key member) nil)
           (conj (vec (instance-for member target)) (argument-for (:result member) value)))))
