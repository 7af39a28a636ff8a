(ns clojure.java.shell
  "Runs a program to its end, and collects what it writes."
  (:require [clojure.java.io :as io]
            [clojure.java.process :as process]))

(def ^:dynamic *sh-dir* "The directory that sh runs in, or nil for this process's." nil)
(def ^:dynamic *sh-env* "The whole environment that sh passes on, or nil for this process's." nil)

(defmacro with-sh-dir
  "Evaluates forms with sh running in dir."
  [dir & forms]
  `(binding [*sh-dir* ~dir] ~@forms))

(defmacro with-sh-env
  "Evaluates forms with sh passing on the environment env."
  [env & forms]
  `(binding [*sh-env* ~env] ~@forms))

(defn- variables
  "The names and values in a map, or in strings like NAME=value."
  [env]
  (if (map? env)
    (for [[key value] env] [(name key) (str value)])
    (for [entry env] (vec (.split entry "=" 2)))))

(defn- in-background
  "Like future-call, but it works after shutdown-agents and does not keep the process alive."
  [f]
  (let [task (java.util.concurrent.FutureTask. f)]
    (doto (Thread. task) (.setDaemon true) (.start))
    task))

(defn sh
  "Runs the program whose command is the leading strings, with no shell, and returns a map of its :exit value
  and its :out and :err. Options may follow:
    :in       its input: anything that clojure.java.io/copy reads
    :in-enc   the encoding of that, if it is text
    :out-enc  the encoding of its output, or :bytes for a byte array
    :dir      the directory to run in
    :env      its whole environment, as a map"
  [& args]
  (let [[command options] (split-with string? args)
        {:keys [in in-enc out-enc dir env] :or {dir *sh-dir* env *sh-env*}} (apply hash-map options)
        child (apply process/start {:dir dir :clear-env (some? env) :env (variables env)} command)
        err   (in-background #(slurp (process/stderr child)))]
    (if in
      (in-background #(with-open [to (process/stdin child)] (io/copy in to :encoding in-enc)))
      (.close (process/stdin child)))
    ;; A read cannot be interrupted, but the wait for its result can.
    (let [out (in-background #(if (= :bytes out-enc)
                                (with-open [from (process/stdout child)] (.readAllBytes from))
                                (slurp (process/stdout child) :encoding out-enc)))]
      (try
        (let [text @out] {:exit (.waitFor child) :out text :err @err})
        (finally (when (.isAlive child) (.destroy child)))))))
