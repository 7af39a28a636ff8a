;; The exceptions whose constructors take more than a message and a cause, or that can be asked for more than those.

(defmacro ^:private defexception
  "Gives an exception constructors, each written ([params] message), and then other members. It keeps the vector of
  the arguments as its details. The one called cause is its cause."
  [class-name constructors & members]
  `(defmembers ~class-name
     (~'new ~@(for [[params message] constructors]
                `(~params (rt/detailed-exception ~class-name ~message ~(some #{'cause} params) ~params))))
     ~@members))

(defn- detail-of [exception key]
  (get (rt/exception-details exception) key))

(defn- index-detail [exception key]
  (boxed-int (or (detail-of exception key) -1)))

;;; Files

(defn- file-failure-text [file other reason]
  (let [files (when (or file other) (str file (when other (str " -> " other))))]
    (if (and files reason) (str files ": " reason) (or files reason))))

(defmacro ^:private deffile-exception [class-name & members]
  `(defexception ~class-name ~'[([file] file) ([file other reason] (file-failure-text file other reason))] ~@members))

(deffile-exception java.nio.file.FileSystemException
  (.getFile [this] (if (rt/exception-details this) (detail-of this 0) (ex-message this)))
  (.getOtherFile [this] (detail-of this 1))
  (.getReason [this] (detail-of this 2)))

(deffile-exception java.nio.file.AccessDeniedException)

(deffile-exception java.nio.file.AtomicMoveNotSupportedException)

(deffile-exception java.nio.file.FileAlreadyExistsException)

(deffile-exception java.nio.file.NoSuchFileException)

(deffile-exception java.nio.file.NotLinkException)

;;; Syntax

(defn- syntax-failure-text [input reason index]
  (when (< index -1)
    (throw (IllegalArgumentException.)))
  (str (required reason) (when (< -1 index) (str " at index " index)) ": " (required input)))

(defmacro ^:private defsyntax-exception [class-name]
  `(defexception ~class-name
     ~@'[[([input reason] (syntax-failure-text input reason -1))
          ([input reason index] (syntax-failure-text input reason index))]
         (.getInput [this] (detail-of this 0))
         (.getReason [this] (detail-of this 1))
         (.getIndex [this] (index-detail this 2))]))

(defsyntax-exception java.net.URISyntaxException)

(defsyntax-exception java.nio.file.InvalidPathException)

(defexception java.util.IllformedLocaleException
  [([message index] (cond-> message (<= 0 index) (str " [at index " index "]")))]
  (.getErrorIndex [this] (index-detail this 1)))

;;; Those that the runtime throws with only a message, which holds all their parts

(defn- in-message
  "The group of regex in the message of exception."
  [regex exception]
  (second (re-find regex (ex-message exception))))

(defn- quoted-in-message [exception] (in-message #"(?s)'(.*)'" exception))

(defn- number-in-message [exception] (Integer/valueOf ^String (in-message #"(-?\d+)$" exception)))

(defn- syntax-error-parts
  "The description, the index or nil, and the pattern in the message of a PatternSyntaxException."
  [exception]
  (rest (re-matches #"(?s)([^\n]*?)(?: near index (\d+))?\n(.*?)(?:\n *\^)?" (ex-message exception))))

(defexception java.util.regex.PatternSyntaxException
  [([description pattern index]
    (str description (when (<= 0 index) (str " near index " index)) "\n" pattern
         (when (< -1 index (count pattern)) (str "\n" (.repeat " " index) "^"))))]
  (.getDescription [this] (first (syntax-error-parts this)))
  (.getIndex [this] (Integer/parseInt (or (second (syntax-error-parts this)) "-1")))
  (.getPattern [this] (last (syntax-error-parts this))))

(defexception java.util.DuplicateFormatFlagsException [([flags] (str "Flags = '" flags "'"))]
  (.getFlags [this] (quoted-in-message this)))

(defexception java.util.IllegalFormatFlagsException [([flags] (str "Flags = '" flags "'"))]
  (.getFlags [this] (quoted-in-message this)))

(defexception java.util.UnknownFormatConversionException [([conversion] (str "Conversion = '" conversion "'"))]
  (.getConversion [this] (quoted-in-message this)))

(defexception java.util.MissingFormatArgumentException [([specifier] (str "Format specifier '" specifier "'"))]
  (.getFormatSpecifier [this] (quoted-in-message this)))

(defmembers java.util.MissingFormatWidthException (.getFormatSpecifier [this] (ex-message this)))

(defexception java.util.IllegalFormatPrecisionException [([precision] (str precision))]
  (.getPrecision [this] (number-in-message this)))

(defexception java.util.IllegalFormatWidthException [([width] (str width))]
  (.getWidth [this] (number-in-message this)))

(defexception java.util.IllegalFormatCodePointException [([code] (str "Code point = 0x" (Integer/toHexString code)))]
  (.getCodePoint [this] (boxed-int (Integer/parseUnsignedInt (in-message #"0x(\w+)" this) 16))))

(defexception java.util.FormatFlagsConversionMismatchException
  [([flags conversion] (str "Conversion = " conversion ", Flags = " flags))]
  (.getConversion [this] (first (in-message #"Conversion = (.)" this)))
  (.getFlags [this] (in-message #"Flags = (.*)" this)))

(defexception java.util.IllegalFormatConversionException [([conversion c] (str conversion " != " (rt/class-name c)))]
  (.getConversion [this] (first (ex-message this)))
  (.getArgumentClass [this] (rt/type-named (in-message #" != (.*)" this))))

(defmembers java.nio.charset.IllegalCharsetNameException (.getCharsetName [this] (ex-message this)))

(defmembers java.nio.charset.UnsupportedCharsetException (.getCharsetName [this] (ex-message this)))

(defexception java.nio.charset.MalformedInputException [([length] (str "Input length = " length))]
  (.getInputLength [this] (number-in-message this)))

(defexception java.nio.charset.UnmappableCharacterException [([length] (str "Input length = " length))]
  (.getInputLength [this] (number-in-message this)))

;;; Those that wrap another

(defmembers java.lang.ClassNotFoundException (.getException [this] (ex-cause this)))

(defmembers java.lang.ExceptionInInitializerError (.getException [this] (ex-cause this)))

(defmembers org.xml.sax.SAXException (.getException [this] (ex-cause this)))

(defexception java.lang.reflect.InvocationTargetException [([cause] nil)]
  (.getTargetException [this] (ex-cause this)))

(defexception java.lang.reflect.UndeclaredThrowableException [([cause] nil)]
  (.getUndeclaredThrowable [this] (ex-cause this)))

(defexception java.security.PrivilegedActionException [([cause] nil)]
  (.getException [this] (ex-cause this)))

;;; Databases

(defn- sql-failure
  "An exception of the class c. After its reason come any of a state, a code and a cause. It keeps the next in an atom."
  [c & arguments]
  (let [cause               (first (filter #(instance? Throwable %) arguments))
        [reason state code] (remove #(instance? Throwable %) arguments)]
    (rt/detailed-exception c (if (= [cause] arguments) (some-> cause str) reason) cause
                           {:state state :code (boxed-int (or code 0)) :next (atom nil)})))

(defn- sql-failures-from [failure]
  (take-while some? (iterate #(.getNextException %) failure)))

(defmacro ^:private defsql-exceptions [& titles]
  `(do ~@(for [title titles :let [c (symbol (str "java.sql.SQL" title "Exception"))]]
           `(defmembers ~c (~'new [& arguments#] (apply sql-failure ~c arguments#))))))

(defmembers java.sql.SQLException
  (new [& arguments] (apply sql-failure java.sql.SQLException arguments))
  (.getSQLState [this] (detail-of this :state))
  (.getErrorCode [this] (or (detail-of this :code) (boxed-int 0)))
  (.getNextException [this] (some-> (detail-of this :next) deref))
  (.setNextException [this failure] (reset! (detail-of (last (sql-failures-from this)) :next) failure) nil)
  (.iterator [this] (.iterator ^Iterable (mapcat #(take-while some? (iterate ex-cause %)) (sql-failures-from this)))))

(defsql-exceptions Data FeatureNotSupported IntegrityConstraintViolation InvalidAuthorizationSpec NonTransient
  NonTransientConnection Recoverable SyntaxError Timeout TransactionRollback Transient TransientConnection)

;;; Others

(defexception java.util.MissingResourceException [([message class-name key] message)]
  (.getClassName [this] (detail-of this 1))
  (.getKey [this] (detail-of this 2)))

(defexception java.lang.EnumConstantNotPresentException [([c constant] (str (rt/class-name c) "." constant))]
  (.enumType [this] (detail-of this 0))
  (.constantName [this] (detail-of this 1)))

(defexception java.lang.TypeNotPresentException [([type-name cause] (str "Type " type-name " not present"))]
  (.typeName [this] (detail-of this 0)))

(defexception java.net.HttpRetryException [([reason code] reason) ([reason code location] reason)]
  (.getReason [this] (ex-message this))
  (.responseCode [this] (boxed-int (detail-of this 1)))
  (.getLocation [this] (detail-of this 2)))
