;; The exceptions that can be asked for the parts of their message.

(defn- file-failure [c file other reason]
  (let [files (when (or file other) (str file (when other (str " -> " other))))]
    (rt/detailed-exception c (if (and files reason) (str files ": " reason) (or files reason)) nil [file other reason])))

(defn- file-failure-members [c]
  {"new" (fn ([file] (file-failure c file nil nil)) ([file other reason] (file-failure c file other reason)))})

(defn- file-failure-part [failure index]
  (get (or (rt/exception-details failure) [(ex-message failure)]) index))

(defmembers java.nio.file.FileSystemException
  :also (file-failure-members java.nio.file.FileSystemException)
  (.getFile [this] (file-failure-part this 0))
  (.getOtherFile [this] (file-failure-part this 1))
  (.getReason [this] (file-failure-part this 2)))

(defmembers java.nio.file.AccessDeniedException :also (file-failure-members java.nio.file.AccessDeniedException))

(defmembers java.nio.file.FileAlreadyExistsException :also (file-failure-members java.nio.file.FileAlreadyExistsException))

(defmembers java.nio.file.NoSuchFileException :also (file-failure-members java.nio.file.NoSuchFileException))

(defmembers java.nio.file.NotLinkException :also (file-failure-members java.nio.file.NotLinkException))

(defmembers java.net.URISyntaxException
  (new ([input reason] (java.net.URISyntaxException. input reason -1))
       ([input reason index]
        (when (< index -1)
          (throw (IllegalArgumentException.)))
        (rt/detailed-exception java.net.URISyntaxException
                               (str (required reason) (when (< -1 index) (str " at index " index)) ": " (required input))
                               nil [input reason (boxed-int index)])))
  (.getInput [this] (nth (rt/exception-details this) 0))
  (.getReason [this] (nth (rt/exception-details this) 1))
  (.getIndex [this] (nth (rt/exception-details this) 2)))

(defn- in-message
  "The group of regex in the message of exception."
  [regex exception]
  (second (re-find regex (ex-message exception))))

(defn- quoted-in-message [exception] (in-message #"(?s)'(.*)'" exception))

(defn- number-in-message [exception] (Integer/valueOf ^String (in-message #"(-?\d+)$" exception)))

(defmembers java.util.DuplicateFormatFlagsException (.getFlags [this] (quoted-in-message this)))

(defmembers java.util.IllegalFormatFlagsException (.getFlags [this] (quoted-in-message this)))

(defmembers java.util.UnknownFormatConversionException (.getConversion [this] (quoted-in-message this)))

(defmembers java.util.MissingFormatArgumentException (.getFormatSpecifier [this] (quoted-in-message this)))

(defmembers java.util.MissingFormatWidthException (.getFormatSpecifier [this] (ex-message this)))

(defmembers java.util.IllegalFormatPrecisionException (.getPrecision [this] (number-in-message this)))

(defmembers java.util.IllegalFormatWidthException (.getWidth [this] (number-in-message this)))

(defmembers java.util.IllegalFormatCodePointException
  (.getCodePoint [this] (boxed-int (Integer/parseUnsignedInt (in-message #"0x(\w+)" this) 16))))

(defmembers java.util.FormatFlagsConversionMismatchException
  (.getConversion [this] (first (in-message #"Conversion = (.)" this)))
  (.getFlags [this] (in-message #"Flags = (.*)" this)))

(defmembers java.util.IllegalFormatConversionException
  (.getConversion [this] (first (ex-message this)))
  (.getArgumentClass [this] (rt/type-named (in-message #" != (.*)" this))))

(defmembers java.nio.charset.IllegalCharsetNameException (.getCharsetName [this] (ex-message this)))

(defmembers java.nio.charset.UnsupportedCharsetException (.getCharsetName [this] (ex-message this)))

(defmembers java.nio.charset.MalformedInputException (.getInputLength [this] (number-in-message this)))

(defmembers java.nio.charset.UnmappableCharacterException (.getInputLength [this] (number-in-message this)))

(defmembers java.lang.ClassNotFoundException (.getException [this] (ex-cause this)))
