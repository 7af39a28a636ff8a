(ns clojure.uuid
  "Has no public vars. Reading and printing #uuid are built in.")
