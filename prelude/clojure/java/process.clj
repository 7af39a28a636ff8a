(ns clojure.java.process
  "Starts other programs, and connects their standard streams."
  (:require [clojure.java.io :as io])
  (:import (java.lang ProcessBuilder$Redirect)
           (java.util.concurrent TimeUnit)))

(defn to-file
  "Returns an :out or :err for start that writes to the file f, at its end if :append is true."
  [f & {:keys [append]}]
  (if append
    (ProcessBuilder$Redirect/appendTo (io/file f))
    (ProcessBuilder$Redirect/to (io/file f))))

(defn from-file
  "Returns an :in for start that reads the file f."
  [f]
  (ProcessBuilder$Redirect/from (io/file f)))

(defn- redirect [choice]
  (case choice
    (nil :pipe :stdout) ProcessBuilder$Redirect/PIPE
    :inherit            ProcessBuilder$Redirect/INHERIT
    :discard            ProcessBuilder$Redirect/DISCARD
    choice))

(defn- with-options
  "Returns the leading map of arguments, or an empty one, followed by the rest."
  [arguments]
  (if (map? (first arguments)) arguments (cons {} arguments)))

(defn start
  "Starts the program with the given words as its command, and returns the Process. A map may come first:
    :in, :out, :err  :pipe (the default), :inherit, :discard or a redirect; :err may also be :stdout
    :dir             the directory to run in
    :env             a map of variables to add
    :clear-env       true to pass on none of this process's variables"
  [& opts+args]
  (let [[{:keys [in out err dir env clear-env]} & command] (with-options opts+args)
        builder (doto (ProcessBuilder. (vec command))
                  (.directory (io/file dir))
                  (.redirectInput (redirect in))
                  (.redirectOutput (redirect out))
                  (.redirectError (redirect err))
                  (.redirectErrorStream (= :stdout err)))]
    (when clear-env
      (.clear (.environment builder)))
    (doseq [[name value] env]
      (.put (.environment builder) name value))
    (.start builder)))

(defn stdin
  "Returns the OutputStream that the process reads."
  [process]
  (.getOutputStream process))

(defn stdout
  "Returns the InputStream of the process's output."
  [process]
  (.getInputStream process))

(defn stderr
  "Returns the InputStream of the process's errors."
  [process]
  (.getErrorStream process))

(defn exit-ref
  "Returns a reference whose deref, with or without a timeout, waits for the process's exit value."
  [process]
  (reify
    clojure.lang.IDeref
    (deref [_] (long (.waitFor process)))

    clojure.lang.IBlockingDeref
    (deref [this timeout-ms timeout-val]
      (if (.waitFor process timeout-ms TimeUnit/MILLISECONDS) @this timeout-val))))

(defn io-task
  "Calls f on another thread, with this thread's bindings, and returns a future of the result."
  [f]
  (future-call f))

(defn exec
  "Runs a program as start does, and returns its output as a string. Its errors go to this process's unless
  :err says otherwise. Throws if it does not exit with 0."
  [& opts+args]
  (let [[options & command] (with-options opts+args)
        process (apply start (merge {:err :inherit} options) command)
        output  (slurp (stdout process))
        exit    (.waitFor process)]
    (if (zero? exit)
      output
      (throw (RuntimeException. (str "Process failed with exit=" exit))))))
