(ns clj-jit.java
  "The Java members that are written in Clojure. Nothing here is made until a program uses its class, so this
  namespace holds only definitions.")

(defn- member-map
  "The form of a map from key to function, for members written (key [params] body) or with several arities."
  [members]
  (into {} (for [[key & forms] members] [(name key) `(fn ~@forms)])))

(defn- with-lasting-fields
  "The static fields among members are final, so each is made once, when it is first read."
  [members]
  (reduce-kv (fn [members ^String key make]
               (if (.startsWith key "-")
                 (let [value (delay (make))] (assoc members key (fn [] @value)))
                 members))
             members members))

(defmacro defmembers
  "Gives the class with this full name members, beside those that it has in Rust. A member is named by its key, as
  in .method, staticMethod, -FIELD or new, and an instance member takes the instance first. The members may start
  with :also and a form that yields a map of more. Use it once for a class."
  [class-name & members]
  (when (find-var (symbol "clj-jit.java" (name class-name)))
    (throw (IllegalArgumentException. (str class-name " has been given members already"))))
  `(def ~class-name
     (with-lasting-fields ~(if (= :also (first members))
                             `(merge ~(second members) ~(member-map (nnext members)))
                             (member-map members)))))

(defmacro defrepresentation
  "Defines a class of the JDK as a type with these fields and methods, whose other members come later from defmembers.
  A class that is not public has its ancestors under :extends in the metadata of its name."
  [class-name fields & methods]
  (let [hidden  (some->> (:extends (meta class-name)) (mapv resolve))
        sources (or hidden [(resolve class-name)])
        methods (for [[key & forms] methods
                      arity         (rt/arities forms)]
                  (cons (symbol (subs (name key) 1)) arity))]
    `(def ~(symbol (str class-name "-type"))
       (deftype* ~(with-meta class-name nil) :type ~fields ~(with-meta (or hidden (vec (bases (first sources)))) {:proxy true})
                 ~@(rt/method-forms sources methods)))))

(defmacro defclass
  "Defines a class of the JDK as a type with these fields. Members whose keys start with a dot are its methods, and
  see the fields. The others are as for defmembers. Within the prelude, (new class-name fields...) makes an instance."
  [class-name fields & members]
  (let [method? #(.startsWith (name (first %)) ".")]
    `(do (defrepresentation ~class-name ~fields ~@(filter method? members))
         (defmembers ~class-name ~@(remove method? members)))))

(rt/load-resource "clj_jit/java/basics")
(rt/load-resource "clj_jit/java/clojure/references")
(rt/load-resource "clj_jit/java/clojure/collections")
(rt/load-resource "clj_jit/java/clojure/helpers")
(rt/load-resource "clj_jit/java/clojure/compiler")
(rt/load-resource "clj_jit/java/concurrent/waiting")
(rt/load-resource "clj_jit/java/concurrent/locks")
(rt/load-resource "clj_jit/java/concurrent/stamps")
(rt/load-resource "clj_jit/java/concurrent/phaser")
(rt/load-resource "clj_jit/java/concurrent/threads")
(rt/load-resource "clj_jit/java/concurrent/atomics")
(rt/load-resource "clj_jit/java/concurrent/queues")
(rt/load-resource "clj_jit/java/concurrent/hand_over")
(rt/load-resource "clj_jit/java/concurrent/collections")
(rt/load-resource "clj_jit/java/concurrent/pools")
(rt/load-resource "clj_jit/java/concurrent/scheduler")
(rt/load-resource "clj_jit/java/concurrent/fork_join")
(rt/load-resource "clj_jit/java/concurrent/executors")
(rt/load-resource "clj_jit/java/concurrent/timer")
(rt/load-resource "clj_jit/java/concurrent/completable")
(rt/load-resource "clj_jit/java/io/streams")
(rt/load-resource "clj_jit/java/io/characters")
(rt/load-resource "clj_jit/java/io/tokenizer")
(rt/load-resource "clj_jit/java/io/channels")
(rt/load-resource "clj_jit/java/io/descriptors")
(rt/load-resource "clj_jit/java/io/attributes")
(rt/load-resource "clj_jit/java/io/content_types")
(rt/load-resource "clj_jit/java/io/files")
(rt/load-resource "clj_jit/java/io/compression")
(rt/load-resource "clj_jit/java/io/zip")
(rt/load-resource "clj_jit/java/io/jar")
(rt/load-resource "clj_jit/java/io/processes")
(rt/load-resource "clj_jit/java/io/sockets")
(rt/load-resource "clj_jit/java/io/connections")
(rt/load-resource "clj_jit/java/xml/events")
(rt/load-resource "clj_jit/java/xml/sax")
(rt/load-resource "clj_jit/java/xml/stax")
(rt/load-resource "clj_jit/java/xml/transform")
(rt/load-resource "clj_jit/java/reflect")
(rt/load-resource "clj_jit/java/lang")
(rt/load-resource "clj_jit/java/exceptions")
(rt/load-resource "clj_jit/java/loaders")
(rt/load-resource "clj_jit/java/management")
(rt/load-resource "clj_jit/java/util/functions")
(rt/load-resource "clj_jit/java/util/optional")
(rt/load-resource "clj_jit/java/util/collections")
(rt/load-resource "clj_jit/java/util/enums")
(rt/load-resource "clj_jit/java/util/locale")
(rt/load-resource "clj_jit/java/util/locale_facts")
(rt/load-resource "clj_jit/java/util/currency")
(rt/load-resource "clj_jit/java/util/formatter")
(rt/load-resource "clj_jit/java/util/strings")
(rt/load-resource "clj_jit/java/util/tokenizer")
(rt/load-resource "clj_jit/java/util/regex")
(rt/load-resource "clj_jit/java/util/numbers")
(rt/load-resource "clj_jit/java/util/splittable")
(rt/load-resource "clj_jit/java/util/scanner")
(rt/load-resource "clj_jit/java/util/hex_format")
(rt/load-resource "clj_jit/java/util/charsets")
(rt/load-resource "clj_jit/java/util/properties")
(rt/load-resource "clj_jit/java/util/base64")
(rt/load-resource "clj_jit/java/util/mac")
(rt/load-resource "clj_jit/java/util/digests")
(rt/load-resource "clj_jit/java/util/logging")
(rt/load-resource "clj_jit/java/util/loggers")
(rt/load-resource "clj_jit/java/util/statistics")
(rt/load-resource "clj_jit/java/stream")
(rt/load-resource "clj_jit/java/util/collectors")
(rt/load-resource "clj_jit/java/util/gatherers")
(rt/load-resource "clj_jit/java/time/basics")
(rt/load-resource "clj_jit/java/time/fields")
(rt/load-resource "clj_jit/java/time/rules")
(rt/load-resource "clj_jit/java/time/moments")
(rt/load-resource "clj_jit/java/time/zones")
(rt/load-resource "clj_jit/java/time/amounts")
(rt/load-resource "clj_jit/java/time/members")
(rt/load-resource "clj_jit/java/time/calendars")
(rt/load-resource "clj_jit/java/time/parts")
(rt/load-resource "clj_jit/java/time/patterns")
(rt/load-resource "clj_jit/java/time/resolving")
(rt/load-resource "clj_jit/java/time/formatters")
(rt/load-resource "clj_jit/java/date/zones")
(rt/load-resource "clj_jit/java/date/calendar")
(rt/load-resource "clj_jit/java/date/classes")
(rt/load-resource "clj_jit/java/text/basics")
(rt/load-resource "clj_jit/java/text/numbers")
(rt/load-resource "clj_jit/java/text/dates")
(rt/load-resource "clj_jit/java/text/messages")
(rt/load-resource "clj_jit/java/text/breaks")
