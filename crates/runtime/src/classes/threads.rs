//! Threads, and what they share.

use super::*;

crate::classes! { pub(super) static TABLE;
    class THREAD = "java.lang.Thread": OBJECT, RUNNABLE;
    class AGENT = "clojure.lang.Agent": A_REF;
    class REF = "clojure.lang.Ref": A_REF, I_FN, I_REF;
    class PROMISE = "clojure.core$promise$reify": OBJECT, I_DEREF, I_BLOCKING_DEREF, I_PENDING, I_FN;
    class FUTURE_CALL = "clojure.core$future_call$reify": OBJECT, I_DEREF, I_BLOCKING_DEREF, I_PENDING, FUTURE;
    class FUTURE_TASK = "java.util.concurrent.FutureTask": OBJECT, FUTURE;
    interface EXECUTOR = "java.util.concurrent.Executor";
    interface EXECUTOR_SERVICE = "java.util.concurrent.ExecutorService": EXECUTOR, AUTO_CLOSEABLE;
    interface SCHEDULED_EXECUTOR_SERVICE = "java.util.concurrent.ScheduledExecutorService": EXECUTOR_SERVICE;
    class THREAD_POOL_EXECUTOR = "java.util.concurrent.ThreadPoolExecutor": OBJECT, SCHEDULED_EXECUTOR_SERVICE;
    class ATOMIC_LONG = "java.util.concurrent.atomic.AtomicLong": NUMBER;
    class ATOMIC_INTEGER = "java.util.concurrent.atomic.AtomicInteger": NUMBER;
    class RETRY = "clojure.lang.LockingTransaction$RetryEx": ERROR;
    class ILLEGAL_THREAD_STATE_EXCEPTION = "java.lang.IllegalThreadStateException": ILLEGAL_ARGUMENT_EXCEPTION;
    class ILLEGAL_MONITOR_STATE_EXCEPTION = "java.lang.IllegalMonitorStateException": RUNTIME_EXCEPTION;
    class CANCELLATION_EXCEPTION = "java.util.concurrent.CancellationException": ILLEGAL_STATE_EXCEPTION;
    class REJECTED_EXECUTION_EXCEPTION = "java.util.concurrent.RejectedExecutionException": RUNTIME_EXCEPTION;
}
