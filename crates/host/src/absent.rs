//! What Java has and clj-jit knows only by name. Code that mentions it loads, and throws if it gets there.
//! `Class/forName` does not find these classes, so a library that probes for one takes its other path.

use clj_runtime::Class;
use clj_runtime::classes::*;

/// Static members that the emulated classes lack.
const MEMBERS: [(&str, &[&str]); 3] = [
    ("java.lang.System", &["console", "runFinalization", "setErr", "setIn", "setOut"]),
    ("java.lang.Thread", &["getAllStackTraces", "ofVirtual", "setDefaultUncaughtExceptionHandler"]),
    ("java.util.Locale", &["forLanguageTag", "new", "of", "setDefault"]),
];

/// Whether `class` has only a name and ancestors. An exception needs no more, and an interface can be implemented.
pub fn is_absent(class: &Class) -> bool {
    CLASSES.contains(&class) && !class.extends(&THROWABLE)
}

/// Whether a use of this static member, or of `new`, is to throw when it runs.
pub fn is_absent_member(class: &Class, name: &str) -> bool {
    is_absent(class) || MEMBERS.iter().any(|(owner, names)| *owner == class.name() && names.contains(&name))
}

clj_runtime::classes! { pub(crate) static CLASSES;
    class CONSOLE = "java.io.Console": OBJECT, FLUSHABLE;
    interface DATA_INPUT = "java.io.DataInput";
    interface DATA_OUTPUT = "java.io.DataOutput";
    class DATA_INPUT_STREAM = "java.io.DataInputStream": INPUT_STREAM, DATA_INPUT;
    class DATA_OUTPUT_STREAM = "java.io.DataOutputStream": OUTPUT_STREAM, DATA_OUTPUT;
    class OBJECT_INPUT_STREAM = "java.io.ObjectInputStream": INPUT_STREAM, DATA_INPUT, AUTO_CLOSEABLE;
    class OBJECT_OUTPUT_STREAM = "java.io.ObjectOutputStream": OUTPUT_STREAM, DATA_OUTPUT, AUTO_CLOSEABLE;
    interface EXTERNALIZABLE = "java.io.Externalizable": SERIALIZABLE;
    class PIPED_INPUT_STREAM = "java.io.PipedInputStream": INPUT_STREAM;
    class PIPED_OUTPUT_STREAM = "java.io.PipedOutputStream": OUTPUT_STREAM;
    class PIPED_READER = "java.io.PipedReader": READER;
    class PIPED_WRITER = "java.io.PipedWriter": WRITER;
    class RANDOM_ACCESS_FILE = "java.io.RandomAccessFile": OBJECT, DATA_OUTPUT, DATA_INPUT, CLOSEABLE;
    class CHAR_ARRAY_WRITER = "java.io.CharArrayWriter": WRITER;
    class SEQUENCE_INPUT_STREAM = "java.io.SequenceInputStream": INPUT_STREAM;
    class NOT_SERIALIZABLE_EXCEPTION = "java.io.NotSerializableException": IO_EXCEPTION;
    class INTERRUPTED_IO_EXCEPTION = "java.io.InterruptedIOException": IO_EXCEPTION;
    class STRICT_MATH = "java.lang.StrictMath": OBJECT;
    class THREAD_GROUP = "java.lang.ThreadGroup": OBJECT, crate::concurrent::UNCAUGHT_EXCEPTION_HANDLER;
    class PACKAGE = "java.lang.Package": OBJECT;
    class INHERITABLE_THREAD_LOCAL = "java.lang.InheritableThreadLocal": crate::concurrent::THREAD_LOCAL;
    interface PROCESS_HANDLE = "java.lang.ProcessHandle": COMPARABLE;
    class MANAGEMENT_FACTORY = "java.lang.management.ManagementFactory": OBJECT;
    class FIELD = "java.lang.reflect.Field": OBJECT, MEMBER;
    interface MEMBER = "java.lang.reflect.Member";
    class METHOD = "java.lang.reflect.Method": OBJECT, MEMBER;
    class MODIFIER = "java.lang.reflect.Modifier": OBJECT;
    class PROXY = "java.lang.reflect.Proxy": OBJECT, SERIALIZABLE;
    interface INVOCATION_HANDLER = "java.lang.reflect.InvocationHandler";
    class INET_ADDRESS = "java.net.InetAddress": OBJECT, SERIALIZABLE;
    class INET_SOCKET_ADDRESS = "java.net.InetSocketAddress": OBJECT, SERIALIZABLE;
    class SOCKET = "java.net.Socket": OBJECT, CLOSEABLE;
    class SERVER_SOCKET = "java.net.ServerSocket": OBJECT, CLOSEABLE;
    class HTTP_URL_CONNECTION = "java.net.HttpURLConnection": URL_CONNECTION;
    class URL_CONNECTION = "java.net.URLConnection": OBJECT;
    class URL_STREAM_HANDLER = "java.net.URLStreamHandler": OBJECT;
    class URL_CLASS_LOADER = "java.net.URLClassLoader": crate::reflection::CLASS_LOADER, CLOSEABLE;
    class JAR_URL_CONNECTION = "java.net.JarURLConnection": URL_CONNECTION;
    class UNKNOWN_HOST_EXCEPTION = "java.net.UnknownHostException": IO_EXCEPTION;
    class CONNECT_EXCEPTION = "java.net.ConnectException": SOCKET_EXCEPTION;
    class SOCKET_EXCEPTION = "java.net.SocketException": IO_EXCEPTION;
    class SOCKET_TIMEOUT_EXCEPTION = "java.net.SocketTimeoutException": INTERRUPTED_IO_EXCEPTION;
    class CHAR_BUFFER = "java.nio.CharBuffer": OBJECT, COMPARABLE, APPENDABLE, CHAR_SEQUENCE, READABLE;
    class BYTE_ORDER = "java.nio.ByteOrder": OBJECT;
    class FILE_CHANNEL = "java.nio.channels.FileChannel": OBJECT, CLOSEABLE;
    class CHARSET_DECODER = "java.nio.charset.CharsetDecoder": OBJECT;
    class CHARSET_ENCODER = "java.nio.charset.CharsetEncoder": OBJECT;
    class CHARACTER_CODING_EXCEPTION = "java.nio.charset.CharacterCodingException": IO_EXCEPTION;
    class CODER_MALFUNCTION_ERROR = "java.nio.charset.CoderMalfunctionError": ERROR;
    class FILE_SYSTEM = "java.nio.file.FileSystem": OBJECT, CLOSEABLE;
    class FILE_SYSTEMS = "java.nio.file.FileSystems": OBJECT;
    class PROVIDER = "java.security.Provider": crate::util::PROPERTIES;
    class SECURITY = "java.security.Security": OBJECT;
    class TIME = "java.sql.Time": DATE;
    interface CONNECTION = "java.sql.Connection": AUTO_CLOSEABLE;
    interface RESULT_SET = "java.sql.ResultSet": AUTO_CLOSEABLE;
    class SQL_EXCEPTION = "java.sql.SQLException": EXCEPTION, ITERABLE;
    class COLLATOR = "java.text.Collator": OBJECT, COMPARATOR, CLONEABLE;
    class DECIMAL_FORMAT = "java.text.DecimalFormat": NUMBER_FORMAT;
    class NUMBER_FORMAT = "java.text.NumberFormat": OBJECT, SERIALIZABLE, CLONEABLE;
    class MESSAGE_FORMAT = "java.text.MessageFormat": OBJECT, SERIALIZABLE, CLONEABLE;
    class CLOCK = "java.time.Clock": OBJECT;
    class MONTH_DAY = "java.time.MonthDay": OBJECT, crate::time::TEMPORAL_ACCESSOR, COMPARABLE, SERIALIZABLE;
    class OFFSET_TIME = "java.time.OffsetTime": OBJECT, crate::time::TEMPORAL, COMPARABLE, SERIALIZABLE;
    class YEAR = "java.time.Year": OBJECT, crate::time::TEMPORAL, COMPARABLE, SERIALIZABLE;
    class YEAR_MONTH = "java.time.YearMonth": OBJECT, crate::time::TEMPORAL, COMPARABLE, SERIALIZABLE;
    class DATE_TIME_FORMATTER_BUILDER = "java.time.format.DateTimeFormatterBuilder": OBJECT;
    class CHRONO_FIELD = "java.time.temporal.ChronoField": crate::enumeration::ENUM;
    class BIT_SET = "java.util.BitSet": OBJECT, CLONEABLE, SERIALIZABLE;
    class CURRENCY = "java.util.Currency": OBJECT, SERIALIZABLE;
    class HASHTABLE = "java.util.Hashtable": OBJECT, MAP, CLONEABLE, SERIALIZABLE;
    class VECTOR = "java.util.Vector": crate::util::ABSTRACT_LIST, LIST, RANDOM_ACCESS, CLONEABLE, SERIALIZABLE;
    class SCANNER = "java.util.Scanner": OBJECT, ITERATOR, CLOSEABLE;
    class TIMER = "java.util.Timer": OBJECT;
    class TIMER_TASK = "java.util.TimerTask": OBJECT, RUNNABLE;
    interface SPLITERATOR = "java.util.Spliterator";
    class COMPLETABLE_FUTURE = "java.util.concurrent.CompletableFuture": OBJECT, FUTURE, COMPLETION_STAGE;
    interface COMPLETION_STAGE = "java.util.concurrent.CompletionStage";
    class COMPLETION_EXCEPTION = "java.util.concurrent.CompletionException": RUNTIME_EXCEPTION;
    class CONCURRENT_SKIP_LIST_MAP = "java.util.concurrent.ConcurrentSkipListMap": crate::util::ABSTRACT_MAP, crate::concurrent::CONCURRENT_MAP, crate::util::NAVIGABLE_MAP, CLONEABLE, SERIALIZABLE;
    class COPY_ON_WRITE_ARRAY_LIST = "java.util.concurrent.CopyOnWriteArrayList": OBJECT, LIST, RANDOM_ACCESS, CLONEABLE, SERIALIZABLE;
    class FORK_JOIN_POOL = "java.util.concurrent.ForkJoinPool": OBJECT, EXECUTOR_SERVICE, SCHEDULED_EXECUTOR_SERVICE;
    class FORK_JOIN_TASK = "java.util.concurrent.ForkJoinTask": OBJECT, FUTURE, SERIALIZABLE;
    interface SCHEDULED_FUTURE = "java.util.concurrent.ScheduledFuture": COMPARABLE, FUTURE;
    class SCHEDULED_THREAD_POOL_EXECUTOR = "java.util.concurrent.ScheduledThreadPoolExecutor": THREAD_POOL_EXECUTOR, SCHEDULED_EXECUTOR_SERVICE;
    class SYNCHRONOUS_QUEUE = "java.util.concurrent.SynchronousQueue": crate::util::ABSTRACT_COLLECTION, crate::util::QUEUE, crate::concurrent::BLOCKING_QUEUE, SERIALIZABLE;
    interface CONDITION = "java.util.concurrent.locks.Condition";
    class REENTRANT_READ_WRITE_LOCK = "java.util.concurrent.locks.ReentrantReadWriteLock": OBJECT, SERIALIZABLE;
    class JAR_ENTRY = "java.util.jar.JarEntry": ZIP_ENTRY;
    class JAR_FILE = "java.util.jar.JarFile": ZIP_FILE;
    class LEVEL = "java.util.logging.Level": OBJECT, SERIALIZABLE;
    class LOGGER = "java.util.logging.Logger": OBJECT;
    class CRC32 = "java.util.zip.CRC32": OBJECT;
    class DEFLATER = "java.util.zip.Deflater": OBJECT, AUTO_CLOSEABLE;
    class INFLATER = "java.util.zip.Inflater": OBJECT, AUTO_CLOSEABLE;
    class ZIP_ENTRY = "java.util.zip.ZipEntry": OBJECT, CLONEABLE;
    class ZIP_FILE = "java.util.zip.ZipFile": OBJECT, CLOSEABLE;
    class ZIP_INPUT_STREAM = "java.util.zip.ZipInputStream": INPUT_STREAM;
    class ZIP_OUTPUT_STREAM = "java.util.zip.ZipOutputStream": OUTPUT_STREAM;
    class DYNAMIC_CLASS_LOADER = "clojure.lang.DynamicClassLoader": URL_CLASS_LOADER;
    class LOCAL_BINDING = "clojure.lang.Compiler$LocalBinding": OBJECT;
    class ENUMERATION_SEQ = "clojure.lang.EnumerationSeq": A_SEQ;
    class ARRAY_NODE_SEQ = "clojure.lang.PersistentHashMap$ArrayNode$Seq": A_SEQ;
    interface I_LOOKUP_THUNK = "clojure.lang.ILookupThunk";
    interface FN_D = "clojure.lang.IFn$D";
    interface FN_L = "clojure.lang.IFn$L";
    interface FN_DD = "clojure.lang.IFn$DD";
    interface FN_DL = "clojure.lang.IFn$DL";
    interface FN_DO = "clojure.lang.IFn$DO";
    interface FN_LD = "clojure.lang.IFn$LD";
    interface FN_LL = "clojure.lang.IFn$LL";
    interface FN_LO = "clojure.lang.IFn$LO";
    interface FN_OD = "clojure.lang.IFn$OD";
    interface FN_OL = "clojure.lang.IFn$OL";
    interface FN_DDD = "clojure.lang.IFn$DDD";
    interface FN_DDL = "clojure.lang.IFn$DDL";
    interface FN_DDO = "clojure.lang.IFn$DDO";
    interface FN_DLD = "clojure.lang.IFn$DLD";
    interface FN_DLL = "clojure.lang.IFn$DLL";
    interface FN_DLO = "clojure.lang.IFn$DLO";
    interface FN_DOD = "clojure.lang.IFn$DOD";
    interface FN_DOL = "clojure.lang.IFn$DOL";
    interface FN_DOO = "clojure.lang.IFn$DOO";
    interface FN_LDD = "clojure.lang.IFn$LDD";
    interface FN_LDL = "clojure.lang.IFn$LDL";
    interface FN_LDO = "clojure.lang.IFn$LDO";
    interface FN_LLD = "clojure.lang.IFn$LLD";
    interface FN_LLL = "clojure.lang.IFn$LLL";
    interface FN_LLO = "clojure.lang.IFn$LLO";
    interface FN_LOD = "clojure.lang.IFn$LOD";
    interface FN_LOL = "clojure.lang.IFn$LOL";
    interface FN_LOO = "clojure.lang.IFn$LOO";
    interface FN_ODD = "clojure.lang.IFn$ODD";
    interface FN_ODL = "clojure.lang.IFn$ODL";
    interface FN_ODO = "clojure.lang.IFn$ODO";
    interface FN_OLD = "clojure.lang.IFn$OLD";
    interface FN_OLL = "clojure.lang.IFn$OLL";
    interface FN_OLO = "clojure.lang.IFn$OLO";
    interface FN_OOD = "clojure.lang.IFn$OOD";
    interface FN_OOL = "clojure.lang.IFn$OOL";
    class LISP_READER = "clojure.lang.LispReader": OBJECT;
}
