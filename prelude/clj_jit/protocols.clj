(ns clj-jit.protocols
  "Extension points that JVM Clojure has only as interfaces, which an existing type cannot be given.")

(defprotocol ISeqable
  "Makes a type that is not seqable work with seq, and so with every sequence function."
  (-seq [x] "Returns a seqable collection of the items of x."))

(swap! rt/extension-points assoc :seq #(when (satisfies? ISeqable %) -seq))
