;; Optional, and its kin for numbers. Each holds a value, or nil for none.

(defn- value-or-throw [value]
  (if (nil? value) (throw (java.util.NoSuchElementException. "No value present")) value))

(defmacro ^:private defoptional
  "Defines a class of optionals, whose values go through cast. getter is the method that gives the value, and that
  of its suppliers. kind is the interface of its streams."
  [class-name cast getter kind & members]
  (let [short-name (subs (name class-name) (count "java.util."))]
    `(defclass ~class-name [~'value]
       (~'of [x#] (new ~class-name (~cast x#)))
       (~'empty [] (new ~class-name nil))
       (~(symbol (str "." getter)) [~'_] (value-or-throw ~'value))
       (~'.orElseGet [~'_ supplier#] (if (nil? ~'value) ((lambda-for ~(name getter) supplier#)) ~'value))
       (~'.stream [~'_] (rt/new-stream ~kind (when (some? ~'value) [~'value]) nil))
       (~'.toString [~'_] (if (nil? ~'value) ~(str short-name ".empty") (str ~short-name "[" ~'value "]")))
       ~@'[(.isPresent [_] (some? value))
           (.isEmpty [_] (nil? value))
           (.orElse [_ other] (if (nil? value) other value))
           (.orElseThrow
             ([_] (value-or-throw value))
             ([_ supplier] (if (nil? value) (throw ((lambda-for "get" supplier))) value)))
           (.ifPresent [_ action] (when (some? value) ((lambda-for "accept" action) value)))
           (.ifPresentOrElse [_ action otherwise]
             (if (some? value) ((lambda-for "accept" action) value) ((lambda-for "run" otherwise))))
           (.hashCode [_] (java.util.Objects/hashCode value))
           (.equals [this other]
             (and (identical? (class this) (class other)) (java.util.Objects/equals value (.-value other))))]
       ~@members)))

(defoptional java.util.Optional required get java.util.stream.Stream
  (ofNullable [x] (new java.util.Optional x))
  (.map [this f] (let [f (lambda-for "apply" f)] (if (nil? value) this (new java.util.Optional (f value)))))
  (.flatMap [this f]
    (let [f (lambda-for "apply" f)]
      (if (nil? value) this (cast java.util.Optional (required (f value))))))
  (.filter [this pred]
    (let [pred (lambda-for "test" pred)]
      (if (or (nil? value) (pred value)) this (new java.util.Optional nil))))
  (.or [this supplier]
    (let [supply (lambda-for "get" supplier)]
      (if (nil? value) (cast java.util.Optional (required (supply))) this))))

(defoptional java.util.OptionalInt int getAsInt java.util.stream.IntStream)
(defoptional java.util.OptionalLong long getAsLong java.util.stream.LongStream)
(defoptional java.util.OptionalDouble double getAsDouble java.util.stream.DoubleStream)
