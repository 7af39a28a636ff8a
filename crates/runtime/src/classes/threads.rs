//! Threads, and what they share.

use super::*;

crate::classes! {
    THREAD = "java.lang.Thread";
    AGENT = "clojure.lang.Agent";
    REF = "clojure.lang.Ref";
    PROMISE = "clojure.core$promise$reify__1": OBJECT, I_DEREF, I_BLOCKING_DEREF, I_PENDING, I_FN;
    FUTURE_CALL = "clojure.core$future_call$reify__1": OBJECT, I_DEREF, I_BLOCKING_DEREF, I_PENDING, FUTURE;
    FUTURE_TASK = "java.util.concurrent.FutureTask";
    EXECUTOR = "java.util.concurrent.Executor";
    EXECUTOR_SERVICE = "java.util.concurrent.ExecutorService";
    SCHEDULED_EXECUTOR_SERVICE = "java.util.concurrent.ScheduledExecutorService";
    THREAD_POOL_EXECUTOR = "java.util.concurrent.ThreadPoolExecutor";
    ATOMIC_LONG = "java.util.concurrent.atomic.AtomicLong";
    ATOMIC_INTEGER = "java.util.concurrent.atomic.AtomicInteger";
    RETRY = "clojure.lang.LockingTransaction$RetryEx": ERROR;
    ILLEGAL_THREAD_STATE_EXCEPTION = "java.lang.IllegalThreadStateException";
    ILLEGAL_MONITOR_STATE_EXCEPTION = "java.lang.IllegalMonitorStateException";
    CANCELLATION_EXCEPTION = "java.util.concurrent.CancellationException";
    REJECTED_EXECUTION_EXCEPTION = "java.util.concurrent.RejectedExecutionException";
}
