(ns clojure.reflect
  "Classes as data. Of a Java class, it shows the public and protected members that work in clj-jit."
  (:require [clojure.string :as str]))

(defprotocol Reflector
  "Something that can describe a type."
  (do-reflect [reflector typeref] "Returns a map of the :bases, :flags and :members of typeref."))

(defprotocol TypeReference
  "Something that stands for a type."
  (typename [o] "Returns the type's name, as Java source writes it."))

(defprotocol ClassResolver
  "Something that finds class files. There are none here."
  (resolve-class [this name] "Returns a stream of the class file for the type with this name."))

(extend-protocol TypeReference
  Class
  (typename [c] (.getTypeName c))

  clojure.lang.Symbol
  (typename [s] (str/replace (name s) "<>" "[]")))

(defrecord Constructor [name declaring-class parameter-types exception-types flags])

(defrecord Method [name return-type declaring-class parameter-types exception-types flags])

(defrecord Field [name type declaring-class flags])

(def flag-descriptors
  "Each modifier's :name, its bit as :flag, and the :contexts in which the bit means it."
  (mapv (fn [[name flag & contexts]] {:name name :flag flag :contexts (set contexts)})
        [[:public 0x1 :class :field :method]
         [:private 0x2 :class :field :method]
         [:protected 0x4 :class :field :method]
         [:static 0x8 :field :method]
         [:final 0x10 :class :field :method]
         [:synchronized 0x20 :method]
         [:volatile 0x40 :field]
         [:bridge 0x40 :method]
         [:varargs 0x80 :method]
         [:transient 0x80 :field]
         [:native 0x100 :method]
         [:interface 0x200 :class]
         [:abstract 0x400 :class :method]
         [:strict 0x800 :method]
         [:synthetic 0x1000 :class :field :method]
         [:annotation 0x2000 :class]
         [:enum 0x4000 :class :field :inner]]))

(defn- flag-set [bits context]
  (set (for [{:keys [name flag contexts]} flag-descriptors
             :when (and (contexts context) (pos? (bit-and bits flag)))]
         name)))

(defn- type-symbol [typeref]
  (symbol (str/replace (typename typeref) "[]" "<>")))

(defn- describe [{:keys [owner key flags result parameters exceptions] :as member}]
  (let [member-name (symbol (:name member))
        symbols     #(mapv type-symbol %)
        owner       (type-symbol owner)]
    (cond
      (rt/field? member) (->Field member-name (type-symbol result) owner (flag-set flags :field))
      (= "new" key)      (->Constructor owner owner (symbols parameters) (symbols exceptions) (flag-set flags :method))
      :else              (->Method member-name (type-symbol result) owner (symbols parameters) (symbols exceptions)
                                   (flag-set flags :method)))))

(deftype JavaReflector [classloader]
  Reflector
  (do-reflect [_ typeref]
    (let [c (if (class? typeref) typeref (or (rt/type-named (typename typeref)) (Class/forName (typename typeref))))]
      {:bases   (not-empty (set (map type-symbol (bases c))))
       :flags   (flag-set (.getModifiers c) :class)
       :members (set (map describe (rt/own-members c)))})))

(defn type-reflect
  "Returns a map of the :bases, :flags and :members of a class, or of the symbol that names one. With :ancestors true,
  it also has the set of :ancestors, and their members. :reflector gives another Reflector to ask."
  [typeref & {:keys [ancestors reflector] :or {reflector (->JavaReflector nil)}}]
  (let [own (do-reflect reflector typeref)]
    (if ancestors
      (let [lineage (tree-seq :bases (fn [described] (map #(do-reflect reflector %) (:bases described))) own)]
        (assoc own :ancestors (set (mapcat :bases lineage)) :members (set (mapcat :members lineage))))
      own)))

(defn reflect
  "Like type-reflect, of obj if it is a class, and else of its class."
  [obj & options]
  (apply type-reflect (if (class? obj) obj (class obj)) options))

(defn ->AsmReflector
  "Throws, since there are no class files to read."
  [class-resolver]
  (rt/absent "clojure.reflect/->AsmReflector"))
