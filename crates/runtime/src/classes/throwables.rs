//! The tree of exceptions and errors.

use super::*;

crate::classes! { pub(super) static TABLE;
    class THROWABLE[2] = "java.lang.Throwable": OBJECT, SERIALIZABLE;
    class EXCEPTION[3] = "java.lang.Exception": THROWABLE;
    class RUNTIME_EXCEPTION = "java.lang.RuntimeException": EXCEPTION;
    class ARITHMETIC_EXCEPTION = "java.lang.ArithmeticException": RUNTIME_EXCEPTION;
    class NULL_POINTER_EXCEPTION = "java.lang.NullPointerException": RUNTIME_EXCEPTION;
    class CLASS_CAST_EXCEPTION = "java.lang.ClassCastException": RUNTIME_EXCEPTION;
    class ILLEGAL_STATE_EXCEPTION = "java.lang.IllegalStateException": RUNTIME_EXCEPTION;
    class ILLEGAL_ARGUMENT_EXCEPTION = "java.lang.IllegalArgumentException": RUNTIME_EXCEPTION;
    class NUMBER_FORMAT_EXCEPTION = "java.lang.NumberFormatException": ILLEGAL_ARGUMENT_EXCEPTION;
    class UNSUPPORTED_OPERATION_EXCEPTION = "java.lang.UnsupportedOperationException": RUNTIME_EXCEPTION;
    class INDEX_OUT_OF_BOUNDS_EXCEPTION = "java.lang.IndexOutOfBoundsException": RUNTIME_EXCEPTION;
    class STRING_INDEX_OUT_OF_BOUNDS_EXCEPTION = "java.lang.StringIndexOutOfBoundsException":
        INDEX_OUT_OF_BOUNDS_EXCEPTION;
    class ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION = "java.lang.ArrayIndexOutOfBoundsException":
        INDEX_OUT_OF_BOUNDS_EXCEPTION;
    class NEGATIVE_ARRAY_SIZE_EXCEPTION = "java.lang.NegativeArraySizeException": RUNTIME_EXCEPTION;
    class ARRAY_STORE_EXCEPTION = "java.lang.ArrayStoreException": RUNTIME_EXCEPTION;
    class INTERRUPTED_EXCEPTION = "java.lang.InterruptedException": EXCEPTION;
    class REFLECTIVE_OPERATION_EXCEPTION = "java.lang.ReflectiveOperationException": EXCEPTION;
    class CLASS_NOT_FOUND_EXCEPTION = "java.lang.ClassNotFoundException": REFLECTIVE_OPERATION_EXCEPTION;
    class NO_SUCH_FIELD_EXCEPTION = "java.lang.NoSuchFieldException": REFLECTIVE_OPERATION_EXCEPTION;
    class NO_SUCH_METHOD_EXCEPTION = "java.lang.NoSuchMethodException": REFLECTIVE_OPERATION_EXCEPTION;
    class SECURITY_EXCEPTION = "java.lang.SecurityException": RUNTIME_EXCEPTION;
    class ERROR = "java.lang.Error": THROWABLE;
    class ASSERTION_ERROR = "java.lang.AssertionError": ERROR;
    class VIRTUAL_MACHINE_ERROR = "java.lang.VirtualMachineError": ERROR;
    class STACK_OVERFLOW_ERROR = "java.lang.StackOverflowError": VIRTUAL_MACHINE_ERROR;
    class OUT_OF_MEMORY_ERROR = "java.lang.OutOfMemoryError": VIRTUAL_MACHINE_ERROR;
    class INTERNAL_ERROR = "java.lang.InternalError": VIRTUAL_MACHINE_ERROR;
    class LINKAGE_ERROR = "java.lang.LinkageError": ERROR;
    class INCOMPATIBLE_CLASS_CHANGE_ERROR = "java.lang.IncompatibleClassChangeError": LINKAGE_ERROR;
    class ILLEGAL_ACCESS_ERROR = "java.lang.IllegalAccessError": INCOMPATIBLE_CLASS_CHANGE_ERROR;
    class ABSTRACT_METHOD_ERROR = "java.lang.AbstractMethodError": INCOMPATIBLE_CLASS_CHANGE_ERROR;
    class NO_CLASS_DEF_FOUND_ERROR = "java.lang.NoClassDefFoundError": LINKAGE_ERROR;
    class THREAD_DEATH = "java.lang.ThreadDeath": ERROR;
    class IO_EXCEPTION = "java.io.IOException": EXCEPTION;
    class FILE_NOT_FOUND_EXCEPTION = "java.io.FileNotFoundException": IO_EXCEPTION;
    class EOF_EXCEPTION = "java.io.EOFException": IO_EXCEPTION;
    class NO_SUCH_ELEMENT_EXCEPTION = "java.util.NoSuchElementException": RUNTIME_EXCEPTION;
    class CONCURRENT_MODIFICATION_EXCEPTION = "java.util.ConcurrentModificationException": RUNTIME_EXCEPTION;
    class PATTERN_SYNTAX_EXCEPTION = "java.util.regex.PatternSyntaxException": ILLEGAL_ARGUMENT_EXCEPTION;
    class ILLEGAL_FORMAT_EXCEPTION = "java.util.IllegalFormatException": ILLEGAL_ARGUMENT_EXCEPTION;
    class ILLEGAL_FORMAT_CONVERSION_EXCEPTION = "java.util.IllegalFormatConversionException":
        ILLEGAL_FORMAT_EXCEPTION;
    class MISSING_FORMAT_ARGUMENT_EXCEPTION = "java.util.MissingFormatArgumentException":
        ILLEGAL_FORMAT_EXCEPTION;
    class UNKNOWN_FORMAT_CONVERSION_EXCEPTION = "java.util.UnknownFormatConversionException":
        ILLEGAL_FORMAT_EXCEPTION;
    class MISSING_FORMAT_WIDTH_EXCEPTION = "java.util.MissingFormatWidthException":
        ILLEGAL_FORMAT_EXCEPTION;
    class ILLEGAL_FORMAT_WIDTH_EXCEPTION = "java.util.IllegalFormatWidthException":
        ILLEGAL_FORMAT_EXCEPTION;
    class ILLEGAL_FORMAT_PRECISION_EXCEPTION = "java.util.IllegalFormatPrecisionException":
        ILLEGAL_FORMAT_EXCEPTION;
    class ILLEGAL_FORMAT_FLAGS_EXCEPTION = "java.util.IllegalFormatFlagsException":
        ILLEGAL_FORMAT_EXCEPTION;
    class DUPLICATE_FORMAT_FLAGS_EXCEPTION = "java.util.DuplicateFormatFlagsException":
        ILLEGAL_FORMAT_EXCEPTION;
    class ILLEGAL_FORMAT_CODE_POINT_EXCEPTION = "java.util.IllegalFormatCodePointException":
        ILLEGAL_FORMAT_EXCEPTION;
    class ILLEGAL_FORMAT_ARGUMENT_INDEX_EXCEPTION = "java.util.IllegalFormatArgumentIndexException":
        ILLEGAL_FORMAT_EXCEPTION;
    class FORMAT_FLAGS_CONVERSION_MISMATCH_EXCEPTION =
        "java.util.FormatFlagsConversionMismatchException": ILLEGAL_FORMAT_EXCEPTION;
    class EXECUTION_EXCEPTION = "java.util.concurrent.ExecutionException": EXCEPTION;
    class TIMEOUT_EXCEPTION = "java.util.concurrent.TimeoutException": EXCEPTION;
    interface I_EXCEPTION_INFO = "clojure.lang.IExceptionInfo";
    class EXCEPTION_INFO = "clojure.lang.ExceptionInfo": RUNTIME_EXCEPTION, I_EXCEPTION_INFO;
    class ARITY_EXCEPTION = "clojure.lang.ArityException": ILLEGAL_ARGUMENT_EXCEPTION;
    class COMPILER_EXCEPTION = "clojure.lang.Compiler$CompilerException":
        RUNTIME_EXCEPTION, I_EXCEPTION_INFO;
    class READER_EXCEPTION = "clojure.lang.LispReader$ReaderException": RUNTIME_EXCEPTION, I_EXCEPTION_INFO;
}
