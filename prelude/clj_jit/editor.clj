(ns clj-jit.editor
  "The nREPL operations that editors expect of CIDER's middleware. Each is a function of a request, which is a map with
  the function that answers it under :reply. What it returns is its last answer."
  (:require [clj-jit.editor.debugger :as debugger]
            [clj-jit.editor.errors :as errors]
            [clj-jit.editor.inspector :as inspector]
            [clj-jit.editor.names :as names]
            [clj-jit.editor.reloading :as reloading]
            [clj-jit.editor.testing :as testing]
            [clj-jit.editor.watching :as watching]))

(def ^:private operations
  (merge debugger/operations errors/operations inspector/operations names/operations
         reloading/operations testing/operations watching/operations))

(defn operation-names
  "Returns the names of the operations."
  []
  (keys operations))

(defn perform
  "Does the operation with this name."
  [request name]
  (some-> ((operations name) request) ((:reply request))))

(defn inspect
  "Starts the inspector on the value of an evaluation, and returns its page."
  [request value]
  (inspector/start request value))

(defn with-debug-readers
  "Returns readers with #dbg and #break added, for the code of request."
  [request readers]
  (merge readers (debugger/readers request)))
