;; What a program may ask about the process that runs it: java.lang.management, and Runtime's version.

(def ^:private start-millis
  "When the process started, to within a tick of the system's clock."
  (delay (let [since-boot (* 1000 (parse-double (re-find #"\S+" (slurp "/proc/uptime"))))
               started    (* 10 (parse-long (:started (process-status (rt/own-pid)))))]
           (- (System/currentTimeMillis) (long (- since-boot started))))))

(defhidden RuntimeBean [] [java.lang.management.RuntimeMXBean]
  (getPid [_] (rt/own-pid))
  (getName [_] (str (rt/own-pid) "@" (.trim (slurp "/proc/sys/kernel/hostname"))))
  (getStartTime [_] @start-millis)
  (getUptime [_] (let [start @start-millis] (- (System/currentTimeMillis) start)))
  (getInputArguments [_] (java.util.Collections/emptyList))
  (getClassPath [_] (System/getProperty "java.class.path"))
  (getSpecName [_] (System/getProperty "java.vm.specification.name"))
  (getSpecVendor [_] (System/getProperty "java.vm.specification.vendor"))
  (getSpecVersion [_] (System/getProperty "java.vm.specification.version"))
  (getVmName [_] (System/getProperty "java.vm.name"))
  (getVmVendor [_] (System/getProperty "java.vm.vendor"))
  (getVmVersion [_] (System/getProperty "java.vm.version"))
  (getSystemProperties [_] (java.util.HashMap. (System/getProperties)))
  (isBootClassPathSupported [_] false))

(defhidden SystemBean [] [java.lang.management.OperatingSystemMXBean]
  (getName [_] (System/getProperty "os.name"))
  (getArch [_] (System/getProperty "os.arch"))
  (getVersion [_] (System/getProperty "os.version"))
  (getAvailableProcessors [_] (rt/processors))
  (getSystemLoadAverage [_] (parse-double (re-find #"\S+" (slurp "/proc/loadavg")))))

(defclass java.lang.management.MemoryUsage [initial used committed most]
  (.getInit [_] initial)
  (.getUsed [_] used)
  (.getCommitted [_] committed)
  (.getMax [_] most)
  (.toString [_] (joined " " (for [[title n] [["init" initial] ["used" used] ["committed" committed] ["max" most]]]
                               (str title " = " n "(" (bit-shift-right n 10) "K)")))))

(defhidden MemoryBean [] [java.lang.management.MemoryMXBean]
  (getHeapMemoryUsage [_]
    (let [runtime (Runtime/getRuntime)
          total   (.totalMemory runtime)]
      (new java.lang.management.MemoryUsage -1 (- total (.freeMemory runtime)) total (.maxMemory runtime))))
  (getObjectPendingFinalizationCount [_] 0)
  (gc [_] (System/gc)))

(defhidden ThreadBean [] [java.lang.management.ThreadMXBean]
  (getThreadCount [_] (count (platform-threads)))
  (getDaemonThreadCount [_] (count (filter Thread/.isDaemon (platform-threads))))
  (getAllThreadIds [_] (long-array (map Thread/.threadId (platform-threads))))
  (isThreadCpuTimeSupported [_] false)
  (isCurrentThreadCpuTimeSupported [_] false)
  (isThreadContentionMonitoringSupported [_] false))

;; There are no class files to load.
(defhidden ClassLoadingBean [] [java.lang.management.ClassLoadingMXBean]
  (getLoadedClassCount [_] 0)
  (getTotalLoadedClassCount [_] 0)
  (getUnloadedClassCount [_] 0))

(defhidden CompilationBean [] [java.lang.management.CompilationMXBean]
  (getName [_] "Cranelift")
  (isCompilationTimeMonitoringSupported [_] false))

(defmembers java.lang.management.ManagementFactory
  (getRuntimeMXBean [] (RuntimeBean.))
  (getOperatingSystemMXBean [] (SystemBean.))
  (getMemoryMXBean [] (MemoryBean.))
  (getThreadMXBean [] (ThreadBean.))
  (getClassLoadingMXBean [] (ClassLoadingBean.))
  (getCompilationMXBean [] (CompilationBean.))
  (getGarbageCollectorMXBeans [] (java.util.Collections/emptyList)))

(defclass java.lang.Runtime$Version [feature]
  (.feature [_] feature)
  (.major [_] feature)
  (.interim [_] 0)
  (.update [_] 0)
  (.patch [_] 0)
  (.version [_] (java.util.List/of (boxed-int feature)))
  (.toString [_] (str feature)))

(defmembers java.lang.Runtime
  (version [] (new java.lang.Runtime$Version (parse-long (System/getProperty "java.specification.version"))))
  (.runFinalization [_] nil)
  (.exec ([_ command] (execute-command command nil nil))
         ([_ command variables] (execute-command command variables nil))
         ([_ command variables folder] (execute-command command variables folder))))

;; No object has a finalizer.
(defmembers java.lang.System
  (runFinalization [] nil)
  (getSecurityManager [] nil))
