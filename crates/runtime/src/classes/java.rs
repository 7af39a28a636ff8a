//! The Java classes that the runtime's own values have.

crate::classes! { pub(super) static TABLE;
    class OBJECT[0] = "java.lang.Object";
    interface SERIALIZABLE = "java.io.Serializable";
    class CLASS = "java.lang.Class": OBJECT, SERIALIZABLE;
    interface COMPARABLE[6] = "java.lang.Comparable";
    interface CHAR_SEQUENCE[5] = "java.lang.CharSequence";
    class STRING = "java.lang.String": OBJECT, SERIALIZABLE, COMPARABLE, CHAR_SEQUENCE;
    class BOOLEAN = "java.lang.Boolean": OBJECT, SERIALIZABLE, COMPARABLE;
    class CHARACTER = "java.lang.Character": OBJECT, SERIALIZABLE, COMPARABLE;
    class NUMBER[1] = "java.lang.Number": OBJECT, SERIALIZABLE;
    class LONG = "java.lang.Long": NUMBER, COMPARABLE;
    class INTEGER = "java.lang.Integer": NUMBER, COMPARABLE;
    class SHORT = "java.lang.Short": NUMBER, COMPARABLE;
    class BYTE = "java.lang.Byte": NUMBER, COMPARABLE;
    class DOUBLE = "java.lang.Double": NUMBER, COMPARABLE;
    class FLOAT = "java.lang.Float": NUMBER, COMPARABLE;
    class BIG_INTEGER = "java.math.BigInteger": NUMBER, COMPARABLE;
    class BIG_DECIMAL = "java.math.BigDecimal": NUMBER, COMPARABLE;
    class MATH_CONTEXT = "java.math.MathContext": OBJECT, SERIALIZABLE;
    class ROUNDING_MODE = "java.math.RoundingMode": OBJECT, SERIALIZABLE;
    class PATTERN = "java.util.regex.Pattern": OBJECT, SERIALIZABLE;
    interface MATCH_RESULT = "java.util.regex.MatchResult";
    class MATCHER = "java.util.regex.Matcher": OBJECT, MATCH_RESULT;
    class UUID = "java.util.UUID": OBJECT, SERIALIZABLE, COMPARABLE;
    interface CLONEABLE = "java.lang.Cloneable";
    class DATE = "java.util.Date": OBJECT, SERIALIZABLE, CLONEABLE, COMPARABLE;
    interface APPENDABLE = "java.lang.Appendable";
    class ABSTRACT_STRING_BUILDER = "java.lang.AbstractStringBuilder": OBJECT, APPENDABLE, CHAR_SEQUENCE;
    class STRING_BUILDER = "java.lang.StringBuilder":
        ABSTRACT_STRING_BUILDER, APPENDABLE, SERIALIZABLE, COMPARABLE, CHAR_SEQUENCE;
    class STRING_BUFFER = "java.lang.StringBuffer":
        ABSTRACT_STRING_BUILDER, APPENDABLE, SERIALIZABLE, COMPARABLE, CHAR_SEQUENCE;
    interface AUTO_CLOSEABLE = "java.lang.AutoCloseable";
    interface CLOSEABLE = "java.io.Closeable": AUTO_CLOSEABLE;
    interface FLUSHABLE = "java.io.Flushable";
    class WRITER = "java.io.Writer": OBJECT, APPENDABLE, CLOSEABLE, FLUSHABLE;
    class STRING_WRITER = "java.io.StringWriter": WRITER;
    class PRINT_WRITER = "java.io.PrintWriter": WRITER;
    class OUTPUT_STREAM_WRITER = "java.io.OutputStreamWriter": WRITER;
    class INPUT_STREAM = "java.io.InputStream": OBJECT, CLOSEABLE;
    class BUFFERED_INPUT_STREAM = "java.io.BufferedInputStream": INPUT_STREAM;
    class BYTE_ARRAY_INPUT_STREAM = "java.io.ByteArrayInputStream": INPUT_STREAM;
    class OUTPUT_STREAM = "java.io.OutputStream": OBJECT, CLOSEABLE, FLUSHABLE;
    class BYTE_ARRAY_OUTPUT_STREAM = "java.io.ByteArrayOutputStream": OUTPUT_STREAM;
    interface READABLE = "java.lang.Readable";
    class READER = "java.io.Reader": OBJECT, READABLE, CLOSEABLE;
    class STRING_READER = "java.io.StringReader": READER;
    class BUFFERED_READER = "java.io.BufferedReader": READER;
    class FILTER_READER = "java.io.FilterReader": READER;
    class PUSHBACK_READER = "java.io.PushbackReader": FILTER_READER;
    interface FUTURE = "java.util.concurrent.Future";
    interface ITERATOR = "java.util.Iterator";
    class STACK_TRACE_ELEMENT = "java.lang.StackTraceElement": OBJECT, SERIALIZABLE;
}
